use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Zip};

use super::{Scale, Warp};
use crate::numeric::linalg::{in_rows, rows_of};
use crate::numeric::vector::range;
use crate::{Error, Result, Space};

/// The results for one outcome, as a surrogate sees them.
///
/// ```
/// use bayesopt::ndarray::array;
/// use bayesopt::surrogate::Data;
///
/// let space = bayesopt::Space::from_bounds([0.0..=4.0])?;
/// let data = Data::new(&space, array![[1.0], [3.0]].view(), array![20.0, 50.0].view())?.minimizing();
/// assert_eq!(data.x(), array![[0.25], [0.75]]);
/// // On the model's scale, larger is better.
/// assert!(data.y()[0] > data.y()[1]);
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Data {
    space: Space,
    x: Array2<f64>,
    /// In the user's units, as are `deviations`, which are NaN where the noise is to be learnt.
    values: Array1<f64>,
    deviations: Array1<f64>,
    y: Array1<f64>,
    scale: Scale,
    warp: Warp,
    extent: f64,
    /// What the outcome can be, in the user's units.
    pub(super) range: (f64, f64),
}

impl Data {
    /// Results in the user's units, one point a row, with a category given as its index.
    ///
    /// # Errors
    /// If a point does not suit the space, or as for [`from_coordinates`](Self::from_coordinates).
    pub fn new(space: &Space, points: ArrayView2<f64>, values: ArrayView1<f64>) -> Result<Self> {
        let mut x = points.to_owned();
        for (mut column, axis) in x.columns_mut().into_iter().zip(space.axes()) {
            for entry in &mut column {
                *entry = axis.to_coordinate(*entry)?;
            }
        }
        Self::from_coordinates(space, x, values.to_owned())
    }

    /// Results whose points are already coordinates. The values are in the user's units.
    ///
    /// # Errors
    /// If there are no results, the shapes disagree, or a number is not finite.
    pub fn from_coordinates(space: &Space, x: Array2<f64>, values: Array1<f64>) -> Result<Self> {
        if x.dim() != (values.len(), space.dimension()) {
            let ((rows, columns), count, dimension) = (x.dim(), values.len(), space.dimension());
            return Err(Error::invalid(format!(
                "{count} values in {dimension} parameters need {count} × {dimension} points, not {rows} × {columns}"
            )));
        }
        if values.is_empty() {
            return Err(Error::NoResults);
        }
        if let Some(row) =
            (0..values.len()).find(|&row| !(values[row] + 0.0 * x.row(row).sum()).is_finite())
        {
            return Err(Error::invalid(format!(
                "result {row} has a value or a coordinate that is not finite"
            )));
        }
        let (deviations, y) = (Array1::from_elem(values.len(), f64::NAN), values.clone());
        let (space, x) = (space.clone(), in_rows(x));
        let data = Self {
            space,
            x,
            values,
            deviations,
            y,
            scale: Scale::IDENTITY,
            warp: Warp::None,
            extent: 1.0,
            range: (f64::NEG_INFINITY, f64::INFINITY),
        };
        Ok(data.warped(Warp::None))
    }

    /// Gives the deviation of the noise in the user's units: one number for all results, or one for
    /// each. Where it is NaN, the noise is learnt.
    ///
    /// # Errors
    /// If there is neither one deviation nor one for each result, or one is negative or infinite.
    pub fn with_noise(mut self, deviations: &[f64]) -> Result<Self> {
        if ![1, self.len()].contains(&deviations.len()) {
            return Err(Error::invalid(format!(
                "{} noise deviations were given for {} results",
                deviations.len(),
                self.len()
            )));
        }
        if let Some(bad) =
            deviations.iter().find(|deviation| **deviation < 0.0 || deviation.is_infinite())
        {
            return Err(Error::invalid(format!(
                "a noise deviation must be finite and not negative, but one is {bad}"
            )));
        }
        self.deviations.assign(&ArrayView1::from(deviations));
        Ok(self)
    }

    /// The same results, of an outcome that can only lie in this range.
    pub(crate) fn within(self, range: (f64, f64)) -> Self {
        Self { range, ..self }
    }

    /// The same results with smaller values counting as better.
    #[must_use]
    pub fn minimizing(self) -> Self {
        let scale = Scale::standardising(self.values.view(), false, self.warp);
        self.on_scale(scale)
    }

    /// The same results, shown to the model just as they are: not standardised.
    #[must_use]
    pub fn unscaled(self) -> Self {
        Self { warp: Warp::None, ..self }.on_scale(Scale::IDENTITY)
    }

    /// The same results under another warp, standardised.
    #[must_use]
    pub fn warped(self, warp: Warp) -> Self {
        let scale = Scale::standardising(self.values.view(), self.scale.is_increasing(), warp);
        Self { warp, ..self }.on_scale(scale)
    }

    fn on_scale(self, scale: Scale) -> Self {
        Self { y: self.values.mapv(|value| scale.to_model(value)), scale, ..self }
    }

    /// The results in `rows`, on the same scale.
    ///
    /// # Panics
    /// If a row does not exist.
    #[must_use]
    pub fn select(&self, rows: &[usize]) -> Self {
        let pick = |column: &Array1<f64>| rows.iter().map(|&row| column[row]).collect();
        let (x, space) = (rows_of(self.x.view(), rows), self.space.clone());
        Self {
            space,
            x,
            values: pick(&self.values),
            deviations: pick(&self.deviations),
            y: pick(&self.y),
            ..*self
        }
    }

    /// The same results, taken as a neighbourhood: models fitted to them expect length scales in
    /// proportion to their extent.
    #[must_use]
    pub fn local(self) -> Self {
        let widths: Vec<f64> = self
            .space
            .ordered_axes()
            .map(|axis| range(self.x.column(axis)))
            .map(|(low, high)| high - low)
            .collect();
        let extent = (widths.iter().sum::<f64>() / widths.len().max(1) as f64).min(1.0);
        Self { extent: if extent > 0.0 { extent } else { 1.0 }, ..self }
    }

    /// The same points with other values and noise variances, given on the model's scale.
    pub(super) fn with_latent(self, y: &Array1<f64>, noise: &Array1<f64>) -> Self {
        let values = y.mapv(|y| self.scale.to_user(y));
        let deviation = |&value: &f64, variance: &f64| variance.sqrt() / self.scale.stretch(value);
        let deviations = Zip::from(&values).and(noise).map_collect(deviation);
        Self { y: y.clone(), values, deviations, ..self }
    }

    /// These results on the scale of `other`.
    pub(super) fn like(self, other: &Self) -> Self {
        Self { warp: other.warp, ..self }.on_scale(other.scale)
    }

    /// The space that the coordinates belong to.
    pub fn space(&self) -> &Space {
        &self.space
    }

    /// The coordinates, one result a row.
    pub fn x(&self) -> ArrayView2<'_, f64> {
        self.x.view()
    }

    /// The values on the model's scale.
    pub fn y(&self) -> ArrayView1<'_, f64> {
        self.y.view()
    }

    /// The values in the user's units.
    pub fn values(&self) -> ArrayView1<'_, f64> {
        self.values.view()
    }

    /// The variance of each result's noise on the model's scale, or NaN where it is to be learnt.
    pub fn noise(&self) -> Array1<f64> {
        let variance = |&value: &f64, &deviation: &f64| {
            (deviation * self.scale.stretch(value)).powi(2).clamp(0.0, 1e100)
        };
        Zip::from(&self.values).and(&self.deviations).map_collect(variance)
    }

    /// The map between the user's units and the model's scale.
    pub fn scale(&self) -> &Scale {
        &self.scale
    }

    pub(crate) fn len(&self) -> usize {
        self.values.len()
    }

    pub(crate) fn warp(&self) -> Warp {
        self.warp
    }

    /// The typical width of the box that holds the results, if they are a neighbourhood; otherwise 1.
    pub(crate) fn extent(&self) -> f64 {
        self.extent
    }

    /// What turns a log density on the model's scale into one in the user's units.
    pub(super) fn ln_jacobian(&self) -> f64 {
        self.values.iter().map(|&value| self.scale.stretch(value).min(f64::MAX).ln()).sum()
    }
}
