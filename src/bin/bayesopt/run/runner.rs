//! The loop that keeps the workers busy: one update of the study for each round of telling and
//! asking. Apart from the ask, a round's cost does not grow with the study.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Error, Result, ensure};
use bayesopt::operation::Campaign;
use bayesopt::store::{Files, Store};
use bayesopt::{Optimizer, Status, Trial, limits};

use super::claim::{Claim, Owner};
use super::crew::{Crew, Task};
use super::curve::Step;
use super::progress::Progress;
use super::streak::Streak;
use super::verdict::{Report, Verdict};
use super::{Launch, control};
use crate::console::explain;

/// How often a waiting run looks at what other processes have done.
const POLL: Duration = Duration::from_millis(250);
/// How often it looks whether it is to stop, and for steps.
const STOP_POLL: Duration = Duration::from_millis(50);
const FOLDERS: &str = "trials";

/// What this run knows beyond the study itself.
struct Runner<'a> {
    identity: &'a str,
    trials: Option<usize>,
    launch: &'a Launch,
    files: Files,
    progress: Progress,
    /// The trials that this run has in flight.
    running: BTreeMap<u64, Arc<Claim>>,
    /// Steps and reports that the study has not been told. A trial that was stopped has no report.
    steps: Vec<(Arc<Claim>, Vec<Step>)>,
    finished: Vec<(Arc<Claim>, Option<Report>)>,
    has_steps: bool,
    streak: Streak,
    /// The study's revision after the last round, if another round would have nothing to do.
    settled: Option<u64>,
    /// Once there is one, no trial starts, and those in flight are seen to their end.
    fault: Option<Error>,
}

/// What one round decided.
#[derive(Default)]
struct Plan {
    start: Vec<Task>,
    /// The claims whose reports are now in the study.
    release: Vec<Arc<Claim>>,
    /// The claims whose trials the study has now stopped.
    call_off: Vec<Arc<Claim>>,
    /// Whether there may be more to do later, even with nothing in flight here.
    wait: bool,
}

pub fn run(
    store: &mut Store,
    identity: &str,
    trials: Option<usize>,
    launch: &Launch,
    stop: &AtomicBool,
) -> Result<()> {
    let files = store.files().clone();
    let crew = &Crew::new(launch, files.work(FOLDERS), stop)?;
    let mut runner = Runner {
        identity,
        trials,
        launch,
        files,
        progress: Progress::new(trials),
        running: BTreeMap::new(),
        steps: Vec::new(),
        has_steps: false,
        finished: Vec::new(),
        streak: Streak::default(),
        settled: None,
        fault: None,
    };
    thread::scope(|scope| {
        // A stop must not wait for an ask, so another thread looks out for it, until `_alive` goes.
        let (_alive, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            while ended.recv_timeout(STOP_POLL) == Err(mpsc::RecvTimeoutError::Timeout) {
                if crew.is_stopped() {
                    crew.call_off();
                }
            }
        });
        let (sender, receiver) = mpsc::channel();
        loop {
            let plan = runner.round(store, crew.is_stopped()).unwrap_or_else(|error| {
                // The reports stay in their claims, for the next run.
                runner.halt(error);
                Plan::default()
            });
            for task in plan.start {
                let (claim, sender) = (task.claim.clone(), sender.clone());
                let work = move || sender.send((crew.perform(&task), task.claim)).ok();
                match thread::Builder::new().spawn_scoped(scope, work) {
                    Ok(_) => drop(runner.running.insert(claim.id, claim)),
                    Err(error) => runner.halt(Error::new(error).context("too many workers")),
                }
            }
            let is_ending = crew.is_stopped() || runner.fault.is_some() || !plan.wait;
            if runner.running.is_empty() && is_ending {
                break;
            }
            let first = receiver.recv_timeout(if runner.has_steps { STOP_POLL } else { POLL }).ok();
            for (report, claim) in first.into_iter().chain(receiver.try_iter()) {
                runner.collect(claim, report);
            }
        }
    });
    runner.fault.map_or(Ok(()), Err)
}

impl Runner<'_> {
    fn halt(&mut self, error: Error) {
        if self.fault.is_none() && !self.running.is_empty() {
            let why = explain(&error);
            self.progress.say(&format!("stopping once the running trials end: {why}"));
        }
        self.fault.get_or_insert(error);
    }

    fn collect(&mut self, claim: Arc<Claim>, report: Result<Option<Report>>) {
        self.running.remove(&claim.id);
        self.settled = None;
        match report.with_context(|| format!("trial {} waits for the next run", claim.id)) {
            Ok(report) => self.finished.push((claim, report)),
            Err(error) => self.halt(error),
        }
    }

    fn round(&mut self, store: &mut Store, is_stopped: bool) -> Result<Plan> {
        let is_paused = control::is_paused(&self.files);
        self.progress.note_pause(is_paused);
        self.has_steps = store.read()?.study.early_stopping.is_some();
        ensure!(
            store.identity() == Some(self.identity),
            "{} was deleted or replaced during the run",
            self.files.state().display()
        );
        self.progress.note_settings(store.settings_fault());
        let mut plan = Plan::default();
        // What the programs print as the run is stopped is ignored.
        for claim in self.running.values().filter(|_| self.has_steps && !is_stopped) {
            let steps = claim.new_steps()?;
            self.steps.extend((!steps.is_empty()).then(|| (claim.clone(), steps)));
        }
        if self.settled != Some(store.revision()) || !self.steps.is_empty() {
            let may_start = !is_paused && !is_stopped;
            plan = store.update(|campaign| self.plan(campaign, may_start))?;
            plan.call_off.drain(..).for_each(|claim| claim.call_off());
            plan.release.drain(..).try_for_each(|claim| claim.release())?;
            self.settled = (!plan.wait).then(|| store.revision());
        }
        store.checkpoint_if_idle()?;
        Ok(plan)
    }

    fn plan(&mut self, campaign: &mut Campaign, may_start: bool) -> Result<Plan> {
        let mut plan = Plan::default();
        for (claim, steps) in std::mem::take(&mut self.steps) {
            if self.tell_steps(&mut campaign.optimizer, claim.id, &steps, true)? {
                plan.call_off.push(claim);
            }
        }
        self.tell(&mut campaign.optimizer, &mut plan)?;
        let (abandoned, elsewhere) = self.take_over(campaign, &mut plan)?;
        self.tell(&mut campaign.optimizer, &mut plan)?;
        self.progress.show(campaign);

        let busy = self.running.len() + plan.start.len();
        // A program that is being ended still takes a worker, but its trial counts as finished.
        let is_finished = |id: &&u64| campaign.optimizer.trial(**id).is_ok_and(Trial::is_finished);
        let unfinished = busy - self.running.keys().filter(is_finished).count();
        let is_spent = campaign.optimizer.is_out_of_budget();
        let left = self.trials.unwrap_or(limits::TRIALS).saturating_sub(campaign.finished());
        // Failures come sooner than results, so the trials in flight are heard before giving up.
        let is_doubtful = self.streak.len() >= self.launch.max_failures.get();
        let is_complete = |trial: &Trial| trial.status() == Status::Complete;
        let has_never_worked = || {
            (left == 0 || is_spent && abandoned.is_empty())
                && !campaign.optimizer.trials().iter().any(is_complete)
        };
        if busy == 0 && (is_doubtful || has_never_worked()) {
            let complaint = self.streak.withdraw(campaign, &self.files.work(FOLDERS))?;
            complaint.into_iter().for_each(|error| self.halt(error));
        }

        let idle = self.launch.workers.get().saturating_sub(busy);
        let count = left.saturating_sub(unfinished + elsewhere).min(idle).min(limits::BATCH);
        plan.wait = !may_start && (left > 0 || busy > 0) || left > 0 && elsewhere > 0;
        if !may_start || is_doubtful || self.fault.is_some() {
            return Ok(plan);
        }
        let mut claims: Vec<Claim> = abandoned.into_iter().take(count).collect();
        let is_busy = busy + claims.len() > 0;
        // The trials of one ask may share a setting, and then they run as a whole batch.
        let is_shared = campaign.study.parameters.iter().any(|parameter| parameter.per_batch);
        if is_spent && !is_busy && !plan.wait {
            self.progress.say("the `cost_budget` is spent");
        } else if claims.len() < count && !is_spent && !(is_shared && is_busy) {
            for trial in self.ask(campaign, count - claims.len(), is_busy || plan.wait) {
                claims.push(Claim::new(&self.files, trial.id())?);
            }
        }
        for claim in claims {
            plan.start.push(Task::new(claim, campaign, self.launch)?);
        }
        Ok(plan)
    }

    /// Takes over the trials of runs that died. Returns those that must run again, and how many
    /// trials other runs have in flight.
    fn take_over(&mut self, campaign: &Campaign, plan: &mut Plan) -> Result<(Vec<Claim>, usize)> {
        let (mut abandoned, mut elsewhere) = (Vec::new(), 0);
        let pending = campaign.optimizer.pending().map(Trial::id);
        for id in pending.filter(|id| !self.running.contains_key(id)) {
            match Claim::owner(&self.files, id)? {
                Owner::Person => {}
                Owner::LiveRun => elsewhere += 1,
                Owner::Keeper(claim) => {
                    self.progress.say(&format!("trial {id} is still running from an earlier run"));
                    plan.start.push(Task::new(claim, campaign, self.launch)?);
                }
                Owner::Nobody(claim, None) => abandoned.push(claim),
                Owner::Nobody(claim, report) => self.finished.push((claim.into(), report)),
            }
        }
        Ok((abandoned, elsewhere))
    }

    fn tell(&mut self, optimizer: &mut Optimizer, plan: &mut Plan) -> Result<()> {
        for (claim, report) in std::mem::take(&mut self.finished) {
            let id = claim.id;
            if let Some(report) = &report {
                self.tell_steps(optimizer, id, &claim.new_steps()?, false)?;
                // Someone else may have closed the trial meanwhile, and then their word stands.
                if optimizer.trial(id)?.is_open() {
                    let is_lost = matches!(report.verdict, Verdict::Lost(_));
                    self.note_end(id, report.record(optimizer, id)?, is_lost);
                }
                let trial = optimizer.trial(id)?;
                if self.has_steps
                    && trial.status() == Status::Complete
                    && trial.progress().is_empty()
                {
                    let line =
                        format!(r#"{{"step": 1, "{}": 0.5}}"#, optimizer.setup().outcomes()[0]);
                    self.progress.warn_of_steps(&format!(
                        "trial {id} printed no step, so it could not be stopped: print lines such as {line}"
                    ));
                }
            }
            // One that was cut short with the run waits for the next.
            if optimizer.trial(id)?.status() != Status::Pending {
                plan.release.push(claim);
            }
        }
        Ok(())
    }

    /// Says whether the steps have closed the trial. Only the latest can stop it, since the program
    /// is past the others.
    fn tell_steps(
        &mut self,
        optimizer: &mut Optimizer,
        id: u64,
        steps: &[Step],
        may_stop: bool,
    ) -> Result<bool> {
        if !self.has_steps || optimizer.trial(id)?.status() != Status::Pending {
            return Ok(false);
        }
        for (step, count) in steps.iter().zip(1..) {
            if let Err(fault) = step.record(optimizer, id, may_stop && count == steps.len()) {
                self.progress.warn_of_steps(&format!("a step was ignored: {fault}"));
            }
        }
        let trial = optimizer.trial(id)?;
        if trial.is_finished() {
            self.note_end(id, trial.reason().map(String::from), false);
        }
        Ok(trial.is_finished())
    }

    fn note_end(&mut self, id: u64, failure: Option<String>, is_lost: bool) {
        if let Some(reason) = &failure {
            let fate = if is_lost { "lost" } else { "failed" };
            self.progress.say(&format!("trial {id} {fate}: {reason}"));
        }
        self.streak.add(id, failure);
    }

    fn ask(&mut self, campaign: &mut Campaign, count: usize, is_awaiting: bool) -> Vec<Trial> {
        match campaign.optimizer.ask_batch(count) {
            Ok(trials) if trials.is_empty() && !is_awaiting => {
                self.progress.say("every point has been tried or is pending")
            }
            Ok(trials) => return trials,
            // The results still to come may open a way.
            Err(bayesopt::Error::Stuck(_)) if is_awaiting => {}
            Err(error) => self.halt(error.into()),
        }
        Vec::new()
    }
}
