//! Questions about a study. None of them changes what later asks return.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Optimizer, Status, Trial};
use crate::defaults::tuned::CONFIDENCE;
use crate::numeric::linalg::rows_of;
use crate::problem::UNBOUNDED;
use crate::round::{best_result, feasibility};
use crate::surrogate::{Estimate, Fit, Model, Plateau};
use crate::{Error, Objective, Point, Result};

/// What the strategy chose, as of the latest ask.
///
/// ```
/// let optimizer = bayesopt::Optimizer::minimize(bayesopt::Space::from_bounds([0.0..=1.0])?).build()?;
/// assert!(optimizer.report().models.is_empty());
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The latest fit of each model, under its outcome's name.
    pub models: BTreeMap<String, Fit>,
    /// Anything that did not go as planned in the latest ask, such as a fit that fell back.
    pub notes: Vec<String>,
    /// By outcome, the trials whose results its model takes for outliers, and leaves out.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub outliers: BTreeMap<String, Vec<u64>>,
}

impl Optimizer {
    /// Every trial, in the order of their ids.
    pub fn trials(&self) -> &[Trial] {
        &self.trials
    }

    /// The trial with this id.
    ///
    /// # Errors
    /// If there is none.
    pub fn trial(&self, id: u64) -> Result<&Trial> {
        let known = usize::try_from(id).ok().and_then(|index| self.trials.get(index));
        known.ok_or_else(|| Error::trial(id, "there is no trial with this id"))
    }

    /// The trials that were asked for and are still open.
    pub fn pending(&self) -> impl Iterator<Item = &Trial> {
        self.tally.pending.iter().filter_map(|&id| self.trials.get(id as usize))
    }

    /// How many trials are complete or have failed.
    pub fn finished(&self) -> usize {
        self.tally.finished
    }

    /// The complete trials that are within today's bounds, but for rounding, and meet every constraint.
    pub fn feasible(&self) -> impl Iterator<Item = &Trial> {
        self.trials.iter().filter(|trial| {
            let meets_constraints = self
                .setup
                .measured_constraints()
                .all(|each| trial.value(&each.name).is_some_and(|value| each.holds(value)));
            let is_measured =
                self.setup.objectives().iter().all(|each| trial.value(&each.name).is_some());
            trial.status == Status::Complete
                && is_measured
                && meets_constraints
                && self.setup.admits(&trial.x)
        })
    }

    /// The feasible trial with the best measured value; among several objectives, the one on the
    /// [front](Self::pareto) that best balances them by their [`weight`](Objective::weight)s.
    ///
    /// Under noise its readings are lucky ones. [`feasibility`](Self::feasibility) says whether it
    /// truly meets the constraints, and [`recommend`](Self::recommend) discounts luck.
    pub fn best(&self) -> Option<&Trial> {
        let feasible: Vec<&Trial> = self.feasible().collect();
        self.setup.compromise(&self.merits(feasible.iter().copied())).map(|index| feasible[index])
    }

    /// The chance that every constraint truly holds at each point, noise aside.
    ///
    /// # Errors
    /// If a point does not suit the space, or a model cannot be fitted.
    pub fn feasibility(
        &self,
        points: impl IntoIterator<Item = impl Into<Point>>,
    ) -> Result<Vec<f64>> {
        let limits = self.round(&Point::default())?.limits(&[], &mut self.memory.clone())?;
        Ok(feasibility(&limits, self.space().encode_all(points)?.view())?.to_vec())
    }

    /// Says so if a result with this [`feasibility`](Self::feasibility) may owe it to a lucky reading.
    pub(crate) fn doubt(chance: f64) -> Option<String> {
        (chance < CONFIDENCE).then(|| {
            format!(
                "this may meet the constraints only by a lucky reading: the chance that it truly does is {:.0}%",
                (100.0 * chance).floor(),
            )
        })
    }

    /// The optimum that the model believes in, which may not have been tried. It meets the constraints
    /// with a chance of 95% or more if any point does. Among several objectives, it is the result that
    /// best balances their posterior means by their [`weight`](Objective::weight)s.
    ///
    /// # Errors
    /// If no result is feasible yet, or a model cannot be fitted.
    pub fn recommend(&self) -> Result<Point> {
        self.recommend_in(Point::default())
    }

    /// The same, with the parameters in `context` held.
    ///
    /// # Errors
    /// As for [`recommend`](Self::recommend), or if the context does not suit the space.
    pub fn recommend_in(&self, context: impl Into<Point>) -> Result<Point> {
        let context = context.into();
        // A step on stale hyperparameters costs one trial, but this is the answer.
        let mut memory = self.memory.with_fits_due();
        let x = self.strategy.recommend(&self.round(&context)?, &mut memory)?;
        let point = self
            .feasible()
            .find(|trial| trial.x == x)
            .map_or_else(|| self.space().point_at(&x), |trial| Ok(trial.point.clone()))?;
        Ok(point.overlaid(&context))
    }

    /// The feasible trial with the best posterior mean, which pools replicates and discounts luck.
    ///
    /// # Errors
    /// As for [`recommend`](Self::recommend).
    pub fn recommend_tried(&self) -> Result<&Trial> {
        let round = self.round(&Point::default())?;
        let x = best_result(
            &round,
            &round.beliefs(&self.strategy.surrogate(&self.setup), &mut self.memory.clone())?,
        )?;
        self.feasible().find(|trial| trial.x == x).ok_or(Error::NoResults)
    }

    /// The first objective's mean and deviation at each point, in the user's units and without noise.
    ///
    /// # Errors
    /// As for [`model`](Self::model), or if a point does not suit the space.
    pub fn predict(&self, points: impl IntoIterator<Item = impl Into<Point>>) -> Result<Estimate> {
        self.predict_of(&self.objective().name, points)
    }

    /// The same for any outcome. A formula is computed, so it needs no results and has no deviation.
    ///
    /// # Errors
    /// As for [`predict`](Self::predict).
    pub fn predict_of(
        &self,
        outcome: &str,
        points: impl IntoIterator<Item = impl Into<Point>>,
    ) -> Result<Estimate> {
        let (space, Some(formula)) = (self.space(), self.setup.formula(outcome)) else {
            return self.model(outcome)?.estimate(points);
        };
        let exact = |point: Point| Ok((formula.value_of(&space.resolve(&point)?.0, space), 0.0));
        let values = points.into_iter().map(Into::into).map(exact).collect::<Result<Vec<_>>>()?;
        Ok(Estimate::within(values.into_iter(), UNBOUNDED))
    }

    /// The model of an objective or a constraint, given all the results so far.
    ///
    /// # Errors
    /// If the outcome is unknown or has no result, or its model cannot be fitted.
    pub fn model(&self, outcome: &str) -> Result<Model> {
        let (round, surrogate) =
            (self.round(&Point::default())?, self.strategy.surrogate(&self.setup));
        let model = round.model(outcome, &surrogate, &mut self.memory.clone())?;
        // Penalties are kept out of the fit, but they are what was measured.
        let (history, column) = (round.history(), self.setup.column(outcome)?);
        let penalty = |row: usize| {
            let measured = self.trials[history.ids[row] as usize].value(outcome)?;
            history.values[[row, column]].is_nan().then_some((row, measured))
        };
        let (rows, values): (Vec<_>, _) = (0..history.ids.len()).filter_map(penalty).unzip();
        Ok(model.beside(Plateau { x: rows_of(history.x.view(), &rows), values }))
    }

    /// Each parameter's share of the first objective's variation, in the order of the space.
    /// See [`Model::importances`].
    ///
    /// # Errors
    /// As for [`model`](Self::model).
    pub fn importances(&self) -> Result<Vec<(String, f64)>> {
        self.importances_of(&self.objective().name)
    }

    /// The same for any outcome.
    ///
    /// # Errors
    /// As for [`model`](Self::model).
    pub fn importances_of(&self, outcome: &str) -> Result<Vec<(String, f64)>> {
        let names = self.space().axes().iter().map(|axis| axis.name().to_owned());
        Ok(names.zip(self.model(outcome)?.importances()?).collect())
    }

    /// Which models the latest ask chose, and whether anything fell back.
    pub fn report(&self) -> Report {
        let (models, mut outliers) = (self.memory.fits(), BTreeMap::new());
        for outcome in self.setup.outcomes() {
            let is_own = |name: &str| {
                name.strip_prefix(outcome)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with(" ("))
            };
            let points = Vec::from_iter(
                models.iter().filter(|(name, _)| is_own(name)).flat_map(|(_, fit)| &fit.outliers),
            );
            let is_outlier = |trial: &&Trial| {
                trial.is_finished() && points.iter().any(|x| self.space().is_same(*x, &trial.x))
            };
            if !points.is_empty() {
                outliers.insert(
                    outcome.into(),
                    self.trials.iter().filter(is_outlier).map(Trial::id).collect(),
                );
            }
        }
        Report { models, notes: self.memory.notes(), outliers }
    }

    /// Which corners the latest ask cut to meet its deadline, if any.
    pub fn corners_cut(&self) -> Option<String> {
        self.memory.corners_cut()
    }

    pub(super) fn objective(&self) -> &Objective {
        &self.setup.objectives()[0]
    }
}
