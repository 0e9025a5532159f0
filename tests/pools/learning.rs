//! Learning a function everywhere, and judging the model.

use bayesopt::acquisition::{Acquisition, Beliefs, DensityWeighted, Thompson, VarianceReduction};
use bayesopt::ndarray::{Array1, Array2, array};
use bayesopt::rand::{RngExt, SeedableRng};
use bayesopt::search::Region;
use bayesopt::strategy::{Criterion, Explore};
use bayesopt::surrogate::{Committee, Data, GaussianProcess, Surrogate, Validation};
use bayesopt::{Optimizer, Pool, Random, Space};

use crate::{assert_names, line, maximize, told};

fn wave(x: f64) -> f64 {
    (9.0 * x).sin() + x
}

#[test]
fn every_criterion_learns_the_whole_function_on_a_pool_and_on_a_range() {
    let spaces =
        [Space::from_pool(line(200, 1.0)).unwrap(), Space::from_bounds([0.0..=1.0]).unwrap()];
    for space in spaces {
        for criterion in
            [Criterion::Variance, Criterion::VarianceReduction, Criterion::Disagreement]
        {
            let builder = Optimizer::maximize(space.clone()).strategy(Explore::by(criterion));
            let mut optimizer = builder.build().unwrap();
            for _ in 0..6 {
                for trial in optimizer.ask_batch(4).unwrap() {
                    optimizer.tell(trial.id(), wave(trial.real("x0").unwrap())).unwrap();
                }
            }
            let x = Array1::linspace(0.0, 1.0, 50);
            let mean = Array1::from(optimizer.predict(x.iter().map(|&x| [x])).unwrap().mean);
            let error = (mean - x.mapv(wave)).powi(2).mean().unwrap().sqrt();
            assert!(error < 0.08, "{criterion:?} is off by {error}");
        }
    }
}

#[test]
fn variance_reduction_is_what_conditioning_removes() {
    let optimizer =
        told(maximize(line(40, 1.0)).strategy(Explore::default()), &[0, 9, 30, 39], wave);
    let model = optimizer.model("value").unwrap();
    let x = optimizer.space().encode_rows(&(0..40).collect::<Vec<_>>()).unwrap();
    let (before, after) =
        (model.predict(x.view()), model.update([0.5], 0.0).unwrap().predict(x.view()));
    let removed = (before.unwrap().variance - after.unwrap().variance).mean().unwrap();
    approx::assert_relative_eq!(
        optimizer.scores([[0.5]]).unwrap()[0].exp(),
        removed,
        max_relative = 1e-6
    );
}

#[test]
fn the_gradient_is_the_slope_of_the_score() {
    let space = Space::from_bounds([0.0..=1.0]).unwrap();
    let x = array![[0.0], [0.2], [0.7], [1.0]];
    let data = Data::new(&space, x.view(), x.column(0).mapv(wave).view()).unwrap();
    let model = GaussianProcess::default().fit(&data).unwrap();
    let beliefs = Beliefs::new(vec![model], vec![], &Region::new(&space)).unwrap();
    let acquisition = DensityWeighted::new(VarianceReduction, 1.0);
    let score = acquisition.prepare(&beliefs, &mut Random::seed_from_u64(0)).unwrap();
    let mut slopes = Array2::zeros((3, 1));
    let values =
        score.evaluate(array![[0.299_99], [0.3], [0.300_01]].view(), Some(slopes.view_mut()));
    let values = values.unwrap();
    approx::assert_relative_eq!(
        slopes[[1, 0]],
        (values[2] - values[0]) / 2e-5,
        max_relative = 1e-2
    );
}

#[test]
fn density_turns_the_pick_from_an_outlier_to_the_crowd() {
    let x = |(row, _)| if row == 100 { 4.0 } else { row as f64 / 100.0 };
    let pool = Pool::from_array(Array2::from_shape_fn((101, 1), x)).unwrap();
    let pick = |power: f64| {
        let builder =
            maximize(pool.clone()).strategy(Explore::by(Criterion::Variance).density(power));
        told(builder, &[0, 10, 20], wave).ask().unwrap().row().unwrap()
    };
    assert!(pick(0.0) == 100 && pick(10.0) < 100);
}

fn noisy(count: usize, f: impl Fn(f64) -> f64, copies: usize) -> Data {
    let mut random = Random::seed_from_u64(1);
    let noise: Vec<f64> = (0..count).map(|_| random.sample(rand_distr::StandardNormal)).collect();
    let x =
        Array2::from_shape_fn((count * copies, 1), |(row, _)| (row % count) as f64 / count as f64);
    let y = Array1::from_shape_fn(x.nrows(), |row| f(x[[row, 0]]) + noise[row % count]);
    Data::new(&Space::from_bounds([0.0..=1.0]).unwrap(), x.view(), y.view()).unwrap()
}

#[test]
fn cross_validation_finds_the_noise_and_is_not_fooled_by_copies() {
    let process = GaussianProcess::default();
    let real =
        Validation::new(&process, &noisy(100, |x| 10.0 * wave(x), 1).minimizing(), 5).unwrap();
    assert!(real.r2 > 0.95 && (0.8..1.3).contains(&real.rmse) && real.mae < real.rmse, "{real:?}");
    assert!((0.87..1.0).contains(&real.coverage), "{}", real.coverage);
    assert!(Validation::new(&process, &noisy(40, |_| 0.0, 2), 5).unwrap().r2 < 0.2);
    assert_names(Validation::new(&process, &noisy(2, wave, 3), 5), &["3 points"]);
}

#[test]
fn a_committee_disagrees_most_away_from_the_results() {
    let data = noisy(30, |x| 10.0 * wave(x), 1);
    let model = Committee::of(8, GaussianProcess::default()).fit(&data).unwrap();
    let estimate = model.estimate([[0.5], [1.3]]).unwrap();
    assert!(
        (estimate.mean[0] - 10.0 * wave(0.5)).abs() < 2.0 && estimate.sd[1] > 2.0 * estimate.sd[0]
    );
    assert_names(Committee::of(1, GaussianProcess::default()).fit(&data), &["2 to"]);
}

#[test]
fn settings_that_cannot_work_are_refused() {
    let with = |strategy: Explore| maximize(line(9, 1.0)).strategy(strategy);
    assert_names(
        with(Explore::by(Criterion::Variance)).acquisition(Thompson).build(),
        &["not both"],
    );
    assert_names(with(Explore::default().density(f64::NAN)).build(), &["power"]);
}
