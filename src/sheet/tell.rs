//! Telling a sheet, so that telling it again adds only its new rows.

use std::collections::HashMap;
use std::fmt;

use crate::table::Table;
use crate::{Error, Optimizer, Point, Result, Status, Trial, Value};
use serde_json::json;

use super::{Reader, own_column};
use crate::operation::{Campaign, Entry};

/// How a sheet is told.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rules {
    /// Let a row replace the result that its trial already has
    pub amend: bool,
    /// Ignore the id column, as for the export of another study
    pub past: bool,
}

/// What became of a sheet's rows.
#[derive(Default)]
pub struct Summary {
    recorded: usize,
    known: usize,
    empty: usize,
    /// How many of the new results lie outside the limits on the inputs.
    outside: usize,
    unknown_columns: Vec<String>,
}

/// Tells a sheet.
///
/// On an error some rows may have been told: the caller discards the campaign.
pub fn tell(campaign: &mut Campaign, table: &Table, rules: Rules) -> Result<Summary> {
    let before = campaign.clone();
    let id_column = own_column("id", &before.optimizer);
    if rules.amend && !table.has(&id_column) {
        return Err(Error::Invalid(format!(
            "--amend needs a column `{id_column}`, to say which trials to correct; `export` lists the ids"
        )));
    }
    let reader = Reader::new(table, &before.optimizer)?;
    let unknown_columns = reader.unknown_columns().into_iter().map(String::from).collect();
    let mut summary = Summary { unknown_columns, ..Summary::default() };
    // Equal rows are replicates, so each earlier result accounts for one row only.
    let mut earlier: HashMap<String, Vec<u64>> = HashMap::new();
    for trial in before.ever_told() {
        let values = trial.values().iter().map(|(name, &value)| (name, value));
        earlier
            .entry(fingerprint(trial.point().values().iter(), values))
            .or_default()
            .push(trial.id());
    }
    let awaited: Vec<u64> = before.optimizer.pending().map(Trial::id).collect();
    for row in table.rows()? {
        let row = row?;
        let Some(entry) = reader.entry(&row, !rules.past)? else {
            summary.empty += 1;
            continue;
        };
        let told = tell_row(campaign, entry, &mut earlier, &awaited, rules);
        let is_new = told.map_err(|error| row.error(error.to_string()))?;
        *(if is_new { &mut summary.recorded } else { &mut summary.known }) += 1;
    }
    let Campaign { optimizer, .. } = &*campaign;
    let is_outside = |trial: &&Trial| {
        optimizer.space().encode(trial.point()).is_ok_and(|x| !optimizer.space().contains(&x))
    };
    let is_new = |trial: &&Trial| before.optimizer.trial(trial.id()).ok() != Some(trial);
    summary.outside = optimizer.trials().iter().filter(is_new).filter(is_outside).count();
    Ok(summary)
}

/// Records an entry unless it was told before, and says whether anything changed.
fn tell_row(
    campaign: &mut Campaign,
    entry: Entry,
    earlier: &mut HashMap<String, Vec<u64>>,
    awaited: &[u64],
    rules: Rules,
) -> Result<bool> {
    let optimizer = &mut campaign.optimizer;
    let old = entry.id.map(|id| optimizer.trial(id).cloned()).transpose()?;
    let point = completed(&entry.params.clone().unwrap_or_default(), old.as_ref(), optimizer)?;
    let values = entry.values.iter().filter_map(|(name, value)| Some((name, (*value)?)));
    let twins = earlier.entry(fingerprint(point.values().iter(), values)).or_default();
    let twin = twins.iter().position(|&id| entry.id.is_none_or(|own| own == id));
    let was_told = twin.map(|index| twins.swap_remove(index)).is_some();
    match &old {
        Some(_) if rules.amend => campaign.record(&entry)?,
        _ if was_told => return Ok(false),
        Some(old) => optimizer.tell(old.id(), entry.measurement())?,
        None => {
            let mut awaited = awaited.iter().filter_map(|&id| optimizer.trial(id).ok());
            let own =
                awaited.find(|trial| trial.status() == Status::Pending && *trial.point() == point);
            let id = own.map(Trial::id);
            campaign.record(&Entry { id, ..entry })?;
        }
    }
    old.map_or(Ok(true), |old| Ok(*campaign.optimizer.trial(old.id())? != old))
}

/// Every setting in the order of the space, with those that a row leaves out as they were suggested.
fn completed(given: &Point, trial: Option<&Trial>, optimizer: &Optimizer) -> Result<Point> {
    let setting = |name: &str| match (given.get(name), trial) {
        (Ok(value), _) => Ok(value),
        (Err(_), Some(trial)) => trial.point().get(name),
        (Err(_), None) => Err(Error::Invalid(format!(
            "there is no value for `{name}`: its cell is empty, or no column has that name"
        ))),
    };
    let names = optimizer.space().axes().iter().map(|axis| axis.name());
    names.map(|name| Ok((name, setting(name)?.clone()))).collect()
}

/// Text that is the same for equal results at equal settings.
fn fingerprint<'a>(
    settings: impl Iterator<Item = &'a Value>,
    values: impl Iterator<Item = (&'a String, f64)>,
) -> String {
    let settings = settings.map(|value| value.as_number().map_or(json!(value), |it| json!(it)));
    json!([settings.collect::<Vec<_>>(), values.collect::<Vec<_>>()]).to_string()
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { recorded, known, empty, outside, unknown_columns } = self;
        write!(f, "{recorded} recorded, {known} already known, {empty} without a result")?;
        if *outside > 0 {
            write!(
                f,
                "; {outside} outside the ranges or linear constraints, which cannot count as best"
            )?;
        }
        if !unknown_columns.is_empty() {
            write!(f, "; columns not used: {}", unknown_columns.join(", "))?;
        }
        Ok(())
    }
}
