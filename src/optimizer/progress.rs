//! Trials that report a curve, and are stopped once it has no fair chance of ending best.

use super::{Event, Measurement, Observation, Optimizer, Status};
use crate::{Error, Result};

/// A curve keeps about this many observations, however many steps it has.
const KEPT: u32 = 100;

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
            self.hopeless_forecast(&trial, step, steps)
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
}
