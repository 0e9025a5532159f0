use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use super::exact::Exact;
use super::prior::Prior;
use crate::numeric::linalg::{Cholesky, in_rows, product};
use crate::numeric::vector::largest;
use crate::surrogate::subset::shortlist;
use crate::surrogate::{Data, Fitting, Model, Surrogate};
use crate::{Error, Result, Space};

/// What is left of the prior variance at a point once it is as good as known.
const EXPLAINED: f64 = 1e-8;

/// A Gaussian process that sums up any number of results at m inducing points, in O(n m²).
///
/// The inner surrogate, which must give a Gaussian process, is fitted to m representative results.
/// Inducing points are then chosen by pivoted Cholesky, and every result is absorbed by the fully
/// independent training conditional (FITC). Up to m results it is just the inner surrogate.
///
/// ```
/// use bayesopt::surrogate::{GaussianProcess, Sparse};
///
/// let surrogate = Sparse::new(GaussianProcess::default(), 256);
/// ```
#[derive(Clone)]
pub struct Sparse {
    inner: Arc<dyn Surrogate>,
    inducing: usize,
}

impl Sparse {
    /// `inner`, with at most this many `inducing` points.
    pub fn new(inner: impl Surrogate + 'static, inducing: usize) -> Self {
        Self { inner: Arc::new(inner), inducing }
    }

    /// The best result, then whichever of a shortlist those before it explain least.
    fn inducing_points(&self, prior: &Prior, data: &Data) -> Result<Array2<f64>> {
        let best = largest(&data.y().to_vec(), self.inducing / 4);
        let shortlist = data.x().select(Axis(0), &shortlist(best, data.len(), 3 * self.inducing));
        let matrix = prior.correlation(shortlist.view(), shortlist.view())?;
        let (mut left, least) = (matrix.diag().to_owned(), EXPLAINED * matrix[[0, 0]]);
        let mut factor = Array2::zeros((shortlist.nrows(), self.inducing));
        let mut chosen = Vec::new();
        while let Some(&pivot) = largest(&left.to_vec(), 1)
            .first()
            .filter(|&&pivot| left[pivot] > least && chosen.len() < self.inducing)
        {
            let done = factor.slice(s![.., ..chosen.len()]);
            let column = (&matrix.row(pivot) - &done.dot(&done.row(pivot))) / left[pivot].sqrt();
            left -= &column.powi(2);
            factor.column_mut(chosen.len()).assign(&column);
            chosen.push(pivot);
        }
        Ok(shortlist.select(Axis(0), &chosen))
    }
}

impl Surrogate for Sparse {
    fn name(&self) -> String {
        format!("sparse {}", self.inner.name())
    }

    fn check(&self, space: &Space) -> Result<()> {
        if !(4..=crate::limits::EXACT_RESULTS / 4).contains(&self.inducing) {
            return Err(Error::invalid(format!(
                "a sparse model takes 4 to {} inducing points",
                crate::limits::EXACT_RESULTS / 4
            )));
        }
        self.inner.check(space)
    }

    fn refit(&self, data: &Data, fitting: Fitting) -> Result<Model> {
        if data.len() <= self.inducing {
            return self.inner.refit(data, fitting);
        }
        self.check(data.space())?;
        let sample = self.inner.refit(&data.representative(self.inducing), fitting)?;
        let prior = sample.prior().ok_or_else(|| {
            Error::component(
                self.inner.name(),
                "is not a Gaussian process, so it cannot be made sparse",
            )
        })?;
        let data = data.clone().like(sample.data());
        let inducing = in_rows(self.inducing_points(prior, &data)?);
        Ok(Model::new(&data, summarise(prior, inducing.view(), &data)?)
            .with_fit(sample.fit().clone())
            .with_caution(sample.caution))
    }
}

/// The sparse posterior, as an exact one of made-up results at the inducing points Z.
///
/// With k(Z, Z) = L Lᵀ, V = L⁻¹ k(Z, X) and P = V Λ⁻¹ Vᵀ, those results are L P⁻¹ V Λ⁻¹ r, and their
/// noise has covariance L P⁻¹ Lᵀ.
fn summarise(prior: &Arc<Prior>, z: ArrayView2<f64>, data: &Data) -> Result<Exact> {
    let factorise = |matrix: &Array2<f64>| {
        let least = matrix.diag().fold(f64::INFINITY, |least, &entry| least.min(entry));
        Cholesky::with_jitter(matrix, least).ok_or_else(|| {
            Error::Fit("the inducing points' covariance is not positive definite".into())
        })
    };
    let own = prior.correlation(z, z)?;
    let root = factorise(&own)?;
    let noise = data
        .noise()
        .mapv(|given| if given.is_nan() { prior.noise } else { given } / prior.amplitude);
    let (mut precision, mut pull) = (Array2::zeros(own.dim()), Array1::zeros(z.nrows()));
    for first in (0..data.len()).step_by(512) {
        let rows = first..data.len().min(first + 512);
        let x = data.x().slice_move(s![rows.clone(), ..]);
        let mut whitened = root.forward(prior.correlation(x, z)?);
        let mut residuals = &data.y().slice(s![rows.clone()]) - &prior.mean(x)?;
        let variances = prior.kernel.variances(prior.tuning(), x);
        for (index, mut row) in whitened.rows_mut().into_iter().enumerate() {
            let unexplained = (variances[index] - row.dot(&row)).max(EXPLAINED * variances[index]);
            let weight = (unexplained + noise[first + index]).sqrt().recip();
            row *= weight;
            residuals[index] *= weight;
        }
        precision += &product(whitened.t(), whitened.view());
        pull += &product(residuals.insert_axis(Axis(0)).view(), whitened.view()).row(0);
    }
    let precision = factorise(&precision)?;
    let noise_root = precision.forward(root.lower());
    let residuals = noise_root.dot(&precision.forward(pull.insert_axis(Axis(0))).row(0));
    let factor = factorise(&(own + product(noise_root.view(), noise_root.t())))?;
    Ok(Exact {
        kept: Default::default(),
        prior: prior.clone(),
        x: z.to_owned(),
        nuggets: None,
        weights: factor.solve(residuals.view()),
        factor,
        residuals,
    })
}
