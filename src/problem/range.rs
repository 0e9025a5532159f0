//! What an outcome can be.

use std::ops::{Bound, RangeBounds};

use serde::{Deserialize, Deserializer};

/// The ends of an outcome about which nothing is known.
pub(crate) const UNBOUNDED: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);

pub(super) fn ends(range: impl RangeBounds<f64>) -> (f64, f64) {
    let end = |bound: Bound<&f64>, open: f64| match bound {
        Bound::Included(&end) | Bound::Excluded(&end) => end,
        Bound::Unbounded => open,
    };
    (end(range.start_bound(), UNBOUNDED.0), end(range.end_bound(), UNBOUNDED.1))
}

/// JSON writes an open end as `null`, and TOML as `inf`.
pub(super) fn written<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<(f64, f64)>, D::Error> {
    match Option::<Vec<Option<f64>>>::deserialize(deserializer)?.as_deref() {
        None => Ok(None),
        Some([low, high]) => Ok(Some((low.unwrap_or(UNBOUNDED.0), high.unwrap_or(UNBOUNDED.1)))),
        Some(other) => Err(serde::de::Error::invalid_length(other.len(), &"a `range` of two ends")),
    }
}

impl super::Problem {
    /// The least and greatest that an outcome can be, if the user stated them.
    pub(crate) fn range(&self, name: &str) -> Option<(f64, f64)> {
        let stated = self.objective(name).and_then(|objective| objective.range);
        stated.or(self.constraint(name).and_then(|constraint| constraint.range))
    }

    /// Refuses a range that is empty, or that rules out what is wanted of the outcome.
    pub(super) fn validate_range(&self, name: &str) -> crate::Result<()> {
        let Some((low, high)) = self.range(name) else { return Ok(()) };
        let (objective, constraint) = (self.objective(name), self.constraint(name));
        let is_beyond = |min: Option<f64>, max: Option<f64>| {
            min.is_some_and(|min| min > high) || max.is_some_and(|max| max < low)
        };
        let fault = if low.is_nan() || high.is_nan() || low >= high {
            "its `range` must go from a lesser number to a greater"
        } else if constraint.and_then(|it| it.range).is_some_and(|own| own != (low, high)) {
            "it has two different `range`s"
        } else if objective.is_some_and(|it| is_beyond(it.value, it.value)) {
            "its target `value` is outside its `range`"
        } else if constraint.is_some_and(|it| is_beyond(it.min, it.max)) {
            "no value in its `range` meets its constraint"
        } else {
            return Ok(());
        };
        Err(crate::Error::outcome(name, fault))
    }
}
