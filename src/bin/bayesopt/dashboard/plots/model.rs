//! What the model believes, and how far it can be trusted.

use bayesopt::operation::Campaign;
use bayesopt::{Axis, Domain, Optimizer, Point};
use serde_json::{Value, json};

use super::stride;
use crate::dashboard::fields::Fields;
use crate::dashboard::mistake::Result;
use crate::dashboard::trials::{self, cells_of};

/// Points along one slice.
const STEPS: u64 = 81;

/// Every outcome's prediction at one point, and the chance that a trial there succeeds.
pub fn prediction(campaign: &Campaign, at: &Fields) -> Result<Value> {
    Ok(json!(campaign.predict(&[whole_point(&campaign.optimizer, at)?])?))
}

/// The settings that the model believes to be best.
pub fn recommendation(optimizer: &Optimizer) -> Result<Value> {
    Ok(json!(cells_of(&optimizer.recommend()?, optimizer)))
}

/// An outcome's cross-validation, with a sample of its results.
pub fn quality(optimizer: &Optimizer, outcome: &str) -> Result<Value> {
    let mut validation = optimizer.cross_validate(outcome)?;
    let every = stride(validation.measured.len());
    for all in [
        &mut validation.measured,
        &mut validation.predicted,
        &mut validation.low,
        &mut validation.high,
    ] {
        *all = all.iter().copied().step_by(every).collect();
    }
    Ok(json!(validation))
}

fn whole_point(optimizer: &Optimizer, at: &Fields) -> Result<Point> {
    let point = trials::point(optimizer, at)?;
    optimizer.space().encode(&point).map_err(trials::in_cell)?;
    Ok(point)
}

/// The prediction and the acquisition along each parameter, with the others held.
pub fn slices(optimizer: &Optimizer, outcome: &str, at: &Fields) -> Result<Value> {
    let (space, point) = (optimizer.space(), &whole_point(optimizer, at)?);
    let (centre, mut points) = (space.encode(point)?, Vec::new());
    // A slice through a parent switches parameters on and off, and one through an idle child is flat.
    let active = space.decode(&centre);
    let axes = space.axes().iter().enumerate().filter(|(_, axis)| active.get(axis.name()).is_ok());
    for (index, axis) in axes.clone() {
        for coordinate in coordinates(axis) {
            let mut x = centre.clone();
            x[index] = coordinate;
            points.push(space.decode(&x));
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
        let (levels, at) = (axis.parameter().levels(), point.get(axis.name()).ok());
        let is_log = matches!(
            axis.parameter().domain,
            Domain::Real { log: true, .. } | Domain::Integer { log: true, .. }
        );
        json!({"name": axis.name(), "list": levels.is_some(), "log": is_log, "at": at, "points": points})
    };
    Ok(axes.map(|(_, axis)| &**axis).map(slice).collect())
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
