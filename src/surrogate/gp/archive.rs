//! A correlated kernel learnt from earlier results.

use ndarray::{Array2, ArrayView1, ArrayView2};

use crate::kernel::{Correlated, Kernel, Metric, Stationary, Tuning};
use crate::numeric::vector::range;
use crate::surrogate::{Data, Effort, Fitting, GaussianProcess, Surrogate};
use crate::{Error, Result, Space};

/// A full metric has many hyperparameters and is fitted only once, so its climb is resumed this often.
const CLIMBS: usize = 12;

impl Correlated {
    /// The kernel that best explains archived results, [`frozen`](Self::frozen). `points` are in the
    /// user's units, one a row. The optimum may have moved since: only the couplings are kept.
    ///
    /// # Errors
    /// If the archive is too small or too uniform to learn from, or a number is not finite.
    pub fn from_archive(points: ArrayView2<f64>, values: ArrayView1<f64>) -> Result<Self> {
        let ranges: Vec<_> = points.columns().into_iter().map(range).collect();
        if let Some(column) = ranges.iter().position(|(low, high)| low >= high) {
            return Err(Error::invalid(format!(
                "column {column} of the archive does not vary, so nothing can be learnt of it"
            )));
        }
        let space = Space::from_bounds(ranges.iter().map(|&(low, high)| low..=high))?;
        let data = Data::new(&space, points, values)?;
        if data.len() <= space.dimension() || range(values).0 == range(values).1 {
            return Err(Error::invalid(
                "an archive needs more results than parameters, and values that vary",
            ));
        }
        let kernel = Stationary::squared_exponential().metric(Metric::Full);
        let process = GaussianProcess::new(kernel.clone());
        let mut fit = process.fit(&data)?.fit().clone();
        for _ in 0..CLIMBS {
            let fitting =
                Fitting { previous: Some(&fit), effort: Effort::Adjust, ..Fitting::default() };
            fit = process.refit(&data, fitting)?.fit().clone();
        }
        let values: Vec<f64> = kernel
            .hyperparameters(&space)?
            .iter()
            .map(|each| fit.hyperparameters[each.name()])
            .collect();
        Ok(Self::from_precision(
            precision(&kernel, Tuning { space: &space, values: &values }).view(),
        )?
        .frozen())
    }
}

/// The P, in the user's units, for which a squared exponential `kernel` is exp(−½ Δᵀ P Δ).
fn precision(kernel: &Stationary, tuning: Tuning) -> Array2<f64> {
    const STEP: f64 = 1e-2;
    let axes = tuning.space.axes();
    let steps = STEP * Array2::eye(axes.len());
    // The logarithms are −½ STEP² (Pᵢᵢ + Pⱼⱼ ∓ 2 Pᵢⱼ).
    let ln_between =
        |others: &Array2<f64>| kernel.covariance(tuning, steps.view(), others.view()).mapv(f64::ln);
    let in_coordinates = (ln_between(&steps) - ln_between(&-&steps)) / (2.0 * STEP * STEP);
    Array2::from_shape_fn(steps.dim(), |(i, j)| {
        in_coordinates[[i, j]] / (axes[i].slope(0.0) * axes[j].slope(0.0))
    })
}
