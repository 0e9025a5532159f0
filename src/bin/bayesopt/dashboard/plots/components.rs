//! The first two principal components of points whose parameters may be categorical.

use bayesopt::Space;
use bayesopt::ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

/// Rounds of power iteration. Components that are still mixed by then are about equally good.
const ROUNDS: usize = 100;

/// A plane through the features: each number, standardised, and an indicator for each category.
pub struct Components {
    features: Vec<Feature>,
    centre: Array1<f64>,
    directions: Vec<Array1<f64>>,
    /// Each component's share of the variance.
    pub shares: Vec<f64>,
}

/// Where a parameter's features start, and how its coordinate becomes one.
enum Feature {
    Number { index: usize, scale: f64 },
    Category { first: usize },
}

impl Components {
    /// The components of rows of coordinates, of which there must be at least one.
    pub fn of(x: ArrayView2<f64>, space: &Space) -> Self {
        let (mut features, mut width) = (Vec::new(), 0);
        for (axis, column) in space.axes().iter().zip(x.columns()) {
            if axis.is_categorical() {
                features.push(Feature::Category { first: width });
                width += axis.bounds().1 as usize + 1;
            } else {
                let spread = column.std(0.0);
                let scale = if spread > 1e-9 { spread.recip() } else { 0.0 };
                features.push(Feature::Number { index: width, scale });
                width += 1;
            }
        }
        let mut found = Self {
            features,
            centre: Array1::zeros(width),
            directions: Vec::new(),
            shares: Vec::new(),
        };
        let rows = x.nrows() as f64;
        found.centre = found.sum(x, Array1::from_elem(x.nrows(), rows.recip()).view());
        let squares = x.rows().into_iter().flat_map(|row| found.sparse(row)).map(|(_, it)| it * it);
        let total = squares.sum::<f64>() / rows - found.centre.dot(&found.centre);
        for _ in 0..2 {
            let direction = found.next_direction(x);
            found.shares.push(found.along(x, &direction).var(0.0) / total.max(1e-12));
            found.directions.push(direction);
        }
        found
    }

    /// Each row's place on the plane.
    pub fn project(&self, x: ArrayView2<f64>) -> Array2<f64> {
        let mut places = Array2::zeros((x.nrows(), 2));
        for (mut column, direction) in places.axis_iter_mut(Axis(1)).zip(&self.directions) {
            column.assign(&self.along(x, direction));
        }
        places
    }

    fn next_direction(&self, x: ArrayView2<f64>) -> Array1<f64> {
        // Any start will do that has no pattern and differs from the last.
        let phase = (self.directions.len() + 1) as f64;
        let mut direction = Array1::from_shape_fn(self.centre.len(), |index| {
            (phase * (index as f64 + 1.0).powi(2)).sin()
        });
        for _ in 0..ROUNDS {
            direction = self.sum(x, self.along(x, &direction).view());
            for earlier in &self.directions {
                direction -= &(earlier * direction.dot(earlier));
            }
            // With no variance left, there is only rounding error to normalise.
            let length = direction.dot(&direction).sqrt();
            direction *= if length > 1e-6 { length.recip() } else { 0.0 };
        }
        direction
    }

    /// Each row's centred features, times a direction.
    fn along(&self, x: ArrayView2<f64>, direction: &Array1<f64>) -> Array1<f64> {
        let product =
            |row| self.sparse(row).map(|(index, value)| value * direction[index]).sum::<f64>();
        x.rows().into_iter().map(product).collect::<Array1<f64>>() - self.centre.dot(direction)
    }

    /// The weighted sum of the rows' features.
    fn sum(&self, x: ArrayView2<f64>, weights: ArrayView1<f64>) -> Array1<f64> {
        let mut sum = Array1::zeros(self.centre.len());
        for (row, weight) in x.rows().into_iter().zip(weights) {
            self.sparse(row).for_each(|(index, value)| sum[index] += weight * value);
        }
        sum
    }

    /// The features of a row that are not zero, by index.
    fn sparse<'a>(&'a self, row: ArrayView1<'a, f64>) -> impl Iterator<Item = (usize, f64)> + 'a {
        self.features.iter().zip(row).map(|(feature, &coordinate)| match *feature {
            Feature::Number { index, scale } => (index, coordinate * scale),
            Feature::Category { first } => (first + coordinate as usize, 1.0),
        })
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use bayesopt::ndarray::array;

    use super::*;

    #[test]
    fn two_inputs_that_move_together_make_one_component() {
        let x = array![[0.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.5, 1.0, 0.0], [0.5, 1.0, 1.0]];
        let space = Space::from_bounds([0.0..=1.0, 0.0..=1.0, 0.0..=1.0]).unwrap();
        let components = Components::of(x.view(), &space);
        assert_abs_diff_eq!(components.shares[..], [2.0 / 3.0, 1.0 / 3.0][..], epsilon = 1e-9);
        for place in components.project(x.view()).rows() {
            assert_abs_diff_eq!(place[0].abs(), 2.0_f64.sqrt(), epsilon = 1e-9);
            assert_abs_diff_eq!(place[1].abs(), 1.0, epsilon = 1e-9);
        }
    }

    #[test]
    fn three_categories_are_equally_far_apart() {
        let x = array![[0.0], [1.0], [2.0]];
        let space = Space::builder().categorical("base", ["a", "b", "c"]).build().unwrap();
        let places = Components::of(x.view(), &space).project(x.view());
        for (a, b) in [(0, 1), (1, 2), (0, 2)] {
            assert_abs_diff_eq!(
                (&places.row(a) - &places.row(b)).powi(2).sum(),
                2.0,
                epsilon = 1e-9
            );
        }
    }
}
