//! The default models, built around whatever parts the user chose.

use std::sync::Arc;

use super::Setup;
use crate::kernel::{Metric, Stationary};
use crate::surrogate::{BestOf, GaussianProcess, Sparse, Surrogate, Warp, Warped};

/// Beyond this many results, models of all of them are sparse.
pub(super) const INDUCING_POINTS: usize = 400;
/// A full metric is offered for this many axes; beyond, there are never enough results to learn one.
const FULL_METRIC_AXES: std::ops::RangeInclusive<usize> = 2..=16;

impl Setup {
    /// The user's surrogate, or else whichever kernel and warp the evidence favours, made sparse when
    /// there are many results. The user's kernel and mean are kept.
    pub fn adaptive_surrogate(&self) -> Arc<dyn Surrogate> {
        self.surrogate
            .clone()
            .unwrap_or_else(|| Arc::new(Sparse::new(self.choice_by_evidence(), INDUCING_POINTS)))
    }

    fn choice_by_evidence(&self) -> BestOf {
        // A prior mean describes the results as they are; what it leaves has no tail to compress.
        let warps = vec![Warp::None, Warp::BadTail(10.0), Warp::BadTail(1.0)];
        let warps = if self.mean.as_ref().is_some_and(|mean| !mean.is_flat()) {
            vec![Warp::None]
        } else {
            warps
        };
        let warped = |process: GaussianProcess| Warped::new(self.with_mean(process), warps.clone());
        if let Some(kernel) = &self.kernel {
            return BestOf::new(warped(GaussianProcess::new(kernel.clone())));
        }
        let mut choice = BestOf::new(warped(GaussianProcess::default()))
            .or(warped(GaussianProcess::new(Stationary::squared_exponential())));
        if FULL_METRIC_AXES.contains(&self.space.dimension()) {
            for kernel in [Stationary::matern52(), Stationary::squared_exponential()] {
                choice = choice.or(warped(GaussianProcess::new(kernel.metric(Metric::Full))));
            }
        }
        choice
    }
}
