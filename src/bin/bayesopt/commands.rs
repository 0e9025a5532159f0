//! The commands that make one change to a study, or answer one question about it.

use std::io::{Read, Write, stdin, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bayesopt::Ask;
use bayesopt::operation::Campaign;
use bayesopt::sheet::{self, Rules, Sheet};
use bayesopt::store::Store;
use bayesopt::table::{DecimalMark, Table};

use crate::console::say;

/// Where a sheet is written.
#[derive(clap::Args)]
pub struct Output {
    /// Write to this new .xlsx or .csv file, in place of standard output
    #[arg(long, short, value_name = "FILE", value_parser = new_sheet)]
    output: Option<PathBuf>,
}

/// A file that is already there may be a sheet that someone has filled in.
fn new_sheet(text: &str) -> Result<PathBuf> {
    let path = PathBuf::from(text);
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    ensure!(extension == "xlsx" || extension == "csv", "it must end in .xlsx or .csv");
    ensure!(!path.exists(), "it already exists; delete it, or choose another name");
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    ensure!(folder.is_none_or(Path::is_dir), "its folder does not exist");
    Ok(path)
}

impl Output {
    pub fn write(&self, sheet: &Sheet) -> Result<()> {
        self.output.as_ref().map_or_else(|| print(sheet), |path| Ok(sheet.save(path)?))
    }
}

/// A sheet to read.
#[derive(clap::Args)]
pub struct Input {
    /// The CSV, .xlsx or .ods file, or - for standard input
    sheet: PathBuf,
    /// The worksheet, if several have the study's columns
    #[arg(long, value_name = "NAME")]
    worksheet: Option<String>,
    /// The decimal mark, if numbers such as 1,250 leave it open
    #[arg(long, value_name = "MARK", value_parser = ["point", "comma"])]
    decimal: Option<String>,
}

impl Input {
    pub fn read(&self) -> Result<Table> {
        let mut table = if self.sheet == Path::new("-") {
            let mut bytes = Vec::new();
            stdin().read_to_end(&mut bytes)?;
            Table::from_bytes("standard input", bytes)?
        } else {
            Table::read(&self.sheet)?
        };
        if let Some(name) = &self.worksheet {
            table = table.worksheet(name)?;
        }
        Ok(match self.decimal.as_deref() {
            Some("point") => table.with_decimal_mark(DecimalMark::Point),
            Some(_) => table.with_decimal_mark(DecimalMark::Comma),
            None => table,
        })
    }
}

pub fn ask(study: &Path, count: usize, context: &[String], output: &Output) -> Result<()> {
    let mut store = Store::new(study);
    let trials = store.update(|Campaign { optimizer, .. }| {
        let held = context.iter().map(|text| {
            let (name, value) = assignment(text)?;
            Ok((name, sheet::setting(optimizer.space(), name, value)?))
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
    output.write(&sheet::batch(&store.read()?.optimizer, &Vec::from_iter(&trials)))
}

pub fn pending(study: &Path, output: &Output) -> Result<()> {
    let optimizer = &Store::new(study).read()?.optimizer;
    output.write(&sheet::batch(optimizer, &Vec::from_iter(optimizer.pending())))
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

pub fn tell(study: &Path, input: &Input, TellOptions { amend, past }: TellOptions) -> Result<()> {
    let rules = Rules { amend, past };
    let table = input.read()?;
    let summary = Store::new(study).update(|campaign| sheet::tell(campaign, &table, rules))?;
    say(summary);
    Ok(())
}

pub fn amend(study: &Path, id: u64, changes: &[String]) -> Result<()> {
    let changes = changes.iter().map(|text| assignment(text)).collect::<Result<Vec<_>>>()?;
    Store::new(study).update(|campaign| {
        let entry = sheet::amendment(&campaign.optimizer, id, &changes)?;
        Ok(campaign.record(&entry)?)
    })
}

pub fn retract(study: &Path, ids: &[u64]) -> Result<()> {
    Store::new(study).update(|campaign| Ok(ids.iter().try_for_each(|&id| campaign.withdraw(id))?))
}

pub fn best(study: &Path, of_the_model: bool) -> Result<()> {
    let campaign = Store::new(study).read()?;
    let optimizer = &campaign.optimizer;
    if of_the_model {
        print(&sheet::predictions(optimizer, &[optimizer.recommend()?])?)
    } else {
        ensure!(optimizer.best().is_some(), "no result is within the bounds and constraints yet");
        print_best(&campaign)
    }
}

/// Prints the best result or, with several objectives, the Pareto front.
pub fn print_best(campaign: &bayesopt::operation::Campaign) -> Result<()> {
    let optimizer = &campaign.optimizer;
    let is_single = optimizer.setup().objectives().len() == 1;
    let best = if is_single { Vec::from_iter(optimizer.best()) } else { optimizer.pareto() };
    // A model that cannot be fitted is no reason to withhold the result.
    if is_single && let Some(warning) = campaign.best().ok().and_then(|best| best.warning) {
        eprintln!("warning: {warning}");
    }
    print(&sheet::results(optimizer, &best))
}

pub fn predict(study: &Path, input: &Input, output: &Output) -> Result<()> {
    let optimizer = &Store::new(study).read()?.optimizer;
    output.write(&sheet::predict(optimizer, &input.read()?)?)
}

pub fn export(study: &Path, output: &Output) -> Result<()> {
    let optimizer = &Store::new(study).read()?.optimizer;
    output.write(&sheet::results(optimizer, &Vec::from_iter(optimizer.trials())))
}

fn print(sheet: &Sheet) -> Result<()> {
    stdout().write_all(&sheet.to_csv()?)?;
    Ok(stdout().flush()?)
}

fn assignment(text: &str) -> Result<(&str, &str)> {
    text.split_once('=').with_context(|| format!("`{text}` is not of the form NAME=VALUE"))
}
