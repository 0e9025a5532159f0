use std::sync::Arc;

use ndarray::{Array1, Array2, Axis, concatenate};

use super::contenders::{probably_feasible, promising_results};
use super::fantasies::{Fantasies, draws};
use super::next_point::{After, NextPoint, Sensitivity};
use crate::acquisition::pointwise::deviation;
use crate::acquisition::{Acquisition, Beliefs, ExpectedImprovement, ScoreKind};
use crate::numeric::linalg::{in_rows, stack};
use crate::numeric::normal::ln_improvement;
use crate::numeric::vector::{exp, range};
use crate::search::Score;
use crate::{Dual, Random, Result};

const DRAWS: usize = 64;
/// The results that are given a chance of being the best.
const RESULTS: usize = 48;

/// ln E max(f(x) − best, 0), where the best is the true value of the best result or pending point,
/// which noise leaves uncertain.
///
/// Those values are drawn jointly, and given each draw the improvement is exact. The sum is taken in
/// log space, so it keeps a gradient however hopeless a point is. Over a batch, the improvements of
/// the picks add up to that of the whole. The surrogate must offer a joint covariance.
///
/// ```
/// use bayesopt::acquisition::NoisyExpectedImprovement;
/// use bayesopt::{Optimizer, Space};
///
/// let builder = Optimizer::maximize(Space::from_bounds([0.0..=1.0])?).noise(0.1);
/// let mut optimizer = builder.acquisition(NoisyExpectedImprovement).build()?;
/// for (x, y) in [(0.0, 0.0), (0.1, 0.3), (0.2, 0.6), (0.4, 0.9), (1.0, 0.1)] {
///     optimizer.add([x], y)?;
/// }
/// // Noise does not hide where a gain may lie.
/// let scores = optimizer.scores([[0.55], [0.05]])?;
/// assert!(scores[0] > scores[1]);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NoisyExpectedImprovement;

impl Acquisition for NoisyExpectedImprovement {
    fn kind(&self) -> ScoreKind {
        ScoreKind::Log
    }

    fn handles_pending(&self) -> bool {
        true
    }

    fn screen(&self) -> Option<Arc<dyn Acquisition>> {
        Some(Arc::new(ExpectedImprovement::default()))
    }

    fn prepare(&self, beliefs: &Beliefs, random: &mut Random) -> Result<Box<dyn Score>> {
        let (model, pending) = (beliefs.objective(), beliefs.pending());
        let results = stack(promising_results(beliefs, RESULTS)?, pending.ncols());
        let known = in_rows(concatenate![Axis(0), results, pending]);
        let rivals = probably_feasible(beliefs, known.view())?;
        let draws = draws(DRAWS, known.nrows(), random);
        let fantasies = Fantasies::new(model, known, 0.0, draws)?;
        let values = fantasies.means(rivals.view())?;
        let best = |row| if rivals.is_empty() { beliefs.best() } else { range(row).1 };
        let bests: Array1<f64> = values.rows().into_iter().map(best).collect();
        let nothing = Array2::zeros((0, pending.ncols()));
        let formula = move |after: After| ln_mean_improvement(&after, &bests);
        Ok(Box::new(NextPoint::new(fantasies, nothing.view(), formula)?))
    }
}

fn ln_mean_improvement(after: &After, bests: &Array1<f64>) -> Sensitivity {
    let sd = deviation(Dual::variable(after.variance));
    let leads = (&after.means - bests) / sd.value;
    // A draw that trails by this much adds under a billionth of the best draw's improvement.
    let hopeless = -(range(&leads).1.min(0.0).powi(2) + 42.0).sqrt();
    let term = |&z: &f64| if z < hopeless { (f64::NEG_INFINITY, 0.0) } else { ln_improvement(z) };
    let (logs, slopes): (Vec<f64>, Vec<f64>) = leads.iter().map(term).unzip();
    let largest = range(&logs).1;
    let shares: Array1<f64> = logs.iter().map(|ln| exp(ln - largest)).collect();
    let total = shares.sum();
    let means = shares * Array1::from(slopes) / (total * sd.value);
    Sensitivity {
        value: largest + (total / bests.len() as f64 * sd.value).ln(),
        variance: (1.0 / sd.value - means.dot(&leads)) * sd.slope,
        means,
        covariances: Array1::zeros(0),
    }
}
