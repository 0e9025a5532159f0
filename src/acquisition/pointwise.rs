use std::sync::Arc;

use ndarray::{Array1, ArrayView2, ArrayViewMut2};

use super::{Acquisition, Beliefs, ScoreKind};
use crate::search::Score;
use crate::surrogate::{Model, Scale};
use crate::{Dual, Random, Result};

/// The least deviation that a formula is given, so that it can always divide by it.
const LEAST_SD: f64 = 1e-12;

/// What is believed at one point, on the model's scale, where larger is better.
/// [`Pointwise`] has an example.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Belief<'a> {
    /// The posterior mean.
    pub mean: Dual,
    /// The posterior standard deviation, which is never 0.
    pub sd: Dual,
    /// The incumbent's posterior mean.
    pub best: f64,
    /// Puts a value in the user's units, such as a threshold, on the model's scale.
    pub scale: &'a Scale,
}

type Formula = dyn Fn(Belief) -> Dual + Send + Sync;

/// An acquisition that is one formula in the mean, the deviation and the incumbent.
///
/// ```
/// use bayesopt::acquisition::{Pointwise, ScoreKind};
///
/// // The log probability of doing better than 0.5, in the user's units.
/// let beats_target = Pointwise::new("beats_target", ScoreKind::Log, |at| {
///     ((at.mean - at.scale.to_model(0.5)) / at.sd).ln_normal_cdf()
/// });
/// ```
#[derive(Clone)]
pub struct Pointwise {
    name: String,
    kind: ScoreKind,
    formula: Arc<Formula>,
}

impl Pointwise {
    /// An acquisition from its formula. The gradient is supplied.
    pub fn new(
        name: &str,
        kind: ScoreKind,
        formula: impl Fn(Belief) -> Dual + Send + Sync + 'static,
    ) -> Self {
        Self { name: name.into(), kind, formula: Arc::new(formula) }
    }
}

impl Acquisition for Pointwise {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn kind(&self) -> ScoreKind {
        self.kind
    }

    fn prepare(&self, beliefs: &Beliefs, _: &mut Random) -> Result<Box<dyn Score>> {
        let (formula, best, scale) =
            (self.formula.clone(), beliefs.best(), *beliefs.objective().scale());
        Ok(formula_score(beliefs.objective(), move |mean, sd| {
            formula(Belief { mean, sd, best, scale: &scale })
        }))
    }
}

/// The score that is `formula` of the model's mean and deviation.
pub(super) fn formula_score(
    model: &Model,
    formula: impl Fn(Dual, Dual) -> Dual + Send + Sync + 'static,
) -> Box<dyn Score> {
    struct Applied<F>(Model, F);

    impl<F: Fn(Dual, Dual) -> Dual + Send + Sync> Score for Applied<F> {
        fn evaluate(
            &self,
            x: ArrayView2<f64>,
            gradients: Option<ArrayViewMut2<f64>>,
        ) -> Result<Array1<f64>> {
            apply(&self.0, &self.1, x, gradients)
        }
    }

    Box::new(Applied(model.clone(), formula))
}

pub(super) fn deviation(variance: Dual) -> Dual {
    variance.sqrt().max(LEAST_SD)
}

pub(super) fn apply(
    model: &Model,
    formula: &dyn Fn(Dual, Dual) -> Dual,
    x: ArrayView2<f64>,
    gradients: Option<ArrayViewMut2<f64>>,
) -> Result<Array1<f64>> {
    let Some(mut gradients) = gradients else {
        let at = model.predict(x)?;
        return Ok(at
            .mean
            .iter()
            .zip(at.variance)
            .map(|(&mean, variance)| formula(mean.into(), deviation(variance.into())).value)
            .collect());
    };
    let (at, slopes) = model.predict_with_gradients(x)?;
    let mut values = Array1::zeros(x.nrows());
    for (row, mut gradient) in gradients.rows_mut().into_iter().enumerate() {
        let by_mean = formula(Dual::variable(at.mean[row]), deviation(at.variance[row].into()));
        let by_variance = formula(at.mean[row].into(), deviation(Dual::variable(at.variance[row])));
        gradient.zip_mut_with(&slopes.mean.row(row), |entry, slope| *entry = by_mean.slope * slope);
        gradient.scaled_add(by_variance.slope, &slopes.variance.row(row));
        values[row] = by_mean.value;
    }
    Ok(values)
}
