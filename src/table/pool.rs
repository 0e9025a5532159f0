//! Reading a table as a pool, in one pass.

use std::collections::{HashMap, HashSet};

use super::name::{folded, heads_labels, normalized};
use super::number::{is_missing, is_number_like};
use super::{Row, Table};
use crate::space::Levels;
use crate::{Axis, Pool, Result, Space, Value};

/// A column of text that differs in every one of more rows than this is a label.
pub(super) const LABELLED_ROWS: usize = 50;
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
    /// The first spelling of each name, by its folded or, for codes, its normalized form.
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
            Kind::Names(line) if !text.ends_with('%') && row.as_number(column)?.is_some() => {
                let first = &self.levels.values[0];
                return Err(refusal(&format!("is a number, but `{first}` on line {line} is not")));
            }
            // Co and CO are two things, and water and Water are one: only the user knows.
            Kind::Names(_) => {
                let first = self.spellings.entry(folded(text)).or_insert_with(|| text.into());
                if normalized(first) != normalized(text) {
                    return Err(refusal(&format!(
                        "differs from `{first}` only in case or spacing"
                    )));
                }
                first.as_str().into()
            }
            Kind::Codes => code(row, column).unwrap_or_else(|| {
                self.spellings
                    .entry(normalized(text))
                    .or_insert_with(|| text.into())
                    .as_str()
                    .into()
            }),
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

/// A category's number: `3` and `3.0` are one, but `007`, `1E5` and `5%` are names.
fn code(row: &Row, column: usize) -> Option<Value> {
    let text = row.cell(column);
    let is_padded = text.starts_with('0') && text.as_bytes().get(1).is_some_and(u8::is_ascii_digit);
    let is_exact = |number: &f64| number.abs() < 1e15;
    let number = row.as_number(column).ok().flatten().filter(is_exact);
    number.filter(|_| !is_padded && !text.contains(['e', 'E', '%'])).map(Value::code)
}

impl Table {
    /// The rows as a pool. Columns of numbers are numeric and columns of text are categorical, as
    /// are those in `categorical`. Those in `ignore` are left out.
    ///
    /// A column of text that differs in each of more than 50 rows is no input either, as nothing can
    /// be learnt from it: it [labels](Pool::labelled) the rows. So does a column that is left out,
    /// differs in every row and has a heading such as `name` or `ID`.
    ///
    /// # Errors
    /// If a named column is missing, a cell is empty, or another column mixes numbers and text.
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
        let columns = Vec::from_iter((0..self.columns().len()).filter(|it| !ignore.contains(it)));
        let input = |&column: &usize| {
            let kind = if categorical.contains(&column) { Kind::Codes } else { Kind::Unknown };
            let name = &self.columns()[column];
            self.column(name).map(|_| Input::new(name, column, kind))
        };
        let inputs = columns.iter().map(input).collect::<Result<_>>()?;
        // Codes such as `12.03` say nothing about the decimal mark.
        let used = columns.into_iter().filter(|column| !categorical.contains(column)).collect();
        Self { used, ..self.clone() }.collect(inputs)
    }

    /// The rows as a pool for [`Space::with_pool`]: the column of each parameter, read as its type.
    /// Another column may label the rows, as for [`pool`](Self::pool).
    ///
    /// # Errors
    /// If a column is missing, or a cell does not suit its parameter.
    pub fn pool_in(&self, space: &Space) -> Result<Pool> {
        let names = Vec::from_iter(space.axes().iter().map(|axis| axis.name().to_owned()));
        let table = self.headed_by(&names)?;
        let inputs = space.axes().iter().map(|axis| {
            let column = table.column_of(axis.name(), &names)?;
            let column = column.map_or_else(|| table.column(axis.name()), Ok)?;
            Ok(Input::new(axis.name(), column, Kind::Declared(axis)))
        });
        let inputs: Vec<Input> = inputs.collect::<Result<_>>()?;
        table.using(inputs.iter().map(|input| input.column).collect()).collect(inputs)
    }

    fn collect(&self, mut inputs: Vec<Input>) -> Result<Pool> {
        let is_spare = |&column: &usize| inputs.iter().all(|input| input.column != column);
        let spare = (0..self.columns().len()).filter(is_spare);
        let spare = spare.filter(|&column| heads_labels(&self.columns()[column]));
        let mut labels = Vec::from_iter(spare.map(|column| (column, Vec::<String>::new())));
        let mut cells = Vec::new();
        for row in self.rows()? {
            let row = row?;
            for input in &mut inputs {
                cells.push(input.read(&row)?);
            }
            labels.iter_mut().for_each(|(column, names)| names.push(row.cell(*column).into()));
        }
        labels.retain(|(_, names)| {
            let mut seen = HashSet::from([""]);
            names.iter().all(|name| seen.insert(name))
        });
        let rows = cells.len() / inputs.len().max(1);
        let is_kept: Vec<bool> = inputs.iter().map(|input| !input.is_label(rows)).collect();
        if is_kept.contains(&true) {
            let mut by_cell = is_kept.iter().cycle();
            cells.retain(|_| by_cell.next() == Some(&true));
            let names =
                |it: Input| (it.column, it.levels.values.iter().map(Value::to_string).collect());
            labels.extend(inputs.extract_if(.., |input| input.is_label(rows)).map(names));
        }
        cells.shrink_to_fit();
        let columns = inputs.into_iter().map(|input| (input.name.into(), input.levels.values));
        let pool = Pool::from_cells(columns.collect(), cells).map_err(|error| self.error(error))?;
        let rank = |&(column, _): &(usize, _)| (!heads_labels(&self.columns()[column]), column);
        match labels.into_iter().min_by_key(rank) {
            Some((column, names)) => pool.labelled(&self.columns()[column], names),
            None => Ok(pool),
        }
    }

    /// A pool of this table's rows, labelled by a column of the user's choice.
    pub(crate) fn label(&self, pool: Pool, column: &str) -> Result<Pool> {
        let column = self.column(column)?;
        let name = |row: Result<Row>| row?.required_text(column).map(String::from);
        pool.labelled(&self.columns()[column], self.rows()?.map(name).collect::<Result<Vec<_>>>()?)
    }
}
