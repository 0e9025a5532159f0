use std::sync::{Arc, OnceLock};

use rand::RngExt;

use super::hit_and_run::HitAndRun;
use crate::numeric::random::{gaussian, stream};
use crate::{Random, Space};

/// The most boxes that a pass over the lattice opens.
const LATTICE_BOXES: usize = 4 * crate::limits::TRIALS;

/// A box within a space, in coordinates. The space's other limits on the inputs hold in it too.
/// The [module](super) has an example.
///
/// They may leave nothing of a narrow box. Methods that make a setting then give one that the region
/// does not [contain](Self::contains).
#[derive(Clone, Debug)]
pub struct Region {
    pub(super) space: Space,
    /// On an axis with levels, both ends are levels.
    pub(super) bounds: Vec<(f64, f64)>,
    /// Made when it is first needed.
    pub(super) walk: Arc<OnceLock<Option<HitAndRun>>>,
}

impl Region {
    /// The whole space.
    pub fn new(space: &Space) -> Self {
        Self {
            space: space.clone(),
            bounds: space.axes().iter().map(|axis| axis.bounds()).collect(),
            walk: Arc::default(),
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
        self.walk = Arc::default();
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
        let is_within = |(axis, (own, (low, high))): (usize, (&f64, &(f64, f64)))| {
            low <= own && own <= high || !self.space.is_active(axis, x)
        };
        x.iter().zip(&self.bounds).enumerate().all(is_within) && self.space.contains(x)
    }

    /// The setting nearest to `x` that is in the box and meets every limit but the predicates.
    pub fn snap(&self, x: &[f64]) -> Vec<f64> {
        let (space, boxed) = (&self.space, self.snap_to_box(x));
        if !space.has_edges() || boxed.len() < self.bounds.len() || space.is_within_edges(&boxed) {
            return boxed;
        }
        self.settle(&boxed).unwrap_or(boxed)
    }

    fn snap_to_box(&self, x: &[f64]) -> Vec<f64> {
        let axes = self.space.axes().iter().zip(&self.bounds);
        let boxed = axes.zip(x).map(|((axis, &(low, high)), &x)| axis.snap(x).max(low).min(high));
        self.space.canonical(boxed.collect())
    }

    pub(super) fn settle(&self, x: &[f64]) -> Option<Vec<f64>> {
        self.space.nearest(x, &self.bounds)
    }

    /// The setting that stands for a point of the unit cube, such that uniform points stay uniform.
    pub fn place(&self, shares: &[f64]) -> Vec<f64> {
        let axes = (0..self.bounds.len()).zip(shares);
        let x = self
            .space
            .canonical(axes.map(|(axis, &share)| self.place_along(axis, share)).collect());
        if !self.space.has_rules() || self.space.contains(&x) {
            return x;
        }
        let seed = shares.iter().fold(0, |seed: u64, share| seed.rotate_left(7) ^ share.to_bits());
        self.sample(&mut stream(seed, 0))
    }

    pub(super) fn place_along(&self, axis: usize, share: f64) -> f64 {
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

    /// `x`, but at the held value along each axis that is held.
    pub(crate) fn held(&self, x: ndarray::ArrayView1<f64>) -> Vec<f64> {
        let held = |(&x, &(low, high)): (&f64, &(f64, f64))| if low == high { low } else { x };
        self.space.canonical(x.iter().zip(&self.bounds).map(held).collect())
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

    /// Every setting in the box that meets the linear constraints, one at a time, as far as bounded
    /// work goes; none if some continuous axis is free.
    pub(super) fn lattice(&self) -> impl Iterator<Item = Vec<f64>> {
        let mut boxes: Vec<_> = self.size().map(|_| self.bounds.clone()).into_iter().collect();
        let open_next = move || {
            let mut lower = boxes.pop()?;
            if !self.space.polytope().may_meet(&lower) {
                return Some(None);
            }
            let corner: Vec<f64> = lower.iter().map(|(low, _)| *low).collect();
            // Parents are settled first, so that an inactive axis is never split.
            let open = (0..lower.len()).filter(|&axis| lower[axis].0 < lower[axis].1);
            let active = open.filter(|&axis| self.space.is_active(axis, &corner));
            let Some(axis) = active.max_by_key(|&axis| self.space.is_parent(axis)) else {
                return Some(Some(self.space.canonical(corner)));
            };
            let (along, (low, high)) = (&self.space.axes()[axis], lower[axis]);
            let middle = along.nearest_level(low).midpoint(along.nearest_level(high));
            let mut upper = lower.clone();
            (lower[axis].1, upper[axis].0) = (along.level(middle), along.level(middle + 1));
            boxes.extend([upper, lower]);
            Some(None)
        };
        std::iter::from_fn(open_next).take(LATTICE_BOXES).flatten()
    }
}
