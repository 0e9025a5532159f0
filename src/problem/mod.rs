//! What the user wants, with no models: objectives, constraints, and limits on steps and batches.

mod compromise;
mod diversity;
mod evidence;
mod formula;
mod outcome;
mod range;
mod reach;

pub use diversity::{Diversity, Picking};
pub use evidence::{EarlyStopping, Fidelity};
pub use outcome::{Constraint, Goal, Objective};
pub use reach::Reach;

pub(crate) use range::UNBOUNDED;
pub(crate) use reach::ALLOWANCE;

use std::collections::BTreeMap;

use crate::space::Expression;
use crate::{Error, Result, Space};

/// What may be tried, what is measured, and what is wanted of it.
///
/// ```
/// use bayesopt::{Constraint, Optimizer, Problem, Space};
///
/// let builder = Optimizer::maximize(Space::from_bounds([0.0..=1.0])?);
/// let optimizer = builder.constraint(Constraint::at_most("heat", 80.0)).build()?;
/// let problem: &Problem = optimizer.setup();
/// assert_eq!(problem.outcomes(), ["value", "heat"]);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Problem {
    pub(crate) space: Space,
    pub(crate) objectives: Vec<Objective>,
    pub(crate) constraints: Vec<Constraint>,
    /// By outcome, once they are read.
    formulas: BTreeMap<String, Expression>,
    /// Parameters that earlier trials had, and the space has not.
    pub(crate) dropped: Vec<String>,
    pub(crate) early_stopping: Option<EarlyStopping>,
    pub(crate) fidelity: Option<Fidelity>,
    pub(crate) cost_budget: Option<f64>,
    pub(crate) weighs_costs: bool,
    pub(crate) replicates: bool,
    pub(crate) diversity: Diversity,
    pub(crate) max_step: Option<Reach>,
    pub(crate) proximal: Option<Reach>,
}

impl Problem {
    pub(crate) fn new(space: Space) -> Self {
        Self {
            space,
            objectives: Vec::new(),
            constraints: Vec::new(),
            formulas: BTreeMap::new(),
            dropped: Vec::new(),
            early_stopping: None,
            fidelity: None,
            cost_budget: None,
            weighs_costs: false,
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

    pub(crate) fn constraint(&self, name: &str) -> Option<&Constraint> {
        self.constraints.iter().find(|constraint| constraint.name == name)
    }

    /// The deviation of an outcome's noise, if the user stated it.
    pub(crate) fn noise(&self, name: &str) -> Option<f64> {
        self.objective(name)
            .and_then(|objective| objective.noise)
            .or(self.constraint(name).and_then(|constraint| constraint.noise))
    }

    /// The position of an outcome among [`outcomes`](Self::outcomes).
    pub(crate) fn column(&self, outcome: &str) -> Result<usize> {
        let column = self.outcomes().iter().position(|name| *name == outcome);
        column.ok_or_else(|| Error::outcome(outcome, "it is neither an objective nor a constraint"))
    }

    pub(crate) fn validate(&self) -> Result<()> {
        if self.objectives.is_empty() {
            return Err(Error::invalid("a study needs an objective"));
        }
        self.max_step.iter().try_for_each(|limit| limit.validate_as_limit(&self.space))?;
        self.proximal.iter().try_for_each(|widths| widths.validate("proximal", &self.space))?;
        self.objectives.iter().try_for_each(|each| each.validate(self.objectives.len()))?;
        self.diversity.validate()?;
        self.validate_evidence()?;
        if let Some(name) = self.dropped.iter().find(|name| self.space.index_of(name).is_ok()) {
            return Err(Error::parameter(
                name,
                "it is a parameter, but is also listed in `dropped`",
            ));
        }
        self.outcomes().into_iter().try_for_each(|name| self.validate_range(name))?;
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
