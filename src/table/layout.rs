//! Choosing the delimiter or worksheet, and naming the columns.

use std::collections::{BTreeMap, BTreeSet};

use super::header::Sample;
use super::name::{folded, without_unit};
use super::record::Record;
use super::source::{Source, View};
use crate::Result;

/// The layout is judged by this many rows.
const SAMPLE: usize = 100;

#[derive(Clone, Debug)]
pub(super) struct Layout {
    pub view: View,
    /// The rows above the header that are not empty.
    pub titles: Vec<Record>,
    pub header: Record,
    /// The rows of units or types under the header.
    pub units: Vec<Record>,
    /// The headings. One that is repeated gets a number.
    pub names: Vec<String>,
    /// Where each named column is in a record.
    pub positions: Vec<usize>,
    /// Whether any cell among the first rows has a comma in it.
    pub has_commas: bool,
}

/// One view of a source, and the header that it would have.
struct Reading {
    view: View,
    sample: Sample,
    header: usize,
    /// How many of the expected names the header has.
    matches: usize,
}

impl Layout {
    /// The layout whose header has most of the `expected` names, or else that looks most regular.
    pub fn of(source: &Source, views: &[View], expected: &[String]) -> Result<Self> {
        let expected: BTreeSet<String> = expected.iter().map(|name| folded(name)).collect();
        let mut readings = Vec::new();
        for &view in views {
            let sample = Sample::new(source.records(view)?.take(SAMPLE).collect::<Result<_>>()?);
            readings.extend(Reading::new(view, sample, &expected));
        }
        let most = readings.iter().map(|reading| reading.matches).max().unwrap_or(0);
        readings.retain(|reading| reading.matches == most);
        if let [
            Reading { view: View::Worksheet(a), .. },
            Reading { view: View::Worksheet(b), .. },
            ..,
        ] = readings[..]
            && most > 0
        {
            let [a, b] = [a, b].map(|index| &source.worksheets()[index].name);
            return Err(source.error(format!(
                "the worksheets `{a}` and `{b}` both have the columns; name the `worksheet` to read"
            )));
        }
        let best = readings.into_iter().max_by_key(|reading| reading.regularity(source));
        best.map(Self::new)
            .ok_or_else(|| source.error("there is no header row that names the columns"))
    }

    fn new(Reading { view, sample, header: at, .. }: Reading) -> Self {
        let count = (at + 1..at + 4).take_while(|&index| sample.is_units(index)).count();
        let (records, mut seen) = (&sample.records, BTreeMap::new());
        let header = records[at].clone();
        let name =
            |at: usize| match *seen.entry(header.cell(at)).and_modify(|it| *it += 1).or_insert(1) {
                1 => header.cell(at).to_owned(),
                count => format!("{} #{count}", header.cell(at)),
            };
        Self {
            view,
            titles: records[..at].into(),
            units: records[at + 1..][..count].into(),
            names: header.filled().map(name).collect(),
            positions: header.filled().collect(),
            has_commas: records.iter().any(|record| record.cells.as_slice().contains(',')),
            header,
        }
    }

    /// The titles, the header and the units.
    pub fn top(&self) -> impl Iterator<Item = &Record> {
        self.titles.iter().chain([&self.header]).chain(&self.units)
    }

    /// Whether a record is one of the top rows again, as in files that were joined end to end.
    pub fn is_repeated(&self, record: &Record) -> bool {
        self.names.len() > 1 && self.top().any(|top| record.repeats(top))
    }
}

impl Reading {
    fn new(view: View, sample: Sample, expected: &BTreeSet<String>) -> Option<Self> {
        let matches = |record: &Record| {
            let cells = record.filled().filter(|_| !expected.is_empty()).map(|at| record.cell(at));
            let find = |name: &str| expected.get(&folded(name));
            BTreeSet::from_iter(cells.filter_map(|it| find(it).or_else(|| find(without_unit(it)))))
                .len()
        };
        let counts = Vec::from_iter(sample.records.iter().map(matches));
        let matches = counts.iter().copied().max()?;
        let first = counts.iter().position(|&count| count == matches)?;
        // A title may list the same names, but the header is nearer to the data.
        let is_above_data = |&index: &usize| {
            let record = &sample.records[index];
            let is_repeat = record.repeats(&sample.records[first]);
            index == first || !is_repeat && !record.filled().any(|at| record.is_number(at))
        };
        let top = (first..counts.len()).take_while(is_above_data);
        let named = top.filter(|&index| counts[index] == matches).last();
        let header = if matches == 0 { sample.header() } else { named }?;
        Some(Self { view, sample, header, matches })
    }

    /// Of delimiters, the one that splits most rows alike; of worksheets, the longest.
    fn regularity(&self, source: &Source) -> (bool, usize) {
        let records = &self.sample.records[self.header..];
        let width = records[0].len();
        match self.view {
            View::Delimited(_) => {
                (width > 1, records.iter().filter(|it| it.len() == width).count())
            }
            View::Worksheet(index) => (width > 1, source.worksheets()[index].records.len()),
        }
    }
}
