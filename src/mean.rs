//! Prior means: what the function is expected to be where there are no results.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2};

use crate::Space;
use crate::error::type_label;

/// A known function plus a weighted sum of terms. The model finds the weights by least squares.
///
/// ```
/// use bayesopt::ndarray::array;
/// use bayesopt::surrogate::{Data, GaussianProcess, Surrogate};
///
/// struct Square;
///
/// impl bayesopt::mean::Mean for Square {
///     fn known(&self, point: &[f64]) -> Option<f64> {
///         Some(point[0].powi(2))
///     }
/// }
///
/// let space = bayesopt::Space::from_bounds([0.0..=4.0])?;
/// let (x, y) = (array![[0.0], [1.0], [2.0], [3.0], [4.0]], array![0.0, 1.0, 4.0, 9.0, 16.0]);
/// let data = Data::new(&space, x.view(), y.view())?;
/// let model = GaussianProcess::default().mean(Square).fit(&data)?;
/// assert!((model.estimate([[2.5]])?.mean[0] - 6.25).abs() < 0.01);
/// # Ok::<(), bayesopt::Error>(())
/// ```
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

    /// Whether the terms are in the outcome's units, rather than about 1 in size.
    fn has_terms_in_user_units(&self) -> bool {
        false
    }

    /// Whether the known part may be wrong. The model then also fits a [`Bowl`] and a `discount`, where
    /// 0 takes the known part as it is and 1 ignores it.
    fn is_doubted(&self) -> bool {
        false
    }

    /// The gradient of the whole mean on the model's scale at each row, given the terms' `weights`. Without it, differences are taken.
    fn gradient(
        &self,
        _space: &Space,
        _x: ArrayView2<f64>,
        _weights: &[f64],
    ) -> Option<Array2<f64>> {
        None
    }

    /// Whether it is the same everywhere, which saves differentiating it.
    fn is_flat(&self) -> bool {
        false
    }
}

/// Zero on the model's scale: the average result, unless the data are unscaled.
///
/// ```
/// use bayesopt::mean::{Mean, Zero};
///
/// let terms = Zero.term_names(&bayesopt::Space::from_bounds([0.0..=1.0])?);
/// assert!(terms.is_empty());
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Zero;

impl Mean for Zero {
    fn is_flat(&self) -> bool {
        true
    }
}

/// A constant, fitted as `mean`. Unlike the average, it is not drawn to where results cluster.
///
/// ```
/// use bayesopt::mean::{Constant, Mean};
///
/// let terms = Constant.term_names(&bayesopt::Space::from_bounds([0.0..=1.0])?);
/// assert_eq!(terms, ["mean"]);
/// # Ok::<(), bayesopt::Error>(())
/// ```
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
///
/// ```
/// use bayesopt::mean::{Linear, Mean};
///
/// let terms = Linear.term_names(&bayesopt::Space::from_bounds([0.0..=1.0])?);
/// assert_eq!(terms, ["mean", "slope.x0"]);
/// # Ok::<(), bayesopt::Error>(())
/// ```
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

/// A constant plus a round bowl about the middle of the space, fitted as `mean` and `bowl`.
///
/// Ranges are usually drawn around the good settings. One number learns whether that is so, and saves
/// trying each of the many corners.
///
/// ```
/// use bayesopt::mean::{Bowl, Mean};
///
/// let terms = Bowl.term_names(&bayesopt::Space::from_bounds([0.0..=1.0])?);
/// assert_eq!(terms, ["mean", "bowl"]);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Bowl;

impl Bowl {
    /// Makes the bowl a modest share of the prior variance, in any dimension.
    fn steepness(space: &Space) -> f64 {
        0.7 / (space.dimension() as f64).sqrt()
    }
}

impl Mean for Bowl {
    fn term_names(&self, _: &Space) -> Vec<String> {
        vec!["mean".into(), "bowl".into()]
    }

    fn terms(&self, space: &Space, x: ArrayView2<f64>) -> Array2<f64> {
        let (axes, steepness): (Vec<usize>, _) =
            (space.ordered_axes().collect(), Self::steepness(space));
        // Less its average over the space, so that it says nothing of the constant.
        let height = |row: usize| {
            axes.iter().map(|&axis| (x[[row, axis]] - 0.5).powi(2) - 1.0 / 12.0).sum::<f64>()
        };
        Array2::from_shape_fn(
            (x.nrows(), 2),
            |(row, term)| if term == 0 { 1.0 } else { steepness * height(row) },
        )
    }

    fn gradient(&self, space: &Space, x: ArrayView2<f64>, weights: &[f64]) -> Option<Array2<f64>> {
        Some(space.centred(x) * (2.0 * Self::steepness(space) * weights.get(1)?))
    }
}

/// The user's own model of the outcome, in the user's units. The surrogate learns what it leaves.
///
/// The default strategy also fits its scale and the shifts of [`Calibrated`], and does without it while
/// the results speak against it.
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

/// The user's own model, of a machine whose knobs may each be a little off: m(x − δ) to first order.
///
/// δ is fitted as `shift.<parameter>`, in per cent of each range. Taken as it is, a model that is off
/// in this way can hold the search at its own optimum. This calls the model once more for each parameter.
///
/// ```
/// let physics = bayesopt::mean::Calibrated(|x: &[f64]| (-x[0] * x[0]).exp());
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Calibrated<F>(pub F);

impl<F: Fn(&[f64]) -> f64 + Send + Sync> Mean for Calibrated<F> {
    fn name(&self) -> String {
        "calibrated mean function".into()
    }

    fn known(&self, point: &[f64]) -> Option<f64> {
        Some(self.0(point))
    }

    fn term_names(&self, space: &Space) -> Vec<String> {
        space.axes().iter().map(|axis| format!("shift.{}", axis.name())).collect()
    }

    fn terms(&self, space: &Space, x: ArrayView2<f64>) -> Array2<f64> {
        const STEP: f64 = 1e-4;
        let mut terms = Array2::zeros(x.dim());
        for (x, mut terms) in x.rows().into_iter().zip(terms.rows_mut()) {
            let mut point = space.to_numbers(x);
            let value = self.0(&point);
            for (index, axis) in
                space.axes().iter().enumerate().filter(|(_, axis)| axis.is_continuous())
            {
                // Stepping inwards keeps to the bounds, beyond which the model may not exist.
                let step = if x[index] > 1.0 - STEP { -STEP } else { STEP };
                let own = std::mem::replace(&mut point[index], axis.to_number(x[index] + step));
                terms[index] = 0.01 * (value - self.0(&point)) / step;
                point[index] = own;
            }
        }
        terms
    }

    fn has_terms_in_user_units(&self) -> bool {
        true
    }
}

/// The user's model as the default models take it: doubted, and perhaps calibrated.
pub(crate) struct Doubted {
    pub mean: Arc<dyn Mean>,
    /// Whether a model with no terms of its own gets those of [`Calibrated`].
    pub is_shifted: bool,
}

impl Doubted {
    fn calibrated(&self) -> impl Mean {
        Calibrated(|point: &[f64]| self.mean.known(point).unwrap_or(0.0))
    }
}

impl Mean for Doubted {
    fn name(&self) -> String {
        self.mean.name()
    }

    fn known(&self, point: &[f64]) -> Option<f64> {
        self.mean.known(point)
    }

    fn term_names(&self, space: &Space) -> Vec<String> {
        if self.is_shifted {
            self.calibrated().term_names(space)
        } else {
            self.mean.term_names(space)
        }
    }

    fn terms(&self, space: &Space, x: ArrayView2<f64>) -> Array2<f64> {
        if self.is_shifted { self.calibrated().terms(space, x) } else { self.mean.terms(space, x) }
    }

    fn has_terms_in_user_units(&self) -> bool {
        true
    }

    fn is_doubted(&self) -> bool {
        true
    }
}

/// The names of all that is fitted of a mean: its own terms, between those that doubt adds.
pub(crate) fn coefficient_names(mean: &dyn Mean, space: &Space) -> Vec<String> {
    let own = mean.term_names(space);
    if mean.is_doubted() {
        [Bowl.term_names(space), own, vec!["discount".into()]].concat()
    } else {
        own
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

    fn has_terms_in_user_units(&self) -> bool {
        (**self).has_terms_in_user_units()
    }

    fn is_doubted(&self) -> bool {
        (**self).is_doubted()
    }

    fn is_flat(&self) -> bool {
        (**self).is_flat()
    }

    fn gradient(&self, space: &Space, x: ArrayView2<f64>, weights: &[f64]) -> Option<Array2<f64>> {
        (**self).gradient(space, x, weights)
    }
}
