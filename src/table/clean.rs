//! Correcting a table's cells, and writing it out as it was understood.

use super::Table;
use super::record::Record;
use crate::Result;

/// Wherever the cell at `position` says `written`, it is read as `meant`.
#[derive(Clone, Debug)]
pub(super) struct Respelling {
    position: usize,
    written: String,
    meant: String,
}

impl Table {
    /// This table with every cell of a column that says `written` read as `meant`, which may be empty.
    ///
    /// ```
    /// let table = bayesopt::table::Table::from_bytes("pool", "solvent;dose\nethanl;0,5".into())?;
    /// let corrected = table.respelt("solvent", "ethanl", "ethanol")?;
    /// assert_eq!(corrected.to_csv()?, b"solvent,dose\nethanol,0.5\n");
    /// # Ok::<(), bayesopt::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is no such column.
    pub fn respelt(mut self, column: &str, written: &str, meant: &str) -> Result<Self> {
        let position = self.layout.positions[self.column(column)?];
        self.respellings.push(Respelling {
            position,
            written: written.into(),
            meant: meant.into(),
        });
        self.marks.take();
        Ok(self)
    }

    pub(super) fn respell(&self, record: Record) -> Record {
        let meant = |at: usize| {
            let fits = |it: &&Respelling| it.position == at && it.written == record.cell(at);
            self.respellings.iter().find(fits).map(|it| it.meant.as_str())
        };
        if self.respellings.iter().all(|it| meant(it.position).is_none()) {
            return record;
        }
        let cells = record.cells.iter().enumerate().map(|(at, cell)| meant(at).unwrap_or(cell));
        Record { cells: cells.collect(), ..record }
    }

    /// The header and the rows alone, as CSV in UTF-8 with decimal points. [`respelt`](Self::respelt)
    /// has an example.
    ///
    /// # Errors
    /// As for [`rows`](Self::rows).
    pub fn to_csv(&self) -> Result<Vec<u8>> {
        let (table, mut writer) =
            (self.using_all_but_notes(), csv::Writer::from_writer(Vec::new()));
        writer.write_record(self.columns()).map_err(|error| self.error(error))?;
        for row in table.rows()? {
            let row = row?;
            let cell = |column: usize| {
                let text = row.cell(column);
                // Codes such as `007` and `1.10` stay as they are written.
                let differs =
                    |number: &f64| text.contains([',', '.']) && text.parse() != Ok(*number);
                let number = row.as_number(column).ok().flatten().filter(differs);
                number.map_or_else(|| text.into(), |number| number.to_string())
            };
            let cells = (0..self.columns().len()).map(cell);
            writer.write_record(cells).map_err(|error| self.error(error))?;
        }
        writer.into_inner().map_err(|error| self.error(error.error()))
    }
}
