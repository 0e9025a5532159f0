use ndarray::{Array2, ArrayView2, ArrayViewMut2};

use super::{Hyperparameter, Kernel, Metric, Stationary, Tuning};
use crate::numeric::linalg::{Cholesky, product};
use crate::{Error, Random, Result, Space};

/// The share of the ranges over which a function with a given Hessian is expected to change.
const TYPICAL_LENGTH: f64 = 0.35;
const NAME: &str = "correlated";
/// How far apart mirrored entries may be, as a share of their diagonal entries' geometric mean.
const ASYMMETRY: f64 = 1e-6;

/// exp(−½ Δᵀ P Δ/ℓ²), for a difference Δ in the user's units and a known matrix P. With it, a result
/// on one knob says something about the knobs that are coupled to it.
///
/// Only the overall `length` ℓ is fitted. Rows and columns are in the order of the
/// parameters, or of those given to [`on`](super::KernelExt::on).
///
/// ```
/// use bayesopt::kernel::Correlated;
/// use bayesopt::ndarray::array;
///
/// let coupled = Correlated::from_hessian(array![[-8.0, 6.0], [6.0, -8.0]].view())?;
/// # Ok::<(), bayesopt::Error>(())
/// ```
#[derive(Clone)]
pub struct Correlated {
    /// The factor L of P = L Lᵀ.
    factor: Cholesky,
    lower: Array2<f64>,
    /// The kernel of the points once they are multiplied by L.
    shape: Stationary,
    is_frozen: bool,
    /// Whether P carries the outcome's units, so that only its shape means anything.
    is_hessian: bool,
}

impl Correlated {
    /// P is the Hessian of the outcome at its optimum, with its sign made positive. So the Hessian
    /// at a maximum serves as well as that at a minimum.
    ///
    /// # Errors
    /// If the matrix is not square, symmetric and definite.
    pub fn from_hessian(hessian: ArrayView2<f64>) -> Result<Self> {
        let sign = hessian.first().map_or(1.0, |entry| entry.signum());
        Ok(Self { is_hessian: true, ..Self::new(factorised((&hessian * sign).view(), "Hessian")?) })
    }

    /// P is the inverse of `covariance`, whose diagonal holds squared length scales.
    ///
    /// # Errors
    /// If the matrix is not square, symmetric and positive definite.
    pub fn from_covariance(covariance: ArrayView2<f64>) -> Result<Self> {
        Self::from_precision(factorised(covariance, "covariance")?.inverse().view())
    }

    pub(crate) fn from_precision(precision: ArrayView2<f64>) -> Result<Self> {
        Ok(Self::new(factorised(precision, "covariance")?))
    }

    fn new(factor: Cholesky) -> Self {
        let shape = Stationary::squared_exponential().metric(Metric::Shared);
        Self { lower: factor.lower(), factor, shape, is_frozen: false, is_hessian: false }
    }

    /// Uses another formula of the distance than the squared exponential, such as a Matérn kernel's.
    #[must_use]
    pub fn shape(self, shape: Stationary) -> Self {
        Self { shape: shape.metric(Metric::Shared), ..self }
    }

    /// Holds ℓ where its fit would start: at 1 or, for a Hessian, where it cancels the outcome's units.
    #[must_use]
    pub fn frozen(self) -> Self {
        Self { is_frozen: true, ..self }
    }

    /// P⁻¹, which [`from_covariance`](Self::from_covariance) takes.
    pub fn to_covariance(&self) -> Array2<f64> {
        self.factor.inverse()
    }

    fn embed(&self, space: &Space, x: ArrayView2<f64>) -> Array2<f64> {
        let number = |(row, axis): (usize, usize)| {
            let along = &space.axes()[axis];
            // Measuring from the middle keeps the digits of a narrow range that is far from 0.
            along.to_number(x[[row, axis]]) - along.to_number(0.5)
        };
        product(Array2::from_shape_fn(x.dim(), number).view(), self.lower.view())
    }

    /// Where the fit of ℓ starts. A Hessian carries the outcome's units, so its lengths are scaled to
    /// a geometric mean of `TYPICAL_LENGTH`.
    fn likely_length(&self, space: &Space) -> f64 {
        let ln_widths: f64 = space.axes().iter().map(|axis| axis.slope(0.5).abs().ln()).sum();
        let typical =
            (-(0.5 * self.factor.ln_determinant() + ln_widths) / space.dimension() as f64).exp();
        if self.is_hessian && typical.is_normal() { TYPICAL_LENGTH / typical } else { 1.0 }
    }
}

fn factorised(matrix: ArrayView2<f64>, what: &str) -> Result<Cholesky> {
    let refusal = |fault: String| Error::component(NAME, format!("needs a {what} that is {fault}"));
    if !matrix.is_square() || matrix.is_empty() {
        return Err(refusal(format!("square, not {} × {}", matrix.nrows(), matrix.ncols())));
    }
    if let Some(((i, j), entry)) = matrix.indexed_iter().find(|(_, entry)| !entry.is_finite()) {
        return Err(refusal(format!("finite, but entry [{i}][{j}] is {entry}")));
    }
    let size = |i: usize| matrix[[i, i]].abs().sqrt();
    let is_lopsided = |&((i, j), entry): &((usize, usize), &f64)| {
        (entry - matrix[[j, i]]).abs() > ASYMMETRY * size(i) * size(j)
    };
    if let Some(((i, j), _)) = matrix.indexed_iter().find(is_lopsided) {
        return Err(refusal(format!("symmetric, but entries [{i}][{j}] and [{j}][{i}] differ")));
    }
    Cholesky::new(0.5 * (&matrix + &matrix.t())).ok_or_else(|| {
        refusal("definite, but this one is indefinite, singular or of the wrong sign".into())
    })
}

impl Kernel for Correlated {
    fn name(&self) -> String {
        NAME.into()
    }

    fn hyperparameters(&self, space: &Space) -> Result<Vec<Hyperparameter>> {
        let (size, dimension) = (self.factor.size(), space.dimension());
        if size != dimension {
            return Err(Error::component(
                NAME,
                format!("has a {size} × {size} matrix for {dimension} parameters"),
            ));
        }
        if let Some(axis) = space.axes().iter().find(|axis| axis.is_categorical()) {
            return Err(Error::parameter(
                axis.name(),
                "a correlated kernel cannot see a category; list the others in `on`",
            ));
        }
        let start = self.likely_length(space);
        let length = Hyperparameter::positive("length", start).prior(start, 1.0);
        // The shape's shared length comes last.
        let mut all = self.shape.hyperparameters(space)?;
        all.pop();
        all.push(if self.is_frozen { length.bounds(start, start) } else { length });
        Ok(all)
    }

    fn hyperparameter_count(&self, space: &Space) -> usize {
        self.shape.hyperparameter_count(space)
    }

    fn covariance(&self, tuning: Tuning, a: ArrayView2<f64>, b: ArrayView2<f64>) -> Array2<f64> {
        self.shape.covariance(
            tuning,
            self.embed(tuning.space, a).view(),
            self.embed(tuning.space, b).view(),
        )
    }

    fn add_hyper_gradient(
        &self,
        tuning: Tuning,
        x: ArrayView2<f64>,
        weights: ArrayView2<f64>,
        gradient: &mut [f64],
    ) {
        self.shape.add_hyper_gradient(
            tuning,
            self.embed(tuning.space, x).view(),
            weights,
            gradient,
        );
    }

    fn add_input_gradient(
        &self,
        tuning: Tuning,
        a: ArrayView2<f64>,
        b: ArrayView2<f64>,
        weights: ArrayView2<f64>,
        mut gradient: ArrayViewMut2<f64>,
    ) {
        let (space, mut embedded) = (tuning.space, Array2::zeros(a.dim()));
        let (from, to) = (self.embed(space, a), self.embed(space, b));
        self.shape.add_input_gradient(tuning, from.view(), to.view(), weights, embedded.view_mut());
        for ((row, axis), slope) in product(embedded.view(), self.lower.t()).indexed_iter() {
            gradient[[row, axis]] += slope * space.axes()[axis].slope(a[[row, axis]]);
        }
    }

    fn has_constant_variance(&self) -> bool {
        true
    }

    /// It is stationary in coordinates only where they are linear in the user's units.
    fn frequencies(
        &self,
        tuning: Tuning,
        count: usize,
        random: &mut Random,
    ) -> Option<Array2<f64>> {
        let axes = tuning.space.axes().iter();
        let widths: Option<Vec<f64>> = axes
            .map(|axis| {
                (axis.parameter().levels().is_none() && axis.slope(0.0) == axis.slope(1.0))
                    .then(|| axis.slope(0.0))
            })
            .collect();
        let widths = ndarray::Array1::from(widths?);
        Some(
            product(self.shape.frequencies(tuning, count, random)?.view(), self.lower.t()) * widths,
        )
    }
}
