//! The point that the models believe is best.

use ndarray::{Array1, ArrayView2, ArrayViewMut2};

use super::Round;
use crate::acquisition::{Acquisition, Beliefs, PosteriorMean};
use crate::numeric::linalg::{block, stack};
use crate::numeric::vector::largest;
use crate::search::{Score, Search};
use crate::{Error, Result};

/// An untried point is recommended only if it is at least this likely to meet every limit.
const CONFIDENCE: f64 = 0.975;

/// The feasible result with the best posterior mean. One from another context is read in this one, and
/// counts only if it is probably feasible there too.
pub(crate) fn best_result(round: &Round, beliefs: &Beliefs) -> Result<Vec<f64>> {
    let (history, region) = (&round.history, &round.region);
    let is_eligible = |&row: &usize| {
        history.is_feasible(row, round.setup)
            && region.space().contains(&history.x.row(row).to_vec())
    };
    let rows: Vec<usize> = (0..history.ids.len()).filter(is_eligible).collect();
    let x = stack(rows.iter().map(|&row| region.held(history.x.row(row))), history.x.ncols());
    let means = beliefs.objective().mean(x.view())?.to_vec();
    for index in largest(&means, means.len()) {
        let point = x.row(index).to_vec();
        let was_tried = x.row(index) == history.x.row(rows[index]);
        if was_tried
            || (region.space().contains(&point)
                && !beliefs.probably_feasible(block(&point))?.is_empty())
        {
            return Ok(point);
        }
    }
    Err(Error::invalid("no result is feasible and within the bounds yet"))
}

/// The optimum of the posterior mean among the points that are very probably feasible, or else the
/// best result.
pub(crate) fn best_mean_anywhere(round: &Round, beliefs: &Beliefs) -> Result<Vec<f64>> {
    // A constraint that has never been measured has no model to vouch for any point.
    if round.setup.constraints.iter().any(|each| round.data(&each.name).is_err()) {
        return best_result(round, beliefs);
    }
    let (mut random, anchors) = (round.random(), beliefs.anchors());
    let score = Confident { mean: PosteriorMean.prepare(beliefs, &mut random)?, beliefs };
    let is_open = |x: &[f64]| !round.history.has_tried(x, true);
    let search = Search { anchors: &anchors, is_open: &is_open, ..Search::new(&round.region) };
    let found = search.maximize(&score, &mut random)?.map(|found| found.x);
    let found = found.filter(|x| {
        beliefs.ln_feasibility(block(x)).is_ok_and(|ln| ln[0] >= 2.0 * CONFIDENCE.ln())
    });
    let mean = |x: &[f64]| beliefs.objective().mean(block(x)).map(|mean| mean[0]);
    match (found, best_result(round, beliefs)) {
        (Some(found), Ok(tried))
            if round.region.contains(&tried) && mean(&tried)? >= mean(&found)? =>
        {
            Ok(tried)
        }
        (Some(found), _) => Ok(found),
        (None, tried) => tried,
    }
}

/// The posterior mean, less a steep charge for any doubt about a limit.
struct Confident<'a> {
    mean: Box<dyn Score>,
    beliefs: &'a Beliefs,
}

impl Score for Confident<'_> {
    fn evaluate(
        &self,
        x: ArrayView2<f64>,
        mut gradients: Option<ArrayViewMut2<f64>>,
    ) -> Result<Array1<f64>> {
        const CHARGE: f64 = 1e3;
        let mut values = self.mean.evaluate(x, gradients.as_mut().map(|rows| rows.view_mut()))?;
        let allowed = CONFIDENCE.ln() / self.beliefs.limits().len() as f64;
        for limit in self.beliefs.limits() {
            let mut slopes = gradients.as_ref().map(|_| ndarray::Array2::zeros(x.dim()));
            let doubts = limit
                .evaluate(x, slopes.as_mut().map(|slopes| slopes.view_mut()))?
                .mapv(|ln| (allowed - ln).max(0.0));
            values.scaled_add(-CHARGE, &doubts.powi(2));
            if let (Some(gradients), Some(slopes)) = (&mut gradients, slopes) {
                *gradients += &(slopes * (2.0 * CHARGE * doubts).insert_axis(ndarray::Axis(1)));
            }
        }
        Ok(values)
    }
}
