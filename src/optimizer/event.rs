//! Changes to a study as data. Every change is made by one, so a journal of them misses nothing.

use serde::{Deserialize, Serialize};

use super::position::LastTold;
use super::{Optimizer, Trial};
use crate::round::Memory;
use crate::{Error, Result};

/// One change to an [`Optimizer`]. Replaying it fits no model, and gives the same state to the bit.
///
/// ```
/// use bayesopt::{Optimizer, Space};
///
/// let mut optimizer = Optimizer::minimize(Space::from_bounds([0.0..=1.0])?).build()?;
/// let mut copy = optimizer.clone();
/// optimizer.record_events();
/// let trial = optimizer.ask()?;
/// optimizer.tell(trial.id(), 0.3)?;
/// for event in optimizer.take_events() {
///     copy.replay(event)?;
/// }
/// assert_eq!(copy.state(), optimizer.state());
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// Trials were opened.
    Asked {
        /// The new trials.
        trials: Vec<Trial>,
        /// What the strategy carries to the next ask.
        memory: Memory,
    },
    /// An open trial, or one that was never asked for, has its first result or has failed.
    Told(Trial),
    /// A trial changed in a way that takes back nothing: it was cancelled, or gained an outcome.
    Updated(Trial),
    /// A result was replaced or withdrawn.
    Corrected(Trial),
}

impl Event {
    /// The trials that it concerns, as they are after it.
    pub fn trials(&self) -> &[Trial] {
        match self {
            Self::Asked { trials, .. } => trials,
            Self::Told(trial) | Self::Updated(trial) | Self::Corrected(trial) => {
                std::slice::from_ref(trial)
            }
        }
    }

    fn apply(self, trials: &mut Vec<Trial>, last_told: &mut Option<LastTold>, memory: &mut Memory) {
        let mut store = |trial: Trial| {
            tracing::debug!(id = trial.id, status = ?trial.status, "recorded");
            match trials.get_mut(trial.id as usize) {
                Some(old) => *old = trial,
                None => trials.push(trial),
            }
        };
        match self {
            Self::Asked { trials: asked, memory: learnt } => {
                asked.into_iter().for_each(store);
                *memory = learnt;
            }
            Self::Told(trial) => {
                let id = trial.id;
                store(trial);
                *last_told = Some(LastTold { id, trials: trials.len() });
            }
            Self::Updated(trial) => store(trial),
            Self::Corrected(trial) => {
                // Warm starts and trust regions were shaped by the old result.
                *memory = Memory::default();
                store(trial);
            }
        }
    }

    fn trials_mut(&mut self) -> &mut [Trial] {
        match self {
            Self::Asked { trials, .. } => trials,
            Self::Told(trial) | Self::Updated(trial) | Self::Corrected(trial) => {
                std::slice::from_mut(trial)
            }
        }
    }
}

impl Optimizer {
    /// Keeps every later change until [`take_events`](Self::take_events) is called.
    pub fn record_events(&mut self) {
        self.events.get_or_insert_default();
    }

    /// The recorded changes since the last call, oldest first.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.events.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Makes a change that an optimizer with the same settings and earlier trials recorded. It is not
    /// recorded again.
    ///
    /// # Errors
    /// If one of its trials does not fit the settings, or does not follow those that are there.
    pub fn replay(&mut self, mut event: Event) -> Result<()> {
        let (mut problem, mut previous) = (self.setup.problem.clone(), None);
        for (trial, next) in event.trials_mut().iter_mut().zip(self.trials.len() as u64..) {
            if trial.id > next || previous.replace(trial.id) >= Some(trial.id) {
                return Err(Error::trial(trial.id, "it is out of order"));
            }
            trial.readmit(&mut problem)?;
        }
        self.setup.problem = problem;
        self.apply(event);
        Ok(())
    }

    pub(super) fn commit(&mut self, event: Event) {
        if let Some(events) = &mut self.events {
            events.push(event.clone());
        }
        self.apply(event);
    }

    fn apply(&mut self, event: Event) {
        for trial in event.trials() {
            self.tally.replace(self.trials.get(trial.id as usize), trial);
        }
        event.apply(&mut self.trials, &mut self.last_told, &mut self.memory);
    }

    /// Whether changes are recorded, which they are not once another optimizer has taken its place.
    #[cfg(feature = "store")]
    pub(crate) fn is_recording(&self) -> bool {
        self.events.is_some()
    }
}

#[cfg(feature = "store")]
impl super::State {
    /// Makes a recorded change. Its trials are checked when the state is resumed.
    pub(crate) fn replay(&mut self, event: Event) {
        event.apply(&mut self.trials, &mut self.last_told, &mut self.memory);
    }
}
