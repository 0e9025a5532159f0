//! Earlier studies, curves and fidelities.

use bayesopt::{Measurement, Optimizer, Space, Status};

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
