//! The chance that a trial does not fail.

use ndarray::{Array1, ArrayView2, ArrayViewMut2};

use super::pointwise::apply;
use crate::search::Score;
use crate::surrogate::Model;
use crate::{Dual, Result};

/// A least-squares classifier: a regression on +1 for success and −1 for failure. As a [`Score`] it is
/// the log probability that the next label is positive. Failures that strike at random are its noise,
/// so that has to count.
#[derive(Clone)]
pub(crate) struct Success(pub Model);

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
