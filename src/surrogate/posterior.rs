use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2};

use crate::error::type_label;
use crate::{Error, Random, Result};

/// The belief about the function at each of some points, on the model's scale and without noise.
/// [`Posterior`] has an example.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    /// The expected value at each point.
    pub mean: Array1<f64>,
    /// Its variance.
    pub variance: Array1<f64>,
}

/// The gradients of a [`Prediction`], one row for each point.
///
/// ```
/// use bayesopt::ndarray::array;
/// use bayesopt::surrogate::{Data, GaussianProcess, Surrogate};
///
/// let space = bayesopt::Space::from_bounds([0.0..=4.0])?;
/// let (x, y) = (array![[0.0], [1.0], [2.0], [3.0], [4.0]], array![0.0, 1.0, 4.0, 9.0, 16.0]);
/// let data = Data::new(&space, x.view(), y.view())?;
/// let model = GaussianProcess::default().fit(&data)?;
/// let (_, gradients) = model.predict_with_gradients(array![[0.6]].view())?;
/// assert!(gradients.mean[[0, 0]] > 0.0);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Gradients {
    /// The gradient of the mean.
    pub mean: Array2<f64>,
    /// The gradient of the variance.
    pub variance: Array2<f64>,
}

/// An immutable belief about a function. Points are rows of coordinates.
///
/// Only [`predict`](Self::predict) is required. The rest default to [`Error::Unsupported`], and
/// [`Model`](super::Model) makes up for gradients and for conditioning.
///
/// ```
/// use bayesopt::ndarray::{Array1, ArrayView2, array};
/// use bayesopt::surrogate::{Data, Fitting, Model, Posterior, Prediction, Surrogate};
/// use bayesopt::{Result, Space};
///
/// /// Expects the average result everywhere, which is 0 on the model's scale.
/// struct Average;
///
/// impl Posterior for Average {
///     fn predict(&self, x: ArrayView2<f64>) -> Result<Prediction> {
///         Ok(Prediction { mean: Array1::zeros(x.nrows()), variance: Array1::ones(x.nrows()) })
///     }
/// }
///
/// impl Surrogate for Average {
///     fn refit(&self, data: &Data, _: Fitting) -> Result<Model> {
///         Ok(Model::new(data, Average))
///     }
/// }
///
/// let space = Space::from_bounds([0.0..=4.0])?;
/// let data = Data::new(&space, array![[1.0], [3.0]].view(), array![20.0, 50.0].view())?;
/// assert!((Average.fit(&data)?.estimate([[0.0]])?.mean[0] - 35.0).abs() < 1e-9);
/// # Ok::<(), bayesopt::Error>(())
/// ```
pub trait Posterior: Send + Sync {
    /// What errors call it.
    fn name(&self) -> String {
        type_label::<Self>()
    }

    /// The mean and variance at each point.
    ///
    /// # Errors
    /// If the points belong to another space, or a part misbehaves.
    fn predict(&self, x: ArrayView2<f64>) -> Result<Prediction>;

    /// The mean alone, where that is cheaper.
    ///
    /// # Errors
    /// As for [`predict`](Self::predict).
    fn mean(&self, x: ArrayView2<f64>) -> Result<Array1<f64>> {
        Ok(self.predict(x)?.mean)
    }

    /// The variance of the noise on a new result.
    fn noise_variance(&self) -> f64 {
        0.0
    }

    /// The mean and variance, with their gradients.
    ///
    /// # Errors
    /// [`Error::Unsupported`] if it is not offered.
    fn predict_with_gradients(&self, _x: ArrayView2<f64>) -> Result<(Prediction, Gradients)> {
        Err(Error::Unsupported("gradients"))
    }

    /// The matrix Cov(f(aᵢ), f(bⱼ)).
    ///
    /// # Errors
    /// [`Error::Unsupported`] if it is not offered.
    fn covariance(&self, _a: ArrayView2<f64>, _b: ArrayView2<f64>) -> Result<Array2<f64>> {
        Err(Error::Unsupported("a joint covariance"))
    }

    /// Σⱼ wᵢⱼ ∂Cov(f(aᵢ), f(bⱼ))/∂aᵢ in row i, with `b` held still.
    ///
    /// # Errors
    /// [`Error::Unsupported`] if it is not offered.
    fn covariance_gradient(
        &self,
        _a: ArrayView2<f64>,
        _b: ArrayView2<f64>,
        _weights: ArrayView2<f64>,
    ) -> Result<Array2<f64>> {
        Err(Error::Unsupported("the gradient of a joint covariance"))
    }

    /// The belief after more results, whose noise has the given variance, with nothing refitted.
    ///
    /// # Errors
    /// [`Error::Unsupported`] if it is not offered.
    fn condition(
        &self,
        _x: ArrayView2<f64>,
        _y: ArrayView1<f64>,
        _noise: f64,
    ) -> Result<Arc<dyn Posterior>> {
        Err(Error::Unsupported("conditioning"))
    }

    /// One function drawn from the belief, as a posterior that has it as its mean.
    ///
    /// # Errors
    /// [`Error::Unsupported`] if it is not offered.
    fn sample_path(&self, _random: &mut Random) -> Result<Arc<dyn Posterior>> {
        Err(Error::Unsupported("sample paths"))
    }

    /// Each fitted result as predicted from all the others, with its noise in the variance.
    ///
    /// # Errors
    /// [`Error::Unsupported`] if it is not offered.
    fn leave_one_out(&self) -> Result<Prediction> {
        Err(Error::Unsupported("leave-one-out predictions"))
    }
}
