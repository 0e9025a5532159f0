use std::time::Duration;

use approx::{assert_abs_diff_eq, assert_relative_eq};
use bayesopt::kernel::{Additive, KernelExt, Linear, Metric, Stationary};
use bayesopt::mean::Bowl;
use bayesopt::ndarray::{Array1, Array2};
use bayesopt::surrogate::{
    BestOf, Data, Fitting, GaussianProcess, Sparse, Surrogate, Warp, Warped,
};
use bayesopt::testing::{check_kernel, check_surrogate};
use bayesopt::{Deadline, Error, Space};

use crate::{cube, noise, sphere, uniform_points};

fn matrix(points: &[Vec<f64>]) -> Array2<f64> {
    Array2::from_shape_fn((points.len(), points[0].len()), |(row, axis)| points[row][axis])
}

fn data(count: usize, dimension: usize, mut function: impl FnMut(&[f64]) -> f64) -> Data {
    let points = uniform_points(count, dimension, 3);
    let values: Array1<f64> = points.iter().map(|x| function(x)).collect();
    Data::new(&cube(dimension), matrix(&points).view(), values.view()).unwrap()
}

#[test]
fn a_warp_keeps_the_order_and_is_undone_even_with_ties_and_beyond_the_results() {
    // More than half of the values tie for best, and others for worst.
    let tied = data(40, 1, |x| (20.0 * (x[0] - 0.6)).clamp(0.0, 5.0).exp());
    let powers = [2.0, -1.0].map(|exponent| Warp::Power { exponent, multiple: 0.5 });
    for warp in [Warp::BadTail(1.0), Warp::GoodTail(0.1)].into_iter().chain(powers) {
        let scale = *tied.clone().minimizing().warped(warp).scale();
        let values = [-1e4, 0.0, 1.0, 1.5, 30.0, 148.0, 1e6];
        assert!(values.map(|value| scale.to_model(value)).is_sorted_by(|a, b| a > b));
        for value in values {
            assert_relative_eq!(
                scale.to_user(scale.to_model(value)),
                value,
                epsilon = 1e-9,
                max_relative = 1e-9
            );
        }
    }
}

#[test]
fn the_evidence_warps_a_long_tail_and_leaves_a_smooth_function_alone() {
    let surrogate = Warped::new(GaussianProcess::default(), [Warp::None, Warp::BadTail(1.0)]);
    let chosen = |function: fn(&[f64]) -> f64| {
        surrogate.fit(&data(40, 2, function).minimizing()).unwrap().fit().warp
    };
    assert_eq!(chosen(|x| (8.0 * x[0] + 4.0 * x[1]).exp()), Warp::BadTail(1.0));
    assert_eq!(chosen(|x| (3.0 * x[0]).sin() + x[1]), Warp::None);
}

#[test]
fn the_evidence_squares_a_cone() {
    let square = Warp::Power { exponent: 2.0, multiple: 0.5 };
    let smooth = GaussianProcess::new(Stationary::squared_exponential());
    let cone = data(60, 2, |x| (x[0] - 0.4).hypot(x[1] - 0.5)).minimizing();
    assert_eq!(Warped::new(smooth, [Warp::None, square]).fit(&cone).unwrap().fit().warp, square);
}

#[test]
fn the_evidence_takes_a_full_metric_only_for_a_diagonal_ridge() {
    let full = GaussianProcess::new(Stationary::matern52().metric(Metric::Full));
    let surrogate = BestOf::new(GaussianProcess::default()).or(full);
    let diagonal = surrogate.fit(&data(50, 3, |x| (6.0 * (x[0] - x[1] + x[2])).sin())).unwrap();
    assert_eq!(
        (diagonal.fit().model.as_str(), diagonal.fit().rivals.len()),
        ("matern52 (full metric)", 1)
    );
    assert_eq!(
        surrogate.fit(&data(50, 3, |x| (9.0 * x[0]).sin())).unwrap().fit().model,
        "matern52"
    );
}

#[test]
fn a_sparse_process_agrees_with_the_exact_one_and_uses_every_result() {
    let mut noise = noise(1);
    let data = data(900, 2, |x| (4.0 * x[0]).sin() * x[1] + 0.1 * noise());
    let process = GaussianProcess::new(Stationary::squared_exponential())
        .fix("length", 0.4)
        .fix("amplitude", 1.0)
        .fix("noise_share", 0.05);
    let points = uniform_points(30, 2, 9);
    let exact = process.fit(&data).unwrap().estimate(points.clone()).unwrap();
    let sparse = Sparse::new(process, 60).fit(&data).unwrap().estimate(points).unwrap();
    assert_abs_diff_eq!(sparse.mean[..], exact.mean[..], epsilon = 5e-3);
    assert_relative_eq!(sparse.sd[..], exact.sd[..], max_relative = 0.05);
}

#[test]
fn the_additive_kernel_and_the_bowl_have_the_right_gradients() {
    let points = uniform_points(12, 3, 5);
    check_kernel(&Additive, &cube(3), points.clone()).unwrap();
    let bowl = GaussianProcess::default().mean(Bowl).fix("length", 0.3).fix("noise_share", 1e-3);
    check_surrogate(&bowl, &data(20, 3, sphere), points).unwrap();
}

#[test]
fn warped_inputs_and_sampled_hyperparameters_have_the_right_gradients() {
    let points = uniform_points(12, 3, 5);
    check_kernel(&Stationary::matern52().warped(), &cube(3), points.clone()).unwrap();
    let sampled = GaussianProcess::default().fix("noise_share", 1e-3).sampled(4);
    check_surrogate(&sampled, &data(20, 3, sphere), points).unwrap();
}

#[test]
fn a_slip_of_the_pen_is_named_as_an_outlier() {
    let mut optimizer = bayesopt::Optimizer::minimize(cube(2)).build().unwrap();
    for (row, x) in uniform_points(30, 2, 1).into_iter().enumerate() {
        let error = 0.03 * (row as f64 * 2.4).sin() - if row == 7 { 3.0 } else { 0.0 };
        optimizer.add(x.as_slice(), x[0] + x[1] + error).unwrap();
    }
    optimizer.ask().unwrap();
    assert_eq!(optimizer.report().outliers["value"], [7]);
}

#[test]
fn candidates_that_a_deadline_cut_off_get_their_turn() {
    let kernels = [
        Stationary::matern12,
        Stationary::matern32,
        Stationary::matern52,
        Stationary::squared_exponential,
    ];
    let processes = kernels.map(|kernel| GaussianProcess::new(kernel()));
    let surrogate =
        processes.into_iter().fold(BestOf::new(GaussianProcess::new(Linear)), BestOf::or);
    let (data, mut hurried) = (data(30, 2, sphere), Fitting::default());
    hurried.deadline = Deadline::after(Duration::ZERO);
    let mut fit = surrogate.refit(&data, hurried).unwrap().fit().clone();
    assert!(fit.rivals.is_empty());
    for _ in 0..2 {
        let mut fitting = Fitting::default();
        fitting.previous = Some(&fit);
        fit = surrogate.refit(&data, fitting).unwrap().fit().clone();
    }
    assert_eq!((fit.model.as_str(), fit.rivals.len()), ("squared_exponential", 4));
}

#[test]
fn evidence_of_different_results_is_not_compared() {
    let choice =
        BestOf::new(Sparse::new(GaussianProcess::default(), 10)).or(GaussianProcess::default());
    let refusal = choice.fit(&data(30, 2, sphere)).err().unwrap().to_string();
    assert!(refusal.contains("30 and 10 results"), "{refusal}");
}

#[test]
fn a_selection_of_no_results_is_refused() {
    let data = data(5, 1, sphere);
    assert!(matches!(GaussianProcess::default().fit(&data.select(&[])), Err(Error::NoResults)));
    assert_eq!(data.representative(0).y().len(), 1);
}

#[test]
fn a_dot_in_a_name_changes_nothing() {
    let likelihood = |names: [&str; 2]| {
        let space =
            Space::builder().real(names[0], 0.0..=1.0).real(names[1], 0.0..=1.0).build().unwrap();
        let plain = data(12, 2, sphere);
        let data = Data::new(&space, plain.x(), plain.values()).unwrap();
        GaussianProcess::default().fix("length", 0.3).fit(&data).unwrap().fit().log_likelihood
    };
    assert_eq!(likelihood(["opt.rate", "net.depth"]), likelihood(["rate", "depth"]));
}

#[test]
fn a_slip_in_the_latest_result_is_not_recommended() {
    // One more result is too few for the hyperparameters to be due.
    for count in [60, 150] {
        let mut optimizer = bayesopt::Optimizer::minimize(cube(2)).build().unwrap();
        let bowl = |x: &[f64]| (x[0] - 0.3).powi(2) + (x[1] - 0.3).powi(2);
        for (row, x) in uniform_points(count, 2, 1).into_iter().enumerate() {
            optimizer.add(x.as_slice(), bowl(&x) + 0.02 * (row as f64 * 2.4).sin()).unwrap();
        }
        optimizer.ask().unwrap();
        let slip = optimizer.add([0.7, 0.7], -1.0).unwrap();
        let recommended = optimizer.recommend().unwrap().to_vec().unwrap();
        assert!(bowl(&recommended) < 0.01, "{recommended:?} after {count}");
        if count < 100 {
            optimizer.ask().unwrap();
            assert_eq!(optimizer.report().outliers["value"], [slip]);
        }
    }
}

#[test]
fn a_search_walks_off_the_steps_of_a_staircase() {
    let is_solved = |&seed: &u64| {
        let mut optimizer = bayesopt::Optimizer::minimize(cube(3)).seed(seed).build().unwrap();
        let stairs = |trial: &bayesopt::Trial| {
            let x = trial.point().to_vec()?;
            let along = [x[0] + x[1] - 0.7, x[0] - x[1] - 0.1, x[2] + 0.5 * x[0] - 0.9];
            let step = |(along, weight): (f64, f64)| weight * (8.0 * along).round().powi(2);
            Ok(along.into_iter().zip([1.0, 6.0, 36.0]).map(step).sum::<f64>())
        };
        let reason = optimizer.run(&bayesopt::Stop::after(50).or_target(0.0), stairs).unwrap();
        reason == bayesopt::StopReason::Target
    };
    let solved = (0..10).filter(is_solved).count();
    assert!(solved >= 8, "{solved} of 10");
}
