//! A beam on three knobs whose peak moves by about twice its width in 100 steps.

use bayesopt::rand::SeedableRng;
use bayesopt::{Ask, Optimizer, Random, Result, Space};

use crate::beam::{NOISE, direction, gaussian};
use crate::{Plan, summary};

const STEPS: usize = 100;

/// The mean true intensity of the settings that are tried in the last 30 steps.
fn late_intensity(plan: &Plan, seed: u64, knows_time: bool) -> Result<f64> {
    let mut random = Random::seed_from_u64(seed);
    let (heading, bend) = (direction(3, &mut random), direction(3, &mut random));
    let space = Space::from_bounds(vec![0.0..=1.0; 3 + usize::from(knows_time)])?;
    let mut optimizer =
        Optimizer::maximize(space).seed(seed).strategy(plan.strategy.clone()).build()?;
    let mut intensities = Vec::new();
    for time in (0..STEPS).map(|step| step as f64 / STEPS as f64) {
        let peak = 0.5 + &heading * 0.7 * (time - 0.5) + &bend * 0.1 * (6.0 * time).sin();
        let ask = if knows_time { Ask::count(1).context([("x3", time)]) } else { Ask::count(1) };
        let trial = optimizer.ask_with(&ask)?.remove(0);
        let miss: f64 =
            peak.iter().zip(trial.point().to_vec()?).map(|(peak, x)| (x - peak).powi(2)).sum();
        let intensity = (-miss / 0.35_f64.powi(2)).exp();
        optimizer.tell(trial.id(), intensity + NOISE * gaussian(&mut random))?;
        intensities.push(intensity);
    }
    Ok(intensities[STEPS - 30..].iter().sum::<f64>() / 30.0)
}

pub fn report(plan: &Plan) -> Result<()> {
    for (label, knows_time) in [("with a time context", true), ("without", false)] {
        let intensities = plan.each_seed(|seed| late_intensity(plan, seed, knows_time))?;
        println!("  {label}: mean intensity of the last 30 steps {:.3?}", summary(intensities));
    }
    Ok(())
}
