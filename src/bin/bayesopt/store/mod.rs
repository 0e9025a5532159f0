//! A study on disk: its TOML file, and its state beside it, shared by any number of processes.

mod files;
mod saved;

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Context, Result};
use bayesopt::{OptimizerBuilder, Study};

pub use bayesopt::operation::{Campaign, Entry};
pub use files::{Files, open_lock, remove_if_present, replace};
pub use saved::to_json;

/// Reads and changes one study. Every call sees the latest files, whoever wrote them.
pub struct Store {
    files: Files,
    settings: Option<Settings>,
    /// The campaign under `settings`, and the bytes of the state file that it stands for.
    loaded: Option<(Arc<Campaign>, Option<Vec<u8>>)>,
}

/// The study file as it was last read. It is kept because a large pool takes a while to read.
struct Settings {
    text: String,
    study: Study,
    pool_stamp: Option<(SystemTime, u64)>,
    builder: OptimizerBuilder,
}

impl Store {
    pub fn new(study: &Path) -> Self {
        Self { files: Files::new(study), settings: None, loaded: None }
    }

    pub fn files(&self) -> &Files {
        &self.files
    }

    /// The study as it stands. This takes no lock, since the state file is only ever replaced whole.
    pub fn read(&mut self) -> Result<Arc<Campaign>> {
        let text = self.files.study_text()?;
        let settings = match self.settings.take() {
            Some(old) if old.text == text && old.pool_stamp == pool_stamp(&old.study) => old,
            _ => {
                self.loaded = None;
                Settings::parse(text, &self.files)?
            }
        };
        let settings = self.settings.insert(settings);
        let state = self.files.state_bytes()?;
        let campaign = match self.loaded.take() {
            Some((campaign, bytes)) if bytes == state => campaign,
            _ => Arc::new(settings.resume(state.as_deref(), &self.files)?),
        };
        self.loaded = Some((campaign.clone(), state));
        Ok(campaign)
    }

    /// Applies `change` while no other process can, and saves the result. An error changes nothing.
    pub fn update<T>(&mut self, change: impl FnOnce(&mut Campaign) -> Result<T>) -> Result<T> {
        let _lock = self.files.lock()?;
        let campaign = self.read()?;
        let before = self.loaded.take().and_then(|(_, bytes)| bytes);
        let mut campaign = Arc::unwrap_or_clone(campaign);
        let answer = change(&mut campaign)?;
        let after = to_json(&campaign)?;
        if before.as_ref() != Some(&after) {
            replace(&self.files.state(), &after)?;
        }
        self.loaded = Some((Arc::new(campaign), Some(after)));
        Ok(answer)
    }

    /// Rewrites the study file, unless the new one is faulty or the results cannot survive it.
    pub fn edit(&mut self, rewrite: impl FnOnce(&str) -> Result<String>) -> Result<()> {
        let _lock = self.files.lock()?;
        let settings = Settings::parse(rewrite(&self.files.study_text()?)?, &self.files)?;
        settings.resume(self.files.state_bytes()?.as_deref(), &self.files)?;
        replace(self.files.study(), settings.text.as_bytes())?;
        (self.settings, self.loaded) = (Some(settings), None);
        Ok(())
    }

    /// Writes a new study file, with the results that `fill` tells it. A fault leaves no file.
    pub fn create(
        &self,
        text: String,
        fill: impl FnOnce(&mut Campaign) -> Result<()>,
    ) -> Result<()> {
        for path in [self.files.study(), &self.files.state()] {
            anyhow::ensure!(!path.exists(), "{} already exists", path.display());
        }
        let settings = Settings::parse(text, &self.files)?;
        let mut campaign = settings.resume(None, &self.files)?;
        fill(&mut campaign)?;
        replace(&self.files.state(), &to_json(&campaign)?)?;
        replace(self.files.study(), settings.text.as_bytes())
    }

    /// A number that differs whenever what was last read or saved does.
    pub fn revision(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.settings.as_ref().map(|read| (&read.text, read.pool_stamp)).hash(&mut hasher);
        self.loaded.as_ref().map(|(_, bytes)| bytes).hash(&mut hasher);
        hasher.finish()
    }
}

impl Settings {
    fn parse(text: String, files: &Files) -> Result<Self> {
        let name = || files.study().display().to_string();
        let mut study: Study = toml_edit::de::from_str(&text).with_context(name)?;
        if let Some(pool) = &mut study.pool {
            pool.path = std::path::absolute(files.folder().join(&pool.path))?;
        }
        let pool_stamp = pool_stamp(&study);
        let builder = study.builder().with_context(name)?;
        Ok(Self { text, study, pool_stamp, builder })
    }

    fn resume(&self, state: Option<&[u8]>, files: &Files) -> Result<Campaign> {
        let (study, builder) = (self.study.clone(), self.builder.clone());
        match state {
            None => builder
                .build()
                .map(|optimizer| Campaign { study, optimizer, replaced: Vec::new() })
                .context(files.study().display().to_string()),
            Some(bytes) => saved::from_json(study, builder, bytes).with_context(|| {
                format!("{} cannot go on from {}", files.study().display(), files.state().display())
            }),
        }
    }
}

fn pool_stamp(study: &Study) -> Option<(SystemTime, u64)> {
    let metadata = fs::metadata(&study.pool.as_ref()?.path).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
