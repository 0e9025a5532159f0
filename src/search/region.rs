use rand::RngExt;

use crate::numeric::random::gaussian;
use crate::{Random, Space};

/// A box within a space, in coordinates. The space's own limits hold in it too.
#[derive(Clone, Debug)]
pub struct Region {
    space: Space,
    /// On an axis with levels, both ends are levels.
    bounds: Vec<(f64, f64)>,
}

impl Region {
    /// The whole space.
    pub fn new(space: &Space) -> Self {
        Self {
            space: space.clone(),
            bounds: space.axes().iter().map(|axis| axis.bounds()).collect(),
        }
    }

    /// The space that it lies in.
    pub fn space(&self) -> &Space {
        &self.space
    }

    /// The least and greatest coordinate along each axis.
    pub fn bounds(&self) -> &[(f64, f64)] {
        &self.bounds
    }

    /// The part of the region from `low` to `high` along one axis. If no setting lies there, the
    /// axis is held at the nearest one in the region.
    #[must_use]
    pub fn narrowed(mut self, axis: usize, low: f64, high: f64) -> Self {
        let (Some(along), Some(bounds)) = (self.space.axes().get(axis), self.bounds.get_mut(axis))
        else {
            return self;
        };
        let within = |x: f64| x.max(bounds.0).min(bounds.1);
        let (low, high) = (within(low), within(high.max(low)));
        *bounds = (low, high);
        if !along.is_continuous() {
            // The allowance keeps a level that rounding has put just outside.
            let (mut first, mut last) = (along.nearest_level(low), along.nearest_level(high));
            first += u64::from(along.level(first) < low - 1e-12);
            last = last.saturating_sub(u64::from(along.level(last) > high + 1e-12));
            let nearest = along.snap(0.5 * (low + high));
            *bounds = if first <= last {
                (along.level(first), along.level(last))
            } else {
                (nearest, nearest)
            };
        }
        self
    }

    /// The region with one axis held at `coordinate`, or as near to it as the region allows.
    #[must_use]
    pub fn holding(self, axis: usize, coordinate: f64) -> Self {
        self.narrowed(axis, coordinate, coordinate)
    }

    /// The axes along which there is a choice.
    pub fn free_axes(&self) -> impl Iterator<Item = usize> {
        (0..self.bounds.len()).filter(|&axis| self.bounds[axis].0 < self.bounds[axis].1)
    }

    /// Whether `x` is in the box and satisfies the space's limits.
    pub fn contains(&self, x: &[f64]) -> bool {
        x.iter().zip(&self.bounds).all(|(x, (low, high))| low <= x && x <= high)
            && self.space.contains(x)
    }

    /// The valid setting in the box that is nearest to `x`.
    pub fn snap(&self, x: &[f64]) -> Vec<f64> {
        let axes = self.space.axes().iter().zip(&self.bounds);
        axes.zip(x).map(|((axis, &(low, high)), &x)| axis.snap(x).max(low).min(high)).collect()
    }

    /// The setting that stands for a point of the unit cube, such that uniform points stay uniform.
    pub fn place(&self, shares: &[f64]) -> Vec<f64> {
        (0..self.bounds.len())
            .zip(shares)
            .map(|(axis, &share)| self.place_along(axis, share))
            .collect()
    }

    fn place_along(&self, axis: usize, share: f64) -> f64 {
        let (along, (low, high)) = (&self.space.axes()[axis], self.bounds[axis]);
        if along.is_continuous() || low == high {
            return (low + share * (high - low)).min(high);
        }
        // The end levels get half a gap beyond them, to be as likely as their neighbours.
        let (first, last) = self.levels(axis);
        let (start, end) = (
            1.5 * low - 0.5 * along.level(first + 1),
            1.5 * high - 0.5 * along.level(last.saturating_sub(1)),
        );
        along.snap(start + share * (end - start)).max(low).min(high)
    }

    /// A uniformly random setting.
    pub fn sample(&self, random: &mut Random) -> Vec<f64> {
        (0..self.bounds.len()).map(|axis| self.place_along(axis, random.random())).collect()
    }

    /// A setting near `anchor`: some of its axes are moved, by anything from a thousandth of the box
    /// to a third of it.
    pub(super) fn sample_near(&self, anchor: &[f64], random: &mut Random) -> Vec<f64> {
        let reach = 0.3 * (-6.0 * random.random::<f64>()).exp();
        let share_moved = (self.bounds.len() as f64).powf(-random.random::<f64>());
        let mut x = anchor.to_vec();
        for (axis, (x, (low, high))) in x.iter_mut().zip(&self.bounds).enumerate() {
            if low == high || random.random::<f64>() > share_moved {
                continue;
            }
            *x = match &self.space.axes()[axis] {
                along if along.is_continuous() => *x + reach * (high - low) * gaussian(random),
                along if along.is_categorical() => self.place_along(axis, random.random()),
                _ => *x + reach.sqrt() * (high - low) * gaussian(random),
            };
        }
        self.snap(&x)
    }

    /// The indices of the first and last levels along an axis that is not continuous.
    pub(super) fn levels(&self, axis: usize) -> (u64, u64) {
        let (along, (low, high)) = (&self.space.axes()[axis], self.bounds[axis]);
        (along.nearest_level(low), along.nearest_level(high))
    }

    /// The number of settings in the box, saturating, unless some continuous axis is free.
    pub fn size(&self) -> Option<u64> {
        self.free_axes().try_fold(1_u64, |size, axis| {
            let (first, last) = self.levels(axis);
            (!self.space.axes()[axis].is_continuous())
                .then(|| size.saturating_mul(last - first + 1))
        })
    }

    /// Every setting in the box, one at a time; none if some continuous axis is free.
    pub(super) fn lattice(&self) -> impl Iterator<Item = Vec<f64>> {
        (0..self.size().unwrap_or(0)).map(|mut rest| {
            let mut x: Vec<f64> = self.bounds.iter().map(|bounds| bounds.0).collect();
            for axis in self.free_axes() {
                let (first, last) = self.levels(axis);
                x[axis] = self.space.axes()[axis].level(first + rest % (last - first + 1));
                rest /= last - first + 1;
            }
            x
        })
    }
}
