//! The state file: a [`SavedStudy`](crate::SavedStudy) with two more fields.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::Read;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::files::{Files, at, if_present, replace};
use crate::operation::Campaign;
use crate::{Result, State, Study, Trial};

/// Enough of the file's start to hold its [`Head`].
const HEAD_BYTES: u64 = 128;

/// What ties a state to its journal.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub(super) struct Head {
    /// Tells this study from any other that has had the same files.
    pub id: String,
    /// How many updates it has had.
    pub revision: u64,
    /// The checksum of the settings under which the state, and all of the journal, were written.
    pub settings: u32,
}

impl Head {
    pub fn new(settings: u32) -> Self {
        let id = format!("{:016x}", RandomState::new().hash_one(SystemTime::now()));
        Self { id, revision: 0, settings }
    }
}

/// The file as it is read. The settings come from the study file, so the saved ones are passed over.
#[derive(Deserialize)]
pub(super) struct Snapshot {
    /// A study that was saved by other means has none.
    pub store: Option<Head>,
    pub optimizer: State,
    #[serde(default)]
    pub replaced: Vec<Trial>,
}

/// Differs whenever the file does. A file's time alone is too coarse for that.
#[derive(Clone, Debug, Hash, PartialEq)]
pub(super) struct Stamp {
    pub bytes: u64,
    modified: Option<SystemTime>,
    head: Vec<u8>,
}

impl Stamp {
    pub fn of(files: &Files) -> Result<Option<Self>> {
        let path = files.state();
        let stamp = File::open(&path).and_then(|file| {
            let (metadata, mut head) = (file.metadata()?, Vec::new());
            file.take(HEAD_BYTES).read_to_end(&mut head)?;
            Ok(Self { bytes: metadata.len(), modified: metadata.modified().ok(), head })
        });
        if_present(stamp).map_err(at(&path))
    }
}

pub(super) fn write(files: &Files, head: &Head, campaign: &Campaign) -> Result<()> {
    #[derive(Serialize)]
    struct Written<'a> {
        store: &'a Head,
        optimizer: State,
        study: &'a Study,
        replaced: &'a [Trial],
    }

    let (Campaign { study, optimizer, replaced }, path) = (campaign, files.state());
    let written = Written { store: head, optimizer: optimizer.state(), study, replaced };
    replace(&path, &serde_json::to_vec(&written).map_err(|error| at(&path)(error.into()))?)
}
