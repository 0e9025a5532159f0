use serde_json::{Value, json};

use crate::{Lab, assert_refused, bowl, cube, names, numbers, real, with};

fn used(params: &Value) -> Vec<f64> {
    numbers(params).into_iter().filter(|&amount| amount != 0.0).collect()
}

fn mixture(count: usize, cardinality: Value) -> Value {
    let weights = Value::from_iter(names(count).into_iter().map(|name| (name, 1)));
    let total = json!([{"weights": weights, "min": 1, "max": 1}]);
    let cardinality = [with(json!({"of": names(count)}), cardinality)];
    cube(count, json!({"linear_constraints": total, "cardinality": cardinality}))
}

#[test]
fn the_best_few_of_a_mixture_are_found() {
    let mut lab = Lab::new(mixture(8, json!({"max": 3, "least": 0.05})));
    for amounts in lab.run(40, 1, bowl(&[0.0, 0.5, 0.0, 0.0, 0.3, 0.0, 0.2, 0.0])).iter().map(used)
    {
        assert!(amounts.len() <= 3 && amounts.iter().all(|&amount| amount >= 0.05), "{amounts:?}");
        assert!((amounts.iter().sum::<f64>() - 1.0).abs() < 1e-11);
    }
    assert!(lab.best("y") < 1e-3, "{}", lab.best("y"));
    assert_eq!(used(&lab.read("recommend")["params"]).len(), 3);
}

#[test]
fn the_largest_amounts_are_kept_whatever_their_sign() {
    let parameters = Vec::from_iter(names(4).iter().map(|name| real(name, -0.7, 1.3)));
    let cardinality = json!([{"of": names(4), "max": 2, "least": 0.1}]);
    let mut lab = Lab::new(cube(0, json!({"parameters": parameters, "cardinality": cardinality})));
    for amounts in lab.run(30, 1, bowl(&[0.2, -0.5, 0.1, 0.8])).iter().map(used) {
        assert!(
            amounts.len() <= 2 && amounts.iter().all(|amount| amount.abs() >= 0.1),
            "{amounts:?}"
        );
    }
    assert!(lab.best("y") < 0.05 + 1e-3, "{}", lab.best("y"));
}

#[test]
fn overlapping_groups_of_steps_are_exhausted_exactly() {
    let dose = |name: &String| with(real(name, 0.0, 0.3), json!({"step": 0.1}));
    let cardinality =
        json!([{"of": ["x0", "x1"], "max": 1, "least": 0.15}, {"of": ["x1", "x2"], "max": 1}]);
    let parameters = Vec::from_iter(names(3).iter().map(dose));
    let mut lab = Lab::new(cube(0, json!({"parameters": parameters, "cardinality": cardinality})));
    // Without x1 there are 3 × 4 settings, and with it 2.
    assert_eq!(lab.run(1, 30, bowl(&[0.0])).len(), 14);
}

#[test]
fn an_inactive_ingredient_is_not_in_use() {
    let kind = json!({"name": "kind", "type": "categorical", "values": ["plain", "doped"]});
    let dopant = with(real("dopant", 0.0, 1.0), json!({"when": {"kind": ["doped"]}}));
    let cardinality = json!([{"of": ["dopant", "filler"], "max": 1}]);
    let parameters = [kind, dopant, real("filler", 0.0, 1.0)];
    let mut lab = Lab::new(cube(0, json!({"parameters": parameters, "cardinality": cardinality})));
    lab.add(json!({"kind": "plain", "filler": 0.2}), json!({"y": 2}));
    lab.add(json!({"kind": "doped", "dopant": 0.001, "filler": 0.2}), json!({"y": 1}));
    assert_eq!(lab.best("y"), 2.0);
}

#[test]
fn a_cardinality_that_cannot_work_is_refused() {
    let limited =
        |more| cube(2, json!({"cardinality": [with(json!({"of": names(2), "max": 1}), more)]}));
    let never_zero = json!({"parameters": [real("x0", 0.0, 1.0), real("x1", 0.1, 1.0)]});
    let small =
        json!({"parameters": Vec::from_iter(names(3).iter().map(|name| real(name, 0.0, 0.4)))});
    for (study, words) in [
        (limited(json!({"max": 0})), &["`max`"][..]),
        (limited(json!({"of": ["x0", "x7"]})), &["`x7`"]),
        (limited(json!({"of": ["x0", "x0"]})), &["`x0`", "twice"]),
        (limited(json!({"least": 2})), &["`x0`", "`least`"]),
        (with(limited(json!({})), never_zero), &["`x1`", "0 is not"]),
        (with(limited(json!({"least": 0.3})), json!({"max_step": 0.1})), &["`x0`", "`max_step`"]),
        (with(mixture(3, json!({"max": 2})), small), &["no setting", "cardinality"]),
    ] {
        assert_refused(Lab::try_new(study), words);
    }
}
