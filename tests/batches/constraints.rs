use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bayesopt::ndarray::{Array1, ArrayView2, ArrayViewMut2};
use bayesopt::rand::SeedableRng;
use bayesopt::search::{Region, Score, Search};
use bayesopt::{Ask, LinearConstraint, Optimizer, Random, Result, Space, Study};
use serde_json::json;

fn names(count: usize) -> Vec<String> {
    (0..count).map(|index| format!("x{index}")).collect()
}

fn total(count: usize) -> LinearConstraint {
    LinearConstraint::sum(names(count))
}

fn cube(count: usize, constraints: impl IntoIterator<Item = LinearConstraint>) -> Space {
    Space::from_bounds(vec![0.0..=1.0; count]).unwrap().subject_to(constraints).unwrap()
}

fn integers(count: usize, high: i64) -> Space {
    let add = |builder: bayesopt::SpaceBuilder, name: String| builder.integer(&name, 0..=high);
    names(count).into_iter().fold(Space::builder(), add).build().unwrap()
}

fn squared_distance(x: &[f64], to: &[f64]) -> f64 {
    x.iter().zip(to).map(|(x, to)| (x - to).powi(2)).sum()
}

/// Every suggestion of `rounds` batches of four, then the recommendation.
fn run(mut optimizer: Optimizer, rounds: usize, target: &[f64]) -> Vec<Vec<f64>> {
    let mut points = Vec::new();
    for _ in 0..rounds {
        let trials = optimizer.ask_batch(4).unwrap();
        assert_eq!(trials.len(), 4);
        for trial in trials {
            let x = trial.point().to_vec().unwrap();
            optimizer.tell(trial.id(), squared_distance(&x, target)).unwrap();
            points.push(x);
        }
    }
    assert_eq!(optimizer.feasible().count(), points.len());
    points.push(optimizer.recommend().unwrap().to_vec().unwrap());
    points
}

fn samples(region: &Region, count: usize) -> Vec<Vec<f64>> {
    let mut random = Random::seed_from_u64(1);
    let points: Vec<_> = (0..count).map(|_| region.sample(&mut random)).collect();
    assert!(points.iter().all(|x| region.contains(x)));
    points.iter().map(|x| region.space().decode(x).to_vec().unwrap()).collect()
}

fn share(points: &[Vec<f64>], holds: impl Fn(&[f64]) -> bool) -> f64 {
    points.iter().filter(|x| holds(x)).count() as f64 / points.len() as f64
}

/// Highest at the given coordinates.
struct Bowl(Vec<f64>);

impl Score for Bowl {
    fn evaluate(
        &self,
        x: ArrayView2<f64>,
        gradients: Option<ArrayViewMut2<f64>>,
    ) -> Result<Array1<f64>> {
        let offsets = &x - &Array1::from(self.0.clone());
        gradients.into_iter().for_each(|mut gradients| gradients.assign(&(-2e3 * &offsets)));
        Ok(offsets.rows().into_iter().map(|row| -1e3 * row.dot(&row)).collect())
    }
}

fn nearest(region: &Region, to: &[f64]) -> Option<Vec<f64>> {
    let found = Search::new(region).maximize(&Bowl(to.to_vec()), &mut Random::seed_from_u64(2));
    found.unwrap().map(|found| found.x)
}

#[test]
fn every_strategy_keeps_ten_inputs_to_a_sum_of_at_most_one_or_exactly_one() {
    let parameters = names(10).into_iter();
    let parameters: Vec<_> =
        parameters.map(|name| json!({"name": name, "type": "real", "low": 0, "high": 1})).collect();
    for strategy in ["auto", "standard", "dsa", "line", "knowledge_gradient", "explore"] {
        for constraint in [total(10).at_most(1.0), total(10).equal_to(1.0)] {
            let study: Study = serde_json::from_value(json!({
                "parameters": parameters,
                "linear_constraints": [constraint],
                "objectives": [{"name": "y", "goal": "minimize"}],
                "strategy": strategy,
            }))
            .unwrap();
            for x in run(study.builder().unwrap().build().unwrap(), 7, &[0.3; 10]) {
                let sum: f64 = x.iter().sum();
                let holds = constraint.min.map_or(sum <= 1.0, |_| (sum - 1.0).abs() < 1e-11);
                assert!(holds && x.iter().all(|x| *x >= 0.0), "{strategy}, {constraint}: {sum}");
            }
        }
    }
}

#[test]
fn the_best_mixture_is_found_on_an_edge() {
    let optimizer = Optimizer::minimize(cube(4, [total(4).equal_to(1.0)])).build().unwrap();
    let best = run(optimizer, 8, &[0.9, 0.5, -0.2, 0.0]).pop().unwrap();
    assert!(squared_distance(&best, &[0.7, 0.3, 0.0, 0.0]) < 0.03f64.powi(2), "{best:?}");
}

#[test]
fn samples_of_a_simplex_are_uniform_however_it_is_written() {
    let equality = vec![total(10).equal_to(1.0)];
    let two_inequalities = vec![total(10).at_most(1.0), total(10).at_least(1.0)];
    let thin_slab = vec![total(10).at_most(1.0 + 1e-6), total(10).at_least(1.0)];
    for constraints in [equality, two_inequalities, thin_slab] {
        let points = samples(&Region::new(&cube(10, constraints)), 2_000);
        for (axis, level) in [(0, 0.02), (4, 0.1), (9, 0.3)] {
            let (found, exact) = (share(&points, |x| x[axis] > level), f64::powi(1.0 - level, 9));
            assert!((found - exact).abs() < 0.04, "{found} of x{axis} above {level}, not {exact}");
        }
    }
}

#[test]
fn samples_fill_a_thin_band_along_and_across() {
    let gap = LinearConstraint::weighted([("x0", 1.0), ("x1", -1.0)]);
    let points = samples(&Region::new(&cube(2, [gap.at_least(0.0).at_most(1e-5)])), 1_000);
    assert!((share(&points, |x| x[0] < 0.25) - 0.25).abs() < 0.06);
    assert!((share(&points, |x| x[0] - x[1] < 0.25e-5) - 0.25).abs() < 0.06);
}

#[test]
fn a_trace_ingredient_is_sampled_over_its_orders_of_magnitude() {
    let space = Space::builder().log("x0", 1e-6..=0.1).real("x1", 0.0..=1.0).real("x2", 0.0..=1.0);
    let space = space.build().unwrap().subject_to([total(3).equal_to(1.0)]).unwrap();
    let points = samples(&Region::new(&space), 500);
    assert!((share(&points, |x| x[0] < 1e-4) - 0.4).abs() < 0.1);
}

#[test]
fn a_search_reaches_the_exact_optimum_on_faces_in_narrowed_regions_too() {
    let region = Region::new(&cube(6, [total(6).equal_to(1.0)]));
    let target = [0.8, 0.5, 0.3, 0.0, 0.1, -0.5];
    let check = |region: &Region, exact: [f64; 6]| {
        approx::assert_abs_diff_eq!(nearest(region, &target).unwrap()[..], exact, epsilon = 2e-3);
    };
    check(&region, [0.6, 0.3, 0.1, 0.0, 0.0, 0.0]);
    check(&region.clone().narrowed(0, 0.1, 0.4).holding(5, 0.2), [0.4, 0.3, 0.1, 0.0, 0.0, 0.2]);
    assert_eq!(nearest(&region.holding(0, 0.7).narrowed(1, 0.5, 1.0), &target), None);

    let inner = [0.1, 0.2, 0.1, 0.2, 0.1, 0.25];
    let found = nearest(&Region::new(&cube(6, [total(6).at_most(1.0)])), &inner).unwrap();
    approx::assert_abs_diff_eq!(found[..], inner, epsilon = 2e-3);
}

#[test]
fn a_search_trades_levels_under_an_equality_of_integers() {
    let space = integers(8, 20).subject_to([total(8).equal_to(40.0)]).unwrap();
    let target = space.encode([1.0, 12.0, 0.0, 7.0, 3.0, 9.0, 2.0, 6.0]).unwrap();
    assert_eq!(nearest(&Region::new(&space), &target), Some(target));
}

#[test]
fn an_equality_holds_over_every_kind_of_number() {
    let space = Space::builder()
        .integer("n", 0..=9)
        .real("r", -1.0..=1.0)
        .log("l", 1e-3..=10.0)
        .stepped("s", 0.0..=2.0, 0.1)
        .ordinal("o", [8, 4, 1])
        .real("fixed", 2.0..=2.0);
    let weights = [("n", 2.0), ("r", 1.0), ("l", 0.5), ("s", -3.0), ("o", 1.0), ("fixed", 1.0)];
    let constraint = LinearConstraint::weighted(weights).equal_to(11.5);
    let space = space.build().unwrap().subject_to([constraint]).unwrap();
    for x in run(Optimizer::minimize(space).build().unwrap(), 6, &[3.0, 0.0, 1.0, 0.4, 4.0, 2.0]) {
        let sum: f64 = x.iter().zip(weights).map(|(x, (_, weight))| x * weight).sum();
        assert!((sum - 11.5).abs() < 1e-9, "{x:?}");
    }
}

#[test]
fn faces_that_only_just_meet_are_accepted_whatever_their_scales() {
    let space = Space::from_bounds([0.0..=1e-6, 0.0..=1.0, 0.0..=1.0]).unwrap();
    let weighted =
        |weights: [f64; 3]| LinearConstraint::weighted(names(3).into_iter().zip(weights));
    let band = weighted([1.0, -1.0, 1.0]).at_least(0.849).at_most(0.851);
    let on_a_line = space.subject_to([band, weighted([0.3, 2.0, 0.0]).at_most(0.0)]).unwrap();
    assert!(samples(&Region::new(&on_a_line), 20).iter().all(|x| x[0] + x[1] < 1e-11));

    let space = Space::builder().log("x0", 1e-9..=1.0).build().unwrap();
    let one_setting = space.subject_to([total(1).equal_to(3e-8)]).unwrap();
    approx::assert_relative_eq!(
        samples(&Region::new(&one_setting), 1)[0][0],
        3e-8,
        epsilon = 1e-19
    );
}

#[test]
fn the_few_settings_in_a_vast_lattice_are_each_suggested_once() {
    let space = integers(8, 30).subject_to([total(8).equal_to(2.0)]).unwrap();
    let mut optimizer = Optimizer::minimize(space).build().unwrap();
    let trials = optimizer.ask_batch(50).unwrap();
    let distinct: BTreeSet<_> = trials.iter().map(|trial| trial.point().to_string()).collect();
    assert_eq!((trials.len(), distinct.len()), (36, 36));
    assert!(optimizer.ask_batch(1).unwrap().is_empty());
}

#[test]
fn step_limits_and_contexts_keep_to_the_constraints() {
    let space = cube(4, [total(4).equal_to(1.0)]);
    let optimizer = Optimizer::minimize(space.clone()).max_step(0.1).build().unwrap();
    for pair in run(optimizer, 5, &[1.0, 0.0, 0.0, 0.0])[..20].windows(2) {
        assert!((pair[1].iter().sum::<f64>() - 1.0).abs() < 1e-11);
        assert!(pair[0].iter().zip(&pair[1]).all(|(a, b)| (a - b).abs() <= 0.1));
    }

    let mut optimizer = Optimizer::minimize(space).build().unwrap();
    for trial in optimizer.ask_with(&Ask::count(5).context([("x0", 0.9)])).unwrap() {
        let x = trial.point().to_vec().unwrap();
        assert!(x[0] == 0.9 && (x.iter().sum::<f64>() - 1.0).abs() < 1e-11);
    }
    let error = optimizer.ask_with(&Ask::count(1).context([("x0", 0.9), ("x1", 0.9)]));
    assert!(error.unwrap_err().to_string().contains("no setting was found"));
}

#[test]
fn a_result_that_breaks_a_constraint_is_never_the_best() {
    let mut optimizer = Optimizer::minimize(cube(2, [total(2).at_most(0.3)])).build().unwrap();
    optimizer.add([0.9, 0.9], -5.0).unwrap();
    let on_the_face = optimizer.add([0.1, 0.2], 1.0).unwrap();
    assert_eq!(optimizer.best().unwrap().id(), on_the_face);
    assert!(optimizer.recommend().unwrap().to_vec().unwrap().iter().sum::<f64>() < 0.3 + 1e-12);
}

#[test]
fn constraints_that_cannot_work_are_refused_with_the_reason() {
    let space = Space::builder()
        .integer("a", 0..=1_000)
        .integer("b", 0..=1_000)
        .categorical("c", [1, 2])
        .ordinal("o", [1, 3, 2])
        .build()
        .unwrap();
    let sum = |names: &[&str]| LinearConstraint::sum(names.iter().copied());
    let weighted = |a, b| LinearConstraint::weighted([("a", a), ("b", b)]);
    let cases = [
        (vec![sum(&["a", "b"]).at_least(2_001.0)], "`a + b >= 2001`: no setting satisfies it"),
        (vec![weighted(1.0, -1.0).at_least(1.0), weighted(-1.0, 1.0).at_least(1.0)], "before it"),
        (vec![weighted(2.0, 2.0).equal_to(701.0)], "steps and levels"),
        (vec![sum(&["a", "z"]).at_most(1.0)], "`z`: there is no such parameter"),
        (vec![sum(&["c"]).at_most(1.0)], "`c`: it is categorical"),
        (vec![sum(&["o"]).at_most(1.0)], "`o`: its values are not numbers in rising"),
        (vec![sum(&["a"])], "needs a `min`"),
        (vec![sum(&["a"]).at_least(2.0).at_most(1.0)], "`min` is above `max`"),
        (vec![sum(&["a"]).at_most(f64::NAN)], "bounds must be finite"),
        (vec![weighted(f64::NAN, 1.0).at_most(1.0)], "must be finite"),
        (vec![weighted(0.0, 0.0).at_most(1.0)], "weight that is not 0"),
    ];
    for (constraints, reason) in cases {
        let error = space.clone().subject_to(constraints).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn a_predicate_holds_for_every_suggestion_and_the_recommendation() {
    let in_ring = |x: &[f64]| (0.6..=0.7).contains(&x[0].hypot(x[1]));
    let space = cube(2, []).feasible_if(move |point| in_ring(&point.to_vec().unwrap()));
    let points = run(Optimizer::minimize(space).build().unwrap(), 6, &[0.8, 0.6]);
    assert!(points.iter().all(|x| in_ring(x)));
    assert!(squared_distance(points.last().unwrap(), &[0.56, 0.42]) < 0.05f64.powi(2));
}

#[test]
fn a_predicate_that_nothing_satisfies_is_an_error_after_bounded_work() {
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = calls.clone();
    let space = cube(3, []).feasible_if(move |point| {
        counter.fetch_add(1, Ordering::Relaxed);
        squared_distance(&point.to_vec().unwrap(), &[0.3; 3]) < 1e-5
    });
    let mut optimizer = Optimizer::minimize(space).build().unwrap();
    assert!(optimizer.ask().unwrap_err().to_string().contains("feasibility predicate"));
    assert!(calls.load(Ordering::Relaxed) < 100_000 && optimizer.trials().is_empty());

    optimizer.add([0.3; 3], 1.0).unwrap();
    assert_eq!(optimizer.ask_batch(2).unwrap().len(), 2);
}
