use std::collections::BTreeMap;

use bayesopt::{Measurement, Point};
use serde::Deserialize;

/// A result as a person or a program reports it.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Entry {
    /// The trial that it belongs to, if it was asked for.
    pub id: Option<u64>,
    /// The settings used. With an id, those left out are as suggested.
    pub params: Point,
    /// `None` marks an outcome that failed.
    pub values: BTreeMap<String, Option<f64>>,
    pub sd: BTreeMap<String, f64>,
}

impl Entry {
    pub fn measurement(&self) -> Measurement {
        let values = self.values.iter().map(|(name, value)| (name, value.unwrap_or(f64::NAN)));
        let exact = values.collect::<Measurement>().at(&self.params);
        self.sd.iter().fold(exact, |result, (name, &sd)| result.sd(name, sd))
    }
}
