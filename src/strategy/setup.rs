use std::sync::Arc;

use super::models::INDUCING_POINTS;
use super::{Constraint, Diversity, Objective, Reach};
use crate::acquisition::{Acquisition, ExpectedImprovement, HypervolumeImprovement, Scalarized};
use crate::kernel::Kernel;
use crate::mean::Mean;
use crate::surrogate::{GaussianProcess, Sparse, Surrogate};
use crate::{Design, Error, Result, Space};

/// The initial design that a strategy wants, unless the user says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Start {
    /// How many points.
    pub size: usize,
    /// Whether the first is the centre of the space.
    pub centre_first: bool,
}

/// The problem, and the parts that the user chose. A strategy fills in the rest and replaces none.
#[derive(Clone)]
pub struct Setup {
    pub(crate) space: Space,
    pub(crate) objectives: Vec<Objective>,
    pub(crate) constraints: Vec<Constraint>,
    pub(crate) kernel: Option<Arc<dyn Kernel>>,
    pub(crate) mean: Option<Arc<dyn Mean>>,
    pub(crate) surrogate: Option<Arc<dyn Surrogate>>,
    pub(crate) acquisition: Option<Arc<dyn Acquisition>>,
    pub(crate) design: Option<Design>,
    pub(crate) design_size: Option<usize>,
    pub(crate) replicates: bool,
    pub(crate) diversity: Diversity,
    pub(crate) max_step: Option<Reach>,
    pub(crate) proximal: Option<Reach>,
}

impl Setup {
    pub(crate) fn new(space: Space) -> Self {
        Self {
            space,
            objectives: Vec::new(),
            constraints: Vec::new(),
            kernel: None,
            mean: None,
            surrogate: None,
            acquisition: None,
            design: None,
            design_size: None,
            replicates: false,
            diversity: Diversity::default(),
            max_step: None,
            proximal: None,
        }
    }

    /// The settings that may be tried.
    pub fn space(&self) -> &Space {
        &self.space
    }

    /// The objectives, of which there is at least one.
    pub fn objectives(&self) -> &[Objective] {
        &self.objectives
    }

    /// The constraints on outcomes.
    pub fn constraints(&self) -> &[Constraint] {
        &self.constraints
    }

    /// The name of each outcome, once: the objectives, then the other constrained ones.
    pub fn outcomes(&self) -> Vec<&str> {
        let objectives = self.objectives.iter().map(|objective| objective.name.as_str());
        let constrained = self.constraints.iter().map(|constraint| constraint.name.as_str());
        objectives.chain(constrained.filter(|name| self.objective(name).is_none())).collect()
    }

    pub(crate) fn objective(&self, name: &str) -> Option<&Objective> {
        self.objectives.iter().find(|objective| objective.name == name)
    }

    /// The deviation of an outcome's noise, if the user stated it.
    pub(crate) fn noise(&self, name: &str) -> Option<f64> {
        let constraint = self.constraints.iter().find(|constraint| constraint.name == name);
        self.objective(name)
            .and_then(|objective| objective.noise)
            .or(constraint.and_then(|constraint| constraint.noise))
    }

    /// The user's acquisition, or else `default`.
    pub fn acquisition_or(&self, default: impl Acquisition + 'static) -> Arc<dyn Acquisition> {
        self.acquisition.clone().unwrap_or_else(|| Arc::new(default))
    }

    /// The user's acquisition, or else expected improvement: of the objective, of the hypervolume
    /// of two to four, or of a scalarisation of more.
    pub fn acquisition(&self) -> Arc<dyn Acquisition> {
        match self.objectives.len() {
            ..=1 => self.acquisition_or(ExpectedImprovement::default()),
            2..=4 => self.acquisition_or(HypervolumeImprovement),
            _ => self.acquisition_or(Scalarized),
        }
    }

    /// Refuses an [`acquisition`](Self::acquisition) that does not suit the objectives.
    pub fn check_acquisition(&self) -> Result<()> {
        self.acquisition().check(self.objectives.len())
    }

    /// The user's surrogate, or else a Gaussian process with the user's kernel and mean.
    pub fn surrogate(&self) -> Arc<dyn Surrogate> {
        self.surrogate.clone().unwrap_or_else(|| Arc::new(self.with_mean(self.plain_process())))
    }

    /// The model of an outcome that is only constrained. A mean or a surrogate describes an objective,
    /// so only the user's kernel applies.
    pub(crate) fn constraint_surrogate(&self) -> Arc<dyn Surrogate> {
        Arc::new(Sparse::new(self.plain_process(), INDUCING_POINTS))
    }

    fn plain_process(&self) -> GaussianProcess {
        self.kernel.clone().map_or_else(GaussianProcess::default, GaussianProcess::new)
    }

    /// `process` about the user's mean, if there is one.
    pub(crate) fn with_mean(&self, process: GaussianProcess) -> GaussianProcess {
        self.mean.iter().fold(process, |process, mean| process.mean(mean.clone()))
    }

    pub(crate) fn validate(&self) -> Result<()> {
        if self.objectives.is_empty() {
            return Err(Error::invalid("a study needs an objective"));
        }
        if self.surrogate.is_some() && (self.kernel.is_some() || self.mean.is_some()) {
            return Err(Error::invalid(
                "a surrogate brings its own kernel and mean: set them on it, not beside it",
            ));
        }
        self.max_step.iter().try_for_each(|limit| limit.validate_as_limit(&self.space))?;
        self.proximal.iter().try_for_each(|widths| widths.validate("proximal", &self.space))?;
        self.objectives.iter().try_for_each(|each| each.validate(self.objectives.len()))?;
        self.diversity.validate()?;
        self.constraints.iter().try_for_each(Constraint::validate)?;
        self.validate_outcomes(
            self.objectives.iter().map(|each| (each.name.as_str(), each.noise)),
        )?;
        self.validate_outcomes(self.constraints.iter().map(|each| (each.name.as_str(), each.noise)))
    }

    fn validate_outcomes<'a>(
        &self,
        outcomes: impl Iterator<Item = (&'a str, Option<f64>)>,
    ) -> Result<()> {
        let mut seen = std::collections::BTreeSet::new();
        for (name, noise) in outcomes {
            let fault = if name.trim().is_empty() {
                "its name is empty"
            } else if !seen.insert(name) {
                "it is listed twice"
            } else if self.space.index_of(name).is_ok() {
                "a parameter has the same name"
            } else if noise.is_some_and(|noise| !(0.0..f64::INFINITY).contains(&noise)) {
                "its noise must be finite and not negative"
            } else {
                continue;
            };
            return Err(Error::outcome(name, fault));
        }
        Ok(())
    }
}
