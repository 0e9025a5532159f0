//! Faults hide where two features meet, so these draw all of them together, and ask for convergence.

use bayesopt::rand::{RngExt, SeedableRng};
use bayesopt::{Point, Random};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value as Json, json};

use crate::lab::{Lab, all_but, integer, real, study, with};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Ranges,
    Mixed,
    Mixture,
    Branches,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Limit {
    None,
    /// It cuts off the optimum.
    Active,
    /// It reads 0 wherever it holds.
    Violation,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Failures {
    None,
    AtRandom,
    InARegion,
    Penalised,
}

fn described(strategy: &str, shape: Shape, limit: Limit) -> Json {
    let (a, b, c) = (real("a", 0.0, 1.0), real("b", 0.0, 1.0), real("c", 0.0, 1.0));
    let kind = json!({"name": "kind", "type": "categorical", "values": ["poor", "good"]});
    let study = match shape {
        Shape::Ranges => study(strategy, [a, b]),
        Shape::Mixed => study(strategy, [a, integer("b", 0, 10), kind]),
        Shape::Mixture => {
            let total = json!({"weights": {"a": 1, "b": 1, "c": 1}, "min": 1, "max": 1});
            with(study(strategy, [a, b, c]), json!({"linear_constraints": [total]}))
        }
        Shape::Branches => {
            let when = |value: &str| json!({"when": {"kind": [value]}});
            study(strategy, [a, kind, with(b, when("good")), with(c, when("poor"))])
        }
    };
    let constraints = (limit != Limit::None).then(|| json!({"name": "excess", "max": 0}));
    with(study, json!({"constraints": Vec::from_iter(constraints)}))
}

/// Least, at 0, where `a` is 0.3, `b` is 0.4 of its range, and the kind is good.
fn loss(point: &Point, shape: Shape) -> f64 {
    let b = point.real("b").unwrap_or(0.4) / if shape == Shape::Mixed { 10.0 } else { 1.0 };
    let poor = f64::from(point.text("kind").is_ok_and(|kind| kind == "poor"));
    (point.real("a").unwrap() - 0.3).powi(2) + (b - 0.4).powi(2) + 0.2 * poor
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::with_cases(64)
    })]

    #[test]
    fn the_search_converges_wherever_features_meet(
        strategy in select(all_but(&["explore", "safe"])),
        shape in select(&[Shape::Ranges, Shape::Mixed, Shape::Mixture, Shape::Branches][..]),
        limit in select(&[Limit::None, Limit::Active, Limit::Violation][..]),
        failures in select(&[Failures::None, Failures::AtRandom, Failures::InARegion, Failures::Penalised][..]),
        noise in select(&[0.0, 0.002][..]),
        batch in select(&[1, 3][..]),
        seed in 0..1_000_u64,
    ) {
        let mut lab = Lab::new(with(described(strategy, shape, limit), json!({"seed": seed})));
        let mut random = Random::seed_from_u64(seed);
        let excess = |a: f64| if limit == Limit::Active { 0.4 - a } else { (0.15 - a).max(0.0) };
        let regret = |point: &Point| loss(point, shape) - if limit == Limit::Active { 0.01 } else { 0.0 };
        // 48 random points leave about 0.01 in the easiest of these.
        // With no far steps, a box that has shrunk under noise cannot see slopes much below it.
        let bar = 0.001 + noise * if strategy == "trust_region" { 3.0 } else { 1.0 };
        let has_converged = |lab: &Lab| regret(&lab.optimizer.recommend().unwrap()) < bar;
        // Most have converged by then. A slow one may take longer, but must not stall.
        let goes_on = |lab: &Lab, trials: usize| trials < 48 || (trials < 120 && !has_converged(lab));
        while goes_on(&lab, lab.optimizer.trials().len()) {
            for trial in lab.optimizer.ask_batch(batch).unwrap() {
                let (a, luck) = (trial.real("a").unwrap(), random.random_range(-1.7..1.7));
                let y = match failures {
                    Failures::AtRandom if random.random_bool(0.3) => f64::NAN,
                    Failures::InARegion if a > 0.7 => f64::NAN,
                    Failures::Penalised if a > 0.7 => 1e9,
                    _ => loss(trial.point(), shape) + noise * luck,
                };
                let outcomes = lab.optimizer.setup().outcomes().into_iter();
                let result: bayesopt::Measurement = outcomes.zip([y, excess(a)]).collect();
                lab.optimizer.tell(trial.id(), result).unwrap();
            }
        }
        let chosen = lab.optimizer.recommend().unwrap();
        prop_assert!(limit == Limit::None || excess(chosen.real("a").unwrap()) <= 0.0, "{chosen}");
        prop_assert!(has_converged(&lab), "{} at {chosen}", regret(&chosen));
    }
}
