//! The numbers behind the plots of the model and of the pool.

mod components;
mod map;
mod model;

pub use map::map;
pub use model::{prediction, quality, recommendation, slices};

/// A browser draws this many dots at once.
const DOTS: usize = 1_500;

/// Of so many dots, one in how many is drawn.
pub fn stride(count: usize) -> usize {
    count.div_ceil(DOTS).max(1)
}
