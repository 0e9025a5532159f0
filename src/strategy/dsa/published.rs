use super::{Dsa, Method};
use crate::defaults::tuned::{self, BREADTH};
use crate::kernel::KernelExt;
use crate::round::subspace::slice;
use crate::strategy::{Batch, Memory, Outlook, Round, Setup, Start};
use crate::surrogate::{Fitting, GaussianProcess, Surrogate};
use crate::{Error, Result};

const KEY: &str = "subsets";
/// The most results of the initial design, and of its own, that a subset's model holds.
const RESULTS: usize = 500;
/// The latest subsets that are remembered, which among 16 parameters is every pair.
const SUBSETS: usize = 128;

/// The axes of a subset, and the ids of its trials.
type Subset = (Vec<usize>, Vec<u64>);

/// See [`Dsa::published`].
pub(super) struct Published;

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

impl Method for Published {
    fn check(&self, setup: &Setup) -> Result<()> {
        if setup.surrogate.is_some() {
            return Err(Error::component(
                "Dsa",
                "as published makes its own surrogates: give it a kernel and a mean instead",
            ));
        }
        if setup.is_formula(&setup.objectives()[0].name) {
            return Err(Error::component(
                "Dsa",
                "as published models its objective, so takes no formula",
            ));
        }
        // A kernel that names parameters cannot see a subset that lacks them.
        let space = setup.space();
        (0..space.dimension()).try_for_each(|axis| subset_process(setup, &[axis]).check(space))
    }

    fn start(&self, setup: &Setup) -> Start {
        Start { centre_first: false, ..tuned::start(setup.space()) }
    }

    fn propose(
        &self,
        dsa: &Dsa,
        round: &Round,
        memory: &mut Memory,
        batch: &mut Batch,
    ) -> Result<()> {
        let (setup, history) = (round.setup(), round.history());
        let Some(best) = round.ranking().best() else {
            return batch.fill(&mut batch.global_outlook(memory)?);
        };
        let centre = history.x.row(best).to_vec();
        let (first_id, mut subsets): (u64, Vec<Subset>) =
            memory.get(KEY).unwrap_or_else(|| (batch.next_id(), Vec::new()));
        let design = 0..history.ids.partition_point(|&id| id < first_id).min(RESULTS);
        batch.fill_with(|batch| {
            let axes = dsa.subset(round, batch, &centre, None)?;
            let known = subsets.iter().position(|(known, _)| *known == axes);
            let mut own = known.map_or_else(Vec::new, |index| subsets.remove(index).1);
            let latest = own.iter().rev().take(RESULTS).filter_map(|&id| history.row_of(id));
            let mut rows: Vec<usize> = design.clone().chain(latest).collect();
            // A design that all failed leaves nothing else to model.
            if rows.iter().all(|&row| history.values[[row, 0]].is_nan()) {
                rows.push(best);
            }
            let data = round.data_in(&setup.objectives()[0].name, rows)?;
            let fitting = Fitting { deadline: round.deadline(), ..Fitting::default() };
            let models = vec![subset_process(setup, &axes).refit(&data, fitting)?];
            let limits = round.limits(&models, memory)?;
            let mut outlook =
                Outlook::new(round.beliefs_from(models, limits, memory)?, setup.acquisition());
            let found =
                batch.find(&mut outlook, &slice(batch.region(), &centre, &axes), BREADTH)?;
            own.push(batch.next_id());
            subsets.push((axes, own));
            subsets.drain(..subsets.len().saturating_sub(SUBSETS));
            batch.or_anywhere(found, &mut outlook)
        })?;
        memory.set(KEY, &(first_id, subsets));
        Ok(())
    }
}
