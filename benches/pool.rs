//! The cost of a batch from a million rows and, given a table whose last column is the outcome, how
//! well `explore` learns it.
//!
//! `cargo bench --bench pool --features csv [-- TABLE.csv]`

use std::time::Instant;

use bayesopt::ndarray::{Array1, Array2};
use bayesopt::rand::seq::SliceRandom;
use bayesopt::rand::{RngExt, SeedableRng};
use bayesopt::strategy::{Criterion, Explore};
use bayesopt::table::Table;
use bayesopt::{Optimizer, Pool, Random, Result, Space};

const SEEDS: u64 = 10;
const HELD_OUT: usize = 250;
const BATCH: usize = 50;

fn main() -> Result<()> {
    match std::env::args().skip(1).find(|argument| !argument.starts_with("--")) {
        Some(path) => learn(&Table::read(path)?),
        None => million_rows(),
    }
}

fn million_rows() -> Result<()> {
    let mut random = Random::seed_from_u64(0);
    let x = Array2::from_shape_simple_fn((1_000_000, 20), || random.random::<f64>());
    let wave = |(x, k): (&f64, i32)| (5.0 * x).sin() / f64::from(k);
    let y: Vec<f64> = (0..200).map(|row| x.row(row).iter().zip(1..).map(wave).sum()).collect();
    let start = Instant::now();
    let mut optimizer = Optimizer::maximize(Space::from_pool(Pool::from_array(x)?)?).build()?;
    println!("indexing 160 MB of rows: {:.2?}", start.elapsed());
    for (row, value) in y.into_iter().enumerate() {
        optimizer.add_row(row, value)?;
    }
    let start = Instant::now();
    let picked = optimizer.ask_batch(20)?.len();
    println!("a batch of {picked} after 200 results: {:.2?}", start.elapsed());
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().filter(|line| line.starts_with("VmHWM")).for_each(|peak| println!("{peak}"));
    Ok(())
}

fn learn(table: &Table) -> Result<()> {
    let outcome = &table.columns()[table.columns().len() - 1..];
    let value =
        |row: Result<bayesopt::table::Row>| Ok(row?.number(&outcome[0])?.unwrap_or(f64::NAN));
    let (pool, y) =
        (table.pool(&[], outcome)?, table.rows()?.map(value).collect::<Result<Vec<_>>>()?);
    println!(
        "r² on {HELD_OUT} held-out rows after {BATCH} random rows and two batches, {SEEDS} seeds"
    );
    for criterion in [
        None,
        Some(Criterion::VarianceReduction),
        Some(Criterion::Variance),
        Some(Criterion::Disagreement),
    ] {
        let scores = (0..SEEDS).map(|seed| held_out_r2(&pool, &y, criterion, seed));
        let scores = scores.collect::<Result<Array1<f64>>>()?;
        let name = criterion.map_or("Random".into(), |criterion| format!("{criterion:?}"));
        println!("{name:18} {:.3} ± {:.3}", scores.sum() / SEEDS as f64, scores.std(1.0));
    }
    Ok(())
}

/// Without a criterion, the batches are random rows too.
fn held_out_r2(pool: &Pool, y: &[f64], criterion: Option<Criterion>, seed: u64) -> Result<f64> {
    let mut rows: Vec<usize> = (0..y.len()).collect();
    rows.shuffle(&mut Random::seed_from_u64(seed));
    let (held_out, offered) = rows.split_at(HELD_OUT);
    let points =
        |rows: &[usize]| rows.iter().map(|&row| pool.point(row)).collect::<Result<Vec<_>>>();
    let space = Space::from_pool(Pool::from_points(points(offered)?)?)?;
    let strategy = criterion.map_or_else(Explore::default, Explore::by);
    let mut optimizer = Optimizer::maximize(space).strategy(strategy).seed(seed).build()?;
    let (random, batches) = if criterion.is_some() { (BATCH, 2) } else { (3 * BATCH, 0) };
    for (row, &original) in offered.iter().enumerate().take(random) {
        optimizer.add_row(row, y[original])?;
    }
    for _ in 0..batches {
        for trial in optimizer.ask_batch(BATCH)? {
            optimizer.tell(trial.id(), trial.row().map_or(f64::NAN, |row| y[offered[row]]))?;
        }
    }
    let measured: Array1<f64> = held_out.iter().map(|&row| y[row]).collect();
    let errors = Array1::from(optimizer.predict(points(held_out)?)?.mean) - &measured;
    Ok(1.0 - errors.dot(&errors) / HELD_OUT as f64 / measured.var(0.0))
}
