use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{Measurement, Point, Value};

/// A result as a person or a program reports it.
///
/// ```
/// let entry: bayesopt::operation::Entry =
///     serde_json::from_str(r#"{"id": 3, "values": {"yield": 71.5}, "unmeasured": ["purity"]}"#)?;
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// The trial that it belongs to, if it was asked for.
    pub id: Option<u64>,
    /// The settings used. With an id, those left out are as suggested.
    pub params: Option<Point>,
    /// The row of the pool, in place of an id or settings.
    pub row: Option<usize>,
    /// The value of each outcome. `None` marks one that failed.
    pub values: BTreeMap<String, Option<f64>>,
    /// The deviation of the noise on any of them.
    pub sd: Option<BTreeMap<String, f64>>,
    /// The outcomes that are not known, perhaps not yet.
    #[serde(default)]
    pub unmeasured: BTreeSet<String>,
    /// What the trial took, in any unit.
    pub cost: Option<f64>,
    /// Anything else to keep with the trial.
    #[serde(default)]
    pub notes: BTreeMap<String, Value>,
}

impl Entry {
    /// The result, without the trial that it belongs to.
    pub fn measurement(&self) -> Measurement {
        let values = self.values.iter().map(|(name, value)| (name, value.unwrap_or(f64::NAN)));
        let mut result = self.params.iter().fold(values.collect(), Measurement::at);
        result = self.sd.iter().flatten().fold(result, |result, (name, &sd)| result.sd(name, sd));
        result = self.unmeasured.iter().fold(result, |result, name| result.unmeasured(name));
        result =
            self.notes.iter().fold(result, |result, (name, note)| result.note(name, note.clone()));
        self.cost.into_iter().fold(result, Measurement::cost)
    }
}
