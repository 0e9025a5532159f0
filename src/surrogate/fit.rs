use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Warp;
use crate::Deadline;

/// What a fit chose, as plain data.
/// [`Fitting`] has an example.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Fit {
    /// The name of the model.
    pub model: String,
    /// How the results were reshaped for it.
    pub warp: Warp,
    /// The fitted numbers by name, in coordinates and on the model's scale.
    pub hyperparameters: BTreeMap<String, f64>,
    /// The log density of the results in the user's units, under those hyperparameters.
    pub log_likelihood: f64,
    /// The likelihood less a charge for improbable hyperparameters. Models are compared by it.
    pub evidence: f64,
    /// How many results the evidence is of, or 0 if the surrogate gives none.
    pub results: usize,
    /// What was done instead, if the fit did not go as planned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fallback: Option<String>,
    /// The coordinates of the results that were taken for outliers, and left out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub outliers: Vec<Vec<f64>>,
    /// The latest fits of the models that this one was chosen over.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rivals: Vec<Fit>,
}

/// How much work a fit deserves.
/// [`Fitting`] has an example.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Effort {
    /// Keep the previous hyperparameters.
    Keep,
    /// Improve the previous hyperparameters by a few steps.
    Adjust,
    /// Also start afresh, and take the better.
    #[default]
    Thorough,
}

/// The circumstances of a fit.
///
/// ```
/// use bayesopt::ndarray::array;
/// use bayesopt::surrogate::{Data, Effort, Fitting, GaussianProcess, Surrogate};
///
/// let space = bayesopt::Space::from_bounds([0.0..=4.0])?;
/// let (x, y) = (array![[0.0], [1.0], [2.0], [3.0], [4.0]], array![0.0, 1.0, 4.0, 9.0, 16.0]);
/// let data = Data::new(&space, x.view(), y.view())?;
/// let process = GaussianProcess::default();
/// let first = process.fit(&data.select(&[0, 1, 2, 3]))?;
/// let mut fitting = Fitting::default();
/// (fitting.previous, fitting.effort) = (Some(first.fit()), Effort::Keep);
/// let second = process.refit(&data, fitting)?;
/// let lengths = [&first, &second].map(|model| model.fit().hyperparameters["length.x0"]);
/// assert!((lengths[0] - lengths[1]).abs() < 1e-9);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Fitting<'a> {
    /// The last fit to much the same results.
    pub previous: Option<&'a Fit>,
    /// How much work to do. Without a previous fit it is always thorough.
    pub effort: Effort,
    /// When to stop improving.
    pub deadline: Deadline,
    /// The evidence of a rival. A fit that has no hope of reaching it may stop early.
    pub to_beat: Option<f64>,
}

impl Fitting<'_> {
    /// The same, for a fit that must also beat this `evidence`.
    pub(super) fn against(self, evidence: f64) -> Self {
        Self { to_beat: Some(self.to_beat.map_or(evidence, |other| other.max(evidence))), ..self }
    }
}
