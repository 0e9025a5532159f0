//! A table of the experiments that may be run.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use ndarray::{Array2, ArrayView1};
use serde::{Deserialize, Serialize};

use super::{Domain, Parameter, Point, Value};
use crate::numeric::random::mix;
use crate::{Error, Result};

/// The experiments that may be run, one a row. [`Space::from_pool`](crate::Space::from_pool) limits
/// suggestions to them. Cloning is cheap.
///
/// ```
/// use bayesopt::ndarray::array;
/// use bayesopt::{Point, Pool};
///
/// let coded = Pool::from_array(array![[20.0, 0.0], [40.0, 1.0], [60.0, 0.0]])?
///     .named(["temperature", "solvent"])?
///     .categorical("solvent")?;
/// assert_eq!(coded.point(1)?.real("temperature")?, 40.0);
///
/// let at = |solvent: &str| Point::from([("temperature", 20.0)]).with("solvent", solvent);
/// assert_eq!(Pool::from_points([at("water"), at("ethanol")])?.len(), 2);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Pool {
    pub(super) names: Arc<[String]>,
    pub(super) columns: Arc<Vec<Column>>,
    /// In a column of levels, the level's index.
    pub(super) cells: Arc<Array2<f64>>,
    labels: Option<Arc<Labels>>,
}

/// The name of each row, and the heading that they stand under.
#[derive(Debug)]
struct Labels {
    column: String,
    names: Vec<String>,
}

/// What a column of a pool holds.
#[derive(Clone, Debug)]
pub(super) enum Column {
    Numbers { low: f64, high: f64 },
    Levels(Vec<Value>),
}

impl Pool {
    /// A pool of numeric columns named `x0`, `x1` and so on. The array is not copied.
    ///
    /// # Errors
    /// If it is empty, or has a number that is not finite.
    pub fn from_array(rows: Array2<f64>) -> Result<Self> {
        let columns = (0..rows.ncols()).map(|column| (format!("x{column}"), Vec::new()));
        Self::new(columns.collect(), rows)
    }

    /// A pool of points that name the same parameters. Columns of numbers are numeric, and the
    /// others are categorical.
    ///
    /// # Errors
    /// If there are none, they name different parameters, or a column mixes numbers and text.
    pub fn from_points(points: impl IntoIterator<Item = impl Into<Point>>) -> Result<Self> {
        let mut points = points.into_iter().map(Into::into).peekable();
        let first: Point = points.peek().cloned().unwrap_or_default();
        let mut levels = vec![Levels::default(); first.names.len()];
        let mut cells = Vec::new();
        for (row, point) in points.enumerate() {
            if point.values.len() != first.names.len() {
                return Err(Error::invalid(format!(
                    "row {row} of the pool must name the same parameters as every other row"
                )));
            }
            for ((name, example), levels) in first.iter().zip(&mut levels) {
                let value = point.get(name)?;
                cells.push(match (example.as_number(), value.as_number()) {
                    (Some(_), Some(number)) => number,
                    (None, None) => levels.index_of(value),
                    _ => {
                        let reason = format!("row {row} has `{value}`, but row 0 has `{example}`");
                        return Err(Error::parameter(name, reason));
                    }
                });
            }
        }
        let levels = levels.into_iter().map(|levels| levels.values);
        Self::from_cells(first.names.iter().cloned().zip(levels).collect(), cells)
    }

    /// A pool from each column's name and levels (none if it is numeric), and its cells row by row.
    pub(crate) fn from_cells(columns: Vec<(String, Vec<Value>)>, cells: Vec<f64>) -> Result<Self> {
        let shape = (cells.len() / columns.len().max(1), columns.len());
        Self::new(columns, Array2::from_shape_vec(shape, cells).unwrap_or_default())
    }

    fn new(columns: Vec<(String, Vec<Value>)>, cells: Array2<f64>) -> Result<Self> {
        if cells.is_empty() {
            return Err(Error::invalid("a pool needs at least one row and one input column"));
        }
        let (names, levels): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        let mut ranges = vec![(f64::INFINITY, f64::NEG_INFINITY); names.len()];
        for (row, numbers) in cells.rows().into_iter().enumerate() {
            for ((&number, range), name) in numbers.iter().zip(&mut ranges).zip(&names) {
                if !number.is_finite() {
                    return Err(Error::parameter(
                        name,
                        format!("row {row} of the pool is {number}"),
                    ));
                }
                *range = (range.0.min(number), range.1.max(number));
            }
        }
        let column = |(levels, (low, high)): (Vec<Value>, _)| {
            if levels.is_empty() { Column::Numbers { low, high } } else { Column::Levels(levels) }
        };
        let columns = Arc::new(levels.into_iter().zip(ranges).map(column).collect());
        Ok(Self { names: names.into(), columns, cells: Arc::new(cells), labels: None })
    }

    /// Names the columns, in order.
    ///
    /// # Errors
    /// If there is not one name for each column.
    pub fn named(self, names: impl IntoIterator<Item = impl Into<String>>) -> Result<Self> {
        let names: Arc<[String]> = names.into_iter().map(Into::into).collect();
        if names.len() != self.names.len() {
            let (given, wanted) = (names.len(), self.names.len());
            return Err(Error::invalid(format!("{given} names were given for {wanted} columns")));
        }
        Ok(Self { names, ..self })
    }

    /// Declares that a column's numbers are codes, with no order.
    ///
    /// # Errors
    /// If there is no such column.
    pub fn categorical(mut self, name: &str) -> Result<Self> {
        let column = self.column(name)?;
        if let Column::Numbers { .. } = self.columns[column] {
            let mut levels = Levels::default();
            let mut cells = Arc::make_mut(&mut self.cells).column_mut(column);
            cells.mapv_inplace(|code| levels.index_of(&Value::code(code)));
            Arc::make_mut(&mut self.columns)[column] = Column::Levels(levels.values);
        }
        Ok(self)
    }

    /// Gives each row a name, which its trials carry. `column` is what sheets call the names. Rows
    /// with equal settings are then separate experiments, and each is offered.
    ///
    /// ```
    /// let masses = bayesopt::Pool::from_array(bayesopt::ndarray::array![[74.1], [74.1]])?;
    /// let pool = masses.labelled("compound", ["1-butanol", "2-butanol"])?;
    /// assert_eq!(pool.label(1), Some("2-butanol"));
    /// # Ok::<(), bayesopt::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is not one name for each row.
    pub fn labelled(
        self,
        column: &str,
        names: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Self> {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        if names.len() != self.len() {
            let (given, wanted) = (names.len(), self.len());
            return Err(Error::invalid(format!("{given} labels were given for {wanted} rows")));
        }
        Ok(Self { labels: Some(Arc::new(Labels { column: column.into(), names })), ..self })
    }

    /// The name of a row, if the rows are [labelled](Self::labelled).
    pub fn label(&self, row: usize) -> Option<&str> {
        self.labels.as_ref()?.names.get(row).map(String::as_str)
    }

    /// The heading of the rows' names, if they have any.
    pub fn label_column(&self) -> Option<&str> {
        self.labels.as_ref().map(|labels| labels.column.as_str())
    }

    /// The number of rows, which is never 0.
    #[expect(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.cells.nrows()
    }

    /// The settings in a row, counted from 0.
    ///
    /// # Errors
    /// If there is no such row.
    pub fn point(&self, row: usize) -> Result<Point> {
        let values = self.columns.iter().zip(self.row(row)?).map(|(column, &cell)| match column {
            Column::Numbers { .. } => Value::Real(cell),
            Column::Levels(levels) => levels[cell as usize].clone(),
        });
        Ok(Point { names: self.names.clone(), values: values.collect() })
    }

    pub(super) fn row(&self, row: usize) -> Result<ArrayView1<'_, f64>> {
        let last = self.len() - 1;
        (row <= last).then(|| self.cells.row(row)).ok_or_else(|| {
            Error::invalid(format!("there is no row {row}: the pool has rows 0 to {last}"))
        })
    }

    pub(super) fn column(&self, name: &str) -> Result<usize> {
        self.names.iter().position(|known| known == name).ok_or_else(|| {
            let known = self.names.join(", ");
            Error::parameter(name, format!("the pool has no such column; it has {known}"))
        })
    }

    /// For each column, the parameter that just covers it.
    pub(super) fn parameters(&self) -> Vec<Parameter> {
        let parameter = |(name, column): (&String, &Column)| {
            let domain = match *column {
                Column::Numbers { low, high } => Domain::Real { low, high, log: false, step: None },
                Column::Levels(ref values) => Domain::Categorical { values: values.clone() },
            };
            Parameter::new(name, domain)
        };
        self.names.iter().zip(self.columns.iter()).map(parameter).collect()
    }

    /// A digest of each column's first `rows` values, whether or not they were declared categorical.
    pub(super) fn fingerprint(&self, rows: usize) -> Fingerprint {
        let of_number = |number: f64| (number + 0.0).to_bits();
        let of_text = |text: String| text.bytes().map(u64::from).fold(0, mix);
        let of_value =
            |value: &Value| value.as_number().map_or(of_text(value.to_string()), of_number);
        let of_levels = |column: &Column| match column {
            Column::Numbers { .. } => Vec::new(),
            Column::Levels(levels) => levels.iter().map(of_value).collect(),
        };
        let levels: Vec<Vec<u64>> = self.columns.iter().map(of_levels).collect();
        let mut digests = vec![0; levels.len()];
        for cells in self.cells.rows().into_iter().take(rows) {
            for ((digest, &cell), levels) in digests.iter_mut().zip(cells).zip(&levels) {
                *digest = mix(*digest, levels.get(cell as usize).map_or(of_number(cell), |&id| id));
            }
        }
        // As text, since some readers of JSON round large integers.
        let digests = digests.into_iter().map(|digest| format!("{digest:016x}"));
        Fingerprint { rows, columns: self.names.iter().cloned().zip(digests).collect() }
    }
}

/// Enough of a pool to tell later whether its rows are still the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fingerprint {
    pub rows: usize,
    columns: BTreeMap<String, String>,
}

impl Fingerprint {
    /// How `pool` differs from the original, other than by further rows or by its choice of columns.
    pub fn change_in(&self, pool: &Pool) -> Option<String> {
        if pool.len() < self.rows {
            return Some(format!("it had {} rows and now has {}", self.rows, pool.len()));
        }
        let now = pool.fingerprint(self.rows).columns;
        let differs =
            |name: &&String| self.columns.get(*name).is_some_and(|old| *old != now[*name]);
        now.keys().find(differs).map(|name| format!("column `{name}` has other values"))
    }
}

/// The distinct values of a column, in the order in which they appear.
#[derive(Clone, Default)]
pub(crate) struct Levels {
    pub values: Vec<Value>,
    indices: HashMap<String, usize>,
}

impl Levels {
    /// The cell that stands for `value`, which is added if it is new.
    pub fn index_of(&mut self, value: &Value) -> f64 {
        *self.indices.entry(value.key()).or_insert_with(|| {
            self.values.push(value.clone());
            self.values.len() - 1
        }) as f64
    }
}
