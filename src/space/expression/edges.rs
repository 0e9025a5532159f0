//! A condition as flat faces near a point, so that a search can step onto its edge and follow it.

use super::{Expression, Inputs, Node, Relation};
use crate::Space;

/// How far inside an edge a step aims, as a share of what its parameters can add to it.
const MARGIN: f64 = 1e-10;

/// To first order, a comparison holds after a move d of the numbers if low ≤ slopes · d ≤ high.
pub(in crate::space) struct Edge {
    /// By axis.
    pub slopes: Vec<(usize, f64)>,
    pub low: f64,
    pub high: f64,
    /// The distance to keep from `low` and `high` where there is room, so that rounding cannot matter.
    pub margin: f64,
}

/// One way to meet a condition, and the square of the move that it takes, in coordinates.
#[derive(Default)]
struct Way {
    edges: Vec<Edge>,
    effort: f64,
}

struct Surroundings<'a> {
    space: &'a Space,
    inputs: &'a Inputs<'a>,
    /// The axes that may move, each with the rate at which its number follows its coordinate.
    movable: Vec<(usize, f64)>,
}

impl Expression {
    /// The edges of the nearest way to meet this condition, unless no small move along the axes that
    /// are `movable` would help.
    pub(in crate::space) fn edges(
        &self,
        x: &[f64],
        space: &Space,
        movable: impl Fn(usize) -> bool,
    ) -> Option<Vec<Edge>> {
        let rate = |&axis: &usize| (axis, space.axes[axis].slope(x[axis]));
        let movable = self.axes.iter().filter(|&&axis| movable(axis)).map(rate).collect();
        let surroundings = Surroundings { space, inputs: &|axis| space.value_at(x, axis), movable };
        surroundings.way(&self.root, true).map(|way| way.edges)
    }
}

impl Surroundings<'_> {
    fn way(&self, node: &Node, wanted: bool) -> Option<Way> {
        match (node, wanted) {
            (Node::Not(inner), _) => self.way(inner, !wanted),
            (Node::All(parts), true) | (Node::Any(parts), false) => {
                parts.iter().try_fold(Way::default(), |mut all, part| {
                    let way = self.way(part, wanted)?;
                    all.edges.extend(way.edges);
                    Some(Way { effort: all.effort + way.effort, ..all })
                })
            }
            (Node::All(parts) | Node::Any(parts), _) => {
                let ways = parts.iter().filter_map(|part| self.way(part, wanted));
                ways.min_by(|a, b| {
                    a.effort.total_cmp(&b.effort).then(a.edges.len().cmp(&b.edges.len()))
                })
            }
            (Node::Compare(left, relation, right), _) => self
                .across(left, if wanted { *relation } else { relation.opposite() }, right)
                .or_else(|| self.as_it_is(node, wanted)),
            _ => self.as_it_is(node, wanted),
        }
    }

    fn as_it_is(&self, node: &Node, wanted: bool) -> Option<Way> {
        (node.evaluate(self.inputs, None).value == f64::from(wanted)).then(Way::default)
    }

    /// The way to the edge of a comparison, if it has a slope.
    fn across(&self, left: &Node, relation: Relation, right: &Node) -> Option<Way> {
        let gap = |varied| left.evaluate(self.inputs, varied) - right.evaluate(self.inputs, varied);
        let (mut slopes, mut steepness, mut margin) = (Vec::new(), 0.0, 0.0);
        for &(axis, rate) in &self.movable {
            let slope = gap(Some(axis)).slope;
            slopes.push((axis, slope));
            steepness = f64::hypot(steepness, slope * rate);
            // A level that is just on an inclusive edge is allowed, and needs no margin.
            if self.space.axes[axis].is_continuous() || !relation.holds(0.0, 0.0) {
                margin += MARGIN * (slope * rate).abs();
            }
        }
        let shortfall = -gap(None).value;
        let (low, high) = match relation {
            Relation::Below | Relation::AtMost => (f64::NEG_INFINITY, shortfall),
            Relation::Above | Relation::AtLeast => (shortfall, f64::INFINITY),
            Relation::Equal => (shortfall, shortfall),
            Relation::Unequal => return None,
        };
        (steepness.is_normal() && shortfall.is_finite()).then(|| Way {
            effort: (0.0_f64.clamp(low, high) / steepness).powi(2),
            edges: vec![Edge { slopes, low, high, margin: if low < high { margin } else { 0.0 } }],
        })
    }
}
