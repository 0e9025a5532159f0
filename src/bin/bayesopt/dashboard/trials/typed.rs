//! Recording what is typed into the tables.

use std::collections::BTreeMap;

use bayesopt::operation::{Campaign, Entry};
use bayesopt::{Ask, Optimizer, Point, Status, Trial, sheet};
use serde_json::{Value, json};

use super::columns::{CELL, NOTE};
use super::version;
use crate::dashboard::fields::{Edits, Fields};
use crate::dashboard::mistake::{Mistake, Result};

/// Puts a fault that the library found in a setting or an outcome beside its cell.
pub fn in_cell(error: bayesopt::Error) -> Mistake {
    let mistake = Mistake::from(error);
    Mistake { field: mistake.quantity.as_ref().map(|name| format!("{CELL}{name}")), ..mistake }
}

/// The settings whose cells are filled in.
pub fn point(optimizer: &Optimizer, fields: &Fields) -> Result<Point> {
    let filled = fields.under(CELL).filter(|(_, text)| !text.trim().is_empty());
    let setting =
        |(name, text): (_, &str)| Ok((name, sheet::setting(optimizer.space(), name, text.trim())?));
    filled.map(setting).collect::<bayesopt::Result<_>>().map_err(in_cell)
}

/// Suggests `count` trials, with any settings held, and says why if there are fewer.
pub fn ask(campaign: &mut Campaign, fields: &Fields) -> Result<Value> {
    let (count, most) = (fields.whole("count")?, bayesopt::limits::BATCH);
    if !(1..=most).contains(&count) {
        return Err(Mistake::new(format!("a batch has from 1 to {most} experiments")).at("count"));
    }
    if campaign.optimizer.is_out_of_budget() {
        return Err(Mistake::new("the budget is spent. To go on, raise it in the set-up"));
    }
    let ask = Ask::count(count).context(point(&campaign.optimizer, fields)?).by_hand();
    let asked = campaign.ask(&ask).map_err(in_cell)?;
    let found = asked.trials.len();
    let reason = asked.reason.as_deref().unwrap_or("the others are tried, awaited or too near");
    let note = format!("only {found} of {count} could be suggested: {reason}");
    Ok(json!({"note": (found < count).then(|| Mistake::new(note).message)}))
}

pub fn withdraw(campaign: &mut Campaign, id: u64, seen: &str) -> Result<Value> {
    if version(campaign.optimizer.trial(id)?) != seen {
        return Err(Mistake::new(format!(
            "trial {id} has just been changed elsewhere; look at it again"
        )));
    }
    Ok(json!(campaign.withdraw(id)?))
}

/// Saves every row that has a result, or none. A row's key is its trial's id, unless it is new.
pub fn save(campaign: &mut Campaign, edits: &Edits) -> Result<Value> {
    let mut saved = serde_json::Map::new();
    for (key, fields) in edits {
        let id = save_row(campaign, key.parse().ok(), fields).map_err(|it| it.in_row(key))?;
        if let Some(trial) = id.map(|id| campaign.optimizer.trial(id)).transpose()? {
            let (id, status) = (trial.id(), trial.status());
            saved.insert(
                key.clone(),
                json!({"id": id, "status": status, "version": version(trial)}),
            );
        }
    }
    Ok(saved.into())
}

/// Returns the trial's id, unless the row still waits for its result.
fn save_row(campaign: &mut Campaign, id: Option<u64>, fields: &Fields) -> Result<Option<u64>> {
    let optimizer = &campaign.optimizer;
    let trial = id.map(|id| optimizer.trial(id)).transpose()?;
    let cells = cells(optimizer, trial, fields)?;
    let outcomes = optimizer.setup().measured_outcomes();
    let has_result =
        cells.iter().any(|(name, text)| outcomes.contains(name) && !text.trim().is_empty());
    if trial.is_some_and(Trial::is_open) && !has_result {
        return Ok(None);
    }
    trial.iter().try_for_each(|trial| require_unchanged(trial, fields))?;
    let is_noted = |name: &str| trial.is_some_and(|it| it.notes().contains_key(name));
    let notes = fields.under(NOTE).filter(|(name, text)| !text.is_empty() || is_noted(name));
    let notes = BTreeMap::from_iter(notes.map(|(name, text)| (name.into(), text.into())));
    let cost = fields.number("cost")?;
    if let Some(id) = id.filter(|_| trial.is_some_and(Trial::is_finished) && is_aside(fields)) {
        // The result stays as it is, with the reason for a failure or a stop.
        campaign.optimizer.annotate(id, notes, cost)?;
        return Ok(Some(id));
    }
    let mut entry = match id {
        Some(id) => sheet::amendment(optimizer, id, &cells),
        None => sheet::addition(optimizer, &cells),
    }
    .map_err(in_cell)?;
    entry.cost = cost;
    entry.notes.extend(notes);

    let last = campaign.study.early_stopping.map(|curve| curve.steps);
    let step = fields.filled("step").map(|_| fields.whole("step")).transpose()?;
    match id.zip(step.filter(|_| step != last)) {
        Some((id, step)) => report_step(campaign, id, step, &entry)?,
        None => campaign.record(&entry).map_err(in_cell)?,
    }
    Ok(id.or(campaign.optimizer.trials().last().map(Trial::id)))
}

/// Whether only notes and the cost are edited.
fn is_aside(fields: &Fields) -> bool {
    fields.0.keys().all(|it| it.starts_with(NOTE) || ["cost", "version"].contains(&&**it))
}

fn report_step(campaign: &mut Campaign, id: u64, step: u32, entry: &Entry) -> Result<()> {
    if entry.params.is_some() || !entry.notes.is_empty() {
        let fault =
            "a step takes results only; give other settings and notes with the final result";
        return Err(Mistake::new(fault).at("step"));
    }
    let reported = campaign.optimizer.progress(id, step, entry.measurement());
    reported.map(drop).map_err(|error| Mistake::from(error).at("step"))
}

/// A row's cells as a sheet would have them, where the objectives say whether it failed.
fn cells<'a>(
    optimizer: &'a Optimizer,
    trial: Option<&Trial>,
    fields: &'a Fields,
) -> Result<Vec<(&'a str, &'a str)>> {
    let setup = optimizer.setup();
    let is_kept = |(name, text): &(&str, &str)| {
        !text.trim().is_empty() || trial.is_some() && optimizer.space().index_of(name).is_err()
    };
    let mut cells = Vec::from_iter(fields.under(CELL).filter(is_kept));
    let mut objectives = setup.measured_outcomes();
    objectives.retain(|name| setup.objectives().iter().any(|it| it.name == *name));
    let field = |name: &str| format!("{CELL}{name}");
    let has_failed = trial.is_some_and(|it| it.status() == Status::Failed);
    if !(if fields.has("failed") { fields.is_on("failed") } else { has_failed }) {
        // Once the tick is gone, what is still empty is unmeasured.
        let empty =
            objectives.into_iter().filter(|name| trial.is_some_and(|it| it.value(name).is_none()));
        cells.extend(
            empty.filter(|name| has_failed && !fields.has(&field(name))).map(|name| (name, "")),
        );
        return Ok(cells);
    }
    let has_value = |name: &&&str| match fields.0.get(&field(name)) {
        Some(text) => !text.trim().is_empty(),
        None => !has_failed && trial.is_some_and(|it| it.value(name).is_some()),
    };
    if let Some(name) = objectives.iter().find(has_value) {
        let all = Vec::from_iter(objectives.iter().map(|name| field(name)));
        return Err(Mistake::new(format!(
            "this is ticked as failed, but `{name}` has a result. Which is right?"
        ))
        .at(&field(name))
        .choice("Keep the result", [("failed", "")])
        .choice("It failed", all.iter().map(|field| (&**field, ""))));
    }
    objectives
        .retain(|name| fields.has(&field(name)) || trial.is_none_or(|it| it.value(name).is_none()));
    cells.extend(objectives.into_iter().map(|name| (name, "failed")));
    Ok(cells)
}

fn require_unchanged(trial: &Trial, fields: &Fields) -> Result<()> {
    let (id, latest) = (trial.id(), version(trial));
    if fields.text("version") == latest {
        return Ok(());
    }
    let values = trial.values().iter().map(|(name, value)| format!("{name} {value}"));
    let state = match trial.status() {
        Status::Complete => format!("has {}", Vec::from_iter(values).join(", ")),
        status => format!("is {status:?}").to_lowercase(),
    };
    Err(Mistake::new(format!("trial {id} was changed elsewhere while you typed. It now {state}"))
        .choice("Save mine over it", [("version", &*latest)])
        .or_discard("Forget what I typed"))
}
