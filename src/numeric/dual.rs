use std::iter::Sum;
use std::ops::{Add, Div, Mul, Neg, Sub};

use super::{normal, vector};

/// A number that carries its derivative, so that a formula written once also gives its gradient.
///
/// Custom kernels and acquisitions are written in it. It mixes freely with `f64`.
///
/// ```
/// use bayesopt::Dual;
///
/// let x = Dual::variable(3.0);
/// let y = 1.0 + 2.0 * x * x;
/// assert_eq!((y.value, y.slope), (19.0, 12.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dual {
    /// The number itself.
    pub value: f64,
    /// Its derivative with respect to the variable.
    pub slope: f64,
}

impl Dual {
    /// The quantity with respect to which derivatives are taken.
    #[inline(always)]
    pub fn variable(value: f64) -> Self {
        Self { value, slope: 1.0 }
    }

    /// A variable if `varies`, otherwise a constant.
    #[inline(always)]
    pub(crate) fn seeded(value: f64, varies: bool) -> Self {
        Self { value, slope: f64::from(varies) }
    }

    /// Applies a function that is not offered here, given its `value` and `slope` at this number.
    #[inline(always)]
    pub fn chain(self, value: f64, slope: f64) -> Self {
        // A constant stays constant even where the function's slope is infinite.
        Self { value, slope: if self.slope == 0.0 { 0.0 } else { slope * self.slope } }
    }

    /// eˣ.
    #[inline(always)]
    pub fn exp(self) -> Self {
        let value = vector::exp(self.value);
        Self { value, slope: value * self.slope }
    }

    /// The natural logarithm.
    #[inline(always)]
    pub fn ln(self) -> Self {
        self.chain(self.value.ln(), self.value.recip())
    }

    /// The square root.
    #[inline(always)]
    pub fn sqrt(self) -> Self {
        let root = self.value.sqrt();
        self.chain(root, 0.5 / root)
    }

    /// A whole power.
    #[inline(always)]
    pub fn powi(self, power: i32) -> Self {
        let slope = f64::from(power) * self.value.powi(power.saturating_sub(1));
        self.chain(self.value.powi(power), slope)
    }

    /// Any power of a number that is not negative.
    #[inline(always)]
    pub fn powf(self, power: impl Into<Self>) -> Self {
        (self.max(f64::MIN_POSITIVE).ln() * power.into()).exp()
    }

    /// The sine.
    #[inline(always)]
    pub fn sin(self) -> Self {
        self.chain(self.value.sin(), self.value.cos())
    }

    /// The cosine.
    #[inline(always)]
    pub fn cos(self) -> Self {
        self.chain(self.value.cos(), -self.value.sin())
    }

    /// The hyperbolic tangent.
    #[inline(always)]
    pub fn tanh(self) -> Self {
        let value = self.value.tanh();
        self.chain(value, 1.0 - value * value)
    }

    /// The absolute value. Its slope at 0 is taken as 0.
    #[inline(always)]
    pub fn abs(self) -> Self {
        let sign = if self.value == 0.0 { 0.0 } else { self.value.signum() };
        self.chain(self.value.abs(), sign)
    }

    /// The greater of two numbers.
    #[inline(always)]
    pub fn max(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        if self.value < other.value { other } else { self }
    }

    /// The lesser of two numbers.
    #[inline(always)]
    pub fn min(self, other: impl Into<Self>) -> Self {
        -(-self).max(-other.into())
    }

    /// φ(z), the standard normal density.
    pub fn normal_pdf(self) -> Self {
        let density = normal::pdf(self.value);
        self.chain(density, -self.value * density)
    }

    /// Φ(z), the standard normal distribution function.
    pub fn normal_cdf(self) -> Self {
        self.chain(normal::cdf(self.value), normal::pdf(self.value))
    }

    /// ln Φ(z), accurate however negative z is.
    pub fn ln_normal_cdf(self) -> Self {
        let (value, slope) = normal::ln_cdf(self.value);
        self.chain(value, slope)
    }

    /// ln(φ(z) + zΦ(z)), the core of expected improvement, accurate however negative z is.
    pub fn ln_normal_improvement(self) -> Self {
        let (value, slope) = normal::ln_improvement(self.value);
        self.chain(value, slope)
    }
}

impl From<f64> for Dual {
    #[inline(always)]
    fn from(value: f64) -> Self {
        Self { value, slope: 0.0 }
    }
}

impl Neg for Dual {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { value: -self.value, slope: -self.slope }
    }
}

impl Sum for Dual {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(0.0.into(), Add::add)
    }
}

/// Implements an operator between duals, and with an `f64` on either side.
macro_rules! operator {
    ($trait:ident, $method:ident, |$a:ident, $b:ident| $slope:expr) => {
        impl $trait for Dual {
            type Output = Dual;

            #[inline(always)]
            fn $method(self, other: Dual) -> Dual {
                let slope = |$a: Dual, $b: Dual| $slope;
                Dual { value: self.value.$method(other.value), slope: slope(self, other) }
            }
        }

        impl $trait<f64> for Dual {
            type Output = Dual;

            #[inline(always)]
            fn $method(self, other: f64) -> Dual {
                self.$method(Dual::from(other))
            }
        }

        impl $trait<Dual> for f64 {
            type Output = Dual;

            #[inline(always)]
            fn $method(self, other: Dual) -> Dual {
                Dual::from(self).$method(other)
            }
        }
    };
}

operator!(Add, add, |a, b| a.slope + b.slope);
operator!(Sub, sub, |a, b| a.slope - b.slope);
operator!(Mul, mul, |a, b| a.slope * b.value + a.value * b.slope);
operator!(Div, div, |a, b| (a.slope - a.value / b.value * b.slope) / b.value);
