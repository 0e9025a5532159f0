use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{KernelChoice, Study};
use crate::mean::{self, Mean};
use crate::surrogate::GaussianProcess;
use crate::surrogate::Sparse;
use crate::tagged::tagged;
use crate::{OptimizerBuilder, Result};

tagged! {
    "kind",
    /// A built-in prior mean.
    ///
    /// ```
    /// let read: bayesopt::study::MeanChoice =
    ///     serde_json::from_str(r#""bowl""#)?;
    /// # Ok::<(), serde_json::Error>(())
    /// ```
    #[derive(Clone, Debug, PartialEq, Serialize)]
    #[serde(tag = "kind", rename_all = "snake_case")]
    #[non_exhaustive]
    pub enum MeanChoice {
        /// [`mean::Zero`].
        Zero {},
        /// [`mean::Constant`].
        Constant {},
        /// [`mean::Bowl`].
        Bowl {},
        /// [`mean::Linear`].
        Linear {},
    }
}

impl MeanChoice {
    fn build(&self) -> Arc<dyn Mean> {
        match self {
            Self::Zero {} => Arc::new(mean::Zero),
            Self::Constant {} => Arc::new(mean::Constant),
            Self::Bowl {} => Arc::new(mean::Bowl),
            Self::Linear {} => Arc::new(mean::Linear),
        }
    }
}

tagged! {
    "kind",
    /// A built-in surrogate.
    ///
    /// ```
    /// let read: bayesopt::study::SurrogateChoice =
    ///     serde_json::from_str(r#"{"kind": "sparse", "inducing": 100}"#)?;
    /// # Ok::<(), serde_json::Error>(())
    /// ```
    #[derive(Clone, Debug, PartialEq, Serialize)]
    #[serde(tag = "kind", rename_all = "snake_case")]
    #[non_exhaustive]
    pub enum SurrogateChoice {
        /// [`GaussianProcess`].
        #[serde(alias = "gaussian_process")]
        Gp(ProcessSettings),
        /// The same, made [`Sparse`].
        Sparse {
            /// How many inducing points there are at most, if not 256.
            #[serde(default, skip_serializing_if = "Option::is_none")]
            inducing: Option<usize>,
        },
    }
}

/// The settings of a Gaussian process.
///
/// ```
/// let read: bayesopt::study::ProcessSettings =
///     serde_json::from_str(r#"{"fixed": {"length": 0.2}}"#)?;
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ProcessSettings {
    /// Hyperparameters to hold, by name or family.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub fixed: BTreeMap<String, f64>,
    /// How many draws of the hyperparameters to average, in place of the likeliest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub samples: Option<usize>,
}

impl Study {
    pub(super) fn with_model(&self, mut builder: OptimizerBuilder) -> Result<OptimizerBuilder> {
        let kernel = self.kernel.as_ref().map(KernelChoice::build).transpose()?;
        let mean = self.mean.as_ref().map(MeanChoice::build);
        let Some(surrogate) = &self.surrogate else {
            builder = kernel.into_iter().fold(builder, OptimizerBuilder::kernel);
            return Ok(mean.into_iter().fold(builder, OptimizerBuilder::mean));
        };
        let process = |settings: &ProcessSettings| {
            let process = kernel.map_or_else(GaussianProcess::default, GaussianProcess::new);
            let process = mean.into_iter().fold(process, GaussianProcess::mean);
            let process = process.sampled(settings.samples.unwrap_or(0));
            settings.fixed.iter().fold(process, |process, (name, &value)| process.fix(name, value))
        };
        Ok(match surrogate {
            SurrogateChoice::Gp(settings) => builder.surrogate(process(settings)),
            SurrogateChoice::Sparse { inducing } => builder.surrogate(Sparse::new(
                process(&ProcessSettings::default()),
                inducing.unwrap_or(256),
            )),
        })
    }
}
