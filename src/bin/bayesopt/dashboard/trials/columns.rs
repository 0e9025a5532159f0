//! The columns of the page's tables, and the text in their cells.

use std::collections::BTreeSet;

use bayesopt::sheet::sd_field;
use bayesopt::{Optimizer, Point, Trial, Value};
use serde::Serialize;

use crate::dashboard::fields::Fields;

/// The field `cell:NAME` is a setting, an outcome or its deviation, as a sheet heads it.
pub const CELL: &str = "cell:";
pub const NOTE: &str = "note:";
/// A number that is written in no more characters than this was typed, and is shown whole.
const TYPED: usize = 10;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Setting,
    Outcome,
    Formula,
    Deviation,
    Cost,
    Note,
}

#[derive(Serialize)]
pub struct Column<'a> {
    pub field: String,
    /// The parameter, outcome or note.
    pub name: &'a str,
    pub kind: Kind,
    /// What may be chosen, if it is not a number.
    levels: Option<Vec<String>>,
    /// Whether it has a condition, and so may be empty.
    conditional: bool,
    /// Whether no trial has needed it yet.
    spare: bool,
    #[serde(skip)]
    digits: usize,
}

pub fn columns(optimizer: &Optimizer) -> Vec<Column<'_>> {
    let (setup, trials) = (optimizer.setup(), optimizer.trials());
    let column = |field: String, name, kind| {
        let mut column =
            Column { field, name, kind, levels: None, conditional: false, spare: false, digits: 0 };
        let values = Vec::from_iter(trials.iter().filter_map(|trial| column.value(trial)));
        column.spare =
            values.is_empty() && matches!(kind, Kind::Deviation | Kind::Cost | Kind::Note);
        column.digits = digits_apart(values.iter().filter_map(Value::as_number).collect());
        column
    };
    let mut columns = Vec::new();
    for axis in optimizer.space().axes() {
        let (name, parameter) = (axis.name(), axis.parameter());
        let is_choice = |levels: &&[Value]| {
            axis.is_categorical() || levels.iter().any(|it| it.as_number().is_none())
        };
        let levels = parameter.levels().filter(is_choice);
        columns.push(Column {
            levels: levels.map(|levels| levels.iter().map(Value::to_string).collect()),
            conditional: !parameter.when.is_empty(),
            ..column(format!("{CELL}{name}"), name, Kind::Setting)
        });
    }
    for name in setup.outcomes() {
        if setup.measured_outcomes().contains(&name) {
            columns.push(column(format!("{CELL}{name}"), name, Kind::Outcome));
            columns.push(column(
                format!("{CELL}{}", sd_field(name, optimizer)),
                name,
                Kind::Deviation,
            ));
        } else {
            columns.push(column(format!("{CELL}{name}"), name, Kind::Formula));
        }
    }
    columns.push(column("cost".into(), "Cost", Kind::Cost));
    let mut notes =
        BTreeSet::from_iter(trials.iter().flat_map(|it| it.notes().keys().map(|it| &**it)));
    notes.extend(notes.is_empty().then_some("Notes"));
    columns.extend(notes.into_iter().map(|name| column(format!("{NOTE}{name}"), name, Kind::Note)));
    columns
}

impl Column<'_> {
    pub fn value(&self, trial: &Trial) -> Option<Value> {
        match self.kind {
            Kind::Setting => trial.point().get(self.name).ok().cloned(),
            Kind::Outcome | Kind::Formula => trial.value(self.name).map(Value::Real),
            Kind::Deviation => trial.deviations().get(self.name).copied().map(Value::Real),
            Kind::Cost => trial.result().cost.map(Value::Real),
            Kind::Note => trial.notes().get(self.name).cloned(),
        }
    }

    pub fn text(&self, trial: &Trial) -> Option<String> {
        Some(match self.value(trial)? {
            Value::Real(number) if self.levels.is_none() => shown(number, self.digits),
            other => other.to_string(),
        })
    }
}

/// A point as the text of its fields.
pub fn cells_of(point: &Point, optimizer: &Optimizer) -> Fields {
    let mut cells = Fields::default();
    for column in columns(optimizer).iter().filter(|it| it.kind == Kind::Setting) {
        let text = |value: &Value| match *value {
            Value::Real(number) if column.levels.is_none() => shown(number, column.digits),
            _ => value.to_string(),
        };
        cells.set_any(&column.field, point.get(column.name).ok().map(text));
    }
    cells
}

/// How many digits tell all of these numbers apart, rounding error aside.
fn digits_apart(mut numbers: Vec<f64>) -> usize {
    numbers.sort_unstable_by(f64::total_cmp);
    let gaps = numbers.array_windows().map(|[a, b]| (b - a) / a.abs().max(b.abs()));
    let least = gaps.filter(|&gap| gap > 1e-14).fold(1e-4, f64::min);
    (1.0 - least.log10()).ceil() as usize
}

fn shown(number: f64, digits: usize) -> String {
    let text = |number: f64| format!("{number:?}").trim_end_matches(".0").to_owned();
    if text(number).len() <= TYPED {
        return text(number);
    }
    // Whole digits are never dropped.
    let whole = if number.abs() < 1e16 { number.abs().log10().ceil() as usize } else { 0 };
    format!("{number:.*e}", digits.max(whole) - 1).parse().map_or_else(|_| text(number), text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_get_the_digits_that_tell_them_apart() {
        let all = |numbers: &[f64]| {
            Vec::from_iter(numbers.iter().map(|&it| shown(it, digits_apart(numbers.into()))))
        };
        assert_eq!(all(&[99.996, 99.999]), ["99.996", "99.999"]);
        assert_eq!(all(&[0.1 + 0.2, 0.3, 2.0 / 3.0]), ["0.3", "0.3", "0.66667"]);
        assert_eq!(all(&[1.000_000_012_345, 1.000_000_023_456]), ["1.00000001", "1.00000002"]);
        assert_eq!(all(&[123_456_789.123, 1e-9 / 3.0]), ["123456789", "3.3333e-10"]);
    }
}
