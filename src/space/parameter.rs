use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};

use super::{Descriptors, Value};
use crate::tagged::tagged;
use crate::{Error, Result};

/// Above this, not every whole number is an `f64`.
const LARGEST_INTEGER: i64 = 1 << 53;

/// One named input of the function.
///
/// ```
/// use bayesopt::{Domain, Parameter, Space};
///
/// let mut heat = Parameter::new("heat", Domain::Integer { low: 20, high: 90, log: false });
/// heat.per_batch = true;
/// let space = Space::new(vec![heat])?;
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Written")]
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
    /// If it is categorical, numbers by which its levels are alike.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub descriptors: Option<Descriptors>,
    /// Whether all trials of one ask share one value, as a plate has one temperature.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub per_batch: bool,
    /// Its value in results from before it was added.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earlier: Option<Value>,
}

tagged! {
    "type",
    /// The values that a [`Parameter`] may take. Bounds are inclusive, and equal bounds fix the parameter.
    /// [`Parameter`] has an example.
    #[derive(Clone, Debug, PartialEq, Serialize)]
    #[serde(tag = "type", rename_all = "snake_case")]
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
            #[serde(deserialize_with = "whole")]
            low: i64,
            /// The greatest value.
            #[serde(deserialize_with = "whole")]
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
}

/// A whole number, even if it is written as 1.0.
fn whole<'de, D: Deserializer<'de>>(deserializer: D) -> Result<i64, D::Error> {
    let value = Value::deserialize(deserializer)?;
    let fault = || serde::de::Error::custom(format!("{value} is not a whole number"));
    value.as_integer().ok_or_else(fault)
}

/// Every field that a parameter may have, so that a misspelt one is told them all.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a parameter, with a `name` and a `type`")]
struct Written {
    name: String,
    r#type: Kind,
    low: Option<Value>,
    high: Option<Value>,
    log: Option<bool>,
    step: Option<f64>,
    values: Option<Vec<Value>>,
    #[serde(default)]
    when: BTreeMap<String, Vec<Value>>,
    descriptors: Option<Descriptors>,
    #[serde(default)]
    per_batch: bool,
    earlier: Option<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Real,
    Integer,
    Ordinal,
    Categorical,
}

impl Written {
    /// Takes the fields that its type has.
    fn take_domain(&mut self) -> Result<Domain, String> {
        fn bound<T>(
            field: &str,
            given: Option<Value>,
            read: fn(&Value) -> Option<T>,
        ) -> Result<T, String> {
            let value = given.ok_or_else(|| format!("missing field `{field}`"))?;
            read(&value).ok_or_else(|| format!("its type cannot have a `{field}` of `{value}`"))
        }
        let mut values = || self.values.take().ok_or("missing field `values`");
        let domain = match self.r#type {
            Kind::Real => Domain::Real {
                low: bound("low", self.low.take(), Value::as_number)?,
                high: bound("high", self.high.take(), Value::as_number)?,
                log: self.log.take().unwrap_or(false),
                step: self.step.take(),
            },
            Kind::Integer => Domain::Integer {
                low: bound("low", self.low.take(), Value::as_integer)?,
                high: bound("high", self.high.take(), Value::as_integer)?,
                log: self.log.take().unwrap_or(false),
            },
            Kind::Ordinal => Domain::Ordinal { values: values()? },
            Kind::Categorical => Domain::Categorical { values: values()? },
        };
        let left = [
            ("low", self.low.is_some()),
            ("high", self.high.is_some()),
            ("log", self.log.is_some()),
            ("step", self.step.is_some()),
            ("values", self.values.is_some()),
        ];
        let stray = left.into_iter().find(|(_, is_left)| *is_left);
        stray.map_or(Ok(domain), |(field, _)| Err(format!("its type takes no `{field}`")))
    }
}

impl TryFrom<Written> for Parameter {
    type Error = Error;

    fn try_from(mut written: Written) -> Result<Self> {
        let domain = written.take_domain().map_err(|why| Error::parameter(&written.name, why))?;
        let Written { name, when, descriptors, per_batch, earlier, .. } = written;
        Ok(Self { name, domain, when, descriptors, per_batch, earlier })
    }
}

impl Parameter {
    /// A parameter that is always active.
    pub fn new(name: impl Into<String>, domain: Domain) -> Self {
        let (name, when) = (name.into(), BTreeMap::new());
        Self { name, domain, when, descriptors: None, per_batch: false, earlier: None }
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
        let repeated = values.iter().find(|value| !seen.insert(value.key()))?;
        Some(format!("the value `{repeated}` is listed twice"))
    }
}
