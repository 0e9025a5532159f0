use bayesopt::{Constraint, Optimizer};
use serde_json::json;

use crate::{assert_refused, cube, drive, moved, study};

/// Only a disc of 2% of the square is feasible, and the objective prefers the far corner.
fn island(x: &[f64]) -> [(&'static str, f64); 2] {
    [("y", -x[0] - x[1]), ("miss", (x[0] - 0.8).powi(2) + (x[1] - 0.8).powi(2))]
}

#[test]
fn feasibility_is_sought_first_and_then_the_optimum_on_its_border() {
    for acquisition in ["ei", "ucb", "thompson", "mes", "pes"] {
        let fields =
            json!({"constraints": [{"name": "miss", "max": 0.0064}], "acquisition": acquisition});
        let mut optimizer = study(2, fields).unwrap().build().unwrap();
        for x in [[0.1, 0.1], [0.5, 0.2], [0.2, 0.6], [0.9, 0.1], [0.4, 0.9], [0.5, 0.5]] {
            optimizer.add(x, island(&x)).unwrap();
        }
        assert!(optimizer.best().is_none());
        assert_refused(optimizer.recommend_tried(), "no result is feasible");
        drive(&mut optimizer, 20, 1, island);
        assert!(optimizer.best().unwrap().values()["miss"] <= 0.0064);
        let [(_, y), (_, miss)] = island(&optimizer.recommend().unwrap().to_vec().unwrap());
        assert!(
            miss <= 0.0064 && y > -1.6 + 0.08 * 2f64.sqrt() - 0.02,
            "{acquisition}: {y}, {miss}"
        );
    }
}

#[test]
fn a_batch_seeks_feasibility_in_more_than_one_place() {
    let mut optimizer =
        study(2, json!({"constraints": [{"name": "c", "min": 2.0}]})).unwrap().build().unwrap();
    drive(&mut optimizer, 1, 8, |x| [("y", x[0]), ("c", (7.0 * x[0]).sin() * (6.0 * x[1]).cos())]);
    let batch = drive(&mut optimizer, 1, 5, |_| [("y", 0.0), ("c", 0.0)]);
    assert!(batch.iter().any(|x| moved(x, &batch[0]) > 0.2), "{batch:?}");
}

#[test]
fn a_band_on_a_minimised_objective_holds() {
    let builder = Optimizer::minimize(cube(1)).constraint(Constraint::between("value", 3.0, 6.0));
    let mut optimizer = builder.build().unwrap();
    drive(&mut optimizer, 14, 1, |x| 10.0 * x[0]);
    assert!((3.0..3.1).contains(&optimizer.best().unwrap().values()["value"]));
    assert!((0.3..0.31).contains(&optimizer.recommend().unwrap().real("x0").unwrap()));
}

#[test]
fn a_constraint_that_was_not_measured_is_not_met() {
    let mut optimizer =
        study(1, json!({"constraints": [{"name": "c", "max": 1}]})).unwrap().build().unwrap();
    drive(&mut optimizer, 8, 1, |x| [("y", x[0]), ("c", f64::NAN)]);
    assert!(optimizer.best().is_none());
    assert_refused(optimizer.recommend(), "no result is feasible");
}
