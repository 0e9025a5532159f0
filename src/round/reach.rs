//! The regions and weights that a [`Reach`] stands for.

use ndarray::{Array1, ArrayView2, ArrayViewMut2};

use crate::problem::ALLOWANCE;
use crate::search::{Region, Score};
use crate::{Reach, Result};

impl Reach {
    /// The first axis that `region` leaves free and along which `b` is out of reach of `a`.
    pub(super) fn exceeded(&self, region: &Region, a: &[f64], b: &[f64]) -> Option<usize> {
        region.free_axes().find(|&index| {
            let axis = &region.space().axes()[index];
            let moved = (self.measure(axis, a[index]) - self.measure(axis, b[index])).abs();
            self.distance(axis).is_some_and(|limit| moved > limit * (1.0 + ALLOWANCE))
        })
    }

    /// The part of `region` that is within reach of `from`.
    pub(super) fn around(&self, from: &[f64], region: Region) -> Region {
        let space = region.space().clone();
        space.axes().iter().zip(from).enumerate().fold(region, |region, (index, (axis, &from))| {
            let Some(distance) = self.distance(axis) else { return region };
            let distance =
                distance * (1.0 + if axis.is_continuous() { -ALLOWANCE } else { ALLOWANCE });
            let end = |offset: f64| match self {
                Self::Fraction(_) => from + offset,
                // Only a number of 0 or less on a log scale has no coordinate.
                Self::PerParameter(_) => {
                    axis.to_coordinate(axis.to_number(from) + offset).unwrap_or(f64::NEG_INFINITY)
                }
            };
            let (a, b) = (end(-distance), end(distance));
            region.narrowed(index, a.min(b), a.max(b))
        })
    }

    /// The weight that falls off over these distances from `from`, along the free axes of `region`.
    pub(crate) fn nearness(&self, from: &[f64], region: &Region) -> Nearness {
        let mut inverse_widths = Array1::zeros(from.len());
        for index in region.free_axes() {
            let axis = &region.space().axes()[index];
            let stretch =
                if matches!(self, Self::Fraction(_)) { 1.0 } else { axis.slope(from[index]) };
            inverse_widths[index] =
                self.distance(axis).map_or(0.0, |width| (stretch / width).abs().min(1e100));
        }
        Nearness { from: from.to_vec().into(), inverse_widths }
    }
}

/// The log of the proximal weight, −½ Σ ((x − from)/width)².
pub(crate) struct Nearness {
    from: Array1<f64>,
    inverse_widths: Array1<f64>,
}

impl Score for Nearness {
    fn evaluate(
        &self,
        x: ArrayView2<f64>,
        gradients: Option<ArrayViewMut2<f64>>,
    ) -> Result<Array1<f64>> {
        let offsets = (&x - &self.from) * &self.inverse_widths;
        if let Some(mut gradients) = gradients {
            gradients.assign(&(-&offsets * &self.inverse_widths));
        }
        Ok(offsets.rows().into_iter().map(|row| -0.5 * row.dot(&row)).collect())
    }
}
