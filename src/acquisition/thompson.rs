use super::pointwise::formula_score;
use super::{Acquisition, Beliefs, ScoreKind};
use crate::search::Score;
use crate::{Random, Result};

/// Thompson sampling: each pick is the optimum of a function drawn from the model.
///
/// ```
/// use bayesopt::acquisition::Thompson;
/// use bayesopt::{Optimizer, Space};
///
/// let builder = Optimizer::maximize(Space::from_bounds([0.0..=1.0])?).noise(0.01);
/// let mut optimizer = builder.acquisition(Thompson).build()?;
/// for (x, y) in [(0.0, 0.0), (0.1, 0.3), (0.2, 0.6), (0.4, 0.9), (1.0, 0.1)] {
///     optimizer.add([x], y)?;
/// }
/// // Any function that fits the results is higher at the best than at the worst.
/// let scores = optimizer.scores([[0.4], [0.0]])?;
/// assert!(scores[0] > scores[1]);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Thompson;

impl Acquisition for Thompson {
    fn kind(&self) -> ScoreKind {
        ScoreKind::Signed
    }

    fn prepare(&self, beliefs: &Beliefs, random: &mut Random) -> Result<Box<dyn Score>> {
        Ok(formula_score(&beliefs.objective().sample_path(random)?, |drawn, _| drawn))
    }
}
