use std::sync::Arc;

use super::{Data, Effort, Fit, Fitting, Model, Surrogate};
use crate::{Error, Result, Space};

/// How much too sure of itself a winner is, for each hyperparameter per result.
const OPTIMISM: f64 = 3.0;

/// Whichever of several surrogates has the most evidence. [`Fit::rivals`] reports the rest.
///
/// A first fit tries them all. After that the holder is refitted and the rivals take turns to
/// challenge it, so that a fit costs about as much as two.
///
/// The winner of a contest fits better than it predicts, so the deviations in its
/// [`Estimate`](super::Estimate)s are widened by 1 + 3p/n, for p hyperparameters and n results.
///
/// ```
/// use bayesopt::kernel::Stationary;
/// use bayesopt::surrogate::{BestOf, GaussianProcess};
///
/// let surrogate = BestOf::new(GaussianProcess::new(Stationary::matern52()))
///     .or(GaussianProcess::new(Stationary::squared_exponential()));
/// ```
#[derive(Clone)]
pub struct BestOf {
    candidates: Vec<Arc<dyn Surrogate>>,
}

impl BestOf {
    /// A choice of one, so far.
    pub fn new(first: impl Surrogate + 'static) -> Self {
        Self { candidates: vec![Arc::new(first)] }
    }

    /// Adds a candidate.
    #[must_use]
    pub fn or(mut self, other: impl Surrogate + 'static) -> Self {
        self.candidates.push(Arc::new(other));
        self
    }

    /// A distinct name for each candidate, by which its fit is found again.
    fn labels(&self) -> Vec<String> {
        let mut labels: Vec<String> = Vec::new();
        for candidate in &self.candidates {
            let mut label = candidate.name();
            while labels.contains(&label) {
                label.push('\'');
            }
            labels.push(label);
        }
        labels
    }
}

impl Surrogate for BestOf {
    fn name(&self) -> String {
        format!("best of {}", self.labels().join(", "))
    }

    fn check(&self, space: &Space) -> Result<()> {
        self.candidates.iter().try_for_each(|candidate| candidate.check(space))
    }

    fn refit(&self, data: &Data, fitting: Fitting) -> Result<Model> {
        let labels = self.labels();
        // The holder comes first, then the rivals in the order of their turns, then any never fitted.
        let known =
            fitting.previous.into_iter().flat_map(|fit| std::iter::once(fit).chain(&fit.rivals));
        let mut queue: Vec<(usize, Option<&Fit>)> = Vec::new();
        let remembered = known.filter_map(|fit| {
            Some((labels.iter().position(|label| *label == fit.model)?, Some(fit)))
        });
        for (index, fit) in remembered.chain((0..labels.len()).map(|index| (index, None))) {
            if queue.iter().all(|(queued, _)| *queued != index) {
                queue.push((index, fit));
            }
        }
        let challengers = match fitting.effort {
            _ if queue[0].1.is_none() => labels.len(),
            Effort::Keep => 0,
            Effort::Adjust => 1,
            Effort::Thorough => 2,
        };
        let mut models: Vec<Model> = Vec::new();
        let mut refusal = None;
        let mut turns = 0;
        for &(index, own) in &queue {
            if !models.is_empty() && (turns > challengers || fitting.deadline.has_passed()) {
                break;
            }
            turns += 1;
            // A newcomer starts from what the first has found, as far as their hyperparameters agree.
            let fitting = match (models.first(), own) {
                (None, _) => Fitting { previous: own, ..fitting },
                (Some(first), own) => Fitting {
                    previous: own.or(Some(first.fit())),
                    effort: Effort::Adjust,
                    ..fitting
                },
            };
            match self.candidates[index].refit(data, fitting) {
                Ok(model) => models.push(
                    model
                        .clone()
                        .with_fit(Fit { model: labels[index].clone(), ..model.fit().clone() }),
                ),
                Err(Error::Fit(reason)) => refusal = Some(reason),
                Err(error) => return Err(error),
            }
        }
        let fits: Vec<Fit> = models.iter().map(|model| model.fit().clone()).collect();
        let best = most_evident(models).ok_or_else(|| Error::Fit(refusal.unwrap_or_default()))?;
        let waiting = queue[turns..].iter().filter_map(|(_, fit)| fit.cloned());
        let rivals = waiting.chain(fits).filter(|fit| fit.model != best.fit().model).collect();
        let fit = Fit { rivals, ..best.fit().clone() };
        let caution = 1.0 + OPTIMISM * fit.hyperparameters.len() as f64 / data.len() as f64;
        Ok(best.with_fit(fit).with_caution(caution))
    }
}

/// The models that could be fitted. Any other kind of error is a fault in a part, and is passed on.
pub(super) fn fitted(attempts: impl Iterator<Item = Result<Model>>) -> Result<Vec<Model>> {
    attempts.filter(|attempt| !matches!(attempt, Err(Error::Fit(_)))).collect()
}

/// The model with the most evidence; the first, where they differ only by rounding.
pub(super) fn most_evident(models: Vec<Model>) -> Option<Model> {
    models.into_iter().reduce(|best, next| {
        if next.fit().evidence > best.fit().evidence + 1e-6 { next } else { best }
    })
}
