use ndarray::{Array2, ArrayView2, ArrayViewMut2};

use super::{Hyperparameter, Kernel, Tuning};
use crate::numeric::linalg::entries_mut;
use crate::numeric::vector::{dot, vectorised};
use crate::{Dual, Result, Space};

/// With a support this many lengths wide, Wendland's function curves at 0 as Matérn 5/2 does.
const SUPPORT: f64 = 2.9;

/// The mean of one kernel on each axis alone: a function whose parameters do not interact.
///
/// Every result then tells it something about every axis, however many there are. Each term is
/// Wendland's (1 − s)₊⁵ (8s² + 5s + 1), where s is the distance over 2.9 times the axis's
/// `additive_length.<parameter>`. That is as smooth as Matérn 5/2, and needs no exponential.
///
/// ```
/// use bayesopt::kernel::{Additive, KernelExt, Stationary};
///
/// let mostly_additive = Additive.plus(Stationary::matern52());
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Additive;

/// One axis's share of the kernel, against a column of points.
struct Term {
    per_distance: f64,
    /// The most that s can be: the end of the support, or the distance between any two categories.
    reach: f64,
    others: Vec<f64>,
}

impl Term {
    fn all(Tuning { space, values }: Tuning, others: ArrayView2<f64>) -> Vec<Self> {
        let term = |axis: usize| {
            let per_distance = (SUPPORT * values[axis]).recip();
            let reach =
                if space.axes()[axis].is_categorical() { per_distance.min(1.0) } else { 1.0 };
            Self { per_distance, reach, others: others.column(axis).to_vec() }
        };
        (0..space.dimension()).map(term).collect()
    }

    /// Calls `work` on each entry with the offset of `own` from its point, s, and the term at s.
    #[inline(always)]
    fn each(&self, own: f64, entries: &mut [f64], work: impl Fn(&mut f64, f64, f64, Dual)) {
        let (per_distance, reach) = (self.per_distance, self.reach);
        for (entry, other) in entries.iter_mut().zip(&self.others) {
            let apart = (own - other).abs() * per_distance;
            let s = Dual::seeded(if apart < reach { apart } else { reach }, true);
            let (rest, rest2) = (1.0 - s, (1.0 - s) * (1.0 - s));
            work(entry, own - other, s.value, rest * rest2 * rest2 * (1.0 + s * (5.0 + 8.0 * s)));
        }
    }
}

/// Calls `add` with each row i, each axis, and Σⱼ wᵢⱼ f(aᵢ − bⱼ, s, ∂k/∂s) along that axis. The sum
/// takes the first `columns` of that row.
fn contract(
    terms: &[Term],
    a: ArrayView2<f64>,
    weights: ArrayView2<f64>,
    columns: impl Fn(usize) -> usize,
    f: impl Fn(f64, f64, f64) -> f64,
    mut add: impl FnMut(usize, usize, f64),
) {
    let mut slopes = vec![0.0; weights.ncols()];
    vectorised(
        #[inline(always)]
        || {
            for (row, weights) in weights.rows().into_iter().enumerate() {
                let (weights, slopes) = (weights.to_vec(), &mut slopes[..columns(row)]);
                for (axis, term) in terms.iter().enumerate() {
                    term.each(a[[row, axis]], slopes, |entry, offset, s, k| {
                        *entry = f(offset, s, k.slope)
                    });
                    add(row, axis, dot(&weights[..slopes.len()], slopes) / terms.len() as f64);
                }
            }
        },
    );
}

impl Kernel for Additive {
    fn name(&self) -> String {
        "additive".into()
    }

    fn hyperparameters(&self, space: &Space) -> Result<Vec<Hyperparameter>> {
        let names = space.axes().iter().map(|axis| format!("additive_length.{}", axis.name()));
        Ok(names.map(|name| Hyperparameter::length(name, 0.2).pooled(0.5)).collect())
    }

    fn hyperparameter_count(&self, space: &Space) -> usize {
        space.dimension()
    }

    fn covariance(&self, tuning: Tuning, a: ArrayView2<f64>, b: ArrayView2<f64>) -> Array2<f64> {
        let (terms, share) = (Term::all(tuning, b), 1.0 / a.ncols() as f64);
        let mut matrix = Array2::zeros((a.nrows(), b.nrows()));
        let rows = entries_mut(&mut matrix).chunks_exact_mut(b.nrows().max(1));
        vectorised(
            #[inline(always)]
            || {
                for (row, point) in rows.zip(a.rows()) {
                    for (term, &own) in terms.iter().zip(point) {
                        term.each(own, row, |entry, _, _, k| *entry += share * k.value);
                    }
                }
            },
        );
        matrix
    }

    fn add_hyper_gradient(
        &self,
        tuning: Tuning,
        x: ArrayView2<f64>,
        weights: ArrayView2<f64>,
        gradient: &mut [f64],
    ) {
        // The weights are symmetric, so one triangle counts twice.
        let add = |_, axis: usize, sum: f64| gradient[axis] -= 2.0 * sum / tuning.values[axis];
        contract(&Term::all(tuning, x), x, weights, |row| row, |_, s, slope| s * slope, add);
    }

    fn add_input_gradient(
        &self,
        tuning: Tuning,
        a: ArrayView2<f64>,
        b: ArrayView2<f64>,
        weights: ArrayView2<f64>,
        mut gradient: ArrayViewMut2<f64>,
    ) {
        let terms = Term::all(tuning, b);
        let add = |row: usize, axis: usize, sum: f64| {
            if !tuning.space.axes()[axis].is_categorical() {
                gradient[[row, axis]] += sum * terms[axis].per_distance;
            }
        };
        contract(
            &terms,
            a,
            weights,
            |_| b.nrows(),
            |offset, _, slope| slope * 1.0_f64.copysign(offset),
            add,
        );
    }

    fn has_constant_variance(&self) -> bool {
        true
    }
}
