//! Where a table's records come from: text, which is read anew each time, or a workbook.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::record::Record;
use super::text;
use super::workbook::{self, Worksheet};
use crate::{Error, Result};

/// Of equally good delimiters the last is taken, since commas also occur in numbers and names.
const DELIMITERS: [u8; 4] = *b",|;\t";

#[derive(Debug)]
pub(super) struct Source {
    name: String,
    contents: Contents,
}

#[derive(Debug)]
enum Contents {
    Text(Bytes, DecodeReaderBytesBuilder),
    Workbook(Vec<Worksheet>),
}

#[derive(Debug)]
enum Bytes {
    File(PathBuf),
    Held(Vec<u8>),
}

/// One way to get records from a source.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum View {
    Delimited(u8),
    Worksheet(usize),
}

impl Bytes {
    fn open(&self) -> io::Result<Box<dyn Read + '_>> {
        Ok(match self {
            Self::File(path) => Box::new(File::open(path)?),
            Self::Held(bytes) => Box::new(bytes.as_slice()),
        })
    }

    fn first(&self, count: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open()?.take(count).read_to_end(&mut bytes).map(|_| bytes)
    }
}

impl Source {
    pub fn file(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        if path.is_file() {
            return Self::new(name, Bytes::File(path.into()));
        }
        // A pipe can be read only once.
        let bytes = std::fs::read(path).map_err(unreadable(&name))?;
        Self::held(name, bytes)
    }

    pub fn held(name: String, bytes: Vec<u8>) -> Result<Self> {
        Self::new(name, Bytes::Held(bytes))
    }

    fn new(name: String, bytes: Bytes) -> Result<Self> {
        let contents = match bytes.first(4).map_err(unreadable(&name))?.as_slice() {
            b"PK\x03\x04" => {
                let most = crate::limits::WORKBOOK_BYTES as u64;
                let packed = bytes.first(most + 1).map_err(unreadable(&name))?;
                let worksheets = workbook::read(&packed);
                let what = format!("{name} cannot be read as a workbook");
                Contents::Workbook(worksheets.map_err(|source| Error::Sheet { what, source })?)
            }
            b"\xd0\xcf\x11\xe0" => {
                return Err(Error::Table(format!(
                    "{name}: this is an old .xls workbook, or has a password; save it as plain .xlsx or CSV"
                )));
            }
            _ => {
                let decoder = bytes.open().and_then(text::decoder).map_err(unreadable(&name))?;
                Contents::Text(bytes, decoder)
            }
        };
        Ok(Self { name, contents })
    }

    /// The worksheets that are visible and not empty.
    pub fn worksheets(&self) -> &[Worksheet] {
        if let Contents::Workbook(worksheets) = &self.contents { worksheets } else { &[] }
    }

    pub fn views(&self) -> Vec<View> {
        match &self.contents {
            Contents::Text(..) => DELIMITERS.map(View::Delimited).into(),
            Contents::Workbook(worksheets) => (0..worksheets.len()).map(View::Worksheet).collect(),
        }
    }

    /// The records that are not empty.
    pub fn records(&self, view: View) -> Result<impl Iterator<Item = Result<Record>>> {
        let records: Box<dyn Iterator<Item = Result<Record>>> = match (&self.contents, view) {
            (Contents::Text(bytes, decoder), View::Delimited(delimiter)) => {
                let text = decoder.build(bytes.open().map_err(unreadable(&self.name))?);
                Box::new(text::records(text, delimiter).map(|it| it.map_err(|why| self.error(why))))
            }
            (Contents::Workbook(worksheets), View::Worksheet(index)) => {
                Box::new(worksheets[index].records.iter().cloned().map(Ok))
            }
            _ => Box::new(std::iter::empty()),
        };
        Ok(records.filter(|record| !record.as_ref().is_ok_and(|record| record.width() == 0)))
    }

    pub fn error(&self, reason: impl Display) -> Error {
        Error::Table(format!("{}: {reason}", self.name))
    }
}

fn unreadable(name: &str) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::File { path: name.into(), source }
}
