//! The loop that keeps the workers busy: one save for each round of telling and asking.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Error, Result, anyhow};
use bayesopt::operation::Campaign;
use bayesopt::store::{Files, Store};
use bayesopt::{Status, limits};

use super::claim::{Claim, Owner};
use super::job::Job;
use super::progress::Progress;
use super::verdict::Verdict;
use super::{Options, control};

/// How often a waiting run looks at what other processes have done.
const POLL: Duration = Duration::from_millis(250);

pub struct Runner<'a> {
    store: &'a mut Store,
    job: &'a Job,
    ledger: Ledger<'a>,
}

/// What this run knows beyond the study itself.
struct Ledger<'a> {
    options: &'a Options,
    files: Files,
    progress: Progress,
    /// How many trials this run has in flight.
    running: usize,
    /// Verdicts that the study has not been told.
    finished: Vec<(Claim, Verdict)>,
    /// The latest trials in a row that gave no result, with the reasons.
    failures: Vec<(u64, String)>,
    /// Once there is one, no trial starts, and those in flight are seen to their end.
    fault: Option<Error>,
}

/// What one round decided.
#[derive(Default)]
struct Plan {
    start: Vec<Claim>,
    /// The claims whose verdicts are now in the study.
    release: Vec<Claim>,
    /// Whether there may be more to do later, even with nothing in flight here.
    wait: bool,
}

impl<'a> Runner<'a> {
    pub fn new(store: &'a mut Store, options: &'a Options, job: &'a Job) -> Self {
        let ledger = Ledger {
            options,
            files: store.files().clone(),
            progress: Progress::new(options.trials),
            running: 0,
            finished: Vec::new(),
            failures: Vec::new(),
            fault: None,
        };
        Self { store, job, ledger }
    }

    pub fn run(self) -> Result<()> {
        let Self { store, job, mut ledger } = self;
        let (sender, receiver) = mpsc::channel();
        thread::scope(|scope| {
            let mut was_paused = false;
            loop {
                let is_paused = control::is_paused(&ledger.files);
                if std::mem::replace(&mut was_paused, is_paused) != is_paused {
                    ledger.progress.say(if is_paused { "paused" } else { "continuing" });
                }
                let plan = ledger.round(store, !is_paused && !job.is_interrupted());
                for mut claim in plan.start {
                    let sender = sender.clone();
                    ledger.running += 1;
                    scope.spawn(move || {
                        let verdict = job.run(&claim.trial).and_then(|verdict| {
                            verdict.iter().try_for_each(|verdict| claim.note(verdict))?;
                            Ok(verdict)
                        });
                        sender.send((claim, verdict)).ok();
                    });
                }
                let is_ending = job.is_interrupted() || ledger.fault.is_some();
                if ledger.running == 0 && (is_ending || !plan.wait) {
                    break;
                }
                let first =
                    if plan.wait { receiver.recv_timeout(POLL).ok() } else { receiver.recv().ok() };
                for (claim, verdict) in first.into_iter().chain(receiver.try_iter()) {
                    ledger.running -= 1;
                    match verdict {
                        Ok(verdict) => ledger.finished.extend(verdict.map(|it| (claim, it))),
                        Err(error) => ledger.stop(error),
                    }
                }
            }
        });
        ledger.fault.map_or(Ok(()), Err)
    }
}

impl Ledger<'_> {
    fn stop(&mut self, error: Error) {
        if self.fault.is_none() && self.running > 0 {
            self.progress.say(&format!("stopping once the running trials end: {error:#}"));
        }
        self.fault.get_or_insert(error);
    }

    /// If the study cannot be saved, the verdicts stay in their claims for the next run.
    fn round(&mut self, store: &mut Store, may_start: bool) -> Plan {
        let saved = store.update(|campaign| self.plan(campaign, may_start)).and_then(|mut plan| {
            plan.release.drain(..).try_for_each(Claim::release)?;
            Ok(plan)
        });
        saved.unwrap_or_else(|error| {
            self.stop(error);
            Plan::default()
        })
    }

    fn plan(&mut self, campaign: &mut Campaign, may_start: bool) -> Result<Plan> {
        let mut plan = Plan::default();
        let (mut abandoned, mut claimed) = (Vec::new(), 0);
        self.tell(campaign, &mut plan)?;
        for trial in campaign.optimizer.pending() {
            match Claim::owner(&self.files, trial)? {
                Owner::Person => {}
                Owner::LiveRun => claimed += 1,
                Owner::DeadRun(mut claim) => match claim.noted() {
                    Some(verdict) => self.finished.push((claim, verdict)),
                    None => abandoned.push(claim),
                },
            }
        }
        self.tell(campaign, &mut plan)?;
        self.give_up_if_hopeless(campaign)?;
        self.progress.show(campaign);

        let wanted = self.options.trials.saturating_sub(campaign.finished() + claimed);
        let idle = self.options.workers.get() - self.running;
        let is_unfinished = campaign.finished() < self.options.trials;
        plan.wait = is_unfinished && (claimed > self.running || !may_start);
        if may_start && self.fault.is_none() {
            let count = wanted.min(idle).min(limits::BATCH);
            plan.start.extend(abandoned.into_iter().take(count));
            self.ask(campaign, count - plan.start.len(), &mut plan)?;
        }
        Ok(plan)
    }

    fn tell(&mut self, campaign: &mut Campaign, plan: &mut Plan) -> Result<()> {
        for (claim, verdict) in std::mem::take(&mut self.finished) {
            let id = claim.trial.id();
            match verdict.record(&mut campaign.optimizer, id)? {
                None => self.failures.clear(),
                Some(reason) => {
                    let fate = if matches!(verdict, Verdict::Lost(_)) { "lost" } else { "failed" };
                    self.progress.say(&format!("trial {id} {fate}: {reason}"));
                    self.failures.push((id, reason));
                }
            }
            plan.release.push(claim);
        }
        Ok(())
    }

    fn ask(&mut self, campaign: &mut Campaign, count: usize, plan: &mut Plan) -> Result<()> {
        if count == 0 {
            return Ok(());
        }
        let is_idle = self.running == 0 && plan.start.is_empty() && !plan.wait;
        match campaign.optimizer.ask_batch(count) {
            Ok(trials) if trials.is_empty() && is_idle => {
                self.progress.say("every point has been tried or is pending")
            }
            Ok(trials) => {
                for trial in trials {
                    plan.start.push(Claim::new(&self.files, trial)?);
                }
            }
            // The results still to come may open a way.
            Err(bayesopt::Error::Stuck(_)) if !is_idle => {}
            Err(error) => self.stop(error.into()),
        }
        Ok(())
    }

    /// A command that never works says nothing about the points, so its failures are withdrawn.
    fn give_up_if_hopeless(&mut self, campaign: &mut Campaign) -> Result<()> {
        let Some((last, reason)) = self.failures.last() else { return Ok(()) };
        let (count, trials) = (self.failures.len(), campaign.optimizer.trials());
        let never_worked = campaign.finished() >= self.options.trials
            && trials.iter().all(|trial| trial.status() != Status::Complete);
        if count >= self.options.max_failures.get() || never_worked {
            let error = anyhow!(
                "the command keeps failing ({count} in a row), so those trials are withdrawn; if so \
                 many points can really be bad, raise --max-failures or --trials\n\
                 trial {last}: {reason}\neach trial's output is in {}",
                self.files.work("trials").display()
            );
            self.failures.iter().try_for_each(|(id, _)| campaign.withdraw(*id))?;
            self.stop(error);
        }
        Ok(())
    }
}
