use serde_json::json;

use crate::{Lab, assert_refused, cube, real, with};

#[test]
fn a_misspelt_setting_gets_its_name_its_place_and_the_choices() {
    let parameter =
        |more| json!({"parameters": [real("a", 0.0, 1.0), with(real("b", 0.0, 1.0), more)]});
    for (more, words) in [
        (json!({"rule": []}), ["`rule`", "line 1", "`rules`"]),
        (parameter(json!({"perbatch": true})), ["`perbatch`", "parameters[1]", "`per_batch`"]),
        (parameter(json!({"type": "float"})), ["`float`", "parameters[1].type", "`real`"]),
        (parameter(json!({"values": [1]})), ["`values`", "parameters[1]", "`b`"]),
        (
            json!({"objectives": [{"name": "y", "goal": "hit"}]}),
            ["`hit`", "objectives[0].goal", "`target`"],
        ),
        (json!({"cardinality": [{"of": [], "most": 1}]}), ["`most`", "cardinality[0]", "`max`"]),
        (json!({"strategy": "turbo"}), ["`turbo`", "strategy", "`trust_region`"]),
        (json!({"acquisition": {"bta": 1, "kind": "ucb"}}), ["`bta`", "acquisition", "`beta`"]),
        (json!({"acquisition": {"beta": "1", "kind": "ucb"}}), ["`beta`", "acquisition", "f64"]),
        (
            json!({"kernel": {"kind": "sum", "of": ["linear", {"kind": "rbf", "metric": "ful"}]}}),
            ["`ful`", "kernel.of[1].metric", "`full`"],
        ),
        (json!({"batch": "tops"}), ["`tops`", "batch", "`top`"]),
    ] {
        assert_refused(Lab::try_new(cube(1, more)), &words);
    }
}

/// These numbers are written as no formatter would, which is what `arbitrary_precision` trips on.
#[test]
fn numbers_are_read_in_any_spelling_and_fields_in_any_order() {
    let mut lab = Lab::new(cube(1, json!({})));
    let request = r#"{"study": {
        "parameters": [
            {"low": 1.0e-3, "high": 1.50, "earlier": 0.50, "name": "x", "type": "real"},
            {"name": "n", "type": "integer", "low": 1.0, "high": 4e0},
            {"name": "c", "type": "categorical", "values": [1, 2.50], "descriptors": {"1.0": [0.10], "2.5": [1E1]}}],
        "objectives": [{"name": "y", "goal": "target", "value": 7.40, "range": [0.00, null]}],
        "max_step": {"x": 0.50}, "proximal": 0.250, "batch": {"min_distance": 1e-2},
        "acquisition": {"beta": 1.50, "kind": "ucb"}, "kernel": {"kind": "periodic", "period": 2.00, "on": ["x"]}
    }, "op": "new"}"#;
    lab.try_text(request).unwrap();
    lab.try_text(
        r#"{"params": {"x": 0.10, "n": 2.0, "c": 1.00}, "values": {"y": 1.10}, "op": "tell"}"#,
    )
    .unwrap();
    lab.try_text(
        r#"{"op": "tell", "params": {"x": 2e-1, "n": 3, "c": 2.5}, "values": {"y": 2E0}}"#,
    )
    .unwrap();
    let saved = lab.read("state");
    assert_eq!(
        saved["state"]["optimizer"]["trials"][0]["params"],
        json!({"x": 0.1, "n": 2, "c": 1})
    );
    lab.edit(|_| ()).unwrap();
    assert_eq!(lab.read("state"), saved);
}

#[test]
fn a_level_is_the_same_in_any_unicode_form_and_any_spelling_of_a_number() {
    let study = |values| {
        cube(0, json!({"parameters": [{"name": "c", "type": "categorical", "values": values}]}))
    };
    let mut lab = Lab::new(with(
        study(json!(["caf\u{e9}", "1", 2, "tea"])),
        json!({"rules": ["c != 'cafe\u{301}'"]}),
    ));
    for (id, (told, level)) in [
        (json!("cafe\u{301}"), json!("caf\u{e9}")),
        (json!(1.0), json!("1")),
        (json!("2.0"), json!(2)),
    ]
    .into_iter()
    .enumerate()
    {
        lab.add(json!({"c": told}), json!({"y": id}));
        assert_eq!(lab.read("history")["trials"][id]["params"]["c"], level);
    }
    assert_eq!(lab.best("y"), 1.0);
    assert_refused(Lab::try_new(study(json!(["caf\u{e9}", "cafe\u{301}"]))), &["twice"]);
}

#[cfg(feature = "store")]
#[test]
fn every_field_has_a_form_in_toml() {
    let text = r#"
        dropped = ["stirring"]
        rules = ['solvent != "DCM" || a <= 0.5']
        cardinality = [{ of = ["a", "b"], max = 1, least = 0.01 }]
        parameters = [
          { name = "a", type = "real", low = 0, high = 1, per_batch = true },
          { name = "b", type = "integer", low = 0, high = 5.0, earlier = 0 },
          { name = "solvent", type = "categorical", values = ["DCM", "water"], descriptors = { DCM = [8.9], water = [80] } },
        ]
        objectives = [{ name = "pH", goal = "target", value = 7.4, range = [0, inf] }]
        constraints = [{ name = "cost", max = 3, formula = "2 * a + b" }]
        strategy = { global_steps = true, kind = "trust_region" }"#;
    let study: bayesopt::Study = toml_edit::de::from_str(text).unwrap();
    assert_eq!(study.builder().unwrap().build().unwrap().ask_batch(2).unwrap().len(), 2);
    assert_eq!(study, toml_edit::de::from_str(&bayesopt::store::to_toml(&study).unwrap()).unwrap());
    let misspelt = toml_edit::de::from_str::<bayesopt::Study>(&text.replace("earlier", "earlir"));
    assert_refused(misspelt, &["line 7", "`earlir`", "`earlier`"]);
}
