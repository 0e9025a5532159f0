//! What is kept with a trial, and is no part of its result.

use std::collections::BTreeMap;

use super::{Event, Optimizer};
use crate::{Error, Result, Value};

impl Optimizer {
    /// Adds notes to a trial, in place of any of the same names, and perhaps its cost. Unlike an
    /// amendment, this takes back nothing that was learnt.
    pub(crate) fn annotate(
        &mut self,
        id: u64,
        notes: BTreeMap<String, Value>,
        cost: Option<f64>,
    ) -> Result<()> {
        if let Some(bad) = cost.filter(|cost| *cost < 0.0) {
            return Err(Error::invalid(format!("a cost must not be negative, as {bad} is")));
        }
        let mut trial = self.trial(id)?.clone();
        trial.notes.extend(notes);
        trial.result.cost = cost.or(trial.result.cost);
        if trial != *self.trial(id)? {
            self.commit(Event::Updated(trial));
        }
        Ok(())
    }

    /// Says which of several labelled rows with equal settings a result was for, if it was not known.
    pub(crate) fn identify(&mut self, id: u64, row: usize) -> Result<()> {
        let trial = self.trial(id)?;
        let named = trial.clone().on_row(row, self.space());
        if trial.label.is_none() && named.label.is_some() {
            self.commit(Event::Updated(named));
        }
        Ok(())
    }
}
