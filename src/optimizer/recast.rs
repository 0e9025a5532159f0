//! Readying trials for a change of settings that gives one of their quantities another role.

use std::collections::BTreeMap;

use super::{Event, Optimizer, Status, Trial};
use crate::{Space, Value};

/// What a quantity is to become.
#[derive(Clone, Copy)]
pub(crate) enum Recast<'a> {
    /// A parameter of this space. Trials that have no value for it, nor a row of the pool that has,
    /// need its `earlier` one.
    Parameter(&'a Space),
    /// A measured outcome. In results that have no number for it, it is unmeasured.
    Outcome,
    /// A note.
    Note,
}

impl Optimizer {
    /// Gives each trial what it has as a setting, an outcome or a note called `old`, for a study in which
    /// that is called `new` and has this role. The optimizer goes on as before until it is resumed so.
    pub(crate) fn recast(
        &mut self,
        (old, new): (&str, &str),
        role: Recast,
        read: impl Fn(Value) -> Option<Value>,
    ) {
        for id in 0..self.trials.len() {
            let mut trial = self.trials[id].clone();
            let is_outcome = matches!(role, Recast::Outcome);
            if is_outcome {
                trial.copy_details(old, new);
            }
            // An open trial can have no result.
            let value =
                if is_outcome && trial.is_open() { None } else { trial.take_quantity(old, &read) };
            match (role, value) {
                (Recast::Parameter(space), value)
                    if let Some(value) = value.clone().or_else(|| trial.in_row(new, space)) =>
                {
                    trial.dropped = trial.dropped.with(new, value);
                }
                (Recast::Note, Some(value)) => drop(trial.notes.insert(new.into(), value)),
                (Recast::Outcome, value)
                    if let Some(number) = value.as_ref().and_then(Value::as_number) =>
                {
                    trial.result.unmeasured.remove(new);
                    trial.result.values.insert(new.into(), number);
                }
                (Recast::Outcome, _) if trial.status == Status::Complete => {
                    trial.result.unmeasured.insert(new.into());
                }
                _ => {}
            }
            if trial != self.trials[id] {
                self.commit(Event::Updated(trial));
            }
        }
    }

    /// Removes what the trials keep under a name that is none of the study's quantities.
    pub(crate) fn forget(&mut self, name: &str) {
        if self.space().index_of(name).is_ok() || self.setup.outcomes().contains(&name) {
            return;
        }
        for id in 0..self.trials.len() {
            let mut trial = self.trials[id].clone();
            for seen in trial.progress.iter_mut().chain([&mut trial.result]) {
                seen.values.remove(name);
                seen.sd.remove(name);
                seen.unmeasured.remove(name);
            }
            let others = trial.dropped.iter().filter(|&(other, _)| other != name);
            trial.dropped = others.map(|(other, value)| (other, value.clone())).collect();
            if trial != self.trials[id] {
                self.commit(Event::Updated(trial));
            }
        }
    }
}

impl Trial {
    /// Gives an outcome's deviation and curve to another.
    fn copy_details(&mut self, old: &str, new: &str) {
        let copy = |all: &mut BTreeMap<String, f64>| {
            let value = all.get(old).copied();
            all.extend(value.map(|value| (new.to_owned(), value)));
        };
        copy(&mut self.result.sd);
        for seen in &mut self.progress {
            copy(&mut seen.values);
            copy(&mut seen.sd);
        }
    }

    /// A setting of its row in the pool of `space`, if that is still its row.
    fn in_row(&self, name: &str, space: &Space) -> Option<Value> {
        let row = space.row_point(self.row?).ok()?;
        let agrees = |(name, own): (&str, &Value)| row.get(name).ok().is_none_or(|it| it == own);
        row.get(name).ok().filter(|_| self.point.iter().all(agrees)).cloned()
    }

    /// Its value of a quantity, if that can be `read`. A note then goes; today's study needs the rest.
    fn take_quantity(
        &mut self,
        name: &str,
        read: impl Fn(Value) -> Option<Value>,
    ) -> Option<Value> {
        let setting = self.point.get(name).or_else(|_| self.dropped.get(name)).ok().cloned();
        match self.notes.get(name).cloned().and_then(&read) {
            Some(note) if setting.is_none() => self.notes.remove(name).and(Some(note)),
            _ if self.derived.contains(name) && setting.is_none() => None,
            _ => setting.or(self.value(name).map(Value::code)).and_then(read),
        }
    }
}
