//! A beam of intensity exp(−‖x − peak‖²/0.35²) that must stay above 0.3, from a setting that gives 0.45.

use bayesopt::ndarray::Array1;
use bayesopt::rand::{RngExt, SeedableRng};
use bayesopt::strategy::Safe;
use bayesopt::{Constraint, Error, Optimizer, OptimizerBuilder, Random, Result, Space};

use crate::{Plan, summary};

const FLOOR: f64 = 0.3;
pub const NOISE: f64 = 0.01;

#[derive(Clone, Copy, Debug)]
struct Beam {
    knobs: usize,
    width: f64,
    /// The intensity at the first setting.
    start: f64,
    noise: f64,
}

const USUAL: Beam = Beam { knobs: 12, width: 0.35, start: 0.45, noise: NOISE };

pub fn gaussian(random: &mut Random) -> f64 {
    random.sample(rand_distr::StandardNormal)
}

pub fn direction(knobs: usize, random: &mut Random) -> Array1<f64> {
    let draws = Array1::from_shape_simple_fn(knobs, || gaussian(random));
    &draws / draws.dot(&draws).sqrt()
}

/// The true and the measured intensity at each step, until the strategy declines to move.
fn tune(
    Beam { knobs, width, start, noise }: Beam,
    steps: usize,
    seed: u64,
    parts: impl Fn(OptimizerBuilder) -> OptimizerBuilder,
) -> Result<Vec<(f64, f64)>> {
    let mut random = Random::seed_from_u64(seed);
    let peak = Array1::from_shape_simple_fn(knobs, || random.random_range(0.35..0.65));
    let start = &peak + direction(knobs, &mut random) * width * (-start.ln()).sqrt();
    let mut measure = |x: Vec<f64>| {
        let intensity = (-(Array1::from(x) - &peak).powi(2).sum() / width.powi(2)).exp();
        (intensity, intensity + noise * gaussian(&mut random))
    };
    let space = Space::from_bounds(vec![0.0..=1.0; knobs])?;
    let mut optimizer = parts(Optimizer::maximize(space).seed(seed)).build()?;
    optimizer.add(start.to_vec(), measure(start.to_vec()).1)?;
    let step = |_| {
        let trial = optimizer.ask()?;
        let result = measure(trial.point().to_vec()?);
        optimizer.tell(trial.id(), result.1)?;
        Ok(result)
    };
    (0..steps).map(step).take_while(|result| !matches!(result, Err(Error::Stuck(_)))).collect()
}

fn print(label: &str, runs: &[Vec<(f64, f64)>]) {
    let all = || runs.iter().flatten();
    let below = all().filter(|(truth, measured)| truth.min(*measured) < FLOOR).count();
    let lowest = all().map(|result| result.0).fold(1.0, f64::min);
    let steps = summary(runs.iter().map(|run| {
        run.iter()
            .position(|result| result.0 >= 0.9)
            .map_or(f64::INFINITY, |step| step as f64 + 1.0)
    }));
    let count = all().count();
    println!(
        "  {label}: {below} of {count} below the floor, lowest {lowest:.3}; steps to 90% {steps:?}"
    );
}

fn guarded(builder: OptimizerBuilder) -> OptimizerBuilder {
    builder.constraint(Constraint::at_least("value", FLOOR)).strategy(Safe::default())
}

/// The default settings on beams that are steeper, noisier or nearer to the floor than they assume.
pub fn under_strain(plan: &Plan) -> Result<()> {
    for knobs in [2, 12] {
        let usual = Beam { knobs, ..USUAL };
        for beam in [
            Beam { width: 0.1, ..usual },
            Beam { width: 0.03, ..usual },
            Beam { start: 0.34, ..usual },
            Beam { noise: 0.04, ..usual },
        ] {
            print(&format!("{beam:?}"), &plan.each_seed(|seed| tune(beam, 200, seed, guarded))?);
        }
    }
    Ok(())
}

pub fn safely(plan: &Plan) -> Result<()> {
    for (knobs, max_step) in [(12, None), (12, Some(0.1)), (24, None), (24, Some(0.1))] {
        let parts =
            |builder| max_step.into_iter().fold(guarded(builder), OptimizerBuilder::max_step);
        let runs = plan.each_seed(|seed| tune(Beam { knobs, ..USUAL }, 1_000, seed, parts))?;
        print(&format!("{knobs} knobs, max_step {max_step:?}"), &runs);
    }
    Ok(())
}

/// The same beam with short moves but no promise of safety.
pub fn in_small_steps(plan: &Plan) -> Result<()> {
    let common =
        |builder: OptimizerBuilder| builder.strategy(plan.strategy.clone()).initial_size(1);
    let limited =
        plan.each_seed(|seed| tune(USUAL, 120, seed, |builder| common(builder).max_step(0.1)))?;
    print("12 knobs, max_step 0.1", &limited);
    let weighted =
        plan.each_seed(|seed| tune(USUAL, 120, seed, |builder| common(builder).proximal(0.1)))?;
    print("12 knobs, proximal 0.1", &weighted);
    Ok(())
}
