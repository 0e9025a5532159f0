//! Settings and corrections that are typed one at a time, as `NAME=VALUE`.

use super::headings::{self, sd_field};
use crate::operation::Entry;
use crate::table::name::find_name;
use crate::table::{is_failure, is_no_result};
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
    let (trial, outcomes) = (optimizer.trial(id)?, optimizer.setup().measured_outcomes());
    let mut entry = entry_of(trial, optimizer);
    for &(name, text) in changes {
        let number = || {
            text.parse().map_err(|_| Error::invalid(format!("`{name}`: `{text}` is not a number")))
        };
        if outcomes.contains(&name) && is_no_result(text) {
            entry.values.remove(name);
            entry.unmeasured.insert(name.into());
        } else if outcomes.contains(&name) {
            entry.unmeasured.remove(name);
            entry.values.insert(name.into(), (!is_failure(text)).then(number).transpose()?);
        } else if let Some(&outcome) = outcomes.iter().find(|it| sd_field(it, optimizer) == name) {
            entry.sd.get_or_insert_default().insert(outcome.into(), number()?);
        } else if name == headings::own("cost", optimizer) {
            entry.cost = Some(number()?);
        } else if optimizer.space().index_of(name).is_ok() {
            let value = setting(optimizer.space(), name, text)?;
            entry.params = Some(entry.params.unwrap_or_default().with(name, value));
        } else if trial.notes().contains_key(name) {
            entry.notes.insert(name.into(), super::notes::note(text));
        } else {
            return Err(Error::invalid(format!(
                "`{name}` is not a parameter, a note of this trial or a measured outcome ({})",
                outcomes.join(", ")
            )));
        }
    }
    if entry.values.is_empty() {
        return Err(Error::trial(id, "it would have no result; give one, or retract it"));
    }
    Ok(entry)
}

/// The value that some text gives a parameter: one of its levels, however it is typed, or a number.
///
/// # Errors
/// If there is no such parameter.
pub fn setting(space: &Space, name: &str, text: &str) -> Result<Value> {
    let levels = space.axes()[space.index_of(name)?].parameter().levels().unwrap_or_default();
    let names = Vec::from_iter(levels.iter().map(Value::to_string));
    Ok(match find_name(names.iter().map(String::as_str), text) {
        Some(index) => levels[index].clone(),
        None => text.parse().map_or_else(|_| text.into(), Value::Real),
    })
}
