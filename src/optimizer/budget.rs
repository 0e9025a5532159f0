//! What the trials have cost, and how many more a budget in cost allows.

use super::{Optimizer, Status, Trial};
use crate::{Error, Result};

impl Optimizer {
    /// What the finished trials have cost. One that was told no [cost](crate::Measurement::cost) is
    /// reckoned from those that were; if none was, a full trial costs 1.
    ///
    /// ```
    /// use bayesopt::{Measurement, Optimizer, Space, Stop};
    ///
    /// let mut optimizer = Optimizer::minimize(Space::from_bounds([0.0..=1.0])?).cost_budget(20.0).build()?;
    /// optimizer.run(&Stop::after(100), |trial| Ok(Measurement::from(trial.real("x0")?).cost(4.0)))?;
    /// assert_eq!((optimizer.finished(), optimizer.spent()), (5, 20.0));
    /// # Ok::<(), bayesopt::Error>(())
    /// ```
    pub fn spent(&self) -> f64 {
        self.cost_of(Trial::is_finished, self.full_cost())
    }

    /// Whether the finished and the pending trials take up the whole of the
    /// [`cost_budget`](crate::OptimizerBuilder::cost_budget), so that an ask would be refused.
    pub fn is_out_of_budget(&self) -> bool {
        self.trials_left() <= 0.0
    }

    /// How many more full trials the budget has room for.
    pub(super) fn trials_left(&self) -> f64 {
        let Some(budget) = self.setup.cost_budget else { return f64::INFINITY };
        let full = self.full_cost();
        let counts = |trial: &Trial| trial.is_finished() || trial.status == Status::Pending;
        // Ten trials of 0.1 spend a budget of 1, whatever the rounding.
        (budget * (1.0 - 1e-9) - self.cost_of(counts, full)) / full.max(f64::MIN_POSITIVE)
    }

    /// How many of `count` trials may start. The last may overrun the budget.
    pub(crate) fn affordable(&self, count: usize) -> Result<usize> {
        let (left, Some(budget)) = (self.trials_left(), self.setup.cost_budget) else {
            return Ok(count);
        };
        if left > 0.0 {
            return Ok(count.min(left.ceil() as usize));
        }
        let pending = if self.spent() < budget { ", with the pending trials" } else { "" };
        Err(Error::Stuck(format!("the `cost_budget` of {budget} is spent{pending}")))
    }

    fn cost_of(&self, counts: impl Fn(&Trial) -> bool, full: f64) -> f64 {
        let trials = self.trials.iter().filter(|trial| counts(trial));
        let cost = |trial: &Trial| trial.result.cost.unwrap_or_else(|| full * self.share(trial));
        trials.fold(0.0, |total, trial| total + cost(trial))
    }

    /// What a full trial costs, on average.
    fn full_cost(&self) -> f64 {
        let finished = self.trials.iter().filter(|trial| trial.is_finished());
        let told = finished.filter_map(|trial| Some((trial.result.cost?, self.share(trial))));
        told.reduce(|a, b| (a.0 + b.0, a.1 + b.1)).map_or(1.0, |(cost, share)| cost / share)
    }

    /// How much of a full trial this one is, by its steps or its fidelity.
    pub(super) fn share(&self, trial: &Trial) -> f64 {
        let last = trial.progress.last().and_then(|seen| seen.step);
        match (last, self.setup.early_stopping) {
            (Some(step), Some(curve)) if trial.status == Status::Stopped => {
                f64::from(step.max(1)) / f64::from(curve.steps)
            }
            _ => self.setup.nominal_cost(&trial.x),
        }
    }
}
