//! Which results a model is given, so that its cost need not grow with the study.

use super::Round;
use crate::Result;
use crate::numeric::linalg::entries;
use crate::numeric::vector::largest;
use crate::search::Region;

/// Some of the results, and the region that their models speak for.
#[derive(Clone, Debug)]
pub struct Scope {
    pub(crate) rows: Vec<usize>,
    pub(crate) region: Region,
    /// Local models are remembered apart from global ones, and expect shorter length scales.
    pub(crate) is_local: bool,
}

impl Scope {
    /// Its rows of the history, in order.
    pub fn rows(&self) -> &[usize] {
        &self.rows
    }

    /// The same results, with the incumbent sought only in `region`.
    #[must_use]
    pub fn within(self, region: Region) -> Self {
        Self { region, ..self }
    }

    /// The name under which an outcome's model is remembered and reported.
    pub(crate) fn model_name(&self, outcome: &str) -> String {
        if self.is_local { format!("{outcome} (local)") } else { outcome.into() }
    }
}

impl Round<'_> {
    /// All the results.
    pub fn everything(&self) -> Scope {
        self.scope((0..self.history.ids.len()).collect(), false)
    }

    /// At most `count` results that stand for all: the best, and others that lie far apart.
    pub fn overview(&self, count: usize) -> Result<Scope> {
        if self.history.ids.len() <= count {
            return Ok(self.everything());
        }
        let measured: Vec<usize> = (0..self.history.ids.len())
            .filter(|&row| !self.history.values[[row, 0]].is_nan())
            .collect();
        let chosen = self.data(&self.setup.objectives[0].name)?.representative_rows(count);
        Ok(self.scope(chosen.into_iter().map(|index| measured[index]).collect(), false))
    }

    /// The `count` successful results that are nearest to `centre`.
    pub fn neighbourhood(&self, centre: &[f64], count: usize) -> Scope {
        let points = entries(&self.history.x).chunks_exact(self.history.x.ncols());
        // Categories are whole numbers, so capping each term at 1 puts any two of them 1 apart.
        let distance = |x: &[f64]| {
            x.iter().zip(centre).map(|(a, b)| ((a - b) * (a - b)).min(1.0)).sum::<f64>()
        };
        let closeness = points
            .zip(&self.history.failed)
            .map(|(x, &failed)| if failed { f64::NEG_INFINITY } else { -distance(x) });
        let mut rows = largest(&closeness.collect::<Vec<_>>(), count.min(self.history.successes()));
        rows.sort_unstable();
        self.scope(rows, true)
    }

    pub(crate) fn scope(&self, rows: Vec<usize>, is_local: bool) -> Scope {
        Scope { rows, region: self.region.clone(), is_local }
    }

    /// Each finished trial's first objective, larger where better, or −∞ if it may not lead: it failed,
    /// broke a constraint, or lies outside the bounds.
    pub(crate) fn merits(&self) -> Merits<'_> {
        let goal = self.setup.objectives[0].goal;
        let merit =
            |&value: &f64| if value.is_nan() { f64::NEG_INFINITY } else { goal.merit(value) };
        Merits { round: self, measured: self.history.values.column(0).iter().map(merit).collect() }
    }

    /// Whether the caller holds some parameter, so that old results belong to other conditions.
    pub(crate) fn has_context(&self) -> bool {
        self.region.free_axes().count() < Region::new(&self.setup.space).free_axes().count()
    }
}

/// How good each result is. Eligibility costs more than comparing, so it is checked only when it matters.
pub(crate) struct Merits<'a> {
    round: &'a Round<'a>,
    measured: Vec<f64>,
}

impl Merits<'_> {
    pub fn of(&self, row: usize) -> f64 {
        let Round { history, setup, .. } = self.round;
        let may_lead =
            history.is_feasible(row, setup) && setup.space.contains(&history.x.row(row).to_vec());
        if may_lead { self.measured[row] } else { f64::NEG_INFINITY }
    }

    /// The row of the best result that may lead.
    pub fn best(&self) -> Option<usize> {
        let (mut best, mut merit) = (None, f64::NEG_INFINITY);
        // Later results tend to be better, so going backwards checks few.
        for row in (0..self.measured.len()).rev() {
            if self.measured[row] >= merit && self.of(row) > f64::NEG_INFINITY {
                (best, merit) = (Some(row), self.measured[row]);
            }
        }
        best
    }

    /// The rows of up to `count` results that may lead, best first.
    pub fn ranked(&self, count: usize) -> Vec<usize> {
        let mut rows = largest(&self.measured, count);
        rows.retain(|&row| self.of(row) > f64::NEG_INFINITY);
        rows
    }
}
