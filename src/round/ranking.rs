//! The results in order of their measured first objective.

use super::Round;
use crate::numeric::vector::largest;
use crate::surrogate::Scale;
use crate::{Goal, Role};

/// How good each result is. Eligibility costs more than comparing, so it is checked only when it matters.
pub(crate) struct Ranking<'a> {
    round: &'a Round<'a>,
    measured: Vec<f64>,
}

impl Round<'_> {
    pub(crate) fn ranking(&self) -> Ranking<'_> {
        let objective = &self.setup.objectives[0];
        let merit =
            |&value: &f64| if value.is_nan() { f64::NEG_INFINITY } else { objective.merit(value) };
        Ranking { round: self, measured: self.history.values.column(0).iter().map(merit).collect() }
    }

    /// If the best result is tied, as on a staircase, the drop from it to the next best on a model's `scale`.
    pub(super) fn step_below_plateau(&self, scale: &Scale) -> Option<f64> {
        const LOOKED_AT: usize = 64;
        let ([objective], space) = (&self.setup.objectives[..], self.region.space()) else {
            return None;
        };
        let (ranking, history) = (self.ranking(), &self.history);
        let best = ranking.best().filter(|_| {
            objective.goal != Goal::Target
                && space.pool().is_none()
                && !space.has_role(Role::Context)
        })?;
        let is_tied = |row: usize| ranking.measured[row] == ranking.measured[best];
        let is_elsewhere = |row: usize| !space.is_same(history.x.row(row), history.x.row(best));
        (0..history.ids.len())
            .find(|&row| is_tied(row) && is_elsewhere(row) && self.is_eligible(row))?;
        let next = ranking.top(LOOKED_AT).into_iter().find(|&row| !is_tied(row))?;
        let [top, below] = [best, next].map(|row| scale.to_model(history.values[[row, 0]]));
        Some(top - below).filter(|drop| drop.is_finite())
    }

    /// Whether a result may be the best: it succeeded, met every constraint, and the space admits it.
    pub(crate) fn is_eligible(&self, row: usize) -> bool {
        self.history.is_feasible(row, self.setup)
            && !self.history.stopped[row]
            && self.setup.admits(&self.history.x.row(row).to_vec())
    }
}

impl Ranking<'_> {
    /// A result's first objective, larger where better, or −∞ if it is not eligible.
    pub fn merit(&self, row: usize) -> f64 {
        if self.round.is_eligible(row) { self.measured[row] } else { f64::NEG_INFINITY }
    }

    /// The row of the best eligible result.
    pub fn best(&self) -> Option<usize> {
        self.top(1).pop()
    }

    /// The rows of up to `count` eligible results, best first.
    pub fn top(&self, count: usize) -> Vec<usize> {
        let (mut rows, mut examined) = (Vec::new(), 0);
        while rows.len() < count && examined < self.measured.len() {
            let ranked = largest(&self.measured, 8 * examined + count);
            let eligible =
                ranked[examined..].iter().filter(|&&row| self.merit(row) > f64::NEG_INFINITY);
            rows.extend(eligible.take(count - rows.len()));
            examined = ranked.len();
        }
        rows
    }
}
