//! Tuning a live machine: constraints, safety, small steps, prior knowledge and several objectives.

mod constraints;
mod context;
mod correlated;
mod entropy;
mod front;
mod physics;
mod safe;
mod steps;

use bayesopt::ndarray::{Array2, ArrayView2};
use bayesopt::search::Score;
use bayesopt::{Measurement, Optimizer, OptimizerBuilder, Result, Space, Study};
use serde_json::{Value, json};

fn cube(dimension: usize) -> Space {
    Space::from_bounds(vec![0.0..=1.0; dimension]).unwrap()
}

/// A study that maximises `y` in the unit cube, with `fields` added or replaced.
fn study(dimension: usize, fields: Value) -> Result<OptimizerBuilder> {
    let real = |axis| json!({"name": format!("x{axis}"), "type": "real", "low": 0, "high": 1});
    let mut study = json!({
        "parameters": (0..dimension).map(real).collect::<Vec<_>>(),
        "objectives": [{"name": "y", "goal": "maximize"}],
    });
    study.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    serde_json::from_value::<Study>(study).unwrap().builder()
}

/// Asks for batches of `size` and tells their results, and returns the points in order.
fn drive<M: Into<Measurement>>(
    optimizer: &mut Optimizer,
    batches: usize,
    size: usize,
    mut measure: impl FnMut(&[f64]) -> M,
) -> Vec<Vec<f64>> {
    let mut points = Vec::new();
    for _ in 0..batches {
        for trial in optimizer.ask_batch(size).unwrap() {
            let x = trial.point().to_vec().unwrap();
            optimizer.tell(trial.id(), measure(&x)).unwrap();
            points.push(x);
        }
    }
    assert_eq!(points.len(), batches * size);
    points
}

/// The optimizer that `builder` makes from the state of `optimizer`, by way of JSON.
fn resumed(builder: &OptimizerBuilder, optimizer: &Optimizer) -> Optimizer {
    let saved = serde_json::to_string(&optimizer.state()).unwrap();
    builder.clone().resume(serde_json::from_str(&saved).unwrap()).unwrap()
}

/// exp(−‖x − peak‖²/0.35²), with the peak at `centre` on every axis.
fn beam(x: &[f64], centre: f64) -> f64 {
    (-x.iter().map(|x| (x - centre).powi(2)).sum::<f64>() / 0.35_f64.powi(2)).exp()
}

/// The largest move along any axis.
fn moved(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, cause: &str) {
    let message = result.err().expect("it should be refused").to_string();
    assert!(message.contains(cause), "`{message}` does not mention `{cause}`");
}

#[track_caller]
fn assert_gradient(score: &dyn Score, x: ArrayView2<f64>) {
    let mut gradients = Array2::zeros(x.dim());
    score.evaluate(x, Some(gradients.view_mut())).unwrap();
    for ((row, axis), &slope) in gradients.indexed_iter() {
        let at = |step: f64| {
            let mut x = x.to_owned();
            x[[row, axis]] += step;
            score.evaluate(x.view(), None).unwrap()[row]
        };
        approx::assert_relative_eq!(
            slope,
            (at(1e-6) - at(-1e-6)) / 2e-6,
            epsilon = 1e-5,
            max_relative = 1e-3
        );
    }
}
