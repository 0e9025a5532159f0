//! Evidence that costs less than a full trial: curves that can be stopped, and fidelities.

use serde::{Deserialize, Serialize};

use super::Problem;
use crate::{Error, Result};

/// A trial is a curve of this many steps, whose last value counts. See
/// [`Optimizer::progress`](crate::Optimizer::progress).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct EarlyStopping {
    /// The number of steps.
    pub steps: u32,
}

/// A parameter that trades cost for accuracy. See
/// [`OptimizerBuilder::fidelity`](crate::OptimizerBuilder::fidelity).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Fidelity {
    /// Its name.
    pub parameter: String,
    /// The value at which results count.
    pub target: f64,
}

impl Problem {
    /// The fidelity's axis, and its target's coordinate.
    pub(crate) fn target_fidelity(&self) -> Option<(usize, f64)> {
        let Fidelity { parameter, target } = self.fidelity.as_ref()?;
        let index = self.space.index_of(parameter).ok()?;
        Some((index, self.space.axes()[index].to_coordinate(*target).ok()?))
    }

    /// Before any is told, cost is taken to go with the fidelity to this power: in proportion or, where
    /// the target is the smallest level, inversely.
    pub(crate) fn nominal_power(&self) -> f64 {
        let is_smallest = self.target_fidelity().is_some_and(|(axis, target)| {
            let number = |coordinate| self.space.axes()[axis].to_number(coordinate);
            number(target) <= number(0.0).min(number(1.0))
        });
        if is_smallest { -1.0 } else { 1.0 }
    }

    /// The fidelity at the coordinate `level`, over the target.
    pub(crate) fn level_ratio(&self, level: f64) -> f64 {
        self.target_fidelity().map_or(1.0, |(axis, target)| {
            let axis = &self.space.axes()[axis];
            axis.to_number(level) / axis.to_number(target)
        })
    }

    /// What a trial at `x` then costs, where one at the target costs 1.
    pub(crate) fn nominal_cost(&self, x: &[f64]) -> f64 {
        let level = self.target_fidelity().and_then(|(axis, _)| x.get(axis));
        let cost = level.map(|&level| self.level_ratio(level).powf(self.nominal_power()));
        // A result from outside the bounds may have any level.
        cost.filter(|it| it.is_normal() && *it > 0.0).unwrap_or(1.0)
    }

    /// Whether a result at `x` can be best: the space admits it, and it is at the target fidelity.
    pub(crate) fn admits(&self, x: &[f64]) -> bool {
        self.space.admits(x)
            && self
                .target_fidelity()
                .is_none_or(|(axis, target)| self.space.is_same([&x[axis]], [&target]))
    }

    pub(super) fn validate_evidence(&self) -> Result<()> {
        if self.cost_budget.is_some_and(|budget| !(budget.is_normal() && budget > 0.0)) {
            return Err(Error::invalid("`cost_budget` must be finite and above 0"));
        }
        let is_single = self.objectives.len() == 1 && self.objectives[0].formula.is_none();
        if self
            .early_stopping
            .is_some_and(|curve| curve.steps < 2 || !is_single || self.fidelity.is_some())
        {
            return Err(Error::invalid(
                "`early_stopping` needs 2 `steps` or more, one measured objective, and no `fidelity`",
            ));
        }
        let Some(Fidelity { parameter, target }) = &self.fidelity else { return Ok(()) };
        let index = self.space.index_of(parameter)?;
        let axis = &self.space.axes()[index];
        let is_setting = |x: f64| self.space.is_same([&axis.snap(x)], [&x]);
        let fault = if axis.is_categorical() || axis.to_number(0.0).min(axis.to_number(1.0)) <= 0.0
        {
            "a `fidelity` must take positive numbers"
        } else if !axis.to_coordinate(*target).is_ok_and(is_setting) {
            "the `fidelity`'s target is not one of its settings"
        } else if !axis.parameter().when.is_empty()
            || self.space.is_parent(index)
            || axis.parameter().per_batch
        {
            "a `fidelity` can be in no `when`, and cannot be `per_batch`"
        } else if !is_single || self.space.pool().is_some() || self.max_step.is_some() {
            "a `fidelity` needs one measured objective, and neither a pool nor `max_step`"
        } else {
            return Ok(());
        };
        Err(Error::parameter(parameter, fault))
    }
}
