use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{SavedStudy, Study};
use crate::{Error, Point, Result, Space, Status, Trial};

/// An earlier study of a similar problem: its `results`, or the `path` of a saved study or a sheet.
/// See [`OptimizerBuilder::related`](crate::OptimizerBuilder::related).
///
/// ```
/// let text = r#"{"results": [{"params": {"heat": 60}, "values": {"yield": 71.5}}]}"#;
/// let related: bayesopt::study::RelatedChoice = serde_json::from_str(text)?;
/// assert_eq!(related.results[0].values["yield"], Some(71.5));
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RelatedChoice {
    /// Its results.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub results: Vec<RelatedResult>,
    /// A file that holds them: a saved study if it ends in `.json`, and otherwise a sheet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
}

/// One result of an earlier study.
/// [`RelatedChoice`] has an example.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RelatedResult {
    /// Its settings.
    pub params: Point,
    /// Its values, by outcome. One must have the objective's name, unless it is the only one.
    pub values: BTreeMap<String, Option<f64>>,
}

impl Study {
    /// The settings and the objective's value of each result of an earlier study.
    pub(super) fn read_related(
        &self,
        choice: &RelatedChoice,
        space: &Space,
    ) -> Result<Vec<(Point, f64)>> {
        let objective = self.objectives.first().map_or("", |objective| &objective.name);
        Ok(match (&choice.path, &choice.results[..]) {
            (None, results) => {
                let result = |RelatedResult { params, values }: &RelatedResult| {
                    Some((params.clone(), (*value_of(objective, values)?)?))
                };
                results.iter().filter_map(result).collect()
            }
            (Some(path), [])
                if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json")) =>
            {
                let trials = SavedStudy::load(path)?.state.trials.into_iter();
                let result = |trial: Trial| {
                    Some((trial.point().clone(), *value_of(objective, trial.values())?))
                };
                trials
                    .filter(|trial| trial.status() == Status::Complete)
                    .filter_map(result)
                    .collect()
            }
            (Some(path), []) => read_sheet(path, objective, space)?,
            _ => {
                return Err(Error::invalid(
                    "a `related` study takes `results` or a `path`, not both",
                ));
            }
        })
    }
}

/// The value that has the objective's name, or else the only one.
fn value_of<'a, T>(objective: &str, values: &'a BTreeMap<String, T>) -> Option<&'a T> {
    values.get(objective).or(values.values().next().filter(|_| values.len() == 1))
}

#[cfg(feature = "csv")]
fn read_sheet(path: &std::path::Path, objective: &str, space: &Space) -> Result<Vec<(Point, f64)>> {
    let table = crate::table::Table::read(path)?;
    let (outcome, mut results) = (table.column(objective)?, Vec::new());
    for row in table.rows()? {
        let (row, mut point) = (row?, Point::default());
        for axis in space.axes().iter().filter(|axis| table.has(axis.name())) {
            let column = table.column(axis.name())?;
            point = match row.setting(column, axis, space) {
                Ok(value) => point.with(axis.name(), value),
                Err(_) if row.cell(column).is_empty() => point,
                // Another study may have levels of its own, and those rows say nothing here.
                Err(_) if axis.is_categorical() => point.with(axis.name(), row.cell(column)),
                Err(error) => return Err(error),
            };
        }
        results.extend(row.as_number(outcome)?.map(|value| (point, value)));
    }
    Ok(results)
}

#[cfg(not(feature = "csv"))]
fn read_sheet(_: &std::path::Path, _: &str, _: &Space) -> Result<Vec<(Point, f64)>> {
    Err(Error::invalid("reading a `related` sheet needs bayesopt's `csv` feature"))
}
