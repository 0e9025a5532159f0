//! The columns of the sheets that we hand out.

use std::collections::BTreeSet;

use super::Sheet;
use super::headings::{self, own, sd_field};
use crate::table::Table;
use crate::{Optimizer, Point, Result, Trial, Value};

/// A sheet that is made a column at a time, with a row for each item.
struct Columns<'a, Item> {
    items: &'a [Item],
    sheet: Sheet,
}

impl<'a, Item> Columns<'a, Item> {
    fn new(items: &'a [Item]) -> Self {
        Self { items, sheet: Sheet { headings: Vec::new(), rows: vec![Vec::new(); items.len()] } }
    }

    fn add<V: Into<Value>>(&mut self, heading: &str, cell: impl Fn(&Item) -> Option<V>) {
        self.sheet.headings.push(heading.into());
        for (row, item) in self.sheet.rows.iter_mut().zip(self.items) {
            row.push(cell(item).map(Into::into));
        }
    }

    fn add_unless_empty<V: Into<Value>>(
        &mut self,
        heading: &str,
        cell: impl Fn(&Item) -> Option<V>,
    ) {
        if self.items.iter().any(|item| cell(item).is_some()) {
            self.add(heading, cell);
        }
    }

    /// A parameter that is inactive, and so not in the point, has an empty cell.
    fn add_settings(&mut self, optimizer: &Optimizer, point: impl Fn(&Item) -> &'a Point) {
        for name in optimizer.space().axes().iter().map(|axis| axis.name()) {
            self.add(name, |item| point(item).get(name).ok().cloned());
        }
    }
}

/// Trials to be done, with an empty column for each outcome that is measured.
pub fn batch(optimizer: &Optimizer, trials: &[&Trial]) -> Sheet {
    trial_columns(optimizer, trials, &optimizer.setup().measured_outcomes()).sheet
}

/// Trials with all that is known of them.
pub fn results(optimizer: &Optimizer, trials: &[&Trial]) -> Sheet {
    let outcomes = optimizer.setup().outcomes();
    let mut columns = trial_columns(optimizer, trials, &outcomes);
    for name in outcomes {
        columns
            .add_unless_empty(&sd_field(name, optimizer), |it| it.deviations().get(name).copied());
    }
    for name in &optimizer.setup().dropped {
        columns.add_unless_empty(name, |trial| trial.dropped().get(name).ok().cloned());
    }
    columns.add_unless_empty(&own("cost", optimizer), |trial| trial.result().cost);
    columns.add(&own("status", optimizer), |it| Some(format!("{:?}", it.status()).to_lowercase()));
    columns.add(&own("reason", optimizer), |trial| trial.reason().map(String::from));
    let label = headings::label(optimizer);
    let notes = BTreeSet::from_iter(trials.iter().flat_map(|trial| trial.notes().keys()));
    for name in notes.into_iter().filter(|&name| Some(name) != label.as_ref()) {
        columns.add(&headings::note(name, optimizer), |trial| trial.notes().get(name).cloned());
    }
    columns.sheet
}

fn trial_columns<'a, 't>(
    optimizer: &Optimizer,
    trials: &'a [&'t Trial],
    outcomes: &[&str],
) -> Columns<'a, &'t Trial> {
    let mut columns = Columns::new(trials);
    columns.add(&own("id", optimizer), |trial| Some(trial.id() as i64));
    if optimizer.space().pool().is_some() {
        columns.add(&own("row", optimizer), |trial| trial.row().map(|row| row as i64));
    }
    if let Some(heading) = headings::label(optimizer) {
        // A result from outside the pool has its name as a note.
        columns
            .add(&heading, |it| it.notes().get(&heading).cloned().or(it.label().map(Value::from)));
    }
    columns.add_settings(optimizer, |trial| trial.point());
    for name in outcomes {
        columns.add(name, |trial| trial.value(name));
    }
    columns
}

/// Points, with each outcome's predicted mean and deviation and, once trials have failed, the
/// chance of success.
///
/// # Errors
/// If a point does not suit the space, or an outcome has no result.
pub fn predictions(optimizer: &Optimizer, points: &[Point]) -> Result<Sheet> {
    predicted(optimizer, points, &vec![None; points.len()])
}

/// The [`predictions`] at the rows of a table, which may name rows of a pool in place of settings.
///
/// # Errors
/// As for [`points`](super::points) and [`predictions`].
pub fn predict(optimizer: &Optimizer, table: &Table) -> Result<Sheet> {
    let (points, rows): (Vec<_>, Vec<_>) =
        super::read::places(table, optimizer)?.into_iter().unzip();
    predicted(optimizer, &points, &rows)
}

fn predicted(optimizer: &Optimizer, points: &[Point], rows: &[Option<usize>]) -> Result<Sheet> {
    let (space, indices) = (optimizer.space(), Vec::from_iter(0..points.len()));
    let mut columns = Columns::new(&indices);
    if let Some((heading, pool)) = headings::label(optimizer).zip(space.pool()) {
        columns.add(&heading, |&at| pool.label(rows[at].or_else(|| space.row_of(&points[at]))?));
    }
    columns.add_settings(optimizer, |&at| &points[at]);
    for name in optimizer.setup().outcomes() {
        let estimate = optimizer.model(name)?.estimate(points)?;
        columns.add(&own(&format!("{name}_mean"), optimizer), |&at| Some(estimate.mean[at]));
        columns.add(&sd_field(name, optimizer), |&at| Some(estimate.sd[at]));
    }
    if let Some(chances) = optimizer.success_chances(points)? {
        columns.add(&own("success", optimizer), |&at| Some(chances[at]));
    }
    Ok(columns.sheet)
}
