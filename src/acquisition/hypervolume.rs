use super::products::SumOfProducts;
use super::{Acquisition, Beliefs, ScoreKind};
use crate::numeric::pareto::{Cell, open_cells};
use crate::search::Score;
use crate::surrogate::{Model, Warp};
use crate::{Dual, Error, Random, Result};

/// The log of the volume that a result is expected to add to the Pareto front, for two to six
/// objectives. It is exact for independent models that are not warped. Under a warp, volume is still
/// measured in the user's units, with the warp taken as straight between the front's values.
///
/// The front is that of the posterior means at the probably feasible results, so that a lucky value
/// does not hide a gain.
///
/// ```
/// use bayesopt::acquisition::HypervolumeImprovement;
/// use bayesopt::{Objective, Optimizer, Space};
///
/// let mut optimizer = Optimizer::builder(Space::from_bounds([-1.0..=1.0])?)
///     .objective(Objective::minimize("a"))
///     .objective(Objective::minimize("b"))
///     .acquisition(HypervolumeImprovement)
///     .build()?;
/// for x in [-1.0, -0.5, 0.0, 0.9, 1.0_f64] {
///     optimizer.add([x], [("a", x.powi(2)), ("b", (x - 1.0).powi(2))])?;
/// }
/// // The front runs from 0 to 1.
/// let scores = optimizer.scores([[0.5], [-0.8]])?;
/// assert!(scores[0] > scores[1]);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HypervolumeImprovement;

impl Acquisition for HypervolumeImprovement {
    fn kind(&self) -> ScoreKind {
        ScoreKind::Log
    }

    fn check(&self, objectives: usize) -> Result<()> {
        match objectives {
            2..=6 => Ok(()),
            _ => Err(Error::component(
                self.name(),
                format!("takes 2 to 6 objectives, not {objectives}"),
            )),
        }
    }

    /// A result f adds Πₖ (min(fₖ, highₖ) − lowₖ)⁺ of each open cell, and each of those factors is
    /// the improvement over `low` less that over `high`.
    fn prepare(&self, beliefs: &Beliefs, _: &mut Random) -> Result<Box<dyn Score>> {
        let models = beliefs.objectives().to_vec();
        let cells = open_cells(beliefs.front(), &beliefs.reference_point());
        let sides: Vec<Sides> =
            (0..models.len()).map(|axis| Sides::new(&cells, axis, &models[axis])).collect();
        let taken =
            |axis: usize| cells.iter().map(|cell| sides[axis].index_of(cell[axis])).collect();
        let terms = (0..models.len()).map(taken).collect();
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
    /// Under a warp, the log of what a unit is worth to the user, from each end to the next.
    ln_worths: Option<Vec<f64>>,
}

impl Sides {
    fn new(cells: &[Cell], axis: usize, model: &Model) -> Self {
        let mut ends: Vec<f64> =
            cells.iter().flat_map(|cell| <[f64; 2]>::from(cell[axis])).collect();
        ends.sort_by(f64::total_cmp);
        ends.dedup();
        let mut spans: Vec<_> = cells.iter().map(|cell| span(&ends, cell[axis])).collect();
        spans.sort_unstable();
        spans.dedup();
        let scale = model.scale();
        let ln_worth = |pair: &[f64]| {
            let middle = if pair[1].is_finite() { pair[0].midpoint(pair[1]) } else { pair[0] };
            (scale.stretch(scale.to_user(0.0)) / scale.stretch(scale.to_user(middle))).ln()
        };
        let is_warped = model.fit().warp != Warp::None;
        let ln_worths = is_warped.then(|| ends.windows(2).map(ln_worth).collect());
        Self { ends, spans, ln_worths }
    }

    fn index_of(&self, side: (f64, f64)) -> usize {
        let wanted = span(&self.ends, side);
        self.spans.partition_point(|span| *span < wanted)
    }

    /// The log of how much of each side a normal value is expected to cover.
    fn ln_expected_lengths(&self, mean: Dual, sd: Dual) -> Vec<Dual> {
        let (finite, ln_sd) = (&self.ends[..self.ends.len() - 1], sd.ln());
        let mut over: Vec<Dual> =
            finite.iter().map(|&end| ((mean - end) / sd).ln_normal_improvement() + ln_sd).collect();
        if let Some(ln_worths) = &self.ln_worths {
            // Each stretch is weighted by its worth, and summed from the top down.
            let mut above: Option<(Dual, Dual)> = None;
            for (over, ln_worth) in over.iter_mut().zip(ln_worths).rev() {
                let own = ln_difference(*over, above.map(|(plain, _)| plain)) + *ln_worth;
                let total = above.map_or(own, |(_, rest)| {
                    own.max(rest) + (1.0 + (own.min(rest) - own.max(rest)).exp()).ln()
                });
                above = Some((std::mem::replace(over, total), total));
            }
        }
        self.spans
            .iter()
            .map(|&(low, high)| ln_difference(over[low], over.get(high).copied()))
            .collect()
    }
}

/// ln(eᵃ − eᵇ), or a if there is no b.
fn ln_difference(a: Dual, b: Option<Dual>) -> Dual {
    b.map_or(a, |b| a + (1.0 - (b - a).min(0.0).exp()).max(1e-15).ln())
}

fn span(ends: &[f64], (low, high): (f64, f64)) -> (usize, usize) {
    (ends.partition_point(|end| *end < low), ends.partition_point(|end| *end < high))
}
