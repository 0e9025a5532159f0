//! One row of cells, whatever file it came from.

use csv::StringRecord;

use super::number::{Reading, read};

#[derive(Clone, Debug, Default)]
pub(super) struct Record {
    pub cells: StringRecord,
    /// The line on which it starts, counted from 1.
    pub line: u64,
    /// The positions at which a workbook holds numbers, in order. Their text has a decimal point.
    pub numbers: Vec<usize>,
    /// Whether a quote that is never closed has taken in the rest of the file.
    pub has_open_quote: bool,
}

impl Record {
    /// A cell without the spaces around it, visible or not. A short row ends in empty cells.
    pub fn cell(&self, index: usize) -> &str {
        let is_space =
            |each: char| each.is_whitespace() || matches!(each, '\u{1a}' | '\u{200b}' | '\u{feff}');
        self.cells.get(index).unwrap_or_default().trim_matches(is_space)
    }

    pub fn reading(&self, index: usize) -> Reading {
        match read(self.cell(index)) {
            Reading::Number(number, _) | Reading::Either { decimal: number, .. }
                if self.numbers.binary_search(&index).is_ok() =>
            {
                Reading::Number(number, None)
            }
            reading => reading,
        }
    }

    pub fn is_number(&self, index: usize) -> bool {
        self.reading(index) != Reading::Text
    }

    /// The positions of the cells that are not empty.
    pub fn filled(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.len()).filter(|&index| !self.cell(index).is_empty())
    }

    /// The number of cells, up to the last that is not empty.
    pub fn width(&self) -> usize {
        self.filled().next_back().map_or(0, |last| last + 1)
    }

    /// The number of cells, empty or not.
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// Whether it has the same cells as `other`.
    pub fn repeats(&self, other: &Self) -> bool {
        (0..self.len().max(other.len())).all(|at| self.cell(at) == other.cell(at))
    }
}
