//! Finding the delimiter and the header.

use std::collections::BTreeSet;

use super::number::is_number_like;
use super::source::{Record, Source};
use crate::Result;

/// Of equally good delimiters the last is taken, since commas also occur in numbers and names.
const DELIMITERS: [u8; 4] = [b',', b'|', b';', b'\t'];
/// The layout is judged by this many rows.
const SAMPLE: usize = 100;

#[derive(Debug)]
pub(super) struct Layout {
    pub delimiter: u8,
    /// The rows above the header that are not empty.
    pub title_rows: usize,
    pub names: Vec<String>,
    /// Where each named column is in a record.
    pub positions: Vec<usize>,
}

impl Layout {
    pub fn of(source: &Source) -> Result<Self> {
        let mut readings = Vec::new();
        for delimiter in DELIMITERS {
            let sample = source.records(delimiter)?.take(SAMPLE).collect::<Result<Vec<_>>>()?;
            readings.extend(header_of(&sample).map(|header| (delimiter, header, sample)));
        }
        let merit = |(_, header, sample): &(u8, usize, Vec<Record>)| {
            let width = sample[*header].len();
            (width > 1, sample[*header..].iter().filter(|record| record.len() == width).count())
        };
        let (delimiter, title_rows, sample) = readings
            .into_iter()
            .max_by_key(merit)
            .ok_or_else(|| source.error("there is no header row that names the columns"))?;
        let header = &sample[title_rows];
        let positions: Vec<usize> = header.filled().collect();
        let names: Vec<String> = positions.iter().map(|&at| header.cell(at).into()).collect();
        let mut seen = BTreeSet::new();
        if let Some(name) = names.iter().find(|name| !seen.insert(*name)) {
            let line = header.line;
            return Err(source.error(format!("line {line}: the header has `{name}` twice")));
        }
        Ok(Self { delimiter, title_rows, names, positions })
    }

    pub fn is_header(&self, record: &Record) -> bool {
        let mut columns = self.names.iter().zip(&self.positions);
        self.names.len() > 1 && columns.all(|(name, &at)| record.cell(at) == name)
    }
}

/// The first row that is as wide as most and mostly filled, unless it is all numbers.
fn header_of(sample: &[Record]) -> Option<usize> {
    let median = |measure: fn(&Record) -> usize| {
        let mut all: Vec<usize> = sample.iter().map(measure).collect();
        all.sort_unstable();
        all.get(all.len() / 2).copied()
    };
    let (width, filled) = (median(Record::width)?, median(|record| record.filled().count())?);
    // In a table of two columns, the first may be an index that has no name.
    let is_full =
        |record: &Record| record.width() >= width && 2 * record.filled().count() >= filled;
    let header = sample.iter().position(is_full)?;
    let record = &sample[header];
    if header > 0 && is_short_header(&sample[header - 1], record, &sample[header + 1..]) {
        return Some(header - 1);
    }
    record.filled().any(|at| !is_number_like(record.cell(at))).then_some(header)
}

/// Whether `above` is no title, but the header of rows that run past it, as when notes are typed
/// beside them. Then `first` has numbers, or some of the cells that the rest have.
fn is_short_header(above: &Record, first: &Record, rest: &[Record]) -> bool {
    let has_numbers = |record: &Record| record.filled().any(|at| is_number_like(record.cell(at)));
    let shares_some = |other: &Record| {
        (1..first.filled().count())
            .contains(&first.filled().filter(|&at| other.cell(at) == first.cell(at)).count())
    };
    let is_names = 2 * above.filled().count() >= first.width().max(3) && !has_numbers(above);
    is_names && (has_numbers(first) || rest.iter().any(shares_some))
}
