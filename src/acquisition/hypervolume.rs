use ndarray::Array2;

use super::products::SumOfProducts;
use super::{Acquisition, Beliefs, ScoreKind};
use crate::numeric::pareto::{Cell, open_cells};
use crate::search::Score;
use crate::{Dual, Error, Random, Result};

/// The log of the volume that a result is expected to add to the Pareto front, for two to four
/// objectives. It is exact for independent models.
///
/// The front is that of the posterior means at the probably feasible results, so that a lucky value
/// does not hide a gain.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HypervolumeImprovement;

impl Acquisition for HypervolumeImprovement {
    fn kind(&self) -> ScoreKind {
        ScoreKind::Log
    }

    fn check(&self, objectives: usize) -> Result<()> {
        match objectives {
            2..=4 => Ok(()),
            _ => Err(Error::component(
                self.name(),
                format!("takes 2 to 4 objectives, not {objectives}"),
            )),
        }
    }

    /// A result f adds Πₖ (min(fₖ, highₖ) − lowₖ)⁺ of each open cell, and each of those factors is
    /// the improvement over `low` less that over `high`.
    fn prepare(&self, beliefs: &Beliefs, _: &mut Random) -> Result<Box<dyn Score>> {
        let models = beliefs.objectives().to_vec();
        let cells = open_cells(beliefs.front(), &beliefs.reference_point());
        let sides: Vec<Sides> = (0..models.len()).map(|axis| Sides::new(&cells, axis)).collect();
        let terms = Array2::from_shape_fn((cells.len(), models.len()), |(cell, axis)| {
            sides[axis].index_of(cells[cell][axis])
        });
        let ln_factors = move |axis: usize, mean, sd| sides[axis].ln_expected_lengths(mean, sd);
        Ok(Box::new(SumOfProducts { models, ln_factors, terms }))
    }
}

/// The sides of the cells along one axis. Many cells share each, so each is worked out once.
struct Sides {
    /// Every end of a side, ascending. The last is infinite.
    ends: Vec<f64>,
    /// Each side as indices into `ends`, ascending.
    spans: Vec<(usize, usize)>,
}

impl Sides {
    fn new(cells: &[Cell], axis: usize) -> Self {
        let mut ends: Vec<f64> =
            cells.iter().flat_map(|cell| <[f64; 2]>::from(cell[axis])).collect();
        ends.sort_by(f64::total_cmp);
        ends.dedup();
        let mut spans: Vec<_> = cells.iter().map(|cell| span(&ends, cell[axis])).collect();
        spans.sort_unstable();
        spans.dedup();
        Self { ends, spans }
    }

    fn index_of(&self, side: (f64, f64)) -> usize {
        let wanted = span(&self.ends, side);
        self.spans.partition_point(|span| *span < wanted)
    }

    /// The log of how much of each side a normal value is expected to cover.
    fn ln_expected_lengths(&self, mean: Dual, sd: Dual) -> Vec<Dual> {
        let (finite, ln_sd) = (&self.ends[..self.ends.len() - 1], sd.ln());
        let over: Vec<Dual> =
            finite.iter().map(|&end| ((mean - end) / sd).ln_normal_improvement() + ln_sd).collect();
        let length = |&(low, high): &(usize, usize)| match over.get(high) {
            Some(&excess) => {
                over[low] + (1.0 - (excess - over[low]).min(0.0).exp()).max(1e-15).ln()
            }
            None => over[low],
        };
        self.spans.iter().map(length).collect()
    }
}

fn span(ends: &[f64], (low, high): (f64, f64)) -> (usize, usize) {
    (ends.partition_point(|end| *end < low), ends.partition_point(|end| *end < high))
}
