//! All that the page shows of a study without a model.

use std::collections::BTreeSet;

use bayesopt::operation::Campaign;
use bayesopt::{Optimizer, Status, Trial};
use serde_json::{Value, json};

use super::columns::columns;
use super::rows::{best_ids, fields, lacking};
use crate::dashboard::mistake::quoted;
use crate::dashboard::plots::stride;

/// The latest curves that are drawn.
const CURVES: usize = 40;

pub fn overview(Campaign { study, optimizer, .. }: &Campaign) -> Value {
    let (columns, trials) = (columns(optimizer), optimizer.trials());
    let example = optimizer.best().or_else(|| trials.iter().find(|it| it.is_finished()));
    let describe =
        |it: &Trial| json!({"id": it.id(), "label": it.label(), "fields": fields(it, &columns)});
    json!({
        "objectives": study.objectives,
        "outcomes": optimizer.setup().measured_outcomes(),
        "poolRows": optimizer.space().pool().map(|pool| pool.len()),
        "related": study.related.len(),
        "steps": study.early_stopping.map(|curve| curve.steps),
        "budget": study.cost_budget.map(|budget| [optimizer.spent(), budget]),
        "finished": optimizer.finished(),
        "pending": optimizer.pending().count(),
        "incomplete": trials.iter().filter(|it| !lacking(it, optimizer).is_empty()).count(),
        "best": optimizer.best().map(describe),
        "example": example.map(describe),
        "results": results(optimizer),
        "curves": curves(optimizer, study.early_stopping.map(|curve| curve.steps)),
        "notes": Vec::from_iter(optimizer.report().notes.iter().map(|note| quoted(note))),
        "columns": columns,
    })
}

/// The objectives of each result in turn, with the first one's best so far. Of a long study there is a
/// sample, and each result that set a record or is on the front.
fn results(optimizer: &Optimizer) -> Vec<Value> {
    let (objectives, front) = (optimizer.setup().objectives(), best_ids(optimizer));
    let feasible = BTreeSet::from_iter(optimizer.feasible().map(Trial::id));
    let (first, count) = (&objectives[0], optimizer.finished());
    let (mut best, mut results) = (None, Vec::new());
    for (trial, number) in optimizer.trials().iter().filter(|it| it.is_finished()).zip(1..) {
        let (id, value) = (trial.id(), trial.value(&first.name));
        let merit = |value: Option<f64>| value.map(|it| first.merit(it));
        let is_record = feasible.contains(&id) && merit(value) > merit(best);
        best = if is_record { value } else { best };
        if is_record || front.contains(&id) || (count - number) % stride(count) == 0 {
            results.push(json!({
                "id": id, "number": number, "best": best, "failed": trial.status() == Status::Failed,
                "feasible": feasible.contains(&id), "front": front.contains(&id),
                "values": Vec::from_iter(objectives.iter().map(|it| trial.value(&it.name))),
            }));
        }
    }
    results
}

fn curves(optimizer: &Optimizer, steps: Option<u32>) -> Vec<Value> {
    let name = &optimizer.setup().objectives()[0].name;
    let curve = |trial: &Trial| {
        let seen = trial.progress().iter().map(|seen| (seen.step, seen.values.get(name).copied()));
        let points =
            seen.chain([(steps, trial.value(name))]).filter_map(|(step, value)| step.zip(value));
        json!({"id": trial.id(), "status": trial.status(), "points": Vec::from_iter(points)})
    };
    let latest = optimizer.trials().iter().rev().filter(|it| !it.progress().is_empty());
    latest.take(CURVES).map(curve).collect()
}
