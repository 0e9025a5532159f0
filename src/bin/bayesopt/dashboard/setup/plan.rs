//! The study that a form describes. Nothing is written here.

use std::path::PathBuf;
use std::sync::Arc;

use bayesopt::store::Files;
use bayesopt::study::{PoolChoice, RelatedChoice};
use bayesopt::table::{parse_list, parse_number};
use bayesopt::{
    Cardinality, Descriptors, Diversity, Domain, LinearConstraint, Parameter, Space, Status, Study,
    Trial,
};
use serde_json::{from_value, json};

use super::{CARDINALITY, Form, RELATED, Row, STUDY, SUM, file, quantity};
use crate::dashboard::mistake::{Mistake, Result};
use crate::dashboard::uploads::{Upload, Uploads};

/// An upload that is to lie beside the study file.
pub struct Attachment {
    pub path: PathBuf,
    pub upload: Arc<Upload>,
    /// The key of its row.
    pub row: String,
}

pub struct Plan<'a> {
    form: &'a Form,
    files: &'a Files,
    uploads: &'a Uploads,
    pub study: Study,
    pub attached: Vec<Attachment>,
    mistakes: Vec<Mistake>,
}

impl<'a> Plan<'a> {
    pub fn new(
        form: &'a Form,
        files: &'a Files,
        uploads: &'a Uploads,
    ) -> Result<Self, Vec<Mistake>> {
        let old = &form.old;
        let mut plan = Self {
            form,
            files,
            uploads,
            study: old.clone(),
            attached: Vec::new(),
            mistakes: Vec::new(),
        };
        plan.each(form.rows_of(STUDY), Self::general);
        plan.check_names();
        if !form.is_from_pool() {
            plan.study.parameters = plan.each(form.in_role("input"), Self::parameter);
        }
        plan.choose_pool();
        let (objectives, constraints): (Vec<_>, Vec<_>) =
            plan.each(form.in_role("outcome"), Self::outcome).into_iter().unzip();
        plan.study.objectives = objectives.concat();
        plan.study.constraints = constraints.concat();
        plan.study.linear_constraints = plan.each(form.rows_of(SUM), |_, row| {
            saved(row, &old.linear_constraints).map_or_else(|| sum(row), Ok)
        });
        plan.study.cardinality = plan.each(form.rows_of(CARDINALITY), |_, row| {
            saved(row, &old.cardinality).map_or_else(|| cardinality(row), Ok)
        });
        plan.study.related = plan.each(form.rows_of(RELATED), |plan, row| {
            saved(row, &old.related).map_or_else(|| plan.related(row), Ok)
        });
        if plan.mistakes.is_empty() {
            let whole = plan.require_whole().and_then(|()| file::rewritten(form, &plan.study));
            plan.mistakes.extend(whole.err());
        }
        if plan.mistakes.is_empty() { Ok(plan) } else { Err(plan.mistakes) }
    }

    /// Reads each row, and notes its fault.
    fn each<T>(
        &mut self,
        rows: impl Iterator<Item = &'a Row>,
        read: impl Fn(&mut Self, &Row) -> Result<T>,
    ) -> Vec<T> {
        let read =
            |row: &Row| read(self, row).map_err(|it| self.mistakes.push(it.in_row(&row.key))).ok();
        rows.filter_map(read).collect()
    }

    fn check_names(&mut self) {
        let named = self.form.in_role("input").chain(self.form.in_role("outcome"));
        let was_called = |row: &Row, name: &str| row.was.as_ref().is_some_and(|it| it.0 == name);
        for (at, row) in named.clone().enumerate() {
            let is_new = !was_called(row, row.name());
            let fault = if row.name().is_empty() {
                "give it a name"
            } else if named.clone().take(at).any(|other| other.name() == row.name()) {
                "another row has this name"
            } else if is_new && self.form.rows.iter().any(|other| was_called(other, row.name())) {
                // The trials have the other row's values under it.
                "another row has this name in the saved study"
            } else {
                continue;
            };
            self.mistakes.push(Mistake::new(fault).in_row(&row.key).at("name"));
        }
    }

    fn require_whole(&self) -> Result<()> {
        if self.form.in_role("input").next().is_none() {
            Err(Mistake::new("the study needs an input: something that you set"))
        } else if self.study.objectives.is_empty() {
            Err(Mistake::new(
                "the study needs an outcome to maximise, to minimise or to bring to a target",
            ))
        } else {
            Ok(())
        }
    }

    fn general(&mut self, Row { fields, edited, .. }: &Row) -> Result<()> {
        let study = &mut self.study;
        if edited.has("rules") {
            let lines = fields.raw("rules").lines().map(str::trim);
            study.rules = lines.filter(|line| !line.is_empty()).map(String::from).collect();
        }
        if edited.has("batch") || edited.has("min_distance") {
            let kind = from_value(json!(fields.filled("batch").unwrap_or("conditioned")))?;
            let batch =
                Diversity { kind, min_distance: fields.number("min_distance")?.unwrap_or(0.0) };
            study.batch = (batch != Diversity::default()).then_some(batch);
        }
        study.cost_budget = fields.number("cost_budget")?;
        study.weigh_costs = fields.is_on("weigh_costs");
        study.replicates = fields.is_on("replicates");
        study.early_stopping = match fields.filled("steps") {
            Some(_) => Some(from_value(json!({"steps": fields.whole::<u32>("steps")?}))?),
            None => None,
        };
        study.fidelity = match fields.filled("fidelity") {
            Some(name) => Some(from_value(
                json!({"parameter": name, "target": fields.required("fidelity_target")?}),
            )?),
            None => None,
        };
        Ok(())
    }

    fn parameter(&mut self, row: &Row) -> Result<Parameter> {
        let was = row.was.as_ref().map(|(name, _)| name);
        let old = self.form.old.parameters.iter().find(|it| Some(&it.name) == was);
        if let Some(old) = old.filter(|_| !row.is_edited()) {
            return Ok(old.clone());
        }
        let mut parameter = quantity::parameter(row, old)?;
        if row.fields.text("type") == "categorical"
            && let Some(path) = self.attach(row, "descriptors")?
        {
            parameter.descriptors = Some(Descriptors::File(path));
        }
        // Judged alone, a range or a list has its fault shown as it is typed.
        let field = if parameter.levels().is_some() { "levels" } else { "high" };
        let alone = Space::new(vec![Parameter::new("it", parameter.domain.clone())]);
        if let Err(bayesopt::Error::Parameter { reason, .. }) = alone {
            return Err(Mistake::new(&reason).at(if reason.contains("its step") {
                "step"
            } else {
                field
            }));
        }
        old.iter().try_for_each(|old| self.keep_used_levels(row, old, &mut parameter))?;
        Ok(parameter)
    }

    /// A level that trials have used cannot go, but a rule can keep it from being suggested.
    fn keep_used_levels(&mut self, row: &Row, old: &Parameter, new: &mut Parameter) -> Result<()> {
        let values = match &mut new.domain {
            Domain::Ordinal { values } if values.iter().all(|it| it.as_number().is_some()) => {
                return Ok(());
            }
            Domain::Ordinal { values } | Domain::Categorical { values } => values,
            _ => return Ok(()),
        };
        let trials = self.form.campaign.iter().flat_map(|it| it.optimizer.trials());
        let counts = |it: &&Trial| it.is_finished() || it.status() == Status::Pending;
        for (at, level) in old.levels().unwrap_or_default().iter().enumerate() {
            let used = || {
                trials
                    .clone()
                    .filter(counts)
                    .find(|it| it.point().get(&old.name).ok() == Some(level))
            };
            let Some(trial) = (!values.contains(level)).then(used).flatten() else { continue };
            if !row.fields.is_on("retire") {
                return Err(Mistake::new(format!(
                    "trial {} used `{level}`, so that level has to stay",
                    trial.id()
                ))
                .at("levels")
                .choice("Keep it, with a rule that it is never suggested", [("retire", "yes")]));
            }
            values.insert(at.min(values.len()), level.clone());
            let mark =
                level.as_text().map_or("", |text| if text.contains('"') { "'" } else { "\"" });
            self.study.rules.push(format!("`{}` != {mark}{level}{mark}", new.name));
        }
        Ok(())
    }

    fn outcome(
        &mut self,
        row: &Row,
    ) -> Result<(Vec<bayesopt::Objective>, Vec<bayesopt::Constraint>)> {
        if row.is_edited() || row.was.is_none() {
            let (objective, constraint) = quantity::outcome(row)?;
            return Ok((Vec::from_iter(objective), Vec::from_iter(constraint)));
        }
        let Study { objectives, constraints, .. } = &self.form.old;
        Ok((
            objectives.iter().filter(|it| it.name == row.name()).cloned().collect(),
            constraints.iter().filter(|it| it.name == row.name()).cloned().collect(),
        ))
    }

    fn related(&mut self, row: &Row) -> Result<RelatedChoice> {
        let mut related = RelatedChoice::default();
        let path = self.attach(row, "earlier")?;
        related.path = Some(path.ok_or_else(|| Mistake::new("choose a file").at("file"))?);
        Ok(related)
    }

    fn choose_pool(&mut self) {
        let form = self.form;
        let is_changed = form.rows_of(super::QUANTITY).any(|row| {
            let was_input = row.was.as_ref().is_some_and(|(_, role)| role == "input");
            row.is_edited() && (was_input || row.role() == "input")
        });
        if form.pool.is_some() {
            self.study.pool = Some(PoolChoice::new(self.free_name("pool", "csv")));
        } else if !is_changed {
            return;
        }
        let Some(pool) = &mut self.study.pool else { return };
        let inputs = form.in_role("input");
        let is_input = |name: &String| inputs.clone().any(|row| row.name() == name);
        if let Some(sheet) = &form.pool {
            let label = form.in_role("label").find(|row| row.in_pool.is_some());
            pool.label = label.map(|row| row.name().into());
            pool.decimal = Some(bayesopt::table::DecimalMark::Point);
            let name = |heading: &String| {
                let row = form.rows.iter().find(|row| row.in_pool.as_ref() == Some(heading));
                row.map_or(heading.clone(), |row| row.name().into())
            };
            pool.ignore = sheet.table.columns().iter().map(name).collect();
        } else {
            let were = form.rows.iter().filter_map(|row| row.was.clone());
            pool.ignore.extend(were.filter(|(_, role)| role == "input").map(|(name, _)| name));
        }
        pool.ignore.retain(|name| {
            form.is_from_pool() && !is_input(name) && pool.label.as_ref() != Some(name)
        });
        let is_code = |row: &&Row| form.is_from_pool() && row.fields.text("type") == "categorical";
        pool.categorical = inputs.clone().filter(is_code).map(|row| row.name().into()).collect();
    }

    /// The name under which a row's upload will be kept, if it has one.
    fn attach(&mut self, row: &Row, purpose: &str) -> Result<Option<PathBuf>> {
        let Some(upload) = self.uploads.named_in(&row.fields, "file")? else { return Ok(None) };
        let name = upload.name.to_lowercase();
        let extension = ["json", "xlsx", "ods"].into_iter().find(|it| name.ends_with(it));
        let path = self.free_name(purpose, extension.unwrap_or("csv"));
        self.attached.push(Attachment { path: path.clone(), upload, row: row.key.clone() });
        Ok(Some(path))
    }

    /// A name such as `study.pool.csv` that no file beside the study has.
    fn free_name(&self, purpose: &str, extension: &str) -> PathBuf {
        let study = PathBuf::from(self.files.study().file_name().unwrap_or_default());
        let mut names = (1..).map(|number: u32| {
            let number = if number == 1 { String::new() } else { number.to_string() };
            study.with_extension(format!("{purpose}{number}.{extension}"))
        });
        let is_free = |name: &PathBuf| {
            !self.files.folder().join(name).exists()
                && self.attached.iter().all(|it| it.path != *name)
        };
        names.find(is_free).unwrap_or_default()
    }
}

/// What the study already has for a numbered row, unless that was edited.
fn saved<T: Clone>(row: &Row, all: &[T]) -> Option<T> {
    let at: usize = row.key.split_once(":=")?.1.parse().ok()?;
    all.get(at).filter(|_| !row.is_edited()).cloned()
}

fn terms(row: &Row) -> Result<Vec<&str>> {
    let terms = parse_list(row.fields.raw("terms"));
    if terms.is_empty() {
        Err(Mistake::new("list the inputs, such as `a, b, c`").at("terms"))
    } else {
        Ok(terms)
    }
}

fn sum(row: &Row) -> Result<LinearConstraint> {
    let weighted = terms(row)?.into_iter().map(|term| {
        let parts = term
            .split_once('*')
            .and_then(|(weight, name)| Some((name.trim(), parse_number(weight).ok()?)));
        parts.unwrap_or((term, 1.0))
    });
    let mut sum = LinearConstraint::weighted(weighted);
    (sum.min, sum.max) = (row.fields.number("min")?, row.fields.number("max")?);
    sum.min
        .or(sum.max)
        .ok_or_else(|| Mistake::new("give a lower limit, an upper one or both").at("min"))?;
    Ok(sum)
}

fn cardinality(row: &Row) -> Result<Cardinality> {
    let mut limit = Cardinality::at_most(row.fields.whole("max")?, terms(row)?);
    limit.least = row.fields.number("least")?;
    Ok(limit)
}
