//! The score of one more point, given fantasies about others.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut2, Axis, concatenate, s};

use super::fantasies::{Fantasies, covariance, covariance_gradient};
use crate::Result;
use crate::numeric::linalg::{in_rows, product};
use crate::search::Score;

/// What is believed at one point after the fantasies.
pub(super) struct After<'a> {
    /// Its mean after each draw.
    pub means: ArrayView1<'a, f64>,
    pub variance: f64,
    /// Its covariance with each watched point.
    pub covariances: ArrayView1<'a, f64>,
}

/// A score, with its slope in each part of an [`After`].
pub(super) struct Sensitivity {
    pub value: f64,
    pub means: Array1<f64>,
    pub variance: f64,
    pub covariances: Array1<f64>,
}

/// The score that is a formula of what is believed after the fantasies. The gradient is supplied.
pub(super) struct NextPoint<F> {
    fantasies: Fantasies,
    /// The fantasies' points, then the watched ones.
    others: Array2<f64>,
    watched_loadings: Array2<f64>,
    formula: F,
}

impl<F: Fn(After) -> Sensitivity + Send + Sync> NextPoint<F> {
    pub fn new(fantasies: Fantasies, watched: ArrayView2<f64>, formula: F) -> Result<Self> {
        let others = in_rows(concatenate![Axis(0), fantasies.points, watched]);
        Ok(Self { watched_loadings: fantasies.loadings(watched)?, fantasies, others, formula })
    }
}

impl<F: Fn(After) -> Sensitivity + Send + Sync> Score for NextPoint<F> {
    fn evaluate(
        &self,
        x: ArrayView2<f64>,
        gradients: Option<ArrayViewMut2<f64>>,
    ) -> Result<Array1<f64>> {
        let Fantasies { model, points, root, draws } = &self.fantasies;
        let (now, slopes) = match gradients {
            Some(_) => model.predict_with_gradients(x).map(|(now, slopes)| (now, Some(slopes)))?,
            None => (model.predict(x)?, None),
        };
        let cross = covariance(model, x, self.others.view())?;
        let loadings = root.forward(cross.slice(s![.., ..points.nrows()]).to_owned());
        let means = self.fantasies.shifted(&now.mean, &loadings);
        let covariances = &cross.slice(s![.., points.nrows()..])
            - product(loadings.view(), self.watched_loadings.t());
        let score = |row: usize| {
            let variance = (now.variance[row] - loadings.row(row).dot(&loadings.row(row))).max(0.0);
            (self.formula)(After {
                means: means.column(row),
                variance,
                covariances: covariances.row(row),
            })
        };
        let scores: Vec<Sensitivity> = (0..x.nrows()).map(score).collect();

        if let (Some(mut gradients), Some(slopes)) = (gradients, slopes) {
            let mut per_loading = Array2::zeros(loadings.dim());
            let mut per_covariance = Array2::zeros(covariances.dim());
            for (row, by) in scores.iter().enumerate() {
                let own = by.means.sum() * &slopes.mean.row(row)
                    + by.variance * &slopes.variance.row(row);
                gradients.row_mut(row).assign(&own);
                let through_others =
                    by.means.dot(draws) - by.covariances.dot(&self.watched_loadings);
                per_loading
                    .row_mut(row)
                    .assign(&(through_others - 2.0 * by.variance * &loadings.row(row)));
                per_covariance.row_mut(row).assign(&by.covariances);
            }
            let weights =
                in_rows(concatenate![Axis(1), root.backward(per_loading), per_covariance]);
            gradients += &covariance_gradient(model, x, self.others.view(), &weights)?;
        }
        Ok(scores.iter().map(|score| score.value).collect())
    }
}
