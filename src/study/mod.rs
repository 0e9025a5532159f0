//! A study described as data, for files and for callers in other languages.

mod acquisition;
mod choice;
mod correlated;
mod descriptors;
mod dsa;
mod kernel;
mod model;
mod pool;
mod related;
mod strategy;

use std::path::Path;

use serde::{Deserialize, Serialize};

pub use acquisition::AcquisitionChoice;
pub use correlated::CorrelatedSettings;
pub use dsa::{DsaSettings, ScheduleChoice};
pub use kernel::{KernelChoice, KernelSettings};
pub use model::{MeanChoice, ProcessSettings, SurrogateChoice};
pub use pool::PoolChoice;
pub use related::{RelatedChoice, RelatedResult};
pub use strategy::{DesignChoice, StrategyChoice};

use crate::optimizer::{read_file, write_file};
use crate::{
    Cardinality, Constraint, Diversity, EarlyStopping, Fidelity, LinearConstraint, Objective,
    Optimizer, OptimizerBuilder, Parameter, Reach, Result, Space, State,
};

/// The description of an [`Optimizer`] made of built-in parts. A part is written as
/// `{"kind": "name", …}`, or as just its name. An unknown field is an error.
///
/// ```
/// let study: bayesopt::Study = serde_json::from_str(r#"{
///     "parameters": [{"name": "x", "type": "real", "low": 0, "high": 1}],
///     "objectives": [{"name": "y", "goal": "minimize"}],
///     "acquisition": {"kind": "ucb", "beta": 1.5}
/// }"#)?;
/// let mut optimizer = study.builder()?.build()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Study {
    /// The seed of every random choice.
    #[serde(default)]
    pub seed: u64,
    /// The inputs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parameters: Vec<Parameter>,
    /// Parameters that earlier trials had, and that the study goes on without.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dropped: Vec<String>,
    /// The file whose rows are the only points that may be suggested.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pool: Option<PoolChoice>,
    /// Bounds on weighted sums of the inputs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub linear_constraints: Vec<LinearConstraint>,
    /// Conditions that the inputs meet. See [`Space::rule`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<String>,
    /// Limits on how many inputs are other than zero.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cardinality: Vec<Cardinality>,
    /// The outcomes to make as good as possible.
    pub objectives: Vec<Objective>,
    /// Bounds on outcomes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub constraints: Vec<Constraint>,
    /// Whether trials are curves that may be stopped early.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub early_stopping: Option<EarlyStopping>,
    /// The parameter that trades cost for accuracy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fidelity: Option<Fidelity>,
    /// What the trials may cost in all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cost_budget: Option<f64>,
    /// Whether points are chosen by gain for their cost.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub weigh_costs: bool,
    /// Earlier studies of similar problems.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub related: Vec<RelatedChoice>,
    /// Whether a point may be suggested again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub replicates: bool,
    /// The hard limit on each move.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_step: Option<Reach>,
    /// The widths of the preference for short moves.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proximal: Option<Reach>,
    /// How the points of a batch are kept from being alike.
    #[serde(
        default,
        deserialize_with = "choice::optional",
        skip_serializing_if = "Option::is_none"
    )]
    pub batch: Option<Diversity>,
    /// The strategy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub strategy: Option<StrategyChoice>,
    /// The acquisition.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub acquisition: Option<AcquisitionChoice>,
    /// The kernel.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kernel: Option<KernelChoice>,
    /// The prior mean.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mean: Option<MeanChoice>,
    /// The surrogate, which takes the kernel and the mean.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub surrogate: Option<SurrogateChoice>,
    /// The initial design.
    #[serde(
        default,
        deserialize_with = "choice::optional",
        skip_serializing_if = "Option::is_none"
    )]
    pub initial_design: Option<DesignChoice>,
}

impl Study {
    /// A builder with these parts, to build, to resume, or to add parts of one's own to.
    ///
    /// # Errors
    /// If the space or a part is ill defined, or a file that it names cannot be read.
    pub fn builder(&self) -> Result<OptimizerBuilder> {
        let mut space = self.space()?.subject_to(self.linear_constraints.clone())?;
        space = self.cardinality.iter().cloned().try_fold(space, Space::cardinality)?;
        space = self.rules.iter().try_fold(space, |space, rule| space.rule(rule))?;
        let related = self.related.iter().map(|choice| self.read_related(choice, &space));
        let related = related.collect::<Result<Vec<_>>>()?;
        let mut builder = Optimizer::builder(space).seed(self.seed).replicates(self.replicates);
        builder = related.into_iter().fold(builder, OptimizerBuilder::related);
        builder =
            self.early_stopping.iter().fold(builder, |it, curve| it.early_stopping(curve.steps));
        builder =
            self.fidelity.iter().fold(builder, |it, own| it.fidelity(&own.parameter, own.target));
        builder = self.cost_budget.into_iter().fold(builder, OptimizerBuilder::cost_budget);
        builder = builder.weigh_costs(self.weigh_costs);
        builder = self.objectives.iter().cloned().fold(builder, OptimizerBuilder::objective);
        builder = self.constraints.iter().cloned().fold(builder, OptimizerBuilder::constraint);
        builder = self.max_step.iter().cloned().fold(builder, OptimizerBuilder::max_step);
        builder = self.proximal.iter().cloned().fold(builder, OptimizerBuilder::proximal);
        builder = builder.dropped(&self.dropped).diversity(self.batch.unwrap_or_default());
        builder = builder.pool_may_change(self.pool.as_ref().is_some_and(|pool| pool.may_change));
        if let Some(strategy) = &self.strategy {
            builder = builder.strategy(strategy.build());
        }
        if let Some(acquisition) = &self.acquisition {
            builder = builder.acquisition(acquisition.build());
        }
        if let Some(design) = &self.initial_design {
            builder = design.apply(builder);
        }
        self.with_model(builder)
    }
}

/// A [`Study`] with its [`State`]: all that is needed to go on.
///
/// ```no_run
/// let mut saved = bayesopt::SavedStudy::load("study.json")?;
/// saved.study.rules.push("volts * amps <= 120".into());
/// let optimizer = saved.resume()?;
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedStudy {
    /// The trials, and what was learnt from them. It is read first, since it holds the format.
    #[serde(rename = "optimizer")]
    pub state: State,
    /// The settings, which may be edited before resuming.
    #[serde(deserialize_with = "crate::tagged::located")]
    pub study: Study,
}

impl SavedStudy {
    /// The optimizer that goes on from here.
    ///
    /// # Errors
    /// As for [`Study::builder`] and [`OptimizerBuilder::resume`].
    pub fn resume(self) -> Result<Optimizer> {
        self.study.builder()?.resume(self.state)
    }

    /// Writes it as JSON. The file is replaced in one step, so a crash leaves the old one or the new.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_file(path.as_ref(), self)
    }

    /// Reads what [`save`](Self::save) wrote.
    ///
    /// # Errors
    /// If the file cannot be read, is damaged, or is from a newer release.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        read_file(path.as_ref())
    }
}
