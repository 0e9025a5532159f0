mod state;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::round::best_mean_anywhere;
use crate::round::outlook::{
    BREADTH, OVERVIEW, fill_globally, global_outlook, incumbent_id, outlook,
};
use crate::strategy::global::Global;
use crate::strategy::{Batch, Memory, Outlook, Round, Setup, Start, Strategy};
use crate::surrogate::Surrogate;
use state::Walk;

/// The local model takes this many results for each parameter.
const NEIGHBOURS_PER_AXIS: f64 = 6.0;

/// Steps within a box about the best result, on a model fitted and warped to its neighbourhood alone.
///
/// The box grows on success and shrinks on failure. Once its basin has nothing more to give, it moves
/// to the best result that lies apart from all better ones. While it has no feasible result to stand
/// on, or no open point in the box, it takes global steps. So it does under a context, on an
/// unwarped model, since the best result may belong to conditions that no longer hold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TrustRegion {
    /// Whether it takes a step over the whole space whenever local steps fail, as [`Auto`](crate::strategy::Auto) does.
    pub global_steps: bool,
}

impl TrustRegion {
    /// A trust region that takes turns with steps over the whole space.
    pub fn with_global_steps() -> Self {
        Self { global_steps: true }
    }

    fn local_outlook(
        round: &Round,
        walk: &mut Walk,
        memory: &mut Memory,
        batch: &Batch,
    ) -> Result<Outlook> {
        let (setup, centre) = (round.setup(), walk.centre(round));
        let usual = (NEIGHBOURS_PER_AXIS * setup.space().dimension() as f64).max(12.0);
        let count = ((usual * walk.widening()) as usize).min(OVERVIEW);
        let scope = round
            .neighbourhood(&centre, count)
            .within(walk.confine(round.region().clone(), &centre));
        let beliefs = round.beliefs_in(&scope, &setup.searching_surrogate(), memory)?;
        let model = beliefs.objective();
        walk.heed_noise(
            model.posterior().noise_variance(),
            incumbent_id(round, &scope, &beliefs),
            model.data().extent(),
        );
        Ok(outlook(round, beliefs, batch))
    }
}

impl Strategy for TrustRegion {
    fn check(&self, setup: &Setup) -> Result<()> {
        crate::round::outlook::check(self.name(), setup)
    }

    fn start(&self, setup: &Setup) -> Option<Start> {
        Some(crate::round::outlook::start(setup))
    }

    fn surrogate(&self, setup: &Setup) -> Arc<dyn Surrogate> {
        setup.adaptive_surrogate()
    }

    fn propose(&self, round: &Round, memory: &mut Memory, batch: &mut Batch) -> Result<()> {
        if round.has_context() {
            return Global.propose(round, memory, batch);
        }
        let Some(mut walk) = Walk::resume(round, memory) else {
            return fill_globally(round, memory, batch);
        };
        let (mut local, mut global) = (None, None);
        let centre = walk.centre(round);
        while batch.remaining() > 0 && !batch.is_out_of_time() {
            let mut step = None;
            if !self.global_steps || walk.prefers_local() {
                let region = walk.confine(batch.region(), &centre);
                let outlook = match &mut local {
                    Some(outlook) => outlook,
                    empty => empty.insert(Self::local_outlook(round, &mut walk, memory, batch)?),
                };
                let length = |x: &[f64]| {
                    region
                        .space()
                        .ordered_axes()
                        .map(|axis| (x[axis] - centre[axis]).abs())
                        .fold(0.0, f64::max)
                };
                step = batch
                    .find(outlook, &region, BREADTH)?
                    .map(|found| (Some(length(&found.x)), found.x));
            }
            if step.is_none() {
                let outlook = match &mut global {
                    Some(outlook) => outlook,
                    empty => empty.insert(global_outlook(round, memory, batch)?),
                };
                step = batch.find(outlook, &batch.region(), BREADTH)?.map(|found| (None, found.x));
            }
            let Some((length, x)) = step else { break };
            walk.record(batch.next_id(), length);
            batch.push(x)?;
        }
        walk.save(memory);
        batch.spread_if_out_of_time()
    }

    fn recommend(&self, round: &Round, memory: &mut Memory) -> Result<Vec<f64>> {
        if round.has_context() {
            return Global.recommend(round, memory);
        }
        best_mean_anywhere(round, &round.beliefs(&self.surrogate(round.setup()), memory)?)
    }
}
