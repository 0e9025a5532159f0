//! Where the machine stands, which is where its next move starts.

use serde::{Deserialize, Serialize};

use super::{Optimizer, Status, Trial};
use crate::round::Position;
use crate::{Point, Result};

/// The trial whose result came last.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct LastTold {
    pub id: u64,
    /// How many trials there were by then. Any later ones have been asked for since.
    pub trials: usize,
}

impl Optimizer {
    /// The caller's `current` setting, or else the point last asked for or told. Parameters that
    /// `current` leaves out are taken from `context`, or else from that point.
    pub(super) fn position(
        &self,
        current: Option<&Point>,
        context: &Point,
    ) -> Result<Option<Position>> {
        let since =
            self.trials.get(self.last_told.map_or(0, |told| told.trials)..).unwrap_or_default();
        let told = self.last_told.and_then(|told| self.trial(told.id).ok());
        let mut latest =
            since.iter().rev().chain(told).filter(|trial| !trial.x.is_empty()).peekable();
        let is_cancelled = |trial: &&Trial| trial.status == Status::Cancelled;
        let cancelled = latest.peek().copied().filter(is_cancelled);
        let previous = latest.find(|trial| !is_cancelled(trial)).or(cancelled);
        let Some(current) = current else {
            let perhaps = cancelled.map(|trial| trial.x.clone());
            return Ok(previous.map(|trial| Position { x: trial.x.clone(), perhaps }));
        };
        let known = previous.map_or_else(Point::default, |trial| trial.point.clone());
        let x = self.space().encode(known.overlaid(context).updated(current))?;
        Ok(Some(Position { x, perhaps: None }))
    }
}
