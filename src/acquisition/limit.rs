//! What is known of a constrained outcome.

use ndarray::{Array1, ArrayView1, ArrayView2, ArrayViewMut2};

use super::pointwise::{apply, formula_score};
use crate::search::Score;
use crate::surrogate::Model;
use crate::{Dual, Result};

/// Where the model's chance is within this of a half, a reading decides. Exact readings on the bound
/// would otherwise hold or not by rounding error.
const DOUBT: f64 = 0.3;
/// Noise of less than this share of the outcome's variance is rounding error.
const EXACT: f64 = 1e-8;

/// A modelled outcome that must stay within bounds, in the user's units. As a [`Score`] it is the log
/// probability that it does.
///
/// ```
/// use bayesopt::ndarray::array;
/// use bayesopt::surrogate::{Data, GaussianProcess, Surrogate};
/// use bayesopt::{acquisition::Limit, search::Score};
///
/// let space = bayesopt::Space::from_bounds([0.0..=4.0])?;
/// let (x, y) = (array![[0.0], [1.0], [2.0], [3.0], [4.0]], array![0.0, 1.0, 4.0, 9.0, 16.0]);
/// let data = Data::new(&space, x.view(), y.view())?;
/// let limit = Limit { model: GaussianProcess::default().fit(&data)?, min: None, max: Some(5.0) };
/// let chances = limit.evaluate(array![[0.25], [0.75]].view(), None)?.mapv(f64::exp);
/// assert!(chances[0] > 0.9 && chances[1] < 0.1);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone)]
pub struct Limit {
    /// The outcome's model.
    pub model: Model,
    /// The least value allowed.
    pub min: Option<f64>,
    /// The greatest value allowed.
    pub max: Option<f64>,
}

impl Limit {
    /// The log probability that the limit holds, given a belief on the model's scale.
    pub fn ln_probability(&self, mean: Dual, sd: Dual) -> Dual {
        let scale = self.model.scale();
        let sign = if scale.is_increasing() { 1.0 } else { -1.0 };
        let margin = |bound: f64, side: f64| {
            side * sign * (mean - scale.to_model(bound).clamp(-1e100, 1e100)) / sd
        };
        match (self.min.map(|min| margin(min, 1.0)), self.max.map(|max| margin(max, -1.0))) {
            (Some(a), Some(b)) => {
                // Φ(near) − Φ(−far), with the larger term taken out so that neither underflows.
                let (near, far) = (a.min(b).ln_normal_cdf(), (-a.max(b)).ln_normal_cdf());
                near + (1.0 - (far - near).exp()).max(1e-12).ln()
            }
            (Some(only), None) | (None, Some(only)) => only.ln_normal_cdf(),
            (None, None) => 0.0.into(),
        }
    }

    /// The log probability that it holds, by the wider deviations that users are shown.
    pub(crate) fn cautious(&self) -> Box<dyn Score> {
        let (limit, caution) = (self.clone(), self.model.caution);
        formula_score(&self.model, move |mean, sd| limit.ln_probability(mean, caution * sd))
    }

    /// Whether the reading at `x` met the limit, if there is one.
    fn reading(&self, x: ArrayView1<f64>) -> Option<bool> {
        let data = self.model.data();
        let row = data.x().rows().into_iter().position(|tried| data.space().is_same(tried, x))?;
        let value = data.values()[row];
        Some(self.min.is_none_or(|min| value >= min) && self.max.is_none_or(|max| value <= max))
    }

    /// Whether it probably holds at each point.
    pub(super) fn holds(&self, x: ArrayView2<f64>) -> Result<Vec<bool>> {
        let chances = self.evaluate(x, None)?.exp();
        let holds = |(&chance, x): (&f64, _)| {
            let reading = ((chance - 0.5).abs() < DOUBT).then(|| self.reading(x));
            reading.flatten().unwrap_or(chance >= 0.5)
        };
        Ok(chances.iter().zip(x.rows()).map(holds).collect())
    }

    /// The chance that it holds at each point. Without noise, a reading leaves no doubt.
    pub(crate) fn chances(&self, x: ArrayView2<f64>) -> Result<Array1<f64>> {
        let is_exact = self.model.posterior().noise_variance() < EXACT;
        let mut chances = self.cautious().evaluate(x, None)?.exp();
        for (chance, x) in chances.iter_mut().zip(x.rows()).filter(|_| is_exact) {
            *chance = self.reading(x).map_or(*chance, f64::from);
        }
        Ok(chances)
    }
}

impl Score for Limit {
    fn evaluate(
        &self,
        x: ArrayView2<f64>,
        gradients: Option<ArrayViewMut2<f64>>,
    ) -> Result<Array1<f64>> {
        apply(&self.model, &|mean, sd| self.ln_probability(mean, sd), x, gradients)
    }
}
