use rand::RngExt;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::numeric::random::{sobol, stream};

/// How points are spread before there are enough results to model.
///
/// ```
/// let first_of_ten = bayesopt::Design::LatinHypercube.point(0, 10, 3, 7);
/// assert_eq!(first_of_ten.len(), 3);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Design {
    /// A scrambled Sobol sequence, which is even wherever it is cut off.
    #[default]
    Sobol,
    /// One point in each of `size` slices of every axis.
    LatinHypercube,
    /// Independent uniform points.
    Uniform,
}

impl Design {
    /// Point `index` of a design of `size` points in the unit cube. Later indices continue it.
    pub fn point(self, index: usize, size: usize, dimension: usize, seed: u64) -> Vec<f64> {
        // Counting down keeps clear of the streams that asks use, which count up.
        let mut own = stream(seed, !(index as u64));
        match self {
            Self::Sobol => {
                let scramble = stream(seed, u64::MAX).random();
                (0..dimension).map(|axis| sobol(index, axis, scramble)).collect()
            }
            Self::LatinHypercube => {
                let size = size.max(1);
                let mut shared = stream(!seed, (index / size) as u64);
                let mut slices: Vec<usize> = (0..size).collect();
                let coordinate = |_| {
                    slices.shuffle(&mut shared);
                    (slices[index % size] as f64 + own.random::<f64>()) / size as f64
                };
                (0..dimension).map(coordinate).collect()
            }
            Self::Uniform => (0..dimension).map(|_| own.random()).collect(),
        }
    }
}
