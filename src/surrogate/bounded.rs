//! Predictions of an outcome that cannot leave a known range.

use super::Estimate;
use super::validation::INTERVAL;
use crate::numeric::normal::{cdf, pdf};

impl Estimate {
    /// The estimate from the mean and deviation at each point, were there no range.
    pub(crate) fn within(moments: impl Iterator<Item = (f64, f64)>, range: (f64, f64)) -> Self {
        let kept = |(mean, sd): (f64, f64)| {
            let end = |side: f64| (mean + side * INTERVAL * sd).clamp(range.0, range.1);
            (clipped((mean, sd), range), (end(-1.0), end(1.0)))
        };
        let ((mean, sd), (low, high)) = moments.map(kept).collect();
        Self { mean, sd, low, high }
    }
}

/// The mean and deviation of a normal variable whose values beyond the range are moved to its ends.
pub(super) fn clipped((mean, sd): (f64, f64), (low, high): (f64, f64)) -> (f64, f64) {
    // Beyond this many deviations nothing is left to move, and an open end need not be infinite.
    const FAR: f64 = 9.0;
    let [a, b] = [low, high].map(|end| ((end - mean) / sd).clamp(-FAR, FAR));
    if sd == 0.0 || a == -FAR && b == FAR {
        return (mean.clamp(low, high), sd);
    }
    let (below, above) = (cdf(a), cdf(-b));
    let first = a * below + b * above + pdf(a) - pdf(b);
    let second = a * a * below + b * b * above + (1.0 - below - above) + a * pdf(a) - b * pdf(b);
    ((mean + sd * first).clamp(low, high), sd * (second - first * first).max(0.0).sqrt())
}

#[cfg(test)]
mod tests {
    use std::f64::consts::{PI, TAU};

    #[test]
    fn half_a_normal_has_the_textbook_moments() {
        let (mean, sd) = super::clipped((0.0, 2.0), (0.0, f64::INFINITY));
        approx::assert_relative_eq!(mean, 2.0 / TAU.sqrt(), epsilon = 1e-9);
        approx::assert_relative_eq!(sd, (2.0 - 2.0 / PI).sqrt(), epsilon = 1e-9);
    }
}
