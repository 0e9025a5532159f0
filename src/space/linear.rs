use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Axis, Domain, Space, Value};
use crate::{Error, Result};

/// Inclusive bounds on a weighted sum of parameters, in the user's units. See [`Space::subject_to`].
///
/// ```
/// let budget = bayesopt::LinearConstraint::weighted([("a", 2.0), ("b", 5.0)]).at_most(3.0);
/// assert_eq!(budget.to_string(), "2 a + 5 b <= 3");
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct LinearConstraint {
    /// The weight of each parameter in the sum.
    pub weights: BTreeMap<String, f64>,
    /// The least sum allowed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min: Option<f64>,
    /// The greatest sum allowed. If it equals `min`, the constraint is an equality.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max: Option<f64>,
}

impl LinearConstraint {
    /// A weighted sum, which still needs its bounds. The weights of a repeated name add up.
    pub fn weighted(terms: impl IntoIterator<Item = (impl Into<String>, f64)>) -> Self {
        let mut weights = BTreeMap::new();
        for (name, weight) in terms {
            *weights.entry(name.into()).or_default() += weight;
        }
        Self { weights, min: None, max: None }
    }

    /// A plain sum, which still needs its bounds.
    pub fn sum(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::weighted(names.into_iter().map(|name| (name, 1.0)))
    }

    /// Sets the least sum allowed.
    #[must_use]
    pub fn at_least(self, min: f64) -> Self {
        Self { min: Some(min), ..self }
    }

    /// Sets the greatest sum allowed.
    #[must_use]
    pub fn at_most(self, max: f64) -> Self {
        Self { max: Some(max), ..self }
    }

    /// Allows one sum only.
    #[must_use]
    pub fn equal_to(self, total: f64) -> Self {
        self.at_least(total).at_most(total)
    }

    /// The position and weight of each axis in the sum, or what is wrong with the constraint.
    pub(super) fn terms(&self, space: &Space) -> Result<Vec<(usize, f64)>> {
        let (mut terms, mut greatest_sum) = (Vec::new(), 0.0);
        for (name, &weight) in &self.weights {
            let index = space.index_of(name)?;
            let axis = &space.axes()[index];
            let condition =
                (!axis.parameter().when.is_empty()).then_some("it is not always active");
            if let Some(fault) = lack_of_order(axis).or(condition) {
                let reason = format!("{fault}, so it cannot be in a linear constraint");
                return Err(Error::parameter(name, reason));
            }
            greatest_sum += weight.abs() * axis.to_number(0.0).abs().max(axis.to_number(1.0).abs());
            terms.extend((weight != 0.0).then_some((index, weight)));
        }
        let fault = match (self.min, self.max) {
            (None, None) => "it needs a `min`, a `max` or both",
            (Some(min), Some(max)) if min > max => "`min` is above `max`",
            (min, max) if min.into_iter().chain(max).any(|bound| !bound.is_finite()) => {
                "its bounds must be finite"
            }
            _ if terms.is_empty() => "it needs a weight that is not 0",
            _ if !f64::is_finite(greatest_sum) => "its weights and their sum must be finite",
            _ => return Ok(terms),
        };
        Err(self.refusal(fault))
    }

    pub(super) fn refusal(&self, reason: &str) -> Error {
        Error::invalid(format!("linear constraint `{self}`: {reason}"))
    }
}

/// Why amounts of a parameter cannot be added up or moved by degrees, if they cannot.
pub(super) fn lack_of_order(axis: &Axis) -> Option<&'static str> {
    let in_order = |numbers: Vec<f64>| numbers.is_sorted() || numbers.iter().rev().is_sorted();
    match &axis.parameter().domain {
        Domain::Categorical { .. } => Some("it is categorical"),
        Domain::Ordinal { values } => {
            let numbers: Option<_> = values.iter().map(Value::as_number).collect();
            let fault = "its values are not numbers in rising or falling order";
            (!numbers.is_some_and(in_order)).then_some(fault)
        }
        Domain::Real { .. } | Domain::Integer { .. } => None,
    }
}

impl fmt::Display for LinearConstraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let term = |(name, &weight): (&String, &f64)| {
            if weight == 1.0 { name.clone() } else { format!("{weight} {name}") }
        };
        let sum =
            self.weights.iter().map(term).collect::<Vec<_>>().join(" + ").replace("+ -", "- ");
        match (self.min, self.max) {
            (Some(min), Some(max)) if min == max => write!(f, "{sum} = {max}"),
            (Some(min), Some(max)) => write!(f, "{min} <= {sum} <= {max}"),
            (Some(min), None) => write!(f, "{sum} >= {min}"),
            (None, Some(max)) => write!(f, "{sum} <= {max}"),
            (None, None) => f.write_str(&sum),
        }
    }
}
