//! Factorisations by the system's LAPACK, through ndarray-linalg.

use ndarray::{Array2, ArrayView2};
use ndarray_linalg::{CholeskyInplace, Diag, SolveTriangularInplace, UPLO};

pub(super) fn factorise(matrix: &mut Array2<f64>) -> bool {
    let mut factor = afresh(matrix.view());
    let is_definite = factor.cholesky_inplace(UPLO::Upper).is_ok();
    *matrix = factor;
    is_definite
}

pub(super) fn substitute(upper: &Array2<f64>, rows: &mut Array2<f64>, transposed: bool) {
    let (factor, triangle) =
        if transposed { (upper.view(), UPLO::Upper) } else { (upper.t(), UPLO::Lower) };
    let mut columns = afresh(rows.t());
    factor
        .solve_triangular_inplace(triangle, Diag::NonUnit, &mut columns)
        .expect("a Cholesky factor has no zero pivot");
    rows.assign(&columns.t());
}

pub(super) fn inverse(upper: &Array2<f64>) -> Array2<f64> {
    let mut root = Array2::eye(upper.nrows());
    substitute(upper, &mut root, false);
    super::product(root.view(), root.t())
}

/// A copy with plain strides. Slicing leaves a stride of 0 along an axis of one entry, which
/// ndarray-linalg refuses.
fn afresh(matrix: ArrayView2<f64>) -> Array2<f64> {
    Array2::from_shape_fn(matrix.dim(), |index| matrix[index])
}
