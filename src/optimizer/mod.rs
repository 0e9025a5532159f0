//! The ask/tell loop: trials, their bookkeeping, and saved state.

mod ask;
mod assess;
mod budget;
mod builder;
mod curves;
mod derived;
mod digits;
mod event;
mod front;
mod measurement;
#[cfg(feature = "csv")]
mod notes;
mod position;
mod progress;
mod read;
#[cfg(feature = "csv")]
pub(crate) mod recast;
mod rehearsal;
pub(crate) mod rounding;
mod rows;
mod state;
mod stop;
mod tally;
mod tell;
mod trial;

use std::fmt;
use std::sync::Arc;

pub use ask::Ask;
pub use builder::OptimizerBuilder;
pub use event::Event;
pub use measurement::Measurement;
pub use read::Report;
pub use state::State;
pub use stop::{Stop, StopReason};
pub use trial::{Observation, Status, Trial};

pub(crate) use state::{read_file, write_file};

use crate::strategy::{Memory, Setup, Strategy};
use crate::{Objective, Space};

/// Suggests points and learns from their results. The caller owns the loop.
///
/// Telling only records. Asking fits the models. Reading works on a scratch copy, so it never changes
/// what later asks return. A call that fails changes nothing.
///
/// ```
/// use bayesopt::{Optimizer, Space};
///
/// let space = Space::builder().real("x", -2.0..=2.0).build()?;
/// let mut optimizer = Optimizer::minimize(space).seed(7).build()?;
/// for _ in 0..12 {
///     let trial = optimizer.ask()?;
///     optimizer.tell(trial.id(), (trial.real("x")? - 1.0).powi(2))?;
/// }
/// assert!((optimizer.recommend()?.real("x")? - 1.0).abs() < 0.05);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone)]
pub struct Optimizer {
    setup: Setup,
    strategy: Arc<dyn Strategy>,
    seed: u64,
    /// A trial's id is its index.
    trials: Vec<Trial>,
    tally: tally::Tally,
    last_told: Option<position::LastTold>,
    memory: Memory,
    /// The changes that a journal has yet to take, if there is one.
    events: Option<Vec<Event>>,
}

impl Optimizer {
    /// Starts an optimizer that minimises one objective, named `value`.
    pub fn minimize(space: Space) -> OptimizerBuilder {
        Self::builder(space).objective(Objective::minimize("value"))
    }

    /// Starts an optimizer that maximises one objective, named `value`.
    pub fn maximize(space: Space) -> OptimizerBuilder {
        Self::builder(space).objective(Objective::maximize("value"))
    }

    /// Starts an optimizer whose objectives are still to be added.
    pub fn builder(space: Space) -> OptimizerBuilder {
        OptimizerBuilder::new(space)
    }

    /// The settings that may be tried.
    pub fn space(&self) -> &Space {
        self.setup.space()
    }

    /// The objectives, the constraints and the parts.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }
}

impl fmt::Debug for Optimizer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Optimizer");
        fields
            .field("strategy", &self.strategy.name())
            .field("trials", &self.trials.len())
            .finish_non_exhaustive()
    }
}
