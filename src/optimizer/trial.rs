use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{Point, Result, Space, Value};

/// Where a trial stands. [`Trial`] has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// Asked for, and not yet told.
    Pending,
    /// It has a result.
    Complete,
    /// The point itself is bad, so later asks steer away from it.
    Failed,
    /// It was stopped early. It informs the model, has not failed, and cannot be best.
    Stopped,
    /// It was given up, and nothing is learnt from it.
    Cancelled,
    /// Its result was withdrawn, and nothing is learnt from it.
    Retracted,
}

/// What was measured of a trial at one time. Only finite values are kept.
///
/// ```
/// use bayesopt::{Measurement, Optimizer, Space};
///
/// let mut optimizer = Optimizer::minimize(Space::from_bounds([0.0..=1.0])?).build()?;
/// let id = optimizer.add([0.5], Measurement::from(0.93).cost(12.5))?;
/// assert_eq!(optimizer.trial(id)?.result().cost, Some(12.5));
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Observation {
    /// How far along its curve the trial was. A final result has no step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<u32>,
    /// The measured values, by outcome.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub values: BTreeMap<String, f64>,
    /// The deviations of their noise, where they were given.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub sd: BTreeMap<String, f64>,
    /// The outcomes that were said not to be known, perhaps not yet.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub unmeasured: BTreeSet<String>,
    /// What it took, in any unit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
}

/// One evaluation of the function: its point, and what has been observed there.
///
/// ```
/// use bayesopt::{Optimizer, Space, Status};
///
/// let mut optimizer = Optimizer::minimize(Space::from_bounds([0.0..=1.0])?).build()?;
/// let trial = optimizer.ask()?;
/// assert_eq!(trial.status(), Status::Pending);
/// optimizer.tell(trial.id(), 2.0 * trial.real("x0")?)?;
/// assert_eq!(optimizer.trial(trial.id())?.value("value"), Some(1.0));
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Stored")]
pub struct Trial {
    pub(super) id: u64,
    pub(super) status: Status,
    #[serde(rename = "params")]
    pub(super) point: Point,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) row: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) label: Option<String>,
    #[serde(flatten)]
    pub(super) result: Observation,
    /// The observations on the way to the result, by rising step.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) progress: Vec<Observation>,
    /// If it was stopped, where its objective was expected to end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) forecast: Option<f64>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) notes: BTreeMap<String, Value>,
    /// Its settings of parameters that the study has dropped, in case they come back.
    #[serde(skip_serializing_if = "Point::is_empty")]
    pub(super) dropped: Point,
    /// The settings and values that the study supplied, and that follow when it changes.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) derived: BTreeSet<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) reason: Option<String>,
    /// The point's coordinates, which always follow from the point and today's space.
    #[serde(skip)]
    pub(super) x: Vec<f64>,
}

/// A trial's fields as they are read. serde's `flatten` would buffer them, which is slow, and fails
/// on numbers when another crate turns on serde_json's `arbitrary_precision`.
#[derive(Deserialize)]
struct Stored {
    id: u64,
    status: Status,
    params: Point,
    row: Option<usize>,
    label: Option<String>,
    #[serde(default)]
    values: BTreeMap<String, f64>,
    #[serde(default)]
    sd: BTreeMap<String, f64>,
    #[serde(default)]
    unmeasured: BTreeSet<String>,
    cost: Option<f64>,
    #[serde(default)]
    progress: Vec<Observation>,
    forecast: Option<f64>,
    #[serde(default)]
    notes: BTreeMap<String, Value>,
    #[serde(default)]
    dropped: Point,
    #[serde(default)]
    derived: BTreeSet<String>,
    reason: Option<String>,
}

impl From<Stored> for Trial {
    fn from(stored: Stored) -> Self {
        let Stored { values, sd, unmeasured, cost, .. } = stored;
        Self {
            id: stored.id,
            status: stored.status,
            point: stored.params,
            row: stored.row,
            label: stored.label,
            result: Observation { step: None, values, sd, unmeasured, cost },
            progress: stored.progress,
            forecast: stored.forecast,
            notes: stored.notes,
            dropped: stored.dropped,
            derived: stored.derived,
            reason: stored.reason,
            x: Vec::new(),
        }
    }
}

impl Trial {
    /// A pending trial that has no settings yet.
    pub(super) fn blank(id: u64) -> Self {
        Self {
            id,
            status: Status::Pending,
            point: Point::default(),
            row: None,
            label: None,
            result: Observation::default(),
            progress: Vec::new(),
            forecast: None,
            notes: BTreeMap::new(),
            dropped: Point::default(),
            derived: BTreeSet::new(),
            reason: None,
            x: Vec::new(),
        }
    }

    pub(super) fn pending(id: u64, point: &Point, space: &Space) -> Result<Self> {
        let (point, x) = space.resolve(point)?;
        let trial = Self { point, x, ..Self::blank(id) };
        Ok(trial.located_in(space))
    }

    /// Its id. Ids count up from 0 and are never reused.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// Where it stands.
    pub fn status(&self) -> Status {
        self.status
    }

    /// Whether it is complete, has failed or was stopped.
    pub fn is_finished(&self) -> bool {
        matches!(self.status, Status::Complete | Status::Failed | Status::Stopped)
    }

    /// Whether it has never had a result: it is pending, or was cancelled.
    pub fn is_open(&self) -> bool {
        matches!(self.status, Status::Pending | Status::Cancelled)
    }

    /// Its settings.
    pub fn point(&self) -> &Point {
        &self.point
    }

    /// Its settings of parameters that the study has [dropped](crate::OptimizerBuilder::dropped).
    pub fn dropped(&self) -> &Point {
        &self.dropped
    }

    /// The setting of a numeric parameter.
    ///
    /// # Errors
    /// As for [`Point::real`].
    pub fn real(&self, name: &str) -> Result<f64> {
        self.point.real(name)
    }

    /// The setting of a parameter that takes whole numbers.
    ///
    /// # Errors
    /// As for [`Point::integer`].
    pub fn integer(&self, name: &str) -> Result<i64> {
        self.point.integer(name)
    }

    /// The setting of a parameter whose levels are text.
    ///
    /// # Errors
    /// As for [`Point::text`].
    pub fn text(&self, name: &str) -> Result<&str> {
        self.point.text(name)
    }

    /// The measured value of an outcome. With [`Optimizer::minimize`](crate::Optimizer::minimize) and
    /// `maximize`, the objective is named `value`.
    pub fn value(&self, outcome: &str) -> Option<f64> {
        self.result.values.get(outcome).copied()
    }

    /// Every measured value, by outcome.
    pub fn values(&self) -> &BTreeMap<String, f64> {
        &self.result.values
    }

    /// The noise deviations that came with the values, by outcome.
    pub fn deviations(&self) -> &BTreeMap<String, f64> {
        &self.result.sd
    }

    /// Its final observation, which is empty until it is told.
    pub fn result(&self) -> &Observation {
        &self.result
    }

    /// The observations on the way to the result, by rising step.
    pub fn progress(&self) -> &[Observation] {
        &self.progress
    }

    /// What the user has noted about it, such as an operator or a plate.
    pub fn notes(&self) -> &BTreeMap<String, Value> {
        &self.notes
    }

    /// Why it failed.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }
}
