//! A study in a folder, shared by any number of processes. It needs the `store` feature.
//!
//! The settings are in `NAME.toml`, and the trials in `NAME.state.json`. A change is appended to
//! `NAME.journal`, at a cost that does not grow with the study, and is on the disk when its call
//! returns. A *checkpoint* folds the journal into the state.

mod files;
mod journal;
mod replica;
mod settings;
mod snapshot;

use std::path::PathBuf;
use std::sync::Arc;
use std::{fmt, fs, io};

use crate::operation::{Answer, Campaign, Request};
use crate::{Error, Result};
pub use files::Files;
use files::{at, replace};
use replica::Replica;
pub use settings::to_toml;
use settings::{Settings, Source};

/// Reads and changes one study. Every call sees the latest files, whoever wrote them. Dropping it
/// makes a [checkpoint](Self::checkpoint).
///
/// ```
/// use bayesopt::store::Store;
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("study.toml");
/// std::fs::write(&path, r#"
///     parameters = [{ name = "x", type = "real", low = 0, high = 1 }]
///     objectives = [{ name = "y", goal = "minimize" }]
/// "#)?;
/// let mut store = Store::new(&path);
/// let trial = store.update(|campaign| campaign.optimizer.ask())?;
/// store.update(|campaign| campaign.optimizer.tell(trial.id(), 0.3))?;
/// assert_eq!(Store::new(&path).read()?.finished(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Store {
    files: Files,
    settings: Option<Settings>,
    /// The study under `settings`.
    replica: Option<Replica>,
    keeps_good_settings: bool,
    /// The study file that is being ignored, if it could be read, and why.
    rejected: Option<(Option<Source>, Error)>,
    has_written: bool,
}

impl Store {
    /// The store of this study file. Nothing is read yet.
    pub fn new(study: impl Into<PathBuf>) -> Self {
        Self {
            files: Files::new(study),
            settings: None,
            replica: None,
            keeps_good_settings: false,
            rejected: None,
            has_written: false,
        }
    }

    /// Goes on under the last good settings while the study file is faulty, instead of failing.
    /// This suits long work, during which someone may edit the file.
    #[must_use]
    pub fn keeping_good_settings(mut self) -> Self {
        self.keeps_good_settings = true;
        self
    }

    /// What is wrong with the study file, while [the last good settings](Self::keeping_good_settings)
    /// stand in for it.
    pub fn settings_fault(&self) -> Option<&Error> {
        self.rejected.as_ref().map(|(_, fault)| fault)
    }

    /// Where its files are.
    pub fn files(&self) -> &Files {
        &self.files
    }

    /// The study as it stands. This waits for nobody. Drop the answer before the next change, or
    /// that change has to copy the study.
    ///
    /// # Errors
    /// If a file cannot be read or is damaged, or the trials do not fit the settings.
    pub fn read(&mut self) -> Result<Arc<Campaign>> {
        Ok(self.refresh()?.campaign.clone())
    }

    /// Applies `change` while no other process can, and saves all that it did or nothing.
    ///
    /// # Errors
    /// That of `change`, or as for [`read`](Self::read), or if the change cannot be written. A
    /// change to the settings is refused: that is for [`edit`](Self::edit).
    pub fn update<T, E: From<Error>>(
        &mut self,
        change: impl FnOnce(&mut Campaign) -> Result<T, E>,
    ) -> Result<T, E> {
        let _lock = self.lock()?;
        // It is put back only if it matches the files, so a panic cannot leave half a change.
        let mut replica = self.take_current()?;
        let campaign = Arc::make_mut(&mut replica.campaign);
        let known = campaign.replaced.len();
        campaign.optimizer.record_events();
        let outcome = change(campaign);
        let is_same_study = campaign.optimizer.is_recording()
            && self.settings.as_ref().is_some_and(|settings| settings.study == campaign.study);
        let events = campaign.optimizer.take_events();
        let replaced = campaign.replaced.get(known..).unwrap_or_default().to_vec();
        match outcome {
            Ok(_) if is_same_study => {
                replica.save(&self.files, events, replaced)?;
                self.has_written = true;
            }
            Ok(_) => {
                let study = self.files.study().display();
                return Err(Error::invalid(format!("to change the settings, edit {study}")).into());
            }
            Err(_) if is_same_study && events.is_empty() && replaced.is_empty() => {}
            Err(_) => return outcome,
        }
        self.replica = Some(replica);
        outcome
    }

    /// Carries out a request. One that changes nothing waits for nobody.
    ///
    /// # Errors
    /// As for [`Campaign::perform`] and [`update`](Self::update).
    pub fn perform(&mut self, request: Request) -> Result<Answer> {
        if request.is_question() {
            self.read()?.read(request)
        } else {
            self.update(|campaign| campaign.perform(request))
        }
    }

    /// Rewrites the text of the study file.
    ///
    /// # Errors
    /// That of `rewrite`, or if the new settings are faulty or the trials cannot survive them.
    pub fn edit<E: From<Error>>(
        &mut self,
        rewrite: impl FnOnce(&str) -> Result<String, E>,
    ) -> Result<(), E> {
        let _lock = self.lock()?;
        let text = rewrite(&self.files.study_text()?)?;
        let (settings, mut replica) = load(&text, &self.files)?;
        replace(self.files.study(), text.as_bytes())?;
        // The edit stands either way, and the next change tries this again.
        self.replica = replica.checkpoint(&self.files).is_ok().then_some(replica);
        self.settings = Some(settings);
        Ok(())
    }

    /// Writes a new study file (see [`to_toml`]), with the results that `fill` tells it.
    ///
    /// # Errors
    /// That of `fill`, or if the study exists or its settings are faulty. No file is then made.
    pub fn create<E: From<Error>>(
        &self,
        text: &str,
        fill: impl FnOnce(&mut Campaign) -> Result<(), E>,
    ) -> Result<(), E> {
        let files = &self.files;
        let require_none = || {
            let taken = [files.study().into(), files.state()].into_iter().find(|it| it.exists());
            taken.map_or(Ok(()), |path: PathBuf| {
                Err(at(&path)(io::Error::new(io::ErrorKind::AlreadyExists, "it already exists")))
            })
        };
        require_none()?;
        let (_, mut replica) = load(text, files)?;
        fill(Arc::make_mut(&mut replica.campaign))?;
        let _lock = files.lock()?;
        require_none()?;
        replica.checkpoint(files)?;
        let written = replace(files.study(), text.as_bytes());
        Ok(written.inspect_err(|_| drop(fs::remove_file(files.state())))?)
    }

    /// Brings the state file up to date, for whatever reads or copies that file alone.
    ///
    /// # Errors
    /// As for [`read`](Self::read), or if the state cannot be written. The journal then stays.
    pub fn checkpoint(&mut self) -> Result<()> {
        let _lock = self.lock()?;
        self.fold_journal()
    }

    /// Makes a checkpoint if nothing has changed for a while, and nobody is busy with the study.
    /// A process that lives long calls this now and then.
    ///
    /// # Errors
    /// As for [`checkpoint`](Self::checkpoint).
    pub fn checkpoint_if_idle(&mut self) -> Result<()> {
        let replica = self.refresh()?;
        let is_due = replica.has_journal() && replica.is_idle();
        is_due.then(|| self.files.try_lock()).flatten().map_or(Ok(()), |_lock| self.fold_journal())
    }

    /// A number that differs whenever what was last read or saved does.
    pub fn revision(&self) -> u64 {
        self.replica.as_ref().map_or(0, Replica::revision)
    }

    /// What tells the study that was last read or saved from any other that has had these files.
    /// It has none until its first update.
    pub fn identity(&self) -> Option<&str> {
        Some(&self.replica.as_ref()?.head.as_ref()?.id)
    }

    fn lock(&self) -> Result<fs::File> {
        if self.settings.is_none() {
            // A mistyped name should leave no work folder behind.
            self.files.study_text()?;
        }
        self.files.lock()
    }

    fn fold_journal(&mut self) -> Result<()> {
        let mut replica = self.take_current()?;
        if replica.has_journal() {
            replica.checkpoint(&self.files)?;
        }
        self.replica = Some(replica);
        Ok(())
    }

    fn refresh(&mut self) -> Result<&Replica> {
        let replica = self.take_current()?;
        Ok(self.replica.insert(replica))
    }

    /// The study as the files have it now.
    fn take_current(&mut self) -> Result<Replica> {
        let (files, text) = (&self.files, self.files.study_text());
        let is_current = |source: &Source| text.as_ref().is_ok_and(|text| source.is_current(text));
        let rejected = self.rejected.take().filter(|(it, _)| it.as_ref().is_some_and(is_current));
        if let Some(settings) = self.settings.as_ref().filter(|it| is_current(&it.source)) {
            return Replica::current(self.replica.take(), files, settings);
        }
        let (source, fault) = match (rejected, text) {
            (Some(rejected), _) => rejected,
            (None, Err(fault)) => (None, fault),
            (None, Ok(text)) => match load(&text, files) {
                Ok((settings, replica)) => {
                    (self.settings, self.replica) = (Some(settings), None);
                    return Ok(replica);
                }
                Err(fault) => (Some(Source::new(&text, files)), fault),
            },
        };
        let Some(good) = self.settings.as_ref().filter(|_| self.keeps_good_settings) else {
            return Err(fault);
        };
        self.rejected = Some((source, fault));
        Replica::current(self.replica.take(), files, good)
    }
}

/// The study under the settings in `text`.
fn load(text: &str, files: &Files) -> Result<(Settings, Replica)> {
    let settings = Settings::new(text, files)?;
    Replica::load(files, &settings).map(|replica| (settings, replica))
}

impl Drop for Store {
    /// A mere reader tidies up too, as after a crash, but does not wait to. If this fails, the
    /// journal still has every change.
    fn drop(&mut self) {
        if self.settings.is_some() && self.files.journal().exists() {
            let lock = if self.has_written { self.lock().ok() } else { self.files.try_lock() };
            lock.and_then(|_lock| self.fold_journal().ok());
        }
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Store").field("files", &self.files).finish_non_exhaustive()
    }
}
