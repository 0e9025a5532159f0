//! Running the user's program for one trial.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use bayesopt::Trial;

use super::template::Template;
use super::verdict::{Verdict, last_words};

/// How long a program has to tidy up between being asked to end and being killed.
#[cfg(unix)]
const GRACE: Duration = Duration::from_secs(5);

pub struct Job {
    pub template: Template,
    pub timeout: Option<Duration>,
    /// The exit codes that mean a lost worker.
    pub lost: Vec<i32>,
    /// Where each trial's folder goes.
    pub folders: PathBuf,
    pub interrupted: Arc<AtomicBool>,
}

impl Job {
    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    /// There is no verdict after an interruption, and an error if the program cannot be started.
    pub fn run(&self, trial: &Trial) -> Result<Option<Verdict>> {
        let folder = self.new_folder(trial).context(self.folders.display().to_string())?;
        let mut child = self.start(trial, &folder)?;
        let Some(status) = wait(&mut child, self.timeout, || self.is_interrupted())? else {
            end(&mut child)?;
            let limit = self.timeout.filter(|_| !self.is_interrupted());
            return Ok(limit.map(|limit| Verdict::Failed(format!("timed out after {limit:?}"))));
        };
        if status.success() {
            return Ok(Some(if self.template.takes_file("output", trial) {
                Verdict::read(&folder.join("output"), "the output file")
            } else {
                Verdict::read(&folder.join("stdout"), "the output")
            }));
        }
        // A scheduler that ends this process signals its children too, and may reach them first.
        sleep(Duration::from_millis(if status.code().is_none_or(|code| code > 128) {
            100
        } else {
            0
        }));
        let said = last_words(&folder.join("stderr")).map(|words| format!(": {words}"));
        let reason = format!("ended with {status}{}", said.unwrap_or_default());
        let is_lost = status.code().is_some_and(|code| self.lost.contains(&code));
        let verdict = if is_lost { Verdict::Lost(reason) } else { Verdict::Failed(reason) };
        Ok((!self.is_interrupted()).then_some(verdict))
    }

    /// Each attempt gets its own folder, since a program may outlive the run that started it.
    fn new_folder(&self, trial: &Trial) -> io::Result<PathBuf> {
        fs::create_dir_all(&self.folders)?;
        let (mut folder, mut attempt) = (self.folders.join(trial.id().to_string()), 1);
        loop {
            match fs::create_dir(&folder) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => attempt += 1,
                made => return made.and_then(|()| std::path::absolute(folder)),
            }
            folder.set_extension(attempt.to_string());
        }
    }

    fn start(&self, trial: &Trial, folder: &Path) -> Result<Child> {
        let words = self.template.fill(trial, folder);
        let mut command = Command::new(&words[0]);
        let mut connect = || -> io::Result<()> {
            if self.template.takes_file("input", trial) {
                let lines = trial.point().values().iter().map(|value| format!("{value}\n"));
                fs::write(folder.join("input"), lines.collect::<String>())?;
            }
            command.args(&words[1..]).stdin(Stdio::null());
            command.stdout(File::create(folder.join("stdout"))?);
            command.stderr(File::create(folder.join("stderr"))?);
            Ok(())
        };
        connect().with_context(|| folder.display().to_string())?;
        // In a group of its own, the program can be ended along with all that it has started.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.spawn().with_context(|| format!("`{}` cannot be started", words[0].display()))
    }
}

/// Waits for a program to exit, unless the time runs out or `give_up` says so first.
fn wait(
    child: &mut Child,
    limit: Option<Duration>,
    give_up: impl Fn() -> bool,
) -> io::Result<Option<ExitStatus>> {
    let start = Instant::now();
    loop {
        let status = child.try_wait()?;
        if status.is_some() || give_up() || limit.is_some_and(|limit| start.elapsed() >= limit) {
            return Ok(status);
        }
        sleep((start.elapsed() / 20).clamp(Duration::from_micros(200), Duration::from_millis(4)));
    }
}

#[cfg(unix)]
fn end(child: &mut Child) -> io::Result<ExitStatus> {
    use nix::sys::signal::{Signal, killpg};

    // Signalling fails only when the group is already gone.
    let group = nix::unistd::Pid::from_raw(child.id().cast_signed());
    killpg(group, Signal::SIGTERM).ok();
    wait(child, Some(GRACE), || false)?;
    killpg(group, Signal::SIGKILL).ok();
    child.wait()
}

#[cfg(not(unix))]
fn end(child: &mut Child) -> io::Result<ExitStatus> {
    child.kill()?;
    child.wait()
}
