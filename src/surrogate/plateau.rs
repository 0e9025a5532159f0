//! Values that are too far from the rest for one model to hold them all.

use ndarray::{Array2, ArrayView1};

use super::Data;
use crate::numeric::vector::range;

/// Results that a model was not given, such as penalties or the floor of runs that diverge.
pub(crate) struct Plateau {
    /// Their coordinates.
    pub x: Array2<f64>,
    /// Their values in the user's units.
    pub values: Vec<f64>,
}

impl Plateau {
    /// The mean and deviation at `point`: the nearest such value's if it is nearer than any of the
    /// `modelled` results, or else the model's own.
    pub(super) fn estimate(
        &self,
        modelled: &Data,
        point: ArrayView1<f64>,
        own: (f64, f64),
    ) -> (f64, f64) {
        let (space, point) = (modelled.space(), point.to_vec());
        let squares = space.squared_distances(self.x.view(), &point).into_iter();
        let Some((near, &value)) = squares.zip(&self.values).min_by(|a, b| a.0.total_cmp(&b.0))
        else {
            return own;
        };
        let far = range(&space.squared_distances(modelled.x(), &point)).0;
        // The edge lies somewhere between the two, so doubt grows towards it.
        if near < far {
            (value, (value - own.0).abs() * (near * far).sqrt() / (near + far))
        } else {
            own
        }
    }
}
