//! What the curves that ran to their end say of those that have not.

use std::collections::BTreeMap;

use super::{Optimizer, Status, Trial};
use crate::defaults::tuned::curves::*;
use crate::numeric::normal::quantile;
use crate::round::History;
use crate::surrogate::{Forecast, Forecaster, Glimpse};

/// The most trials, latest first, that forecasts learn from, and the most whose forecasts are renewed.
const RECENT: usize = 400;

impl Optimizer {
    /// Where the trial's objective is expected to end, if it has no fair chance of beating the best.
    pub(super) fn hopeless_forecast(&self, trial: &Trial, step: u32, steps: u32) -> Option<f64> {
        let (objective, done) = (self.objective(), f64::from(step) / f64::from(steps));
        let seen = self.glimpse(trial, step).filter(|_| done >= GRACE)?;
        let forecaster = self.forecaster(&self.ended(), step).filter(|it| it.known() >= FEWEST)?;
        let best = objective.merit(self.best()?.value(&objective.name)?);

        // A slow starter is spared for as long as it gains on the best curve at a pace that would do.
        let gap = |own: f64, other: f64| objective.merit(other) - objective.merit(own);
        let now = gap(seen.value, forecaster.best().value);
        let gained = gap(seen.before, forecaster.best().before) - now;
        let is_catching_up = now > 0.0 && gained * -done.log2() > now;

        // The less a stop would save, the surer it must be.
        let Forecast { mean, sd } = forecaster.forecast(&seen)?;
        let chance = CHANCE * (1.0 - done) * self.trust();
        let hope = objective.merit(mean) - sd * quantile(chance.max(1e-6));
        (hope < best && !is_catching_up).then_some(mean)
    }

    /// Falls from 1 with the steps that stopped trials have taken since one last ran to its end. Only
    /// such a trial can show that the forecasts are wrong, or be a new best.
    fn trust(&self) -> f64 {
        let since =
            self.trials.iter().rev().take(RECENT).take_while(|it| it.status != Status::Complete);
        let stopped = since.filter(|trial| trial.status == Status::Stopped);
        (-stopped.map(|trial| self.share(trial)).sum::<f64>() / PATIENCE).exp()
    }

    /// Gives the stopped trials today's forecasts, with their deviations as noise. None is put ahead of
    /// the best result.
    pub(super) fn renew_forecasts(&self, history: &mut History) {
        let mut rows = (0..history.ids.len())
            .rev()
            .filter(|&row| history.stopped[row])
            .take(RECENT)
            .peekable();
        let objective = self.objective();
        let Some(best) = rows.peek().and_then(|_| self.best()?.value(&objective.name)) else {
            return;
        };
        let (ended, mut forecasters) = (self.ended(), BTreeMap::new());
        let mut renew = |trial: &Trial| {
            let step = trial.progress.last()?.step?;
            let forecaster =
                forecasters.entry(step).or_insert_with(|| self.forecaster(&ended, step));
            forecaster.as_ref()?.forecast(&self.glimpse(trial, step)?)
        };
        for row in rows {
            if let Some(Forecast { mean, sd }) = renew(&self.trials[history.ids[row] as usize]) {
                let is_ahead = objective.merit(mean) > objective.merit(best);
                history.values[[row, 0]] = if is_ahead { best } else { mean };
                history.deviations[[row, 0]] = sd.max(history.deviations[[row, 0]]);
            }
        }
    }

    /// The latest curves that ran to their end, with those ends, best first.
    fn ended(&self) -> Vec<(&Trial, f64)> {
        let objective = self.objective();
        let trials = self.trials.iter().rev();
        let complete = trials.filter(|it| it.status == Status::Complete && !it.progress.is_empty());
        let mut ended = Vec::from_iter(
            complete.filter_map(|it| Some((it, it.value(&objective.name)?))).take(RECENT),
        );
        ended.sort_by(|a, b| objective.merit(b.1).total_cmp(&objective.merit(a.1)));
        ended
    }

    fn forecaster<'a>(&'a self, ended: &[(&'a Trial, f64)], step: u32) -> Option<Forecaster<'a>> {
        let known =
            ended.iter().filter_map(|&(trial, end)| Some((self.glimpse(trial, step)?, end)));
        Forecaster::new(self.space(), known)
    }

    /// A curve at a step, and at half that step. The mean of the latest few values evens out noise.
    fn glimpse<'a>(&self, trial: &'a Trial, step: u32) -> Option<Glimpse<'a>> {
        let name = &self.objective().name;
        let level = |step: u32| {
            let until = |step: u32| trial.progress.partition_point(|seen| seen.step <= Some(step));
            let latest = trial.progress[..until(step)].last()?.step?;
            let recent =
                trial.progress.get(until((latest - latest / 4).saturating_sub(1))..until(step))?;
            let share =
                |seen: &super::Observation| Some(seen.values.get(name)? / recent.len() as f64);
            recent.iter().map(share).sum::<Option<f64>>()
        };
        Some(Glimpse { x: &trial.x, value: level(step)?, before: level(step / 2)? })
    }
}
