//! An acquisition of one's own, which finds where an oven reaches 180 °C instead of its hottest setting.

use bayesopt::acquisition::{Pointwise, ScoreKind};
use bayesopt::strategy::Standard;
use bayesopt::{Optimizer, Space, Stop};

/// Favours points that may lie on either side of `level`, which is in the user's units.
fn straddle(level: f64) -> Pointwise {
    Pointwise::new("straddle", ScoreKind::Signed, move |at| {
        1.96 * at.sd - (at.mean - at.scale.to_model(level)).abs()
    })
}

fn main() -> bayesopt::Result<()> {
    let space = Space::builder().real("power", 0.5..=3.0).real("fan", 0.0..=1.0).build()?;
    let mut optimizer = Optimizer::maximize(space)
        .strategy(Standard::default())
        .acquisition(straddle(180.0))
        .build()?;
    optimizer.run(&Stop::after(20), |trial| {
        Ok(20.0 + 130.0 * trial.real("power")? / (1.0 + trial.real("fan")?))
    })?;

    for trial in &optimizer.trials()[15..] {
        println!("{:.1} °C at {}", trial.values()["value"], trial.point());
    }
    Ok(())
}
