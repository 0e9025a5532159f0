//! Acquisitions for learning a function everywhere. Both weigh a point against a capped sample of
//! the region, so their cost does not grow with a pool.

use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis};

use super::{Acquisition, Beliefs, LargestVariance, ScoreKind, Weighted};
use crate::numeric::differences;
use crate::numeric::linalg::stack;
use crate::search::Score;
use crate::surrogate::Model;
use crate::{Error, Random, Result, Space};

const REFERENCES: usize = 512;
/// Keeps logarithms and ratios finite where nothing is left to learn.
const TINY: f64 = 1e-30;

fn references(beliefs: &Beliefs, random: &mut Random) -> Result<Array2<f64>> {
    let region = beliefs.region();
    Ok(stack(region.representatives(REFERENCES, random)?, region.space().dimension()))
}

/// The logarithm of the variance that a result at x would remove, on average over the region:
/// ln Eᵣ Cov(x, r)² / (σ²(x) + noise). With several objectives, the sum of their logarithms.
///
/// ```
/// use bayesopt::acquisition::VarianceReduction;
/// use bayesopt::{Optimizer, Space};
///
/// let builder = Optimizer::maximize(Space::from_bounds([0.0..=1.0])?);
/// let mut optimizer = builder.acquisition(VarianceReduction).build()?;
/// for (x, y) in [(0.0, 0.0), (0.1, 0.3), (0.2, 0.6), (0.4, 0.9), (1.0, 0.1)] {
///     optimizer.add([x], y)?;
/// }
/// // A result in the widest gap teaches most.
/// let scores = optimizer.scores([[0.7], [0.15]])?;
/// assert!(scores[0] > scores[1]);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct VarianceReduction;

impl Acquisition for VarianceReduction {
    fn kind(&self) -> ScoreKind {
        ScoreKind::Log
    }

    fn check(&self, _objectives: usize) -> Result<()> {
        Ok(())
    }

    fn screen(&self) -> Option<Arc<dyn Acquisition>> {
        Some(Arc::new(LargestVariance))
    }

    fn prepare(&self, beliefs: &Beliefs, random: &mut Random) -> Result<Box<dyn Score>> {
        let (models, references) = (beliefs.objectives().to_vec(), references(beliefs, random)?);
        Ok(Box::new(Reduction { models, references }))
    }
}

struct Reduction {
    models: Vec<Model>,
    references: Array2<f64>,
}

impl Reduction {
    /// The score at each point, and the derivative of ln Σᵣ Cov(x, r)² by each covariance.
    fn values(&self, model: &Model, x: ArrayView2<f64>) -> Result<(Array1<f64>, Array2<f64>)> {
        let covariances = model.posterior().covariance(x, self.references.view())?;
        if covariances.dim() != (x.nrows(), self.references.nrows()) {
            let name = model.posterior().name();
            return Err(Error::component(name, "returned a covariance of the wrong shape"));
        }
        let squares = covariances.map_axis(Axis(1), |row| row.dot(&row) + TINY * TINY);
        let spread = model.predict(x)?.variance + model.posterior().noise_variance() + TINY;
        let count = self.references.nrows().max(1) as f64;
        Ok(((&squares / spread / count).ln(), covariances * (2.0 / squares).insert_axis(Axis(1))))
    }

    fn gradients(
        &self,
        model: &Model,
        x: ArrayView2<f64>,
        weights: Array2<f64>,
    ) -> Result<Array2<f64>> {
        let posterior = model.posterior();
        match posterior.covariance_gradient(x, self.references.view(), weights.view()) {
            Err(Error::Unsupported(_)) => {
                differences(x, model.data().space().ordered_axes(), |x| {
                    Ok(self.values(model, x)?.0)
                })
            }
            of_squares => {
                let (at, slopes) = model.predict_with_gradients(x)?;
                let spread = at.variance + posterior.noise_variance() + TINY;
                Ok(of_squares? - slopes.variance / spread.insert_axis(Axis(1)))
            }
        }
    }
}

impl Score for Reduction {
    fn evaluate(
        &self,
        x: ArrayView2<f64>,
        mut gradients: Option<ArrayViewMut2<f64>>,
    ) -> Result<Array1<f64>> {
        let mut values = Array1::zeros(x.nrows());
        gradients.iter_mut().for_each(|gradients| gradients.fill(0.0));
        for model in &self.models {
            let (own, weights) = self.values(model, x)?;
            values += &own;
            if let Some(gradients) = &mut gradients {
                *gradients += &self.gradients(model, x, weights)?;
            }
        }
        Ok(values)
    }
}

/// Another acquisition, weighted by a power of the information density: the mean of
/// 1/(1 + distance) to the points of the region. It favours typical rows over outliers.
///
/// ```
/// use bayesopt::acquisition::{DensityWeighted, LargestVariance};
/// use bayesopt::{Optimizer, Space};
///
/// let builder = Optimizer::maximize(Space::from_bounds([0.0..=1.0])?);
/// let mut optimizer = builder.acquisition(DensityWeighted::new(LargestVariance, 50.0)).build()?;
/// for x in [0.2, 0.4, 0.6] {
///     optimizer.add([x], x)?;
/// }
/// // The edge is less known, but the middle is more typical.
/// let scores = optimizer.scores([[0.5], [1.0]])?;
/// assert!(scores[0] > scores[1]);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone)]
pub struct DensityWeighted {
    acquisition: Arc<dyn Acquisition>,
    power: f64,
}

impl DensityWeighted {
    /// `acquisition` times the density to this power.
    pub fn new(acquisition: impl Acquisition + 'static, power: f64) -> Self {
        Self { acquisition: Arc::new(acquisition), power }
    }
}

impl Acquisition for DensityWeighted {
    fn kind(&self) -> ScoreKind {
        ScoreKind::Log
    }

    fn check(&self, objectives: usize) -> Result<()> {
        if !(0.0..1e100).contains(&self.power) {
            let reason =
                format!("needs a power that is finite and not negative, not {}", self.power);
            return Err(Error::component(self.name(), reason));
        }
        self.acquisition.check(objectives)
    }

    fn handles_pending(&self) -> bool {
        self.acquisition.handles_pending()
    }

    fn screen(&self) -> Option<Arc<dyn Acquisition>> {
        Some(self.acquisition.screen().unwrap_or_else(|| self.acquisition.clone()))
    }

    fn prepare(&self, beliefs: &Beliefs, random: &mut Random) -> Result<Box<dyn Score>> {
        let (space, references) = (beliefs.region().space().clone(), references(beliefs, random)?);
        let density = Density { space, references, power: self.power };
        Ok(Box::new(Weighted::plain(&self.acquisition, beliefs, random)?.times(density)))
    }
}

/// The logarithm of a power of the information density.
struct Density {
    space: Space,
    references: Array2<f64>,
    power: f64,
}

impl Density {
    fn values(&self, x: ArrayView2<f64>) -> Array1<f64> {
        x.map_axis(Axis(1), |point| {
            let similarity = |other| 1.0 / (1.0 + self.space.squared_distance(point, other).sqrt());
            let similarities = self.references.map_axis(Axis(1), similarity);
            self.power * similarities.mean().unwrap_or(1.0).ln()
        })
    }
}

impl Score for Density {
    fn evaluate(
        &self,
        x: ArrayView2<f64>,
        gradients: Option<ArrayViewMut2<f64>>,
    ) -> Result<Array1<f64>> {
        if let Some(mut gradients) = gradients {
            gradients.assign(&differences(x, self.space.ordered_axes(), |x| Ok(self.values(x)))?);
        }
        Ok(self.values(x))
    }
}
