//! Finds the strongest blend of four ingredients whose shares sum to 1, within a budget.

use bayesopt::{LinearConstraint, Optimizer, Point, Result, Space};

const INGREDIENTS: [&str; 4] = ["resin", "hardener", "fibre", "filler"];
const PRICES: [f64; 4] = [6.0, 9.0, 14.0, 1.0];

/// Stands in for a test of the cured blend.
fn strength(blend: &Point) -> Result<f64> {
    let (resin, hardener) = (blend.real("resin")?, blend.real("hardener")?);
    let cure = (-20.0 * (resin - 2.0 * hardener).powi(2)).exp();
    Ok(100.0 * cure * (resin + hardener) * (1.0 + 4.0 * blend.real("fibre")?))
}

fn main() -> Result<()> {
    let shares =
        INGREDIENTS.iter().fold(Space::builder(), |space, name| space.real(name, 0.0..=1.0));
    let space = shares.build()?.subject_to([
        LinearConstraint::sum(INGREDIENTS).equal_to(1.0),
        LinearConstraint::weighted(INGREDIENTS.into_iter().zip(PRICES)).at_most(8.5),
    ])?;

    let mut optimizer = Optimizer::maximize(space).build()?;
    for _ in 0..30 {
        let trial = optimizer.ask()?;
        optimizer.tell(trial.id(), strength(trial.point())?)?;
    }

    let best = optimizer.recommend()?;
    println!("strength {:.1}", strength(&best)?);
    for name in INGREDIENTS {
        println!("{name:>9} {:5.1}%", 100.0 * best.real(name)?);
    }
    Ok(())
}
