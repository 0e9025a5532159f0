//! A cautious model of how far an outcome is from one of its limits.

use ndarray::{Array1, ArrayView2};

use super::Safe;
use crate::kernel::{Metric, Stationary};
use crate::mean::Zero;
use crate::strategy::{Memory, Round};
use crate::surrogate::{Data, GaussianProcess, Model, Surrogate};
use crate::{Error, Result, Space};

/// Noise that is not stated is taken to be at least this share of the first safe margin, at first.
const PRESUMED_NOISE: f64 = 0.1;

/// The margin is positive where the limit holds. Its prior mean is 0, so that nothing far from the
/// results looks safe, and it is never warped.
pub(super) struct Margin {
    /// Its scale makes the prior variance 1.
    pub model: Model,
    beta: f64,
}

impl Margin {
    /// The margin `side` × (outcome − `limit`), from the results in `rows`.
    pub fn new(
        settings: &Safe,
        round: &Round,
        (outcome, limit, side): (&str, f64, f64),
        rows: &[usize],
        memory: &mut Memory,
    ) -> Result<Self> {
        let (history, setup) = (round.history(), round.setup());
        let column = setup.outcomes().iter().position(|name| *name == outcome).unwrap_or_default();
        let margin = |row: usize| side * (history.values[[row, column]] - limit);
        let safe = (0..history.ids.len()).filter(|&row| history.is_feasible(row, setup));
        let first = safe.map(margin).find(|margin| *margin > 0.0).ok_or_else(|| {
            Error::Stuck(format!("every safe result has `{outcome}` exactly at its limit"))
        })?;
        let rows: Vec<usize> = rows.iter().copied().filter(|&row| !margin(row).is_nan()).collect();
        let margins: Array1<f64> = rows.iter().map(|&row| margin(row)).collect();
        let stated: Array1<f64> =
            rows.iter().map(|&row| history.deviations[[row, column]]).collect();
        let in_units_of = |unit: f64, noise: &Array1<f64>| {
            let x = history.x.select(ndarray::Axis(0), &rows);
            Data::from_coordinates(setup.space(), x, &margins / unit)?
                .unscaled()
                .with_noise(&(noise / unit).to_vec())
        };
        let process = GaussianProcess::new(Stationary::matern52().metric(Metric::Shared))
            .mean(Zero)
            .fix("length", settings.length);

        // A fit can only add to the variation and the noise that are assumed.
        let largest = margins.fold(2.0 * first, |largest, margin| largest.max(margin.abs()));
        let assumed = settings.variation.get(outcome).copied().unwrap_or(largest);
        let name = format!("({outcome} {} {limit})", if side > 0.0 { '≥' } else { '≤' });
        let fitted = round.fit(&name, &process, &in_units_of(assumed, &stated)?, memory)?;
        let [amplitude, noise] =
            ["amplitude", "noise_share"].map(|name| fitted.fit().hyperparameters[name]);
        let slope = steepest(setup.space(), fitted.data().x(), &margins, &stated);
        let variation = (assumed * (2.0 * amplitude).sqrt().max(1.0)).max(slope * settings.length);
        let presumed = PRESUMED_NOISE * first / (rows.len() as f64).powf(0.25);
        let learnt = presumed.hypot(assumed * (noise * amplitude).sqrt());

        let noise = stated.mapv(|stated| if stated.is_nan() { learnt } else { stated });
        let model = process
            .fix("amplitude", 1.0)
            .fix("noise_share", 1e-6)
            .fit(&in_units_of(variation, &noise)?)?;
        Ok(Self { model, beta: settings.beta })
    }

    /// Whether a belief is clear of the limit, with room for the noise on a measurement.
    fn is_clear(&self, mean: f64, variance: f64) -> bool {
        mean >= self.beta * (variance.max(0.0) + self.model.posterior().noise_variance()).sqrt()
    }

    /// Whether the limit's pessimistic bound holds at each point.
    pub fn holds(&self, x: ArrayView2<f64>) -> Result<Vec<bool>> {
        let at = self.model.predict(x)?;
        Ok(at
            .mean
            .iter()
            .zip(at.variance)
            .map(|(&mean, variance)| self.is_clear(mean, variance))
            .collect())
    }

    /// Whether it would hold at `beyond`, after an optimistic result at `x`. Each is one point.
    pub fn might_hold(&self, x: ArrayView2<f64>, beyond: ArrayView2<f64>) -> Result<bool> {
        let (here, there, posterior) =
            (self.model.predict(x)?, self.model.predict(beyond)?, self.model.posterior());
        let shared = posterior.covariance(x, beyond)?[[0, 0]];
        let gain = shared / (here.variance[0] + posterior.noise_variance());
        let mean = there.mean[0] + gain * self.beta * here.variance[0].sqrt();
        Ok(self.is_clear(mean, there.variance[0] - gain * shared))
    }
}

/// The steepest slope of the margins that stated noise does not explain. Only pairs that span much of
/// the ground covered count, so that noise that is not stated counts for ever less.
fn steepest(space: &Space, x: ArrayView2<f64>, margins: &Array1<f64>, stated: &Array1<f64>) -> f64 {
    let pair = |a: usize, b: usize| {
        let noise = 3.0 * stated[a].max(0.0).hypot(stated[b].max(0.0));
        (space.squared_distance(x.row(a), x.row(b)).sqrt(), (margins[a] - margins[b]).abs() - noise)
    };
    let pairs: Vec<_> = (0..x.nrows()).flat_map(|a| (0..a).map(move |b| pair(a, b))).collect();
    let extent = pairs.iter().fold(0.0, |extent: f64, (distance, _)| extent.max(*distance));
    let far = pairs.into_iter().filter(|(distance, _)| *distance > 0.3 * extent);
    far.fold(0.0, |steepest, (distance, rise)| steepest.max(rise / distance))
}
