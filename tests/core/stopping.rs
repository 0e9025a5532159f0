//! Each stopping rule gives its reason.

use std::time::Duration;

use bayesopt::{Error, Optimizer, Stop, StopReason};

use crate::lab::*;

fn run(parameter: serde_json::Value, stop: Stop) -> (StopReason, Optimizer) {
    let mut optimizer = Lab::new(study("auto", [parameter])).optimizer;
    (optimizer.run(&stop, |trial| Ok(bowl(trial.point()))).unwrap(), optimizer)
}

#[test]
fn each_rule_gives_its_reason() {
    for (stop, expected, trials) in [
        (Stop::after(7), StopReason::Budget, 7..8),
        (Stop::after(40).or_target(1e-4), StopReason::Target, 1..20),
        (Stop::after(40).or_time(Duration::ZERO), StopReason::Time, 0..1),
        (Stop::after(40).or_gain_below(1e-3), StopReason::NoExpectedGain, 10..25),
    ] {
        let (reason, optimizer) = run(real("x", -1.0, 1.0), stop);
        assert_eq!(reason, expected);
        assert!(trials.contains(&optimizer.trials().len()), "{optimizer:?}");
    }
    assert_eq!(run(integer("n", 0, 3), Stop::after(9)).0, StopReason::Exhausted);
}

#[test]
fn an_error_leaves_its_trial_for_the_next_run() {
    let mut optimizer = Lab::new(study("auto", square())).optimizer;
    let broken =
        optimizer.run(&Stop::after(3), |_| Err::<f64, _>(Error::Invalid("no power".into())));
    assert_refused(broken, "no power");
    assert_eq!(optimizer.pending().count(), 1);
    optimizer.run(&Stop::after(3), |trial| Ok(bowl(trial.point()))).unwrap();
    assert_eq!((optimizer.trials().len(), optimizer.pending().count()), (3, 0));
}
