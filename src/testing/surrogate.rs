use ndarray::{ArrayView2, Axis, s};

use super::compare::Suspect;
use super::{coordinates, weights};
use crate::numeric::random::stream;
use crate::surrogate::{Data, Model, Prediction, Surrogate};
use crate::{Error, Point, Result};

/// Fits a surrogate to `data` and checks its predictions at `points`. Whatever else it offers
/// (gradients, a joint covariance, conditioning, sample paths) must agree with them.
///
/// ```
/// use bayesopt::ndarray::array;
/// use bayesopt::surrogate::{Data, GaussianProcess};
///
/// let space = bayesopt::Space::from_bounds([0.0..=4.0])?;
/// let data = Data::new(&space, array![[0.0], [1.0], [3.0]].view(), array![2.0, 5.0, 4.0].view())?;
/// bayesopt::testing::check_surrogate(&GaussianProcess::default(), &data, [[0.5], [2.0], [3.9]])?;
/// # Ok::<(), bayesopt::Error>(())
/// ```
///
/// # Errors
/// The first fault that it finds, or if a point does not suit the space.
pub fn check_surrogate(
    surrogate: &dyn Surrogate,
    data: &Data,
    points: impl IntoIterator<Item = impl Into<Point>>,
) -> Result<()> {
    surrogate.check(data.space())?;
    let (x, suspect) = (coordinates(data.space(), points)?, Suspect(surrogate.name()));
    let model = surrogate.fit(data)?;
    let check = Check::new(&suspect, &model, x.view())?;
    let again = surrogate.fit(data)?.predict(x.view())?;
    suspect.require(check.predicted == again, "fits the same results differently each time")?;
    check.predictions()?;
    for optional in [Check::gradients, Check::covariance, Check::conditioning, Check::path] {
        match optional(&check) {
            Err(Error::Unsupported(_)) => {}
            outcome => outcome?,
        }
    }
    Ok(())
}

struct Check<'a> {
    suspect: &'a Suspect,
    model: &'a Model,
    x: ArrayView2<'a, f64>,
    predicted: Prediction,
}

impl<'a> Check<'a> {
    fn new(suspect: &'a Suspect, model: &'a Model, x: ArrayView2<'a, f64>) -> Result<Self> {
        Ok(Self { suspect, model, x, predicted: model.predict(x)? })
    }

    fn predictions(&self) -> Result<()> {
        let Self { suspect, model, x, ref predicted } = *self;
        let unclamped = model.posterior().predict(x)?.variance;
        suspect.require_equal(&unclamped, &predicted.variance, "predicts a negative variance")?;
        suspect.require_equal(&model.mean(x)?, &predicted.mean, "gives two different means")?;
        suspect.require_pointwise(x, &predicted.mean, |x| model.mean(x))?;
        suspect.require_pointwise(x, &predicted.variance, |x| Ok(model.predict(x)?.variance))
    }

    fn gradients(&self) -> Result<()> {
        let Self { suspect, model, x, ref predicted } = *self;
        let (space, (at, slopes)) =
            (model.data().space(), model.posterior().predict_with_gradients(x)?);
        suspect.require_equal(
            at.mean.iter().chain(&at.variance),
            predicted.mean.iter().chain(&predicted.variance),
            "changes its predictions when asked for gradients",
        )?;
        suspect
            .require_gradient(space, x, &slopes.mean, "gradient of the mean", |x| model.mean(x))?;
        suspect.require_gradient(space, x, &slopes.variance, "gradient of the variance", |x| {
            Ok(model.predict(x)?.variance)
        })
    }

    fn covariance(&self) -> Result<()> {
        let Self { suspect, model, x, ref predicted } = *self;
        let (matrix, weights) = (model.posterior().covariance(x, x)?, weights(x.nrows()));
        let fault = "has a joint covariance that does not match its variances";
        suspect.require(matrix.dim() == weights.dim(), fault)?;
        suspect.require_equal(matrix.diag(), &predicted.variance, fault)?;
        suspect.require_covariance(&matrix, 1e-6 * (1.0 + predicted.variance.sum()))?;
        let slopes = model.posterior().covariance_gradient(x, x, weights.view())?;
        suspect.require_gradient(model.data().space(), x, &slopes, "covariance gradient", |a| {
            Ok((model.posterior().covariance(a, x)? * &weights).sum_axis(Axis(1)))
        })
    }

    fn conditioning(&self) -> Result<()> {
        let Self { suspect, model, x, ref predicted } = *self;
        let expected = predicted.mean.slice(s![..1]);
        let after = model.posterior().condition(x.slice(s![..1, ..]), expected, 0.0)?.predict(x)?;
        let excess = (after.variance - &predicted.variance).mapv(|rise| rise.max(0.0));
        suspect.require_equal(&excess, &vec![0.0; x.nrows()], "grows less sure with more results")
    }

    fn path(&self) -> Result<()> {
        self.model.posterior().sample_path(&mut stream(0, 0))?;
        let path = self.model.sample_path(&mut stream(0, 0))?;
        let check = Check::new(self.suspect, &path, self.x.view())?;
        check.predictions()?;
        check.gradients()
    }
}
