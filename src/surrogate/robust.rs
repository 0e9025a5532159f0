//! Results that are far off, such as a spoilt sample or a slip of the pen.
//!
//! As in relevance pursuit (Ament et al., 2024), suspects are picked by their leave-one-out errors, and
//! each must earn its place in the evidence.

use super::{Data, Effort, Fit, Fitting, Model, Surrogate};
use crate::numeric::vector::{largest, range};
use crate::{Result, Space};

/// Where the typical error is less than this on the model's scale, results are exact: one that is far
/// off is the function's own doing.
const NOISY: f64 = 0.01;
/// The chance of an outlier beforehand, and the largest share of the results that may be.
const PRIOR_CHANCE: f64 = 0.02;
const MOST: f64 = 0.2;
const FEWEST_RESULTS: usize = 12;
/// With more results than this, only a thorough fit adjusts the hyperparameters to its suspects.
const MANY: usize = 100;
const ROUNDS: usize = 2;

/// `inner`, fitted without the results that neither it nor their neighbours can explain.
/// [`Fit::outliers`] names them.
pub(crate) struct Robust<S>(pub S);

impl<S: Surrogate> Robust<S> {
    fn without(&self, data: &Data, outliers: &[usize], fitting: Fitting) -> Result<Model> {
        if outliers.is_empty() {
            return self.0.refit(data, fitting);
        }
        let kept: Vec<usize> = (0..data.len()).filter(|row| !outliers.contains(row)).collect();
        let model = self.0.refit(&data.select(&kept).warped(data.warp()), fitting)?;
        let outliers = outliers.iter().map(|&row| data.x().row(row).to_vec()).collect();
        let fit = Fit { outliers, ..model.fit().clone() };
        Ok(model.with_fit(fit))
    }
}

/// The evidence of all the results, of which an outlier may lie anywhere in their range.
fn evidence(model: &Model, data: &Data) -> f64 {
    let (low, high) = range(data.values());
    model.fit().evidence + model.fit().outliers.len() as f64 * (PRIOR_CHANCE / (high - low)).ln()
}

/// The rows that `model`, which was fitted without `outliers`, predicts far worse than the rest.
fn suspects(model: &Model, data: &Data, outliers: &[usize]) -> Result<Vec<usize>> {
    let (left_out, unseen) =
        (model.posterior().leave_one_out()?, model.predict(data.select(outliers).x())?);
    let mut kept = left_out.mean.iter().zip(left_out.variance);
    let (noise, y) = (
        model.posterior().noise_variance(),
        data.values().mapv(|value| model.scale().to_model(value)),
    );
    let belief = |row: usize| match outliers.iter().position(|&outlier| outlier == row) {
        Some(at) => (unseen.mean[at], unseen.variance[at] + noise),
        None => kept.next().map_or((y[row], 1.0), |(&mean, variance)| (mean, variance)),
    };
    let beliefs: Vec<(f64, f64)> = (0..data.len()).map(belief).collect();
    let errors: Vec<f64> = beliefs
        .iter()
        .zip(&y)
        .map(|((mean, variance), y)| (y - mean).abs() / variance.sqrt())
        .collect();
    let worst = largest(&errors, data.len() / 2 + 1);
    // The median absolute deviation, scaled to a normal's deviation.
    let typical = 1.48 * errors[worst[worst.len() - 1]];
    let misses: Vec<f64> = beliefs.iter().zip(&y).map(|((mean, _), y)| (y - mean).abs()).collect();
    if outliers.is_empty() && misses.iter().filter(|&&miss| miss > NOISY).count() * 2 < misses.len()
    {
        return Ok(Vec::new());
    }
    // A narrow peak or a cliff is no outlier: its nearest neighbour is off the same way.
    let is_isolated = |&row: &usize| {
        let mut closeness = data.space().squared_distances(data.x(), &data.x().row(row).to_vec());
        closeness.iter_mut().for_each(|square| *square = -*square);
        closeness[row] = f64::NEG_INFINITY;
        (y[row] - y[largest(&closeness, 1)[0]]) / (y[row] - beliefs[row].0) > 0.5
    };
    // As far as the worst of so many normal errors goes, and a little more.
    let far_off = (2.0 * (data.len() as f64).ln()).sqrt() + 0.2;
    let far_off = worst.into_iter().take_while(|&row| errors[row] > far_off * typical);
    let mut rows: Vec<usize> =
        far_off.filter(is_isolated).take((MOST * data.len() as f64) as usize).collect();
    rows.sort_unstable();
    Ok(rows)
}

impl<S: Surrogate> Surrogate for Robust<S> {
    fn name(&self) -> String {
        self.0.name()
    }

    fn check(&self, space: &Space) -> Result<()> {
        self.0.check(space)
    }

    fn refit(&self, data: &Data, fitting: Fitting) -> Result<Model> {
        if data.len() < FEWEST_RESULTS {
            return self.0.refit(data, fitting);
        }
        let known = fitting.previous.map_or(&[][..], |fit| &fit.outliers);
        let is_known =
            |&row: &usize| known.iter().any(|x| data.space().is_same(x, data.x().row(row)));
        let mut outliers: Vec<usize> =
            (0..data.len()).filter(is_known).take(data.len() / 2).collect();
        let mut model = self.without(data, &outliers, fitting)?;
        let due = if data.len() > MANY { Effort::Thorough } else { Effort::Adjust };
        // Even the quickest fit looks, since the latest result may be the one that is far off.
        let effort = if fitting.effort < due { Effort::Keep } else { Effort::Adjust };
        for _ in 0..ROUNDS {
            if fitting.deadline.has_passed() {
                break;
            }
            let suspects = suspects(&model, data, &outliers)?;
            if suspects == outliers {
                break;
            }
            let fitting = Fitting { previous: Some(model.fit()), effort, ..fitting };
            let rival = self.without(data, &suspects, fitting)?;
            if evidence(&rival, data) <= evidence(&model, data) && suspects.len() >= outliers.len()
            {
                break;
            }
            (model, outliers) = (rival, suspects);
        }
        Ok(model)
    }
}
