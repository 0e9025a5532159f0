//! Telling the header from the titles above it and the units below it.

use super::number::{is_missing, is_no_result, is_number_like};
use super::record::Record;
use super::units::{is_type, is_unit};

/// The first rows of a table, by which its layout is judged.
pub(super) struct Sample {
    pub records: Vec<Record>,
    /// The positions at which the rows of data mostly have numbers.
    numeric: Vec<usize>,
}

impl Sample {
    pub fn new(records: Vec<Record>) -> Self {
        let has_number = |record: &&Record| record.filled().any(|at| record.is_number(at));
        let data = Vec::from_iter(records.iter().filter(has_number));
        // Titles may have numbers too, so the later rows decide.
        let data = &data[data.len() / 2..];
        let is_numeric = |&at: &usize| {
            let filled = data.iter().filter(|record| !is_no_result(record.cell(at)));
            2 * filled.clone().filter(|record| record.is_number(at)).count() > filled.count()
        };
        let width = data.iter().map(|record| record.width()).max().unwrap_or(0);
        Self { numeric: (0..width).filter(is_numeric).collect(), records }
    }

    /// The header, by the shape of the rows alone: the first that is as wide as most and mostly
    /// filled, unless that is a title or all numbers.
    pub fn header(&self) -> Option<usize> {
        let records = &self.records;
        let median = |measure: fn(&Record) -> usize| {
            let mut all: Vec<usize> = records.iter().map(measure).collect();
            all.sort_unstable();
            all.get(all.len() / 2).copied()
        };
        let (width, filled) = (median(Record::width)?, median(|it| it.filled().count())?);
        let is_full = |it: &Record| it.width() >= width && 2 * it.filled().count() >= filled;
        let mut header = records.iter().position(is_full)?;
        if header > 0 && self.is_short_header(header - 1) {
            header -= 1;
        }
        while let Some(next) = self.next_names(header).filter(|&next| self.is_title(header, next)) {
            header = next;
        }
        let record = &records[header];
        record.filled().any(|at| !is_number_like(record.cell(at))).then_some(header)
    }

    /// Whether a row under the header gives the columns' units or types.
    pub fn is_units(&self, index: usize) -> bool {
        let Some(record) = self.records.get(index) else { return false };
        let cells = |positions: &mut dyn Iterator<Item = usize>| {
            Vec::from_iter(positions.filter(|&at| !is_no_result(record.cell(at))))
        };
        let describes = |&at: &usize| is_type(record.cell(at)) || is_unit(record.cell(at));
        let (all, numeric) =
            (cells(&mut record.filled()), cells(&mut self.numeric.iter().copied()));
        if all.iter().any(|&at| record.is_number(at)) {
            return false;
        }
        if !numeric.is_empty() {
            return 2 * numeric.iter().copied().filter(describes).count() >= numeric.len();
        }
        if all.is_empty() && !self.numeric.is_empty() {
            // Dashes, where no column has a unit.
            return record.filled().all(|at| !record.cell(at).contains(char::is_alphabetic));
        }
        // Among names, `text` or `m` may be a level like any other.
        let later = &self.records[index + 1..];
        let is_sure = |&at: &usize| {
            let cell = record.cell(at);
            (is_type(cell) || is_unit(cell) && !cell.chars().all(char::is_alphanumeric))
                && later.iter().all(|other| other.cell(at) != cell && !is_type(other.cell(at)))
        };
        !all.is_empty() && all.iter().all(is_sure)
    }

    /// Whether a row has words where the data has numbers. An index may have no name.
    fn has_names(&self, index: usize) -> bool {
        let record = &self.records[index];
        let is_index = |at: usize| at == 0 && record.cell(at).is_empty();
        let mut cells = self.numeric.iter().filter(|&&at| !is_index(at)).peekable();
        let is_word =
            |cell: &str| !is_no_result(cell) && !is_missing(cell) && !is_number_like(cell);
        cells.peek().is_some() && cells.all(|&at| is_word(record.cell(at)))
    }

    /// The next row after `index` that could be a header, if it comes before the data.
    fn next_names(&self, index: usize) -> Option<usize> {
        let is_data = |&next: &usize| {
            let record = &self.records[next];
            // In `Plate, 4` the second cell is a number, but the row is no data.
            self.numeric.iter().all(|&at| record.is_number(at)) && !record.cell(0).ends_with(':')
        };
        let mut above_data = (index + 1..self.records.len()).take_while(|next| !is_data(next));
        above_data.find(|&next| {
            self.has_names(next)
                && !self.is_units(next)
                && !self.records[next].repeats(&self.records[index])
        })
    }

    /// Whether the row at `index` is a title, given that the one at `next` could be the header.
    fn is_title(&self, index: usize, next: usize) -> bool {
        let (record, names) = (&self.records[index], &self.records[next]);
        let is_caption = |cell: &str| cell.ends_with(':') || is_number_like(cell);
        let is_set_apart = names.line > self.records[next - 1].line + 1;
        // With no column of text, a row of words cannot be data.
        let is_all_numbers = names.filled().all(|at| self.numeric.contains(&at));
        !self.has_names(index)
            || record.filled().any(|at| is_caption(record.cell(at)))
            || record.filled().ne(names.filled())
            || is_set_apart
            || is_all_numbers && (self.numeric.len() > 1 || record.width() > 1)
    }

    /// Whether a row is no title, but the header of rows that run past it, as when notes are typed
    /// beside them. Then the next has numbers, or some of the cells that the rest have.
    fn is_short_header(&self, index: usize) -> bool {
        let [above, first, rest @ ..] = &self.records[index..] else { return false };
        let has_numbers = |it: &Record| it.filled().any(|at| is_number_like(it.cell(at)));
        let shares_some = |other: &Record| {
            (1..first.filled().count())
                .contains(&first.filled().filter(|&at| other.cell(at) == first.cell(at)).count())
        };
        let is_names = 2 * above.filled().count() >= first.width().max(3) && !has_numbers(above);
        is_names && (has_numbers(first) || rest.iter().any(shares_some))
    }
}
