//! When to stop, and a loop that runs until then.

use std::fmt;
use std::time::Duration;

use super::{Measurement, Optimizer, Trial};
use crate::acquisition::{ExpectedImprovement, Weighted};
use crate::defaults::tuned::CONFIDENCE;
use crate::search::Search;
use crate::{Deadline, Error, Point, Result};

/// Rules for stopping. The first that holds ends the run.
///
/// ```
/// use bayesopt::{Optimizer, Space, Stop, StopReason};
///
/// let mut optimizer = Optimizer::minimize(Space::from_bounds([-1.0..=2.0])?).build()?;
/// let stop = Stop::after(40).or_target(1e-3);
/// let reason = optimizer.run(&stop, |trial| Ok(trial.real("x0")?.powi(2)))?;
/// assert_eq!(reason, StopReason::Target);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Stop {
    budget: usize,
    /// A target with no name is that of the only objective.
    targets: Vec<(Option<String>, f64)>,
    deadline: Deadline,
    gain: Option<f64>,
}

/// Why a run ended. [`Stop`] has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StopReason {
    /// The trials or the study's [`cost_budget`](crate::OptimizerBuilder::cost_budget) are spent.
    Budget,
    /// A feasible result reached the target.
    Target,
    /// The time is up.
    Time,
    /// No point is expected to gain enough.
    NoExpectedGain,
    /// Every point has been tried.
    Exhausted,
}

impl fmt::Display for StopReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Budget => "the budget is spent",
            Self::Target => "the target is reached",
            Self::Time => "the time is up",
            Self::NoExpectedGain => "no point is expected to gain enough",
            Self::Exhausted => "every point has been tried",
        })
    }
}

impl Stop {
    /// Stops when the study has this many finished trials, failures and earlier runs included.
    pub fn after(trials: usize) -> Self {
        Self { budget: trials, targets: Vec::new(), deadline: Deadline::default(), gain: None }
    }

    /// Also stops when a result is at least this good, and 95% likely to meet the constraints.
    pub fn or_target(self, value: f64) -> Self {
        Self { targets: vec![(None, value)], ..self }
    }

    /// The same among several objectives: one result must reach all of these, by name.
    pub fn or_targets(self, targets: impl IntoIterator<Item = (impl Into<String>, f64)>) -> Self {
        let targets = targets.into_iter().map(|(name, value)| (Some(name.into()), value));
        Self { targets: targets.collect(), ..self }
    }

    /// Also stops this long from now.
    pub fn or_time(self, time: Duration) -> Self {
        Self { deadline: Deadline::after(time), ..self }
    }

    /// Also stops when no point's expected improvement reaches `gain`, in the user's units. A model of
    /// few results is not trusted with this: it takes five for each parameter, and five more.
    pub fn or_gain_below(self, gain: f64) -> Self {
        Self { gain: Some(gain), ..self }
    }
}

impl Optimizer {
    /// The first of the rules that holds now, if any.
    ///
    /// # Errors
    /// If a rule does not suit the objectives, or needs a model that cannot be fitted.
    pub fn should_stop(&self, stop: &Stop) -> Result<Option<StopReason>> {
        if stop.targets.iter().map(|(_, target)| *target).chain(stop.gain).any(f64::is_nan) {
            return Err(Error::invalid("a stopping rule's target or gain is NaN"));
        }
        if stop.gain.is_some() && self.setup.objectives().len() > 1 {
            return Err(Error::invalid("stopping on expected gain takes one objective"));
        }
        Ok(if !stop.targets.is_empty() && self.has_reached(&stop.targets)? {
            Some(StopReason::Target)
        } else if self.finished() >= stop.budget
            || self.pending().next().is_none() && self.is_out_of_budget()
        {
            Some(StopReason::Budget)
        } else if stop.deadline.has_passed() {
            Some(StopReason::Time)
        } else if let Some(gain) = stop.gain {
            (self.expected_gain()? < gain).then_some(StopReason::NoExpectedGain)
        } else {
            None
        })
    }

    /// Asks, evaluates and tells, one trial at a time, until a rule holds. Pending trials go first.
    ///
    /// NaN marks a failure. If `function` returns an error, so does this, and the trial stays pending.
    ///
    /// # Errors
    /// Those of `function`, of asking and telling, and of [`should_stop`](Self::should_stop).
    pub fn run<M: Into<Measurement>>(
        &mut self,
        stop: &Stop,
        mut function: impl FnMut(&Trial) -> Result<M>,
    ) -> Result<StopReason> {
        loop {
            if let Some(reason) = self.should_stop(stop)? {
                return Ok(reason);
            }
            let Some(trial) = self.next_to_evaluate()? else { return Ok(StopReason::Exhausted) };
            self.tell(trial.id, function(&trial)?)?;
        }
    }

    fn has_reached(&self, targets: &[(Option<String>, f64)]) -> Result<bool> {
        let mut reaching: Vec<&Trial> = self.feasible().collect();
        for (name, target) in targets {
            let objective = match (name, self.setup.objectives()) {
                (Some(name), _) => self
                    .setup
                    .objective(name)
                    .ok_or_else(|| Error::outcome(name, "it has a target but is no objective"))?,
                (None, [only]) => only,
                _ => {
                    return Err(Error::invalid(
                        "among several objectives, name the targets with `or_targets`",
                    ));
                }
            };
            reaching.retain(|trial| {
                let merit = trial.value(&objective.name).map(|value| objective.merit(value));
                merit.is_some_and(|merit| merit >= objective.merit(*target))
            });
        }
        let points = reaching.iter().map(|trial| trial.point());
        Ok(!reaching.is_empty()
            && self.feasibility(points)?.iter().any(|&chance| chance >= CONFIDENCE))
    }

    /// The oldest pending trial or else a new one, unless every point has been tried.
    pub(crate) fn next_to_evaluate(&mut self) -> Result<Option<Trial>> {
        let unfinished = self.pending().next().cloned();
        unfinished.map_or_else(|| Ok(self.ask_batch(1)?.pop()), |trial| Ok(Some(trial)))
    }

    /// The largest expected improvement anywhere, in the user's units.
    fn expected_gain(&self) -> Result<f64> {
        let round = self.round(&Point::default())?;
        if round.history().successes() < 5 * (self.space().dimension() + 1) {
            return Ok(f64::INFINITY);
        }
        let beliefs =
            round.beliefs(&self.strategy.surrogate(&self.setup), &mut self.memory.clone())?;
        let (mut random, anchors, scale) =
            (round.random(), beliefs.anchors(), beliefs.objective().scale());
        let score = Weighted::new(&ExpectedImprovement::default(), &beliefs, &mut random)?;
        let found = Search { anchors: &anchors, ..Search::new(round.region()) }
            .maximize(&score, &mut random)?;
        let in_user_units =
            |ln_gain: f64| ln_gain.exp() / scale.stretch(scale.to_user(beliefs.best()));
        Ok(found
            .filter(|_| beliefs.incumbent().is_some())
            .map_or(f64::INFINITY, |found| in_user_units(found.value)))
    }
}
