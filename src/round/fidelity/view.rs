//! The study as if every trial had been run at the target: cheap results give way to their forecasts.

use std::collections::BTreeMap;
use std::iter::once;

use ndarray::{Array1, Axis};

use crate::defaults::tuned::fidelity::*;
use crate::numeric::linalg::{entries, rows_of};
use crate::round::{History, Round};
use crate::surrogate::{Forecast, Forecaster, Glimpse};

pub(super) struct View<'a> {
    pub history: History,
    /// The forecast of each cheap result that may meet the constraints, and its point at the target.
    pub contenders: Vec<(Vec<f64>, Forecast)>,
    /// The levels that have been compared with the target, by the bits of their coordinates.
    links: BTreeMap<u64, Link<'a>>,
}

/// What the points that were tried both at a cheap level and at the target say of that level.
pub(super) struct Link<'a> {
    /// A forecaster of the objective, and one of each other outcome that they measured.
    pub objective: Forecaster<'a>,
    others: Vec<Option<Forecaster<'a>>>,
    pub misleads: bool,
}

/// The real history, and each row's point at the target.
#[derive(Clone, Copy)]
struct Results<'a> {
    round: &'a Round<'a>,
    at_target: &'a [f64],
}

impl<'a> Results<'a> {
    fn x(self, row: usize) -> &'a [f64] {
        let dimension = self.round.history.x.ncols();
        &self.at_target[row * dimension..][..dimension]
    }

    fn glimpse(self, row: usize, column: usize) -> Glimpse<'a> {
        let value = self.round.history.values[[row, column]];
        Glimpse { x: self.x(row), value, before: value }
    }

    /// From pairs of rows: a cheap result, and its twin at the target.
    fn link(self, mut pairs: Vec<(usize, usize)>) -> Option<Link<'a>> {
        let (setup, values) = (self.round.setup, &self.round.history.values);
        let merit = |row: usize| setup.objectives[0].merit(values[[row, 0]]);
        pairs.sort_by(|a, b| merit(b.1).total_cmp(&merit(a.1)));
        let known = |column: usize| {
            let all = pairs
                .iter()
                .map(move |&(row, twin)| (self.glimpse(row, column), values[[twin, column]]));
            all.filter(|(seen, end)| !(seen.value + end).is_nan())
        };
        let forecaster = |column: usize| Forecaster::new(&setup.space, known(column));
        let (cheap, full): (Vec<f64>, Vec<f64>) =
            known(0).map(|(seen, end)| (seen.value, end)).unzip();
        Some(Link {
            objective: forecaster(0)?,
            others: (1..values.ncols()).map(forecaster).collect(),
            misleads: cheap.len() >= FEWEST_PAIRS
                && correlation(cheap.into(), full.into()) < LEAST_CORRELATION,
        })
    }
}

/// Pearson's, or NaN if either is constant.
fn correlation(a: Array1<f64>, b: Array1<f64>) -> f64 {
    let [a, b] = [a, b].map(|values| (&values - values.mean().unwrap_or(0.0)) / values.std(0.0));
    a.dot(&b) / a.len() as f64
}

impl<'a> View<'a> {
    /// `moved` is the round's history with every trial, finished or pending, at the target. A cheap
    /// result with no forecast stays at its own level, where the models make of it what they can.
    pub fn new(round: &'a Round, moved: &'a History, axis: usize) -> Self {
        let (real, space) = (&round.history, &round.setup.space);
        let results = Results { round, at_target: entries(&moved.x) };
        let (full, cheap): (Vec<usize>, Vec<usize>) = (0..real.ids.len())
            .partition(|&row| space.is_same([&real.x[[row, axis]]], [&moved.x[[row, axis]]]));
        let mut levels = BTreeMap::<u64, Vec<(usize, Option<usize>)>>::new();
        for row in cheap {
            let twin =
                full.iter().copied().find(|&it| space.is_same(results.x(it), results.x(row)));
            levels.entry(real.x[[row, axis]].to_bits()).or_default().push((row, twin));
        }

        let mut view =
            Self { history: moved.clone(), contenders: Vec::new(), links: BTreeMap::new() };
        let mut sources = Vec::from_iter((0..real.ids.len()).map(Some));
        for (level, rows) in levels {
            let link =
                results.link(rows.iter().filter_map(|&(row, twin)| Some((row, twin?))).collect());
            for (row, twin) in rows {
                match (twin, &link) {
                    // The earlier trial stands for both, since the strategy may remember it.
                    (Some(twin), _) if row < twin => sources[row] = sources[twin].take(),
                    (Some(_), _) => sources[row] = None,
                    (None, Some(link)) => view.forecast(results, row, link),
                    (None, None) => view.history.x[[row, axis]] = real.x[[row, axis]],
                }
            }
            view.links.extend(link.map(|link| (level, link)));
        }
        view.history = view.history.taken_from(&sources);
        view
    }

    /// Puts a forecast of each outcome in place of a cheap result, or nothing if its level misleads.
    fn forecast(&mut self, results: Results, row: usize, link: &Link) {
        let (setup, history) = (results.round.setup, &mut self.history);
        let forecasters = once(Some(&link.objective)).chain(link.others.iter().map(Option::as_ref));
        let forecast = |(column, own): (usize, Option<&Forecaster>)| {
            let seen = Some(results.glimpse(row, column)).filter(|seen| !seen.value.is_nan())?;
            own?.forecast(&seen)
        };
        let (forecasts, mut may_hold) =
            (Vec::from_iter(forecasters.enumerate().map(forecast)), true);
        for ((column, forecast), outcome) in forecasts.iter().enumerate().zip(setup.outcomes()) {
            let shown = forecast.filter(|_| !link.misleads);
            history.values[[row, column]] = shown.map_or(f64::NAN, |it| it.mean);
            history.deviations[[row, column]] = shown.map_or(f64::NAN, |it| NOISE * it.sd);
            may_hold &=
                shown.zip(setup.constraint(outcome)).is_none_or(|(it, limit)| limit.holds(it.mean));
        }
        let contender = forecasts[0].filter(|_| may_hold);
        self.contenders.extend(contender.map(|it| (results.x(row).to_vec(), it)));
    }

    pub fn link(&self, level: f64) -> Option<&Link<'a>> {
        self.links.get(&level.to_bits())
    }

    pub fn misleads(&self, level: f64) -> bool {
        self.link(level).is_some_and(|link| link.misleads)
    }
}

impl History {
    /// The rows that have a source, each with its own id and the result in that other row.
    fn taken_from(self, sources: &[Option<usize>]) -> Self {
        let kept = self.ids.iter().zip(sources).filter_map(|(&id, source)| Some((id, (*source)?)));
        let (ids, rows): (Vec<u64>, Vec<usize>) = kept.unzip();
        Self {
            ids,
            x: rows_of(self.x.view(), &rows),
            values: self.values.select(Axis(0), &rows),
            deviations: self.deviations.select(Axis(0), &rows),
            failed: rows.iter().map(|&row| self.failed[row]).collect(),
            stopped: rows.iter().map(|&row| self.stopped[row]).collect(),
            costs: rows.iter().map(|&row| self.costs[row]).collect(),
            ..self
        }
    }
}
