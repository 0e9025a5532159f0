use std::ops::Range;

use ndarray::{Array2, ArrayView2, ArrayViewMut2, s};

use super::{Hyperparameter, Kernel, Stationary, Tuning};
use crate::numeric::linalg::entries_mut;
use crate::numeric::vector::vectorised;
use crate::space::Features;
use crate::{Result, Space};

/// At this length, points that differ in one category keep about three quarters of their correlation.
const CATEGORY_LENGTH: f64 = 1.5;
/// At this length, the effects of two described levels that are typically far apart are nearly unrelated.
const EFFECT_LENGTH: f64 = 0.6;

/// Matérn 5/2 + Σₖ wₖ [aₖ = bₖ] over the categorical axes: each level has an effect of its own, fitted
/// as `effect.<parameter>`, and the Matérn term holds the interactions.
///
/// A few hits among many duds look like strong interactions to the likelihood, and a model that
/// believes so never recombines them. So the lengths of categorical axes, `category_length.<parameter>`,
/// have a long and firm prior. Without such axes it is plain Matérn 5/2. Levels that have
/// [descriptors](crate::Descriptors) share their effects as far as they are alike.
///
/// ```
/// let space = bayesopt::Space::builder().categorical("base", ["KOAc", "CsOPiv"]).build()?;
/// let builder = bayesopt::Optimizer::maximize(space).kernel(bayesopt::kernel::MainEffects::default());
/// # Ok::<(), bayesopt::Error>(())
/// ```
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

/// The position of the first descriptor's weight, after the lengths and the effects.
fn first_weight(space: &Space) -> usize {
    space.dimension() + categorical_axes(space).count()
}

/// The Matérn term's values: the lengths in the order of the axes, then the descriptors' weights.
fn lengths(Tuning { space, values }: Tuning) -> Vec<f64> {
    let mut lengths = vec![0.0; space.dimension()];
    length_axes(space).zip(values).for_each(|(axis, &length)| lengths[axis] = length);
    lengths.extend(&values[first_weight(space)..]);
    lengths
}

/// The term of one categorical axis.
struct Effect {
    axis: usize,
    /// The positions of its size, and of its descriptors' weights if it has any.
    size: usize,
    weights: Range<usize>,
}

impl Effect {
    fn all(space: &Space) -> impl Iterator<Item = Self> {
        let mut next = first_weight(space);
        categorical_axes(space).zip(space.dimension()..).map(move |(axis, size)| {
            let start = next;
            next += space.axes()[axis].features().map_or(0, Features::weight_count);
            Self { axis, size, weights: start..next }
        })
    }

    /// Calls `work` with what a stationary kernel on this axis alone is evaluated under.
    fn alone<T>(&self, tuning: Tuning, work: impl FnOnce(Tuning) -> T) -> T {
        let values = [&[EFFECT_LENGTH], &tuning.values[self.weights.clone()]].concat();
        work(Tuning { space: &tuning.space.select(&[self.axis]), values: &values })
    }

    fn column<'a>(&self, x: ArrayView2<'a, f64>) -> ArrayView2<'a, f64> {
        x.slice_move(s![.., self.axis..=self.axis])
    }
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

impl MainEffects {
    /// Adds `size` times how alike each two points are along the effect's axis.
    fn add_effect(
        &self,
        matrix: &mut Array2<f64>,
        (effect, size): (&Effect, f64),
        tuning: Tuning,
        (a, b): (ArrayView2<f64>, ArrayView2<f64>),
    ) {
        if effect.weights.is_empty() {
            return add_matches(matrix, a, b, effect.axis, size);
        }
        let (a, b) = (effect.column(a), effect.column(b));
        matrix.scaled_add(size, &effect.alone(tuning, |own| self.0.covariance(own, a, b)));
    }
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
            .chain(plain[space.dimension()..].iter().cloned())
            .collect())
    }

    fn hyperparameter_count(&self, space: &Space) -> usize {
        self.0.hyperparameter_count(space) + categorical_axes(space).count()
    }

    fn covariance(&self, tuning: Tuning, a: ArrayView2<f64>, b: ArrayView2<f64>) -> Array2<f64> {
        let mut matrix = self.0.covariance(Tuning { values: &lengths(tuning), ..tuning }, a, b);
        for effect in Effect::all(tuning.space) {
            self.add_effect(&mut matrix, (&effect, tuning.values[effect.size]), tuning, (a, b));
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
        let (space, values) = (tuning.space, lengths(tuning));
        let mut of_matern = vec![0.0; values.len()];
        self.0.add_hyper_gradient(Tuning { space, values: &values }, x, weights, &mut of_matern);
        length_axes(space).zip(&mut *gradient).for_each(|(axis, total)| *total += of_matern[axis]);
        let mut add = |first: usize, slopes: &[f64], factor: f64| {
            gradient[first..].iter_mut().zip(slopes).for_each(|(total, it)| *total += factor * it);
        };
        add(first_weight(space), &of_matern[space.dimension()..], 1.0);
        for effect in Effect::all(space) {
            let mut likeness = Array2::zeros(weights.dim());
            self.add_effect(&mut likeness, (&effect, 1.0), tuning, (x, x));
            add(effect.size, &[(likeness * weights).sum()], 1.0);
            if !effect.weights.is_empty() {
                let (column, mut slopes) = (effect.column(x), vec![0.0; 1 + effect.weights.len()]);
                effect.alone(tuning, |own| {
                    self.0.add_hyper_gradient(own, column, weights, &mut slopes)
                });
                add(effect.weights.start, &slopes[1..], tuning.values[effect.size]);
            }
        }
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
