use super::{Batch, Memory, Outlook, Round, Scope};
use crate::Picking;
use crate::acquisition::{Beliefs, NoisyExpectedImprovement};
use crate::defaults::{Setup, Start};
use crate::search::Breadth;
use crate::{Error, Result};

/// The most results in the model behind a global step.
pub(crate) const OVERVIEW: usize = 200;
pub(crate) const BREADTH: Breadth = Breadth { samples: 256, starts: 6, steps: 40 };

/// Few points, since the model soon knows better than a design does.
pub(crate) fn start(setup: &Setup) -> Start {
    Start { size: (setup.space().dimension() * 3 / 4 + 1).clamp(3, 20), centre_first: true }
}

pub(crate) fn check(name: String, setup: &Setup) -> Result<()> {
    if setup.objectives().len() > 1 {
        return Err(Error::component(name, "follows one incumbent, so it takes one objective"));
    }
    if setup.space().pool().is_some() {
        return Err(Error::component(name, "searches ranges, not the rows of a pool"));
    }
    setup.check_acquisition()
}

/// The view of the whole space, at a cost that does not grow with the study.
pub(crate) fn global_outlook(round: &Round, memory: &mut Memory, batch: &Batch) -> Result<Outlook> {
    let setup = round.setup();
    let beliefs =
        round.beliefs_in(&round.overview(OVERVIEW)?, &setup.searching_surrogate(), memory)?;
    Ok(outlook(round, beliefs, batch))
}

pub(crate) fn fill_globally(round: &Round, memory: &mut Memory, batch: &mut Batch) -> Result<()> {
    let mut outlook = global_outlook(round, memory, batch)?;
    batch.fill(&mut outlook)
}

/// Pretending that awaited results come out as predicted serves badly under noise, so while several
/// are awaited the default is noisy expected improvement, which without noise is the usual one.
pub(crate) fn outlook(round: &Round, beliefs: Beliefs, batch: &Batch) -> Outlook {
    const AFFORDABLE: usize = 32;
    let setup = round.setup();
    let together = batch.awaited().nrows() + batch.remaining();
    let is_default = setup.surrogate.is_none() && setup.diversity.kind == Picking::Conditioned;
    let acquisition = if is_default && (2..=AFFORDABLE).contains(&together) {
        setup.acquisition_or(NoisyExpectedImprovement)
    } else {
        setup.acquisition()
    };
    Outlook::new(beliefs, acquisition)
}

/// The trial that `beliefs` hold to be the best of `scope`.
pub(crate) fn incumbent_id(round: &Round, scope: &Scope, beliefs: &Beliefs) -> Option<u64> {
    let (history, incumbent) = (round.history(), beliefs.incumbent()?);
    let free: Vec<usize> = round.region().free_axes().collect();
    let is_incumbent = |&row: &usize| {
        free.iter().all(|&axis| history.x[[row, axis]] == incumbent.x[axis])
            && history.is_feasible(row, round.setup())
    };
    scope.rows().iter().copied().find(is_incumbent).map(|row| history.ids[row])
}
