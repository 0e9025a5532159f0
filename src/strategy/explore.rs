use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::standard::textbook_step;
use super::{Batch, Memory, Round, Setup, Strategy};
use crate::acquisition::{Acquisition, DensityWeighted, LargestVariance, VarianceReduction};
use crate::defaults::Purpose;
use crate::surrogate::{Committee, Surrogate};
use crate::{Error, Result};

/// The size of the committee whose disagreement is followed.
const MEMBERS: usize = 8;

/// What makes a point worth learning.
/// [`Explore`] has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Criterion {
    /// The model is least sure of it: [`LargestVariance`].
    Variance,
    /// It teaches most about all the other points: [`VarianceReduction`].
    VarianceReduction,
    /// A [`Committee`] of copies of the surrogate disagrees most about it.
    Disagreement,
}

/// Active regression: it learns the function everywhere, on a pool or on ranges, and seeks no optimum.
///
/// ```
/// use bayesopt::strategy::{Criterion, Explore};
///
/// let typical_and_unsure = Explore::by(Criterion::Variance).density(1.0);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Explore {
    /// What makes a point worth learning. Without one it is the user's acquisition, or else variance
    /// reduction, or for the user's own surrogate, which may have no covariances, the variance.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub criterion: Option<Criterion>,
    /// The power of the density by which the score is weighted: see [`DensityWeighted`].
    pub density: f64,
}

impl Explore {
    /// Explores by this criterion.
    pub fn by(criterion: Criterion) -> Self {
        Self { criterion: Some(criterion), ..Self::default() }
    }

    /// Sets the power of the density by which the score is weighted.
    #[must_use]
    pub fn density(self, power: f64) -> Self {
        Self { density: power, ..self }
    }
}

impl Strategy for Explore {
    fn check(&self, setup: &Setup) -> Result<()> {
        if self.criterion.is_some() && setup.acquisition.is_some() {
            return Err(Error::component(
                self.name(),
                "takes a criterion or an acquisition, not both",
            ));
        }
        self.acquisition(setup).check(setup.objectives().len())
    }

    fn seeks_optimum(&self) -> bool {
        false
    }

    fn surrogate(&self, setup: &Setup) -> Arc<dyn Surrogate> {
        let model = setup.surrogate_for(Purpose::Regression);
        match self.criterion {
            Some(Criterion::Disagreement) => Arc::new(Committee::of(MEMBERS, model)),
            _ => model,
        }
    }

    fn acquisition(&self, setup: &Setup) -> Arc<dyn Acquisition> {
        let acquisition = match (self.criterion, &setup.surrogate) {
            (Some(Criterion::VarianceReduction), _) | (None, None) => {
                setup.acquisition_or(VarianceReduction)
            }
            _ => setup.acquisition_or(LargestVariance),
        };
        match self.density {
            0.0 => acquisition,
            power => Arc::new(DensityWeighted::new(acquisition, power)),
        }
    }

    fn propose(&self, round: &Round, memory: &mut Memory, batch: &mut Batch) -> Result<()> {
        textbook_step(self, round, memory, batch)
    }
}
