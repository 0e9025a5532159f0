//! What the results that have come in mean for a trust region.

use super::state::{Event, State};
use crate::defaults::tuned::trust_region::*;
use crate::round::{Ranking, Round};

/// The state after the latest results, unless no result can be a centre.
pub(super) fn advance(saved: Option<State>, round: &Round) -> Option<State> {
    let (ranking, history) = (round.ranking(), round.history());
    let judge = Judge { best: ranking.best()?, ranking, round };
    let is_sound = |state: &State| {
        let centre = history.row_of(state.centre).map(|row| judge.ranking.merit(row));
        centre.is_some_and(f64::is_finite)
            && (RADII.0..=RADII.1).contains(&state.radius)
            && state.widening >= 1.0
    };
    let mut state = saved.filter(is_sound).unwrap_or_else(|| State::new(history.ids[judge.best]));
    let finished =
        state.steps.iter().filter_map(|step| Some((history.row_of(step.id)?, step.length)));
    let finished: Vec<_> = finished.collect();
    let local: Vec<_> = finished.iter().filter_map(|&(row, length)| Some((row, length?))).collect();
    if let Some(event) = judge.steps(&state, &local, !finished.is_empty()) {
        state.apply(event);
    }
    state.steps.retain(|step| history.pending_ids.contains(&step.id));
    state.since_checkpoint = state.since_checkpoint.saturating_add(local.len() as u32);
    state.leader = history.ids[judge.best];
    if let Some(event) = judge.progress(&state) {
        state.apply(event);
    }
    Some(state)
}

struct Judge<'a> {
    round: &'a Round<'a>,
    ranking: Ranking<'a>,
    /// The row of the best result.
    best: usize,
}

impl Judge<'_> {
    /// How far one result is ahead of another.
    fn lead(&self, row: usize, other: usize) -> f64 {
        self.ranking.merit(row) - self.ranking.merit(other)
    }

    /// The root mean square difference between the coordinates of two results.
    fn separation(&self, a: usize, b: usize) -> f64 {
        let (space, x) = (self.round.setup().space(), &self.round.history().x);
        (space.squared_distance(x.row(a), x.row(b)) / space.active_dimension()).sqrt()
    }

    /// Results that arrive together count as one success or one failure. `local` has the row and the
    /// length of each local step among them.
    fn steps(&self, state: &State, local: &[(usize, f64)], any_finished: bool) -> Option<Event> {
        let (ids, centre, best) = (&self.round.history().ids, state.row(self.round), self.best);
        let merit = |row| self.ranking.merit(row);
        let has_new_leader = state.leader != ids[best];
        match local.iter().copied().max_by(|a, b| merit(a.0).total_cmp(&merit(b.0))) {
            Some((row, length))
                if self.lead(row, centre) > 0.0 && (row == best || !has_new_leader) =>
            {
                Some(Event::Improved { id: ids[row], length })
            }
            _ if has_new_leader => {
                Some(Event::Overtaken { id: ids[best], separation: self.separation(best, centre) })
            }
            Some((row, length))
                if length > LONG_STEP * state.radius && self.is_far_worse(row, centre) =>
            {
                Some(Event::Overshot)
            }
            Some((row, _)) if self.lead(row, centre) == 0.0 => Some(Event::Tied),
            Some(_) => Some(Event::LocalMiss),
            None => any_finished.then_some(Event::GlobalMiss { run: super::far::run(self.round) }),
        }
    }

    /// Whether `row` trails `centre` by several times the spread of the best few results.
    fn is_far_worse(&self, row: usize, centre: usize) -> bool {
        let top = self.ranking.top(self.round.setup().space().active_dimension() as usize + 2);
        let spread = top.last().map_or(0.0, |&last| self.lead(self.best, last));
        self.round.is_eligible(row) && self.lead(centre, row) > FAR_WORSE * spread
    }

    /// Judges progress now and then. The best basin is left once it gains next to nothing of its lead
    /// over the rest of the space; any other, once it is not catching up.
    fn progress(&self, state: &State) -> Option<Event> {
        let (history, centre, best) = (self.round.history(), state.row(self.round), self.best);
        let settled: Vec<usize> =
            state.settled.iter().filter_map(|&id| history.row_of(id)).collect();
        let has_slid_back = centre != best
            && settled.iter().any(|&row| {
                self.lead(row, centre) > 0.0 && self.separation(row, centre) < 0.5 * APART
            });
        let patience = self.round.setup().space().active_dimension() as u32 + PATIENCE;
        if state.widening > 1.0 || (state.since_checkpoint < patience && !has_slid_back) {
            return None;
        }
        let gain =
            history.row_of(state.checkpoint).map_or(f64::INFINITY, |row| self.lead(centre, row));
        let ranked = self.ranking.top(CONTENDERS);
        let is_spent = if centre == best {
            let elsewhere = ranked.iter().find(|&&row| self.separation(row, centre) > APART);
            let lead = elsewhere.map_or(0.0, |&row| self.lead(centre, row));
            gain <= WORTH_REFINING * lead && state.radius < SETTLED_RADIUS
        } else {
            gain <= WORTH_CHASING * self.lead(best, centre)
        };
        if !has_slid_back && !is_spent {
            return Some(Event::Progressing);
        }
        // A result with nothing better nearby may lie in a basin of its own.
        let stands_alone = |&(rank, &row): &(usize, &usize)| {
            let mut others = ranked[..rank].iter().chain(&settled).chain([&centre]);
            others.all(|&other| self.separation(row, other) > APART)
        };
        let next = ranked.iter().enumerate().find(stands_alone).map_or(best, |(_, &row)| row);
        Some(Event::Settled { next: history.ids[next] })
    }
}
