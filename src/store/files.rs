//! Where a study's files are, and how they are locked and replaced.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// More links in a row than this are taken for a loop.
const LINKS: usize = 40;

/// The files of `NAME.toml`: its state, its journal, and a work folder for all that is not a result.
///
/// ```
/// let files = bayesopt::store::Files::new("screen.toml");
/// assert_eq!(files.state(), std::path::Path::new("screen.state.json"));
/// ```
#[derive(Clone, Debug)]
pub struct Files {
    study: PathBuf,
}

impl Files {
    /// The files that go with this study file.
    pub fn new(study: impl Into<PathBuf>) -> Self {
        Self { study: study.into() }
    }

    /// The study file.
    pub fn study(&self) -> &Path {
        &self.study
    }

    /// The folder that holds them all.
    pub fn folder(&self) -> &Path {
        folder_of(&self.study)
    }

    /// The state: a [`SavedStudy`](crate::SavedStudy).
    pub fn state(&self) -> PathBuf {
        self.study.with_extension("state.json")
    }

    /// The changes that the state does not have yet. There is no such file when it has them all.
    pub fn journal(&self) -> PathBuf {
        self.study.with_extension("journal")
    }

    /// A file or folder in the work folder.
    pub fn work(&self, name: &str) -> PathBuf {
        self.study.with_extension("work").join(name)
    }

    /// The text of the study file.
    ///
    /// # Errors
    /// If it cannot be read.
    pub fn study_text(&self) -> Result<String> {
        fs::read_to_string(&self.study).map_err(at(&self.study))
    }

    /// Opens a file in the work folder, to read, write or lock. It is made if need be.
    ///
    /// # Errors
    /// If it cannot be made, or the study's folder is gone.
    pub fn open_work(&self, name: &str) -> Result<File> {
        let path = self.work(name);
        let open =
            || File::options().read(true).write(true).create(true).truncate(false).open(&path);
        let opened = open().or_else(|_| {
            fs::metadata(self.folder())?;
            fs::create_dir_all(folder_of(&path))?;
            open()
        });
        opened.map_err(at(&path))
    }

    /// Removes a file from the work folder, if it is there.
    ///
    /// # Errors
    /// If it stays.
    pub fn remove_work(&self, name: &str) -> Result<()> {
        let path = self.work(name);
        if_present(fs::remove_file(&path)).map(drop).map_err(at(&path))
    }

    /// Waits for the sole right to change the study, which lasts until the file is dropped. The
    /// system lifts a lock when its process dies, so none is ever stale.
    pub(super) fn lock(&self) -> Result<File> {
        let file = self.open_work("lock")?;
        file.lock().map_err(at(&self.work("lock")))?;
        Ok(file)
    }

    /// The same right, if it can be had at once.
    pub(super) fn try_lock(&self) -> Option<File> {
        self.open_work("lock").ok().filter(|file| file.try_lock().is_ok())
    }
}

/// Writes a file in one step, so that a crash leaves the old contents or the new. A link stays a
/// link, and the file keeps its permissions.
///
/// The draft has a fixed name, so that crashes cannot pile drafts up. The caller holds the lock.
pub(super) fn replace(path: &Path, contents: &[u8]) -> Result<()> {
    let follow = |link: &PathBuf| Some(folder_of(link).join(fs::read_link(link).ok()?));
    let target = std::iter::successors(Some(path.to_owned()), follow).take(LINKS).last();
    let target = target.unwrap_or_default();
    let draft = target.with_added_extension("draft");
    let write = || {
        let old = if_present(fs::metadata(&target))?;
        if_present(fs::remove_file(&draft))?;
        let mut file = create_like(&draft, old.as_ref())?;
        file.write_all(contents)?;
        file.sync_all()?;
        fs::rename(&draft, &target)?;
        sync_folder_of(&target);
        Ok(())
    };
    write().map_err(at(path)).inspect_err(|_| drop(fs::remove_file(&draft)))
}

/// Makes a file that the same people can use as `model`.
pub(super) fn create_like(path: &Path, model: Option<&Metadata>) -> io::Result<File> {
    let file = File::create_new(path)?;
    // Some file systems have no owners or permissions, and only root may give a file away.
    if let Some(model) = model {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            fchown(&file, None, Some(model.gid())).ok();
            fchown(&file, Some(model.uid()), None).ok();
        }
        file.set_permissions(model.permissions()).ok();
    }
    Ok(file)
}

/// Makes a file's new name outlast a power cut, where the system has a way to.
pub(super) fn sync_folder_of(path: &Path) {
    File::open(folder_of(path)).and_then(|folder| folder.sync_all()).ok();
}

pub(super) fn if_present<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// Names the file in an error.
pub(super) fn at(path: &Path) -> impl Fn(io::Error) -> Error {
    move |source| Error::File { path: path.into(), source }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.is_empty()).unwrap_or(Path::new("."))
}
