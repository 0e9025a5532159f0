//! The point that the models believe is best.

use ndarray::{Array1, ArrayView2, ArrayViewMut2};

use super::Round;
use crate::acquisition::{Acquisition, Beliefs, Limit, PosteriorMean};
use crate::defaults::tuned::{CLEAR_GAIN, CONFIDENCE};
use crate::numeric::linalg::{block, rows_of, stack};
use crate::numeric::vector::range;
use crate::search::{Score, Search};
use crate::surrogate::Model;
use crate::{Error, Result};

/// The best of the results that meet the constraints with [`CONFIDENCE`], by their posterior means;
/// if none does, the one that is likeliest to. A result from another context is read in this one.
pub(crate) fn best_result(round: &Round, beliefs: &Beliefs) -> Result<Vec<f64>> {
    let (history, region) = (&round.history, &round.region);
    let held = round.merits().0.into_iter().map(|row| region.held(history.x.row(row)));
    let x = stack(held.filter(|x| region.space().admits(x)), history.x.ncols());
    let chances = feasibility(beliefs.limits(), x.view())?;
    let needed = CONFIDENCE.min(range(&chances).1);
    let x =
        rows_of(x.view(), &Vec::from_iter((0..x.nrows()).filter(|&row| chances[row] >= needed)));
    let mut merits = vec![Vec::new(); x.nrows()];
    for (objective, model) in round.setup.objectives.iter().zip(beliefs.objectives()) {
        for (merits, mean) in merits.iter_mut().zip(model.mean(x.view())?) {
            merits.push(objective.merit(model.scale().to_user(mean)));
        }
    }
    let best = round.setup.compromise(&merits).map(|row| x.row(row).to_vec());
    best.ok_or_else(|| Error::invalid("no result is feasible and within the bounds yet"))
}

/// The chance that every limit holds, at each point.
pub(crate) fn feasibility(limits: &[Limit], x: ArrayView2<f64>) -> Result<Array1<f64>> {
    let mut all = Vec::new();
    for block in x.axis_chunks_iter(ndarray::Axis(0), 256) {
        let times =
            |chances: Array1<f64>, limit: &Limit| Ok::<_, Error>(chances * limit.chances(block)?);
        all.extend(limits.iter().try_fold(Array1::ones(block.nrows()), times)?);
    }
    Ok(all.into())
}

/// The optimum of the posterior mean among the points that meet the constraints with [`CONFIDENCE`]
/// and are not expected to fail, or else the [`best_result`], as it is among several objectives.
pub(crate) fn best_mean_anywhere(round: &Round, beliefs: &Beliefs) -> Result<Vec<f64>> {
    // A result may lie outside the space by rounding, but a recommendation may not.
    let inside =
        |x: Vec<f64>| if round.setup.space.contains(&x) { x } else { round.region.snap(&x) };
    let tried = best_result(round, beliefs).map(inside);
    // A constraint that has never been measured has no model to vouch for any point.
    let is_unknown = round.setup.measured_constraints().any(|each| round.data(&each.name).is_err());
    if is_unknown || round.setup.objectives.len() > 1 {
        return tried;
    }
    let (mut random, anchors) =
        (round.random(), [beliefs.anchors(), beliefs.along_borders(&round.region)?].concat());
    // The charge is soft, so the search aims at half the doubt that is allowed.
    let each = (0.5 + 0.5 * CONFIDENCE).ln() / beliefs.limits().len() as f64;
    let limits = beliefs.limits().iter().map(|limit| (limit.cautious(), each));
    let mut demands: Vec<(Box<dyn Score>, f64)> = limits.collect();
    if let (Some(success), Ok(tried)) = (beliefs.success(), &tried) {
        // Where trials fail at random, no point is sure to succeed.
        let least = success.evaluate(block(tried), None)?[0] + CONFIDENCE.ln();
        demands.push((Box::new(success), least));
    }
    let score = Confident { mean: PosteriorMean.prepare(beliefs, &mut random)?, demands };
    let is_open = |x: &[f64]| !round.history.has_tried(&round.setup.space, x, true);
    let search = Search { anchors: &anchors, is_open: &is_open, ..Search::new(&round.region) };
    let found = search.maximize(&score, &mut random)?.map(|found| found.x);
    let is_confident =
        |x: &[f64]| feasibility(beliefs.limits(), block(x)).is_ok_and(|it| it[0] >= CONFIDENCE);
    match (found.filter(|x| is_confident(x)), tried) {
        (Some(found), Ok(tried))
            if round.region.contains(&tried)
                && is_confident(&tried)
                && !is_improvement(beliefs.objective(), &tried, &found)? =>
        {
            Ok(tried)
        }
        (Some(found), _) => Ok(found),
        (None, tried) => tried,
    }
}

/// Whether `found` is to be preferred to the best result. On the same hill of the mean, any gain will
/// do. A higher hill elsewhere is most often the model's invention, so it must be clearly higher.
fn is_improvement(model: &Model, tried: &[f64], found: &[f64]) -> Result<bool> {
    const STEPS: usize = 8;
    let space = model.data().space();
    let between = |step: usize| {
        let along = |(axis, (from, to)): (usize, (&f64, &f64))| match step {
            0 => *from,
            _ if step == STEPS || space.axes()[axis].is_categorical() => *to,
            _ => from + (to - from) * step as f64 / STEPS as f64,
        };
        space.canonical(tried.iter().zip(found).enumerate().map(along).collect())
    };
    let path = model.predict(stack((0..=STEPS).map(between), tried.len()).view())?;
    let gain = path.mean[STEPS] - path.mean[0];
    let added_doubt = model.caution * (path.variance[STEPS].sqrt() - path.variance[0].sqrt());
    let has_dip = range(&path.mean).0 < path.mean[0] - gain;
    Ok(gain > 0.0 && (!has_dip || gain > CLEAR_GAIN * added_doubt))
}

/// The posterior mean, less a steep charge for any doubt about a limit.
struct Confident {
    mean: Box<dyn Score>,
    /// Log probabilities, each with the least that goes uncharged.
    demands: Vec<(Box<dyn Score>, f64)>,
}

impl Score for Confident {
    fn evaluate(
        &self,
        x: ArrayView2<f64>,
        mut gradients: Option<ArrayViewMut2<f64>>,
    ) -> Result<Array1<f64>> {
        const CHARGE: f64 = 1e3;
        let mut values = self.mean.evaluate(x, gradients.as_mut().map(|rows| rows.view_mut()))?;
        for (limit, allowed) in &self.demands {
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
