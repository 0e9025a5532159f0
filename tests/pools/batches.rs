//! How the rows of a batch differ.

use bayesopt::acquisition::{ExpectedImprovement, LargestVariance};
use bayesopt::{Diversity, Optimizer, Picking, Space};

use crate::{assert_names, line, maximize, rows, told};

fn batch(kind: Picking, min_distance: f64, count: usize) -> Vec<usize> {
    let builder = maximize(line(1_001, 1.0)).acquisition(LargestVariance);
    let builder = builder.diversity(Diversity { kind, min_distance });
    rows(&told(builder, &[0, 300, 600, 1_000], |x| (6.0 * x).sin()).ask_batch(count).unwrap())
}

fn least_gap(mut rows: Vec<usize>) -> usize {
    rows.sort_unstable();
    rows.windows(2).map(|pair| pair[1] - pair[0]).min().unwrap()
}

#[test]
fn the_top_of_one_ranking_clusters_and_the_other_ways_do_not() {
    assert_eq!(least_gap(batch(Picking::Top, 0.0, 4)), 1);
    assert!(least_gap(batch(Picking::Conditioned, 0.0, 4)) > 50);
    assert!(least_gap(batch(Picking::Ranked, 0.0, 4)) > 50);
}

#[test]
fn a_batch_is_cut_short_rather_than_break_the_least_distance() {
    let picks = batch(Picking::Top, 0.2, 10);
    assert!((3..=5).contains(&picks.len()) && least_gap(picks) >= 200);
    let diversity = Diversity { min_distance: -1.0, ..Diversity::default() };
    assert_names(maximize(line(3, 1.0)).diversity(diversity).build(), &["min_distance"]);
}

#[test]
fn the_least_distance_holds_on_ranges_too() {
    let diversity = Diversity { kind: Picking::Ranked, min_distance: 0.15 };
    let builder =
        Optimizer::minimize(Space::from_bounds([0.0..=1.0]).unwrap()).diversity(diversity);
    let mut optimizer = builder.build().unwrap();
    for _ in 0..3 {
        let trials = optimizer.ask_batch(3).unwrap();
        let x: Vec<f64> = trials.iter().map(|trial| trial.real("x0").unwrap()).collect();
        assert!([(0, 1), (0, 2), (1, 2)].iter().all(|&(a, b)| (x[a] - x[b]).abs() >= 0.15));
        (0..3).for_each(|at| optimizer.tell(trials[at].id(), (x[at] - 0.4).powi(2)).unwrap());
    }
}

#[test]
fn the_tradeoff_is_in_the_users_units() {
    let pick = |unit: f64, tradeoff: f64| {
        let builder = maximize(line(500, 1.0)).acquisition(ExpectedImprovement { tradeoff });
        told(builder, &[0, 60, 120, 180, 240], |x| unit * (8.0 * x).sin()).ask().unwrap().row()
    };
    assert_eq!(pick(1.0, 2.0), pick(1_024.0, 2_048.0));
    assert_ne!(pick(1.0, 2.0), pick(1_024.0, 2.0));
}
