//! Every way to describe a problem, under every strategy and acquisition.

use serde_json::{Value, json};

use crate::{Lab, cube, names, number, numbers, real, with};

/// A problem in three numbers. Its `loss` starts near 0.5 and can reach 0, and `allows` is its limit.
struct Case {
    study: Value,
    loss: fn(&[f64]) -> f64,
    measure: fn(&[f64]) -> Value,
    allows: fn(&[f64]) -> bool,
}

fn from(x: &[f64], centre: [f64; 3]) -> f64 {
    x.iter().zip(centre).map(|(x, centre)| (x - centre).powi(2)).sum()
}

fn cases() -> Vec<Case> {
    let shared = [
        with(real("x0", 0.0, 1.0), json!({"per_batch": true})),
        real("x1", 0.0, 1.0),
        real("x2", 0.0, 1.0),
    ];
    let bowl = |study, allows| Case {
        study,
        loss: |x| from(x, [0.6, 0.0, 0.5]),
        measure: |x| json!({"y": from(x, [0.6, 0.0, 0.5]), "c": x[0]}),
        allows,
    };
    vec![
        bowl(json!({"rules": ["x0 * x2 <= 0.3"]}), |x| x[0] * x[2] <= 0.3),
        bowl(json!({"cardinality": [{"of": names(3), "max": 2}]}), |x| x.contains(&0.0)),
        bowl(json!({"parameters": shared}), |_| true),
        Case {
            study: json!({"objectives": [{"name": "y", "goal": "target", "value": 0.7}]}),
            loss: |x| (x[0] * x[1] + x[2] - 0.7).abs(),
            measure: |x| json!({"y": x[0] * x[1] + x[2], "c": x[0]}),
            allows: |_| true,
        },
        Case {
            study: json!({"objectives": [{"name": "y", "goal": "minimize", "formula": "(x0 - 0.6)^2 + x1^2 + (x2 - 0.5)^2"}]}),
            loss: |x| from(x, [0.6, 0.0, 0.5]),
            measure: |x| json!({"c": x[0]}),
            allows: |_| true,
        },
    ]
}

/// Runs each case under each part. It is either refused when built, or keeps its limits and improves.
fn cross(field: &str, parts: &[Value]) {
    let mut faults = Vec::new();
    for (index, case) in cases().iter().enumerate() {
        for part in parts {
            let more = json!({field: part, "constraints": [{"name": "c", "max": 1.5}]});
            let mut lab = match Lab::try_new(with(cube(3, more), case.study.clone())) {
                Ok(lab) => lab,
                Err(refusal) => {
                    let learns =
                        ["knowledge_gradient", "kg", "pes"].iter().any(|name| part == name);
                    let is_fair = index == 4 && (learns || part["published"] == true);
                    assert!(is_fair && refusal.contains("formula"), "{part}: {refusal}");
                    continue;
                }
            };
            let start = [0.1, 0.0, 0.1];
            lab.add(
                json!({"x0": start[0], "x1": start[1], "x2": start[2]}),
                (case.measure)(&start),
            );
            let measure = |params: &Value| (case.measure)(&numbers(params));
            let batches = Vec::from_iter((0..8).map(|_| lab.run(1, 2, measure)));
            let seen = batches.concat();
            // A shared value may be safe for only one trial.
            let least = if index == 2 && part == "safe" { 1 } else { 2 };
            let is_full = batches.iter().all(|batch| batch.len() >= least);
            let is_shared = index != 2
                || batches
                    .iter()
                    .flat_map(|it| it.windows(2))
                    .all(|it| number(&it[0]["x0"]) == number(&it[1]["x0"]));
            let chosen = numbers(&lab.read("recommend")["params"]);
            let is_allowed =
                seen.iter().map(numbers).chain([chosen.clone()]).all(|x| (case.allows)(&x));
            // `safe` has hardly left its start by now.
            let bar = (case.loss)(&start) * if part == "safe" { 0.98 } else { 0.1 };
            if !(is_full && is_shared && is_allowed && (case.loss)(&chosen) < bar) {
                faults
                    .push(format!("case {index} under {part}: {} trials, {chosen:?}", seen.len()));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn every_strategy_honours_each_description_or_refuses_it() {
    let named = ["auto", "standard", "trust_region", "dsa", "line", "knowledge_gradient", "safe"];
    let published = json!({"kind": "dsa", "published": true});
    cross("strategy", &Vec::from_iter(named.map(Value::from).into_iter().chain([published])));
}

#[test]
fn every_acquisition_honours_each_description_or_refuses_it() {
    cross("acquisition", &["ei", "pi", "ucb", "kg", "thompson", "mes", "pes"].map(Value::from));
}
