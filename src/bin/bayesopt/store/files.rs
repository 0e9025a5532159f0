//! Where a study's files are, and how they are locked and replaced.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use atomic_write_file::AtomicWriteFile;

/// The files of `NAME.toml`: `NAME.state.json`, and the folder `NAME.work` for all that is not a result.
#[derive(Clone)]
pub struct Files {
    study: PathBuf,
}

impl Files {
    pub fn new(study: &Path) -> Self {
        Self { study: study.into() }
    }

    pub fn study(&self) -> &Path {
        &self.study
    }

    /// The folder that holds them all.
    pub fn folder(&self) -> &Path {
        self.study.parent().unwrap_or(Path::new(""))
    }

    pub fn state(&self) -> PathBuf {
        self.study.with_extension("state.json")
    }

    /// A file or folder in the work folder.
    pub fn work(&self, name: &str) -> PathBuf {
        self.study.with_extension("work").join(name)
    }

    pub fn study_text(&self) -> Result<String> {
        fs::read_to_string(&self.study).with_context(|| self.study.display().to_string())
    }

    pub(super) fn state_bytes(&self) -> Result<Option<Vec<u8>>> {
        if_present(fs::read(self.state())).with_context(|| self.state().display().to_string())
    }

    /// Waits for the sole right to change the study, which lasts until the file is dropped.
    pub fn lock(&self) -> Result<File> {
        // A mistyped name should leave no work folder behind.
        fs::metadata(&self.study).with_context(|| self.study.display().to_string())?;
        let path = self.work("lock");
        let file = open_lock(&path)?;
        file.lock().with_context(|| format!("{} cannot be locked", path.display()))?;
        Ok(file)
    }
}

/// Opens a file to lock, making it and its folder if need be. The system lifts a lock when its
/// process dies, so none is ever stale.
pub fn open_lock(path: &Path) -> Result<File> {
    let open = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        File::options().read(true).write(true).create(true).truncate(false).open(path)
    };
    open().with_context(|| path.display().to_string())
}

/// Writes a file in one step, so that a crash leaves the old contents or the new.
pub fn replace(path: &Path, contents: &[u8]) -> Result<()> {
    let write = || {
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all(contents)?;
        file.commit()
    };
    write().with_context(|| format!("{} cannot be written", path.display()))
}

pub fn remove_if_present(path: &Path) -> Result<()> {
    if_present(fs::remove_file(path)).map(drop).with_context(|| path.display().to_string())
}

fn if_present<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
