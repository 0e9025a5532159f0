use ndarray::{Array2, ArrayView2, ArrayViewMut2};

use super::{Hyperparameter, Kernel, Stationary, Tuning};
use crate::numeric::linalg::entries_mut;
use crate::numeric::vector::vectorised;
use crate::{Result, Space};

/// At this length, points that differ in one category keep about three quarters of their correlation.
const CATEGORY_LENGTH: f64 = 1.5;

/// Matérn 5/2 + Σₖ wₖ [aₖ = bₖ] over the categorical axes: each level has an effect of its own, fitted
/// as `effect.<parameter>`, and the Matérn term holds the interactions.
///
/// A few hits among many duds look like strong interactions to the likelihood, and a model that
/// believes so never recombines them. So the lengths of categorical axes, `category_length.<parameter>`,
/// have a long and firm prior. Without such axes it is plain Matérn 5/2.
#[derive(Clone)]
pub struct MainEffects(Stationary);

impl Default for MainEffects {
    fn default() -> Self {
        Self(Stationary::matern52())
    }
}

fn categorical_axes(space: &Space) -> impl Iterator<Item = usize> {
    (0..space.dimension()).filter(|&axis| space.axes()[axis].is_categorical())
}

/// The axis of each length. Those that share a prior must be neighbours.
fn length_axes(space: &Space) -> impl Iterator<Item = usize> {
    space.ordered_axes().chain(categorical_axes(space))
}

/// The lengths in the order of the axes.
fn lengths(Tuning { space, values }: Tuning) -> Vec<f64> {
    let mut lengths = vec![0.0; space.dimension()];
    length_axes(space).zip(values).for_each(|(axis, &length)| lengths[axis] = length);
    lengths
}

/// Adds `weight` wherever the two points have the same level along `axis`.
fn add_matches(
    matrix: &mut Array2<f64>,
    a: ArrayView2<f64>,
    b: ArrayView2<f64>,
    axis: usize,
    weight: f64,
) {
    let (entries, others) = (entries_mut(matrix), b.column(axis).to_vec());
    vectorised(
        #[inline(always)]
        || {
            for (row, &own) in entries.chunks_exact_mut(others.len().max(1)).zip(a.column(axis)) {
                for (entry, &other) in row.iter_mut().zip(&others) {
                    *entry += if other == own { weight } else { 0.0 };
                }
            }
        },
    );
}

impl Kernel for MainEffects {
    fn name(&self) -> String {
        "main_effects".into()
    }

    fn hyperparameters(&self, space: &Space) -> Result<Vec<Hyperparameter>> {
        let plain = self.0.hyperparameters(space)?;
        let family = |family: &'static str, typical: f64, deviation: f64| {
            categorical_axes(space).map(move |axis| {
                let name = format!("{family}.{}", space.axes()[axis].name());
                Hyperparameter::positive(name, typical).prior(typical, deviation)
            })
        };
        let length =
            CATEGORY_LENGTH * (categorical_axes(space).count() as f64 / 4.0).sqrt().max(1.0);
        let lengths = family("category_length", length, 0.15).map(|each| each.pooled(0.3));
        let effects =
            family("effect", 1.0 / space.dimension() as f64, 1.0).map(|each| each.pooled(0.7));
        Ok(space
            .ordered_axes()
            .map(|axis| plain[axis].clone())
            .chain(lengths)
            .chain(effects)
            .collect())
    }

    fn hyperparameter_count(&self, space: &Space) -> usize {
        space.dimension() + categorical_axes(space).count()
    }

    fn covariance(&self, tuning: Tuning, a: ArrayView2<f64>, b: ArrayView2<f64>) -> Array2<f64> {
        let mut matrix = self.0.covariance(Tuning { values: &lengths(tuning), ..tuning }, a, b);
        let effects = &tuning.values[tuning.space.dimension()..];
        for (axis, &effect) in categorical_axes(tuning.space).zip(effects) {
            add_matches(&mut matrix, a, b, axis, effect);
        }
        matrix
    }

    fn add_hyper_gradient(
        &self,
        tuning: Tuning,
        x: ArrayView2<f64>,
        weights: ArrayView2<f64>,
        gradient: &mut [f64],
    ) {
        let mut by_axis = vec![0.0; tuning.space.dimension()];
        self.0.add_hyper_gradient(
            Tuning { values: &lengths(tuning), ..tuning },
            x,
            weights,
            &mut by_axis,
        );
        let by_effect = categorical_axes(tuning.space).map(|axis| {
            let mut matches = Array2::zeros(weights.dim());
            add_matches(&mut matches, x, x, axis, 1.0);
            (matches * weights).sum()
        });
        let slopes = length_axes(tuning.space).map(|axis| by_axis[axis]).chain(by_effect);
        gradient.iter_mut().zip(slopes).for_each(|(total, slope)| *total += slope);
    }

    fn add_input_gradient(
        &self,
        tuning: Tuning,
        a: ArrayView2<f64>,
        b: ArrayView2<f64>,
        weights: ArrayView2<f64>,
        gradient: ArrayViewMut2<f64>,
    ) {
        self.0.add_input_gradient(
            Tuning { values: &lengths(tuning), ..tuning },
            a,
            b,
            weights,
            gradient,
        );
    }

    fn has_constant_variance(&self) -> bool {
        true
    }
}
