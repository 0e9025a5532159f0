//! Comparisons that forgive rounding.

use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::numeric::linalg::Cholesky;
use crate::{Error, Result, Space};

/// The name of the part that is being checked.
pub(super) struct Suspect(pub String);

impl Suspect {
    pub fn require(&self, holds: bool, fault: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(Error::component(&self.0, fault)) }
    }

    pub fn require_equal<'a>(
        &self,
        a: impl IntoIterator<Item = &'a f64>,
        b: impl IntoIterator<Item = &'a f64>,
        fault: &str,
    ) -> Result<()> {
        let (a, b): (Vec<f64>, Vec<f64>) =
            (a.into_iter().copied().collect(), b.into_iter().copied().collect());
        let close = |(a, b): (&f64, &f64)| a == b || (a - b).abs() <= 1e-5 * (1.0 + a.abs());
        self.require(a.len() == b.len() && a.iter().zip(&b).all(close), fault)
    }

    /// Requires symmetry, and no eigenvalue below −`allowance`.
    pub fn require_covariance(&self, matrix: &Array2<f64>, allowance: f64) -> Result<()> {
        self.require_equal(matrix, matrix.t(), "is not symmetric")?;
        let padded = matrix + allowance.max(f64::MIN_POSITIVE) * Array2::eye(matrix.nrows());
        self.require(Cholesky::new(padded).is_some(), "is not positive semi-definite")
    }

    /// Requires each point to give by itself the value that it gave in the block `x`.
    pub fn require_pointwise(
        &self,
        x: ArrayView2<f64>,
        values: &Array1<f64>,
        function: impl Fn(ArrayView2<f64>) -> Result<Array1<f64>>,
    ) -> Result<()> {
        let alone = x.axis_chunks_iter(Axis(0), 1).map(function).collect::<Result<Vec<_>>>()?;
        let fault = "gives a point one value by itself and another in a block";
        self.require_equal(values, alone.iter().flatten(), fault)
    }

    /// Requires `claimed` to be the slope of `function` at 0.
    pub fn require_slope(
        &self,
        claimed: f64,
        function: impl Fn(f64) -> Result<f64>,
        what: impl FnOnce() -> String,
    ) -> Result<()> {
        let (here, mut estimates) = (function(0.0)?, Vec::new());
        for step in [1e-4, 1e-5, 1e-6, 1e-7] {
            // A step may leave the bounds, beyond which the function need not exist.
            let slope = |step: f64| function(step).map_or(f64::NAN, |there| (there - here) / step);
            let (left, right) = (slope(-step), slope(step));
            let estimate = 0.5 * (left + right);
            // The two sides disagree at a kink, and wherever rounding or curvature spoils the estimate.
            let doubt = 4.0 * (right - left).abs() + 1e-6 * (1.0 + here.abs() + estimate.abs());
            if !estimate.is_finite() || (claimed - estimate).abs() <= doubt {
                return Ok(());
            }
            estimates.push(estimate);
        }
        let (what, found) = (what(), estimates[1]);
        let fault = format!("has a wrong {what}: it gives {claimed:e}, differences give {found:e}");
        Err(Error::component(&self.0, fault))
    }

    /// Requires each row of `claimed` to be the gradient of that row's value of `function`.
    pub fn require_gradient(
        &self,
        space: &Space,
        x: ArrayView2<f64>,
        claimed: &Array2<f64>,
        what: &str,
        function: impl Fn(ArrayView2<f64>) -> Result<Array1<f64>>,
    ) -> Result<()> {
        self.require(claimed.dim() == x.dim(), "returned gradients of the wrong shape")?;
        for (row, point) in x.rows().into_iter().enumerate() {
            for axis in space.ordered_axes() {
                let moved = |step: f64| {
                    let mut moved = x.to_owned();
                    moved[[row, axis]] += step;
                    Ok(function(moved.view())?[row])
                };
                self.require_slope(claimed[[row, axis]], moved, || {
                    let (name, point) = (space.axes()[axis].name(), space.decode(&point.to_vec()));
                    format!("{what} along `{name}` at {point}")
                })?;
            }
        }
        Ok(())
    }
}
