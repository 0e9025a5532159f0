//! What the other columns of a sheet say about a trial.

use std::collections::BTreeMap;

use crate::Value;
use crate::table::name::{folded, heads_remarks, unquoted};

pub(super) type Notes = BTreeMap<String, Value>;

/// A cell as a note. It is a number only if that keeps every character, which `007` would not.
pub(super) fn note(cell: &str) -> Value {
    let number = cell.parse().ok().filter(|it: &f64| it.is_finite()).map(Value::code);
    number.filter(|it| it.to_string() == cell).unwrap_or_else(|| unquoted(cell).into())
}

/// What a note says, however it is written.
pub(super) struct Gist {
    folded: String,
    has_digits: bool,
    /// If it may be a date: its punctuation, and its numbers in rising order.
    date: Option<(String, Vec<u64>)>,
}

impl Gist {
    pub fn of(note: &Value) -> Self {
        let (folded, is_digit) = (folded(&note.to_string()), |each: char| each.is_ascii_digit());
        let punctuation = folded.replace(|each| is_digit(each) || each == ' ', "");
        let parts = folded.split(|each| !is_digit(each)).flat_map(str::parse::<u64>);
        let short_year =
            |number| if (2_000..2_100).contains(&number) { number - 2_000 } else { number };
        let mut numbers = Vec::from_iter(parts.filter(|&number| number > 0).map(short_year));
        numbers.sort_unstable();
        let has_words = punctuation.contains(|each: char| each.is_alphabetic() && each != 't');
        let date = (numbers.len() > 1 && !has_words).then_some((punctuation, numbers));
        Self { has_digits: folded.contains(is_digit), folded, date }
    }

    /// Whether both say the same, though a spreadsheet may have rewritten `2027-01-05` as `5.1.27`.
    pub fn is_same(&self, other: &Self) -> bool {
        self.folded == other.folded
            || matches!((&self.date, &other.date), (Some(a), Some(b)) if a.0 != b.0 && a.1 == b.1)
    }
}

/// The gist of each of a row's notes, after its name and whether it is a remark.
pub(super) struct Gists<'a>(Vec<(&'a str, bool, Gist)>);

impl<'a> Gists<'a> {
    pub fn of(notes: &'a Notes) -> Self {
        Self(
            notes
                .iter()
                .map(|(name, note)| (&**name, heads_remarks(name), Gist::of(note)))
                .collect(),
        )
    }

    pub fn are_same(&self, other: &Self) -> bool {
        self.0.len() == other.0.len()
            && self.0.iter().zip(&other.0).all(|(a, b)| a.0 == b.0 && a.2.is_same(&b.2))
    }

    /// Whether they put two rows on different occasions. Dates and numbers, as of a plate, say so
    /// best. Without any, so do words such as an operator's name. Remarks never do, as people edit them.
    pub fn are_at_odds(&self, other: &Self) -> bool {
        let (mut numbers_agree, mut words_differ) = (false, false);
        for (name, _, own) in self.0.iter().filter(|(_, is_remark, _)| !is_remark) {
            let Some((.., other)) = other.0.iter().find(|it| it.0 == *name) else { continue };
            match (own.has_digits && other.has_digits, own.is_same(other)) {
                (true, false) => return true,
                (true, true) => numbers_agree = true,
                (false, is_same) => words_differ |= !is_same,
            }
        }
        words_differ && !numbers_agree
    }
}
