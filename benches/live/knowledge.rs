//! What an imperfect simulator is worth on a beam with 12 coupled knobs.

use bayesopt::kernel::Correlated;
use bayesopt::ndarray::{Array1, Array2, Axis, aview1};
use bayesopt::rand::{RngExt, SeedableRng};
use bayesopt::{Optimizer, Random, Result, Space, mean};

use crate::beam::{NOISE, direction, gaussian};
use crate::{Plan, nelder_mead, summary};

const KNOBS: usize = 12;
const BUDGET: usize = 150;
const SIMPLEX_BUDGET: usize = 20_000;

/// exp(−½ ‖modes (x − peak)‖²).
#[derive(Clone)]
struct Beam {
    peak: Array1<f64>,
    modes: Array2<f64>,
}

impl Beam {
    fn intensity(&self, x: &[f64]) -> f64 {
        (-0.5 * self.modes.dot(&(&aview1(x) - &self.peak)).powi(2).sum()).exp()
    }

    /// A setting in a random direction from the peak that gives `intensity`.
    fn setting(&self, intensity: f64, random: &mut Random) -> Array1<f64> {
        let away = direction(KNOBS, random);
        &self.peak + &away * (-2.0 * intensity.ln() / self.modes.dot(&away).powi(2).sum()).sqrt()
    }
}

struct Problem {
    machine: Beam,
    /// Its optimum gives 60% on the machine, and its modes are each about 15% off.
    simulator: Beam,
    /// It gives 20%.
    start: Vec<f64>,
    random: Random,
}

impl Problem {
    /// The machine's widths run from 0.08 to 0.8 of a range, along random orthogonal directions.
    fn new(seed: u64) -> Self {
        let mut random = Random::seed_from_u64(seed);
        let mut modes = Array2::<f64>::zeros((KNOBS, KNOBS));
        for row in 0..KNOBS {
            let drawn = direction(KNOBS, &mut random);
            let new = &drawn - modes.t().dot(&modes.dot(&drawn));
            modes.row_mut(row).assign(&(&new / new.dot(&new).sqrt()));
        }
        modes /= &Array1::geomspace(0.08, 0.8, KNOBS)
            .expect("the ends are positive")
            .insert_axis(Axis(1));
        let peak = Array1::from_shape_simple_fn(KNOBS, || random.random_range(0.4..0.6));
        let errors = Array2::from_shape_simple_fn((KNOBS, KNOBS), || {
            0.15 * gaussian(&mut random) / (KNOBS as f64).sqrt()
        });
        let machine = Beam { peak, modes };
        let simulator = Beam {
            peak: machine.setting(0.6, &mut random),
            modes: &machine.modes + errors.dot(&machine.modes),
        };
        Self { start: machine.setting(0.2, &mut random).to_vec(), machine, simulator, random }
    }

    /// The noisy intensity, or nothing once the true one has reached 90% of the peak.
    fn measure(&mut self, x: &[f64]) -> Option<f64> {
        let intensity = self.machine.intensity(x);
        (intensity < 0.9).then(|| intensity + NOISE * gaussian(&mut self.random))
    }
}

/// How the simulator serves as the prior mean.
#[derive(Clone, Copy, Debug)]
enum Prior {
    None,
    Function,
    Calibrated,
    /// A function, but the simulator of another machine.
    Wrong,
}

fn evaluations(plan: &Plan, seed: u64, correlated: bool, prior: Prior) -> Result<f64> {
    let mut problem = Problem::new(seed);
    let (simulator, start) = (problem.simulator.clone(), problem.start.clone());
    let space = Space::from_bounds(vec![0.0..=1.0; KNOBS])?;
    let mut builder =
        Optimizer::maximize(space).seed(seed).strategy(plan.strategy.clone()).initial_size(1);
    if correlated {
        builder = builder
            .kernel(Correlated::from_hessian(simulator.modes.t().dot(&simulator.modes).view())?);
    }
    let model = move |x: &[f64]| simulator.intensity(x);
    builder = match prior {
        Prior::None => builder,
        Prior::Function => builder.mean(mean::Function(model)),
        Prior::Calibrated => builder.mean(mean::Calibrated(model)),
        Prior::Wrong => {
            let other = Problem::new(!seed).simulator;
            builder.mean(mean::Function(move |x: &[f64]| other.intensity(x)))
        }
    };
    let mut optimizer = builder.build()?;
    optimizer.add(start.clone(), problem.measure(&start).expect("the start is poor"))?;
    for count in 2..=BUDGET {
        let trial = optimizer.ask()?;
        let Some(value) = problem.measure(&trial.point().to_vec()?) else {
            return Ok(count as f64);
        };
        optimizer.tell(trial.id(), value)?;
    }
    Ok(f64::INFINITY)
}

pub fn report(plan: &Plan) -> Result<()> {
    for size in [0.05, 0.1, 0.2, 0.3] {
        let counts = plan.each_seed(|seed| {
            let (mut problem, mut count) = (Problem::new(seed), 0);
            nelder_mead::maximize(problem.start.clone().into(), size, |x| {
                count += 1;
                problem.measure(x).filter(|_| count < SIMPLEX_BUDGET)
            });
            Ok(if count < SIMPLEX_BUDGET { count as f64 } else { f64::INFINITY })
        })?;
        println!(
            "  Nelder–Mead from a simplex of {size}: evaluations to 90% {:?}",
            summary(counts)
        );
    }
    for (kernel, correlated) in [("default", false), ("correlated", true)] {
        for prior in [Prior::None, Prior::Function, Prior::Calibrated, Prior::Wrong] {
            let counts = plan.each_seed(|seed| evaluations(plan, seed, correlated, prior))?;
            let unfinished = counts.iter().filter(|count| count.is_infinite()).count();
            println!(
                "  {kernel} kernel, prior mean {prior:?}: evaluations to 90% {:?}, {unfinished} unfinished",
                summary(counts)
            );
        }
    }
    Ok(())
}
