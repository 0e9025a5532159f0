//! Numbers as they are written in different countries.

/// What a cell says, by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reading {
    /// A number, with its decimal mark if it has one.
    Number(f64, Option<char>),
    /// Such as 1,234, in which `mark` may end the whole part or the thousands.
    Either {
        mark: char,
        decimal: f64,
        grouped: f64,
    },
    Text,
}

/// A per cent sign is only a unit: `85%` is 85.
pub(super) fn read(cell: &str) -> Reading {
    let cell = cell.strip_suffix('%').map_or(cell, str::trim_end);
    let plain = |text: &str| text.parse::<f64>().ok().filter(|number| number.is_finite());
    let could_be_thousands = cell.len() > 4 && cell.as_bytes()[cell.len() - 4] == b'.';
    if let Some(number) = plain(cell).filter(|_| !could_be_thousands) {
        return Reading::Number(number, cell.contains('.').then_some('.'));
    }
    if !cell.contains(char::is_numeric) {
        return Reading::Text;
    }
    let cell: String = cell.chars().map(narrow).collect();
    let with_mark = |mark: char| {
        let (whole, fraction) = cell.split_once(mark).unwrap_or((&cell, ""));
        let point = if cell.contains(mark) { "." } else { "" };
        plain(&format!("{}{point}{fraction}", ungrouped(whole)?))
    };
    match (with_mark('.'), with_mark(',')) {
        (Some(point), Some(comma)) if point == comma => Reading::Number(point, None),
        (Some(decimal), Some(grouped)) if cell.contains('.') => {
            Reading::Either { mark: '.', decimal, grouped }
        }
        (Some(grouped), Some(decimal)) => Reading::Either { mark: ',', decimal, grouped },
        (Some(number), None) => Reading::Number(number, Some('.')),
        (None, Some(number)) => Reading::Number(number, Some(',')),
        (None, None) => Reading::Text,
    }
}

/// A dash or a full-width character as ASCII. Normalising would also make 102 of `10²`.
fn narrow(character: char) -> char {
    match character {
        '−' | '–' => '-',
        '！'..='～' => char::from((u32::from(character) - 0xfee0) as u8),
        other => other,
    }
}

/// The whole part of a number without its thousands separators, if they are where they should be.
fn ungrouped(whole: &str) -> Option<String> {
    const SEPARATORS: [char; 7] = [',', '.', ' ', '\u{a0}', '\u{202f}', '\'', '’'];
    let Some(separator) = whole.chars().find(|each| SEPARATORS.contains(each)) else {
        return Some(whole.into());
    };
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let mut groups = whole.trim_start_matches(['+', '-']).split(separator);
    let first = groups.next()?;
    let is_regular = (1..=3).contains(&first.len())
        && is_digits(first)
        && !first.starts_with('0')
        && groups.all(|group| group.len() == 3 && is_digits(group));
    is_regular.then(|| whole.replace(separator, ""))
}

/// Whether a cell was probably meant as a number, as `$12`, `<0.5` and `5 mM` are.
pub(super) fn is_number_like(cell: &str) -> bool {
    let is_part =
        |each: char| each.is_ascii_digit() || ".,;'’+-−%‰$€£¥()<>~= \u{a0}".contains(each);
    let has_unit = cell.split_once(' ').is_some_and(|(number, unit)| {
        read(number) != Reading::Text && unit.chars().count() <= 5 && !unit.contains(' ')
    });
    let is_decorated =
        cell.chars().all(is_part) && cell.contains(|each: char| each.is_ascii_digit());
    is_decorated || has_unit || read(cell) != Reading::Text
}

/// Whether a cell is how some program writes that there is no value.
pub(super) fn is_missing(cell: &str) -> bool {
    const MISSING: [&str; 10] =
        ["NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "?", "#N/A", "#REF!"];
    MISSING.contains(&cell)
}

/// Whether a cell among results says that there is none, perhaps not yet.
pub(crate) fn is_no_result(cell: &str) -> bool {
    const WORDS: [&str; 14] = [
        "pending",
        "running",
        "waiting",
        "tbd",
        "todo",
        "unmeasured",
        "not measured",
        "missing",
        "na",
        "n/a",
        "n.a.",
        "#n/a",
        "null",
        "?",
    ];
    cell.chars().all(|each| "-–—−".contains(each))
        || WORDS.iter().any(|word| word.eq_ignore_ascii_case(cell))
}

/// Whether a cell among results says that the experiment failed.
pub(crate) fn is_failure(cell: &str) -> bool {
    ["failed", "fail", "nan"].iter().any(|word| word.eq_ignore_ascii_case(cell))
}
