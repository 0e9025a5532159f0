//! Numbers and lists that are typed by themselves, with no column to say how they are meant.

use super::number::{Reading, read};
use crate::{Error, Result};

/// A number as a cell may have it.
///
/// ```
/// assert_eq!(bayesopt::table::parse_number("0,8")?, 0.8);
/// assert!(bayesopt::table::parse_number("1,250").is_err());
/// # Ok::<(), bayesopt::Error>(())
/// ```
///
/// # Errors
/// If the text is not a number, or its comma may separate either decimals or thousands.
pub fn parse_number(text: &str) -> Result<f64> {
    let text = text.trim();
    match read(text) {
        Reading::Number(number, _) | Reading::Either { mark: '.', decimal: number, .. } => {
            Ok(number)
        }
        Reading::Either { decimal, grouped, .. } => Err(Error::invalid(format!(
            "`{text}` may be {decimal} or {grouped}; write the one that you mean"
        ))),
        Reading::Text => Err(Error::invalid(format!("`{text}` is not a number"))),
    }
}

/// The items of a list. They are separated by the first of these that it has: line breaks, tabs,
/// semicolons, commas with a space after them, or other commas but those within a chemical's name.
///
/// ```
/// use bayesopt::table::parse_list;
///
/// assert_eq!(parse_list("water, 1,4-dioxane"), ["water", "1,4-dioxane"]);
/// assert_eq!(parse_list("THF,N,N-dimethylformamide,water").len(), 3);
/// assert_eq!(parse_list("0,5; 1; 1,5").len(), 3);
/// ```
pub fn parse_list(text: &str) -> Vec<&str> {
    let items = match ["\n", "\t", ";", ", "].into_iter().find(|it| text.contains(it)) {
        Some(", ") => text.trim_end_matches(',').split(", ").collect(),
        Some(separator) => text.split(separator).collect(),
        None => split_between_names(text),
    };
    items.into_iter().map(str::trim).filter(|item| !item.is_empty()).collect()
}

/// The text that [`parse_list`] reads as these items.
///
/// ```
/// assert_eq!(bayesopt::table::format_list(&["water", "salt, fine"]), "water\nsalt, fine\n");
/// ```
pub fn format_list(items: &[impl AsRef<str>]) -> String {
    let items = Vec::from_iter(items.iter().map(AsRef::as_ref));
    let line = items.join(", ");
    if parse_list(&line) == items { line } else { items.join("\n") + "\n" }
}

/// Splits at commas, but for those between locants, as in `1,2,4-triazole` and `N,N'-`.
fn split_between_names(text: &str) -> Vec<&str> {
    let is_locant = |part: &str| {
        let part = part.trim_end_matches(['\'', '′']);
        ["N", "O", "S", "R", "E", "Z"].contains(&part) || part.parse::<u8>().is_ok()
    };
    let is_within_name = |at: usize| {
        let before = text[..at].rsplit([',', '-', '(', '[', ' ']).next().unwrap_or_default();
        let after = text[at + 1..].split_once(['-', ')']);
        is_locant(before)
            && after.is_some_and(|(locants, rest)| {
                locants.split(',').all(is_locant) && !rest.starts_with(char::is_numeric)
            })
    };
    let ends = text.match_indices(',').map(|(at, _)| at).filter(|&at| !is_within_name(at));
    let mut start = 0;
    ends.chain([text.len()]).map(|end| &text[std::mem::replace(&mut start, end + 1)..end]).collect()
}
