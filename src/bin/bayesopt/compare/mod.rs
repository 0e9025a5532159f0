//! `bayesopt compare`: plays several settings over several seeds, and shows how each did.

mod contender;
mod plot;
mod program;
mod score;
mod table;

use std::num::{NonZeroU16, NonZeroUsize};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use bayesopt::limits::TRIALS;
use bayesopt::store::Files;

use crate::commands::{Input, Output};
use crate::console::say;
use crate::run::{self, Launch};
use score::{Plays, Scores};
use table::Replay;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("problem").required(true).args(["sheet", "command"]))]
#[command(mut_arg("sheet", |sheet| {
    (sheet.long("table").required(false).conflicts_with_all(["timeout", "lost", "max_failures"]))
        .help("Play on this sheet of finished results, in place of a program")
}))]
pub struct Options {
    /// The study files to compare. Their own trials are neither used nor changed
    #[arg(required = true)]
    studies: Vec<PathBuf>,
    /// Try each of these values of a setting; may be repeated, for every combination
    #[arg(long, value_name = "SETTING=A,B")]
    vary: Vec<String>,
    #[command(flatten)]
    table: Option<Input>,
    /// How many trials each play has [default for a table: all its rows]
    #[arg(long, short = 'n', value_name = "COUNT", required_unless_present = "sheet")]
    trials: Option<NonZeroUsize>,
    /// How many times to play each setting
    #[arg(long, default_value = "10", value_name = "COUNT")]
    seeds: NonZeroU16,
    /// Count the trials needed to reach this value [default: the median result of the first row]
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    target: Option<f64>,
    /// Where to write the plot [default: STUDY.compare.svg]
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    launch: Launch,
}

pub fn compare(options: &Options) -> Result<ExitCode> {
    let Options { studies, launch, target, .. } = options;
    let trials = options.trials.map(NonZeroUsize::get);
    ensure!(trials <= Some(TRIALS), "a study holds at most {TRIALS} trials");
    ensure!(target.is_none_or(f64::is_finite), "--target must be a finite number");
    let contenders = contender::all(studies, &options.vary)?;
    let folder = Files::new(&studies[0]).work("compare");
    let seeds = 0..u64::from(options.seeds.get());
    let mut played = Vec::new();
    if let Some(input) = &options.table {
        let table = input.read()?;
        for contender in &contenders {
            let replay = Replay::new(contender, &table, &folder)?;
            if played.is_empty() {
                played.push(replay.as_recorded());
            }
            say(format!("playing {}", contender.name));
            let play = |seed| replay.play(seed, trials, launch.workers.get());
            let plays = seeds.clone().map(play).collect::<Result<_>>();
            played.push(Plays::new(contender, plays.with_context(|| contender.name.clone())?));
        }
    } else {
        let (stop, trials) = (run::catch_signals()?, trials.unwrap_or_default());
        for contender in &contenders {
            let play = |seed| program::play(contender, seed, trials, launch, &folder, &stop);
            let plays = seeds.clone().map(play).collect::<Result<Option<_>>>();
            match plays.with_context(|| contender.name.clone())? {
                Some(plays) => played.push(Plays::new(contender, plays)),
                None => return Ok(run::interrupted()),
            }
        }
    }
    let scores = Scores::new(&played, *target)?;
    options.output.write(&scores.sheet())?;
    let path = options.plot.clone().unwrap_or_else(|| studies[0].with_extension("compare.svg"));
    std::fs::write(&path, plot::svg(&scores)?).with_context(|| path.display().to_string())?;
    say(format!("the plot is in {}", path.display()));
    Ok(ExitCode::SUCCESS)
}
