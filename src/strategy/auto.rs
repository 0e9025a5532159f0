use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::trust_region::Steps;
use super::{Batch, Memory, Round, Setup, Start, Strategy};
use crate::defaults::{Purpose, tuned};
use crate::round::best_mean_anywhere;
use crate::surrogate::Surrogate;
use crate::{Result, Role};

/// The default strategy, which needs no settings.
///
/// It models every outcome by whichever kernel and warp the evidence favours, and takes turns between
/// steps over the whole space and steps in a [trust region](super::TrustRegion).
/// [`Optimizer::report`](crate::Optimizer::report) says which models it chose.
///
/// ```
/// use bayesopt::{Optimizer, Space, strategy::Auto};
///
/// let as_by_default = Optimizer::minimize(Space::from_bounds([0.0..=1.0])?).strategy(Auto::default());
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Auto {}

impl Strategy for Auto {
    fn start(&self, setup: &Setup) -> Option<Start> {
        Some(tuned::start(setup.space()))
    }

    fn surrogate(&self, setup: &Setup) -> Arc<dyn Surrogate> {
        setup.surrogate_for(Purpose::Prediction)
    }

    fn propose(&self, round: &Round, memory: &mut Memory, batch: &mut Batch) -> Result<()> {
        Steps::InTurns.fill(round, memory, batch)
    }

    fn recommend(&self, round: &Round, memory: &mut Memory) -> Result<Vec<f64>> {
        let has_context = round.region().space().has_role(Role::Context);
        let purpose = if has_context { Purpose::Drift } else { Purpose::Prediction };
        best_mean_anywhere(round, &round.beliefs(&round.setup().surrogate_for(purpose), memory)?)
    }
}
