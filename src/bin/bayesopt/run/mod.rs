//! `bayesopt run`: optimises any program.
//!
//! The run chooses trials and records results. Each trial's program is watched by a process of its
//! own, a [`keeper`], so a run that dies wastes no work: the next one collects the results.

mod claim;
pub mod control;
mod crew;
mod curve;
pub mod keeper;
mod program;
mod progress;
mod runner;
mod streak;
mod template;
mod verdict;
mod watch;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use bayesopt::limits::TRIALS;
use bayesopt::operation::Campaign;
use bayesopt::store::Store;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::console::say;
use template::Template;

/// What a shell reports for a program that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

#[derive(clap::Args)]
#[command(mut_arg("command", |command| command.required(true)))]
pub struct Options {
    /// The study file
    study: PathBuf,
    /// Go on until the study has this many finished trials, failures and earlier runs included. A
    /// study with a `cost_budget` needs none
    #[arg(long, short = 'n', value_name = "COUNT")]
    trials: Option<usize>,
    #[command(flatten)]
    launch: Launch,
}

/// A program, and how to run it.
#[derive(Clone, clap::Args)]
pub struct Launch {
    /// How many trials to run at once
    #[arg(long, short, default_value = "1", value_name = "COUNT")]
    pub workers: NonZeroUsize,
    /// End a trial after this long, and count it as failed
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Stop when this many trials in a row give no result, and those still running give none
    #[arg(long, default_value = "10", value_name = "COUNT")]
    max_failures: NonZeroUsize,
    /// Exit codes that mean a lost worker, not a bad point: the trial is cancelled instead of
    /// failed. Death by signal N counts as 128 + N
    #[arg(long, value_name = "CODES", value_delimiter = ',')]
    lost: Vec<i32>,
    /// The program and its arguments. {NAME} is a parameter's value, {input} a file with one value
    /// a line, {output} a file for the result, {dir} the trial's folder and {id} its number.
    /// In a pool, {row} and {label} are its row's
    #[arg(last = true)]
    pub command: Vec<String>,
}

fn seconds(text: &str) -> Result<Duration> {
    let time = Duration::try_from_secs_f64(text.parse()?)?;
    anyhow::ensure!(!time.is_zero(), "it must be above 0");
    Ok(time)
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let stop = catch_signals()?;
    match drive(&options.study, options.trials, &options.launch, &stop)? {
        Some(campaign) => crate::commands::print_best(&campaign)?,
        None => return Ok(interrupted()),
    }
    Ok(ExitCode::SUCCESS)
}

/// Runs trials until the study has `trials` finished ones or has spent its budget, and returns it. Any
/// thread may call this.
///
/// Setting `stop` ends the programs, whose trials then wait for the next run, and gives `None`.
/// [`control::set_paused`] holds back new trials.
pub fn drive(
    study: &Path,
    trials: Option<usize>,
    launch: &Launch,
    stop: &AtomicBool,
) -> Result<Option<Arc<Campaign>>> {
    anyhow::ensure!(trials <= Some(TRIALS), "a study holds at most {TRIALS} trials");
    anyhow::ensure!(!launch.command.is_empty(), "there is no program to run: give it after `--`");
    let mut store = Store::new(study).keeping_good_settings();
    anyhow::ensure!(
        trials.is_some() || store.read()?.study.cost_budget.is_some(),
        "the run needs an end: give --trials, or a `cost_budget` in the study"
    );
    for name in Template::new(&launch.command, store.read()?.optimizer.space()).unused()? {
        say(format!(
            "warning: the command is never given `{name}`: add {{{name}}} or {{input}} to it"
        ));
    }
    // The first update gives the study its identity.
    store.update(|_| anyhow::Ok(()))?;
    let (files, identity) = (store.files().clone(), store.identity().unwrap_or("").to_owned());
    let _live = store.update(|campaign| {
        claim::sweep(&files, &identity, &campaign.optimizer)?;
        control::announce(&files)
    })?;
    runner::run(&mut store, &identity, trials, launch, stop)?;
    store.checkpoint()?;
    Ok((!stop.load(Ordering::Relaxed)).then_some(store.read()?))
}

/// The first signal sets the flag, and a second ends the process at once.
pub fn catch_signals() -> Result<Arc<AtomicBool>> {
    let caught = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_shutdown(signal, INTERRUPTED.into(), caught.clone())?;
        flag::register(signal, caught.clone())?;
    }
    Ok(caught)
}

/// How a command ends after a signal.
pub fn interrupted() -> ExitCode {
    say("interrupted: the same command continues from here");
    INTERRUPTED.into()
}
