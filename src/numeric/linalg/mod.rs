//! Dense linear algebra. Only the backend's three functions touch faer's or LAPACK's factorisations.

#[cfg_attr(feature = "lapack", path = "lapack.rs")]
#[cfg_attr(not(feature = "lapack"), path = "native.rs")]
mod backend;

use faer::{Accum, MatMut, MatRef, Par};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};

/// The factor L of a positive definite matrix L Lᵀ.
#[derive(Clone, Debug)]
pub(crate) struct Cholesky {
    /// Lᵀ in rows, which both backends read as L in columns. What lies below the diagonal is unused.
    upper: Array2<f64>,
}

impl Cholesky {
    /// Factorises a symmetric matrix, unless it is not positive definite.
    pub fn new(matrix: Array2<f64>) -> Option<Self> {
        let mut upper = in_rows(matrix);
        let factorised = upper.is_empty() || backend::factorise(&mut upper);
        (factorised && upper.diag().iter().all(|pivot| *pivot > 0.0)).then_some(Self { upper })
    }

    /// Factorises a matrix that rounding may have left indefinite, adding as little to its diagonal
    /// as will do: at most a hundredth of `scale`.
    pub fn with_jitter(matrix: &Array2<f64>, scale: f64) -> Option<Self> {
        [0.0, 1e-12, 1e-10, 1e-8, 1e-6, 1e-4, 1e-2].into_iter().find_map(|jitter| {
            let mut padded = matrix.clone();
            padded.diag_mut().mapv_inplace(|entry| entry + jitter * scale);
            Self::new(padded)
        })
    }

    pub fn size(&self) -> usize {
        self.upper.nrows()
    }

    pub fn lower(&self) -> Array2<f64> {
        Array2::from_shape_fn(
            self.upper.dim(),
            |(i, j)| if j <= i { self.upper[[j, i]] } else { 0.0 },
        )
    }

    pub fn ln_determinant(&self) -> f64 {
        2.0 * self.upper.diag().iter().map(|pivot| pivot.ln()).sum::<f64>()
    }

    /// L⁻¹ b for each row b.
    pub fn forward(&self, rows: Array2<f64>) -> Array2<f64> {
        self.substitute(rows, false)
    }

    /// L⁻ᵀ b for each row b.
    pub fn backward(&self, rows: Array2<f64>) -> Array2<f64> {
        self.substitute(rows, true)
    }

    fn substitute(&self, rows: Array2<f64>, transposed: bool) -> Array2<f64> {
        let mut rows = in_rows(rows);
        if !rows.is_empty() {
            backend::substitute(&self.upper, &mut rows, transposed);
        }
        rows
    }

    /// (L Lᵀ)⁻¹ b.
    pub fn solve(&self, b: ArrayView1<f64>) -> Array1<f64> {
        self.backward(self.forward(b.to_owned().insert_axis(Axis(0)))).remove_axis(Axis(0))
    }

    /// (L Lᵀ)⁻¹.
    pub fn inverse(&self) -> Array2<f64> {
        backend::inverse(&self.upper)
    }

    /// The factor after rows are appended, from `forward` of their covariance with the old rows and
    /// the factor of what that leaves of their own.
    pub fn extended(&self, cross: ArrayView2<f64>, corner: &Self) -> Self {
        let (old, all) = (self.size(), self.size() + corner.size());
        let mut upper = Array2::zeros((all, all));
        upper.slice_mut(s![..old, ..old]).assign(&self.upper);
        upper.slice_mut(s![..old, old..]).assign(&cross.t());
        upper.slice_mut(s![old.., old..]).assign(&corner.upper);
        Self { upper }
    }
}

/// The matrix product a b.
pub(crate) fn product(a: ArrayView2<f64>, b: ArrayView2<f64>) -> Array2<f64> {
    let mut out = Array2::zeros((a.nrows(), b.ncols()));
    with_faer(a, |a| {
        with_faer(b, |b| {
            let (a, b) = (a.transpose(), b.transpose());
            faer::linalg::matmul::matmul(
                transposed_mut(&mut out),
                Accum::Replace,
                b,
                a,
                1.0,
                Par::Seq,
            );
        });
    });
    out
}

/// Stacks points, each of `dimension` coordinates, as rows.
pub(crate) fn stack<P: AsRef<[f64]>>(
    points: impl IntoIterator<Item = P>,
    dimension: usize,
) -> Array2<f64> {
    let mut entries = Vec::new();
    for point in points {
        entries.extend_from_slice(point.as_ref());
    }
    Array2::from_shape_vec((entries.len() / dimension, dimension), entries)
        .expect("every point has the space's dimension")
}

/// The chosen rows of a matrix. ndarray's `select` takes ten times as long.
pub(crate) fn rows_of(matrix: ArrayView2<f64>, rows: &[usize]) -> Array2<f64> {
    Array2::from_shape_fn((rows.len(), matrix.ncols()), |(row, column)| matrix[[rows[row], column]])
}

/// The eigenvalues of a symmetric matrix, least first, unless they cannot be found.
pub(crate) fn eigenvalues(matrix: ArrayView2<f64>) -> Option<Vec<f64>> {
    with_faer(matrix, |matrix| matrix.self_adjoint_eigenvalues(faer::Side::Lower).ok())
}

/// One point as a block of points.
pub(crate) fn block(point: &[f64]) -> ArrayView2<'_, f64> {
    ArrayView1::from(point).insert_axis(Axis(0))
}

/// The same matrix, stored row after row.
pub(crate) fn in_rows(matrix: Array2<f64>) -> Array2<f64> {
    if matrix.is_standard_layout() { matrix } else { matrix.as_standard_layout().into_owned() }
}

/// The entries of a matrix that is stored row after row.
pub(crate) fn entries(matrix: &Array2<f64>) -> &[f64] {
    matrix.as_slice().expect("the matrix is stored in rows")
}

/// The entries of a matrix that is stored row after row.
pub(crate) fn entries_mut(matrix: &mut Array2<f64>) -> &mut [f64] {
    matrix.as_slice_mut().expect("the matrix is stored in rows")
}

fn transposed_mut(matrix: &mut Array2<f64>) -> MatMut<'_, f64> {
    let (rows, columns) = matrix.dim();
    MatMut::from_column_major_slice_mut(entries_mut(matrix), columns, rows)
}

fn with_faer<T>(matrix: ArrayView2<f64>, work: impl FnOnce(MatRef<f64>) -> T) -> T {
    let (rows, columns) = matrix.dim();
    match (matrix.to_slice(), matrix.reversed_axes().to_slice()) {
        (Some(by_row), _) => work(MatRef::from_row_major_slice(by_row, rows, columns)),
        (_, Some(by_column)) => work(MatRef::from_column_major_slice(by_column, rows, columns)),
        _ => {
            work(MatRef::from_row_major_slice(entries(&in_rows(matrix.to_owned())), rows, columns))
        }
    }
}
