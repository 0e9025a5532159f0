use ndarray::{Array2, ArrayView2, ArrayViewMut2};

use super::{Hyperparameter, Kernel, Tuning};
use crate::numeric::linalg::product;
use crate::{Result, Space};

/// c + (a − ½)ᵀ(b − ½) over the axes that are not categorical, with c fitted as `offset`.
///
/// Its functions are planes; those of its product with itself are quadratics.
#[derive(Clone, Copy, Debug, Default)]
pub struct Linear;

/// Offsets from the middle of the space, and 0 along categorical axes.
pub(crate) fn centred(space: &Space, x: ArrayView2<f64>) -> Array2<f64> {
    Array2::from_shape_fn(x.dim(), |(i, axis)| {
        if space.axes()[axis].is_categorical() { 0.0 } else { x[[i, axis]] - 0.5 }
    })
}

impl Kernel for Linear {
    fn name(&self) -> String {
        "linear".into()
    }

    fn hyperparameters(&self, _: &Space) -> Result<Vec<Hyperparameter>> {
        Ok(vec![Hyperparameter::positive("offset", 0.25)])
    }

    fn covariance(&self, tuning: Tuning, a: ArrayView2<f64>, b: ArrayView2<f64>) -> Array2<f64> {
        product(centred(tuning.space, a).view(), centred(tuning.space, b).t()) + tuning.values[0]
    }

    fn add_hyper_gradient(
        &self,
        _: Tuning,
        _: ArrayView2<f64>,
        weights: ArrayView2<f64>,
        gradient: &mut [f64],
    ) {
        gradient[0] += weights.sum();
    }

    fn add_input_gradient(
        &self,
        tuning: Tuning,
        _: ArrayView2<f64>,
        b: ArrayView2<f64>,
        weights: ArrayView2<f64>,
        mut gradient: ArrayViewMut2<f64>,
    ) {
        gradient += &product(weights, centred(tuning.space, b).view());
    }
}
