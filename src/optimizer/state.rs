//! Saving a study, and taking it up again.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

use super::position::LastTold;
use super::{Observation, Optimizer, Status, Trial};
use crate::space::Fingerprint;
use crate::strategy::Memory;
use crate::{Error, Parameter, Problem, Result, limits};

/// Format 2 only adds fields to format 1, which an older release would drop without a word.
const FORMAT: u64 = 2;

/// All that an [`Optimizer`] has been told and has learnt, as plain, versioned data in the user's units.
///
/// It holds no parts: rebuild them, and call [`resume`](crate::OptimizerBuilder::resume).
///
/// ```
/// let builder = bayesopt::Optimizer::minimize(bayesopt::Space::from_bounds([0.0..=1.0])?);
/// let mut optimizer = builder.clone().build()?;
/// optimizer.add([0.5], 1.0)?;
/// assert_eq!(builder.resume(optimizer.state())?.trials().len(), 1);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct State {
    #[serde(deserialize_with = "known_format")]
    format: u64,
    pub(super) seed: u64,
    /// The settings under which `memory` was learnt.
    settings: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) pool: Option<Fingerprint>,
    pub(crate) trials: Vec<Trial>,
    #[serde(default)]
    pub(super) last_told: Option<LastTold>,
    pub(super) memory: Memory,
}

fn known_format<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    match u64::deserialize(deserializer)? {
        1..=FORMAT => Ok(FORMAT),
        other => Err(serde::de::Error::custom(format!(
            "it has format {other}, and this release of bayesopt reads formats 1 to {FORMAT}"
        ))),
    }
}

impl State {
    /// Writes it as JSON. The file is replaced in one step, so a crash leaves the old one or the new.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_file(path.as_ref(), self)
    }

    /// Reads what [`save`](Self::save) wrote.
    ///
    /// # Errors
    /// If the file cannot be read, is damaged, or is from a newer release.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        read_file(path.as_ref())
    }
}

pub(crate) fn write_file(path: &Path, contents: &impl Serialize) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let bytes = serde_json::to_vec(contents)?;
        cfg_select! {
            // There are no files here, and the standard library says so.
            all(target_family = "wasm", target_os = "unknown") => { std::fs::write(path, bytes) }
            _ => {
                let mut file = atomic_write_file::AtomicWriteFile::open(path)?;
                std::io::Write::write_all(&mut file, &bytes)?;
                file.commit()
            }
        }
    };
    write().map_err(|source| Error::File { path: path.into(), source })
}

pub(crate) fn read_file<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let bytes = std::fs::read(path).map_err(|source| Error::File { path: path.into(), source })?;
    serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes))
        .map_err(|error| Error::Damaged { path: path.into(), source: error.into() })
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
        // Descriptors may be huge, and a fit under others is still a fair start.
        let parameter = |own: &Parameter| Parameter { descriptors: None, ..own.clone() };
        let parameters =
            Vec::from_iter(self.space().axes().iter().map(|axis| parameter(axis.parameter())));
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
            let in_order = (trial.id == id).then_some(());
            in_order
                .ok_or_else(|| Error::trial(trial.id, "it is out of order"))
                .and_then(|()| trial.readmit(&mut self.setup.problem))
                .map_err(|source| Error::Unfit { id, source: Box::new(source) })?;
            self.trials.push(trial);
        }
        self.last_told = state.last_told;
        self.tally = super::tally::Tally::of(&self.trials);
        if state.settings == self.settings() {
            self.memory = state.memory;
        }
        Ok(self)
    }
}

impl Trial {
    /// Checks a saved trial against today's problem, and gives it its coordinates and its row. A
    /// pool's space gains any category that is new.
    pub(super) fn readmit(&mut self, problem: &mut Problem) -> Result<()> {
        let is_unusable = |seen: &Observation| {
            let mut amounts = seen.sd.values().chain(&seen.cost);
            seen.values.values().any(|value| !value.is_finite())
                || amounts.any(|amount| !(0.0..f64::INFINITY).contains(amount))
        };
        if self.progress.iter().chain([&self.result]).any(is_unusable) {
            return Err(Error::trial(
                self.id,
                "it has a value that is not finite, or a negative sd or cost",
            ));
        }
        if problem.space.is_inferred() {
            problem.space = problem.space.admitting(&self.point)?;
        }
        match self.resettle(problem) {
            Ok(()) => self.compute(problem)?,
            // Nothing is learnt from these, so they need not stand in the way of a change.
            Err(_) if matches!(self.status, Status::Cancelled | Status::Retracted) => {
                self.x.clear()
            }
            Err(error) => return Err(self.with_remedy(error, problem)),
        }
        let is_lacking = |name: &str| {
            let is_excused = problem.is_formula(name) || self.result.unmeasured.contains(name);
            self.value(name).is_none() && !is_excused
        };
        let lacking = problem.objectives().iter().find(|objective| is_lacking(&objective.name));
        if let (Some(objective), Status::Complete) = (lacking, self.status) {
            return Err(Error::outcome(&objective.name, "the result has no value for it"));
        }
        self.locate(&problem.space);
        Ok(())
    }
}
