use ndarray::{Array2, ArrayView2, Zip};

use super::{Model, Posterior, Prediction};
use crate::Result;

/// A posterior whose variance falls to 0 at some points: local penalisation, for a surrogate that
/// cannot be conditioned on pending trials.
pub(super) struct Penalised {
    pub inner: Model,
    pub at: Array2<f64>,
}

impl Posterior for Penalised {
    fn predict(&self, x: ArrayView2<f64>) -> Result<Prediction> {
        let space = self.inner.data().space();
        let squared_width = 0.01 * space.dimension() as f64;
        let mut prediction = self.inner.predict(x)?;
        Zip::from(&mut prediction.variance).and(x.rows()).for_each(|variance, point| {
            for centre in self.at.rows() {
                *variance *= -(-space.squared_distance(point, centre) / squared_width).exp_m1();
            }
        });
        Ok(prediction)
    }
}
