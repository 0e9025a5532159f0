//! From bytes to records.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use csv::{ErrorKind, ReaderBuilder, StringRecord};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Error, Result};

/// The bytes of a table, which can be read any number of times.
#[derive(Debug)]
pub(super) enum Source {
    File(PathBuf),
    Bytes { name: String, bytes: Vec<u8> },
}

/// One row of cells.
#[derive(Debug)]
pub(super) struct Record {
    cells: StringRecord,
    /// The line on which it starts, counted from 1.
    pub line: u64,
}

impl Record {
    /// A cell without the spaces around it. A short row ends in empty cells.
    pub fn cell(&self, index: usize) -> &str {
        self.cells.get(index).unwrap_or_default().trim()
    }

    /// The positions of the cells that are not empty.
    pub fn filled(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.cells.len()).filter(|&index| !self.cell(index).is_empty())
    }

    /// The number of cells, up to the last that is not empty.
    pub fn width(&self) -> usize {
        self.filled().next_back().map_or(0, |last| last + 1)
    }

    /// The number of cells, empty or not.
    pub fn len(&self) -> usize {
        self.cells.len()
    }
}

impl Source {
    pub fn file(path: &Path) -> Result<Self> {
        if path.is_file() {
            return Ok(Self::File(path.into()));
        }
        // A pipe can be read only once.
        let bytes =
            std::fs::read(path).map_err(|source| Error::File { path: path.into(), source })?;
        Ok(Self::Bytes { name: path.display().to_string(), bytes })
    }

    /// The records that are not empty.
    pub fn records(&self, delimiter: u8) -> Result<impl Iterator<Item = Result<Record>>> {
        let bytes: Box<dyn Read> = match self {
            Self::File(path) => Box::new(
                File::open(path).map_err(|source| Error::File { path: path.clone(), source })?,
            ),
            Self::Bytes { bytes, .. } => Box::new(bytes.as_slice()),
        };
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        let reader = ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(text);
        let records = reader.into_records().map(|cells| match cells {
            Ok(cells) => {
                Ok(Record { line: cells.position().map_or(0, csv::Position::line), cells })
            }
            Err(error) => Err(match error.kind() {
                ErrorKind::Utf8 { pos: Some(at), .. } => self.error(format!(
                    "line {} is not UTF-8 text; save the file as CSV UTF-8",
                    at.line()
                )),
                _ => self.error(error),
            }),
        });
        Ok(records.filter(|record| !record.as_ref().is_ok_and(|record| record.width() == 0)))
    }

    pub fn error(&self, reason: impl Display) -> Error {
        Error::Table(match self {
            Self::File(path) => format!("{}: {reason}", path.display()),
            Self::Bytes { name, .. } => format!("{name}: {reason}"),
        })
    }
}
