use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::DsaSettings;
use crate::strategy::{
    Auto, BatchKnowledgeGradient, Explore, Line, Safe, Standard, Strategy, TrustRegion,
};
use crate::tagged::tagged;
use crate::{Design, OptimizerBuilder};

tagged! {
    "kind",
    /// A built-in strategy, with its settings.
    ///
    /// ```
    /// let read: bayesopt::study::StrategyChoice =
    ///     serde_json::from_str(r#"{"kind": "safe", "beta": 4}"#)?;
    /// # Ok::<(), serde_json::Error>(())
    /// ```
    #[derive(Clone, Debug, PartialEq, Serialize)]
    #[serde(tag = "kind", rename_all = "snake_case")]
    #[non_exhaustive]
    pub enum StrategyChoice {
        /// [`Auto`].
        Auto(Auto),
        /// [`Standard`].
        Standard(Standard),
        /// [`TrustRegion`].
        TrustRegion(TrustRegion),
        /// [`Dsa`](crate::strategy::Dsa).
        Dsa(DsaSettings),
        /// [`Line`].
        Line(Line),
        /// [`BatchKnowledgeGradient`].
        KnowledgeGradient(BatchKnowledgeGradient),
        /// [`Explore`].
        Explore(Explore),
        /// [`Safe`].
        Safe(Safe),
    }
}

impl StrategyChoice {
    pub(super) fn build(&self) -> Arc<dyn Strategy> {
        match self.clone() {
            Self::Auto(strategy) => Arc::new(strategy),
            Self::Safe(strategy) => Arc::new(strategy),
            Self::Standard(strategy) => Arc::new(strategy),
            Self::TrustRegion(strategy) => Arc::new(strategy),
            Self::Dsa(settings) => Arc::new(settings.build()),
            Self::Line(strategy) => Arc::new(strategy),
            Self::KnowledgeGradient(strategy) => Arc::new(strategy),
            Self::Explore(strategy) => Arc::new(strategy),
        }
    }
}

/// An initial design.
///
/// ```
/// let read: bayesopt::study::DesignChoice =
///     serde_json::from_str(r#"{"kind": "uniform", "size": 20}"#)?;
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DesignChoice {
    /// How the points are spread.
    pub kind: Design,
    /// How many there are, if not as many as the strategy wants.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<usize>,
}

impl DesignChoice {
    pub(super) fn apply(&self, builder: OptimizerBuilder) -> OptimizerBuilder {
        self.size
            .into_iter()
            .fold(builder.initial_design(self.kind), OptimizerBuilder::initial_size)
    }
}
