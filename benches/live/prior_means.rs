//! What a prior mean saves when it is good, and costs when it is wrong, on two standard problems.

use bayesopt::{Optimizer, Result, Space, Stop, mean};

use crate::standard_problems::branin;
use crate::{Plan, summary};

const BUDGET: usize = 80;

type Function = fn(&[f64]) -> f64;
type Fault = fn(Function, &[f64]) -> f64;

/// Each with its number of inputs, and the value to reach.
const PROBLEMS: [(&str, Function, usize, f64); 2] =
    [("Branin", |x| branin(x[0], x[1]), 2, 0.41), ("Hartmann", hartmann, 6, -3.1)];

const MODELS: [(&str, Fault); 4] = [
    ("shifted", |truth, x| truth(&moved(x, |axis, x| x + [0.08, -0.08][axis % 2]))),
    ("tilted and in other units", |truth, x| 30.0 * truth(x) * (0.5 + x[0]) + 100.0),
    ("mirrored", |truth, x| truth(&moved(x, |_, x| 1.0 - x))),
    ("upside down", |truth, x| -truth(x)),
];

fn moved(x: &[f64], along: fn(usize, f64) -> f64) -> Vec<f64> {
    x.iter().enumerate().map(|(axis, &x)| along(axis, x)).collect()
}

fn hartmann(x: &[f64]) -> f64 {
    #[rustfmt::skip]
    const WELLS: [(f64, [f64; 6], [f64; 6]); 4] = [
        (1.0, [10.0, 3.0, 17.0, 3.5, 1.7, 8.0], [0.1312, 0.1696, 0.5569, 0.0124, 0.8283, 0.5886]),
        (1.2, [0.05, 10.0, 17.0, 0.1, 8.0, 14.0], [0.2329, 0.4135, 0.8307, 0.3736, 0.1004, 0.9991]),
        (3.0, [3.0, 3.5, 1.7, 10.0, 17.0, 8.0], [0.2348, 0.1451, 0.3522, 0.2883, 0.3047, 0.6650]),
        (3.2, [17.0, 8.0, 0.05, 10.0, 0.1, 14.0], [0.4047, 0.8828, 0.8732, 0.5743, 0.1091, 0.0381]),
    ];
    let well = |(depth, steepness, centre): (f64, [f64; 6], [f64; 6])| {
        let square = (0..6).map(|axis| steepness[axis] * (x[axis] - centre[axis]).powi(2));
        -depth * (-square.sum::<f64>()).exp()
    };
    WELLS.map(well).iter().sum()
}

pub fn report(plan: &Plan) -> Result<()> {
    for (problem, truth, inputs, target) in PROBLEMS {
        let models = MODELS.map(|(name, fault)| (name, Some(fault)));
        for (name, fault) in [("none", None)].into_iter().chain(models) {
            let counts = plan.each_seed(|seed| {
                let space = Space::from_bounds(vec![0.0..=1.0; inputs])?;
                let builder = Optimizer::minimize(space).seed(seed).strategy(plan.strategy.clone());
                let mut optimizer = match fault {
                    Some(fault) => builder.mean(mean::Function(move |x: &[f64]| fault(truth, x))),
                    None => builder,
                }
                .build()?;
                let stop = Stop::after(BUDGET).or_target(target);
                optimizer.run(&stop, |trial| Ok(truth(&trial.point().to_vec()?)))?;
                Ok(optimizer.finished() as f64)
            })?;
            println!("  {problem}, model {name}: evaluations to {target} {:?}", summary(counts));
        }
    }
    Ok(())
}
