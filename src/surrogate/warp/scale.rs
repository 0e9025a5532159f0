//! The map between an outcome in the user's units and the values that a model sees.

use ndarray::ArrayView1;
use serde::{Deserialize, Serialize};

use crate::numeric::vector::range;

/// A reshaping of the results that keeps their order, so that a stationary model suits them.
///
/// Beyond the best and worst results it goes on as a straight line, so it holds for any value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Warp {
    /// The results as they are.
    #[default]
    None,
    /// Compresses a long bad tail by ln(1 + d/c), where d is the distance from the best result and
    /// c is this multiple of the lower quartile of the distances that are not 0.
    BadTail(f64),
    /// The same, measured from the worst result, for a long good tail.
    GoodTail(f64),
    /// The Box–Cox transform of 1 + d/c, with d and c as for [`BadTail`](Self::BadTail).
    Power {
        /// 2 rounds the tip of a cone, such as a root mean square error; −1 levels the bad tail.
        exponent: f64,
        /// c over the lower quartile of the distances.
        multiple: f64,
    },
}

impl Warp {
    pub(in crate::surrogate) fn is_proper(self) -> bool {
        let is_positive = |multiple: f64| multiple.is_normal() && multiple > 0.0;
        match self {
            Self::None => true,
            Self::BadTail(multiple) | Self::GoodTail(multiple) => is_positive(multiple),
            Self::Power { exponent, multiple } => exponent.abs() <= 4.0 && is_positive(multiple),
        }
    }
}

/// ((1 + d/c)^λ − 1)/λ for the distance d from an anchor, which at λ = 0 is ln(1 + d/c).
#[derive(Clone, Copy, Debug)]
struct Bend {
    anchor: f64,
    /// c, negative where the results lie below the anchor.
    knee: f64,
    /// d/c at the farthest result.
    reach: f64,
    exponent: f64,
}

impl Bend {
    fn new(warp: Warp, values: ArrayView1<f64>) -> Option<Self> {
        let (worst, best) = range(values);
        let (anchor, multiple, exponent) = match warp {
            Warp::None => return None,
            Warp::BadTail(multiple) => (best, -multiple, 0.0),
            Warp::GoodTail(multiple) => (worst, multiple, 0.0),
            Warp::Power { exponent, multiple } => (best, -multiple, exponent),
        };
        let mut distances: Vec<f64> =
            values.iter().map(|value| (value - anchor).abs()).filter(|&d| d > 0.0).collect();
        let quartile = distances.len().checked_sub(1)? / 4;
        let knee = multiple * *distances.select_nth_unstable_by(quartile, f64::total_cmp).1;
        let reach = (best - worst) / knee.abs();
        let bend = Self { anchor, knee, reach, exponent };
        (reach.is_normal() && bend.curve(reach).powi(2).is_normal()).then_some(bend)
    }

    fn curve(&self, distance: f64) -> f64 {
        let log = distance.ln_1p();
        if self.exponent == 0.0 { log } else { (self.exponent * log).exp_m1() / self.exponent }
    }

    /// The slope of the line that goes on from `end`. It is no flatter than the logarithm's, or a
    /// little doubt about a bad result would be vast in the user's units.
    fn onward_slope(&self, end: f64) -> f64 {
        (1.0 + end).powf(self.exponent.max(0.0) - 1.0)
    }

    /// The bent value and its slope.
    fn apply(&self, value: f64) -> (f64, f64) {
        let distance = (value - self.anchor) / self.knee;
        let curved = distance.clamp(0.0, self.reach);
        let (bent, slope) = if distance == curved {
            (self.curve(curved), (1.0 + curved).powf(self.exponent - 1.0))
        } else {
            let slope = self.onward_slope(curved);
            (self.curve(curved) + (distance - curved) * slope, slope)
        };
        (bent * self.knee.signum(), slope / self.knee.abs())
    }

    fn undo(&self, bent: f64) -> f64 {
        let bent = bent * self.knee.signum();
        let curved = bent.clamp(0.0, self.curve(self.reach));
        let log = if self.exponent == 0.0 {
            curved
        } else {
            (self.exponent * curved).ln_1p() / self.exponent
        };
        let distance = log.exp_m1().min(self.reach);
        self.anchor + self.knee * (distance + (bent - curved) / self.onward_slope(distance))
    }
}

/// Turns an outcome in the user's units into a model's values, which are warped, standardised, and
/// larger where better.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    /// Divides first, so that squares cannot overflow. Negative where smaller is better.
    unit: f64,
    bend: Option<Bend>,
    centre: f64,
    spread: f64,
}

impl Scale {
    pub(in crate::surrogate) const IDENTITY: Self =
        Self { unit: 1.0, bend: None, centre: 0.0, spread: 1.0 };

    /// The scale on which `values`, once warped, have mean 0 and deviation 1.
    pub(in crate::surrogate) fn standardising(
        values: ArrayView1<f64>,
        larger_is_better: bool,
        warp: Warp,
    ) -> Self {
        let largest = values.fold(0.0, |largest: f64, value| largest.max(value.abs()));
        let magnitude = if largest.is_normal() { largest } else { 1.0 };
        let unit = if larger_is_better { magnitude } else { -magnitude };
        let unstandardised =
            Self { unit, bend: Bend::new(warp, (&values / unit).view()), ..Self::IDENTITY };
        let bent = values.mapv(|value| unstandardised.to_model(value));
        let (centre, spread) = (bent.mean().unwrap_or(0.0), bent.std(0.0));
        Self { centre, spread: if spread > 0.0 { spread } else { 1.0 }, ..unstandardised }
    }

    /// A value in the user's units, such as a threshold, on the model's scale.
    pub fn to_model(&self, value: f64) -> f64 {
        (self.bent(value).0 - self.centre) / self.spread
    }

    /// A value on the model's scale in the user's units.
    pub fn to_user(&self, modelled: f64) -> f64 {
        let bent = modelled * self.spread + self.centre;
        self.unit * self.bend.map_or(bent, |bend| bend.undo(bent))
    }

    /// How many of the model's units one of the user's is worth, near `value`. Always positive.
    pub fn stretch(&self, value: f64) -> f64 {
        self.bent(value).1 / self.spread / self.unit.abs()
    }

    /// Whether larger values in the user's units are larger on the model's scale.
    pub fn is_increasing(&self) -> bool {
        self.unit > 0.0
    }

    fn bent(&self, value: f64) -> (f64, f64) {
        self.bend.map_or((value / self.unit, 1.0), |bend| bend.apply(value / self.unit))
    }

    /// The mean and deviation in the user's units of a normal belief on the model's scale.
    pub(in crate::surrogate) fn moments(&self, mean: f64, deviation: f64) -> (f64, f64) {
        if self.bend.is_none() {
            return (self.to_user(mean), deviation * self.spread * self.unit.abs());
        }
        // The trapezoid rule converges very fast under a Gaussian weight.
        let median = self.to_user(mean);
        let (mut first, mut second) = (0.0, 0.0);
        for node in (-10..=10).map(|index| 0.5 * f64::from(index)) {
            let offset = (self.to_user(mean + node * deviation) - median) / self.unit;
            let weight = 0.5 * crate::numeric::normal::pdf(node);
            first += weight * offset;
            second += weight * offset * offset;
        }
        (median + first * self.unit, (second - first * first).max(0.0).sqrt() * self.unit.abs())
    }
}
