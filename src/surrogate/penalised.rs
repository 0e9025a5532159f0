use ndarray::{Array1, Array2, ArrayView2, Axis};

use super::{Model, Posterior, Prediction};
use crate::Result;

/// A posterior whose variance falls to 0 at some points: local penalisation, for a surrogate that
/// cannot be conditioned on pending trials.
pub(super) struct Penalised {
    pub inner: Model,
    pub at: Array2<f64>,
}

impl Penalised {
    /// The share of the variance that is left at each point.
    fn left(&self, x: ArrayView2<f64>) -> Array1<f64> {
        let space = self.inner.data().space();
        let squared_width = 0.01 * space.dimension() as f64;
        x.map_axis(Axis(1), |point| {
            let share = |centre| -(-space.squared_distance(point, centre) / squared_width).exp_m1();
            self.at.rows().into_iter().map(share).product()
        })
    }
}

impl Posterior for Penalised {
    fn name(&self) -> String {
        self.inner.posterior().name()
    }

    fn predict(&self, x: ArrayView2<f64>) -> Result<Prediction> {
        let Prediction { mean, variance } = self.inner.predict(x)?;
        Ok(Prediction { mean, variance: variance * self.left(x) })
    }

    fn noise_variance(&self) -> f64 {
        self.inner.posterior().noise_variance()
    }

    fn covariance(&self, a: ArrayView2<f64>, b: ArrayView2<f64>) -> Result<Array2<f64>> {
        let mut covariance = self.inner.posterior().covariance(a, b)?;
        if covariance.dim() == (a.nrows(), b.nrows()) {
            covariance *= &(self.left(a).sqrt().insert_axis(Axis(1)) * self.left(b).sqrt());
        }
        Ok(covariance)
    }
}
