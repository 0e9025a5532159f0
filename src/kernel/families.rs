//! The built-in formulas.

use std::f64::consts::PI;

use rand::RngExt;
use rand_distr::Gamma;

use super::{Hyperparameter, Metric, Pairwise, Stationary};
use crate::{Dual, Random};

impl Stationary {
    /// exp(−r²/2), for functions that are smooth to every order.
    pub fn squared_exponential() -> Self {
        Self::new(
            "squared_exponential",
            [],
            #[inline(always)]
            |r2, []| (-0.5 * r2).exp(),
        )
        .mixing(|_, _| 1.0)
    }

    /// exp(−r), for functions that are continuous but rough.
    pub fn matern12() -> Self {
        Self::new(
            "matern12",
            [],
            #[inline(always)]
            |r2, []| (-r2.sqrt()).exp(),
        )
        .mixing(|_, random| gamma_of_mean_one(0.5, random).recip())
    }

    /// (1 + s) exp(−s) with s = √3 r, for functions with one derivative.
    pub fn matern32() -> Self {
        Self::new(
            "matern32",
            [],
            #[inline(always)]
            |r2, []| {
                let s = (3.0 * r2).sqrt();
                (1.0 + s) * (-s).exp()
            },
        )
        .mixing(|_, random| gamma_of_mean_one(1.5, random).recip())
    }

    /// (1 + s + s²/3) exp(−s) with s = √5 r, for functions with two derivatives.
    pub fn matern52() -> Self {
        Self::new(
            "matern52",
            [],
            #[inline(always)]
            |r2, []| {
                let s = (5.0 * r2).sqrt();
                (1.0 + s + 5.0 / 3.0 * r2) * (-s).exp()
            },
        )
        .mixing(|_, random| gamma_of_mean_one(2.5, random).recip())
    }

    /// (1 + r²/2α)^−α, for functions that vary on many scales. α is fitted as `alpha`.
    pub fn rational_quadratic() -> Self {
        let alpha = Hyperparameter::positive("alpha", 2.0).bounds(0.05, 100.0);
        Self::new(
            "rational_quadratic",
            [alpha],
            #[inline(always)]
            |r2, [alpha]| (1.0 + r2 / (2.0 * alpha)).powf(-alpha),
        )
        .mixing(|own, random| gamma_of_mean_one(own[0], random))
    }

    /// exp(−Σ [aₖ ≠ bₖ]/2ℓₖ²): only whether values are equal counts, whatever their type.
    pub fn categorical() -> Self {
        Self::new(
            "categorical",
            [],
            #[inline(always)]
            |r2, []| (-0.5 * r2).exp(),
        )
        .metric(Metric::Overlap)
    }
}

impl Pairwise {
    /// exp(−2 Σ sin²(π(aₖ − bₖ)/p)/ℓ²), fitted from the given `period` p in the user's units.
    /// ℓ is fitted as `smoothness`.
    pub fn periodic(period: f64) -> Self {
        let own = [
            Hyperparameter::positive("period", period).prior(period, 0.2),
            Hyperparameter::positive("smoothness", 1.0),
        ];
        Self::new("periodic", own, |a, b, [period, smoothness]| {
            let swing: Dual =
                a.iter().zip(b).map(|(&a, &b)| (PI * (a - b) / period).sin().powi(2)).sum();
            (-2.0 * swing / smoothness.powi(2)).exp()
        })
        .in_user_units()
    }
}

fn gamma_of_mean_one(shape: f64, random: &mut Random) -> f64 {
    Gamma::new(shape, shape.recip()).map_or(1.0, |gamma| random.sample(gamma))
}
