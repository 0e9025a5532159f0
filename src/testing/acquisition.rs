use ndarray::{Array2, ArrayView2};

use super::compare::Suspect;
use super::coordinates;
use crate::acquisition::{Acquisition, Beliefs, ScoreKind, Weighted};
use crate::numeric::random::stream;
use crate::search::{Region, Score};
use crate::surrogate::{Data, GaussianProcess, Surrogate};
use crate::{Point, Result};

/// Checks an acquisition of one objective at `points`, under a Gaussian process fitted to `data`: its
/// scores are of the kind that it declares, follow from the seed, and agree with their gradients.
///
/// ```
/// use bayesopt::acquisition::{Pointwise, ScoreKind};
/// use bayesopt::ndarray::array;
///
/// let space = bayesopt::Space::from_bounds([0.0..=4.0])?;
/// let (x, y) = (array![[0.0], [1.0], [3.0]], array![2.0, 5.0, 4.0]);
/// let data = bayesopt::surrogate::Data::new(&space, x.view(), y.view())?;
/// let hopeful = Pointwise::new("hopeful", ScoreKind::Signed, |at| at.mean + at.sd);
/// bayesopt::testing::check_acquisition(&hopeful, &data, [[0.5], [2.0], [3.9]])?;
/// # Ok::<(), bayesopt::Error>(())
/// ```
///
/// # Errors
/// The first fault that it finds, or if a point does not suit the space.
pub fn check_acquisition(
    acquisition: &dyn Acquisition,
    data: &Data,
    points: impl IntoIterator<Item = impl Into<Point>>,
) -> Result<()> {
    acquisition.check(1)?;
    let (space, suspect) = (data.space(), Suspect(acquisition.name()));
    let x = coordinates(space, points)?;
    // Some noise keeps the model's own rounding out of the differences.
    let model = GaussianProcess::default().fix("noise_share", 1e-3).fit(data)?;
    let beliefs = Beliefs::new(vec![model], Vec::new(), &Region::new(space))?;
    let prepare = || Weighted::new(acquisition, &beliefs, &mut stream(0, 0));
    let score = prepare()?;
    let score_of = |x: ArrayView2<f64>| score.evaluate(x, None);

    let values = score_of(x.view())?;
    suspect.require(
        acquisition.kind() != ScoreKind::NonNegative || values.iter().all(|value| *value >= 0.0),
        "is declared not negative, but gave a negative score",
    )?;
    let again = prepare()?.evaluate(x.view(), None)?;
    suspect.require(values == again, "gives different scores under one seed")?;
    suspect.require_pointwise(x.view(), &values, score_of)?;

    let mut gradients = Array2::zeros(x.dim());
    let beside_gradients = score.evaluate(x.view(), Some(gradients.view_mut()))?;
    suspect.require_equal(
        &values,
        &beside_gradients,
        "changes its scores when asked for gradients",
    )?;
    suspect.require_gradient(space, x.view(), &gradients, "gradient", score_of)
}
