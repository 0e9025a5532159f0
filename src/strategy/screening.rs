use std::sync::Arc;

use super::standard::textbook_step;
use super::{Batch, Memory, Round, Setup, Strategy};
use crate::Result;
use crate::defaults::models::INDUCING_POINTS;
use crate::kernel::MainEffects;
use crate::surrogate::{GaussianProcess, Sparse, Surrogate, Warp, Warped};

/// Differences among poor results matter less than those among good ones.
const FOCUS: Warp = Warp::BadTail(2.0);

/// What [`Auto`](super::Auto) does on a pool: the standard loop, on a model made for screening.
///
/// The kernel and the warp are not chosen by evidence. Evidence rewards a close fit to the many poor
/// results, which on laboratory data found the best rows later.
pub(super) struct Screening;

impl Strategy for Screening {
    fn surrogate(&self, setup: &Setup) -> Arc<dyn Surrogate> {
        setup.surrogate.clone().unwrap_or_else(|| {
            let kernel = setup.kernel.clone().unwrap_or_else(|| Arc::new(MainEffects::default()));
            let process = setup.with_mean(GaussianProcess::new(kernel));
            // A prior mean describes the results as they are, and a front needs their whole range.
            let is_plain = setup.objectives.len() > 1
                || setup.mean.as_ref().is_some_and(|mean| !mean.is_flat());
            let warp = if is_plain { Warp::None } else { FOCUS };
            Arc::new(Sparse::new(Warped::new(process, [warp]), INDUCING_POINTS))
        })
    }

    fn propose(&self, round: &Round, memory: &mut Memory, batch: &mut Batch) -> Result<()> {
        textbook_step(self, round, memory, batch)
    }
}
