use bayesopt::{Objective, Optimizer, Space};
use serde_json::{Value, json};

use crate::{Lab, assert_refused, bowl, cube, number, numbers, real, with};

fn objective(more: Value) -> Value {
    json!({"objectives": [with(json!({"name": "y", "goal": "minimize"}), more)]})
}

#[test]
fn a_target_is_hit_and_the_outcome_itself_is_learnt() {
    let mut lab = Lab::new(cube(2, objective(json!({"goal": "target", "value": 7.4}))));
    let acidity = |x: &[f64]| 4.0 + 3.0 * x[0] + 4.0 * x[0] * x[1];
    lab.run(14, 1, |params| json!({"y": acidity(&numbers(params))}));
    assert!((lab.best("y") - 7.4).abs() < 3e-3, "{}", lab.best("y"));
    assert!((acidity(&numbers(&lab.read("recommend")["params"])) - 7.4).abs() < 0.01);
    let predicted = lab.call(json!({"op": "predict", "params": [{"x0": 0.5, "x1": 0.4}]}));
    assert!((number(&predicted["mean"]["y"][0]) - 6.3).abs() < 0.2);
}

#[test]
fn a_front_takes_misses_on_either_side_alike() -> bayesopt::Result<()> {
    let mut optimizer = Optimizer::builder(Space::from_bounds([0.0..=1.0])?)
        .objective(Objective::target("pH", 7.0).reference(5.0))
        .objective(Objective::maximize("yield").reference(0.0))
        .build()?;
    for (x, acidity, amount) in [(0.1, 6.5, 1.0), (0.4, 8.0, 3.0), (0.8, 5.5, 2.0)] {
        optimizer.add([x], [("pH", acidity), ("yield", amount)])?;
    }
    assert_eq!(Vec::from_iter(optimizer.pareto().iter().map(|trial| trial.id())), [0, 1]);
    assert_eq!(optimizer.hypervolume()?, 3.5);
    Ok(())
}

#[test]
fn predictions_and_intervals_keep_to_a_range() {
    let grid = Vec::from_iter((0..=40).map(|at| json!({"x0": f64::from(at) / 40.0})));
    let extremes = |range: Value| {
        let mut lab = Lab::new(cube(1, objective(json!({"range": range}))));
        for (x, y) in [(0.2, 0), (0.3, 0), (0.4, 20), (0.5, 55), (0.6, 90), (0.7, 100), (0.8, 100)]
        {
            lab.add(json!({"x0": x}), json!({"y": y}));
        }
        let (at, held_out) =
            (lab.call(json!({"op": "predict", "params": grid})), lab.read("validate"));
        let lists = ["mean", "low", "high"].map(|part| &at[part]["y"]).into_iter();
        let lists = lists.chain(["predicted", "low", "high"].map(|part| &held_out["y"][part]));
        lists.flat_map(numbers).fold((50.0, 50.0), |(low, high), y| (y.min(low), y.max(high)))
    };
    assert_eq!(extremes(json!([0, 100])), (0.0, 100.0));
    let (low, high) = extremes(json!([0, null]));
    assert!(low == 0.0 && high > 100.0);
}

fn priced() -> Value {
    let cost = json!({"name": "cost", "goal": "minimize", "formula": "2 * x0 + 5 * x1"});
    cube(2, json!({"objectives": [{"name": "y", "goal": "minimize"}, cost]}))
}

#[test]
fn a_formula_is_computed_and_never_told() {
    let mut lab = Lab::new(priced());
    lab.run(14, 1, bowl(&[0.8]));
    assert!(lab.read("pareto")["front"].as_array().unwrap().len() >= 7);
    let at = lab.call(json!({"op": "predict", "params": [{"x0": 0.1, "x1": 0.02}]}));
    assert_eq!((&at["mean"]["cost"], &at["sd"]["cost"]), (&json!([0.3]), &json!([0.0])));
    assert!(
        lab.read("validate")["cost"].is_null() && lab.read("report")["models"]["cost"].is_null()
    );

    let told = |cost| json!({"op": "tell", "params": {"x0": 1, "x1": 1}, "values": {"y": 1, "cost": cost}});
    assert_refused(lab.try_call(told(6)), &["`cost`", "formula"]);
    assert_eq!(lab.call(told(7))["id"], 14);
    lab.call(json!({"op": "amend", "id": 14, "params": {"x1": 0}, "values": {"y": 1}}));
    assert_eq!(lab.read("history")["trials"][14]["values"]["cost"], 2.0);
    lab.edit(|study| study["objectives"][1]["formula"] = json!("9 * x0")).unwrap();
    assert_eq!(lab.read("history")["trials"][14]["values"]["cost"], 9.0);
    let overwrite = |study: &mut Value| {
        study["objectives"][0]["formula"] = json!("x0");
        study["constraints"] = json!([{"name": "heat", "max": 1}]);
    };
    assert_refused(lab.edit(overwrite), &["`y`", "measured values"]);
}

#[test]
fn the_cheapest_setting_that_is_good_enough_is_found() {
    let cost = json!([{"name": "cost", "goal": "minimize", "formula": "x0 + x1"}]);
    let mut lab =
        Lab::new(cube(2, json!({"objectives": cost, "constraints": [{"name": "y", "max": 0.08}]})));
    lab.run(25, 1, bowl(&[0.7]));
    assert!((1.0..1.01).contains(&lab.best("cost")), "{}", lab.best("cost"));
}

#[test]
fn a_constraint_on_a_formula_holds_for_every_suggestion() {
    let kind = json!({"name": "kind", "type": "categorical", "values": [0, 1]});
    let extra = with(real("extra", 0.5, 1.0), json!({"when": {"kind": [1]}}));
    let budget = json!([{"name": "cost", "max": 0.6, "formula": "x + extra"}]);
    let mut lab = Lab::new(cube(
        0,
        json!({"parameters": [real("x", 0.0, 1.0), kind, extra], "constraints": budget}),
    ));
    for params in lab.run(12, 1, |params| json!({"y": -number(&params["x"])})) {
        assert!(number(&params["x"]) + params["extra"].as_f64().unwrap_or(0.0) <= 0.6, "{params}");
    }
    assert!(lab.best("cost") > 0.5999);
}

#[test]
fn importances_are_given_for_every_outcome() {
    let mut lab = Lab::new(priced());
    lab.run(2, 5, |params| json!({"y": params["x0"]}));
    let shares = lab.read("importances")["importances"].take();
    assert!(number(&shares["y"]["x0"]) > 0.98, "{shares}");
    assert!((number(&shares["cost"]["x1"]) - 25.0 / 29.0).abs() < 0.03, "{shares}");
}

#[test]
fn outcomes_that_cannot_work_are_refused_by_name() {
    let target = || objective(json!({"goal": "target", "value": 3}));
    let checked = |more| with(objective(more), json!({"constraints": [{"name": "c", "max": 1}]}));
    let budget = json!({"constraints": [{"name": "cost", "max": 1, "formula": "x0"}]});
    for (more, words) in [
        (objective(json!({"goal": "target"})), &["`y`", "`value`"][..]),
        (objective(json!({"value": 3})), &["`y`", "`target`"]),
        (objective(json!({"range": [1, 0]})), &["`y`", "`range`"]),
        (objective(json!({"range": [1]})), &["objectives[0].range", "two ends"]),
        (objective(json!({"goal": "target", "value": 3, "range": [0, 1]})), &["`y`", "outside"]),
        (json!({"constraints": [{"name": "c", "min": 2, "range": [0, 1]}]}), &["`c`", "`range`"]),
        (objective(json!({"formula": "x0"})), &["nothing to measure"]),
        (checked(json!({"formula": "x0 * c"})), &["`y`", "`c`"]),
        (checked(json!({"formula": "x0", "noise": 1})), &["`y`", "`noise`"]),
        (json!({"constraints": [{"name": "y", "max": 1, "formula": "x0"}]}), &["`y`", "once"]),
        (
            json!({"constraints": [{"name": "c", "min": 3, "formula": "x0"}]}),
            &["no setting", "c >= 3"],
        ),
        (
            with(checked(json!({"formula": "x0"})), json!({"acquisition": "variance"})),
            &["`y`", "formula"],
        ),
        (
            with(checked(json!({"formula": "x0"})), json!({"acquisition": "pes"})),
            &["`y`", "formula"],
        ),
        (
            with(checked(json!({"formula": "x0"})), json!({"strategy": "knowledge_gradient"})),
            &["`y`", "formula"],
        ),
        (with(target(), json!({"strategy": "explore"})), &["`Explore`", "`y`"]),
        (with(budget, json!({"strategy": "safe"})), &["`Safe`", "measured"]),
    ] {
        assert_refused(Lab::try_new(cube(2, more)), words);
    }
}
