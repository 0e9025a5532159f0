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
/// A study is long once it has this many results for each parameter. Then this many steps that leave
/// the trust region must miss before local ones have another turn.
pub const LONG_STUDY: f64 = 18.0;
pub const LONG_RUN: usize = 3;
/// Hyperparameters are adjusted once this share of a model's results is new, and fitted afresh once
/// this larger share is.
pub const ADJUST_SHARE: f64 = 0.05;
pub const RESTART_SHARE: f64 = 0.15;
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
    pub const WORTH_REFINING: f64 = 2e-4;
    pub const SETTLED_RADIUS: f64 = 0.05;
    /// Any other basin is left once it closes less than this share of its gap to the best.
    pub const WORTH_CHASING: f64 = 0.1;
    /// Results with this root mean square separation may lie in different basins.
    pub const APART: f64 = 0.15;
    /// The most settled optima that are remembered, and the most results searched for a restart.
    pub const SETTLED: usize = 32;
    pub const CONTENDERS: usize = 400;
}

/// Earlier studies.
pub mod related {
    /// The most first points that they choose. The centre follows.
    pub const PORTFOLIO: usize = 3;
    /// In that choice, what they agree on counts for this much beside what each still lacks.
    pub const CONSENSUS: f64 = 0.02;
    /// Afterwards their normal scores, times this over the number of results, add to the log score.
    pub const STRENGTH: f64 = 20.0;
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

/// Fidelities.
pub mod fidelity {
    /// The cheaper levels, each this many times further from the target than the last.
    pub const RUNGS: i32 = 3;
    pub const RATIO: f64 = 3.0;
    /// What a level reveals is divided by its cost to this power. At 1 too much goes on the cheapest.
    pub const THRIFT: f64 = 0.5;
    /// The target is tried once the cheap cost since the last time, times the point's chance of being
    /// best plus this much, reaches that share of the target's cost.
    pub const HOPE: f64 = 0.1;
    pub const PATIENCE: f64 = 0.4;
}

/// Early stopping. A wrong stop costs far more than a late one, so these are cautious.
pub mod curves {
    /// No trial is stopped until this many have run to the end, nor within this share of its steps.
    pub const FEWEST: usize = 3;
    pub const GRACE: f64 = 0.04;
    /// Gaps to the best are measured in this quantile of the finished trials' gaps.
    pub const TYPICAL_GAP: f64 = 0.25;
    /// A trial is stopped if it is expected to end this many deviations behind the best.
    pub const DEVIATIONS: f64 = 1.0;
}
