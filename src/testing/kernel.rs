use ndarray::{Array2, ArrayView2, Axis, s};

use super::compare::Suspect;
use super::{coordinates, weights};
use crate::kernel::{Hyperparameter, Kernel, Tuning};
use crate::numeric::random::stream;
use crate::surrogate::checked_covariance;
use crate::{Point, Result, Space};

/// Checks that a kernel is symmetric and positive semi-definite on `points`, and that its gradients
/// and frequencies agree with its values: at its starting hyperparameters, and at others near them.
///
/// ```
/// use bayesopt::kernel::Stationary;
/// use bayesopt::testing::check_kernel;
///
/// let space = bayesopt::Space::from_bounds([0.0..=10.0])?;
/// let points = [[0.0], [1.0], [2.5], [7.0], [10.0]];
/// check_kernel(&Stationary::new("cauchy", [], |r2, []| 1.0 / (1.0 + r2)), &space, points)?;
/// let parabola = Stationary::new("parabola", [], |r2, []| 1.0 - r2);
/// let fault = check_kernel(&parabola, &space, points).unwrap_err();
/// assert_eq!(fault.to_string(), "`parabola` is not positive semi-definite");
/// # Ok::<(), bayesopt::Error>(())
/// ```
///
/// # Errors
/// The first fault that it finds, or if a point does not suit the space.
pub fn check_kernel(
    kernel: &dyn Kernel,
    space: &Space,
    points: impl IntoIterator<Item = impl Into<Point>>,
) -> Result<()> {
    let (x, all) = (coordinates(space, points)?, kernel.hyperparameters(space)?);
    all.iter().try_for_each(Hyperparameter::validate)?;
    let suspect = Suspect(kernel.name());
    suspect.require(
        kernel.hyperparameter_count(space) == all.len(),
        "lists a different number of hyperparameters than it counts",
    )?;
    // Starts such as 0 and 1, or equal ones, hide missing factors.
    for shift in [0.0, 0.7] {
        let shifted = |(each, index): (&Hyperparameter, u32)| {
            let fitted = each.to_fitted(each.start) + shift * f64::from(index).cos();
            each.to_natural(fitted).clamp(each.bounds.0, each.bounds.1)
        };
        let values: Vec<f64> = all.iter().zip(0..).map(shifted).collect();
        let tuning = Tuning { space, values: &values };
        let check = Check { kernel, suspect: &suspect, tuning, x: x.view() };
        let matrix = check.values()?;
        check.hyper_gradient(&all)?;
        check.input_gradient()?;
        check.frequencies(&matrix)?;
    }
    Ok(())
}

struct Check<'a> {
    kernel: &'a dyn Kernel,
    suspect: &'a Suspect,
    tuning: Tuning<'a>,
    x: ArrayView2<'a, f64>,
}

impl Check<'_> {
    fn against_all(&self, a: ArrayView2<f64>) -> Result<Array2<f64>> {
        checked_covariance(self.kernel, self.tuning, a, self.x)
    }

    fn values(&self) -> Result<Array2<f64>> {
        let matrix = self.against_all(self.x)?;
        self.suspect.require_covariance(&matrix, 1e-10 * matrix.diag().sum())?;
        self.suspect.require_equal(
            &self.against_all(self.x.slice(s![..;-2, ..]))?,
            matrix.slice(s![..;-2, ..]),
            "gives two points different values in different blocks",
        )?;
        if self.kernel.has_constant_variance() {
            let (variances, fault) = (matrix.diag(), "claims a constant variance, but it varies");
            self.suspect.require_equal(variances, &vec![variances[0]; variances.len()], fault)?;
        }
        Ok(matrix)
    }

    /// Gradients start at 1, here and below, to catch a kernel that overwrites instead of adding.
    fn hyper_gradient(&self, all: &[Hyperparameter]) -> Result<()> {
        let (weights, mut gradient) = (weights(self.x.nrows()), vec![1.0; all.len()]);
        self.kernel.add_hyper_gradient(self.tuning, self.x, weights.view(), &mut gradient);
        for (index, each) in all.iter().enumerate() {
            let unit = if each.log { self.tuning.values[index] } else { 1.0 };
            let moved = |step: f64| {
                let mut values = self.tuning.values.to_vec();
                values[index] += step * unit;
                let tuning = Tuning { values: &values, ..self.tuning };
                Ok((checked_covariance(self.kernel, tuning, self.x, self.x)? * &weights).sum())
            };
            self.suspect.require_slope((gradient[index] - 1.0) * unit, moved, || {
                format!("gradient for `{}`", each.name)
            })?;
        }
        Ok(())
    }

    fn input_gradient(&self) -> Result<()> {
        let (a, weights) = (self.x.slice(s![..;-2, ..]), weights(self.x.nrows()));
        let (weights, mut gradient) = (weights.slice(s![..;-2, ..]), Array2::ones(a.dim()));
        self.kernel.add_input_gradient(self.tuning, a, self.x, weights, gradient.view_mut());
        self.suspect.require_gradient(self.tuning.space, a, &(gradient - 1.0), "gradient", |a| {
            Ok((self.against_all(a)? * weights).sum_axis(Axis(1)))
        })
    }

    fn frequencies(&self, matrix: &Array2<f64>) -> Result<()> {
        const DRAWS: usize = 4_096;
        let Some(drawn) = self.kernel.frequencies(self.tuning, DRAWS, &mut stream(0, 0)) else {
            return Ok(());
        };
        let fault = "draws frequencies that do not match its values";
        self.suspect.require(drawn.dim() == (DRAWS, self.x.ncols()), fault)?;
        let totals = drawn.dot(&(&self.x - &self.x.row(0)).t()).cos().sum_axis(Axis(0));
        let errors = totals / DRAWS as f64 - &matrix.row(0) / matrix[[0, 0]];
        let five_deviations = 5.0 / (DRAWS as f64).sqrt();
        self.suspect.require(errors.iter().all(|error| error.abs() < five_deviations), fault)
    }
}
