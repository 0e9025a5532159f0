//! One page of a table of trials.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use bayesopt::{Optimizer, Status, Trial};
use serde::Deserialize;
use serde_json::{Value, json};

use super::columns::{Column, columns};
use crate::dashboard::fields::Fields;

const PAGE: usize = 25;
/// A plate's worth.
const BATCH_PAGE: usize = 96;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Selection {
    of: Which,
    page: usize,
    /// The field to sort by. Without one, the batch is in order and the latest result is first.
    sort: Option<String>,
    descending: bool,
    /// Trials into which something is typed, and which are shown wherever they have gone.
    also: BTreeSet<u64>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Which {
    Batch,
    #[default]
    Results,
    /// The results that lack an outcome.
    Incomplete,
    /// The best result, or the front.
    Best,
}

pub fn rows(optimizer: &Optimizer, selection: &Selection) -> Value {
    let (columns, best) = (columns(optimizer), best_ids(optimizer));
    let latest_first = optimizer.trials().iter().rev();
    let mut trials: Vec<&Trial> = match selection.of {
        Which::Batch => optimizer.pending().collect(),
        Which::Results => latest_first.filter(|it| !it.is_open()).collect(),
        Which::Incomplete => latest_first.filter(|it| !lacking(it, optimizer).is_empty()).collect(),
        Which::Best => latest_first.filter(|it| best.contains(&it.id())).collect(),
    };
    if let Some(column) = columns.iter().find(|it| Some(&it.field) == selection.sort.as_ref()) {
        trials.sort_by(|a, b| order(column, a, b, selection.descending));
    }
    let (count, size) =
        (trials.len(), if selection.of == Which::Batch { BATCH_PAGE } else { PAGE });
    let pages = count.div_ceil(size).max(1);
    let page = selection.page.min(pages - 1);
    let mut shown = Vec::from_iter(trials.into_iter().skip(page * size).take(size));
    for trial in selection.also.iter().filter_map(|&id| optimizer.trial(id).ok()) {
        if shown.iter().all(|it| it.id() != trial.id()) {
            shown.push(trial);
        }
    }
    let feasible = BTreeSet::from_iter(optimizer.feasible().map(Trial::id));
    let outliers = BTreeSet::from_iter(optimizer.report().outliers.into_values().flatten());
    let row = |trial: &&Trial| {
        let id = trial.id();
        let remark = match remark(trial, optimizer) {
            _ if best.contains(&id) && optimizer.setup().objectives().len() > 1 => {
                "a best trade-off".into()
            }
            _ if best.contains(&id) => "best".into(),
            None if trial.status() != Status::Complete => String::new(),
            None if !feasible.contains(&id) => "cannot be best at these settings".into(),
            None if outliers.contains(&id) => "taken for an outlier".into(),
            remark => remark.unwrap_or_default(),
        };
        json!({
            "id": id, "version": super::version(trial), "status": trial.status(), "label": trial.label(),
            "fields": fields(trial, &columns), "remark": remark, "best": best.contains(&id),
        })
    };
    let rows = Vec::from_iter(shown.iter().map(row));
    json!({"columns": columns, "rows": rows, "count": count, "page": page, "pages": pages})
}

pub fn fields(trial: &Trial, columns: &[Column]) -> Fields {
    let mut fields = Fields::default();
    columns.iter().for_each(|column| fields.set_any(&column.field, column.text(trial)));
    fields.tick("failed", trial.status() == Status::Failed);
    fields
}

/// The best result or, among several objectives, the front.
pub fn best_ids(optimizer: &Optimizer) -> BTreeSet<u64> {
    let is_single = optimizer.setup().objectives().len() == 1;
    let best = if is_single { Vec::from_iter(optimizer.best()) } else { optimizer.pareto() };
    best.into_iter().map(Trial::id).collect()
}

/// The outcomes that a complete trial still lacks.
pub fn lacking<'a>(trial: &Trial, optimizer: &'a Optimizer) -> Vec<&'a str> {
    let mut names = optimizer.setup().measured_outcomes();
    names.retain(|name| trial.status() == Status::Complete && trial.value(name).is_none());
    names
}

fn remark(trial: &Trial, optimizer: &Optimizer) -> Option<String> {
    let step = trial.progress().last().and_then(|seen| seen.step);
    let (lacking, mut limits) = (lacking(trial, optimizer), optimizer.setup().constraints().iter());
    let broken = limits.find(|it| trial.value(&it.name).is_some_and(|value| !it.holds(value)));
    match trial.status() {
        Status::Pending => step.map(|step| format!("at step {step}")),
        Status::Stopped => step.map(|step| format!("stopped at step {step}")),
        Status::Cancelled => Some("removed".into()),
        Status::Retracted => Some("retracted".into()),
        // The library's reason for a failure that was typed in adds nothing.
        Status::Failed => {
            Some(match trial.reason().filter(|it| !it.ends_with("no finite value")) {
                Some(reason) => format!("failed: {reason}"),
                None => "failed".into(),
            })
        }
        _ if let Some(limit) = broken => Some(format!("{} is outside its limits", limit.name)),
        _ => (!lacking.is_empty()).then(|| format!("{} not measured", lacking.join(", "))),
    }
}

/// Empty cells come last either way.
fn order(column: &Column, a: &Trial, b: &Trial, is_descending: bool) -> Ordering {
    let (a, b) = match (column.value(a), column.value(b)) {
        (Some(a), Some(b)) => {
            if is_descending {
                (b, a)
            } else {
                (a, b)
            }
        }
        (a, b) => return b.is_some().cmp(&a.is_some()),
    };
    match (a.as_number(), b.as_number()) {
        (Some(a), Some(b)) => a.total_cmp(&b),
        (None, None) => a.to_string().cmp(&b.to_string()),
        (a, b) => b.is_some().cmp(&a.is_some()),
    }
}
