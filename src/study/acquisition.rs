use std::sync::Arc;

use serde::Serialize;

use crate::acquisition::{
    Acquisition, ExpectedImprovement, HypervolumeImprovement, KnowledgeGradient, LargestVariance,
    MaxValueEntropy, NoisyExpectedImprovement, PredictiveEntropy, ProbabilityOfImprovement,
    Scalarized, Thompson, UpperConfidenceBound,
};
use crate::tagged::tagged;

tagged! {
    "kind",
    /// A built-in acquisition.
    ///
    /// ```
    /// let read: bayesopt::study::AcquisitionChoice =
    ///     serde_json::from_str(r#"{"kind": "ucb", "beta": 1.5}"#)?;
    /// # Ok::<(), serde_json::Error>(())
    /// ```
    #[derive(Clone, Debug, PartialEq, Serialize)]
    #[serde(tag = "kind", rename_all = "snake_case")]
    #[non_exhaustive]
    pub enum AcquisitionChoice {
        /// [`ExpectedImprovement`].
        #[serde(alias = "expected_improvement")]
        Ei(ExpectedImprovement),
        /// [`ProbabilityOfImprovement`].
        #[serde(alias = "probability_of_improvement")]
        Pi(ProbabilityOfImprovement),
        /// [`UpperConfidenceBound`].
        #[serde(alias = "upper_confidence_bound")]
        Ucb(UpperConfidenceBound),
        /// [`NoisyExpectedImprovement`].
        #[serde(alias = "noisy_expected_improvement")]
        NoisyEi {},
        /// [`KnowledgeGradient`].
        #[serde(alias = "knowledge_gradient")]
        Kg {},
        /// [`Thompson`].
        Thompson {},
        /// [`LargestVariance`].
        Variance {},
        /// [`MaxValueEntropy`].
        #[serde(alias = "max_value_entropy")]
        Mes(MaxValueEntropy),
        /// [`PredictiveEntropy`].
        #[serde(alias = "predictive_entropy")]
        Pes(PredictiveEntropy),
        /// [`HypervolumeImprovement`].
        #[serde(alias = "hypervolume_improvement")]
        Ehvi {},
        /// [`Scalarized`].
        #[serde(alias = "scalarised")]
        Scalarized {},
    }
}

impl AcquisitionChoice {
    pub(super) fn build(&self) -> Arc<dyn Acquisition> {
        match self.clone() {
            Self::Ei(acquisition) => Arc::new(acquisition),
            Self::Pi(acquisition) => Arc::new(acquisition),
            Self::Ucb(acquisition) => Arc::new(acquisition),
            Self::Mes(acquisition) => Arc::new(acquisition),
            Self::Pes(acquisition) => Arc::new(acquisition),
            Self::NoisyEi {} => Arc::new(NoisyExpectedImprovement),
            Self::Kg {} => Arc::new(KnowledgeGradient),
            Self::Thompson {} => Arc::new(Thompson),
            Self::Variance {} => Arc::new(LargestVariance),
            Self::Ehvi {} => Arc::new(HypervolumeImprovement),
            Self::Scalarized {} => Arc::new(Scalarized),
        }
    }
}
