//! What is measured, and what is wanted of it.

use std::ops::RangeBounds;

use serde::{Deserialize, Serialize};

use super::range;
use crate::{Error, Result};

/// What is better. [`Objective`] has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    /// Smaller is better.
    #[serde(alias = "minimise")]
    Minimize,
    /// Larger is better.
    #[serde(alias = "maximise")]
    Maximize,
    /// Nearer to the objective's `value` is better.
    Target,
}

/// An outcome to make as good as possible.
///
/// ```
/// use bayesopt::Objective;
///
/// let measured = Objective::maximize("yield").noise(2.0).range(0.0..=100.0);
/// let to_hit = Objective::target("pH", 7.4);
/// let computed = Objective::minimize("cost").formula("2 * a + 5 * b");
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Objective {
    /// Its name.
    pub name: String,
    /// What is better.
    pub goal: Goal,
    /// The value to hit, if that is the goal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    /// The deviation of its noise in the user's units, if that is known. Otherwise it is learnt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub noise: Option<f64>,
    /// Among several objectives, the worst value that is of any interest. Otherwise it is inferred.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reference: Option<f64>,
    /// The least and greatest that it can be. Predictions and their intervals keep to these.
    #[serde(default, deserialize_with = "range::written", skip_serializing_if = "Option::is_none")]
    pub range: Option<(f64, f64)>,
    /// How it is computed from the parameters, if it is not measured.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub formula: Option<String>,
    /// Among several objectives, how much it counts when one point is chosen. The default is 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weight: Option<f64>,
}

impl Objective {
    /// An outcome to make small.
    pub fn minimize(name: &str) -> Self {
        Self {
            name: name.into(),
            goal: Goal::Minimize,
            value: None,
            range: None,
            noise: None,
            reference: None,
            formula: None,
            weight: None,
        }
    }

    /// An outcome to make large.
    pub fn maximize(name: &str) -> Self {
        Self { goal: Goal::Maximize, ..Self::minimize(name) }
    }

    /// An outcome to bring as near to `value` as possible.
    pub fn target(name: &str, value: f64) -> Self {
        Self { goal: Goal::Target, value: Some(value), ..Self::minimize(name) }
    }

    /// How good a value is, where larger is better: itself, its negative, or minus its miss.
    pub fn merit(&self, value: f64) -> f64 {
        match self.goal {
            Goal::Maximize => value,
            Goal::Minimize => -value,
            Goal::Target => -(value - self.value.unwrap_or(0.0)).abs(),
        }
    }

    /// The value that has this merit: for a target, the one above it.
    pub(crate) fn with_merit(&self, merit: f64) -> f64 {
        if self.goal == Goal::Maximize { merit } else { self.value.unwrap_or(0.0) - merit }
    }

    /// States the deviation of its noise, in the user's units.
    #[must_use]
    pub fn noise(self, deviation: f64) -> Self {
        Self { noise: Some(deviation), ..self }
    }

    /// States the worst value that is of any interest, from which hypervolume is measured.
    #[must_use]
    pub fn reference(self, value: f64) -> Self {
        Self { reference: Some(value), ..self }
    }

    /// States what it can be, such as `0.0..=100.0` or `0.0..`.
    #[must_use]
    pub fn range(self, range: impl RangeBounds<f64>) -> Self {
        Self { range: Some(range::ends(range)), ..self }
    }

    /// Computes it from the parameters, in the language of [rules](crate::Space::rule). It is then
    /// never told or modelled.
    #[must_use]
    pub fn formula(self, text: &str) -> Self {
        Self { formula: Some(text.into()), ..self }
    }

    /// States how much it counts, beside the other objectives, in `best` and `recommend`.
    #[must_use]
    pub fn weight(self, weight: f64) -> Self {
        Self { weight: Some(weight), ..self }
    }

    pub(super) fn validate(&self, objectives: usize) -> Result<()> {
        let fault = match self.reference {
            _ if self.goal == Goal::Target && !self.value.is_some_and(f64::is_finite) => {
                "the goal `target` needs a finite `value`"
            }
            _ if self.goal != Goal::Target && self.value.is_some() => {
                "only the goal `target` takes a `value`"
            }
            _ if self.weight.is_some_and(|weight| !(0.0..f64::INFINITY).contains(&weight)) => {
                "its `weight` must be finite and not negative"
            }
            Some(value) if !value.is_finite() => "its `reference` must be finite",
            Some(_) if objectives == 1 => "a `reference` needs several objectives",
            _ => return Ok(()),
        };
        Err(Error::outcome(&self.name, fault))
    }
}

/// Inclusive bounds on an outcome, which may also be an objective.
///
/// ```
/// use bayesopt::Constraint;
///
/// assert!(Constraint::between("pH", 6.0, 8.0).holds(7.4));
/// let budget = Constraint::at_most("cost", 3.0).formula("2 * a + 5 * b");
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Constraint {
    /// The outcome's name.
    pub name: String,
    /// The least value allowed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min: Option<f64>,
    /// The greatest value allowed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max: Option<f64>,
    /// The deviation of its noise in the user's units, if that is known. Otherwise it is learnt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub noise: Option<f64>,
    /// The least and greatest that it can be. Predictions and their intervals keep to these.
    #[serde(default, deserialize_with = "range::written", skip_serializing_if = "Option::is_none")]
    pub range: Option<(f64, f64)>,
    /// How it is computed from the parameters, if it is not measured.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub formula: Option<String>,
}

impl Constraint {
    /// An outcome that must not fall below `min`.
    pub fn at_least(name: &str, min: f64) -> Self {
        Self {
            name: name.into(),
            min: Some(min),
            max: None,
            noise: None,
            range: None,
            formula: None,
        }
    }

    /// An outcome that must not rise above `max`.
    pub fn at_most(name: &str, max: f64) -> Self {
        Self { min: None, max: Some(max), ..Self::at_least(name, max) }
    }

    /// An outcome that must stay from `min` to `max`.
    pub fn between(name: &str, min: f64, max: f64) -> Self {
        Self { min: Some(min), ..Self::at_most(name, max) }
    }

    /// States the deviation of its noise, in the user's units.
    #[must_use]
    pub fn noise(self, deviation: f64) -> Self {
        Self { noise: Some(deviation), ..self }
    }

    /// States what it can be, such as `0.0..=100.0` or `0.0..`.
    #[must_use]
    pub fn range(self, range: impl RangeBounds<f64>) -> Self {
        Self { range: Some(range::ends(range)), ..self }
    }

    /// Computes it from the parameters, in the language of [rules](crate::Space::rule). It is then
    /// never told or modelled, and every suggestion meets the constraint.
    #[must_use]
    pub fn formula(self, text: &str) -> Self {
        Self { formula: Some(text.into()), ..self }
    }

    /// The upper bound, or else the lower.
    pub(crate) fn bound(&self) -> f64 {
        self.max.or(self.min).unwrap_or_default()
    }

    /// Whether `value` is within the bounds. NaN is not.
    pub fn holds(&self, value: f64) -> bool {
        self.min.is_none_or(|min| value >= min) && self.max.is_none_or(|max| value <= max)
    }

    pub(super) fn validate(&self) -> Result<()> {
        let fault = match (self.min, self.max) {
            (None, None) => "a constraint needs a `min`, a `max` or both",
            (Some(min), Some(max)) if min >= max => "`min` must be below `max`",
            (min, max) if min.into_iter().chain(max).any(|bound| !bound.is_finite()) => {
                "its bounds must be finite"
            }
            _ => return Ok(()),
        };
        Err(Error::outcome(&self.name, fault))
    }
}
