//! Local improvement of a search's starts.

use ndarray::Array2;

use super::{Found, Score, Search, top};
use crate::Result;
use crate::numeric::{Ascent, Pace};

/// Passes over the discrete axes, each of which may change every axis once.
const HOPS: usize = 12;
/// The most levels of a categorical axis that one pass tries.
const CATEGORIES: u64 = 64;

impl Search<'_> {
    /// Improves each start, by turns along the continuous axes and the discrete ones.
    pub(super) fn climb(&self, score: &dyn Score, starts: Vec<Found>) -> Result<Vec<Found>> {
        let axes = self.region.space().axes();
        let (continuous, discrete): (Vec<_>, Vec<_>) =
            self.region.free_axes().partition(|&axis| axes[axis].is_continuous());
        let mut points = self.slide(score, starts, &continuous)?;
        if !discrete.is_empty() {
            let mut hopped = Vec::new();
            for point in top(&points, points.len().div_ceil(2)) {
                hopped.push(self.hop(score, point, &discrete)?);
            }
            hopped.retain(|point| !points.contains(point));
            points.extend(self.slide(score, hopped, &continuous)?);
        }
        Ok(points)
    }

    /// Gradient climbs along `axes`, which advance together so that each step is scored as one block.
    fn slide(
        &self,
        score: &dyn Score,
        mut points: Vec<Found>,
        axes: &[usize],
    ) -> Result<Vec<Found>> {
        let bounds: Vec<_> = axes.iter().map(|&axis| self.region.bounds()[axis]).collect();
        let Some(width) = bounds.iter().map(|(low, high)| high - low).reduce(f64::max) else {
            return Ok(points);
        };
        let pace = Pace { first_step: 0.02 * width, longest_step: 0.5 * width, tolerance: 1e-3 };
        let along = |x: &[f64]| axes.iter().map(|&axis| x[axis]).collect::<Vec<_>>();
        let mut climbs: Vec<_> =
            points.iter().map(|point| Ascent::new(&along(&point.x), &bounds, pace)).collect();
        for _ in 0..self.breadth.steps {
            let mut trials = Vec::new();
            for (index, (climb, point)) in climbs.iter().zip(&points).enumerate() {
                let Some(trial) = climb.trial() else { continue };
                let mut x = point.x.clone();
                axes.iter().zip(trial).for_each(|(&axis, &moved)| x[axis] = moved);
                trials.push((index, x));
            }
            if trials.is_empty() || self.deadline.has_passed() {
                break;
            }
            let block = self.block(trials.iter().map(|(_, x)| x));
            let mut gradients = Array2::zeros(block.dim());
            let values = score.evaluate(block.view(), Some(gradients.view_mut()))?;
            for (((index, x), value), gradient) in
                trials.into_iter().zip(values).zip(gradients.rows())
            {
                let value = if self.region.contains(&x) { value } else { f64::NEG_INFINITY };
                climbs[index].report(value, &along(&gradient.to_vec()));
                if value > points[index].value {
                    points[index] = Found { x, value };
                }
            }
        }
        Ok(points)
    }

    /// Moves to better open levels along `axes` until there are none.
    fn hop(&self, score: &dyn Score, mut point: Found, axes: &[usize]) -> Result<Found> {
        if !self.admits(&point.x) {
            point.value = f64::NEG_INFINITY;
        }
        for _ in 0..HOPS {
            if self.deadline.has_passed() {
                break;
            }
            let neighbours =
                axes.iter().flat_map(|&axis| self.neighbours(&point.x, axis)).collect();
            let mut better = self.scored(score, neighbours)?;
            better.retain(|neighbour| neighbour.value > point.value);
            better.extend(self.scored(score, combined(&point.x, &better))?);
            match self.best_open(&better) {
                Some(best) if best.value > point.value => point = best,
                _ => break,
            }
        }
        Ok(point)
    }

    /// The settings that differ from `x` along one axis: by 1, 3, 9… levels, or by any category.
    fn neighbours(&self, x: &[f64], axis: usize) -> Vec<Vec<f64>> {
        let along = &self.region.space().axes()[axis];
        let ((first, last), own) = (self.region.levels(axis), along.nearest_level(x[axis]));
        let count = last - first + 1;
        let levels: Vec<u64> = if along.is_categorical() {
            (1..count.min(CATEGORIES)).map(|ahead| first + (own - first + ahead) % count).collect()
        } else {
            let strides = std::iter::successors(Some(1), |stride| Some(stride * 3))
                .take_while(|&stride| stride < count);
            let both_ways =
                strides.flat_map(|stride| [own.checked_sub(stride), Some(own + stride)]);
            both_ways.flatten().filter(|level| (first..=last).contains(level)).collect()
        };
        let moved = |level| {
            let mut x = x.to_vec();
            x[axis] = along.level(level);
            x
        };
        levels.into_iter().map(moved).collect()
    }
}

/// `x` with the best two, three, four… of the single-axis `moves` made at once.
fn combined(x: &[f64], moves: &[Found]) -> Vec<Vec<f64>> {
    let (mut together, mut all) = (x.to_vec(), Vec::new());
    for single in top(moves, moves.len()) {
        if let Some(axis) =
            (0..x.len()).find(|&axis| single.x[axis] != x[axis] && together[axis] == x[axis])
        {
            together[axis] = single.x[axis];
            all.push(together.clone());
        }
    }
    all.split_off(all.len().min(1))
}
