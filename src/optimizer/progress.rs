//! Trials that report a curve, and are stopped once it has no fair chance of ending best.
//!
//! Values are compared as z = asinh(gap to the best/a typical gap), so that near misses are told
//! apart and hopeless ones do not dominate. A Gaussian process over the curves that ran to the end
//! forecasts where z ends, from where it is and how fast it falls.

use ndarray::Array2;

use super::{Event, Measurement, Observation, Optimizer, Status, Trial};
use crate::defaults::tuned::curves::*;
use crate::numeric::vector::largest;
use crate::surrogate::{Data, GaussianProcess, Surrogate};
use crate::{Error, Result, Space};

/// A curve keeps about this many observations, however many steps it has.
const KEPT: u32 = 100;
/// The forecast takes this many of the finished curves: those most like the one at hand.
const ANALOGUES: usize = 24;
/// The most finished curves, latest first, that are looked through for them.
const RECENT: usize = 400;

impl Optimizer {
    /// Reports a pending trial's values after one of its steps, and says whether to stop it. If so it is
    /// closed as [`Stopped`](Status::Stopped), or has failed if its objective is not finite. Steps count
    /// from 1, and may be skipped. A trial that runs to the end is closed by [`tell`](Self::tell).
    ///
    /// ```
    /// use bayesopt::{Optimizer, Space, Status};
    ///
    /// let mut optimizer = Optimizer::minimize(Space::from_bounds([0.0..=1.0])?).early_stopping(20).build()?;
    /// 'trials: for _ in 0..12 {
    ///     let trial = optimizer.ask()?;
    ///     let floor = (trial.real("x0")? - 0.3).abs();
    ///     for step in 1..20 {
    ///         if optimizer.progress(trial.id(), step, floor + 1.0 / f64::from(step))? {
    ///             continue 'trials;
    ///         }
    ///     }
    ///     optimizer.tell(trial.id(), floor + 0.05)?;
    /// }
    /// assert!(optimizer.trials().iter().any(|trial| trial.status() == Status::Stopped));
    /// # Ok::<(), bayesopt::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the study has no [`early_stopping`](super::OptimizerBuilder::early_stopping), the step is
    /// out of range, the objective is missing, or the trial has a result.
    pub fn progress(&mut self, id: u64, step: u32, values: impl Into<Measurement>) -> Result<bool> {
        self.take_step(id, step, values.into(), true)
    }

    /// The same for a step that the trial is already past, so that it is not stopped there.
    ///
    /// # Errors
    /// As for [`progress`](Self::progress).
    pub fn record_step(
        &mut self,
        id: u64,
        step: u32,
        values: impl Into<Measurement>,
    ) -> Result<()> {
        self.take_step(id, step, values.into(), false).map(drop)
    }

    fn take_step(
        &mut self,
        id: u64,
        step: u32,
        values: Measurement,
        may_stop: bool,
    ) -> Result<bool> {
        let steps = self
            .setup
            .early_stopping
            .ok_or_else(|| Error::invalid("`progress` needs a study with `early_stopping`"))?
            .steps;
        if !(1..=steps).contains(&step) {
            return Err(Error::trial(id, format!("steps run from 1 to {steps}, not {step}")));
        }
        let mut trial = self.trial(id)?.clone();
        match trial.status {
            Status::Pending => {}
            Status::Stopped | Status::Cancelled | Status::Failed => return Ok(true),
            _ => return Err(Error::trial(id, "it already has a result")),
        }
        let (seen, failure) =
            values.after(&Observation::default(), &self.setup).observation(&self.setup)?;
        let name = &self.objective().name;
        if failure.is_some() {
            let reason = format!("`{name}` had no finite value at step {step}");
            return self.fail_at_cost(id, &reason, seen.cost).map(|()| true);
        } else if !seen.values.contains_key(name) {
            return Err(Error::outcome(name, "a step needs a value for it"));
        }
        // A trial that is run again reports its steps again.
        trial.progress.retain(|earlier| earlier.step < Some(step));
        if trial
            .progress
            .last()
            .and_then(|last| last.step)
            .is_some_and(|last| step - last < steps / KEPT)
        {
            return Ok(false);
        }
        trial.progress.push(Observation {
            step: Some(step),
            unmeasured: Default::default(),
            ..seen
        });
        trial.forecast = if may_stop && step < steps {
            self.hopeless_forecast(&trial, step, steps)?
        } else {
            None
        };
        let stops = trial.forecast.is_some();
        if stops {
            (trial.status, trial.result.cost) = (Status::Stopped, seen.cost);
        }
        self.commit(if stops { Event::Told(trial) } else { Event::Updated(trial) });
        Ok(stops)
    }

    /// Where the trial's objective is expected to end, if it has no fair chance of beating the best.
    fn hopeless_forecast(&self, trial: &Trial, step: u32, steps: u32) -> Result<Option<f64>> {
        let objective = self.objective();
        let Some(best) = self.best().and_then(|best| best.value(&objective.name)) else {
            return Ok(None);
        };
        let gap = |value: f64| objective.merit(best) - objective.merit(value);
        let ended = self.trials.iter().rev().filter(|each| each.is_finished()).take(RECENT);
        let ended =
            Vec::from_iter(ended.filter_map(|each| {
                Some((each, gap(each.forecast.or(each.value(&objective.name))?)))
            }));
        let mut gaps =
            Vec::from_iter(ended.iter().map(|(_, gap)| gap.abs()).filter(|gap| gap.is_normal()));
        gaps.sort_by(f64::total_cmp);
        let Some(&unit) = gaps.get((gaps.len() as f64 * TYPICAL_GAP) as usize) else {
            return Ok(None);
        };
        let z = |gap: f64| (gap / unit).asinh();
        // The mean of the latest quarter of the steps evens out noise.
        let level = |trial: &Trial, step: u32| {
            let seen = trial.progress.iter().rev().skip_while(|seen| seen.step > Some(step));
            let mut seen = seen
                .filter_map(|seen| Some((seen.step?, gap(*seen.values.get(&objective.name)?))))
                .peekable();
            let latest = seen.peek()?.0;
            let gaps = Vec::from_iter(
                seen.take_while(|(own, _)| *own >= latest - latest / 4).map(|(_, gap)| gap),
            );
            Some(gaps.iter().sum::<f64>() / gaps.len() as f64)
        };
        let course = |trial: &Trial| Some((level(trial, step / 2)?, level(trial, step)?));
        let Some((before, now)) =
            course(trial).filter(|_| f64::from(step) >= GRACE * f64::from(steps))
        else {
            return Ok(None);
        };
        // A slow starter is spared for as long as its own pace, for each doubling of steps, would do.
        if now - (before - now).max(0.0) * (f64::from(steps) / f64::from(step)).log2() < 0.0 {
            return Ok(None);
        }
        let features = |(before, now): (f64, f64)| [z(now), z(before) - z(now)];
        let complete = ended.iter().filter(|(each, _)| each.status == Status::Complete);
        let known = Vec::from_iter(
            complete.filter_map(|(each, end)| Some((features(course(each)?), z(*end)))),
        );
        let Some((mean, sd)) = forecast(&known, features((before, now)))? else { return Ok(None) };
        let expected = objective.with_merit(objective.merit(best) - unit * mean.sinh());
        Ok((mean > DEVIATIONS * sd && expected.is_finite()).then_some(expected))
    }
}

/// The mean and deviation of where z ends, from the features and the ends of the `known` curves.
fn forecast(known: &[([f64; 2], f64)], own: [f64; 2]) -> Result<Option<(f64, f64)>> {
    let is_finite =
        known.iter().map(|([z, pace], end)| z + pace + end).chain(own).all(f64::is_finite);
    if known.len() < FEWEST || !is_finite {
        return Ok(None);
    }
    let likeness = known.iter().map(|([z, pace], _)| -(z - own[0]).hypot(pace - own[1]));
    let rows = largest(&likeness.collect::<Vec<_>>(), ANALOGUES);
    let points =
        Array2::from_shape_fn((rows.len(), 2), |(row, axis)| known[rows[row]].0[axis] - own[axis]);
    let changes =
        ndarray::Array1::from_iter(rows.iter().map(|&row| known[row].1 - known[row].0[0]));
    let data =
        Data::new(&Space::from_bounds([-3.0..=3.0, -1.0..=1.0])?, points.view(), changes.view())?;
    let process = GaussianProcess::default().fix("length", 0.5).fix("noise_share", 0.2);
    let model = process.fit(&data)?;
    let change = model.estimate([[0.0, 0.0]])?;
    let noise = model.posterior().noise_variance().sqrt() / model.scale().stretch(0.0);
    // A few curves may agree by chance.
    let doubt = 1.0 / rows.len() as f64;
    Ok(Some((own[0] + change.mean[0], change.sd[0].hypot(noise) + doubt)))
}
