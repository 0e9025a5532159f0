//! The pool on a plane.

use std::collections::{BTreeMap, BTreeSet};

use bayesopt::ndarray::{Array2, ArrayView2};
use bayesopt::rand::SeedableRng;
use bayesopt::rand::seq::index::sample;
use bayesopt::{Error, Optimizer, Random, Space, Status};
use serde_json::{Value, json};

use super::components::Components;
use super::{DOTS, stride};
use crate::dashboard::mistake::{Mistake, Result};

/// A large pool is drawn as a sample, and this many of the most promising rows.
const MOST_PROMISING: usize = 300;
/// How many dots fit side by side along an axis.
const CELLS: f64 = 100.0;

/// Rows on the plane, and what its two axes mean.
struct Layout {
    places: Array2<f64>,
    axes: [String; 2],
}

pub fn map(optimizer: &Optimizer) -> Result<Value> {
    let space = optimizer.space();
    let pool = space.pool().ok_or_else(|| Mistake::new("the study has no pool"))?;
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

    let finished = || optimizer.trials().iter().filter(|trial| trial.is_finished());
    let taken: BTreeMap<_, _> =
        finished().chain(optimizer.pending()).filter_map(|it| Some((it.row()?, it))).collect();
    // The seed is fixed, so the picture stays put from one update to the next.
    let sampled =
        sample(&mut Random::seed_from_u64(0), pool.len(), DOTS.min(pool.len())).into_vec();
    let promising = order.iter().rev().filter(|row| !taken.contains_key(row)).take(MOST_PROMISING);
    let trials = finished().step_by(stride(3 * optimizer.finished())).chain(optimizer.pending());
    let rows = sampled.iter().chain(promising).copied().chain(trials.filter_map(|it| it.row()));
    let rows = Vec::from_iter(BTreeSet::from_iter(rows));
    let Layout { places, axes } =
        layout(space.encode_rows(&sampled)?.view(), space.encode_rows(&rows)?.view(), space);

    let mut points = Vec::with_capacity(rows.len());
    for (&row, place) in rows.iter().zip(places.rows()) {
        let trial = taken.get(&row);
        let state = match trial.map(|trial| trial.status()) {
            None => "open",
            Some(Status::Pending) => "pending",
            Some(_) => "tried",
        };
        points.push(json!({
            "row": row, "x": place[0], "y": place[1], "rank": rank(row), "state": state,
            "label": pool.label(row), "params": pool.point(row)?,
            "id": trial.map(|it| it.id()), "version": trial.map(|it| crate::dashboard::trials::version(it)),
        }));
    }
    Ok(json!({"axes": axes, "points": points}))
}

/// Principal components show which rows are alike. But where every combination of some categories
/// occurs, as in a library of sequences, they heap the rows on a few dots.
fn layout(sampled: ArrayView2<f64>, x: ArrayView2<f64>, space: &Space) -> Layout {
    let components = Components::of(sampled, space);
    let (plane, grid) = (components.project(sampled), nested(sampled, space).places);
    // Components that explain next to nothing are worth less than a grid of as many dots.
    let worth = if components.shares.iter().sum::<f64>() < 0.1 { 0.5 } else { 2.0 };
    if worth * (dots(&plane) as f64) < dots(&grid) as f64 {
        return nested(x, space);
    }
    let axis = |at: usize| {
        format!("Component {} ({:.0}% of the spread)", at + 1, 100.0 * components.shares[at])
    };
    Layout { places: components.project(x), axes: [axis(0), axis(1)] }
}

/// A grid that sorts the rows across by every other parameter, and upwards by the rest.
fn nested(x: ArrayView2<f64>, space: &Space) -> Layout {
    let mut places = Array2::zeros((x.nrows(), 2));
    let axes = [0, 1].map(|side| {
        let own = Vec::from_iter((side..space.dimension()).step_by(2));
        let key =
            |row: usize| Vec::from_iter(own.iter().map(|&axis| (x[[row, axis]] * 1e9) as i64));
        let keys = Vec::from_iter(BTreeSet::from_iter((0..x.nrows()).map(key)));
        for row in 0..x.nrows() {
            places[[row, side]] = keys.binary_search(&key(row)).unwrap_or_default() as f64;
        }
        let names = own.iter().take(3).map(|&axis| space.axes()[axis].name());
        Vec::from_iter(names).join(", then ")
    });
    Layout { places, axes }
}

/// How many dots can be told apart.
fn dots(places: &Array2<f64>) -> usize {
    let [across, up] = [0, 1].map(|side| {
        let column = places.column(side);
        let (low, high) =
            (column.fold(f64::MAX, |a, &b| a.min(b)), column.fold(f64::MIN, |a, &b| a.max(b)));
        column.mapv(|it| (CELLS * (it - low) / (high - low).max(1e-9)) as u32)
    });
    BTreeSet::from_iter(across.into_iter().zip(up)).len()
}
