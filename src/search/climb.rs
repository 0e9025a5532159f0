//! Local improvement of a search's starts.

use ndarray::{Array2, ArrayView2};

use super::{Course, Found, Score, Search, top};
use crate::Result;

/// Passes over the discrete axes, each of which may change every axis once.
const HOPS: usize = 12;
/// The most levels of a categorical axis that one pass tries.
const CATEGORIES: u64 = 64;
/// The most axes with which one axis trades a level under a linear constraint.
const PARTNERS: usize = 16;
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
            let mut hopped = Vec::new();
            for point in top(&points, points.len().div_ceil(2)) {
                hopped.push(self.hop(score, point, &discrete)?);
            }
            hopped.retain(|point| !points.contains(point));
            points.extend(self.slide(score, hopped)?);
        }
        Ok(points)
    }

    /// Gradient climbs, which advance together so that each step is scored as one block.
    fn slide(&self, score: &dyn Score, mut points: Vec<Found>) -> Result<Vec<Found>> {
        let Some(course) = Course::new(self.region, 1, TOLERANCE) else { return Ok(points) };
        let starts = self.block(points.iter().map(|point| &point.x));
        let evaluate = |_: &[usize], x: ArrayView2<f64>| {
            let mut gradients = Array2::zeros(x.dim());
            Ok((score.evaluate(x, Some(gradients.view_mut()))?, gradients))
        };
        let ends = course.slide_each(starts.view(), self.breadth.steps, self.deadline, evaluate)?;
        for (point, end) in points.iter_mut().zip(ends) {
            if end.value > point.value {
                *point = end;
            }
        }
        Ok(points)
    }

    /// Moves to better open levels along `axes`, or to better ingredients, until there are none.
    fn hop(&self, score: &dyn Score, mut point: Found, axes: &[usize]) -> Result<Found> {
        if !self.admits(&point.x) {
            point.value = f64::NEG_INFINITY;
        }
        for _ in 0..HOPS {
            if self.deadline.has_passed() {
                break;
            }
            let space = self.region.space();
            let active = axes.iter().filter(|&&axis| space.is_active(axis, &point.x));
            let neighbours = active.flat_map(|&axis| self.neighbours(&point.x, axis));
            let mut neighbours = Vec::from_iter(neighbours.map(|x| space.canonical(x)));
            neighbours.extend(self.exchanges(score, &point.x)?);
            let mut better = self.scored(score, neighbours)?;
            better.retain(|neighbour| neighbour.value > point.value);
            let together = combined(&point.x, &better).into_iter().map(|x| space.canonical(x));
            let together = together.filter(|x| self.region.contains(x)).collect();
            better.extend(self.scored(score, together)?);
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
        let levels: Vec<u64> = if let Some(features) = along.features() {
            let alike = features.nearest(own as usize).into_iter().map(|level| level as u64);
            alike.filter(|level| (first..=last).contains(level)).take(CATEGORIES as usize).collect()
        } else if along.is_categorical() {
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
        levels.into_iter().map(moved).flat_map(|x| self.made_up_for(x, axis)).collect()
    }

    /// `x`, or if its move along `axis` broke a limit, ways for other axes to mend that.
    fn made_up_for(&self, x: Vec<f64>, axis: usize) -> Vec<Vec<f64>> {
        let polytope = self.region.space().polytope();
        if self.region.space().is_within_edges(&x) {
            return vec![x];
        }
        let mut mended = vec![self.region.clone().holding(axis, x[axis]).snap(&x)];
        let members = polytope.members.iter().filter(|member| !member.axis.is_continuous());
        for partner in members.filter(|member| member.index != axis).take(PARTNERS) {
            let own = partner.axis.nearest_level(x[partner.index]);
            for level in [own.saturating_sub(1), own + 1] {
                let mut traded = x.clone();
                traded[partner.index] = partner.axis.snap(partner.axis.level(level));
                mended.push(traded);
            }
        }
        mended.retain(|x| self.region.contains(x));
        mended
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
