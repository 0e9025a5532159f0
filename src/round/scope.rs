//! Which results a model is given, so that its cost need not grow with the study.

use std::time::Duration;

use super::Round;
use crate::acquisition::Beliefs;
use crate::defaults::tuned::RESULTS_A_SECOND;
use crate::numeric::linalg::rows_of;
use crate::numeric::pareto;
use crate::numeric::vector::largest;
use crate::search::Region;
use crate::surrogate::spread_rows;

/// Some of the results, and the region that their models speak for.
///
/// ```
/// use bayesopt::strategy::{Batch, Memory, Outlook, Round, Strategy};
/// use bayesopt::{Optimizer, Result, Space, Stop};
///
/// /// Never models more than six results.
/// struct Frugal;
///
/// impl Strategy for Frugal {
///     fn propose(&self, round: &Round, memory: &mut Memory, batch: &mut Batch) -> Result<()> {
///         let scope = round.overview(6);
///         assert!(scope.rows().len() <= 6);
///         let beliefs = round.beliefs_in(&scope, &self.surrogate(round.setup()), memory)?;
///         batch.fill(&mut Outlook::new(beliefs, round.setup().acquisition()))
///     }
/// }
///
/// let mut optimizer = Optimizer::minimize(Space::from_bounds([0.0..=8.0])?).strategy(Frugal).build()?;
/// optimizer.run(&Stop::after(10), |trial| Ok(trial.real("x0")?.sin()))?;
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scope {
    pub(crate) rows: Vec<usize>,
    pub(crate) region: Region,
    /// Local models expect shorter length scales.
    pub(crate) is_local: bool,
    /// What keeps its models apart from others of the same outcome.
    name: Option<&'static str>,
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
        self.name.map_or_else(|| outcome.into(), |name| format!("{outcome} ({name})"))
    }

    pub(crate) fn named(self, name: &'static str) -> Self {
        Self { name: Some(name), ..self }
    }
}

impl Round<'_> {
    /// All the results, or as many as stand for them and can be modelled before the deadline.
    pub fn everything(&self) -> Scope {
        self.overview(usize::MAX)
    }

    /// At most `count` results that stand for all: the best, and others that lie far apart.
    pub fn overview(&self, count: usize) -> Scope {
        let (all, affordable) = (self.history.ids.len(), self.affordable());
        if affordable < all.min(count) {
            self.cut(format!("the model took {affordable} of the {all} results"));
        }
        let count = count.min(affordable);
        if all <= count {
            return self.scope((0..all).collect(), false);
        }
        let best = match self.setup.objectives.len() {
            1 => self.ranking().top(count.div_ceil(4)),
            _ => {
                let front = self.front();
                front.iter().copied().step_by((2 * front.len()).div_ceil(count).max(1)).collect()
            }
        };
        let kept: Vec<usize> = (0..all).filter(|&row| !self.history.failed[row]).collect();
        let first = best.iter().filter_map(|row| kept.binary_search(row).ok()).collect();
        let x = rows_of(self.history.x.view(), &kept);
        let chosen = spread_rows(&self.setup.space, x.view(), first, count);
        self.scope(chosen.into_iter().map(|index| kept[index]).collect(), false)
    }

    /// The `count` successful results that are nearest to `centre`.
    pub fn neighbourhood(&self, centre: &[f64], count: usize) -> Scope {
        let squares = self.setup.space.squared_distances(self.history.x.view(), centre);
        let closeness = squares
            .into_iter()
            .zip(&self.history.failed)
            .map(|(square, &failed)| if failed { f64::NEG_INFINITY } else { -square });
        let mut rows = largest(&closeness.collect::<Vec<_>>(), count.min(self.history.successes()));
        rows.sort_unstable();
        self.scope(rows, true)
    }

    pub(crate) fn scope(&self, rows: Vec<usize>, is_local: bool) -> Scope {
        Scope { rows, region: self.region.clone(), is_local, name: is_local.then_some("local") }
    }

    /// The most results that a model may take, in the time that the ask was given.
    pub(super) fn affordable(&self) -> usize {
        let results = |time: Duration| (RESULTS_A_SECOND * time.as_secs_f64().cbrt()) as usize;
        self.time.map_or(usize::MAX, results).max(32)
    }

    /// The rows of the eligible results that no other dominates, by measured values.
    pub(crate) fn front(&self) -> Vec<usize> {
        let (rows, merits) = self.merits();
        pareto::front(&merits).into_iter().map(|index| rows[index]).collect()
    }

    /// The eligible rows that have every objective, and those objectives, larger where better.
    pub(crate) fn merits(&self) -> (Vec<usize>, Vec<Vec<f64>>) {
        let merits = |row: usize| {
            let values = self.setup.objectives.iter().zip(self.history.values.row(row));
            (row, values.map(|(objective, &value)| objective.merit(value)).collect::<Vec<_>>())
        };
        let eligible = (0..self.history.ids.len()).filter(|&row| self.is_eligible(row));
        eligible.map(merits).filter(|(_, merits)| !merits.iter().any(|it| it.is_nan())).unzip()
    }

    /// The trial that `beliefs` hold to be the best of `scope`.
    pub(crate) fn incumbent_id(&self, scope: &Scope, beliefs: &Beliefs) -> Option<u64> {
        let (history, incumbent) = (&self.history, beliefs.incumbent()?);
        let is_incumbent = |&row: &usize| {
            self.region.held(history.x.row(row)) == incumbent.x
                && history.is_feasible(row, self.setup)
        };
        scope.rows.iter().copied().find(is_incumbent).map(|row| history.ids[row])
    }
}
