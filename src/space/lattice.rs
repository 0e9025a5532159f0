//! Points of a polytope whose integer and stepped members are all on their levels.

use super::polytope::{Member, Polytope, Row};
use crate::numeric::vector::dot;

/// The most boxes that are tried to show that some setting exists.
const THOROUGH_BRANCHES: usize = 50_000;
/// The most that are tried to put any other point on levels.
const BRANCHES_AN_AXIS: usize = 8;

impl Member {
    /// Whether it has levels, and a choice among them.
    fn is_loose(&self, bounds: &[(f64, f64)]) -> bool {
        !self.axis.is_continuous() && bounds[self.index].0 < bounds[self.index].1
    }
}

impl Polytope {
    /// A point of the polytope near `x` with every member on a level, if one is soon found.
    pub fn settle(&self, x: &[f64], bounds: &[(f64, f64)]) -> Option<Vec<f64>> {
        let near = self.project(x, bounds)?;
        let branches = BRANCHES_AN_AXIS * self.members.len().max(1);
        self.round(near, bounds).or_else(|| self.branch(x, bounds, branches))
    }

    /// Whether a long search from `x` finds such a point.
    pub(super) fn has_setting(&self, x: &[f64], bounds: &[(f64, f64)]) -> bool {
        self.settle(x, bounds).or_else(|| self.branch(x, bounds, THOROUGH_BRANCHES)).is_some()
    }

    /// Rounds all the members of an inner point at once, and mends what that breaks.
    fn round(&self, near: Vec<f64>, bounds: &[(f64, f64)]) -> Option<Vec<f64>> {
        let (mut x, mut held) = (near.clone(), bounds.to_vec());
        for Member { index, axis, .. } in self.members.iter().filter(|it| it.is_loose(bounds)) {
            x[*index] = axis.snap(x[*index]).clamp(bounds[*index].0, bounds[*index].1);
            held[*index] = (x[*index], x[*index]);
        }
        if x == near || self.contains(&x) {
            return Some(x);
        }
        if self.members.iter().any(|member| held[member.index].0 < held[member.index].1) {
            return self.project(&x, &held);
        }
        for _ in 0..self.members.len() {
            let (index, level) = self.cheapest_repair(&x, &near, bounds)?;
            x[index] = level;
            if self.contains(&x) {
                return Some(x);
            }
        }
        None
    }

    /// The move of one axis by one level that mends most for the distance that it adds from `near`.
    /// For a mixture this is the method of largest remainders.
    fn cheapest_repair(
        &self,
        x: &[f64],
        near: &[f64],
        bounds: &[(f64, f64)],
    ) -> Option<(usize, f64)> {
        let numbers = self.numbers(x);
        let sums: Vec<f64> = self.rows.iter().map(|row| dot(&row.weights, &numbers)).collect();
        let all = Vec::from_iter(self.rows.iter().zip(sums));
        let broken =
            Vec::from_iter(all.iter().copied().filter(|(row, sum)| row.breach(*sum) > 0.0));
        let breach_of = |rows: &[(&Row, f64)], own: usize, change: f64| -> f64 {
            rows.iter().map(|(row, sum)| row.breach(sum + row.weights[own] * change).max(0.0)).sum()
        };
        let (breach, mut cheapest) = (breach_of(&broken, 0, 0.0), None);
        for (own, Member { index, axis, .. }) in self.members.iter().enumerate() {
            let (at, (low, high)) = (axis.nearest_level(x[*index]), bounds[*index]);
            let below = (x[*index] > low).then(|| axis.level(at.saturating_sub(1)));
            let above = (x[*index] < high).then(|| axis.level(at + 1));
            for level in [below, above].into_iter().flatten() {
                let change = axis.to_number(level) - numbers[own];
                let added = (level - near[*index]).powi(2) - (x[*index] - near[*index]).powi(2);
                let cost = |rows: &[_]| {
                    let gain = breach - breach_of(rows, own, change);
                    let is_cheapest = cheapest.is_none_or(|(cost, _)| added / gain < cost);
                    (gain > 1e-9 * breach && is_cheapest).then_some(added / gain)
                };
                // The few broken rows rule out most moves.
                if let Some(cost) = cost(&broken).and_then(|_| cost(&all)) {
                    cheapest = Some((cost, (*index, level)));
                }
            }
        }
        cheapest.map(|(_, repair)| repair)
    }

    /// Branch and bound within `branches` boxes. Members are rounded one at a time, and the rest make
    /// up for each.
    fn branch(&self, x: &[f64], bounds: &[(f64, f64)], branches: usize) -> Option<Vec<f64>> {
        let mut boxes = vec![bounds.to_vec()];
        for _ in 0..branches {
            let bounds = boxes.pop()?;
            let Some(point) = self.project(x, &bounds) else { continue };
            let Some(Member { index, axis, .. }) =
                self.members.iter().find(|it| it.is_loose(&bounds))
            else {
                return Some(point);
            };
            let ((low, high), nearest) = (bounds[*index], axis.nearest_level(point[*index]));
            let level = axis.level(nearest);
            let mut parts = [
                (level < high).then(|| (axis.level(nearest + 1), high)),
                (level > low).then(|| (low, axis.level(nearest - 1))),
                Some((level, level)),
            ];
            if point[*index] > level {
                parts.swap(0, 1);
            }
            for part in parts.into_iter().flatten() {
                let mut narrowed = bounds.clone();
                narrowed[*index] = part;
                boxes.push(narrowed);
            }
        }
        None
    }
}
