//! The default strategy, the models that it chooses among, and the strategies for long runs.

mod auto;
mod models;
mod scheduling;

use bayesopt::rand::{RngExt, SeedableRng};
use bayesopt::{Optimizer, Random, Space};

fn cube(dimension: usize) -> Space {
    Space::from_bounds(vec![0.0..=1.0; dimension]).unwrap()
}

/// Plays `rounds` single trials, and returns the best value.
fn play(optimizer: &mut Optimizer, rounds: usize, mut function: impl FnMut(&[f64]) -> f64) -> f64 {
    for _ in 0..rounds {
        let trial = optimizer.ask().unwrap();
        optimizer.tell(trial.id(), function(&trial.point().to_vec().unwrap())).unwrap();
    }
    optimizer.best().unwrap().value("value").unwrap()
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn sphere(x: &[f64]) -> f64 {
    x.iter().map(|x| (x - 0.3).powi(2)).sum()
}

/// A source of noise with deviation 1.
fn noise(seed: u64) -> impl FnMut() -> f64 {
    let mut random = Random::seed_from_u64(seed);
    move || (0..12).map(|_| random.random::<f64>()).sum::<f64>() - 6.0
}

fn uniform_points(count: usize, dimension: usize, seed: u64) -> Vec<Vec<f64>> {
    let mut random = Random::seed_from_u64(seed);
    (0..count).map(|_| (0..dimension).map(|_| random.random()).collect()).collect()
}
