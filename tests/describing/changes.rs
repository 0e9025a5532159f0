use serde_json::{Value, json};

use crate::{Lab, assert_refused, bowl, cube, real, with};

fn heat(earlier: f64) -> Value {
    with(real("heat", 20.0, 90.0), json!({"earlier": earlier}))
}

#[test]
fn an_added_parameter_has_its_earlier_value_in_old_results() {
    let mut lab = Lab::new(cube(1, json!({})));
    lab.run(3, 1, bowl(&[0.3]));
    let add = |parameter: Value| {
        move |study: &mut Value| study["parameters"] = json!([real("x0", 0.0, 1.0), parameter])
    };
    assert_refused(lab.edit(add(real("heat", 20.0, 90.0))), &["trial 0", "`heat`", "`earlier`"]);
    assert_refused(
        lab.edit(add(with(heat(0.0), json!({"earlier": "warm"})))),
        &["`heat`", "`earlier`"],
    );
    lab.edit(add(heat(52.0))).unwrap();
    lab.call(json!({"op": "amend", "id": 1, "params": {"heat": 30}, "values": {"y": 1}}));
    lab.add(json!({"x0": 0.5}), json!({"y": 1}));
    lab.add(json!({"x0": 0.6, "heat": 52}), json!({"y": 1}));

    // A slip in `earlier` can be put right, and changes nothing that was told.
    lab.edit(add(heat(25.0))).unwrap();
    let history = lab.read("history");
    let heats = history["trials"].as_array().unwrap().iter().map(|trial| &trial["params"]["heat"]);
    assert_eq!(Vec::from_iter(heats), [25.0, 30.0, 25.0, 25.0, 52.0]);
}

#[test]
fn a_dropped_parameter_can_come_back() {
    let mut lab = Lab::new(cube(2, json!({})));
    let before = lab.run(3, 1, bowl(&[0.3]));
    let set = |parameters: Value, dropped: Value| {
        move |study: &mut Value| (study["parameters"], study["dropped"]) = (parameters, dropped)
    };
    let (x0, x1) = (real("x0", 0.0, 1.0), with(real("x1", 0.0, 1.0), json!({"earlier": 0.5})));
    assert_refused(lab.edit(set(json!([x0]), json!([]))), &["`x1`", "`dropped`"]);
    assert_refused(lab.edit(set(json!([x0, x1]), json!(["x1"]))), &["`x1`", "`dropped`"]);
    lab.edit(set(json!([x0]), json!(["x1"]))).unwrap();
    assert_eq!(lab.run(1, 1, bowl(&[0.3]))[0].as_object().unwrap().len(), 1);
    lab.call(json!({"op": "amend", "id": 0, "values": {"y": 9}}));
    lab.add(json!({"x0": 0.1, "x1": 0.9}), json!({"y": 1}));

    lab.edit(set(json!([x0, x1]), json!([]))).unwrap();
    let trials = lab.read("history")["trials"].take();
    (0..3).for_each(|id| assert_eq!(trials[id]["params"], before[id]));
    assert_eq!([&trials[3]["params"]["x1"], &trials[4]["params"]["x1"]], [0.5, 0.9]);
}
