//! Valid points for when there is no score to follow.

use super::Search;
use crate::Random;

const RANDOM_TRIES: usize = 10_000;
const LATTICE_TRIES: usize = 2 * crate::limits::TRIALS;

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

    /// Some open point: a random one or, where few are left, the first on the lattice.
    pub(super) fn any_open(&self, random: &mut Random) -> Option<Vec<f64>> {
        let size = self.region.size();
        let tries = size.map_or(RANDOM_TRIES, |size| size.min(RANDOM_TRIES as u64) as usize);
        let samples = std::iter::repeat_with(|| self.region.sample(random)).take(tries);
        samples
            .chain(self.region.lattice().take(size.map_or(0, |_| LATTICE_TRIES)))
            .find(|x| self.admits(x))
    }
}
