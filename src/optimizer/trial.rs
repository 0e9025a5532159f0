use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Point, Result, Space};

/// Where a trial stands.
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
    /// It was given up, and nothing is learnt from it.
    Cancelled,
    /// Its result was withdrawn, and nothing is learnt from it.
    Retracted,
}

/// One evaluation of the function: its point and, once told, its result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub(super) id: u64,
    pub(super) status: Status,
    #[serde(rename = "params")]
    pub(super) point: Point,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) row: Option<usize>,
    /// Only finite values are kept, here and in `sd`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) values: BTreeMap<String, f64>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) sd: BTreeMap<String, f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) reason: Option<String>,
    /// The point's coordinates, which always follow from the point and today's space.
    #[serde(skip)]
    pub(super) x: Vec<f64>,
}

impl Trial {
    pub(super) fn pending(id: u64, point: &Point, space: &Space) -> Result<Self> {
        let (point, x) = space.resolve(point)?;
        Ok(Self {
            id,
            status: Status::Pending,
            point,
            row: space.rows().and_then(|rows| rows.find(&x)),
            values: BTreeMap::new(),
            sd: BTreeMap::new(),
            reason: None,
            x,
        })
    }

    /// Its id. Ids count up from 0 and are never reused.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// Where it stands.
    pub fn status(&self) -> Status {
        self.status
    }

    /// Whether it is complete or has failed.
    pub fn is_finished(&self) -> bool {
        matches!(self.status, Status::Complete | Status::Failed)
    }

    /// Its settings.
    pub fn point(&self) -> &Point {
        &self.point
    }

    /// The setting of a numeric parameter.
    pub fn real(&self, name: &str) -> Result<f64> {
        self.point.real(name)
    }

    /// The setting of a parameter that takes whole numbers.
    pub fn integer(&self, name: &str) -> Result<i64> {
        self.point.integer(name)
    }

    /// The setting of a parameter whose levels are text.
    pub fn text(&self, name: &str) -> Result<&str> {
        self.point.text(name)
    }

    /// The measured value of an outcome. With [`Optimizer::minimize`](crate::Optimizer::minimize) and
    /// `maximize`, the objective is named `value`.
    pub fn value(&self, outcome: &str) -> Option<f64> {
        self.values.get(outcome).copied()
    }

    /// Every measured value, by outcome.
    pub fn values(&self) -> &BTreeMap<String, f64> {
        &self.values
    }

    /// The noise deviations that came with the values, by outcome.
    pub fn deviations(&self) -> &BTreeMap<String, f64> {
        &self.sd
    }

    /// Why it failed.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }
}
