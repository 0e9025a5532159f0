//! A few results that stand for many.

use ndarray::ArrayView2;

use super::Data;
use crate::Space;
use crate::numeric::linalg::{in_rows, rows_of};
use crate::numeric::vector::largest;

impl Data {
    /// At most `count` results that stand for all: a quarter are the best, and the rest lie far apart.
    #[must_use]
    pub fn representative(&self, count: usize) -> Self {
        let count = count.max(1);
        if self.len() <= count {
            return self.clone();
        }
        let best = largest(&self.y().to_vec(), count.div_ceil(4));
        self.select(&spread_rows(self.space(), self.x(), best, count))
    }
}

/// `count` rows of `x`, in order: those in `first`, and others that lie far from them and each other.
pub(crate) fn spread_rows(
    space: &Space,
    x: ArrayView2<f64>,
    first: Vec<usize>,
    count: usize,
) -> Vec<usize> {
    let given = first.len();
    let rows = shortlist(first, x.nrows(), 3 * count);
    let points = in_rows(rows_of(x, &rows).reversed_axes()).reversed_axes();
    let (mut gaps, mut chosen) = (vec![f64::INFINITY; rows.len()], Vec::new());
    while chosen.len() < count.min(rows.len()) {
        let farthest = || {
            (0..gaps.len()).fold(0, |far, index| if gaps[index] > gaps[far] { index } else { far })
        };
        let next = if chosen.len() < given { chosen.len() } else { farthest() };
        let squares = space.squared_distances(points.view(), &points.row(next).to_vec());
        gaps.iter_mut().zip(squares).for_each(|(gap, square)| *gap = gap.min(square));
        gaps[next] = -1.0;
        chosen.push(rows[next]);
    }
    chosen.sort_unstable();
    chosen
}

/// `rows`, then up to `others` more of `all`: the latest, and some at even intervals.
pub(super) fn shortlist(mut rows: Vec<usize>, all: usize, others: usize) -> Vec<usize> {
    let latest = all.saturating_sub(others / 4);
    // A power of two keeps the same rows from one ask to the next.
    let stride = latest.div_ceil(others - others / 4).next_power_of_two();
    let rest = (0..latest).step_by(stride).chain(latest..all).filter(|row| !rows.contains(row));
    rows.extend(rest.collect::<Vec<_>>());
    rows
}
