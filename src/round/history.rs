use std::collections::BTreeSet;

use ndarray::{Array2, ArrayView2};

use crate::Problem;
use crate::space::RESOLUTION;

/// The trials so far, as arrays. Finished trials are rows, in the order of their ids.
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
    pub fn is_feasible(&self, row: usize, setup: &Problem) -> bool {
        let value = |name: &str| {
            setup
                .outcomes()
                .iter()
                .position(|known| *known == name)
                .map(|column| self.values[[row, column]])
        };
        !self.failed[row]
            && setup
                .constraints
                .iter()
                .all(|each| value(&each.name).is_some_and(|value| each.holds(value)))
    }

    /// Whether `x` has been tried; with `only_failures`, whether it has failed.
    pub(crate) fn has_tried(&self, x: &[f64], only_failures: bool) -> bool {
        matching_rows(self.x.view(), x).any(|row| !only_failures || self.failed[row])
    }
}

/// The rows of `points` that are the same setting as `x`.
pub(crate) fn matching_rows<'a>(
    points: ArrayView2<'a, f64>,
    x: &'a [f64],
) -> impl Iterator<Item = usize> + 'a {
    (0..points.nrows()).filter(move |&row| {
        x.iter().enumerate().all(|(axis, x)| (points[[row, axis]] - x).abs() <= RESOLUTION)
    })
}
