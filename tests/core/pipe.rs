//! `bayesopt pipe`, as another program sees it.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value as Json, json};

use crate::lab::*;

pub struct Pipe {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Pipe {
    pub fn start() -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_bayesopt"));
        let mut process =
            command.arg("pipe").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { answers: BufReader::new(process.stdout.take().unwrap()), process }
    }

    fn with(study: Json) -> Self {
        let mut pipe = Self::start();
        assert_eq!(pipe.call(json!({"op": "new", "study": study})), json!({}));
        pipe
    }

    pub fn send(&mut self, line: impl AsRef<[u8]>) -> Json {
        self.process.stdin.as_mut().unwrap().write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
        let mut answer = String::new();
        self.answers.read_line(&mut answer).unwrap();
        let request = || String::from_utf8_lossy(line.as_ref());
        serde_json::from_str(&answer).unwrap_or_else(|_| panic!("no answer to {}", request()))
    }

    pub fn call(&mut self, request: Json) -> Json {
        self.send(request.to_string())
    }

    pub fn op(&mut self, op: &str) -> Json {
        self.call(json!({"op": op}))
    }
}

impl Drop for Pipe {
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        let ended_well = self.process.wait().is_ok_and(|status| status.success());
        assert!(ended_well || std::thread::panicking());
    }
}

#[test]
fn it_suggests_what_the_library_does_across_restarts() {
    each(STRATEGIES, |strategy| {
        let study = study(strategy, [real("x", -1.0, 1.0), integer("n", -3, 3)]);
        let (mut pipe, lab) =
            (Pipe::with(study.clone()), Lab::new(study).fill(8, bowl).play(12, bowl));
        for trial in lab.optimizer.trials() {
            let (id, params, values) = (trial.id(), trial.point(), trial.values());
            if id < 8 {
                let tell = json!({"op": "tell", "params": params, "values": values});
                assert_eq!(pipe.call(tell), json!({"id": id}));
                continue;
            }
            assert_eq!(pipe.op("ask"), json!({"trials": [{"id": id, "params": params}]}));
            let state = pipe.op("state")["state"].take();
            pipe = Pipe::start();
            assert_eq!(pipe.call(json!({"op": "resume", "state": state})), json!({}));
            assert_eq!(pipe.call(json!({"op": "tell", "id": id, "values": values})), json!({}));
        }
        let best = lab.optimizer.best().unwrap();
        assert_eq!(pipe.op("best")["values"], json!(best.values()));
        assert!(pipe.op("best")["params"]["n"].is_i64());
        assert_eq!(pipe.op("recommend")["params"], json!(lab.optimizer.recommend().unwrap()));
        let (ours, theirs) = (
            lab.optimizer.predict([best.point()]).unwrap(),
            pipe.call(json!({"op": "predict", "params": [best.point()]})),
        );
        assert_eq!(
            [&theirs["mean"]["y"], &theirs["sd"]["y"]],
            [&json!(ours.mean), &json!(ours.sd)]
        );
    });
}

#[test]
fn trials_are_failed_cancelled_amended_and_exhausted() {
    let mut pipe = Pipe::with(study("auto", [integer("n", 0, 5)]));
    assert_eq!(pipe.op("best"), json!({"params": null, "values": null}));
    let asked = pipe.call(json!({"op": "ask", "count": 9}));
    assert_eq!((asked["trials"].as_array().unwrap().len(), &asked["exhausted"]), (6, &json!(true)));
    assert_eq!(pipe.op("ask"), json!({"trials": [], "exhausted": true}));
    for request in [
        json!({"op": "tell", "id": 0, "values": {"y": null}}),
        json!({"op": "fail", "id": 1}),
        json!({"op": "cancel", "id": 2}),
        json!({"op": "tell", "id": 3, "values": {"y": 1}}),
        json!({"op": "retract", "id": 3}),
        json!({"op": "tell", "id": 4, "params": {"n": 2}, "values": {"y": 9}, "sd": {"y": 0.1}}),
        json!({"op": "amend", "id": 4, "values": {"y": 2}}),
    ] {
        assert_eq!(pipe.call(request), json!({}));
    }
    assert_eq!(pipe.op("pending"), json!({"trials": [asked["trials"][5]]}));
    assert_eq!(pipe.op("best"), json!({"id": 4, "params": {"n": 2}, "values": {"y": 2.0}}));
}

#[test]
fn a_bad_request_names_its_cause_and_changes_nothing() {
    assert!(Pipe::start().op("ask")["error"].as_str().unwrap().contains("no study"));
    let mut pipe = Pipe::with(study("auto", square()));
    pipe.op("ask");
    let before = pipe.op("state");
    let new = |changes| json!({"op": "new", "study": with(study("auto", square()), changes)});
    let studies = [
        (new(json!({"sede": 1})), "`sede`"),
        (new(json!({"strategy": "best"})), "`best`"),
        (new(json!({"strategy": {"kind": "auto", "pace": 1}})), "`pace`"),
        (new(json!({"acquisition": {"kind": "ucb", "beta": -1}})), "`beta`"),
        (new(json!({"objectives": []})), "objective"),
        (new(json!({"parameters": [real("x", 1.0, 0.0)]})), "`x`"),
        (new(json!({"parameters": [with(real("x", 0.0, 1.0), json!({"lgo": true}))]})), "`lgo`"),
        (new(json!({"parameters": [{"name": "x", "type": "real", "low": 0}]})), "`x`"),
        (
            new(json!({"parameters": [{"name": "n", "type": "integer", "low": 0.5, "high": 3}]})),
            "`n`",
        ),
    ]
    .map(|(request, cause)| (request.to_string(), cause));
    let lines = [
        ("{", "cannot be read"),
        ("[1, 2]", "cannot be read"),
        (r#"{"op": "guess"}"#, "`guess`"),
        (r#"{"op": "ask", "cuont": 2}"#, "`cuont`"),
        (r#"{"op": "ask", "count": -1}"#, "-1"),
        (r#"{"op": "ask", "seconds": -1}"#, "`seconds`"),
        (r#"{"op": "tell", "id": 0}"#, "`values`"),
        (r#"{"op": "tell", "id": 5, "values": {"y": 1}}"#, "trial 5"),
        (r#"{"op": "tell", "id": 0, "values": {"Y": 1}}"#, "`Y`"),
        (r#"{"op": "tell", "id": 0, "values": {"y": NaN}}"#, "null"),
        (r#"{"op": "tell", "id": 0, "values": {"y": -Infinity}}"#, "null"),
        (r#"{"op": "tell", "values": {"y": 1}}"#, "`id`"),
        (r#"{"op": "predict", "params": [{"a": 0, "b": 0}]}"#, "result"),
        (r#"{"op": "resume", "state": {"optimizer": {"format": 3}}}"#, "format 3"),
    ];
    let cases: Vec<_> =
        studies.iter().map(|(line, cause)| (&line[..], *cause)).chain(lines).collect();
    let pipe = std::cell::RefCell::new(pipe);
    each(&cases, |(line, cause)| {
        let answer = pipe.borrow_mut().send(line);
        assert!(answer["error"].as_str().is_some_and(|error| error.contains(cause)), "{answer}");
    });
    let mut pipe = pipe.into_inner();
    assert!(pipe.send(b"\xff\xfe")["error"].is_string());
    assert_eq!(pipe.send("\n\u{feff}{\"op\": \"state\"}\r"), before);
}
