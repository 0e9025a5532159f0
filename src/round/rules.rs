//! What the trials show of a region that linear constraints or a predicate have cut.

use super::Round;
use crate::{Error, Result};

impl Round<'_> {
    /// The trials that lie in the region, if anything but its bounds limits it.
    pub(crate) fn settings_within_rules(&self) -> impl Iterator<Item = Vec<f64>> {
        let trials = self.history.x.rows().into_iter().chain(self.history.pending.rows());
        let trials = trials.take_while(|_| self.region.space().has_rules());
        trials.map(|x| x.to_vec()).filter(|x| self.region.contains(x))
    }

    /// After a search has found no point, tells an empty region from an exhausted one.
    pub(crate) fn require_some_setting(&self) -> Result<()> {
        if !self.region.space().has_rules() || self.settings_within_rules().next().is_some() {
            return Ok(());
        }
        Err(Error::invalid(
            "no setting was found that satisfies the limits on the inputs (the linear constraints, \
             rules, cardinalities, feasibility predicate and any context); if one is known, add a result for it",
        ))
    }
}
