//! Valid points for when there is no score to follow.

use super::Search;
use crate::Random;

const RANDOM_TRIES: u64 = 2_000;
/// The most settings that are checked against the rules, on a lattice too large ever to be exhausted.
const LATTICE_TRIES: usize = 100_000;

impl Search<'_> {
    /// The open point that stands for a point of a design in the unit cube, unless none is left.
    pub fn place(&self, design_point: &[f64], random: &mut Random) -> Option<Vec<f64>> {
        if self.region.space().pool().is_some() {
            return self.row_near(&self.region.place(design_point), random).ok()?;
        }
        Some(self.region.place(design_point))
            .filter(|x| self.admits(x))
            .or_else(|| self.any_open(random))
    }

    /// Some open point: a random one or, where few are left, one near an anchor or on the lattice.
    pub(super) fn any_open(&self, random: &mut Random) -> Option<Vec<f64>> {
        let tries = self.region.size().unwrap_or(u64::MAX).min(RANDOM_TRIES) as usize;
        let anchors = self.anchors.iter().cycle().take(tries).map(Some);
        let samples = std::iter::repeat_n(None, tries).chain(anchors).map(|anchor| match anchor {
            Some(anchor) => self.region.sample_near(anchor, random),
            None => self.region.sample(random),
        });
        let is_vast = self.region.size() > Some(crate::limits::TRIALS as u64);
        let is_futile = is_vast && self.region.space().has_curved_edges();
        let lattice =
            self.region.lattice().take(if is_futile { LATTICE_TRIES } else { usize::MAX });
        samples.chain(lattice).find(|x| self.admits(x))
    }
}
