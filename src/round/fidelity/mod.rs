//! Fidelities. Each level is a study of its own. The strategy first searches a cheap one, and the cheap
//! ones then guide its search at the target as earlier studies do.

mod price;

use std::collections::BTreeMap;

use ndarray::{ArrayView1, Axis};

use super::{Candidate, History, Memory, Round};
use crate::defaults::tuned::fidelity::*;
use crate::defaults::{Setup, related};
use crate::kernel::MainEffects;
use crate::numeric::linalg::rows_of;
use crate::surrogate::{GaussianProcess, Model};
use crate::{Error, Result};
use price::Price;

/// A level's distance from the target in whole octaves, or `None` for the target itself. The trials on
/// one rung are one study.
type Rung = Option<i32>;

/// The trials of one ask's study, by level.
struct Ladder<'a> {
    round: &'a Round<'a>,
    axis: usize,
    target: f64,
    price: Price<'a>,
}

impl Round<'_> {
    /// Up to `count` points from `propose`, each at its fidelity. If the budget `is_ending`, only results
    /// that can be best are of use.
    pub(crate) fn at_fidelities(
        &self,
        count: usize,
        is_ending: bool,
        memory: &mut Memory,
        propose: impl Fn(&Round, &mut Memory) -> Result<Vec<Candidate>>,
    ) -> Result<Vec<Candidate>> {
        let Some((axis, target)) = self.setup.target_fidelity() else {
            return propose(self, memory);
        };
        let ladder = Ladder { round: self, axis, target, price: Price::new(self, (axis, target)) };
        let guides = ladder.guides(memory)?;
        let setup = |own: Rung| {
            let others = guides.iter().filter(|(rung, _)| **rung != own).map(|(_, model)| model);
            let related = self.setup.related.iter().chain(others).cloned().collect();
            Setup { related, ..self.setup.clone() }
        };
        let guided = setup(None);
        let full = ladder.study(None, &guided);
        if let Some(level) = ladder.price.cheap_level().filter(|_| !is_ending)
            && let rung = ladder.rung(level)
            && let trust = guides.get(&rung).map(|guide| full.trust_in(guide)).transpose()?
            && ladder.is_worth_trying(level, trust.unwrap_or(1.0), count)
        {
            let setup = setup(rung);
            let cheap = ladder.study(rung, &setup);
            let mut picks = memory.within("cheap", |memory| propose(&cheap, memory))?;
            // The first trial is at the target, so that there is a best result from the start.
            let is_first = ladder.levels().all(|level| ladder.rung(level).is_some());
            picks.iter_mut().skip(is_first.into()).for_each(|pick| pick.x[axis] = level);
            if !picks.is_empty() && picks.iter().all(|pick| self.setup.space.contains(&pick.x)) {
                return Ok(picks);
            }
        }
        propose(&full, memory)
    }
}

impl Ladder<'_> {
    fn rung(&self, level: f64) -> Rung {
        let is_target = self.round.setup.space.is_same([&level], [&self.target]);
        (!is_target).then(|| self.round.setup.level_ratio(level).log2().round() as i32)
    }

    /// The level of each finished trial, and then of each pending one.
    fn levels(&self) -> impl DoubleEndedIterator<Item = f64> {
        let history = &self.round.history;
        history.x.column(self.axis).into_iter().chain(history.pending.column(self.axis)).copied()
    }

    /// The trials of one rung, as if they were at the target and there were no others.
    fn study<'s>(&'s self, rung: Rung, setup: &'s Setup) -> Round<'s> {
        let (round, all) = (self.round, &self.round.history);
        let own = |levels: ArrayView1<f64>| {
            Vec::from_iter((0..levels.len()).filter(|&row| self.rung(levels[row]) == rung))
        };
        let (rows, awaited) = (own(all.x.column(self.axis)), own(all.pending.column(self.axis)));
        let mut history = History {
            ids: rows.iter().map(|&row| all.ids[row]).collect(),
            x: rows_of(all.x.view(), &rows),
            values: all.values.select(Axis(0), &rows),
            deviations: all.deviations.select(Axis(0), &rows),
            failed: rows.iter().map(|&row| all.failed[row]).collect(),
            stopped: vec![false; rows.len()],
            costs: rows.iter().map(|&row| all.costs[row]).collect(),
            pending: rows_of(all.pending.view(), &awaited),
            pending_ids: awaited.iter().map(|&row| all.pending_ids[row]).collect(),
            rows: all.rows.clone(),
        };
        history.x.column_mut(self.axis).fill(self.target);
        history.pending.column_mut(self.axis).fill(self.target);
        Round {
            setup,
            history,
            region: round.region.clone(),
            position: round.position.clone(),
            is_one_level: true,
            cuts: Default::default(),
            cheapness: Default::default(),
            ..*round
        }
    }

    /// A model of the ranks on each of the fullest cheap rungs. Infeasible results rank last.
    fn guides(&self, memory: &mut Memory) -> Result<BTreeMap<Rung, Model>> {
        let mut counts = BTreeMap::new();
        self.levels().filter_map(|level| self.rung(level)).for_each(|rung| {
            *counts.entry(rung).or_insert(0) += 1;
        });
        let mut fullest = Vec::from_iter(counts.into_iter().filter(|&(_, count)| count >= FEWEST));
        fullest.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let mut guides = BTreeMap::new();
        for (rung, _) in fullest.into_iter().take(GUIDES) {
            let study = self.study(Some(rung), self.round.setup);
            let ranking = study.ranking();
            if ranking.best().is_none() || study.history.successes() < 2 {
                continue;
            }
            let merits = Vec::from_iter((0..study.history.ids.len()).map(|row| ranking.merit(row)));
            let data = related::ranks(&study.setup.space, study.history.x.clone(), &merits)?;
            let name = format!("(ranks at fidelity × {})", 2_f64.powi(rung));
            match study.fit(&name, &GaussianProcess::new(MainEffects::default()), &data, memory) {
                Err(Error::Fit(_)) => {}
                model => drop(guides.insert(Some(rung), model?)),
            }
        }
        Ok(guides)
    }

    /// Whether the next `count` trials go to the cheap `level`, whose ranks agree this far with the target's.
    fn is_worth_trying(&self, level: f64, trust: f64, count: usize) -> bool {
        let (rung, price) = (self.rung(level), self.price.of(level));
        let axes = self.round.setup.space.active_dimension() - 1.0;
        let tried = self.levels().filter(|&other| self.rung(other) == rung).count();
        let then = (tried + count / 2) as f64;
        let is_scouting =
            tried == 0 || then < (axes + 1.0) * SCOUTS_AN_AXIS.min(SCOUTING_COST / price);
        let spent: f64 = self.levels().map(|level| self.price.of(level)).sum();
        let is_behind = then * price < SHARE * spent && trust > TRUSTED;
        let run = self.levels().rev().take_while(|&level| self.rung(level).is_some()).count();
        (is_scouting && trust > MISLEADING || is_behind) && run < LONGEST_RUN && self.works(rung)
    }

    /// Whether trials on a rung do not mostly fail, where those on others do less.
    fn works(&self, rung: Rung) -> bool {
        let (mut here, mut elsewhere) = ((0.0, 0.0), (0.0, 1.0));
        for (level, &failed) in self.levels().zip(&self.round.history.failed) {
            let (successes, all) =
                if self.rung(level) == rung { &mut here } else { &mut elsewhere };
            (*successes, *all) = (*successes + f64::from(!failed), *all + 1.0);
        }
        here.0 + 1.0 > 0.5 * here.1 * elsewhere.0 / elsewhere.1
    }
}
