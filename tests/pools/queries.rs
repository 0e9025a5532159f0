//! Which rows are offered, and how trials follow a pool that changes.

use std::collections::BTreeSet;
use std::time::Duration;

use bayesopt::acquisition::{ExpectedImprovement, Thompson, UpperConfidenceBound};
use bayesopt::kernel::Stationary;
use bayesopt::ndarray::{Array2, array};
use bayesopt::strategy::Explore;
use bayesopt::surrogate::GaussianProcess;
use bayesopt::{Ask, Error, LinearConstraint, Optimizer, Point, Pool, Space};

use crate::{assert_names, line, maximize, rows, told};

fn peak(x: f64) -> f64 {
    -(x - 0.63).powi(2)
}

#[test]
fn modals_tutorial_reaches_a_high_peak_in_five_queries() {
    let f = |x: f64| x.sin() / 2.0 - (10.0 - x).powi(2) / 50.0 + 2.0;
    for seed in 0..8 {
        let builder = maximize(line(1_000, 20.0)).kernel(Stationary::matern32()).seed(seed);
        let mut optimizer = builder.acquisition(ExpectedImprovement::default()).build().unwrap();
        optimizer.add_row(150, f(20.0 * 150.0 / 999.0)).unwrap();
        for _ in 0..5 {
            let trial = optimizer.ask().unwrap();
            optimizer.tell(trial.id(), f(trial.real("x0").unwrap())).unwrap();
        }
        // The high peaks are 2.41 and 2.18. It starts on the side of one of 1.19.
        assert!(optimizer.best().unwrap().value("value").unwrap() > 2.0);
    }
}

#[test]
fn every_row_is_offered_once_just_as_written_and_then_the_pool_is_exhausted() {
    let pool = line(23, 0.7);
    let (mut optimizer, mut seen) = (maximize(pool.clone()).build().unwrap(), Vec::new());
    for expected in [5, 5, 5, 5, 3, 0] {
        let trials = optimizer.ask_batch(5).unwrap();
        assert_eq!(trials.len(), expected);
        // The first of each batch stays pending.
        for trial in trials.iter().skip(1) {
            assert_eq!(*trial.point(), pool.point(trial.row().unwrap()).unwrap());
            optimizer.tell(trial.id(), peak(trial.real("x0").unwrap())).unwrap();
        }
        seen.extend(rows(&trials));
    }
    seen.sort_unstable();
    assert_eq!(seen, (0..23).collect::<Vec<_>>());
    assert!(matches!(optimizer.ask(), Err(Error::Exhausted)));
    let lost = optimizer.pending().next().unwrap().clone();
    optimizer.cancel(lost.id()).unwrap();
    assert_eq!(optimizer.ask().unwrap().row(), lost.row());
}

#[test]
fn copies_of_the_best_row_are_one_design() {
    let x = [0.0, 0.63, 0.63, 0.2, 0.63, 0.4, 0.63, 0.63, 0.8, 1.0, 0.1, 0.3, 0.5, 0.9];
    let pool = Pool::from_array(Array2::from_shape_fn((x.len(), 1), |(row, _)| x[row])).unwrap();
    let mut optimizer = told(maximize(pool), &[0, 5, 8, 9], peak);
    let trials = optimizer.ask_batch(5).unwrap();
    assert!(trials.iter().all(|trial| trial.real("x0").unwrap() == x[trial.row().unwrap()]));
    let designs: BTreeSet<u64> = rows(&trials).into_iter().map(|row| x[row].to_bits()).collect();
    assert!(designs.len() == 5 && designs.contains(&0.63_f64.to_bits()));
    let copy = optimizer.add_row(7, 0.0).unwrap();
    assert_eq!(optimizer.trial(copy).unwrap().row(), Some(7));
}

#[test]
fn replicates_let_rows_repeat() {
    let mut optimizer = told(maximize(line(3, 1.0)).replicates(true), &[0, 1, 2], peak);
    assert_eq!(optimizer.ask_batch(5).unwrap().len(), 5);
}

#[test]
fn the_first_pick_has_the_best_score_of_a_pool_too_large_to_search_whole() {
    let start = [0, 4_000, 9_000, 15_000, 19_999];
    let builder = maximize(line(20_000, 1.0)).acquisition(UpperConfidenceBound::new(1.0));
    let mut optimizer = told(builder, &start, peak);
    let scores = optimizer.row_scores().unwrap();
    approx::assert_relative_eq!(
        optimizer.scores([[1.0]]).unwrap()[0],
        scores[19_999],
        epsilon = 1e-9
    );
    let best = (0..20_000).max_by(|&a, &b| scores[a].total_cmp(&scores[b]));
    assert_eq!(optimizer.ask_batch(3).unwrap()[0].row(), best);
}

#[test]
fn threads_and_resuming_change_nothing_and_a_deadline_still_gives_rows() {
    for builder in [
        maximize(line(9_000, 1.0)),
        maximize(line(300, 1.0)).acquisition(Thompson),
        maximize(line(300, 1.0)).strategy(Explore::default()),
    ] {
        let mut optimizer = told(builder.clone(), &[0, 100, 200, 299], peak);
        optimizer.ask().unwrap();
        let saved = serde_json::to_string(&optimizer.state()).unwrap();
        let mut resumed =
            builder.initial_size(2).resume(serde_json::from_str(&saved).unwrap()).unwrap();
        let threads = rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
        assert_eq!(
            threads.install(|| resumed.ask_batch(3).unwrap()),
            optimizer.ask_batch(3).unwrap()
        );
        let hurried = optimizer.ask_with(&Ask::count(4).within(Duration::ZERO)).unwrap();
        assert_eq!(rows(&hurried).into_iter().collect::<BTreeSet<_>>().len(), 4);
    }
}

fn reaction(heat: f64, solvent: &str) -> Point {
    Point::from([("heat", heat)]).with("solvent", solvent)
}

fn reactions(heats: &[f64], solvents: &[&str]) -> Pool {
    let at = |&heat: &f64| solvents.iter().map(move |solvent| reaction(heat, solvent));
    Pool::from_points(heats.iter().flat_map(at)).unwrap()
}

#[test]
fn results_from_outside_the_pool_count_but_are_never_offered() {
    let builder = maximize(reactions(&[20.0, 40.0], &["water", "oil"])).initial_size(2);
    let mut optimizer = builder.clone().build().unwrap();
    optimizer.add(reaction(40.0, "oil"), 1.0).unwrap();
    optimizer.add(reaction(95.0, "ether"), 7.0).unwrap();
    assert_eq!(
        optimizer.trials().iter().map(|trial| trial.row()).collect::<Vec<_>>(),
        [Some(3), None]
    );
    assert_eq!(*optimizer.best().unwrap().point(), reaction(95.0, "ether"));
    let mut offered = rows(&builder.resume(optimizer.state()).unwrap().ask_batch(9).unwrap());
    offered.sort_unstable();
    assert_eq!(offered, [0, 1, 2]);
}

#[test]
fn the_pool_may_differ_from_one_query_to_the_next() {
    let mut optimizer = maximize(reactions(&[20.0, 40.0], &["water", "oil"])).build().unwrap();
    optimizer.add_row(0, 1.0).unwrap();
    optimizer.add_row(1, 2.0).unwrap();
    optimizer.ask_row(3).unwrap();
    assert_names(optimizer.ask_row(3), &["row 3", "pending"]);
    optimizer.set_pool(reactions(&[60.0, 40.0, 20.0], &["oil"])).unwrap();
    let now: Vec<_> = optimizer.trials().iter().map(|trial| trial.row()).collect();
    assert_eq!(now, [None, Some(2), Some(1)]);
    assert_eq!(rows(&optimizer.ask_batch(3).unwrap()), [0]);
    assert_names(optimizer.set_pool(line(4, 1.0)), &["heat", "no such column"]);
}

#[test]
fn a_saved_study_accepts_added_rows_and_notices_any_other_change() {
    let of = |heats: &[f64]| maximize(reactions(heats, &["water"]));
    let mut optimizer = of(&[1.0, 2.0, 3.0]).build().unwrap();
    optimizer.add_row(0, 1.0).unwrap();
    let state = || optimizer.state();
    assert_eq!(of(&[1.0, 2.0, 3.0, 4.0]).resume(state()).unwrap().ask_batch(9).unwrap().len(), 3);
    assert_names(of(&[2.0, 1.0, 3.0]).resume(state()), &["pool has changed", "`heat`"]);
    assert_names(of(&[1.0, 2.0]).resume(state()), &["had 3 rows"]);
    let moved = of(&[2.0, 1.0]).pool_may_change(true).resume(state()).unwrap();
    assert_eq!(moved.trials()[0].row(), Some(1));
}

#[test]
fn bounds_constraints_and_a_context_choose_among_the_rows() {
    let pool = reactions(&[10.0, 20.0, 30.0, 40.0], &["water", "oil"]);
    let space = Space::builder().categorical("solvent", ["oil", "water"]).real("heat", 15.0..=50.0);
    let space = space.build().unwrap().subject_to([LinearConstraint::sum(["heat"]).at_most(30.0)]);
    let mut optimizer =
        Optimizer::maximize(space.unwrap().with_pool(pool).unwrap()).build().unwrap();
    let mut offered =
        rows(&optimizer.ask_with(&Ask::count(8).context([("solvent", "oil")])).unwrap());
    offered.sort_unstable();
    assert_eq!(offered, [3, 5]);
}

#[test]
fn the_recommendation_is_a_row() {
    let pool = line(38, 1.1);
    let builder = maximize(pool.clone()).surrogate(GaussianProcess::default());
    let optimizer = told(builder, &[0, 6, 12, 18, 25, 31, 37], peak);
    assert_eq!(optimizer.recommend().unwrap(), pool.point(21).unwrap());
}

#[test]
fn bad_pools_and_rows_are_refused_by_name() {
    assert_names(Pool::from_array(array![[1.0, 2.0], [3.0, f64::NAN]]), &["x1", "row 1"]);
    assert_names(Pool::from_array(Array2::zeros((0, 2))), &["at least one row"]);
    assert_names(line(3, 1.0).named(["a", "b"]), &["2 names"]);
    let mixed = [reaction(1.0, "oil"), reaction(2.0, "oil").with("heat", "hot")];
    assert_names(Pool::from_points(mixed), &["heat", "row 1"]);
    assert_names(maximize(line(3, 1.0)).build().unwrap().add_row(3, 1.0), &["no row 3"]);
}
