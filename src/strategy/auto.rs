use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::global::Global;
use super::screening::Screening;
use super::{Batch, Memory, Round, Setup, Start, Strategy, TrustRegion};
use crate::Result;
use crate::acquisition::Acquisition;
use crate::surrogate::Surrogate;

/// The default strategy, which needs no settings.
///
/// With one objective over ranges it is [`TrustRegion::with_global_steps`], on the models of
/// [`Setup::adaptive_surrogate`]. With several, or under a context, it is
/// [`Standard`](super::Standard) on models that turn sparse as results grow many. On a pool it is
/// [`Standard`](super::Standard) on the [`MainEffects`](crate::kernel::MainEffects) kernel.
/// [`Optimizer::report`](crate::Optimizer::report) says which models it chose.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Auto {}

impl Auto {
    fn delegate(setup: &Setup) -> Box<dyn Strategy> {
        if setup.space().pool().is_some() {
            Box::new(Screening)
        } else if setup.objectives().len() > 1 {
            Box::new(Global)
        } else {
            Box::new(TrustRegion::with_global_steps())
        }
    }
}

impl Strategy for Auto {
    fn check(&self, setup: &Setup) -> Result<()> {
        Self::delegate(setup).check(setup)
    }

    fn start(&self, setup: &Setup) -> Option<Start> {
        Self::delegate(setup).start(setup)
    }

    fn surrogate(&self, setup: &Setup) -> Arc<dyn Surrogate> {
        Self::delegate(setup).surrogate(setup)
    }

    fn acquisition(&self, setup: &Setup) -> Arc<dyn Acquisition> {
        Self::delegate(setup).acquisition(setup)
    }

    fn propose(&self, round: &Round, memory: &mut Memory, batch: &mut Batch) -> Result<()> {
        Self::delegate(round.setup()).propose(round, memory, batch)
    }

    fn recommend(&self, round: &Round, memory: &mut Memory) -> Result<Vec<f64>> {
        Self::delegate(round.setup()).recommend(round, memory)
    }
}
