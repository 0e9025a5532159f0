//! Suggesting points.

use std::time::Duration;

use ndarray::Array2;

use super::{Event, Optimizer, Trial};
use crate::numeric::linalg::stack;
use crate::round::{Batch, Candidate, History, Memory, Round};
use crate::search::Region;
use crate::{Deadline, Error, Point, Result, Role, Space, limits};

/// The particulars of one ask.
///
/// ```
/// use std::time::Duration;
///
/// let ask = bayesopt::Ask::count(4).within(Duration::from_millis(50)).context([("hour", 14.0)]);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Ask {
    count: usize,
    time: Option<Duration>,
    context: Point,
    current: Option<Point>,
    by_hand: bool,
}

impl Ask {
    /// An ask for `count` trials.
    pub fn count(count: usize) -> Self {
        Self { count, time: None, context: Point::default(), current: None, by_hand: false }
    }

    pub(crate) fn size(&self) -> usize {
        self.count
    }

    /// Returns the best valid points found in about this time. What it returns then depends on the
    /// machine's speed, and [`Optimizer::corners_cut`] says what was given up.
    pub fn within(self, time: Duration) -> Self {
        Self { time: Some(time), ..self }
    }

    /// Rounds real settings to digits that a person can set: about three, or more where a limit or
    /// a nearby trial needs them.
    pub fn by_hand(self) -> Self {
        Self { by_hand: true, ..self }
    }

    /// Holds the named parameters at the given values.
    pub fn context(self, context: impl Into<Point>) -> Self {
        Self { context: context.into(), ..self }
    }

    /// States where the machine is now, for `max_step` and `proximal`. Parameters that are left out
    /// are where they were last asked for or told.
    pub fn current(self, setting: impl Into<Point>) -> Self {
        Self { current: Some(setting.into()), ..self }
    }
}

impl Optimizer {
    /// The next point to try. It is pending until it is told, failed or cancelled, and later asks
    /// take that into account. Fails with [`Error::Exhausted`] if no untried point is left.
    ///
    /// # Errors
    /// As for [`ask_with`](Self::ask_with).
    pub fn ask(&mut self) -> Result<Trial> {
        self.ask_batch(1)?.pop().ok_or(Error::Exhausted)
    }

    /// `count` points to try at once; fewer, perhaps none, only if no more are untried or the
    /// `cost_budget` has no room for them.
    ///
    /// # Errors
    /// As for [`ask_with`](Self::ask_with).
    pub fn ask_batch(&mut self, count: usize) -> Result<Vec<Trial>> {
        self.ask_with(&Ask::count(count))
    }

    /// A batch, under a deadline or a context.
    ///
    /// # Errors
    /// If the ask is faulty or too large, no setting meets the limits on the inputs, a part
    /// misbehaves, or the strategy or a spent `cost_budget` leaves it [stuck](Error::Stuck).
    pub fn ask_with(&mut self, ask: &Ask) -> Result<Vec<Trial>> {
        if ask.count > limits::BATCH {
            return Err(Error::invalid(format!(
                "one ask gives at most {} trials, not {}",
                limits::BATCH,
                ask.count
            )));
        }
        let deadline = ask.time.map_or_else(Deadline::default, Deadline::after);
        let count = self.affordable(ask.count)?;
        let first_id = self.next_id(count)?;
        let position = self.position(ask.current.as_ref(), &ask.context)?;
        let round = Round { time: ask.time, deadline, position, ..self.round(&ask.context)? };
        let mut memory = self.memory.clone();
        memory.clear_notes();
        let picks = if count == 0 {
            Vec::new()
        } else {
            let is_ending = self.trials_left() < 2.0;
            let propose = |round: &Round, memory: &mut Memory| self.propose(round, memory, count);
            round.at_fidelities(count, is_ending, &mut memory, propose)?
        };
        let trial = |(pick, id): (&Candidate, u64)| {
            // The context is given back as it came, not by way of its coordinates.
            let point = self.space().point_at(&pick.x)?.overlaid(&ask.context);
            Trial::pending(id, &point, self.space())
        };
        let trials = picks.iter().zip(first_id..).map(trial).collect::<Result<Vec<_>>>()?;
        let mut trials = self.on_spare_rows(trials, &round);
        if ask.by_hand {
            trials = super::digits::rounded(trials, &round, &ask.context)?;
        }
        tracing::debug!(first_id, count = trials.len(), "asked");
        if !trials.is_empty() {
            self.commit(Event::Asked { trials: trials.clone(), memory });
        }
        Ok(trials)
    }

    fn propose(&self, round: &Round, memory: &mut Memory, count: usize) -> Result<Vec<Candidate>> {
        round.require_bounds_within_step()?;
        let mut batch = Batch::new(round, count);
        let start = self.strategy.start(round.setup).map(|start| round.setup.adjusted_start(start));
        match start {
            Some(start) if is_starting(round.history(), start.size, count) => {
                batch.fill_from_related()?;
                batch.spread(start)?
            }
            _ => {
                match (self.strategy.propose(round, memory, &mut batch), start) {
                    (Err(Error::Fit(reason)), Some(start)) => {
                        tracing::warn!(reason, "no model could be fitted");
                        memory.note(format!("no model could be fitted, so points came from the initial design: {reason}"));
                        batch.spread(start)?;
                    }
                    (Err(Error::NoResults), Some(start)) => {
                        memory.note(
                            "an objective has no value yet, so points came from the initial design"
                                .to_owned(),
                        );
                        batch.spread(start)?;
                    }
                    (Err(Error::Stuck(_)), _) if round.is_exhausted(&batch) => {}
                    (proposed, _) => proposed?,
                }
            }
        }
        batch.finish(start)?;
        match round.corners_cut() {
            Some(cuts) => memory.note_corners_cut(cuts),
            None => round.require_steps_for(&batch)?,
        }
        if batch.remaining() == count {
            round.require_some_setting()?;
        }
        Ok(batch.into_picks())
    }

    /// The study as a strategy sees it, with the parameters in `context` held.
    pub(super) fn round(&self, context: &Point) -> Result<Round<'_>> {
        let mut round = Round {
            setup: &self.setup,
            history: self.history(),
            region: self.region(context)?,
            position: None,
            seed: self.seed,
            next_id: self.trials.len() as u64,
            time: None,
            deadline: Deadline::default(),
            cuts: Default::default(),
            is_one_level: false,
            cheapness: Default::default(),
        };
        if self.strategy.seeks_optimum() {
            round.history.fail_penalties(&self.setup);
        }
        Ok(round)
    }

    fn region(&self, context: &Point) -> Result<Region> {
        if context.iter().count() != context.values().len() {
            return Err(Error::invalid("a context must name its parameters"));
        }
        let with_role = |space: Space, (name, _)| {
            Ok::<_, Error>(space.with_role(self.space().index_of(name)?, Role::Context))
        };
        let space = context.iter().try_fold(self.space().clone(), with_role)?;
        let target = self.setup.target_fidelity();
        if target.is_some_and(|(axis, _)| space.axes()[axis].role() == Role::Context) {
            return Err(Error::invalid(
                "a context cannot hold the `fidelity`, which `ask` chooses",
            ));
        }
        // Strategies seek the best point at the target, and its fidelity is chosen afterwards.
        let region = target
            .into_iter()
            .fold(Region::new(&space), |region, (axis, x)| region.holding(axis, x));
        context.iter().try_fold(region, |region, (name, value)| {
            let index = self.space().index_of(name)?;
            let axis = &self.space().axes()[index];
            let coordinate = axis.encode(value)?.1;
            if (axis.snap(coordinate) - coordinate).abs() > 1e-12 {
                return Err(Error::parameter(
                    name,
                    format!(
                        "the context's {value} is not one of its settings; the nearest is {}",
                        axis.decode(coordinate)
                    ),
                ));
            }
            Ok(region.holding(index, coordinate))
        })
    }

    pub(super) fn history(&self) -> History {
        let (outcomes, dimension) = (self.setup.outcomes(), self.space().dimension());
        let stated_noise: Vec<_> = outcomes.iter().map(|name| self.setup.noise(name)).collect();
        let finished: Vec<&Trial> =
            self.trials.iter().filter(|trial| trial.is_finished()).collect();
        let pending: Vec<&Trial> = self.pending().collect();
        let table = |entry: &dyn Fn(&Trial, usize) -> Option<f64>| {
            Array2::from_shape_fn((finished.len(), outcomes.len()), |(row, column)| {
                entry(finished[row], column).unwrap_or(f64::NAN)
            })
        };
        let cost_to_end = |trial: &Trial| match trial.forecast {
            Some(_) => Some(trial.result.cost? / self.share(trial)),
            None => trial.result.cost,
        };
        let mut history = History {
            ids: finished.iter().map(|trial| trial.id).collect(),
            x: stack(finished.iter().map(|trial| &trial.x), dimension),
            values: table(&|trial, column| {
                trial.forecast.filter(|_| column == 0).or_else(|| trial.value(outcomes[column]))
            }),
            deviations: table(&|trial, column| {
                trial.deviations().get(outcomes[column]).copied().or(stated_noise[column])
            }),
            failed: finished.iter().map(|trial| trial.status == super::Status::Failed).collect(),
            stopped: finished.iter().map(|trial| trial.status == super::Status::Stopped).collect(),
            costs: finished.iter().map(|trial| cost_to_end(trial).unwrap_or(f64::NAN)).collect(),
            pending: stack(pending.iter().map(|trial| &trial.x), dimension),
            rows: finished.iter().chain(&pending).filter_map(|trial| trial.row).collect(),
            pending_ids: pending.iter().map(|trial| trial.id).collect(),
        };
        self.renew_forecasts(&mut history);
        history
    }
}

/// Whether most of a batch of `count` would still belong to an initial design of `size` points.
fn is_starting(history: &History, size: usize, count: usize) -> bool {
    let successes = history.successes();
    let failures = history.ids.len() - successes;
    successes < size.clamp(1, 2)
        || successes + failures / 2 + history.pending.nrows() + count / 2 < size
}
