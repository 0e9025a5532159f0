//! Recognising the units and column types that people write under a header.

use super::number::is_number_like;

const PREFIXES: [&str; 11] = ["", "p", "n", "µ", "μ", "u", "m", "c", "d", "k", "g"];
const SYMBOLS: &str = "% ‰ ° °c ºc ℃ °f k s sec min h hr hrs g l m mol pa bar atm psi torr v w j \
    hz ω ohm ev cal da å rpm ppm ppb eq equiv equivalents wt vol au a.u od ph deg degc degf degrees \
    celsius kelvin percent seconds minutes hours days grams unit units unitless cells $ € £";
/// Too short to tell from a name when they stand alone, but not after a prefix or in a ratio.
const LETTERS: &str = "a c f n t u";
const TYPES: &str = "numeric numerical number num real float double decimal int integer continuous \
    discrete ordinal categorical category factor nominal string str text character object bool \
    boolean date datetime input output parameter objective constraint response data metadata";

fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// Whether a cell is a column's type, such as `numeric` or `<dbl>`, or anything in brackets.
pub(super) fn is_type(cell: &str) -> bool {
    let is_bracketed = cell.starts_with(['(', '[', '<']) && cell.ends_with([')', ']', '>']);
    let word = cell.trim_end_matches(|each: char| each.is_ascii_digit()).to_lowercase();
    !is_number_like(cell) && (is_bracketed || lists(TYPES, &word))
}

/// Whether a cell is a unit, such as `°C`, `mol%` or `mg/mL`.
pub(super) fn is_unit(cell: &str) -> bool {
    let text = cell.to_lowercase().replace('%', " % ");
    let text = text.strip_prefix("1/").unwrap_or(&text);
    let is_joint = |each: char| each.is_numeric() || " /·*^-⁻".contains(each);
    let words = text.split(is_joint).map(|word| word.trim_end_matches('.'));
    let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
    let is_symbol = |word: &&str| {
        PREFIXES.iter().filter_map(|prefix| word.strip_prefix(prefix)).any(|symbol| {
            lists(SYMBOLS, symbol) || lists(LETTERS, symbol) && (symbol != *word || words.len() > 1)
        })
    };
    !text.starts_with(char::is_numeric) && !words.is_empty() && words.iter().all(is_symbol)
}
