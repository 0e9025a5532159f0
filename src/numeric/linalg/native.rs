//! Factorisations by faer, on one thread: two are slower up to a thousand rows.

use faer::Par;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt;
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use ndarray::Array2;

use super::{entries_mut, transposed_mut, with_faer};

pub(super) fn factorise(matrix: &mut Array2<f64>) -> bool {
    let scratch =
        llt::factor::cholesky_in_place_scratch::<f64>(matrix.nrows(), Par::Seq, Default::default());
    llt::factor::cholesky_in_place(
        transposed_mut(matrix),
        Default::default(),
        Par::Seq,
        MemStack::new(&mut MemBuffer::new(scratch)),
        Default::default(),
    )
    .is_ok()
}

pub(super) fn substitute(upper: &Array2<f64>, rows: &mut Array2<f64>, transposed: bool) {
    with_faer(upper.view(), |upper| {
        if transposed {
            solve_upper_triangular_in_place(upper, transposed_mut(rows), Par::Seq);
        } else {
            solve_lower_triangular_in_place(upper.transpose(), transposed_mut(rows), Par::Seq);
        }
    });
}

pub(super) fn inverse(upper: &Array2<f64>) -> Array2<f64> {
    let size = upper.nrows();
    let mut inverse = Array2::zeros((size, size));
    let mut scratch = MemBuffer::new(llt::inverse::inverse_scratch::<f64>(size, Par::Seq));
    with_faer(upper.t(), |lower| {
        llt::inverse::inverse(
            transposed_mut(&mut inverse),
            lower,
            Par::Seq,
            MemStack::new(&mut scratch),
        );
    });
    // faer fills one triangle.
    let entries = entries_mut(&mut inverse);
    for i in 1..size {
        let (above, row) = entries.split_at_mut(i * size);
        for (entry, earlier_row) in row.iter_mut().zip(above.chunks_exact(size)) {
            *entry = earlier_row[i];
        }
    }
    inverse
}
