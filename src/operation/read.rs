//! The requests that change nothing.

use std::collections::BTreeMap;

use super::{Answer, Asked, Best, Campaign, Front, Predictions, Request};
use crate::{Error, Optimizer, Point, Result};

impl Campaign {
    /// Answers a request that changes nothing.
    ///
    /// # Errors
    /// If the request is faulty or would change the study, or needs a model and there is no result.
    pub fn read(&self, request: Request) -> Result<Answer> {
        let optimizer = &self.optimizer;
        Ok(match request {
            Request::Pending {} => {
                let trials = optimizer.pending().map(Into::into).collect();
                Answer::Asked(Asked { trials, ..Asked::default() })
            }
            Request::History {} => Answer::History { trials: optimizer.trials().to_vec() },
            Request::Best {} => Answer::Best(self.best()?),
            Request::Pareto { reference } => Answer::Front(self.front(reference)?),
            Request::Recommend { context: Some(_), tried: true } => {
                return Err(Error::invalid("`recommend` takes `context` or `tried`, not both"));
            }
            Request::Recommend { tried: true, .. } => {
                Answer::Best(self.assessed(optimizer.recommend_tried()?.into())?)
            }
            Request::Recommend { context, .. } => {
                let params = optimizer.recommend_in(context.unwrap_or_default())?;
                let row = optimizer.space().row_of(&params);
                let label = row.and_then(|row| optimizer.space().pool()?.label(row));
                let (params, label) = (Some(params), label.map(String::from));
                Answer::Best(self.assessed(Best { params, row, label, ..Best::default() })?)
            }
            Request::Predict { params, rows } => {
                let points = match (params, rows, optimizer.space().pool()) {
                    (Some(points), None, _) => points,
                    (None, Some(rows), Some(pool)) => {
                        rows.into_iter().map(|row| pool.point(row)).collect::<Result<_>>()?
                    }
                    _ => {
                        return Err(Error::invalid(
                            "`predict` takes either `params` or, with a pool, `rows`",
                        ));
                    }
                };
                Answer::Predictions(self.predict(&points)?)
            }
            Request::Scores { params } => {
                let scores =
                    params.map_or_else(|| optimizer.row_scores(), |it| optimizer.scores(it))?;
                Answer::Scores { scores }
            }
            Request::Validate {} => {
                let validate = |name: &str| Ok((name.into(), optimizer.cross_validate(name)?));
                let outcomes = optimizer.setup().measured_outcomes().into_iter();
                Answer::Validations(outcomes.map(validate).collect::<Result<_>>()?)
            }
            Request::Importances {} => {
                let shares = |name: &str| {
                    Ok((name.into(), optimizer.importances_of(name)?.into_iter().collect()))
                };
                let outcomes = optimizer.setup().outcomes().into_iter();
                Answer::Importances { importances: outcomes.map(shares).collect::<Result<_>>()? }
            }
            Request::Report {} => Answer::Report(optimizer.report()),
            Request::State {} => Answer::State { state: Box::new(self.saved()) },
            _ => return Err(Error::invalid("this request would change the study")),
        })
    }

    /// The best result that meets the constraints, and whether it may do so only by luck.
    ///
    /// # Errors
    /// If a constraint's model cannot be fitted.
    pub fn best(&self) -> Result<Best> {
        self.optimizer.best().map_or_else(|| Ok(Best::default()), |best| self.assessed(best.into()))
    }

    /// `best`, with its chance of meeting the constraints if there are any.
    fn assessed(&self, best: Best) -> Result<Best> {
        if self.optimizer.setup().measured_constraints().next().is_none() {
            return Ok(best);
        }
        let feasibility = self.optimizer.feasibility(&best.params)?.pop();
        Ok(Best { feasibility, warning: feasibility.and_then(Optimizer::doubt), ..best })
    }

    /// The Pareto front, with its hypervolume from `reference` or else from the study's own.
    ///
    /// # Errors
    /// If `reference` does not name just the objectives.
    pub fn front(&self, reference: Option<BTreeMap<String, f64>>) -> Result<Front> {
        let optimizer = &self.optimizer;
        let names =
            || optimizer.setup().objectives().iter().map(|objective| objective.name.clone());
        let reference = match reference {
            Some(given)
                if given.len() == names().len()
                    && names().all(|name| given.contains_key(&name)) =>
            {
                Some(names().map(|name| given[&name]).collect())
            }
            Some(_) => {
                return Err(Error::invalid(
                    "`reference` must name each objective, and nothing else",
                ));
            }
            None => optimizer.reference_point(),
        };
        Ok(Front {
            front: optimizer.pareto().into_iter().map(Into::into).collect(),
            // The front is still worth having where its volume would take too long.
            hypervolume: reference
                .as_ref()
                .map_or(Some(0.0), |from| optimizer.hypervolume_from(from).ok()),
            reference: reference.map(|values| names().zip(values).collect()),
        })
    }

    /// Every outcome's prediction at each point, and the chance of success there.
    ///
    /// # Errors
    /// If a point does not suit the space, or an outcome has no result.
    pub fn predict(&self, points: &[Point]) -> Result<Predictions> {
        let (optimizer, mut predictions) = (&self.optimizer, Predictions::default());
        for outcome in optimizer.setup().outcomes() {
            let estimate = optimizer.predict_of(outcome, points)?;
            predictions.mean.insert(outcome.into(), estimate.mean);
            predictions.sd.insert(outcome.into(), estimate.sd);
            predictions.low.insert(outcome.into(), estimate.low);
            predictions.high.insert(outcome.into(), estimate.high);
        }
        Ok(Predictions { success: optimizer.success_chances(points)?, ..predictions })
    }
}
