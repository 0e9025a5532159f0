//! A Gaussian process before it has seen results.

use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView2, Axis, concatenate};

use crate::error::require_finite;
use crate::kernel::{Kernel, Tuning};
use crate::mean::{Bowl, Mean};
use crate::numeric::differences;
use crate::numeric::linalg::stack;
use crate::surrogate::Scale;
use crate::{Error, Result, Space};

/// f ~ GP(m, s² k), with every hyperparameter settled.
#[derive(Clone)]
pub(in crate::surrogate) struct Prior {
    pub space: Space,
    pub scale: Scale,
    pub kernel: Arc<dyn Kernel>,
    pub kernel_values: Vec<f64>,
    pub mean: Arc<dyn Mean>,
    pub coefficients: Array1<f64>,
    /// s².
    pub amplitude: f64,
    /// The variance of the noise on a new result.
    pub noise: f64,
}

impl Prior {
    pub fn tuning(&self) -> Tuning<'_> {
        Tuning { space: &self.space, values: &self.kernel_values }
    }

    /// k(a, b), without the amplitude.
    pub fn correlation(&self, a: ArrayView2<f64>, b: ArrayView2<f64>) -> Result<Array2<f64>> {
        self.require_points(a)?;
        self.require_points(b)?;
        checked_covariance(&*self.kernel, self.tuning(), a, b)
    }

    /// Σⱼ wᵢⱼ ∂k(aᵢ, bⱼ)/∂aᵢ, without the amplitude.
    pub fn correlation_gradient(
        &self,
        a: ArrayView2<f64>,
        b: ArrayView2<f64>,
        weights: ArrayView2<f64>,
    ) -> Result<Array2<f64>> {
        let mut gradient = Array2::zeros(a.dim());
        self.kernel.add_input_gradient(self.tuning(), a, b, weights, gradient.view_mut());
        require_finite(&gradient, || self.kernel.name())?;
        Ok(gradient)
    }

    pub fn mean(&self, x: ArrayView2<f64>) -> Result<Array1<f64>> {
        let (known, terms) =
            mean_parts(&*self.mean, &self.space, &self.scale, x, self.coefficients.len())?;
        Ok(known + terms.dot(&self.coefficients))
    }

    /// m(x) + k(x, centres) weights.
    pub fn expansion(
        &self,
        x: ArrayView2<f64>,
        centres: ArrayView2<f64>,
        weights: &Array1<f64>,
    ) -> Result<Array1<f64>> {
        Ok(self.correlation(x, centres)?.dot(weights) + self.mean(x)?)
    }

    pub fn expansion_gradient(
        &self,
        x: ArrayView2<f64>,
        centres: ArrayView2<f64>,
        weights: &Array1<f64>,
    ) -> Result<Array2<f64>> {
        let repeated = stack(std::iter::repeat_n(&weights.to_vec(), x.nrows()), weights.len());
        Ok(self.mean_gradient(x)? + self.correlation_gradient(x, centres, repeated.view())?)
    }

    fn mean_gradient(&self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        if let Some(gradient) = self.mean.gradient(&self.space, x, &self.coefficients.to_vec()) {
            let fault =
                || Error::component(self.mean.name(), "returned a gradient of the wrong shape");
            return if gradient.dim() == x.dim() { Ok(gradient) } else { Err(fault()) };
        }
        // The user's function may not exist beyond the bounds, so the differences stay within them.
        let axes: Vec<usize> = self.space.ordered_axes().filter(|_| !self.mean.is_flat()).collect();
        let mut inside = x.to_owned();
        for &axis in &axes {
            inside.column_mut(axis).mapv_inplace(|x| {
                if (0.0..=1.0).contains(&x) { x.clamp(2e-6, 1.0 - 2e-6) } else { x }
            });
        }
        differences(inside.view(), axes, |x| self.mean(x))
    }

    fn require_points(&self, x: ArrayView2<f64>) -> Result<()> {
        if x.ncols() == self.space.dimension() {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "the points have {} coordinates for {} parameters",
            x.ncols(),
            self.space.dimension()
        )))
    }
}

pub(crate) fn checked_covariance(
    kernel: &dyn Kernel,
    tuning: Tuning,
    a: ArrayView2<f64>,
    b: ArrayView2<f64>,
) -> Result<Array2<f64>> {
    let matrix = kernel.covariance(tuning, a, b);
    if matrix.dim() != (a.nrows(), b.nrows()) {
        return Err(Error::component(kernel.name(), "returned a matrix of the wrong shape"));
    }
    require_finite(&matrix, || kernel.name())?;
    Ok(matrix)
}

/// A mean's known part on the model's scale, and its `term_count` fitted terms.
pub(super) fn mean_parts(
    mean: &dyn Mean,
    space: &Space,
    scale: &Scale,
    x: ArrayView2<f64>,
    term_count: usize,
) -> Result<(Array1<f64>, Array2<f64>)> {
    let known_at = |point| mean.known(&space.to_numbers(point));
    // A mean with no known part at one point has none anywhere.
    let known: Option<Array1<f64>> = x.rows().into_iter().map(known_at).collect();
    let mut terms = mean.terms(space, x);
    if mean.has_terms_in_user_units() {
        // A warp stretches a small change by its slope at the value that is changed.
        let sign = if scale.is_increasing() { 1.0 } else { -1.0 };
        for (index, mut row) in terms.rows_mut().into_iter().enumerate() {
            let value = known.as_ref().and_then(|known| known.get(index).copied());
            row *= sign * scale.stretch(value.unwrap_or_else(|| scale.to_user(0.0)));
        }
    }
    let known = known.map_or_else(
        || Array1::zeros(x.nrows()),
        |known| known.mapv_into(|value| scale.to_model(value)),
    );
    if mean.is_doubted() && terms.nrows() == x.nrows() {
        terms = concatenate![Axis(1), Bowl.terms(space, x), terms, (-&known).insert_axis(Axis(1))];
    }
    if terms.dim() != (x.nrows(), term_count) {
        return Err(Error::component(mean.name(), "returned terms of the wrong shape"));
    }
    require_finite(known.iter().chain(&terms), || mean.name())?;
    Ok((known, terms))
}
