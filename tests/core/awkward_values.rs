//! Failures, penalties, odd scales, noise and repeats.

use bayesopt::rand::{RngExt, SeedableRng};
use bayesopt::{Point, Random, Status};
use serde_json::json;

use crate::lab::*;

fn seeded(strategy: &str, seed: u64) -> Lab {
    Lab::new(with(study(strategy, square()), json!({"seed": seed})))
}

/// The best trial or, from the knowledge gradient, whose trials only inform it, the recommendation.
fn answer(strategy: &str, lab: &Lab) -> Point {
    match strategy {
        "knowledge_gradient" => lab.optimizer.recommend().unwrap(),
        _ => lab.optimizer.best().unwrap().point().clone(),
    }
}

/// The mean over seeds of log₁₀ of `bowl` at the answer.
fn quality(strategy: &str, run: impl Fn(Lab) -> Lab) -> f64 {
    let regret = |seed| bowl(&answer(strategy, &run(seeded(strategy, seed))));
    (0..3).map(|seed| regret(seed).max(1e-4).log10()).sum::<f64>() / 3.0
}

#[test]
fn a_point_told_many_times_breaks_nothing() {
    each(STRATEGIES, |strategy| {
        for jitter in [0.0, 0.1] {
            let mut lab = seeded(strategy, 0);
            for repeat in 0..60 {
                lab.add([0.5, 0.5], 1.0 + jitter * f64::from(repeat).sin());
            }
            lab.add([0.5 + 1e-12, 0.5], 1.0 + 1e-12);
            lab.add([0.5, 0.5 - 1e-12], 1.0);
            let trial = lab.optimizer.ask().unwrap();
            let at = lab.optimizer.predict([trial.point(), &[0.5, 0.5].into()]).unwrap();
            assert!(at.mean.iter().chain(&at.sd).all(|number| number.is_finite()));
            assert!((at.mean[1] - 1.0).abs() < 0.02);
        }
    });
}

#[test]
fn an_optimum_beside_a_failing_region_is_found() {
    let cliff = |point: &Point| match point.real("x").unwrap() {
        x if x > 0.7 => f64::NAN,
        x => (x - 0.65).powi(2),
    };
    each(STRATEGIES, |strategy| {
        let mut late_failures = 0;
        for seed in 0..3 {
            let defaults = json!({"seed": seed, "strategy": strategy});
            let study = with(study(strategy, [real("x", 0.0, 1.0)]), defaults);
            let lab = Lab::new(study).play(26, cliff);
            let failed = lab.optimizer.trials()[10..].iter().map(|t| t.status() == Status::Failed);
            late_failures += failed.filter(|failed| *failed).count();
            assert_eq!(lab.optimizer.best().unwrap().status(), Status::Complete);
            // `safe` keeps clear of the edge, and so does a recommendation that was never tried.
            let near = if matches!(strategy, "safe" | "knowledge_gradient") { 0.05 } else { 0.01 };
            let found = answer(strategy, &lab);
            assert!(strategy == "explore" || cliff(&found).sqrt() < near, "{found}");
        }
        assert!(late_failures < 3 * 16 / 4, "{late_failures} of 48 failed");
    });
}

#[test]
fn a_value_that_is_not_finite_is_a_failure() {
    each(STRATEGIES, |strategy| {
        let mut lab = seeded(strategy, 0).fill(10, bowl);
        let best = lab.best();
        for (x, value) in [(0.9, f64::INFINITY), (0.1, f64::NEG_INFINITY)] {
            let id = lab.add([x, 0.9], value);
            assert_eq!(lab.optimizer.trial(id).unwrap().status(), Status::Failed);
        }
        let lab = lab.play(18, |_| f64::NAN);
        assert_eq!((distinct(lab.optimizer.trials()), lab.best()), (18, best));
    });
}

#[test]
fn it_goes_on_when_every_trial_has_failed() {
    each(&all_but(&["safe"]), |strategy| {
        let lab = seeded(strategy, 0).play(30, |_| f64::NAN);
        assert_eq!(distinct(lab.optimizer.trials()), 30);
        assert!(lab.optimizer.best().is_none());
        assert_refused(lab.optimizer.recommend(), "result");
    });
}

#[test]
fn it_keeps_exploring_while_every_value_is_the_same() {
    each(STRATEGIES, |strategy| {
        let lab = seeded(strategy, 0).play(24, |_| 5.0);
        let cell = |trial: &bayesopt::Trial| {
            trial.point().to_vec().unwrap().iter().map(|x| (x * 3.999) as u8).collect::<Vec<_>>()
        };
        let later = lab.optimizer.trials()[12..].iter();
        let cells: std::collections::BTreeSet<_> = later.map(cell).collect();
        assert!(cells.len() >= 4, "{cells:?}");
        assert_eq!(distinct(lab.optimizer.trials()), 24);
    });
}

#[test]
fn the_units_of_the_objective_do_not_matter() {
    each(&all_but(&["explore"]), |strategy| {
        let plain = quality(strategy, |lab| lab.play(20, bowl));
        assert!(plain < -2.0, "{plain}");
        for (factor, offset) in [(1e-12, 0.0), (1e12, 0.0), (1.0, 1e6)] {
            let rescaled = quality(strategy, |lab| lab.play(20, |x| factor * bowl(x) + offset));
            assert!(rescaled < plain + 0.5, "{rescaled} against {plain}");
        }
    });
}

#[test]
fn predictions_are_in_the_users_units() {
    each(STRATEGIES, |strategy| {
        let predict = |factor: f64, offset: f64| {
            let lab = seeded(strategy, 0).fill(20, |point| factor * bowl(point) + offset);
            let at = lab.optimizer.predict([[0.5, 0.6]]).unwrap();
            [(at.mean[0] - offset) / factor, at.sd[0] / factor]
        };
        let plain = predict(1.0, 0.0);
        assert!((plain[0] - 0.13).abs() < 0.02, "{plain:?}");
        for (factor, offset) in [(1e-12, 0.0), (1e12, 0.0), (1.0, 1e6), (1e300, 0.0), (1e-300, 0.0)]
        {
            approx::assert_abs_diff_eq!(predict(factor, offset)[..], plain[..], epsilon = 2e-3);
        }
    });
}

#[test]
fn one_huge_penalty_does_not_spoil_the_search() {
    each(&all_but(&["explore"]), |strategy| {
        let after = |value: f64| {
            quality(strategy, |lab| {
                let mut lab = lab.fill(5, bowl);
                lab.add([0.9, 0.8], value);
                lab.play(22, bowl)
            })
        };
        let (plain, penalised) = (after(0.61), after(1e9));
        assert!(penalised < plain + 0.7, "{penalised} against {plain}");
    });
}

#[test]
fn maximising_is_minimising_the_negative() {
    let same_points = |study: serde_json::Value| {
        let flipped =
            with(study.clone(), json!({"objectives": [{"name": "y", "goal": "maximize"}]}));
        let points = |study, sign: f64| {
            let function = |point: &Point| sign * bowl(point);
            let lab = Lab::new(study).fill(10, function).play(14, function);
            let tried = lab.optimizer.trials().iter().map(|trial| trial.point().clone());
            tried.chain([lab.optimizer.recommend().unwrap()]).collect::<Vec<_>>()
        };
        assert_eq!(points(study, 1.0), points(flipped, -1.0));
    };
    each(STRATEGIES, |strategy| same_points(study(strategy, square())));
    each(ACQUISITIONS, |acquisition| {
        same_points(with(study("auto", square()), json!({"acquisition": acquisition})));
    });
}

#[test]
fn replicates_repeat_points_and_are_pooled() {
    let parameters = || [integer("a", 0, 5), integer("b", 0, 3)];
    each(STRATEGIES, |strategy| {
        let mut random = Random::seed_from_u64(1);
        let mut noisy = |point: &Point| 0.2 * bowl(point) + random.random_range(-0.5..0.5);
        let lab = Lab::new(with(study(strategy, parameters()), json!({"replicates": true})));
        let mut lab = lab.play(36, &mut noisy);
        assert_eq!(lab.optimizer.trials().len(), 36);

        // The luckiest value of all, at a point whose other values show it to be poor.
        for value in [-1.5, 2.0, 1.6, 2.2, 1.9, 2.1] {
            lab.add([3.0, 1.0], value);
        }
        assert_eq!(lab.best(), -1.5);
        assert!(bowl(lab.optimizer.recommend_tried().unwrap().point()) < 4.0);
        assert!(bowl(&lab.optimizer.recommend().unwrap()) < 4.0);
        // Their mean is 1.4, or 2 once the lucky one is taken for an outlier.
        assert!((0.9..2.2).contains(&lab.optimizer.predict([[3.0, 1.0]]).unwrap().mean[0]));
    });
}

#[test]
fn a_result_with_a_large_sd_counts_for_little() {
    each(STRATEGIES, |strategy| {
        let mut lab = seeded(strategy, 0).fill(20, bowl);
        lab.optimizer.add([0.8, 0.8], lab.measure(-0.5).sd("y", 10.0)).unwrap();
        assert!(lab.optimizer.predict([[0.8, 0.8]]).unwrap().mean[0] > 0.35);
        assert!(bowl(&lab.optimizer.recommend().unwrap()) < 0.05);
    });
}
