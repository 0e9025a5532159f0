//! The numbers behind `auto`, each with its reason. Distances are in coordinates.

use crate::search::Breadth;
use crate::{Space, defaults::Start};

/// Few points, since the model soon knows better than a design does; and one more for each branch.
pub fn start(space: &Space) -> Start {
    let parents = (0..space.dimension()).filter(|&axis| space.is_parent(axis));
    let branches = parents.filter_map(|axis| space.axes()[axis].level_count()).max().unwrap_or(0);
    let size = ((0.75 * space.active_dimension()) as usize + 1).clamp(3, 20);
    Start { size: size + branches.min(20) as usize, centre_first: true }
}

/// The most models that are averaged. Each costs a prediction at every point that is scored.
pub const MEMBERS: usize = 3;
/// A bold step takes deviations as this many times the model's.
pub const BOLDNESS: f64 = 2.0;
/// Where the best result is tied, a local step takes them as this many times the model's.
pub const PLATEAU_BOLDNESS: f64 = 4.0;
/// A study is long once it has this many results, and that many for each parameter. Then this many
/// steps that leave the trust region must miss before local ones have another turn.
pub const LONG_STUDY: (usize, f64) = (100, 8.0);
pub const LONG_RUN: usize = 3;
/// Hyperparameters are adjusted once this share of a model's results is new, and fitted afresh once
/// this larger share is.
pub const ADJUST_SHARE: f64 = 0.08;
pub const RESTART_SHARE: f64 = 0.3;
/// Beyond this many results they barely move and cost most, so those shares grow, up to double.
pub const STEADY_RESULTS: f64 = 100.0;
/// The most results in the model behind a global step, so that its cost does not grow with the study.
pub const OVERVIEW: usize = 200;
/// Beyond this many results, models of all of them are sparse.
pub const INDUCING_POINTS: usize = 400;
/// The model of success takes this many of the latest trials.
pub const RECENT_TRIALS: usize = 400;
/// Under a deadline a model takes this many results, times the cube root of the seconds left. One
/// factorisation cannot be interrupted, and then takes a few per cent of the time.
pub const RESULTS_A_SECOND: f64 = 700.0;
/// A local model takes this many results for each parameter, and at least that many.
pub const NEIGHBOURS_AN_AXIS: f64 = 6.0;
pub const FEWEST_NEIGHBOURS: f64 = 12.0;
/// How hard a step searches, and how hard one along a few axes does.
pub const BREADTH: Breadth = Breadth { samples: 256, starts: 6, steps: 40 };
pub const SUBSPACE_BREADTH: Breadth = Breadth { samples: 48, starts: 2, steps: 12 };
/// Points that are awaited together are kept this share of the searched region apart, where they can be.
pub const SPACING: f64 = 0.02;
/// Up to this many awaited points, noisy expected improvement is worth its cost.
pub const JOINTLY_DRAWN: usize = 32;
/// A recommendation meets every constraint with at least this chance, by the models.
pub const CONFIDENCE: f64 = 0.95;
/// It leaves the best result's basin only for a gain of this many deviations.
pub const CLEAR_GAIN: f64 = 3.0;
/// A penalty is at least 2⁸ times as far from the best value as every ordinary value is.
pub const PENALTY_OCTAVES: usize = 8;

/// Large batches, in which one search serves several picks.
pub mod plate {
    use super::Breadth;

    /// Up to this many awaited points, each pick has a search of its own.
    pub const SMALL: usize = 24;
    /// The best points that a search keeps for each pick, since many lie too near an earlier one.
    pub const CHOICES: usize = 6;

    /// The picks of one search grow with the batch, so the searches grow with its logarithm.
    pub fn picks(awaited: usize) -> usize {
        if awaited < SMALL { 1 } else { awaited / 6 }
    }

    /// A climb for each pick, but a short one.
    pub fn breadth(one: Breadth, picks: usize) -> Breadth {
        let (samples, starts) = (one.samples.max(CHOICES * picks), one.starts.max(picks));
        if picks == 1 { one } else { Breadth { samples, starts, steps: one.steps.min(14) } }
    }
}

/// The trust region. A radius is half the side of its box.
pub mod trust_region {
    pub const FIRST_RADIUS: f64 = 0.2;
    pub const RADII: (f64, f64) = (1e-7, 0.5);
    /// A success widens the box to this many times its step; a failure shrinks it by this factor.
    pub const GROWTH: f64 = 2.0;
    pub const SHRINKAGE: f64 = 0.8;
    /// An overshoot shrinks it by this, or the model keeps trying the edges.
    pub const RECOIL: f64 = 0.4;
    /// An overshoot goes this share of the radius, and trails by this many spreads of the best results.
    pub const LONG_STEP: f64 = 0.3;
    pub const FAR_WORSE: f64 = 3.0;
    /// Where the local model calls more than the second share of its variance noise, it takes this
    /// many times more results, up to a limit; below the first share, fewer again.
    pub const NOISE_SHARES: (f64, f64) = (0.15, 0.5);
    pub const WIDENING: f64 = 1.3;
    pub const WIDEST: f64 = 64.0;
    /// Under such noise the radius is at least this share of those results' extent.
    pub const NOISY_RADIUS: f64 = 0.25;
    /// Progress is judged after this many local results, and one more for each parameter.
    pub const PATIENCE: u32 = 4;
    /// The best basin is left once it gains less than this share of its lead over the rest of the
    /// space, but never while the box is wider than that.
    pub const WORTH_REFINING: f64 = 2e-5;
    pub const SETTLED_RADIUS: f64 = 0.05;
    /// Any other basin is left once it closes less than this share of its gap to the best.
    pub const WORTH_CHASING: f64 = 0.1;
    /// Results with this root mean square separation may lie in different basins.
    pub const APART: f64 = 0.15;
    /// The most settled optima that are remembered, and the most results searched for a restart.
    pub const SETTLED: usize = 32;
    pub const CONTENDERS: usize = 400;
}

/// Which failures are their points' own fault.
pub mod failures {
    /// A point may be to blame if its chance is below this share of the overall rate.
    pub const BLAME: f64 = 0.4;
    /// With this much noise on the labels' scale, some failures strike at random. A run of neighbouring
    /// ones is then blamed only if it is this unlikely.
    pub const NOISY: f64 = 0.25;
    pub const ACCIDENT: f64 = 0.002;
}

/// The priors of `explore`'s models, as medians and deviations of logarithms.
pub mod regression {
    pub const NOISE_SHARE: (f64, f64) = (0.03, 2.0);
    /// This median is multiplied by the root of the dimension.
    pub const LENGTH: (f64, f64) = (0.6, 1.0);
}

/// Earlier studies.
pub mod related {
    /// How many first points there are, with the centre. More would put off learning from today's results.
    pub fn first_points(studies: usize) -> usize {
        if studies == 1 { 2 } else { 4 }
    }

    /// In that choice, what they agree on counts for this much beside what each still lacks.
    pub const CONSENSUS: f64 = 0.02;
    /// Afterwards their normal scores, times this over the root of the number of results, add to the log
    /// score.
    pub const STRENGTH: f64 = 6.3;
    /// A study starts with this much agreement for each result, in normal scores.
    pub const GOOD_FAITH: f64 = 0.15;
}

/// Weighing costs.
pub mod costs {
    /// The model of cost needs this many results, and takes at most that many of the latest.
    pub const FEWEST: usize = 3;
    pub const RESULTS: usize = 60;
    /// Scores are divided by the cost to this power.
    pub const POWER: f64 = 1.0;
}

/// Fidelities. Costs are shares of the target's.
pub mod fidelity {
    /// The cheap level is the one that costs about this, and is not worth trying at that.
    pub const CHEAP: f64 = 0.08;
    pub const DEAREST: f64 = 0.7;
    /// It is first searched with this many trials for each parameter, or as many as that cost buys if fewer.
    pub const SCOUTS_AN_AXIS: f64 = 6.0;
    pub const SCOUTING_COST: f64 = 0.7;
    /// That search ends early if its ranks agree with the target's by less than this.
    pub const MISLEADING: f64 = -0.3;
    /// Afterwards it gets this share of what is spent, while they agree by more than that.
    pub const SHARE: f64 = 0.15;
    pub const TRUSTED: f64 = 0.5;
    /// The target is tried after this many cheap trials in a row, so that the best result keeps up.
    pub const LONGEST_RUN: usize = 15;
    /// At most this many levels guide the search, each with at least that many trials.
    pub const GUIDES: usize = 3;
    pub const FEWEST: usize = 3;
}

/// Early stopping.
pub mod curves {
    /// Most first points are stopped, and so are cheap: the initial design is this many times larger.
    pub const START: usize = 3;
    /// No trial is stopped until this many have run to the end, nor within this share of its steps.
    pub const FEWEST: usize = 2;
    pub const GRACE: f64 = 0.05;
    /// A trial is stopped if its chance of a new best is below this, times the share of its steps left.
    pub const CHANCE: f64 = 0.22;
    /// That chance falls by e for each so many trials' worth of steps since one last ran to its end.
    pub const PATIENCE: f64 = 1.0;
}

/// Forecasts from part of a curve, in the terms of `surrogate::forecast`.
pub mod forecast {
    /// They learn from this many of the best trials that are known in full.
    pub const KNOWN: usize = 20;
    /// The prior deviation of b.
    pub const PACE_SD: f64 = 1.0;
    /// That of a, the share of g's variance that is noise, and a log prior weight: for glimpses that
    /// are sound, that are noisy, and that mislead.
    pub const KINDS: [(f64, f64, f64); 3] =
        [(0.4, 0.003, 0.0), (0.4, 0.3, -1.0), (1.5, 0.003, -2.0)];
    /// The noise grows by this share of d and of e.
    pub const SCATTER: f64 = 0.15;
    /// g's length scale, as a root mean square over the axes.
    pub const LENGTH: f64 = 0.4;
    /// g's deviation is about this share of how far the best trials moved, give or take these octaves.
    pub const SIZE: f64 = 0.3;
    pub const OCTAVES: [f64; 9] = [-9.0, -6.5, -4.5, -3.0, -1.5, 0.0, 1.5, 3.0, 5.0];
}
