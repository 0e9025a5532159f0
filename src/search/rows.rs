//! Searches among the rows of a pool.

use ndarray::Axis;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use super::{BLOCK, Found, Region, Score, Search};
use crate::numeric::vector::largest;
use crate::space::Rows;
use crate::{Random, Result};

/// A shortlist holds at most this many rows.
const SHORTLISTED: usize = 4_096;
/// A point of an initial design goes to the nearest of this many rows.
const DESIGN_CHOICES: usize = 1_024;

impl Search<'_> {
    /// The `count` best open rows among `candidates`, best first.
    pub(crate) fn best_rows(
        &self,
        count: usize,
        score: &dyn Score,
        candidates: &[usize],
    ) -> Result<Vec<Found>> {
        let best = self.best_open_rows(&self.scored_rows(score, candidates)?, count)?;
        let found =
            |(row, value)| Ok(Found { x: self.rows()?.encode(&[row])?.row(0).to_vec(), value });
        best.into_iter().map(found).collect()
    }

    /// The rows among which a batch is worth picking, from one pass over the pool. The very best rows
    /// tend to be alike, so half are instead the best and the first of each small part of the pool.
    pub(crate) fn shortlist(&self, score: &dyn Score) -> Result<Vec<usize>> {
        let all = self.rows()?.distinct();
        if all.len() <= SHORTLISTED {
            return Ok(all.to_vec());
        }
        let scored = self.scored_rows(score, all)?;
        let parts = scored.chunks(scored.len().div_ceil(SHORTLISTED / 4).max(1));
        let leaders = parts
            .flat_map(|part| [part.iter().max_by(|a, b| a.1.total_cmp(&b.1)), part.first()])
            .flatten();
        let best = self.best_open_rows(&scored, SHORTLISTED / 2)?;
        let mut rows: Vec<usize> = leaders.chain(&best).map(|&(row, _)| row).collect();
        rows.sort_unstable();
        rows.dedup();
        Ok(rows)
    }

    /// An open row near `target`, unless none is left.
    pub(super) fn row_near(&self, target: &[f64], random: &mut Random) -> Result<Option<Vec<f64>>> {
        let all = self.rows()?.distinct();
        let some: Vec<usize> = all.sample(random, DESIGN_CHOICES).copied().collect();
        let nearness = Nearness { region: self.region, target };
        let unhurried = Search { deadline: Default::default(), ..*self };
        let found = match unhurried.best_rows(1, &nearness, &some)?.pop() {
            None => unhurried.best_rows(1, &nearness, all)?.pop(),
            found => found,
        };
        Ok(found.map(|found| found.x))
    }

    fn rows(&self) -> Result<&Rows> {
        self.region.space().require_rows()
    }

    /// Those of `rows` that are in the region, with their scores. Past the deadline each block gives
    /// just one open row, so that there is an answer if there can be one.
    fn scored_rows(&self, score: &dyn Score, rows: &[usize]) -> Result<Vec<(usize, f64)>> {
        let score_block = |block: &[usize]| -> Result<Vec<(usize, f64)>> {
            let mut x = self.rows()?.encode(block)?;
            let point = |at: &usize| x.row(*at).to_slice().unwrap_or_default();
            let kept: Vec<usize> = if self.deadline.has_passed() {
                (0..block.len()).find(|at| self.admits(point(at))).into_iter().collect()
            } else {
                (0..block.len()).filter(|at| self.region.contains(point(at))).collect()
            };
            match kept.len() {
                0 => return Ok(Vec::new()),
                count if count < block.len() => x = x.select(Axis(0), &kept),
                _ => {}
            }
            Ok(kept.iter().map(|&at| block[at]).zip(score.evaluate(x.view(), None)?).collect())
        };
        let blocks: Vec<_> = rows.par_chunks(BLOCK).map(score_block).collect();
        Ok(blocks.into_iter().collect::<Result<Vec<_>>>()?.concat())
    }

    /// The `count` best of the open rows, best first. Only as many are examined as need be.
    fn best_open_rows(&self, scored: &[(usize, f64)], count: usize) -> Result<Vec<(usize, f64)>> {
        let values: Vec<f64> = scored.iter().map(|&(_, value)| value).collect();
        let (mut open, mut examined) = (Vec::new(), 0);
        while open.len() < count && examined < scored.len() {
            let ranked = largest(&values, 4 * examined + 2 * count);
            for &at in &ranked[examined..] {
                let x = self.rows()?.encode(&[scored[at].0])?;
                if open.len() < count && (self.is_open)(x.as_slice().unwrap_or_default()) {
                    open.push(scored[at]);
                }
            }
            examined = ranked.len();
        }
        Ok(open)
    }
}

/// Minus the squared distance to a point. It has no gradient, as rows need none.
struct Nearness<'a> {
    region: &'a Region,
    target: &'a [f64],
}

impl Score for Nearness<'_> {
    fn evaluate(
        &self,
        x: ndarray::ArrayView2<f64>,
        _: Option<ndarray::ArrayViewMut2<f64>>,
    ) -> Result<ndarray::Array1<f64>> {
        let space = self.region.space();
        Ok(x.map_axis(Axis(1), |point| -space.squared_distance(point, self.target.into())))
    }
}

impl Region {
    /// Up to `count` random points that stand for the whole region: rows, if there is a pool.
    ///
    /// # Errors
    /// If a row of the pool does not suit the space.
    pub fn representatives(&self, count: usize, random: &mut Random) -> Result<Vec<Vec<f64>>> {
        const TRIES_EACH: usize = 64;
        let Some(rows) = self.space().rows() else {
            return Ok((0..count).map(|_| self.sample(random)).collect());
        };
        let mut points = Vec::new();
        for &row in rows.distinct().sample(random, TRIES_EACH * count) {
            if points.len() < count {
                points.extend(
                    Some(rows.encode(&[row])?.row(0).to_vec()).filter(|x| self.contains(x)),
                );
            }
        }
        Ok(points)
    }
}
