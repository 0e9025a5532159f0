//! The built-in acquisitions of one point's mean μ and deviation σ.

use std::f64::consts::PI;

use serde::{Deserialize, Serialize};

use super::pointwise::formula_score;
use super::{Acquisition, Beliefs, ScoreKind, require_one_objective};
use crate::search::Score;
use crate::{Error, Random, Result};

/// The value to beat on the model's scale: the incumbent's, bettered by `tradeoff` in the user's units.
fn target(beliefs: &Beliefs, tradeoff: f64) -> f64 {
    if tradeoff == 0.0 {
        return beliefs.best();
    }
    let scale = beliefs.objective().scale();
    let better = if scale.is_increasing() { tradeoff } else { -tradeoff };
    scale.to_model(scale.to_user(beliefs.best()) + better).clamp(-1e50, 1e50)
}

fn check_setting(name: String, objectives: usize, setting: &str, value: f64) -> Result<()> {
    if !(0.0..1e100).contains(&value) {
        return Err(Error::component(
            name,
            format!("needs a `{setting}` that is finite and not negative, not {value}"),
        ));
    }
    require_one_objective(name, objectives)
}

/// ln E max(f − best − tradeoff, 0). In log space it keeps a gradient however hopeless a point is.
///
/// ```
/// use bayesopt::acquisition::ExpectedImprovement;
/// use bayesopt::{Optimizer, Space};
///
/// let builder = Optimizer::maximize(Space::from_bounds([0.0..=1.0])?);
/// let mut optimizer = builder.acquisition(ExpectedImprovement { tradeoff: 0.01 }).build()?;
/// for (x, y) in [(0.0, 0.0), (0.1, 0.3), (0.2, 0.6), (0.4, 0.9), (1.0, 0.1)] {
///     optimizer.add([x], y)?;
/// }
/// // The gap beside the best result is where a gain may lie.
/// let scores = optimizer.scores([[0.55], [0.05]])?;
/// assert!(scores[0] > scores[1]);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ExpectedImprovement {
    /// A gain, in the user's units, that does not yet count. More explores more.
    pub tradeoff: f64,
}

impl Acquisition for ExpectedImprovement {
    fn kind(&self) -> ScoreKind {
        ScoreKind::Log
    }

    fn check(&self, objectives: usize) -> Result<()> {
        check_setting(self.name(), objectives, "tradeoff", self.tradeoff)
    }

    fn prepare(&self, beliefs: &Beliefs, _: &mut Random) -> Result<Box<dyn Score>> {
        let target = target(beliefs, self.tradeoff);
        Ok(formula_score(beliefs.objective(), move |mean, sd| {
            ((mean - target) / sd).ln_normal_improvement() + sd.ln()
        }))
    }
}

/// ln P(f > best + tradeoff).
///
/// ```
/// use bayesopt::acquisition::ProbabilityOfImprovement;
/// use bayesopt::{Optimizer, Space};
///
/// let builder = Optimizer::maximize(Space::from_bounds([0.0..=1.0])?);
/// let mut optimizer = builder.acquisition(ProbabilityOfImprovement::default()).build()?;
/// for (x, y) in [(0.0, 0.0), (0.1, 0.3), (0.2, 0.6), (0.4, 0.9), (1.0, 0.1)] {
///     optimizer.add([x], y)?;
/// }
/// // A short step uphill is likelier to gain than a long one.
/// let scores = optimizer.scores([[0.42], [0.8]])?;
/// assert!(scores[0] > scores[1]);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProbabilityOfImprovement {
    /// A gain, in the user's units, that does not yet count. At 0, steps are very short.
    pub tradeoff: f64,
}

impl Acquisition for ProbabilityOfImprovement {
    fn kind(&self) -> ScoreKind {
        ScoreKind::Log
    }

    fn check(&self, objectives: usize) -> Result<()> {
        check_setting(self.name(), objectives, "tradeoff", self.tradeoff)
    }

    fn prepare(&self, beliefs: &Beliefs, _: &mut Random) -> Result<Box<dyn Score>> {
        let target = target(beliefs, self.tradeoff);
        Ok(formula_score(beliefs.objective(), move |mean, sd| {
            ((mean - target) / sd).ln_normal_cdf()
        }))
    }
}

/// μ + βσ.
///
/// ```
/// use bayesopt::acquisition::UpperConfidenceBound;
/// use bayesopt::{Optimizer, Space};
///
/// let builder = Optimizer::maximize(Space::from_bounds([0.0..=1.0])?);
/// let mut optimizer = builder.acquisition(UpperConfidenceBound::new(5.0)).build()?;
/// for (x, y) in [(0.0, 0.0), (0.1, 0.3), (0.2, 0.6), (0.4, 0.9), (1.0, 0.1)] {
///     optimizer.add([x], y)?;
/// }
/// // With a large β, an unknown point beats the best result.
/// let scores = optimizer.scores([[0.6], [0.4]])?;
/// assert!(scores[0] > scores[1]);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UpperConfidenceBound {
    /// β, in deviations. The default is 2.
    pub beta: f64,
    /// Whether β grows with the number of results n, by the factor √(ln(n²π²/0.6)/ln(π²/0.6)).
    pub scheduled: bool,
}

impl UpperConfidenceBound {
    /// The bound at a fixed β.
    pub fn new(beta: f64) -> Self {
        Self { beta, scheduled: false }
    }

    /// The bound at a β that starts at the one given and grows slowly, so that it never stops exploring.
    pub fn scheduled(beta: f64) -> Self {
        Self { beta, scheduled: true }
    }
}

impl Default for UpperConfidenceBound {
    fn default() -> Self {
        Self::new(2.0)
    }
}

impl Acquisition for UpperConfidenceBound {
    fn kind(&self) -> ScoreKind {
        ScoreKind::Signed
    }

    fn check(&self, objectives: usize) -> Result<()> {
        check_setting(self.name(), objectives, "beta", self.beta)
    }

    fn prepare(&self, beliefs: &Beliefs, _: &mut Random) -> Result<Box<dyn Score>> {
        let confidence = |results: usize| ((results as f64 * PI).powi(2) / 0.6).ln();
        let results = if self.scheduled { beliefs.objective().data().len() } else { 1 };
        let beta = self.beta * (confidence(results) / confidence(1)).sqrt();
        Ok(formula_score(beliefs.objective(), move |mean, sd| mean + beta * sd))
    }
}

/// ln σ: the point about which least is known, good or not.
///
/// ```
/// use bayesopt::acquisition::LargestVariance;
/// use bayesopt::{Optimizer, Space};
///
/// let builder = Optimizer::maximize(Space::from_bounds([0.0..=1.0])?);
/// let mut optimizer = builder.acquisition(LargestVariance).build()?;
/// for (x, y) in [(0.0, 0.0), (0.1, 0.3), (0.2, 0.6), (0.4, 0.9), (1.0, 0.1)] {
///     optimizer.add([x], y)?;
/// }
/// // The middle of the widest gap is least known.
/// let scores = optimizer.scores([[0.7], [0.3]])?;
/// assert!(scores[0] > scores[1]);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LargestVariance;

impl Acquisition for LargestVariance {
    fn kind(&self) -> ScoreKind {
        ScoreKind::Log
    }

    fn prepare(&self, beliefs: &Beliefs, _: &mut Random) -> Result<Box<dyn Score>> {
        Ok(formula_score(beliefs.objective(), |_, sd| sd.ln()))
    }
}

/// μ: the point that the model believes is best, with no exploration.
///
/// ```
/// use bayesopt::acquisition::PosteriorMean;
/// use bayesopt::{Optimizer, Space};
///
/// let builder = Optimizer::maximize(Space::from_bounds([0.0..=1.0])?);
/// let mut optimizer = builder.acquisition(PosteriorMean).build()?;
/// for (x, y) in [(0.0, 0.0), (0.1, 0.3), (0.2, 0.6), (0.4, 0.9), (1.0, 0.1)] {
///     optimizer.add([x], y)?;
/// }
/// // The best result beats an unknown point.
/// let scores = optimizer.scores([[0.4], [0.8]])?;
/// assert!(scores[0] > scores[1]);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PosteriorMean;

impl Acquisition for PosteriorMean {
    fn kind(&self) -> ScoreKind {
        ScoreKind::Signed
    }

    fn prepare(&self, beliefs: &Beliefs, _: &mut Random) -> Result<Box<dyn Score>> {
        Ok(formula_score(beliefs.objective(), |mean, _| mean))
    }
}
