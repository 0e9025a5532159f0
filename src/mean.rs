//! Prior means: what the function is expected to be where there are no results.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2};

use crate::Space;
use crate::error::type_label;

/// A known function plus a weighted sum of terms. The model finds the weights by least squares.
pub trait Mean: Send + Sync {
    /// What errors and reports call it.
    fn name(&self) -> String {
        type_label::<Self>()
    }

    /// The known part at a point, both in the user's units. A category is given as its index.
    fn known(&self, _point: &[f64]) -> Option<f64> {
        None
    }

    /// The names of the fitted terms.
    fn term_names(&self, _space: &Space) -> Vec<String> {
        Vec::new()
    }

    /// The value of each term, in a row for each row of coordinates.
    fn terms(&self, _space: &Space, x: ArrayView2<f64>) -> Array2<f64> {
        Array2::zeros((x.nrows(), 0))
    }

    /// Whether it is the same everywhere, which saves differentiating it.
    fn is_flat(&self) -> bool {
        false
    }
}

/// Zero on the model's scale: the average result, unless the data are unscaled.
#[derive(Clone, Copy, Debug, Default)]
pub struct Zero;

impl Mean for Zero {
    fn is_flat(&self) -> bool {
        true
    }
}

/// A constant, fitted as `mean`. Unlike the average, it is not drawn to where results cluster.
#[derive(Clone, Copy, Debug, Default)]
pub struct Constant;

impl Mean for Constant {
    fn term_names(&self, _: &Space) -> Vec<String> {
        vec!["mean".into()]
    }

    fn terms(&self, _: &Space, x: ArrayView2<f64>) -> Array2<f64> {
        Array2::ones((x.nrows(), 1))
    }

    fn is_flat(&self) -> bool {
        true
    }
}

/// A plane, fitted as `mean` and a `slope.<parameter>` for each axis. Categories get no slope.
#[derive(Clone, Copy, Debug, Default)]
pub struct Linear;

impl Mean for Linear {
    fn term_names(&self, space: &Space) -> Vec<String> {
        let slopes = space.axes().iter().map(|axis| format!("slope.{}", axis.name()));
        std::iter::once("mean".into()).chain(slopes).collect()
    }

    fn terms(&self, space: &Space, x: ArrayView2<f64>) -> Array2<f64> {
        Array2::from_shape_fn((x.nrows(), x.ncols() + 1), |(i, term)| match term.checked_sub(1) {
            None => 1.0,
            Some(axis) if space.axes()[axis].is_categorical() => 0.0,
            Some(axis) => 2.0 * x[[i, axis]] - 1.0,
        })
    }
}

/// The user's own model of the outcome, in the user's units. The surrogate learns what it leaves.
///
/// ```
/// let physics = bayesopt::mean::Function(|x: &[f64]| 3.0 * x[0] * x[1]);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Function<F>(pub F);

impl<F: Fn(&[f64]) -> f64 + Send + Sync> Mean for Function<F> {
    fn name(&self) -> String {
        "mean function".into()
    }

    fn known(&self, point: &[f64]) -> Option<f64> {
        Some(self.0(point))
    }
}

impl<M: Mean + ?Sized> Mean for Arc<M> {
    fn name(&self) -> String {
        (**self).name()
    }

    fn known(&self, point: &[f64]) -> Option<f64> {
        (**self).known(point)
    }

    fn term_names(&self, space: &Space) -> Vec<String> {
        (**self).term_names(space)
    }

    fn terms(&self, space: &Space, x: ArrayView2<f64>) -> Array2<f64> {
        (**self).terms(space, x)
    }

    fn is_flat(&self) -> bool {
        (**self).is_flat()
    }
}
