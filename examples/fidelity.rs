//! Aims a ball with drag, by a simulator whose coarse time steps are cheap and a little wrong.

use bayesopt::{Measurement, Optimizer, Result, Space, Stop};

/// The height of the ball, in metres, once it has gone 40 m.
fn height(degrees: f64, spin: f64, steps: i64) -> f64 {
    let (mut height, stride) = (0.0, 40.0 / steps as f64);
    let (mut up, mut along) = degrees.to_radians().sin_cos();
    (up, along) = (40.0 * up, 40.0 * along);
    for _ in 0..steps {
        let (time, speed) = (stride / along.max(5.0), up.hypot(along));
        let (drag, lift) = (0.005 * (1.0 + spin * spin) * speed, 0.004 * spin * speed);
        height += up * time;
        (up, along) = (
            up + (lift * along - drag * up - 9.8) * time,
            along - (lift * up + drag * along) * time,
        );
    }
    height
}

fn main() -> Result<()> {
    let space = Space::builder().real("degrees", 10.0..=65.0).real("spin", -1.0..=1.0);
    let space = space.integer("steps", 10..=200).build()?;
    let mut optimizer =
        Optimizer::maximize(space).fidelity("steps", 200.0).cost_budget(3000.0).build()?;
    let reason = optimizer.run(&Stop::after(200), |trial| {
        let steps = trial.integer("steps")?;
        let height = height(trial.real("degrees")?, trial.real("spin")?, steps);
        Ok(Measurement::from(height).cost(steps as f64))
    })?;

    println!("{reason}: {} trials took {} steps", optimizer.finished(), optimizer.spent());
    if let Some(best) = optimizer.best() {
        println!("{} gives {:?}", best.point(), best.values());
    }
    Ok(())
}
