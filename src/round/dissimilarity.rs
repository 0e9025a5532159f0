use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2};

use crate::search::Score;
use crate::{Result, Space};

/// ln(d/(1 + d)), for the distance d to the nearest of some points, of which there is at least one.
pub(crate) struct Dissimilarity {
    pub space: Space,
    pub from: Array2<f64>,
}

impl Score for Dissimilarity {
    fn evaluate(
        &self,
        x: ArrayView2<f64>,
        mut gradients: Option<ArrayViewMut2<f64>>,
    ) -> Result<Array1<f64>> {
        let mut values = Array1::zeros(x.nrows());
        for (row, point) in x.rows().into_iter().enumerate() {
            let others = self.from.rows().into_iter();
            let squares = others.map(|other| (self.space.squared_distance(point, other), other));
            let Some((square, nearest)) = squares.min_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            let distance = square.sqrt().max(1e-12);
            values[row] = (distance / (1.0 + distance)).ln();
            if let Some(gradients) = &mut gradients {
                for axis in self.space.ordered_axes() {
                    gradients[[row, axis]] =
                        (point[axis] - nearest[axis]) / (distance * distance * (1.0 + distance));
                }
            }
        }
        Ok(values)
    }
}
