use serde::{Deserialize, Serialize};

use super::{Batch, Memory, Round, Standard, Strategy};
use crate::Result;

/// The default strategy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Auto {}

impl Strategy for Auto {
    fn propose(&self, round: &Round, memory: &mut Memory, batch: &mut Batch) -> Result<()> {
        Standard::default().propose(round, memory, batch)
    }
}
