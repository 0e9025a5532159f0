use serde::{Deserialize, Serialize};

use super::{Batch, Memory, Outlook, Round, Strategy};
use crate::Result;

/// The textbook loop: one model of all the results, and the best point of the acquisition over the
/// whole space. Each pick of a batch expects the earlier ones to come out as predicted.
///
/// ```
/// use bayesopt::{Optimizer, Space, Stop, strategy::Standard};
///
/// let builder = Optimizer::minimize(Space::from_bounds([-2.0..=2.0])?);
/// let mut optimizer = builder.strategy(Standard::default()).build()?;
/// optimizer.run(&Stop::after(12), |trial| Ok((trial.real("x0")? - 1.0).powi(2)))?;
/// assert!((optimizer.recommend()?.real("x0")? - 1.0).abs() < 0.1);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Standard {}

impl Strategy for Standard {
    fn propose(&self, round: &Round, memory: &mut Memory, batch: &mut Batch) -> Result<()> {
        textbook_step(self, round, memory, batch)
    }
}

/// Fills the batch from one model of all the results, by the strategy's own surrogate and acquisition.
pub(super) fn textbook_step(
    strategy: &dyn Strategy,
    round: &Round,
    memory: &mut Memory,
    batch: &mut Batch,
) -> Result<()> {
    let beliefs = round.beliefs(&strategy.surrogate(round.setup()), memory)?;
    batch.fill(&mut Outlook::new(beliefs, strategy.acquisition(round.setup())))
}
