use serde::{Deserialize, Serialize};

use super::propagation::truncated;
use super::{DEFAULT_SAMPLES, check, sample_optima};
use crate::acquisition::pointwise::formula_score;
use crate::acquisition::{Acquisition, Beliefs, ScoreKind};
use crate::search::Score;
use crate::{Dual, Random, Result};

/// Beyond this many deviations the formula cancels, and the information falls as the normal density.
const TAIL: f64 = 6.0;

/// Max-value entropy search: the log of what a result reveals about the optimum's value.
///
/// ```
/// use bayesopt::acquisition::MaxValueEntropy;
/// use bayesopt::{Optimizer, Space};
///
/// let builder = Optimizer::maximize(Space::from_bounds([0.0..=1.0])?);
/// let mut optimizer = builder.acquisition(MaxValueEntropy { samples: 8 }).build()?;
/// for (x, y) in [(0.0, 0.0), (0.1, 0.3), (0.2, 0.6), (0.4, 0.9), (1.0, 0.1)] {
///     optimizer.add([x], y)?;
/// }
/// // A point among poor results says little of the peak's height.
/// let scores = optimizer.scores([[0.55], [0.05]])?;
/// assert!(scores[0] > scores[1]);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MaxValueEntropy {
    /// How many optima are drawn for each pick. The default is 12.
    pub samples: usize,
}

impl Default for MaxValueEntropy {
    fn default() -> Self {
        Self { samples: DEFAULT_SAMPLES }
    }
}

impl Acquisition for MaxValueEntropy {
    fn kind(&self) -> ScoreKind {
        ScoreKind::Log
    }

    fn check(&self, objectives: usize) -> Result<()> {
        check(self.name(), self.samples, objectives)
    }

    fn prepare(&self, beliefs: &Beliefs, random: &mut Random) -> Result<Box<dyn Score>> {
        let optima = sample_optima(beliefs, self.samples, random)?;
        let noise = beliefs.objective().posterior().noise_variance().max(1e-10);
        Ok(formula_score(beliefs.objective(), move |mean, sd| {
            let signal = sd * sd / (sd * sd + noise);
            let each: Vec<Dual> = optima
                .iter()
                .map(|optimum| ln_information((optimum.value - mean) / sd, signal))
                .collect();
            let largest = each.iter().copied().fold(each[0], Dual::max);
            largest
                + (each.iter().map(|&ln| (ln - largest).exp()).sum::<Dual>() / each.len() as f64)
                    .ln()
        }))
    }
}

/// The log of the entropy that a result loses once the function is known to lie below `gap`
/// deviations above its mean, where the function makes up the share `signal` of the result's variance.
///
/// The loss of variance accounts for all of it under heavy noise. The rest, which is due to the sharp
/// edge, is exact without noise and fades as noise blurs that edge.
fn ln_information(gap: Dual, signal: Dual) -> Dual {
    let near = gap.min(TAIL).max(-30.0);
    let (hazard, lost) = truncated(near);
    let by_variance = |signal: Dual| {
        let lost = signal * lost;
        lost.chain(-0.5 * (-lost.value).ln_1p(), 0.5 / (1.0 - lost.value))
    };
    let by_edge = 0.5 * near * hazard - near.ln_normal_cdf() - by_variance(1.0.into());
    let sharpness = (1.0 - (1.0 - signal).max(1e-30).sqrt()).powi(3);
    (by_variance(signal) + sharpness * by_edge).max(1e-300).ln()
        - 0.5 * (gap.max(TAIL).powi(2) - TAIL * TAIL)
}
