use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::CorrelatedSettings;
use crate::kernel::{
    Additive, Kernel, KernelExt, Linear, MainEffects, Metric, Pairwise, Stationary,
};
use crate::tagged::tagged;
use crate::{Error, Result};

const MOST_TERMS: usize = 64;

tagged! {
    "kind",
    /// A built-in kernel.
    ///
    /// ```
    /// let read: bayesopt::study::KernelChoice =
    ///     serde_json::from_str(r#"{"kind": "sum", "of": ["linear", "matern52"]}"#)?;
    /// # Ok::<(), serde_json::Error>(())
    /// ```
    #[derive(Clone, Debug, PartialEq, Serialize)]
    #[serde(tag = "kind", rename_all = "snake_case")]
    #[non_exhaustive]
    pub enum KernelChoice {
        /// [`Stationary::squared_exponential`].
        #[serde(alias = "rbf")]
        SquaredExponential(KernelSettings),
        /// [`Stationary::matern12`].
        Matern12(KernelSettings),
        /// [`Stationary::matern32`].
        Matern32(KernelSettings),
        /// [`Stationary::matern52`].
        Matern52(KernelSettings),
        /// [`Stationary::rational_quadratic`].
        RationalQuadratic(KernelSettings),
        /// [`Stationary::categorical`].
        Categorical {
            /// The parameters that it sees, if not all.
            #[serde(default, skip_serializing_if = "Option::is_none")]
            on: Option<Vec<String>>,
        },
        /// [`Additive`].
        Additive {
            /// The parameters that it sees, if not all.
            #[serde(default, skip_serializing_if = "Option::is_none")]
            on: Option<Vec<String>>,
        },
        /// [`MainEffects`].
        MainEffects {},
        /// [`Pairwise::periodic`].
        Periodic {
            /// The period that the fit starts from, in the user's units.
            period: f64,
            /// The parameters that it sees, if not all.
            #[serde(default, skip_serializing_if = "Option::is_none")]
            on: Option<Vec<String>>,
        },
        /// [`Linear`].
        Linear {
            /// The parameters that it sees, if not all.
            #[serde(default, skip_serializing_if = "Option::is_none")]
            on: Option<Vec<String>>,
        },
        /// [`Correlated`](crate::kernel::Correlated).
        Correlated(CorrelatedSettings),
        /// A sum of kernels.
        Sum {
            /// Its terms.
            of: Vec<KernelChoice>,
        },
        /// A product of kernels.
        Product {
            /// Its factors.
            of: Vec<KernelChoice>,
        },
    }
}

/// The settings of a stationary kernel.
///
/// ```
/// let read: bayesopt::study::KernelSettings =
///     serde_json::from_str(r#"{"metric": "shared", "on": ["x"]}"#)?;
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct KernelSettings {
    /// How distance is measured.
    pub metric: Metric,
    /// The parameters that it sees, if not all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on: Option<Vec<String>>,
}

impl KernelChoice {
    pub(super) fn build(&self) -> Result<Arc<dyn Kernel>> {
        let stationary = |kernel: Stationary, settings: &KernelSettings| {
            restricted(kernel.metric(settings.metric), &settings.on)
        };
        Ok(match self {
            Self::SquaredExponential(settings) => {
                stationary(Stationary::squared_exponential(), settings)
            }
            Self::Matern12(settings) => stationary(Stationary::matern12(), settings),
            Self::Matern32(settings) => stationary(Stationary::matern32(), settings),
            Self::Matern52(settings) => stationary(Stationary::matern52(), settings),
            Self::RationalQuadratic(settings) => {
                stationary(Stationary::rational_quadratic(), settings)
            }
            Self::Categorical { on } => restricted(Stationary::categorical(), on),
            Self::Additive { on } => restricted(Additive, on),
            Self::MainEffects {} => Arc::new(MainEffects::default()),
            Self::Periodic { period, on } => restricted(Pairwise::periodic(*period), on),
            Self::Linear { on } => restricted(Linear, on),
            Self::Correlated(settings) => restricted(settings.build()?, &settings.on),
            Self::Sum { of } => combined(of, |a, b| Arc::new(a.plus(b)))?,
            Self::Product { of } => combined(of, |a, b| Arc::new(a.times(b)))?,
        })
    }
}

fn restricted(kernel: impl Kernel + 'static, on: &Option<Vec<String>>) -> Arc<dyn Kernel> {
    match on {
        Some(parameters) => Arc::new(kernel.on(parameters)),
        None => Arc::new(kernel),
    }
}

fn combined(
    parts: &[KernelChoice],
    join: impl Fn(Arc<dyn Kernel>, Arc<dyn Kernel>) -> Arc<dyn Kernel>,
) -> Result<Arc<dyn Kernel>> {
    let kernels = parts.iter().map(KernelChoice::build).collect::<Result<Vec<_>>>()?;
    let joined = (kernels.len() <= MOST_TERMS).then(|| kernels.into_iter().reduce(join)).flatten();
    joined.ok_or_else(|| {
        Error::invalid(format!(
            "a sum or product of kernels needs 1 to {MOST_TERMS} kernels in `of`"
        ))
    })
}
