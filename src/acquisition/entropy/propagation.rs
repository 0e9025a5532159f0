//! Expectation propagation: a normal belief about some values, given that one is the largest.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

use crate::Dual;
use crate::numeric::normal::LN_SQRT_TAU;

const SWEEPS: usize = 4;
/// A difference with less variance than this is as good as known.
pub(super) const SETTLED: f64 = 1e-10;

/// With mean m and covariance K before, the values now have mean m + K a and covariance K − K B K.
/// In this form it extends to any other point, and K is never inverted.
pub(super) struct Correction {
    /// a.
    pub shift: Array1<f64>,
    /// B.
    pub shrink: Array2<f64>,
}

/// For a standard normal that is known to exceed −`lead`: its mean, and the variance that it has lost.
pub(super) fn truncated(lead: Dual) -> (Dual, Dual) {
    let lead = lead.max(-30.0);
    let hazard = (-0.5 * lead * lead - LN_SQRT_TAU - lead.ln_normal_cdf()).exp();
    (hazard, hazard * (hazard + lead))
}

impl Correction {
    /// The correction for value `winner` being no less than any other.
    pub fn for_largest(mean: ArrayView1<f64>, covariance: ArrayView2<f64>, winner: usize) -> Self {
        let count = mean.len();
        let mut this = Self { shift: Array1::zeros(count), shrink: Array2::zeros((count, count)) };
        // Each lead over a rival has a normal factor: its precision, and its precision times its mean.
        let mut sites = vec![(0.0, 0.0); count];
        for rival in (0..SWEEPS).flat_map(|_| 0..count) {
            let with_lead = &covariance.row(winner) - &covariance.row(rival);
            let mut direction = -this.shrink.dot(&with_lead);
            direction[winner] += 1.0;
            direction[rival] -= 1.0;
            let lead = mean[winner] - mean[rival] + with_lead.dot(&this.shift);
            let (variance, old) = (with_lead.dot(&direction), sites[rival]);
            if variance < SETTLED || variance * old.0 > 1.0 - 1e-9 {
                continue;
            }
            sites[rival] = matched_site(1.0 / variance - old.0, lead / variance - old.1);
            let (precision, pull) = (sites[rival].0 - old.0, sites[rival].1 - old.1);
            let damping = 1.0 + precision * variance;
            this.shift.scaled_add((pull - precision * lead) / damping, &direction);
            let outer = &direction.view().insert_axis(Axis(1)) * &direction;
            this.shrink.scaled_add(precision / damping, &outer);
        }
        this
    }
}

/// The normal factor that gives a normal belief the moments that it has when cut off below 0.
fn matched_site(precision: f64, pull: f64) -> (f64, f64) {
    let (mean, sd) = (pull / precision, precision.sqrt().recip());
    let (moved, lost) = truncated((mean / sd).into());
    let matched = precision / (1.0 - lost.value);
    (matched - precision, matched * (mean + sd * moved.value) - pull)
}
