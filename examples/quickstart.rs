//! Minimises the Branin function, whose least value is 0.3979, in 30 evaluations.

use std::f64::consts::PI;

use bayesopt::{Optimizer, Space};

fn branin(x: f64, y: f64) -> f64 {
    let valley = y - 5.1 / (4.0 * PI * PI) * x * x + 5.0 / PI * x - 6.0;
    valley * valley + 10.0 * (1.0 - 1.0 / (8.0 * PI)) * x.cos() + 10.0
}

fn main() -> bayesopt::Result<()> {
    let space = Space::builder().real("x", -5.0..=10.0).real("y", 0.0..=15.0).build()?;
    let mut optimizer = Optimizer::minimize(space).seed(7).build()?;
    for _ in 0..30 {
        let trial = optimizer.ask()?;
        optimizer.tell(trial.id(), branin(trial.real("x")?, trial.real("y")?))?;
    }
    let best = optimizer.recommend()?;
    println!("{:.4} at {best}", branin(best.real("x")?, best.real("y")?));
    Ok(())
}
