//! Finding what a column holds, in one pass.

use std::collections::HashMap;

use super::spelling::{merged, misspelt};
use super::{Column, Doubt, Kind, MOST_DOUBTS, MOST_LEVELS, Role, heads_outcome, role_by_heading};
use crate::Value;
use crate::table::name::heads_labels;
use crate::table::pool::LABELLED_ROWS;
use crate::table::{Row, is_failure, is_no_result};

/// What has been seen of a column.
#[derive(Clone, Default)]
pub(super) struct Tally {
    numbers: Vec<f64>,
    /// How many cells are text other than the words for no result, and how many of those are dates.
    words: usize,
    dates: usize,
    empty: usize,
    /// Each spelling, with its first line and its count, until there are too many.
    spellings: HashMap<String, (u64, usize)>,
    doubts: Vec<Doubt>,
}

impl Tally {
    pub fn add(&mut self, row: &Row, column: usize) {
        let (cell, line) = (row.cell(column), row.line());
        if cell.is_empty() {
            self.empty += 1;
            return;
        }
        if let Some((_, count)) = self.spellings.get_mut(cell) {
            *count += 1;
        } else if self.spellings.len() <= 4 * MOST_LEVELS {
            self.spellings.insert(cell.into(), (line, 1));
        }
        let doubt = match row.as_number(column) {
            Ok(Some(number)) => return self.numbers.push(number),
            Ok(None) if is_no_result(cell) || is_failure(cell) => return,
            Ok(None) => {
                self.words += 1;
                self.dates += usize::from(is_date(cell));
                Doubt::NotANumber { line, cell: cell.into() }
            }
            Err(_) => {
                self.numbers.push(f64::NAN);
                Doubt::DecimalMark { line, cell: cell.into() }
            }
        };
        self.doubts.extend((self.doubts.len() < MOST_DOUBTS).then_some(doubt));
    }

    pub fn column(mut self, name: &str, unit: Option<&str>, rows: usize) -> Column {
        let kind = match self.numbers.len() {
            0 if self.words == 0 => Kind::Empty,
            // Most of a screen's yields may be `n.d.`.
            numbers @ 1.. if numbers < self.words && heads_outcome(name) => Kind::Real,
            // A few words among numbers are slips.
            numbers if numbers < self.words && 2 * self.dates > self.words => Kind::Date,
            numbers if numbers < self.words => Kind::Text,
            _ if self.numbers.iter().all(|number| number.fract() == 0.0) => Kind::Integer,
            _ => Kind::Real,
        };
        let (mut blank, mut range, mut variants) = (self.empty, None, Vec::new());
        let levels: Vec<Value> = if matches!(kind, Kind::Text | Kind::Date) {
            let levels = merged(self.spellings);
            self.doubts = if levels.len() <= MOST_LEVELS { misspelt(&levels) } else { Vec::new() };
            for level in &levels {
                variants.extend(level.variants.iter().map(|it| (it.clone(), level.text.clone())));
            }
            levels.into_iter().map(|level| level.text.into()).collect()
        } else {
            blank = rows - self.numbers.len() - self.words;
            self.numbers.retain(|number| !number.is_nan());
            self.numbers.sort_by(f64::total_cmp);
            self.numbers.dedup();
            range = self.numbers.first().zip(self.numbers.last()).map(|(&low, &high)| [low, high]);
            self.numbers.into_iter().map(Value::code).collect()
        };
        let is_unique =
            kind == Kind::Text && (levels.len() == rows || levels.len() > 4 * MOST_LEVELS);
        let role = role_by_heading(name).unwrap_or(match kind {
            Kind::Date => Role::Note,
            _ if is_unique && (heads_labels(name) || rows > LABELLED_ROWS) => Role::Label,
            Kind::Text if 2 * blank > rows => Role::Note,
            Kind::Empty | Kind::Integer | Kind::Real if heads_outcome(name) => Role::Outcome,
            _ => Role::Input,
        });
        let levels = (levels.len() <= MOST_LEVELS).then_some(levels);
        let (name, unit) = (name.into(), unit.map(String::from));
        let (is_role_by_place, doubts) = (false, self.doubts);
        Column { name, unit, kind, role, is_role_by_place, blank, range, levels, variants, doubts }
    }
}

/// Whether a cell is like `2027-01-05`, `5.1.27` or `14:30`.
fn is_date(cell: &str) -> bool {
    let is_joint = |each: char| "-./:T ".contains(each);
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|it| it.is_ascii_digit());
    cell.split(is_joint).all(is_digits) && (cell.split(is_joint).count() > 2 || cell.contains(':'))
}
