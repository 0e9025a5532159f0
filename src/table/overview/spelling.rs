//! Which spellings in a column are one level, and which may be slips.

use std::collections::HashMap;

use super::{Column, Doubt, MOST_DOUBTS};
use crate::table::name::{find_name, folded};

pub(super) struct Level {
    pub text: String,
    pub variants: Vec<String>,
    folded: Vec<char>,
    line: u64,
    count: usize,
}

/// The levels that some spellings stand for, in the order in which they appear.
pub(super) fn merged(spellings: HashMap<String, (u64, usize)>) -> Vec<Level> {
    let (mut spellings, mut levels) = (Vec::from_iter(spellings), Vec::<Level>::new());
    spellings.sort_by_key(|&(_, (line, _))| line);
    for (text, (line, count)) in spellings {
        let folded = Vec::from_iter(folded(&text).chars());
        match levels.iter_mut().find(|level| level.folded == folded) {
            Some(level) => {
                level.count += count;
                level.variants.push(text);
            }
            None => levels.push(Level { text, variants: Vec::new(), folded, line, count }),
        }
    }
    levels
}

/// The levels that occur once, and are a slip away from a commoner one.
pub(super) fn misspelt(levels: &[Level]) -> Vec<Doubt> {
    let doubt = |level: &Level| {
        let is_like = |it: &&Level| it.count > level.count && is_slip(&level.folded, &it.folded);
        let like = levels.iter().find(is_like)?.text.clone();
        Some(Doubt::Misspelt { line: level.line, cell: level.text.clone(), like })
    };
    levels.iter().filter(|level| level.count == 1).filter_map(doubt).take(MOST_DOUBTS).collect()
}

impl Column {
    /// Those of its levels that are none of the `known` ones but a slip away from one, each with that one.
    ///
    /// ```
    /// let table = bayesopt::table::Table::from_bytes("results", "solvent,y\nethanl,1\nWater,2".into())?;
    /// let known = ["water".to_owned(), "ethanol".to_owned()];
    /// assert_eq!(table.overview()?.columns[0].slips_from(&known), [("ethanl", "ethanol")]);
    /// # Ok::<(), bayesopt::Error>(())
    /// ```
    pub fn slips_from<'a>(&'a self, known: &'a [String]) -> Vec<(&'a str, &'a str)> {
        let (letters, known) =
            (|text| Vec::from_iter(folded(text).chars()), known.iter().map(String::as_str));
        let texts = self.levels.iter().flatten().filter_map(|level| level.as_text());
        let strange = texts.filter(|text| find_name(known.clone(), text).is_none());
        strange
            .filter_map(|text| {
                Some((text, known.clone().find(|it| is_slip(&letters(text), &letters(it)))?))
            })
            .collect()
    }
}

/// Whether two words differ by one letter or space, or two swapped. `site 1` and `site 2` do not.
fn is_slip(a: &[char], b: &[char]) -> bool {
    let start = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let (left, right) = (&a[start..], &b[start..]);
    let end = left.iter().rev().zip(right.iter().rev()).take_while(|(a, b)| a == b).count();
    let (left, right) = (&left[..left.len() - end], &right[..right.len() - end]);
    let is_swap = left.len() == 2 && left.iter().eq(right.iter().rev());
    b.len() > 4
        && (left.len().max(right.len()) == 1 || is_swap)
        && !left.iter().chain(right).any(|each| each.is_numeric())
}
