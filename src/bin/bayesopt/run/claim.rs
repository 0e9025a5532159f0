//! Which run is working on which trial.
//!
//! A run locks a file for each trial in flight, so an unlocked one means that its run has died. The
//! verdict is written there the moment it is known, so that a kill before the next save loses nothing.

use std::fs::{File, TryLockError};
use std::io::{Read, Seek, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use bayesopt::store::Files;
use bayesopt::{Optimizer, Trial};

use super::verdict::Verdict;

const FOLDER: &str = "running";

pub struct Claim {
    pub trial: Trial,
    file: File,
    path: PathBuf,
}

/// Who has a pending trial.
pub enum Owner {
    /// No run asked for it, so a person may be working on it.
    Person,
    LiveRun,
    /// Its run died, and the trial is now ours.
    DeadRun(Claim),
}

impl Claim {
    /// Claims a trial that was just asked for.
    pub fn new(files: &Files, trial: Trial) -> Result<Self> {
        let path = path(files, &trial);
        files.remove_work(&name(&trial))?;
        let file = files.open_work(&name(&trial))?;
        file.lock()?;
        Ok(Self { trial, file, path })
    }

    pub fn owner(files: &Files, trial: &Trial) -> Result<Owner> {
        let path = path(files, trial);
        if !path.exists() {
            return Ok(Owner::Person);
        }
        let file = files.open_work(&name(trial))?;
        match file.try_lock() {
            Ok(()) => Ok(Owner::DeadRun(Self { trial: trial.clone(), file, path })),
            Err(TryLockError::WouldBlock) => Ok(Owner::LiveRun),
            Err(TryLockError::Error(error)) => Err(error).context(path.display().to_string()),
        }
    }

    /// The verdict that was noted, unless there is none or it was cut short.
    pub fn noted(&mut self) -> Option<Verdict> {
        let mut bytes = Vec::new();
        self.file.read_to_end(&mut bytes).ok()?;
        serde_json::from_slice(&bytes).ok()
    }

    pub fn note(&mut self, verdict: &Verdict) -> Result<()> {
        self.file.set_len(0)?;
        self.file.rewind()?;
        Ok(self.file.write_all(&serde_json::to_vec(verdict)?)?)
    }

    /// Gives up the claim, once its verdict is saved in the study.
    pub fn release(self) -> Result<()> {
        Ok(std::fs::remove_file(&self.path)?)
    }
}

/// Removes the claims that a kill left behind on trials that are no longer pending.
pub fn sweep(files: &Files, optimizer: &Optimizer) -> Result<()> {
    let pending: Vec<_> = optimizer.pending().map(|trial| path(files, trial)).collect();
    let claims = files.work(FOLDER).read_dir().into_iter().flatten().flatten();
    let mut stale = claims.map(|entry| entry.path()).filter(|path| !pending.contains(path));
    Ok(stale.try_for_each(std::fs::remove_file)?)
}

fn path(files: &Files, trial: &Trial) -> PathBuf {
    files.work(&name(trial))
}

fn name(trial: &Trial) -> String {
    format!("{FOLDER}/{}", trial.id())
}
