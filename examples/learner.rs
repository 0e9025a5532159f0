//! Chooses a learner and tunes it, where each learner has settings of its own.

use bayesopt::{Measurement, Objective, Optimizer, Point, Result, Space};

/// Stands in for training and validation. It gives the error rate, and the minutes that it took.
fn train(settings: &Point) -> Result<(f64, f64)> {
    let decades_from = |name, best: f64| settings.real(name).map(|it| (it / best).log10().abs());
    Ok(match settings.text("learner")? {
        "linear" => (0.21 + 0.02 * decades_from("penalty", 0.01)?, 0.1),
        "forest" => (0.14 + 0.002 * (settings.real("depth")? - 9.0).powi(2), 2.0),
        _ => {
            let size = settings.real("layers")? * settings.real("width")?;
            let fit = 0.08 + 4.0 / size + 0.02 * decades_from("rate", 3e-3)?.powi(2);
            // Momentum is absent from the settings unless the solver is `sgd`.
            let momentum = settings.real("momentum");
            (fit + momentum.map_or(0.01, |it| 0.2 * (it - 0.9).powi(2)), size / 100.0)
        }
    })
}

fn main() -> Result<()> {
    #[rustfmt::skip]
    let space = Space::builder()
        .categorical("learner", ["linear", "forest", "net"])
        .log("penalty", 1e-5..=10.0).when("learner", ["linear"])
        .integer("depth", 2..=20).when("learner", ["forest"])
        .integer("layers", 1..=6).when("learner", ["net"])
        .ordinal("width", [32, 64, 128, 256]).when("learner", ["net"])
        .log("rate", 1e-5..=1.0).when("learner", ["net"])
        .categorical("solver", ["sgd", "adam"]).when("learner", ["net"])
        .real("momentum", 0.0..=0.99).when("solver", ["sgd"])
        .build()?
        // A larger net would not fit in memory. Other learners have no such settings, so they pass.
        .rule("layers * width <= 512")?;

    let error = Objective::minimize("error").range(0.0..=1.0);
    let mut optimizer = Optimizer::builder(space).objective(error).build()?;
    for _ in 0..50 {
        let trial = optimizer.ask()?;
        let (error, minutes) = train(trial.point())?;
        optimizer.tell(trial.id(), Measurement::from(error).cost(minutes))?;
    }

    if let Some(best) = optimizer.best() {
        println!("{:.3?} at {}", best.values(), best.point());
    }
    let minutes: f64 = optimizer.trials().iter().filter_map(|trial| trial.result().cost).sum();
    println!("training took {minutes:.0} minutes in all");
    Ok(())
}
