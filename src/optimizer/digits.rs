//! Suggestions with no more digits than a person can set.

use std::collections::BTreeMap;

use super::Trial;
use crate::round::{Batch, Round};
use crate::search::Region;
use crate::{Axis, Point, Result, Space};

/// The last digit of a setting is worth at most this share of its range.
const COARSEST: f64 = 0.005;
/// Rounding moves a point by at most this share of the way to the nearest other trial, so that
/// small steps near an optimum or a safety limit stay what the strategy meant.
const NUDGE: f64 = 0.1;
/// A setting that needs more further digits than this is left as it is.
const FURTHER_DIGITS: i32 = 10;

/// `trials` with each real setting that is not in `context` rounded to the fewest digits at which
/// every limit on the inputs still holds.
pub(super) fn rounded(trials: Vec<Trial>, round: &Round, context: &Point) -> Result<Vec<Trial>> {
    let space = round.setup().space();
    if space.pool().is_some() {
        return Ok(trials);
    }
    // Steps that all go as far as `max_step` allows fall behind as they are rounded down, and only
    // more digits keep the last of them near enough.
    for further in 0..3 {
        let mut rounding = Rounding::new(&trials, round, context);
        for (axis, members) in rounding.settings() {
            rounding.shorten(axis, &members, further);
        }
        let reopened = |(trial, point): (&Trial, &Point)| Trial::pending(trial.id, point, space);
        let short =
            trials.iter().zip(&rounding.points).map(reopened).collect::<Result<Vec<_>>>()?;
        let mut batch = Batch::new(round, short.len());
        if short.iter().all(|trial| batch.push(trial.x.clone()).is_ok()) {
            return Ok(short);
        }
    }
    Ok(trials)
}

/// A batch, part of the way through its rounding.
struct Rounding<'a> {
    round: &'a Round<'a>,
    points: Vec<Point>,
    x: Vec<Vec<f64>>,
    /// For each trial, the range within which each coordinate may still move.
    bounds: Vec<Vec<(f64, f64)>>,
}

impl<'a> Rounding<'a> {
    fn new(trials: &[Trial], round: &'a Round<'a>, context: &Point) -> Self {
        let axes = round.setup().space().axes();
        let bounds = |trial: &Trial| {
            let reach = NUDGE * gap(&trial.x, trials, round);
            let range = |(axis, &x): (&std::sync::Arc<Axis>, &f64)| {
                // An ingredient that is left out stays at exactly zero.
                let is_set = trial.real(axis.name()).is_ok_and(|number| number != 0.0);
                let is_free = is_set && axis.is_continuous() && context.get(axis.name()).is_err();
                if is_free { ((x - reach).max(0.0), (x + reach).min(1.0)) } else { (x, x) }
            };
            axes.iter().zip(&trial.x).map(range).collect()
        };
        Self {
            round,
            points: trials.iter().map(|trial| trial.point.clone()).collect(),
            x: trials.iter().map(|trial| trial.x.clone()).collect(),
            bounds: trials.iter().map(bounds).collect(),
        }
    }

    fn space(&self) -> &'a Space {
        self.round.setup().space()
    }

    /// Each free setting: its axis, and the trials that share it and must go on doing so. The most
    /// widely shared come first, before making up for another has moved them apart; the rest are
    /// in the order of the trials, as each step starts from the last.
    fn settings(&self) -> Vec<(usize, Vec<usize>)> {
        let mut sharing = BTreeMap::<_, Vec<usize>>::new();
        for (trial, bounds) in self.bounds.iter().enumerate() {
            for axis in (0..bounds.len()).filter(|&axis| bounds[axis].0 < bounds[axis].1) {
                sharing.entry((axis, self.x[trial][axis].to_bits())).or_default().push(trial);
            }
        }
        let mut settings = Vec::from_iter(sharing.into_iter().map(|(key, all)| (key.0, all)));
        settings.sort_by_key(|(_, members)| (std::cmp::Reverse(members.len()), members[0]));
        settings
    }

    /// Fixes one setting at the shortest number that suits all the trials that share it.
    fn shorten(&mut self, index: usize, members: &[usize], further: i32) {
        for &trial in members {
            // The trial before may have been rounded away from this one.
            let step = self.step(trial);
            for ((x, own), &(low, high)) in
                self.x[trial].iter_mut().zip(&self.bounds[trial]).zip(step.bounds())
            {
                *x = x.max(low).min(high).max(own.0).min(own.1);
            }
        }
        let (axis, exact) = (&self.space().axes()[index], self.x[members[0]][index]);
        let attempt = |number: f64| {
            let coordinate = axis.to_coordinate(number).ok()?;
            let moved = members.iter().map(|&trial| self.moved(trial, index, coordinate));
            Some((number.into(), moved.collect::<Option<Vec<_>>>()?))
        };
        let (value, moved) =
            roundings(axis, exact, further).find_map(attempt).unwrap_or_else(|| {
                (axis.decode(exact), members.iter().map(|&trial| self.x[trial].clone()).collect())
            });
        for (&trial, x) in members.iter().zip(moved) {
            self.points[trial] = self.points[trial].clone().with(axis.name(), value.clone());
            self.bounds[trial][index] = (x[index], x[index]);
            self.x[trial] = x;
        }
    }

    /// A trial with one coordinate changed, if that is allowed. The settings that are still free
    /// make up for it, so that a mixture keeps its total.
    fn moved(&self, trial: usize, axis: usize, coordinate: f64) -> Option<Vec<f64>> {
        let (mut x, mut bounds) = (self.x[trial].clone(), self.bounds[trial].clone());
        (bounds[axis].0..=bounds[axis].1).contains(&coordinate).then_some(())?;
        (x[axis], bounds[axis]) = (coordinate, (coordinate, coordinate));
        if !self.space().polytope().contains(&x) {
            x = self.space().polytope().project(&x, &bounds)?;
        }
        (self.step(trial).contains(&x) && self.keeps_its_distance(trial, &x)).then_some(x)
    }

    /// Where a trial may lie, given the one before it.
    fn step(&self, trial: usize) -> Region {
        self.round.within_step(trial.checked_sub(1).map(|previous| self.x[previous].as_slice()))
    }

    fn keeps_its_distance(&self, trial: usize, x: &[f64]) -> bool {
        let least = self.round.setup().diversity.min_distance;
        let others = self.x.iter().enumerate().filter(|(other, _)| *other != trial);
        let others = others.map(|(_, other)| ndarray::aview1(other));
        let mut awaited = self.round.history().pending.rows().into_iter().chain(others);
        least == 0.0
            || awaited.all(|other| self.space().squared_distance(other, x.into()) >= least * least)
    }
}

/// The largest difference in any coordinate to the nearest other trial. It is 0 for a replicate of
/// an earlier one, which must keep its digits.
fn gap(x: &[f64], batch: &[Trial], round: &Round) -> f64 {
    let distance = |other: ndarray::ArrayView1<f64>| {
        other.iter().zip(x).fold(0.0, |most, (a, b)| (a - b).abs().max(most))
    };
    let history = round.history();
    let earlier = history.x.rows().into_iter().chain(history.pending.rows()).map(distance);
    let others = batch.iter().map(|other| distance(ndarray::aview1(&other.x)));
    earlier.chain(others.filter(|&distance| distance > 0.0)).fold(1.0, f64::min)
}

/// The round numbers on either side of a coordinate: the shortest first, and then the nearer.
fn roundings(axis: &Axis, coordinate: f64, further: i32) -> impl Iterator<Item = f64> {
    let number = axis.to_number(coordinate);
    let coarsest = (COARSEST * axis.slope(coordinate)).log10().floor() as i32;
    (further..=FURTHER_DIGITS).flat_map(move |further| {
        let exponent = coarsest.saturating_sub(further);
        let units = number / 10_f64.powi(exponent);
        let nearer = units.round();
        // By way of text, since 3 × 0.1 is not 0.3.
        [nearer, nearer + (units - nearer).signum()]
            .into_iter()
            .filter_map(move |units| format!("{}e{exponent}", units + 0.0).parse().ok())
    })
}
