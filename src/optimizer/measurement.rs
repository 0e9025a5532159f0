use std::collections::{BTreeMap, BTreeSet};

use super::{Observation, Status, Trial};
use crate::{Error, Point, Problem, Result, Value};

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
/// let assay_to_come = Measurement::from([("yield", 0.93)]).unmeasured("purity").note("plate", 3);
/// let set_differently = Measurement::from(0.93).at([("x", 0.52)]);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Measurement {
    /// A value with no name belongs to the first outcome that is measured.
    values: Vec<(Option<String>, f64)>,
    sd: Vec<(String, f64)>,
    unmeasured: BTreeSet<String>,
    cost: Option<f64>,
    notes: BTreeMap<String, Value>,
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

    /// Says that an outcome is not known, perhaps not yet. The trial has not failed, and the rest is
    /// learnt. A later `tell` may fill it in.
    #[must_use]
    pub fn unmeasured(mut self, outcome: &str) -> Self {
        self.unmeasured.insert(outcome.into());
        self
    }

    /// Gives what the trial took, in any unit.
    #[must_use]
    pub fn cost(self, cost: f64) -> Self {
        Self { cost: Some(cost), ..self }
    }

    /// Keeps a note with the trial, such as its operator. It replaces an earlier one of that name.
    #[must_use]
    pub fn note(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.notes.insert(name.into(), value.into());
        self
    }

    /// `trial` with this result in place of its own. Its notes stay, and so does its cost unless
    /// another is given.
    pub(super) fn close(&self, trial: &Trial, problem: &Problem) -> Result<Trial> {
        let (result, failure) = self.observation(problem)?;
        let mut closed = trial.clone();
        closed.status = if failure.is_some() { Status::Failed } else { Status::Complete };
        closed.reason = failure.map(|objective| format!("`{objective}` had no finite value"));
        closed.result = Observation { cost: result.cost.or(trial.result.cost), ..result };
        closed.forecast = None;
        closed.notes.extend(self.notes.clone());
        // Settings that are not mentioned were used as suggested.
        let used = self.point.iter().fold(trial.point.clone(), Point::updated);
        closed.settle(&used, problem)?;
        closed.compute(problem)?;
        for (name, own) in problem.computed(&closed.point) {
            // A result that was read from the history may be told again.
            let agrees = |told: f64| (own - told).abs() <= 1e-9 * own.abs();
            if self.named(problem).any(|(told, value)| told == name && !agrees(value)) {
                return Err(Error::outcome(name, "it is a formula, so leave it out of the result"));
            }
        }
        Ok(closed.located_in(problem.space()))
    }

    /// The same, with the values of `earlier` for the outcomes that it does not mention.
    pub(super) fn after(mut self, earlier: &Observation, problem: &Problem) -> Self {
        for outcome in problem.measured_outcomes() {
            if self.named(problem).any(|(name, _)| name == outcome) {
                continue;
            }
            if let Some(&value) = earlier.values.get(outcome) {
                self.unmeasured.remove(outcome);
                self.values.push((Some(outcome.into()), value));
            } else {
                self.unmeasured.insert(outcome.into());
            }
        }
        let is_restated = |name: &String| self.sd.iter().any(|(own, _)| own == name);
        let kept: Vec<_> =
            earlier.sd.clone().into_iter().filter(|(name, _)| !is_restated(name)).collect();
        self.sd.extend(kept);
        self
    }

    fn named<'a>(&'a self, problem: &'a Problem) -> impl Iterator<Item = (&'a str, f64)> {
        let first = problem.measured_outcomes()[0];
        self.values.iter().map(move |(name, value)| (name.as_deref().unwrap_or(first), *value))
    }

    /// What was observed, and the first objective that had no finite value.
    pub(super) fn observation<'a>(
        &self,
        problem: &'a Problem,
    ) -> Result<(Observation, Option<&'a str>)> {
        let outcomes = problem.measured_outcomes();
        let named = self.named(problem).filter(|(name, _)| !problem.is_formula(name));
        let unknown = self.unmeasured.iter().map(|name| (name.as_str(), 0.0));
        let mut values = by_outcome(named.chain(unknown), &outcomes)?;
        let mut sd = by_outcome(self.sd.iter().map(|(name, sd)| (name.as_str(), *sd)), &outcomes)?;
        let is_amount = |number: &f64| (0.0..f64::INFINITY).contains(number);
        if let Some((name, bad)) = sd.iter().find(|(_, sd)| !is_amount(sd)) {
            return Err(Error::outcome(
                name,
                format!("its sd must be finite and not negative, not {bad}"),
            ));
        }
        check_notes(&self.notes, self.cost)?;
        let mut objectives = problem.objectives().iter().map(|objective| objective.name.as_str());
        let failure = objectives.find(|name| values.get(*name).is_some_and(|it| !it.is_finite()));
        // A trial that failed may well have measured nothing else.
        if let Some(missing) =
            outcomes.iter().find(|name| failure.is_none() && !values.contains_key(**name))
        {
            let remedy =
                "give NaN or `failed` if it could not be measured, or list it as `unmeasured`";
            return Err(Error::outcome(
                missing,
                format!("the result has no value for it; {remedy}"),
            ));
        }
        values.retain(|name, value| value.is_finite() && !self.unmeasured.contains(name));
        sd.retain(|name, _| values.contains_key(name));
        let unmeasured = self.unmeasured.clone();
        Ok((Observation { step: None, values, sd, unmeasured, cost: self.cost }, failure))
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

/// Refuses what could not be saved, and a negative cost.
pub(super) fn check_notes(notes: &BTreeMap<String, Value>, cost: Option<f64>) -> Result<()> {
    if let Some(bad) = cost.filter(|cost| !(0.0..f64::INFINITY).contains(cost)) {
        return Err(Error::invalid(format!("a cost must be finite and not negative, not {bad}")));
    }
    match notes.iter().find(|(_, note)| note.as_number().is_some_and(|it| !it.is_finite())) {
        Some((name, _)) => Err(Error::invalid(format!("the note `{name}` is not a finite number"))),
        None => Ok(()),
    }
}
