//! Settling whether `1,250` is a little over one or over a thousand.

use super::Table;
use super::number::Reading;
use super::source::View;

/// The character that ends the whole part of a number.
///
/// ```
/// use bayesopt::table::{DecimalMark, Table};
///
/// let table = Table::from_bytes("results", "heat;yield\n20;1,250".into())?;
/// for row in table.with_decimal_mark(DecimalMark::Comma).rows()? {
///     assert_eq!(row?.number("yield")?, Some(1.25));
/// }
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DecimalMark {
    /// As in 1.5.
    Point,
    /// As in 1,5.
    Comma,
}

/// Which decimal marks some unambiguous numbers use.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Marks {
    point: bool,
    comma: bool,
}

impl Marks {
    fn of(reading: Reading) -> Self {
        let mark = if let Reading::Number(_, mark) = reading { mark } else { None };
        Self { point: mark == Some('.'), comma: mark == Some(',') }
    }

    fn and(self, other: Self) -> Self {
        Self { point: self.point || other.point, comma: self.comma || other.comma }
    }

    fn only(self) -> Option<char> {
        (self.point != self.comma).then_some(if self.point { '.' } else { ',' })
    }
}

impl Table {
    /// Whether `mark` is the decimal one in a column, if that is beyond doubt. The column's own
    /// numbers decide, and then those of the other columns that are in use.
    pub(super) fn is_decimal(&self, mark: char, column: usize) -> Option<bool> {
        if let Some(stated) = self.mark {
            return Some((stated == DecimalMark::Point) == (mark == '.'));
        }
        // Spreadsheets put semicolons between cells where the comma is the decimal mark.
        let usual = match self.layout.view {
            View::Delimited(b',') if !self.layout.has_commas && mark == '.' => return Some(true),
            View::Delimited(b',') => Some('.'),
            View::Delimited(b';') => Some(','),
            _ => None,
        };
        let marks = self.marks.get_or_init(|| self.survey());
        let all = self.used.iter().fold(marks[column], |all, &other| all.and(marks[other]));
        match (marks[column].only(), all.only()) {
            (Some(own), _) => Some(own == mark),
            // Columns that were filled in on different computers may well differ.
            (None, Some(others)) if others != mark && usual == Some(mark) => None,
            (None, Some(others)) => Some(others == mark),
            (None, None) => {
                (all == Marks::default() && mark == '.' && usual != Some(',')).then_some(true)
            }
        }
    }

    fn survey(&self) -> Vec<Marks> {
        let mut marks = vec![Marks::default(); self.columns().len()];
        for record in self.records().into_iter().flatten().map_while(Result::ok) {
            for (marks, &at) in marks.iter_mut().zip(&self.layout.positions) {
                *marks = marks.and(Marks::of(record.reading(at)));
            }
        }
        marks
    }
}
