use bayesopt::strategy::schedule::{Cycle, Importance, InputPca, Weights};
use bayesopt::strategy::{Direction, Dsa, Line, Strategy};
use bayesopt::{Optimizer, Trial};

use crate::{cube, median, noise, play, sphere};

fn optimizer(dimension: usize, strategy: impl Strategy + 'static) -> Optimizer {
    Optimizer::minimize(cube(dimension)).strategy(strategy).build().unwrap()
}

/// The axes along which `trial` differs from the earlier trial that it is most like.
fn changed(optimizer: &Optimizer, trial: &Trial) -> Vec<usize> {
    let differences = |other: &Trial| {
        let (a, b) = (other.point().values(), trial.point().values());
        (0..a.len()).filter(|&axis| a[axis] != b[axis]).collect::<Vec<_>>()
    };
    optimizer.trials()[..trial.id() as usize].iter().map(differences).min_by_key(Vec::len).unwrap()
}

#[test]
fn every_variant_descends_a_ten_dimensional_bowl() {
    let reaches = |mut optimizer: Optimizer, target: f64| {
        let best = play(&mut optimizer, 200, sphere);
        assert!(best < target, "{optimizer:?} reached {best}");
    };
    reaches(optimizer(10, Dsa::default()), 1e-3);
    reaches(optimizer(10, Dsa::default().schedule(Cycle)), 1e-3);
    reaches(optimizer(10, Dsa::default().schedule(Importance)), 1e-3);
    reaches(optimizer(10, Dsa::default().schedule(InputPca)), 0.05);
    reaches(optimizer(10, Dsa::published()), 0.3);
    for direction in [Direction::Random, Direction::Coordinate, Direction::Ascent] {
        reaches(optimizer(10, Line::new(direction)), 0.01);
    }
}

#[test]
fn a_hundred_parameters_change_three_at_a_time_in_bounded_memory() {
    for dsa in [Dsa::default(), Dsa::published()] {
        let mut optimizer = optimizer(100, dsa.subset_size(3));
        play(&mut optimizer, 200, sphere);
        let small =
            optimizer.trials()[20..].iter().filter(|trial| changed(&optimizer, trial).len() <= 3);
        assert!(small.count() >= 135, "only steps along the drift may change more");
        assert!(
            serde_json::to_value(optimizer.state()).unwrap()["memory"].to_string().len() < 20_000
        );
    }
}

#[test]
fn a_batch_works_on_different_subsets() {
    let mut optimizer = optimizer(12, Dsa::published().schedule(Cycle));
    play(&mut optimizer, 30, sphere);
    let batch = optimizer.ask_batch(6).unwrap();
    let mut axes: Vec<usize> = batch.iter().flat_map(|trial| changed(&optimizer, trial)).collect();
    let count = axes.len();
    axes.sort_unstable();
    axes.dedup();
    assert!(count >= 6 && axes.len() == count, "{axes:?}");
}

#[test]
fn a_parameter_of_weight_zero_is_never_drawn() {
    let mut optimizer = optimizer(4, Dsa::published().schedule(Weights(vec![1.0, 0.0, 3.0, 1.0])));
    play(&mut optimizer, 40, sphere);
    assert!(optimizer.trials()[4..].iter().all(|trial| !changed(&optimizer, trial).contains(&1)));
}

#[test]
fn a_lucky_value_does_not_hold_the_incumbent() {
    let distance = |seed| {
        let mut optimizer =
            Optimizer::minimize(cube(6)).strategy(Dsa::default()).seed(seed).build().unwrap();
        let mut noise = noise(seed);
        play(&mut optimizer, 250, |x| sphere(x) + 0.03 * noise());
        sphere(&optimizer.recommend().unwrap().to_vec().unwrap())
    };
    assert!(median((0..5).map(distance)) < 0.02);
}

#[test]
fn bad_settings_are_refused_by_name() {
    let refusal =
        |dsa: Dsa| Optimizer::minimize(cube(3)).strategy(dsa).build().unwrap_err().to_string();
    assert!(refusal(Dsa::default().subset_size(0)).contains("`k`"));
    assert!(refusal(Dsa::default().subset_size(4)).contains("`k`"));
    assert!(refusal(Dsa::default().schedule(Weights(vec![1.0, -1.0, 1.0]))).contains("`x1`"));
    assert!(refusal(Dsa::default().schedule(Weights(vec![0.0; 3]))).contains("all zero"));
    assert!(refusal(Dsa::default().schedule(Weights(vec![1.0]))).contains("`weights`"));
}
