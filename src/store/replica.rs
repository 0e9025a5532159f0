//! A process's copy of a study, and how it is kept in step with the state and the journal.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::files::{Files, at, if_present};
use super::journal::{Journal, Record};
use super::settings::Settings;
use super::snapshot::{self, Head, Snapshot, Stamp};
use crate::operation::Campaign;
use crate::optimizer::read_file;
use crate::{Event, Result, Trial};

/// The journal may grow to this size, or to the state's if that is more. Each rewrite of the state
/// is then paid for by as many bytes of appends.
const JOURNAL_BYTES: u64 = 4 << 20;
/// A study is idle after this long without a change, or ten times what its state takes to write.
const IDLE: Duration = Duration::from_millis(500);

pub(super) struct Replica {
    pub campaign: Arc<Campaign>,
    pub head: Option<Head>,
    /// The checksum of the settings that the campaign has.
    settings: u32,
    stamp: Option<Stamp>,
    journal: Journal,
    changed: Instant,
    /// How long the state last took to read or write.
    effort: Duration,
}

impl Replica {
    /// Reads the state and the journal. This needs no lock.
    pub fn load(files: &Files, settings: &Settings) -> Result<Self> {
        loop {
            let stamp = Stamp::of(files)?;
            let loaded = Self::load_at(files, settings, stamp.clone());
            // Otherwise the journal was folded into a new state while they were read.
            if Stamp::of(files)? == stamp {
                return loaded;
            }
        }
    }

    fn load_at(files: &Files, settings: &Settings, stamp: Option<Stamp>) -> Result<Self> {
        let (start, mut journal) = (Instant::now(), Journal::default());
        // To delete the state is to start afresh, so a journal without one is not read.
        let (campaign, head) = if stamp.is_none() {
            (settings.campaign(None, files)?, None)
        } else {
            let Snapshot { store: mut head, optimizer: mut state, mut replaced } =
                read_file(&files.state())?;
            for record in follow(&mut journal, files, head.as_mut())? {
                record.events.into_iter().for_each(|event| state.replay(event));
                replaced.extend(record.replaced);
            }
            (Campaign { replaced, ..settings.campaign(Some(state), files)? }, head)
        };
        Ok(Self {
            campaign: Arc::new(campaign),
            head,
            settings: settings.source.checksum,
            stamp,
            journal,
            changed: Instant::now(),
            effort: start.elapsed(),
        })
    }

    /// The study as it is now, by way of an `old` copy under the same settings if that is possible.
    pub fn current(old: Option<Self>, files: &Files, settings: &Settings) -> Result<Self> {
        old.and_then(|old| old.caught_up(files)).map_or_else(|| Self::load(files, settings), Ok)
    }

    /// Takes up what others have appended, unless more than that has changed.
    fn caught_up(mut self, files: &Files) -> Option<Self> {
        if self.stamp.is_some() {
            for record in follow(&mut self.journal, files, self.head.as_mut()).ok()? {
                self.has_same_settings().then_some(())?;
                let campaign = Arc::make_mut(&mut self.campaign);
                record.events.into_iter().try_for_each(|it| campaign.optimizer.replay(it)).ok()?;
                campaign.replaced.extend(record.replaced);
                self.changed = Instant::now();
            }
        }
        (Stamp::of(files).ok()? == self.stamp).then_some(self)
    }

    /// Saves changes that the campaign already has. The caller holds the lock.
    pub fn save(&mut self, files: &Files, events: Vec<Event>, replaced: Vec<Trial>) -> Result<()> {
        let most = self.stamp.as_ref().map_or(0, |stamp| stamp.bytes).max(JOURNAL_BYTES);
        let may_append =
            self.has_same_settings() && !self.journal.is_torn && self.journal.bytes < most;
        let is_changed = !events.is_empty() || !replaced.is_empty();
        if is_changed {
            self.changed = Instant::now();
            self.head.iter_mut().for_each(|head| head.revision = head.revision.saturating_add(1));
        }
        match self.head.clone().filter(|_| may_append) {
            Some(Head { id, revision, .. }) if is_changed => {
                self.journal.append(files, &Record { study: id, revision, events, replaced })
            }
            Some(_) => Ok(()),
            None => self.checkpoint(files),
        }
    }

    /// Writes the whole state, and removes the journal. The caller holds the lock.
    pub fn checkpoint(&mut self, files: &Files) -> Result<()> {
        let (start, journal) = (Instant::now(), files.journal());
        if self.stamp.is_none() {
            // It belongs to a state that is gone, but may be the only record of some results.
            let moved = fs::rename(&journal, files.work("orphaned.journal"));
            if_present(moved).map_err(at(&journal))?;
            // So do the results that a run has left waiting.
            let running = files.work("running");
            if_present(fs::remove_dir_all(&running)).map_err(at(&running))?;
        }
        let head = self.head.get_or_insert_with(|| Head::new(self.settings));
        head.settings = self.settings;
        snapshot::write(files, head, &self.campaign)?;
        // The state is saved whatever happens next: records that it has are passed over.
        fs::remove_file(journal).ok();
        (self.stamp, self.journal) = (Stamp::of(files).unwrap_or(None), Journal::default());
        self.effort = start.elapsed();
        Ok(())
    }

    pub fn has_journal(&self) -> bool {
        !self.journal.is_empty()
    }

    pub fn is_idle(&self) -> bool {
        self.changed.elapsed() >= IDLE.max(10 * self.effort)
    }

    pub fn revision(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.settings, &self.head, &self.stamp).hash(&mut hasher);
        hasher.finish()
    }

    fn has_same_settings(&self) -> bool {
        self.head.as_ref().is_some_and(|head| head.settings == self.settings)
    }
}

/// The journal's next records, with `head` moved past them.
fn follow(journal: &mut Journal, files: &Files, head: Option<&mut Head>) -> Result<Vec<Record>> {
    let Some(head) = head else { return journal.read(files, "", 0) };
    let records = journal.read(files, &head.id, head.revision)?;
    head.revision += records.len() as u64;
    Ok(records)
}
