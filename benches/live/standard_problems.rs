//! Gramacy's constrained toy problem, and the Branin and Currin functions as two objectives.

use std::f64::consts::{PI, TAU};
use std::time::Instant;

use bayesopt::{Constraint, Measurement, Objective, Optimizer, OptimizerBuilder, Result, Space};

use crate::{Plan, summary};

/// Both this and Optuna's sampler have a model by this round.
const FIRST_TIMED: usize = 10;
const GRAMACY_OPTIMUM: f64 = 0.599_788_052_0;

fn square() -> Result<OptimizerBuilder> {
    Ok(Optimizer::builder(Space::from_bounds([0.0..=1.0, 0.0..=1.0])?))
}

/// Runs each seed, prints the time that a round takes, and returns the finished studies.
fn solve(
    plan: &Plan,
    builder: &OptimizerBuilder,
    budget: usize,
    problem: fn(f64, f64) -> Measurement,
) -> Result<Vec<Optimizer>> {
    let runs = plan.each_seed(|seed| {
        let mut optimizer = builder.clone().seed(seed).strategy(plan.strategy.clone()).build()?;
        let mut started = Instant::now();
        for round in 0..budget {
            if round == FIRST_TIMED {
                started = Instant::now();
            }
            let trial = optimizer.ask()?;
            optimizer.tell(trial.id(), problem(trial.real("x0")?, trial.real("x1")?))?;
        }
        Ok((optimizer, 1e3 * started.elapsed().as_secs_f64() / (budget - FIRST_TIMED) as f64))
    })?;
    println!("  milliseconds a round {:.2?}", summary(runs.iter().map(|run| run.1)));
    Ok(runs.into_iter().map(|run| run.0).collect())
}

pub fn gramacy(plan: &Plan) -> Result<()> {
    let builder = (square()?.objective(Objective::minimize("sum")))
        .constraint(Constraint::at_most("wave", 0.0))
        .constraint(Constraint::at_most("disc", 0.0));
    let studies = solve(plan, &builder, 30, |a, b| {
        let wave = 1.5 - a - 2.0 * b - 0.5 * (TAU * (a * a - 2.0 * b)).sin();
        [("sum", a + b), ("wave", wave), ("disc", a * a + b * b - 1.5)].into()
    })?;
    let regret = |study: &Optimizer| {
        study
            .best()
            .and_then(|best| best.value("sum"))
            .map_or(f64::INFINITY, |sum| sum - GRAMACY_OPTIMUM)
    };
    let [least, median, greatest] = summary(studies.iter().map(regret));
    println!("  Gramacy, regret after 30 [{least:.1e}, {median:.1e}, {greatest:.1e}]");
    Ok(())
}

/// Over the unit square.
pub fn branin(a: f64, b: f64) -> f64 {
    let (u, v) = (15.0 * a - 5.0, 15.0 * b);
    let valley = v - 5.1 / (4.0 * PI * PI) * u * u + 5.0 / PI * u - 6.0;
    valley.powi(2) + 10.0 * (1.0 - 1.0 / (8.0 * PI)) * u.cos() + 10.0
}

pub fn branin_currin(plan: &Plan) -> Result<()> {
    let builder =
        square()?.objective(Objective::minimize("branin")).objective(Objective::minimize("currin"));
    let studies = solve(plan, &builder, 40, |a, b| {
        let ratio = (((2300.0 * a + 1900.0) * a + 2092.0) * a + 60.0)
            / (((100.0 * a + 500.0) * a + 4.0) * a + 20.0);
        [("branin", branin(a, b)), ("currin", (1.0 - (-0.5 / b).exp()) * ratio)].into()
    })?;
    let volumes = studies.iter().map(|study| study.hypervolume_from(&[18.0, 6.0]));
    println!(
        "  Branin–Currin, hypervolume after 40 {:.2?}",
        summary(volumes.collect::<Result<Vec<_>>>()?)
    );
    Ok(())
}
