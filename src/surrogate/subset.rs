//! A few results that stand for many.

use ndarray::Array1;

use super::Data;
use crate::numeric::linalg::{in_rows, rows_of};
use crate::numeric::vector::largest;

impl Data {
    /// At most `count` results that stand for all: a quarter are the best, and the rest lie far apart.
    #[must_use]
    pub fn representative(&self, count: usize) -> Self {
        self.select(&self.representative_rows(count))
    }

    pub(crate) fn representative_rows(&self, count: usize) -> Vec<usize> {
        let count = count.max(1);
        if self.len() <= count {
            return (0..self.len()).collect();
        }
        let best = (count / 4).max(1);
        let rows = self.shortlist(best, 3 * count);
        // One row for each axis, so that the loop over results is contiguous.
        let columns = in_rows(rows_of(self.x(), &rows).reversed_axes());
        let (mut gaps, mut chosen) = (Array1::from_elem(rows.len(), f64::INFINITY), Vec::new());
        while chosen.len() < count.min(rows.len()) {
            let farthest = || {
                (0..gaps.len())
                    .fold(0, |far, index| if gaps[index] > gaps[far] { index } else { far })
            };
            let next = if chosen.len() < best { chosen.len() } else { farthest() };
            let mut squares = Array1::zeros(rows.len());
            for along in columns.rows() {
                let own = along[next];
                squares.zip_mut_with(&along, |square: &mut f64, other| {
                    *square += ((other - own) * (other - own)).min(1.0)
                });
            }
            gaps.zip_mut_with(&squares, |gap, square| *gap = gap.min(*square));
            gaps[next] = -1.0;
            chosen.push(rows[next]);
        }
        chosen.sort_unstable();
        chosen
    }

    /// The rows of the `best` results, best first, then of the latest and of others at even intervals:
    /// up to `others` of those.
    pub(super) fn shortlist(&self, best: usize, others: usize) -> Vec<usize> {
        let mut rows = largest(&self.y().to_vec(), best);
        let latest = self.len().saturating_sub(others / 4);
        // A power of two keeps the same rows from one ask to the next.
        let stride = latest.div_ceil(others - others / 4).next_power_of_two();
        let rest: Vec<usize> = (0..latest)
            .step_by(stride)
            .chain(latest..self.len())
            .filter(|row| !rows.contains(row))
            .collect();
        rows.extend(rest);
        rows
    }
}
