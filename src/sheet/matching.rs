//! Finding the trials that rows without ids came from.

use std::collections::{BTreeSet, HashSet};

use super::claim::{Claim, Fit, Known};
use crate::Trial;
use crate::operation::Campaign;

/// The trial of each claim, among those not `taken`. The surest fits are made first. Results from the
/// `past` were not made at our suggestions, however near they are.
pub(super) fn assign<'a>(
    claims: &[Claim],
    campaign: &'a Campaign,
    taken: HashSet<u64>,
    past: bool,
) -> Vec<Option<&'a Trial>> {
    if claims.is_empty() {
        return Vec::new();
    }
    let mut unclaimed = Unclaimed::new(campaign, taken);
    let best = Vec::from_iter(claims.iter().map(|claim| unclaimed.best(claim, &|_| true)));
    let fits = || best.iter().map(|best| best.map(|(fit, _)| fit));
    // A sheet that repeats a known row is an old one, in which a date may have been corrected.
    let is_old = fits().flatten().any(|fit| fit <= Fit::Overlaps);
    let is_all_known = claims.len() > 1
        && fits().all(|fit| fit.is_some_and(|it| it <= Fit::Rounded && it != Fit::Awaited));
    let is_allowed = |fit| match fit {
        Fit::Redated => is_old,
        Fit::Rounded => is_all_known,
        Fit::AwaitedRounded => !past,
        _ => true,
    };
    let mut assigned = vec![None; claims.len()];
    let mut queue = BTreeSet::from_iter(fits().zip(0..).filter_map(|(fit, at)| Some((fit?, at))));
    while let Some((hoped, index)) = queue.pop_first() {
        match unclaimed.best(&claims[index], &is_allowed) {
            // The trial that it hoped for is gone, so it waits its turn for the next.
            Some((fit, _)) if fit > hoped => drop(queue.insert((fit, index))),
            Some((_, trial)) => {
                unclaimed.taken.insert(trial.id());
                assigned[index] = Some(trial);
            }
            None => {}
        }
    }
    assigned
}

/// The trials that rows may still be taken for. Equal rows are replicates, so each trial accounts for
/// one row only.
struct Unclaimed<'a> {
    /// Every pending trial and every result ever told, in order of the [`key`] of its coordinates.
    trials: Vec<(f64, Known<'a>)>,
    taken: HashSet<u64>,
}

/// A number that is near for points that are near, and seldom otherwise.
fn key(x: &[f64]) -> f64 {
    x.iter().zip(1..).map(|(x, index)| x * f64::from(index).sqrt()).sum()
}

impl<'a> Unclaimed<'a> {
    fn new(campaign: &'a Campaign, taken: HashSet<u64>) -> Self {
        let optimizer = &campaign.optimizer;
        let placed = |trial: &'a Trial| {
            Known::new(trial, optimizer.space()).map(|known| (key(&known.x), known))
        };
        let all = campaign.ever_told().chain(optimizer.pending());
        let mut trials = Vec::from_iter(all.filter_map(placed));
        trials.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self { trials, taken }
    }

    fn best(&self, claim: &Claim, is_allowed: &dyn Fn(Fit) -> bool) -> Option<(Fit, &'a Trial)> {
        let (middle, reach) = (key(&claim.x), key(&claim.slack));
        let start = self.trials.partition_point(|it| it.0 < middle - reach);
        let near = self.trials[start..].iter().take_while(|it| it.0 <= middle + reach);
        let mut best: Option<((Fit, f64), &Trial)> = None;
        for (_, known) in near.filter(|it| !self.taken.contains(&it.1.trial.id())) {
            let Some(fit) = claim.fit(known).filter(|it| is_allowed(it.0)) else { continue };
            if best.is_none_or(|(other, _)| fit < other) {
                best = Some((fit, known.trial));
            }
            if fit.0 == Fit::Copy {
                break;
            }
        }
        best.map(|((fit, _), trial)| (fit, trial))
    }
}
