//! Distance, sameness and admission. Nothing else in the crate works them out.

use ndarray::{ArrayView1, ArrayView2};

use super::{Domain, Space};

/// Coordinates this close are the same setting.
pub(crate) const RESOLUTION: f64 = 1e-9;
/// Real work misses a setting by up to this share of its range, or on a log scale of its value.
pub(super) const ROUNDING: f64 = 0.005;

/// Categories are whole numbers, so the cap puts any two of them 1 apart.
#[inline(always)]
fn squared_gap(a: f64, b: f64) -> f64 {
    ((a - b) * (a - b)).min(1.0)
}

impl Space {
    /// The squared distance between coordinates. Along one axis it is at most 1, which is a whole
    /// range or a change of category.
    pub fn squared_distance(&self, a: ArrayView1<f64>, b: ArrayView1<f64>) -> f64 {
        a.iter().zip(b).map(|(&a, &b)| squared_gap(a, b)).sum()
    }

    /// The same from each row of `points` to `centre`. It is quickest if they are stored by column.
    pub(crate) fn squared_distances(&self, points: ArrayView2<f64>, centre: &[f64]) -> Vec<f64> {
        if let Some(entries) = points.as_slice() {
            let distance = |x: &[f64]| x.iter().zip(centre).map(|(&a, &b)| squared_gap(a, b)).sum();
            return entries.chunks_exact(points.ncols()).map(distance).collect();
        }
        let mut squares = ndarray::Array1::zeros(points.nrows());
        for (along, &own) in points.columns().into_iter().zip(centre) {
            squares.zip_mut_with(&along, |square, &other| *square += squared_gap(own, other));
        }
        squares.to_vec()
    }

    /// Whether two points in [canonical](Self::canonical) form are the same setting.
    pub fn is_same<'a>(
        &self,
        a: impl IntoIterator<Item = &'a f64>,
        b: impl IntoIterator<Item = &'a f64>,
    ) -> bool {
        a.into_iter().zip(b).all(|(a, b)| (a - b).abs() <= RESOLUTION)
    }

    /// Whether `coordinates` satisfy the bounds and every other limit on the inputs, as every
    /// suggestion and recommendation does.
    pub fn contains(&self, coordinates: &[f64]) -> bool {
        let mut axes = self.axes.iter().zip(coordinates);
        coordinates.len() == self.dimension()
            && (self.is_inferred() || axes.all(|(axis, x)| (0.0..=axis.bounds().1).contains(x)))
            && self.obeys_rules(coordinates)
    }

    /// Whether a result at `coordinates` counts: the space [contains](Self::contains) them, or would
    /// but for the rounding of real work, which is 0.5% of each real parameter's range.
    pub fn admits(&self, coordinates: &[f64]) -> bool {
        if coordinates.len() != self.dimension() || self.contains(coordinates) {
            return coordinates.len() == self.dimension();
        }
        let leeway = |(axis, &x): (&std::sync::Arc<super::Axis>, &f64)| {
            let allowed = match axis.parameter().domain {
                Domain::Real { log: true, .. } => ROUNDING * axis.to_number(x) / axis.slope(x),
                Domain::Real { .. } => ROUNDING,
                _ => 0.0,
            };
            ((x - allowed).max(0.0), (x + allowed).min(axis.bounds().1))
        };
        let bounds: Vec<_> = self.axes.iter().zip(coordinates).map(leeway).collect();
        bounds.iter().all(|(low, high)| low <= high)
            && self.ingredients().allow(coordinates, self)
            && self.nearest(coordinates, &bounds).is_some_and(|x| self.contains(&x))
    }
}
