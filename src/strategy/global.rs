use std::sync::Arc;

use super::standard::textbook_step;
use super::{Batch, Memory, Round, Setup, Strategy};
use crate::Result;
use crate::surrogate::Surrogate;

/// The standard loop on one unwarped model, which turns sparse as results grow many.
///
/// It serves where closing in on the best result would mislead. A warp bends a front, and under a
/// context is anchored in conditions that no longer hold.
pub(super) struct Global;

impl Strategy for Global {
    fn surrogate(&self, setup: &Setup) -> Arc<dyn Surrogate> {
        setup.plain_surrogate()
    }

    fn propose(&self, round: &Round, memory: &mut Memory, batch: &mut Batch) -> Result<()> {
        textbook_step(self, round, memory, batch)
    }
}
