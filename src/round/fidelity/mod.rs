//! Fidelities. The strategy sees every trial as if at the target, and chooses points there. Each is then
//! tried at one cheap level, for as long as that says most of what is unknown of it. Now and then the most
//! promising is promoted to the target, which also teaches the forecasts.

mod price;
mod view;

use ndarray::{Array1, ArrayView1, aview1};

use super::{Candidate, History, Memory, Round};
use crate::defaults::Purpose;
use crate::defaults::tuned::OVERVIEW;
use crate::defaults::tuned::fidelity::*;
use crate::numeric::linalg::block;
use crate::numeric::normal::{cdf, pdf};
use crate::surrogate::{Forecast, Forecaster, Glimpse, Model};
use crate::{Error, Result, Role};
use price::Price;
use view::View;

/// What decides the level of each trial of one ask.
struct Ladder<'a> {
    round: &'a Round<'a>,
    axis: usize,
    target: f64,
    price: Price<'a>,
    /// The cheap level, while one is worth trying.
    cheap: Option<f64>,
    view: View<'a>,
}

impl Round<'_> {
    /// Up to `count` points, each at its fidelity, around those that `propose` gives for the target.
    /// If the budget `is_ending`, only results that can be best are of use.
    pub(crate) fn at_fidelities(
        &self,
        count: usize,
        is_ending: bool,
        is_starting: impl Fn(&History) -> bool,
        memory: &mut Memory,
        propose: impl FnOnce(&Round, &mut Memory, usize) -> Result<Vec<Candidate>>,
    ) -> Result<Vec<Candidate>> {
        let Some((axis, target)) = self.setup.target_fidelity() else {
            return propose(self, memory, count);
        };
        let (price, mut moved) = (Price::new(self, (axis, target)), self.history.clone());
        moved
            .costs
            .iter_mut()
            .zip(moved.x.column(axis))
            .for_each(|(cost, &level)| *cost /= price.of(level));
        moved.x.column_mut(axis).fill(target);
        moved.pending.column_mut(axis).fill(target);
        let view = View::new(self, &moved, axis);
        let is_misled = price.cheap_level().is_some_and(|level| view.misleads(level));
        let cheap = price
            .cheap_level()
            .filter(|&level| !is_ending && !is_misled && self.is_workable(axis, level));
        let ladder = Ladder { round: self, axis, target, price, cheap, view };

        let is_starting = is_starting(&ladder.view.history);
        let mut repeats = Vec::new();
        if (!is_starting || is_ending) && !is_misled {
            repeats.extend(ladder.first_pair());
            ladder.promote(&mut repeats, ladder.promotions_due(count), ladder.least_chance());
        }
        let round = ladder.at_target(&repeats, count)?;
        let picks = match count - repeats.len() {
            0 => Vec::new(),
            left => propose(&round, memory, left)?,
        };
        let mut picks = ladder.place(picks, &round, is_starting, memory)?;
        if picks.is_empty() {
            // Every point has been tried at some level.
            ladder.promote(&mut repeats, count, 0.0);
        }
        picks.extend(repeats.into_iter().map(Candidate::from));
        Ok(picks)
    }

    /// Whether trials at a level do not mostly fail, where those at other levels do less.
    fn is_workable(&self, axis: usize, level: f64) -> bool {
        let (mut here, mut elsewhere) = ((0.0, 0.0), (0.0, 1.0));
        for (&own, &failed) in self.history.x.column(axis).iter().zip(&self.history.failed) {
            let (successes, all) = if own == level { &mut here } else { &mut elsewhere };
            (*successes, *all) = (*successes + f64::from(!failed), *all + 1.0);
        }
        here.0 + 1.0 > 0.5 * here.1 * elsewhere.0 / elsewhere.1
    }
}

impl<'a> Ladder<'a> {
    /// The finished trials, and then the pending ones.
    fn trials(&self) -> impl DoubleEndedIterator<Item = ArrayView1<'a, f64>> + use<'a> {
        self.round.history.x.outer_iter().chain(self.round.history.pending.outer_iter())
    }

    fn is_full(&self, x: ArrayView1<f64>) -> bool {
        self.round.setup.space.is_same([&x[self.axis]], [&self.target])
    }

    fn at(&self, x: ArrayView1<f64>, level: f64) -> Vec<f64> {
        let mut x = x.to_vec();
        x[self.axis] = level;
        x
    }

    fn is_open(&self, x: &[f64]) -> bool {
        let space = &self.round.setup.space;
        space.contains(x) && !self.trials().any(|other| space.is_same(other, x))
    }

    /// The best result at the cheap level, if nothing links that level to the target yet.
    fn first_pair(&self) -> Option<Vec<f64>> {
        let level = self.cheap.filter(|&level| self.view.link(level).is_none())?;
        let best = self.round.ranking().best().or_else(|| {
            let history = &self.round.history;
            (0..history.ids.len())
                .find(|&row| !history.failed[row] && self.is_full(history.x.row(row)))
        })?;
        let best = self.round.history.x.row(best);
        let x = self.at(best, level);
        (self.round.region.contains(&best.to_vec()) && self.is_open(&x)).then_some(x)
    }

    /// Promotions are rationed, since the search would soon leave most of them behind.
    fn promotions_due(&self, count: usize) -> usize {
        let space = &self.round.setup.space;
        let is_promotion = |&(later, x): &(usize, ArrayView1<f64>)| {
            let is_glimpse =
                |other: ArrayView1<f64>| space.is_same(&self.at(other, self.target), x);
            self.is_full(x) && self.trials().rev().skip(later + 1).any(is_glimpse)
        };
        let since = self.trials().rev().enumerate().take(64).take_while(|it| !is_promotion(it));
        let spent: f64 = since.map(|(_, x)| self.price.of(x[self.axis])).sum();
        let due = if self.cheap.is_some() { (spent / BETWEEN_PROMOTIONS) as usize } else { count };
        due.min(count.div_ceil(2))
    }

    /// The first promotions are needed to judge the cheap level, whatever their chances.
    fn least_chance(&self) -> f64 {
        if self.cheap.is_some() && self.judge().is_none() { 0.0 } else { PROMISE }
    }

    /// The cheap level's forecaster, once it knows enough to say what that level is worth.
    fn judge(&self) -> Option<&Forecaster<'a>> {
        Some(&self.view.link(self.cheap?)?.objective).filter(|it| it.known() >= FEWEST_PAIRS)
    }

    /// Fills `repeats` up to `count` with the cheap results whose forecasts promise most.
    fn promote(&self, repeats: &mut Vec<Vec<f64>>, count: usize, least_chance: f64) {
        let (round, objective) = (self.round, &self.round.setup.objectives[0]);
        let best =
            round.ranking().best().map(|row| objective.merit(round.history.values[[row, 0]]));
        let gain = |Forecast { mean, sd }: Forecast| {
            let Some(best) = best else { return Some(objective.merit(mean)) };
            let z = (objective.merit(mean) - best) / sd.max(f64::MIN_POSITIVE);
            (cdf(z) >= least_chance).then(|| (objective.merit(mean) - best) * cdf(z) + sd * pdf(z))
        };
        let contenders = self.view.contenders.iter();
        let mut ranked =
            Vec::from_iter(contenders.filter_map(|(x, forecast)| Some((gain(*forecast)?, x))));
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, x) in ranked {
            let suits = |other: &Vec<f64>| {
                let (space, least) = (&round.setup.space, round.setup.diversity.min_distance);
                let other = self.at(aview1(other), self.target);
                !space.is_same(&other, x)
                    && space.squared_distance(aview1(&other), aview1(x)) >= least * least
                    && space.per_batch_axes().all(|axis| other[axis] == x[axis])
            };
            if repeats.len() < count
                && repeats.iter().all(suits)
                && round.region.contains(x)
                && self.is_open(x)
            {
                repeats.push(x.clone());
            }
        }
    }

    /// The round that the strategy sees. The `repeats` are awaited in it, and end the batch.
    fn at_target(&self, repeats: &[Vec<f64>], count: usize) -> Result<Round<'a>> {
        let (round, mut history) = (self.round, self.view.history.clone());
        let mut region = round.region.clone();
        for (x, id) in repeats.iter().zip((0..round.next_id + count as u64).rev()) {
            let awaited = Array1::from(self.at(aview1(x), self.target));
            history
                .pending
                .push_row(awaited.view())
                .map_err(|it| Error::invalid(it.to_string()))?;
            history.pending_ids.push(id);
            let shared = round.setup.space.per_batch_axes();
            region = shared
                .filter(|&axis| round.setup.space.is_active(axis, x))
                .fold(region, |region, axis| region.holding(axis, x[axis]));
        }
        Ok(Round {
            history,
            region,
            is_forecast: true,
            position: round.position.clone(),
            cuts: Default::default(),
            cheapness: Default::default(),
            ..*round
        })
    }

    /// Moves each pick to the cheap level if that is worth it. The first trial stays at the target, and
    /// so does one now and then, so that the best result keeps up.
    fn place(
        &self,
        mut picks: Vec<Candidate>,
        round: &Round,
        is_starting: bool,
        memory: &mut Memory,
    ) -> Result<Vec<Candidate>> {
        let Some(level) = self.cheap.filter(|_| !picks.is_empty()) else { return Ok(picks) };
        let judge =
            self.judge().filter(|_| !is_starting && !round.region.space().has_role(Role::Context));
        let model = match judge.map(|_| round.overall_model(memory)) {
            Some(Err(Error::Fit(_))) => None,
            model => model.transpose()?,
        };
        let history = &self.round.history;
        let failed = history.failed.iter().chain(std::iter::repeat(&false));
        let has_target = self.trials().zip(failed).any(|(x, failed)| self.is_full(x) && !failed);
        let since = self.trials().rev().take_while(|x| !self.is_full(*x));
        let mut spent: f64 = if has_target {
            since.map(|x| self.price.of(x[self.axis])).sum()
        } else {
            f64::INFINITY
        };
        for pick in &mut picks {
            let cheap = self.at(aview1(&pick.x), level);
            let says_most = match (judge, &model) {
                (Some(judge), Some(model)) => says_most(judge, model, &pick.x)?,
                _ => true,
            };
            if spent < LONGEST_CHEAP_RUN && says_most && self.is_open(&cheap) {
                (pick.x, spent) = (cheap, spent + self.price.of(level));
            } else {
                spent = 0.0;
            }
        }
        Ok(picks)
    }
}

/// Whether far more is unknown at `x` now than would be after a promising result at the cheap level.
fn says_most(judge: &Forecaster, model: &Model, x: &[f64]) -> Result<bool> {
    let at = model.predict(block(x))?;
    let stretch = model.scale().stretch(model.scale().to_user(at.mean[0]));
    let now = model.caution * at.variance[0].sqrt() / stretch;
    Ok(judge.forecast(&Glimpse { x, ..judge.best() }).is_some_and(|then| now > REVEALS * then.sd))
}

impl Round<'_> {
    fn overall_model(&self, memory: &mut Memory) -> Result<Model> {
        let name = &self.setup.objectives[0].name;
        let data = self.data_in(name, self.overview(OVERVIEW).rows)?;
        self.fit(name, &self.setup.surrogate_for(Purpose::Search), &data, memory)
    }
}
