//! CSV files and workbooks as people save them: pools, past results and sheets of points.
//!
//! Commas, semicolons, tabs, decimal commas, Windows code pages, `.xlsx` and `.ods`, titles, a row of
//! units, empty rows and stray spaces are all understood. Columns are found by name, in any letter
//! case. Whatever is ambiguous is an error that names its line and column.
//!
//! ```
//! use bayesopt::table::Table;
//!
//! let table = Table::from_bytes("results", "Run 7\nTime;Yield\nmin;%\n1,5;80\n".into())?;
//! for row in table.rows()? {
//!     assert_eq!(row?.number("time")?, Some(1.5));
//! }
//! # Ok::<(), bayesopt::Error>(())
//! ```

mod clean;
mod header;
mod layout;
mod marks;
pub(crate) mod name;
mod number;
mod overview;
mod pool;
mod record;
mod row;
mod source;
mod text;
mod typed;
mod units;
mod workbook;

use std::fmt::Display;
use std::path::Path;
use std::sync::{Arc, OnceLock};

pub use marks::DecimalMark;
pub use overview::{Column, Doubt, Kind, Overview, PassedOver, Role};
pub use row::Row;
pub use typed::{format_list, parse_list, parse_number};

pub(crate) use number::{is_failure, is_no_result};

use crate::{Error, Result};
use clean::Respelling;
use layout::Layout;
use marks::Marks;
use name::{find_name, folded, without_unit};
use record::Record;
use source::{Source, View};

/// A CSV file or a worksheet, with a header. A CSV file's rows are read as they are needed, so it
/// may be very large. Cloning is cheap. The [module](self) has an example.
#[derive(Clone, Debug)]
pub struct Table {
    source: Arc<Source>,
    /// The delimiters or worksheets among which the layout is chosen.
    views: Vec<View>,
    layout: Layout,
    /// Headings as they are written, and what they are to be called.
    renames: Vec<(String, String)>,
    respellings: Vec<Respelling>,
    mark: Option<DecimalMark>,
    /// The columns whose numbers the caller reads. No other may decide a decimal mark for them.
    used: Vec<usize>,
    /// Whether the caller knows what each of those may hold, and so would notice shifted cells.
    is_checked: bool,
    /// The marks in each column, surveyed only if some number needs it.
    marks: OnceLock<Vec<Marks>>,
}

impl Table {
    /// The table in a CSV, `.xlsx` or `.ods` file, whatever its extension.
    ///
    /// # Errors
    /// If the file cannot be read or has no header, or is a workbook that unpacks to more than
    /// [`WORKBOOK_BYTES`](crate::limits::WORKBOOK_BYTES).
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(Source::file(path.as_ref())?)
    }

    /// The table in a file's contents. Errors call it `name`.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Result<Self> {
        Self::new(Source::held(name.into(), bytes)?)
    }

    fn new(source: Source) -> Result<Self> {
        let views = source.views();
        Ok(Self {
            layout: Layout::of(&source, &views, &[])?,
            source: Arc::new(source),
            views,
            renames: Vec::new(),
            respellings: Vec::new(),
            mark: None,
            used: Vec::new(),
            is_checked: false,
            marks: OnceLock::new(),
        })
    }

    /// The table in the worksheet of this name. Otherwise a study's columns are looked for in every
    /// worksheet, and a table with no study is the longest.
    ///
    /// # Errors
    /// If there is no such worksheet, or it has no header.
    pub fn worksheet(&self, name: &str) -> Result<Self> {
        let known = Vec::from_iter(self.source.worksheets().iter().map(|it| it.name.as_str()));
        let index = find_name(known.iter().copied(), name).ok_or_else(|| {
            let others = if known.is_empty() { "none".into() } else { known.join(", ") };
            self.source.error(format!("there is no worksheet `{name}`; it has {others}"))
        })?;
        Self { views: vec![View::Worksheet(index)], ..self.clone() }.headed_by(&[])
    }

    /// This table with its decimal mark stated, for numbers such as `1,250` that leave it open.
    #[must_use]
    pub fn with_decimal_mark(self, mark: DecimalMark) -> Self {
        Self { mark: Some(mark), ..self }
    }

    /// This table with a column under another name, such as `yield_sd` for `SD`.
    ///
    /// # Errors
    /// If there is no such column, or another has the new name.
    pub fn renamed(mut self, column: &str, name: &str) -> Result<Self> {
        let index = self.column(column)?;
        if self.columns().iter().enumerate().any(|(at, other)| at != index && other == name) {
            return Err(self.error(format!("there is already a column `{name}`")));
        }
        let old = std::mem::replace(&mut self.layout.names[index], name.into());
        self.renames.push((old, name.into()));
        Ok(self)
    }

    /// The names in the header.
    pub fn columns(&self) -> &[String] {
        &self.layout.names
    }

    /// Whether there is a column of this name, in any letter case.
    pub fn has(&self, name: &str) -> bool {
        let name = folded(name);
        self.columns().iter().any(|known| folded(known) == name)
    }

    /// The heading of the column that a study would take for this name, however it is spaced and
    /// whatever its unit.
    pub fn heading_of(&self, name: &str) -> Option<&str> {
        Some(&self.columns()[self.column_of(name, &[]).ok()??])
    }

    /// The rows below the header, without the empty ones and those that give units.
    ///
    /// # Errors
    /// If the file cannot be read. A row is an error if it cannot be split into its cells for sure.
    pub fn rows(&self) -> Result<impl Iterator<Item = Result<Row<'_>>>> {
        Ok(self.records()?.map(|record| Row::new(self, record?)))
    }

    fn records(&self) -> Result<impl Iterator<Item = Result<Record>>> {
        let records = self.source.records(self.layout.view)?.skip(self.layout.top().count());
        let data =
            records.filter(|record| !record.as_ref().is_ok_and(|it| self.layout.is_repeated(it)));
        Ok(data.map(|record| record.map(|it| self.respell(it))))
    }

    /// This table from the row, in any worksheet, that has most of these names.
    pub(crate) fn headed_by(&self, names: &[String]) -> Result<Self> {
        let written = self.renames.iter().map(|(old, _)| old);
        let expected = Vec::from_iter(names.iter().chain(written).cloned());
        let mut layout = Layout::of(&self.source, &self.views, &expected)?;
        for (old, new) in &self.renames {
            layout
                .names
                .iter_mut()
                .filter(|name| *name == old)
                .for_each(|name| name.clone_from(new));
        }
        Ok(Self { layout, used: Vec::new(), marks: OnceLock::new(), ..self.clone() })
    }

    /// This table, for a caller that reads these columns as a study's settings and results.
    pub(crate) fn using(self, columns: Vec<usize>) -> Self {
        Self { used: columns, is_checked: true, ..self }
    }

    /// The index among [`columns`](Self::columns) of the one with this name.
    pub(crate) fn column(&self, name: &str) -> Result<usize> {
        let index =
            find_name(self.columns().iter().map(String::as_str), name).ok_or_else(|| {
                let fault = if self.has(name) { "more than one" } else { "no" };
                let known = self.columns().join("`, `");
                self.error(format!("there is {fault} column `{name}`; the columns are `{known}`"))
            })?;
        let Layout { header, positions, .. } = &self.layout;
        let is_twin =
            |&at: &usize| at != positions[index] && header.cell(at) == self.columns()[index];
        if positions.iter().any(is_twin) {
            return Err(self.error(format!("line {}: the header has `{name}` twice", header.line)));
        }
        Ok(index)
    }

    /// The column of a quantity, whose heading may add a unit, as `heat (°C)` does. A heading that is
    /// itself among the `taken` names belongs to that other quantity.
    pub(crate) fn column_of(&self, name: &str, taken: &[String]) -> Result<Option<usize>> {
        if self.has(name) {
            return self.column(name).map(Some);
        }
        let is_free = |heading: &str| taken.iter().all(|other| folded(other) != folded(heading));
        let bare = self.columns().iter().map(|heading| without_unit(heading));
        let found = find_name(self.columns().iter().map(String::as_str), name);
        let found = found.or_else(|| find_name(bare, name));
        let found = found.filter(|&index| is_free(&self.columns()[index]));
        found.map(|index| self.column(&self.columns()[index])).transpose()
    }

    /// An error that names the file and, if it has several, the worksheet.
    pub(crate) fn error(&self, reason: impl Display) -> Error {
        match self.worksheet_name().filter(|_| self.source.worksheets().len() > 1) {
            Some(name) => self.source.error(format!("worksheet `{name}`: {reason}")),
            None => self.source.error(reason),
        }
    }

    fn worksheet_name(&self) -> Option<&str> {
        let View::Worksheet(index) = self.layout.view else { return None };
        Some(&self.source.worksheets()[index].name)
    }
}
