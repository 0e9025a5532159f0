//! A sheet as a file.

use std::io::Write;
use std::path::Path;

use rust_xlsxwriter::{Format, Workbook, XlsxError};

use crate::table::name::is_formula;
use crate::{Error, Result, Value};

/// Rows under a header, ready to be saved. The [module](super) has an example.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Sheet {
    /// The name of each column.
    pub headings: Vec<String>,
    /// Each row's cells, of which some may be empty.
    pub rows: Vec<Vec<Option<Value>>>,
}

impl Sheet {
    /// A sheet of any rows, each with a cell for each heading.
    pub fn new(headings: Vec<String>, rows: Vec<Vec<Option<Value>>>) -> Self {
        Self { headings, rows }
    }

    /// The sheet as CSV in UTF-8. Text that a spreadsheet would run as a formula gets a leading `'`.
    ///
    /// # Errors
    /// If a row was changed to have more or fewer cells than there are headings.
    pub fn to_csv(&self) -> Result<Vec<u8>> {
        let defused = |text: &str| if is_formula(text) { format!("'{text}") } else { text.into() };
        let text = |cell: &Option<Value>| match cell {
            // The shortest text that reads back as the same number, with an exponent if it is extreme.
            Some(Value::Real(number)) => format!("{number:?}").trim_end_matches(".0").into(),
            Some(other) => defused(&other.to_string()),
            None => String::new(),
        };
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(self.headings.iter().map(|it| defused(it))).map_err(unwritable)?;
        for row in &self.rows {
            writer.write_record(row.iter().map(text)).map_err(unwritable)?;
        }
        writer.into_inner().map_err(|error| unwritable(error.into_error()))
    }

    /// The sheet as an Excel workbook, in which numbers are numbers in any country and text stays text.
    ///
    /// # Errors
    /// If it has more rows or columns than Excel allows, or longer text.
    pub fn to_xlsx(&self) -> Result<Vec<u8>> {
        self.workbook().map_err(unwritable)
    }

    fn workbook(&self) -> Result<Vec<u8>, XlsxError> {
        let mut workbook = Workbook::new();
        let worksheet = workbook.add_worksheet();
        // The prefix keeps `=1+1` and `007` text even when their cells are edited.
        let text = Format::new().set_quote_prefix();
        worksheet.write_row_with_format(0, 0, &self.headings, &text.clone().set_bold())?;
        for (row, cells) in (1..).zip(&self.rows) {
            for (column, cell) in (0..=u16::MAX).zip(cells) {
                match cell.as_ref().map(|value| (value, value.as_number())) {
                    Some((_, Some(number))) => worksheet.write_number(row, column, number)?,
                    Some((value, None)) => {
                        worksheet.write_string_with_format(row, column, value.to_string(), &text)?
                    }
                    None => continue,
                };
            }
        }
        worksheet.set_freeze_panes(1, 0)?.autofit();
        workbook.save_to_buffer()
    }

    /// Writes a workbook if the path ends in `.xlsx`, and otherwise CSV as Excel reads it. The file
    /// is replaced in one step.
    ///
    /// # Errors
    /// If the file cannot be written, or as for [`to_xlsx`](Self::to_xlsx).
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let is_workbook = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("xlsx"));
        let bytes = if is_workbook { self.to_xlsx()? } else { self.to_csv()? };
        let write = || {
            let mut file = atomic_write_file::AtomicWriteFile::open(path)?;
            // Without this mark, Excel takes UTF-8 for the code page of Windows.
            if !is_workbook && !bytes.is_ascii() {
                file.write_all("\u{feff}".as_bytes())?;
            }
            file.write_all(&bytes)?;
            file.commit()
        };
        write().map_err(|source| Error::File { path: path.into(), source })
    }
}

fn unwritable(source: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::Sheet { what: "the sheet cannot be written".into(), source: source.into() }
}
