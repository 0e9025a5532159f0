//! How the points of a batch are kept from being alike.

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// How each pick of a batch takes account of the earlier picks, and of pending trials.
/// [`Diversity`] has an example.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Picking {
    /// The model expects them to come out as predicted, so it has less to learn near them.
    #[default]
    Conditioned,
    /// It does not: the batch is the top of one ranking, and tends to cluster.
    Top,
    /// The model is left alone, and the score is weighted by one minus the similarity 1/(1 + d) to
    /// the nearest of them.
    Ranked,
}

/// How the points of a batch are kept from being alike.
///
/// ```
/// use bayesopt::{Diversity, Picking};
///
/// let best_but_apart = Diversity { kind: Picking::Top, min_distance: 0.2 };
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Diversity {
    /// How each pick takes account of the earlier ones.
    pub kind: Picking,
    /// The least distance between points that are awaited together, where 1 is one parameter's whole
    /// range or one change of category. A batch is cut short rather than break it.
    pub min_distance: f64,
}

impl Diversity {
    pub(super) fn validate(&self) -> Result<()> {
        if (0.0..f64::INFINITY).contains(&self.min_distance) {
            return Ok(());
        }
        let given = self.min_distance;
        Err(Error::invalid(format!("`min_distance` must be finite and not negative, not {given}")))
    }
}
