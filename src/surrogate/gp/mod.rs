//! Gaussian processes: exact and sparse posteriors, their evidence, and draws from them.

mod archive;
mod evidence;
#[cfg(test)]
mod evidence_tests;
mod exact;
mod hamiltonian;
mod prior;
pub(super) mod sampling;
mod sparse;

use std::collections::BTreeSet;
use std::sync::Arc;

use evidence::{Evaluation, Evidence, NUGGET_FLOOR};
use exact::Exact;
pub(super) use prior::Prior;
pub(crate) use prior::checked_covariance;
pub use sparse::Sparse;

use crate::kernel::{Hyperparameter, Kernel, Stationary};
use crate::mean::{Bowl, Constant, Mean, coefficient_names};
use crate::numeric::random::stream;
use crate::numeric::vector::range;
use crate::surrogate::{Data, Effort, Fit, Fitting, Model, Surrogate};
use crate::{Error, Result, Space, limits};

const THOROUGH_STEPS: usize = 40;
const ADJUSTING_STEPS: usize = 8;
/// What each fitted hyperparameter costs in log evidence. It stands in for integrating them out,
/// without which a full metric wins by overfitting.
const CHARGE: f64 = 0.6;
/// With more results than this, hyperparameters are fitted to an even sample of them.
const FITTED_RESULTS: usize = 600;
const MOST_SAMPLES: usize = 256;

/// An exact Gaussian process: y = m(x) + f(x) + ε, with f ~ GP(0, s² k).
///
/// Beside the kernel's hyperparameters it fits the `amplitude` s², and the `noise_share`: the
/// variance of ε as a share of s² for results that come with no noise of their own. All are fitted
/// by maximising the marginal likelihood times their priors.
///
/// ```
/// use bayesopt::kernel::Stationary;
/// use bayesopt::surrogate::GaussianProcess;
///
/// let smooth = GaussianProcess::new(Stationary::squared_exponential()).fix("length", 0.2);
/// ```
#[derive(Clone)]
pub struct GaussianProcess {
    kernel: Arc<dyn Kernel>,
    mean: Arc<dyn Mean>,
    settings: Vec<(String, Setting)>,
    samples: usize,
}

/// What the user says of a hyperparameter, or of a family.
#[derive(Clone, Copy)]
enum Setting {
    Fixed(f64),
    Prior { median: f64, deviation: f64 },
}

/// Matérn 5/2 with a length scale for each axis, about a fitted constant.
impl Default for GaussianProcess {
    fn default() -> Self {
        Self::new(Stationary::matern52())
    }
}

impl GaussianProcess {
    /// A process with this kernel, about a fitted constant.
    pub fn new(kernel: impl Kernel + 'static) -> Self {
        Self {
            kernel: Arc::new(kernel),
            mean: Arc::new(Constant),
            settings: Vec::new(),
            samples: 0,
        }
    }

    /// Sets the prior mean.
    #[must_use]
    pub fn mean(self, mean: impl Mean + 'static) -> Self {
        Self { mean: Arc::new(mean), ..self }
    }

    /// Makes it fully Bayesian: the model is the average of this many draws of the hyperparameters from
    /// their posterior, in place of the likeliest. The fit reports the likeliest.
    #[must_use]
    pub fn sampled(self, samples: usize) -> Self {
        Self { samples, ..self }
    }

    /// Holds a hyperparameter, or a whole family such as `length`, at `value`.
    #[must_use]
    pub fn fix(mut self, name: &str, value: f64) -> Self {
        self.settings.push((name.into(), Setting::Fixed(value)));
        self
    }

    /// Replaces the [prior](Hyperparameter::prior) of a hyperparameter, or of a whole family. A first
    /// fit starts from its median.
    #[must_use]
    pub fn prior(mut self, name: &str, median: f64, deviation: f64) -> Self {
        self.settings.push((name.into(), Setting::Prior { median, deviation }));
        self
    }

    /// The kernel's hyperparameters, then the noise and the amplitude.
    fn hyperparameters(&self, space: &Space, extent: f64) -> Result<Vec<Hyperparameter>> {
        let mut all = self.kernel.hyperparameters(space)?;
        for length in all.iter_mut().filter(|each| each.is_length) {
            length.start *= extent;
            length.prior.0 += extent.ln();
            length.bounds.0 *= extent;
        }
        // Seen closely, an exact function is smooth to many digits, and the last steps need them.
        let noise = if extent < 1.0 { 1e-9 } else { 1e-5 };
        all.push(
            Hyperparameter::positive("noise_share", 1e-3)
                .prior(noise, 6.0)
                .bounds(NUGGET_FLOOR, 100.0),
        );
        all.push(
            Hyperparameter::positive("amplitude", 1.0)
                .prior(1.0, f64::INFINITY)
                .bounds(1e-12, 1e12),
        );
        for (name, setting) in &self.settings {
            let mut named = all
                .iter_mut()
                .filter(|each| each.name == *name || each.family() == name)
                .peekable();
            if named.peek().is_none() {
                let known: Vec<&str> = all.iter().map(Hyperparameter::name).collect();
                return Err(Error::invalid(format!(
                    "there is no hyperparameter `{name}`; there are {}",
                    known.join(", ")
                )));
            }
            named.for_each(|each| match *setting {
                Setting::Fixed(value) => (each.start, each.bounds) = (value, (value, value)),
                Setting::Prior { median, deviation } => {
                    each.start = median.max(each.bounds.0).min(each.bounds.1);
                    each.prior = (each.to_fitted(median), deviation);
                }
            });
        }
        let mut names = BTreeSet::new();
        for each in &all {
            each.validate()?;
            if !names.insert(each.name()) {
                return Err(Error::component(
                    self.kernel.name(),
                    format!("repeats the hyperparameter name `{}`", each.name),
                ));
            }
        }
        Ok(all)
    }

    /// The best hyperparameters within the effort allowed, with their evaluation.
    fn optimise(
        &self,
        evidence: &Evidence,
        all: &[Hyperparameter],
        fitting: Fitting,
    ) -> Result<Evaluation> {
        let climb = |start: Vec<f64>, steps, fitting| {
            evidence.climb(evidence.evaluate(start, NUGGET_FLOOR)?, steps, fitting)
        };
        let cold = |fitting| climb(starting_values(all, None), THOROUGH_STEPS, fitting);
        let warm = fitting.previous.map(|previous| starting_values(all, Some(previous))).and_then(
            |start| {
                let steps = match fitting.effort {
                    Effort::Keep => 0,
                    Effort::Adjust => ADJUSTING_STEPS,
                    Effort::Thorough => THOROUGH_STEPS / 2,
                };
                climb(start, steps, fitting).ok()
            },
        );
        match warm {
            Some(warm) if fitting.effort != Effort::Thorough || fitting.deadline.has_passed() => {
                Ok(warm)
            }
            Some(warm) => Ok(cold(fitting.against(warm.evidence))
                .ok()
                .filter(|cold| cold.evidence > warm.evidence)
                .unwrap_or(warm)),
            None => cold(fitting),
        }
    }

    /// Fits the hyperparameters to the results, or to a sample of them, and says if that fell back.
    fn settle(
        &self,
        evidence: &Evidence,
        fitting: Fitting,
    ) -> Result<(Evaluation, Option<String>)> {
        let Evidence { data, hyperparameters: all, .. } = *evidence;
        let (worst, best) = range(data.y());
        let fitted = if worst == best {
            // Equal results would only push the length scales to infinity.
            evidence.evaluate(starting_values(all, None), NUGGET_FLOOR)
        } else if data.len() > FITTED_RESULTS
            && (fitting.effort != Effort::Keep || fitting.previous.is_none())
        {
            let rows: Vec<usize> =
                (0..FITTED_RESULTS).map(|row| row * data.len() / FITTED_RESULTS).collect();
            let sample = data.select(&rows);
            self.settle(
                &Evidence::new(&sample, &*self.kernel, &*self.mean, all)?,
                Fitting { to_beat: None, ..fitting },
            )
            .and_then(|(sample, _)| evidence.evaluate(sample.values, NUGGET_FLOOR))
        } else {
            self.optimise(evidence, all, fitting)
        };
        let Err(Error::Fit(reason)) = fitted else { return Ok((fitted?, None)) };
        let padded = |floor: f64| {
            let note = format!(
                "{reason}, so the starting hyperparameters were used with {floor:e} of the variance as noise"
            );
            Some((evidence.evaluate(starting_values(all, None), floor).ok()?, Some(note)))
        };
        [1e-9, 1e-6, 1e-3, 0.1]
            .into_iter()
            .find_map(padded)
            .ok_or_else(|| Error::Fit(reason.clone()))
    }

    /// The hyperparameters, their best values for `data`, and the report of that fit.
    fn fitted(
        &self,
        data: &Data,
        fitting: Fitting,
    ) -> Result<(Vec<Hyperparameter>, Evaluation, Fit)> {
        if data.len() == 0 {
            return Err(Error::NoResults);
        }
        if data.len() > limits::EXACT_RESULTS {
            let reason = format!(
                "takes at most {} results as an exact Gaussian process, not {}; use the `auto` strategy or a sparse surrogate",
                limits::EXACT_RESULTS,
                data.len()
            );
            return Err(Error::component(self.name(), reason));
        }
        let all = self.hyperparameters(data.space(), data.extent())?;
        let jacobian = data.ln_jacobian();
        // What makes the evidence comparable with that of other warps and kernels.
        let offset = jacobian - CHARGE * all.iter().filter(|each| !each.is_fixed()).count() as f64;
        let fitting = Fitting { to_beat: fitting.to_beat.map(|rival| rival - offset), ..fitting };
        let evidence = Evidence::new(data, &*self.kernel, &*self.mean, &all)?;
        let (evaluation, fallback) = self.settle(&evidence, fitting)?;
        // A mean that is doubted must earn its place against a bowl alone.
        let occam = if self.mean.is_doubted() {
            evidence.occam_factor(&evaluation, Bowl.term_names(data.space()).len())
        } else {
            0.0
        };
        let names = all
            .iter()
            .map(|each| each.name.clone())
            .chain(coefficient_names(&*self.mean, data.space()));
        let fit = Fit {
            model: self.name(),
            warp: data.warp(),
            hyperparameters: names
                .zip(evaluation.values.iter().chain(&evaluation.coefficients).copied())
                .collect(),
            log_likelihood: evaluation.log_likelihood + jacobian,
            evidence: evaluation.evidence + offset - occam,
            results: data.len(),
            fallback,
            ..Fit::default()
        };
        Ok((all, evaluation, fit))
    }

    /// The model under one setting of the hyperparameters.
    fn model(&self, data: &Data, evaluation: Evaluation, fit: Fit) -> Model {
        let Evaluation { values, coefficients, factor, nuggets, residuals, weights, .. } =
            evaluation;
        let (kernel_values, own) = values.split_at(values.len() - 2);
        let (learnt_noise, amplitude) = (own[0] * own[1], own[1]);
        let prior = Arc::new(Prior {
            space: data.space().clone(),
            scale: *data.scale(),
            kernel: self.kernel.clone(),
            kernel_values: kernel_values.to_vec(),
            mean: self.mean.clone(),
            coefficients,
            amplitude,
            noise: typical_noise(data, learnt_noise),
        });
        let (x, nuggets) = (data.x().to_owned(), Some(nuggets));
        let kept = Default::default();
        let posterior =
            Exact { prior: prior.clone(), x, nuggets, factor, residuals, weights, kept };
        Model::new(data, posterior).with_fit(fit).with_prior(prior)
    }
}

/// Each hyperparameter's value in `previous`, or else its own start.
fn starting_values(all: &[Hyperparameter], previous: Option<&Fit>) -> Vec<f64> {
    let start = |each: &Hyperparameter| {
        let value = previous.and_then(|fit| fit.hyperparameters.get(&each.name));
        value.map_or(each.start, |value| value.max(each.bounds.0).min(each.bounds.1))
    };
    all.iter().map(start).collect()
}

/// The median noise variance of the better half of the results, which new ones will resemble.
fn typical_noise(data: &Data, learnt: f64) -> f64 {
    let noise = data.noise().mapv(|given| if given.is_nan() { learnt } else { given });
    let better = crate::numeric::vector::largest(&data.y().to_vec(), data.len().div_ceil(2));
    let mut variances: Vec<f64> = better.into_iter().map(|row| noise[row]).collect();
    let middle = variances.len() / 2;
    *variances.select_nth_unstable_by(middle, f64::total_cmp).1
}

impl Surrogate for GaussianProcess {
    fn name(&self) -> String {
        self.kernel.name()
    }

    fn check(&self, space: &Space) -> Result<()> {
        if self.samples > MOST_SAMPLES {
            return Err(Error::component(
                self.name(),
                format!("takes at most {MOST_SAMPLES} `samples`"),
            ));
        }
        self.hyperparameters(space, 1.0).map(drop)
    }

    fn refit(&self, data: &Data, fitting: Fitting) -> Result<Model> {
        let (all, mode, fit) = self.fitted(data, fitting)?;
        if self.samples == 0 || fit.fallback.is_some() {
            return Ok(self.model(data, mode, fit));
        }
        let evidence = Evidence::new(data, &*self.kernel, &*self.mean, &all)?;
        let draws = evidence.sample(
            &mode,
            self.samples,
            fitting.deadline,
            &mut stream(0, data.len() as u64),
        );
        // A deadline may leave no draw.
        let members = if draws.is_empty() { vec![mode] } else { draws };
        Model::average(members.into_iter().map(|each| (1.0, self.model(data, each, fit.clone()))))
    }
}
