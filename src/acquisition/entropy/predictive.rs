use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut2};
use serde::{Deserialize, Serialize};

use super::propagation::{Correction, SETTLED, truncated};
use super::{DEFAULT_SAMPLES, check, sample_optima};
use crate::acquisition::{Acquisition, Beliefs, ScoreKind};
use crate::numeric::linalg::{product, stack};
use crate::search::Score;
use crate::surrogate::Model;
use crate::{Dual, Random, Result};

/// The most distinct optima that are kept: the work grows with the fourth power.
const MOST_OPTIMA: usize = 48;
/// Without some noise, a result would hold unbounded information.
const LEAST_NOISE: f64 = 1e-8;

/// Predictive entropy search: what a result reveals about where the optimum lies.
///
/// It is the entropy of the result, less its average entropy given each of some sampled optima.
/// An optimum must beat the other samples and the best results, by expectation propagation, and
/// the point that is scored.
///
/// ```
/// use bayesopt::acquisition::PredictiveEntropy;
/// use bayesopt::{Optimizer, Space};
///
/// let builder = Optimizer::maximize(Space::from_bounds([0.0..=1.0])?);
/// let mut optimizer = builder.acquisition(PredictiveEntropy { samples: 8 }).build()?;
/// for (x, y) in [(0.0, 0.0), (0.1, 0.3), (0.2, 0.6), (0.4, 0.9), (1.0, 0.1)] {
///     optimizer.add([x], y)?;
/// }
/// // A point among poor results says little of the peak's place.
/// let scores = optimizer.scores([[0.55], [0.05]])?;
/// assert!(scores[0] > scores[1]);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PredictiveEntropy {
    /// How many optima are drawn for each pick. The default is 12. At most 48 distinct ones are kept.
    pub samples: usize,
}

impl Default for PredictiveEntropy {
    fn default() -> Self {
        Self { samples: DEFAULT_SAMPLES }
    }
}

impl Acquisition for PredictiveEntropy {
    fn kind(&self) -> ScoreKind {
        ScoreKind::NonNegative
    }

    fn check(&self, objectives: usize) -> Result<()> {
        check(self.name(), self.samples, objectives)
    }

    fn prepare(&self, beliefs: &Beliefs, random: &mut Random) -> Result<Box<dyn Score>> {
        let (mut rivals, mut counts) = (Vec::new(), Vec::new());
        for optimum in sample_optima(beliefs, self.samples, random)? {
            match rivals.iter().position(|x| *x == optimum.x) {
                Some(index) => counts[index] += 1.0,
                None if rivals.len() < MOST_OPTIMA => {
                    rivals.push(optimum.x);
                    counts.push(1.0);
                }
                None => {}
            }
        }
        let leaders: Vec<_> =
            beliefs.anchors().into_iter().filter(|x| !rivals.contains(x)).collect();
        let rivals = stack(rivals.iter().chain(&leaders), beliefs.region().space().dimension());
        let (model, total) = (beliefs.objective().clone(), counts.iter().sum::<f64>());
        let mean = model.mean(rivals.view())?;
        let covariance = model.posterior().covariance(rivals.view(), rivals.view())?;
        let optimum = |(index, count): (usize, &f64)| {
            let correction = Correction::for_largest(mean.view(), covariance.view(), index);
            let own = covariance.row(index);
            let mut link = -correction.shrink.dot(&own);
            link[index] += 1.0;
            let (mean, variance) = (mean[index] + own.dot(&correction.shift), own.dot(&link));
            Optimum { share: count / total, mean, variance, link, correction }
        };
        let optima = counts.iter().enumerate().map(optimum).collect();
        Ok(Box::new(Information { model, rivals, optima }))
    }
}

/// What is believed if one sampled point is the optimum.
struct Optimum {
    /// Its share of the samples.
    share: f64,
    mean: f64,
    variance: f64,
    /// Turns a point's covariances with the rivals into its corrected covariance with this optimum.
    link: Array1<f64>,
    correction: Correction,
}

impl Optimum {
    /// The entropy that a result loses, from the function's variance there and from its corrected
    /// mean, variance and covariance with the optimum.
    fn information(
        &self,
        [before, mean, variance, shared]: [Dual; 4],
        noise: f64,
        is_rival: bool,
    ) -> Dual {
        let spread = (variance + self.variance - 2.0 * shared).max(SETTLED);
        let (_, lost) = truncated((self.mean - mean) / spread.sqrt());
        // The correction has already made the optimum beat a rival.
        let lost = if is_rival { 0.0.into() } else { lost };
        let after = (variance - lost * (variance - shared).powi(2) / spread).max(0.0);
        0.5 * self.share * ((before + noise) / (after + noise)).ln()
    }
}

struct Information {
    model: Model,
    rivals: Array2<f64>,
    optima: Vec<Optimum>,
}

impl Information {
    fn is_rival(&self, x: ArrayView1<f64>) -> bool {
        let space = self.model.data().space();
        self.rivals.rows().into_iter().any(|rival| space.is_same(rival, x))
    }
}

impl Score for Information {
    fn evaluate(
        &self,
        x: ArrayView2<f64>,
        gradients: Option<ArrayViewMut2<f64>>,
    ) -> Result<Array1<f64>> {
        let (posterior, at) = (self.model.posterior(), self.model.predict(x)?);
        let (cross, noise) = (
            posterior.covariance(x, self.rivals.view())?,
            posterior.noise_variance().max(LEAST_NOISE),
        );
        let is_rival: Vec<bool> = x.rows().into_iter().map(|x| self.is_rival(x)).collect();
        let mut values = Array1::zeros(x.nrows());
        let (mut per_mean, mut per_variance) =
            (Array2::<f64>::zeros((x.nrows(), 1)), Array2::<f64>::zeros((x.nrows(), 1)));
        let mut per_cross = Array2::zeros(cross.dim());
        for optimum in &self.optima {
            let Correction { shift, shrink } = &optimum.correction;
            let shrunk = product(cross.view(), shrink.view());
            for (row, (cross, shrunk)) in cross.rows().into_iter().zip(shrunk.rows()).enumerate() {
                let (mean, variance) =
                    (at.mean[row] + cross.dot(shift), at.variance[row] - cross.dot(&shrunk));
                let moments = [at.variance[row], mean, variance, cross.dot(&optimum.link)];
                values[row] +=
                    optimum.information(moments.map(Dual::from), noise, is_rival[row]).value;
                if gradients.is_some() {
                    let [before, mean, variance, shared] = std::array::from_fn(|varied| {
                        let seeded = std::array::from_fn(|i| Dual::seeded(moments[i], i == varied));
                        optimum.information(seeded, noise, is_rival[row]).slope
                    });
                    per_mean[[row, 0]] += mean;
                    per_variance[[row, 0]] += before + variance;
                    let mut per_cross = per_cross.row_mut(row);
                    per_cross.scaled_add(mean, shift);
                    per_cross.scaled_add(-2.0 * variance, &shrunk);
                    per_cross.scaled_add(shared, &optimum.link);
                }
            }
        }
        if let Some(mut gradients) = gradients {
            let (_, slopes) = self.model.predict_with_gradients(x)?;
            let by_cross =
                posterior.covariance_gradient(x, self.rivals.view(), per_cross.view())?;
            gradients.assign(&(by_cross + slopes.mean * per_mean + slopes.variance * per_variance));
        }
        Ok(values)
    }
}
