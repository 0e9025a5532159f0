//! What a loop needs to know about the trials in every round, kept so that it need not read them all.

use std::collections::BTreeSet;

use super::{Status, Trial};

#[derive(Clone, Default)]
pub(super) struct Tally {
    pub pending: BTreeSet<u64>,
    pub finished: usize,
}

impl Tally {
    pub fn of(trials: &[Trial]) -> Self {
        let mut tally = Self::default();
        trials.iter().for_each(|trial| tally.replace(None, trial));
        tally
    }

    pub fn replace(&mut self, old: Option<&Trial>, new: &Trial) {
        self.finished -= usize::from(old.is_some_and(Trial::is_finished));
        self.finished += usize::from(new.is_finished());
        if new.status == Status::Pending {
            self.pending.insert(new.id);
        } else {
            self.pending.remove(&new.id);
        }
    }
}
