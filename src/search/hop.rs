//! Local improvement from level to level.

use ndarray::{Array2, ArrayView1};

use super::{Found, Score, Search, top};
use crate::Result;
use crate::numeric::linalg::block;

/// The most passes over the discrete axes, each of which may change every axis once.
const HOPS: usize = 12;
/// The most levels of a categorical axis that one pass tries.
const CATEGORIES: u64 = 64;
/// Under linear constraints each move needs a projection, so one pass tries only this many axes that
/// would best rise, and as many that would best fall.
const STEEPEST: usize = 3;
/// It also moves all of them along the gradient, by these shares of a range.
const STRIDES: [f64; 6] = [1.0, 0.4, 0.16, 0.06, 0.025, 0.01];

impl Search<'_> {
    /// Moves to better open levels along `axes`, or to better ingredients, until there are none.
    pub(super) fn hop(&self, score: &dyn Score, mut point: Found, axes: &[usize]) -> Result<Found> {
        if !self.admits(&point.x) {
            point.value = f64::NEG_INFINITY;
        }
        for _ in 0..HOPS.min(self.breadth.steps.div_ceil(3)) {
            if self.deadline.has_passed() {
                break;
            }
            let space = self.region.space();
            let neighbours = self.moves(score, &point.x, axes)?;
            let mut better = self.scored(score, neighbours)?;
            better.retain(|neighbour| neighbour.value > point.value);
            let together = combined(&point.x, &better).into_iter().map(|x| space.canonical(x));
            let together = together.filter(|x| self.region.contains(x)).collect();
            better.extend(self.scored(score, together)?);
            match self.open(&better).next() {
                Some(best) if best.value > point.value => point = best.clone(),
                _ => break,
            }
        }
        Ok(point)
    }

    /// The settings that one pass tries from `x`.
    fn moves(&self, score: &dyn Score, x: &[f64], axes: &[usize]) -> Result<Vec<Vec<f64>>> {
        let (space, bounds) = (self.region.space(), self.region.bounds());
        let active = axes.iter().copied().filter(|&axis| space.is_active(axis, x));
        let (mut tied, free): (Vec<_>, Vec<_>) =
            active.partition(|&axis| space.polytope().has(axis));
        let (is_crowded, mut moves) = (tied.len() > 2 * STEEPEST, Vec::new());
        if is_crowded || !space.ingredients().is_empty() {
            let mut gradient = Array2::zeros((1, x.len()));
            score.evaluate(block(x), Some(gradient.view_mut()))?;
            let slopes = gradient.row(0);
            moves = self.exchanges(x, slopes);
            if is_crowded {
                moves.extend(self.uphill(x, &tied, slopes));
                tied.sort_by(|&a, &b| slopes[b].total_cmp(&slopes[a]));
                let rising = tied.iter().filter(|&&axis| x[axis] < bounds[axis].1).take(STEEPEST);
                let falling = tied.iter().rev().filter(|&&axis| x[axis] > bounds[axis].0);
                tied = rising.chain(falling.take(STEEPEST)).copied().collect();
            }
        }
        let single = free.iter().chain(&tied).flat_map(|&axis| self.neighbours(x, axis, &tied));
        moves.extend(single.map(|x| space.canonical(x)));
        Ok(moves)
    }

    /// The settings nearest to steps from `x` along the `slopes` of some axes.
    fn uphill(&self, x: &[f64], axes: &[usize], slopes: ArrayView1<f64>) -> Vec<Vec<f64>> {
        let steepest =
            axes.iter().fold(f64::MIN_POSITIVE, |most, &axis| slopes[axis].abs().max(most));
        let step = |stride: f64| {
            let mut moved = x.to_vec();
            axes.iter().for_each(|&axis| moved[axis] += stride * (slopes[axis] / steepest));
            self.region.snap(&moved)
        };
        STRIDES
            .map(step)
            .into_iter()
            .filter(|moved| moved != x && self.region.contains(moved))
            .collect()
    }

    /// The settings that differ from `x` along one axis: by 1, 3, 9… levels, or by any category.
    fn neighbours(&self, x: &[f64], axis: usize, partners: &[usize]) -> Vec<Vec<f64>> {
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
        let moved = |level: u64| {
            let mut x = x.to_vec();
            x[axis] = along.level(level);
            // One level of another axis seldom makes up for several.
            self.made_up_for(x, axis, if level.abs_diff(own) == 1 { partners } else { &[] })
        };
        levels.into_iter().flat_map(moved).collect()
    }

    /// `x`, or if its move along `axis` broke a limit, ways for other axes to mend that.
    fn made_up_for(&self, x: Vec<f64>, axis: usize, partners: &[usize]) -> Vec<Vec<f64>> {
        if self.region.space().is_within_edges(&x) {
            return vec![x];
        }
        let mut mended = vec![self.region.clone().holding(axis, x[axis]).snap(&x)];
        for &partner in partners.iter().filter(|&&partner| partner != axis) {
            let along = &self.region.space().axes()[partner];
            let own = along.nearest_level(x[partner]);
            for level in [own.saturating_sub(1), own + 1] {
                mended.push_mut(x.clone())[partner] = along.snap(along.level(level));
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
