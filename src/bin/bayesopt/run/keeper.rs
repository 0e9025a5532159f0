//! `bayesopt keep`: the process that runs one trial's program and writes down what came of it.
//!
//! It needs nothing from the run that started it, so it finishes the job if that run dies.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, ExitCode, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::claim::Post;
use super::curve::{Lines, Relay};
use super::program::{self, Program};
use super::verdict::{Report, Verdict, last_words};
use super::watch::{Ending, Watch};

/// The exit status of a keeper that could not do its job, and has said why in one line.
pub const CANNOT: u8 = 74;
/// A scheduler signals a job's processes one by one. This long after a program has ended, the
/// signal that ended it will have reached the keeper or the run too.
const SIGNAL_LAG: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct Orders {
    pub claim: PathBuf,
    pub folder: PathBuf,
    #[arg(value_parser = |text: &str| serde_json::from_str::<Terms>(text))]
    pub terms: Terms,
    #[arg(last = true, required = true)]
    pub command: Vec<OsString>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Terms {
    pub timeout: Option<Duration>,
    /// The exit codes that mean a lost worker.
    pub lost: Vec<i32>,
    pub has_output_file: bool,
    /// Whether the program's steps are wanted.
    pub has_steps: bool,
    /// The outcomes that the study has now.
    pub outcomes: Vec<String>,
}

impl Orders {
    /// The command that starts a keeper with these orders.
    pub fn command(&self) -> io::Result<Command> {
        let mut command = program::own_command()?;
        command.arg("keep").args([&std::path::absolute(&self.claim)?, &self.folder]);
        command.arg(serde_json::to_string(&self.terms)?).arg("--").args(&self.command);
        command.stdout(Stdio::null());
        Ok(command)
    }

    fn carry_out(&self) -> Result<()> {
        let claim = || self.claim.display().to_string();
        program::detach()?;
        let Some(post) = Post::take(&self.claim).with_context(claim)? else { return Ok(()) };
        let (stdout, stderr) = (self.create("stdout")?, self.create("stderr")?);
        let mut watch = Watch::new(&post)?;
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]).stdin(Stdio::null());
        command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        let relay = self.terms.has_steps.then(|| self.relay(&post)).transpose()?;
        if relay.is_some() {
            // Python would keep its steps in a buffer until it ends.
            command.env("PYTHONUNBUFFERED", "1");
        }
        let start = Instant::now();
        let mut program = Program::start(command)
            .with_context(|| format!("`{}` cannot be started", self.command[0].display()))?;
        let ending = watch.wait(&mut program, self.terms.timeout, relay);
        let elapsed = start.elapsed();
        program.end();
        let verdict = match ending? {
            Ending::CalledOff => return Ok(()),
            Ending::TimedOut(limit) => Verdict::Failed(format!("timed out after {limit:?}")),
            Ending::Exited(status) => {
                // A program may trap a signal and exit as if all were well. Quick ones wait less.
                let is_signalled = program::code(status) > 128;
                thread::sleep(if is_signalled { SIGNAL_LAG } else { SIGNAL_LAG.min(elapsed / 30) });
                self.judge(status, &stdout, &stderr)
            }
        };
        if watch.is_called_off() {
            return Ok(());
        }
        if let Verdict::Failed(reason) = &verdict {
            // If this cannot be written, the program could not write either: the point is not to blame.
            let path = self.folder.join("failure");
            fs::write(&path, format!("{reason}\n")).with_context(|| path.display().to_string())?;
        }
        let (seconds, outcomes) = (Some(elapsed.as_secs_f64()), Some(self.terms.outcomes.clone()));
        post.submit(&Report { verdict, seconds, outcomes }).with_context(claim)
    }

    fn relay(&self, post: &Post) -> Result<Relay> {
        // Opened anew, so that reading it does not move the place where the program writes.
        let path = self.folder.join("stdout");
        let output = Lines::new(File::open(&path).with_context(|| path.display().to_string())?);
        Ok(Relay { output, steps: post.steps().with_context(|| self.claim.display().to_string())? })
    }

    fn judge(&self, status: ExitStatus, stdout: &File, stderr: &File) -> Verdict {
        let said = || last_words(stderr).map(|words| format!(": {words}")).unwrap_or_default();
        if !status.success() {
            let reason = format!("ended with {status}{}", said());
            let is_lost = self.terms.lost.contains(&program::code(status));
            return if is_lost { Verdict::Lost(reason) } else { Verdict::Failed(reason) };
        }
        let read = if self.terms.has_output_file {
            Verdict::read(File::open(self.folder.join("output")), "the output file")
        } else {
            Verdict::read(stdout.try_clone(), "the output")
        };
        match (read, last_words(stderr)) {
            (Verdict::Failed(reason), Some(words)) => {
                Verdict::Failed(format!("{reason}; the program said: {words}"))
            }
            (read, _) => read,
        }
    }

    /// The file stays open, so it can be read even if the program clears out its folder.
    fn create(&self, name: &str) -> Result<File> {
        let path = self.folder.join(name);
        File::create_new(&path).with_context(|| path.display().to_string())
    }
}

pub fn keep(orders: &Orders) -> ExitCode {
    let Err(error) = orders.carry_out() else { return ExitCode::SUCCESS };
    // One write, so that the lines of several keepers do not mix.
    let line = crate::console::explain(&error).replace('\n', " ") + "\n";
    io::stderr().write_all(line.as_bytes()).ok();
    CANNOT.into()
}
