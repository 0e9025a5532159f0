//! Reading the cells of one row.

use std::fmt::Display;

use super::number::{Marks, Reading, read};
use super::source::Record;
use super::{Table, find_name};
use crate::{Axis, Error, Point, Result, Space, Value};

/// One row of a [`Table`].
#[derive(Debug)]
pub struct Row<'a> {
    table: &'a Table,
    record: Record,
}

impl<'a> Row<'a> {
    pub(super) fn new(table: &'a Table, record: Record) -> Result<Self> {
        let row = Self { table, record };
        // Data frames write their index as a first column with no name.
        let is_stray = |at: &usize| *at > 0 && table.layout.positions.binary_search(at).is_err();
        let stray = row.record.filled().find(is_stray);
        match stray {
            Some(at) => {
                let cell = row.record.cell(at);
                Err(row.error(format!("`{cell}` is in column {}, which has no name", at + 1)))
            }
            None => Ok(row),
        }
    }

    /// The line of the file on which it starts, counted from 1.
    pub fn line(&self) -> u64 {
        self.record.line
    }

    /// The text in a column, without the spaces around it.
    pub fn text(&self, column: &str) -> Result<&str> {
        Ok(self.cell(self.table.column(column)?))
    }

    /// The number in a column, unless the cell is empty.
    pub fn number(&self, column: &str) -> Result<Option<f64>> {
        let column = self.table.column(column)?;
        (!self.cell(column).is_empty()).then(|| self.required_number(column)).transpose()
    }

    /// The settings in the columns that are named after the parameters of `space`.
    pub fn point(&self, space: &Space) -> Result<Point> {
        let entry = |axis: &Axis| {
            let column = self.table.column(axis.name())?;
            let value = self.value(column, axis)?;
            let admitted = space.admitting(&Point::from([(axis.name(), value.clone())]))?;
            let typed = admitted.axes()[space.index_of(axis.name())?].encode(&value);
            Ok((axis.name().to_owned(), typed.map_err(|error| self.error(error))?.0))
        };
        space.axes().iter().map(|axis| entry(axis)).collect()
    }

    /// An error that names the file and this row's line.
    pub fn error(&self, reason: impl Display) -> Error {
        self.table.error(format!("line {}: {reason}", self.line()))
    }

    pub(super) fn cell_error(&self, column: usize, reason: impl Display) -> Error {
        let (line, name) = (self.line(), &self.table.columns()[column]);
        self.table.error(format!("line {line}, column `{name}`: {reason}"))
    }

    pub(super) fn cell(&self, column: usize) -> &str {
        self.record.cell(self.table.layout.positions[column])
    }

    pub(super) fn required_text(&self, column: usize) -> Result<&str> {
        match self.cell(column) {
            "" => Err(self.cell_error(column, "the cell is empty")),
            text if text.contains('\n') => {
                Err(self.cell_error(column, "the cell runs over several lines; is a quote open?"))
            }
            text => Ok(text),
        }
    }

    pub(super) fn required_number(&self, column: usize) -> Result<f64> {
        self.as_number(column)?.ok_or_else(|| match self.required_text(column) {
            Ok(text) => self.cell_error(column, format!("`{text}` is not a number")),
            Err(error) => error,
        })
    }

    /// The cell's number, if it is one.
    pub(super) fn as_number(&self, column: usize) -> Result<Option<f64>> {
        let (cell, delimiter) = (self.cell(column), self.table.layout.delimiter);
        match read(cell) {
            Reading::Text => Ok(None),
            Reading::Number(number, _) => Ok(Some(number)),
            Reading::Either { mark: '.', decimal, .. } if delimiter == b',' => Ok(Some(decimal)),
            Reading::Either { mark, decimal, grouped } => {
                let marks = self.table.marks.get_or_init(|| self.table.survey());
                match marks.decimal(delimiter) {
                    Some(known) if known == mark => Ok(Some(decimal)),
                    Some(_) if marks.is_known() => Ok(Some(grouped)),
                    _ => Err(self.cell_error(
                        column,
                        format!(
                            "`{cell}` may be {decimal} or {grouped}; write `{cell}0` or `{grouped}`"
                        ),
                    )),
                }
            }
        }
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
        Ok(self.as_number(column)?.map_or_else(|| text.into(), Value::code))
    }
}

impl Table {
    fn survey(&self) -> Marks {
        let rows = self.rows().into_iter().flatten().map_while(Result::ok);
        rows.fold(Marks::default(), |marks, row| {
            (0..self.columns().len()).fold(marks, |marks, column| marks.with(row.cell(column)))
        })
    }
}
