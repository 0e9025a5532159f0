//! A formula in r², applied to whole blocks.

use crate::Dual;
use crate::numeric::vector::vectorised;

/// Below this squared distance two points coincide, and the slope of a root is not to be trusted.
const COINCIDENT: f64 = 1e-20;

pub(super) trait Profile: Send + Sync {
    /// Replaces each r² by k(r²).
    fn values(&self, hyperparameters: &[f64], squares: &mut [f64]);

    /// Replaces each r² by its weight times ∂k/∂r², or times ∂k/∂θ for the hyperparameter given.
    fn weighted_slopes(
        &self,
        hyperparameters: &[f64],
        varied: Option<usize>,
        weights: &[f64],
        squares: &mut [f64],
    );
}

pub(super) struct Formula<F, const N: usize>(pub F);

impl<F: Fn(Dual, [Dual; N]) -> Dual + Send + Sync, const N: usize> Profile for Formula<F, N> {
    fn values(&self, hyperparameters: &[f64], squares: &mut [f64]) {
        let own = std::array::from_fn(|i| hyperparameters[i].into());
        vectorised(
            #[inline(always)]
            move || {
                for square in squares {
                    *square = (self.0)(off_zero(*square).into(), own).value;
                }
            },
        );
    }

    fn weighted_slopes(
        &self,
        hyperparameters: &[f64],
        varied: Option<usize>,
        weights: &[f64],
        squares: &mut [f64],
    ) {
        let own = std::array::from_fn(|i| Dual::seeded(hyperparameters[i], varied == Some(i)));
        let least = if varied.is_none() { COINCIDENT } else { 0.0 };
        vectorised(
            #[inline(always)]
            move || {
                for (square, weight) in squares.iter_mut().zip(weights) {
                    let slope =
                        (self.0)(Dual::seeded(off_zero(*square), varied.is_none()), own).slope;
                    *square = if *square < least { 0.0 } else { weight * slope };
                }
            },
        );
    }
}

/// Lets formulas such as sin(r)/r be written without a case for r = 0.
#[inline(always)]
fn off_zero(square: f64) -> f64 {
    square + 1e-100
}
