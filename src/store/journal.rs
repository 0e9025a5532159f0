//! The journal: a line for each update, made of a checksum, a space and JSON.
//!
//! It only ever grows, until it is removed whole, so it can be read without a lock.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};

use serde::{Deserialize, Serialize};

use super::files::{Files, at, create_like, if_present, sync_folder_of};
use crate::{Error, Event, Result, Trial};

/// One update, which is kept whole or not at all.
#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    /// The study's identity.
    pub study: String,
    /// How many updates the study has had, with this one.
    pub revision: u64,
    pub events: Vec<Event>,
    /// What [`Campaign::replaced`](crate::operation::Campaign::replaced) gained.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replaced: Vec<Trial>,
}

/// How much of the journal has been read.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Journal {
    pub bytes: u64,
    lines: usize,
    /// Whether part of a line follows. That update was never acknowledged.
    pub is_torn: bool,
}

impl Journal {
    /// The further records that follow `revision` of `study`.
    pub fn read(&mut self, files: &Files, study: &str, revision: u64) -> Result<Vec<Record>> {
        let path = files.journal();
        let mut rest = Vec::new();
        if let Some(mut file) = if_present(File::open(&path)).map_err(at(&path))? {
            file.seek(SeekFrom::Start(self.bytes)).map_err(at(&path))?;
            file.read_to_end(&mut rest).map_err(at(&path))?;
        }
        let mut records = Vec::new();
        self.is_torn = false;
        for line in rest.split_inclusive(|&byte| byte == b'\n') {
            let damaged = |fault: &str| Error::Damaged {
                path: path.clone(),
                source: format!(
                    "line {}, at byte {}, {fault}. To go on without the changes from there on, \
                     delete that line and those after it",
                    self.lines + 1,
                    self.bytes
                )
                .into(),
            };
            let json = match (checked(&line[..line.len() - 1]), line.ends_with(b"\n")) {
                (Some(json), true) => json,
                (None, false) => {
                    self.is_torn = true;
                    break;
                }
                _ => return Err(damaged("is damaged")),
            };
            let record: Record = serde_json::from_slice(json)
                .map_err(|error| damaged(&format!("cannot be read by this release ({error})")))?;
            let is_next = record.revision.checked_sub(revision) == Some(records.len() as u64 + 1);
            // A crash may have come between writing the state and removing the journal.
            let is_in_state = record.revision <= revision && records.is_empty();
            if record.study != study || !(is_next || is_in_state) {
                let state = files.state();
                return Err(damaged(&format!("does not follow from {}", state.display())));
            }
            records.extend(is_next.then_some(record));
            self.pass(line);
        }
        Ok(records)
    }

    /// Returns once the record is on the disk.
    pub fn append(&mut self, files: &Files, record: &Record) -> Result<()> {
        let path = files.journal();
        let mut write = || -> io::Result<()> {
            let json = serde_json::to_vec(record)?;
            let line = [checksum(&json).as_bytes(), &json, b"\n"].concat();
            let mut file = match if_present(File::options().append(true).open(&path))? {
                Some(file) => file,
                None => {
                    let state = fs::metadata(files.state())?;
                    let model = Some(&state).filter(|state| !state.permissions().readonly());
                    create_like(&path, model).inspect(|_| sync_folder_of(&path))?
                }
            };
            file.write_all(&line)?;
            file.sync_data()?;
            self.pass(&line);
            Ok(())
        };
        write().map_err(at(&path))
    }

    pub fn is_empty(&self) -> bool {
        self.bytes == 0 && !self.is_torn
    }

    fn pass(&mut self, line: &[u8]) {
        self.bytes += line.len() as u64;
        self.lines += 1;
    }
}

fn checksum(json: &[u8]) -> String {
    format!("{:08x} ", crc32fast::hash(json))
}

/// The JSON of a line, if it has the checksum that the line gives.
fn checked(line: &[u8]) -> Option<&[u8]> {
    let (given, json) = line.split_at_checked(9)?;
    (!json.is_empty() && given == checksum(json).as_bytes()).then_some(json)
}
