use std::collections::BTreeSet;

use ndarray::Array2;

use crate::numeric::linalg::entries;
use crate::{Constraint, Problem, Space};

/// The trials so far, as arrays. Finished trials are rows, in the order of their ids.
///
/// ```
/// use bayesopt::strategy::{Batch, Candidate, Memory, Round, Strategy};
/// use bayesopt::{Optimizer, Result, Space};
///
/// /// Tries the middle of the results so far.
/// struct Centroid;
///
/// impl Strategy for Centroid {
///     fn propose(&self, round: &Round, _: &mut Memory, batch: &mut Batch) -> Result<()> {
///         let x = &round.history().x;
///         let middle = Vec::from_iter(x.columns().into_iter().filter_map(|axis| axis.mean()));
///         batch.push(Candidate::from(middle))
///     }
/// }
///
/// let builder = Optimizer::minimize(Space::from_bounds([0.0..=8.0])?).initial_size(2);
/// let mut optimizer = builder.strategy(Centroid).build()?;
/// optimizer.add([0.0], 3.0)?;
/// optimizer.add([2.0], 5.0)?;
/// assert_eq!(optimizer.ask()?.real("x0")?, 1.0);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct History {
    /// The id of each finished trial.
    pub ids: Vec<u64>,
    /// Its coordinates.
    pub x: Array2<f64>,
    /// Its value for each of [`Problem::outcomes`] in the user's units, or NaN.
    pub values: Array2<f64>,
    /// The deviation of each value's noise, or NaN where it is to be learnt.
    pub deviations: Array2<f64>,
    /// Whether it failed.
    pub failed: Vec<bool>,
    /// Whether it was stopped early, so that its objective is a forecast.
    pub stopped: Vec<bool>,
    /// What it cost, or would have if it had not been stopped; or NaN.
    pub costs: Vec<f64>,
    /// The coordinates of the trials whose results are awaited.
    pub pending: Array2<f64>,
    /// Their ids.
    pub pending_ids: Vec<u64>,
    /// The rows of the pool that are tried or awaited.
    pub(crate) rows: BTreeSet<usize>,
}

impl History {
    /// How many trials have finished without failing.
    pub fn successes(&self) -> usize {
        self.failed.iter().filter(|failed| !**failed).count()
    }

    /// The row of a finished trial.
    pub fn row_of(&self, id: u64) -> Option<usize> {
        self.ids.binary_search(&id).ok()
    }

    /// Whether the trial in `row` succeeded and met every constraint.
    pub fn is_feasible(&self, row: usize, problem: &Problem) -> bool {
        let holds = |constraint: &Constraint| {
            problem
                .column(&constraint.name)
                .is_ok_and(|column| constraint.holds(self.values[[row, column]]))
        };
        !self.failed[row] && problem.measured_constraints().all(holds)
    }

    /// Whether `x` has been tried; with `only_failures`, whether it has failed.
    pub(crate) fn has_tried(&self, space: &Space, x: &[f64], only_failures: bool) -> bool {
        let rows = entries(&self.x).chunks_exact(self.x.ncols()).zip(&self.failed);
        rows.into_iter()
            .any(|(tried, &failed)| (failed || !only_failures) && space.is_same(tried, x))
    }
}
