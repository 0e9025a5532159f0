//! Functions drawn from a posterior.

use std::f64::consts::TAU;
use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView2};
use rand::RngExt;

use super::exact::Exact;
use super::prior::Prior;
use crate::numeric::linalg::{Cholesky, product, stack};
use crate::numeric::random::gaussian;
use crate::numeric::vector::largest;
use crate::surrogate::{Data, Gradients, Posterior, Prediction};
use crate::{Error, Random, Result};

const FEATURES: usize = 512;

/// `count` joint draws of the function at `x`, one draw a row.
pub(in crate::surrogate) fn joint(
    posterior: &dyn Posterior,
    x: ArrayView2<f64>,
    count: usize,
    random: &mut Random,
) -> Result<Array2<f64>> {
    let covariance = posterior.covariance(x, x)?;
    let largest = covariance.diag().fold(1e-6, |largest: f64, &variance| largest.max(variance));
    let root = Cholesky::with_jitter(&covariance, largest)
        .ok_or_else(|| Error::Fit("the joint covariance is not positive definite".into()))?;
    let draws = Array2::from_shape_simple_fn((count, x.nrows()), || gaussian(random));
    Ok(product(draws.view(), root.lower().t()) + posterior.mean(x)?)
}

/// A draw from the prior as random Fourier features, Σ aᵢ cos(ωᵢᵀx + φᵢ).
struct Waves {
    frequencies: Array2<f64>,
    phases: Array1<f64>,
    heights: Array1<f64>,
}

impl Waves {
    fn angles(&self, x: ArrayView2<f64>) -> Array2<f64> {
        product(x, self.frequencies.t()) + &self.phases
    }

    fn values(&self, x: ArrayView2<f64>) -> Array1<f64> {
        self.angles(x).mapv_into(f64::cos).dot(&self.heights)
    }

    fn gradient(&self, x: ArrayView2<f64>) -> Array2<f64> {
        -product(
            (self.angles(x).mapv_into(f64::sin) * &self.heights).view(),
            self.frequencies.view(),
        )
    }
}

/// A prior draw, corrected by the posterior of what it gets wrong at the results (Matheron's rule).
struct Path {
    prior: Arc<Prior>,
    waves: Waves,
    centres: Array2<f64>,
    weights: Array1<f64>,
}

pub(super) fn fourier_path(posterior: &Exact, random: &mut Random) -> Result<Arc<dyn Posterior>> {
    let prior = posterior.prior.clone();
    let nuggets = posterior.nuggets.as_ref().ok_or(Error::Unsupported("sample paths"))?;
    let frequencies = prior.kernel.frequencies(prior.tuning(), FEATURES, random);
    let frequencies = frequencies
        .filter(|drawn| drawn.dim() == (FEATURES, posterior.x.ncols()))
        .ok_or(Error::Unsupported("sample paths"))?;
    let variance = prior.amplitude * prior.kernel.variances(prior.tuning(), posterior.x.view())[0];
    let waves = Waves {
        frequencies,
        phases: Array1::from_shape_simple_fn(FEATURES, || TAU * random.random::<f64>()),
        heights: Array1::from_shape_simple_fn(FEATURES, || {
            (2.0 * variance / FEATURES as f64).sqrt() * gaussian(random)
        }),
    };
    let noise = nuggets.mapv(|nugget| (prior.amplitude * nugget).sqrt() * gaussian(random));
    let weights = posterior
        .factor
        .solve((&posterior.residuals - waves.values(posterior.x.view()) - noise).view());
    Ok(Arc::new(Path { prior, waves, centres: posterior.x.clone(), weights }))
}

impl Posterior for Path {
    fn predict(&self, x: ArrayView2<f64>) -> Result<Prediction> {
        let mean =
            self.prior.expansion(x, self.centres.view(), &self.weights)? + self.waves.values(x);
        Ok(Prediction { mean, variance: Array1::zeros(x.nrows()) })
    }

    fn predict_with_gradients(&self, x: ArrayView2<f64>) -> Result<(Prediction, Gradients)> {
        let prediction = self.predict(x)?;
        let mean = self.prior.expansion_gradient(x, self.centres.view(), &self.weights)?
            + self.waves.gradient(x);
        Ok((prediction, Gradients { mean, variance: Array2::zeros(x.dim()) }))
    }
}

/// Points all over the space, and as many again between those and the best results.
pub(in crate::surrogate) fn support(data: &Data, random: &mut Random) -> Array2<f64> {
    const POINTS: usize = 256;
    let (space, best) = (data.space(), largest(&data.y().to_vec(), 4));
    let point = |index: usize| {
        let (anchor, reach) =
            (data.x().row(best[index / 2 % best.len()]).to_vec(), random.random::<f64>().powi(2));
        let reach = if index.is_multiple_of(2) { 1.0 } else { reach };
        let coordinate = |(axis, near): (&Arc<crate::Axis>, f64)| {
            let far = if axis.is_categorical() {
                (axis.bounds().1 + 1.0) * random.random::<f64>() - 0.5
            } else {
                random.random()
            };
            axis.snap(near + reach * (far - near))
        };
        space.axes().iter().zip(anchor).map(coordinate).collect::<Vec<_>>()
    };
    stack((0..POINTS).map(point), space.dimension())
}
