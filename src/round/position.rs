//! The limits on a batch that come from where the machine stands.

use super::reach::Nearness;
use super::{Batch, Round};
use crate::search::{Region, Search};
use crate::{Error, Result};

/// The coordinates from which the first move of an ask starts.
#[derive(Clone, Debug)]
pub(crate) struct Position {
    pub x: Vec<f64>,
    /// A later trial that was cancelled, and so may or may not have been set.
    pub perhaps: Option<Vec<f64>>,
}

impl Round<'_> {
    /// The part of the region that is within `max_step` of the `last` pick, or else of the machine.
    pub(crate) fn within_step(&self, last: Option<&[f64]>) -> Region {
        let region = self.region.clone();
        match (&self.setup.max_step, last, &self.position) {
            (Some(limit), Some(last), _) => limit.around(last, region),
            (Some(limit), None, Some(Position { x, perhaps })) => {
                let near =
                    perhaps.iter().filter(|other| limit.exceeded(&self.region, x, other).is_none());
                near.fold(limit.around(x, region), |region, other| limit.around(other, region))
            }
            _ => region,
        }
    }

    /// The proximal weight about the `last` pick, or else about the machine.
    pub(crate) fn nearness(&self, last: Option<&[f64]>) -> Option<Nearness> {
        let from = last.or(self.position.as_ref().map(|position| position.x.as_slice()))?;
        Some(self.setup.proximal.as_ref()?.nearness(from, &self.region))
    }

    /// Refuses to go on from a setting that is more than one step outside the bounds.
    pub(crate) fn require_bounds_within_step(&self) -> Result<()> {
        let (Some(limit), Some(Position { x, .. })) = (&self.setup.max_step, &self.position) else {
            return Ok(());
        };
        limit.exceeded(&self.region, x, &self.region.snap(x)).map_or(Ok(()), |axis| {
            Err(Error::Stuck(format!(
                "`{}` was last more than `max_step` outside its bounds; state the current setting at the ask",
                self.setup.space.axes()[axis].name()
            )))
        })
    }

    /// Tells a batch that `max_step` has cut short from one that has exhausted the space.
    pub(crate) fn require_steps_for(&self, batch: &Batch) -> Result<()> {
        if self.setup.max_step.is_none() || batch.remaining() == 0 || self.is_exhausted(batch) {
            return Ok(());
        }
        Err(Error::Stuck(
            "too few untried settings lie within `max_step`; ask for fewer, allow replicates, or \
             state another current setting"
                .into(),
        ))
    }

    /// Whether no open point is left for `batch` anywhere, however far or unsafe.
    pub(crate) fn is_exhausted(&self, batch: &Batch) -> bool {
        let search = Search { is_open: &|x| batch.is_open(x), ..Search::new(&self.region) };
        search.place(&vec![0.5; self.setup.space.dimension()], &mut self.random()).is_none()
    }
}
