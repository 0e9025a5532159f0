//! The best point of any score within a region.
//!
//! ```
//! use bayesopt::ndarray::{Array1, ArrayView2, ArrayViewMut2};
//! use bayesopt::rand::SeedableRng;
//! use bayesopt::search::{Breadth, Found, Region, Score, Search};
//!
//! struct Height;
//!
//! impl Score for Height {
//!     fn evaluate(&self, x: ArrayView2<f64>, slopes: Option<ArrayViewMut2<f64>>) -> bayesopt::Result<Array1<f64>> {
//!         slopes.into_iter().for_each(|mut slopes| slopes.fill(1.0));
//!         Ok(x.column(0).to_owned())
//!     }
//! }
//!
//! let region = Region::new(&bayesopt::Space::from_bounds([0.0..=1.0])?).narrowed(0, 0.2, 0.6);
//! let search = Search { breadth: Breadth { starts: 2, ..Breadth::default() }, ..Search::new(&region) };
//! let found = search.maximize(&Height, &mut bayesopt::Random::seed_from_u64(0))?;
//! assert_eq!(found, Some(Found { x: vec![0.6], value: 0.6 }));
//! # Ok::<(), bayesopt::Error>(())
//! ```

mod climb;
mod draw;
mod exchange;
mod hit_and_run;
mod hop;
mod region;
mod rows;
mod slide;
mod spread;

use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis};
use rayon::prelude::*;

pub use region::Region;

pub(crate) use slide::Course;

use crate::numeric::linalg::stack;
use crate::numeric::vector::largest;
use crate::{Deadline, Random, Result};

/// Points are scored in blocks of a fixed size, so that the number of threads changes nothing.
const BLOCK: usize = 128;
/// A region with no more points than this is scored whole.
const ENUMERATED: usize = 2_048;

/// A function of coordinates that is to be maximised.
/// The [module](self) has an example.
pub trait Score: Send + Sync {
    /// The score of each row of `x`. If `gradients` is given, it is filled with one row for each.
    ///
    /// # Errors
    /// If a model behind it misbehaves.
    fn evaluate(
        &self,
        x: ArrayView2<f64>,
        gradients: Option<ArrayViewMut2<f64>>,
    ) -> Result<Array1<f64>>;
}

/// The score of each of any number of points.
///
/// # Errors
/// Those of `score`.
pub fn score_all(score: &dyn Score, x: ArrayView2<f64>) -> Result<Vec<f64>> {
    let blocks: Vec<_> = x.axis_chunks_iter(Axis(0), BLOCK).collect();
    let scored: Vec<_> = blocks.into_par_iter().map(|block| score.evaluate(block, None)).collect();
    scored.into_iter().try_fold(Vec::with_capacity(x.nrows()), |mut all, block| {
        all.extend(block?);
        Ok(all)
    })
}

/// A point that a search found.
/// The [module](self) has an example.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    /// Its coordinates.
    pub x: Vec<f64>,
    /// Its score.
    pub value: f64,
}

/// How hard a search tries.
/// The [module](self) has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Breadth {
    /// Points that are scored to choose the starts.
    pub samples: usize,
    /// Climbs.
    pub starts: usize,
    /// The most steps in a climb.
    pub steps: usize,
}

impl Default for Breadth {
    fn default() -> Self {
        Self { samples: 512, starts: 8, steps: 40 }
    }
}

/// A multi-start search: by gradient along continuous axes, and from level to level along the rest.
/// The [module](self) has an example.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    /// Where to look.
    pub region: &'a Region,
    /// Good points, near which half of the samples are drawn.
    pub anchors: &'a [Vec<f64>],
    /// Whether a point may be the answer; one that has been tried, say, may not.
    pub is_open: &'a (dyn Fn(&[f64]) -> bool + Sync),
    /// How hard to try.
    pub breadth: Breadth,
    /// When to return the best so far.
    pub deadline: Deadline,
}

impl<'a> Search<'a> {
    /// A search of all of `region`.
    pub fn new(region: &'a Region) -> Self {
        Self {
            region,
            anchors: &[],
            is_open: &|_| true,
            breadth: Breadth::default(),
            deadline: Deadline::default(),
        }
    }

    /// The best open point that can be found, unless there is none.
    ///
    /// # Errors
    /// Those of `score`.
    pub fn maximize(&self, score: &dyn Score, random: &mut Random) -> Result<Option<Found>> {
        Ok(self.best(1, score, random)?.pop())
    }

    /// Up to `count` of the best open points that one search finds, best first.
    pub(crate) fn best(
        &self,
        count: usize,
        score: &dyn Score,
        random: &mut Random,
    ) -> Result<Vec<Found>> {
        if let Some(rows) = self.region.space().rows() {
            return self.best_rows(count, score, rows.distinct());
        }
        if let Some(points) = self.enumerated() {
            return Ok(self.open(&self.scored(score, points)?).take(count).cloned().collect());
        }
        let (far, near) = self.samples(random);
        let (mut found, mut near) = (self.scored(score, far)?, self.scored(score, near)?);
        // Samples near the anchors often outscore all others, so each kind has its own share of the starts.
        let near_starts = near.len().min(self.breadth.starts / 2);
        let starts =
            [top(&near, near_starts), top(&found, self.breadth.starts - near_starts)].concat();
        found.append(&mut near);
        found.extend(self.climb(score, starts)?);
        match Vec::from_iter(self.open(&found).take(count).cloned()) {
            none if none.is_empty() => self.scored(score, Vec::from_iter(self.any_open(random))),
            best => Ok(best),
        }
    }

    /// Points that stand for the region: all its settings if they are few, or else samples.
    pub(crate) fn scatter(&self, random: &mut Random) -> Result<Vec<Vec<f64>>> {
        if self.region.space().pool().is_some() {
            return self.region.representatives(ENUMERATED, random);
        }
        Ok(self.enumerated().unwrap_or_else(|| <[_; 2]>::from(self.samples(random)).concat()))
    }

    fn enumerated(&self) -> Option<Vec<Vec<f64>>> {
        let is_small = self.region.size().is_some_and(|size| size <= ENUMERATED as u64);
        is_small.then(|| self.region.lattice().filter(|x| self.region.contains(x)).collect())
    }

    /// Points all over the region, and points near the anchors.
    fn samples(&self, random: &mut Random) -> (Vec<Vec<f64>>, Vec<Vec<f64>>) {
        let count = if self.deadline.has_passed() {
            self.breadth.samples.min(16)
        } else {
            self.breadth.samples
        };
        let near_count = if self.anchors.is_empty() { 0 } else { count / 2 };
        let mut far: Vec<_> = (near_count..count).map(|_| self.region.sample(random)).collect();
        // Every other one is near the first anchor, which is the best.
        let anchor = |index: usize| &self.anchors[index % 2 * (index / 2) % self.anchors.len()];
        let mut near: Vec<_> =
            (0..near_count).map(|index| self.region.sample_near(anchor(index), random)).collect();
        near.extend(self.anchors.iter().take(near_count / 4).cloned());
        far.retain(|x| self.region.contains(x));
        near.retain(|x| self.region.contains(x));
        (far, near)
    }

    fn scored(&self, score: &dyn Score, points: Vec<Vec<f64>>) -> Result<Vec<Found>> {
        let values = score_all(score, self.block(&points).view())?;
        Ok(points.into_iter().zip(values).map(|(x, value)| Found { x, value }).collect())
    }

    fn block<P: AsRef<[f64]>>(&self, points: impl IntoIterator<Item = P>) -> Array2<f64> {
        stack(points, self.region.space().dimension())
    }

    /// The open points among `found`, best first.
    fn open<'f>(&self, found: &'f [Found]) -> impl Iterator<Item = &'f Found> {
        let values: Vec<f64> = found.iter().map(|each| each.value).collect();
        let ranked = largest(&values, values.len()).into_iter().map(|index| &found[index]);
        ranked.filter(|each| self.admits(&each.x))
    }

    fn admits(&self, x: &[f64]) -> bool {
        self.region.contains(x) && (self.is_open)(x)
    }
}

fn top(found: &[Found], count: usize) -> Vec<Found> {
    let values: Vec<f64> = found.iter().map(|each| each.value).collect();
    largest(&values, count).into_iter().map(|index| found[index].clone()).collect()
}
