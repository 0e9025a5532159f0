use std::sync::Arc;

use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut2};

use super::{Hyperparameter, Kernel, Tuning};
use crate::{Dual, Result, Space};

type Formula = dyn Fn(&[Dual], &[Dual], &[Dual]) -> Dual + Send + Sync;

/// A kernel that is any function of two points.
///
/// ```
/// use bayesopt::kernel::{Hyperparameter, Pairwise};
///
/// let offset = Hyperparameter::positive("offset", 1.0);
/// let brownian = Pairwise::new("brownian", [offset], |a, b, [offset]| offset + a[0].min(b[0]));
/// ```
#[derive(Clone)]
pub struct Pairwise {
    name: String,
    own: Vec<Hyperparameter>,
    formula: Arc<Formula>,
    in_user_units: bool,
}

impl Pairwise {
    /// A kernel from its formula in the coordinates of two points and its hyperparameters. Blocks and
    /// all derivatives are supplied.
    pub fn new<const N: usize>(
        name: &str,
        hyperparameters: [Hyperparameter; N],
        formula: impl Fn(&[Dual], &[Dual], [Dual; N]) -> Dual + Send + Sync + 'static,
    ) -> Self {
        let formula = Arc::new(move |a: &[Dual], b: &[Dual], own: &[Dual]| {
            formula(a, b, std::array::from_fn(|i| own[i]))
        });
        Self { name: name.into(), own: hyperparameters.into(), formula, in_user_units: false }
    }

    /// Gives the formula its points in the user's units instead of coordinates.
    #[must_use]
    pub fn in_user_units(self) -> Self {
        Self { in_user_units: true, ..self }
    }

    /// The formula's view of a point, varying along one axis if given.
    fn argument(&self, space: &Space, point: ArrayView1<f64>, varied: Option<usize>) -> Vec<Dual> {
        let convert = |(index, (axis, &x)): (usize, (&Arc<crate::Axis>, &f64))| {
            let coordinate = Dual::seeded(x, varied == Some(index));
            if !self.in_user_units {
                return coordinate;
            }
            coordinate.chain(axis.to_number(x), axis.slope(x))
        };
        space.axes().iter().zip(point).enumerate().map(convert).collect()
    }

    fn arguments(&self, space: &Space, points: ArrayView2<f64>) -> Vec<Vec<Dual>> {
        points.rows().into_iter().map(|point| self.argument(space, point, None)).collect()
    }

    fn weighted_slope(
        &self,
        a: &[Dual],
        others: &[Vec<Dual>],
        own: &[Dual],
        weights: ArrayView1<f64>,
    ) -> f64 {
        let term = |(b, weight): (&Vec<Dual>, &f64)| {
            let slope = (self.formula)(a, b, own).slope;
            // The root of a distance has no slope where the points coincide.
            let at_cusp = !slope.is_finite() && a.iter().zip(b).all(|(a, b)| a.value == b.value);
            if at_cusp { 0.0 } else { weight * slope }
        };
        others.iter().zip(weights).map(term).sum()
    }
}

fn duals(values: &[f64], varied: Option<usize>) -> Vec<Dual> {
    values
        .iter()
        .enumerate()
        .map(|(index, &value)| Dual::seeded(value, varied == Some(index)))
        .collect()
}

impl Kernel for Pairwise {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn hyperparameters(&self, _: &Space) -> Result<Vec<Hyperparameter>> {
        Ok(self.own.clone())
    }

    fn covariance(&self, tuning: Tuning, a: ArrayView2<f64>, b: ArrayView2<f64>) -> Array2<f64> {
        let (a, b, own) = (
            self.arguments(tuning.space, a),
            self.arguments(tuning.space, b),
            duals(tuning.values, None),
        );
        Array2::from_shape_fn((a.len(), b.len()), |(i, j)| (self.formula)(&a[i], &b[j], &own).value)
    }

    fn add_hyper_gradient(
        &self,
        tuning: Tuning,
        x: ArrayView2<f64>,
        weights: ArrayView2<f64>,
        gradient: &mut [f64],
    ) {
        let x = self.arguments(tuning.space, x);
        for (index, slope) in gradient.iter_mut().enumerate() {
            let own = duals(tuning.values, Some(index));
            *slope += x
                .iter()
                .zip(weights.rows())
                .map(|(a, row)| self.weighted_slope(a, &x, &own, row))
                .sum::<f64>();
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
        let (b, own) = (self.arguments(tuning.space, b), duals(tuning.values, None));
        for ((i, axis), slope) in gradient.indexed_iter_mut() {
            if !tuning.space.axes()[axis].is_categorical() {
                *slope += self.weighted_slope(
                    &self.argument(tuning.space, a.row(i), Some(axis)),
                    &b,
                    &own,
                    weights.row(i),
                );
            }
        }
    }
}
