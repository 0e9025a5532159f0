//! Spaces that are limited to the rows of a pool.

use std::sync::Arc;

use ndarray::Array2;
use rayon::prelude::*;

use super::pool::{Column, Fingerprint};
use super::{Axis, Domain, Parameter, Point, Pool, Space, Value};
use crate::numeric::random::mix;
use crate::{Error, Result};

/// A pool as a space sees it. Coordinates are made a block at a time, so the pool is held only once.
#[derive(Debug)]
pub(crate) struct Rows {
    pool: Pool,
    sources: Vec<Source>,
    /// The first row of each distinct setting, in order.
    distinct: Vec<usize>,
    /// The same rows, or all if they are labelled, after the digests of their coordinates, sorted.
    index: Vec<(u64, usize)>,
    /// Whether the parameters were read off the pool, so that the user stated no bounds or levels.
    is_inferred: bool,
    fingerprint: Fingerprint,
}

/// The column that gives an axis its coordinates.
#[derive(Debug)]
struct Source {
    axis: Arc<Axis>,
    column: usize,
    /// The coordinate of each level, if the column has levels.
    levels: Option<Vec<f64>>,
}

impl Source {
    fn new(axis: &Arc<Axis>, pool: &Pool, is_inferred: bool) -> Result<Self> {
        let column = pool.column(axis.name())?;
        let levels = match &pool.columns[column] {
            Column::Numbers { .. } => None,
            Column::Levels(levels) if is_inferred => {
                Some((0..levels.len()).map(|index| index as f64).collect())
            }
            Column::Levels(levels) => {
                Some(levels.iter().map(|level| Ok(axis.encode(level)?.1)).collect::<Result<_>>()?)
            }
        };
        Ok(Self { axis: axis.clone(), column, levels })
    }

    fn coordinate(&self, cell: f64) -> Result<f64> {
        match (&self.levels, &self.axis.parameter().domain) {
            (Some(levels), _) => Ok(levels[cell as usize]),
            (None, Domain::Real { .. }) => self.axis.to_coordinate(cell),
            (None, _) => Ok(self.axis.encode(&cell.into())?.1),
        }
    }
}

impl Rows {
    fn new(axes: &[Arc<Axis>], pool: Pool, is_inferred: bool) -> Result<Self> {
        const BLOCK: usize = 1_024;
        let sources = axes.iter().map(|axis| Source::new(axis, &pool, is_inferred));
        let (sources, fingerprint) =
            (sources.collect::<Result<_>>()?, pool.fingerprint(pool.len()));
        let all: Vec<usize> = (0..pool.len()).collect();
        let rows =
            Self { pool, sources, distinct: vec![], index: vec![], is_inferred, fingerprint };
        let entries = |block: &[usize]| -> Result<Vec<(u64, usize)>> {
            let x = rows.encode(block)?;
            Ok(x.rows().into_iter().map(digest).zip(block.iter().copied()).collect())
        };
        let blocks: Vec<_> = all.par_chunks(BLOCK).map(entries).collect();
        let mut index = blocks.into_iter().collect::<Result<Vec<_>>>()?.concat();
        index.par_sort_unstable();
        if rows.pool.label_column().is_none() {
            index.dedup_by_key(|entry| entry.0);
        }
        let mut distinct = Vec::from_iter(index.chunk_by(|a, b| a.0 == b.0).map(|same| same[0].1));
        distinct.par_sort_unstable();
        Ok(Self { distinct, index, ..rows })
    }

    /// The coordinates of some rows.
    pub fn encode(&self, rows: &[usize]) -> Result<Array2<f64>> {
        let mut x = Array2::zeros((rows.len(), self.sources.len()));
        for (mut point, &row) in x.rows_mut().into_iter().zip(rows) {
            let cells = self.pool.row(row)?;
            for (entry, source) in point.iter_mut().zip(&self.sources) {
                *entry = source
                    .coordinate(cells[source.column])
                    .map_err(|error| Error::invalid(format!("row {row} of the pool: {error}")))?;
            }
        }
        Ok(x)
    }

    /// The first row of each distinct setting, in order.
    pub fn distinct(&self) -> &[usize] {
        &self.distinct
    }

    /// The first row whose coordinates are `x`.
    pub fn find(&self, x: &[f64]) -> Option<usize> {
        self.at(x).next()
    }

    /// The rows at `x`, if there are several that their labels keep apart.
    pub fn twins(&self, x: &[f64]) -> Vec<usize> {
        self.at(x).nth(1).map_or(Vec::new(), |_| self.at(x).collect())
    }

    fn at(&self, x: &[f64]) -> impl Iterator<Item = usize> {
        let key = digest(x);
        let later = &self.index[self.index.partition_point(|entry| entry.0 < key)..];
        later.iter().take_while(move |entry| entry.0 == key).map(|entry| entry.1)
    }

    pub fn fingerprint(&self) -> &Fingerprint {
        &self.fingerprint
    }
}

fn digest<'a>(x: impl IntoIterator<Item = &'a f64>) -> u64 {
    x.into_iter().map(|x| (x + 0.0).to_bits()).fold(0, mix)
}

impl Space {
    /// The space of a pool's rows, with a parameter for each column. Results from outside the pool
    /// may have any numbers and any categories.
    ///
    /// ```
    /// use bayesopt::ndarray::array;
    /// use bayesopt::{Optimizer, Pool, Space};
    ///
    /// let pool = Pool::from_array(array![[0.0, 1.0], [0.5, 3.0], [1.0, 2.0]])?;
    /// let mut optimizer = Optimizer::maximize(Space::from_pool(pool)?).build()?;
    /// optimizer.add_row(0, 1.5)?;
    /// optimizer.add_row(2, 0.7)?;
    /// assert_eq!(optimizer.ask()?.row(), Some(1));
    /// # Ok::<(), bayesopt::Error>(())
    /// ```
    ///
    /// # Errors
    /// If it has too many columns, or two of one name.
    pub fn from_pool(pool: Pool) -> Result<Self> {
        Self::new(pool.parameters())?.limited_to(pool, true)
    }

    /// This space, limited to a pool that has a column for each parameter. Rows that break the
    /// bounds or any other limit are never suggested.
    ///
    /// # Errors
    /// If a column is missing, a cell does not suit its parameter, or a parameter is conditional.
    pub fn with_pool(self, pool: Pool) -> Result<Self> {
        self.limited_to(pool, false)
    }

    fn limited_to(self, pool: Pool, is_inferred: bool) -> Result<Self> {
        if let Some(axis) = self.axes.iter().find(|axis| !axis.parameter().when.is_empty()) {
            return Err(Error::parameter(
                axis.name(),
                "a pool's rows set every parameter, so it cannot have a `when`",
            ));
        }
        Ok(Self { rows: Some(Arc::new(Rows::new(&self.axes, pool, is_inferred)?)), ..self })
    }

    /// The pool to which suggestions are limited.
    pub fn pool(&self) -> Option<&Pool> {
        self.rows().map(|rows| &rows.pool)
    }

    /// The coordinates of some rows of the pool.
    ///
    /// # Errors
    /// If there is no pool, or no such row.
    pub fn encode_rows(&self, rows: &[usize]) -> Result<Array2<f64>> {
        self.require_rows()?.encode(rows)
    }

    pub(crate) fn rows(&self) -> Option<&Rows> {
        self.rows.as_deref()
    }

    pub(crate) fn require_rows(&self) -> Result<&Rows> {
        self.rows().ok_or_else(|| Error::invalid("there is no pool, so there are no rows"))
    }

    /// Whether the bounds and levels only describe a pool, and so limit nothing.
    pub(crate) fn is_inferred(&self) -> bool {
        self.rows().is_some_and(|rows| rows.is_inferred)
    }

    /// The parameters' values in a row of the pool, just as they are written there.
    pub(crate) fn row_point(&self, row: usize) -> Result<Point> {
        let rows = self.require_rows()?;
        let whole = rows.pool.point(row)?;
        let values = rows.sources.iter().map(|source| whole.values[source.column].clone());
        Ok(Point { names: self.names.clone(), values: values.collect() })
    }

    /// The first row of the pool that has these settings.
    pub(crate) fn row_of(&self, point: &Point) -> Option<usize> {
        self.rows()?.find(&self.encode(point).ok()?)
    }

    /// The point at `x`: a row just as it is written, if it is one.
    pub(crate) fn point_at(&self, x: &[f64]) -> Result<Point> {
        self.rows()
            .and_then(|rows| rows.find(x))
            .map_or_else(|| Ok(self.decode(x)), |row| self.row_point(row))
    }

    /// This space with another pool. Parameters that were read off the old one are read off the new.
    pub(crate) fn with_other_pool(&self, pool: Pool) -> Result<Self> {
        if !self.is_inferred() {
            return self.clone().with_pool(pool);
        }
        if !self.polytope().is_whole() || !self.ingredients().is_empty() {
            return Err(Error::invalid(
                "under linear constraints or a cardinality, only a space whose parameters are declared can change its pool",
            ));
        }
        let all = pool.parameters();
        let axis = |name: &String| Axis::new(all[pool.column(name)?].clone()).map(Arc::new);
        let axes = self.names.iter().map(axis).collect::<Result<_>>()?;
        Self { axes, ..self.clone() }.limited_to(pool, true)
    }

    /// This space with any category of `point` that its pool lacks. No coordinate changes.
    pub(crate) fn admitting(&self, point: &Point) -> Result<Self> {
        let extended = |axis: &Arc<Axis>| match (axis.parameter().levels(), point.get(axis.name()))
        {
            (Some(levels), Ok(value)) if self.is_inferred() && is_new(value, levels) => {
                let values = levels.iter().chain([value]).cloned().collect();
                let domain = Domain::Categorical { values };
                Axis::new(Parameter::new(axis.name(), domain)).map(Arc::new)
            }
            _ => Ok(axis.clone()),
        };
        Ok(Self { axes: self.axes.iter().map(extended).collect::<Result<_>>()?, ..self.clone() })
    }
}

/// A number among names, or a name among codes, is a mistake rather than a new category.
fn is_new(value: &Value, levels: &[Value]) -> bool {
    let is_alike = |level: &Value| level.as_number().is_some() == value.as_number().is_some();
    !levels.contains(value) && levels.iter().any(is_alike)
}
