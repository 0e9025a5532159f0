//! The search for a batch's next point.

use super::dissimilarity::Dissimilarity;
use super::{Batch, Outlook};
use crate::acquisition::Weighted;
use crate::defaults::tuned::{SPACING, plate};
use crate::search::{Breadth, Found, Region, Score, Search};
use crate::{Picking, Result};

impl Batch<'_> {
    /// The outlook's score for the next point: aware of all that is awaited, and weighted.
    ///
    /// # Errors
    /// If a model or the acquisition misbehaves.
    pub fn score(&mut self, outlook: &mut Outlook) -> Result<Weighted> {
        let awaited = self.awaited();
        let (new, beliefs) = (
            awaited.slice(ndarray::s![outlook.accounted.min(awaited.nrows()).., ..]),
            outlook.beliefs.clone(),
        );
        let picking = self.round.setup.diversity.kind;
        outlook.beliefs = if picking != Picking::Conditioned {
            beliefs
        } else if outlook.acquisition.handles_pending() && beliefs.incumbent().is_some() {
            beliefs.with_pending(new)?
        } else {
            beliefs.expecting(new)?
        };
        outlook.accounted = awaited.nrows();
        let mut score = Weighted::new(&*outlook.acquisition, &outlook.beliefs, &mut self.random)?;
        if picking == Picking::Ranked && awaited.nrows() > 0 {
            score =
                score.times(Dissimilarity { space: self.round.setup.space.clone(), from: awaited });
        }
        let score = self.round.guidance()?.into_iter().fold(score, Weighted::times);
        let score = self.round.cheapness()?.into_iter().fold(score, Weighted::times);
        Ok(self.nearness().into_iter().fold(score, Weighted::times))
    }

    /// The best next point of `outlook` in `region`. It is not added.
    ///
    /// Once many points are awaited, one more changes little, so one search serves several picks.
    ///
    /// # Errors
    /// If a model or the acquisition misbehaves.
    pub fn find(
        &mut self,
        outlook: &mut Outlook,
        region: &Region,
        breadth: Breadth,
    ) -> Result<Option<Found>> {
        if let Some(found) = self.runner_up(outlook, region) {
            return Ok(Some(found));
        }
        let (score, picks) = (self.score(outlook)?, self.picks_a_search());
        let count = if picks == 1 { 1 } else { plate::CHOICES * picks };
        let mut best = if let Some(screen) = region.space().pool().and(outlook.acquisition.screen())
        {
            let screen = self.score(&mut Outlook { acquisition: screen, ..outlook.clone() })?;
            self.best_rows(count, &score, &screen, region)?
        } else {
            let beliefs = &outlook.beliefs;
            let anchors = [beliefs.anchors(), beliefs.along_borders(region)?].concat();
            self.best(count, &score, region, &anchors, plate::breadth(breadth, picks))?
        };
        best.reverse();
        let found = best.pop();
        (outlook.runners_up, outlook.spare_picks) = (best, picks - 1);
        Ok(found)
    }

    fn picks_a_search(&self) -> usize {
        let setup = self.round.setup;
        // Otherwise each pick moves the region or the weights, whatever the model says.
        let is_steady = setup.diversity.kind == Picking::Conditioned
            && setup.max_step.is_none()
            && self.nearness().is_none();
        if is_steady {
            plate::picks(self.each_awaited().count()).min(self.remaining()).max(1)
        } else {
            1
        }
    }

    /// The best point left from the outlook's last search whose score still holds: its nearest
    /// awaited neighbour is one that the search knew of.
    fn runner_up(&self, outlook: &mut Outlook, region: &Region) -> Option<Found> {
        outlook.spare_picks = outlook.spare_picks.checked_sub(1)?;
        let (space, known) = (region.space(), outlook.accounted);
        std::iter::from_fn(|| outlook.runners_up.pop()).find(|Found { x, .. }| {
            let square = |other: &[f64]| space.squared_distance(other.into(), x.into());
            let gap = self.each_awaited().skip(known).map(square).fold(f64::INFINITY, f64::min);
            self.each_awaited().take(known).any(|other| square(other) <= gap)
                && region.contains(x)
                && self.is_open(x)
        })
    }

    /// The best open point of `score` in `region`, apart from the awaited ones if it can be.
    ///
    /// # Errors
    /// Those of `score`.
    pub fn search(
        &mut self,
        score: &dyn Score,
        region: &Region,
        anchors: &[Vec<f64>],
        breadth: Breadth,
    ) -> Result<Option<Found>> {
        Ok(self.best(1, score, region, anchors, breadth)?.pop())
    }

    /// The same for up to `count` points, best first.
    fn best(
        &mut self,
        count: usize,
        score: &dyn Score,
        region: &Region,
        anchors: &[Vec<f64>],
        breadth: Breadth,
    ) -> Result<Vec<Found>> {
        if region.space().pool().is_some() {
            return self.best_rows(count, score, score, region);
        }
        let mut random = self.random.clone();
        let widths = region.bounds().iter().map(|(low, high)| (high - low).min(1.0));
        let widest = widths.fold(0.0, f64::max);
        let search = Search {
            region,
            anchors,
            is_open: &|x| self.is_apart(x, SPACING * widest) && self.is_open(x),
            breadth,
            // One share is kept back, for the work between searches.
            deadline: self
                .round
                .deadline
                .share(self.remaining().div_ceil(self.picks_a_search()) + 1),
        };
        let mut found = search.best(count, score, &mut random)?;
        if found.is_empty() && self.each_awaited().next().is_some() {
            let crowded = Search { is_open: &|x| self.is_open(x), ..search };
            found = crowded.best(count, score, &mut random)?;
        }
        if search.deadline.has_passed() {
            self.round.cut("a search for a point was stopped early");
        }
        self.random = random;
        Ok(found)
    }

    /// The best open rows of the shortlist, which is drawn up by `screen` whenever it has none to give.
    fn best_rows(
        &mut self,
        count: usize,
        score: &dyn Score,
        screen: &dyn Score,
        region: &Region,
    ) -> Result<Vec<Found>> {
        let search = Search {
            is_open: &|x| self.is_open(x),
            deadline: self.round.deadline,
            ..Search::new(region)
        };
        // A step limit or a shared value moves the region, and leaves the shortlist behind.
        let setup = self.round.setup;
        let has_moved = setup.max_step.is_some() || setup.space.per_batch_axes().next().is_some();
        let found =
            search.best_rows(count, score, if has_moved { &[] } else { &self.shortlist })?;
        if !found.is_empty() {
            return Ok(found);
        }
        let shortlist = search.shortlist(screen)?;
        let found = search.best_rows(count, score, &shortlist);
        if self.round.deadline.has_passed() {
            self.round.cut("not every row of the pool was scored");
        }
        self.shortlist = shortlist;
        found
    }
}
