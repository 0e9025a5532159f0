//! Nearly uniform points of a polytope, however thin, by hit-and-run.

use rand::RngExt;

use crate::Random;
use crate::numeric::vector::dot;
use crate::space::Polytope;

/// How often a walk takes each direction, on average.
const SWEEPS: usize = 4;

/// A walk whose directions run from the polytope's centre to its extremes. They share its shape, so
/// they keep every equality and are long where it is long.
///
/// A position lists the members' numbers and then the rows' sums, so that every face is a bound.
#[derive(Debug)]
pub(super) struct HitAndRun {
    limits: Vec<(f64, f64)>,
    centre: Vec<f64>,
    directions: Vec<Vec<f64>>,
}

impl HitAndRun {
    /// The walk in the part of `polytope` that is within the bounds, unless that is empty.
    pub fn new(polytope: &Polytope, bounds: &[(f64, f64)]) -> Option<Self> {
        let middle: Vec<f64> = bounds.iter().map(|(low, high)| 0.5 * (low + high)).collect();
        let inside = polytope.project(&middle, bounds)?;
        let (members, rows) = (&polytope.members, &polytope.rows);
        let ranges: Vec<_> = members.iter().map(|member| member.range(bounds)).collect();
        let position = |x: &[f64]| {
            let mut numbers = polytope.numbers(x);
            numbers.extend(rows.iter().map(|row| dot(&row.weights, &numbers)).collect::<Vec<_>>());
            numbers
        };

        let axes = (0..members.len())
            .map(|own| (0..members.len()).map(|other| f64::from(own == other)).collect::<Vec<_>>());
        let normals = rows.iter().map(|row| {
            let rise = |own: usize| {
                let (member, (low, high)) = (&members[own], bounds[members[own].index]);
                row.weights[own] * (member.axis.to_number(high) - member.axis.to_number(low))
            };
            (0..members.len()).map(rise).collect()
        });
        let mut extremes = vec![position(&inside)];
        for heading in axes.chain(normals) {
            let longest =
                heading.iter().fold(f64::MIN_POSITIVE, |most, entry| entry.abs().max(most));
            for reach in [-2.0, 2.0] {
                let mut far = inside.clone();
                for (member, entry) in members.iter().zip(&heading) {
                    // Far out along a log axis, numbers would dwarf all others.
                    let moved = far[member.index] + reach * entry / longest;
                    far[member.index] = if member.is_log() { moved.clamp(0.0, 1.0) } else { moved };
                }
                extremes.extend(polytope.project(&far, bounds).map(|x| position(&x)));
            }
        }

        let limits: Vec<_> =
            ranges.into_iter().chain(rows.iter().map(|row| (row.low, row.high))).collect();
        let mean = |entry| extremes.iter().map(|at| at[entry]).sum::<f64>() / extremes.len() as f64;
        let centre: Vec<f64> = (0..limits.len()).map(mean).collect();
        let direction = |extreme: &Vec<f64>| {
            let offsets: Vec<f64> =
                extreme.iter().zip(&centre).map(|(to, from)| to - from).collect();
            // What an equality leaves of an offset is rounding error, and must not stop the walk.
            let sizes = rows.iter().map(|row| {
                let terms = row.weights.iter().zip(&limits);
                terms.map(|(weight, (low, high))| weight.abs() * low.abs().max(high.abs())).sum()
            });
            let own = limits[..members.len()].iter().map(|(low, high)| low.abs().max(high.abs()));
            let real =
                |(offset, size): (f64, f64)| if offset.abs() > 1e-11 * size { offset } else { 0.0 };
            offsets.into_iter().zip(own.chain(sizes)).map(real).collect()
        };
        let directions = extremes.iter().map(direction).collect();
        Some(Self { limits, centre, directions })
    }

    /// The members' numbers at the end of one walk from the centre.
    pub fn numbers(&self, random: &mut Random) -> Vec<f64> {
        let mut at = self.centre.clone();
        for _ in 0..SWEEPS * self.directions.len() {
            let direction = &self.directions[random.random_range(0..self.directions.len())];
            let (mut back, mut forth) = (f64::NEG_INFINITY, f64::INFINITY);
            for ((at, &rate), (low, high)) in at.iter().zip(direction).zip(&self.limits) {
                if rate != 0.0 {
                    let (a, b) = ((low - at) / rate, (high - at) / rate);
                    (back, forth) = (back.max(a.min(b)), forth.min(a.max(b)));
                }
            }
            let step = back + random.random::<f64>() * (forth - back);
            if back < forth && step.is_finite() {
                at.iter_mut().zip(direction).for_each(|(at, rate)| *at += step * rate);
            }
        }
        at
    }
}
