//! Kernels: how alike the function is expected to be at two points.
//!
//! Most new kernels are one formula, given to [`Stationary::new`] or [`Pairwise::new`]. Kernels
//! combine through [`KernelExt`].

mod additive;
mod compose;
mod correlated;
mod families;
mod hyperparameter;
mod input_warp;
mod linear;
mod main_effects;
mod metric;
mod pairwise;
mod profile;
mod stationary;

use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut2, Axis};

pub use additive::Additive;
pub use compose::{KernelExt, Product, Restricted, Sum};
pub use correlated::Correlated;
pub use hyperparameter::Hyperparameter;
pub use input_warp::InputWarped;
pub use linear::Linear;
pub use main_effects::MainEffects;
pub use metric::Metric;
pub use pairwise::Pairwise;
pub use stationary::Stationary;

use crate::error::type_label;
use crate::{Random, Result, Space};

/// What a kernel is evaluated under.
/// [`Kernel`] has an example.
#[derive(Clone, Copy, Debug)]
pub struct Tuning<'a> {
    /// The space that the coordinates belong to, which also gives them in the user's units.
    pub space: &'a Space,
    /// One value for each of [`Kernel::hyperparameters`], in order.
    pub values: &'a [f64],
}

/// A covariance function k(a, b). The model supplies the overall amplitude and the noise.
///
/// Points come in blocks, one row of coordinates for each. Gradients are contractions with a matrix
/// of weights, so that no derivative matrix is ever stored.
///
/// ```
/// use bayesopt::kernel::{Kernel, Stationary, Tuning};
///
/// let (kernel, space) = (Stationary::matern52(), bayesopt::Space::from_bounds([0.0..=1.0])?);
/// let values = Vec::from_iter(kernel.hyperparameters(&space)?.iter().map(|each| each.start()));
/// let x = bayesopt::ndarray::array![[0.0], [0.1], [0.9]];
/// let alike = kernel.covariance(Tuning { space: &space, values: &values }, x.view(), x.view());
/// assert!(alike[[0, 1]] > alike[[0, 2]]);
/// # Ok::<(), bayesopt::Error>(())
/// ```
pub trait Kernel: Send + Sync {
    /// What errors and reports call it.
    fn name(&self) -> String {
        type_label::<Self>()
    }

    /// What is to be fitted in `space`, or why the kernel cannot work there.
    ///
    /// # Errors
    /// If its settings do not suit the space.
    fn hyperparameters(&self, space: &Space) -> Result<Vec<Hyperparameter>>;

    /// How many hyperparameters there are. Sums and products ask at every call, so make it cheap.
    fn hyperparameter_count(&self, space: &Space) -> usize {
        self.hyperparameters(space).map_or(0, |all| all.len())
    }

    /// The matrix k(aᵢ, bⱼ).
    fn covariance(&self, tuning: Tuning, a: ArrayView2<f64>, b: ArrayView2<f64>) -> Array2<f64>;

    /// Adds Σᵢⱼ wᵢⱼ ∂k(xᵢ, xⱼ)/∂θ to `gradient`, for each hyperparameter θ. The weights are symmetric.
    fn add_hyper_gradient(
        &self,
        tuning: Tuning,
        x: ArrayView2<f64>,
        weights: ArrayView2<f64>,
        gradient: &mut [f64],
    );

    /// Adds Σⱼ wᵢⱼ ∂k(aᵢ, bⱼ)/∂aᵢ to row i of `gradient`. Categorical axes get nothing.
    fn add_input_gradient(
        &self,
        tuning: Tuning,
        a: ArrayView2<f64>,
        b: ArrayView2<f64>,
        weights: ArrayView2<f64>,
        gradient: ArrayViewMut2<f64>,
    );

    /// Whether k(x, x) is the same everywhere, which saves computing it at each point.
    fn has_constant_variance(&self) -> bool {
        false
    }

    /// k(xᵢ, xᵢ) for each point.
    fn variances(&self, tuning: Tuning, x: ArrayView2<f64>) -> Array1<f64> {
        let at = |point: ArrayView1<f64>| {
            let point = point.insert_axis(Axis(0));
            self.covariance(tuning, point, point).sum()
        };
        if self.has_constant_variance() && x.nrows() > 0 {
            Array1::from_elem(x.nrows(), at(x.row(0)))
        } else {
            x.rows().into_iter().map(at).collect()
        }
    }

    /// `count` rows ω drawn from the spectral density, so that k(a, b) ∝ E cos ωᵀ(a − b).
    /// Without them, functions are sampled jointly on a finite set.
    fn frequencies(
        &self,
        _tuning: Tuning,
        _count: usize,
        _random: &mut Random,
    ) -> Option<Array2<f64>> {
        None
    }
}

/// Adds ∂k(xᵢ, xᵢ)/∂xᵢ to row i of `gradient`.
pub(crate) fn add_variance_gradient(
    kernel: &dyn Kernel,
    tuning: Tuning,
    x: ArrayView2<f64>,
    mut gradient: ArrayViewMut2<f64>,
) {
    if !kernel.has_constant_variance() {
        let both_arguments = ndarray::aview2(&[[2.0]]);
        for (point, row) in
            x.axis_chunks_iter(Axis(0), 1).zip(gradient.axis_chunks_iter_mut(Axis(0), 1))
        {
            kernel.add_input_gradient(tuning, point, point, both_arguments, row);
        }
    }
}

impl<K: Kernel + ?Sized> Kernel for Arc<K> {
    fn name(&self) -> String {
        (**self).name()
    }

    fn hyperparameters(&self, space: &Space) -> Result<Vec<Hyperparameter>> {
        (**self).hyperparameters(space)
    }

    fn hyperparameter_count(&self, space: &Space) -> usize {
        (**self).hyperparameter_count(space)
    }

    fn covariance(&self, tuning: Tuning, a: ArrayView2<f64>, b: ArrayView2<f64>) -> Array2<f64> {
        (**self).covariance(tuning, a, b)
    }

    fn add_hyper_gradient(
        &self,
        tuning: Tuning,
        x: ArrayView2<f64>,
        weights: ArrayView2<f64>,
        gradient: &mut [f64],
    ) {
        (**self).add_hyper_gradient(tuning, x, weights, gradient);
    }

    fn add_input_gradient(
        &self,
        tuning: Tuning,
        a: ArrayView2<f64>,
        b: ArrayView2<f64>,
        weights: ArrayView2<f64>,
        gradient: ArrayViewMut2<f64>,
    ) {
        (**self).add_input_gradient(tuning, a, b, weights, gradient);
    }

    fn has_constant_variance(&self) -> bool {
        (**self).has_constant_variance()
    }

    fn variances(&self, tuning: Tuning, x: ArrayView2<f64>) -> Array1<f64> {
        (**self).variances(tuning, x)
    }

    fn frequencies(
        &self,
        tuning: Tuning,
        count: usize,
        random: &mut Random,
    ) -> Option<Array2<f64>> {
        (**self).frequencies(tuning, count, random)
    }
}
