use std::collections::BTreeMap;

use super::{Status, Trial};
use crate::strategy::Setup;
use crate::{Error, Point, Result};

/// What came out of a trial: one number, or a value for each objective and constraint.
///
/// An objective that is NaN or infinite makes the trial a failure, and the other outcomes are still
/// learnt. A constraint that is counts as not measured, so the result is not known to be feasible.
///
/// ```
/// use bayesopt::Measurement;
///
/// let noisy = Measurement::from(0.93).sd("value", 0.02);
/// let several = Measurement::from([("yield", 0.93), ("heat", 71.0)]);
/// let set_differently = Measurement::from(0.93).at([("x", 0.52)]);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Measurement {
    /// A value with no name belongs to the only objective.
    values: Vec<(Option<String>, f64)>,
    sd: Vec<(String, f64)>,
    pub(super) point: Option<Point>,
}

impl Measurement {
    /// Gives the deviation of an outcome's noise for this result, in the user's units.
    #[must_use]
    pub fn sd(mut self, outcome: &str, deviation: f64) -> Self {
        self.sd.push((outcome.into(), deviation));
        self
    }

    /// Gives the settings that were really used, where they differ from those suggested.
    #[must_use]
    pub fn at(self, point: impl Into<Point>) -> Self {
        Self { point: Some(point.into()), ..self }
    }

    /// `trial` with this result.
    pub(super) fn close(&self, trial: &Trial, setup: &Setup) -> Result<Trial> {
        let outcomes = setup.outcomes();
        let named = self
            .values
            .iter()
            .map(|(name, value)| (name.as_deref().unwrap_or(outcomes[0]), *value));
        let mut values = by_outcome(named, &outcomes)?;
        let mut sd = by_outcome(self.sd.iter().map(|(name, sd)| (name.as_str(), *sd)), &outcomes)?;
        if let Some((name, bad)) = sd.iter().find(|(_, sd)| !(0.0..f64::INFINITY).contains(*sd)) {
            return Err(Error::outcome(
                name,
                format!("its sd must be finite and not negative, not {bad}"),
            ));
        }
        let failure = setup
            .objectives()
            .iter()
            .find(|objective| values.get(&objective.name).is_some_and(|value| !value.is_finite()));
        // A trial that failed may well have measured nothing else.
        if let Some(missing) =
            outcomes.iter().find(|name| failure.is_none() && !values.contains_key(**name))
        {
            let remedy = "give NaN or `failed` if it could not be measured";
            return Err(Error::outcome(
                missing,
                format!("the result has no value for it; {remedy}"),
            ));
        }
        let reason = failure.map(|objective| format!("`{}` had no finite value", objective.name));
        values.retain(|_, value| value.is_finite());
        sd.retain(|name, _| values.contains_key(name));
        let status = if failure.is_some() { Status::Failed } else { Status::Complete };
        // Settings that are not mentioned were used as suggested.
        let used = self.point.iter().fold(trial.point.clone(), Point::updated);
        let (point, x) = setup.space().resolve(&used)?;
        Ok(Trial { status, point, values, sd, reason, x, ..trial.clone() }
            .located_in(setup.space()))
    }
}

fn by_outcome<'a>(
    pairs: impl Iterator<Item = (&'a str, f64)>,
    outcomes: &[&str],
) -> Result<BTreeMap<String, f64>> {
    let mut map = BTreeMap::new();
    for (name, value) in pairs {
        if !outcomes.contains(&name) {
            return Err(Error::outcome(
                name,
                format!("there is no such outcome; there are {}", outcomes.join(", ")),
            ));
        }
        if map.insert(name.to_owned(), value).is_some() {
            return Err(Error::outcome(name, "it is given twice"));
        }
    }
    Ok(map)
}

impl From<f64> for Measurement {
    fn from(value: f64) -> Self {
        Self { values: vec![(None, value)], ..Self::default() }
    }
}

impl<N: Into<String>> FromIterator<(N, f64)> for Measurement {
    fn from_iter<I: IntoIterator<Item = (N, f64)>>(pairs: I) -> Self {
        Self {
            values: pairs.into_iter().map(|(name, value)| (Some(name.into()), value)).collect(),
            ..Self::default()
        }
    }
}

impl<const N: usize> From<[(&str, f64); N]> for Measurement {
    fn from(pairs: [(&str, f64); N]) -> Self {
        pairs.into_iter().collect()
    }
}
