//! Where a trial will end, from a glimpse of it at an early step of its curve.
//!
//! Trials are compared with the best that is known in full. One that trails it by d at the glimpse, and
//! by e more than a while before, ends behind it by
//!
//! (1 + a) d + b e + g(x) + noise,
//!
//! with normal priors on a and b, and a Gaussian process g for the settings that start slowly. The
//! noise grows with d, so hopeless trials do not decide the fit. A few trials cannot settle the size of
//! g, so forecasts are averaged over a grid of sizes.

use ndarray::{Array1, Array2, Axis, aview1};

use crate::Space;
use crate::defaults::tuned::forecast::*;
use crate::numeric::linalg::Cholesky;
use crate::numeric::vector::range;

/// What is seen of a trial before its end, in the user's units.
#[derive(Clone, Copy)]
pub(crate) struct Glimpse<'a> {
    pub x: &'a [f64],
    pub value: f64,
    /// The value after half as many steps.
    pub before: f64,
}

/// A normal belief about the end.
#[derive(Clone, Copy)]
pub(crate) struct Forecast {
    pub mean: f64,
    pub sd: f64,
}

pub(crate) struct Forecaster<'a> {
    space: &'a Space,
    /// Glimpses with their ends, best first.
    known: Vec<(Glimpse<'a>, f64)>,
    /// How far the best few moved after their glimpses.
    unit: f64,
    members: Vec<Member>,
}

/// The posterior under one prior.
struct Member {
    prior: Prior,
    factor: Cholesky,
    whitened: Array1<f64>,
    weight: f64,
}

/// What the covariance of two trials is made of: the products of d and of e, and g's correlation.
type Parts = [f64; 3];

#[derive(Clone, Copy)]
struct Prior {
    /// The variances of a, b and g.
    variances: Parts,
    noise: f64,
}

impl Prior {
    fn covariance(&self, parts: Parts) -> f64 {
        self.variances.iter().zip(parts).map(|(variance, part)| variance * part).sum()
    }
}

impl<'a> Forecaster<'a> {
    /// From glimpses with their ends, best first. There is none without any, or if they overflow.
    pub fn new(
        space: &'a Space,
        known: impl IntoIterator<Item = (Glimpse<'a>, f64)>,
    ) -> Option<Self> {
        let known = Vec::from_iter(known.into_iter().take(KNOWN));
        let best_few = known.iter().take(5);
        let moved = best_few.clone().map(|(seen, end)| (end - seen.value).abs());
        let moved = moved.sum::<f64>() / best_few.len() as f64;
        let (low, high) = range(best_few.map(|(_, end)| end));
        let unit = [moved.max(1e-3 * (high - low)), high.abs(), 1.0]
            .into_iter()
            .find(|it| it.is_normal())?;
        let (first, last) = *known.first()?;
        let mut own = Self { space, known, unit, members: Vec::new() };

        let count = own.known.len();
        let parts = Array2::from_shape_fn((count, count), |(i, j)| {
            own.parts(&own.known[i].0, &own.known[j].0)
        });
        let surprise =
            |(seen, end): &(Glimpse, f64)| own.in_units((end - last) - (seen.value - first.value));
        let surprises = Array1::from_iter(own.known.iter().map(surprise)).insert_axis(Axis(0));
        let member = |octaves: f64, (gap_sd, nugget, ln_prior): (f64, f64, f64)| {
            let variance = (SIZE * octaves.exp2()).powi(2);
            let prior = Prior {
                variances: [gap_sd.powi(2), PACE_SD.powi(2), variance],
                noise: variance * nugget,
            };
            let mut matrix = parts.mapv(|parts| prior.covariance(parts));
            for (entry, (seen, _)) in matrix.diag_mut().iter_mut().zip(&own.known) {
                *entry += prior.noise + own.scatter(seen);
            }
            let factor = Cholesky::new(matrix)?;
            let whitened = factor.forward(surprises.clone()).remove_axis(Axis(0));
            // The constant takes up one result, which so says nothing of the size.
            let ln_likelihood =
                0.5 * (variance.ln() - whitened.dot(&whitened) - factor.ln_determinant());
            let weight = ln_likelihood + ln_prior - 2.5 * (octaves * octaves / 8.0).ln_1p();
            weight.is_finite().then_some(Member { prior, factor, whitened, weight })
        };
        let grid = OCTAVES.into_iter().flat_map(|octaves| KINDS.map(|kind| (octaves, kind)));
        let mut members = Vec::from_iter(grid.filter_map(|(octaves, kind)| member(octaves, kind)));
        let most = range(members.iter().map(|member| &member.weight)).1;
        members.iter_mut().for_each(|member| member.weight = (member.weight - most).exp());
        members.retain(|member| member.weight > 0.02);
        own.members = members;
        (!own.members.is_empty()).then_some(own)
    }

    /// How many trials it learnt from.
    pub fn known(&self) -> usize {
        self.known.len()
    }

    /// The glimpse of the best of them.
    pub fn best(&self) -> Glimpse<'a> {
        self.known[0].0
    }

    pub fn forecast(&self, seen: &Glimpse) -> Option<Forecast> {
        let shared = Array1::from_iter(self.known.iter().map(|(other, _)| self.parts(seen, other)));
        let own = self.parts(seen, seen);
        let (mut total, mut first, mut second) = (0.0, 0.0, 0.0);
        for Member { prior, factor, whitened, weight } in &self.members {
            let shared = shared.mapv(|parts| prior.covariance(parts));
            let shared = factor.forward(shared.insert_axis(Axis(0))).remove_axis(Axis(0));
            let variance = prior.covariance(own) + prior.noise + self.scatter(seen);
            let mean = shared.dot(whitened);
            total += weight;
            first += weight * mean;
            second += weight * (mean * mean + (variance - shared.dot(&shared)).max(0.0));
        }
        let (surprise, second) = (first / total, second / total);
        let mean = self.known[0].1 + self.unit * (self.gaps(seen)[0] + surprise);
        let sd = self.unit * (second - surprise * surprise).max(0.0).sqrt();
        (mean + sd).is_finite().then_some(Forecast { mean, sd })
    }

    /// A curve that diverges must not overflow.
    fn in_units(&self, difference: f64) -> f64 {
        (difference / self.unit).clamp(-1e6, 1e6)
    }

    /// d and e.
    fn gaps(&self, seen: &Glimpse) -> [f64; 2] {
        let gap = self.in_units(seen.value - self.best().value);
        [gap, gap - self.in_units(seen.before - self.best().before)]
    }

    fn scatter(&self, seen: &Glimpse) -> f64 {
        self.gaps(seen).iter().map(|gap| (SCATTER * gap).powi(2)).sum()
    }

    fn parts(&self, a: &Glimpse, b: &Glimpse) -> Parts {
        /// The variance of the constant in g, which is large enough to leave it to the results.
        const CONSTANT: f64 = 400.0;
        let ([da, ea], [db, eb]) = (self.gaps(a), self.gaps(b));
        let square = self.space.squared_distance(aview1(a.x), aview1(b.x));
        let distance = (3.0 * square / self.space.active_dimension()).sqrt() / LENGTH;
        let matern = (1.0 + distance) * (-distance).exp();
        [da * db, ea * eb, matern + CONSTANT]
    }
}
