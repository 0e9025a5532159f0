//! Local improvement of a search's starts.

use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

use super::{Course, Found, Score, Search, top};
use crate::Result;

/// The climbs that one thread advances together.
const TOGETHER: usize = 16;
/// Steps that gain less than this end a climb.
const TOLERANCE: f64 = 1e-3;

impl Search<'_> {
    /// Improves each start, by turns along the continuous axes and the discrete ones.
    pub(super) fn climb(&self, score: &dyn Score, starts: Vec<Found>) -> Result<Vec<Found>> {
        let axes = self.region.space().axes();
        let discrete: Vec<_> =
            self.region.free_axes().filter(|&axis| !axes[axis].is_continuous()).collect();
        let mut points = self.slide(score, starts)?;
        if !discrete.is_empty() || !self.region.space().ingredients().is_empty() {
            let better_half = top(&points, points.len().div_ceil(2)).into_par_iter();
            let hopped = better_half.map(|point| self.hop(score, point, &discrete));
            let mut hopped = hopped.collect::<Result<Vec<_>>>()?;
            hopped.retain(|point| !points.contains(point));
            points.extend(self.slide(score, hopped)?);
        }
        Ok(points)
    }

    /// Gradient climbs, which advance together so that each step is scored as one block.
    fn slide(&self, score: &dyn Score, mut points: Vec<Found>) -> Result<Vec<Found>> {
        let Some(course) = Course::new(self.region, 1, TOLERANCE) else { return Ok(points) };
        let evaluate = |_: &[usize], x: ArrayView2<f64>| {
            let mut gradients = Array2::zeros(x.dim());
            Ok((score.evaluate(x, Some(gradients.view_mut()))?, gradients))
        };
        let groups = points.par_chunks(TOGETHER).map(|group| {
            let starts = self.block(group.iter().map(|point| &point.x));
            course.slide_each(starts.view(), self.breadth.steps, self.deadline, evaluate)
        });
        let ends = groups.collect::<Result<Vec<_>>>()?.concat();
        for (point, end) in points.iter_mut().zip(ends) {
            if end.value > point.value {
                *point = end;
            }
        }
        Ok(points)
    }
}
