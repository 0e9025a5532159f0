//! Cross-validation.

use std::collections::BTreeMap;

use ndarray::Array1;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::Serialize;

use super::{Data, Effort, Fitting, Model, Surrogate};
use crate::numeric::random::stream;
use crate::{Error, Result};

/// A normal variable is within this many deviations of its mean 95% of the time.
pub(super) const INTERVAL: f64 = 1.959_964;

/// With more results than this, a few hyperparameters cannot give one of them away.
const MANY: usize = 200;

/// How well a surrogate predicts results that it has not seen, all in the user's units.
///
/// ```
/// use bayesopt::{Optimizer, Space};
///
/// let mut optimizer = Optimizer::minimize(Space::from_bounds([0.0..=9.0])?).build()?;
/// for x in (0..10).map(f64::from) {
///     optimizer.add([x], (x / 3.0).sin())?;
/// }
/// assert!(optimizer.cross_validate("value")?.r2 > 0.9);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Validation {
    /// The share of the results' variance that is explained: 1 is perfect, and 0 is no better than
    /// their mean. It is NaN if they are all the same.
    pub r2: f64,
    /// The root of the mean squared error.
    pub rmse: f64,
    /// The mean absolute error.
    pub mae: f64,
    /// The share of the results that lie within their intervals, which should be near 0.95.
    pub coverage: f64,
    /// Each result.
    pub measured: Vec<f64>,
    /// Its prediction by a model that was fitted without it.
    pub predicted: Vec<f64>,
    /// The lower end of that model's 95% interval, which includes noise.
    pub low: Vec<f64>,
    /// The upper end.
    pub high: Vec<f64>,
}

impl Validation {
    /// Splits the results into at most `folds` parts, and predicts each from a fresh fit to the rest.
    /// Replicates stay together, so that none gives another away. Beyond 200 results, the first fit's
    /// hyperparameters serve for every part.
    ///
    /// # Errors
    /// If there are too few distinct settings or folds to split by, or a fit fails.
    pub fn new(surrogate: &dyn Surrogate, data: &Data, folds: usize) -> Result<Self> {
        let folds = split(data, folds)?;
        let fit = |held_out: &[usize], fitting| {
            let rest = (0..data.len()).filter(|row| held_out.binary_search(row).is_err());
            surrogate.refit(&data.select(&Vec::from_iter(rest)).warped(data.warp()), fitting)
        };
        let first = (data.len() > MANY).then(|| fit(&folds[0], Fitting::default())).transpose()?;
        let fitting = first.as_ref().map_or_default(|first| Fitting {
            previous: Some(first.fit()),
            effort: Effort::Keep,
            ..Fitting::default()
        });
        let predicted = folds.par_iter().map(|rows| predict(&fit(rows, fitting)?, data, rows));
        let mut all = predicted.collect::<Result<Vec<_>>>()?.concat();
        all.sort_by_key(|&(row, _)| row);
        let [predicted, low, high] =
            [0, 1, 2].map(|part| all.iter().map(|(_, parts)| parts[part]).collect::<Vec<_>>());

        let measured = data.values();
        // In units of the largest result, so that squares cannot overflow.
        let unit = measured.fold(f64::MIN_POSITIVE, |unit, value| unit.max(value.abs()));
        let errors = (Array1::from(predicted.clone()) - measured) / unit;
        let (count, variance) = (data.len() as f64, (&measured / unit).var(0.0));
        let mean_square = errors.dot(&errors) / count;
        let covered =
            (0..data.len()).filter(|&row| (low[row]..=high[row]).contains(&measured[row]));
        Ok(Self {
            r2: if variance > 0.0 { 1.0 - mean_square / variance } else { f64::NAN },
            rmse: mean_square.sqrt() * unit,
            mae: errors.abs().sum() / count * unit,
            coverage: covered.count() as f64 / count,
            measured: measured.to_vec(),
            predicted,
            low,
            high,
        })
    }
}

/// The rows of each fold, in order.
fn split(data: &Data, folds: usize) -> Result<Vec<Vec<usize>>> {
    let mut replicates = BTreeMap::<Vec<u64>, Vec<usize>>::new();
    for (row, x) in data.x().rows().into_iter().enumerate() {
        replicates.entry(x.iter().map(|x| x.to_bits()).collect()).or_default().push(row);
    }
    let mut groups: Vec<Vec<usize>> = replicates.into_values().collect();
    if groups.len() < 3 || folds < 2 {
        return Err(Error::invalid("cross-validation needs 2 folds, and results at 3 points"));
    }
    groups.shuffle(&mut stream(0, 0));
    let fold = |first: usize| {
        let mut rows: Vec<usize> =
            groups[first..].iter().step_by(folds).flatten().copied().collect();
        rows.sort_unstable();
        rows
    };
    Ok((0..folds.min(groups.len())).map(fold).collect())
}

/// Each held-out row, with its prediction and the ends of its interval.
fn predict(model: &Model, data: &Data, held_out: &[usize]) -> Result<Vec<(usize, [f64; 3])>> {
    let (at, scale) = (model.predict(data.select(held_out).x())?, model.scale());
    let entry = |(index, &row): (usize, &usize)| {
        let (mean, variance) = (at.mean[index], at.variance[index]);
        let reach = INTERVAL
            * (model.caution.powi(2) * variance + model.posterior().noise_variance()).sqrt();
        let (a, b) = (scale.to_user(mean - reach), scale.to_user(mean + reach));
        let expected = super::bounded::clipped(scale.moments(mean, variance.sqrt()), data.range).0;
        (row, [expected, a.min(b), a.max(b)].map(|it| it.clamp(data.range.0, data.range.1)))
    };
    Ok(held_out.iter().enumerate().map(entry).collect())
}
