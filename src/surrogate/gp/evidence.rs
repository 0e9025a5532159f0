//! The marginal likelihood of a Gaussian process, and the hyperparameters that make the most of it.
//!
//! The results y have covariance s² C, with C = k(X, X) + diag(nuggets). The mean's coefficients
//! have a closed form, and so has s² unless some noise is given in absolute terms. Solving for them
//! keeps a warm start good when the results are standardised anew.

use ndarray::{Array1, Array2, Axis};

use super::prior::{checked_covariance, mean_parts};
use crate::error::require_finite;
use crate::kernel::{Hyperparameter, Kernel, Tuning};
use crate::mean::{Mean, coefficient_names};
use crate::numeric::linalg::{Cholesky, product};
use crate::numeric::normal::LN_SQRT_TAU;
use crate::numeric::{Ascent, Pace};
use crate::surrogate::{Data, Fitting};
use crate::{Error, Result};

/// The least nugget, as a share of the prior variance. Tied to it, it stays above rounding error.
pub(super) const NUGGET_FLOOR: f64 = 1e-13;
/// The prior precision of each of the mean's coefficients, in units of 1/s².
const RIDGE: f64 = 0.05;
/// The prior on the amplitude is exp(−SCALE/s²)/s^(2 SHAPE), which keeps it away from 0.
const AMPLITUDE_SHAPE: f64 = 0.25;
const AMPLITUDE_SCALE: f64 = 0.05;
/// A climb gives up on a rival that is further ahead than this many times its last two gains.
const HOPE: f64 = 5.0;

/// The evidence as a function of the hyperparameters: the kernel's, then the noise, then the amplitude.
pub(super) struct Evidence<'a> {
    pub data: &'a Data,
    kernel: &'a dyn Kernel,
    pub hyperparameters: &'a [Hyperparameter],
    /// y less the known part of the mean.
    targets: Array1<f64>,
    /// One row for each of the mean's terms.
    terms: Array2<f64>,
    given_noise: Array1<f64>,
    solves_amplitude: bool,
}

/// Everything that follows from one setting of the hyperparameters.
#[derive(Clone)]
pub(super) struct Evaluation {
    /// The hyperparameters, with the amplitude that was solved for.
    pub values: Vec<f64>,
    pub coefficients: Array1<f64>,
    pub nuggets: Array1<f64>,
    pub factor: Cholesky,
    /// y less the whole mean.
    pub residuals: Array1<f64>,
    /// C⁻¹ times the residuals.
    pub weights: Array1<f64>,
    pub log_likelihood: f64,
    pub evidence: f64,
    /// The residuals' quadratic form with the penalties that share its factor 1/2s².
    misfit: f64,
}

impl<'a> Evidence<'a> {
    pub fn new(
        data: &'a Data,
        kernel: &'a dyn Kernel,
        mean: &dyn Mean,
        hyperparameters: &'a [Hyperparameter],
    ) -> Result<Self> {
        let term_count = coefficient_names(mean, data.space()).len();
        let (known, terms) = mean_parts(mean, data.space(), data.scale(), data.x(), term_count)?;
        let given_noise = data.noise();
        let amplitude_is_free =
            hyperparameters.last().is_some_and(|amplitude| !amplitude.is_fixed());
        let solves_amplitude =
            amplitude_is_free && !given_noise.iter().any(|&variance| variance > 0.0);
        let (targets, terms) = (&data.y() - &known, terms.reversed_axes());
        Ok(Self { data, kernel, hyperparameters, targets, terms, given_noise, solves_amplitude })
    }

    fn split<'v>(&'v self, values: &'v [f64]) -> (Tuning<'v>, f64, f64) {
        let (kernel_values, own) = values.split_at(values.len() - 2);
        (Tuning { space: self.data.space(), values: kernel_values }, own[0], own[1])
    }

    /// Fails with [`Error::Fit`] if C cannot be factorised with a nugget of at least `floor`.
    pub fn evaluate(&self, mut values: Vec<f64>, floor: f64) -> Result<Evaluation> {
        let (tuning, noise, mut amplitude) = self.split(&values);
        let mut matrix = checked_covariance(self.kernel, tuning, self.data.x(), self.data.x())?;
        let floor = floor * matrix.diag().mean().unwrap_or(1.0);
        let nuggets = self
            .given_noise
            .mapv(|given| floor + if given.is_nan() { noise } else { given / amplitude });
        matrix.diag_mut().scaled_add(1.0, &nuggets);
        let indefinite = || {
            Error::Fit(format!("`{}` is not positive definite on these points", self.kernel.name()))
        };
        let factor = Cholesky::new(matrix).ok_or_else(indefinite)?;

        let whitened = factor.forward(ndarray::concatenate![
            Axis(0),
            self.terms,
            self.targets.view().insert_axis(Axis(0))
        ]);
        let (terms, targets) =
            (whitened.slice(ndarray::s![..-1, ..]), whitened.row(self.terms.nrows()));
        let normal_matrix = product(terms, terms.t()) + RIDGE * Array2::eye(terms.nrows());
        let coefficients =
            Cholesky::new(normal_matrix).ok_or_else(indefinite)?.solve(terms.dot(&targets).view());
        let left = &targets - &coefficients.dot(&terms);
        let residual_form = left.dot(&left);
        let misfit =
            residual_form + RIDGE * coefficients.dot(&coefficients) + 2.0 * AMPLITUDE_SCALE;

        let count = self.data.len() as f64;
        if self.solves_amplitude {
            amplitude = misfit / (count + 2.0 * AMPLITUDE_SHAPE);
            values.pop();
            values.push(amplitude);
        }
        let normaliser =
            0.5 * (factor.ln_determinant() + count * amplitude.ln()) + count * LN_SQRT_TAU;
        let log_prior = self.log_prior(&values, &mut vec![0.0; values.len()])
            - AMPLITUDE_SHAPE * amplitude.ln();
        let evidence = log_prior - normaliser - 0.5 * misfit / amplitude;
        if !evidence.is_finite() {
            return Err(Error::Fit("the likelihood is not finite".into()));
        }
        Ok(Evaluation {
            residuals: &self.targets - &coefficients.dot(&self.terms),
            weights: factor.backward(left.insert_axis(Axis(0))).remove_axis(Axis(0)),
            log_likelihood: -normaliser - 0.5 * residual_form / amplitude,
            evidence,
            values,
            coefficients,
            nuggets,
            factor,
            misfit,
        })
    }

    /// What integrating out the coefficients after the first `shared` would cost in log evidence.
    pub fn occam_factor(&self, at: &Evaluation, shared: usize) -> f64 {
        let terms = at.factor.forward(self.terms.clone());
        let precision =
            product(terms.view(), terms.t()) / RIDGE + Array2::<f64>::eye(terms.nrows());
        let own =
            |factor: Cholesky| factor.lower().diag().iter().skip(shared).map(|it| it.ln()).sum();
        Cholesky::new(precision).map_or(0.0, own)
    }

    /// The gradient of the evidence, on the scales on which the hyperparameters are fitted.
    pub fn gradient(&self, at: &Evaluation) -> Result<Vec<f64>> {
        let (tuning, _, amplitude) = self.split(&at.values);
        // ∂evidence/∂C = (α αᵀ/s² − C⁻¹)/2.
        let mut sensitivity = at.factor.inverse();
        for (mut row, own) in sensitivity.rows_mut().into_iter().zip(&at.weights / amplitude) {
            row.zip_mut_with(&at.weights, |entry, other| *entry = 0.5 * (own * other - *entry));
        }
        let mut gradient = vec![0.0; tuning.values.len()];
        self.kernel.add_hyper_gradient(tuning, self.data.x(), sensitivity.view(), &mut gradient);
        require_finite(&gradient, || self.kernel.name())?;

        let mut per_noise = 0.0;
        let mut per_log_amplitude =
            0.5 * (at.misfit / amplitude - self.data.len() as f64) - AMPLITUDE_SHAPE;
        for (slope, given) in sensitivity.diag().iter().zip(&self.given_noise) {
            if given.is_nan() {
                per_noise += slope;
            } else {
                per_log_amplitude -= slope * given / amplitude;
            }
        }
        gradient.extend([
            per_noise,
            if self.solves_amplitude { 0.0 } else { per_log_amplitude / amplitude },
        ]);
        for ((slope, value), hyperparameter) in
            gradient.iter_mut().zip(&at.values).zip(self.hyperparameters)
        {
            *slope *= if hyperparameter.log { *value } else { 1.0 };
        }
        self.log_prior(&at.values, &mut gradient);
        Ok(gradient)
    }

    /// The log prior, up to a constant that makes its peak 0. Adds its gradient to `gradient`.
    fn log_prior(&self, values: &[f64], gradient: &mut [f64]) -> f64 {
        const TAIL: f64 = 3.0;
        let same_pool = |a: &Hyperparameter, b: &Hyperparameter| {
            a.pooling.is_some() && a.pooling == b.pooling && a.family() == b.family()
        };
        let (mut total, mut first) = (0.0, 0);
        for pool in self.hyperparameters.chunk_by(same_pool) {
            let members: Vec<(usize, f64)> = (pool.iter().zip(first..))
                .filter(|(member, _)| !member.is_fixed())
                .map(|(member, index)| (index, member.to_fitted(values[index])))
                .collect();
            first += pool.len();
            if members.is_empty() {
                continue;
            }
            let mean = members.iter().map(|(_, value)| value).sum::<f64>() / members.len() as f64;
            let ((centre, deviation), spread) = (pool[0].prior, pool[0].pooling.unwrap_or(1.0));
            total -= 0.5 * ((mean - centre) / deviation).powi(2);
            let mut per_mean = (centre - mean) / deviation.powi(2);
            // Student's t about the mean lets a few members go their own way.
            for &(index, value) in &members {
                let (offset, width) = (value - mean, TAIL * spread * spread);
                total -= 0.5 * (TAIL + 1.0) * (offset * offset / width).ln_1p();
                let pull = (TAIL + 1.0) * offset / (width + offset * offset);
                gradient[index] -= pull;
                per_mean += pull;
            }
            members
                .iter()
                .for_each(|&(index, _)| gradient[index] += per_mean / members.len() as f64);
        }
        total
    }

    /// The hyperparameters on the scales on which they are fitted, where a climb or a chain moves.
    pub fn position(&self, at: &Evaluation) -> Vec<f64> {
        self.hyperparameters
            .iter()
            .zip(&at.values)
            .map(|(each, &value)| each.to_fitted(value))
            .collect()
    }

    /// Their bounds on those scales.
    pub fn bounds(&self) -> Vec<(f64, f64)> {
        let bounds =
            |each: &Hyperparameter| (each.to_fitted(each.bounds.0), each.to_fitted(each.bounds.1));
        self.hyperparameters.iter().map(bounds).collect()
    }

    /// The log posterior at a position, with all that follows from it.
    pub fn at(&self, position: &[f64]) -> Result<Evaluation> {
        let values = self.hyperparameters.iter().zip(position).map(|(each, &x)| each.to_natural(x));
        self.evaluate(values.collect(), NUGGET_FLOOR)
    }

    /// The best evaluation found in at most `steps` steps from `start`.
    pub fn climb(&self, start: Evaluation, steps: usize, fitting: Fitting) -> Result<Evaluation> {
        let (all, deadline) = (self.hyperparameters, fitting.deadline);
        if steps == 0 || deadline.has_passed() || all.iter().all(Hyperparameter::is_fixed) {
            return Ok(start);
        }
        let (point, bounds) = (self.position(&start), self.bounds());
        let mut ascent = Ascent::new(
            &point,
            &bounds,
            Pace { first_step: 0.3, longest_step: 2.0, tolerance: 0.02 },
        );
        ascent.report(start.evidence, &self.gradient(&start)?);
        let (mut best, mut before_last) = (start, f64::NEG_INFINITY);
        for step in 1..=steps {
            let Some(trial) = ascent.trial().filter(|_| !deadline.has_passed()) else { break };
            match self.at(trial) {
                Ok(better) if better.evidence > best.evidence => {
                    let gain = better.evidence - std::mem::replace(&mut before_last, best.evidence);
                    if fitting.to_beat.is_some_and(|rival| better.evidence + HOPE * gain < rival) {
                        return Ok(better);
                    }
                    if step < steps {
                        ascent.report(
                            better.evidence,
                            &self.gradient(&better).unwrap_or(vec![f64::NAN; all.len()]),
                        );
                    }
                    best = better;
                }
                // A step that is rejected needs no gradient, which is most of the cost.
                worse => ascent
                    .report(worse.map_or(f64::NAN, |worse| worse.evidence), &vec![0.0; all.len()]),
            }
        }
        Ok(best)
    }
}
