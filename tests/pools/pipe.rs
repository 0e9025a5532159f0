//! Pools through `bayesopt pipe`.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

fn answers(requests: &[Value]) -> Vec<Value> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bayesopt"));
    let mut child =
        command.arg("pipe").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    requests.iter().for_each(|request| writeln!(input, "{request}").unwrap());
    drop(input);
    let output = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn rows_are_told_asked_for_predicted_and_scored() {
    let folder = tempfile::tempdir().unwrap();
    let (path, other) = (folder.path().join("pool.csv"), folder.path().join("other.csv"));
    std::fs::write(&path, "x,code,Y\n0.1,7,\n0.2,7,\n0.3,9,\n0.4,9,\n").unwrap();
    std::fs::write(&other, "x,code\n0.2,7\n0.9,7\n").unwrap();
    let study = json!({
        "pool": {"path": path, "categorical": ["code"]},
        "objectives": [{"name": "y", "goal": "maximize"}],
        "strategy": {"kind": "explore", "criterion": "variance"},
        "batch": "ranked",
    });
    let tell = |row: usize| json!({"op": "tell", "row": row, "values": {"y": row}});
    let answers = answers(&[
        json!({"op": "new", "study": study}),
        tell(0),
        tell(1),
        tell(3),
        tell(4),
        json!({"op": "ask", "count": 2}),
        json!({"op": "predict", "rows": [1]}),
        json!({"op": "predict", "params": [{"x": 0.2, "code": 7}]}),
        json!({"op": "scores"}),
        json!({"op": "validate"}),
        json!({"op": "pool", "pool": {"path": other, "categorical": ["code"]}}),
        json!({"op": "ask", "count": 2}),
        json!({"op": "state"}),
    ]);
    assert!(answers[4]["error"].as_str().unwrap().contains("no row 4"));
    let last = json!({"id": 3, "params": {"x": 0.3, "code": 9}, "row": 2});
    assert_eq!(answers[5], json!({"trials": [last], "exhausted": true}));
    assert!(answers[6]["mean"]["y"][0].is_number() && answers[6] == answers[7]);
    assert_eq!(answers[8]["scores"].as_array().unwrap().len(), 4);
    assert_eq!(answers[9]["y"]["measured"], json!([0.0, 1.0, 3.0]));
    assert_eq!(answers[11]["trials"][0]["row"], 1);

    std::fs::write(&other, "x,code\n0.9,7\n0.2,7\n").unwrap();
    let resumed = self::answers(&[json!({"op": "resume", "state": answers[12]["state"]})]);
    assert!(resumed[0]["error"].as_str().unwrap().contains("the pool has changed"));
}
