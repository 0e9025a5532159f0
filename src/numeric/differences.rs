use ndarray::{Array1, Array2, ArrayView2};

use crate::Result;

/// The gradient at each row of `x` by central differences, along `axes` only.
pub(crate) fn differences(
    x: ArrayView2<f64>,
    axes: impl IntoIterator<Item = usize>,
    function: impl Fn(ArrayView2<f64>) -> Result<Array1<f64>>,
) -> Result<Array2<f64>> {
    const STEP: f64 = 1e-6;
    let mut gradient = Array2::zeros(x.dim());
    for axis in axes {
        let moved = |step: f64| {
            let mut moved = x.to_owned();
            moved.column_mut(axis).mapv_inplace(|coordinate| coordinate + step);
            function(moved.view())
        };
        gradient.column_mut(axis).assign(&((moved(STEP)? - moved(-STEP)?) / (2.0 * STEP)));
    }
    Ok(gradient)
}
