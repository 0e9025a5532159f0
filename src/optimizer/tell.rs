//! Recording what happened to trials. Nothing here fits a model.

use super::{Event, Measurement, Optimizer, Status, Trial};
use crate::{Error, Point, Result, limits};

impl Optimizer {
    /// Records the result of a trial. Results may come in any order, even after a cancellation.
    /// Telling the same result again succeeds and changes nothing, and a later result may fill in
    /// outcomes that were not measured.
    ///
    /// If mere rounding would put the settings outside the bounds, a linear constraint or the pool,
    /// those that were suggested are kept.
    ///
    /// # Errors
    /// If there is no such trial, it has another result, or this one does not suit the study.
    pub fn tell(&mut self, id: u64, result: impl Into<Measurement>) -> Result<()> {
        let trial = self.trial(id)?;
        let is_partial = trial.status == Status::Complete
            && self.setup.measured_outcomes().iter().any(|name| trial.value(name).is_none());
        let result = result.into();
        let result = if is_partial { result.after(&trial.result, &self.setup) } else { result };
        let closed = result.close(trial, &self.setup)?;
        let is_rounded = closed.point != trial.point && closed.is_rounding_of(trial);
        let is_open = trial.is_open() || trial.status == Status::Stopped;
        // Rounding neither spoils a suggestion, nor makes a result that is told again another.
        let closed = if is_rounded && (!is_open || closed.has_strayed_from(trial, self.space())) {
            let (point, x) = (trial.point.clone(), trial.x.clone());
            let mut kept = Trial { point, x, row: trial.row, ..closed };
            kept.compute(&self.setup)?;
            kept.located_in(self.space())
        } else {
            closed
        };
        let is_told = closed.status == trial.status
            && closed.point == trial.point
            && trial.values().iter().all(|(name, value)| closed.value(name) == Some(*value));
        let is_retry = is_told
            && (closed.values(), closed.deviations()) == (trial.values(), trial.deviations());
        match trial.status {
            _ if is_open => self.commit(Event::Told(closed)),
            _ if is_retry => {}
            _ if is_told && is_partial => self.commit(Event::Updated(closed)),
            Status::Retracted => {
                return Err(Error::trial(
                    id,
                    "its result was retracted; amend it to give it another",
                ));
            }
            _ => {
                return Err(Error::trial(
                    id,
                    "it already has a different result or other settings; amend it to change that",
                ));
            }
        }
        Ok(())
    }

    /// Records a result that was never asked for, and returns its id. The point may lie outside the
    /// bounds: the model then learns from it, but it is never suggested or recommended.
    ///
    /// # Errors
    /// If the point or the result does not suit the study, or the study is full.
    pub fn add(&mut self, point: impl Into<Point>, result: impl Into<Measurement>) -> Result<u64> {
        self.add_at(point.into(), None, &result.into())
    }

    pub(super) fn add_at(
        &mut self,
        point: Point,
        row: Option<usize>,
        result: &Measurement,
    ) -> Result<u64> {
        let (id, mut problem) = (self.next_id(1)?, self.setup.problem.clone());
        problem.space = problem.space.admitting(&point)?;
        let label = row.and_then(|row| problem.space.pool()?.label(row)).map(String::from);
        let mut open = Trial { row, label, ..Trial::blank(id) };
        open.settle(&point, &problem)?;
        let closed = result.close(&open, &problem)?;
        self.setup.problem = problem;
        self.commit(Event::Told(closed));
        Ok(id)
    }

    /// Records that the point itself is bad, so that later asks steer away from it.
    ///
    /// # Errors
    /// If there is no such trial, or it has a result.
    pub fn fail(&mut self, id: u64, reason: &str) -> Result<()> {
        self.fail_at_cost(id, reason, None)
    }

    /// The same, with what the trial took, if that is known.
    ///
    /// # Errors
    /// If the trial has a result, or the cost is negative or not finite.
    pub fn fail_at_cost(&mut self, id: u64, reason: &str, cost: Option<f64>) -> Result<()> {
        if cost.is_some_and(|cost| !(0.0..f64::INFINITY).contains(&cost)) {
            return Err(Error::trial(id, "its cost must be finite and not negative"));
        }
        let trial = self.trial(id)?;
        match trial.status {
            Status::Pending | Status::Cancelled => {
                let (point, x) = self.space().resolve(&trial.point)?;
                let (status, reason) = (Status::Failed, Some(reason.into()));
                let mut failed = Trial { status, reason, point, x, ..trial.clone() };
                failed.result.cost = cost.or(failed.result.cost);
                self.commit(Event::Told(failed));
            }
            Status::Failed => {}
            _ => return Err(Error::trial(id, "it already has a result; amend it to change that")),
        }
        Ok(())
    }

    /// Gives up a pending trial, as when its worker is lost. Nothing is learnt from it.
    ///
    /// # Errors
    /// If there is no such trial, or it has a result.
    pub fn cancel(&mut self, id: u64) -> Result<()> {
        let trial = self.trial(id)?;
        match trial.status {
            Status::Pending => {
                self.commit(Event::Updated(Trial { status: Status::Cancelled, ..trial.clone() }))
            }
            Status::Cancelled => {}
            _ => {
                return Err(Error::trial(id, "it already has a result; retract it to remove that"));
            }
        }
        Ok(())
    }

    /// Replaces a result, so that the old one has no further effect.
    ///
    /// # Errors
    /// If the trial has no result yet, or this one does not suit the study.
    pub fn amend(&mut self, id: u64, result: impl Into<Measurement>) -> Result<()> {
        let amended = result.into().close(self.told(id)?, &self.setup)?;
        self.correct(amended);
        Ok(())
    }

    /// Withdraws a result or a failure, so that it has no further effect.
    ///
    /// # Errors
    /// If there is no such trial, or it has no result yet.
    pub fn retract(&mut self, id: u64) -> Result<()> {
        let retracted = Trial { status: Status::Retracted, ..self.told(id)?.clone() };
        self.correct(retracted);
        Ok(())
    }

    fn told(&self, id: u64) -> Result<&Trial> {
        let trial = self.trial(id)?;
        match trial.status {
            Status::Pending | Status::Cancelled => {
                Err(Error::trial(id, "it has no result yet; tell it one first"))
            }
            _ => Ok(trial),
        }
    }

    fn correct(&mut self, trial: Trial) {
        if self.trials[trial.id as usize] != trial {
            self.commit(Event::Corrected(trial));
        }
    }

    /// The id of the next trial, if there is room for `count` more.
    pub(super) fn next_id(&self, count: usize) -> Result<u64> {
        if self.trials.len() + count > limits::TRIALS {
            return Err(Error::invalid(format!("a study holds at most {} trials", limits::TRIALS)));
        }
        Ok(self.trials.len() as u64)
    }
}
