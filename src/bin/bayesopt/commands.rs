//! The commands that make one change to a study, or answer one question about it.

use std::io::{Read, Write, stdin, stdout};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use bayesopt::operation::{Campaign, Entry};
use bayesopt::sheet::{self, Rules, Sheet};
use bayesopt::store::Store;
use bayesopt::table::Table;
use bayesopt::{Ask, Optimizer, Space, Status, Value};

use crate::console::say;

pub fn ask(study: &Path, count: usize, context: &[String]) -> Result<()> {
    let mut store = Store::new(study);
    let trials = store.update(|Campaign { optimizer, .. }| {
        let held = context.iter().map(|text| {
            let (name, value) = assignment(text)?;
            Ok((name, setting(optimizer.space(), name, value)?))
        });
        let held: bayesopt::Point = held.collect::<Result<_>>()?;
        anyhow::Ok(optimizer.ask_with(&Ask::count(count).context(held).by_hand())?)
    })?;
    if trials.len() < count {
        say(format!(
            "only {} of {count}: the other points are tried, pending or too near",
            trials.len()
        ));
    }
    print(&sheet::batch(&store.read()?.optimizer, &Vec::from_iter(&trials)))
}

pub fn pending(study: &Path) -> Result<()> {
    let optimizer = &Store::new(study).read()?.optimizer;
    print(&sheet::batch(optimizer, &Vec::from_iter(optimizer.pending())))
}

#[derive(Clone, Copy, clap::Args)]
pub struct TellOptions {
    /// Let a row replace the result that its trial already has
    #[arg(long, conflicts_with = "past")]
    amend: bool,
    /// Ignore the id column, as for the export of another study
    #[arg(long)]
    past: bool,
}

pub fn tell(study: &Path, sheet: &Path, TellOptions { amend, past }: TellOptions) -> Result<()> {
    let rules = Rules { amend, past };
    let table = read_table(sheet)?;
    let summary = Store::new(study).update(|campaign| sheet::tell(campaign, &table, rules))?;
    say(summary);
    Ok(())
}

pub fn amend(study: &Path, id: u64, changes: &[String]) -> Result<()> {
    Store::new(study).update(|campaign| {
        let entry = amended(&campaign.optimizer, id, changes)?;
        Ok(campaign.record(&entry)?)
    })
}

/// A trial's result, with whatever `changes` do not mention left as it is.
fn amended(optimizer: &Optimizer, id: u64, changes: &[String]) -> Result<Entry> {
    let (trial, outcomes) = (optimizer.trial(id)?, optimizer.setup().outcomes());
    let mut entry = Entry { id: Some(id), ..Entry::default() };
    if trial.status() != Status::Pending && trial.status() != Status::Cancelled {
        entry.values.extend(outcomes.iter().map(|&name| (name.into(), trial.value(name))));
    }
    let sd = entry.sd.insert(trial.deviations().clone());
    sd.retain(|name, _| outcomes.contains(&name.as_str()));
    for change in changes {
        let (name, text) = assignment(change)?;
        let is_its_sd = |outcome: &&&str| sheet::sd_field(outcome, optimizer) == name;
        if outcomes.contains(&name) {
            let value = (text != "failed").then(|| number(name, text)).transpose()?;
            entry.values.insert(name.into(), value);
        } else if let Some(&outcome) = outcomes.iter().find(is_its_sd) {
            sd.insert(outcome.into(), number(name, text)?);
        } else {
            ensure!(
                optimizer.space().index_of(name).is_ok(),
                "`{name}` is neither a parameter nor an outcome ({})",
                outcomes.join(", ")
            );
            entry.params = Some(
                entry
                    .params
                    .unwrap_or_default()
                    .with(name, setting(optimizer.space(), name, text)?),
            );
        }
    }
    Ok(entry)
}

pub fn retract(study: &Path, ids: &[u64]) -> Result<()> {
    Store::new(study).update(|campaign| Ok(ids.iter().try_for_each(|&id| campaign.withdraw(id))?))
}

pub fn best(study: &Path, of_the_model: bool) -> Result<()> {
    let optimizer = &Store::new(study).read()?.optimizer;
    if of_the_model {
        print(&sheet::predictions(optimizer, &[optimizer.recommend()?])?)
    } else {
        ensure!(optimizer.best().is_some(), "no result is within the bounds and constraints yet");
        print_best(optimizer)
    }
}

/// Prints the best result or, with several objectives, the Pareto front.
pub fn print_best(optimizer: &Optimizer) -> Result<()> {
    let is_single = optimizer.setup().objectives().len() == 1;
    let best = if is_single { Vec::from_iter(optimizer.best()) } else { optimizer.pareto() };
    print(&sheet::results(optimizer, &best))
}

pub fn predict(study: &Path, points: &Path) -> Result<()> {
    let optimizer = &Store::new(study).read()?.optimizer;
    print(&sheet::predictions(optimizer, &sheet::points(&read_table(points)?, optimizer)?)?)
}

pub fn export(study: &Path) -> Result<()> {
    let optimizer = &Store::new(study).read()?.optimizer;
    print(&sheet::results(optimizer, &Vec::from_iter(optimizer.trials())))
}

fn print(sheet: &Sheet) -> Result<()> {
    stdout().write_all(&sheet.to_csv()?)?;
    Ok(stdout().flush()?)
}

/// Reads a file, which may be a pipe, or standard input for `-`.
fn read_table(path: &Path) -> Result<Table> {
    let (mut name, mut bytes) = (path.display().to_string(), Vec::new());
    if name == "-" {
        name = "standard input".into();
        stdin().read_to_end(&mut bytes)?;
    } else {
        bytes = std::fs::read(path).with_context(|| name.clone())?;
    }
    Ok(Table::from_bytes(&name, bytes)?)
}

fn assignment(text: &str) -> Result<(&str, &str)> {
    text.split_once('=').with_context(|| format!("`{text}` is not of the form NAME=VALUE"))
}

fn number(name: &str, text: &str) -> Result<f64> {
    text.parse().ok().with_context(|| format!("`{name}`: `{text}` is not a number"))
}

fn setting(space: &Space, name: &str, text: &str) -> Result<Value> {
    let levels = space.axes()[space.index_of(name)?].parameter().levels().unwrap_or_default();
    let level = levels.iter().find(|level| level.to_string() == text).cloned();
    Ok(level.unwrap_or_else(|| text.parse().map_or_else(|_| text.into(), Value::Real)))
}
