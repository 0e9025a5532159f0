//! What became of a sheet.

use std::collections::BTreeSet;
use std::fmt;

use crate::table::PassedOver;

/// What became of a sheet's rows. It displays as one line. The [module](super) has an example.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// How many gave a trial its result, or added a trial.
    pub recorded: usize,
    /// How many added outcomes or notes to an earlier result.
    pub updated: usize,
    /// How many had been told before.
    pub known: usize,
    /// How many have no result.
    pub empty: usize,
    /// How many of the recorded results lie outside the limits on the inputs.
    pub outside: usize,
    /// The columns that were kept as notes, in case one is a misspelt parameter.
    pub notes: BTreeSet<String>,
    /// The outcomes that have no column.
    pub absent: Vec<String>,
    /// The titles and units.
    pub passed_over: Vec<PassedOver>,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { recorded, updated, known, empty, outside, .. } = self;
        write!(f, "{recorded} recorded, ")?;
        if *updated > 0 {
            write!(f, "{updated} updated, ")?;
        }
        write!(f, "{known} already known, {empty} without a result")?;
        if *outside > 0 {
            write!(f, "; {outside} outside the limits on the inputs")?;
        }
        let lines = self.passed_over.iter().map(|it| format!("line {} ({})", it.line, it.reason));
        for (caption, items) in [
            ("no column for", self.absent.clone()),
            ("kept as notes:", self.notes.iter().cloned().collect()),
            ("passed over:", lines.collect()),
        ] {
            if !items.is_empty() {
                write!(f, "; {caption} {}", items.join(", "))?;
            }
        }
        Ok(())
    }
}
