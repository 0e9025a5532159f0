//! Imagined results, and what would be believed after them.
//!
//! For results at the points S, let L Lᵀ = Cov(S, S) + noise, and call l(x) = L⁻¹ Cov(S, x) the
//! *loadings* of x. A standard normal draw Z stands for one way they may come out, after which the
//! mean is μ(x) + Z · l(x) and the covariance is Cov(a, b) − l(a) · l(b).

use ndarray::{Array1, Array2, ArrayView2, Axis};
use rand::RngExt;

use crate::error::require_finite;
use crate::numeric::linalg::{Cholesky, product};
use crate::numeric::random::sobol;
use crate::numeric::vector::range;
use crate::numeric::{differences, normal};
use crate::search::{Course, Region};
use crate::surrogate::Model;
use crate::{Deadline, Error, Random, Result};

/// The least noise variance on the model's scale: below it lies only rounding error.
const LEAST_NOISE: f64 = 1e-12;
const CLIMBING_STEPS: usize = 12;

/// The variance of the noise on a new result.
pub(super) fn result_noise(model: &Model) -> f64 {
    model.posterior().noise_variance().max(LEAST_NOISE)
}

/// Evenly spread standard normal draws for `results` results, one draw a row. They come in pairs of
/// opposite sign, so their mean is exactly 0. With nothing to draw, there is one empty row.
pub(super) fn draws(count: usize, results: usize, random: &mut Random) -> Array2<f64> {
    let scramble = random.random();
    Array2::from_shape_fn((if results == 0 { 1 } else { count }, results), |(row, column)| {
        let drawn = normal::quantile(sobol(row / 2, column, scramble));
        if row % 2 == 0 { drawn } else { -drawn }
    })
}

pub(super) struct Fantasies {
    pub model: Model,
    /// S.
    pub points: Array2<f64>,
    /// L.
    pub root: Cholesky,
    /// Z, one draw a row.
    pub draws: Array2<f64>,
}

impl Fantasies {
    pub fn new(model: &Model, points: Array2<f64>, noise: f64, draws: Array2<f64>) -> Result<Self> {
        let mut covariance = covariance(model, points.view(), points.view())?;
        covariance.diag_mut().mapv_inplace(|variance| variance + noise.max(LEAST_NOISE));
        let root = Cholesky::with_jitter(&covariance, range(covariance.diag()).1.max(1.0))
            .ok_or_else(|| Error::Fit("the joint covariance is not positive definite".into()))?;
        Ok(Self { model: model.clone(), points, root, draws })
    }

    /// l(x) for each point, in rows.
    pub fn loadings(&self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        Ok(self.root.forward(covariance(&self.model, x, self.points.view())?))
    }

    /// The mean after each draw, in rows, at points that have these means and loadings now.
    pub fn shifted(&self, means: &Array1<f64>, loadings: &Array2<f64>) -> Array2<f64> {
        product(self.draws.view(), loadings.t()) + means
    }

    /// The mean at each point after each draw, one draw a row.
    pub fn means(&self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        Ok(self.shifted(&self.model.mean(x)?, &self.loadings(x)?))
    }

    /// Climbs the mean after draw k from row k of `starts`, along the region's continuous axes.
    pub fn peaks(
        &self,
        starts: ArrayView2<f64>,
        region: &Region,
        deadline: Deadline,
    ) -> Result<Vec<Vec<f64>>> {
        let typical_shift = range(&self.loadings(starts)?.mapv(f64::abs)).1;
        let Some(course) = Course::new(region, 1, 1e-4 * typical_shift) else {
            return Ok(starts.rows().into_iter().map(|x| x.to_vec()).collect());
        };
        let weights =
            self.root.backward(self.draws.slice(ndarray::s![..starts.nrows(), ..]).to_owned());
        let evaluate = |draws: &[usize], x: ArrayView2<f64>| {
            let (weights, at) = (weights.select(Axis(0), draws), self.points.view());
            let (now, slopes) = self.model.predict_with_gradients(x)?;
            let shifts = (covariance(&self.model, x, at)? * &weights).sum_axis(Axis(1));
            Ok((
                now.mean + shifts,
                slopes.mean + covariance_gradient(&self.model, x, at, &weights)?,
            ))
        };
        let ends = course.slide_each(starts, CLIMBING_STEPS, deadline, evaluate)?;
        Ok(ends.into_iter().map(|end| end.x).collect())
    }
}

/// The column of the largest entry in each row.
pub(super) fn winners(means: &Array2<f64>) -> Vec<usize> {
    let first_best = |best: (usize, f64), (index, &mean): (usize, &f64)| {
        if mean > best.1 { (index, mean) } else { best }
    };
    let rows = means.rows().into_iter();
    rows.map(|row| row.iter().enumerate().fold((0, f64::NEG_INFINITY), first_best).0).collect()
}

/// The posterior covariance, checked.
pub(super) fn covariance(
    model: &Model,
    a: ArrayView2<f64>,
    b: ArrayView2<f64>,
) -> Result<Array2<f64>> {
    let shape = (a.nrows(), b.nrows());
    if a.is_empty() || b.is_empty() {
        return Ok(Array2::zeros(shape));
    }
    checked(model, model.posterior().covariance(a, b)?, shape)
}

/// Σⱼ wᵢⱼ ∂Cov(aᵢ, bⱼ)/∂aᵢ in row i, by differences if the posterior has no such gradient.
pub(super) fn covariance_gradient(
    model: &Model,
    a: ArrayView2<f64>,
    b: ArrayView2<f64>,
    weights: &Array2<f64>,
) -> Result<Array2<f64>> {
    if weights.is_empty() {
        return Ok(Array2::zeros(a.dim()));
    }
    match model.posterior().covariance_gradient(a, b, weights.view()) {
        Err(Error::Unsupported(_)) => differences(a, model.data().space().ordered_axes(), |a| {
            Ok((covariance(model, a, b)? * weights).sum_axis(Axis(1)))
        }),
        given => checked(model, given?, a.dim()),
    }
}

fn checked(model: &Model, matrix: Array2<f64>, shape: (usize, usize)) -> Result<Array2<f64>> {
    let name = || model.posterior().name();
    if matrix.dim() != shape {
        return Err(Error::component(name(), "returned a matrix of the wrong shape"));
    }
    require_finite(&matrix, name).map(|()| matrix)
}
