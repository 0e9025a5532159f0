//! The optimizer under argmin's executor.

use argmin::core::{CostFunction, Error, Executor, TerminationReason, TerminationStatus};
use bayesopt::ndarray::{Array1, array};
use bayesopt::{Optimizer, Space, Status};

use crate::lab::assert_refused;

/// Least at 2, and undefined below 0.
struct Root;

impl CostFunction for Root {
    type Param = Array1<f64>;
    type Output = f64;

    fn cost(&self, x: &Array1<f64>) -> Result<f64, Error> {
        if x[0] > 100.0 {
            Err(Error::msg("too far"))
        } else {
            Ok((x[0].sqrt() - 2_f64.sqrt()).powi(2))
        }
    }
}

fn minimizer(low: f64, high: f64) -> Optimizer {
    Optimizer::minimize(Space::from_bounds([low..=high]).unwrap()).build().unwrap()
}

#[test]
fn it_starts_from_the_param_survives_nan_and_reaches_the_target() {
    let executor = Executor::new(Root, minimizer(-3.0, 9.0));
    let result = executor.configure(|s| s.param(array![-1.0]).target_cost(1e-4).max_iters(40));
    let result = result.run().unwrap();
    let reached = TerminationStatus::Terminated(TerminationReason::TargetCostReached);
    assert_eq!(result.state.termination_status, reached);
    assert!((result.state.best_param.unwrap()[0] - 2.0).abs() < 0.03);
    let trials = result.solver.trials();
    assert_eq!((trials[0].real("x0").unwrap(), trials[0].status()), (-1.0, Status::Failed));
    assert_eq!(result.problem.counts["cost_count"], trials.len() as u64);
}

#[test]
fn it_ends_when_every_point_is_tried() {
    let space = Space::builder().integer("n", 0..=4).build().unwrap();
    let result = Executor::new(Root, Optimizer::minimize(space).build().unwrap()).run().unwrap();
    assert_eq!((result.solver.trials().len(), result.state.best_param), (5, Some(array![2.0])));
}

#[test]
fn what_argmin_cannot_do_is_refused() {
    let run =
        |optimizer: Optimizer| Executor::new(Root, optimizer).configure(|s| s.max_iters(3)).run();
    assert_refused(run(minimizer(200.0, 300.0)), "too far");
    let space = Space::from_bounds([0.0..=1.0]).unwrap();
    assert_refused(run(Optimizer::maximize(space).build().unwrap()), "minimises");
    let space = Space::builder().categorical("solvent", ["oil"]).build().unwrap();
    assert_refused(run(Optimizer::minimize(space).build().unwrap()), "`solvent`");
}
