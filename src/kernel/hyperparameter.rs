use crate::{Error, Result};

/// A number that shapes a kernel and is fitted to the results.
///
/// A name such as `length.x` belongs to the family `length`.
///
/// ```
/// use bayesopt::kernel::{Hyperparameter, Stationary};
/// use bayesopt::ndarray::array;
/// use bayesopt::surrogate::{Data, GaussianProcess, Surrogate};
///
/// let space = bayesopt::Space::from_bounds([0.0..=4.0])?;
/// let (x, y) = (array![[0.0], [1.0], [2.0], [3.0], [4.0]], array![0.0, 1.0, 4.0, 9.0, 16.0]);
/// let data = Data::new(&space, x.view(), y.view())?;
/// let tail = Hyperparameter::positive("tail", 1.0).bounds(0.5, 4.0);
/// let kernel = Stationary::new("cauchy", [tail], |r2, [tail]| (1.0 + r2).powf(-tail));
/// let model = GaussianProcess::new(kernel).fit(&data)?;
/// assert!((0.49..4.01).contains(&model.fit().hyperparameters["tail"]));
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Hyperparameter {
    pub(crate) name: String,
    pub(crate) start: f64,
    pub(crate) bounds: (f64, f64),
    pub(crate) log: bool,
    /// The centre and deviation of a normal prior, on the scale on which it is fitted.
    pub(crate) prior: (f64, f64),
    /// How far members of a family are expected to lie from their mean, which then has the prior.
    pub(crate) pooling: Option<f64>,
    /// Whether it is a distance between coordinates, and so shrinks with the data's extent.
    pub(crate) is_length: bool,
}

impl Hyperparameter {
    /// A positive number, fitted through its logarithm. Its prior is log-normal about `start`, with
    /// deviation 1.5, and it stays within a factor of 10,000 of it.
    pub fn positive(name: impl Into<String>, start: f64) -> Self {
        let (bounds, prior) = ((start * 1e-4, start * 1e4), (start.ln(), 1.5));
        Self { name: name.into(), start, bounds, log: true, prior, pooling: None, is_length: false }
    }

    /// A distance between coordinates, expected within a factor of about e of `typical`.
    pub(crate) fn length(name: String, typical: f64) -> Self {
        Self { is_length: true, ..Self::positive(name, typical).prior(typical, 1.0) }
    }

    /// A number of either sign. Its prior is normal about `start`, with deviation 1.
    pub fn real(name: impl Into<String>, start: f64) -> Self {
        Self {
            bounds: (start - 100.0, start + 100.0),
            log: false,
            prior: (start, 1.0),
            ..Self::positive(name, start)
        }
    }

    /// Sets the range in which it is fitted. Equal bounds fix it.
    #[must_use]
    pub fn bounds(self, low: f64, high: f64) -> Self {
        Self { bounds: (low, high), start: self.start.max(low).min(high), ..self }
    }

    /// Sets the prior's median and its deviation, which for a positive number is that of the
    /// logarithm. An infinite deviation is no prior.
    #[must_use]
    pub fn prior(self, median: f64, deviation: f64) -> Self {
        Self { prior: (self.to_fitted(median), deviation), ..self }
    }

    /// Ties it to the neighbours of its family: their mean takes the prior, and each is expected
    /// within about `deviation` of that mean, with heavy tails.
    #[must_use]
    pub fn pooled(self, deviation: f64) -> Self {
        Self { pooling: Some(deviation), ..self }
    }

    /// The name by which it is read and fixed.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The value from which a first fit starts.
    pub fn start(&self) -> f64 {
        self.start
    }

    pub(crate) fn family(&self) -> &str {
        self.name.split_once('.').map_or(&self.name, |(family, _)| family)
    }

    pub(crate) fn is_fixed(&self) -> bool {
        self.bounds.0 == self.bounds.1
    }

    pub(crate) fn to_fitted(&self, value: f64) -> f64 {
        if self.log { value.ln() } else { value }
    }

    pub(crate) fn to_natural(&self, fitted: f64) -> f64 {
        match self {
            _ if self.is_fixed() => self.bounds.0,
            Self { log: true, .. } => fitted.exp(),
            _ => fitted,
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let (low, high) = self.bounds;
        let finite = [self.start, low, high].iter().all(|&value| self.to_fitted(value).is_finite());
        let prior_is_proper = self.prior.0.is_finite()
            && self.prior.1 > 0.0
            && self.pooling.is_none_or(|spread| spread > 0.0);
        if finite && low <= high && prior_is_proper {
            return Ok(());
        }
        let kind = if self.log { "positive" } else { "finite" };
        let name = &self.name;
        Err(Error::invalid(format!(
            "hyperparameter `{name}` needs a {kind} value, ordered {kind} bounds and a prior with a positive deviation"
        )))
    }
}
