use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};

use super::Value;
use crate::{Error, Result};

/// Above this, not every whole number is an `f64`.
const LARGEST_INTEGER: i64 = 1 << 53;

/// One named input of the function.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name, unique in the space.
    pub name: String,
    /// The values it may take.
    #[serde(flatten)]
    pub domain: Domain,
    /// It is active only while every parent named here is active and has one of these values.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub when: BTreeMap<String, Vec<Value>>,
}

/// The values that a [`Parameter`] may take. Bounds are inclusive, and equal bounds fix the parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Domain {
    /// A number in a range.
    Real {
        /// The least value.
        low: f64,
        /// The greatest value.
        high: f64,
        /// Whether ratios matter rather than differences.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        log: bool,
        /// Limits suggestions to `low` plus a whole number of steps.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        step: Option<f64>,
    },
    /// A whole number in a range.
    Integer {
        /// The least value.
        low: i64,
        /// The greatest value.
        high: i64,
        /// Whether ratios matter rather than differences.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        log: bool,
    },
    /// One of a list in which neighbours are alike.
    Ordinal {
        /// The levels, in order.
        values: Vec<Value>,
    },
    /// One of a list that has no order.
    Categorical {
        /// The levels.
        values: Vec<Value>,
    },
}

/// Names the parameter in any complaint about its domain.
impl<'de> Deserialize<'de> for Parameter {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(expecting = "a parameter, with a `name` and a `type`")]
        struct Written {
            name: String,
            #[serde(default)]
            when: BTreeMap<String, Vec<Value>>,
            #[serde(flatten, deserialize_with = "attempt")]
            domain: Result<Domain, String>,
        }

        fn attempt<'de, D: Deserializer<'de>>(rest: D) -> Result<Result<Domain, String>, D::Error> {
            Ok(Domain::deserialize(rest).map_err(|error| error.to_string().trim_end().into()))
        }

        let Written { name, when, domain } = Written::deserialize(deserializer)?;
        let domain =
            domain.map_err(|why| serde::de::Error::custom(Error::parameter(&name, why)))?;
        Ok(Self { name, domain, when })
    }
}

impl Parameter {
    /// A parameter that is always active.
    pub fn new(name: impl Into<String>, domain: Domain) -> Self {
        Self { name: name.into(), domain, when: BTreeMap::new() }
    }

    /// The levels of an ordinal or categorical parameter.
    pub fn levels(&self) -> Option<&[Value]> {
        match &self.domain {
            Domain::Ordinal { values } | Domain::Categorical { values } => Some(values),
            Domain::Real { .. } | Domain::Integer { .. } => None,
        }
    }

    pub(super) fn validate(&self) -> Result<()> {
        let fault = match self.domain {
            _ if self.name.trim().is_empty() => Some("its name is empty".into()),
            Domain::Real { low, high, log, step } => {
                range_fault(low, high, log).or_else(|| step_fault(high - low, step?))
            }
            Domain::Integer { low, high, .. }
                if low < -LARGEST_INTEGER || high > LARGEST_INTEGER =>
            {
                Some("its bounds must lie within ±2^53".into())
            }
            Domain::Integer { low, high, log } => range_fault(low as f64, high as f64, log),
            Domain::Ordinal { ref values } | Domain::Categorical { ref values } => {
                levels_fault(values)
            }
        };
        fault.map_or(Ok(()), |reason| Err(Error::parameter(&self.name, reason)))
    }
}

fn range_fault(low: f64, high: f64, log: bool) -> Option<String> {
    if !(high - low).is_finite() {
        Some(format!("its bounds and their difference must be finite, not {low:e} and {high:e}"))
    } else if low > high {
        Some(format!("low ({low}) is above high ({high})"))
    } else {
        (log && low <= 0.0).then(|| format!("a log range must lie above 0, but low is {low}"))
    }
}

fn step_fault(width: f64, step: f64) -> Option<String> {
    let usable = step.is_finite() && step > 0.0 && width / step <= LARGEST_INTEGER as f64;
    (!usable)
        .then(|| format!("its step must be positive and give at most 2^53 values, but is {step:e}"))
}

fn levels_fault(values: &[Value]) -> Option<String> {
    let mut seen = std::collections::BTreeSet::new();
    if values.is_empty() {
        Some("its list of values is empty".into())
    } else if let Some(value) =
        values.iter().find(|value| value.as_number().is_some_and(|number| !number.is_finite()))
    {
        Some(format!("the value {value} is not finite"))
    } else {
        // Adding 0 makes −0 the same as 0.
        let key = |value: &Value| {
            value.as_number().map_or_else(|| value.to_string(), |number| (number + 0.0).to_string())
        };
        let repeated = values.iter().find(|value| !seen.insert(key(value)))?;
        Some(format!("the value `{repeated}` is listed twice"))
    }
}
