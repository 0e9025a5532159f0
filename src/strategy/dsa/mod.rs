pub mod schedule;

use std::sync::Arc;

use crate::kernel::KernelExt;
use crate::round::outlook::{BREADTH, fill_globally};
use crate::round::subspace::{self, Move, slice};
use crate::strategy::{Batch, Memory, Outlook, Round, Setup, Start, Strategy};
use crate::surrogate::{Fitting, GaussianProcess, Surrogate};
use crate::{Error, Result};
use schedule::{InputPca, Schedule, Turn, Uniform, draw};

const KEY: &str = "subsets";
/// One step in this many follows the incumbent's drift.
const DRIFT_PERIOD: u64 = 4;
/// As published, the latest results of this many subsets are kept, and this many for each.
const SUBSETS: usize = 128;
const RESULTS: usize = 64;

/// The axes of a subset, and the ids of its trials, latest first.
type Subset = (Vec<usize>, Vec<u64>);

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
    as_published: bool,
}

impl Default for Dsa {
    fn default() -> Self {
        Self { subset_size: None, schedule: Arc::new(Uniform), as_published: false }
    }
}

impl Dsa {
    /// The algorithm of Ulmasov et al.: each subset has its own small Gaussian process, of the initial
    /// design and its own results; the incumbent is the best value seen; the schedule is [`InputPca`].
    pub fn published() -> Self {
        Self { as_published: true, ..Self::default().schedule(InputPca) }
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

    fn subset(
        &self,
        round: &Round,
        batch: &mut Batch,
        outlook: Option<&Outlook>,
    ) -> Result<Vec<usize>> {
        let model = outlook.map(|outlook| outlook.beliefs().objective());
        let turn =
            Turn { round, model, number: batch.next_id(), size: self.subset_size.unwrap_or(2) };
        draw(&*self.schedule, &turn, batch.random())
    }

    fn propose_as_published(
        &self,
        round: &Round,
        memory: &mut Memory,
        batch: &mut Batch,
    ) -> Result<()> {
        let (setup, history) = (round.setup(), round.history());
        let Some(best) = round.merits().best() else { return fill_globally(round, memory, batch) };
        let centre = history.x.row(best).to_vec();
        let fresh = || (batch.next_id(), Vec::new());
        let (initial, mut subsets): (u64, Vec<Subset>) = memory.get(KEY).unwrap_or_else(fresh);
        while batch.remaining() > 0 && !batch.is_out_of_time() {
            let axes = self.subset(round, batch, None)?;
            let mut own = subsets
                .iter()
                .position(|(known, _)| *known == axes)
                .map_or_else(Vec::new, |index| subsets.remove(index).1);
            // The incumbent is included in case it was told from outside, or the design all failed.
            let early = 0..history.ids.partition_point(|&id| id < initial).min(RESULTS);
            let mut rows: Vec<usize> = early
                .chain(own.iter().filter_map(|&id| history.row_of(id)))
                .chain([best])
                .collect();
            rows.sort_unstable();
            rows.dedup();
            let data = round.data_in(&setup.objectives()[0].name, rows)?;
            let model = subset_process(setup, &axes)
                .refit(&data, Fitting { deadline: round.deadline(), ..Fitting::default() })?;
            let limits = round.limits(std::slice::from_ref(&model), memory)?;
            let mut outlook =
                Outlook::new(round.beliefs_from(vec![model], limits)?, setup.acquisition());
            let in_slice =
                batch.find(&mut outlook, &slice(batch.region(), &centre, &axes), BREADTH)?;
            let Some(found) = in_slice.map_or_else(
                || batch.find(&mut outlook, &batch.region(), BREADTH),
                |found| Ok(Some(found)),
            )?
            else {
                break;
            };
            own.insert(0, batch.next_id());
            own.truncate(RESULTS);
            subsets.insert(0, (axes, own));
            subsets.truncate(SUBSETS);
            batch.push(found.x)?;
        }
        memory.set(KEY, &(initial, subsets));
        batch.spread_if_out_of_time()
    }
}

/// A Gaussian process that sees only `axes`; or all, if there are none.
fn subset_process(setup: &Setup, axes: &[usize]) -> GaussianProcess {
    let kernel = setup.first_kernel();
    let names = axes.iter().map(|&axis| setup.space().axes()[axis].name());
    setup.with_mean(if axes.is_empty() {
        GaussianProcess::new(kernel)
    } else {
        GaussianProcess::new(kernel.on(names))
    })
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
        if self.as_published {
            if setup.surrogate.is_some() {
                return Err(Error::component(
                    self.name(),
                    "as published makes its own surrogates: give it a kernel and a mean instead",
                ));
            }
            // A kernel that names parameters cannot see a subset that lacks them.
            (0..dimension)
                .try_for_each(|axis| subset_process(setup, &[axis]).check(setup.space()))?;
        }
        self.schedule.check(setup.space())?;
        crate::round::outlook::check(self.name(), setup)
    }

    fn start(&self, setup: &Setup) -> Option<Start> {
        Some(Start { centre_first: !self.as_published, ..crate::round::outlook::start(setup) })
    }

    fn surrogate(&self, setup: &Setup) -> Arc<dyn Surrogate> {
        setup.adaptive_surrogate()
    }

    fn propose(&self, round: &Round, memory: &mut Memory, batch: &mut Batch) -> Result<()> {
        if self.as_published {
            return self.propose_as_published(round, memory, batch);
        }
        subspace::fill(round, memory, batch, |stance, batch| {
            match stance.drift.as_ref().filter(|_| batch.next_id().is_multiple_of(DRIFT_PERIOD)) {
                Some(drift) => Ok(Move::Line(drift.clone())),
                None => self.subset(round, batch, Some(&stance.outlook)).map(Move::Axes),
            }
        })
    }
}
