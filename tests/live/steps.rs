use bayesopt::{Ask, Error, Optimizer, Reach, Space};
use serde_json::json;

use crate::{assert_refused, beam, cube, drive, moved, resumed, study};

fn next(optimizer: &mut Optimizer) -> Vec<f64> {
    optimizer.ask().unwrap().point().to_vec().unwrap()
}

#[test]
fn every_strategy_keeps_the_limit_from_the_first_suggestion_and_within_batches() {
    for strategy in ["auto", "standard", "knowledge_gradient", "dsa", "line", "explore"] {
        for size in [1, 3] {
            let mut optimizer =
                study(3, json!({"max_step": 0.1, "strategy": strategy})).unwrap().build().unwrap();
            optimizer.add([0.2; 3], beam(&[0.2; 3], 0.6)).unwrap();
            let mut points = drive(&mut optimizer, 36 / size, size, |x| beam(x, 0.6));
            points.insert(0, vec![0.2; 3]);
            assert!(points.windows(2).all(|pair| moved(&pair[0], &pair[1]) <= 0.1), "{strategy}");
            let best = optimizer.best().unwrap().values()["y"];
            assert!(best > 0.9 || strategy == "explore", "{strategy} in batches of {size}: {best}");
        }
    }
}

#[test]
fn limits_in_the_users_units_hold_on_every_kind_of_axis() {
    let space = Space::builder()
        .real("current", -50.0..=50.0)
        .log("rate", 1e-3..=10.0)
        .integer("turns", 0..=20)
        .stepped("gap", 0.0..=3.0, 0.1)
        .ordinal("size", [16, 8, 4, 2, 1]);
    let limits = [("current", 2.0), ("rate", 0.5), ("turns", 1.0), ("gap", 0.1), ("size", 8.0)];
    let mut optimizer =
        Optimizer::maximize(space.build().unwrap()).max_step(limits).build().unwrap();
    let points = drive(&mut optimizer, 12, 2, |x| x.iter().sum::<f64>());
    for (axis, (name, limit)) in limits.into_iter().enumerate() {
        let longest =
            points.windows(2).map(|pair| (pair[0][axis] - pair[1][axis]).abs()).fold(0.0, f64::max);
        assert!(longest > 0.0 && longest <= limit + 1e-12, "{name} moved by {longest}");
    }
}

#[test]
fn a_move_starts_from_the_point_last_asked_for_or_told_even_after_a_resume() {
    let builder = Optimizer::maximize(cube(2)).max_step(0.01);
    let mut optimizer = builder.clone().build().unwrap();
    let starts_near = |optimizer: &Optimizer, x: &[f64]| {
        let next_point = next(&mut optimizer.clone());
        assert_eq!(next(&mut resumed(&builder, optimizer)), next_point);
        assert!(moved(&next_point, x) <= 0.01, "{next_point:?} is far from {x:?}");
    };
    let first = optimizer.ask_with(&Ask::count(1).current([0.1, 0.9])).unwrap().remove(0);
    assert!(moved(&first.point().to_vec().unwrap(), &[0.1, 0.9]) <= 0.01);
    optimizer.add([0.5, 0.5], 1.0).unwrap();
    starts_near(&optimizer, &[0.5, 0.5]);
    let result = bayesopt::Measurement::from(2.0).at([0.2, 0.8]);
    optimizer.tell(first.id(), result.clone()).unwrap();
    starts_near(&optimizer, &[0.2, 0.8]);
    let second = optimizer.ask_with(&Ask::count(1).current([("x0", 0.7)])).unwrap().remove(0);
    let at_second = second.point().to_vec().unwrap();
    assert!(moved(&at_second, &[0.7, 0.8]) <= 0.01);
    optimizer.tell(first.id(), result).unwrap();
    starts_near(&optimizer, &at_second);

    // Nobody knows whether a cancelled move was made.
    optimizer.fail(second.id(), "tripped").unwrap();
    let third = optimizer.ask().unwrap();
    optimizer.cancel(third.id()).unwrap();
    starts_near(&optimizer, &at_second);
    starts_near(&optimizer, &third.point().to_vec().unwrap());
}

#[test]
fn no_step_is_taken_that_would_break_the_limit() {
    let mut optimizer = Optimizer::maximize(cube(1)).max_step(0.1).build().unwrap();
    optimizer.add([1.5], 1.0).unwrap();
    assert_refused(optimizer.ask(), "outside its bounds");
    assert_refused(optimizer.ask_with(&Ask::count(1).current([("y", 0.5)])), "`y`");

    let space = Space::builder().integer("n", 0..=10).build().unwrap();
    let mut hemmed_in = Optimizer::maximize(space).max_step(0.1).build().unwrap();
    for n in [4.0, 6.0, 5.0] {
        hemmed_in.add([n], n).unwrap();
    }
    assert!(matches!(hemmed_in.ask(), Err(Error::Stuck(_))));
    for n in [0.0, 1.0, 2.0, 3.0, 7.0, 8.0, 9.0, 10.0] {
        hemmed_in.add([n], n).unwrap();
    }
    assert!(matches!(hemmed_in.ask(), Err(Error::Exhausted)));
}

#[test]
fn a_limit_that_would_freeze_a_knob_or_means_nothing_is_refused() {
    let space = Space::builder()
        .real("x", 0.0..=1.0)
        .integer("n", 0..=5)
        .ordinal("size", [1, 2, 10])
        .categorical("mode", ["a", "b"]);
    let build =
        |limit: Reach| Optimizer::maximize(space.clone().build().unwrap()).max_step(limit).build();
    assert_refused(build(0.1.into()), "`n`");
    assert_refused(build([("size", 5.0)].into()), "freeze");
    assert_refused(build([("x", 1e-12)].into()), "freeze");
    assert_refused(build([("x", 0.0)].into()), "above 0");
    assert_refused(build([("mode", 1.0)].into()), "`mode`");
    assert_refused(build([("z", 1.0)].into()), "no such parameter");
    for fraction in [0.0, -0.1, 2.0, f64::NAN] {
        assert_refused(build(fraction.into()), "fraction");
    }
    build(0.5.into()).unwrap();
}

#[test]
fn proximal_weighting_prefers_near_points_whatever_the_acquisition_and_offset() {
    for acquisition in ["ei", "pi", "ucb", "thompson", "mes", "pes", "variance"] {
        let suggest = |offset: f64, proximal: serde_json::Value| {
            let fields =
                json!({"acquisition": acquisition, "proximal": proximal, "strategy": "standard"});
            let mut optimizer = study(1, fields).unwrap().build().unwrap();
            for (x, y) in [(0.85, 1.0), (0.6, 0.7), (0.45, 0.2), (0.3, 0.4), (0.1, 0.6)] {
                optimizer.add([x], y + offset).unwrap();
            }
            next(&mut optimizer)[0]
        };
        let near = suggest(-100.0, json!(0.01));
        assert!(
            (near - 0.1).abs() < 0.12 && suggest(-100.0, json!(null)) > 0.5,
            "{acquisition}: {near}"
        );
        assert!((near - suggest(100.0, json!({"x0": 0.01}))).abs() < 1e-3, "{acquisition}");
    }
}
