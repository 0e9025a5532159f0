use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Batch, Memory, Outlook, Round, Setup, Strategy};
use crate::acquisition::{Acquisition, Beliefs, Contenders, KnowledgeGradient};
use crate::defaults::Purpose;
use crate::search::Breadth;
use crate::surrogate::Surrogate;
use crate::{Error, Picking, Result};

/// A rough search is enough for points that will be moved afterwards.
const DRAFT: Breadth = Breadth { samples: 192, starts: 4, steps: 6 };
/// With more points awaited than this, draws are too sparse to move them all at once.
const MOVED_TOGETHER: usize = 64;

/// The batch knowledge gradient (q-KG) of Wu and Frazier: the batch whose noisy results are expected
/// to improve the final recommendation most.
///
/// Points are drafted one at a time by [`KnowledgeGradient`], and then all moved together by gradient.
/// Pending trials enter the expectation and stay where they are. Where each pick has a weight or a
/// region of its own, as under outcome constraints, `proximal` or `max_step`, and in a pool, the picks
/// are searched for more closely instead of being moved.
///
/// ```
/// use bayesopt::strategy::BatchKnowledgeGradient;
/// use bayesopt::{Optimizer, Space};
///
/// let space = Space::from_bounds([0.0..=1.0, 0.0..=1.0])?;
/// let mut optimizer = Optimizer::maximize(space).strategy(BatchKnowledgeGradient::default()).build()?;
/// let trials = optimizer.ask_batch(4)?;
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct BatchKnowledgeGradient {}

impl Strategy for BatchKnowledgeGradient {
    fn check(&self, setup: &Setup) -> Result<()> {
        if setup.acquisition.is_some() {
            return Err(Error::component(
                self.name(),
                "has its own acquisition and takes no other",
            ));
        }
        KnowledgeGradient.check(setup.objectives().len())
    }

    fn surrogate(&self, setup: &Setup) -> Arc<dyn Surrogate> {
        setup.surrogate_for(Purpose::Noise)
    }

    fn acquisition(&self, _: &Setup) -> Arc<dyn Acquisition> {
        Arc::new(KnowledgeGradient)
    }

    fn propose(&self, round: &Round, memory: &mut Memory, batch: &mut Batch) -> Result<()> {
        batch.fill_by_knowledge_gradient(round.beliefs(&self.surrogate(round.setup()), memory)?)
    }
}

impl Batch<'_> {
    /// Fills the batch as [`BatchKnowledgeGradient`] does, from beliefs that know nothing of pending
    /// trials yet.
    ///
    /// # Errors
    /// If a model misbehaves, or has no joint covariance.
    pub fn fill_by_knowledge_gradient(&mut self, beliefs: Beliefs) -> Result<()> {
        let (deadline, pending) = (self.round().deadline, self.awaited());
        let contenders = Contenders::new(&beliefs, Contenders::WHOLE, deadline, self.random())?;
        let mut outlook = Outlook::new(beliefs.clone(), Arc::new(contenders.clone()));
        if !self.can_move_together(&beliefs) {
            return self.fill(&mut outlook);
        }
        let mut draft = self.clone();
        draft.fill_within(&mut outlook.clone(), DRAFT)?;
        let drafted = draft.awaited().slice_move(ndarray::s![pending.nrows().., ..]);
        let beliefs = beliefs.with_pending(pending.view())?;
        let moved = contenders.climb(&beliefs, drafted.clone(), deadline, draft.random())?;
        for (moved, drafted) in moved.rows().into_iter().zip(drafted.rows()) {
            // Points that met on a bound, or ran into a tried one, go back to their drafts.
            let open = [moved.to_vec(), drafted.to_vec()].into_iter().find(|x| self.is_open(x));
            open.into_iter().try_for_each(|x| self.push(x))?;
        }
        self.fill(&mut outlook)
    }

    fn can_move_together(&self, beliefs: &Beliefs) -> bool {
        let setup = self.round().setup;
        beliefs.limits().is_empty()
            && beliefs.success().is_none()
            && !setup.space.has_conditions()
            && setup.space.per_batch_axes().next().is_none()
            && self.nearness().is_none()
            && !setup.weighs_costs
            && setup.related.is_empty()
            && setup.max_step.is_none()
            && setup.diversity.kind == Picking::Conditioned
            && setup.space.pool().is_none()
            && self.region().size().is_none()
            && self.awaited().nrows() + self.remaining() <= MOVED_TOGETHER
    }
}
