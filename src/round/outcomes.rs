//! From each outcome's results to its model, and from those to beliefs.

use ndarray::Array1;

use super::memory::Remembered;
use super::{Memory, Round, Scope};
use crate::acquisition::{Beliefs, Limit, Success};
use crate::defaults::Purpose;
use crate::defaults::tuned::{ADJUST_SHARE, RECENT_TRIALS, RESTART_SHARE, STEADY_RESULTS};
use crate::numeric::linalg::rows_of;
use crate::problem::UNBOUNDED;
use crate::search::Region;
use crate::surrogate::{Data, Effort, Fitting, Model, Surrogate};
use crate::{Constraint, Error, Goal, Objective, Result};

/// The name under which the model of where trials fail is reported.
const SUCCESS: &str = "(success)";

impl Round<'_> {
    /// Every known value of an outcome, on a scale where larger is better, or safer.
    ///
    /// # Errors
    /// If the outcome is unknown, or has no value yet.
    pub fn data(&self, outcome: &str) -> Result<Data> {
        self.data_in(outcome, 0..self.history.ids.len())
    }

    /// The same, for some rows of the history.
    ///
    /// # Errors
    /// As for [`data`](Self::data).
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
        let data = data.within(self.setup.range(outcome).unwrap_or(UNBOUNDED));
        let minimized = match self.setup.objective(outcome) {
            Some(objective) => objective.goal == Goal::Minimize,
            None => {
                self.setup.constraint(outcome).is_some_and(|constraint| constraint.min.is_none())
            }
        };
        Ok(if minimized { data.minimizing() } else { data })
    }

    /// Fits `data`, starting from the fit remembered under `name`, with as much effort as the number
    /// of new results deserves. The name of a formula gives that formula.
    ///
    /// # Errors
    /// Those of the surrogate.
    pub fn fit(
        &self,
        name: &str,
        surrogate: &dyn Surrogate,
        data: &Data,
        memory: &mut Memory,
    ) -> Result<Model> {
        if let Some(formula) = self.setup.formula(name) {
            return Ok(Model::computed(formula, data));
        }
        let of = if self.is_one_level { " at one level" } else { "" };
        let (now, kind) = (self.history.ids.len(), surrogate.name() + of);
        // Another surrogate's hyperparameters may share their names, but not their meaning.
        let last = memory.recall(name).filter(|last| last.surrogate == kind);
        let size = data.len() as f64 * (data.len() as f64 / STEADY_RESULTS).clamp(1.0, 2.0);
        let is_due = |since: usize, share: f64| now.abs_diff(since) as f64 > share * size;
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
            deadline: self.deadline.share(2),
            to_beat: None,
        };
        let model = surrogate.refit(data, fitting)?;
        if fitting.deadline.has_passed() {
            self.cut("a model's fit was stopped early");
        }
        tracing::debug!(name, ?effort, results = data.len(), model = model.fit().model, "fitted");
        if let Some(fallback) = &model.fit().fallback {
            memory.note(format!("the model of `{name}` fell back: {fallback}"));
        }
        let fit = model.fit().clone();
        memory.remember(name, &Remembered { surrogate: kind, fit, adjusted_at, restarted_at });
        Ok(model)
    }

    /// The model of all that is known of an outcome. `surrogate` is used if it is an objective.
    ///
    /// # Errors
    /// As for [`data`](Self::data) and [`fit`](Self::fit).
    pub fn model(
        &self,
        outcome: &str,
        surrogate: &dyn Surrogate,
        memory: &mut Memory,
    ) -> Result<Model> {
        self.model_in(&self.everything(), outcome, surrogate, memory)
    }

    /// Beliefs about every outcome over the whole region, with objectives modelled by `surrogate`.
    ///
    /// # Errors
    /// As for [`model`](Self::model).
    pub fn beliefs(&self, surrogate: &dyn Surrogate, memory: &mut Memory) -> Result<Beliefs> {
        self.beliefs_in(&self.everything(), surrogate, memory)
    }

    /// The same, from the results in `scope` alone.
    ///
    /// # Errors
    /// As for [`model`](Self::model).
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
        self.assemble(objectives, limits, &scope.region, memory)
    }

    fn model_in(
        &self,
        scope: &Scope,
        outcome: &str,
        surrogate: &dyn Surrogate,
        memory: &mut Memory,
    ) -> Result<Model> {
        let data = self.data_in(outcome, scope.rows.iter().copied())?;
        if self.setup.is_formula(outcome) {
            return self.fit(outcome, surrogate, &data, memory);
        }
        let own =
            self.setup.constraint(outcome).filter(|_| self.setup.objective(outcome).is_none());
        let own = own.map(|constraint| self.setup.surrogate_for(purpose_of(constraint, &data)));
        let data = if scope.is_local { data.local() } else { data };
        self.fit(&scope.model_name(outcome), own.as_deref().unwrap_or(surrogate), &data, memory)
    }

    /// Beliefs from models that the strategy has fitted itself, told where trials have failed.
    ///
    /// # Errors
    /// If a model misbehaves.
    pub fn beliefs_from(
        &self,
        objectives: Vec<Model>,
        limits: Vec<Limit>,
        memory: &mut Memory,
    ) -> Result<Beliefs> {
        self.assemble(objectives, limits, &self.region, memory)
    }

    fn assemble(
        &self,
        objectives: Vec<Model>,
        limits: Vec<Limit>,
        region: &Region,
        memory: &mut Memory,
    ) -> Result<Beliefs> {
        let stated = &self.setup.objectives;
        let aimed = objectives.into_iter().enumerate().map(|(index, model)| {
            match stated.get(index).and_then(|objective| objective.value) {
                Some(target) => model.near(target),
                None => Ok(model),
            }
        });
        let objectives = aimed.collect::<Result<_>>()?;
        let reference = |each: &Objective| each.reference.map(|it| each.with_merit(each.merit(it)));
        let references = stated.iter().map(reference).collect();
        let beliefs = Beliefs::new(objectives, limits, region)?.with_references(references);
        let Some(success) = self.success(memory)? else { return Ok(beliefs) };
        beliefs.with_success(success)
    }

    /// A limit for each constraint of which something is known. One on an objective shares its model.
    ///
    /// # Errors
    /// If a model cannot be fitted.
    pub fn limits(&self, objectives: &[Model], memory: &mut Memory) -> Result<Vec<Limit>> {
        self.limits_in(&self.everything(), objectives, memory)
    }

    pub(crate) fn limits_in(
        &self,
        scope: &Scope,
        objectives: &[Model],
        memory: &mut Memory,
    ) -> Result<Vec<Limit>> {
        let (mut limits, surrogate) = (Vec::new(), self.setup.surrogate_for(Purpose::Prediction));
        for constraint in self.setup.measured_constraints() {
            let Constraint { name, min, max, .. } = constraint;
            let shared = self.setup.objectives.iter().position(|objective| objective.name == *name);
            let shared = shared.and_then(|index| objectives.get(index)).cloned().map(Ok);
            match shared.unwrap_or_else(|| self.model_in(scope, name, &surrogate, memory)) {
                Err(Error::NoResults) => {}
                // Readings that are all on the bound show no border, and would halve every score.
                Ok(model) if self.is_always_on_bound(constraint, scope) => drop(model),
                model => limits.push(Limit { model: model?, min: *min, max: *max }),
            }
        }
        Ok(limits)
    }

    fn is_always_on_bound(&self, constraint: &Constraint, scope: &Scope) -> bool {
        self.data_in(&constraint.name, scope.rows.iter().copied()).is_ok_and(|data| {
            data.values()
                .iter()
                .all(|&value| [constraint.min, constraint.max].contains(&Some(value)))
        })
    }

    /// The rows from which success is modelled.
    fn recent(&self) -> std::ops::Range<usize> {
        let count = self.history.ids.len();
        count.saturating_sub(RECENT_TRIALS.min(self.affordable()))..count
    }

    /// The chance of success, once a trial has failed.
    pub(crate) fn success(&self, memory: &mut Memory) -> Result<Option<Success>> {
        let failed = &self.history.failed[self.recent()];
        if !failed.contains(&true) {
            return Ok(None);
        }
        let labels: Array1<f64> =
            failed.iter().map(|&failed| if failed { -1.0 } else { 1.0 }).collect();
        let x = self.history.x.slice(ndarray::s![self.recent(), ..]).to_owned();
        let data = Data::from_coordinates(&self.setup.space, x, labels)?;
        let model =
            self.fit(SUCCESS, &self.setup.surrogate_for(Purpose::Success), &data, memory)?;
        Ok(Some(Success(model)))
    }
}

/// A constraint that reads exactly as its one bound wherever it holds says only that it does.
fn purpose_of(constraint: &Constraint, data: &Data) -> Purpose {
    let held: Vec<f64> =
        data.values().iter().copied().filter(|&value| constraint.holds(value)).collect();
    match constraint.min.xor(constraint.max) {
        Some(bound) if held.len() > 1 && held.iter().all(|&value| value == bound) => {
            Purpose::Violation(bound)
        }
        _ => Purpose::Constraint(constraint.bound()),
    }
}
