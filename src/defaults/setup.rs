use std::ops::Deref;
use std::sync::Arc;

use crate::acquisition::{Acquisition, ExpectedImprovement, HypervolumeImprovement, Scalarized};
use crate::kernel::Kernel;
use crate::mean::Mean;
use crate::surrogate::{GaussianProcess, Model, Surrogate};
use crate::{Design, Error, Problem, Result, Space};

/// The initial design that a strategy wants, unless the user says otherwise.
///
/// ```
/// use bayesopt::strategy::{Standard, Strategy};
///
/// let optimizer = bayesopt::Optimizer::minimize(bayesopt::Space::from_bounds([0.0..=1.0])?).build()?;
/// let start = Standard::default().start(optimizer.setup());
/// assert!(start.is_some_and(|start| start.size >= 2));
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Start {
    /// How many points.
    pub size: usize,
    /// Whether the first is the centre of the space.
    pub centre_first: bool,
}

/// A [`Problem`], whose methods it shares, and the parts that the user chose to solve it. A strategy
/// fills in the rest and replaces none.
///
/// ```
/// let optimizer = bayesopt::Optimizer::minimize(bayesopt::Space::from_bounds([0.0..=1.0])?).build()?;
/// assert_eq!(optimizer.setup().acquisition().name(), "ExpectedImprovement");
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone)]
pub struct Setup {
    pub(crate) problem: Problem,
    pub(crate) kernel: Option<Arc<dyn Kernel>>,
    pub(crate) mean: Option<Arc<dyn Mean>>,
    pub(crate) surrogate: Option<Arc<dyn Surrogate>>,
    pub(crate) acquisition: Option<Arc<dyn Acquisition>>,
    /// A model of each earlier study.
    pub(crate) related: Arc<[Model]>,
    pub(crate) design: Option<Design>,
    pub(crate) design_size: Option<usize>,
}

impl Deref for Setup {
    type Target = Problem;

    fn deref(&self) -> &Problem {
        &self.problem
    }
}

impl Setup {
    pub(crate) fn new(space: Space) -> Self {
        Self {
            problem: Problem::new(space),
            kernel: None,
            mean: None,
            surrogate: None,
            acquisition: None,
            related: Arc::default(),
            design: None,
            design_size: None,
        }
    }

    /// The user's acquisition, or else `default`.
    pub fn acquisition_or(&self, default: impl Acquisition + 'static) -> Arc<dyn Acquisition> {
        self.acquisition.clone().unwrap_or_else(|| Arc::new(default))
    }

    /// The user's acquisition, or else expected improvement: of the objective, of the hypervolume
    /// of two to six, or of a scalarisation of more.
    pub fn acquisition(&self) -> Arc<dyn Acquisition> {
        match self.objectives.len() {
            ..=1 => self.acquisition_or(ExpectedImprovement::default()),
            2..=6 => self.acquisition_or(HypervolumeImprovement),
            _ => self.acquisition_or(Scalarized),
        }
    }

    /// Refuses an [`acquisition`](Self::acquisition) that does not suit the objectives.
    ///
    /// # Errors
    /// Those of [`Acquisition::check`].
    pub fn check_acquisition(&self) -> Result<()> {
        self.acquisition().check(self.objectives.len())
    }

    /// The user's surrogate, or else a Gaussian process with the user's kernel and mean.
    pub fn surrogate(&self) -> Arc<dyn Surrogate> {
        self.surrogate
            .clone()
            .unwrap_or_else(|| Arc::new(self.with_mean(GaussianProcess::new(self.first_kernel()))))
    }

    /// A strategy's initial design, as the user or cheaper evidence changes it.
    pub(crate) fn adjusted_start(&self, start: Start) -> Start {
        let size = match (self.related.len(), self.early_stopping.is_some()) {
            (studies @ 1.., _) => super::tuned::related::first_points(studies),
            (0, true) => super::tuned::curves::START * start.size,
            (0, false) => start.size,
        };
        Start { size: self.design_size.unwrap_or(size), ..start }
    }

    /// `process` about the user's mean, if there is one.
    pub(crate) fn with_mean(&self, process: GaussianProcess) -> GaussianProcess {
        self.mean.iter().fold(process, |process, mean| process.mean(mean.clone()))
    }

    pub(crate) fn validate(&self) -> Result<()> {
        if self.surrogate.is_some() && (self.kernel.is_some() || self.mean.is_some()) {
            return Err(Error::invalid(
                "a surrogate brings its own kernel and mean: set them on it, not beside it",
            ));
        }
        self.problem.validate()
    }
}
