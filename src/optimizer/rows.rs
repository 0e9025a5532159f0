//! Trials that are rows of a pool.

use super::{Event, Measurement, Optimizer, State, Status, Trial};
use crate::round::Round;
use crate::{Error, Point, Pool, Result, Space};

impl Optimizer {
    /// Records a result for a row of the pool that was never asked for, and returns its id.
    ///
    /// # Errors
    /// If there is no such row, or the result does not suit the study.
    pub fn add_row(&mut self, row: usize, result: impl Into<Measurement>) -> Result<u64> {
        self.add_at(self.space().row_point(row)?, Some(row), &result.into())
    }

    /// Opens a trial for a row of the caller's own choice. Later asks take it into account.
    ///
    /// # Errors
    /// If there is no such row, or it is tried or pending and replicates are not allowed.
    pub fn ask_row(&mut self, row: usize) -> Result<Trial> {
        let trial = Trial::pending(self.next_id(1)?, &self.space().row_point(row)?, self.space())?;
        let trial = trial.on_row(row, self.space());
        let round = self.round(&Point::default())?;
        let is_repeat = !self.setup.replicates && round.history().rows.contains(&row);
        if is_repeat || !crate::strategy::Batch::new(&round, 1).is_untried(&trial.x) {
            return Err(Error::invalid(format!("row {row} is already tried or pending")));
        }
        self.commit(Event::Asked { trials: vec![trial.clone()], memory: self.memory.clone() });
        Ok(trial)
    }

    /// New trials, each on an untried row where several labelled ones have its settings.
    pub(super) fn on_spare_rows(&self, trials: Vec<Trial>, round: &Round) -> Vec<Trial> {
        let Some(rows) = self.space().rows() else { return trials };
        let mut used = round.history().rows.clone();
        let place =
            |trial: Trial| match rows.twins(&trial.x).into_iter().find(|&it| used.insert(it)) {
                Some(row) => trial.on_row(row, self.space()),
                None => trial,
            };
        trials.into_iter().map(place).collect()
    }

    /// Limits later suggestions to another pool with the same columns. Every trial is kept, and its
    /// [`row`](Trial::row) becomes its place in the new pool, if it has one.
    ///
    /// # Errors
    /// If the pool lacks a column, or does not suit the parameters or the strategy.
    pub fn set_pool(&mut self, pool: Pool) -> Result<()> {
        let mut emptied = Self { trials: Vec::new(), memory: Default::default(), ..self.clone() };
        emptied.setup.problem.space = self.space().with_other_pool(pool)?;
        emptied.strategy.check(&emptied.setup)?;
        *self = emptied.restore(self.state())?;
        Ok(())
    }
}

impl State {
    /// Refuses a pool in which the saved row numbers no longer mean what they did.
    pub(super) fn require_same_pool(&self, space: &Space) -> Result<()> {
        let change = self.pool.as_ref().zip(space.pool());
        change.and_then(|(saved, pool)| saved.change_in(pool)).map_or(Ok(()), |change| {
            Err(Error::State(format!(
                "the pool has changed since the study was saved: {change}. Rows may only be added \
                 at the end. Restore the pool, or set its `may_change` to go on with the new one"
            )))
        })
    }
}

impl Trial {
    /// The row of the pool that has its settings, counted from 0.
    pub fn row(&self) -> Option<usize> {
        self.row
    }

    /// The name of its row, in a [labelled](Pool::labelled) pool. A result that was told by settings
    /// that several rows share has none.
    pub fn label(&self) -> Option<&str> {
        self.label.as_deref()
    }

    pub(super) fn located_in(mut self, space: &Space) -> Self {
        self.locate(space);
        self
    }

    /// Finds the row that has its settings now: the one that it had, if that still does.
    pub(super) fn locate(&mut self, space: &Space) {
        let label = |row: usize| space.pool()?.label(row);
        let is_named = |&row: &usize| self.label.is_some() && label(row) == self.label();
        let twins = space.rows().map_or(Vec::new(), |rows| rows.twins(&self.x));
        let row = space.rows().and_then(|rows| {
            let is_same = |&row: &usize| rows.encode(&[row]).is_ok_and(|x| x.iter().eq(&self.x));
            // In a pool that was sorted anew, only the label tells equal rows apart.
            let kept = self.row.filter(is_same);
            (kept.filter(|row| self.label.is_none() || is_named(row)))
                .or_else(|| twins.iter().copied().find(is_named))
                .or(kept)
                .or_else(|| rows.find(&self.x))
        });
        let is_sure =
            |row: &usize| twins.is_empty() || is_named(row) || self.status == Status::Pending;
        (self.row, self.label) = (row, row.filter(is_sure).and_then(label).map(String::from));
    }

    pub(super) fn on_row(self, row: usize, space: &Space) -> Self {
        let label = space.pool().and_then(|pool| pool.label(row)).map(String::from);
        Self { row: Some(row), label, ..self }.located_in(space)
    }
}
