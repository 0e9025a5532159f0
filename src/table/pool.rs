//! Reading a table as a pool, in one pass.

use std::collections::HashMap;

use super::number::{is_missing, is_number_like};
use super::{Row, Table, folded_words};
use crate::space::Levels;
use crate::{Axis, Pool, Result, Space, Value};

/// A column of text that differs in every one of more rows than this is a label.
const LABELLED_ROWS: usize = 50;
const DECLARE: &str = "Correct it, or list the column under `categorical` or `ignore`";

/// How the cells of a column are read.
#[derive(Clone, Copy)]
enum Kind<'a> {
    /// As the first cell suggests, which is yet to be seen.
    Unknown,
    /// As numbers, like the first cell.
    Numbers,
    /// As categories, none of which may look like a number, like the first cell, on this line.
    Names(u64),
    /// As categories, whatever they look like.
    Codes,
    Declared(&'a Axis),
}

struct Input<'a> {
    name: &'a str,
    column: usize,
    kind: Kind<'a>,
    levels: Levels,
    /// The level of each spelling that has been seen.
    seen: HashMap<String, f64>,
    /// The first spelling of each name, by its folded form.
    spellings: HashMap<String, String>,
}

impl<'a> Input<'a> {
    fn new(name: &'a str, column: usize, kind: Kind<'a>) -> Self {
        Self {
            name,
            column,
            kind,
            levels: Levels::default(),
            seen: HashMap::new(),
            spellings: HashMap::new(),
        }
    }

    fn read(&mut self, row: &Row) -> Result<f64> {
        let (column, text) = (self.column, row.required_text(self.column)?);
        if let Some(&level) = self.seen.get(text) {
            return Ok(level);
        }
        let refusal = |fault: &str| row.cell_error(column, format!("`{text}` {fault}. {DECLARE}"));
        let value = match self.kind {
            Kind::Unknown => {
                self.kind =
                    if is_number_like(text) { Kind::Numbers } else { Kind::Names(row.line()) };
                return self.read(row);
            }
            Kind::Numbers => {
                return row.as_number(column)?.ok_or_else(|| refusal("is not a number"));
            }
            Kind::Names(_) if is_missing(text) => return Err(refusal("is a missing value")),
            Kind::Names(line) if row.as_number(column)?.is_some() => {
                let first = &self.levels.values[0];
                return Err(refusal(&format!("is a number, but `{first}` on line {line} is not")));
            }
            // Co and CO are two things, and water and Water are one: only the user knows.
            Kind::Names(_) => {
                let folded = Vec::from_iter(folded_words(text)).join(" ");
                if let Some(other) = self.spellings.insert(folded, text.into()) {
                    return Err(refusal(&format!(
                        "differs from `{other}` only in case or spacing"
                    )));
                }
                text.into()
            }
            Kind::Codes => code(row, column),
            Kind::Declared(axis) if axis.parameter().levels().is_none() => {
                return row.required_number(column);
            }
            Kind::Declared(axis) => {
                axis.encode(&row.value(column, axis)?).map_err(|error| row.error(error))?.0
            }
        };
        let level = self.levels.index_of(&value);
        self.seen.insert(text.into(), level);
        Ok(level)
    }

    fn is_label(&self, rows: usize) -> bool {
        matches!(self.kind, Kind::Names(_))
            && rows > LABELLED_ROWS
            && self.levels.values.len() == rows
    }
}

/// A category's value: `3` and `3.0` are one number, but `007` and `1E5` are names.
fn code(row: &Row, column: usize) -> Value {
    let text = row.cell(column);
    let is_padded = text.starts_with('0') && text.as_bytes().get(1).is_some_and(u8::is_ascii_digit);
    let is_exact = |number: &f64| number.abs() < 1e15;
    let number = row.as_number(column).ok().flatten().filter(is_exact);
    number
        .filter(|_| !is_padded && !text.contains(['e', 'E']))
        .map_or_else(|| text.into(), Value::code)
}

impl Table {
    /// The rows as a pool. Columns of numbers are numeric and columns of text are categorical, as
    /// are those in `categorical`; any other mix of the two is an error.
    ///
    /// Those in `ignore` are left out, and so is a label: a column of text that differs in each of
    /// more than 50 rows, from which nothing can be learnt.
    pub fn pool(&self, categorical: &[String], ignore: &[String]) -> Result<Pool> {
        let find = |names: &[String]| -> Result<Vec<usize>> {
            names.iter().map(|name| self.column(name)).collect()
        };
        let (categorical, ignore) = (find(categorical)?, find(ignore)?);
        if let Some(&both) = categorical.iter().find(|column| ignore.contains(column)) {
            let name = &self.columns()[both];
            return Err(
                self.error(format!("`{name}` is not an input, so it cannot be categorical"))
            );
        }
        let input = |column: usize| {
            let kind = if categorical.contains(&column) { Kind::Codes } else { Kind::Unknown };
            Input::new(&self.columns()[column], column, kind)
        };
        let columns = (0..self.columns().len()).filter(|column| !ignore.contains(column));
        self.collect(columns.map(input).collect())
    }

    /// The rows as a pool for [`Space::with_pool`]: the column of each parameter, read as its type.
    pub fn pool_in(&self, space: &Space) -> Result<Pool> {
        let inputs = space.axes().iter().map(|axis| {
            Ok(Input::new(axis.name(), self.column(axis.name())?, Kind::Declared(axis)))
        });
        self.collect(inputs.collect::<Result<_>>()?)
    }

    fn collect(&self, mut inputs: Vec<Input>) -> Result<Pool> {
        let mut cells = Vec::new();
        for row in self.rows()? {
            let row = row?;
            for input in &mut inputs {
                cells.push(input.read(&row)?);
            }
        }
        let rows = cells.len() / inputs.len().max(1);
        let is_kept: Vec<bool> = inputs.iter().map(|input| !input.is_label(rows)).collect();
        if is_kept.contains(&true) {
            let mut by_cell = is_kept.iter().cycle();
            cells.retain(|_| by_cell.next() == Some(&true));
            inputs.retain(|input| !input.is_label(rows));
        }
        cells.shrink_to_fit();
        let columns = inputs.into_iter().map(|input| (input.name.into(), input.levels.values));
        Pool::from_cells(columns.collect(), cells).map_err(|error| self.error(error))
    }
}
