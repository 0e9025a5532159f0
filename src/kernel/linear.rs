use ndarray::{Array2, ArrayView2, ArrayViewMut2};

use super::{Hyperparameter, Kernel, Tuning};
use crate::numeric::linalg::product;
use crate::{Result, Space};

/// c + (a − ½)ᵀ(b − ½) over the axes that are not categorical, with c fitted as `offset`.
///
/// Its functions are planes; those of its product with itself are quadratics.
///
/// ```
/// use bayesopt::kernel::{KernelExt, Linear};
/// use bayesopt::ndarray::array;
/// use bayesopt::surrogate::{Data, GaussianProcess, Surrogate};
///
/// let space = bayesopt::Space::from_bounds([0.0..=4.0])?;
/// let (x, y) = (array![[0.0], [1.0], [2.0], [3.0], [4.0]], array![0.0, 1.0, 4.0, 9.0, 16.0]);
/// let data = Data::new(&space, x.view(), y.view())?;
/// let kernel = Linear.times(Linear);
/// let model = GaussianProcess::new(kernel).fit(&data)?;
/// assert!((model.estimate([[2.5]])?.mean[0] - 6.25).abs() < 0.1);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Linear;

impl Kernel for Linear {
    fn name(&self) -> String {
        "linear".into()
    }

    fn hyperparameters(&self, _: &Space) -> Result<Vec<Hyperparameter>> {
        Ok(vec![Hyperparameter::positive("offset", 0.25)])
    }

    fn covariance(&self, tuning: Tuning, a: ArrayView2<f64>, b: ArrayView2<f64>) -> Array2<f64> {
        product(tuning.space.centred(a).view(), tuning.space.centred(b).t()) + tuning.values[0]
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
        gradient += &product(weights, tuning.space.centred(b).view());
    }
}
