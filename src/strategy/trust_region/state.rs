//! Where a trust region stands, and how results move it.

use serde::{Deserialize, Serialize};

use crate::round::scope::Merits;
use crate::search::Region;
use crate::strategy::{Memory, Round};

const KEY: &str = "walk";
/// Radii are half the side of the box, in coordinates.
const FIRST_RADIUS: f64 = 0.2;
const RADII: (f64, f64) = (1e-7, 0.5);
/// A success widens the box to this many times its step; a failure shrinks it by this factor.
const GROWTH: f64 = 2.0;
const SHRINKAGE: f64 = 0.8;
/// A long step that fails badly shrinks it by this, or the model keeps trying the edges.
const RECOIL: f64 = 0.4;
/// The best basin is never left while the box is wider than this.
const SETTLED_RADIUS: f64 = 0.05;
/// Results with this separation may lie in different basins.
const APART: f64 = 0.15;
/// The most settled optima that are remembered, and the most results searched for a new start.
const SETTLED: usize = 32;
const CONTENDERS: usize = 400;

/// A suggestion whose result has not been seen yet.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Step {
    id: u64,
    /// How far a local step went from the centre. A global step has none.
    length: Option<f64>,
}

/// A box about a good result, which grows on success, shrinks on failure, and moves to another basin
/// once its own has nothing more to give.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Walk {
    /// The ids of the trial at the centre, and of the best trial when last looked at.
    centre: u64,
    leader: u64,
    radius: f64,
    /// How many times the usual number of results the local model needs, to see through the noise.
    widening: f64,
    /// Whether the next step is local: the kind changes whenever a step fails.
    is_local: bool,
    steps: Vec<Step>,
    /// The centre when progress was last judged, and the local results since.
    checkpoint: u64,
    since_checkpoint: u32,
    /// Optima that have been refined to the end.
    settled: Vec<u64>,
}

impl Walk {
    /// The walk after the results that have come in, unless no result can be a centre.
    pub fn resume(round: &Round, memory: &Memory) -> Option<Self> {
        let (merits, history) = (round.merits(), round.history());
        let best = merits.best()?;
        let leader = history.ids[best];
        let is_sound = |walk: &Self| {
            let has_centre =
                history.row_of(walk.centre).is_some_and(|row| merits.of(row).is_finite());
            has_centre && (RADII.0..=RADII.1).contains(&walk.radius) && walk.widening >= 1.0
        };
        let mut walk = memory.get(KEY).filter(is_sound).unwrap_or(Self {
            centre: leader,
            leader,
            radius: FIRST_RADIUS,
            widening: 1.0,
            is_local: false,
            steps: Vec::new(),
            checkpoint: leader,
            since_checkpoint: 0,
            settled: Vec::new(),
        });
        walk.learn(round, &merits, best);
        walk.move_on_if_settled(round, &merits, best);
        Some(walk)
    }

    pub fn save(&self, memory: &mut Memory) {
        memory.set(KEY, self);
    }

    fn row(&self, round: &Round) -> usize {
        round.history().row_of(self.centre).unwrap_or_default()
    }

    pub fn centre(&self, round: &Round) -> Vec<f64> {
        round.history().x.row(self.row(round)).to_vec()
    }

    pub fn widening(&self) -> f64 {
        self.widening
    }

    /// Whether the next step should be local. Steps that are awaited together are of both kinds.
    pub fn prefers_local(&self) -> bool {
        let local = self.steps.iter().filter(|step| step.length.is_some()).count();
        let global = self.steps.len() - local;
        if local == global { self.is_local } else { local < global }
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

    pub fn record(&mut self, id: u64, length: Option<f64>) {
        self.steps.push(Step { id, length });
    }

    /// Takes in how much of the neighbourhood's variance the local model calls noise. Where that is
    /// much, single results mean little: the centre is the model's incumbent, and the view widens.
    pub fn heed_noise(&mut self, share: f64, incumbent: Option<u64>, extent: f64) {
        const FACTOR: f64 = 1.3;
        if share > 0.5 {
            self.centre = incumbent.unwrap_or(self.centre);
            self.widening = (self.widening * FACTOR).min(64.0);
            self.radius = self.radius.max(0.25 * extent).min(RADII.1);
        } else if share < 0.15 {
            self.widening = (self.widening / FACTOR).max(1.0);
        }
    }

    /// Results that arrive together count as one success or one failure.
    fn learn(&mut self, round: &Round, merits: &Merits, best: usize) {
        let (history, centre) = (round.history(), self.row(round));
        let finished: Vec<(usize, Option<f64>)> = self
            .steps
            .iter()
            .filter_map(|step| Some((history.row_of(step.id)?, step.length)))
            .collect();
        self.steps.retain(|step| history.pending_ids.contains(&step.id));
        let local: Vec<(usize, f64)> =
            finished.iter().filter_map(|&(row, length)| Some((row, length?))).collect();
        self.since_checkpoint = self.since_checkpoint.saturating_add(local.len() as u32);
        let top = local.iter().copied().max_by(|a, b| merits.of(a.0).total_cmp(&merits.of(b.0)));
        let has_new_leader =
            std::mem::replace(&mut self.leader, history.ids[best]) != history.ids[best];
        match top.filter(|&(row, _)| merits.of(row) > merits.of(centre)) {
            Some((row, length)) if row == best || !has_new_leader => {
                (self.centre, self.is_local) = (history.ids[row], true);
                self.radius = self.radius.max(GROWTH * length);
            }
            _ if has_new_leader => {
                self.radius = self.radius.max(separation(round, best, centre).min(FIRST_RADIUS));
                self.centre = self.leader;
            }
            _ if !local.is_empty() => {
                let has_overshot = top.is_some_and(|(row, length)| {
                    length > 0.3 * self.radius && is_far_worse(round, merits, row, centre)
                });
                self.radius *= if has_overshot { RECOIL } else { SHRINKAGE };
                self.is_local = false;
            }
            _ if !finished.is_empty() => self.is_local = true,
            _ => {}
        }
        self.radius = self.radius.clamp(RADII.0, RADII.1);
    }

    /// Judges progress now and then. The best basin is left once it gains next to nothing of its lead
    /// over the rest of the space; any other, once it is not catching up.
    fn move_on_if_settled(&mut self, round: &Round, merits: &Merits, best: usize) {
        let (history, centre) = (round.history(), self.row(round));
        let settled: Vec<usize> =
            self.settled.iter().filter_map(|&id| history.row_of(id)).collect();
        let has_slid_back = centre != best
            && settled.iter().any(|&row| {
                merits.of(row) > merits.of(centre) && separation(round, row, centre) < 0.5 * APART
            });
        let patience = round.setup().space().dimension() as u32 + 4;
        if self.widening > 1.0 || (self.since_checkpoint < patience && !has_slid_back) {
            return;
        }
        let gain = history
            .row_of(self.checkpoint)
            .map_or(f64::INFINITY, |row| merits.of(centre) - merits.of(row));
        let ranked = merits.ranked(CONTENDERS);
        let elsewhere = ranked.iter().find(|&&row| separation(round, row, centre) > APART);
        let worthwhile = match elsewhere {
            _ if centre != best => 0.1 * (merits.of(best) - merits.of(centre)),
            Some(&row) => 2e-4 * (merits.of(centre) - merits.of(row)),
            None => 0.0,
        };
        if has_slid_back || (gain <= worthwhile && (centre != best || self.radius < SETTLED_RADIUS))
        {
            self.settled.insert(0, self.centre);
            self.settled.truncate(SETTLED);
            // A result with nothing better nearby may lie in a basin of its own.
            let stands_alone = |&(rank, &row): &(usize, &usize)| {
                let mut others = ranked[..rank].iter().chain(&settled).chain([&centre]);
                others.all(|&other| separation(round, row, other) > APART)
            };
            let next = ranked.iter().enumerate().find(stands_alone).map_or(best, |(_, &row)| row);
            (self.centre, self.radius, self.is_local) = (history.ids[next], APART, true);
        }
        (self.checkpoint, self.since_checkpoint) = (self.centre, 0);
    }
}

/// Whether `row` trails `centre` by several times the spread of the best few results.
fn is_far_worse(round: &Round, merits: &Merits, row: usize, centre: usize) -> bool {
    let best = merits.ranked(round.setup().space().dimension() + 2);
    let spread = best.first().zip(best.last()).map_or(0.0, |(&a, &b)| merits.of(a) - merits.of(b));
    merits.of(centre) - merits.of(row) > 3.0 * spread
}

/// The root mean square difference between the coordinates of two results.
fn separation(round: &Round, a: usize, b: usize) -> f64 {
    let (space, x) = (round.setup().space(), &round.history().x);
    (space.squared_distance(x.row(a), x.row(b)) / space.dimension() as f64).sqrt()
}
