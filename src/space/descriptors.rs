//! Numbers that describe the levels of a categorical parameter, and so say which are alike.

use std::collections::BTreeMap;
use std::path::PathBuf;

use ndarray::{Array1, Array2, Axis};
use serde::{Deserialize, Deserializer, Serialize};

use super::Value;
use crate::limits;

/// Up to this many descriptors are weighed one by one. More are reduced to principal components,
/// since a study never has enough results to weigh hundreds.
const WEIGHED: usize = 12;
const COMPONENTS: usize = 6;
const POWER_STEPS: usize = 40;
/// However well levels are described, this share of their difference is expected to be their own.
const LEAST_OWN: f64 = 0.05;

/// Numbers for each level of a categorical parameter, by which levels are alike. Their units do not
/// matter, and they may be many, correlated or useless.
///
/// ```
/// let space = bayesopt::Space::builder()
///     .categorical("solvent", ["water", "ethanol", "hexane"])
///     .descriptors([("water", [80.1, 100.0]), ("ethanol", [24.5, 78.0]), ("hexane", [1.9, 69.0])])
///     .build()?;
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Descriptors {
    /// The numbers of each level, by its name. Names that are not levels are ignored.
    Table(BTreeMap<String, Vec<f64>>),
    /// A CSV file with a row for each level, which a [`Study`](crate::Study) reads.
    File(PathBuf),
}

impl<N: Into<String>, R: Into<Vec<f64>>, I: IntoIterator<Item = (N, R)>> From<I> for Descriptors {
    fn from(rows: I) -> Self {
        Self::Table(rows.into_iter().map(|(name, row)| (name.into(), row.into())).collect())
    }
}

impl<'de> Deserialize<'de> for Descriptors {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match serde_json::Value::deserialize(deserializer)? {
            serde_json::Value::String(path) => Ok(Self::File(path.into())),
            table => crate::tagged::located(table).map(Self::Table).map_err(|error| {
                serde::de::Error::custom(format!(
                    "`descriptors` are a file's name, or a list of numbers for each level: {error}"
                ))
            }),
        }
    }
}

/// Descriptors as models see them. Two levels are a squared distance of `own` plus that between their
/// features apart, which is 1 on average, as between any two plain categories.
#[derive(Debug)]
pub(crate) struct Features {
    /// A row for each feature, and a column for each level.
    pub rows: Array2<f64>,
    pub own: f64,
}

impl Features {
    /// The features of `levels`, or what is wrong with their descriptors.
    pub(super) fn new(descriptors: &Descriptors, levels: &[Value]) -> Result<Self, String> {
        let mut rest = standardised(&table(descriptors, levels)?);
        let (count, described) = (levels.len() as f64, rest.nrows() as f64);
        let rows = if rest.nrows() <= WEIGHED {
            rest
        } else {
            let components =
                Vec::from_iter((0..COMPONENTS).map_while(|_| take_component(&mut rest)));
            Array2::from_shape_fn((components.len(), levels.len()), |(row, at)| components[row][at])
        };
        // Two levels differ in a standardised descriptor by a mean square of 2n/(n − 1).
        let scale = (1.0 - LEAST_OWN) * (count - 1.0) / (2.0 * count * described.max(1.0));
        let explained = (1.0 - LEAST_OWN) * rows.powi(2).sum() / (count * described.max(1.0));
        Ok(Self { rows: rows * scale.sqrt(), own: 1.0 - explained })
    }

    /// How many weights a kernel fits: one for `own`, then one for each feature.
    pub fn weight_count(&self) -> usize {
        1 + self.rows.nrows()
    }

    /// The other levels, the most like `level` first.
    pub fn nearest(&self, level: usize) -> Vec<usize> {
        let offsets = &self.rows - &self.rows.column(level).insert_axis(Axis(1));
        let distances = offsets.powi(2).sum_axis(Axis(0));
        let mut others = Vec::from_iter((0..distances.len()).filter(|&other| other != level));
        others.sort_by(|&a, &b| distances[a].total_cmp(&distances[b]));
        others
    }
}

/// A row for each descriptor, and a column for each level.
fn table(descriptors: &Descriptors, levels: &[Value]) -> Result<Array2<f64>, String> {
    let Descriptors::Table(given) = descriptors else {
        return Err("its descriptors are in a file, which only a `Study` reads".into());
    };
    let by_key: BTreeMap<_, _> =
        given.iter().map(|(name, row)| (Value::from(name.as_str()).loose_key(), row)).collect();
    let row_of = |level: &Value| {
        let row = given.get(&level.to_string()).or_else(|| by_key.get(&level.loose_key()).copied());
        row.ok_or_else(|| format!("the level `{level}` has no descriptors"))
    };
    let rows = levels.iter().map(row_of).collect::<Result<Vec<_>, _>>()?;
    let width = rows[0].len();
    if !(1..=limits::DESCRIPTORS).contains(&width) {
        return Err(format!("a level takes 1 to {} descriptors, not {width}", limits::DESCRIPTORS));
    }
    for (level, row) in levels.iter().zip(&rows) {
        if row.len() != width {
            let (own, first) = (row.len(), &levels[0]);
            return Err(format!("`{level}` has {own} descriptors, but `{first}` has {width}"));
        }
        if !row.iter().all(|number| number.is_finite()) {
            return Err(format!("a descriptor of `{level}` is not a finite number"));
        }
    }
    Ok(Array2::from_shape_fn((width, levels.len()), |(descriptor, level)| rows[level][descriptor]))
}

/// The rows that vary, each with mean 0 and deviation 1.
fn standardised(table: &Array2<f64>) -> Array2<f64> {
    let varying = table.rows().into_iter().filter(|row| row.iter().any(|&each| each != row[0]));
    let standardise = |row: ndarray::ArrayView1<f64>| {
        // Dividing first keeps squares from overflowing.
        let row = &row / row.fold(0.0, |largest: f64, each| largest.max(each.abs()));
        ((&row - row.mean().unwrap_or(0.0)) / row.std(0.0).max(f64::EPSILON)).to_vec()
    };
    crate::numeric::linalg::stack(varying.map(standardise), table.ncols())
}

/// Removes the leading principal component from `rest` by power iteration, and returns each level's
/// score on it, unless nothing is left.
fn take_component(rest: &mut Array2<f64>) -> Option<Array1<f64>> {
    let longest = rest.rows().into_iter().max_by(|a, b| a.dot(a).total_cmp(&b.dot(b)))?;
    let mut scores = Some(longest.to_owned()).filter(|row| row.dot(row) > 1e-12)?;
    let mut loadings = Array1::zeros(0);
    for _ in 0..POWER_STEPS {
        loadings = rest.dot(&scores);
        loadings /= loadings.dot(&loadings).sqrt();
        scores = loadings.dot(rest);
    }
    for (mut row, loading) in rest.rows_mut().into_iter().zip(loadings) {
        row.scaled_add(-loading, &scores);
    }
    Some(scores)
}
