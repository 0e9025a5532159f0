//! Saving a study, and taking it up again.

use std::io::Write;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

use super::position::LastTold;
use super::{Optimizer, Status, Trial};
use crate::space::Fingerprint;
use crate::strategy::Memory;
use crate::{Error, Result, limits};

const FORMAT: u64 = 1;

/// All that an [`Optimizer`] has been told and has learnt, as plain, versioned data in the user's units.
///
/// It holds no parts: rebuild them, and call [`resume`](crate::OptimizerBuilder::resume).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct State {
    #[serde(deserialize_with = "known_format")]
    format: u64,
    pub(super) seed: u64,
    /// The settings under which `memory` was learnt.
    settings: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) pool: Option<Fingerprint>,
    trials: Vec<Trial>,
    #[serde(default)]
    last_told: Option<LastTold>,
    memory: Memory,
}

fn known_format<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    match u64::deserialize(deserializer)? {
        FORMAT => Ok(FORMAT),
        other => Err(serde::de::Error::custom(format!(
            "it has format {other}, and this release of bayesopt reads format {FORMAT}"
        ))),
    }
}

impl State {
    /// Writes it as JSON. The file is replaced in one step, so a crash leaves the old one or the new.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_file(path.as_ref(), self)
    }

    /// Reads what [`save`](Self::save) wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        read_file(path.as_ref())
    }
}

pub(crate) fn write_file(path: &Path, contents: &impl Serialize) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let mut file = atomic_write_file::AtomicWriteFile::open(path)?;
        file.write_all(&serde_json::to_vec(contents)?)?;
        file.commit()
    };
    write().map_err(|source| Error::File { path: path.into(), source })
}

pub(crate) fn read_file<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let bytes = std::fs::read(path).map_err(|source| Error::File { path: path.into(), source })?;
    serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes))
        .map_err(|error| Error::State(format!("{}: {error}", path.display())))
}

impl Optimizer {
    /// A copy of the study's state, to save.
    pub fn state(&self) -> State {
        State {
            format: FORMAT,
            seed: self.seed,
            settings: self.settings(),
            pool: self.space().rows().map(|rows| rows.fingerprint().clone()),
            // Coordinates are not saved, and a state must equal the one that is read back.
            trials: self
                .trials
                .iter()
                .map(|each| Trial { x: Vec::new(), ..each.clone() })
                .collect(),
            last_told: self.last_told,
            memory: self.memory.clone(),
        }
    }

    /// A description that changes whenever what was learnt no longer applies.
    fn settings(&self) -> String {
        let setup = &self.setup;
        let parameters: Vec<_> = self.space().axes().iter().map(|axis| axis.parameter()).collect();
        let parts = [
            Some(self.strategy.name()),
            Some(self.strategy.surrogate(setup).name()),
            setup.mean.as_ref().map(|mean| mean.name()),
        ];
        serde_json::json!([parameters, setup.objectives(), setup.constraints(), parts]).to_string()
    }

    pub(super) fn restore(mut self, state: State) -> Result<Self> {
        if state.trials.len() > limits::TRIALS {
            return Err(Error::State(format!("it has more than {} trials", limits::TRIALS)));
        }
        for (mut trial, id) in state.trials.into_iter().zip(0..) {
            self.setup.space = self.space().admitting(&trial.point)?;
            self.readmit(&mut trial, id).map_err(|error| {
                Error::State(format!("trial {id} does not fit these settings: {error}"))
            })?;
            self.trials.push(trial.located_in(&self.setup.space));
        }
        self.last_told = state.last_told;
        if state.settings == self.settings() {
            self.memory = state.memory;
        }
        Ok(self)
    }

    /// Checks a saved trial against today's settings, and gives it its coordinates.
    fn readmit(&self, trial: &mut Trial, id: u64) -> Result<()> {
        if trial.id != id {
            return Err(Error::trial(trial.id, "it is out of order"));
        }
        let unusable = |value: &f64| !value.is_finite();
        if trial.values.values().any(unusable)
            || trial.sd.values().any(|sd| unusable(sd) || *sd < 0.0)
        {
            return Err(Error::trial(id, "it has a value that is not finite, or a negative sd"));
        }
        let unmeasured =
            self.setup.objectives().iter().find(|objective| trial.value(&objective.name).is_none());
        if let (Some(objective), Status::Complete) = (unmeasured, trial.status) {
            return Err(Error::outcome(&objective.name, "the result has no value for it"));
        }
        match self.space().resolve(&trial.point) {
            Ok(resolved) => (trial.point, trial.x) = resolved,
            // Nothing is learnt from these, so they need not stand in the way of a change.
            Err(_) if matches!(trial.status, Status::Cancelled | Status::Retracted) => {
                trial.x.clear()
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }
}
