//! Readings that say only on which side of a bound the outcome lies, such as max(0, excess).
//!
//! Expectation propagation replaces each by a normal site: a made-up result, with the noise that gives
//! the model the moments it would have if cut off at the bound (Minka, 2001).

use ndarray::Array1;

use super::{Data, Effort, Fitting, Model, Surrogate};
use crate::Result;
use crate::numeric::normal::ln_cdf;

const SWEEPS: usize = 5;
/// All sites move at once, so each goes only this share of the way.
const DAMPING: f64 = 0.6;
/// A site keeps at least this share of its cavity's precision, so that its value stays finite.
const LEAST_PULL: f64 = 1e-3;

/// `inner`, which must leave one result out and not warp, with every value at `bound` taken to be
/// there or better.
pub(crate) struct Censored<S> {
    pub inner: S,
    pub bound: f64,
}

impl<S: Surrogate> Surrogate for Censored<S> {
    fn name(&self) -> String {
        format!("censored {}", self.inner.name())
    }

    fn refit(&self, data: &Data, fitting: Fitting) -> Result<Model> {
        let (scale, mut y, mut noise) = (data.scale(), data.y().to_owned(), data.noise());
        let bound = scale.to_model(self.bound);
        let rows: Vec<usize> =
            (0..data.len()).filter(|&row| data.values()[row] == self.bound).collect();
        rows.iter().for_each(|&row| (y[row], noise[row]) = (bound + 1.0, 1.0));
        let fit = |y: &Array1<f64>, noise: &Array1<f64>, fitting: Fitting| {
            self.inner.refit(&data.clone().with_latent(y, noise), fitting)
        };
        let mut model = fit(&y, &noise, fitting)?;
        for sweep in 1..=SWEEPS {
            let left_out = model.posterior().leave_one_out()?;
            for &row in &rows {
                let sd = (left_out.variance[row] - noise[row]).max(1e-12).sqrt();
                let lead = (left_out.mean[row] - bound) / sd;
                let hazard = ln_cdf(lead).1;
                let lost = (hazard * (hazard + lead)).clamp(LEAST_PULL, 1.0 - 1e-6);
                let site = left_out.mean[row] + sd / (hazard + lead).max(1e-6);
                let (new, old) =
                    (DAMPING * lost / (1.0 - lost) / (sd * sd), (1.0 - DAMPING) / noise[row]);
                (y[row], noise[row]) =
                    ((new * site + old * y[row]) / (new + old), 1.0 / (new + old));
            }
            let effort = if sweep == SWEEPS / 2 { Effort::Adjust } else { Effort::Keep };
            model = fit(&y, &noise, Fitting { previous: Some(model.fit()), effort, ..fitting })?;
        }
        Ok(model)
    }
}
