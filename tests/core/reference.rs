//! Agreement with scikit-learn and mpmath, whose numbers `reference.py` writes.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use bayesopt::Dual;
use bayesopt::ndarray::{Array1, Array2};
use bayesopt::surrogate::Data;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use crate::lab::*;

fn reference() -> Json {
    serde_json::from_str(include_str!("reference.json")).unwrap()
}

fn read<T: DeserializeOwned>(json: &Json) -> T {
    T::deserialize(json).unwrap()
}

#[test]
fn posteriors_and_likelihoods_are_scikit_learns() {
    let reference = reference();
    let [x, at] = ["x", "at"].map(|key| Array2::from(read::<Vec<[f64; 3]>>(&reference[key])));
    let y = Array1::from_vec(read(&reference["y"]));
    for case in read::<Vec<Json>>(&reference["posteriors"]) {
        let parameters = ["x0", "x1", "x2"].map(|name| real(name, 0.0, 1.0));
        let surrogate = json!({"kind": "gp", "fixed": case["fixed"]});
        let parts = json!({"kernel": case["kernel"], "mean": "zero", "surrogate": surrogate});
        let optimizer = Lab::new(with(study("standard", parameters), parts)).optimizer;
        let data = Data::new(optimizer.space(), x.view(), y.view()).unwrap().unscaled();
        let model = optimizer.setup().surrogate().fit(&data).unwrap();

        let agree = |key: &str, ours: Vec<f64>| {
            assert_abs_diff_eq!(ours[..], read::<Vec<f64>>(&case[key])[..], epsilon = 1e-8);
        };
        let covariance = model.posterior().covariance(at.view(), at.view()).unwrap();
        let (predicted, left_out) =
            (model.predict(at.view()).unwrap(), model.posterior().leave_one_out().unwrap());
        assert_abs_diff_eq!(
            predicted.variance.to_vec()[..],
            covariance.diag().to_vec()[..],
            epsilon = 1e-12
        );
        agree("mean", predicted.mean.to_vec());
        agree("covariance", covariance.into_iter().collect());
        agree("first_left_out", vec![left_out.mean[0], left_out.variance[0]]);
        let likelihood: f64 = read(&case["log_likelihood"]);
        assert_abs_diff_eq!(model.fit().log_likelihood, likelihood, epsilon = 1e-8);
    }
}

#[test]
fn log_improvement_and_its_slope_are_mpmaths() {
    for case in read::<Vec<Json>>(&reference()["tails"]) {
        let z = Dual::variable(read(&case["z"]));
        for (key, ours) in
            [("ln_improvement", z.ln_normal_improvement()), ("ln_cdf", z.ln_normal_cdf())]
        {
            let theirs: [f64; 2] = read(&case[key]);
            assert_relative_eq!(
                [ours.value, ours.slope][..],
                theirs[..],
                epsilon = 0.0,
                max_relative = 1e-11
            );
        }
    }
}
