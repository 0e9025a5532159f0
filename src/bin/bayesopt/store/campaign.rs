//! A study in memory.

use anyhow::Result;
use bayesopt::{Optimizer, OptimizerBuilder, State, Status, Study, Trial};
use serde::{Deserialize, Serialize};

use super::Entry;

/// A study's settings and all its trials.
#[derive(Clone)]
pub struct Campaign {
    pub study: Study,
    pub optimizer: Optimizer,
    /// Results as they were before a correction, so that an old sheet does not bring them back.
    replaced: Vec<Trial>,
}

/// The state file is a [`bayesopt::SavedStudy`] with one more field.
#[derive(Serialize)]
struct Written<'a> {
    optimizer: State,
    study: &'a Study,
    replaced: &'a [Trial],
}

/// The settings always come from the study file, so the saved ones are not read.
#[derive(Deserialize)]
struct Read {
    optimizer: State,
    #[serde(default)]
    replaced: Vec<Trial>,
}

impl Campaign {
    pub(super) fn start(study: Study, builder: OptimizerBuilder) -> Result<Self> {
        Ok(Self { study, optimizer: builder.build()?, replaced: Vec::new() })
    }

    pub(super) fn resume(study: Study, builder: OptimizerBuilder, json: &[u8]) -> Result<Self> {
        let Read { optimizer, replaced } = serde_json::from_slice(json)?;
        Ok(Self { study, optimizer: builder.resume(optimizer)?, replaced })
    }

    pub fn to_json(&self) -> Result<Vec<u8>> {
        let Self { study, optimizer, replaced } = self;
        Ok(serde_json::to_vec(&Written { optimizer: optimizer.state(), study, replaced })?)
    }

    pub fn finished(&self) -> usize {
        self.optimizer.trials().iter().filter(|trial| trial.is_finished()).count()
    }

    /// Every result that was ever told, corrected and retracted ones included.
    pub fn ever_told(&self) -> impl Iterator<Item = &Trial> {
        self.optimizer.trials().iter().filter(|trial| !is_open(trial)).chain(&self.replaced)
    }

    /// Adds a result, or gives a trial this one whether or not it had another.
    pub fn record(&mut self, entry: &Entry) -> bayesopt::Result<()> {
        let Some(id) = entry.id else {
            return self.optimizer.add(&entry.params, entry.measurement()).map(drop);
        };
        let old = self.optimizer.trial(id)?.clone();
        if is_open(&old) {
            return self.optimizer.tell(id, entry.measurement());
        }
        self.optimizer.amend(id, entry.measurement())?;
        if *self.optimizer.trial(id)? != old {
            self.replaced.push(old);
        }
        Ok(())
    }

    /// Retracts a trial's result, or cancels the trial if it has none.
    pub fn withdraw(&mut self, id: u64) -> bayesopt::Result<()> {
        if is_open(self.optimizer.trial(id)?) {
            self.optimizer.cancel(id)
        } else {
            self.optimizer.retract(id)
        }
    }
}

/// Whether a trial has never had a result.
fn is_open(trial: &Trial) -> bool {
    matches!(trial.status(), Status::Pending | Status::Cancelled)
}
