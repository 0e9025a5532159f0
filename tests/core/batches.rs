//! Many trials at once, threads, deadlines and long runs.

use std::time::Duration;

use bayesopt::{Ask, Trial, limits};
use serde_json::json;

use crate::lab::*;

fn least_distance(trials: &[Trial]) -> f64 {
    let points: Vec<_> = trials.iter().map(|trial| trial.point().to_vec().unwrap()).collect();
    let pairs = (0..points.len()).flat_map(|i| (0..i).map(move |j| (i, j)));
    pairs
        .map(|(i, j)| (points[i][0] - points[j][0]).hypot(points[i][1] - points[j][1]))
        .fold(f64::INFINITY, f64::min)
}

#[test]
fn a_batch_on_a_lattice_is_distinct_and_untried() {
    each(STRATEGIES, |strategy| {
        let parameters = ["a", "b", "c"].map(|name| integer(name, 0, 3));
        let mut lab = Lab::new(study(strategy, parameters)).fill(12, bowl);
        assert_eq!(lab.optimizer.ask_batch(10).unwrap().len(), 10);
        assert_eq!(distinct(lab.optimizer.trials()), 22);
    });
}

#[test]
fn a_large_plate_covers_the_front() {
    let goals = ["near", "far"].map(|name| json!({"name": name, "goal": "minimize"}));
    let mut lab = Lab::new(with(study("auto", square()), json!({"objectives": goals})));
    for trial in lab.optimizer.ask_batch(30).unwrap() {
        let x = trial.point().to_vec().unwrap();
        let square = |from: f64| (x[0] - from).powi(2) + (x[1] - 0.5).powi(2);
        lab.optimizer.tell(trial.id(), [("near", square(0.1)), ("far", square(0.9))]).unwrap();
    }
    let plate = lab.optimizer.ask_batch(100).unwrap();
    assert_eq!(distinct(&plate), 100);
    let points = Vec::from_iter(plate.iter().map(|trial| trial.point().to_vec().unwrap()));
    for place in (2..=8).map(|tenths| f64::from(tenths) / 10.0) {
        assert!(points.iter().any(|x| (x[0] - place).hypot(x[1] - 0.5) < 0.04), "none at {place}");
    }
}

#[test]
fn a_plate_of_stepped_mixtures_keeps_the_total_and_finds_the_best() {
    let names = Vec::from_iter((0..10).map(|at| format!("x{at}")));
    let shares = names.iter().map(|name| with(real(name, 0.0, 1.0), json!({"step": 0.01})));
    let weights = serde_json::Map::from_iter(names.iter().map(|name| (name.clone(), json!(1))));
    let total = json!({"linear_constraints": [{"weights": weights, "min": 1, "max": 1}]});
    let miss = |point: &bayesopt::Point| -> f64 {
        let x = point.to_vec().unwrap();
        assert!((x.iter().sum::<f64>() - 1.0).abs() < 1e-9, "{x:?}");
        x.iter().zip([0.05, 0.15].repeat(5)).map(|(x, best)| (x - best).powi(2)).sum()
    };
    let mut lab = Lab::new(with(study("auto", shares), total)).fill(48, miss);
    let plate = lab.optimizer.ask_batch(48).unwrap();
    assert_eq!(distinct(lab.optimizer.trials()), 96);
    assert!(plate.iter().map(|trial| miss(trial.point())).fold(1.0, f64::min) < 2e-3);
}

#[test]
fn a_large_first_batch_is_well_spread() {
    each(&all_but(&["safe"]), |strategy| {
        let trials = Lab::new(study(strategy, square())).optimizer.ask_batch(50).unwrap();
        let mut cells = [0; 16];
        for trial in &trials {
            let cell = |name| (3.999 * trial.real(name).unwrap()) as usize;
            cells[4 * cell("a") + cell("b")] += 1;
        }
        assert_eq!(distinct(&trials), 50);
        assert!(cells.iter().all(|count| (2..=5).contains(count)), "{cells:?}");
    });
}

#[test]
fn a_latin_hypercube_has_one_point_in_each_slice() {
    let design = json!({"initial_design": {"kind": "latin_hypercube", "size": 8}});
    let lab = Lab::new(with(study("auto", square()), design)).play(8, bowl);
    for name in ["a", "b"] {
        let slice = |trial: &Trial| (8.0 * trial.real(name).unwrap()) as u8;
        let mut slices: Vec<_> = lab.optimizer.trials().iter().map(slice).collect();
        slices.sort_unstable();
        assert_eq!(slices, [0, 1, 2, 3, 4, 5, 6, 7]);
    }
}

#[test]
fn asks_with_no_tell_differ_and_are_answered_in_any_order() {
    let asks_differ = |study| {
        let mut lab = Lab::new(study).fill(20, bowl);
        let trials: Vec<_> = (0..8).map(|_| lab.optimizer.ask().unwrap()).collect();
        assert!(least_distance(&trials) > 2e-3, "{}", least_distance(&trials));
        for index in [5, 0, 7, 2, 1, 6, 4, 3] {
            lab.tell(&trials[index], bowl(trials[index].point()));
        }
        assert_eq!(lab.optimizer.feasible().count(), 28);
    };
    each(&all_but(&["safe"]), |strategy| asks_differ(study(strategy, square())));
    each(ACQUISITIONS, |acquisition| {
        asks_differ(with(study("auto", square()), json!({"acquisition": acquisition})));
    });
}

#[test]
fn the_number_of_threads_changes_nothing() {
    each(STRATEGIES, |strategy| {
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| {
                let parameters = square().into_iter().chain([integer("n", 0, 9)]);
                let mut lab = Lab::new(study(strategy, parameters)).fill(30, bowl).play(33, bowl);
                lab.optimizer.ask_batch(3).unwrap();
                lab.optimizer.state()
            })
        };
        assert_eq!(on(1), on(8));
    });
}

#[test]
fn an_ask_with_no_time_still_gives_valid_points() {
    each(STRATEGIES, |strategy| {
        let mut lab = Lab::new(study(strategy, square())).fill(20, bowl);
        let trials = lab.optimizer.ask_with(&Ask::count(4).within(Duration::ZERO)).unwrap();
        // Where points cannot be spread without a model, the batch is cut short instead.
        assert_eq!(distinct(lab.optimizer.trials()), if strategy == "safe" { 21 } else { 24 });
        let space = lab.optimizer.space();
        assert!(trials.iter().all(|trial| space.contains(&space.encode(trial.point()).unwrap())));
    });
}

#[test]
fn a_context_is_held_exactly() {
    each(STRATEGIES, |strategy| {
        let mut lab = Lab::new(study(strategy, square())).fill(20, bowl);
        let trials = lab.optimizer.ask_with(&Ask::count(2).context([("b", 0.7)])).unwrap();
        assert_eq!(trials.iter().map(|t| t.real("b").unwrap()).collect::<Vec<_>>(), [0.7; 2]);
        assert_eq!(lab.optimizer.recommend_in([("b", 0.7)]).unwrap().real("b").unwrap(), 0.7);
        assert_refused(lab.optimizer.ask_with(&Ask::count(1).context([("b", 1.5)])), "`b`");
        assert_refused(lab.optimizer.ask_with(&Ask::count(1).context([("c", 0.5)])), "`c`");
    });
}

#[test]
fn too_large_a_batch_is_refused() {
    let mut optimizer = Lab::new(study("auto", square())).optimizer;
    assert_refused(optimizer.ask_batch(limits::BATCH + 1), "at most");
    assert_refused(optimizer.ask_batch(usize::MAX), "at most");
}

/// Between asks an optimizer holds nothing but its state, so the state's size is its memory.
fn assert_memory_is_bounded(strategy: &str, early: usize, late: usize) {
    let size = |lab: &Lab| json!(lab.optimizer.state())["memory"].to_string().len();
    let ripples = |point: &bayesopt::Point| bowl(point) + 0.1 * (40.0 * bowl(point)).sin();
    let lab = Lab::new(study(strategy, square())).play(early, ripples);
    let before = size(&lab);
    let lab = lab.play(late, ripples);
    assert_eq!(distinct(lab.optimizer.trials()), late);
    assert!(size(&lab) < 2 * before + 500, "from {before} bytes to {}", size(&lab));
}

#[test]
fn memory_does_not_grow_with_the_steps() {
    each(STRATEGIES, |strategy| assert_memory_is_bounded(strategy, 20, 70));
}

#[test]
#[ignore = "takes minutes"]
fn memory_does_not_grow_in_thousands_of_steps() {
    assert_memory_is_bounded("auto", 500, 5_000);
}
