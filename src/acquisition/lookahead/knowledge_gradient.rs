use std::sync::Arc;

use ndarray::{Array1, Array2};

use super::Contenders;
use super::envelope::{Envelope, Slopes};
use super::fantasies::{Fantasies, draws, result_noise};
use super::joint::Joint;
use super::next_point::{After, NextPoint, Sensitivity};
use crate::acquisition::{Acquisition, Beliefs, ExpectedImprovement, ScoreKind};
use crate::numeric::linalg::entries;
use crate::numeric::random::stream;
use crate::numeric::vector::{dot, range};
use crate::search::{Region, Score};
use crate::surrogate::Model;
use crate::{Deadline, Error, Point, Random, Result, limits};

/// Draws of the pending results, for the score of one more point.
const DRAWS: usize = 16;
/// The latest pending points that may themselves turn out best.
const PENDING_CONTENDERS: usize = 64;
/// Draws for a value that is reported, and how many of them have their optimum refined.
const VALUE_DRAWS: usize = 2_048;
const VALUE_REFINED: usize = 512;

/// How much a result is expected to raise the best posterior mean: E max μ⁺ − max μ, as a logarithm.
///
/// It values what a result teaches about every point, so it suits noisy studies that are judged by
/// their final recommendation. As an acquisition it scores one more point given the pending ones,
/// whose results it draws. The strategy [`BatchKnowledgeGradient`](crate::strategy::BatchKnowledgeGradient)
/// also moves a batch's points together. The surrogate must offer a joint covariance.
/// [`value`](Self::value) has an example.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KnowledgeGradient;

impl KnowledgeGradient {
    /// How much trying all of `points` is expected to improve the best posterior mean in the model's
    /// space, in the user's units. Under a warp, the gain is converted at the present best.
    ///
    /// It is never negative. The draws are fixed, so designs can be compared closely.
    ///
    /// ```
    /// use bayesopt::acquisition::KnowledgeGradient;
    /// use bayesopt::{Optimizer, Space};
    ///
    /// let mut optimizer = Optimizer::minimize(Space::from_bounds([0.0..=1.0])?).noise(0.1).build()?;
    /// for (x, y) in [(0.0, 2.0), (0.1, 1.4), (0.5, 0.3), (1.0, 0.8)] {
    ///     optimizer.add([x], y)?;
    /// }
    /// let model = optimizer.model("value")?;
    /// let promising = KnowledgeGradient::value(&model, [[0.4], [0.75]])?;
    /// assert!(promising > KnowledgeGradient::value(&model, [[0.0], [0.02]])?);
    /// # Ok::<(), bayesopt::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there are no points or too many, one does not suit the space, or the model has no joint covariance.
    pub fn value(model: &Model, points: impl IntoIterator<Item = impl Into<Point>>) -> Result<f64> {
        let space = model.data().space();
        let batch = space.encode_all(points)?;
        if !(1..=limits::BATCH).contains(&batch.nrows()) {
            let (most, given) = (limits::BATCH, batch.nrows());
            return Err(Error::invalid(format!("a batch has 1 to {most} points, not {given}")));
        }
        let random = &mut stream(0, 0);
        let beliefs = Beliefs::new(vec![model.clone()], Vec::new(), &Region::new(space))?;
        let contenders = Contenders::new(&beliefs, usize::MAX, Deadline::default(), random)?;
        let best = range(&model.mean(contenders.points.view())?).1;
        let mut joint = Joint::new(&beliefs, contenders, (VALUE_DRAWS, batch.nrows()), random)?;
        for _ in 0..2 {
            joint.refine(batch.view(), VALUE_REFINED, Deadline::default())?;
        }
        let scale = model.scale();
        Ok(joint.evaluate(batch.view())?.0 / scale.stretch(scale.to_user(best)))
    }
}

impl Acquisition for KnowledgeGradient {
    fn kind(&self) -> ScoreKind {
        ScoreKind::Log
    }

    fn handles_pending(&self) -> bool {
        true
    }

    fn screen(&self) -> Option<Arc<dyn Acquisition>> {
        Some(Arc::new(ExpectedImprovement::default()))
    }

    fn prepare(&self, beliefs: &Beliefs, random: &mut Random) -> Result<Box<dyn Score>> {
        Contenders::new(beliefs, Contenders::WHOLE, Deadline::default(), random)?
            .prepare(beliefs, random)
    }
}

/// The knowledge gradient among these contenders, so that the picks of a batch can share them.
impl Acquisition for Contenders {
    fn name(&self) -> String {
        KnowledgeGradient.name()
    }

    fn kind(&self) -> ScoreKind {
        KnowledgeGradient.kind()
    }

    fn handles_pending(&self) -> bool {
        KnowledgeGradient.handles_pending()
    }

    fn screen(&self) -> Option<Arc<dyn Acquisition>> {
        KnowledgeGradient.screen()
    }

    fn prepare(&self, beliefs: &Beliefs, random: &mut Random) -> Result<Box<dyn Score>> {
        let (model, pending, mut watched) = (beliefs.objective(), beliefs.pending(), self.clone());
        let latest = pending.outer_iter().rev().take(PENDING_CONTENDERS);
        watched.admit(beliefs, latest.map(|x| x.to_vec()))?;
        let (noise, draws) = (result_noise(model), draws(DRAWS, pending.nrows(), random));
        let fantasies = Fantasies::new(model, pending.to_owned(), noise, draws)?;
        let means = fantasies.means(watched.points.view())?;
        let formula = move |after: After| ln_gain(&after, &means, noise);
        Ok(Box::new(NextPoint::new(fantasies, watched.points.view(), formula)?))
    }
}

/// A result at the point moves every mean along a line in one normal draw, so for each row of the
/// contenders' `means` the gain is exact. The point's own line comes last.
fn ln_gain(after: &After, means: &Array2<f64>, noise: f64) -> Sensitivity {
    let (own, sd) = (means.ncols(), (after.variance + noise).sqrt());
    let slopes: Vec<f64> =
        after.covariances.iter().chain([&after.variance]).map(|c| c / sd).collect();
    let mut envelope = Envelope::new(&slopes);
    let mut by = Slopes { intercepts: vec![0.0; own + 1], slopes: vec![0.0; own + 1] };
    let (mut gain, mut by_means) = (f64::MIN_POSITIVE, Array1::zeros(means.nrows()));
    let mut intercepts = vec![0.0; own + 1];
    for draw in 0..means.nrows() {
        intercepts[..own].copy_from_slice(&entries(means)[draw * own..][..own]);
        intercepts[own] = after.means[draw];
        gain += envelope.gain(&intercepts, &mut by);
        by_means[draw] = std::mem::take(&mut by.intercepts[own]);
    }
    Sensitivity {
        value: (gain / means.nrows() as f64).ln(),
        means: by_means / gain,
        variance: (by.slopes[own] - 0.5 * dot(&by.slopes, &slopes) / sd) / gain / sd,
        covariances: by.slopes[..own].iter().map(|slope| slope / gain / sd).collect(),
    }
}
