//! How far the knobs may move at once, and a preference for short moves.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};

use crate::{Axis, Error, Result, Space};

/// Keeps a move within its limit after rounding, and lets a limit of exactly one level pass.
pub(crate) const ALLOWANCE: f64 = 1e-9;

/// A distance along each parameter. Categorical parameters have none.
///
/// ```
/// use bayesopt::Reach;
///
/// let a_tenth_of_each_range = Reach::from(0.1);
/// let in_amperes = Reach::from([("quad1", 0.5), ("quad2", 2.0)]);
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Reach {
    /// This share of every range: of its logarithm on a log scale, and of the levels of a list.
    Fraction(f64),
    /// Distances in the user's units. A parameter that is not named is free.
    PerParameter(BTreeMap<String, f64>),
}

impl<'de> Deserialize<'de> for Reach {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        const FAULT: &str = "a distance must be a fraction of each range, or a map from parameter names to distances";
        let written = serde_json::Value::deserialize(deserializer)?;
        let by_name = || serde_json::from_value(written.clone()).ok().map(Self::PerParameter);
        let read = written.as_f64().map(Self::Fraction).or_else(by_name);
        read.ok_or_else(|| serde::de::Error::custom(FAULT))
    }
}

impl From<f64> for Reach {
    fn from(fraction: f64) -> Self {
        Self::Fraction(fraction)
    }
}

impl<const N: usize> From<[(&str, f64); N]> for Reach {
    fn from(distances: [(&str, f64); N]) -> Self {
        Self::PerParameter(distances.map(|(name, distance)| (name.into(), distance)).into())
    }
}

impl Reach {
    /// The distance along `axis`, if it has one.
    pub(crate) fn distance(&self, axis: &Axis) -> Option<f64> {
        match self {
            Self::Fraction(fraction) => (!axis.is_categorical()).then_some(*fraction),
            Self::PerParameter(distances) => distances.get(axis.name()).copied(),
        }
    }

    /// A coordinate in the units of the distances.
    pub(crate) fn measure(&self, axis: &Axis, coordinate: f64) -> f64 {
        if matches!(self, Self::Fraction(_)) { coordinate } else { axis.to_number(coordinate) }
    }

    /// Refuses distances that mean nothing in `space`. `setting` is what errors call them.
    pub(super) fn validate(&self, setting: &str, space: &Space) -> Result<()> {
        let distances = match self {
            Self::Fraction(fraction) if *fraction > 0.0 && *fraction <= 1.0 => return Ok(()),
            Self::Fraction(fraction) => {
                return Err(Error::invalid(format!(
                    "`{setting}` is a fraction of each range, above 0 and at most 1, not {fraction}; \
                     for the user's units, give it by parameter"
                )));
            }
            Self::PerParameter(distances) => distances,
        };
        for (name, distance) in distances {
            let axis = &space.axes()[space.index_of(name)?];
            let fault = if axis.is_categorical() || !is_monotonic(axis) {
                format!("its values are not in numeric order, so `{setting}` cannot apply to it")
            } else if !(distance.is_finite() && *distance > 0.0) {
                format!("its `{setting}` must be finite and above 0, not {distance}")
            } else {
                continue;
            };
            return Err(Error::parameter(name, fault));
        }
        Ok(())
    }

    /// Refuses a limit that would keep some parameter from one of its settings to the next.
    pub(super) fn validate_as_limit(&self, space: &Space) -> Result<()> {
        self.validate("max_step", space)?;
        for axis in space.axes() {
            let Some(limit) = self.distance(axis) else { continue };
            let gap = |(a, b): (f64, f64)| (self.measure(axis, a) - self.measure(axis, b)).abs();
            let ingredients = space.ingredients().members().iter();
            let own = ingredients.filter(|member| space.axes()[member.index].name() == axis.name());
            let entries = own.map(|member| member.first_step());
            let widest = neighbours(axis).into_iter().chain(entries).map(gap).fold(0.0, f64::max);
            if widest > limit * (1.0 + ALLOWANCE) {
                return Err(Error::parameter(
                    axis.name(),
                    format!(
                        "a `max_step` of {limit} would freeze it: its settings are up to {widest:.3e} \
                         apart in the same units; raise the limit, or give it by parameter"
                    ),
                ));
            }
        }
        Ok(())
    }
}

/// The coordinates of adjacent settings, among which are the two farthest apart.
fn neighbours(axis: &Axis) -> Vec<(f64, f64)> {
    let Some(count) = axis.level_count() else {
        let finest = 2.0 * crate::space::RESOLUTION;
        return vec![(0.0, finest), (1.0 - finest, 1.0)];
    };
    // In a range, no gap is wider than the first.
    let count = if axis.parameter().levels().is_some() { count } else { count.min(2) };
    (1..count).map(|index| (axis.level(index - 1), axis.level(index))).collect()
}

fn is_monotonic(axis: &Axis) -> bool {
    let rises = |&(a, b): &(f64, f64)| axis.to_number(a) <= axis.to_number(b);
    neighbours(axis).windows(2).all(|pair| rises(&pair[0]) == rises(&pair[1]))
}
