//! Reading the rows of a sheet, in terms of one study.

use crate::table::{Row, Table};
use crate::{Error, Optimizer, Parameter, Point, Result, Space, Value};

use super::{defused, own_column, sd_field};
use crate::operation::Entry;

/// Finds a study's columns in a table.
pub struct Reader<'a> {
    table: &'a Table,
    optimizer: &'a Optimizer,
    /// Each parameter that has a column, and a space of that column alone, which types its cells.
    settings: Vec<(&'a Parameter, Space)>,
}

impl<'a> Reader<'a> {
    pub fn new(table: &'a Table, optimizer: &'a Optimizer) -> Result<Self> {
        let mut settings = Vec::new();
        for parameter in optimizer.space().axes().iter().map(|axis| axis.parameter()) {
            if let Some(name) = column(table, &parameter.name) {
                let alone = Parameter::new(name, parameter.domain.clone());
                settings.push((parameter, Space::new(vec![alone])?));
            }
        }
        Ok(Self { table, optimizer, settings })
    }

    /// The headings that mean nothing to the study, in case one is misspelt.
    pub fn unknown_columns(&self) -> Vec<&str> {
        let outcomes = self.optimizer.setup().outcomes();
        let known: Vec<String> = (self
            .settings
            .iter()
            .map(|(parameter, _)| parameter.name.clone()))
        .chain(outcomes.iter().flat_map(|&name| [name.into(), sd_field(name, self.optimizer)]))
        .chain(["id", "row", "status", "reason"].map(|name| own_column(name, self.optimizer)))
        .filter_map(|name| Some(column(self.table, &name)?.to_lowercase()))
        .collect();
        let headings = self.table.columns().iter().map(String::as_str);
        headings.filter(|name| !name.is_empty() && !known.contains(&name.to_lowercase())).collect()
    }

    /// What a row reports, unless it has no result or its status withdraws it.
    pub fn entry(&self, row: &Row, with_id: bool) -> Result<Option<Entry>> {
        let status = self.own_cell(row, "status")?.to_lowercase();
        let (mut entry, outcomes) = (Entry::default(), self.optimizer.setup().outcomes());
        for &name in &outcomes {
            let heading = column(self.table, name).unwrap_or_else(|| name.into());
            let is_objective = self.optimizer.setup().objectives().iter().any(|it| it.name == name);
            let value = match row.text(&heading)?.to_lowercase().as_str() {
                "failed" | "nan" => Some(None),
                "" if status == "failed" && is_objective => Some(None),
                _ => row.number(&heading)?.map(Some),
            };
            entry.values.extend(value.map(|value| (name.into(), value)));
            if let Some(heading) = column(self.table, &sd_field(name, self.optimizer)) {
                entry
                    .sd
                    .get_or_insert_default()
                    .extend(row.number(&heading)?.map(|sd| (name.into(), sd)));
            }
        }
        if entry.values.is_empty() || matches!(status.as_str(), "retracted" | "cancelled") {
            return Ok(None);
        }
        entry.id = if with_id { self.id(row)? } else { None };
        let point = self.point(row)?;
        let is_unplaced = entry.id.is_none() && point.values().is_empty();
        entry.params = Some(if is_unplaced { self.pool_row(row)? } else { point });
        Ok(Some(entry))
    }

    /// The settings of the pool's row that this one names, if it does.
    fn pool_row(&self, row: &Row) -> Result<Point> {
        match (self.optimizer.space().pool(), self.own_cell(row, "row")?) {
            (None, _) | (_, "") => Ok(Point::default()),
            (Some(pool), text) => (text.parse().ok().and_then(|index| pool.point(index).ok()))
                .ok_or_else(|| row.error(format!("the pool has no row `{text}`"))),
        }
    }

    fn id(&self, row: &Row) -> Result<Option<u64>> {
        let text = self.own_cell(row, "id")?;
        if text.is_empty() {
            return Ok(None);
        }
        let number = row.number(&own_column("id", self.optimizer)).ok().flatten();
        let id = number.filter(|&id| id == id as u64 as f64).map(|id| id as u64);
        id.filter(|&id| self.optimizer.trial(id).is_ok()).map(Some).ok_or_else(|| {
            row.error(format!(
                "the study has no trial `{text}`; for past results, leave the id empty or use --past"
            ))
        })
    }

    /// The settings whose cells are filled in.
    fn point(&self, row: &Row) -> Result<Point> {
        let mut point = Vec::new();
        for (parameter, alone) in &self.settings {
            let heading = alone.axes()[0].name();
            let text = row.text(heading)?;
            let is_defused = |level: &&Value| {
                text.starts_with('\'')
                    && level.as_text().is_some_and(|level| defused(level) == text)
            };
            match parameter.levels().into_iter().flatten().find(is_defused) {
                Some(level) => point.push((&parameter.name, level.clone())),
                None if text.is_empty() => {}
                None => {
                    // Only the study's own space knows that a pool admits new categories.
                    let whole = |error| row.point(self.optimizer.space()).or(Err(error));
                    let read = row.point(alone).or_else(whole)?;
                    point.push((&parameter.name, read.get(heading)?.clone()));
                }
            }
        }
        Ok(point.into_iter().collect())
    }

    fn own_cell<'r>(&self, row: &'r Row, name: &str) -> Result<&'r str> {
        let heading = own_column(name, self.optimizer);
        if self.table.has(&heading) { row.text(&heading) } else { Ok("") }
    }
}

/// Every row of a table, as a point.
pub fn points(table: &Table, optimizer: &Optimizer) -> Result<Vec<Point>> {
    let reader = Reader::new(table, optimizer)?;
    let point = |row: Result<Row>| {
        let row = row?;
        let point = reader.point(&row)?;
        optimizer.space().encode(&point).map_err(|error: Error| row.error(error.to_string()))?;
        Ok(point)
    };
    table.rows()?.map(point).collect()
}

/// The heading under which a table has this name: as it is, or as our own sheets write it.
fn column(table: &Table, name: &str) -> Option<String> {
    [name.to_owned(), defused(name)].into_iter().find(|heading| table.has(heading))
}
