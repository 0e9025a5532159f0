use bayesopt::strategy::{Standard, TrustRegion};
use bayesopt::surrogate::Warp;
use bayesopt::{Optimizer, Space};

use crate::{cube, median, noise, play, sphere, uniform_points};

/// A narrow valley that runs along no axis, and a long bad tail.
fn valley(x: &[f64]) -> f64 {
    let (a, b, c) = (x[0] - 0.3, x[1] - 0.6, x[2] - 0.4);
    ((a + b + c).powi(2) + 100.0 * (a - b).powi(2) + 1e4 * (a + b - 2.0 * c).powi(2)).powf(1.3)
}

#[test]
fn it_goes_much_further_down_a_diagonal_valley_than_the_textbook_loop() {
    let builder = |seed| Optimizer::minimize(cube(3)).seed(seed);
    let auto = median((0..7).map(|seed| play(&mut builder(seed).build().unwrap(), 70, valley)));
    let standard = median((0..7).map(|seed| {
        play(&mut builder(seed).strategy(Standard::default()).build().unwrap(), 70, valley)
    }));
    assert!(auto < 0.1 * standard, "{auto} against {standard}");
}

#[test]
fn it_finds_the_deeper_basin_when_it_starts_in_the_other() {
    let well = |x: &[f64], centre: f64, width: f64| {
        (-x.iter().map(|x| ((x - centre) / width).powi(2)).sum::<f64>()).exp()
    };
    let two_wells = |x: &[f64]| -well(x, 0.45, 0.2) - 1.5 * well(x, 0.85, 0.12);
    let found = (0..10).filter(|&seed| {
        play(&mut Optimizer::minimize(cube(2)).seed(seed).build().unwrap(), 100, two_wells) < -1.45
    });
    assert!(found.count() >= 8);
}

#[test]
fn the_trust_region_works_alone() {
    let run = |seed| {
        play(
            &mut Optimizer::minimize(cube(4))
                .strategy(TrustRegion::default())
                .seed(seed)
                .build()
                .unwrap(),
            50,
            sphere,
        )
    };
    assert!(median((0..5).map(run)) < 1e-6);
}

#[test]
fn noise_does_not_shrink_the_search_onto_a_lucky_result() {
    let regret = |seed| {
        let (mut optimizer, mut noise) =
            (Optimizer::minimize(cube(3)).seed(seed).build().unwrap(), noise(seed));
        play(&mut optimizer, 100, |x| sphere(x) + 0.05 * noise());
        sphere(&optimizer.recommend().unwrap().to_vec().unwrap())
    };
    // One run in five ends above the bar, so a few seeds would fail by chance.
    let typical = median((0..21).map(regret));
    assert!(typical < 0.01, "{typical} is not well below the noise");
}

#[test]
fn it_settles_every_kind_of_parameter_in_a_mixed_space() {
    let space = Space::builder()
        .log("rate", 1e-4..=1.0)
        .integer("layers", 1..=30)
        .categorical("unit", ["a", "b", "c", "d"])
        .build()
        .unwrap();
    let solved = (0..8).filter(|&seed| {
        let mut optimizer = Optimizer::minimize(space.clone()).seed(seed).build().unwrap();
        let loss = |trial: &bayesopt::Trial| {
            let unit = f64::from(trial.text("unit")? != "c");
            Ok((trial.real("rate")?.log10() + 3.0).powi(2)
                + (trial.real("layers")? - 21.0).powi(2) / 50.0
                + unit)
        };
        optimizer.run(&bayesopt::Stop::after(50), loss).unwrap();
        optimizer.best().unwrap().value("value").unwrap() < 1e-3
    });
    assert!(solved.count() >= 7);
}

#[test]
fn predictions_under_a_warp_are_in_the_users_units_and_calibrated() {
    let steep = |x: &[f64]| 1e3 + (6.0 * x[0] + 3.0 * (5.0 * x[1]).sin() * x[2]).exp();
    let (mut covered, mut total) = (0, 0);
    for seed in 0..6 {
        let mut optimizer = Optimizer::minimize(cube(3)).build().unwrap();
        for x in uniform_points(60, 3, seed) {
            optimizer.add(x.as_slice(), steep(&x)).unwrap();
        }
        let points = uniform_points(200, 3, 100 + seed);
        let estimate = optimizer.predict(points.clone()).unwrap();
        let errors: Vec<f64> =
            points.iter().zip(&estimate.mean).map(|(x, mean)| (mean - steep(x)).abs()).collect();
        assert!(median(errors.iter().copied()) < 5.0);
        covered +=
            errors.iter().zip(&estimate.sd).filter(|(error, sd)| **error < 2.0 * **sd).count();
        total += errors.len();
        optimizer.ask().unwrap();
        assert!(matches!(optimizer.report().models["value"].warp, Warp::BadTail(_)));
    }
    assert!(covered * 100 >= total * 80, "{covered} of {total}");
}

#[test]
fn many_results_are_modelled_sparsely_and_still_predicted() {
    let mut optimizer = Optimizer::minimize(cube(4)).build().unwrap();
    for x in uniform_points(12_000, 4, 1) {
        optimizer.add(x.as_slice(), sphere(&x)).unwrap();
    }
    let before = optimizer.best().unwrap().value("value").unwrap();
    assert!(play(&mut optimizer, 10, sphere) < 0.1 * before);
    approx::assert_abs_diff_eq!(
        optimizer.predict([[0.8; 4]]).unwrap().mean[0],
        1.0,
        epsilon = 0.01
    );
}

#[test]
fn importances_single_out_the_parameters_that_matter() {
    let mut optimizer = Optimizer::minimize(cube(5)).build().unwrap();
    for x in uniform_points(60, 5, 2) {
        optimizer.add(x.as_slice(), 2.0 * x[3] + x[1]).unwrap();
    }
    let (names, shares): (Vec<_>, Vec<_>) = optimizer.importances().unwrap().into_iter().unzip();
    assert_eq!(names[3], "x3");
    approx::assert_abs_diff_eq!(shares[..], [0.0, 0.2, 0.0, 0.8, 0.0], epsilon = 0.05);
}

#[test]
fn a_long_bad_tail_is_still_predicted_after_the_search_has_left_it() {
    let steep = |x: &[f64]| (10.0 * x[0]).exp();
    let ratio = |seed| {
        let mut optimizer = Optimizer::minimize(cube(1)).seed(seed).build().unwrap();
        for _ in 0..16 {
            let trial = optimizer.ask().unwrap();
            optimizer.tell(trial.id(), steep(&trial.point().to_vec().unwrap())).unwrap();
        }
        optimizer.predict([[0.3]]).unwrap().mean[0] / steep(&[0.3])
    };
    let ratios = [0, 1, 2, 3, 4, 5].map(ratio);
    assert!(ratios.iter().all(|ratio| (0.5..2.0).contains(ratio)), "{ratios:?}");
}
