//! Workbooks, with each cell as the text that a CSV file would have.

mod ods;
mod xlsx;

use std::io::{self, Cursor, Read};

use zip::ZipArchive;

use super::record::Record;
use crate::limits::WORKBOOK_BYTES;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Debug)]
pub(super) struct Worksheet {
    pub name: String,
    pub records: Vec<Record>,
}

#[derive(Clone)]
enum Cell {
    Text(String),
    Number(f64),
    /// A number that is shown as a percentage: 0.85 for 85%.
    Share(f64),
}

/// The worksheets of an `.xlsx` or `.ods` file that are visible and not empty.
pub(super) fn read(packed: &[u8]) -> Result<Vec<Worksheet>> {
    let mut workbook = Workbook { worksheets: Vec::new(), room: Room(WORKBOOK_BYTES) };
    Room(WORKBOOK_BYTES).take(packed.len())?;
    let mut archive = ZipArchive::new(Cursor::new(packed))?;
    require_small(&mut archive)?;
    match archive.by_name("content.xml") {
        Ok(content) => ods::read(io::BufReader::new(content), &mut workbook)?,
        Err(_) => xlsx::read(packed, &mut workbook)?,
    }
    workbook.worksheets.retain(|worksheet| !worksheet.records.is_empty());
    Ok(workbook.worksheets)
}

/// The sizes that an archive declares can be false, so its parts are also unpacked and counted.
fn require_small(archive: &mut ZipArchive<Cursor<&[u8]>>) -> Result<()> {
    let mut room = Room(WORKBOOK_BYTES);
    for index in 0..archive.len() {
        let part = archive.by_index(index)?;
        Room(room.0).take(part.size().try_into()?)?;
        let size = io::copy(&mut part.take(room.0 as u64 + 1), &mut io::sink())?;
        room.take(size as usize)?;
    }
    Ok(())
}

/// The bytes that may still be unpacked.
struct Room(usize);

impl Room {
    fn take(&mut self, bytes: usize) -> Result<()> {
        let refusal =
            || format!("it unpacks to more than {} MB; save it as CSV", WORKBOOK_BYTES >> 20);
        self.0 = self.0.checked_sub(bytes).ok_or_else(refusal)?;
        Ok(())
    }
}

/// The worksheets so far. A few bytes of a file can repeat a cell millions of times, so cells are
/// counted against the limit too.
struct Workbook {
    worksheets: Vec<Worksheet>,
    room: Room,
}

impl Workbook {
    fn start(&mut self, name: String) {
        self.worksheets.push(Worksheet { name, records: Vec::new() });
    }

    /// Adds a cell to the latest worksheet. Cells come row by row, and are counted from 0.
    fn put(&mut self, row: usize, column: usize, cell: &Cell) -> Result<()> {
        let text = match cell {
            Cell::Text(text) if text.trim().is_empty() => return Ok(()),
            Cell::Text(text) => text.replace("\r\n", "\n"),
            Cell::Number(number) => number.to_string(),
            // By way of text, since 0.07 × 100 is not 7.
            Cell::Share(share) => format!("{}%", format!("{share}e2").parse::<f64>()?),
        };
        let records = &mut self.worksheets.last_mut().ok_or("a cell is in no worksheet")?.records;
        let line = (row as u64).saturating_add(1);
        if records.last().is_none_or(|last| last.line != line) {
            self.room.take(2 * size_of::<Record>())?;
            records.push(Record { line, ..Record::default() });
        }
        let last = records.len() - 1;
        let record = &mut records[last];
        let gap = column.checked_sub(record.len()).ok_or("its cells are out of order")?;
        self.room.take(gap.saturating_add(2).saturating_mul(size_of::<usize>()))?;
        self.room.take(text.len())?;
        record.cells.extend(std::iter::repeat_n("", gap).chain([text.as_str()]));
        record.numbers.extend((!matches!(cell, Cell::Text(_))).then_some(column));
        Ok(())
    }
}
