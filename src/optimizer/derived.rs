//! What the study supplies to a trial, as opposed to what was told.

use super::Trial;
use crate::{Error, Problem, Result};

impl Trial {
    /// Gives a trial that has a result the values of today's formulas, in place of any earlier ones.
    pub(super) fn compute(&mut self, problem: &Problem) -> Result<()> {
        self.result.values.retain(|name, _| !self.derived.remove(name));
        self.derived.retain(|name| problem.space.index_of(name).is_ok());
        if self.result.values.is_empty() && self.result.unmeasured.is_empty() {
            return Ok(());
        }
        for (name, value) in problem.computed(&self.point) {
            if self.result.values.contains_key(name) {
                let reason = "it has measured values, so give the formula another name";
                return Err(Error::outcome(name, reason));
            }
            if value.is_finite() {
                self.result.values.insert(name.clone(), value);
                self.derived.insert(name.clone());
            }
        }
        Ok(())
    }
}
