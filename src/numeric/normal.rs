//! The standard normal distribution, accurate far into its tails.

use std::f64::consts::SQRT_2;

pub(crate) const LN_SQRT_TAU: f64 = 0.918_938_533_204_672_8;
/// Below this, a continued fraction replaces formulas that cancel or underflow.
const TAIL: f64 = -8.0;

fn ln_pdf(z: f64) -> f64 {
    -0.5 * z * z - LN_SQRT_TAU
}

pub(crate) fn pdf(z: f64) -> f64 {
    ln_pdf(z).exp()
}

pub(crate) fn cdf(z: f64) -> f64 {
    0.5 * libm::erfc(-z / SQRT_2)
}

pub(crate) fn quantile(probability: f64) -> f64 {
    -SQRT_2 * statrs::function::erf::erfc_inv(2.0 * probability)
}

/// The c for which Φ(−t)/φ(t) = 1/(t + c), from Laplace's continued fraction.
fn mills_remainder(t: f64) -> f64 {
    (1..=16).rev().fold(0.0, |rest, term| f64::from(term) / (t + rest))
}

/// ln Φ(z) and its slope.
pub(crate) fn ln_cdf(z: f64) -> (f64, f64) {
    if z < TAIL {
        let slope = mills_remainder(-z) - z;
        return (ln_pdf(z) - slope.ln(), slope);
    }
    let below = cdf(z);
    let value = if z > 0.0 { (-cdf(-z)).ln_1p() } else { below.ln() };
    (value, pdf(z) / below)
}

/// ln(φ(z) + zΦ(z)), the log of the expected improvement of N(z, 1) over 0, and its slope.
pub(crate) fn ln_improvement(z: f64) -> (f64, f64) {
    if z < TAIL {
        let remainder = mills_remainder(-z);
        return (ln_pdf(z) + (remainder / (remainder - z)).ln(), 1.0 / remainder);
    }
    let below = cdf(z);
    let improvement = pdf(z) + z * below;
    (improvement.ln(), below / improvement)
}
