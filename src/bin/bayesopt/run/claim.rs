//! Which run is working on which trial. A trial in flight has these files in `running/`.
//!
//! | file | locked by | holds |
//! |---|---|---|
//! | `12.run` | the run that answers for the trial | nothing, or a byte to tell the keeper to stop |
//! | `12` | the keeper | its [`Report`], from the moment the program has ended |
//! | `12.steps` | | under `early_stopping`, each [`Step`] that the program has printed |
//!
//! The system lifts a lock when its process dies, so an unlocked file shows who is gone.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use bayesopt::Optimizer;
use bayesopt::store::Files;

use super::curve::{Lines, Step};
use super::verdict::Report;

/// Holds the identity of the study that the claims are for.
const STUDY: &str = "running/study";

/// A run's hold on one trial.
pub struct Claim {
    pub id: u64,
    files: Files,
    hold: File,
    /// Once there are steps, how far they have been read.
    steps: Mutex<Option<Lines>>,
}

/// Who has a pending trial. If its run has died, the claim is now ours.
pub enum Owner {
    /// No run asked for it, so a person may be working on it.
    Person,
    LiveRun,
    /// Its program is still running.
    Keeper(Claim),
    /// Its program has ended, with a report or without.
    Nobody(Claim, Option<Report>),
}

impl Claim {
    /// Claims a trial that was just asked for.
    pub fn new(files: &Files, id: u64) -> Result<Self> {
        remove(files, id)?;
        let claim = Self::take(files, id)?.context("another run has claimed a new trial")?;
        claim.open()?;
        Ok(claim)
    }

    pub fn owner(files: &Files, id: u64) -> Result<Owner> {
        if !files.work(&report_name(id)).exists() {
            return Ok(Owner::Person);
        }
        let Some(claim) = Self::take(files, id)? else { return Ok(Owner::LiveRun) };
        let file = claim.open()?;
        let is_free = try_lock(&file).with_context(|| claim.name())?;
        Ok(if is_free { Owner::Nobody(claim, read(&file)) } else { Owner::Keeper(claim) })
    }

    /// Waits until the trial has no keeper, and returns the report if there is one.
    pub fn report(&self) -> Result<Option<Report>> {
        let file = self.open()?;
        file.lock().with_context(|| self.name())?;
        Ok(read(&file))
    }

    /// The steps that the keeper has passed on since the last call.
    pub fn new_steps(&self) -> Result<Vec<Step>> {
        let mut lines = self.steps.lock().unwrap_or_else(PoisonError::into_inner);
        if lines.is_none() {
            *lines = File::open(self.files.work(&steps_name(self.id))).ok().map(Lines::new);
        }
        let Some(lines) = &mut *lines else { return Ok(Vec::new()) };
        lines.read(false, |line| serde_json::from_str(line).ok()).with_context(|| self.name())
    }

    pub fn discard_report(&self) -> Result<()> {
        self.open()?.set_len(0).with_context(|| self.name())
    }

    /// Tells the keeper to end the program. This works on a full disk too.
    pub fn call_off(&self) {
        self.hold.set_len(1).ok();
    }

    pub fn is_called_off(&self) -> bool {
        self.hold.metadata().is_ok_and(|hold| hold.len() > 0)
    }

    /// What the keeper needs for its [`Post`].
    pub fn path(&self) -> PathBuf {
        self.files.work(&report_name(self.id))
    }

    /// Gives up the claim, once its result is saved in the study.
    pub fn release(&self) -> Result<()> {
        remove(&self.files, self.id)
    }

    fn take(files: &Files, id: u64) -> Result<Option<Self>> {
        let hold = files.open_work(&hold_name(id))?;
        let claim = Self { id, files: files.clone(), hold, steps: Mutex::default() };
        if !try_lock(&claim.hold).with_context(|| claim.name())? {
            return Ok(None);
        }
        claim.hold.set_len(0).with_context(|| claim.name())?;
        Ok(Some(claim))
    }

    fn open(&self) -> Result<File> {
        Ok(self.files.open_work(&report_name(self.id))?)
    }

    fn name(&self) -> String {
        self.path().display().to_string()
    }
}

/// A keeper's side of a claim.
pub struct Post {
    file: File,
    hold: PathBuf,
}

impl Post {
    /// Takes up the post, unless the trial needs no more work. A run may die just as it starts a
    /// keeper, so the next run may have started another.
    pub fn take(path: &Path) -> io::Result<Option<Self>> {
        let file = File::options().read(true).write(true).open(path)?;
        file.lock()?;
        let post = Self { file, hold: path.with_extension("run") };
        Ok((read(&post.file).is_none() && post.is_wanted()).then_some(post))
    }

    pub fn is_wanted(&self) -> bool {
        fs::metadata(&self.hold).is_ok_and(|hold| hold.len() == 0)
    }

    /// Where to add the program's steps. Those of an earlier attempt stay, and the new ones replace
    /// them as they are read.
    pub fn steps(&self) -> io::Result<File> {
        File::options().append(true).create(true).open(self.hold.with_extension("steps"))
    }

    pub fn submit(mut self, report: &Report) -> io::Result<()> {
        // An earlier keeper may have left part of a report.
        self.file.set_len(0)?;
        self.file.rewind()?;
        self.file.write_all(&report.to_json()?)?;
        self.file.sync_data()
    }
}

/// Removes the claims of any other study, and those that a dead run left on trials that are no
/// longer pending. Their keepers then end their programs.
pub fn sweep(files: &Files, study: &str, optimizer: &Optimizer) -> Result<()> {
    let marker = files.work(STUDY);
    let is_foreign = fs::read_to_string(&marker).is_ok_and(|it| !it.is_empty() && it != study);
    let pending: HashSet<u64> = optimizer.pending().map(|trial| trial.id()).collect();
    let entries = files.work("running").read_dir().into_iter().flatten().flatten();
    let ids: HashSet<u64> =
        entries.filter_map(|entry| entry.path().file_stem()?.to_str()?.parse().ok()).collect();
    for id in ids {
        if is_foreign || (!pending.contains(&id) && Claim::take(files, id)?.is_some()) {
            remove(files, id)?;
        }
    }
    files.open_work(STUDY)?;
    fs::write(&marker, study).with_context(|| marker.display().to_string())
}

/// A report that was cut short is none.
fn read(mut file: &File) -> Option<Report> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).ok()?;
    Report::from_json(&bytes).ok()
}

fn try_lock(file: &File) -> io::Result<bool> {
    match file.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

fn remove(files: &Files, id: u64) -> Result<()> {
    files.remove_work(&hold_name(id))?;
    files.remove_work(&steps_name(id))?;
    Ok(files.remove_work(&report_name(id))?)
}

fn report_name(id: u64) -> String {
    format!("running/{id}")
}

fn steps_name(id: u64) -> String {
    format!("running/{id}.steps")
}

fn hold_name(id: u64) -> String {
    format!("running/{id}.run")
}
