//! Strategies: which models, regions and scores make the next batch.

mod auto;
mod dsa;
mod explore;
mod knowledge_gradient;
mod line;
mod safe;
mod standard;
mod trust_region;

use std::sync::Arc;

pub use auto::Auto;
pub use dsa::{Dsa, schedule};
pub use explore::{Criterion, Explore};
pub use knowledge_gradient::BatchKnowledgeGradient;
pub use line::{Direction, Line};
pub use safe::Safe;
pub use standard::Standard;
pub use trust_region::TrustRegion;

pub use crate::defaults::{Setup, Start};
pub use crate::round::{Batch, Candidate, History, Memory, Outlook, Round, Scope};

use crate::acquisition::Acquisition;
use crate::error::type_label;
use crate::round::best_mean_anywhere;
use crate::surrogate::Surrogate;
use crate::{Error, Result};

/// A way of choosing points. It holds settings only: what it carries between asks goes in a [`Memory`].
///
/// ```
/// use bayesopt::Result;
/// use bayesopt::acquisition::PosteriorMean;
/// use bayesopt::strategy::{Batch, Memory, Outlook, Round, Strategy};
///
/// struct Greedy;
///
/// impl Strategy for Greedy {
///     fn propose(&self, round: &Round, memory: &mut Memory, batch: &mut Batch) -> Result<()> {
///         let beliefs = round.beliefs(&self.surrogate(round.setup()), memory)?;
///         batch.fill(&mut Outlook::new(beliefs, round.setup().acquisition_or(PosteriorMean)))
///     }
/// }
/// ```
pub trait Strategy: Send + Sync {
    /// What errors call it.
    fn name(&self) -> String {
        type_label::<Self>()
    }

    /// Refuses settings and parts with which it cannot work.
    ///
    /// # Errors
    /// If it cannot work with them. [`build`](crate::OptimizerBuilder::build) returns the error.
    fn check(&self, setup: &Setup) -> Result<()> {
        setup.check_acquisition()
    }

    /// The initial design that comes before it, and stands in if no model can be fitted.
    /// With `None`, it is asked from the first trial on and no point is ever chosen blindly.
    fn start(&self, setup: &Setup) -> Option<Start> {
        Some(Start { size: (2 * setup.space().dimension() + 2).min(10), centre_first: false })
    }

    /// Whether it seeks an optimum, rather than to learn the whole function.
    fn seeks_optimum(&self) -> bool {
        true
    }

    /// The model of an objective over the whole space, which also answers predictions.
    fn surrogate(&self, setup: &Setup) -> Arc<dyn Surrogate> {
        setup.surrogate()
    }

    /// The acquisition by which points are scored when the user asks what they are worth.
    fn acquisition(&self, setup: &Setup) -> Arc<dyn Acquisition> {
        setup.acquisition()
    }

    /// Adds points to `batch` until it is full, or none is left.
    ///
    /// # Errors
    /// If a part misbehaves, or with [`Error::Stuck`] if it will not suggest a point.
    fn propose(&self, round: &Round, memory: &mut Memory, batch: &mut Batch) -> Result<()>;

    /// The coordinates of the point that it believes is best.
    ///
    /// # Errors
    /// If there are no results, or no model can be fitted.
    fn recommend(&self, round: &Round, memory: &mut Memory) -> Result<Vec<f64>> {
        best_mean_anywhere(round, &round.beliefs(&self.surrogate(round.setup()), memory)?)
    }
}

/// Refuses what a strategy that searches about one incumbent cannot work with.
fn require_one_incumbent(strategy: &dyn Strategy, setup: &Setup) -> Result<()> {
    let fault = if setup.objectives().len() > 1 {
        "follows one incumbent, so it takes one objective"
    } else if setup.space().pool().is_some() {
        "searches ranges, not the rows of a pool"
    } else {
        return setup.check_acquisition();
    };
    Err(Error::component(strategy.name(), fault))
}

impl<S: Strategy + ?Sized> Strategy for Arc<S> {
    fn name(&self) -> String {
        (**self).name()
    }

    fn check(&self, setup: &Setup) -> Result<()> {
        (**self).check(setup)
    }

    fn start(&self, setup: &Setup) -> Option<Start> {
        (**self).start(setup)
    }

    fn seeks_optimum(&self) -> bool {
        (**self).seeks_optimum()
    }

    fn surrogate(&self, setup: &Setup) -> Arc<dyn Surrogate> {
        (**self).surrogate(setup)
    }

    fn acquisition(&self, setup: &Setup) -> Arc<dyn Acquisition> {
        (**self).acquisition(setup)
    }

    fn propose(&self, round: &Round, memory: &mut Memory, batch: &mut Batch) -> Result<()> {
        (**self).propose(round, memory, batch)
    }

    fn recommend(&self, round: &Round, memory: &mut Memory) -> Result<Vec<f64>> {
        (**self).recommend(round, memory)
    }
}
