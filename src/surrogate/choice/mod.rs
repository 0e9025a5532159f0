//! Choosing among surrogates, and combining them.

mod committee;

use std::iter::once;
use std::sync::Arc;

use rayon::prelude::*;

pub use committee::Committee;

use crate::surrogate::{Data, Effort, Fit, Fitting, Model, Surrogate};
use crate::{Error, Result, Space};

/// How much too sure of itself a winner is, for each hyperparameter per result.
const OPTIMISM: f64 = 3.0;

/// Whichever of several surrogates has the most evidence. [`Fit::rivals`] reports the rest.
///
/// A first fit tries them all. After that the holder is refitted and the rivals take turns to
/// challenge it, so that a fit costs about as much as two. Each must give its evidence for the same
/// results, so put a [`Sparse`](super::Sparse) around the choice, not within it.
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
        let queue = queue(&labels, fitting.previous);
        let challengers = match fitting.effort {
            _ if queue[0].1.is_none() => labels.len(),
            Effort::Keep => 0,
            Effort::Adjust => 1,
            Effort::Thorough => 2,
        };
        let attempt = |index: usize, fitting: Fitting| {
            let model = self.candidates[index].refit(data, fitting)?;
            let fit = Fit { model: labels[index].clone(), ..model.fit().clone() };
            Ok(model.with_fit(fit))
        };
        let mut tried = 0;
        let holder = loop {
            let (index, previous) = queue[tried];
            tried += 1;
            match attempt(index, Fitting { previous, ..fitting }) {
                Err(Error::Fit(_)) if tried < queue.len() => {}
                holder => break holder?,
            }
        };
        let challengers = if fitting.deadline.has_passed() { 0 } else { challengers };
        let turns = queue.len().min(tried + challengers);
        let challenge = |&(index, own): &(usize, Option<&Fit>)| {
            let fitting = fitting.against(holder.fit().evidence);
            attempt(
                index,
                match own {
                    Some(_) => Fitting { previous: own, ..fitting },
                    // A newcomer starts from what the holder has found, as far as their hyperparameters agree.
                    None => {
                        Fitting { previous: Some(holder.fit()), effort: Effort::Adjust, ..fitting }
                    }
                },
            )
        };
        let others = fitted(queue[tried..turns].par_iter().map(challenge).collect())?;
        let fits: Vec<Fit> =
            once(&holder).chain(&others).map(|model| model.fit().clone()).collect();
        let best = most_evident(holder, others)?;
        let waiting = queue[turns..].iter().filter_map(|(_, fit)| fit.cloned());
        // One that could not be fitted goes to the back too, to start afresh.
        let served = queue[..turns].iter().map(|&(index, _)| {
            let fit = fits.iter().find(|fit| fit.model == labels[index]).cloned();
            fit.unwrap_or_else(|| Fit { model: labels[index].clone(), ..Fit::default() })
        });
        let rivals = waiting.chain(served).filter(|fit| fit.model != best.fit().model).collect();
        let fit = Fit { rivals, ..best.fit().clone() };
        let caution = 1.0 + OPTIMISM * fit.hyperparameters.len() as f64 / data.len() as f64;
        Ok(best.with_fit(fit).with_caution(caution))
    }
}

/// Each candidate's index and last fit: the holder, any that were never fitted, then the rivals in
/// the order of their turns.
fn queue<'a>(labels: &[String], previous: Option<&'a Fit>) -> Vec<(usize, Option<&'a Fit>)> {
    let known = previous.into_iter().flat_map(|fit| once(fit).chain(&fit.rivals));
    let remembered = known
        .filter_map(|fit| Some((labels.iter().position(|label| *label == fit.model)?, Some(fit))));
    let mut queue: Vec<(usize, Option<&Fit>)> = Vec::new();
    for (index, fit) in remembered.chain((0..labels.len()).map(|index| (index, None))) {
        if queue.iter().all(|(queued, _)| *queued != index) {
            queue.push((index, fit));
        }
    }
    queue[1..].sort_by_key(|(_, fit)| fit.is_some());
    queue
}

/// The models that could be fitted. Any other kind of error is a fault in a part, and is passed on.
pub(super) fn fitted(attempts: Vec<Result<Model>>) -> Result<Vec<Model>> {
    attempts.into_iter().filter(|attempt| !matches!(attempt, Err(Error::Fit(_)))).collect()
}

/// The model with the most evidence; the earlier, where they differ only by rounding.
pub(super) fn most_evident(first: Model, others: Vec<Model>) -> Result<Model> {
    others.into_iter().try_fold(first, |best, next| {
        let (held, rival) = (best.fit(), next.fit());
        if held.results != rival.results || held.results == 0 {
            let reason = format!(
                "cannot be compared with `{}`: their evidence is of {} and {} results",
                held.model, rival.results, held.results
            );
            return Err(Error::component(&rival.model, reason));
        }
        Ok(if rival.evidence > held.evidence + 1e-6 { next } else { best })
    })
}
