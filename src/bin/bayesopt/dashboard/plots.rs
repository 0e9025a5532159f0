//! The numbers behind the plots of the model.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use bayesopt::rand::SeedableRng;
use bayesopt::rand::seq::index::sample;
use bayesopt::{Axis, Error, Optimizer, Point, Random, Status};
use serde_json::{Value, json};

use super::components::Components;

/// Points along one slice.
const STEPS: u64 = 81;
/// A large pool is drawn as a sample of this many rows, and this many of the most promising.
const SAMPLE: usize = 2_000;
const MOST_PROMISING: usize = 300;

/// Every outcome's prediction at one point.
pub fn prediction(optimizer: &Optimizer, point: &Point) -> Result<Value> {
    let predict = |name| {
        let estimate = optimizer.predict_of(name, [point])?;
        Ok(json!({"name": name, "mean": estimate.mean[0], "sd": estimate.sd[0]}))
    };
    optimizer.setup().outcomes().into_iter().map(predict).collect()
}

/// The prediction and the acquisition along each parameter, with the others held at `point`.
pub fn slices(optimizer: &Optimizer, outcome: &str, point: &Point) -> Result<Value> {
    let space = optimizer.space();
    let (centre, mut points) = (space.encode(point)?, Vec::new());
    for (index, axis) in space.axes().iter().enumerate() {
        for coordinate in coordinates(axis) {
            let mut x = centre.clone();
            x[index] = coordinate;
            points.push(point.clone().with(axis.name(), space.decode(&x).values()[index].clone()));
        }
    }
    let estimate = optimizer.model(outcome)?.estimate(&points)?;
    // Not every strategy has a score for single points, and the prediction is of use without one.
    let heights = optimizer.scores(&points).map(|scores| heights(&scores)).unwrap_or_default();
    let mut cells = points.iter().enumerate();
    let slice = |axis: &Axis| {
        let cell = |(index, point): (usize, &Point)| {
            let (value, score) = (point.get(axis.name()).ok(), heights.get(index));
            let [mean, low, high] =
                [&estimate.mean, &estimate.low, &estimate.high].map(|all| all[index]);
            json!({"value": value, "mean": mean, "low": low, "high": high, "score": score})
        };
        let points: Vec<_> = cells.by_ref().take(coordinates(axis).len()).map(cell).collect();
        json!({"parameter": axis.parameter(), "points": points})
    };
    Ok(space.axes().iter().map(|axis| &**axis).map(slice).collect())
}

fn coordinates(axis: &Axis) -> Vec<f64> {
    match axis.level_count() {
        Some(count) if count <= STEPS || axis.is_categorical() => {
            (0..count).map(|level| axis.level(level)).collect()
        }
        _ => (0..STEPS).map(|step| step as f64 / (STEPS - 1) as f64).collect(),
    }
}

/// Scores as heights from 0 to 1. Most scores are logarithms, and the others keep their order.
fn heights(scores: &[f64]) -> Vec<f64> {
    let highest = scores.iter().copied().fold(f64::MIN, f64::max);
    let worths = scores.iter().map(|score| (score - highest).exp());
    let least = worths.clone().fold(1.0, f64::min);
    worths.map(|worth| (worth - least) / (1.0 - least).max(1e-9)).collect()
}

/// The pool on its first two principal components.
pub fn map(optimizer: &Optimizer) -> Result<Value> {
    let space = optimizer.space();
    let pool = space.pool().context("the study has no pool")?;
    // The seed is fixed, so the picture stays put from one update to the next.
    let sampled =
        sample(&mut Random::seed_from_u64(0), pool.len(), SAMPLE.min(pool.len())).into_vec();
    let components = Components::of(space.encode_rows(&sampled)?.view(), space);

    let scores = match optimizer.row_scores() {
        Err(Error::NoResults | Error::Unsupported(_)) => Vec::new(),
        scores => scores?,
    };
    let mut order = Vec::from_iter(0..scores.len());
    order.sort_unstable_by(|&a, &b| scores[a].total_cmp(&scores[b]));
    let rank = |row: usize| {
        let score = scores.get(row)?;
        Some(order.partition_point(|&other| scores[other] < *score) as f64 / scores.len() as f64)
    };

    let trials = optimizer.trials().iter();
    let finished = trials.filter(|trial| trial.is_finished());
    let taken: BTreeMap<_, _> = finished
        .chain(optimizer.pending())
        .filter_map(|trial| Some((trial.row()?, trial)))
        .collect();
    let promising = order.iter().rev().take(MOST_PROMISING);
    let rows: BTreeSet<usize> =
        sampled.iter().chain(promising).chain(taken.keys()).copied().collect();
    let rows = Vec::from_iter(rows);
    let places = components.project(space.encode_rows(&rows)?.view());
    let mut points = Vec::with_capacity(rows.len());
    for (&row, place) in rows.iter().zip(places.rows()) {
        let trial = taken.get(&row);
        let state = match trial.map(|trial| trial.status()) {
            None => "open",
            Some(Status::Pending) => "pending",
            Some(_) => "tried",
        };
        points.push(json!({
            "row": row, "x": place[0], "y": place[1], "rank": rank(row), "params": pool.point(row)?,
            "trial": trial.map(|trial| trial.id()), "state": state,
        }));
    }
    Ok(json!({"shares": components.shares, "points": points}))
}
