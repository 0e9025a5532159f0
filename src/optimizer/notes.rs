//! What is kept with a trial, and is no part of its result.

use std::collections::BTreeMap;

use super::measurement::check_notes;
use super::{Event, Optimizer};
use crate::{Result, Value};

impl Optimizer {
    /// Adds notes to a trial, and replaces its cost if one is given. Its result and status stay.
    ///
    /// ```
    /// use bayesopt::{Optimizer, Space};
    ///
    /// let mut optimizer = Optimizer::minimize(Space::from_bounds([0.0..=1.0])?).build()?;
    /// let id = optimizer.add([0.5], 0.93)?;
    /// optimizer.annotate(id, [("plate".into(), "B".into())].into(), None)?;
    /// assert_eq!(optimizer.trial(id)?.notes()["plate"].as_text(), Some("B"));
    /// # Ok::<(), bayesopt::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is no such trial, the cost is negative, or a number is not finite.
    pub fn annotate(
        &mut self,
        id: u64,
        notes: BTreeMap<String, Value>,
        cost: Option<f64>,
    ) -> Result<()> {
        check_notes(&notes, cost)?;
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
