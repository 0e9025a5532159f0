//! The shortest vector within bounds and slabs, by the dual active-set method of Goldfarb and Idnani.
//!
//! It starts at the origin and takes on one broken face at a time, letting go of any face that would
//! then pull rather than push. It is exact, and ends after about as many steps as faces bind.

use super::vector::dot;

/// A unit normal with less than this squared length outside the span of others depends on them.
const DEPENDENT: f64 = 1e-22;

/// The condition low ≤ normal · y ≤ high.
pub(crate) struct Slab {
    /// Of length 1.
    pub normal: Vec<f64>,
    pub low: f64,
    pub high: f64,
    /// A breach this small is rounding error.
    pub rounding: f64,
}

/// One side of a bound or of a slab.
#[derive(Clone, Copy)]
struct Face {
    /// Bounds are numbered first, then slabs.
    index: usize,
    /// +1 for the low side, −1 for the high side.
    inward: f64,
    multiplier: f64,
}

struct Projection<'a> {
    bounds: &'a [(f64, f64)],
    slabs: &'a [Slab],
    y: Vec<f64>,
    binding: Vec<Face>,
    /// Whether each bound or slab binds, or could not be met. Where many faces meet, rounding alone
    /// can cause that.
    is_settled: Vec<bool>,
}

/// The shortest y that meets every bound and slab. If there is none, the answer breaks some of them.
pub(crate) fn shortest(bounds: &[(f64, f64)], slabs: &[Slab]) -> Vec<f64> {
    let y = vec![0.0; bounds.len()];
    let mut projection = Projection {
        bounds,
        slabs,
        y,
        binding: Vec::new(),
        is_settled: vec![false; bounds.len() + slabs.len()],
    };
    for _ in 0..10 * (bounds.len() + slabs.len()) {
        let Some((face, depth)) = projection.worst_breach() else { break };
        projection.bind(face, depth);
        projection.is_settled[face.index] = true;
    }
    projection.y
}

impl Projection<'_> {
    fn worst_breach(&self) -> Option<(Face, f64)> {
        let bounds = self.bounds.iter().zip(&self.y).map(|(&(low, high), &y)| (low, y, high, 0.0));
        let slabs = (self.slabs.iter())
            .map(|slab| (slab.low, dot(&slab.normal, &self.y), slab.high, slab.rounding));
        let breach = |(index, (low, at, high, rounding)): (usize, (f64, f64, f64, f64))| {
            let (inward, depth) = if at < low { (1.0, low - at) } else { (-1.0, at - high) };
            (depth > rounding && !self.is_settled[index])
                .then_some((Face { index, inward, multiplier: 0.0 }, depth))
        };
        bounds.chain(slabs).enumerate().filter_map(breach).max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Moves onto a face that is broken by `depth`, unless the binding ones rule that out.
    fn bind(&mut self, mut face: Face, mut depth: f64) {
        loop {
            let (direction, shares) = self.split(self.normal(face));
            let rate = dot(&direction, &direction);
            let to_face = if rate > DEPENDENT { depth / rate } else { f64::INFINITY };
            let released = (0..shares.len())
                .filter(|&held| shares[held] > 1e-13)
                .map(|held| (held, self.binding[held].multiplier / shares[held]))
                .filter(|&(_, step)| step < to_face)
                .min_by(|a, b| a.1.total_cmp(&b.1));
            let step = released.map_or(to_face, |(_, step)| step);
            if !step.is_finite() {
                return;
            }
            add_multiple(&mut self.y, step, &direction);
            for (held, share) in self.binding.iter_mut().zip(shares) {
                held.multiplier -= step * share;
            }
            face.multiplier += step;
            depth -= step * rate;
            let Some((held, _)) = released else { break };
            self.is_settled[self.binding.remove(held).index] = false;
        }
        if let Some(&(low, high)) = self.bounds.get(face.index) {
            self.y[face.index] = if face.inward > 0.0 { low } else { high };
        }
        self.binding.push(face);
    }

    fn normal(&self, face: Face) -> Vec<f64> {
        let mut normal = vec![0.0; self.y.len()];
        match face.index.checked_sub(self.y.len()) {
            Some(slab) => add_multiple(&mut normal, face.inward, &self.slabs[slab].normal),
            None => normal[face.index] = face.inward,
        }
        normal
    }

    /// The part of `vector` that runs along every binding face, and the rest in shares of their normals.
    fn split(&self, mut vector: Vec<f64>) -> (Vec<f64>, Vec<f64>) {
        let (bounds, slabs): (Vec<_>, Vec<_>) =
            (0..self.binding.len()).partition(|&held| self.binding[held].index < self.y.len());
        // Gram–Schmidt over the free coordinates. Each vector carries its shares behind it.
        let dimension = vector.len();
        let reduce = |vector: &mut Vec<f64>, basis: &[Vec<f64>]| {
            vector.resize(dimension + self.binding.len(), 0.0);
            for &held in &bounds {
                let Face { index, inward, .. } = self.binding[held];
                vector[dimension + held] = inward * std::mem::take(&mut vector[index]);
            }
            for earlier in basis {
                let (free, own) = (&earlier[..dimension], &vector[..dimension]);
                let overlap = dot(free, own) / dot(free, free);
                add_multiple(vector, -overlap, earlier);
            }
        };
        let mut basis = Vec::with_capacity(slabs.len());
        for held in slabs {
            let mut normal = self.normal(self.binding[held]);
            reduce(&mut normal, &basis);
            normal[dimension + held] -= 1.0;
            basis.push(normal);
        }
        reduce(&mut vector, &basis);
        let shares = vector.split_off(dimension);
        (vector, shares)
    }
}

fn add_multiple(target: &mut [f64], multiple: f64, other: &[f64]) {
    target.iter_mut().zip(other).for_each(|(entry, other)| *entry += multiple * other);
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;

    use super::*;

    proptest::proptest! {
        /// y is the shortest point of a convex set just if y · (p − y) ≥ 0 for every p in it.
        #[test]
        fn the_answer_is_inside_and_no_other_inner_point_leads_nearer(
            inner in vec(vec(-3.0..3.0f64, 4), 1..4),
            normals in vec(vec(-1.0..1.0f64, 4), 1..7),
        ) {
            let span = |normal: &[f64]| {
                let along: Vec<f64> = inner.iter().map(|point| dot(normal, point)).collect();
                crate::numeric::vector::range(&along)
            };
            let bounds: Vec<_> = (0..4).map(|axis| span(&[0, 1, 2, 3].map(|i| f64::from(i == axis)))).collect();
            let slabs: Vec<_> = normals.iter().map(|normal| {
                let normal: Vec<f64> = normal.iter().map(|entry| entry / dot(normal, normal).sqrt()).collect();
                let (low, high) = span(&normal);
                Slab { normal, low, high, rounding: 1e-13 }
            }).collect();
            let y = shortest(&bounds, &slabs);
            for (y, (low, high)) in y.iter().zip(&bounds) {
                assert!((low - 1e-8..high + 1e-8).contains(y));
            }
            for slab in &slabs {
                assert!((slab.low - 1e-8..slab.high + 1e-8).contains(&dot(&slab.normal, &y)));
            }
            for point in &inner {
                assert!(dot(&y, point) - dot(&y, &y) > -1e-7);
            }
        }
    }
}
