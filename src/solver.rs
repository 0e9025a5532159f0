//! The optimizer as one of argmin's solvers.

use argmin::core::{CostFunction, IterState, KV, Problem, Solver, State, TerminationReason};

use crate::{Error, Goal, Optimizer, Result, StopReason};

type Progress<P> = IterState<P, (), (), (), (), f64>;
type Step<P> = Result<(Progress<P>, Option<KV>), argmin::core::Error>;

/// Minimises an argmin problem whose parameter is a `Vec<f64>` or an `Array1<f64>`.
///
/// Each iteration is one evaluation, and the state holds the best result so far. A starting `param`
/// is evaluated first. A cost that is not finite is a failed trial. An error ends the run, and holds
/// the results so far as an [`Interrupted`].
///
/// ```
/// use argmin::core::{CostFunction, Error, Executor};
/// use bayesopt::{Optimizer, Space};
///
/// struct Bowl;
///
/// impl CostFunction for Bowl {
///     type Param = Vec<f64>;
///     type Output = f64;
///
///     fn cost(&self, x: &Vec<f64>) -> Result<f64, Error> {
///         Ok((x[0] - 1.0).powi(2) + x[1].powi(2))
///     }
/// }
///
/// let solver = Optimizer::minimize(Space::from_bounds([-2.0..=3.0, -2.0..=3.0])?).build()?;
/// let result = Executor::new(Bowl, solver).configure(|state| state.max_iters(25)).run()?;
/// assert!(result.state.best_cost < 0.01);
/// # Ok::<(), Error>(())
/// ```
impl<O, P> Solver<O, Progress<P>> for Optimizer
where
    O: CostFunction<Param = P, Output = f64>,
    P: Clone + From<Vec<f64>> + IntoIterator<Item = f64>,
{
    fn name(&self) -> &str {
        "Bayesian optimisation"
    }

    fn init(&mut self, problem: &mut Problem<O>, mut state: Progress<P>) -> Step<P> {
        check(self)?;
        if let Some(start) = state.take_param() {
            let point: Vec<f64> = start.clone().into_iter().collect();
            // The cost function is spared a point that does not suit the space.
            self.space().encode(point.as_slice())?;
            let cost = problem.cost(&start).map_err(|error| interrupted(self, error))?;
            self.add(point, cost)?;
        }
        at_best(self, state)
    }

    fn next_iter(&mut self, problem: &mut Problem<O>, state: Progress<P>) -> Step<P> {
        let step = || {
            let Some(trial) = self.next_to_evaluate()? else {
                let reason = TerminationReason::SolverExit(StopReason::Exhausted.to_string());
                return Ok((state.terminate_with(reason), None));
            };
            self.tell(trial.id(), problem.cost(&trial.point().to_vec()?.into())?)?;
            at_best(self, state)
        };
        step().map_err(|error| interrupted(self, error))
    }
}

/// The optimizer as it was when an error ended argmin's run, which would otherwise drop it. The
/// trial that was being evaluated is still pending, and a new run starts with it.
///
/// The error can be downcast both to this and to its own type.
///
/// ```
/// fn rescue(error: argmin::core::Error) -> Option<bayesopt::Optimizer> {
///     error.downcast::<bayesopt::Interrupted>().ok().map(|stopped| stopped.optimizer)
/// }
/// ```
#[derive(Debug, thiserror::Error)]
#[error("{reason}")]
pub struct Interrupted {
    /// The optimizer, with every result so far.
    pub optimizer: Optimizer,
    reason: String,
}

fn interrupted(optimizer: &Optimizer, error: argmin::core::Error) -> argmin::core::Error {
    let reason = error.to_string();
    error.context(Interrupted { optimizer: optimizer.clone(), reason })
}

fn check(optimizer: &Optimizer) -> Result<()> {
    let setup = optimizer.setup();
    if setup.objectives().len() > 1
        || setup.measured_constraints().next().is_some()
        || setup.objectives()[0].goal != Goal::Minimize
    {
        return Err(Error::invalid("argmin needs an optimizer that minimises its only outcome"));
    }
    for axis in optimizer.space().axes() {
        if axis.parameter().levels().into_iter().flatten().any(|each| each.as_number().is_none()) {
            return Err(Error::parameter(axis.name(), "argmin needs its values to be numbers"));
        }
    }
    Ok(())
}

fn at_best<P: Clone + From<Vec<f64>>>(optimizer: &Optimizer, state: Progress<P>) -> Step<P> {
    let objective = &optimizer.setup().objectives()[0].name;
    let best = optimizer.best().and_then(|best| Some((best.point(), best.value(objective)?)));
    let Some((point, cost)) = best else { return Ok((state, None)) };
    Ok((state.param(point.to_vec()?.into()).cost(cost), None))
}
