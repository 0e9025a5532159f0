mod published;
pub mod schedule;

use std::sync::Arc;

use crate::defaults::tuned;

use super::{Auto, Batch, Memory, Outlook, Round, Setup, Start, Strategy};
use crate::round::subspace::{self, Move, Neighbourhood};
use crate::surrogate::Surrogate;
use crate::{Error, Result};
use schedule::{InputPca, Schedule, Turn, Uniform, draw};

/// One step in this many follows the incumbent's drift.
const DRIFT_PERIOD: u64 = 4;

/// Dimension scheduling: each point changes only a few parameters of the incumbent.
///
/// By default every subset is searched on one model of the incumbent's neighbourhood in all
/// dimensions, so no value is stale; the incumbent is the best by posterior mean, so luck cannot hold
/// it; and some steps follow the incumbent's recent drift, which runs along diagonal valleys.
///
/// ```
/// use bayesopt::strategy::{Dsa, schedule::Cycle};
///
/// let triples_in_turn = Dsa::default().subset_size(3).schedule(Cycle);
/// ```
#[derive(Clone)]
pub struct Dsa {
    subset_size: Option<usize>,
    schedule: Arc<dyn Schedule>,
    method: Arc<dyn Method>,
}

impl Default for Dsa {
    fn default() -> Self {
        Self { subset_size: None, schedule: Arc::new(Uniform), method: Arc::new(SharedModel) }
    }
}

impl Dsa {
    /// The algorithm of Ulmasov, Baroukh, Chachuat, Deisenroth and Misener. Each subset has its own
    /// small Gaussian process, of the initial design and that subset's own results. The incumbent is
    /// the best value seen, and the schedule is [`InputPca`].
    pub fn published() -> Self {
        Self { method: Arc::new(published::Published), ..Self::default().schedule(InputPca) }
    }

    /// Sets k, how many parameters change at once. The default is 2.
    #[must_use]
    pub fn subset_size(self, k: usize) -> Self {
        Self { subset_size: Some(k), ..self }
    }

    /// Sets how subsets are chosen. The default is [`Uniform`].
    #[must_use]
    pub fn schedule(self, schedule: impl Schedule + 'static) -> Self {
        Self { schedule: Arc::new(schedule), ..self }
    }

    /// A subset of the axes or, now and then, the incumbent's drift.
    pub(super) fn choose(
        &self,
        round: &Round,
        near: &Neighbourhood,
        batch: &mut Batch,
    ) -> Result<Move> {
        match near.drift.as_ref().filter(|_| batch.next_id().is_multiple_of(DRIFT_PERIOD)) {
            Some(drift) => Ok(Move::Line(drift.clone())),
            None => self.subset(round, batch, &near.centre, Some(&near.outlook)).map(Move::Axes),
        }
    }

    fn subset(
        &self,
        round: &Round,
        batch: &mut Batch,
        centre: &[f64],
        outlook: Option<&Outlook>,
    ) -> Result<Vec<usize>> {
        let model = outlook.map(|outlook| outlook.beliefs().objective());
        let turn =
            Turn { round, model, number: batch.next_id(), size: self.subset_size.unwrap_or(2) };
        draw(&*self.schedule, &turn, centre, batch.random())
    }
}

impl Strategy for Dsa {
    fn check(&self, setup: &Setup) -> Result<()> {
        let dimension = setup.space().dimension();
        if let Some(k) = self.subset_size.filter(|k| !(1..=dimension).contains(k)) {
            return Err(Error::component(
                self.name(),
                format!("needs a subset size `k` from 1 to the {dimension} parameters, not {k}"),
            ));
        }
        self.schedule.check(setup.space())?;
        self.method.check(setup)?;
        super::require_one_incumbent(self, setup)
    }

    fn start(&self, setup: &Setup) -> Option<Start> {
        Some(self.method.start(setup))
    }

    fn surrogate(&self, setup: &Setup) -> Arc<dyn Surrogate> {
        Auto {}.surrogate(setup)
    }

    fn propose(&self, round: &Round, memory: &mut Memory, batch: &mut Batch) -> Result<()> {
        self.method.propose(self, round, memory, batch)
    }
}

/// How subsets are modelled and searched.
trait Method: Send + Sync {
    fn check(&self, _setup: &Setup) -> Result<()> {
        Ok(())
    }

    fn start(&self, setup: &Setup) -> Start {
        tuned::start(setup.space())
    }

    fn propose(
        &self,
        dsa: &Dsa,
        round: &Round,
        memory: &mut Memory,
        batch: &mut Batch,
    ) -> Result<()>;
}

/// Every subset on one model of the incumbent's neighbourhood.
struct SharedModel;

impl Method for SharedModel {
    fn propose(
        &self,
        dsa: &Dsa,
        round: &Round,
        memory: &mut Memory,
        batch: &mut Batch,
    ) -> Result<()> {
        subspace::fill(round, memory, batch, |near, batch| dsa.choose(round, near, batch))
    }
}
