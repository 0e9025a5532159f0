use std::sync::Arc;

use ndarray::{Array2, ArrayView2, ArrayViewMut2};

use super::metric::Embedding;
use super::profile::{Formula, Profile};
use super::{Hyperparameter, Kernel, Metric, Tuning};
use crate::numeric::linalg::entries_mut;
use crate::numeric::random::gaussian;
use crate::{Dual, Error, Random, Result, Space};

/// Every such kernel is a mixture of squared exponentials; this draws one's inverse squared length.
type Mixing = fn(&[f64], &mut Random) -> f64;

/// Beyond this many axes a full metric has too many hyperparameters to fit.
const FULL_METRIC_AXES: usize = 100;

/// A kernel that depends only on the distance r between two points, as a [`Metric`] measures it.
///
/// ```
/// use bayesopt::kernel::{Hyperparameter, Metric, Stationary};
///
/// let built_in = Stationary::matern52().metric(Metric::Full);
/// let tail = Hyperparameter::positive("tail", 1.0);
/// let cauchy = Stationary::new("cauchy", [tail], |r2, [tail]| (1.0 + r2).powf(-tail));
/// ```
#[derive(Clone)]
pub struct Stationary {
    name: String,
    own: Vec<Hyperparameter>,
    profile: Arc<dyn Profile>,
    metric: Metric,
    mixing: Option<Mixing>,
}

impl Stationary {
    /// A kernel from its formula in r² and its own hyperparameters. Length scales, blocks and all
    /// derivatives are supplied. Marking the closure `#[inline(always)]` lets it be vectorised.
    pub fn new<const N: usize>(
        name: &str,
        hyperparameters: [Hyperparameter; N],
        formula: impl Fn(Dual, [Dual; N]) -> Dual + Send + Sync + 'static,
    ) -> Self {
        let profile = Arc::new(Formula::<_, N>(formula));
        Self {
            name: name.into(),
            own: hyperparameters.into(),
            profile,
            metric: Metric::default(),
            mixing: None,
        }
    }

    /// Sets how distance is measured. The default is [`Metric::PerAxis`].
    #[must_use]
    pub fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    pub(super) fn mixing(self, mixing: Mixing) -> Self {
        Self { mixing: Some(mixing), ..self }
    }

    /// The formula's own hyperparameters, which come first, and the metric under the rest.
    fn split<'a>(&self, tuning: Tuning<'a>) -> (&'a [f64], Embedding<'a>) {
        let (own, values) = tuning.values.split_at(self.own.len());
        (own, Embedding::new(self.metric, Tuning { values, ..tuning }))
    }

    fn weighted_slopes(
        &self,
        own: &[f64],
        varied: Option<usize>,
        weights: ArrayView2<f64>,
        mut squares: Array2<f64>,
    ) -> Array2<f64> {
        let weights = weights.as_standard_layout();
        self.profile.weighted_slopes(
            own,
            varied,
            weights.as_slice().unwrap_or_default(),
            entries_mut(&mut squares),
        );
        squares
    }
}

impl Kernel for Stationary {
    fn name(&self) -> String {
        match self.metric {
            Metric::Full => format!("{} (full metric)", self.name),
            Metric::Shared => format!("{} (shared length)", self.name),
            Metric::PerAxis | Metric::Overlap => self.name.clone(),
        }
    }

    fn hyperparameters(&self, space: &Space) -> Result<Vec<Hyperparameter>> {
        if self.metric == Metric::Full && space.dimension() > FULL_METRIC_AXES {
            return Err(Error::component(
                self.name(),
                format!("takes at most {FULL_METRIC_AXES} parameters"),
            ));
        }
        Ok([self.own.clone(), self.metric.hyperparameters(space)].concat())
    }

    fn hyperparameter_count(&self, space: &Space) -> usize {
        self.own.len() + self.metric.hyperparameter_count(space)
    }

    fn covariance(&self, tuning: Tuning, a: ArrayView2<f64>, b: ArrayView2<f64>) -> Array2<f64> {
        let (own, embedding) = self.split(tuning);
        let mut matrix = embedding.squared_distances(&embedding.embed(a), &embedding.embed(b));
        self.profile.values(own, entries_mut(&mut matrix));
        matrix
    }

    fn add_hyper_gradient(
        &self,
        tuning: Tuning,
        x: ArrayView2<f64>,
        weights: ArrayView2<f64>,
        gradient: &mut [f64],
    ) {
        if x.is_empty() {
            return;
        }
        let (own, embedding) = self.split(tuning);
        let (own_gradient, metric_gradient) = gradient.split_at_mut(own.len());
        let z = embedding.embed(x);
        let squares = embedding.squared_distances(&z, &z);
        for (index, slope) in own_gradient.iter_mut().enumerate() {
            *slope += self.weighted_slopes(own, Some(index), weights, squares.clone()).sum();
        }
        embedding.add_hyper_gradient(
            x,
            &z,
            &self.weighted_slopes(own, None, weights, squares),
            metric_gradient,
        );
    }

    fn add_input_gradient(
        &self,
        tuning: Tuning,
        a: ArrayView2<f64>,
        b: ArrayView2<f64>,
        weights: ArrayView2<f64>,
        gradient: ArrayViewMut2<f64>,
    ) {
        let (own, embedding) = self.split(tuning);
        let (a, b) = (embedding.embed(a), embedding.embed(b));
        let slopes = self.weighted_slopes(own, None, weights, embedding.squared_distances(&a, &b));
        embedding.add_input_gradient(&a, &b, &slopes, gradient);
    }

    fn has_constant_variance(&self) -> bool {
        true
    }

    fn frequencies(
        &self,
        tuning: Tuning,
        count: usize,
        random: &mut Random,
    ) -> Option<Array2<f64>> {
        let (own, embedding) = self.split(tuning);
        let mixing = self.mixing.filter(|_| !embedding.has_nominal_axes())?;
        let mut frequencies = Array2::zeros((count, tuning.space.dimension()));
        for mut row in frequencies.rows_mut() {
            let scale = mixing(own, random).sqrt();
            row.mapv_inplace(|_| scale * gaussian(random));
        }
        Some(embedding.pull_back(frequencies))
    }
}
