use ndarray::{Array2, ArrayView2, ArrayViewMut2};

use super::{Hyperparameter, Kernel, Tuning};
use crate::{Dual, Result, Space};

/// A kernel that sees each range through a learnt warp (Snoek et al., 2014), for functions that change
/// faster at one end. Made by [`KernelExt::warped`](super::KernelExt::warped).
///
/// The warp is ln(1 + (eᵃ − 1) x)/a: the log scale of a quantity whose ends are a factor of eᵃ apart.
/// a is fitted as `skew.<parameter>`. At 0 nothing is warped, and below 0 the upper end is stretched.
///
/// ```
/// use bayesopt::kernel::{KernelExt, Stationary};
/// use bayesopt::ndarray::array;
/// use bayesopt::surrogate::{Data, GaussianProcess, Surrogate};
///
/// let space = bayesopt::Space::from_bounds([0.0..=4.0])?;
/// let (x, y) = (array![[0.0], [1.0], [2.0], [3.0], [4.0]], array![0.0, 1.0, 4.0, 9.0, 16.0]);
/// let data = Data::new(&space, x.view(), y.view())?;
/// let kernel = Stationary::matern52().warped();
/// let model = GaussianProcess::new(kernel).fit(&data)?;
/// assert!(model.fit().hyperparameters.contains_key("skew.x0"));
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct InputWarped<K>(pub(super) K);

fn warp(x: Dual, skew: Dual) -> Dual {
    bend(x, skew, skew.exp() - 1.0)
}

/// The warp, given eᵃ − 1. Beyond the bounds it goes on as a straight line.
#[inline(always)]
fn bend(x: Dual, skew: Dual, growth: Dual) -> Dual {
    let inside = x.max(0.0).min(1.0);
    if skew.value.abs() < 1e-4 {
        return x + 0.5 * skew * inside * (1.0 - inside);
    }
    let ratio = 1.0 + growth * inside;
    (ratio.ln() + (x - inside) * growth / ratio) / skew
}

/// The inner kernel's tuning, and each ordered axis with its skew.
fn split(tuning: Tuning<'_>) -> (Tuning<'_>, Vec<(usize, f64)>) {
    let axes: Vec<usize> = tuning.space.ordered_axes().collect();
    let (values, skews) = tuning.values.split_at(tuning.values.len() - axes.len());
    (Tuning { values, ..tuning }, axes.into_iter().zip(skews.iter().copied()).collect())
}

fn warp_all(x: ArrayView2<f64>, skews: &[(usize, f64)]) -> Array2<f64> {
    let mut warped = x.to_owned();
    for &(axis, skew) in skews {
        let growth = skew.exp_m1().into();
        warped.column_mut(axis).mapv_inplace(|x| bend(x.into(), skew.into(), growth).value);
    }
    warped
}

impl<K: Kernel> Kernel for InputWarped<K> {
    fn name(&self) -> String {
        format!("{} on warped inputs", self.0.name())
    }

    fn hyperparameters(&self, space: &Space) -> Result<Vec<Hyperparameter>> {
        let skew = |axis: usize| {
            let name = format!("skew.{}", space.axes()[axis].name());
            Hyperparameter::real(name, 0.0).prior(0.0, 2.0).bounds(-7.0, 7.0)
        };
        Ok(self
            .0
            .hyperparameters(space)?
            .into_iter()
            .chain(space.ordered_axes().map(skew))
            .collect())
    }

    fn hyperparameter_count(&self, space: &Space) -> usize {
        self.0.hyperparameter_count(space) + space.ordered_axes().count()
    }

    fn covariance(&self, tuning: Tuning, a: ArrayView2<f64>, b: ArrayView2<f64>) -> Array2<f64> {
        let (inner, skews) = split(tuning);
        self.0.covariance(inner, warp_all(a, &skews).view(), warp_all(b, &skews).view())
    }

    fn add_hyper_gradient(
        &self,
        tuning: Tuning,
        x: ArrayView2<f64>,
        weights: ArrayView2<f64>,
        gradient: &mut [f64],
    ) {
        let (inner, skews) = split(tuning);
        let (warped, mut pulls) = (warp_all(x, &skews), Array2::zeros(x.dim()));
        let (of_inner, of_skews) = gradient.split_at_mut(inner.values.len());
        self.0.add_hyper_gradient(inner, warped.view(), weights, of_inner);
        self.0.add_input_gradient(inner, warped.view(), warped.view(), weights, pulls.view_mut());
        for (&(axis, skew), slope) in skews.iter().zip(of_skews) {
            let moves = x.column(axis).mapv(|x| warp(x.into(), Dual::variable(skew)).slope);
            // A point enters the kernel as either argument, and by symmetry equally.
            *slope += 2.0 * pulls.column(axis).dot(&moves);
        }
    }

    fn add_input_gradient(
        &self,
        tuning: Tuning,
        a: ArrayView2<f64>,
        b: ArrayView2<f64>,
        weights: ArrayView2<f64>,
        mut gradient: ArrayViewMut2<f64>,
    ) {
        let ((inner, skews), mut pulls) = (split(tuning), Array2::zeros(a.dim()));
        let (from, to) = (warp_all(a, &skews), warp_all(b, &skews));
        self.0.add_input_gradient(inner, from.view(), to.view(), weights, pulls.view_mut());
        for (axis, skew) in skews {
            let stretch = a.column(axis).mapv(|x| warp(Dual::variable(x), skew.into()).slope);
            gradient.column_mut(axis).scaled_add(1.0, &(stretch * pulls.column(axis)));
        }
    }

    fn has_constant_variance(&self) -> bool {
        self.0.has_constant_variance()
    }
}
