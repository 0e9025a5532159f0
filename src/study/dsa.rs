use serde::{Deserialize, Serialize};

use crate::strategy::{Dsa, schedule};
use crate::tagged::tagged;

/// The settings of [`Dsa`].
///
/// ```
/// let read: bayesopt::study::DsaSettings =
///     serde_json::from_str(r#"{"k": 3, "schedule": "cycle"}"#)?;
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DsaSettings {
    /// How many parameters change at once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub k: Option<usize>,
    /// How subsets are chosen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schedule: Option<ScheduleChoice>,
    /// Whether to start from [`Dsa::published`].
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub published: bool,
}

tagged! {
    "kind",
    /// A built-in schedule.
    ///
    /// ```
    /// let read: bayesopt::study::ScheduleChoice =
    ///     serde_json::from_str(r#"{"kind": "weights", "weights": [1, 4]}"#)?;
    /// # Ok::<(), serde_json::Error>(())
    /// ```
    #[derive(Clone, Debug, PartialEq, Serialize)]
    #[serde(tag = "kind", rename_all = "snake_case")]
    #[non_exhaustive]
    pub enum ScheduleChoice {
        /// [`schedule::Uniform`].
        Uniform {},
        /// [`schedule::Weights`].
        Weights {
            /// One for each parameter, in order.
            weights: Vec<f64>,
        },
        /// [`schedule::InputPca`].
        InputPca {},
        /// [`schedule::Importance`].
        Importance {},
        /// [`schedule::Cycle`].
        Cycle {},
    }
}

impl DsaSettings {
    pub(super) fn build(self) -> Dsa {
        let preset = if self.published { Dsa::published() } else { Dsa::default() };
        let dsa = self.k.into_iter().fold(preset, Dsa::subset_size);
        match self.schedule {
            None => dsa,
            Some(ScheduleChoice::Uniform {}) => dsa.schedule(schedule::Uniform),
            Some(ScheduleChoice::Weights { weights }) => dsa.schedule(schedule::Weights(weights)),
            Some(ScheduleChoice::InputPca {}) => dsa.schedule(schedule::InputPca),
            Some(ScheduleChoice::Importance {}) => dsa.schedule(schedule::Importance),
            Some(ScheduleChoice::Cycle {}) => dsa.schedule(schedule::Cycle),
        }
    }
}
