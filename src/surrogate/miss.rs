//! From the model of an outcome to that of its distance from a target.
//!
//! The outcome is smooth where its distance has a crease, so only the outcome is fitted. With d the
//! posterior mean less the target and v the variance, the miss is taken as normal, with mean
//! √(d² + v) and covariance J(a) Cov(a, b) J(b), where J = d / √(d² + 4v). Far from the target that
//! is the outcome's own belief. Near it, a miss of 0 stays three deviations away, so no acquisition
//! hopes for better than a hit, and the surest point on the target wins.

use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, Zip};

use super::{Data, Gradients, Model, Posterior, Prediction};
use crate::{Dual, Random, Result};

#[derive(Clone)]
struct Miss {
    outcome: Model,
    /// On the outcome's scale.
    target: f64,
    /// On this model's scale: the value of a hit, and the loss for each of the outcome's units.
    hit: f64,
    rate: f64,
}

impl Model {
    /// The model of how near this outcome is to `target`. In the user's units it reads as the target
    /// plus the miss, so a value on either side of the target has one equal that it can be compared with.
    pub(crate) fn near(self, target: f64) -> Result<Self> {
        let (data, stretch) = (self.data(), self.scale().stretch(target));
        let aim = self.scale().to_model(target);
        let values = data.y().mapv(|y| target + (y - aim).abs() / stretch);
        let misses =
            Data::from_coordinates(data.space(), data.x().to_owned(), values)?.minimizing();
        let misses = if data.extent() < 1.0 { misses.local() } else { misses };
        let (hit, rate) =
            (misses.scale().to_model(target), misses.scale().stretch(target) / stretch);
        Ok(Self::new(&misses, Miss { outcome: self, target: aim, hit, rate }))
    }
}

impl Miss {
    /// This model's mean and variance, and the factor J on its scale.
    fn fold(&self, mean: Dual, variance: Dual) -> [Dual; 3] {
        let gap = mean - self.target;
        let square = gap * gap + f64::MIN_POSITIVE.sqrt();
        let factor = -self.rate * gap / (square + 4.0 * variance).sqrt();
        [self.hit - self.rate * (square + variance).sqrt(), factor * factor * variance, factor]
    }

    /// One part of the [`fold`](Self::fold) at each point.
    fn values(&self, part: usize, at: &Prediction) -> Array1<f64> {
        let fold =
            |&mean: &f64, &variance: &f64| self.fold(mean.into(), variance.into())[part].value;
        Zip::from(&at.mean).and(&at.variance).map_collect(fold)
    }

    /// Its gradient at each point.
    fn gradients(&self, part: usize, at: &Prediction, of: &Gradients) -> Array2<f64> {
        Array2::from_shape_fn(of.mean.dim(), |(row, axis)| {
            let mean = Dual { value: at.mean[row], slope: of.mean[[row, axis]] };
            let variance = Dual { value: at.variance[row], slope: of.variance[[row, axis]] };
            self.fold(mean, variance)[part].slope
        })
    }

    fn factors(&self, x: ArrayView2<f64>) -> Result<Array1<f64>> {
        Ok(self.values(2, &self.outcome.predict(x)?))
    }

    fn of(&self, outcome: Model) -> Arc<dyn Posterior> {
        Arc::new(Self { outcome, ..*self })
    }
}

impl Posterior for Miss {
    fn name(&self) -> String {
        self.outcome.posterior().name()
    }

    fn predict(&self, x: ArrayView2<f64>) -> Result<Prediction> {
        let at = self.outcome.predict(x)?;
        Ok(Prediction { mean: self.values(0, &at), variance: self.values(1, &at) })
    }

    fn noise_variance(&self) -> f64 {
        self.rate * self.rate * self.outcome.posterior().noise_variance()
    }

    fn predict_with_gradients(&self, x: ArrayView2<f64>) -> Result<(Prediction, Gradients)> {
        let (at, of) = self.outcome.predict_with_gradients(x)?;
        Ok((
            Prediction { mean: self.values(0, &at), variance: self.values(1, &at) },
            Gradients { mean: self.gradients(0, &at, &of), variance: self.gradients(1, &at, &of) },
        ))
    }

    fn covariance(&self, a: ArrayView2<f64>, b: ArrayView2<f64>) -> Result<Array2<f64>> {
        let inner = self.outcome.posterior().covariance(a, b)?;
        Ok(inner * self.factors(b)? * self.factors(a)?.insert_axis(Axis(1)))
    }

    fn covariance_gradient(
        &self,
        a: ArrayView2<f64>,
        b: ArrayView2<f64>,
        weights: ArrayView2<f64>,
    ) -> Result<Array2<f64>> {
        let (inner, weights) = (self.outcome.posterior(), &weights * &self.factors(b)?);
        let (at, of) = self.outcome.predict_with_gradients(a)?;
        let sums = (inner.covariance(a, b)? * &weights).sum_axis(Axis(1));
        let moved = inner.covariance_gradient(a, b, weights.view())?;
        Ok(moved * self.values(2, &at).insert_axis(Axis(1))
            + self.gradients(2, &at, &of) * sums.insert_axis(Axis(1)))
    }

    /// A miss is taken to fall on the side of the target that the outcome is expected on.
    fn condition(
        &self,
        x: ArrayView2<f64>,
        y: ArrayView1<f64>,
        noise: f64,
    ) -> Result<Arc<dyn Posterior>> {
        let unfold = |mean: &f64, y: &f64| {
            self.target + ((self.hit - y) / self.rate).max(0.0).copysign(mean - self.target)
        };
        let y = Zip::from(&self.outcome.mean(x)?).and(y).map_collect(unfold);
        let inner = self.outcome.posterior().condition(x, y.view(), noise / self.rate.powi(2))?;
        Ok(self.of(self.outcome.with_posterior(inner)))
    }

    fn sample_path(&self, random: &mut Random) -> Result<Arc<dyn Posterior>> {
        Ok(self.of(self.outcome.sample_path(random)?))
    }
}
