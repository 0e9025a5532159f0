//! Warps of an outcome, and the choice among them.

mod scale;

use std::sync::Arc;

use rayon::prelude::*;

pub use scale::{Scale, Warp};

use super::choice::{fitted, most_evident};
use crate::surrogate::{Data, Effort, Fitting, Model, Surrogate};
use crate::{Error, Result, Space};

/// Up to this many results, hyperparameters differ too much between warps for one set to judge them all.
const FEW: usize = 40;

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
    /// `inner` under the best of `warps`. A first fit starts from the first.
    pub fn new(inner: impl Surrogate + 'static, warps: impl IntoIterator<Item = Warp>) -> Self {
        Self { inner: Arc::new(inner), warps: warps.into_iter().collect() }
    }
}

impl Surrogate for Warped {
    fn name(&self) -> String {
        self.inner.name()
    }

    fn check(&self, space: &Space) -> Result<()> {
        if self.warps.is_empty() || !self.warps.iter().all(|warp| warp.is_proper()) {
            return Err(Error::invalid(
                "a warped surrogate needs at least one warp, each with a positive multiple and an exponent from -4 to 4",
            ));
        }
        self.inner.check(space)
    }

    fn refit(&self, data: &Data, fitting: Fitting) -> Result<Model> {
        self.check(data.space())?;
        let under =
            |warp: Warp, fitting: Fitting| self.inner.refit(&data.clone().warped(warp), fitting);
        let held = fitting.previous.map(|fit| fit.warp).filter(|warp| self.warps.contains(warp));
        let start = held.unwrap_or(self.warps[0]);
        // Hyperparameters that were fitted under some other warp are not fit to keep.
        let effort =
            if held.is_none() { fitting.effort.max(Effort::Adjust) } else { fitting.effort };
        let first = under(start, Fitting { effort, ..fitting })?;
        if effort == Effort::Keep || fitting.deadline.has_passed() {
            return Ok(first);
        }
        // The others start from the hyperparameters just found. While there is a holder they are judged
        // under those, and only in a thorough fit has the best of them its own adjusted.
        let is_thorough = effort == Effort::Thorough;
        let is_open = held.is_none() || is_thorough && data.len() <= FEW;
        let fitting = |effort| Fitting {
            previous: Some(first.fit()),
            effort,
            ..fitting.against(first.fit().evidence)
        };
        let each = fitting(if is_open { Effort::Adjust } else { Effort::Keep });
        let others = self.warps.par_iter().filter(|&&warp| warp != start);
        let mut others = fitted(others.map(|&warp| under(warp, each)).collect())?;
        let best = others.iter().map(Model::fit).max_by(|a, b| a.evidence.total_cmp(&b.evidence));
        if let Some(best) = best.filter(|_| is_thorough && !is_open) {
            others = fitted(vec![under(best.warp, fitting(Effort::Adjust))])?;
        }
        most_evident(first, others)
    }
}
