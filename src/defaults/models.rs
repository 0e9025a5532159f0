//! The default models, built around whatever parts the user chose.

use std::sync::Arc;

use super::Setup;
use super::tuned::regression::{LENGTH, NOISE_SHARE};
use super::tuned::{INDUCING_POINTS, MEMBERS};
use crate::kernel::{Kernel, KernelExt, MainEffects, Metric, Stationary};
use crate::mean::{Bowl, Constant, Doubted, Mean};
use crate::surrogate::{
    BestOf, Censored, GaussianProcess, Robust, Sparse, Surrogate, Warp, Warped,
};

/// With more parameters than this there are never enough results to learn a full metric, and an
/// additive kernel costs too much.
pub(super) const RICH_KERNEL_AXES: usize = 16;
/// The last levels the bad tail. That suits a search, but leaves nothing to predict the tail from.
const WARPS: [Warp; 7] = [
    Warp::BadTail(1.0),
    Warp::None,
    Warp::BadTail(10.0),
    // Once results cluster at the best, their distances are tiny, and only this one suits the tail.
    Warp::BadTail(1000.0),
    Warp::GoodTail(0.3),
    Warp::Power { exponent: 2.0, multiple: 0.5 },
    Warp::Power { exponent: -1.0, multiple: 1.0 },
];

/// The warps of a constrained outcome. Its bad tail is the side that breaks the `bound`.
fn warps_about(bound: f64) -> [Warp; 7] {
    [
        Warp::None,
        Warp::BadTail(1.0),
        Warp::BadTail(10.0),
        Warp::GoodTail(0.3),
        Warp::GoodTail(10.0),
        Warp::About { centre: bound, multiple: 1.0 },
        Warp::BadTail(0.1),
    ]
}

/// What a model is of, and what it is for.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    /// An objective, to predict it and to recommend.
    Prediction,
    /// An objective, to choose points: only the good results need to be told apart.
    Search,
    /// The same along a few axes, where a round must be cheap.
    Subspace,
    /// The same far from the results, where a smooth kernel or a bowl would be too sure.
    Exploration,
    /// The same under a context. A warp would be anchored in conditions that no longer hold.
    Drift,
    /// An objective under heavy noise, which rich kernels mistake for structure.
    Noise,
    /// An objective to be learnt everywhere, so that errors count alike.
    Regression,
    /// An outcome that is only constrained, and one of its bounds.
    Constraint(f64),
    /// The same, where it reads as this bound wherever it holds.
    Violation(f64),
    /// Whether a trial succeeds.
    Success,
}

impl Setup {
    /// The surrogate for a purpose. The user's surrogate and mean describe the objectives, and the
    /// user's kernel every outcome.
    pub(crate) fn surrogate_for(&self, purpose: Purpose) -> Arc<dyn Surrogate> {
        let recipe = |mean: Arc<dyn Mean>| Recipe { setup: self, mean };
        let own = self.doubted_mean();
        let objective = |default: Arc<dyn Mean>| recipe(own.clone().unwrap_or(default));
        let (bowl, flat) = (objective(Arc::new(Bowl)), objective(Arc::new(Constant)));
        let (kernel, has_pool) = (self.first_kernel(), self.space.pool().is_some());
        let reversible = &WARPS[..WARPS.len() - 1];
        let robust = |choice: BestOf| sparse(Robust(choice.averaged(MEMBERS)));
        match (purpose, &self.surrogate) {
            (Purpose::Success, _) => Arc::new(GaussianProcess::new(Stationary::matern32())),
            (Purpose::Violation(bound), _) => {
                Arc::new(Censored { inner: GaussianProcess::new(kernel), bound })
            }
            (Purpose::Constraint(bound), _) => {
                sparse(recipe(Arc::new(Constant)).by_evidence(&warps_about(bound)))
            }
            (_, Some(surrogate)) => surrogate.clone(),
            (Purpose::Prediction | Purpose::Search, _) if has_pool => sparse(flat.screening()),
            (Purpose::Prediction, _) => robust(bowl.by_evidence(reversible)),
            (Purpose::Search, _) => robust(bowl.by_evidence(&WARPS)),
            (Purpose::Subspace, _) => Arc::new(bowl.warped(kernel, &WARPS)),
            (Purpose::Exploration, _) => Arc::new(flat.warped(kernel, &WARPS)),
            (Purpose::Drift, _) => sparse(self.surrogate()),
            (Purpose::Noise, _) if self.kernel.is_none() && self.mean.is_none() => {
                robust(bowl.for_noise())
            }
            (Purpose::Noise, _) => robust(bowl.by_evidence(reversible)),
            (Purpose::Regression, _) => sparse(flat.for_regression()),
        }
    }

    /// The user's mean. If that is a model of the objective, it may be off in scale or in place.
    fn doubted_mean(&self) -> Option<Arc<dyn Mean>> {
        let mean = self.mean.clone()?;
        let has_terms = !mean.term_names(&self.space).is_empty();
        if mean.is_flat() || mean.is_doubted() || has_terms && !mean.has_terms_in_user_units() {
            return Some(mean);
        }
        // Shifts cost a call for each axis, and a pool's model may know only its rows.
        let may_shift = self.space.dimension() <= RICH_KERNEL_AXES && self.space.pool().is_none();
        Some(Arc::new(Doubted { mean, is_shifted: may_shift && !has_terms }))
    }

    /// The user's kernel, or else Matérn 5/2.
    pub(crate) fn first_kernel(&self) -> Arc<dyn Kernel> {
        self.kernel.clone().unwrap_or_else(|| Arc::new(Stationary::matern52()))
    }
}

fn sparse(inner: impl Surrogate + 'static) -> Arc<dyn Surrogate> {
    Arc::new(Sparse::new(inner, INDUCING_POINTS))
}

/// Gaussian processes about one mean.
struct Recipe<'a> {
    setup: &'a Setup,
    mean: Arc<dyn Mean>,
}

impl Recipe<'_> {
    fn process(&self, kernel: impl Kernel + 'static) -> GaussianProcess {
        GaussianProcess::new(kernel).mean(self.mean.clone())
    }

    fn warped(&self, kernel: impl Kernel + 'static, warps: &[Warp]) -> Warped {
        Warped::new(self.process(kernel), warps.iter().copied())
    }

    fn has_few_axes(&self) -> bool {
        (2..=RICH_KERNEL_AXES).contains(&self.setup.space.dimension())
    }

    fn by_evidence(&self, warps: &[Warp]) -> BestOf {
        let mut choice = BestOf::new(self.warped(self.setup.first_kernel(), warps));
        // The user's model may be no help at all, so rivals do without it.
        if self.mean.is_doubted() {
            let without = Recipe { mean: Arc::new(Bowl), ..*self };
            choice = choice.or(without.warped(self.setup.first_kernel(), warps));
            if self.setup.kernel.is_none() {
                choice = choice.or(without.warped(Stationary::squared_exponential(), warps));
            }
        }
        if self.setup.kernel.is_some() {
            return choice;
        }
        let (matern, smooth) = (Stationary::matern52, Stationary::squared_exponential);
        let rough = || matern().metric(Metric::Shared);
        // Polynomials want no warp and very long length scales, which a fit that starts warped never
        // reaches, so the smooth kernel also stands unwarped.
        choice = choice.or(self.warped(smooth(), warps)).or(self.process(smooth()));
        if self.has_few_axes() {
            choice = choice
                .or(self.warped(matern().metric(Metric::Full), warps))
                .or(self.warped(smooth().metric(Metric::Full), warps))
                .or(self.warped(rough().plus(smooth()), warps))
                .or(self.warped(smooth().warped(), warps))
                .or(self.warped(matern().warped(), warps));
        }
        choice
    }

    /// Evidence rewards a close fit to a pool's many poor rows, and then finds the best ones later. So
    /// the kernel is fixed, and so is a warp that attends to the good results.
    fn screening(&self) -> Warped {
        let kernel = self.setup.kernel.clone().unwrap_or_else(|| Arc::new(MainEffects::default()));
        // A prior mean describes the results as they are, and a front or a target needs their
        // whole range.
        let has_target = self.setup.objectives[0].value.is_some();
        let is_plain = self.setup.objectives.len() > 1 || has_target || !self.mean.is_flat();
        self.warped(kernel, &[if is_plain { Warp::None } else { Warp::BadTail(2.0) }])
    }

    fn for_noise(&self) -> BestOf {
        let (matern, smooth) = (Stationary::matern52, Stationary::squared_exponential);
        let warps = [Warp::BadTail(10.0), Warp::None, Warp::BadTail(1.0)];
        let mut choice = BestOf::new(self.warped(matern(), &warps)).or(self.process(smooth()));
        if self.has_few_axes() {
            choice = choice.or(self.warped(smooth().metric(Metric::Full), &warps));
        }
        // A few results cannot show that there is noise, so one candidate takes it for granted.
        let noisy = self.process(matern().metric(Metric::Shared)).fix("noise_share", 0.2);
        choice.or(self.warped(matern().metric(Metric::Shared), &warps)).or(noisy)
    }

    fn for_regression(&self) -> BestOf {
        if let Some(kernel) = &self.setup.kernel {
            return BestOf::new(self.process(kernel.clone()));
        }
        // A fit to a few measurements takes their noise for detail, and then asks about that detail. So
        // all but one candidate expect noise and long length scales.
        let length = LENGTH.0 * self.setup.space.active_dimension().sqrt();
        let measured = |process: GaussianProcess| {
            process
                .prior("noise_share", NOISE_SHARE.0, NOISE_SHARE.1)
                .prior("length", length, LENGTH.1)
        };
        let smooth = self.process(Stationary::squared_exponential());
        BestOf::new(measured(smooth.clone()))
            .or(smooth)
            .or(measured(self.process(MainEffects::default())))
    }
}
