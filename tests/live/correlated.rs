use approx::assert_relative_eq;
use bayesopt::kernel::{Correlated, Kernel, Stationary, Tuning};
use bayesopt::ndarray::{Array1, Array2, array};
use bayesopt::testing::check_kernel;
use bayesopt::{Design, Space};
use serde_json::json;

use crate::{assert_refused, drive, study};

#[test]
fn the_matrix_is_in_the_users_units() {
    let space = Space::builder().real("a", -10.0..=30.0).log("b", 0.1..=10.0).build().unwrap();
    let x = Array2::from(
        vec![[1.0, 2.0], [2.0, 1.5]]
            .into_iter()
            .map(|x| <[f64; 2]>::try_from(space.encode(x).unwrap()).unwrap())
            .collect::<Vec<_>>(),
    );
    let hessian = array![[2.0, 1.0], [1.0, 1.0]];
    let covariance = array![[1.0, -1.0], [-1.0, 2.0]];
    for kernel in [
        Correlated::from_hessian(hessian.view()),
        Correlated::from_hessian((-&hessian).view()),
        Correlated::from_covariance(covariance.view()),
    ] {
        let kernel = kernel.unwrap();
        let matrix =
            kernel.covariance(Tuning { space: &space, values: &[1.0] }, x.view(), x.view());
        // Δ = (1, −½), so ΔᵀPΔ = 2 − 1 + ¼.
        assert_relative_eq!(matrix[[0, 1]], (-0.625_f64).exp(), max_relative = 1e-9);
        assert!((kernel.to_covariance() - &covariance).iter().all(|error| error.abs() < 1e-9));
    }
}

#[test]
fn it_passes_the_kernel_checks() {
    let kernel = Correlated::from_covariance(array![[9.0, 2.0], [2.0, 4.0]].view()).unwrap();
    let points = [[0.0, 1.0], [1.0, 2.5], [3.0, 0.7], [-2.0, 4.0], [0.5, 3.0]];
    let first = Space::builder().real("a", -5.0..=5.0);
    for space in [first.clone().real("b", 0.5..=5.0), first.log("b", 0.5..=5.0)] {
        let space = space.build().unwrap();
        check_kernel(&kernel, &space, points).unwrap();
        check_kernel(&kernel.clone().shape(Stationary::rational_quadratic()), &space, points)
            .unwrap();
    }
}

#[test]
fn a_bad_matrix_is_refused() {
    for (mut kernel, cause) in [
        (json!({"hessian": [[2, 1], [0, 2]]}), "symmetric"),
        (json!({"hessian": [[1, 0], [0, -1]]}), "indefinite"),
        (json!({"hessian": [[1, 1], [1, 1]]}), "singular"),
        (json!({"covariance": [[1, 2], [2, 1]]}), "indefinite"),
        (json!({"covariance": [[-1, 0], [0, -1]]}), "sign"),
        (json!({"covariance": [[1, 0]]}), "square"),
        (json!({"covariance": [[1, 0], [1]]}), "one length"),
        (json!({"covariance": [[1]]}), "1 × 1 matrix for 2"),
        (json!({"covariance": [[1]], "hessian": [[1]]}), "exactly one"),
        (json!({"archive": [[0, 1, 5], [1, 1, 6], [2, 1, 7]]}), "column 1"),
        (json!({"archive": [[0, 1, 5], [1, 2, 6]]}), "more results"),
    ] {
        kernel["kind"] = "correlated".into();
        assert_refused(
            study(2, json!({"kernel": kernel})).and_then(|builder| builder.build()),
            cause,
        );
    }
}

/// A ridge along the diagonal, six times as long as it is wide.
fn ridge(x: &[f64]) -> f64 {
    (-18.0 * (x[0] - x[1] - 0.1).powi(2) - 0.5 * (x[0] + x[1] - 1.2).powi(2)).exp()
}

#[test]
fn an_archive_gives_the_couplings_and_is_then_frozen() {
    let x = Array2::from_shape_fn((60, 2), |(row, axis)| Design::Sobol.point(row, 60, 2, 0)[axis]);
    let y: Array1<f64> = x.rows().into_iter().map(|x| ridge(&x.to_vec())).collect();
    let covariance = Correlated::from_archive((&x * &array![1.0, 100.0]).view(), y.view())
        .unwrap()
        .to_covariance();
    let deviations = covariance.diag().sqrt();
    assert!(covariance[[0, 1]] / deviations.product() > 0.8, "{covariance}");
    assert_relative_eq!(deviations[1] / deviations[0], 100.0, max_relative = 0.3);

    let rows: Vec<_> = (0..60).map(|row| [x[[row, 0]], x[[row, 1]], y[row]]).collect();
    let mut optimizer = study(2, json!({"kernel": {"kind": "correlated", "archive": rows}}))
        .unwrap()
        .build()
        .unwrap();
    drive(&mut optimizer, 16, 1, ridge);
    assert_eq!(optimizer.model("y").unwrap().fit().hyperparameters["length"], 1.0);
    assert!(optimizer.best().unwrap().values()["y"] > 0.97);
}

#[test]
fn a_hessian_serves_whatever_the_outcomes_units() {
    for unit in [1e-9, 1.0, 1e9] {
        let hessian = [[-37.0 * unit, 35.0 * unit], [35.0 * unit, -37.0 * unit]];
        let fields = json!({"kernel": {"kind": "correlated", "hessian": hessian}});
        let mut optimizer = study(2, fields).unwrap().build().unwrap();
        drive(&mut optimizer, 18, 1, |x| unit * ridge(x));
        assert!(optimizer.best().unwrap().values()["y"] > 0.97 * unit);
    }
}
