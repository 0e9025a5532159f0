use ndarray::{Array2, ArrayView2, ArrayViewMut2};

use super::{Hyperparameter, Kernel, Tuning};
use crate::numeric::linalg::product;
use crate::{Error, Result, Space};

/// (1 + (a − c)ᵀ(b − c)/ρ²)² over the axes that are not categorical, with ρ fitted as `reach`.
///
/// Its functions are quadratics. Added to another kernel it is a trend; multiplying one, it gives a
/// bowl whose shape changes from place to place.
#[derive(Clone, Debug, Default)]
pub struct Quadratic {
    centre: Option<Vec<f64>>,
}

impl Quadratic {
    /// The kernel about the coordinates `centre`, instead of the middle of the space.
    pub fn about(centre: &[f64]) -> Self {
        Self { centre: Some(centre.to_vec()) }
    }

    /// (x − c)/ρ.
    fn offsets(&self, tuning: Tuning, x: ArrayView2<f64>) -> Array2<f64> {
        let mut offsets = Array2::zeros(x.dim());
        for axis in tuning.space.ordered_axes() {
            let centre = self.centre.as_ref().map_or(0.5, |centre| centre[axis]);
            offsets.column_mut(axis).zip_mut_with(&x.column(axis), |offset, x| {
                *offset = (x - centre) / tuning.values[0]
            });
        }
        offsets
    }
}

impl Kernel for Quadratic {
    fn name(&self) -> String {
        "quadratic".into()
    }

    fn hyperparameters(&self, space: &Space) -> Result<Vec<Hyperparameter>> {
        if self.centre.as_ref().is_some_and(|centre| centre.len() != space.dimension()) {
            return Err(Error::component(
                self.name(),
                "needs a centre with one coordinate for each parameter",
            ));
        }
        let typical = 0.2 * (space.dimension() as f64).sqrt();
        Ok(vec![Hyperparameter::positive("reach", typical)])
    }

    fn hyperparameter_count(&self, _: &Space) -> usize {
        1
    }

    fn covariance(&self, tuning: Tuning, a: ArrayView2<f64>, b: ArrayView2<f64>) -> Array2<f64> {
        product(self.offsets(tuning, a).view(), self.offsets(tuning, b).t())
            .mapv_into(|inner| (1.0 + inner) * (1.0 + inner))
    }

    fn add_hyper_gradient(
        &self,
        tuning: Tuning,
        x: ArrayView2<f64>,
        weights: ArrayView2<f64>,
        gradient: &mut [f64],
    ) {
        let offsets = self.offsets(tuning, x);
        let per_log_reach =
            product(offsets.view(), offsets.t()).mapv_into(|inner| -4.0 * (1.0 + inner) * inner);
        gradient[0] += (per_log_reach * weights).sum() / tuning.values[0];
    }

    fn add_input_gradient(
        &self,
        tuning: Tuning,
        a: ArrayView2<f64>,
        b: ArrayView2<f64>,
        weights: ArrayView2<f64>,
        mut gradient: ArrayViewMut2<f64>,
    ) {
        let (a, b) = (self.offsets(tuning, a), self.offsets(tuning, b));
        let slopes = (product(a.view(), b.t()) + 1.0) * weights;
        gradient.scaled_add(2.0 / tuning.values[0], &product(slopes.view(), b.view()));
    }

    fn variances(&self, tuning: Tuning, x: ArrayView2<f64>) -> ndarray::Array1<f64> {
        self.offsets(tuning, x)
            .rows()
            .into_iter()
            .map(|offset| (1.0 + offset.dot(&offset)).powi(2))
            .collect()
    }
}
