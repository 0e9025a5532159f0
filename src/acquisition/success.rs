//! The chance that a trial does not fail.

use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2};

use super::pointwise::apply;
use crate::defaults::tuned::failures::*;
use crate::numeric::linalg::rows_of;
use crate::search::{Score, score_all};
use crate::surrogate::Model;
use crate::{Dual, Result};

/// A least-squares classifier: a regression on +1 for success and −1 for failure. As a [`Score`] it is
/// the log probability that the next label is positive. Failures that strike at random are its noise,
/// so that has to count.
#[derive(Clone)]
pub(crate) struct Success(pub Model);

impl Success {
    /// The points that are themselves the cause of their failures.
    pub fn blamed(&self) -> Result<Array2<f64>> {
        let data = self.0.data();
        let (failed, succeeded): (Vec<_>, Vec<_>) =
            (0..data.len()).partition(|&row| data.values()[row] < 0.0);
        let rate = succeeded.len() as f64 / data.len() as f64;
        // Among random failures a few together are chance. Blamed, they would never be tried again.
        let is_no_accident = |&row: &usize| {
            let squares = data.space().squared_distances(data.x(), &data.x().row(row).to_vec());
            let clear = succeeded.iter().fold(f64::INFINITY, |least, &at| squares[at].min(least));
            let run = failed.iter().filter(|&&at| squares[at] < clear).count();
            (1.0 - rate).powi(run as i32) < ACCIDENT
        };
        let is_exact = self.0.posterior().noise_variance() < NOISY;
        let ln_chances = score_all(self, rows_of(data.x(), &failed).view())?;
        let unlikely = failed.iter().zip(ln_chances).filter(|(_, ln)| ln.exp() < BLAME * rate);
        let blamed = unlikely.map(|(&row, _)| row).filter(|row| is_exact || is_no_accident(row));
        Ok(rows_of(data.x(), &Vec::from_iter(blamed)))
    }
}

impl Score for Success {
    fn evaluate(
        &self,
        x: ArrayView2<f64>,
        gradients: Option<ArrayViewMut2<f64>>,
    ) -> Result<Array1<f64>> {
        let (border, noise) = (self.0.scale().to_model(0.0), self.0.posterior().noise_variance());
        let formula =
            |mean: Dual, sd: Dual| ((mean - border) / (sd * sd + noise).sqrt()).ln_normal_cdf();
        apply(&self.0, &formula, x, gradients)
    }
}
