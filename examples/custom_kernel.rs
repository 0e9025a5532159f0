//! A kernel of one's own, with a hyperparameter that is fitted and read by name.

use bayesopt::kernel::{Hyperparameter, Stationary};
use bayesopt::testing::check_kernel;
use bayesopt::{Optimizer, Space, Stop};

/// exp(−r^power), which is rough at a power of 1 and smooth at 2.
fn power_exponential() -> Stationary {
    let power = Hyperparameter::positive("power", 1.5).bounds(0.5, 2.0);
    Stationary::new("power_exponential", [power], |r2, [power]| (-r2.powf(0.5 * power)).exp())
}

fn main() -> bayesopt::Result<()> {
    let space = Space::builder().real("x", -2.0..=2.0).real("y", -2.0..=2.0).build()?;
    check_kernel(&power_exponential(), &space, [[0.0, 0.0], [0.1, -1.0], [1.5, 2.0], [1.4, 1.9]])?;

    let mut optimizer = Optimizer::minimize(space).kernel(power_exponential()).build()?;
    optimizer.run(&Stop::after(40), |trial| {
        Ok((trial.real("x")? - 0.5).abs() + (trial.real("y")? + 1.0).abs())
    })?;

    println!("best: {}", optimizer.recommend()?);
    println!("power: {:.2}", optimizer.model("value")?.fit().hyperparameters["power"]);
    Ok(())
}
