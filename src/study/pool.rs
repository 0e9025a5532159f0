use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Study;
use crate::{Error, Pool, Result, Space};

/// A CSV file or workbook whose rows are the only points that may be suggested. Reading it needs the `csv` feature.
///
/// Without `parameters`, every column is an input but the outcomes, the `label` and those in `ignore`. With them,
/// the columns of those names are.
///
/// ```
/// use bayesopt::study::PoolChoice;
///
/// let mut pool = PoolChoice::new("screen.csv");
/// pool.ignore.push("supplier".into());
/// assert_eq!(pool, serde_json::from_str(r#"{"path": "screen.csv", "ignore": ["supplier"]}"#)?);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct PoolChoice {
    /// The file.
    pub path: PathBuf,
    /// Columns whose values have no order, even if they are numbers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub categorical: Vec<String>,
    /// The column that names the rows, if it is not to be found by its look.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// The worksheet to read, in a workbook that has several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub worksheet: Option<String>,
    /// The decimal mark, if the file's numbers leave it open.
    #[cfg(feature = "csv")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decimal: Option<crate::table::DecimalMark>,
    /// Other columns that are not inputs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ignore: Vec<String>,
    /// See [`OptimizerBuilder::pool_may_change`](crate::OptimizerBuilder::pool_may_change).
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub may_change: bool,
}

impl PoolChoice {
    /// The pool in this file.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }
}

impl Study {
    /// The parameters, limited to the pool if there is one.
    pub(super) fn space(&self) -> Result<Space> {
        let declared = || Space::new(self.described_parameters()?);
        match &self.pool {
            None => declared(),
            Some(choice) if self.parameters.is_empty() => {
                Space::from_pool(self.read(choice, None)?)
            }
            Some(choice) if choice.categorical.is_empty() && choice.ignore.is_empty() => {
                let space = declared()?;
                let pool = self.read(choice, Some(&space))?;
                space.with_pool(pool)
            }
            Some(_) => Err(Error::invalid(
                "`parameters` already say which columns are inputs, and of what type: leave out \
                 `pool.categorical` and `pool.ignore`",
            )),
        }
    }

    #[cfg(feature = "csv")]
    fn read(&self, choice: &PoolChoice, space: Option<&Space>) -> Result<Pool> {
        use crate::table::Table;

        let mut table =
            choice.decimal.into_iter().fold(Table::read(&choice.path)?, Table::with_decimal_mark);
        if let Some(name) = &choice.worksheet {
            table = table.worksheet(name)?;
        }
        let pool = match space {
            Some(space) => {
                let names = Vec::from_iter(self.parameters.iter().map(|it| it.name.clone()));
                table = table.headed_by(&names)?;
                table.pool_in(space)?
            }
            None => self.inferred_pool(choice, &table)?,
        };
        choice.label.iter().try_fold(pool, |pool, column| table.label(pool, column))
    }

    #[cfg(feature = "csv")]
    fn inferred_pool(&self, choice: &PoolChoice, table: &crate::table::Table) -> Result<Pool> {
        let objectives = self.objectives.iter().map(|objective| &objective.name);
        let outcomes = objectives.chain(self.constraints.iter().map(|constraint| &constraint.name));
        let ignore =
            outcomes.filter(|name| table.has(name)).chain(&choice.ignore).chain(&choice.label);
        table.pool(&choice.categorical, &ignore.cloned().collect::<Vec<_>>())
    }

    #[cfg(not(feature = "csv"))]
    fn read(&self, _: &PoolChoice, _: Option<&Space>) -> Result<Pool> {
        Err(Error::invalid("reading a pool from a file needs bayesopt's `csv` feature"))
    }
}
