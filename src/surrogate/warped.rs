use std::sync::Arc;

use super::best_of::{fitted, most_evident};
use super::{Data, Effort, Fitting, Model, Surrogate, Warp};
use crate::{Error, Result, Space};

/// A surrogate fitted to reshaped results, under whichever [`Warp`] has the most evidence.
///
/// Likelihoods are compared in the user's units, so a warp gains nothing by merely shrinking the results.
///
/// ```
/// use bayesopt::surrogate::{GaussianProcess, Warp, Warped};
///
/// let surrogate = Warped::new(GaussianProcess::default(), [Warp::None, Warp::BadTail(1.0)]);
/// ```
#[derive(Clone)]
pub struct Warped {
    inner: Arc<dyn Surrogate>,
    warps: Vec<Warp>,
}

impl Warped {
    /// `inner` under the best of `warps`.
    pub fn new(inner: impl Surrogate + 'static, warps: impl IntoIterator<Item = Warp>) -> Self {
        Self { inner: Arc::new(inner), warps: warps.into_iter().collect() }
    }
}

impl Surrogate for Warped {
    fn name(&self) -> String {
        self.inner.name()
    }

    fn check(&self, space: &Space) -> Result<()> {
        let is_proper = |warp: &Warp| match *warp {
            Warp::None => true,
            Warp::BadTail(multiple) | Warp::GoodTail(multiple) => {
                multiple.is_normal() && multiple > 0.0
            }
        };
        if self.warps.is_empty() || !self.warps.iter().all(is_proper) {
            return Err(Error::invalid(
                "a warped surrogate needs at least one warp, each with a positive multiple",
            ));
        }
        self.inner.check(space)
    }

    fn refit(&self, data: &Data, fitting: Fitting) -> Result<Model> {
        self.check(data.space())?;
        let under =
            |warp: Warp, fitting: Fitting| self.inner.refit(&data.clone().warped(warp), fitting);
        let held =
            fitting.previous.and_then(|fit| self.warps.iter().position(|&warp| warp == fit.warp));
        let index = held.unwrap_or(self.warps.len() / 2);
        let first = under(self.warps[index], fitting)?;
        if held.is_some() && fitting.effort == Effort::Keep {
            return Ok(first);
        }
        // The others are judged under the hyperparameters just found, which costs one factorisation each.
        let previous = Some(first.fit());
        let others = self
            .warps
            .iter()
            .filter(|&&warp| warp != self.warps[index] && !fitting.deadline.has_passed());
        let effort = if held.is_none() || fitting.effort == Effort::Thorough {
            Effort::Adjust
        } else {
            Effort::Keep
        };
        let rivals = others.map(|&warp| under(warp, Fitting { previous, effort, ..fitting }));
        let mut models = vec![first.clone()];
        models.extend(fitted(rivals)?);
        Ok(most_evident(models).unwrap_or(first))
    }
}
