use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2};

use super::{Acquisition, Beliefs, ScoreKind};
use crate::search::Score;
use crate::{Dual, Error, Random, Result};

/// The width of the softplus that makes a signed score positive, on the model's scale.
const SOFTNESS: f64 = 0.1;

/// An acquisition's score, checked, and multiplied by weights such as the probability of feasibility.
///
/// With any weight it is a logarithm, whatever the acquisition's [`ScoreKind`].
///
/// ```
/// use bayesopt::acquisition::{Beliefs, Limit, PosteriorMean, Weighted};
/// use bayesopt::ndarray::array;
/// use bayesopt::rand::SeedableRng;
/// use bayesopt::search::{Region, Score};
/// use bayesopt::surrogate::{Data, GaussianProcess, Surrogate};
///
/// let space = bayesopt::Space::from_bounds([0.0..=4.0])?;
/// let (x, y) = (array![[0.0], [1.0], [2.0], [3.0], [4.0]], array![0.0, 1.0, 4.0, 9.0, 16.0]);
/// let data = Data::new(&space, x.view(), y.view())?;
/// let model = GaussianProcess::default().fit(&data)?;
/// let cap = Limit { model: model.clone(), min: None, max: Some(7.0) };
/// let beliefs = Beliefs::new(vec![model], vec![cap], &Region::new(&space))?;
/// let score = Weighted::new(&PosteriorMean, &beliefs, &mut bayesopt::Random::seed_from_u64(0))?;
/// // The mean is higher at the upper end, but there it breaks the limit.
/// let scores = score.evaluate(array![[0.55], [1.0]].view(), None)?;
/// assert!(scores[0] > scores[1]);
/// # Ok::<(), bayesopt::Error>(())
/// ```
pub struct Weighted {
    name: String,
    kind: ScoreKind,
    best: f64,
    /// Absent while nothing is feasible: until then only the weights count.
    score: Option<Box<dyn Score>>,
    log_weights: Vec<Box<dyn Score>>,
}

impl Weighted {
    /// The score of `acquisition`, weighted by the probability that each of the limits holds and
    /// that the trial succeeds.
    ///
    /// # Errors
    /// Those of [`Acquisition::prepare`].
    pub fn new(
        acquisition: &dyn Acquisition,
        beliefs: &Beliefs,
        random: &mut Random,
    ) -> Result<Self> {
        let score =
            beliefs.incumbent().map(|_| acquisition.prepare(beliefs, random)).transpose()?;
        let limits = beliefs.limits().iter().map(|limit| Box::new(limit.clone()) as _);
        let log_weights = limits.chain(beliefs.success().map(|it| Box::new(it) as _)).collect();
        Ok(Self {
            name: acquisition.name(),
            kind: acquisition.kind(),
            best: beliefs.best(),
            score,
            log_weights,
        })
    }

    /// The same without the limits, for an acquisition that wraps another.
    pub(super) fn plain(
        acquisition: &dyn Acquisition,
        beliefs: &Beliefs,
        random: &mut Random,
    ) -> Result<Self> {
        Ok(Self { log_weights: Vec::new(), ..Self::new(acquisition, beliefs, random)? })
    }

    /// Adds a weight, given as its logarithm.
    #[must_use]
    pub fn times(mut self, log_weight: impl Score + 'static) -> Self {
        self.log_weights.push(Box::new(log_weight));
        self
    }

    fn ln_worth(&self, score: Dual) -> Dual {
        match self.kind {
            ScoreKind::Log => score,
            ScoreKind::NonNegative => score.max(f64::MIN_POSITIVE).ln(),
            ScoreKind::Signed => match (score - self.best) / SOFTNESS {
                lead if lead.value < -20.0 => lead,
                lead if lead.value > 30.0 => lead.ln(),
                lead => {
                    lead.chain(lead.value.exp().ln_1p(), 1.0 / (1.0 + (-lead.value).exp())).ln()
                }
            },
        }
    }

    fn unweighted(
        &self,
        x: ArrayView2<f64>,
        mut gradients: Option<ArrayViewMut2<f64>>,
    ) -> Result<Array1<f64>> {
        gradients.iter_mut().for_each(|gradients| gradients.fill(0.0));
        let Some(score) = &self.score else { return Ok(Array1::zeros(x.nrows())) };
        let values = score.evaluate(x, gradients)?;
        if values.len() != x.nrows() {
            return Err(Error::component(&self.name, "returned the wrong number of scores"));
        }
        // −∞ is a fair way to rule a point out.
        if values.iter().any(|value| value.is_nan() || *value == f64::INFINITY) {
            return Err(Error::component(&self.name, "returned NaN or an infinite value"));
        }
        Ok(values)
    }
}

impl Score for Weighted {
    fn evaluate(
        &self,
        x: ArrayView2<f64>,
        mut gradients: Option<ArrayViewMut2<f64>>,
    ) -> Result<Array1<f64>> {
        let mut values = self.unweighted(x, gradients.as_mut().map(|rows| rows.view_mut()))?;
        if self.log_weights.is_empty() {
            return Ok(values);
        }
        for (row, value) in values.iter_mut().enumerate() {
            let worth = self.ln_worth(Dual::variable(*value));
            *value = worth.value;
            gradients.iter_mut().for_each(|gradients| {
                gradients.row_mut(row).mapv_inplace(|slope| slope * worth.slope)
            });
        }
        for weight in &self.log_weights {
            let mut own = gradients.as_ref().map(|_| Array2::zeros(x.dim()));
            values += &weight.evaluate(x, own.as_mut().map(|rows| rows.view_mut()))?;
            if let (Some(gradients), Some(own)) = (&mut gradients, own) {
                *gradients += &own;
            }
        }
        Ok(values)
    }
}
