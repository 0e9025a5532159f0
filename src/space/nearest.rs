//! The nearest setting that meets the linear constraints, the cardinalities and the rules.

use super::expression::Edge;
use super::linear::lack_of_order;
use super::{Polytope, Space};

/// The most Newton steps onto the rules' edges. Towards a tiny region each only halves the distance.
const STEPS: usize = 40;
/// The first steps start from the given point each time, to find the nearest part of an edge. The
/// rest go on from where they are, which is sure to converge.
const AIMED_STEPS: usize = 3;
/// After a step this short, in coordinates, an edge is as good as flat.
const FLAT: f64 = 1e-5;

impl Space {
    /// A setting near `x` within the bounds and [the edges](Self::is_within_edges), if one is found.
    /// Categories stay as they are.
    pub(crate) fn nearest(&self, x: &[f64], bounds: &[(f64, f64)]) -> Option<Vec<f64>> {
        let (ingredients, mut bounds) = (self.ingredients(), bounds.to_vec());
        if ingredients.is_empty() {
            return self.onto_edges(x, &bounds).map(|x| self.canonical(x));
        }
        for member in ingredients.members().iter().filter(|it| !self.is_active(it.index, x)) {
            bounds[member.index] = (member.zero, member.zero);
        }
        let using = |ranked: &[f64], is_generous| {
            let near = self.onto_edges(x, &ingredients.support(ranked, &bounds, is_generous))?;
            Some(self.canonical(near)).filter(|near| ingredients.allow(near, self))
        };
        using(x, false).or_else(|| using(&self.polytope().project(x, &bounds)?, true))
    }

    fn onto_edges(&self, x: &[f64], bounds: &[(f64, f64)]) -> Option<Vec<f64>> {
        let mut at = self.polytope().settle(x, bounds)?;
        if self.broken_rules(&at).next().is_none() {
            return Some(at);
        }
        let is_movable = |axis: usize| {
            bounds[axis].0 < bounds[axis].1 && lack_of_order(&self.axes[axis]).is_none()
        };
        let (mut found, mut last_move) = (None, f64::INFINITY);
        for step in 1..=STEPS {
            let edges = self.rules_at(&at).map(|rule| rule.edges(&at, self, is_movable));
            let Some(edges) = edges.collect::<Option<Vec<_>>>() else { break };
            let from = if step <= AIMED_STEPS { x } else { &at };
            let flat = |is_wary| self.flattened(edges.iter().flatten(), &at, is_wary);
            let next = (flat(true).settle(from, bounds))
                .or_else(|| flat(false).settle(from, bounds))
                .unwrap_or_else(|| flat(true).approach(from, bounds));
            let moved = next.iter().zip(&at).fold(0.0, |most, (a, b)| (a - b).abs().max(most));
            at = next;
            if self.polytope().contains(&at) && self.broken_rules(&at).next().is_none() {
                found = Some(at.clone());
            }
            // Steps that stop shrinking are circling an edge that is not there.
            let is_lost = moved == 0.0 || step > AIMED_STEPS + 1 && moved > last_move;
            if is_lost || found.is_some() && (moved < FLAT || step >= AIMED_STEPS) {
                break;
            }
            last_move = moved;
        }
        found
    }

    /// The polytope, cut by the edges as they are at `x`. If it `is_wary`, it keeps their margins.
    fn flattened<'a>(
        &self,
        edges: impl Iterator<Item = &'a Edge>,
        x: &[f64],
        is_wary: bool,
    ) -> Polytope {
        let mut polytope = self.polytope().clone();
        for Edge { slopes, low, high, margin } in edges {
            let term = |&(axis, slope): &(usize, f64)| slope * self.axes[axis].to_number(x[axis]);
            let (sum, margin) = (slopes.iter().map(term).sum::<f64>(), f64::from(is_wary) * margin);
            polytope.add(slopes, sum + low + margin, sum + high - margin, self);
        }
        polytope
    }
}
