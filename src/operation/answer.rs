use std::collections::BTreeMap;

use serde::Serialize;

use crate::surrogate::Validation;
use crate::{Point, Report, SavedStudy, Trial};

/// The answer to a [`Request`](super::Request). The [module](super) has an example.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Answer {
    /// A change was made.
    Done {},
    /// A result that no ask suggested was recorded.
    Added {
        /// Its trial.
        id: u64,
    },
    /// A step was recorded.
    Progress {
        /// Whether to stop its trial.
        stop: bool,
    },
    /// Trials that await a result.
    Asked(Asked),
    /// Every trial.
    History {
        /// The trials, in the order of their ids.
        trials: Vec<Trial>,
    },
    /// The best result, or the model's optimum.
    Best(Best),
    /// The Pareto front.
    Front(Front),
    /// The models' predictions.
    Predictions(Predictions),
    /// The acquisition's scores.
    Scores {
        /// One for each point or row.
        scores: Vec<f64>,
    },
    /// The cross-validation of each outcome.
    Validations(BTreeMap<String, Validation>),
    /// How much each parameter matters.
    Importances {
        /// By outcome, each parameter's share of its variation.
        importances: BTreeMap<String, BTreeMap<String, f64>>,
    },
    /// What the latest ask chose.
    Report(Report),
    /// The study.
    State {
        /// All that is needed to go on.
        state: Box<SavedStudy>,
    },
}

/// A trial as it is handed out, and its values once it has them.
/// The [module](super) has an example.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Suggestion {
    /// The trial's id.
    pub id: u64,
    /// Its settings.
    pub params: Point,
    /// Its row of the pool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row: Option<usize>,
    /// That row's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// Its measured values.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub values: BTreeMap<String, f64>,
}

impl From<&Trial> for Suggestion {
    fn from(trial: &Trial) -> Self {
        let (params, values) = (trial.point().clone(), trial.values().clone());
        Self {
            id: trial.id(),
            params,
            row: trial.row(),
            label: trial.label().map(String::from),
            values,
        }
    }
}

/// Trials that await a result.
/// The [module](super) has an example.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Asked {
    /// The trials.
    pub trials: Vec<Suggestion>,
    /// Whether there are fewer than were asked for, because no more are untried.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub exhausted: bool,
    /// Why the strategy gave none, or which corners a deadline made it cut.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// The best result or the model's optimum. It is empty while there is none.
/// The [module](super) has an example.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Best {
    /// Its trial, if it is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<u64>,
    /// Its settings.
    pub params: Option<Point>,
    /// Its row of the pool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row: Option<usize>,
    /// That row's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// Its measured values, if it is a trial.
    pub values: Option<BTreeMap<String, f64>>,
    /// Under constraints, the chance that it truly meets them all, noise aside.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub feasibility: Option<f64>,
    /// Says so if it may owe its place to a lucky reading of a constraint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
}

impl From<&Trial> for Best {
    fn from(trial: &Trial) -> Self {
        let Suggestion { id, params, row, label, values } = trial.into();
        Self {
            id: Some(id),
            params: Some(params),
            row,
            label,
            values: Some(values),
            ..Self::default()
        }
    }
}

/// The results that no other dominates.
/// The [module](super) has an example.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Front {
    /// The results, best on the first objective first.
    pub front: Vec<Suggestion>,
    /// Where the hypervolume is measured from, by objective.
    pub reference: Option<BTreeMap<String, f64>>,
    /// The hypervolume, unless it would take too long to find.
    pub hypervolume: Option<f64>,
}

/// What the models say at some points, in the user's units and without noise.
/// The [module](super) has an example.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Predictions {
    /// Each outcome's expected value at each point.
    pub mean: BTreeMap<String, Vec<f64>>,
    /// Its standard deviation.
    pub sd: BTreeMap<String, Vec<f64>>,
    /// The lower end of its 95% interval, which keeps to the outcome's range.
    pub low: BTreeMap<String, Vec<f64>>,
    /// The upper end.
    pub high: BTreeMap<String, Vec<f64>>,
    /// Once a trial has failed, the chance that one at each point succeeds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub success: Option<Vec<f64>>,
}
