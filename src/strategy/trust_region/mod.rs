mod far;
mod judge;
mod state;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Auto, Batch, Memory, Outlook, Round, Setup, Start, Strategy};
use crate::defaults::tuned::{BREADTH, FEWEST_NEIGHBOURS, NEIGHBOURS_AN_AXIS, OVERVIEW};
use crate::surrogate::Surrogate;
use crate::{Result, Role};
use far::{Far, Views, lazily};
use state::{Event, State};

const KEY: &str = "trust_region";

/// Steps within a box about the best result, on a model fitted and warped to its neighbourhood alone,
/// after TuRBO (Eriksson et al., 2019).
///
/// The box grows on success and shrinks on failure. Once its basin has nothing more to give, it moves
/// to the best result that lies apart from all better ones. While it has no feasible result to stand
/// on, or no open point in the box, it takes global steps. So it does under a context, since the best
/// result may belong to conditions that no longer hold.
///
/// ```
/// use bayesopt::{Optimizer, Space, strategy::TrustRegion};
///
/// let refining = Optimizer::minimize(Space::from_bounds([0.0..=1.0])?).strategy(TrustRegion::default());
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TrustRegion {
    /// Whether it takes a step over the whole space whenever local steps fail, as [`Auto`] does.
    pub global_steps: bool,
}

impl TrustRegion {
    /// A trust region that takes turns with steps over the whole space.
    pub fn with_global_steps() -> Self {
        Self { global_steps: true }
    }
}

impl Strategy for TrustRegion {
    fn check(&self, setup: &Setup) -> Result<()> {
        super::require_one_incumbent(self, setup)
    }

    fn start(&self, setup: &Setup) -> Option<Start> {
        Auto {}.start(setup)
    }

    fn surrogate(&self, setup: &Setup) -> Arc<dyn Surrogate> {
        Auto {}.surrogate(setup)
    }

    fn propose(&self, round: &Round, memory: &mut Memory, batch: &mut Batch) -> Result<()> {
        if self.global_steps { Steps::InTurns } else { Steps::Local }.fill(round, memory, batch)
    }

    fn recommend(&self, round: &Round, memory: &mut Memory) -> Result<Vec<f64>> {
        Auto {}.recommend(round, memory)
    }
}

/// Which steps are taken, wherever there is an incumbent to close in on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Steps {
    Local,
    /// Each kind goes on for as long as it improves on the best result.
    InTurns,
}

impl Steps {
    pub fn fill(self, round: &Round, memory: &mut Memory, batch: &mut Batch) -> Result<()> {
        let (setup, space) = (round.setup(), round.region().space());
        let has_centre = setup.objectives().len() == 1
            && space.pool().is_none()
            && !space.has_role(Role::Context);
        let Some(mut state) = has_centre.then(|| judge::advance(memory.get(KEY), round)).flatten()
        else {
            return batch.fill_within(&mut batch.global_outlook(memory)?, BREADTH);
        };
        let (mut local, mut views) = (None, Views::default());
        let centre = state.centre(round);
        let cycle = if self == Self::Local { &[Far::Global] } else { far::cycle(round, &centre) };
        batch.fill_with(|batch| {
            let mut step = None;
            if self == Self::Local || state.prefers_local() {
                let region = state.confine(batch.region(), &centre);
                let outlook =
                    lazily(&mut local, || local_outlook(round, &mut state, memory, batch))?;
                let length = |x: &[f64]| {
                    space
                        .ordered_axes()
                        .map(|axis| (x[axis] - centre[axis]).abs())
                        .fold(0.0, f64::max)
                };
                step = batch
                    .find(outlook, &region, BREADTH)?
                    .map(|found| (Some(length(&found.x)), found.x));
            }
            if step.is_none() {
                let kind = cycle[state.far_turn() % cycle.len()];
                step = views.step(kind, memory, batch)?.map(|x| (None, x));
            }
            Ok(step.map(|(length, x)| {
                state.apply(Event::Suggested { id: batch.next_id(), length });
                x
            }))
        })?;
        memory.set(KEY, &state);
        Ok(())
    }
}

fn local_outlook(
    round: &Round,
    state: &mut State,
    memory: &mut Memory,
    batch: &Batch,
) -> Result<Outlook> {
    let centre = state.centre(round);
    let usual =
        (NEIGHBOURS_AN_AXIS * round.setup().space().active_dimension()).max(FEWEST_NEIGHBOURS);
    let count = ((usual * state.widening) as usize).min(OVERVIEW);
    let region = state.confine(round.region().clone(), &centre);
    let scope = round.neighbourhood(&centre, count).within(region);
    let outlook = batch.outlook(&scope, memory)?;
    let model = outlook.beliefs().objective();
    state.apply(Event::Modelled {
        noise_share: model.posterior().noise_variance(),
        incumbent: round.incumbent_id(&scope, outlook.beliefs()),
        extent: model.data().extent(),
    });
    Ok(outlook)
}
