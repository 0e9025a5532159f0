//! Pools, their files, and active regression.

mod batches;
mod categories;
mod learning;
#[cfg(feature = "cli")]
mod pipe;
mod queries;
#[cfg(feature = "csv")]
mod tables;

use bayesopt::ndarray::Array2;
use bayesopt::{Optimizer, OptimizerBuilder, Pool, Space, Trial};

/// `count` evenly spaced rows from 0 to `end`.
fn line(count: usize, end: f64) -> Pool {
    let x = |(row, _)| end * row as f64 / (count - 1) as f64;
    Pool::from_array(Array2::from_shape_fn((count, 1), x)).unwrap()
}

fn maximize(pool: Pool) -> OptimizerBuilder {
    Optimizer::maximize(Space::from_pool(pool).unwrap())
}

/// The optimizer, told `f` of the first column at each of `rows`.
fn told(builder: OptimizerBuilder, rows: &[usize], f: impl Fn(f64) -> f64) -> Optimizer {
    let mut optimizer = builder.initial_size(2).build().unwrap();
    for &row in rows {
        let x = optimizer.space().pool().unwrap().point(row).unwrap().real("x0").unwrap();
        optimizer.add_row(row, f(x)).unwrap();
    }
    optimizer
}

fn rows(trials: &[Trial]) -> Vec<usize> {
    trials.iter().map(|trial| trial.row().unwrap()).collect()
}

#[track_caller]
fn assert_names<T>(result: bayesopt::Result<T>, words: &[&str]) {
    let message = result.err().expect("it should be refused").to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}
