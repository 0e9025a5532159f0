//! Mutated studies, states and requests: the pipe answers each, and a refusal changes nothing.

use bayesopt::Random;
use bayesopt::rand::seq::IndexedRandom;
use bayesopt::rand::{RngExt, SeedableRng};
use serde_json::{Value as Json, json};

use crate::lab::*;
use crate::pipe::Pipe;
use crate::saving::campaign;

/// Saved studies of every strategy and of most parts, with every setting written out.
fn corpus() -> Vec<Json> {
    let base = campaign("standard");
    let sum = json!({"kind": "sum", "of": [
        {"kind": "periodic", "period": 0.5, "on": ["x"]},
        {"kind": "product", "of": ["linear", {"kind": "matern32", "metric": "full"}]},
    ]});
    let hessian = json!({"kind": "correlated", "hessian": [[2, 1], [1, 3]], "on": ["rate", "x"]});
    let parts = [
        json!({"kernel": sum, "mean": "linear", "acquisition": "thompson"}),
        json!({"kernel": hessian, "acquisition": "mes", "proximal": 0.3}),
        json!({"surrogate": {"kind": "gp", "fixed": {"noise_share": 0.01, "length": 0.5, "amplitude": 1}}}),
        json!({"acquisition": "ucb", "max_step": {"x": 0.5}, "replicates": true}),
        json!({"acquisition": "pes", "constraints": [{"name": "y", "min": 0, "max": 1, "noise": 0.1}]}),
        json!({"acquisition": "pi", "initial_design": {"kind": "latin_hypercube", "size": 30}}),
        json!({"linear_constraints": [{"weights": {"rate": 2, "x": 1}, "min": 0, "max": 1}]}),
    ];
    let front = Lab::new(with(
        json!(base.study),
        json!({"objectives": [
            {"name": "y", "goal": "minimize", "reference": 3},
            {"name": "z", "goal": "maximize"},
        ]}),
    ));
    let varied = parts.map(|parts| base.changed(with(json!(base.study), parts)).unwrap());
    let labs = STRATEGIES
        .iter()
        .map(|strategy| campaign(strategy))
        .chain(varied)
        .chain([front.fill(12, bowl)]);
    let asked = labs.map(|mut lab| {
        lab.optimizer.ask().unwrap();
        json!(lab.saved())
    });
    asked.collect()
}

fn requests() -> Vec<Json> {
    let point = json!({"solvent": "oil", "rate": 0.1, "x": 0.2});
    vec![
        json!({"op": "ask", "count": 2, "context": {"rate": 0.5}, "current": {"x": 0.1}}),
        json!({"op": "tell", "id": 16, "params": point, "values": {"y": 1}, "sd": {"y": 0.1}}),
        json!({"op": "tell", "params": point, "values": {"y": 1}}),
        json!({"op": "amend", "id": 2, "params": point, "values": {"y": 1}}),
        json!({"op": "retract", "id": 1}),
        json!({"op": "fail", "id": 14}),
        json!({"op": "cancel", "id": 16}),
        json!({"op": "predict", "params": [point]}),
        json!({"op": "scores", "params": [point]}),
        json!({"op": "recommend", "context": {"x": 0.5}}),
        json!({"op": "pareto", "reference": {"y": 3}}),
        json!({"op": "validate"}),
        json!({"op": "report"}),
    ]
}

fn pointers(json: &Json, prefix: &str) -> Vec<String> {
    let children: Vec<(String, &Json)> = match json {
        Json::Array(items) => (0..).map(|index: usize| index.to_string()).zip(items).collect(),
        Json::Object(fields) => fields.iter().map(|(k, v)| (k.replace('/', "~1"), v)).collect(),
        _ => Vec::new(),
    };
    let below =
        children.iter().flat_map(|(key, child)| pointers(child, &format!("{prefix}/{key}")));
    below.chain([prefix.to_owned()]).collect()
}

/// Changes one value at or below `part`: mostly a number, since other changes rarely parse.
fn mutate(json: &mut Json, part: &str, random: &mut Random) {
    let Some(mut places) = json.pointer(part).map(|below| pointers(below, part)) else { return };
    let donor = json.pointer(places.choose(random).unwrap()).unwrap().clone();
    if random.random_bool(0.7) {
        places.retain(|place| json.pointer(place).unwrap().is_number());
    }
    let Some(value) = places.choose(random).and_then(|place| json.pointer_mut(place)) else {
        return;
    };
    let numbers = json!([
        0,
        1,
        -1,
        2,
        7,
        0.5,
        -0.0,
        1e-9,
        1e-300,
        5e-324,
        1e9,
        1e154,
        1e300,
        f64::MAX,
        f64::MIN,
        u32::MAX,
        1_u64 << 53,
        i64::MIN,
        u64::MAX
    ]);
    let others = json!([null, "", "y", "x", "failed", "pending", true, [], {}]);
    let pick = |list: &Json, random: &mut Random| list.as_array().unwrap().choose(random).cloned();
    match (value, random.random_range(0..4)) {
        (Json::Array(items), 0) => items.truncate(items.len() / 2),
        (Json::Array(items), 1) => items.extend(items.first().cloned()),
        (Json::Object(fields), 0 | 1) => fields.retain(|_, _| random.random_bool(0.7)),
        (value, _) if value.is_number() => *value = pick(&numbers, random).unwrap(),
        (value, 2) => *value = donor,
        (value, _) => *value = pick(&others, random).unwrap(),
    }
}

fn fuzz(seeds: std::ops::Range<u64>) {
    let (corpus, requests) = (corpus(), requests());
    each(&seeds.collect::<Vec<_>>(), |seed| {
        let (mut pipe, mut random) = (Pipe::start(), Random::seed_from_u64(seed));
        let mut saved = corpus.choose(&mut random).unwrap().clone();
        pipe.call(json!({"op": "resume", "state": saved}));
        for _ in 0..random.random_range(0..4) {
            let parts = ["/study", "/study", "/optimizer", "/optimizer/memory"];
            mutate(&mut saved, parts.choose(&mut random).unwrap(), &mut random);
        }
        let opening = match seed % 5 {
            0 => json!({"op": "new", "study": saved["study"]}),
            _ => json!({"op": "resume", "state": saved}),
        };
        let mut script = vec![opening];
        for _ in 0..3 {
            let mut request = requests.choose(&mut random).unwrap().clone();
            mutate(&mut request, "", &mut random);
            script.push(request);
        }
        script.extend(["ask", "recommend", "best"].map(|op| json!({"op": op})));
        for request in script {
            let (before, mut line) = (pipe.op("state"), request.to_string().into_bytes());
            if random.random_bool(0.05) {
                let at = random.random_range(0..line.len());
                line[at] = *b"\0\xff\"\\{[,:e-9".choose(&mut random).unwrap();
            }
            if pipe.send(&line).get("error").is_some() {
                assert_eq!(pipe.op("state"), before, "{request}");
            }
        }
        // Whatever was accepted can be saved and taken up again.
        let state = pipe.op("state")["state"].take();
        assert_eq!(pipe.call(json!({"op": "resume", "state": state})), json!({}));
    });
}

#[test]
fn mutations_break_nothing() {
    fuzz(0..60);
}

#[test]
#[ignore = "takes minutes"]
fn many_mutations_break_nothing() {
    fuzz(60..6_000);
}
