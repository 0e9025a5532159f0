//! Outcomes that are computed from the parameters, and so never told or modelled.

use super::Problem;
use crate::space::Expression;
use crate::{Constraint, Error, Point, Result};

impl Problem {
    /// Whether an outcome is computed from the parameters.
    pub fn is_formula(&self, outcome: &str) -> bool {
        self.formulas.contains_key(outcome)
    }

    /// The [`outcomes`](Self::outcomes) that a result gives: all but the formulas.
    pub fn measured_outcomes(&self) -> Vec<&str> {
        self.outcomes().into_iter().filter(|name| !self.is_formula(name)).collect()
    }

    /// The constraints that a model has to judge. The space judges those on formulas.
    pub(crate) fn measured_constraints(&self) -> impl Iterator<Item = &Constraint> {
        self.constraints.iter().filter(|constraint| !self.is_formula(&constraint.name))
    }

    pub(crate) fn formula(&self, outcome: &str) -> Option<&Expression> {
        self.formulas.get(outcome)
    }

    /// The value of each formula at a point, which may not be finite.
    pub(crate) fn computed(&self, point: &Point) -> impl Iterator<Item = (&String, f64)> {
        self.formulas.iter().map(|(name, formula)| (name, formula.value_of(point, &self.space)))
    }

    /// Reads the formulas, and makes each constraint on one a limit on the inputs.
    pub(crate) fn read_formulas(&mut self) -> Result<()> {
        let objectives = self.objectives.iter().map(|each| (&each.name, &each.formula));
        let constraints = self.constraints.iter().map(|each| (&each.name, &each.formula));
        for (name, text) in objectives.chain(constraints) {
            let Some(text) = text else { continue };
            let stated = self.objective(name).map_or(Some(text), |each| each.formula.as_ref());
            if stated != Some(text) {
                return Err(Error::outcome(name, "give its `formula` once, with the objective"));
            }
            if self.noise(name).is_some() || self.range(name).is_some() {
                return Err(Error::outcome(name, "a formula takes no `noise` and no `range`"));
            }
            let formula = Expression::formula(text, &self.space)
                .map_err(|reason| Error::outcome(name, format!("its formula: {reason}")))?;
            self.formulas.insert(name.clone(), formula);
        }
        if !self.objectives.is_empty() && self.measured_outcomes().is_empty() {
            return Err(Error::invalid(
                "every outcome is a formula, so there is nothing to measure",
            ));
        }
        for each in &self.constraints {
            if let Some(formula) = self.formulas.get(&each.name) {
                self.space = self.space.clone().bounding(formula, &each.name, (each.min, each.max));
            }
        }
        Ok(())
    }
}
