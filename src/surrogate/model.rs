use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;

use super::gp::{Prior, sampling};
use super::mixture::Mixture;
use super::penalised::Penalised;
use super::{Data, Fit, Gradients, Plateau, Posterior, Prediction, Scale};
use crate::error::require_finite;
use crate::numeric::differences;
use crate::numeric::linalg::block;
use crate::{Error, Point, Random, Result};

/// Predictions in the user's units, without observation noise.
/// The [module](super) has an example.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The expected value at each point.
    pub mean: Vec<f64>,
    /// Its standard deviation.
    pub sd: Vec<f64>,
    /// The lower end of its 95% interval, which keeps to the outcome's range.
    pub low: Vec<f64>,
    /// The upper end.
    pub high: Vec<f64>,
}

/// A fitted surrogate: a [`Posterior`], or a weighted [set](Self::average) of them, with the data and
/// the scale that give it meaning. Cloning is cheap. The [module](super) has an example.
#[derive(Clone)]
pub struct Model {
    posterior: Arc<dyn Posterior>,
    data: Arc<Data>,
    fit: Arc<Fit>,
    /// Present for a Gaussian process, which can then be made sparse.
    prior: Option<Arc<Prior>>,
    plateau: Option<Arc<Plateau>>,
    /// What the deviations that users read are multiplied by.
    pub(crate) caution: f64,
}

impl Model {
    /// The model whose `posterior` describes `data`, on the data's scale.
    pub fn new(data: &Data, posterior: impl Posterior + 'static) -> Self {
        let fit = Fit { model: posterior.name(), warp: data.warp(), ..Fit::default() };
        Self {
            posterior: Arc::new(posterior),
            data: Arc::new(data.clone()),
            fit: Arc::new(fit),
            prior: None,
            plateau: None,
            caution: 1.0,
        }
    }

    /// The weighted set of `members`, which were fitted to the same results under the same warp. It
    /// reports the fit of the heaviest, and is unsure wherever they disagree.
    ///
    /// # Errors
    /// If there is no member, a weight is not positive and finite, or their scales differ.
    pub fn average(members: impl IntoIterator<Item = (f64, Self)>) -> Result<Self> {
        let mut members: Vec<_> = members.into_iter().collect();
        members.sort_by(|a, b| b.0.total_cmp(&a.0));
        let total: f64 = members.iter().map(|(weight, _)| weight).sum();
        let first = members.first().map(|(_, model)| model.clone()).filter(|first| {
            let suits =
                |(weight, model): &(f64, Self)| *weight > 0.0 && model.data.y() == first.data.y();
            total.is_finite() && members.iter().all(suits)
        });
        let first = first.ok_or_else(|| {
            Error::invalid("an average needs members on one scale, each with a positive weight")
        })?;
        if members.len() == 1 {
            return Ok(first);
        }
        let members = members.into_iter().map(|(weight, model)| (weight / total, model.posterior));
        Ok(first.with_posterior(Arc::new(Mixture(members.collect()))))
    }

    /// The model whose estimates also know of results that it was not fitted to.
    pub(crate) fn beside(self, plateau: Plateau) -> Self {
        Self { plateau: Some(Arc::new(plateau)), ..self }
    }

    /// Sets the report of the fit.
    #[must_use]
    pub fn with_fit(self, fit: Fit) -> Self {
        Self { fit: Arc::new(fit), ..self }
    }

    pub(super) fn with_caution(self, caution: f64) -> Self {
        Self { caution, ..self }
    }

    pub(super) fn with_prior(self, prior: Arc<Prior>) -> Self {
        Self { prior: Some(prior), ..self }
    }

    pub(super) fn prior(&self) -> Option<&Arc<Prior>> {
        self.prior.as_ref()
    }

    pub(super) fn with_posterior(&self, posterior: Arc<dyn Posterior>) -> Self {
        Self { posterior, ..self.clone() }
    }

    /// The belief itself, in coordinates and on the model's scale.
    pub fn posterior(&self) -> &dyn Posterior {
        &*self.posterior
    }

    /// The results that it was fitted to.
    pub fn data(&self) -> &Data {
        &self.data
    }

    /// The map between the user's units and the model's scale.
    pub fn scale(&self) -> &Scale {
        self.data.scale()
    }

    /// What the fit chose: the hyperparameters by name, and the likelihood.
    pub fn fit(&self) -> &Fit {
        &self.fit
    }

    /// The mean and deviation at each point, all in the user's units.
    ///
    /// # Errors
    /// If a point does not suit the space, or as for [`predict`](Self::predict).
    pub fn estimate(&self, points: impl IntoIterator<Item = impl Into<Point>>) -> Result<Estimate> {
        self.estimate_at(self.data.space().encode_all(points)?.view())
    }

    /// The mean and deviation in the user's units at each row of coordinates, however many.
    ///
    /// # Errors
    /// As for [`predict`](Self::predict).
    pub fn estimate_at(&self, x: ArrayView2<f64>) -> Result<Estimate> {
        let blocks: Vec<_> = x.axis_chunks_iter(Axis(0), 256).collect();
        let moments = |block: ArrayView2<f64>| -> Result<Vec<(f64, f64)>> {
            let Prediction { mean, variance } = self.predict(block)?;
            Ok(mean
                .iter()
                .zip(variance)
                .map(|(&mean, variance)| self.scale().moments(mean, variance.sqrt()))
                .map(|(mean, sd)| (mean, self.caution * sd))
                .zip(block.rows())
                .map(|(own, point)| match &self.plateau {
                    Some(plateau) => plateau.estimate(&self.data, point, own),
                    None => own,
                })
                .collect())
        };
        let blocks: Vec<_> = blocks.into_par_iter().map(moments).collect::<Result<_>>()?;
        Ok(Estimate::within(blocks.into_iter().flatten(), self.data.range))
    }

    /// The model after one more result in the user's units, with nothing refitted. For a Gaussian
    /// process this costs O(n²).
    ///
    /// # Errors
    /// If the point does not suit the space, or the posterior cannot be conditioned on the result.
    pub fn update(&self, point: impl Into<Point>, value: f64) -> Result<Self> {
        let (x, y) = (self.data.space().encode(point)?, [self.scale().to_model(value)]);
        Ok(self.with_posterior(self.posterior.condition(
            block(&x),
            ArrayView1::from(&y),
            self.posterior.noise_variance(),
        )?))
    }

    /// [`Posterior::predict`], with the answer checked.
    ///
    /// # Errors
    /// If the posterior fails, or its answer is not finite or has the wrong shape.
    pub fn predict(&self, x: ArrayView2<f64>) -> Result<Prediction> {
        self.checked(self.posterior.predict(x)?, x)
    }

    /// [`Posterior::predict_with_gradients`], by differences if the posterior has none.
    ///
    /// # Errors
    /// As for [`predict`](Self::predict).
    pub fn predict_with_gradients(&self, x: ArrayView2<f64>) -> Result<(Prediction, Gradients)> {
        let (prediction, gradients) = match self.posterior.predict_with_gradients(x) {
            Err(Error::Unsupported(_)) => {
                let space = self.data.space();
                let mean = differences(x, space.ordered_axes(), |x| Ok(self.predict(x)?.mean))?;
                let variance =
                    differences(x, space.ordered_axes(), |x| Ok(self.predict(x)?.variance))?;
                (self.posterior.predict(x)?, Gradients { mean, variance })
            }
            given => given?,
        };
        if gradients.mean.dim() != x.dim() || gradients.variance.dim() != x.dim() {
            return Err(Error::component(
                self.posterior.name(),
                "returned gradients of the wrong shape",
            ));
        }
        require_finite(gradients.mean.iter().chain(&gradients.variance), || self.posterior.name())?;
        Ok((self.checked(prediction, x)?, gradients))
    }

    /// [`Posterior::mean`], with the answer checked, for any number of points.
    ///
    /// # Errors
    /// As for [`predict`](Self::predict).
    pub fn mean(&self, x: ArrayView2<f64>) -> Result<Array1<f64>> {
        let mut means = Vec::with_capacity(x.nrows());
        for block in x.axis_chunks_iter(Axis(0), 256) {
            let mean = self.posterior.mean(block)?;
            means.extend(
                self.checked(Prediction { variance: Array1::zeros(mean.len()), mean }, block)?.mean,
            );
        }
        Ok(means.into())
    }

    fn checked(&self, mut prediction: Prediction, x: ArrayView2<f64>) -> Result<Prediction> {
        if prediction.mean.len() != x.nrows() || prediction.variance.len() != x.nrows() {
            return Err(Error::component(
                self.posterior.name(),
                "returned the wrong number of predictions",
            ));
        }
        require_finite(prediction.mean.iter().chain(&prediction.variance), || {
            self.posterior.name()
        })?;
        prediction.variance.mapv_inplace(|variance| variance.max(0.0));
        Ok(prediction)
    }

    /// `count` joint draws of the function at rows of coordinates, on the model's scale, one draw a row.
    ///
    /// # Errors
    /// If the posterior has no joint covariance, or misbehaves.
    pub fn sample(
        &self,
        x: ArrayView2<f64>,
        count: usize,
        random: &mut Random,
    ) -> Result<Array2<f64>> {
        sampling::joint(&*self.posterior, x, count, random)
    }

    /// One function drawn from the model, as a model that has it as its mean.
    ///
    /// A posterior with no paths of its own is sampled jointly on a finite set, and interpolated.
    ///
    /// # Errors
    /// If the posterior has neither paths nor a joint covariance, or misbehaves.
    pub fn sample_path(&self, random: &mut Random) -> Result<Self> {
        let path = match self.posterior.sample_path(random) {
            Err(Error::Unsupported(_)) => {
                let support = sampling::support(&self.data, random);
                self.posterior.condition(
                    support.view(),
                    self.sample(support.view(), 1, random)?.row(0),
                    0.0,
                )
            }
            path => path,
        };
        Ok(self.with_posterior(path?))
    }

    /// The model as if `y` had been seen at `x` with no noise. A posterior that cannot be conditioned
    /// has its variance lowered near those points instead.
    pub(crate) fn fantasise(&self, x: ArrayView2<f64>, y: ArrayView1<f64>) -> Result<Self> {
        let posterior = match self.posterior.condition(x, y, 0.0) {
            Err(Error::Unsupported(_)) => {
                Arc::new(Penalised { inner: self.clone(), at: x.to_owned() })
            }
            conditioned => conditioned?,
        };
        Ok(self.with_posterior(posterior))
    }
}
