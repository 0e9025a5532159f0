//! Finds the trade-off between the mass of a steel cantilever and its sag, under a limit on stress.

use bayesopt::{Constraint, Objective, Optimizer, Space, Stop};

fn main() -> bayesopt::Result<()> {
    let millimetres =
        Space::builder().real("width", 10.0..=50.0).real("height", 30.0..=90.0).build()?;
    let mut optimizer = Optimizer::builder(millimetres)
        .objective(Objective::minimize("mass").reference(15.0))
        .objective(Objective::minimize("sag").reference(10.0))
        .constraint(Constraint::at_most("stress", 150.0))
        .build()?;

    // It is a metre long, and carries a kilonewton at its tip.
    optimizer.run(&Stop::after(30), |trial| {
        let (width, height) = (trial.real("width")?, trial.real("height")?);
        Ok([
            ("mass", 7.85e-3 * width * height),
            ("sag", 2e7 / (width * height.powi(3))),
            ("stress", 6e6 / (width * height.powi(2))),
        ])
    })?;

    for trial in optimizer.pareto() {
        let values = trial.values();
        println!("{:5.2} kg sags {:.2} mm at {}", values["mass"], values["sag"], trial.point());
    }
    println!("hypervolume: {:.1} kg·mm", optimizer.hypervolume()?);
    Ok(())
}
