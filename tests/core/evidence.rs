//! Earlier studies, curves and fidelities.

use bayesopt::{
    Constraint, Measurement, Objective, Optimizer, OptimizerBuilder, Space, SpaceBuilder, Status,
    Stop, StopReason, Trial, mean,
};

use crate::lab::assert_refused;

fn line() -> Space {
    Space::from_bounds([0.0..=1.0]).unwrap()
}

#[test]
fn an_earlier_study_that_misleads_is_overcome() {
    let earlier = (0..=10).map(|i| f64::from(i) / 10.0).map(|x| ([("x0", x)], -x));
    let mut optimizer = Optimizer::minimize(line()).related(earlier).build().unwrap();
    for _ in 0..15 {
        let trial = optimizer.ask().unwrap();
        optimizer.tell(trial.id(), (trial.real("x0").unwrap() - 0.2).powi(2)).unwrap();
    }
    assert!(optimizer.trials()[0].real("x0").unwrap() > 0.8);
    assert!((optimizer.best().unwrap().real("x0").unwrap() - 0.2).abs() < 0.03);
}

#[test]
fn earlier_studies_that_agree_on_a_flat_and_bad_corner_are_overcome() {
    let earlier = |weight: f64| {
        let grid = (0..25).map(|i| [f64::from(i % 5) / 4.0, f64::from(i / 5) / 4.0]);
        grid.map(move |[a, b]| ([("a", a), ("b", b)], -a - weight * b))
    };
    let builder = Optimizer::minimize(square().build().unwrap());
    let builder = [0.8, 1.0, 1.2].map(earlier).into_iter().fold(builder, OptimizerBuilder::related);
    let mut optimizer = builder.build().unwrap();
    let capped = |trial: &Trial| Ok(bowl(trial).min(0.3) - 1e-4 * trial.real("a")?);
    optimizer.run(&Stop::after(16), capped).unwrap();
    assert!(bowl(optimizer.best().unwrap()) < 0.02);
}

#[test]
fn only_curves_that_trail_are_stopped() {
    let mut optimizer = Optimizer::minimize(line()).early_stopping(20).build().unwrap();
    for floor in [4.0, 3.0, 5.0, 2.0, 6.0, 9.0, 1.0] {
        let id = optimizer.ask().unwrap().id();
        assert_refused(optimizer.progress(id, 21, floor), "from 1 to 20");
        if !(1..20).any(|step| optimizer.progress(id, step, floor + 1.0 / f64::from(step)).unwrap())
        {
            optimizer.tell(id, floor + 0.05).unwrap();
        }
    }
    assert_eq!(optimizer.trials()[5].status(), Status::Stopped);
    assert_eq!(optimizer.best().unwrap().id(), 6);
}

#[test]
fn cheap_fidelities_are_used_but_are_never_best() {
    let space = Space::builder().real("x", 0.0..=1.0).integer("epochs", 1..=27).build().unwrap();
    let mut optimizer = Optimizer::minimize(space).fidelity("epochs", 27.0).build().unwrap();
    for _ in 0..24 {
        let trial = optimizer.ask().unwrap();
        let [x, epochs] = ["x", "epochs"].map(|name| trial.real(name).unwrap());
        let flattering = (x - 0.3).powi(2) + 0.002 * epochs;
        optimizer.tell(trial.id(), Measurement::from(flattering).cost(epochs)).unwrap();
    }
    assert!(optimizer.trials().iter().any(|trial| trial.real("epochs").unwrap() < 27.0));
    let best = optimizer.best().unwrap();
    assert_eq!(best.real("epochs").unwrap(), 27.0);
    assert!((best.real("x").unwrap() - 0.3).abs() < 0.1);
}

/// The floor of a curve, or the value at the target.
fn bowl(trial: &Trial) -> f64 {
    let x = |name| trial.real(name).unwrap();
    (x("a") - 0.3).powi(2) + 2.0 * (x("b") - 0.7).powi(2)
}

fn square() -> SpaceBuilder {
    Space::builder().real("a", 0.0..=1.0).real("b", 0.0..=1.0)
}

fn laddered(space: SpaceBuilder) -> OptimizerBuilder {
    Optimizer::minimize(space.integer("epochs", 1..=30).build().unwrap()).fidelity("epochs", 30.0)
}

fn is_cheap(trial: &&Trial) -> bool {
    trial.real("epochs").unwrap() < 30.0
}

/// Runs a curve of 20 steps, and says whether it was stopped.
fn follow(optimizer: &mut Optimizer, id: u64, curve: impl Fn(f64) -> f64) -> bool {
    let is_stopped = (1..20).any(|step| optimizer.progress(id, step, curve(step.into())).unwrap());
    if !is_stopped {
        optimizer.tell(id, curve(20.0)).unwrap();
    }
    is_stopped
}

#[test]
fn slow_starters_that_would_win_are_seldom_stopped() {
    let (mut winners, mut lost, mut stopped) = (0, 0, 0);
    for seed in 0..4 {
        let builder = Optimizer::minimize(square().build().unwrap()).seed(seed);
        let mut optimizer = builder.early_stopping(20).build().unwrap();
        for _ in 0..20 {
            let trial = optimizer.ask().unwrap();
            let floor = bowl(&trial);
            // The better it ends, the slower it starts.
            let lag = |step: f64| (-step / (1.0 + 4.0 * (-4.0 * floor).exp())).exp();
            let wins = optimizer.best().is_none_or(|best| floor + 1e-3 < bowl(best));
            let is_stopped =
                follow(&mut optimizer, trial.id(), |step| floor + lag(step) - lag(20.0));
            winners += usize::from(wins);
            lost += usize::from(wins && is_stopped);
            stopped += usize::from(is_stopped);
        }
    }
    assert!(lost * 5 <= winners && stopped >= 12, "{lost} of {winners}, {stopped}");
}

#[test]
fn curves_are_stopped_alike_in_any_units_and_for_any_goal() {
    let goals = [
        (Objective::minimize("y"), 1e-12),
        (Objective::maximize("y"), -1e12),
        (Objective::target("y", 0.0), -1.0),
    ];
    for (objective, unit) in goals {
        let builder = Optimizer::builder(line()).objective(objective);
        let mut optimizer = builder.early_stopping(20).build().unwrap();
        let stops = [4.0, 3.0, 2.0, 9.0, 1e200, 1.0].map(|floor| {
            let id = optimizer.ask().unwrap().id();
            follow(&mut optimizer, id, |step| unit * (floor + 1.0 / step))
        });
        assert_eq!(stops, [false, false, false, true, true, false]);
        assert!(optimizer.ask().is_ok());
    }
}

#[test]
fn a_cheap_level_is_dropped_if_it_misleads_saves_nothing_or_fails() {
    type Case = (fn(f64, f64) -> f64, fn(f64) -> f64);
    let cases: [Case; 3] = [
        (|value, share| (2.0 * share - 1.0) * value, |share| share),
        (|value, _| value, |_| 1.0),
        (|value, share| if share < 1.0 { f64::NAN } else { value }, |share| share),
    ];
    for (measure, cost) in cases {
        let mut optimizer = laddered(square()).build().unwrap();
        let result = |trial: &Trial| {
            let share = trial.real("epochs")? / 30.0;
            Ok(Measurement::from(measure(bowl(trial), share)).cost(cost(share)))
        };
        optimizer.run(&Stop::after(36), result).unwrap();
        let cheap = optimizer.trials().iter().filter(is_cheap);
        let wasted: f64 = cheap.filter_map(|trial| trial.result().cost).sum();
        assert!(wasted < 0.25 * optimizer.spent(), "{wasted} of {}", optimizer.spent());
        assert!(bowl(optimizer.best().unwrap()) < 0.01);
    }
}

#[test]
fn a_cheap_level_that_is_nearly_right_saves_cost() {
    let space = || square().real("c", 0.0..=1.0).real("d", 0.0..=1.0);
    let result = |trial: &Trial| {
        let share = trial.real("epochs").map_or(1.0, |epochs| epochs / 30.0);
        let valley = (trial.real("c")? - 0.8).abs() + (trial.real("d")? - 0.2).abs();
        let bias = (1.0 - share) * (0.5 + 0.05 * trial.real("a")?);
        Ok(Measurement::from(bowl(trial) + valley + bias).cost(share))
    };
    let spent = |builder: OptimizerBuilder| {
        let one = |seed| {
            let mut optimizer = builder.clone().seed(seed).build().unwrap();
            optimizer.run(&Stop::after(120).or_target(0.08), result).unwrap();
            optimizer.spent()
        };
        (0..4).map(one).sum::<f64>()
    };
    let (cheap, plain) =
        (spent(laddered(space())), spent(Optimizer::minimize(space().build().unwrap())));
    assert!(cheap < 0.6 * plain, "{cheap} against {plain}");
}

#[test]
fn every_point_of_a_small_space_reaches_the_target_before_it_is_exhausted() {
    let mut optimizer = laddered(Space::builder().integer("n", 1..=6)).build().unwrap();
    let reason = optimizer.run(&Stop::after(50), |trial| trial.real("n")).unwrap();
    assert_eq!((reason, optimizer.feasible().count()), (StopReason::Exhausted, 6));
}

#[test]
fn fidelities_keep_to_the_value_that_a_batch_shares() {
    let mut optimizer = laddered(square().per_batch()).build().unwrap();
    for _ in 0..8 {
        let batch = optimizer.ask_batch(4).unwrap();
        assert!(batch.iter().all(|trial| trial.real("b").unwrap() == batch[0].real("b").unwrap()));
        batch.iter().for_each(|trial| optimizer.tell(trial.id(), bowl(trial)).unwrap());
    }
    assert!(optimizer.feasible().count() > 2);
}

/// Batches with failures, a constraint and a condition, taken up from a saved state before each ask.
#[test]
fn each_kind_of_evidence_crosses_with_the_rest() {
    let space = || {
        square()
            .categorical("kind", ["plain", "deep"])
            .integer("depth", 1..=4)
            .when("kind", ["deep"])
    };
    let plain = || Optimizer::minimize(space().build().unwrap());
    let earlier = || (0..=20).map(|i| f64::from(i) / 20.0).map(|b| ([("b", b)], (b - 0.6).abs()));
    let builders = [
        plain().related(earlier()),
        plain().weigh_costs(true),
        plain().early_stopping(10),
        laddered(space()),
        laddered(space()).related(earlier()).weigh_costs(true),
    ];
    for (case, builder) in builders.into_iter().enumerate() {
        let builder = builder.constraint(Constraint::at_least("room", 0.4));
        let mut optimizer = builder.clone().build().unwrap();
        for _ in 0..16 {
            let saved = serde_json::to_string(&optimizer.state()).unwrap();
            let mut resumed =
                builder.clone().resume(serde_json::from_str(&saved).unwrap()).unwrap();
            let batch = optimizer.ask_batch(3).unwrap();
            assert_eq!((batch.len(), &batch), (3, &resumed.ask_batch(3).unwrap()), "case {case}");
            for trial in batch {
                let (id, a) = (trial.id(), trial.real("a").unwrap());
                let epochs = trial.real("epochs").unwrap_or(30.0);
                let depth = trial.real("depth").unwrap_or(0.0);
                let value =
                    if a > 0.85 { f64::NAN } else { bowl(&trial) + 0.1 * depth + 1.0 / epochs };
                let mut curve = (1..10).filter(|_| case == 2);
                if !curve.any(|step| {
                    optimizer.progress(id, step, value + 0.9 / f64::from(step) - 0.1).unwrap()
                }) {
                    let result = Measurement::from([("value", value), ("room", a)]);
                    optimizer.tell(id, result.cost(epochs * (1.0 + depth))).unwrap();
                }
            }
        }
        let best = optimizer.best().unwrap();
        assert!(best.real("a").unwrap() >= 0.4 && bowl(best) < 0.04, "case {case}: {best:?}");
        let recommended = optimizer.recommend().unwrap();
        assert_eq!(recommended.real("epochs").unwrap_or(30.0), 30.0);
        let is_stopped = |trial: &Trial| trial.status() == Status::Stopped;
        assert_eq!(optimizer.trials().iter().any(is_stopped), case == 2);
    }
}

#[test]
fn a_budget_counts_what_is_told_reckoned_and_pending() {
    assert_refused(Optimizer::minimize(line()).cost_budget(f64::NAN).build(), "cost_budget");
    let mut optimizer = Optimizer::minimize(line()).cost_budget(10.0).build().unwrap();
    optimizer.add([0.1], Measurement::from(1.0).cost(2.0)).unwrap();
    optimizer.add([0.9], 2.0).unwrap();
    assert_eq!(optimizer.spent(), 4.0);
    let batch = optimizer.ask_batch(8).unwrap();
    assert_eq!(batch.len(), 3);
    assert_refused(optimizer.ask(), "is spent, with the pending trials");
    optimizer.cancel(batch[0].id()).unwrap();
    let reason = optimizer.run(&Stop::after(99), |trial| trial.real("x0")).unwrap();
    assert_eq!((reason, optimizer.spent()), (StopReason::Budget, 10.0));
}

#[test]
fn weighing_costs_keeps_away_from_dear_points_that_are_no_better() {
    let spent = |is_weighed: bool, seed| {
        let builder = Optimizer::minimize(square().real("size", 0.0..=1.0).build().unwrap());
        let mut optimizer = builder.seed(seed).weigh_costs(is_weighed).build().unwrap();
        let result = |trial: &Trial| {
            Ok(Measurement::from(bowl(trial)).cost(100f64.powf(trial.real("size")?)))
        };
        optimizer.run(&Stop::after(20), result).unwrap();
        assert!(bowl(optimizer.best().unwrap()) < 0.01);
        optimizer.spent()
    };
    let [plain, weighed] = [false, true].map(|it| (0..3).map(|seed| spent(it, seed)).sum::<f64>());
    assert!(weighed < 0.5 * plain, "{weighed} against {plain}");
}

#[test]
fn a_prior_mean_helps_in_the_wrong_units_and_is_overcome_when_wrong() {
    fn ripples(x: &[f64]) -> f64 {
        x.iter().map(|x| (x - 0.27).powi(2) - 0.05 * (25.0 * (x - 0.27)).cos() + 0.05).sum()
    }
    let trials = |builder: OptimizerBuilder| {
        let count = |seed| {
            let mut optimizer = builder.clone().seed(seed).build().unwrap();
            let stop = Stop::after(70).or_target(0.01);
            optimizer.run(&stop, |trial| Ok(ripples(&trial.point().to_vec()?))).unwrap();
            optimizer.finished()
        };
        (0..6).map(count).sum::<usize>()
    };
    let plain = || Optimizer::minimize(square().build().unwrap());
    let scaled = trials(plain().mean(mean::Function(|x: &[f64]| 40.0 * ripples(x) + 7.0)));
    let mirrored =
        trials(plain().mean(mean::Function(|x: &[f64]| ripples(&[1.0 - x[0], 1.0 - x[1]]))));
    let none = trials(plain());
    assert!(3 * scaled < 2 * none && 2 * mirrored < 3 * none, "{scaled}, {mirrored}, {none}");
}
