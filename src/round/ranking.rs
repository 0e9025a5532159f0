//! The results in order of their measured first objective.

use super::Round;
use crate::numeric::vector::largest;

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
