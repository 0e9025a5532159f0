use std::f64::consts::TAU;

use bayesopt::acquisition::{Acquisition, Beliefs, MaxValueEntropy, PredictiveEntropy};
use bayesopt::kernel::Stationary;
use bayesopt::ndarray::{Array1, Array2, ArrayView1, Axis, array};
use bayesopt::rand::SeedableRng;
use bayesopt::search::Region;
use bayesopt::surrogate::{Data, GaussianProcess, Surrogate};
use bayesopt::testing::check_acquisition;
use bayesopt::{Dual, Random, Space};
use serde_json::json;

use crate::{assert_refused, beam, cube, drive, study};

/// Beliefs about six settings, all of them as coordinates, and joint draws of the function there.
fn six_settings(noise: f64, draws: usize) -> (Beliefs, Array2<f64>, Array2<f64>) {
    let space = Space::builder().integer("x", 0..=5).build().unwrap();
    let data =
        Data::new(&space, array![[1.0], [4.0]].view(), array![0.5, 0.0].view()).unwrap().unscaled();
    let process = GaussianProcess::new(Stationary::matern52())
        .fix("length", 0.25)
        .fix("amplitude", 1.0)
        .fix("noise_share", noise);
    let (model, x) =
        (process.fit(&data).unwrap(), Array1::linspace(0.0, 1.0, 6).insert_axis(Axis(1)));
    let draws = model.sample(x.view(), draws, &mut Random::seed_from_u64(1)).unwrap();
    (Beliefs::new(vec![model], Vec::new(), &Region::new(&space)).unwrap(), x, draws)
}

fn scores(acquisition: &dyn Acquisition, beliefs: &Beliefs, x: &Array2<f64>) -> Array1<f64> {
    acquisition
        .prepare(beliefs, &mut Random::seed_from_u64(2))
        .unwrap()
        .evaluate(x.view(), None)
        .unwrap()
}

/// The entropy of a density that is given on a grid, up to a constant that depends on the spacing.
fn entropy(density: &Array1<f64>) -> f64 {
    (density / density.sum())
        .iter()
        .filter(|share| **share > 0.0)
        .map(|share| -share * share.ln())
        .sum()
}

fn normal(grid: &Array1<f64>, mean: f64, variance: f64) -> Array1<f64> {
    grid.mapv(|y| (-0.5 * (y - mean).powi(2) / variance).exp() / (TAU * variance).sqrt())
}

#[test]
fn predictive_entropy_is_the_mutual_information_with_the_best_setting() {
    const NOISE: f64 = 0.1;
    let (beliefs, x, draws) = six_settings(NOISE, 8_000);
    let found = scores(&PredictiveEntropy { samples: 3_000 }, &beliefs, &x);
    let grid = Array1::linspace(-6.0, 6.0, 81);
    let winner =
        |draw: ArrayView1<f64>| (0..6).max_by(|&a, &b| draw[a].total_cmp(&draw[b])).unwrap();
    for setting in 0..6 {
        // The density of a result, jointly with each setting being the best.
        let mut joint = Array2::zeros((6, grid.len()));
        for draw in draws.rows() {
            joint.row_mut(winner(draw)).scaled_add(1.0, &normal(&grid, draw[setting], NOISE));
        }
        let given: f64 = joint
            .rows()
            .into_iter()
            .map(|row| row.sum() / joint.sum() * entropy(&row.to_owned()))
            .sum();
        let exact = entropy(&joint.sum_axis(Axis(0))) - given;
        approx::assert_relative_eq!(found[setting], exact, epsilon = 0.01, max_relative = 0.12);
    }
}

#[test]
fn max_value_entropy_is_the_entropy_that_a_ceiling_takes_from_a_result() {
    for noise in [1e-6, 0.1, 1.0] {
        let (beliefs, x, draws) = six_settings(noise, 1_500);
        let found = scores(&MaxValueEntropy { samples: 1_500 }, &beliefs, &x).exp();
        let (at, grid) =
            (beliefs.objective().predict(x.view()).unwrap(), Array1::linspace(-8.0, 8.0, 401));
        for setting in [0, 2, 5] {
            let (mean, variance) = (at.mean[setting], at.variance[setting]);
            let (before, signal) =
                (normal(&grid, mean, variance + noise), variance / (variance + noise));
            let lost = |draw: ArrayView1<f64>| {
                let ceiling = draw.fold(f64::NEG_INFINITY, |a, &b| a.max(b));
                let below = |y: f64| {
                    Dual::from((ceiling - mean - signal * (y - mean)) / (signal * noise).sqrt())
                        .normal_cdf()
                        .value
                };
                entropy(&before) - entropy(&(grid.mapv(below) * &before))
            };
            let exact = draws.map_axis(Axis(1), lost).mean().unwrap();
            approx::assert_relative_eq!(found[setting], exact, max_relative = 0.15);
        }
    }
}

#[test]
fn both_pass_the_acquisition_checks() {
    let x = array![[0.1, 0.2], [0.5, 0.9], [0.8, 0.3], [0.4, 0.5], [0.9, 0.8]];
    let data = Data::new(&cube(2), x.view(), array![0.0, 1.0, 0.5, 2.0, -1.0].view()).unwrap();
    let points = [[0.3, 0.6], [0.55, 0.4], [0.05, 0.9], [0.88, 0.79]];
    check_acquisition(&MaxValueEntropy::default(), &data, points).unwrap();
    check_acquisition(&PredictiveEntropy::default(), &data, points).unwrap();
}

#[test]
fn both_find_an_optimum_in_batches() {
    for kind in ["mes", "pes"] {
        let mut optimizer = study(2, json!({"acquisition": kind})).unwrap().build().unwrap();
        drive(&mut optimizer, 12, 2, |x| beam(x, 0.7));
        assert!(beam(&optimizer.recommend().unwrap().to_vec().unwrap(), 0.7) > 0.98, "{kind}");
        assert_refused(
            study(2, json!({"acquisition": {"kind": kind, "samples": 0}})).unwrap().build(),
            "samples",
        );
    }
}
