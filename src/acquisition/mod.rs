//! Acquisitions: how much a point is worth trying.
//!
//! They see values on the model's scale, where larger is always better. Most new ones are one
//! formula, given to [`Pointwise::new`].

mod beliefs;
mod border;
mod entropy;
mod formulas;
mod hypervolume;
mod incumbent;
mod learning;
mod limit;
mod lookahead;
mod pointwise;
mod products;
mod scalarized;
mod success;
mod thompson;
mod weights;

use std::sync::Arc;

pub use beliefs::Beliefs;
pub use entropy::{MaxValueEntropy, PredictiveEntropy};
pub use formulas::{
    ExpectedImprovement, LargestVariance, PosteriorMean, ProbabilityOfImprovement,
    UpperConfidenceBound,
};
pub use hypervolume::HypervolumeImprovement;
pub use learning::{DensityWeighted, VarianceReduction};
pub use limit::Limit;
pub use lookahead::{KnowledgeGradient, NoisyExpectedImprovement};
pub use pointwise::{Belief, Pointwise};
pub use scalarized::Scalarized;
pub use thompson::Thompson;
pub use weights::Weighted;

pub(crate) use lookahead::Contenders;
pub(crate) use success::Success;

use crate::error::type_label;
use crate::search::Score;
use crate::{Error, Random, Result};

/// What kind of number a score is, which says how weights such as feasibility apply to it.
/// [`Acquisition`] has an example.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ScoreKind {
    /// The logarithm of a worth. Log weights are added to it.
    Log,
    /// A worth that is never negative. Weights multiply it.
    NonNegative,
    /// A value on the model's scale. Weights multiply a softplus of its lead over the incumbent.
    #[default]
    Signed,
}

/// A rule that turns beliefs into a score for each point.
///
/// ```
/// use bayesopt::acquisition::{Acquisition, Beliefs, Limit, ScoreKind};
/// use bayesopt::{Optimizer, Random, Result, Space, search::Score};
///
/// /// The log probability that the objective lands from 4 to 5.
/// struct InBand;
///
/// impl Acquisition for InBand {
///     fn kind(&self) -> ScoreKind {
///         ScoreKind::Log
///     }
///
///     fn prepare(&self, beliefs: &Beliefs, _: &mut Random) -> Result<Box<dyn Score>> {
///         Ok(Box::new(Limit { model: beliefs.objective().clone(), min: Some(4.0), max: Some(5.0) }))
///     }
/// }
///
/// let mut optimizer = Optimizer::maximize(Space::from_bounds([0.0..=9.0])?).acquisition(InBand).build()?;
/// for x in [0.0, 3.0, 6.0, 9.0] {
///     optimizer.add([x], x)?;
/// }
/// let scores = optimizer.scores([[4.5], [8.0]])?;
/// assert!(scores[0] > scores[1]);
/// # Ok::<(), bayesopt::Error>(())
/// ```
pub trait Acquisition: Send + Sync {
    /// What errors call it.
    fn name(&self) -> String {
        type_label::<Self>()
    }

    /// What kind of number its score is.
    fn kind(&self) -> ScoreKind;

    /// Refuses settings, or a number of objectives, with which it cannot work.
    ///
    /// # Errors
    /// If it cannot work. By default it takes one objective only.
    fn check(&self, objectives: usize) -> Result<()> {
        require_one_objective(self.name(), objectives)
    }

    /// Whether it accounts for [`Beliefs::pending`] itself. Otherwise the models that it is given
    /// already expect the pending results to come out as predicted.
    fn handles_pending(&self) -> bool {
        false
    }

    /// A cheap stand-in by which a large pool is first cut to a shortlist, if its own score is costly.
    fn screen(&self) -> Option<Arc<dyn Acquisition>> {
        None
    }

    /// Makes the score for one pick.
    ///
    /// # Errors
    /// If a model misbehaves, or does not offer what the score needs.
    fn prepare(&self, beliefs: &Beliefs, random: &mut Random) -> Result<Box<dyn Score>>;
}

fn require_one_objective(name: String, objectives: usize) -> Result<()> {
    if objectives == 1 {
        Ok(())
    } else {
        Err(Error::component(name, format!("takes one objective, not {objectives}")))
    }
}

impl<A: Acquisition + ?Sized> Acquisition for Arc<A> {
    fn name(&self) -> String {
        (**self).name()
    }

    fn kind(&self) -> ScoreKind {
        (**self).kind()
    }

    fn check(&self, objectives: usize) -> Result<()> {
        (**self).check(objectives)
    }

    fn handles_pending(&self) -> bool {
        (**self).handles_pending()
    }

    fn screen(&self) -> Option<Arc<dyn Acquisition>> {
        (**self).screen()
    }

    fn prepare(&self, beliefs: &Beliefs, random: &mut Random) -> Result<Box<dyn Score>> {
        (**self).prepare(beliefs, random)
    }
}
