use argmin::core::{CostFunction, Executor};
use bayesopt::{Interrupted, Optimizer, Space};
use serde_json::json;

use crate::{Lab, assert_refused, cube, number};

#[test]
fn a_late_outcome_keeps_a_result_from_being_best_until_it_comes() {
    let mut lab = Lab::new(cube(1, json!({"constraints": [{"name": "purity", "min": 0.9}]})));
    lab.add(json!({"x0": 0.1}), json!({"y": 5, "purity": 0.95}));
    lab.add(json!({"x0": 0.5}), json!({"y": 3, "purity": 0.95}));
    let early = json!({"op": "tell", "params": {"x0": 0.9}, "values": {"y": 1}});
    assert_refused(lab.try_call(early.clone()), &["`purity`", "`unmeasured`"]);
    lab.call(crate::with(early, json!({"unmeasured": ["purity"]})));
    assert_eq!(lab.read("history")["trials"][2]["status"], "complete");
    assert_eq!(lab.best("y"), 3.0);
    let predicted = lab.call(json!({"op": "predict", "params": [{"x0": 0.9}]}));
    assert!((number(&predicted["mean"]["y"][0]) - 1.0).abs() < 0.3);

    let late = |values| json!({"op": "tell", "id": 2, "values": values});
    assert_refused(lab.try_call(late(json!({"y": 2, "purity": 0.97}))), &["trial 2", "amend"]);
    lab.call(late(json!({"purity": 0.97})));
    assert_eq!(lab.read("best")["values"], json!({"purity": 0.97, "y": 1.0}));
    lab.call(json!({"op": "amend", "id": 2, "values": {"purity": 0.97}, "unmeasured": ["y"]}));
    assert_eq!(lab.best("y"), 3.0);
}

#[test]
fn notes_and_a_cost_outlast_a_correction_and_a_save() {
    let mut lab = Lab::new(cube(1, json!({})));
    let notes = json!({"operator": "A", "plate": 3, "pH": 7.25, "fresh": true});
    let told = |cost| json!({"op": "tell", "params": {"x0": 0.5}, "values": {"y": 1}, "notes": notes, "cost": cost});
    assert_refused(lab.try_call(told(-1.0)), &["cost"]);
    lab.call(told(12.5));
    lab.call(json!({"op": "amend", "id": 0, "values": {"y": 2}}));
    lab.edit(|_| ()).unwrap();
    let trial = lab.read("history")["trials"][0].take();
    assert_eq!((&trial["notes"], &trial["cost"]), (&notes, &json!(12.5)));
}

#[test]
fn an_error_under_argmin_leaves_the_results_so_far() {
    struct Licensed(std::cell::Cell<u32>);

    impl CostFunction for Licensed {
        type Param = Vec<f64>;
        type Output = f64;

        fn cost(&self, x: &Vec<f64>) -> Result<f64, argmin::core::Error> {
            self.0.set(self.0.get().checked_sub(1).ok_or(std::io::Error::other("no licence"))?);
            Ok(x[0] * x[0])
        }
    }

    let run = |solver: Optimizer, calls: u32| {
        Executor::new(Licensed(calls.into()), solver).configure(|state| state.max_iters(9)).run()
    };
    let solver = Optimizer::minimize(Space::from_bounds([-1.0..=2.0]).unwrap()).build().unwrap();
    let error = run(solver, 5).err().unwrap();
    assert!(error.is::<std::io::Error>() && error.to_string() == "no licence");
    let rescued = error.downcast::<Interrupted>().unwrap().optimizer;
    assert_eq!((rescued.feasible().count(), rescued.pending().count()), (5, 1));
    assert_eq!(run(rescued, 9).unwrap().solver.feasible().count(), 14);
}
