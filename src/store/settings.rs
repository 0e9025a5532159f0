//! The study file.

use std::fs;
use std::path::PathBuf;

use super::files::{Files, at};
use crate::operation::Campaign;
use crate::{Error, OptimizerBuilder, Result, State, Study};

/// The study file as it was read. It is kept because a large pool takes a while to read.
#[derive(Clone)]
pub(super) struct Settings {
    pub study: Study,
    pub source: Source,
    builder: OptimizerBuilder,
}

/// What settings were read from.
#[derive(Clone)]
pub(super) struct Source {
    text: String,
    /// The files that the text names.
    paths: Vec<PathBuf>,
    /// A checksum of the text, and of the age and size of those files.
    pub checksum: u32,
}

impl Source {
    pub fn new(text: &str, files: &Files) -> Self {
        let mut study = parse(text, files).unwrap_or_default();
        let paths: Vec<_> = study.paths_mut().map(|path| path.clone()).collect();
        Self { checksum: checksum(text, &paths), text: text.into(), paths }
    }

    pub fn is_current(&self, text: &str) -> bool {
        self.text == text && self.checksum == checksum(text, &self.paths)
    }
}

impl Settings {
    pub fn new(text: &str, files: &Files) -> Result<Self> {
        let (source, study) = (Source::new(text, files), parse(text, files)?);
        Ok(Self { builder: study.builder().map_err(|error| blame(files, error))?, study, source })
    }

    /// The campaign that goes on from a state, or else starts.
    pub fn campaign(&self, state: Option<State>, files: &Files) -> Result<Campaign> {
        let builder = self.builder.clone();
        let built = match state {
            Some(state) => builder.resume(state),
            None => builder.build(),
        };
        let optimizer = built.map_err(|error| blame(files, error))?;
        Ok(Campaign { study: self.study.clone(), optimizer, replaced: Vec::new() })
    }
}

/// The text of a study file with these settings.
///
/// # Errors
/// If a setting has no form in TOML, such as a seed of 2⁶³ or more.
pub fn to_toml(study: &Study) -> Result<String> {
    toml_edit::ser::to_string_pretty(study)
        .map_err(|error| Error::invalid(format!("the study cannot be written as TOML: {error}")))
}

fn parse(text: &str, files: &Files) -> Result<Study> {
    let mut study: Study = toml_edit::de::from_str(text).map_err(|error| blame(files, error))?;
    for path in study.paths_mut() {
        *path = std::path::absolute(files.folder().join(&path)).map_err(at(files.study()))?;
    }
    Ok(study)
}

fn checksum(text: &str, paths: &[PathBuf]) -> u32 {
    let stamp = |path| fs::metadata(path).ok().map(|file| (file.modified().ok(), file.len()));
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(text.as_bytes());
    hasher.update(format!("{:?}", Vec::from_iter(paths.iter().map(stamp))).as_bytes());
    hasher.finalize()
}

fn blame(files: &Files, error: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::Settings { path: files.study().into(), source: error.into() }
}
