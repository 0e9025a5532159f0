use bayesopt::ndarray::Array2;
use bayesopt::rand::{RngExt, SeedableRng};
use bayesopt::strategy::Safe;
use bayesopt::{Ask, Constraint, Error, Optimizer, OptimizerBuilder, Pool, Random, Space};
use serde_json::{Value, json};

use crate::{assert_refused, beam, cube, drive, moved, resumed, study};

fn above_floor(space: Space) -> OptimizerBuilder {
    Optimizer::maximize(space)
        .constraint(Constraint::at_least("value", 0.3))
        .strategy(Safe::default())
}

/// A setting at which the beam that peaks at 0.6 gives 0.45.
fn start(knobs: usize) -> Vec<f64> {
    vec![0.6 - 0.3128 / (knobs as f64).sqrt(); knobs]
}

fn started(builder: OptimizerBuilder) -> Optimizer {
    let mut optimizer = builder.build().unwrap();
    optimizer.add(start(optimizer.space().dimension()), 0.45).unwrap();
    optimizer
}

#[test]
fn a_noisy_beam_is_tuned_without_an_unsafe_evaluation() {
    for (seed, (knobs, size)) in (0..).zip([(1, 1), (2, 1), (3, 4), (6, 3), (12, 1)]) {
        let mut random = Random::seed_from_u64(seed);
        let mut optimizer = started(above_floor(cube(knobs)).seed(seed).max_step(0.05));
        let mut points = drive(&mut optimizer, 96 / size, size, |x| {
            beam(x, 0.6) + random.random_range(-0.02..0.02)
        });
        points.insert(0, start(knobs));
        assert!(points.iter().all(|x| beam(x, 0.6) > 0.3), "{knobs} knobs");
        assert!(points.windows(2).all(|pair| moved(&pair[0], &pair[1]) <= 0.05));
        assert!(
            beam(&optimizer.recommend().unwrap().to_vec().unwrap(), 0.6) > 0.9,
            "{knobs} knobs"
        );
    }
}

#[test]
fn it_approaches_a_limit_that_opposes_the_objective_whatever_the_units() {
    for (knobs, unit, offset) in [(2, 1.0, 0.0), (2, 1e-9, 0.0), (5, 1.0, 1e6)] {
        let limits = json!([{"name": "heat", "min": offset - unit, "max": offset + unit}]);
        let builder = study(knobs, json!({"strategy": "safe", "constraints": limits})).unwrap();
        let heat = |x: &[f64]| x.iter().map(|x| (x - 0.3).powi(2)).sum::<f64>() / 0.16;
        let measure = |x: &[f64]| [("y", x[0] + x[1]), ("heat", offset + unit * heat(x))];
        let mut optimizer = builder.build().unwrap();
        optimizer.add(vec![0.3; knobs], measure(&vec![0.3; knobs])).unwrap();
        assert!(drive(&mut optimizer, 90, 1, measure).iter().all(|x| heat(x) <= 1.0));
        let best = optimizer.best().unwrap().values()["y"];
        assert!(best > 0.6 + 0.8 * 0.4 * 2f64.sqrt(), "{knobs} knobs: {best}");
    }
}

#[test]
fn it_expands_through_a_safe_valley_to_a_higher_peak() {
    let fields = json!({"strategy": "safe", "constraints": [{"name": "y", "min": 0}]});
    let height = |x: &[f64]| {
        1.0 + 0.4 * (12.0 * (x[0] - 0.2)).cos() + x[0] - 40.0 * (x[0] - 0.8).max(0.0).powi(2)
    };
    let mut optimizer = study(1, fields).unwrap().build().unwrap();
    optimizer.add([0.2], height(&[0.2])).unwrap();
    assert!(drive(&mut optimizer, 50, 1, height).iter().all(|x| height(x) > 0.0));
    assert!(optimizer.best().unwrap().real("x0").unwrap() > 0.65);
}

#[test]
fn it_says_why_it_cannot_move() {
    let mut optimizer = above_floor(cube(2)).build().unwrap();
    assert!(matches!(optimizer.ask(), Err(Error::Stuck(_))));
    optimizer.add([0.1, 0.1], 0.2).unwrap();
    assert_refused(optimizer.ask(), "meets every constraint");
    optimizer.add([0.5, 0.5], 0.3).unwrap();
    assert_refused(optimizer.ask(), "exactly at its limit");

    let mut noisy = started(above_floor(cube(2)).noise(0.1));
    assert_refused(noisy.ask(), "too near a limit");
    let mut elsewhere = started(above_floor(cube(2)).max_step(0.1));
    assert_refused(elsewhere.ask_with(&Ask::count(1).context([("x1", 0.9)])), "context");
    assert_refused(elsewhere.ask_with(&Ask::count(1).current([0.9, 0.9])), "current setting");
    let mut coarse =
        above_floor(Space::builder().integer("n", 0..=3).build().unwrap()).build().unwrap();
    coarse.add([1.0], 0.45).unwrap();
    assert_refused(coarse.ask(), "known to be safe");
    assert_eq!(coarse.trials().len(), 1);
}

#[test]
fn pending_trials_do_not_widen_the_safe_set() {
    let mut optimizer = started(above_floor(cube(2)));
    for _ in 0..6 {
        for trial in optimizer.ask_batch(5).unwrap() {
            assert!(moved(&trial.point().to_vec().unwrap(), &start(2)) < 0.03);
        }
    }
}

#[test]
fn a_failure_counts_as_unsafe() {
    let mut optimizer = started(above_floor(cube(1)));
    let points =
        drive(&mut optimizer, 40, 1, |x| if x[0] > 0.45 { f64::NAN } else { beam(x, 0.6) });
    let first = points.iter().position(|x| x[0] > 0.45).unwrap();
    assert!(points[first + 1..].iter().all(|x| x[0] < points[first][0]));
    assert!(points.iter().filter(|x| x[0] > 0.45).count() <= 2, "{points:?}");
}

#[test]
fn a_mistyped_result_leaves_no_trace_once_retracted() {
    let ask_after = |mistyped: f64| {
        let mut optimizer = started(above_floor(cube(2)));
        let id = optimizer.add([0.9, 0.1], mistyped).unwrap();
        optimizer.ask().and_then(|trial| optimizer.cancel(trial.id())).unwrap();
        optimizer.retract(id).unwrap();
        optimizer.ask().unwrap().point().to_vec().unwrap()
    };
    assert_eq!(ask_after(0.9), ask_after(0.1));
    assert!(moved(&ask_after(0.9), &start(2)) < 0.03);
}

#[test]
fn it_composes_with_other_parts_and_resumes_exactly() {
    let two = json!([{"name": "y", "goal": "maximize", "reference": 0.3}, {"name": "z", "goal": "minimize", "reference": 1}]);
    let coupled = json!({"kind": "correlated", "covariance": [[0.1, 0.02], [0.02, 0.1]]});
    let sum = json!([{"weights": {"x0": 1, "x1": -1}, "min": 0, "max": 0}]);
    let parts = [
        ("acquisition", json!("ucb")),
        ("proximal", json!(0.1)),
        ("kernel", coupled),
        ("objectives", two),
        ("linear_constraints", sum),
    ];
    for (part, choice) in parts {
        let builder = study(
            2,
            json!({"strategy": "safe", "constraints": [{"name": "y", "min": 0.3}], part: choice}),
        )
        .unwrap();
        let mut optimizer = builder.clone().build().unwrap();
        let count = optimizer.setup().objectives().len();
        let measure = |x: &[f64]| {
            bayesopt::Measurement::from_iter(
                [("y", beam(x, 0.6)), ("z", x[0])].into_iter().take(count),
            )
        };
        optimizer.add(start(2), measure(&start(2))).unwrap();
        assert!(drive(&mut optimizer, 15, 2, measure).iter().all(|x| beam(x, 0.6) > 0.3), "{part}");
        assert!(optimizer.pareto()[0].values()["y"] > 0.8, "{part}");
        assert_eq!(
            resumed(&builder, &optimizer).ask_batch(2).unwrap(),
            optimizer.ask_batch(2).unwrap()
        );
    }
}

#[test]
fn it_keeps_to_the_rows_of_a_pool() {
    let pool =
        Pool::from_array(Array2::from_shape_fn((201, 1), |(row, _)| row as f64 / 200.0)).unwrap();
    let mut optimizer = started(above_floor(Space::from_pool(pool).unwrap()));
    assert!(drive(&mut optimizer, 25, 1, |x| beam(x, 0.6)).iter().all(|x| beam(x, 0.6) > 0.3));
    assert!(optimizer.best().unwrap().values()["value"] > 0.95);
}

#[test]
fn stated_roughness_shortens_the_steps() {
    let farthest = |safe: Safe| {
        let mut optimizer = started(above_floor(cube(1)).strategy(safe));
        drive(&mut optimizer, 20, 1, |_| 0.45)
            .iter()
            .map(|x| moved(x, &start(1)))
            .fold(0.0, f64::max)
    };
    let usual = farthest(Safe::default());
    assert!(farthest(Safe::default().length(0.05)) < 0.5 * usual);
    assert!(farthest(Safe::default().variation("value", 3.0)) < 0.5 * usual);
}

#[test]
fn what_cannot_work_is_refused() {
    let build = |strategy: Value| {
        study(1, json!({"strategy": strategy, "constraints": [{"name": "y", "min": 0}]}))
            .unwrap()
            .build()
    };
    assert_refused(build(json!({"kind": "safe", "beta": 0})), "beta");
    assert_refused(build(json!({"kind": "safe", "length": -1})), "length");
    assert_refused(build(json!({"kind": "safe", "variation": {"heat": 1}})), "heat");
    assert_refused(study(1, json!({"strategy": "safe"})).unwrap().build(), "needs a constraint");
    assert_refused(above_floor(cube(1)).initial_size(3).build(), "no initial design");
}
