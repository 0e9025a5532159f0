//! The default models, built around whatever parts the user chose.

use std::sync::Arc;

use super::Setup;
use crate::kernel::{Additive, Kernel, KernelExt, Metric, Stationary};
use crate::mean::Bowl;
use crate::surrogate::{BestOf, GaussianProcess, Sparse, Surrogate, Warp, Warped};

/// Beyond this many results, models of all of them are sparse.
pub(crate) const INDUCING_POINTS: usize = 400;
/// With more parameters than this there are never enough results to learn a full metric, and an
/// additive kernel costs too much.
const RICH_KERNEL_AXES: usize = 16;
/// The last levels the bad tail. That suits a search, but leaves nothing to predict the tail from.
const WARPS: [Warp; 7] = [
    Warp::BadTail(1.0),
    Warp::None,
    Warp::BadTail(10.0),
    Warp::BadTail(1000.0),
    Warp::GoodTail(0.3),
    Warp::Power { exponent: 2.0, multiple: 0.5 },
    Warp::Power { exponent: -1.0, multiple: 1.0 },
];

impl Setup {
    /// The user's surrogate, or else whichever kernel and warp the evidence favours, made sparse when
    /// there are many results. The user's kernel and mean are kept.
    pub fn adaptive_surrogate(&self) -> Arc<dyn Surrogate> {
        self.surrogate_under(&WARPS[..WARPS.len() - 1])
    }

    /// The same for choosing points, where only the good results need to be told apart.
    pub(crate) fn searching_surrogate(&self) -> Arc<dyn Surrogate> {
        self.surrogate_under(&WARPS)
    }

    fn surrogate_under(&self, warps: &[Warp]) -> Arc<dyn Surrogate> {
        self.surrogate.clone().unwrap_or_else(|| {
            Arc::new(Sparse::new(self.choice_by_evidence(warps), INDUCING_POINTS))
        })
    }

    /// The same with a single kernel, for strategies whose rounds must be cheap.
    pub(crate) fn light_surrogate(&self) -> Arc<dyn Surrogate> {
        self.surrogate.clone().unwrap_or_else(|| Arc::new(self.warped(self.first_kernel(), &WARPS)))
    }

    /// The user's surrogate, or else one unwarped Gaussian process, sparse when there are many results.
    pub(crate) fn plain_surrogate(&self) -> Arc<dyn Surrogate> {
        self.surrogate
            .clone()
            .unwrap_or_else(|| Arc::new(Sparse::new(self.surrogate(), INDUCING_POINTS)))
    }

    pub(crate) fn first_kernel(&self) -> Arc<dyn Kernel> {
        self.kernel.clone().unwrap_or_else(|| Arc::new(Stationary::matern52()))
    }

    fn warped(&self, kernel: impl Kernel + 'static, warps: &[Warp]) -> Warped {
        Warped::new(self.process(kernel), warps.iter().copied())
    }

    fn process(&self, kernel: impl Kernel + 'static) -> GaussianProcess {
        self.with_mean(GaussianProcess::new(kernel).mean(Bowl))
    }

    fn choice_by_evidence(&self, warps: &[Warp]) -> BestOf {
        let mut choice = BestOf::new(self.warped(self.first_kernel(), warps));
        if self.kernel.is_some() {
            return choice;
        }
        let (matern, smooth) = (Stationary::matern52, Stationary::squared_exponential);
        let rough = || matern().metric(Metric::Shared);
        // Polynomials want no warp and very long length scales, which a fit that starts warped never
        // reaches, so the smooth kernels also stand unwarped.
        choice = choice.or(self.warped(smooth(), warps)).or(self.process(smooth()));
        if (2..=RICH_KERNEL_AXES).contains(&self.space.dimension()) {
            choice = choice
                .or(self.warped(matern().metric(Metric::Full), warps))
                .or(self.warped(smooth().metric(Metric::Full), warps))
                .or(self.warped(Additive.plus(rough()), warps))
                .or(self.process(smooth().metric(Metric::Full)))
                .or(self.warped(rough().plus(smooth()), warps))
                .or(self.warped(rough().plus(smooth().metric(Metric::Full)), warps));
        }
        choice
    }
}
