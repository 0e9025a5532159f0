//! Properties of kernels, Gaussian processes and acquisitions, at seeded random points.

use std::sync::Arc;

use approx::assert_abs_diff_eq;
use bayesopt::acquisition::{
    Acquisition, ExpectedImprovement, LargestVariance, MaxValueEntropy, PosteriorMean,
    PredictiveEntropy, ProbabilityOfImprovement, Thompson, UpperConfidenceBound,
};
use bayesopt::kernel::{Kernel, KernelExt, Linear, Metric, Pairwise, Stationary, Tuning};
use bayesopt::ndarray::{Array1, Array2, Axis, array, s};
use bayesopt::rand::SeedableRng;
use bayesopt::surrogate::{Data, GaussianProcess, Model, Sparse, Surrogate};
use bayesopt::testing::{check_acquisition, check_kernel, check_surrogate};
use bayesopt::{Point, Random, Space, mean};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

/// The same cases on every run.
pub fn cases(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

fn mixed() -> Space {
    let builder = Space::builder().real("a", -1.0..=3.0).log("b", 0.1..=10.0);
    builder.categorical("c", [0, 1, 2]).real("d", 0.0..=1.0).build().unwrap()
}

fn cube() -> Space {
    Space::from_bounds(vec![0.0..=1.0; 4]).unwrap()
}

fn kernels() -> Vec<Arc<dyn Kernel>> {
    let families = [
        Stationary::squared_exponential(),
        Stationary::matern12(),
        Stationary::matern32(),
        Stationary::matern52(),
        Stationary::rational_quadratic(),
    ];
    let mut kernels: Vec<Arc<dyn Kernel>> = vec![
        Arc::new(Stationary::categorical()),
        Arc::new(Pairwise::periodic(1.7)),
        Arc::new(Linear),
        Arc::new(Stationary::matern32().plus(Linear.times(Linear))),
        Arc::new(Stationary::rational_quadratic().times(Stationary::matern52()).plus(Linear)),
    ];
    for metric in [Metric::Shared, Metric::PerAxis, Metric::Full] {
        kernels.extend(families.clone().map(|family| Arc::new(family.metric(metric)) as _));
    }
    kernels
}

/// Rows of the unit cube.
fn shares(count: std::ops::Range<usize>) -> impl Strategy<Value = Array2<f64>> {
    vec(proptest::array::uniform4(0.0..1.0), count).prop_map(Array2::from)
}

fn points(space: &Space, shares: &Array2<f64>) -> Vec<Point> {
    let region = bayesopt::search::Region::new(space);
    shares.rows().into_iter().map(|row| space.decode(&region.place(&row.to_vec()))).collect()
}

fn function(x: &Array2<f64>) -> Array1<f64> {
    x.map_axis(Axis(1), |x| (4.0 * x[0]).sin() + x[1] * x[2] - x[3] * x[3])
}

fn data(space: &Space, shares: &Array2<f64>) -> Data {
    let numbers: Vec<f64> =
        points(space, shares).iter().flat_map(|x| x.to_vec().unwrap()).collect();
    let x = Array2::from_shape_vec(shares.dim(), numbers).unwrap();
    Data::new(space, x.view(), function(shares).view()).unwrap()
}

/// A model of the cube with nothing fitted, so that models of different results can be compared.
fn fixed(kernel: impl Kernel + 'static, noise: f64, x: &Array2<f64>) -> Model {
    let process = GaussianProcess::new(kernel).mean(mean::Zero).fix("length", 0.6);
    process
        .fix("noise_share", noise)
        .fix("amplitude", 1.5)
        .fit(&data(&cube(), x).unscaled())
        .unwrap()
}

fn assert_same(a: &Model, b: &Model, x: &Array2<f64>) {
    let numbers = |model: &Model| {
        let at = model.predict(x.view()).unwrap();
        [at.mean.to_vec(), at.variance.to_vec()].concat()
    };
    assert_abs_diff_eq!(numbers(a)[..], numbers(b)[..], epsilon = 1e-9);
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn kernels_are_valid_and_their_gradients_right(x in shares(1..12)) {
        for space in [mixed(), cube()] {
            // With one point twice.
            let points = [points(&space, &x), points(&space, &x)[..1].to_vec()].concat();
            for kernel in kernels() {
                check_kernel(&kernel, &space, &points)?;
            }
        }
        let restricted = Stationary::matern52().on(["d", "a"]).times(Pairwise::periodic(2.0).on(["b"]));
        check_kernel(&restricted, &mixed(), points(&mixed(), &x))?;
    }

    #[test]
    fn posteriors_agree_with_their_gradients_and_covariances(x in shares(1..20), at in shares(1..4)) {
        for (index, kernel) in kernels().into_iter().enumerate() {
            let (space, process) = ([mixed, cube][index % 2](), GaussianProcess::new(kernel));
            let process = match index % 3 {
                0 => process.mean(mean::Linear),
                1 => process.mean(mean::Function(|x: &[f64]| x[0] * x[3])),
                _ => process,
            };
            check_surrogate(&process.fix("noise_share", 1e-4), &data(&space, &x), points(&space, &at))?;
        }
        let sparse = Sparse::new(GaussianProcess::default().fix("noise_share", 1e-4), 8);
        check_surrogate(&sparse, &data(&mixed(), &x), points(&mixed(), &at))?;
    }

    #[test]
    fn acquisitions_agree_with_their_gradients(x in shares(1..20), at in shares(1..6)) {
        let acquisitions: [&dyn Acquisition; 9] = [
&MaxValueEntropy::default(),
&PredictiveEntropy::default(),
            &ExpectedImprovement::default(),
            &ExpectedImprovement { tradeoff: 30.0 },
            &ProbabilityOfImprovement::default(),
            &UpperConfidenceBound::scheduled(1.5),
            &Thompson,
            &LargestVariance,
            &PosteriorMean,
        ];
        for (acquisition, space) in acquisitions.into_iter().flat_map(|a| [(a, mixed()), (a, cube())]) {
            check_acquisition(acquisition, &data(&space, &x), points(&space, &at))?;
        }
    }
}

proptest! {
    #![proptest_config(cases(64))]

    #[test]
    fn blocks_equal_the_plain_formula(
        a in shares(1..20),
        b in shares(1..40),
        lengths in vec(0.01..3.0_f64, 4),
        shears in vec(-2.0..2.0_f64, 6),
        metric in select(vec![Metric::PerAxis, Metric::Full]),
    ) {
        let (mut map, mut values) = (Array2::<f64>::eye(4), lengths.clone());
        if metric == Metric::Full {
            let below = (0..4).flat_map(|row| (0..row).map(move |column| [row, column]));
            below.zip(&shears).for_each(|(entry, shear)| map[entry] = *shear);
            values.extend(shears);
        }
        let tuning = Tuning { space: &cube(), values: &values };
        let matrix = Stationary::matern52().metric(metric).covariance(tuning, a.view(), b.view());
        for ((i, j), entry) in matrix.indexed_iter() {
            let z = map.dot(&(&a.row(i) - &b.row(j))) / Array1::from(lengths.clone());
            let s = (5.0 * z.dot(&z)).sqrt();
            assert_abs_diff_eq!(*entry, (1.0 + s + s * s / 3.0) * (-s).exp(), epsilon = 1e-12);
        }
    }

    #[test]
    fn with_no_noise_it_interpolates(x in shares(1..25)) {
        let data = data(&mixed(), &x).with_noise(&[0.0]).unwrap();
        let at = GaussianProcess::default().fit(&data)?.estimate(points(&mixed(), &x))?;
        assert_abs_diff_eq!(at.mean[..], function(&x).to_vec()[..], epsilon = 1e-5);
        prop_assert!(at.sd.iter().all(|sd| *sd < 1e-3));
    }

    #[test]
    fn variance_never_rises_with_more_results(x in shares(2..25), at in shares(1..8)) {
        let variance = |count: usize| {
            let model = fixed(Stationary::matern32(), 1e-6, &x.slice(s![..count, ..]).to_owned());
            model.predict(at.view()).unwrap().variance
        };
        for count in 1..x.nrows() {
            prop_assert!((variance(count + 1) - variance(count)).iter().all(|rise| *rise < 1e-12));
        }
    }

    #[test]
    fn updating_equals_fitting_all_at_once(x in shares(2..25), at in shares(1..8)) {
        let mut model = fixed(Stationary::matern52(), 1e-3, &x.slice(s![..1, ..]).to_owned());
        for (row, value) in x.rows().into_iter().zip(function(&x)).skip(1) {
            model = model.update(row.to_vec(), value)?;
        }
        assert_same(&model, &fixed(Stationary::matern52(), 1e-3, &x), &at);
    }

    #[test]
    fn the_order_of_results_is_irrelevant(x in shares(2..25), at in shares(1..8)) {
        let fit = |x: &Array2<f64>| fixed(Stationary::squared_exponential(), 1e-3, x);
        let (forwards, backwards) = (fit(&x), fit(&x.slice(s![..;-1, ..]).to_owned()));
        assert_same(&forwards, &backwards, &at);
        let likelihoods = [forwards, backwards].map(|model| model.fit().log_likelihood);
        assert_abs_diff_eq!(likelihoods[0], likelihoods[1], epsilon = 1e-8);
    }
}

#[test]
fn draws_have_the_posteriors_mean_and_covariance() {
    const DRAWS: usize = 1_500;
    let x = Array2::from_shape_fn((6, 4), |(i, j)| ((i * 4 + j) as f64 * 0.618).fract());
    let at = array![[0.1, 0.2, 0.3, 0.4], [0.2, 0.3, 0.3, 0.4], [0.9, 0.1, 0.8, 0.0]];
    let (model, mut random) = (fixed(Stationary::matern32(), 0.1, &x), Random::seed_from_u64(0));
    let joint = model.sample(at.view(), DRAWS, &mut random).unwrap();
    let mut paths = Array2::zeros(joint.dim());
    for mut row in paths.rows_mut() {
        row.assign(&model.sample_path(&mut random).unwrap().mean(at.view()).unwrap());
    }
    for draws in [joint, paths] {
        let offsets = draws - model.mean(at.view()).unwrap();
        assert!(offsets.mean_axis(Axis(0)).unwrap().iter().all(|bias| bias.abs() < 0.12));
        let errors = offsets.t().dot(&offsets) / DRAWS as f64
            - model.posterior().covariance(at.view(), at.view()).unwrap();
        assert!(errors.iter().all(|error| error.abs() < 0.16), "{errors}");
    }
}

#[test]
fn a_fit_finds_the_noise_and_the_parameter_that_matters() {
    let shares = |index| bayesopt::Design::Uniform.point(index, 1, 5, 0);
    let rows = Array2::from_shape_vec((150, 5), (0..150).flat_map(shares).collect()).unwrap();
    let y = rows.map_axis(Axis(1), |row| (6.0 * row[1]).sin() + 0.1 * 12_f64.sqrt() * row[4]);
    let data = Data::new(&cube(), rows.slice(s![.., ..4]), y.view()).unwrap();
    let model = GaussianProcess::default().fit(&data).unwrap();
    let noise = model.posterior().noise_variance().sqrt() / model.scale().stretch(0.0);
    assert_abs_diff_eq!(noise, 0.1, epsilon = 0.02);
    let length = |axis: usize| model.fit().hyperparameters[&format!("length.x{axis}")];
    assert!([0, 2, 3].iter().all(|&idle| length(idle) > 4.0 * length(1)));
}
