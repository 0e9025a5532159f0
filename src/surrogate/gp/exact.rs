//! The posterior of a Gaussian process.
//!
//! With C = k(X, X) + diag(nuggets) = L Lᵀ and α = C⁻¹(y − m(X)):
//! μ(x) = m(x) + k(x, X) α, and Cov(a, b) = s² (k(a, b) − k(a, X) C⁻¹ k(X, b)).

use std::sync::{Arc, Mutex, PoisonError};

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, concatenate};

use super::evidence::NUGGET_FLOOR;
use super::prior::Prior;
use super::sampling;
use crate::error::require_finite;
use crate::kernel::add_variance_gradient;
use crate::numeric::linalg::{Cholesky, in_rows, product};
use crate::surrogate::{Gradients, Posterior, Prediction};
use crate::{Error, Random, Result};

/// The least share of the prior variance that is left anywhere: below it lies only rounding error.
const VARIANCE_FLOOR: f64 = 1e-15;

pub(super) struct Exact {
    pub prior: Arc<Prior>,
    pub x: Array2<f64>,
    /// Absent where the results only sum up others, and their noise is correlated.
    pub nuggets: Option<Array1<f64>>,
    pub factor: Cholesky,
    /// y − m(X).
    pub residuals: Array1<f64>,
    /// α.
    pub weights: Array1<f64>,
    pub kept: Mutex<Option<Arc<Whitened>>>,
}

/// Points that covariances were last taken with. A search asks about the same ones at every step.
pub(super) struct Whitened {
    points: Array2<f64>,
    rows: Array2<f64>,
}

impl Exact {
    /// L⁻¹ k(X, x) for each point, in rows.
    fn whitened(&self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        Ok(self.factor.forward(self.prior.correlation(x, self.x.view())?))
    }

    fn kept_whitened(&self, x: ArrayView2<f64>) -> Result<Arc<Whitened>> {
        let kept = || self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(same) = kept().clone().filter(|last| last.points == x) {
            return Ok(same);
        }
        let new = Arc::new(Whitened { points: x.to_owned(), rows: self.whitened(x)? });
        *kept() = Some(new.clone());
        Ok(new)
    }

    fn predict_keeping_whitened(&self, x: ArrayView2<f64>) -> Result<(Prediction, Array2<f64>)> {
        let cross = self.prior.correlation(x, self.x.view())?;
        let mean = self.prior.mean(x)? + cross.dot(&self.weights);
        let whitened = self.factor.forward(cross);
        let mut variance = self.prior.kernel.variances(self.prior.tuning(), x);
        require_finite(&variance, || self.name())?;
        for (variance, row) in variance.iter_mut().zip(whitened.rows()) {
            *variance = self.prior.amplitude
                * (*variance - row.dot(&row)).max(VARIANCE_FLOOR * variance.abs());
        }
        Ok((Prediction { mean, variance }, whitened))
    }
}

impl Posterior for Exact {
    fn name(&self) -> String {
        self.prior.kernel.name()
    }

    fn predict(&self, x: ArrayView2<f64>) -> Result<Prediction> {
        Ok(self.predict_keeping_whitened(x)?.0)
    }

    fn mean(&self, x: ArrayView2<f64>) -> Result<Array1<f64>> {
        self.prior.expansion(x, self.x.view(), &self.weights)
    }

    fn noise_variance(&self) -> f64 {
        self.prior.noise
    }

    fn predict_with_gradients(&self, x: ArrayView2<f64>) -> Result<(Prediction, Gradients)> {
        let (prediction, whitened) = self.predict_keeping_whitened(x)?;
        let solved = self.factor.backward(whitened);
        let mut variance =
            -2.0 * self.prior.correlation_gradient(x, self.x.view(), solved.view())?;
        add_variance_gradient(&*self.prior.kernel, self.prior.tuning(), x, variance.view_mut());
        let mean = self.prior.expansion_gradient(x, self.x.view(), &self.weights)?;
        Ok((prediction, Gradients { mean, variance: variance * self.prior.amplitude }))
    }

    fn covariance(&self, a: ArrayView2<f64>, b: ArrayView2<f64>) -> Result<Array2<f64>> {
        let explained = product(self.whitened(a)?.view(), self.kept_whitened(b)?.rows.t());
        Ok((self.prior.correlation(a, b)? - explained) * self.prior.amplitude)
    }

    fn covariance_gradient(
        &self,
        a: ArrayView2<f64>,
        b: ArrayView2<f64>,
        weights: ArrayView2<f64>,
    ) -> Result<Array2<f64>> {
        if weights.dim() != (a.nrows(), b.nrows()) || a.ncols() != b.ncols() {
            return Err(Error::invalid(
                "the weights need a row for each point of `a` and a column for each of `b`",
            ));
        }
        let solved = self.factor.backward(product(weights, self.kept_whitened(b)?.rows.view()));
        let explained = self.prior.correlation_gradient(a, self.x.view(), solved.view())?;
        Ok((self.prior.correlation_gradient(a, b, weights)? - explained) * self.prior.amplitude)
    }

    /// Appends to the Cholesky factor, at O(n²) for each new result.
    fn condition(
        &self,
        x: ArrayView2<f64>,
        y: ArrayView1<f64>,
        noise: f64,
    ) -> Result<Arc<dyn Posterior>> {
        if x.nrows() != y.len() || !(y.sum() + noise.sqrt()).is_finite() {
            return Err(Error::invalid(
                "conditioning needs one finite value for each point, and noise that is not negative",
            ));
        }
        let (cross, own) = (self.whitened(x)?, self.prior.correlation(x, x)?);
        let variance = own.diag().mean().unwrap_or(1.0);
        let nuggets =
            Array1::from_elem(y.len(), NUGGET_FLOOR * variance + noise / self.prior.amplitude);
        let left = own - product(cross.view(), cross.t()) + Array2::from_diag(&nuggets);
        let corner = Cholesky::with_jitter(&left, variance).ok_or_else(|| {
            Error::Fit(format!("`{}` is not positive definite on the new points", self.name()))
        })?;
        let factor = self.factor.extended(cross.view(), &corner);
        let residuals = concatenate![Axis(0), self.residuals, &y - &self.prior.mean(x)?];
        Ok(Arc::new(Self {
            prior: self.prior.clone(),
            x: in_rows(concatenate![Axis(0), self.x, x]),
            nuggets: self.nuggets.as_ref().map(|old| concatenate![Axis(0), *old, nuggets]),
            weights: factor.solve(residuals.view()),
            factor,
            residuals,
            kept: Mutex::default(),
        }))
    }

    fn sample_path(&self, random: &mut Random) -> Result<Arc<dyn Posterior>> {
        sampling::fourier_path(self, random)
    }

    fn leave_one_out(&self) -> Result<Prediction> {
        self.nuggets.as_ref().ok_or(Error::Unsupported("leave-one-out predictions"))?;
        let precision = self.factor.inverse().diag().to_owned();
        let mean = self.prior.mean(self.x.view())? + &self.residuals - &self.weights / &precision;
        Ok(Prediction { mean, variance: self.prior.amplitude / precision })
    }
}
