//! `bayesopt run`: optimises any program.

mod claim;
pub mod control;
mod job;
mod progress;
mod runner;
mod template;
mod verdict;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::Result;
use bayesopt::limits::TRIALS;
use bayesopt::store::Store;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::console::say;
use job::Job;
use runner::Runner;
use template::Template;

/// What a shell reports for a program that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

#[derive(clap::Args)]
pub struct Options {
    /// The study file
    study: PathBuf,
    /// Go on until the study has this many finished trials, failures and earlier runs included
    #[arg(long, short = 'n', value_name = "COUNT")]
    trials: usize,
    /// How many trials to run at once
    #[arg(long, short, default_value = "1", value_name = "COUNT")]
    workers: NonZeroUsize,
    /// End a trial after this long, and count it as failed
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Stop when this many trials in a row give no result
    #[arg(long, default_value = "10", value_name = "COUNT")]
    max_failures: NonZeroUsize,
    /// Exit codes that mean a lost worker, not a bad point: the trial is cancelled instead of failed
    #[arg(long, value_name = "CODES", value_delimiter = ',')]
    lost: Vec<i32>,
    /// The program and its arguments. {NAME} is a parameter's value, {input} a file with one value
    /// a line, {output} a file for the result, {dir} the trial's folder and {id} its number
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

fn seconds(text: &str) -> Result<Duration> {
    let time = Duration::try_from_secs_f64(text.parse()?)?;
    anyhow::ensure!(!time.is_zero(), "it must be above 0");
    Ok(time)
}

pub fn run(options: &Options) -> Result<ExitCode> {
    anyhow::ensure!(options.trials <= TRIALS, "a study holds at most {TRIALS} trials");
    let mut store = Store::new(&options.study);
    let template = Template(options.command.clone());
    for name in template.unused(store.read()?.optimizer.space())? {
        say(format!(
            "warning: the command is never given `{name}`: add {{{name}}} or {{input}} to it"
        ));
    }
    let job = Job {
        template,
        timeout: options.timeout,
        lost: options.lost.clone(),
        folders: store.files().work("trials"),
        interrupted: catch_signals()?,
    };
    let files = store.files().clone();
    let _live = store.update(|campaign| {
        claim::sweep(&files, &campaign.optimizer)?;
        control::announce(&files)
    })?;
    Runner::new(&mut store, options, &job).run()?;
    if job.is_interrupted() {
        say("interrupted: the same command continues from here");
        return Ok(INTERRUPTED.into());
    }
    crate::commands::print_best(&store.read()?.optimizer)?;
    Ok(ExitCode::SUCCESS)
}

/// The first signal sets the flag, and a second ends the process at once.
fn catch_signals() -> Result<Arc<AtomicBool>> {
    let caught = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_shutdown(signal, INTERRUPTED.into(), caught.clone())?;
        flag::register(signal, caught.clone())?;
    }
    Ok(caught)
}
