//! Choosing the next point among the safe ones.
//!
//! Candidates lie on rays from safe results, each cut off where the safe set first ends. Every third
//! pick climbs, on a fan of rays about the objective's gradient. The others follow SafeOpt's rule:
//! on rays all over the set in a few dimensions, and on one line through the best result in many.

use ndarray::ArrayView2;
use rand::RngExt;

use super::set::SafeSet;
use crate::Reach;
use crate::numeric::linalg::{block, stack};
use crate::numeric::random::gaussian;
use crate::numeric::vector::{dot, largest};
use crate::search::{Region, Score, Search, score_all};
use crate::strategy::{Batch, Outlook};
use crate::surrogate::Model;
use crate::{Error, Random, Result};

/// With more free parameters than this, the safe set is explored a line at a time.
const FEW: usize = 3;
const RAYS: usize = 24;
/// A ray has this many stops, each this many times as far out as the one before, up to about 1.
const STOPS: i32 = 38;
const GROWTH: f64 = 1.3;
/// The half-width of the objective's confidence interval, in deviations.
const OPTIMISM: f64 = 2.0;

struct Ray {
    origin: Vec<f64>,
    direction: Vec<f64>,
}

/// A safe and open point on a ray.
struct Stop {
    x: Vec<f64>,
    distance: f64,
    /// The next point on the ray, if the safe set ends before it.
    beyond: Option<Vec<f64>>,
}

pub(super) struct Moves<'a> {
    pub set: &'a SafeSet,
    pub objective: &'a Model,
    pub outlook: Outlook,
    /// Whether the acquisition ranks the safe points at every pick, and not only when climbing.
    pub always_by_acquisition: bool,
    /// The farthest to go from a safe result, unless nothing nearer can be tried.
    pub stride: f64,
    /// How far from a limit to keep while moving along it.
    pub clearance: f64,
}

impl Moves<'_> {
    pub fn next(&mut self, batch: &mut Batch) -> Result<Vec<f64>> {
        let (region, turn) = (batch.region(), batch.next_id() as usize);
        let footholds = self.set.footholds(&region, self.objective)?;
        let axes: Vec<usize> = region
            .free_axes()
            .filter(|&axis| !region.space().axes()[axis].is_categorical())
            .collect();
        if turn % 3 == 1
            && !self.always_by_acquisition
            && region.space().pool().is_none()
            && let Some(x) = self.along_limit(&footholds, &axes, batch)?
        {
            return Ok(x);
        }
        let climbs = turn.is_multiple_of(3);
        let on_line = axes.len() > FEW && !self.always_by_acquisition;
        let mut stops = if region.space().pool().is_some() {
            self.rows_near(&footholds[0], &region, batch)?
        } else {
            let rays = match (climbs, on_line) {
                (true, _) => self.fan(&footholds[0], &axes, batch.random())?,
                (false, true) => line(&footholds[0], axes[(turn - turn / 3) % axes.len()]),
                (false, false) => scatter(&footholds, &axes, RAYS, batch.random()),
            };
            let mut stops = self.stops(&rays, &region, batch)?;
            if stops.is_empty() {
                let mut rays = scatter(&footholds, &axes, 4 * RAYS, batch.random());
                rays.extend(axes.iter().flat_map(|&axis| line(&footholds[0], axis)));
                stops = self.stops(&rays, &region, batch)?;
            }
            stops
        };
        let shortest = stops.iter().map(|stop| stop.distance).fold(f64::INFINITY, f64::min);
        stops.retain(|stop| stop.distance <= self.stride.max(shortest));
        if stops.is_empty() {
            return Err(Error::Stuck(
                "too few untried settings are known to be safe; ask for fewer, allow replicates, tell \
                 a result farther from the limits, or raise `length` if the outcomes are smoother"
                    .into(),
            ));
        }
        let x = stack(stops.iter().map(|stop| &stop.x), region.space().dimension());
        let scores = if climbs || self.always_by_acquisition {
            score_all(&batch.score(&mut self.outlook)?, x.view())?
        } else {
            self.ln_worth(&stops, x.view(), &footholds[0], !on_line, batch)?
        };
        Ok(stops.swap_remove(largest(&scores, 1)[0]).x)
    }

    /// A climb that has run into a limit stalls there, as its steps shrink with the margin. This one
    /// stays clear of it, by a log barrier (Usmanova et al., 2024), for as long as that gains.
    fn along_limit(
        &self,
        footholds: &[Vec<f64>],
        axes: &[usize],
        batch: &mut Batch,
    ) -> Result<Option<Vec<f64>>> {
        let (dimension, best) = (footholds[0].len(), block(&footholds[0]));
        let slope = self.objective.predict_with_gradients(best)?.1.mean;
        let weight = self.clearance * slope.powi(2).sum().sqrt();
        let worth = |x: ArrayView2<f64>| -> Result<Vec<f64>> {
            Ok((self.objective.mean(x)? + weight * self.set.ln_margins(x)?).to_vec())
        };
        let known = worth(stack(footholds, dimension).view())?;
        let origin = largest(&known, 1)[0];
        if !self.set.blocks(best, slope.view(), self.clearance)? {
            return Ok(None);
        }
        let rays = scatter(&footholds[origin..=origin], axes, 2 * RAYS, batch.random());
        let mut stops = self.stops(&rays, &batch.region(), batch)?;
        stops.retain(|stop| stop.distance <= self.stride);
        let worths = worth(stack(stops.iter().map(|stop| &stop.x), dimension).view())?;
        let top = largest(&worths, 1).pop().filter(|&top| worths[top] > known[origin]);
        Ok(top.map(|top| stops.swap_remove(top).x))
    }

    /// SafeOpt's rule: the deviation at each point that might beat `best` or, if `expands`, might
    /// widen the set. In many dimensions the set has far too much border to push all of it out.
    fn ln_worth(
        &self,
        stops: &[Stop],
        x: ArrayView2<f64>,
        best: &[f64],
        expands: bool,
        batch: &Batch,
    ) -> Result<Vec<f64>> {
        const LAST_RESORT: f64 = -1e3;
        let (at, best) = (self.objective.predict(x)?, self.objective.predict(block(best))?);
        let to_beat = best.mean[0] - OPTIMISM * best.variance[0].sqrt();
        let mut worth = 0.5 * self.set.doubt(x, batch.awaited().view())?.mapv(f64::ln);
        for (row, stop) in stops.iter().enumerate() {
            let counts = at.mean[row] + OPTIMISM * at.variance[row].sqrt() >= to_beat
                || match &stop.beyond {
                    Some(beyond) if expands => self.set.might_expand(&stop.x, beyond)?,
                    _ => false,
                };
            worth[row] += if counts { 0.0 } else { LAST_RESORT };
        }
        if let Some(nearness) = batch.nearness() {
            worth += &nearness.evaluate(x, None)?;
        }
        Ok(worth.to_vec())
    }

    /// The gradient of the objective's mean, and rays ever farther from it, which can slide along a limit.
    fn fan(&self, origin: &[f64], axes: &[usize], random: &mut Random) -> Result<Vec<Ray>> {
        let slopes = self.objective.predict_with_gradients(block(origin))?.1.mean;
        let ascent = unit(origin.len(), axes, |axis| slopes[[0, axis]]);
        let ray = |index: usize| {
            let (aside, spread) =
                (unit(origin.len(), axes, |_| gaussian(random)), 2.0 * index as f64 / RAYS as f64);
            let direction = unit(origin.len(), axes, |axis| ascent[axis] + spread * aside[axis]);
            Ray { origin: origin.to_vec(), direction }
        };
        Ok((0..RAYS).map(ray).collect())
    }

    /// The safe ones among the pool's open rows that are nearest to `origin`.
    fn rows_near(&self, origin: &[f64], region: &Region, batch: &Batch) -> Result<Vec<Stop>> {
        let search = Search::new(region);
        let rows = search.shortlist(&Reach::Fraction(1.0).nearness(origin, region))?;
        let x = region.space().encode_rows(&rows)?;
        let admits = |x: &[f64]| region.contains(x) && batch.is_open(x);
        let safe = x
            .rows()
            .into_iter()
            .zip(self.set.contains(x.view())?)
            .filter(|(x, safe)| *safe && admits(&x.to_vec()));
        let distance = |x| region.space().squared_distance(x, origin.into()).sqrt();
        Ok(safe.map(|(x, _)| Stop { x: x.to_vec(), distance: distance(x), beyond: None }).collect())
    }

    /// The open points of each ray, up to where the safe set first ends.
    fn stops(&self, rays: &[Ray], region: &Region, batch: &Batch) -> Result<Vec<Stop>> {
        let mut stops = Vec::new();
        for Ray { origin, direction } in rays {
            let stop = |distance: f64| {
                let x: Vec<f64> =
                    origin.iter().zip(direction).map(|(x, along)| x + distance * along).collect();
                Stop { x: region.snap(&x), distance, beyond: None }
            };
            let distances = (0..STOPS).rev().map(|back| GROWTH.powi(-back));
            let mut along: Vec<Stop> =
                distances.map(stop).take_while(|stop| region.contains(&stop.x)).collect();
            along.dedup_by(|a, b| a.x == b.x);
            let safe =
                self.set.contains(stack(along.iter().map(|stop| &stop.x), origin.len()).view())?;
            let beyond =
                along.split_off(safe.iter().take_while(|safe| **safe).count()).into_iter().next();
            if let Some(last) = along.last_mut() {
                last.beyond = beyond.map(|stop| stop.x);
            }
            stops.extend(along.into_iter().filter(|stop| batch.is_open(&stop.x)));
        }
        Ok(stops)
    }
}

/// Both ways from `origin` along one axis.
fn line(origin: &[f64], axis: usize) -> Vec<Ray> {
    [1.0, -1.0]
        .map(|sign| Ray {
            origin: origin.to_vec(),
            direction: unit(origin.len(), &[axis], |_| sign),
        })
        .into()
}

/// Random rays: a third from the best foothold, and the rest from any.
fn scatter(footholds: &[Vec<f64>], axes: &[usize], count: usize, random: &mut Random) -> Vec<Ray> {
    let ray = |index: usize| {
        let origin = footholds
            [if index.is_multiple_of(3) { 0 } else { random.random_range(0..footholds.len()) }]
        .clone();
        Ray { direction: unit(origin.len(), axes, |_| gaussian(random)), origin }
    };
    (0..count).map(ray).collect()
}

/// The vector with these components along `axes`, scaled to length 1 unless it is 0.
fn unit(dimension: usize, axes: &[usize], mut component: impl FnMut(usize) -> f64) -> Vec<f64> {
    let mut vector = vec![0.0; dimension];
    axes.iter().for_each(|&axis| vector[axis] = component(axis));
    let length = dot(&vector, &vector).sqrt().max(f64::MIN_POSITIVE);
    vector.into_iter().map(|along| along / length).collect()
}
