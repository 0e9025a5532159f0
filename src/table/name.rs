//! Names and levels as people type them.

use unicode_normalization::UnicodeNormalization;

/// Text in one Unicode form, so that `µ` is `μ` and `é` is one letter however it was typed.
pub(super) fn normalized(text: &str) -> String {
    if text.is_ascii() { text.into() } else { text.nfkc().collect() }
}

/// A name without its Unicode form, letter case and spacing.
pub(crate) fn folded(name: &str) -> String {
    Vec::from_iter(normalized(unquoted(name)).split_whitespace()).join(" ").to_lowercase()
}

/// Whether a spreadsheet would run this text as a formula.
pub(crate) fn is_formula(text: &str) -> bool {
    text.trim_start().starts_with(['=', '+', '-', '@']) && !text.parse().is_ok_and(f64::is_finite)
}

/// Text without the `'` that kept a spreadsheet from running it.
pub(crate) fn unquoted(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(text)
}

/// A heading without its unit: `heat` for `heat (°C)`, `heat [°C]` or a unit on a second line.
pub(super) fn without_unit(heading: &str) -> &str {
    let bracket = heading.rfind(['(', '[']).filter(|_| heading.ends_with([')', ']']));
    bracket.or_else(|| heading.rfind('\n')).map_or(heading, |end| heading[..end].trim_end())
}

/// The position of `name` itself, or else of the only name that differs just in its Unicode form,
/// or else in letter case too, or else in spaces and underscores too.
pub(crate) fn find_name<'a>(
    names: impl Iterator<Item = &'a str> + Clone,
    name: &str,
) -> Option<usize> {
    let only = |key: fn(&str) -> String| {
        let name = key(name);
        let mut alike = names.clone().enumerate().filter(|(_, known)| key(known) == name);
        alike.next().filter(|_| alike.next().is_none()).map(|(index, _)| index)
    };
    (names.clone().position(|known| known == name))
        .or_else(|| only(|text| normalized(unquoted(text))))
        .or_else(|| only(folded))
        .or_else(|| only(|text| folded(text).replace([' ', '_'], "")))
}

/// Whether a heading has one of these lower-case words.
pub(crate) fn has_word(heading: &str, words: &[&str]) -> bool {
    folded(heading).split(|each: char| !each.is_alphabetic()).any(|word| words.contains(&word))
}

/// Whether a heading says that its column names the rows.
pub(super) fn heads_labels(heading: &str) -> bool {
    const WORDS: [&str; 10] = [
        "name",
        "id",
        "label",
        "code",
        "sample",
        "candidate",
        "compound",
        "molecule",
        "smiles",
        "cas",
    ];
    has_word(heading, &WORDS)
}

/// Whether a heading says that its column holds free text.
pub(crate) fn heads_remarks(heading: &str) -> bool {
    const STEMS: [&str; 5] = ["note", "remark", "comment", "observation", "column "];
    STEMS.iter().any(|stem| folded(heading).contains(stem))
}
