//! Runs four noisy experiments at a time, on four threads, and recommends the best setting.

use std::thread;

use bayesopt::acquisition::KnowledgeGradient;
use bayesopt::rand::{RngExt, SeedableRng};
use bayesopt::strategy::BatchKnowledgeGradient;
use bayesopt::{Optimizer, Point, Random, Result, Space, Trial};

/// A reaction's true yield, which peaks at 90% at 85 °C and 40 minutes.
fn true_yield(point: &Point) -> Result<f64> {
    let heat = (point.real("temperature")? - 85.0) / 35.0;
    let time = (point.real("minutes")? / 40.0).ln();
    Ok(90.0 * (-(heat * heat + time * time + heat * time) / 2.0).exp())
}

/// One experiment, whose measurement is off by up to 5 points.
fn measure(trial: &Trial) -> Result<f64> {
    let error = Random::seed_from_u64(trial.id()).random_range(-5.0..5.0);
    Ok(true_yield(trial.point())? + error)
}

fn main() -> Result<()> {
    let space = Space::builder().real("temperature", 20.0..=140.0).log("minutes", 5.0..=240.0);
    let strategy = BatchKnowledgeGradient::default();
    let mut optimizer = Optimizer::maximize(space.build()?).strategy(strategy).build()?;

    for round in 1..=10 {
        let trials = optimizer.ask_batch(4)?;
        if round > 2 {
            let points = trials.iter().map(Trial::point);
            let worth = KnowledgeGradient::value(&optimizer.model("value")?, points)?;
            println!("batch {round} is expected to add {worth:.2} points of yield");
        }
        let results = thread::scope(|scope| {
            let runs: Vec<_> = trials.iter().map(|trial| scope.spawn(|| measure(trial))).collect();
            runs.into_iter()
                .map(|run| run.join().expect("no experiment panics"))
                .collect::<Vec<_>>()
        });
        for (trial, result) in trials.iter().zip(results) {
            optimizer.tell(trial.id(), result?)?;
        }
    }

    // The best measurement is a lucky one, so ask the model instead.
    let best = optimizer.recommend()?;
    println!("true yield {:.1}% at {best}", true_yield(&best)?);
    Ok(())
}
