//! Running the program that `serve` was given, as `bayesopt run` would.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;

use bayesopt::store::Files;
use serde_json::{Value, json};

use super::mistake::{Mistake, Result};
use crate::run::{self, Launch, control};

pub struct Runs {
    files: Files,
    launch: Launch,
    current: Option<Run>,
    /// Why the last run ended early.
    fault: Option<Mistake>,
}

struct Run {
    trials: usize,
    stop: Arc<AtomicBool>,
    thread: JoinHandle<Result<()>>,
}

impl Runs {
    pub fn new(files: Files, launch: Launch) -> Self {
        Self { files, launch, current: None, fault: None }
    }

    /// Runs until the study has this many finished trials.
    pub fn start(&mut self, trials: usize) -> Result<()> {
        self.collect();
        if self.current.is_some() {
            return Err(Mistake::new("a run is going on already"));
        }
        if self.launch.command.is_empty() {
            return Err(Mistake::new("the dashboard was started without a program to run"));
        }
        let (study, launch) = (self.files.study().to_owned(), self.launch.clone());
        let stop = Arc::new(AtomicBool::new(false));
        let thread = std::thread::spawn({
            let stop = stop.clone();
            move || Ok(run::drive(&study, Some(trials), &launch, &stop).map(drop)?)
        });
        (self.current, self.fault) = (Some(Run { trials, stop, thread }), None);
        Ok(())
    }

    /// Ends the programs. Their trials wait for the next run.
    pub fn stop(&self) {
        self.current.iter().for_each(|run| run.stop.store(true, Ordering::Relaxed));
    }

    pub fn stop_and_wait(&mut self) {
        self.stop();
        self.current.take().map(|run| run.thread.join());
    }

    /// How things stand, also with a run that another process drives.
    pub fn state(&mut self) -> Value {
        self.collect();
        let own = self.current.as_ref();
        let is_live = own.is_some() || control::is_live(&self.files);
        json!({
            "command": self.launch.command.join(" "),
            "live": is_live,
            "paused": is_live && control::is_paused(&self.files),
            "until": own.map(|run| run.trials),
            "own": own.is_some(),
            "stopping": own.is_some_and(|run| run.stop.load(Ordering::Relaxed)),
            "fault": self.fault.as_ref().map(|fault| &fault.message),
        })
    }

    fn collect(&mut self) {
        if let Some(run) = self.current.take_if(|run| run.thread.is_finished()) {
            self.fault =
                run.thread.join().unwrap_or_else(|_| Err(Mistake::new("the run broke"))).err();
        }
    }
}
