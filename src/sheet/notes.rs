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

/// Whether two notes say the same, though a spreadsheet may have rewritten `2027-01-05` as `5.1.27`.
pub(super) fn is_same(a: &Value, b: &Value) -> bool {
    let pattern = |text: &str| text.replace(|each: char| each.is_ascii_digit() || each == ' ', "");
    let numbers = |text: &str| {
        let parts = text.split(|each: char| !each.is_ascii_digit()).flat_map(str::parse::<u64>);
        let short_year =
            |number| if (2_000..2_100).contains(&number) { number - 2_000 } else { number };
        let mut numbers = Vec::from_iter(parts.filter(|&number| number > 0).map(short_year));
        numbers.sort_unstable();
        numbers
    };
    a == b || {
        let [a, b] = [a, b].map(|note| folded(&note.to_string()));
        let is_date = |text: &str| !text.contains(|each: char| each.is_alphabetic() && each != 't');
        a == b
            || is_date(&a)
                && is_date(&b)
                && pattern(&a) != pattern(&b)
                && numbers(&a).len() > 1
                && numbers(&a) == numbers(&b)
    }
}

/// Whether two rows' notes put them on different occasions. Dates and numbers, as of a plate, say so
/// best. Without any, so do words such as an operator's name. Remarks never do, as people edit them.
pub(super) fn are_at_odds(a: &Notes, b: &Notes) -> bool {
    let shared = a.iter().filter(|(name, _)| !heads_remarks(name));
    let shared = shared.filter_map(|(name, note)| Some((note, b.get(name)?)));
    let has_digits = |note: &Value| note.to_string().contains(|each: char| each.is_ascii_digit());
    let (numbered, worded): (Vec<_>, Vec<_>) =
        shared.partition(|(a, b)| has_digits(a) && has_digits(b));
    (if numbered.is_empty() { worded } else { numbered }).iter().any(|(a, b)| !is_same(a, b))
}
