//! Bounds, lattices and fixed parameters.

use bayesopt::{Error, Point, Space, limits};
use serde_json::json;

use crate::lab::*;

#[test]
fn an_optimum_on_a_bound_brings_no_repeats() {
    each(STRATEGIES, |strategy| {
        let lab = Lab::new(study(strategy, [real("x", 0.2, 0.5)]));
        let lab = lab.play(30, |point| -point.real("x").unwrap());
        let trials = lab.optimizer.trials();
        assert_eq!(distinct(trials), 30);
        assert!(trials.iter().all(|trial| (0.2..=0.5).contains(&trial.real("x").unwrap())));
    });
}

#[test]
fn a_small_lattice_is_tried_once_and_then_exhausted() {
    each(STRATEGIES, |strategy| {
        let mut lab = Lab::new(study(strategy, [integer("n", 0, 25)])).play(50, bowl);
        assert_eq!((lab.optimizer.trials().len(), distinct(lab.optimizer.trials())), (26, 26));
        assert!(matches!(lab.optimizer.ask(), Err(Error::Exhausted)));
    });
}

#[test]
fn a_range_of_few_floats_is_tried_once_and_then_exhausted() {
    each(STRATEGIES, |strategy| {
        let lab = Lab::new(study(strategy, [real("x", 1e16, 1e16 + 20.0)]));
        let lab = lab.play(30, |point| point.real("x").unwrap() - 1e16);
        assert_eq!((lab.optimizer.trials().len(), distinct(lab.optimizer.trials())), (11, 11));
    });
}

#[test]
fn a_log_range_is_never_left() {
    let rate = json!({"name": "rate", "type": "real", "low": 1e-5, "high": 1, "log": true});
    each(STRATEGIES, |strategy| {
        for sign in [1.0, -1.0] {
            let lab = Lab::new(study(strategy, [rate.clone()]));
            let lab = lab.play(12, |point| sign * point.real("rate").unwrap().ln());
            let mut points: Vec<_> = lab.optimizer.trials().iter().map(|t| t.point()).collect();
            let recommended = lab.optimizer.recommend().unwrap();
            points.push(&recommended);
            assert!(points.iter().all(|point| (1e-5..=1.0).contains(&point.real("rate").unwrap())));
        }
    });
}

#[test]
fn equal_bounds_fix_a_parameter() {
    each(STRATEGIES, |strategy| {
        let fixed = [real("fixed", 0.7, 0.7), integer("n", 3, 3)];
        let lab = Lab::new(study(strategy, [&fixed[..], &[real("x", 0.0, 1.0)]].concat()));
        let lab = lab.play(14, bowl);
        assert_eq!(distinct(lab.optimizer.trials()), 14);
        for trial in lab.optimizer.trials() {
            assert_eq!((trial.real("fixed").unwrap(), trial.integer("n").unwrap()), (0.7, 3));
        }
        assert_eq!(Lab::new(study(strategy, fixed)).play(5, bowl).optimizer.trials().len(), 1);
    });
}

#[test]
#[allow(clippy::reversed_empty_ranges)]
fn a_bad_parameter_is_refused_by_name() {
    let good = || Space::builder().real("good", 0.0..=1.0);
    for builder in [
        good().real("bad", 1.0..=0.0),
        good().integer("bad", 1..=0),
        good().integer("bad", i64::MIN..=i64::MAX),
        good().real("bad", f64::NAN..=1.0),
        good().real("bad", 0.0..=f64::INFINITY),
        good().real("bad", f64::MIN..=f64::MAX),
        good().log("bad", 0.0..=1.0),
        good().stepped("bad", 0.0..=1.0, 0.0),
        good().stepped("bad", 0.0..=1.0, f64::NAN),
        good().real("bad", 0.0..=1.0).integer("bad", 0..=1),
        good().categorical("bad", [""; 0]),
        good().categorical("bad", ["same", "same"]),
        good().ordinal("bad", [1.0, f64::NAN]),
        good().ordinal("bad", [0.0, -0.0]),
    ] {
        assert_refused(builder.build(), "`bad`");
    }
    assert_refused(Space::builder().build(), "not 0");
    assert_refused(Space::from_bounds(vec![0.0..=1.0; limits::PARAMETERS + 1]), "not 1001");
}

#[test]
fn results_outside_the_bounds_are_learnt_but_never_offered() {
    each(STRATEGIES, |strategy| {
        let slope = |point: &Point| -point.real("x").unwrap();
        let old = Lab::new(study(strategy, [real("x", 0.0, 2.0)])).fill(12, slope);
        let mut lab = old.changed(study(strategy, [real("x", 0.0, 1.0)])).unwrap();
        lab.add([3.0], -3.0);
        assert!((lab.optimizer.predict([[1.8]]).unwrap().mean[0] + 1.8).abs() < 0.05);

        let optimizer = lab.play(18, slope).optimizer;
        let recommended = optimizer.recommend().unwrap();
        let chosen = [optimizer.best().unwrap(), optimizer.recommend_tried().unwrap()];
        let points = optimizer.trials()[13..].iter().chain(chosen).map(|trial| trial.point());
        for point in points.chain([&recommended]) {
            assert!((0.0..=1.0).contains(&point.real("x").unwrap()), "{point}");
        }
    });
}

#[test]
fn a_vast_lattice_is_searched_without_being_built() {
    each(STRATEGIES, |strategy| {
        let levels: Vec<f64> = (0..20).map(|level| f64::from(level) / 16.0).collect();
        let ordinal =
            |axis| json!({"name": format!("x{axis}"), "type": "ordinal", "values": levels});
        let lab = Lab::new(study(strategy, (0..10).map(ordinal))).fill(24, bowl).play(27, bowl);
        assert_eq!(distinct(lab.optimizer.trials()), 27);
        for trial in lab.optimizer.trials() {
            assert!(trial.point().to_vec().unwrap().iter().all(|value| levels.contains(value)));
        }
    });
}

#[test]
fn a_mixed_space_is_optimised_in_its_own_types() {
    let parameters = [
        json!({"name": "dose", "type": "real", "low": 0, "high": 0.9, "step": 0.1}),
        json!({"name": "solvent", "type": "categorical", "values": ["oil", "water", "ethanol"]}),
        integer("n", -4, 4),
        real("x", -1.0, 1.0),
    ];
    let cost = |point: &Point| bowl(point) + f64::from(point.text("solvent").unwrap() != "water");
    each(&["auto", "standard"], |strategy| {
        let lab = Lab::new(study(strategy, parameters.clone())).play(45, cost);
        let best = lab.optimizer.best().unwrap();
        assert_eq!((best.text("solvent").unwrap(), best.integer("n").unwrap()), ("water", 0));
        assert!(lab.best() < 0.32, "{}", best.point());
        let is_tidy = |dose: f64| dose.to_string().len() <= 3;
        assert!(lab.optimizer.trials().iter().all(|trial| is_tidy(trial.real("dose").unwrap())));
    });
}

#[test]
fn no_kind_of_parameter_is_left_where_it_started() {
    let solvent = json!({"name": "solvent", "type": "categorical", "values": ["oil", "water"]});
    let cost = |point: &Point| bowl(point) + f64::from(point.text("solvent").unwrap() != "water");
    each(&all_but(&["explore", "safe"]), |strategy| {
        let parameters = [solvent.clone(), integer("n", -4, 4), real("x", -1.0, 1.0)];
        let mut lab =
            Lab::new(with(study(strategy, parameters), json!({"initial_design": {"size": 2}})));
        for (n, x) in [(3, 0.9), (4, 0.8), (3, 0.7)] {
            let point = Point::from([("solvent", "oil")]).with("n", n).with("x", x);
            lab.add(&point, cost(&point));
        }
        let best = lab.play(40, cost).best();
        assert!(best < 0.3, "{best}");
    });
}

#[test]
fn plain_numbers_keep_their_values_beside_named_ones() {
    let point = bayesopt::Point::from([0.1, 2.5]).with("z", 9.0);
    assert_eq!(json!(point), json!({"x0": 0.1, "x1": 2.5, "z": 9.0}));
    assert_eq!(json!(bayesopt::Point::from([0.5])), json!({"x0": 0.5}));
}
