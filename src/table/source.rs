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
        let text = LineFeeds { inner: text.chain(&b"\n"[..]), after_return: false };
        let mut reader = ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(text);
        let mut cells = StringRecord::new();
        let records = std::iter::from_fn(move || {
            let read = reader.read_record(&mut cells);
            // A record's own position is that of any empty lines before it, so count back from its end.
            // Only a quote that is never closed takes in the last line feed.
            let (text, end) = (cells.as_slice(), reader.position().line());
            let spanned = text.matches('\n').count() + usize::from(!text.ends_with('\n'));
            let line = end.saturating_sub(spanned as u64);
            match read {
                Ok(found) => found.then(|| Ok(Record { line, cells: cells.clone() })),
                Err(error) if matches!(error.kind(), ErrorKind::Utf8 { .. }) => Some(Err(self
                    .error(format!("line {line} is not UTF-8 text; save the file as CSV UTF-8")))),
                Err(error) => Some(Err(self.error(error))),
            }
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

/// Ends every line with a line feed alone, which is all that the CSV reader counts.
struct LineFeeds<R> {
    inner: R,
    after_return: bool,
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        loop {
            let (count, mut kept) = (self.inner.read(buffer)?, 0);
            for at in 0..count {
                let byte = buffer[at];
                buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += usize::from(!(self.after_return && byte == b'\n'));
                self.after_return = byte == b'\r';
            }
            if kept > 0 || count == 0 {
                return Ok(kept);
            }
        }
    }
}
