//! The study that a pipe is working on, and the answer to each request.

use std::collections::BTreeMap;
use std::time::Duration;

use bayesopt::{Ask, Error, Optimizer, Point, Result, SavedStudy, Study, Trial};
use serde_json::{Map, Value, json};

use super::request::{Request, Told};

#[derive(Default)]
pub struct Session(Option<(Study, Optimizer)>);

impl Session {
    pub fn answer(&mut self, request: Request) -> Result<Value> {
        let done = |()| json!({});
        let (study, optimizer) = match (&request, &mut self.0) {
            (Request::New { study }, current) => {
                *current = Some((*study.clone(), study.builder()?.build()?));
                return Ok(done(()));
            }
            (Request::Resume { state }, current) => {
                *current = Some((state.study.clone(), state.clone().resume()?));
                return Ok(done(()));
            }
            (_, Some(current)) => current,
            (_, None) => {
                return Err(invalid("there is no study yet: send `new` or `resume` first"));
            }
        };
        match request {
            Request::New { .. } | Request::Resume { .. } => Ok(done(())),
            Request::Ask { count, context, current, seconds } => {
                ask(optimizer, count.unwrap_or(1), context, current, seconds)
            }
            Request::Tell(told) => tell(optimizer, &told),
            Request::Amend(Told { row: Some(_), .. }) => {
                Err(invalid("`amend` takes `params`, not `row`"))
            }
            Request::Amend(told) => optimizer
                .amend(told.id.ok_or_else(|| invalid("`amend` needs an `id`"))?, told.measurement())
                .map(done),
            Request::Retract { id } => optimizer.retract(id).map(done),
            Request::Fail { id, reason } => {
                optimizer.fail(id, reason.as_deref().unwrap_or("no reason was given")).map(done)
            }
            Request::Cancel { id } => optimizer.cancel(id).map(done),
            Request::Pending {} => {
                Ok(json!({"trials": optimizer.pending().map(suggestion).collect::<Vec<_>>()}))
            }
            Request::History {} => Ok(json!({"trials": optimizer.trials()})),
            Request::Best {} => {
                Ok(optimizer.best().map_or(json!({"params": null, "values": null}), result))
            }
            Request::Pareto { reference } => pareto(optimizer, reference),
            Request::Recommend { context: Some(_), tried: true } => {
                Err(invalid("`recommend` takes `context` or `tried`, not both"))
            }
            Request::Recommend { tried: true, .. } => Ok(suggestion(optimizer.recommend_tried()?)),
            Request::Recommend { context, .. } => {
                Ok(json!({"params": optimizer.recommend_in(context.unwrap_or_default())?}))
            }
            Request::Predict { params, rows } => predict(optimizer, params, rows),
            Request::Scores { params: None } => Ok(json!({"scores": optimizer.row_scores()?})),
            Request::Scores { params: Some(points) } => {
                Ok(json!({"scores": optimizer.scores(points)?}))
            }
            Request::Validate {} => {
                let outcomes = optimizer.setup().outcomes().into_iter();
                outcomes.map(|name| Ok((name, json!(optimizer.cross_validate(name)?)))).collect()
            }
            Request::Pool { pool } => {
                let mut changed = study.clone();
                changed.pool = Some(pool);
                *optimizer = changed.builder()?.pool_may_change(true).resume(optimizer.state())?;
                *study = changed;
                Ok(done(()))
            }
            Request::Report {} => Ok(json!(optimizer.report())),
            Request::State {} => {
                Ok(json!({"state": SavedStudy { study: study.clone(), state: optimizer.state() }}))
            }
        }
    }
}

fn invalid(reason: &str) -> Error {
    Error::Invalid(reason.into())
}

fn suggestion(trial: &Trial) -> Value {
    let mut suggestion = json!({"id": trial.id(), "params": trial.point()});
    if let Some(row) = trial.row() {
        suggestion["row"] = row.into();
    }
    suggestion
}

fn result(trial: &Trial) -> Value {
    let mut result = suggestion(trial);
    result["values"] = json!(trial.values());
    result
}

fn ask(
    optimizer: &mut Optimizer,
    count: usize,
    context: Option<Point>,
    current: Option<Point>,
    seconds: Option<f64>,
) -> Result<Value> {
    let time = seconds
        .map(Duration::try_from_secs_f64)
        .transpose()
        .map_err(|error| invalid(&format!("`seconds`: {error}")))?;
    let ask =
        time.into_iter().fold(Ask::count(count).context(context.unwrap_or_default()), Ask::within);
    let ask = current.into_iter().fold(ask, Ask::current);
    let trials = match optimizer.ask_with(&ask) {
        Err(Error::Stuck(reason)) => return Ok(json!({"trials": [], "reason": reason})),
        trials => trials?,
    };
    let mut answer = json!({"trials": trials.iter().map(suggestion).collect::<Vec<_>>()});
    if trials.len() < count {
        answer["exhausted"] = true.into();
    }
    Ok(answer)
}

fn tell(optimizer: &mut Optimizer, told: &Told) -> Result<Value> {
    let added = |id: u64| json!({"id": id});
    match (told.id, &told.params, told.row) {
        (Some(id), _, None) => optimizer.tell(id, told.measurement()).map(|()| json!({})),
        (None, Some(point), None) => optimizer.add(point, told.measurement()).map(added),
        (None, None, Some(row)) => optimizer.add_row(row, told.measurement()).map(added),
        (None, None, None) => Err(invalid("`tell` needs an `id`, `params` or a `row`")),
        _ => Err(invalid("`tell` takes a `row` by itself, without an `id` or `params`")),
    }
}

fn pareto(optimizer: &Optimizer, given: Option<BTreeMap<String, f64>>) -> Result<Value> {
    let names = || optimizer.setup().objectives().iter().map(|objective| &objective.name);
    let reference = match given {
        Some(given)
            if given.len() == names().len() && names().all(|name| given.contains_key(name)) =>
        {
            Some(names().map(|name| given[name]).collect())
        }
        Some(_) => return Err(invalid("`reference` must name each objective, and nothing else")),
        None => optimizer.reference_point(),
    };
    // The front is still worth having where its volume would take too long.
    let volume = reference.as_ref().map_or(Some(0.0), |from| optimizer.hypervolume_from(from).ok());
    Ok(json!({
        "front": optimizer.pareto().into_iter().map(result).collect::<Vec<_>>(),
        "reference": reference.map(|values| names().zip(values).collect::<BTreeMap<_, _>>()),
        "hypervolume": volume,
    }))
}

fn predict(
    optimizer: &Optimizer,
    points: Option<Vec<Point>>,
    rows: Option<Vec<usize>>,
) -> Result<Value> {
    let points = match (points, rows, optimizer.space().pool()) {
        (Some(points), None, _) => points,
        (None, Some(rows), Some(pool)) => {
            rows.into_iter().map(|row| pool.point(row)).collect::<Result<_>>()?
        }
        _ => return Err(invalid("`predict` takes either `params` or, with a pool, `rows`")),
    };
    let (mut mean, mut sd) = (Map::new(), Map::new());
    for outcome in optimizer.setup().outcomes() {
        let estimate = optimizer.model(outcome)?.estimate(&points)?;
        mean.insert(outcome.into(), estimate.mean.into());
        sd.insert(outcome.into(), estimate.sd.into());
    }
    let mut answer = json!({"mean": mean, "sd": sd});
    if let Some(chances) = optimizer.success_chances(&points)? {
        answer["success"] = chances.into();
    }
    Ok(answer)
}
