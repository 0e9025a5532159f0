//! Checks to run on parts of one's own.
//!
//! Each takes the caller's points, in the user's units, and returns an error that says what is wrong.
//! So it can be called from a plain test, or from a property test that draws the points.

mod acquisition;
mod compare;
mod kernel;
mod surrogate;

use ndarray::Array2;

pub use acquisition::check_acquisition;
pub use kernel::check_kernel;
pub use surrogate::check_surrogate;

use crate::{Error, Point, Result, Space};

fn coordinates(
    space: &Space,
    points: impl IntoIterator<Item = impl Into<Point>>,
) -> Result<Array2<f64>> {
    let rows = space.encode_all(points)?;
    if rows.is_empty() {
        return Err(Error::invalid("a check needs at least one point"));
    }
    Ok(rows)
}

/// Symmetric weights of both signs with no pattern, so that faults cannot cancel in a contraction.
fn weights(size: usize) -> Array2<f64> {
    Array2::from_shape_fn((size, size), |(i, j)| ((7 * (i + j) + 13 * i * j + 1) as f64).sin())
}
