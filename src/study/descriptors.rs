//! Descriptors that a study keeps in a file.

use std::path::{Path, PathBuf};

use super::Study;
use crate::{Descriptors, Parameter, Result};

impl Study {
    /// The files that it names: its pool, and its tables of descriptors.
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let tables = self.parameters.iter_mut().filter_map(|each| match &mut each.descriptors {
            Some(Descriptors::File(path)) => Some(path),
            _ => None,
        });
        let related = self.related.iter_mut().filter_map(|each| each.path.as_mut());
        self.pool.iter_mut().map(|pool| &mut pool.path).chain(tables).chain(related)
    }

    /// The parameters, with their descriptors read from any files.
    pub(super) fn described_parameters(&self) -> Result<Vec<Parameter>> {
        let mut parameters = self.parameters.clone();
        for parameter in &mut parameters {
            if let Some(Descriptors::File(path)) = &parameter.descriptors {
                parameter.descriptors = Some(read(path, &parameter.name)?);
            }
        }
        Ok(parameters)
    }
}

/// Levels are in the column that has the parameter's name, or else in the first. Another column with
/// no number at all, such as a structure, is left out.
#[cfg(feature = "csv")]
fn read(path: &Path, parameter: &str) -> Result<Descriptors> {
    let table = crate::table::Table::read(path)?;
    let table = table.clone().using((0..table.columns().len()).collect());
    let rows = table.rows()?.collect::<Result<Vec<_>>>()?;
    let columns = table.columns();
    let names = &columns[if table.has(parameter) { table.column(parameter)? } else { 0 }];
    let has_numbers = |name: &&String| {
        table
            .column(name)
            .is_ok_and(|column| rows.iter().any(|row| !matches!(row.as_number(column), Ok(None))))
    };
    let numeric = columns.iter().filter(|column| *column != names && !column.is_empty());
    let numeric: Vec<&String> = numeric.filter(has_numbers).collect();
    let mut described = std::collections::BTreeMap::new();
    for row in &rows {
        let number = |column: &&String| {
            row.number(column)?.ok_or_else(|| row.error(format!("`{column}` has no number")))
        };
        let (level, numbers) =
            (row.text(names)?, numeric.iter().map(number).collect::<Result<_>>()?);
        if described.insert(level.to_owned(), numbers).is_some() {
            return Err(row.error(format!("`{level}` has a row already")));
        }
    }
    Ok(Descriptors::Table(described))
}

#[cfg(not(feature = "csv"))]
fn read(_: &Path, parameter: &str) -> Result<Descriptors> {
    let reason = "reading its descriptors from a file needs bayesopt's `csv` feature";
    Err(crate::Error::parameter(parameter, reason))
}
