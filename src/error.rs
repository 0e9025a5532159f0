//! The crate's one error type.

use std::path::PathBuf;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. A call that returns an error has changed nothing.
///
/// ```
/// use bayesopt::{Error, Space};
///
/// let fault = Space::builder().log("rate", 0.0..=1.0).build().unwrap_err();
/// assert!(matches!(&fault, Error::Parameter { name, .. } if name == "rate"));
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter is ill defined, or a value does not suit it.
    #[error("parameter `{name}`: {reason}")]
    Parameter {
        /// The parameter's name.
        name: String,
        /// What is wrong with it.
        reason: String,
    },
    /// An objective or constraint is ill defined, or a result does not suit it.
    #[error("outcome `{name}`: {reason}")]
    Outcome {
        /// The outcome's name.
        name: String,
        /// What is wrong with it.
        reason: String,
    },
    /// A trial does not exist, or is not in a state that allows the call.
    #[error("trial {id}: {reason}")]
    Trial {
        /// The trial's id.
        id: u64,
        /// Why the call was refused.
        reason: String,
    },
    /// A kernel, mean, surrogate, acquisition or strategy misbehaved.
    #[error("`{name}` {reason}")]
    Component {
        /// The part's name.
        name: String,
        /// What it did.
        reason: String,
    },
    /// A setting or an argument cannot work.
    #[error("{0}")]
    Invalid(String),
    /// The surrogate does not offer something that was asked of it.
    #[error("this surrogate does not offer {0}")]
    Unsupported(&'static str),
    /// A model could not be fitted.
    #[error("the model could not be fitted: {0}")]
    Fit(String),
    /// The call needs a model, and there is nothing to fit one to.
    #[error("there is no usable result yet: tell one first")]
    NoResults,
    /// Every point has been tried or is pending.
    #[error("exhausted: every point has been tried or is pending")]
    Exhausted,
    /// The strategy will not suggest a point, for the reason given.
    #[error("no point can be suggested: {0}")]
    Stuck(String),
    /// A saved state cannot be taken up.
    #[error("the saved state cannot be used: {0}")]
    State(String),
    /// A saved trial does not fit the settings under which it is taken up.
    #[error("the saved state cannot be used: trial {id} does not fit these settings: {source}")]
    Unfit {
        /// The trial's id.
        id: u64,
        /// What does not fit.
        source: Box<Error>,
    },
    /// A saved file is damaged, or is from a newer release.
    #[error("the saved state cannot be used: {}: {source}", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong, and where.
        source: Box<dyn std::error::Error + Send + Sync>,
    },
    /// A study file is faulty, or the saved trials do not fit it.
    #[error("{}: {source}", path.display())]
    Settings {
        /// The study file.
        path: PathBuf,
        /// What is wrong.
        source: Box<dyn std::error::Error + Send + Sync>,
    },
    /// A workbook is damaged or too large, or a sheet cannot be written.
    #[error("{what}: {source}")]
    Sheet {
        /// What could not be done.
        what: String,
        /// Why not.
        source: Box<dyn std::error::Error + Send + Sync>,
    },
    /// A sheet is malformed or ambiguous. The message names the file and the place in it.
    #[error("{0}")]
    Table(String),
    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What the operating system said.
        source: std::io::Error,
    },
}

impl Error {
    /// An error that blames a part, such as a custom kernel.
    pub fn component(name: impl Into<String>, reason: impl Into<String>) -> Self {
        Self::Component { name: name.into(), reason: reason.into() }
    }

    pub(crate) fn parameter(name: &str, reason: impl Into<String>) -> Self {
        Self::Parameter { name: name.into(), reason: reason.into() }
    }

    pub(crate) fn outcome(name: &str, reason: impl Into<String>) -> Self {
        Self::Outcome { name: name.into(), reason: reason.into() }
    }

    pub(crate) fn trial(id: u64, reason: impl Into<String>) -> Self {
        Self::Trial { id, reason: reason.into() }
    }

    pub(crate) fn invalid(reason: impl Into<String>) -> Self {
        Self::Invalid(reason.into())
    }
}

/// The name by which errors refer to a part that gives none: its type, without the path.
pub(crate) fn type_label<T: ?Sized>() -> String {
    let name = std::any::type_name::<T>();
    let without_generics = name.split('<').next().unwrap_or(name);
    without_generics.rsplit("::").next().unwrap_or(name).to_owned()
}

/// Blames the part that `name` gives if any of its `values` is NaN or infinite.
pub(crate) fn require_finite<'a>(
    values: impl IntoIterator<Item = &'a f64>,
    name: impl FnOnce() -> String,
) -> Result<()> {
    // Only a finite number times 0 is ±0. Unlike `all`, this is vectorised.
    if values.into_iter().fold(0_u64, |faults, value| faults | (value * 0.0).to_bits() << 1) == 0 {
        Ok(())
    } else {
        Err(Error::component(name(), "returned NaN or an infinite value"))
    }
}
