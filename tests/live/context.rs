use bayesopt::{Ask, Constraint, LinearConstraint, Optimizer, Point, Space};

use crate::{assert_refused, beam, cube};

#[test]
fn a_drifting_optimum_is_followed_in_small_steps() {
    (0..12).for_each(follow_a_drift);
}

fn follow_a_drift(seed: u64) {
    let space = Space::builder().real("knob", 0.0..=1.0).real("hour", 0.0..=24.0).build().unwrap();
    let mut optimizer = Optimizer::maximize(space).seed(seed).max_step(0.15).build().unwrap();
    let peak = |hour: f64| 0.15 + 0.03 * hour;
    for hour in (0..40).map(|step| 0.6 * f64::from(step)) {
        let trial = optimizer.ask_with(&Ask::count(1).context([("hour", hour)])).unwrap().remove(0);
        assert_eq!(trial.real("hour").unwrap(), hour);
        optimizer.tell(trial.id(), beam(&[trial.real("knob").unwrap()], peak(hour))).unwrap();
    }
    let now = optimizer.recommend_in([("hour", 24.0)]).unwrap();
    assert!((now.real("knob").unwrap() - peak(24.0)).abs() < 0.05, "{now}");
    // A context is not a move, so it may jump.
    let jumped = optimizer.ask_with(&Ask::count(2).context([("hour", 1.0)])).unwrap();
    assert!(jumped.len() == 2 && jumped.iter().all(|trial| trial.real("hour").unwrap() == 1.0));
}

#[test]
fn yesterdays_machine_informs_todays() {
    let knobs = Space::builder().real("a", 0.0..=1.0).real("b", 0.0..=1.0);
    let mut optimizer =
        Optimizer::maximize(knobs.categorical("day", ["mon", "tue"]).build().unwrap())
            .build()
            .unwrap();
    let mut tune = |day: &str, peak: f64, steps: usize| {
        let step = |_| {
            let trial =
                optimizer.ask_with(&Ask::count(1).context([("day", day)])).unwrap().remove(0);
            assert_eq!(trial.text("day").unwrap(), day);
            let value = beam(&[trial.real("a").unwrap(), trial.real("b").unwrap()], peak);
            optimizer.tell(trial.id(), value).unwrap();
            value
        };
        (0..steps).map(step).fold(0.0, f64::max)
    };
    tune("mon", 0.75, 20);
    assert!(tune("tue", 0.78, 3) > 0.9);
}

#[test]
fn a_context_must_be_a_setting() {
    let mut optimizer = Optimizer::maximize(cube(2)).build().unwrap();
    let mut ask = |context: Point| optimizer.ask_with(&Ask::count(1).context(context));
    assert_refused(ask([("x1", 1.5)].into()), "x1");
    assert_refused(ask([("x1", f64::NAN)].into()), "x1");
    assert_refused(ask([("hour", 1.0)].into()), "hour");
    assert_refused(ask([0.5, 0.5].into()), "name");
    assert!(optimizer.trials().is_empty());
}

#[test]
fn a_recommendation_in_a_context_keeps_the_linear_constraints() {
    let space = cube(2).subject_to([LinearConstraint::sum(["x0", "x1"]).at_most(1.0)]).unwrap();
    let mut optimizer =
        Optimizer::maximize(space).constraint(Constraint::at_least("flow", 0.0)).build().unwrap();
    for (x, flow) in
        [([0.8, 0.1], 1.0), ([0.05, 0.9], -1.0), ([0.0, 0.85], -1.1), ([0.1, 0.5], -0.5)]
    {
        optimizer.add(x, [("value", x[0]), ("flow", flow)]).unwrap();
    }
    assert_refused(optimizer.recommend_in([("x1", 0.9)]), "feasible");
}
