//! What each level of a fidelity costs, and which one is worth trying points at.

use ndarray::Array1;

use crate::Problem;
use crate::defaults::tuned::fidelity::*;
use crate::round::Round;
use crate::space::Axis;

/// A level costs its ratio to the target, to a power.
pub(super) struct Price<'a> {
    problem: &'a Problem,
    along: &'a Axis,
    target: f64,
    /// The power before any cost is told: 1, or −1 where the target is the smallest level.
    nominal: f64,
    power: f64,
}

impl<'a> Price<'a> {
    /// The costs that were told correct the power, by ridge regression on the logarithms.
    pub fn new(round: &Round<'a>, (axis, target): (usize, f64)) -> Self {
        const RIDGE: f64 = 0.2;
        let (history, nominal) = (&round.history, round.setup.nominal_power());
        let (problem, along) = (&round.setup.problem, &round.setup.space.axes()[axis]);
        let rows = (0..history.ids.len()).filter(|&row| !history.failed[row]);
        let logs = rows
            .map(|row| (problem.level_ratio(history.x[[row, axis]]).ln(), history.costs[row].ln()));
        let (levels, costs): (Vec<f64>, Vec<f64>) =
            logs.filter(|(level, cost)| (level + cost).is_finite()).unzip();
        let levels = Array1::from(levels);
        let centred = &levels - levels.mean().unwrap_or(0.0);
        let power =
            (centred.dot(&Array1::from(costs)) + RIDGE * nominal) / (centred.dot(&centred) + RIDGE);
        Self { problem, along, target, nominal, power }
    }

    /// What a level costs, where the target costs 1.
    pub fn of(&self, level: f64) -> f64 {
        self.problem.level_ratio(level).powf(self.power)
    }

    /// The level that costs about [`CHEAP`], unless none saves enough. Only results at one level can
    /// be compared, so the power counts in coarse steps, and the level seldom moves.
    pub fn cheap_level(&self) -> Option<f64> {
        let steepness = (self.power * self.nominal).max(1.0).log2().round().exp2();
        let number = self.along.to_number(self.target) * CHEAP.powf(self.nominal / steepness);
        let level = self.along.snap(self.along.to_coordinate(number).ok()?);
        (self.of(level) < DEAREST).then_some(level)
    }
}
