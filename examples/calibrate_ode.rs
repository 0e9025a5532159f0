//! Calibrates the eleven rate constants of a reaction network to simulated measurements, by
//! dimension scheduling.

use bayesopt::strategy::Dsa;
use bayesopt::{Optimizer, Space, Stop};

const SPECIES: usize = 6;
/// Each reaction turns one species into another, at a rate that the measurements were made with.
const REACTIONS: [(usize, usize, f64); 11] = [
    (0, 1, 0.9),
    (1, 0, 0.2),
    (1, 2, 0.5),
    (2, 1, 0.1),
    (0, 3, 0.3),
    (3, 0, 0.05),
    (3, 4, 0.7),
    (4, 3, 0.25),
    (2, 5, 0.15),
    (4, 5, 0.08),
    (5, 0, 0.03),
];

type Amounts = [f64; SPECIES];

/// First-order kinetics, but for the first reaction, which saturates.
fn slopes(amounts: Amounts, rates: &[f64]) -> Amounts {
    let mut slopes = [0.0; SPECIES];
    for (index, (&(from, to, _), rate)) in REACTIONS.iter().zip(rates).enumerate() {
        let saturation = if index == 0 { 0.5 + amounts[from] } else { 1.0 };
        let flow = rate * amounts[from] / saturation;
        slopes[from] -= flow;
        slopes[to] += flow;
    }
    slopes
}

/// The amounts after each of twenty units of time, by the midpoint rule.
fn simulate(rates: &[f64]) -> Vec<f64> {
    const STEPS: u32 = 50;
    let step = 1.0 / f64::from(STEPS);
    let advance = |from: Amounts, slopes: Amounts, time: f64| {
        std::array::from_fn(|species| from[species] + time * slopes[species])
    };
    let mut amounts = [1.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    let mut record = Vec::new();
    for _ in 0..20 {
        for _ in 0..STEPS {
            let halfway = advance(amounts, slopes(amounts, rates), step / 2.0);
            amounts = advance(amounts, slopes(halfway, rates), step);
        }
        record.extend(amounts);
    }
    record
}

fn main() -> bayesopt::Result<()> {
    let measured = simulate(&REACTIONS.map(|(_, _, rate)| rate));
    let add_rate = |space: bayesopt::SpaceBuilder, (from, to, _): &(usize, usize, f64)| {
        space.log(&format!("k{from}{to}"), 1e-3..=5.0)
    };
    let space = REACTIONS.iter().fold(Space::builder(), add_rate).build()?;

    let mut optimizer = Optimizer::minimize(space).strategy(Dsa::default()).seed(1).build()?;
    for budget in [10, 100, 300, 1_000] {
        optimizer.run(&Stop::after(budget), |trial| {
            let simulated = simulate(&trial.point().to_vec()?);
            Ok(simulated.iter().zip(&measured).map(|(a, b)| (a - b).powi(2)).sum::<f64>())
        })?;
        let error = optimizer.best().and_then(|best| best.value("value")).unwrap_or(f64::NAN);
        println!("squared error {error:.2e} after {budget} simulations");
    }
    for (name, share) in optimizer.importances()? {
        println!("{name} accounts for {:.0}% of the variation", 100.0 * share);
    }
    Ok(())
}
