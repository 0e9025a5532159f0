use rand::RngExt;

use super::products::SumOfProducts;
use super::{Acquisition, Beliefs, ScoreKind};
use crate::numeric::random::gaussian;
use crate::numeric::vector::range;
use crate::search::Score;
use crate::{Dual, Error, Random, Result};

/// The gains at which the integrand is read: this many, each e^SPACING times the one before.
const NODES: usize = 48;
const SPACING: f64 = 0.3;
const LEAST_GAIN: f64 = 2e-5;

/// Log expected improvement of a random scalarisation, for any number of objectives from two.
///
/// Each pick draws a direction w and improves minₖ (fₖ − referenceₖ)/wₖ: how far the front reaches
/// that way. Unlike a weighted sum, this also finds the hollow parts of a front.
///
/// ```
/// use bayesopt::acquisition::Scalarized;
/// use bayesopt::{Objective, Optimizer, Space};
///
/// let mut optimizer = Optimizer::builder(Space::from_bounds([-1.0..=1.0])?)
///     .objective(Objective::minimize("a"))
///     .objective(Objective::minimize("b"))
///     .acquisition(Scalarized)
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
pub struct Scalarized;

impl Acquisition for Scalarized {
    fn kind(&self) -> ScoreKind {
        ScoreKind::Log
    }

    fn check(&self, objectives: usize) -> Result<()> {
        match objectives {
            2.. => Ok(()),
            _ => Err(Error::component(self.name(), "takes two objectives or more")),
        }
    }

    /// The expected improvement is ∫ Πₖ P(fₖ > referenceₖ + wₖ (best + gain)) d gain.
    fn prepare(&self, beliefs: &Beliefs, random: &mut Random) -> Result<Box<dyn Score>> {
        let (models, front, reference) =
            (beliefs.objectives().to_vec(), beliefs.front(), beliefs.reference_point());
        let weight = |(axis, least): (usize, &f64)| {
            let extent = range(front.iter().map(|point| &point[axis])).1 - least;
            gaussian(random).abs().max(1e-3) * if extent > 0.0 { extent } else { 1.0 }
        };
        let direction: Vec<f64> = reference.iter().enumerate().map(weight).collect();
        let reach = |point: &Vec<f64>| {
            let along = |axis: usize| (point[axis] - reference[axis]) / direction[axis];
            (0..point.len()).map(along).fold(f64::INFINITY, f64::min)
        };
        let best = front.iter().map(reach).fold(0.0, f64::max);
        // A random shift keeps the nodes from favouring any particular gain.
        let first = LEAST_GAIN * (SPACING * random.random::<f64>()).exp();
        let count = models.len();
        let ln_factors = move |axis: usize, mean: Dual, sd: Dual| {
            let at = |node: usize| {
                let ln_gain = first.ln() + SPACING * node as f64;
                let needed = reference[axis] + direction[axis] * (best + ln_gain.exp());
                ((mean - needed) / sd).ln_normal_cdf() + (ln_gain + SPACING.ln()) / count as f64
            };
            (0..NODES).map(at).collect()
        };
        let terms = vec![Vec::from_iter(0..NODES); count];
        Ok(Box::new(SumOfProducts { models, ln_factors, terms }))
    }
}
