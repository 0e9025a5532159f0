//! The requests that change a study.

use std::time::Duration;

use super::{Answer, Asked, Campaign, Entry, Request};
use crate::{Ask, Error, Result};

/// The study that a caller is working on, once it has sent `new` or `resume`.
///
/// ```
/// use bayesopt::operation::{Request, Session};
///
/// assert!(Session::default().perform(Request::Best {}).is_err());
/// ```
#[derive(Clone, Debug, Default)]
pub struct Session(Option<Campaign>);

impl Session {
    /// Carries out any request.
    ///
    /// # Errors
    /// As for [`Campaign::perform`], or if there is no study yet.
    pub fn perform(&mut self, request: Request) -> Result<Answer> {
        self.0 = Some(match (request, &mut self.0) {
            (request, Some(campaign)) => return campaign.perform(request),
            (Request::New { study }, None) => Campaign::new(*study)?,
            (Request::Resume { state }, None) => Campaign::resume(*state)?,
            _ => return Err(Error::invalid("there is no study yet: send `new` or `resume` first")),
        });
        Ok(Answer::Done {})
    }
}

impl Campaign {
    /// Carries out any request.
    ///
    /// # Errors
    /// If the request is faulty, or the study is not in a state that allows it. Nothing has changed.
    pub fn perform(&mut self, request: Request) -> Result<Answer> {
        match request {
            Request::New { study } => *self = Self::new(*study)?,
            Request::Resume { state } => *self = Self::resume(*state)?,
            Request::Ask { count, context, current, seconds } => {
                let time = seconds.map(Duration::try_from_secs_f64).transpose();
                let time = time.map_err(|error| Error::invalid(format!("`seconds`: {error}")))?;
                let ask = Ask::count(count.unwrap_or(1)).context(context.unwrap_or_default());
                let ask = time.into_iter().fold(ask, Ask::within);
                return self.ask(&current.into_iter().fold(ask, Ask::current)).map(Answer::Asked);
            }
            Request::Pick { row } => {
                let trials = vec![(&self.optimizer.ask_row(row)?).into()];
                return Ok(Answer::Asked(Asked { trials, ..Asked::default() }));
            }
            Request::Tell(entry) if entry.id.is_none() => {
                return self.tell(&entry).map(|id| Answer::Added { id });
            }
            Request::Tell(entry) => drop(self.tell(&entry)?),
            Request::Progress { id, step, values, cost } => {
                let values = Entry { values, cost, ..Entry::default() }.measurement();
                return Ok(Answer::Progress { stop: self.optimizer.progress(id, step, values)? });
            }
            Request::Amend(entry) => self.amend(&entry)?,
            Request::Retract { id } => self.optimizer.retract(id)?,
            Request::Fail { id, reason } => {
                self.optimizer.fail(id, reason.as_deref().unwrap_or("no reason was given"))?;
            }
            Request::Cancel { id } => self.optimizer.cancel(id)?,
            Request::Pool { pool } => {
                let mut study = self.study.clone();
                study.pool = Some(pool);
                let builder = study.builder()?.pool_may_change(true);
                (self.optimizer, self.study) = (builder.resume(self.optimizer.state())?, study);
            }
            question => return self.read(question),
        }
        Ok(Answer::Done {})
    }

    /// Opens trials. A strategy that declines to move gives none, and its reason.
    ///
    /// # Errors
    /// As for [`Optimizer::ask_with`](crate::Optimizer::ask_with).
    pub fn ask(&mut self, ask: &Ask) -> Result<Asked> {
        let is_cut = self.optimizer.affordable(ask.size()).is_ok_and(|count| count < ask.size());
        match self.optimizer.ask_with(ask) {
            Ok(trials) => {
                let reason = self.optimizer.corners_cut().filter(|_| !trials.is_empty());
                let is_shared = self.optimizer.space().per_batch_axes().next().is_some();
                let reason = reason.or_else(|| {
                    (is_shared && (1..ask.size()).contains(&trials.len()))
                        .then(|| "no more are untried at the values that this batch shares".into())
                });
                let reason = reason
                    .or_else(|| is_cut.then(|| "the `cost_budget` has no room for more".into()));
                let exhausted = trials.len() < ask.size() && reason.is_none();
                Ok(Asked { trials: trials.iter().map(Into::into).collect(), exhausted, reason })
            }
            Err(Error::Stuck(reason)) => Ok(Asked { reason: Some(reason), ..Asked::default() }),
            Err(error) => Err(error),
        }
    }

    /// Records a result for a trial, some settings or a row, and returns its trial's id.
    ///
    /// # Errors
    /// If the entry is faulty, or its trial has a different result.
    pub fn tell(&mut self, entry: &Entry) -> Result<u64> {
        match (entry.id, &entry.params, entry.row) {
            (Some(id), _, None) => self.optimizer.tell(id, entry.measurement()).map(|()| id),
            (None, Some(point), None) => self.optimizer.add(point, entry.measurement()),
            (None, None, Some(row)) => self.optimizer.add_row(row, entry.measurement()),
            (None, None, None) => Err(Error::invalid("`tell` needs an `id`, `params` or a `row`")),
            _ => Err(Error::invalid("`tell` takes a `row` by itself, without an `id` or `params`")),
        }
    }

    /// Replaces a trial's result, and keeps the old one among those [ever told](Self::ever_told).
    ///
    /// # Errors
    /// If the entry is faulty, or its trial has no result.
    pub fn amend(&mut self, entry: &Entry) -> Result<()> {
        if entry.row.is_some() {
            return Err(Error::invalid("`amend` takes `params`, not `row`"));
        }
        let id = entry.id.ok_or_else(|| Error::invalid("`amend` needs an `id`"))?;
        let old = self.optimizer.trial(id)?.clone();
        self.optimizer.amend(id, entry.measurement())?;
        if *self.optimizer.trial(id)? != old {
            self.replaced.push(old);
        }
        Ok(())
    }

    /// Adds a result, or gives a trial this one whether or not it had another.
    ///
    /// # Errors
    /// If the entry is faulty.
    pub fn record(&mut self, entry: &Entry) -> Result<()> {
        match entry.id.map(|id| self.optimizer.trial(id)).transpose()? {
            Some(trial) if !trial.is_open() => self.amend(entry),
            _ => self.tell(entry).map(drop),
        }
    }

    /// Retracts a trial's result, or cancels the trial if it has none.
    ///
    /// # Errors
    /// If there is no such trial.
    pub fn withdraw(&mut self, id: u64) -> Result<()> {
        if self.optimizer.trial(id)?.is_open() {
            self.optimizer.cancel(id)
        } else {
            self.optimizer.retract(id)
        }
    }
}
