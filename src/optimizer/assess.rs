//! What points are worth, and how far the model can be trusted. Nothing here changes later asks.

use rayon::prelude::*;

use super::Optimizer;
use crate::acquisition::Weighted;
use crate::defaults::Purpose;
use crate::search::score_all;
use crate::strategy::{Batch, Outlook};
use crate::surrogate::Validation;
use crate::{Constraint, Error, Point, Result};

const FOLDS: usize = 10;

impl Optimizer {
    /// The acquisition's score for the next pick at each point, where larger is better. Most scores
    /// are logarithms: see [`ScoreKind`](crate::acquisition::ScoreKind).
    ///
    /// # Errors
    /// If a point does not suit the space, or there is no model yet.
    pub fn scores(&self, points: impl IntoIterator<Item = impl Into<Point>>) -> Result<Vec<f64>> {
        let x = self.space().encode_all(points)?;
        score_all(&self.next_score()?, x.view())
    }

    /// The chance that a trial at each point neither fails nor gives a penalty, unless none ever has.
    ///
    /// # Errors
    /// If a point does not suit the space, or the model cannot be fitted.
    pub fn success_chances(
        &self,
        points: impl IntoIterator<Item = impl Into<Point>>,
    ) -> Result<Option<Vec<f64>>> {
        let x = self.space().encode_all(points)?;
        let success = self.round(&Point::default())?.success(&mut self.memory.clone())?;
        let chances = |limit| Ok(score_all(&limit, x.view())?.into_iter().map(f64::exp).collect());
        success.map(chances).transpose()
    }

    /// The [`scores`](Self::scores) of every row of the pool, tried or not.
    ///
    /// # Errors
    /// If there is no pool, or no model yet.
    pub fn row_scores(&self) -> Result<Vec<f64>> {
        let (rows, score) = (self.space().require_rows()?, self.next_score()?);
        let all: Vec<usize> = (0..rows.fingerprint().rows).collect();
        let blocks =
            all.par_chunks(1_024).map(|block| score_all(&score, rows.encode(block)?.view()));
        Ok(blocks.collect::<Result<Vec<_>>>()?.concat())
    }

    fn next_score(&self) -> Result<Weighted> {
        let round = self.round(&Point::default())?;
        let surrogate = self.strategy.surrogate(&self.setup);
        let beliefs = round.beliefs(&surrogate, &mut self.memory.clone())?;
        let acquisition = self.strategy.acquisition(&self.setup);
        Batch::new(&round, 1).score(&mut Outlook::new(beliefs, acquisition))
    }

    /// How well an outcome's model predicts results that it has not seen, over ten folds.
    ///
    /// # Errors
    /// If the outcome is unknown or a formula, or has results at fewer than three points.
    pub fn cross_validate(&self, outcome: &str) -> Result<Validation> {
        if self.setup.is_formula(outcome) {
            return Err(Error::outcome(outcome, "it is a formula, so it has no model to validate"));
        }
        let surrogate = match self.setup.objective(outcome) {
            Some(_) => self.strategy.surrogate(&self.setup),
            None => self.setup.surrogate_for(Purpose::Constraint(
                self.setup.constraint(outcome).map_or(0.0, Constraint::bound),
            )),
        };
        Validation::new(&surrogate, &self.round(&Point::default())?.data(outcome)?, FOLDS)
    }
}
