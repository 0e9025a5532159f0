//! Reading the cells of one row.

use std::fmt::Display;

use super::Table;
use super::name::{find_name, unquoted};
use super::number::{Reading, read};
use super::record::Record;
use super::source::View;
use crate::{Axis, Error, Point, Result, Space, Value};

/// One row of a [`Table`]. The [module](super) has an example.
#[derive(Debug)]
pub struct Row<'a> {
    table: &'a Table,
    record: Record,
}

impl<'a> Row<'a> {
    pub(super) fn new(table: &'a Table, record: Record) -> Result<Self> {
        let row = Self { table, record };
        if row.record.has_open_quote {
            return Err(row.error("a quote is opened here and never closed"));
        }
        if row.record.len() > table.layout.header.len() && row.may_be_shifted() {
            let last = row.record.width();
            return Err(row.error(format!(
                "`{}` is in column {last}, which has no name. Name it or, if a cell has a comma in \
                 it, put that cell in quotes",
                row.record.cell(last - 1)
            )));
        }
        Ok(row)
    }

    /// Whether a line of text runs past the header because a cell such as `71,5` was split in two,
    /// rather than because a note was typed beside it.
    fn may_be_shifted(&self) -> bool {
        let (table, record) = (self.table, &self.record);
        let (View::Delimited(delimiter), end) = (table.layout.view, table.layout.header.len())
        else {
            return false;
        };
        let after_used = table.used.iter().max().map_or(end, |&it| table.layout.positions[it] + 1);
        let is_split = |at: usize| {
            record.cell(at - 1).parse::<i64>().is_ok()
                && record.cell(at).starts_with(|each: char| each.is_ascii_digit())
        };
        let could_be_split = delimiter == b',' && (1..=after_used).any(is_split);
        record.width() > end
            && (record.is_number(end)
                || could_be_split && (record.is_number(after_used) || !table.is_checked))
    }

    /// The line of the file on which it starts, counted from 1.
    pub fn line(&self) -> u64 {
        self.record.line
    }

    /// The text in a column, without the spaces around it.
    ///
    /// # Errors
    /// If there is not just one such column.
    pub fn text(&self, column: &str) -> Result<&str> {
        Ok(self.cell(self.table.column(column)?))
    }

    /// The number in a column, unless the cell is empty. `85%` is 85.
    ///
    /// # Errors
    /// If there is not just one such column, or the cell is not a number. One such as `1,250` is an
    /// error unless the column's other numbers show the decimal mark, or that is stated.
    pub fn number(&self, column: &str) -> Result<Option<f64>> {
        let column = self.table.column(column)?;
        (!self.cell(column).is_empty()).then(|| self.required_number(column)).transpose()
    }

    /// The settings in the columns that are named after the parameters of `space`.
    ///
    /// # Errors
    /// If a column is missing, or a cell does not suit its parameter.
    pub fn point(&self, space: &Space) -> Result<Point> {
        let entry = |axis: &Axis| {
            let value = self.setting(self.table.column(axis.name())?, axis, space)?;
            Ok((axis.name().to_owned(), value))
        };
        space.axes().iter().map(|axis| entry(axis)).collect()
    }

    /// An error that names the file and this row's line.
    pub fn error(&self, reason: impl Display) -> Error {
        self.table.error(format!("line {}: {reason}", self.line()))
    }

    pub(crate) fn cell_error(&self, column: usize, reason: impl Display) -> Error {
        let (line, name) = (self.line(), &self.table.columns()[column]);
        self.table.error(format!("line {line}, column `{name}`: {reason}"))
    }

    pub(crate) fn cell(&self, column: usize) -> &str {
        self.record.cell(self.table.layout.positions[column])
    }

    pub(super) fn required_text(&self, column: usize) -> Result<&str> {
        match self.cell(column) {
            "" => Err(self.cell_error(column, "the cell is empty")),
            text if text.contains('\n') => {
                Err(self.cell_error(column, "the cell has several lines"))
            }
            text => Ok(text),
        }
    }

    pub(crate) fn required_number(&self, column: usize) -> Result<f64> {
        self.as_number(column)?.ok_or_else(|| match self.required_text(column) {
            Ok(text) => self.cell_error(column, format!("`{text}` is not a number")),
            Err(error) => error,
        })
    }

    /// The cell's number, if it is one.
    pub(crate) fn as_number(&self, column: usize) -> Result<Option<f64>> {
        let (mark, decimal, grouped) =
            match self.record.reading(self.table.layout.positions[column]) {
                Reading::Text => return Ok(None),
                Reading::Number(number, _) => return Ok(Some(number)),
                Reading::Either { mark, decimal, grouped } => (mark, decimal, grouped),
            };
        match self.table.is_decimal(mark, column) {
            Some(is_decimal) => Ok(Some(if is_decimal { decimal } else { grouped })),
            None => {
                let cell = self.cell(column);
                let reason = format!(
                    "`{cell}` may be {decimal} or {grouped}, and no other number shows the decimal \
                     mark; set `decimal` to `point` or `comma`"
                );
                Err(self.cell_error(column, reason))
            }
        }
    }

    /// The cells under no heading, each with its column's number. An index in the first, as data
    /// frames write, is left out.
    pub(crate) fn unnamed(&self) -> impl Iterator<Item = (usize, &str)> {
        let is_unnamed = |&at: &usize| {
            self.table.layout.positions.binary_search(&at).is_err()
                && (at > 0 || !self.record.is_number(at))
        };
        self.record.filled().filter(is_unnamed).map(|at| (at + 1, self.record.cell(at)))
    }

    /// The cell as a valid setting of a parameter of `space`, in its own type.
    pub(crate) fn setting(&self, column: usize, axis: &Axis, space: &Space) -> Result<Value> {
        let value = self.value(column, axis)?;
        let typed = axis.encode(&value).or_else(|_| {
            let admitted = space.admitting(&Point::from([(axis.name(), value.clone())]))?;
            admitted.axes()[space.index_of(axis.name())?].encode(&value)
        });
        Ok(typed.map_err(|error| self.error(error))?.0)
    }

    /// The cell as a value for `axis`: one of its levels if it names one, or else a number or text.
    pub(super) fn value(&self, column: usize, axis: &Axis) -> Result<Value> {
        let Some(levels) = axis.parameter().levels() else {
            return self.required_number(column).map(Value::Real);
        };
        let names: Vec<String> = levels.iter().map(Value::to_string).collect();
        let text = self.required_text(column)?;
        if let Some(index) = find_name(names.iter().map(String::as_str), text) {
            return Ok(levels[index].clone());
        }
        let Some(number) = self.as_number(column)? else { return Ok(unquoted(text).into()) };
        // A spreadsheet turns the level `007` into 7, and `5%` into `5.00%`.
        let is_it = |level: &&Value| matches!(read(&level.to_string()), Reading::Number(own, _) if own == number);
        let mut alike = levels.iter().filter(is_it);
        Ok(alike.next().filter(|_| alike.next().is_none()).cloned().unwrap_or(Value::code(number)))
    }
}
