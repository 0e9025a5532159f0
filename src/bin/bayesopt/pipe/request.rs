//! The requests, as they are written.

use std::collections::BTreeMap;

use bayesopt::study::PoolChoice;
use bayesopt::{Measurement, Point, SavedStudy, Study};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
pub enum Request {
    New {
        study: Box<Study>,
    },
    Ask {
        count: Option<usize>,
        context: Option<Point>,
        /// Where the machine is now.
        current: Option<Point>,
        /// A deadline.
        seconds: Option<f64>,
    },
    Tell(Told),
    Amend(Told),
    Retract {
        id: u64,
    },
    Fail {
        id: u64,
        reason: Option<String>,
    },
    Cancel {
        id: u64,
    },
    Pending {},
    History {},
    Best {},
    Pareto {
        /// Where to measure the hypervolume from, by objective.
        reference: Option<BTreeMap<String, f64>>,
    },
    Recommend {
        context: Option<Point>,
        /// Whether to choose among the results only.
        #[serde(default)]
        tried: bool,
    },
    Predict {
        params: Option<Vec<Point>>,
        rows: Option<Vec<usize>>,
    },
    Scores {
        /// Without these, every row of the pool.
        params: Option<Vec<Point>>,
    },
    Validate {},
    Pool {
        pool: PoolChoice,
    },
    Report {},
    State {},
    Resume {
        state: Box<SavedStudy>,
    },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Told {
    pub id: Option<u64>,
    pub params: Option<Point>,
    pub row: Option<usize>,
    values: BTreeMap<String, Option<f64>>,
    sd: Option<BTreeMap<String, f64>>,
}

impl Told {
    pub fn measurement(&self) -> Measurement {
        let values: Measurement =
            self.values.iter().map(|(name, value)| (name, value.unwrap_or(f64::NAN))).collect();
        let noisy =
            self.sd.iter().flatten().fold(values, |result, (name, &sd)| result.sd(name, sd));
        self.params.iter().fold(noisy, Measurement::at)
    }
}
