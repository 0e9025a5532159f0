//! The default model on categorical columns.

use bayesopt::kernel::MainEffects;
use bayesopt::testing::check_kernel;
use bayesopt::{Point, Pool, Space};

use crate::maximize;

#[test]
fn main_effects_is_a_kernel_with_the_right_gradients() {
    let space = Space::builder().categorical("base", [0, 1, 2]).real("heat", 0.0..=9.0);
    let space = space.categorical("ligand", [0, 1]).real("time", 0.0..=1.0).build().unwrap();
    let points = (0..9).map(f64::from).map(|at| [at % 3.0, at, at % 2.0, (0.37 * at).fract()]);
    check_kernel(&MainEffects::default(), &space, points).unwrap();
}

#[test]
fn good_levels_are_recombined_among_thousands_of_variants() {
    let sites = ["a", "b", "c", "d"];
    let variant = |row: i64| -> Point {
        sites.iter().zip([1, 8, 64, 512]).map(|(&site, place)| (site, row / place % 8)).collect()
    };
    let pool = Pool::from_points((0..4_096).map(variant)).unwrap();
    let pool = sites.iter().try_fold(pool, |pool, site| pool.categorical(site)).unwrap();
    let fitness = |point: &Point| -> f64 {
        point.to_vec().unwrap().iter().map(|code| 0.3 + 0.1 * ((5.0 * code) % 8.0)).product()
    };
    let mut found = 0.0;
    for seed in 0..5 {
        let mut optimizer = maximize(pool.clone()).seed(seed).build().unwrap();
        for _ in 0..6 {
            for trial in optimizer.ask_batch(8).unwrap() {
                optimizer.tell(trial.id(), fitness(trial.point())).unwrap();
            }
        }
        found += optimizer.best().unwrap().value("value").unwrap() / 5.0;
    }
    // The best variant is 1, and the best of 48 random ones averages about 0.6.
    assert!(found > 0.85, "{found}");
}
