//! What a strategy is given and what it fills: the history, the models, the batch and the memory.

mod batch;
mod dissimilarity;
mod history;
mod memory;
pub(crate) mod outlook;
mod penalty;
mod position;
mod reach;
mod recommend;
mod rules;
pub(crate) mod scope;
pub(crate) mod subspace;

use ndarray::{Array1, Axis};

pub use batch::{Batch, Candidate, Outlook};
pub use history::History;
pub use memory::Memory;
pub use scope::Scope;

pub(crate) use position::Position;
pub(crate) use recommend::{best_mean_anywhere, best_result};

use crate::Goal;
use crate::acquisition::{Beliefs, Limit};
use crate::defaults::Setup;
use crate::kernel::Stationary;
use crate::numeric::linalg::rows_of;
use crate::numeric::random::stream;
use crate::search::Region;
use crate::surrogate::{Data, Effort, Fitting, GaussianProcess, Model, Surrogate};
use crate::{Deadline, Error, Random, Result};
use memory::Remembered;
use penalty::fail_penalties;

/// Hyperparameters are adjusted once this share of a model's results is new, and fitted afresh once
/// this larger share is.
const ADJUST_SHARE: f64 = 0.05;
const RESTART_SHARE: f64 = 0.15;
/// The name under which the model of where trials fail is reported.
const SUCCESS: &str = "(success)";

/// What a strategy sees at one ask.
pub struct Round<'a> {
    pub(crate) setup: &'a Setup,
    pub(crate) history: History,
    pub(crate) region: Region,
    pub(crate) position: Option<Position>,
    pub(crate) seed: u64,
    pub(crate) next_id: u64,
    pub(crate) deadline: Deadline,
}

impl Round<'_> {
    /// The problem and the user's parts.
    pub fn setup(&self) -> &Setup {
        self.setup
    }

    /// The trials so far.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// Where points may lie: the space, with any context held.
    pub fn region(&self) -> &Region {
        &self.region
    }

    /// When to stop and return the best so far.
    pub fn deadline(&self) -> Deadline {
        self.deadline
    }

    /// A generator that depends only on the seed and the number of trials.
    pub fn random(&self) -> Random {
        stream(self.seed, self.next_id)
    }

    pub(crate) fn fail_penalties(&mut self) {
        fail_penalties(&mut self.history, self.setup);
    }

    /// Every known value of an outcome, on a scale where an objective is better when larger.
    pub fn data(&self, outcome: &str) -> Result<Data> {
        self.data_in(outcome, 0..self.history.ids.len())
    }

    /// The same, for some rows of the history.
    pub fn data_in(&self, outcome: &str, rows: impl IntoIterator<Item = usize>) -> Result<Data> {
        let column = self.setup.column(outcome)?;
        let (values, deviations) =
            (self.history.values.column(column), self.history.deviations.column(column));
        let rows: Vec<usize> = rows
            .into_iter()
            .filter(|&row| values.get(row).is_some_and(|value| !value.is_nan()))
            .collect();
        let (x, values) =
            (rows_of(self.history.x.view(), &rows), rows.iter().map(|&row| values[row]).collect());
        let data = Data::from_coordinates(&self.setup.space, x, values)?;
        let data = data.with_noise(&rows.iter().map(|&row| deviations[row]).collect::<Vec<_>>())?;
        let minimized =
            self.setup.objective(outcome).is_some_and(|objective| objective.goal == Goal::Minimize);
        Ok(if minimized { data.minimizing() } else { data })
    }

    /// Fits `data`, starting from the fit remembered under `name`, with as much effort as the number
    /// of new results deserves.
    pub fn fit(
        &self,
        name: &str,
        surrogate: &dyn Surrogate,
        data: &Data,
        memory: &mut Memory,
    ) -> Result<Model> {
        let (now, kind) = (self.history.ids.len(), surrogate.name());
        // Another surrogate's hyperparameters may share their names, but not their meaning.
        let last = memory.recall(name).filter(|last| last.surrogate == kind);
        let is_due =
            |since: usize, share: f64| now.abs_diff(since) as f64 > share * data.len() as f64;
        let (effort, adjusted_at, restarted_at) = match &last {
            Some(last) if is_due(last.restarted_at, RESTART_SHARE) => (Effort::Thorough, now, now),
            Some(last) if is_due(last.adjusted_at, ADJUST_SHARE) => {
                (Effort::Adjust, now, last.restarted_at)
            }
            Some(last) => (Effort::Keep, last.adjusted_at, last.restarted_at),
            None => (Effort::Thorough, now, now),
        };
        let fitting = Fitting {
            previous: last.as_ref().map(|last| &last.fit),
            effort,
            deadline: self.deadline.halfway(),
            to_beat: None,
        };
        let model = surrogate.refit(data, fitting)?;
        tracing::debug!(name, ?effort, results = data.len(), model = model.fit().model, "fitted");
        if let Some(fallback) = &model.fit().fallback {
            memory.note(format!("the model of `{name}` fell back: {fallback}"));
        }
        let fit = model.fit().clone();
        memory.remember(name, &Remembered { surrogate: kind, fit, adjusted_at, restarted_at });
        Ok(model)
    }

    /// The model of all that is known of an outcome. `surrogate` is used if it is an objective.
    pub fn model(
        &self,
        outcome: &str,
        surrogate: &dyn Surrogate,
        memory: &mut Memory,
    ) -> Result<Model> {
        self.model_in(&self.everything(), outcome, surrogate, memory)
    }

    /// Beliefs about every outcome over the whole region, with objectives modelled by `surrogate`.
    pub fn beliefs(&self, surrogate: &dyn Surrogate, memory: &mut Memory) -> Result<Beliefs> {
        self.beliefs_in(&self.everything(), surrogate, memory)
    }

    /// The same, from the results in `scope` alone.
    pub fn beliefs_in(
        &self,
        scope: &Scope,
        surrogate: &dyn Surrogate,
        memory: &mut Memory,
    ) -> Result<Beliefs> {
        let objectives = self
            .setup
            .objectives
            .iter()
            .map(|each| self.model_in(scope, &each.name, surrogate, memory));
        let objectives = objectives.collect::<Result<Vec<_>>>()?;
        let limits = self.limits_in(scope, &objectives, memory)?;
        self.assemble(objectives, limits, &scope.region)
    }

    fn model_in(
        &self,
        scope: &Scope,
        outcome: &str,
        surrogate: &dyn Surrogate,
        memory: &mut Memory,
    ) -> Result<Model> {
        let own =
            self.setup.objective(outcome).is_none().then(|| self.setup.constraint_surrogate());
        let data = self.data_in(outcome, scope.rows.iter().copied())?;
        let data = if scope.is_local { data.local() } else { data };
        self.fit(&scope.model_name(outcome), own.as_deref().unwrap_or(surrogate), &data, memory)
    }

    /// Beliefs from models that the strategy has fitted itself, told where trials have failed.
    pub fn beliefs_from(&self, objectives: Vec<Model>, limits: Vec<Limit>) -> Result<Beliefs> {
        self.assemble(objectives, limits, &self.region)
    }

    fn assemble(
        &self,
        objectives: Vec<Model>,
        limits: Vec<Limit>,
        region: &Region,
    ) -> Result<Beliefs> {
        const RECENT_FAILURES: usize = 256;
        let failures = (0..self.history.ids.len())
            .rev()
            .filter(|&row| self.history.failed[row])
            .take(RECENT_FAILURES);
        let failures = self.history.x.select(Axis(0), &failures.collect::<Vec<_>>());
        let references = self.setup.objectives.iter().map(|each| each.reference).collect();
        Beliefs::new(objectives, limits, region)?
            .with_references(references)
            .without_hope_at(failures.view())
    }

    /// A limit for each constraint that has been measured and, once a trial has failed, for success.
    /// A constraint on an objective shares its model.
    pub fn limits(&self, objectives: &[Model], memory: &mut Memory) -> Result<Vec<Limit>> {
        self.limits_in(&self.everything(), objectives, memory)
    }

    fn limits_in(
        &self,
        scope: &Scope,
        objectives: &[Model],
        memory: &mut Memory,
    ) -> Result<Vec<Limit>> {
        let mut limits = Vec::new();
        for constraint in &self.setup.constraints {
            let shared = self
                .setup
                .objectives
                .iter()
                .zip(objectives)
                .find(|(objective, _)| objective.name == constraint.name);
            let own = || {
                self.model_in(scope, &constraint.name, &self.setup.constraint_surrogate(), memory)
            };
            let model = match shared.map_or_else(own, |(_, model)| Ok(model.clone())) {
                Err(Error::NoResults) => continue,
                model => model?,
            };
            limits.push(Limit { model, min: constraint.min, max: constraint.max });
        }
        limits.extend(self.success(memory)?);
        Ok(limits)
    }

    /// Once a trial has failed, the need to succeed: a regression on +1 for success and −1 for failure.
    /// Failures that strike at random become noise.
    pub(crate) fn success(&self, memory: &mut Memory) -> Result<Option<Limit>> {
        const RECENT: usize = 400;
        if !self.history.failed.contains(&true) {
            return Ok(None);
        }
        let first = self.history.ids.len().saturating_sub(RECENT);
        let labels: Array1<f64> = self.history.failed[first..]
            .iter()
            .map(|&failed| if failed { -1.0 } else { 1.0 })
            .collect();
        let data = Data::from_coordinates(
            &self.setup.space,
            self.history.x.slice(ndarray::s![first.., ..]).to_owned(),
            labels,
        )?;
        let model =
            self.fit(SUCCESS, &GaussianProcess::new(Stationary::matern32()), &data, memory)?;
        Ok(Some(Limit { model, min: Some(0.0), max: None }))
    }
}
