//! Tunes six coupled magnets on a drifting beamline, in small steps and without losing the beam.

use bayesopt::kernel::{Correlated, KernelExt, Stationary};
use bayesopt::ndarray::{Array2, aview1};
use bayesopt::rand::{RngExt, SeedableRng};
use bayesopt::strategy::Safe;
use bayesopt::{Ask, Constraint, Objective, Optimizer, Random, Space, mean};

const MAGNETS: [&str; 6] = ["q1", "q2", "q3", "q4", "q5", "q6"];
/// The best currents on paper, in amperes.
const DESIGN: [f64; 6] = [1.0, -2.0, 1.5, -1.0, 2.0, -1.5];

/// The curvature of the transmission at its peak. Each magnet can make up for its neighbours.
fn hessian() -> Array2<f64> {
    Array2::from_shape_fn((6, 6), |(i, j)| -0.1 * 0.6_f64.powi(i.abs_diff(j) as i32))
}

/// The simulator, in which every magnet is `offset` amperes off.
fn transmission(currents: &[f64], offset: f64) -> f64 {
    let miss = &aview1(&currents[..6]) - &aview1(&DESIGN) - offset;
    (0.5 * miss.dot(&hessian().dot(&miss))).exp()
}

fn main() -> bayesopt::Result<()> {
    let magnets = MAGNETS.iter().fold(Space::builder(), |space, name| space.real(name, -6.0..=6.0));
    let coupled = Correlated::from_hessian(hessian().view())?.on(MAGNETS);
    let mut optimizer = Optimizer::builder(magnets.real("minute", 0.0..=600.0).build()?)
        .objective(Objective::maximize("transmission").noise(0.005))
        .constraint(Constraint::at_most("loss", 70.0).noise(0.5))
        .strategy(Safe::default())
        .max_step(0.05)
        .kernel(coupled.times(Stationary::matern52().on(["minute"])))
        .mean(mean::Function(|point: &[f64]| transmission(point, 0.0)))
        .build()?;

    // The real machine differs from the simulator, and more so as it warms up.
    let mut random = Random::seed_from_u64(0);
    let mut measure = |point: Vec<f64>| {
        let passed = transmission(&point, 0.3 + 0.003 * point[6]);
        let [a, b] = [(); 2].map(|()| random.random_range(-0.008..0.008));
        [("transmission", passed + a), ("loss", 100.0 * (1.0 - passed + b))]
    };
    let operators_setting = vec![0.0, -2.5, 0.5, -1.0, 1.0, -2.0, 0.0];
    optimizer.add(operators_setting.clone(), measure(operators_setting))?;

    for minute in 1..=60 {
        let trial =
            optimizer.ask_with(&Ask::count(1).context([("minute", f64::from(minute))]))?.remove(0);
        let result = measure(trial.point().to_vec()?);
        optimizer.tell(trial.id(), result)?;
        if minute % 10 == 1 {
            println!("minute {minute:2}: transmission {:.2}", result[0].1);
        }
    }
    let worst =
        optimizer.trials().iter().filter_map(|trial| trial.value("loss")).fold(0.0, f64::max);
    println!("the loss never passed {worst:.0}%, against a limit of 70%");
    println!("now set {}", optimizer.recommend_in([("minute", 60.0)])?);
    Ok(())
}
