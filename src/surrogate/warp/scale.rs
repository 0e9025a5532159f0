//! The map between an outcome in the user's units and the values that a model sees.

use ndarray::ArrayView1;
use serde::{Deserialize, Serialize};

use crate::numeric::vector::range;

/// A reshaping of the results that keeps their order, so that a stationary model suits them.
///
/// Beyond the best and worst results it goes on as a straight line, so it holds for any value.
///
/// ```
/// use bayesopt::ndarray::array;
/// use bayesopt::surrogate::{Data, Warp};
///
/// let space = bayesopt::Space::from_bounds([0.0..=4.0])?;
/// let (x, y) = (array![[0.0], [1.0], [2.0], [3.0], [4.0]], array![0.0, 1.0, 4.0, 9.0, 16.0]);
/// let data = Data::new(&space, x.view(), y.view())?;
/// // The gap between the two worst results, on the model's scale.
/// let gap = |data: &Data| data.y()[3] - data.y()[4];
/// let data = data.minimizing();
/// assert!(gap(&data.clone().warped(Warp::BadTail(1.0))) < gap(&data));
/// # Ok::<(), bayesopt::Error>(())
/// ```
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
    /// Compresses both tails by asinh(d/c), where d is the difference from a value that matters, such
    /// as a constraint's bound.
    About {
        /// That value, in the user's units.
        centre: f64,
        /// c over the lower quartile of the distances from it.
        multiple: f64,
    },
}

impl Warp {
    pub(in crate::surrogate) fn is_proper(self) -> bool {
        let is_positive = |multiple: f64| multiple.is_normal() && multiple > 0.0;
        match self {
            Self::None => true,
            Self::BadTail(multiple) | Self::GoodTail(multiple) => is_positive(multiple),
            Self::About { centre, multiple } => centre.is_finite() && is_positive(multiple),
            Self::Power { exponent, multiple } => exponent.abs() <= 4.0 && is_positive(multiple),
        }
    }
}

/// A rising curve through 0, with slope 1 there.
#[derive(Clone, Copy, Debug)]
enum Curve {
    /// ((1 + d)^λ − 1)/λ, which at λ = 0 is ln(1 + d).
    BoxCox(f64),
    Asinh,
}

impl Curve {
    fn at(self, d: f64) -> f64 {
        match self {
            Self::BoxCox(0.0) => d.ln_1p(),
            Self::BoxCox(exponent) => (exponent * d.ln_1p()).exp_m1() / exponent,
            Self::Asinh => d.asinh(),
        }
    }

    fn inverse(self, height: f64) -> f64 {
        match self {
            Self::BoxCox(0.0) => height.exp_m1(),
            Self::BoxCox(exponent) => ((exponent * height).ln_1p() / exponent).exp_m1(),
            Self::Asinh => height.sinh(),
        }
    }

    fn slope(self, d: f64) -> f64 {
        match self {
            Self::BoxCox(exponent) => (1.0 + d).powf(exponent - 1.0),
            Self::Asinh => d.hypot(1.0).recip(),
        }
    }

    /// The slope of the line that goes on from `end`. It is no flatter than the logarithm's, or a
    /// little doubt about a bad result would be vast in the user's units.
    fn onward_slope(self, end: f64) -> f64 {
        match self {
            Self::BoxCox(exponent) => Self::BoxCox(exponent.max(0.0)).slope(end),
            Self::Asinh => self.slope(end),
        }
    }
}

/// A curve of d/c, for the difference d from an anchor.
#[derive(Clone, Copy, Debug)]
struct Bend {
    anchor: f64,
    /// c, negative where the results lie below the anchor.
    knee: f64,
    /// The least and greatest d/c among the results and the anchor.
    reach: (f64, f64),
    curve: Curve,
}

impl Bend {
    /// `values` are the results over `unit`.
    fn new(warp: Warp, values: ArrayView1<f64>, unit: f64) -> Option<Self> {
        let (worst, best) = range(values);
        let (anchor, multiple, curve) = match warp {
            Warp::None => return None,
            Warp::BadTail(multiple) => (best, -multiple, Curve::BoxCox(0.0)),
            Warp::GoodTail(multiple) => (worst, multiple, Curve::BoxCox(0.0)),
            Warp::Power { exponent, multiple } => (best, -multiple, Curve::BoxCox(exponent)),
            Warp::About { centre, multiple } => (centre / unit, multiple, Curve::Asinh),
        };
        let mut distances: Vec<f64> =
            values.iter().map(|value| (value - anchor).abs()).filter(|&d| d > 0.0).collect();
        let quartile = distances.len().checked_sub(1)? / 4;
        let knee = multiple * *distances.select_nth_unstable_by(quartile, f64::total_cmp).1;
        let reach = range(&[worst, best, anchor].map(|value| (value - anchor) / knee));
        let height = curve.at(reach.1) - curve.at(reach.0);
        ((reach.1 - reach.0).is_normal() && height.powi(2).is_normal()).then_some(Self {
            anchor,
            knee,
            reach,
            curve,
        })
    }

    /// The bent value and its slope.
    fn apply(&self, value: f64) -> (f64, f64) {
        let distance = (value - self.anchor) / self.knee;
        let curved = distance.clamp(self.reach.0, self.reach.1);
        let slope = if distance == curved {
            self.curve.slope(curved)
        } else {
            self.curve.onward_slope(curved)
        };
        let bent = self.curve.at(curved) + (distance - curved) * slope;
        (bent * self.knee.signum(), slope / self.knee.abs())
    }

    fn undo(&self, bent: f64) -> f64 {
        let (bent, (least, most)) = (bent * self.knee.signum(), self.reach);
        let curved = bent.clamp(self.curve.at(least), self.curve.at(most));
        let distance = self.curve.inverse(curved).min(most);
        self.anchor + self.knee * (distance + (bent - curved) / self.curve.onward_slope(distance))
    }
}

/// Turns an outcome in the user's units into a model's values, which are warped, standardised, and
/// larger where better.
///
/// ```
/// use bayesopt::ndarray::array;
/// use bayesopt::surrogate::{Data};
///
/// let space = bayesopt::Space::from_bounds([0.0..=4.0])?;
/// let (x, y) = (array![[0.0], [1.0], [2.0], [3.0], [4.0]], array![0.0, 1.0, 4.0, 9.0, 16.0]);
/// let data = Data::new(&space, x.view(), y.view())?;
/// let scale = *data.minimizing().scale();
/// assert!(scale.to_model(1.0) > scale.to_model(9.0));
/// assert!((scale.to_user(scale.to_model(5.0)) - 5.0).abs() < 1e-9);
/// # Ok::<(), bayesopt::Error>(())
/// ```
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
            Self { unit, bend: Bend::new(warp, (&values / unit).view(), unit), ..Self::IDENTITY };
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
