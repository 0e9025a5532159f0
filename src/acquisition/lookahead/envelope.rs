//! E maxᵢ(aᵢ + bᵢZ) − maxᵢ aᵢ for a standard normal Z, exactly.
//!
//! The maximum is the upper envelope of some lines. Each corner of it, at Z = c, where the slope
//! rises by Δb, adds Δb (φ(c) − |c| Φ(−|c|)).

use crate::numeric::normal::{cdf, pdf};

/// Beyond this, a corner adds less than the least `f64`.
const FARTHEST_CORNER: f64 = 38.0;

/// Lines whose slopes are fixed, for many sets of intercepts.
pub(super) struct Envelope {
    /// Each line's index and slope, by rising slope.
    lines: Vec<(usize, f64)>,
    /// The lines of the latest envelope: index, intercept and slope.
    hull: Vec<(usize, f64, f64)>,
}

/// The slopes of an expected gain in each line's intercept and slope.
pub(super) struct Slopes {
    pub intercepts: Vec<f64>,
    pub slopes: Vec<f64>,
}

impl Envelope {
    pub fn new(slopes: &[f64]) -> Self {
        let mut lines: Vec<_> = slopes.iter().copied().enumerate().collect();
        lines.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
        Self { hull: Vec::with_capacity(lines.len()), lines }
    }

    /// The expected gain. Its slopes are added to `by`.
    pub fn gain(&mut self, intercepts: &[f64], by: &mut Slopes) -> f64 {
        self.trace(intercepts);
        let mut gain = 0.0;
        for pair in self.hull.windows(2) {
            let ((left, a0, b0), (right, a1, b1)) = (pair[0], pair[1]);
            let corner = (a0 - a1) / (b1 - b0);
            if corner.abs() < FARTHEST_CORNER {
                let (density, tail) = (pdf(corner), cdf(-corner.abs()));
                gain += (b1 - b0) * (density - corner.abs() * tail).max(0.0);
                by.slopes[right] += density;
                by.slopes[left] -= density;
                by.intercepts[right] += tail.copysign(corner);
                by.intercepts[left] -= tail.copysign(corner);
            }
        }
        gain
    }

    fn trace(&mut self, intercepts: &[f64]) {
        self.hull.clear();
        for &(index, b) in &self.lines {
            let a = intercepts[index];
            if let Some(&(_, parallel, _)) = self.hull.last().filter(|last| last.2 == b) {
                if parallel >= a {
                    continue;
                }
                self.hull.pop();
            }
            // The last line is hidden if the new one overtakes it before it overtakes the one before.
            while let [.., (_, a0, b0), (_, a1, b1)] = self.hull[..]
                && (a1 - a) * (b1 - b0) <= (a0 - a1) * (b - b1)
            {
                self.hull.pop();
            }
            self.hull.push((index, a, b));
        }
    }
}
