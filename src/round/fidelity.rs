//! The fidelity at which each point is tried, once a strategy has chosen it for the target.

use ndarray::{Array1, s};

use super::{Candidate, Memory, Round};
use crate::Result;
use crate::defaults::Purpose;
use crate::defaults::tuned::OVERVIEW;
use crate::defaults::tuned::fidelity::*;
use crate::numeric::linalg::stack;
use crate::numeric::normal::cdf;
use crate::numeric::vector::largest;
use crate::surrogate::Model;

/// The levels of a fidelity's axis, and what they cost.
struct Ladder<'a> {
    round: &'a Round<'a>,
    axis: usize,
    target: f64,
    /// A level costs its ratio to the target, to this power.
    exponent: f64,
}

impl<'a> Ladder<'a> {
    /// Cost is taken as proportional to the level or, where the target is the smallest, as inversely
    /// so. The costs that are told then correct that, by ridge regression on the logarithms.
    fn new(round: &'a Round<'a>, (axis, target): (usize, f64)) -> Self {
        let along = &round.setup.space.axes()[axis];
        let is_smallest = along.to_number(target) <= along.to_number(0.0).min(along.to_number(1.0));
        let mut ladder =
            Self { round, axis, target, exponent: if is_smallest { -1.0 } else { 1.0 } };
        let told = round.history.x.column(axis).into_iter().zip(&round.history.costs);
        let logs = told.map(|(&level, cost)| (ladder.ratio(level).ln(), cost.ln()));
        let (levels, costs): (Vec<f64>, Vec<f64>) =
            logs.filter(|(level, cost)| (level + cost).is_finite()).unzip();
        let levels = Array1::from(levels);
        let centred = &levels - levels.mean().unwrap_or(0.0);
        ladder.exponent =
            (centred.dot(&Array1::from(costs)) + ladder.exponent) / (centred.dot(&centred) + 1.0);
        ladder
    }

    fn ratio(&self, level: f64) -> f64 {
        let along = &self.round.setup.space.axes()[self.axis];
        along.to_number(level) / along.to_number(self.target)
    }

    /// What a level costs, where the target costs 1.
    fn cost(&self, level: f64) -> f64 {
        self.ratio(level).powf(self.exponent)
    }

    /// `x` at the target, and then at each cheaper level that is allowed and not `taken`.
    fn rungs(&self, x: &[f64], taken: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let (space, mut rungs) = (&self.round.setup.space, vec![x.to_vec()]);
        let along = &space.axes()[self.axis];
        for rung in 1..=RUNGS {
            let number =
                along.to_number(self.target) / RATIO.powi(rung).powf(self.exponent.signum());
            let mut cheaper = x.to_vec();
            cheaper[self.axis] =
                along.to_coordinate(number).map_or(self.target, |level| along.snap(level));
            let is_new = !self.round.history.has_tried(space, &cheaper, false)
                && !taken.iter().chain(&rungs).any(|other| space.is_same(other, &cheaper));
            rungs.extend((is_new && space.contains(&cheaper)).then_some(cheaper));
        }
        rungs
    }

    /// What has gone on cheaper levels since the last of `tried` that was at the target, if one was.
    fn spent_since_target(&self, tried: &[Vec<f64>]) -> Option<f64> {
        let last = tried.iter().rposition(|x| self.round.setup.admits(x))?;
        Some(tried[last + 1..].iter().map(|x| self.cost(x[self.axis])).sum())
    }

    /// The rung that reveals most of the value at the target for its cost; or the target itself, if the
    /// point is likely enough to be a new best for what was `spent` since the last.
    fn choose(&self, model: &Model, rungs: &[Vec<f64>], spent: f64) -> Result<usize> {
        let x = stack(rungs, rungs[0].len());
        let (at, shared) = (
            model.predict(x.view())?,
            model.posterior().covariance(x.slice(s![..1, ..]), x.view())?,
        );
        let best = self
            .round
            .ranking()
            .best()
            .map(|row| model.scale().to_model(self.round.history.values[[row, 0]]));
        let chance =
            best.map_or(1.0, |best| cdf((at.mean[0] - best) / at.variance[0].sqrt().max(1e-12)));
        if spent * (chance + HOPE) >= PATIENCE {
            return Ok(0);
        }
        let worth = |rung: usize| {
            let revealed = shared[[0, rung]].powi(2)
                / (at.variance[rung] + model.posterior().noise_variance() + f64::MIN_POSITIVE);
            revealed / self.cost(rungs[rung][self.axis]).powf(THRIFT)
        };
        Ok(largest(&Vec::from_iter((0..rungs.len()).map(worth)), 1)[0])
    }
}

impl Round<'_> {
    /// The picks, each at its fidelity. The first is at the target, so that there is always a best.
    pub(crate) fn at_fidelities(
        &self,
        mut picks: Vec<Candidate>,
        is_starting: bool,
        memory: &mut Memory,
    ) -> Result<Vec<Candidate>> {
        let Some(target) = self.setup.target_fidelity() else { return Ok(picks) };
        let (ladder, history) = (Ladder::new(self, target), &self.history);
        let mut tried = Vec::from_iter(
            history.x.outer_iter().chain(history.pending.outer_iter()).map(|x| x.to_vec()),
        );
        let model = if is_starting {
            None
        } else {
            let surrogate = self.setup.surrogate_for(Purpose::Search);
            let data =
                self.data_in(&self.setup.objectives[0].name, self.overview(OVERVIEW).rows)?;
            Some(self.fit(&self.setup.objectives[0].name, &surrogate, &data, memory)?)
        };
        for pick in &mut picks {
            let mut rungs = ladder.rungs(&pick.x, &tried[history.ids.len()..]);
            let rung = match (ladder.spent_since_target(&tried), &model) {
                (None, _) => 0,
                (Some(spent), Some(model)) => ladder.choose(model, &rungs, spent)?,
                // Alternate levels show how they compare.
                (Some(_), None) => (1 + tried.len() % 2).min(rungs.len() - 1),
            };
            pick.x = rungs.swap_remove(rung);
            tried.push(pick.x.clone());
        }
        Ok(picks)
    }
}
