//! Tuning that never knowingly breaks a constraint.

mod margin;
mod moves;
mod set;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Batch, Memory, Outlook, Round, Setup, Start, Strategy};
use crate::acquisition::Beliefs;
use crate::numeric::vector::largest;
use crate::{Error, Result};
use moves::Moves;
use set::SafeSet;

/// The models see this many of the latest results, and as many of those nearest to the best.
/// Leaving results out only widens the bounds.
const MODELLED: usize = 100;
/// As shares of the length: the first move, and the most that each later one adds.
const FIRST_STRIDE: f64 = 1e-3;
const STRIDE_GROWTH: f64 = 0.025;
/// A climb along a limit keeps about this share of the length from it, since steps shrink with the margin.
const CLEARANCE: f64 = 0.25;
const FIRST_ID: &str = "first_id";

/// Tries only points at which every constraint's pessimistic bound holds: SafeOpt in up to three
/// parameters, and SafeLineBO in more.
///
/// It starts from a result that meets every constraint, and fails with [`Error::Stuck`] rather than
/// guess. A failed trial counts as unsafe. The bounds assume that a constrained outcome is no rougher
/// than a Matérn 5/2 process of the given [`length`](Self::length) and [`variation`](Self::variation).
/// The results can widen them but never narrow them, and the user's kernel and mean serve only to
/// model the objectives.
///
/// ```
/// use bayesopt::strategy::Safe;
/// use bayesopt::{Constraint, Optimizer, Space};
///
/// let mut optimizer = Optimizer::maximize(Space::from_bounds([0.0..=1.0])?)
///     .constraint(Constraint::at_least("value", 0.3))
///     .strategy(Safe::default())
///     .build()?;
/// optimizer.add([0.4], 0.45)?;
/// assert!((optimizer.ask()?.real("x0")? - 0.4).abs() < 0.03);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Safe {
    beta: f64,
    length: f64,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    variation: BTreeMap<String, f64>,
}

impl Default for Safe {
    fn default() -> Self {
        Self { beta: 3.0, length: 0.2, variation: BTreeMap::new() }
    }
}

impl Safe {
    /// Sets by how many deviations a constraint must be expected to hold. The default is 3.
    #[must_use]
    pub fn beta(self, beta: f64) -> Self {
        Self { beta, ..self }
    }

    /// Sets the share of each range over which the constrained outcomes change appreciably. The
    /// default is 0.2. Steps are in proportion to it, so less is safer and slower.
    #[must_use]
    pub fn length(self, length: f64) -> Self {
        Self { length, ..self }
    }

    /// Sets by how much a constrained outcome typically changes over that length, in the user's
    /// units. The default is twice the first safe result's distance from the limit.
    #[must_use]
    pub fn variation(mut self, outcome: &str, variation: f64) -> Self {
        self.variation.insert(outcome.into(), variation);
        self
    }

    /// The longest move. The first is very short and each may triple, so that an outcome that is
    /// steeper than assumed shows itself. Results that were told from outside show no such thing.
    fn stride(&self, round: &Round, memory: &mut Memory) -> f64 {
        let first_id = memory.get(FIRST_ID).unwrap_or(round.next_id);
        memory.set(FIRST_ID, &first_id);
        let moves = round.history().ids.iter().filter(|&&id| id >= first_id).count() as f64;
        self.length * (FIRST_STRIDE * 3.0_f64.powf(moves)).min((moves + 1.0) * STRIDE_GROWTH)
    }

    /// What is known to be safe, and what is believed of the objectives.
    fn survey(&self, round: &Round, memory: &mut Memory) -> Result<(SafeSet, Beliefs)> {
        let (setup, rows) = (round.setup(), modelled_rows(round)?);
        let (set, surrogate) = (SafeSet::new(self, round, &rows, memory)?, self.surrogate(setup));
        let models = setup.objectives().iter().map(|objective| {
            round.fit(
                &objective.name,
                &*surrogate,
                &round.data_in(&objective.name, rows.clone())?,
                memory,
            )
        });
        let models = models.collect::<Result<_>>()?;
        Ok((set, round.beliefs_from(models, Vec::new(), memory)?))
    }
}

fn modelled_rows(round: &Round) -> Result<Vec<usize>> {
    let (history, setup) = (round.history(), round.setup());
    let (count, objective) = (history.ids.len(), &setup.objectives()[0]);
    let merit = |row: usize| objective.merit(history.values[[row, 0]]).max(f64::MIN);
    let safe = (0..count).filter(|&row| history.is_feasible(row, setup));
    let best = safe.max_by(|&a, &b| merit(a).total_cmp(&merit(b))).ok_or_else(|| {
        Error::Stuck(
            "`safe` starts from a result that meets every constraint: tell one first".into(),
        )
    })?;
    let centre = round.region().snap(&history.x.row(best).to_vec());
    let squares = setup.space().squared_distances(history.x.view(), &centre);
    let nearest = largest(&Vec::from_iter(squares.iter().map(|square| -square)), MODELLED);
    let rows: BTreeSet<usize> =
        (count.saturating_sub(MODELLED)..count).chain(nearest).chain([best]).collect();
    Ok(rows.into_iter().collect())
}

impl Strategy for Safe {
    fn check(&self, setup: &Setup) -> Result<()> {
        let refusal = |reason: String| Err(Error::component(self.name(), reason));
        if setup.measured_constraints().next().is_none() {
            return refusal("needs a constraint on a measured outcome, to say what is safe".into());
        }
        let variations = self.variation.values().map(|&value| ("variation", value));
        for (setting, value) in
            [("beta", self.beta), ("length", self.length)].into_iter().chain(variations)
        {
            if !(value.is_normal() && value > 0.0) {
                return refusal(format!(
                    "needs a `{setting}` that is finite and above 0, not {value}"
                ));
            }
        }
        match self
            .variation
            .keys()
            .find(|name| setup.measured_constraints().all(|each| each.name != **name))
        {
            Some(name) => Err(Error::outcome(name, "it has a `variation` but no constraint")),
            None => setup.check_acquisition(),
        }
    }

    fn start(&self, _: &Setup) -> Option<Start> {
        None
    }

    fn propose(&self, round: &Round, memory: &mut Memory, batch: &mut Batch) -> Result<()> {
        let (set, beliefs) = self.survey(round, memory)?;
        let setup = round.setup();
        let always_by_acquisition = setup.acquisition.is_some() || setup.objectives().len() > 1;
        let outlook = Outlook::new(beliefs.clone(), setup.acquisition());
        let stride = self.stride(round, memory);
        let mut moves = Moves {
            set: &set,
            objective: beliefs.objective(),
            outlook,
            always_by_acquisition,
            stride,
            clearance: CLEARANCE * self.length,
        };
        // A value that the batch shares may be safe for its first pick alone.
        let shares = setup.space().per_batch_axes().next().is_some();
        batch.fill_with(|batch| match moves.next(batch) {
            Err(Error::Stuck(_)) if shares && batch.next_id() > round.next_id => Ok(None),
            next => next.map(Some),
        })
    }

    fn recommend(&self, round: &Round, memory: &mut Memory) -> Result<Vec<f64>> {
        let (set, beliefs) = self.survey(round, memory)?;
        Ok(set.footholds(round.region(), beliefs.objective())?.swap_remove(0))
    }
}
