//! CSV files as people save them: pools, past results and sheets of points.
//!
//! Commas, semicolons, tabs, decimal commas, a byte-order mark, a title above the header, empty rows
//! and stray spaces are all understood. Columns are found by name, in any letter case. Whatever is
//! ambiguous is an error that names its line and column.
//!
//! ```
//! use bayesopt::table::Table;
//!
//! let table = Table::from_bytes("results", "Run 7\nTime;Yield\n1,5;80\n".into())?;
//! for row in table.rows()? {
//!     assert_eq!(row?.number("time")?, Some(1.5));
//! }
//! # Ok::<(), bayesopt::Error>(())
//! ```

mod layout;
mod number;
mod pool;
mod row;
mod source;

use std::fmt::Display;
use std::path::Path;
use std::sync::OnceLock;

pub use row::Row;

use crate::{Error, Result};
use layout::Layout;
use number::Marks;
use source::Source;

/// A CSV file with a header. Its rows are read as they are needed, so it may be very large.
#[derive(Debug)]
pub struct Table {
    source: Source,
    layout: Layout,
    /// Surveyed only if some number needs it.
    marks: OnceLock<Marks>,
}

impl Table {
    /// The table in a file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(Source::file(path.as_ref())?)
    }

    /// The table in a file's contents. Errors call it `name`.
    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Result<Self> {
        Self::new(Source::Bytes { name: name.into(), bytes })
    }

    fn new(source: Source) -> Result<Self> {
        Ok(Self { layout: Layout::of(&source)?, source, marks: OnceLock::new() })
    }

    /// The names in the header.
    pub fn columns(&self) -> &[String] {
        &self.layout.names
    }

    /// Whether there is a column of this name, in any letter case.
    pub fn has(&self, name: &str) -> bool {
        self.columns().iter().any(|known| is_same_name(known, name))
    }

    /// The rows below the header, without the empty ones.
    pub fn rows(&self) -> Result<impl Iterator<Item = Result<Row<'_>>>> {
        let records = self.source.records(self.layout.delimiter)?.skip(self.layout.title_rows + 1);
        // Files that were joined end to end repeat their header.
        let records =
            records.filter(|record| !record.as_ref().is_ok_and(|it| self.layout.is_header(it)));
        Ok(records.map(|record| Row::new(self, record?)))
    }

    /// The index among [`columns`](Self::columns) of the one with this name.
    pub(crate) fn column(&self, name: &str) -> Result<usize> {
        find_name(self.columns().iter().map(String::as_str), name).ok_or_else(|| {
            let fault = if self.has(name) { "more than one" } else { "no" };
            let known = self.columns().join("`, `");
            self.error(format!("there is {fault} column `{name}`; the columns are `{known}`"))
        })
    }

    fn error(&self, reason: impl Display) -> Error {
        self.source.error(reason)
    }
}

fn is_same_name(a: &str, b: &str) -> bool {
    a == b || folded_words(a).eq(folded_words(b))
}

/// A name without its letter case and spacing.
fn folded_words(name: &str) -> impl Iterator<Item = String> {
    name.split_whitespace().map(str::to_lowercase)
}

/// The position of `name` itself, or else of the only name that differs just in case or spacing.
fn find_name<'a>(names: impl Iterator<Item = &'a str> + Clone, name: &str) -> Option<usize> {
    names.clone().position(|known| known == name).or_else(|| {
        let mut alike = names.enumerate().filter(|(_, known)| is_same_name(known, name));
        alike.next().filter(|_| alike.next().is_none()).map(|(index, _)| index)
    })
}
