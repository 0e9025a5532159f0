//! The geometry of a space's linear constraints.
//!
//! They are linear in numbers, not in coordinates. Methods take and give coordinates, and `bounds`
//! is a box in coordinates whose ends are levels on any axis that has them.

use std::sync::Arc;

use super::{Axis, Domain, LinearConstraint, Space};
use crate::Result;
use crate::numeric::projection::{Slab, shortest};
use crate::numeric::vector::dot;

/// As shares of the size of a sum's terms: the breach that is forgiven, the distance kept from an
/// inequality so that it holds however the sum is rounded, and the rounding error itself.
const TOLERANCE: f64 = 1e-12;
const MARGIN: f64 = 1e-13;
const ROUNDING: f64 = 1e-14;

/// low ≤ weights · numbers ≤ high, with a weight for each of the polytope's members.
#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub weights: Vec<f64>,
    pub low: f64,
    pub high: f64,
}

impl Row {
    /// How far `sum` is beyond the limits; negative within them.
    pub fn breach(&self, sum: f64) -> f64 {
        (self.low - sum).max(sum - self.high)
    }
}

/// An axis that some constraint names.
#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub index: usize,
    pub axis: Arc<Axis>,
    /// The largest size of its numbers.
    largest: f64,
}

impl Member {
    pub fn is_log(&self) -> bool {
        matches!(
            self.axis.parameter().domain,
            Domain::Real { log: true, .. } | Domain::Integer { log: true, .. }
        )
    }

    /// The least and greatest number within the bounds.
    pub fn range(&self, bounds: &[(f64, f64)]) -> (f64, f64) {
        let (low, high) = bounds[self.index];
        let (a, b) = (self.axis.to_number(low), self.axis.to_number(high));
        (a.min(b), a.max(b))
    }

    /// The coordinate of a number, within the bounds and exact at their ends.
    pub fn coordinate(&self, number: f64, bounds: &[(f64, f64)]) -> f64 {
        let (low, high) = bounds[self.index];
        match self.axis.to_coordinate(number).unwrap_or(low) {
            near if near < low + 4.0 * f64::EPSILON => low,
            near if near > high - 4.0 * f64::EPSILON => high,
            inside => inside,
        }
    }

    fn width(&self) -> f64 {
        (self.axis.to_number(1.0) - self.axis.to_number(0.0)).abs()
    }

    /// The size to which the rounding error of `number` is in proportion.
    fn size(&self, number: f64) -> f64 {
        if self.is_log() { number.abs() } else { self.largest }
    }
}

/// The settings that meet every linear constraint. Without any, it is the whole space.
#[derive(Clone, Debug, Default)]
pub(crate) struct Polytope {
    pub members: Vec<Member>,
    pub rows: Vec<Row>,
}

impl Polytope {
    /// The part of it that also meets `constraint`, unless that is empty.
    pub(super) fn cut(mut self, constraint: &LinearConstraint, space: &Space) -> Result<Self> {
        let low = constraint.min.unwrap_or(f64::NEG_INFINITY);
        self.add(&constraint.terms(space)?, low, constraint.max.unwrap_or(f64::INFINITY), space);

        let bounds: Vec<_> = space.axes().iter().map(|axis| axis.bounds()).collect();
        let centre: Vec<_> = bounds.iter().map(|(_, high)| 0.5 * high).collect();
        let others = if self.rows.len() > 1 { " and the constraints before it" } else { "" };
        if self.project(&centre, &bounds).is_none() {
            Err(constraint.refusal(&format!("no setting satisfies it within the bounds{others}")))
        } else if !self.has_setting(&centre, &bounds) {
            Err(constraint.refusal(&format!(
                "no setting that satisfies it{others} was found on the parameters' steps and levels"
            )))
        } else {
            Ok(self)
        }
    }

    /// Adds a row from the weight of each of some axes.
    pub(super) fn add(&mut self, terms: &[(usize, f64)], low: f64, high: f64, space: &Space) {
        let mut weights = vec![0.0; self.members.len()];
        for &(index, weight) in terms {
            if let Some(known) = self.members.iter().position(|member| member.index == index) {
                weights[known] = weight;
            } else {
                let axis = space.axes()[index].clone();
                let largest = axis.to_number(0.0).abs().max(axis.to_number(1.0).abs());
                self.members.push(Member { index, axis, largest });
                weights.push(weight);
            }
        }
        self.rows.iter_mut().for_each(|row| row.weights.resize(weights.len(), 0.0));
        self.rows.push(Row { weights, low, high });
    }

    /// Whether some constraint names this axis.
    pub fn has(&self, axis: usize) -> bool {
        self.members.iter().any(|member| member.index == axis)
    }

    pub fn is_whole(&self) -> bool {
        self.rows.is_empty()
    }

    /// The number of each member at `x`.
    pub fn numbers(&self, x: &[f64]) -> Vec<f64> {
        self.members.iter().map(|member| member.axis.to_number(x[member.index])).collect()
    }

    pub fn contains(&self, x: &[f64]) -> bool {
        let numbers = self.numbers(x);
        self.rows.iter().all(|row| {
            let breach = row.breach(dot(&row.weights, &numbers));
            breach <= 0.0 || breach <= TOLERANCE * self.size(row, &numbers)
        })
    }

    /// The size to which the rounding error of a row's sum is in proportion.
    fn size(&self, row: &Row, numbers: &[f64]) -> f64 {
        let terms = row.weights.iter().zip(&self.members).zip(numbers);
        terms.map(|((weight, member), &at)| weight.abs() * member.size(at)).sum()
    }

    /// Whether each constraint, taken alone, holds somewhere within the bounds.
    pub fn may_meet(&self, bounds: &[(f64, f64)]) -> bool {
        let ranges: Vec<_> = self.members.iter().map(|member| member.range(bounds)).collect();
        let highs: Vec<f64> = ranges.iter().map(|(_, high)| *high).collect();
        self.rows.iter().all(|row| {
            let (mut least, mut most) = (0.0, 0.0);
            for (weight, (low, high)) in row.weights.iter().zip(&ranges) {
                least += (weight * low).min(weight * high);
                most += (weight * low).max(weight * high);
            }
            let breach = (least - row.high).max(row.low - most);
            breach <= 0.0 || breach <= TOLERANCE * self.size(row, &highs)
        })
    }

    /// The nearest point to `x` that is in the polytope and the bounds, whether or not on a level.
    pub fn project(&self, x: &[f64], bounds: &[(f64, f64)]) -> Option<Vec<f64>> {
        if !self.may_meet(bounds) {
            return None;
        }
        // Nearness in coordinates is what a climb needs, but along a log axis it only holds nearby.
        let local = |member: &Member| {
            let at = x[member.index];
            (member.axis.to_number(at + 1e-4) - member.axis.to_number(at - 1e-4)).abs() / 2e-4
        };
        let near = self.nearest(x, bounds, &local, MARGIN);
        if self.contains(&near) {
            return Some(near);
        }
        // Where faces only just meet, each pass mends the rounding of the last and allows a little more.
        let mut near = x.to_vec();
        [0.0, 0.0, -0.5 * TOLERANCE].into_iter().find_map(|margin| {
            near = self.nearest(&near, bounds, &Member::width, margin);
            self.contains(&near).then(|| near.clone())
        })
    }

    /// A setting within the bounds that is as far towards the polytope as they allow.
    pub(super) fn approach(&self, x: &[f64], bounds: &[(f64, f64)]) -> Vec<f64> {
        let mut near = self.nearest(x, bounds, &Member::width, 0.0);
        self.members
            .iter()
            .for_each(|Member { index, axis, .. }| near[*index] = axis.snap(near[*index]));
        near
    }

    /// The projection, with each member's distance measured in its `unit`, or a point in the bounds
    /// that falls short.
    fn nearest(
        &self,
        x: &[f64],
        bounds: &[(f64, f64)],
        unit: &dyn Fn(&Member) -> f64,
        margin: f64,
    ) -> Vec<f64> {
        let (mut start, mut units, mut room) = (self.numbers(x), Vec::new(), Vec::new());
        for (member, start) in self.members.iter().zip(&mut start) {
            let (low, high) = member.range(bounds);
            if low == high {
                *start = low;
            }
            let unit = if low == high { 0.0 } else { unit(member) };
            let scaled = |number: f64| if unit > 0.0 { (number - *start) / unit } else { 0.0 };
            room.push((scaled(low), scaled(high)));
            units.push(unit);
        }
        let slabs = self.rows.iter().filter_map(|row| self.slab(row, &start, &units, margin));
        let moves = shortest(&room, &slabs.collect::<Vec<_>>());

        let mut x: Vec<f64> =
            x.iter().zip(bounds).map(|(x, &(low, high))| x.max(low).min(high)).collect();
        for (own, member) in self.members.iter().enumerate().filter(|(own, _)| moves[*own] != 0.0) {
            x[member.index] = member.coordinate(start[own] + moves[own] * units[own], bounds);
        }
        x
    }

    /// A row as a condition on the moves from `start`, unless none of its members can move.
    fn slab(&self, row: &Row, start: &[f64], units: &[f64], margin: f64) -> Option<Slab> {
        let mut normal: Vec<f64> =
            row.weights.iter().zip(units).map(|(w, unit)| w * unit).collect();
        // In units of the largest entry, so that squares cannot overflow.
        let most = normal.iter().fold(0.0, |most, entry| entry.abs().max(most));
        let length = most * normal.iter().map(|entry| (entry / most).powi(2)).sum::<f64>().sqrt();
        normal.iter_mut().for_each(|entry| *entry /= length);
        let size = self.size(row, start);
        let (sum, margin) =
            (dot(&row.weights, start), (margin * size).min((row.high - row.low) / 2.0));
        (length > 0.0).then(|| Slab {
            normal,
            low: (row.low - sum + margin) / length,
            high: (row.high - sum - margin) / length,
            rounding: ROUNDING * size / length,
        })
    }
}
