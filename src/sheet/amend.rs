//! Settings and corrections that are typed one at a time, as `NAME=VALUE`.

use super::headings::{self, sd_field};
use crate::operation::Entry;
use crate::table::name::find_name;
use crate::table::{is_failure, is_no_result, parse_number};
use crate::{Error, Optimizer, Result, Space, Status, Trial, Value};

/// A trial's result, as the entry that would give it again.
pub(super) fn entry_of(trial: &Trial, optimizer: &Optimizer) -> Entry {
    let mut entry = Entry { id: Some(trial.id()), ..Entry::default() };
    let has_failed = trial.status() != Status::Complete && trial.reason().is_some();
    for name in optimizer.setup().measured_outcomes() {
        let is_lost = has_failed && !trial.result().unmeasured.contains(name);
        match trial.value(name) {
            None if !is_lost => drop(entry.unmeasured.insert(name.into())),
            value => drop(entry.values.insert(name.into(), value)),
        }
        let sd = trial.deviations().get(name).map(|&sd| (name.into(), sd));
        entry.sd.get_or_insert_default().extend(sd);
    }
    entry
}

/// A trial's result with some changes, ready for [`Campaign::record`](crate::operation::Campaign::record).
/// Each names a column of the [`results`](super::results) and gives its new text. The rest stays.
///
/// # Errors
/// If there is no such trial or column, or some text does not suit its column.
pub fn amendment(optimizer: &Optimizer, id: u64, changes: &[(&str, &str)]) -> Result<Entry> {
    let trial = optimizer.trial(id)?;
    let mut entry = entry_of(trial, optimizer);
    for &(name, text) in changes {
        if !fill(&mut entry, optimizer, name, text)? {
            if !trial.notes().contains_key(name) {
                return Err(unknown(name, optimizer));
            }
            entry.notes.insert(name.into(), super::notes::note(text));
        }
    }
    if entry.values.is_empty() {
        return Err(Error::trial(id, "it would have no result; give one, or retract it"));
    }
    Ok(entry)
}

/// A result that was never asked for, from the text of its cells. Outcomes that have none are unmeasured.
///
/// # Errors
/// If there is no such column, some text does not suit its column, or no outcome is given.
pub fn addition(optimizer: &Optimizer, cells: &[(&str, &str)]) -> Result<Entry> {
    let outcomes = optimizer.setup().measured_outcomes();
    let unmeasured = outcomes.iter().map(|&name| name.into()).collect();
    let mut entry = Entry { params: Some(Default::default()), unmeasured, ..Entry::default() };
    for &(name, text) in cells {
        if !fill(&mut entry, optimizer, name, text)? {
            return Err(unknown(name, optimizer));
        }
    }
    if entry.values.is_empty() {
        return Err(Error::outcome(outcomes[0], "the result has no value for it"));
    }
    Ok(entry)
}

/// Puts a cell into an entry, and says whether its column is one of the study's.
fn fill(entry: &mut Entry, optimizer: &Optimizer, name: &str, text: &str) -> Result<bool> {
    let (outcomes, text) = (optimizer.setup().measured_outcomes(), text.trim());
    let number = || parse_number(text).map_err(|error| Error::outcome(name, error.to_string()));
    if outcomes.contains(&name) && is_no_result(text) {
        entry.values.remove(name);
        entry.unmeasured.insert(name.into());
    } else if outcomes.contains(&name) {
        entry.unmeasured.remove(name);
        entry.values.insert(name.into(), (!is_failure(text)).then(number).transpose()?);
    } else if let Some(&outcome) = outcomes.iter().find(|it| sd_field(it, optimizer) == name) {
        let deviations = entry.sd.get_or_insert_default();
        deviations.remove(outcome);
        if !is_no_result(text) {
            deviations.insert(outcome.into(), number()?);
        }
    } else if name == headings::own("cost", optimizer) {
        entry.cost = Some(number()?);
    } else if optimizer.space().index_of(name).is_ok() {
        let value = setting(optimizer.space(), name, text)?;
        entry.params = Some(entry.params.take().unwrap_or_default().with(name, value));
    } else {
        return Ok(false);
    }
    Ok(true)
}

fn unknown(name: &str, optimizer: &Optimizer) -> Error {
    Error::invalid(format!(
        "`{name}` is not a parameter, a note of this trial or a measured outcome ({})",
        optimizer.setup().measured_outcomes().join(", ")
    ))
}

/// The value that some text gives a parameter: one of its levels, however it is typed, or a number.
///
/// # Errors
/// If there is no such parameter, or it takes numbers and the text is not one.
pub fn setting(space: &Space, name: &str, text: &str) -> Result<Value> {
    let levels = space.axes()[space.index_of(name)?].parameter().levels().unwrap_or_default();
    let names = Vec::from_iter(levels.iter().map(Value::to_string));
    Ok(match find_name(names.iter().map(String::as_str), text) {
        Some(index) => levels[index].clone(),
        None => match parse_number(text) {
            Ok(number) => Value::Real(number),
            Err(error) if levels.is_empty() => {
                return Err(Error::parameter(name, error.to_string()));
            }
            Err(_) => text.into(),
        },
    })
}
