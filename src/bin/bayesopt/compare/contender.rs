//! The settings that are compared.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bayesopt::operation::Campaign;
use bayesopt::store::{Store, to_toml};
use bayesopt::{Study, limits};
use serde_json::{Map, Value, json};

/// The most settings in one comparison.
const MOST: usize = 100;

pub struct Contender {
    pub name: String,
    /// Its study, with no trials.
    pub blank: Campaign,
}

impl Contender {
    fn new(name: String, study: Value) -> Result<Self> {
        let build = || anyhow::Ok(Campaign::new(serde_json::from_value(study)?)?);
        Ok(Self { blank: build().with_context(|| name.clone())?, name })
    }

    /// Its study for one play. The plays take the seeds from the study's own on.
    pub fn seeded(&self, play: u64) -> Study {
        let mut study = self.blank.study.clone();
        study.seed = study.seed.wrapping_add(play);
        study
    }

    /// A folder for its files, which differs if its settings or `command` do.
    pub fn folder(&self, parent: &Path, command: &[String]) -> Result<PathBuf> {
        let key = serde_json::to_vec(&(to_toml(&self.blank.study)?, command))?;
        let folder = parent.join(format!("{:08x}", crc32fast::hash(&key)));
        std::fs::create_dir_all(&folder).with_context(|| folder.display().to_string())?;
        Ok(folder)
    }
}

/// Each study with each combination of the `sweeps`, and then random search.
pub fn all(studies: &[PathBuf], sweeps: &[String]) -> Result<Vec<Contender>> {
    let mut variants = Vec::new();
    for path in studies {
        let is_named = studies.len() > 1 || sweeps.is_empty();
        let words = Vec::from_iter(is_named.then(|| path.display().to_string()));
        variants.push((words, serde_json::to_value(&Store::new(path).read()?.study)?));
    }
    let random = random_search(variants[0].1.clone());
    for sweep in sweeps {
        let (setting, values) = parse(sweep)?;
        ensure!(variants.len() * values.len() <= MOST, "at most {MOST} settings can be compared");
        let vary = |(words, study): &(Vec<String>, Value), value: &Value| {
            let shown = value.as_str().map_or_else(|| value.to_string(), String::from);
            let (mut words, mut study) = (words.clone(), study.clone());
            words.push(format!("{setting}={shown}"));
            *place(&mut study, setting)? = value.clone();
            Ok((words, study))
        };
        let pairs = variants.iter().flat_map(|it| values.iter().map(move |value| vary(it, value)));
        variants = pairs.collect::<Result<_>>()?;
    }
    let named = variants.into_iter().map(|(words, study)| (words.join(" "), study));
    let all = named.chain([("random".into(), random)]).map(|(name, it)| Contender::new(name, it));
    let all: Vec<_> = all.collect::<Result<_>>()?;
    let goals = |it: &Contender| {
        Vec::from_iter(
            it.blank.study.objectives.iter().map(|it| (it.name.clone(), it.goal, it.value)),
        )
    };
    for other in &all {
        let names = format!("{} and {}", all[0].name, other.name);
        ensure!(goals(other) == goals(&all[0]), "{names} have different objectives");
    }
    Ok(all)
}

/// The same problem, with an initial design that never ends.
fn random_search(mut study: Value) -> Value {
    if let Some(fields) = study.as_object_mut() {
        let parts = ["strategy", "acquisition", "kernel", "mean", "surrogate", "batch"];
        fields.retain(|name, _| !parts.contains(&name.as_str()));
        fields.insert("initial_design".into(), json!({"kind": "uniform", "size": limits::TRIALS}));
    }
    study
}

/// The setting and the values of `setting=a,b`. They are TOML, but words need no quotes.
fn parse(sweep: &str) -> Result<(&str, Vec<Value>)> {
    let (setting, list) = sweep.split_once('=').context("--vary takes SETTING=A,B")?;
    let toml = |text: &str| {
        toml_edit::de::from_str::<Map<String, Value>>(&format!("it = {text}")).ok()?.remove("it")
    };
    let values = match toml(&format!("[{list}]")) {
        Some(Value::Array(values)) => values,
        _ => list.split(',').map(|word| toml(word).unwrap_or(word.trim().into())).collect(),
    };
    ensure!(!values.is_empty(), "--vary {sweep} has no values");
    Ok((setting.trim(), values))
}

/// The place of a setting such as `acquisition.beta`.
fn place<'a>(study: &'a mut Value, setting: &str) -> Result<&'a mut Value> {
    setting.split('.').try_fold(study, |within, name| {
        match within {
            Value::Null => *within = json!({}),
            // A part may be given by its name alone.
            Value::String(kind) => *within = json!({"kind": kind}),
            _ => {}
        }
        let fields = within.as_object_mut();
        let fields = fields.with_context(|| format!("`{setting}` is not a setting"))?;
        Ok(fields.entry(name).or_insert(Value::Null))
    })
}
