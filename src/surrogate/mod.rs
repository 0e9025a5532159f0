//! Surrogates: models that say what the function may be, given the results.
//!
//! They work by themselves for regression:
//!
//! ```
//! use bayesopt::Space;
//! use bayesopt::ndarray::array;
//! use bayesopt::surrogate::{Data, GaussianProcess, Surrogate};
//!
//! let space = Space::from_bounds([0.0..=4.0])?;
//! let x = array![[0.0], [1.0], [2.0], [3.0], [4.0]];
//! let data = Data::new(&space, x.view(), array![0.0, 1.0, 4.0, 9.0, 16.0].view())?;
//! let estimate = GaussianProcess::default().fit(&data)?.estimate([[2.5]])?;
//! assert!((estimate.mean[0] - 6.25).abs() < 0.3);
//! # Ok::<(), bayesopt::Error>(())
//! ```

mod bounded;
mod censored;
mod choice;
mod computed;
mod data;
mod fit;
mod forecast;
mod gp;
mod importance;
mod miss;
mod mixture;
mod model;
mod penalised;
mod plateau;
mod posterior;
mod robust;
mod subset;
mod validation;
mod warp;

use std::sync::Arc;

pub use choice::{BestOf, Committee};
pub use data::Data;
pub use fit::{Effort, Fit, Fitting};
pub use gp::{GaussianProcess, Sparse};
pub use model::{Estimate, Model};
pub use posterior::{Gradients, Posterior, Prediction};
pub use validation::Validation;
pub use warp::{Scale, Warp, Warped};

pub(crate) use censored::Censored;
pub(crate) use forecast::{Forecast, Forecaster, Glimpse};
pub(crate) use gp::checked_covariance;
pub(crate) use plateau::Plateau;
pub(crate) use robust::Robust;
pub(crate) use subset::spread_rows;

use crate::error::type_label;
use crate::{Result, Space};

/// Something that can be fitted to results. It holds settings only; what it learns is in the [`Model`].
/// [`Posterior`] has an example.
pub trait Surrogate: Send + Sync {
    /// What errors and reports call it.
    fn name(&self) -> String {
        type_label::<Self>()
    }

    /// Refuses a space in which it cannot work.
    ///
    /// # Errors
    /// If its settings do not suit the space.
    fn check(&self, _space: &Space) -> Result<()> {
        Ok(())
    }

    /// Fits `data`. It may ignore `fitting`, which only offers ways to be quicker.
    ///
    /// # Errors
    /// [`Error::Fit`](crate::Error::Fit) if no model suits the data, or another if a part misbehaves.
    fn refit(&self, data: &Data, fitting: Fitting) -> Result<Model>;

    /// Fits `data` from scratch.
    ///
    /// # Errors
    /// As for [`refit`](Self::refit).
    fn fit(&self, data: &Data) -> Result<Model> {
        self.refit(data, Fitting::default())
    }
}

impl<S: Surrogate + ?Sized> Surrogate for Arc<S> {
    fn name(&self) -> String {
        (**self).name()
    }

    fn check(&self, space: &Space) -> Result<()> {
        (**self).check(space)
    }

    fn refit(&self, data: &Data, fitting: Fitting) -> Result<Model> {
        (**self).refit(data, fitting)
    }
}
