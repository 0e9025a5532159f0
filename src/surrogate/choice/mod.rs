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
/// A rival with less than this share of the winner's weight is not worth its cost.
const LEAST_WEIGHT: f64 = 0.1;
/// Rivals' hyperparameters are stale, so differences in log evidence are divided by this.
const TEMPERATURE: f64 = 2.0;
/// With more results than this, a first fit tries every candidate on half of them, and only the
/// best two on all.
const HEAT: usize = 100;
/// Averaging pays up to this many results, or that many where noise is over a share of the variance.
const FEW: usize = 24;
const FEW_NOISY: usize = 100;
const NOISY: f64 = 0.01;

/// Whichever of several surrogates has the most evidence. [`Fit::rivals`] reports the rest.
///
/// A first fit tries them all, on some of the results if there are many. After that the holder is refitted and the rivals take turns to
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
    members: usize,
}

impl BestOf {
    /// A choice of one, so far.
    pub fn new(first: impl Surrogate + 'static) -> Self {
        Self { candidates: vec![Arc::new(first)], members: 1 }
    }

    /// Adds a candidate.
    #[must_use]
    pub fn or(mut self, other: impl Surrogate + 'static) -> Self {
        self.candidates.push(Arc::new(other));
        self
    }

    /// Gives the [average](Model::average) of up to this many candidates, weighted by their evidence
    /// under the winner's warp. With few or noisy results that is steadier than the winner, and less
    /// sure. With more it gives the winner alone.
    #[must_use]
    pub fn averaged(self, members: usize) -> Self {
        Self { members, ..self }
    }

    /// The winner and its close rivals, whose hyperparameters are kept as they were last fitted.
    fn average(&self, winner: Model, labels: &[String], data: &Data) -> Result<Model> {
        let Fit { warp, evidence, rivals, .. } = winner.fit().clone();
        let again = |rival: Fit| {
            let index = labels.iter().position(|label| *label == rival.model)?;
            let previous = Fit { warp, ..rival };
            let fitting =
                Fitting { previous: Some(&previous), effort: Effort::Keep, ..Fitting::default() };
            self.candidates[index]
                .refit(data, fitting)
                .ok()
                .filter(|model| model.fit().warp == warp && model.data().y() == winner.data().y())
        };
        let weighted = |model: Model| {
            (((model.fit().evidence - evidence) / TEMPERATURE).min(0.0).exp(), model)
        };
        let mut members: Vec<_> = rivals.into_iter().filter_map(again).map(weighted).collect();
        members.retain(|(weight, _)| *weight > LEAST_WEIGHT);
        members.sort_by(|a, b| b.0.total_cmp(&a.0));
        members.truncate(self.members - 1);
        Model::average(once((1.0, winner)).chain(members))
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
        if fitting.previous.is_none() && self.candidates.len() > 3 && data.len() > HEAT {
            let some = data.representative(data.len() / 2).warped(data.warp());
            let mut heat = self.refit(&some, fitting)?.fit().clone();
            heat.rivals.sort_by(|a, b| b.evidence.total_cmp(&a.evidence));
            return self
                .refit(data, Fitting { previous: Some(&heat), effort: Effort::Adjust, ..fitting });
        }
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
        let winner = best.with_fit(fit).with_caution(caution);
        let most = if winner.posterior().noise_variance() > NOISY { FEW_NOISY } else { FEW };
        let is_averaged = self.members > 1 && data.len() <= most && !fitting.deadline.has_passed();
        if is_averaged { self.average(winner, &labels, data) } else { Ok(winner) }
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
