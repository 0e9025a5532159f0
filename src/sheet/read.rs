//! Reading the rows of a sheet, in terms of one study.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};

use super::headings::{self, sd_field};
use super::notes::{Notes, note};
use crate::operation::Entry;
use crate::table::name::{find_name, folded, unquoted};
use crate::table::{Row, Table, is_failure, is_no_result};
use crate::{Axis, Optimizer, Point, Result, Status, Trial, Value};

/// Where a study's columns are in a table.
pub(super) struct Reader<'a> {
    pub table: Table,
    optimizer: &'a Optimizer,
    settings: Vec<(&'a Axis, usize)>,
    /// The parameters that the study has dropped, whose settings are still kept.
    dropped: Vec<(&'a str, usize)>,
    outcomes: Vec<Outcome<'a>>,
    pub id: Option<usize>,
    row: Option<usize>,
    label: Option<usize>,
    cost: Option<usize>,
    status: Option<usize>,
    reason: Option<usize>,
    /// The columns that are notes unless a cell proves to be one of our own, with the notes' names.
    others: Vec<(usize, String)>,
    /// The pool's rows by their folded labels.
    labelled: OnceCell<HashMap<String, Vec<usize>>>,
}

struct Outcome<'a> {
    name: &'a str,
    value: Option<usize>,
    sd: Option<usize>,
}

impl<'a> Reader<'a> {
    /// Without `with_ids`, an id column is not this study's, and so is a note or a label.
    pub fn new(table: &Table, optimizer: &'a Optimizer, with_ids: bool) -> Result<Self> {
        let label = headings::label(optimizer);
        let reserved =
            Vec::from_iter(headings::reserved(optimizer).into_iter().chain(label.clone()));
        let table = table.headed_by(&reserved)?;
        let quantity = |name: &str| table.column_of(name, &reserved);
        let exact = |name: &str| table.has(name).then(|| table.column(name)).transpose();
        let own = |name: &str| exact(&headings::own(name, optimizer));

        let mut settings = Vec::new();
        for axis in optimizer.space().axes() {
            settings.extend(quantity(axis.name())?.map(|column| (&**axis, column)));
        }
        let mut dropped = Vec::new();
        for name in &optimizer.setup().dropped {
            dropped.extend(quantity(name)?.map(|column| (name.as_str(), column)));
        }
        let mut outcomes = Vec::new();
        for name in optimizer.setup().measured_outcomes() {
            let sd = quantity(&sd_field(name, optimizer))?;
            outcomes.push(Outcome { name, value: quantity(name)?, sd });
        }
        let id = if with_ids { own("id")? } else { None };
        let in_pool = optimizer.space().pool().and_then(|pool| pool.label_column());
        let mut labels = label.as_deref().into_iter().chain(in_pool.filter(|_| !with_ids));
        let label = labels.find_map(|name| exact(name).transpose()).transpose()?;
        let cost = quantity(&headings::own("cost", optimizer))?;

        let results = outcomes.iter().flat_map(|it| [it.value, it.sd]).flatten();
        let used = Vec::from_iter(settings.iter().map(|it| it.1).chain(results));
        // What a sheet says of a formula is neither told nor kept.
        let mut known = Vec::from_iter(used.iter().copied().chain(id));
        known.extend(dropped.iter().map(|it| it.1));
        for name in optimizer.setup().outcomes() {
            known.extend(quantity(name)?);
        }
        let noted = BTreeSet::from_iter(optimizer.trials().iter().flat_map(|it| it.notes().keys()));
        let others = (0..table.columns().len()).filter(|column| !known.contains(column));
        let name = |column: usize| (column, note_name(&table.columns()[column], &noted, optimizer));
        Ok(Self {
            others: others.map(name).collect(),
            row: if optimizer.space().pool().is_some() { own("row")? } else { None },
            status: own("status")?,
            reason: own("reason")?,
            table: table.using(used.into_iter().chain(cost).collect()),
            labelled: OnceCell::new(),
            optimizer,
            settings,
            dropped,
            outcomes,
            id,
            label,
            cost,
        })
    }

    /// The outcomes that have no column.
    pub fn absent_outcomes(&self) -> Vec<String> {
        self.outcomes.iter().filter(|it| it.value.is_none()).map(|it| it.name.into()).collect()
    }

    /// The outcomes that have no column for their deviation.
    pub fn absent_deviations(&self) -> Vec<String> {
        self.outcomes
            .iter()
            .filter(|it| it.value.and(it.sd).is_none())
            .map(|it| it.name.into())
            .collect()
    }

    /// What a row reports, unless it has no result or its status withdraws it. Its `params` are those
    /// that are filled in or, if it has no id, those of the pool's `row` that it names.
    pub fn entry(&self, row: &Row) -> Result<Option<Entry>> {
        let status = self.status.and_then(|column| {
            serde_json::from_value::<Status>(row.cell(column).to_lowercase().into()).ok()
        });
        if status
            .is_some_and(|it| ![Status::Pending, Status::Complete, Status::Failed].contains(&it))
        {
            return Ok(None);
        }
        let Some(mut entry) = self.result(row, status == Some(Status::Failed))? else {
            return Ok(None);
        };
        let trial = self.trial(row)?;
        entry.id = trial.map(Trial::id);
        entry.cost = self.cost.map(|column| row.as_number(column)).transpose()?.flatten();
        let (mut point, place) = self.place(row, trial)?;
        for &(name, column) in self.dropped.iter().filter(|it| !is_no_result(row.cell(it.1))) {
            let number = row.as_number(column).ok().flatten();
            point = point.with(name, number.map_or_else(|| note(row.cell(column)), Value::code));
        }
        (entry.params, entry.row) = (Some(point), place.filter(|_| trial.is_none()));
        let own = [
            self.cost.filter(|_| entry.cost.is_some()),
            self.label.filter(|_| place.is_some()),
            self.row.filter(|&column| row.cell(column).parse::<usize>().is_ok()),
            self.status.filter(|_| status.is_some()),
            self.reason.filter(|_| {
                status.is_some() && (trial.is_some() || entry.values.values().any(Option::is_none))
            }),
        ];
        entry.notes = self.notes(row, &own);
        Ok(Some(entry))
    }

    fn result(&self, row: &Row, has_failed: bool) -> Result<Option<Entry>> {
        let (mut entry, mut is_result) = (Entry::default(), false);
        for &Outcome { name, value, sd } in &self.outcomes {
            let is_objective = self.optimizer.setup().objective(name).is_some();
            let filled = |column: Option<usize>| column.filter(|&it| !is_no_result(row.cell(it)));
            let number = match filled(value) {
                Some(column) if is_failure(row.cell(column)) => None,
                Some(column) => Some(row.required_number(column)?),
                None if has_failed && is_objective => None,
                None => {
                    entry.unmeasured.extend(value.map(|_| name.into()));
                    continue;
                }
            };
            is_result |= is_objective || number.is_some();
            entry.values.insert(name.into(), number);
            // The deviation of a single reading comes out of many programs as NaN.
            if let Some(column) = filled(sd).filter(|&column| !is_failure(row.cell(column))) {
                entry.sd.get_or_insert_default().insert(name.into(), row.required_number(column)?);
            }
        }
        Ok(is_result.then_some(entry))
    }

    fn trial(&self, row: &Row) -> Result<Option<&'a Trial>> {
        let Some(column) = self.id.filter(|&column| !row.cell(column).is_empty()) else {
            return Ok(None);
        };
        let id = row.as_number(column).ok().flatten().filter(|&id| id == id as u64 as f64);
        id.and_then(|id| self.optimizer.trial(id as u64).ok()).map(Some).ok_or_else(|| {
            row.error(format!(
                "the study has no trial `{}`; for past results, leave the id empty or use --past",
                row.cell(column)
            ))
        })
    }

    /// A row's settings, and the row of the pool that it names by label or number, if they agree.
    fn place(&self, row: &Row, trial: Option<&Trial>) -> Result<(Point, Option<usize>)> {
        let (space, given) = (self.optimizer.space(), self.point(row, trial)?);
        let filled =
            |column: Option<usize>| column.map(|it| row.cell(it)).filter(|it| !it.is_empty());
        let (label, number) = (filled(self.label), filled(self.row));
        let mut named = label.map_or(Vec::new(), |label| self.rows_labelled(label));
        if let Some(trial) = trial {
            let is_other = trial.row().is_some_and(|own| !named.contains(&own));
            if is_other && !named.is_empty() && trial.label().is_some() {
                let (id, own) = (trial.id(), trial.label().unwrap_or_default());
                let reason = format!("trial {id} is `{own}`; for another row, leave the id empty");
                return Err(row.error(reason));
            }
            return Ok((given, trial.row().filter(|own| named.contains(own))));
        }
        if label.is_none() {
            named.extend(number.and_then(|text| text.parse::<usize>().ok()));
        }
        let mut agreeing = named.into_iter().filter_map(|at| Some((space.row_point(at).ok()?, at)));
        let agrees = |(exact, _): &(Point, usize)| given.is_rounding_of(exact);
        match (agreeing.find(agrees), label.or(number)) {
            (Some((_, at)), Some(text)) if let Some((_, other)) = agreeing.find(agrees) => {
                Err(row.error(format!("`{text}` may be row {at} or row {other} of the pool")))
            }
            (Some((point, at)), _) => Ok((point, Some(at))),
            (None, Some(text)) if given.values().is_empty() => {
                Err(row.error(format!("the pool has no row `{text}`")))
            }
            (None, _) => Ok((given, None)),
        }
    }

    fn rows_labelled(&self, label: &str) -> Vec<usize> {
        let Some(pool) = self.optimizer.space().pool() else { return Vec::new() };
        let by_label = self.labelled.get_or_init(|| {
            let mut rows = HashMap::<_, Vec<_>>::new();
            for row in 0..pool.len() {
                rows.entry(folded(pool.label(row).unwrap_or_default())).or_default().push(row);
            }
            rows
        });
        let alike = by_label.get(&folded(label)).cloned().unwrap_or_default();
        let is_exact = |&row: &usize| pool.label(row) == Some(unquoted(label));
        if alike.iter().any(is_exact) {
            alike.into_iter().filter(is_exact).collect()
        } else {
            alike
        }
    }

    /// The settings whose cells are filled in.
    fn point(&self, row: &Row, trial: Option<&Trial>) -> Result<Point> {
        let mut point = Vec::new();
        for &(axis, column) in &self.settings {
            let (text, levels) = (row.cell(column), axis.parameter().levels().unwrap_or_default());
            // What we wrote ourselves has a decimal point, whatever the rest of the sheet has.
            let suggested = trial.and_then(|trial| trial.point().get(axis.name()).ok());
            if let Some(value) = suggested.filter(|value| value.to_string() == text) {
                point.push((axis.name(), value.clone()));
            } else if !is_no_result(text)
                || find_name(levels.iter().filter_map(|level| level.as_text()), text).is_some()
            {
                point.push((axis.name(), row.setting(column, axis, self.optimizer.space())?));
            }
        }
        Ok(point.into_iter().collect())
    }

    fn notes(&self, row: &Row, own: &[Option<usize>]) -> Notes {
        let named = self.others.iter().filter(|(column, _)| !own.contains(&Some(*column)));
        let named = named.map(|(column, name)| (name.clone(), row.cell(*column)));
        let unnamed = row.unnamed().map(|(number, cell)| (format!("column {number}"), cell));
        let filled = named.chain(unnamed).filter(|(_, cell)| !cell.is_empty());
        filled.map(|(name, cell)| (name, note(cell))).collect()
    }
}

/// The name of the note under a heading: that of an earlier note, if it is written much the same.
fn note_name(heading: &str, earlier: &BTreeSet<&String>, optimizer: &Optimizer) -> String {
    let heading = Vec::from_iter(unquoted(heading).split_whitespace()).join(" ");
    let bare = heading.strip_prefix("note_");
    let name = bare.filter(|bare| headings::note(bare, optimizer) == heading).unwrap_or(&heading);
    let mut names = earlier.iter().map(|name| name.as_str());
    find_name(names.clone(), name).and_then(|index| names.nth(index)).unwrap_or(name).into()
}

/// The settings in every row of a table.
///
/// # Errors
/// If a row lacks a setting, or has one that does not suit its parameter.
pub fn points(table: &Table, optimizer: &Optimizer) -> Result<Vec<Point>> {
    Ok(places(table, optimizer)?.into_iter().map(|(point, _)| point).collect())
}

/// The same, each with the row of the pool that it names.
pub(super) fn places(table: &Table, optimizer: &Optimizer) -> Result<Vec<(Point, Option<usize>)>> {
    let reader = Reader::new(table, optimizer, false)?;
    let place = |row: Result<Row>| {
        let row = row?;
        let (point, place) = reader.place(&row, None)?;
        super::claim::coordinates(&point, optimizer.space()).map_err(|error| row.error(error))?;
        Ok((point, place))
    };
    reader.table.rows()?.map(place).collect()
}
