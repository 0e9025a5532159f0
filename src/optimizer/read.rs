//! Questions about a study. None of them changes what later asks return.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Optimizer, Status, Trial};
use crate::round::best_result;
use crate::surrogate::{Estimate, Fit, Model};
use crate::{Error, Objective, Point, Result};

/// What the strategy chose, as of the latest ask.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The latest fit of each model, under its outcome's name.
    pub models: BTreeMap<String, Fit>,
    /// Anything that did not go as planned in the latest ask, such as a fit that fell back.
    pub notes: Vec<String>,
}

impl Optimizer {
    /// Every trial, in the order of their ids.
    pub fn trials(&self) -> &[Trial] {
        &self.trials
    }

    /// The trial with this id.
    pub fn trial(&self, id: u64) -> Result<&Trial> {
        let known = usize::try_from(id).ok().and_then(|index| self.trials.get(index));
        known.ok_or_else(|| Error::trial(id, "there is no trial with this id"))
    }

    /// The trials that were asked for and are still open.
    pub fn pending(&self) -> impl Iterator<Item = &Trial> {
        self.trials.iter().filter(|trial| trial.status == Status::Pending)
    }

    /// The complete trials that are within today's bounds and meet every constraint.
    pub fn feasible(&self) -> impl Iterator<Item = &Trial> {
        self.trials.iter().filter(|trial| {
            let meets_constraints = self
                .setup
                .constraints()
                .iter()
                .all(|each| trial.value(&each.name).is_some_and(|value| each.holds(value)));
            let is_measured =
                self.setup.objectives().iter().all(|each| trial.value(&each.name).is_some());
            trial.status == Status::Complete
                && is_measured
                && meets_constraints
                && self.space().contains(&trial.x)
        })
    }

    /// The feasible trial with the best measured value of the first objective. With noise that value
    /// is a lucky one: prefer [`recommend`](Self::recommend).
    pub fn best(&self) -> Option<&Trial> {
        let Objective { name, goal, .. } = self.objective();
        let merits =
            self.feasible().filter_map(|trial| Some((goal.merit(trial.value(name)?), trial)));
        merits
            .reduce(|best, next| if next.0 > best.0 { next } else { best })
            .map(|(_, trial)| trial)
    }

    /// The optimum that the model believes in, which may not have been tried.
    pub fn recommend(&self) -> Result<Point> {
        self.recommend_in(Point::default())
    }

    /// The same, with the parameters in `context` held.
    pub fn recommend_in(&self, context: impl Into<Point>) -> Result<Point> {
        let context = context.into();
        let x = self.strategy.recommend(&self.round(&context)?, &mut self.memory.clone())?;
        let point = self
            .feasible()
            .find(|trial| trial.x == x)
            .map_or_else(|| self.space().point_at(&x), |trial| Ok(trial.point.clone()))?;
        Ok(point.overlaid(&context))
    }

    /// The feasible trial with the best posterior mean, which pools replicates and discounts luck.
    pub fn recommend_tried(&self) -> Result<&Trial> {
        let round = self.round(&Point::default())?;
        let x = best_result(
            &round,
            &round.beliefs(&self.strategy.surrogate(&self.setup), &mut self.memory.clone())?,
        )?;
        self.feasible().find(|trial| trial.x == x).ok_or(Error::NoResults)
    }

    /// The first objective's mean and deviation at each point, in the user's units and without noise.
    pub fn predict(&self, points: impl IntoIterator<Item = impl Into<Point>>) -> Result<Estimate> {
        self.model(&self.objective().name)?.estimate(points)
    }

    /// The model of an objective or a constraint, given all the results so far.
    pub fn model(&self, outcome: &str) -> Result<Model> {
        self.round(&Point::default())?.model(
            outcome,
            &self.strategy.surrogate(&self.setup),
            &mut self.memory.clone(),
        )
    }

    /// Each parameter's share of the first objective's variation, in the order of the space.
    /// See [`Model::importances`].
    pub fn importances(&self) -> Result<Vec<(String, f64)>> {
        let names = self.space().axes().iter().map(|axis| axis.name().to_owned());
        Ok(names.zip(self.model(&self.objective().name)?.importances()?).collect())
    }

    /// Which models the latest ask chose, and whether anything fell back.
    pub fn report(&self) -> Report {
        Report { models: self.memory.fits(), notes: self.memory.notes() }
    }

    /// Which corners the latest ask cut to meet its deadline, if any.
    pub fn corners_cut(&self) -> Option<String> {
        None
    }

    pub(super) fn objective(&self) -> &Objective {
        &self.setup.objectives()[0]
    }
}
