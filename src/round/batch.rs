use ndarray::Array2;

use super::{Outlook, Round};
use crate::defaults::Start;
use crate::numeric::linalg::{entries, stack};
use crate::search::{Breadth, Region, Score, Search};
use crate::{Design, Error, Random, Result};

/// A point to be tried.
/// [`History`](super::History) has an example.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// Its coordinates.
    pub x: Vec<f64>,
}

impl From<Vec<f64>> for Candidate {
    fn from(x: Vec<f64>) -> Self {
        Self { x }
    }
}

/// The points of one ask, as they are picked. It keeps them valid, untried and apart.
/// [`Strategy`](crate::strategy::Strategy) has an example.
#[derive(Clone)]
pub struct Batch<'a> {
    pub(super) round: &'a Round<'a>,
    wanted: usize,
    picks: Vec<Candidate>,
    /// The rows of the pool among which picks are sought, once it has been scored.
    pub(super) shortlist: Vec<usize>,
    pub(super) random: Random,
}

impl<'a> Batch<'a> {
    pub(crate) fn new(round: &'a Round<'a>, wanted: usize) -> Self {
        Self { round, wanted, picks: Vec::new(), shortlist: Vec::new(), random: round.random() }
    }

    pub(crate) fn into_picks(self) -> Vec<Candidate> {
        self.picks
    }

    pub(crate) fn round(&self) -> &'a Round<'a> {
        self.round
    }

    /// How many more points are wanted.
    pub fn remaining(&self) -> usize {
        self.wanted - self.picks.len()
    }

    /// The id that the next point's trial will have.
    pub fn next_id(&self) -> u64 {
        self.round.next_id + self.picks.len() as u64
    }

    /// The generator for this ask.
    pub fn random(&mut self) -> &mut Random {
        &mut self.random
    }

    /// Where the next point may lie, which under `max_step` follows each pick. A parameter that is
    /// `per_batch` is held where the first pick has it. Narrow it for a local search.
    pub fn region(&self) -> Region {
        let space = &self.round.setup.space;
        space.per_batch_axes().fold(self.round.within_step(self.last()), |region, axis| match self
            .picks
            .iter()
            .find(|pick| space.is_active(axis, &pick.x))
        {
            Some(first) => region.holding(axis, first.x[axis]),
            None => region,
        })
    }

    fn last(&self) -> Option<&[f64]> {
        self.picks.last().map(|pick| pick.x.as_slice())
    }

    /// The log of the proximal weight on the next point, if there is one.
    pub fn nearness(&self) -> Option<impl Score + use<>> {
        self.round.nearness(self.last())
    }

    /// The pending trials, then the points picked so far.
    pub fn awaited(&self) -> Array2<f64> {
        stack(self.each_awaited(), self.round.setup.space.dimension())
    }

    pub(crate) fn each_awaited(&self) -> impl Iterator<Item = &[f64]> {
        let pending = &self.round.history.pending;
        let picks = self.picks.iter().map(|pick| pick.x.as_slice());
        entries(pending).chunks_exact(pending.ncols()).chain(picks)
    }

    /// Whether `x` may be suggested: it is neither tried nor awaited, or replicates are allowed and it
    /// has not failed; and it keeps the user's least distance from the awaited points.
    pub fn is_open(&self, x: &[f64]) -> bool {
        self.is_untried(x) && self.is_apart(x, self.round.setup.diversity.min_distance)
    }

    pub(super) fn is_apart(&self, x: &[f64], distance: f64) -> bool {
        let square =
            |other: &[f64]| self.round.setup.space.squared_distance(other.into(), x.into());
        distance == 0.0 || self.each_awaited().all(|other| square(other) >= distance * distance)
    }

    pub(crate) fn is_untried(&self, x: &[f64]) -> bool {
        let (history, replicates) = (&self.round.history, self.round.setup.replicates);
        let space = &self.round.setup.space;
        let is_awaited = || self.each_awaited().any(|other| space.is_same(other, x));
        x.len() == history.x.ncols()
            && (!history.has_tried(space, x, replicates) && (replicates || !is_awaited())
                || self.has_spare_twin(x))
    }

    /// Whether several labelled rows of the pool are at `x`, and one of them is still untried.
    fn has_spare_twin(&self, x: &[f64]) -> bool {
        let twins = self.round.setup.space.rows().map_or(Vec::new(), |rows| rows.twins(x));
        let spare = twins.iter().filter(|row| !self.round.history.rows.contains(row)).count();
        spare > 0 && spare > self.picks.iter().filter(|pick| pick.x == x).count()
    }

    /// Adds a point, at the nearest valid setting. It must be open, and within [`region`](Self::region).
    ///
    /// # Errors
    /// If the point is not such a one. The error blames the strategy.
    pub fn push(&mut self, candidate: impl Into<Candidate>) -> Result<()> {
        let (mut candidate, region) = (candidate.into(), self.region());
        let was_inside = region.contains(&candidate.x);
        let rows = region.space().rows();
        if rows.is_none() {
            candidate.x = region.snap(&candidate.x);
        }
        let fault = if self.remaining() == 0 {
            "more points than were asked for"
        } else if !was_inside || !region.contains(&candidate.x) {
            "a point outside the limits"
        } else if rows.is_some_and(|rows| rows.find(&candidate.x).is_none()) {
            "a point that is not a row of the pool"
        } else if !self.is_open(&candidate.x) {
            "a point that is tried or pending"
        } else {
            self.picks.push(candidate);
            return Ok(());
        };
        Err(Error::component("strategy", format!("proposed {fault}")))
    }

    /// Adds the best points of `outlook`, one after another.
    ///
    /// # Errors
    /// If a model or the acquisition misbehaves.
    pub fn fill(&mut self, outlook: &mut Outlook) -> Result<()> {
        self.fill_within(outlook, Breadth::default())
    }

    pub(crate) fn fill_within(&mut self, outlook: &mut Outlook, breadth: Breadth) -> Result<()> {
        self.fill_with(|batch| Ok(batch.find(outlook, &batch.region(), breadth)?.map(|it| it.x)))
    }

    /// The one loop that fills a batch. It adds each point that `pick` gives, until the batch is
    /// full, `pick` has none, or the deadline has passed and there is a point to show for it.
    ///
    /// # Errors
    /// Those of `pick`, and those of [`push`](Self::push).
    pub fn fill_with(
        &mut self,
        mut pick: impl FnMut(&mut Self) -> Result<Option<Vec<f64>>>,
    ) -> Result<()> {
        while self.remaining() > 0 && !self.is_out_of_time() {
            let Some(x) = pick(self)? else { break };
            self.push(x)?;
        }
        Ok(())
    }

    /// Whether the deadline has passed, and there is a first point to show for it.
    pub fn is_out_of_time(&self) -> bool {
        self.round.deadline.has_passed() && !self.picks.is_empty()
    }

    /// Completes a batch that the deadline cut short from the initial design, if the strategy has one.
    pub(crate) fn finish(&mut self, start: Option<Start>) -> Result<()> {
        let (left, wanted) = (self.remaining(), self.wanted);
        if left == 0 || !self.is_out_of_time() {
            return Ok(());
        }
        if start.is_none() {
            self.round.cut(format!("{left} of the {wanted} points were left out"));
            return Ok(());
        }
        self.round
            .cut(format!("the last {left} of the {wanted} points were spread without a model"));
        self.spread(Start { size: wanted, centre_first: false })
    }

    /// Adds points of the initial design until the batch is full or none is left.
    ///
    /// # Errors
    /// Those of [`push`](Self::push).
    pub fn spread(&mut self, start: Start) -> Result<()> {
        let (setup, mut random) = (self.round.setup, self.random.clone());
        let size = start.size.max(self.wanted);
        // They may be the only known way into a small region that a predicate leaves.
        let anchors: Vec<_> = self.round.settings_within_rules().collect();
        while self.remaining() > 0 {
            let region = self.region();
            let shares = match setup.design {
                None if start.centre_first => self.clear_shares(&region, size),
                design => {
                    let index = self.next_id() as usize;
                    design.unwrap_or_default().point(
                        index,
                        size,
                        setup.space.dimension(),
                        self.round.seed,
                    )
                }
            };
            let search =
                Search { anchors: &anchors, is_open: &|x| self.is_open(x), ..Search::new(&region) };
            let Some(x) = search.place(&shares, &mut random) else { break };
            self.push(x)?;
        }
        self.random = random;
        Ok(())
    }

    /// The next point in the unit cube of a design that starts at the centre. In a design of few points
    /// none may be wasted, so one that falls beside a trial gives way to a later one.
    fn clear_shares(&self, region: &Region, size: usize) -> Vec<f64> {
        const FEW: usize = 8;
        let (space, id) = (region.space(), self.next_id() as usize);
        let later = |lap: usize| {
            let index = id.saturating_sub(1) + lap * size;
            Design::Sobol.point(index, size, space.dimension(), self.round.seed)
        };
        let is_clear = |shares: &Vec<f64>| {
            let (x, least) = (region.place(shares), (0.5 / size as f64).powi(2));
            let squares = [&self.round.history.x, &self.awaited()]
                .map(|it| space.squared_distances(it.view(), &x));
            squares.iter().flatten().all(|&square| square >= least)
        };
        let centre = (id <= 1 && self.awaited().is_empty()).then(|| vec![0.5; space.dimension()]);
        let mut offers = centre.into_iter().chain((0..FEW).filter(|_| size <= FEW).map(later));
        offers.find(is_clear).unwrap_or_else(|| later(0))
    }
}
