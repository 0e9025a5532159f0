//! A trust region as a state machine. It reads no results: `judge` turns those into events.

use serde::{Deserialize, Serialize};

use crate::defaults::tuned::trust_region::*;
use crate::round::Round;
use crate::search::Region;

/// A suggestion whose result has not been seen yet.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Step {
    pub id: u64,
    /// How far a local step went from the centre. A global step has none.
    pub length: Option<f64>,
}

/// A box about a good result. Results are named by their trials' ids.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct State {
    pub centre: u64,
    /// The best result when last looked at.
    pub leader: u64,
    pub radius: f64,
    /// How many times the usual number of results the local model needs, to see through the noise.
    pub widening: f64,
    /// Whether the next step is local: the kind changes whenever a step fails.
    is_local: bool,
    /// How many steps outside the box have missed, which says what kind is next.
    far_misses: usize,
    pub steps: Vec<Step>,
    /// The centre when progress was last judged, and the local results since.
    pub checkpoint: u64,
    pub since_checkpoint: u32,
    /// Optima that have been refined to the end.
    pub settled: Vec<u64>,
}

/// What moves a trust region.
#[derive(Clone, Copy, Debug)]
pub(super) enum Event {
    /// A point was suggested: this far from the centre, if the step is local.
    Suggested { id: u64, length: Option<f64> },
    /// A local step of this length beat the centre.
    Improved { id: u64, length: f64 },
    /// Some other result became the best, this far from the centre.
    Overtaken { id: u64, separation: f64 },
    /// It read exactly as the centre does, so the box lies on a plateau.
    Tied,
    /// A local step did not beat the centre.
    LocalMiss,
    /// It was long, and far worse.
    Overshot,
    /// A global step did not beat the best. Local steps have their turn after a run of this many.
    GlobalMiss { run: usize },
    /// The local model calls this share of its variance noise.
    Modelled { noise_share: f64, incumbent: Option<u64>, extent: f64 },
    /// Progress was judged worth going on with.
    Progressing,
    /// The basin has nothing more to give, and this result may lie in another.
    Settled { next: u64 },
}

impl State {
    pub fn new(best: u64) -> Self {
        Self {
            centre: best,
            leader: best,
            radius: FIRST_RADIUS,
            widening: 1.0,
            is_local: false,
            far_misses: 0,
            steps: Vec::new(),
            checkpoint: best,
            since_checkpoint: 0,
            settled: Vec::new(),
        }
    }

    pub fn apply(&mut self, event: Event) {
        match event {
            Event::Suggested { id, length } => self.steps.push(Step { id, length }),
            Event::Improved { id, length } => {
                (self.centre, self.is_local) = (id, true);
                self.radius = self.radius.max(GROWTH * length);
            }
            Event::Overtaken { id, separation } => {
                (self.centre, self.radius) = (id, self.radius.max(separation.min(FIRST_RADIUS)));
            }
            Event::LocalMiss => (self.radius, self.is_local) = (SHRINKAGE * self.radius, false),
            Event::Overshot => (self.radius, self.is_local) = (RECOIL * self.radius, false),
            Event::Tied => (self.radius, self.is_local) = (GROWTH * self.radius, false),
            Event::GlobalMiss { run } => {
                self.far_misses = self.far_misses.wrapping_add(1);
                self.is_local = self.far_misses.is_multiple_of(run);
            }
            // Single results then mean little, so the model's incumbent is the centre.
            Event::Modelled { noise_share, incumbent, extent } if noise_share > NOISE_SHARES.1 => {
                self.centre = incumbent.unwrap_or(self.centre);
                self.widening = (self.widening * WIDENING).min(WIDEST);
                self.radius = self.radius.max(NOISY_RADIUS * extent);
            }
            Event::Modelled { noise_share, .. } if noise_share < NOISE_SHARES.0 => {
                self.widening = (self.widening / WIDENING).max(1.0);
            }
            Event::Modelled { .. } => {}
            Event::Progressing => (self.checkpoint, self.since_checkpoint) = (self.centre, 0),
            Event::Settled { next } => {
                self.settled.insert(0, self.centre);
                self.settled.truncate(SETTLED);
                (self.centre, self.radius, self.is_local) = (next, APART, true);
                self.apply(Event::Progressing);
            }
        }
        self.radius = self.radius.clamp(RADII.0, RADII.1);
    }

    /// The centre's row of the history.
    pub fn row(&self, round: &Round) -> usize {
        round.history().row_of(self.centre).unwrap_or_default()
    }

    pub fn centre(&self, round: &Round) -> Vec<f64> {
        round.history().x.row(self.row(round)).to_vec()
    }

    /// Whether the next step should be local. Steps that are awaited together are of both kinds.
    pub fn prefers_local(&self) -> bool {
        let local = self.steps.iter().filter(|step| step.length.is_some()).count();
        let global = self.steps.len() - local;
        if local == global { self.is_local } else { local < global }
    }

    /// The turn of the next step that is not local.
    pub fn far_turn(&self) -> usize {
        self.far_misses.wrapping_add(self.steps.iter().filter(|step| step.length.is_none()).count())
    }

    /// The part of `region` in the box. It takes in every category, and the neighbouring levels.
    pub fn confine(&self, region: Region, centre: &[f64]) -> Region {
        let space = region.space().clone();
        space.ordered_axes().fold(region, |region, index| {
            let (axis, x) = (&space.axes()[index], centre[index]);
            let (mut low, mut high) = (x - self.radius, x + self.radius);
            if !axis.is_continuous() {
                let level = axis.nearest_level(x);
                (low, high) =
                    (low.min(axis.level(level.saturating_sub(1))), high.max(axis.level(level + 1)));
            }
            region.narrowed(index, low, high)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(events: &[Event]) -> State {
        let mut state = State::new(0);
        events.iter().for_each(|&event| state.apply(event));
        state
    }

    #[test]
    fn each_kind_of_step_goes_on_until_it_misses() {
        let improved = Event::Improved { id: 1, length: 0.2 };
        assert!(!after(&[Event::Overtaken { id: 1, separation: 0.3 }]).prefers_local());
        assert!(after(&[Event::GlobalMiss { run: 1 }, improved]).prefers_local());
        assert!(!after(&[improved, Event::LocalMiss]).prefers_local());
    }

    #[test]
    fn the_box_follows_its_steps_within_bounds() {
        assert!(after(&[Event::Improved { id: 1, length: 0.2 }]).radius > FIRST_RADIUS);
        assert!(after(&[Event::Overshot]).radius < after(&[Event::LocalMiss]).radius);
        assert_eq!(after(&[Event::Overshot; 100]).radius, RADII.0);
    }

    #[test]
    fn a_settled_basin_is_remembered_and_left() {
        let state = after(&[Event::Overshot, Event::Settled { next: 7 }]);
        assert_eq!((state.centre, state.radius, &state.settled[..]), (7, APART, &[0][..]));
    }
}
