use super::pointwise::formula_score;
use super::{Acquisition, Beliefs, ScoreKind};
use crate::search::Score;
use crate::{Random, Result};

/// Thompson sampling: each pick is the optimum of a function drawn from the model.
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
