//! Tunes a reaction with and without last month's campaign on a similar one.

use bayesopt::{Optimizer, Point, Result, Space, Stop};

/// Stands in for an experiment, whose yield peaks at the `ideal` heat.
fn share(point: &Point, ideal: f64) -> Result<f64> {
    let (heat, hours) = (point.real("heat")?, point.real("hours")?);
    let solvent = if point.text("solvent")? == "toluene" { 1.0 } else { 0.6 };
    Ok(solvent * (-((heat - ideal) / 15.0).powi(2) - (hours / 12.0).ln().powi(2)).exp())
}

fn main() -> Result<()> {
    let space = Space::builder().real("heat", 20.0..=120.0).log("hours", 0.5..=24.0);
    let space = space.categorical("solvent", ["water", "ethanol", "toluene"]).build()?;
    let mut earlier = Optimizer::maximize(space.clone()).build()?;
    earlier.run(&Stop::after(30), |trial| share(trial.point(), 95.0))?;
    let results =
        earlier.feasible().filter_map(|it| Some((it.point().clone(), it.value("value")?)));

    // Today's yields are in per cent, and peak elsewhere.
    let cold = Optimizer::maximize(space);
    for (name, builder) in
        [("alone", cold.clone()), ("with the earlier study", cold.related(results))]
    {
        let mut optimizer = builder.build()?;
        optimizer.run(&Stop::after(60).or_target(95.0), |trial| {
            Ok(100.0 * share(trial.point(), 102.0)?)
        })?;
        println!("{name}: {} experiments for a yield of 95%", optimizer.finished());
    }
    Ok(())
}
