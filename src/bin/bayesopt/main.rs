//! The command line: thin layers on the library's public API.

mod commands;
mod compare;
mod console;
mod dashboard;
mod pipe;
mod run;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use console::say;

const STUDY_FILE: &str = r#"A study is a TOML file. Its results are saved beside it, and survive edits to it.

  parameters = [
    { name = "a", type = "real", low = -5, high = 10 },
    { name = "b", type = "categorical", values = ["water", "ethanol"] },
  ]
  objectives = [{ name = "y", goal = "minimize" }]

Examples:
  bayesopt run study.toml --trials 80 --workers 3 -- ./sim {a} {b}
  bayesopt ask study.toml --count 8 > batch.csv
  bayesopt tell study.toml batch.csv
  bayesopt serve study.toml"#;

/// Bayesian optimisation of expensive functions.
#[derive(Parser)]
#[command(version, after_help = STUDY_FILE)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Optimise a program, whose last line of output is a number or a JSON object of outcomes
    #[command(after_help = "Examples:
  bayesopt run study.toml --trials 80 --workers 3 -- ./sim {a} {b}
  bayesopt run study.toml --trials 80 --timeout 600 -- ./sim --in {input} --out {output}
  bayesopt run study.toml --trials 500 --workers 40 -- srun -N1 -n1 --exact ./sim {a} {b}

After Ctrl-C or a crash, the same command continues.")]
    Run(run::Options),
    /// Play several settings over several seeds, on a program or on finished results
    #[command(after_help = "Examples:
  bayesopt compare study.toml --table last-campaign.csv
  bayesopt compare study.toml --vary strategy=auto,standard --trials 40 -- ./sim {a} {b}
  bayesopt compare narrow.toml wide.toml --trials 40 --seeds 5 -- ./sim {a} {b}

With a table, --workers is the size of a batch. Random search is always played too.")]
    Compare(compare::Options),
    /// Print a batch of trials as CSV, with empty columns for the results
    #[command(
        after_help = "Examples:\n  bayesopt ask study.toml --count 8 > batch.csv\n  bayesopt ask study.toml --count 8 --output batch.xlsx"
    )]
    Ask {
        /// The study file
        study: PathBuf,
        /// How many trials
        #[arg(long, short = 'n', default_value_t = 1)]
        count: usize,
        /// Hold a parameter at a value; may be repeated
        #[arg(long, value_name = "NAME=VALUE")]
        context: Vec<String>,
        #[command(flatten)]
        output: commands::Output,
    },
    /// Print the trials that still await a result, as `ask` printed them
    #[command(after_help = "Example:\n  bayesopt pending study.toml > batch.csv")]
    Pending {
        /// The study file
        study: PathBuf,
        #[command(flatten)]
        output: commands::Output,
    },
    /// Record a filled-in batch, or past results, from CSV or a workbook
    #[command(after_help = "Example:\n  bayesopt tell study.toml batch.csv

Write `failed` for an experiment that gave no result. Rows with no result are passed over, and so
are rows that were told before. A file with a fault changes nothing.")]
    Tell {
        /// The study file
        study: PathBuf,
        #[command(flatten)]
        input: commands::Input,
        #[command(flatten)]
        rules: commands::TellOptions,
    },
    /// Correct a trial's results or settings
    #[command(after_help = "Example:\n  bayesopt amend study.toml 12 y=4.7 a=0.25")]
    Amend {
        /// The study file
        study: PathBuf,
        /// The trial
        id: u64,
        /// The new values of outcomes or parameters; an outcome may be `failed` or `pending`
        #[arg(required = true, value_name = "NAME=VALUE")]
        changes: Vec<String>,
    },
    /// Withdraw results, or give up trials that have none
    #[command(after_help = "Example:\n  bayesopt retract study.toml 12 13")]
    Retract {
        /// The study file
        study: PathBuf,
        /// The trials
        #[arg(required = true)]
        ids: Vec<u64>,
    },
    /// Print the best result as CSV or, with several objectives, the Pareto front
    #[command(after_help = "Example:\n  bayesopt best study.toml --model")]
    Best {
        /// The study file
        study: PathBuf,
        /// Print the optimum that the model believes in, which discounts lucky results
        #[arg(long)]
        model: bool,
    },
    /// Print the model's mean and deviation at each row of a sheet of settings
    #[command(after_help = "Example:\n  bayesopt predict study.toml points.csv > predictions.csv")]
    Predict {
        /// The study file
        study: PathBuf,
        #[command(flatten)]
        input: commands::Input,
        #[command(flatten)]
        output: commands::Output,
    },
    /// Print every trial as CSV
    #[command(after_help = "Example:\n  bayesopt export study.toml > results.csv")]
    Export {
        /// The study file
        study: PathBuf,
        #[command(flatten)]
        output: commands::Output,
    },
    /// Serve the dashboard, to a browser on this computer
    #[command(after_help = "Examples:
  bayesopt serve study.toml
  bayesopt serve study.toml --workers 3 -- ./sim {a} {b}

Given a program, the page can start, pause and stop a run of it.")]
    Serve(dashboard::Options),
    /// Ask and tell from any language: one JSON request a line in, one answer a line out
    Pipe,
    /// Run one trial's program, for `run`
    #[command(hide = true)]
    Keep(run::keeper::Orders),
}

fn main() -> ExitCode {
    perform(Arguments::parse().command).unwrap_or_else(|error| {
        // A reader such as `head` has simply seen enough.
        if error.downcast_ref().is_some_and(|io: &io::Error| io.kind() == io::ErrorKind::BrokenPipe)
        {
            return ExitCode::SUCCESS;
        }
        say(format!("error: {}", console::explain(&error)));
        ExitCode::FAILURE
    })
}

fn perform(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Run(options) => return run::run(&options),
        Command::Compare(options) => return compare::compare(&options),
        Command::Keep(orders) => return Ok(run::keeper::keep(&orders)),
        Command::Ask { study, count, context, output } => {
            commands::ask(&study, count, &context, &output)?
        }
        Command::Pending { study, output } => commands::pending(&study, &output)?,
        Command::Tell { study, input, rules } => commands::tell(&study, &input, rules)?,
        Command::Amend { study, id, changes } => commands::amend(&study, id, &changes)?,
        Command::Retract { study, ids } => commands::retract(&study, &ids)?,
        Command::Best { study, model } => commands::best(&study, model)?,
        Command::Predict { study, input, output } => commands::predict(&study, &input, &output)?,
        Command::Export { study, output } => commands::export(&study, &output)?,
        Command::Serve(options) => dashboard::serve(options)?,
        Command::Pipe => pipe::serve(io::stdin().lock(), io::stdout().lock())?,
    }
    Ok(ExitCode::SUCCESS)
}
