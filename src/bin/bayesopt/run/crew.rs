//! The run's side of its keepers: starting them, waiting for them and calling them off.

use std::ffi::OsString;
use std::fs;
use std::io::{self, BufRead, BufReader, ErrorKind, PipeReader, PipeWriter};
use std::path::PathBuf;
use std::process::ExitStatus;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use bayesopt::Trial;
use bayesopt::operation::Campaign;

use super::claim::Claim;
use super::template::Template;
use super::verdict::Report;
use super::{Launch, keeper};

/// What a trial's program is to do, as of the settings when the trial starts.
pub struct Task {
    pub claim: Arc<Claim>,
    trial: Trial,
    template: Template,
    outcomes: Vec<String>,
    has_steps: bool,
}

impl Task {
    pub fn new(claim: Claim, campaign: &Campaign, launch: &Launch) -> Result<Self> {
        let optimizer = &campaign.optimizer;
        Ok(Self {
            trial: optimizer.trial(claim.id)?.clone(),
            template: Template::new(&launch.command, optimizer.space()),
            outcomes: optimizer.setup().measured_outcomes().into_iter().map(String::from).collect(),
            has_steps: campaign.study.early_stopping.is_some(),
            claim: claim.into(),
        })
    }
}

/// All keepers share two pipes, so that a worker costs the run only one open file.
pub struct Crew<'a> {
    launch: &'a Launch,
    /// Where each trial's folder goes.
    folders: PathBuf,
    stop: &'a AtomicBool,
    claims: Mutex<Vec<Weak<Claim>>>,
    /// Nothing is sent down it. Keepers sleep until it closes, when the run stops or dies.
    leash: (PipeReader, Mutex<Option<PipeWriter>>),
    /// A keeper that cannot do its job writes one line here.
    complaints: (Mutex<BufReader<PipeReader>>, PipeWriter),
}

impl<'a> Crew<'a> {
    pub fn new(launch: &'a Launch, folders: PathBuf, stop: &'a AtomicBool) -> io::Result<Self> {
        let ((held, holder), (heard, said)) = (io::pipe()?, io::pipe()?);
        Ok(Self {
            launch,
            folders,
            stop,
            claims: Mutex::default(),
            leash: (held, Some(holder).into()),
            complaints: (BufReader::new(heard).into(), said),
        })
    }

    pub fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    /// Ends every program.
    pub fn call_off(&self) {
        locked(&self.claims).iter().filter_map(Weak::upgrade).for_each(|claim| claim.call_off());
        locked(&self.leash.1).take();
    }

    /// Sees a trial to its end. There is no report once the run or the trial is stopped. An error is
    /// never the point's fault.
    pub fn perform(&self, task: &Task) -> Result<Option<Report>> {
        let claim = &task.claim;
        {
            let mut claims = locked(&self.claims);
            claims.retain(|claim| claim.strong_count() > 0);
            claims.push(Arc::downgrade(claim));
        }
        // The keeper of a run that died may still be at work.
        let earlier = claim.report()?;
        if earlier.is_some() || self.is_stopped() || claim.is_called_off() {
            return Ok(earlier);
        }
        let status = self.keep(task)?;
        let complaint = (status.code() == Some(keeper::CANNOT.into())).then(|| self.complaint());
        let report = claim.report()?;
        if report.is_none() && !claim.is_called_off() {
            // The signal that ended the keeper may be on its way here.
            std::thread::sleep(Duration::from_millis(100));
        }
        match (report, complaint) {
            // The program may have had the signal too, and have printed only part of its work.
            _ if self.is_stopped() => claim.discard_report().map(|()| None),
            (Some(report), _) => Ok(Some(report)),
            _ if claim.is_called_off() => Ok(None),
            (_, Some(complaint)) => bail!(complaint?),
            _ => bail!("its keeper was ended, or {} was deleted", claim.path().display()),
        }
    }

    fn keep(&self, task: &Task) -> Result<ExitStatus> {
        let id = task.claim.id;
        let folder = self.new_folder(id).with_context(|| self.folders.display().to_string())?;
        if task.template.takes("input") {
            let path = folder.join("input");
            let written = fs::write(&path, task.template.input(task.trial.point()));
            written.with_context(|| path.display().to_string())?;
        }
        let command: Vec<OsString> = task.template.fill(&task.trial, &folder);
        let terms = keeper::Terms {
            timeout: self.launch.timeout,
            lost: self.launch.lost.clone(),
            has_output_file: task.template.takes("output"),
            has_steps: task.has_steps,
            outcomes: task.outcomes.clone(),
        };
        let orders = keeper::Orders { claim: task.claim.path(), folder, terms, command };
        let run = || {
            let (leash, complaints) = (self.leash.0.try_clone()?, self.complaints.1.try_clone()?);
            // The command holds both until it is dropped.
            let mut keeper = orders.command()?.stdin(leash).stderr(complaints).spawn()?;
            keeper.wait()
        };
        run().context("its keeper cannot be started")
    }

    /// Each attempt gets its own folder, so that none reads what another left.
    fn new_folder(&self, id: u64) -> io::Result<PathBuf> {
        fs::create_dir_all(&self.folders)?;
        let (mut folder, mut attempt) = (self.folders.join(id.to_string()), 1);
        loop {
            match fs::create_dir(&folder) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => attempt += 1,
                made => return made.and_then(|()| std::path::absolute(folder)),
            }
            folder.set_extension(attempt.to_string());
        }
    }

    fn complaint(&self) -> io::Result<String> {
        let mut line = String::new();
        locked(&self.complaints.0).read_line(&mut line)?;
        Ok(line.trim_end().into())
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
