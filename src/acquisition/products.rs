//! Scores that are sums of products, with one factor from each of several independent models.

use ndarray::{Array1, ArrayView2, ArrayViewMut2};

use super::pointwise::deviation;
use crate::numeric::vector::{exp, range, vectorised};
use crate::search::Score;
use crate::surrogate::Model;
use crate::{Dual, Result};

/// ln Σₜ Πₖ factor(k, terms[k][t]), computed from logarithms so that it never underflows.
pub(super) struct SumOfProducts<F> {
    pub models: Vec<Model>,
    /// The log of each factor that model k offers, given k and that model's mean and deviation.
    pub ln_factors: F,
    /// For each model, which of its factors each term takes.
    pub terms: Vec<Vec<usize>>,
}

impl<F: Fn(usize, Dual, Dual) -> Vec<Dual>> SumOfProducts<F> {
    /// The log of the sum, and each term's share of it.
    fn total(&self, factors: &[Vec<Dual>]) -> (f64, Vec<f64>) {
        let mut shares = vec![0.0; self.terms[0].len()];
        for (factors, taken) in factors.iter().zip(&self.terms) {
            shares.iter_mut().zip(taken).for_each(|(term, &index)| *term += factors[index].value);
        }
        vectorised(
            #[inline(always)]
            || {
                let largest = range(&shares).1;
                shares.iter_mut().for_each(|term| *term = exp(*term - largest));
                let sum: f64 = shares.iter().sum();
                shares.iter_mut().for_each(|share| *share /= sum);
                (largest + sum.ln(), shares)
            },
        )
    }

    /// The slope of the log of the sum, from those of one model's factors.
    fn slope(&self, model: usize, factors: &[Dual], shares: &[f64]) -> f64 {
        let taken = self.terms[model].iter();
        taken.zip(shares).map(|(&index, share)| share * factors[index].slope).sum()
    }
}

impl<F: Fn(usize, Dual, Dual) -> Vec<Dual> + Send + Sync> Score for SumOfProducts<F> {
    fn evaluate(
        &self,
        x: ArrayView2<f64>,
        mut gradients: Option<ArrayViewMut2<f64>>,
    ) -> Result<Array1<f64>> {
        let (mut predictions, mut slopes) = (Vec::new(), Vec::new());
        for model in &self.models {
            if gradients.is_some() {
                let (prediction, slope) = model.predict_with_gradients(x)?;
                predictions.push(prediction);
                slopes.push(slope);
            } else {
                predictions.push(model.predict(x)?);
            }
        }
        let score = |row: usize| {
            let factors = |model: usize, by_mean: bool| {
                let at = &predictions[model];
                let sd = deviation(Dual::seeded(at.variance[row], !by_mean));
                (self.ln_factors)(model, Dual::seeded(at.mean[row], by_mean), sd)
            };
            let by_mean: Vec<_> =
                (0..self.models.len()).map(|model| factors(model, true)).collect();
            let (value, shares) = self.total(&by_mean);
            if let Some(gradients) = &mut gradients {
                let mut gradient = gradients.row_mut(row);
                gradient.fill(0.0);
                for (model, slopes) in slopes.iter().enumerate() {
                    let per_mean = self.slope(model, &by_mean[model], &shares);
                    let per_variance = self.slope(model, &factors(model, false), &shares);
                    gradient.scaled_add(per_mean, &slopes.mean.row(row));
                    gradient.scaled_add(per_variance, &slopes.variance.row(row));
                }
            }
            value
        };
        Ok((0..x.nrows()).map(score).collect())
    }
}
