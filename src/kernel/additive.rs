use ndarray::{Array2, ArrayView2, ArrayViewMut2, s};

use super::{Hyperparameter, Kernel, Stationary, Tuning};
use crate::{Result, Space};

/// The mean of one kernel on each axis alone: a function whose parameters do not interact.
///
/// Every result then tells it something about every axis, however many there are.
#[derive(Clone)]
pub struct Additive(pub Stationary);

impl Additive {
    /// Calls `work` with each axis and the tuning of its term.
    fn each_term(&self, tuning: Tuning, mut work: impl FnMut(usize, Tuning)) {
        let per_term = tuning.values.len() / tuning.space.dimension();
        for (axis, values) in tuning.values.chunks(per_term).enumerate() {
            work(axis, Tuning { space: &tuning.space.select(&[axis]), values });
        }
    }
}

fn along(x: ArrayView2<'_, f64>, axis: usize) -> ArrayView2<'_, f64> {
    x.slice_move(s![.., axis..=axis])
}

impl Kernel for Additive {
    fn name(&self) -> String {
        format!("additive {}", self.0.name())
    }

    fn hyperparameters(&self, space: &Space) -> Result<Vec<Hyperparameter>> {
        let mut all = Vec::new();
        for (index, axis) in space.axes().iter().enumerate() {
            for mut each in self.0.hyperparameters(&space.select(&[index]))? {
                each.name = format!(
                    "additive_{}.{}",
                    each.name.split('.').next().unwrap_or_default(),
                    axis.name()
                );
                all.push(each);
            }
        }
        Ok(all)
    }

    fn hyperparameter_count(&self, space: &Space) -> usize {
        space.dimension() * self.0.hyperparameter_count(&space.select(&[0]))
    }

    fn covariance(&self, tuning: Tuning, a: ArrayView2<f64>, b: ArrayView2<f64>) -> Array2<f64> {
        let (mut mean, share) = (Array2::zeros((a.nrows(), b.nrows())), 1.0 / a.ncols() as f64);
        self.each_term(tuning, |axis, term| {
            mean.scaled_add(share, &self.0.covariance(term, along(a, axis), along(b, axis)))
        });
        mean
    }

    fn add_hyper_gradient(
        &self,
        tuning: Tuning,
        x: ArrayView2<f64>,
        weights: ArrayView2<f64>,
        gradient: &mut [f64],
    ) {
        let weights = &weights / x.ncols() as f64;
        self.each_term(tuning, |axis, term| {
            let own = &mut gradient[axis * term.values.len()..][..term.values.len()];
            self.0.add_hyper_gradient(term, along(x, axis), weights.view(), own);
        });
    }

    fn add_input_gradient(
        &self,
        tuning: Tuning,
        a: ArrayView2<f64>,
        b: ArrayView2<f64>,
        weights: ArrayView2<f64>,
        mut gradient: ArrayViewMut2<f64>,
    ) {
        let weights = &weights / a.ncols() as f64;
        self.each_term(tuning, |axis, term| {
            self.0.add_input_gradient(
                term,
                along(a, axis),
                along(b, axis),
                weights.view(),
                gradient.slice_mut(s![.., axis..=axis]),
            );
        });
    }

    fn has_constant_variance(&self) -> bool {
        true
    }
}
