//! Answers that are easy to get wrong on default settings.

use std::time::Duration;

use approx::assert_abs_diff_eq;
use bayesopt::acquisition::NoisyExpectedImprovement;
use bayesopt::kernel::Correlated;
use bayesopt::ndarray::array;
use bayesopt::operation::Campaign;
use bayesopt::rand::{RngExt, SeedableRng};
use bayesopt::strategy::Safe;
use bayesopt::surrogate::{Committee, GaussianProcess};
use bayesopt::{
    Ask, Constraint, Objective, Optimizer, OptimizerBuilder, Point, Random, Space, Stop, StopReason,
};
use serde_json::json;

use crate::lab::{Lab, all_but, assert_refused, bowl, each, real, square, study, with};

fn cube(dimension: usize) -> Space {
    Space::from_bounds(vec![0.0..=1.0; dimension]).unwrap()
}

fn sum(point: &Point) -> f64 {
    point.to_vec().unwrap().iter().sum()
}

fn under_a_limit_of_one() -> OptimizerBuilder {
    Optimizer::maximize(cube(2)).constraint(Constraint::at_most("load", 1.0))
}

/// The sum is maximised, and a noisy reading of it must stay below 1.
fn with_a_noisy_limit(seed: u64) -> Optimizer {
    let mut optimizer = under_a_limit_of_one().seed(seed).build().unwrap();
    let mut random = Random::seed_from_u64(seed);
    let measure = |trial: &bayesopt::Trial| {
        let total = sum(trial.point());
        Ok([("value", total), ("load", total + random.random_range(-0.17..0.17))])
    };
    optimizer.run(&Stop::after(30), measure).unwrap();
    optimizer
}

#[test]
fn the_recommendation_keeps_a_noisy_constraint() {
    let totals =
        Vec::from_iter((0..12).map(|seed| sum(&with_a_noisy_limit(seed).recommend().unwrap())));
    assert!(totals.iter().filter(|total| **total > 1.0).count() <= 2, "{totals:?}");
    assert!(totals.iter().sum::<f64>() > 0.88 * 12.0, "{totals:?}");
}

#[test]
fn a_lucky_reading_is_named_and_stops_no_run() {
    let mut campaign =
        Campaign::new(serde_json::from_value(study("auto", square())).unwrap()).unwrap();
    campaign.optimizer = with_a_noisy_limit(0);
    campaign.optimizer.add([0.6, 0.55], [("value", 1.15), ("load", 0.99)]).unwrap();
    let best = campaign.best().unwrap();
    assert!(best.feasibility.unwrap() < 0.5 && best.warning.unwrap().contains("lucky"));
    let stop = |target| campaign.optimizer.should_stop(&Stop::after(99).or_target(target)).unwrap();
    assert_eq!((stop(1.1), stop(0.5)), (None, Some(StopReason::Target)));
}

#[test]
fn many_better_results_that_are_infeasible_hide_no_incumbent() {
    let mut optimizer = under_a_limit_of_one().build().unwrap();
    let mut random = Random::seed_from_u64(0);
    let measure =
        |x: &[f64]| [("value", -(x[0] - 0.9).hypot(x[1] - 0.9)), ("load", 2.0 * (x[0] + x[1]))];
    for _ in 0..400 {
        let x: [f64; 2] = random.random();
        optimizer.add(x, measure(&x)).unwrap();
    }
    optimizer.run(&Stop::after(412), |trial| Ok(measure(&trial.point().to_vec()?))).unwrap();
    assert!(optimizer.best().unwrap().value("value").unwrap() > -0.65_f64.hypot(0.65) - 1e-3);
}

#[test]
fn the_chance_of_success_is_calibrated() {
    for rate in [0.4, 0.7, 0.9] {
        let mut random = Random::seed_from_u64(1);
        let mut lab = Lab::new(study("auto", square()));
        for _ in 0..200 {
            let point = Point::from(random.random::<[f64; 2]>());
            lab.add(&point, if random.random_bool(rate) { bowl(&point) } else { f64::NAN });
        }
        let points = Vec::from_iter((0..50).map(|_| random.random::<[f64; 2]>()));
        let chances = lab.optimizer.success_chances(points).unwrap().unwrap();
        assert_abs_diff_eq!(chances.iter().sum::<f64>() / 50.0, rate, epsilon = 0.08);
    }
}

#[test]
fn a_plateau_is_predicted_as_measured_and_so_is_the_rest() {
    each(&all_but(&["safe", "explore"]), |strategy| {
        let error = |x: f64| if x <= 0.3 { 0.9 } else { 0.027 + 1e-6 * x };
        let lab =
            Lab::new(study(strategy, [real("x", 0.0, 1.0)])).fill(20, |point| error(sum(point)));
        let means = lab.optimizer.predict([[0.1], [0.7]]).unwrap().mean;
        assert_abs_diff_eq!(means[..], [error(0.1), error(0.7)], epsilon = 1e-6);
    });
}

fn a_front(weight: f64) -> Optimizer {
    let builder = Optimizer::builder(cube(1)).objective(Objective::minimize("cost").weight(weight));
    let mut optimizer = builder.objective(Objective::maximize("strength")).build().unwrap();
    for x in (0..=8).map(|step| f64::from(step) / 8.0) {
        optimizer.add([x], [("cost", 100.0 * x), ("strength", x)]).unwrap();
    }
    optimizer
}

#[test]
fn a_penalty_does_not_set_the_reference_point() {
    let mut optimizer = a_front(1.0);
    let before = optimizer.reference_point();
    optimizer.add([0.99], [("cost", 1e9), ("strength", 2.0)]).unwrap();
    assert_eq!(optimizer.reference_point(), before);
}

#[test]
fn one_choice_among_several_objectives_follows_their_weights() {
    for (weight, x) in [(1.0, 0.5), (3.0, 0.25), (0.0, 1.0)] {
        let optimizer = a_front(weight);
        assert_eq!(sum(optimizer.best().unwrap().point()), x);
        assert_eq!(sum(&optimizer.recommend().unwrap()), x);
    }
    let stop = |stop: Stop| a_front(1.0).should_stop(&stop);
    assert_refused(stop(Stop::after(99).or_target(1.0)), "or_targets");
    let both =
        |cost| stop(Stop::after(99).or_targets([("cost", cost), ("strength", 0.5)])).unwrap();
    assert_eq!((both(40.0), both(50.0)), (None, Some(StopReason::Target)));
}

#[test]
fn safe_keeps_its_limit_from_near_it_and_still_climbs() {
    for seed in 0..4 {
        let mut optimizer =
            under_a_limit_of_one().strategy(Safe::default()).seed(seed).build().unwrap();
        let measure = |x: &[f64]| [("value", x[0] + 0.5 * x[1]), ("load", x[0] + x[1])];
        optimizer.add([0.495, 0.495], measure(&[0.495, 0.495])).unwrap();
        optimizer.run(&Stop::after(80), |trial| Ok(measure(&trial.point().to_vec()?))).unwrap();
        assert_eq!(optimizer.feasible().count(), 80);
        assert!(optimizer.best().unwrap().value("value").unwrap() > 0.78);
    }
}

#[test]
fn safe_starts_as_carefully_from_many_results_as_from_one() {
    let mut optimizer = under_a_limit_of_one().strategy(Safe::default()).build().unwrap();
    for step in 0..12 {
        optimizer
            .add([0.3 + 1e-5 * f64::from(step), 0.3], [("value", 1.0), ("load", 0.2)])
            .unwrap();
    }
    let x = optimizer.ask().unwrap().point().to_vec().unwrap();
    assert!((x[0] - 0.3).hypot(x[1] - 0.3) < 1e-3, "{x:?}");
}

#[test]
fn an_ask_says_what_its_deadline_cut() {
    each(&all_but(&["safe"]), |strategy| {
        let mut lab = Lab::new(study(strategy, square())).fill(100, bowl);
        assert_eq!(lab.optimizer.ask_with(&Ask::count(4).within(Duration::ZERO)).unwrap().len(), 4);
        assert!(lab.optimizer.corners_cut().unwrap().contains("3 of the 4 points"));
        lab.optimizer.ask_with(&Ask::count(1).within(Duration::from_hours(1))).unwrap();
        assert_eq!(lab.optimizer.corners_cut(), None);
    });
}

#[test]
fn a_setting_within_the_rounding_of_real_work_can_be_best_but_is_not_recommended() {
    let parameters = [real("a", 0.0, 100.0), real("b", 0.0, 100.0), real("heat", 30.0, 110.0)];
    let total = json!({"weights": {"a": 1, "b": 1}, "min": 100, "max": 100});
    let study = with(study("auto", parameters), json!({"linear_constraints": [total]}));
    for (setting, counts) in [
        ([60.04, 40.03, 50.0], true),
        ([60.0, 40.0, 110.2], true),
        ([61.0, 41.0, 50.0], false),
        ([60.0, 40.0, 112.0], false),
    ] {
        let mut lab = Lab::new(study.clone());
        lab.add([10.0, 90.0, 40.0], 5.0);
        lab.add(setting, 1.0);
        assert_eq!(lab.best() == 1.0, counts, "{setting:?}");
        let (space, chosen) = (lab.optimizer.space(), lab.optimizer.recommend().unwrap());
        assert!(space.contains(&space.encode(chosen).unwrap()));
    }
}

#[test]
fn a_committee_goes_on_after_a_failure() {
    let builder =
        Optimizer::minimize(cube(2)).surrogate(Committee::of(4, GaussianProcess::default()));
    let mut optimizer = builder.acquisition(NoisyExpectedImprovement).build().unwrap();
    let measure =
        |point: &Point| if point.real("x0").unwrap() > 0.7 { f64::NAN } else { bowl(point) };
    optimizer.add([0.9, 0.9], f64::NAN).unwrap();
    optimizer.run(&Stop::after(20), |trial| Ok(measure(trial.point()))).unwrap();
    assert!(optimizer.best().unwrap().value("value").unwrap() < 0.05);
}

#[test]
fn a_frozen_hessian_gives_the_same_suggestions_in_any_units() {
    let suggestion = |unit: f64| {
        let kernel = Correlated::from_hessian((array![[8.0, 6.0], [6.0, 8.0]] * unit).view());
        let builder = Optimizer::minimize(cube(2)).kernel(kernel.unwrap().frozen());
        let mut optimizer = builder.build().unwrap();
        optimizer.run(&Stop::after(5), |trial| Ok(unit * bowl(trial.point()))).unwrap();
        optimizer.ask().unwrap().point().to_vec().unwrap()
    };
    assert_abs_diff_eq!(suggestion(1.0)[..], suggestion(1e6)[..], epsilon = 1e-3);
}

#[test]
fn a_refined_optimum_is_not_given_up_for_a_guess_in_another_basin() {
    let branin = |point: &Point| {
        let (x, y) = (point.real("a").unwrap(), point.real("b").unwrap());
        (y - 0.129 * x * x + 1.592 * x - 6.0).powi(2) + 9.602 * x.cos() + 10.0
    };
    for seed in 0..8 {
        let study = study("auto", [real("a", -5.0, 10.0), real("b", 0.0, 15.0)]);
        let lab = Lab::new(with(study, json!({"seed": seed}))).play(30, branin);
        let chosen = lab.optimizer.recommend().unwrap();
        assert!(branin(&chosen) < 0.41, "{} at {chosen}, with seed {seed}", branin(&chosen));
    }
}
