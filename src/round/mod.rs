//! What a strategy is given and what it fills: the history, the models, the batch and the memory.

mod batch;
mod cost;
mod dissimilarity;
mod fidelity;
mod history;
mod memory;
mod next;
mod outcomes;
mod outlook;
mod penalty;
mod position;
mod ranking;
mod reach;
mod recommend;
mod related;
mod rules;
mod scope;
pub(crate) mod subspace;

use std::collections::BTreeSet;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

pub use batch::{Batch, Candidate};
pub use history::History;
pub use memory::Memory;
pub use outlook::Outlook;
pub use scope::Scope;

pub(crate) use position::Position;
pub(crate) use ranking::Ranking;
pub(crate) use recommend::{best_mean_anywhere, best_result, feasibility};

use crate::defaults::Setup;
use crate::numeric::random::stream;
use crate::search::Region;
use crate::{Deadline, Random};

/// What a strategy sees at one ask. [`Strategy`](crate::strategy::Strategy) has an example.
pub struct Round<'a> {
    pub(crate) setup: &'a Setup,
    pub(crate) history: History,
    pub(crate) region: Region,
    pub(crate) position: Option<Position>,
    pub(crate) seed: u64,
    pub(crate) next_id: u64,
    /// The time that the ask was given, and when it runs out.
    pub(crate) time: Option<Duration>,
    pub(crate) deadline: Deadline,
    /// The corners that were cut to meet the deadline.
    pub(crate) cuts: Mutex<BTreeSet<String>>,
    /// Whether the history holds one level of a fidelity, and no other.
    pub(crate) is_one_level: bool,
    /// The model of costs, once a score has needed it.
    pub(crate) cheapness: OnceLock<Option<cost::Cheapness>>,
}

impl Round<'_> {
    /// The problem and the user's parts.
    pub fn setup(&self) -> &Setup {
        self.setup
    }

    /// The trials so far.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// Where points may lie: the space, with any context held.
    pub fn region(&self) -> &Region {
        &self.region
    }

    /// When to stop and return the best so far.
    pub fn deadline(&self) -> Deadline {
        self.deadline
    }

    /// A generator that depends only on the seed and the number of trials.
    pub fn random(&self) -> Random {
        stream(self.seed, self.next_id)
    }

    /// Notes a corner that was cut to meet the deadline.
    fn cut(&self, corner: impl Into<String>) {
        self.cuts.lock().unwrap_or_else(PoisonError::into_inner).insert(corner.into());
    }

    /// Says which corners were cut, if any.
    pub(crate) fn corners_cut(&self) -> Option<String> {
        let cuts = self.cuts.lock().unwrap_or_else(PoisonError::into_inner);
        let cuts = Vec::from_iter(cuts.iter().map(String::as_str));
        (!cuts.is_empty()).then(|| format!("to meet the deadline, {}", cuts.join("; ")))
    }
}
