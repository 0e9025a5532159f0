//! Problems as their users state them, mostly in the pipe's own JSON.

mod cardinality;
mod changes;
mod crossings;
mod descriptors;
mod outcomes;
mod per_batch;
mod results;
mod rules;
mod settings;

use bayesopt::operation::Session;
use serde_json::{Value, json};

/// A study that takes requests as text, as the pipe does.
struct Lab(Session);

impl Lab {
    fn try_new(study: Value) -> Result<Self, String> {
        let mut lab = Self(Session::default());
        lab.try_call(json!({"op": "new", "study": study})).map(|_| lab)
    }

    #[track_caller]
    fn new(study: Value) -> Self {
        Self::try_new(study).unwrap()
    }

    fn try_text(&mut self, request: &str) -> Result<Value, String> {
        let request = serde_json::from_str(request).map_err(|error| error.to_string())?;
        let answer = self.0.perform(request).map_err(|error| error.to_string())?;
        Ok(serde_json::to_value(answer).unwrap())
    }

    fn try_call(&mut self, request: Value) -> Result<Value, String> {
        self.try_text(&request.to_string())
    }

    #[track_caller]
    fn call(&mut self, request: Value) -> Value {
        self.try_call(request).unwrap()
    }

    #[track_caller]
    fn read(&mut self, op: &str) -> Value {
        self.call(json!({"op": op}))
    }

    #[track_caller]
    fn add(&mut self, params: Value, values: Value) {
        self.call(json!({"op": "tell", "params": params, "values": values}));
    }

    /// Asks for and tells some batches, and returns every setting that was suggested.
    #[track_caller]
    fn run(
        &mut self,
        batches: usize,
        count: usize,
        measure: impl Fn(&Value) -> Value,
    ) -> Vec<Value> {
        let mut seen = Vec::new();
        for _ in 0..batches {
            for trial in
                self.call(json!({"op": "ask", "count": count}))["trials"].as_array().unwrap()
            {
                let values = measure(&trial["params"]);
                self.call(json!({"op": "tell", "id": trial["id"], "values": values}));
                seen.push(trial["params"].clone());
            }
        }
        seen
    }

    /// Saves the study, and takes it up under edited settings.
    fn edit(&mut self, change: impl FnOnce(&mut Value)) -> Result<Value, String> {
        let mut state = self.read("state")["state"].take();
        change(&mut state["study"]);
        self.try_call(json!({"op": "resume", "state": state}))
    }

    fn best(&mut self, outcome: &str) -> f64 {
        number(&self.read("best")["values"][outcome])
    }
}

fn real(name: &str, low: f64, high: f64) -> Value {
    json!({"name": name, "type": "real", "low": low, "high": high})
}

/// A study that minimises `y` over `x0`, `x1` and so on from 0 to 1, unless `more` says otherwise.
fn cube(dimension: usize, more: Value) -> Value {
    let parameters = Vec::from_iter(names(dimension).iter().map(|name| real(name, 0.0, 1.0)));
    with(json!({"parameters": parameters, "objectives": [{"name": "y", "goal": "minimize"}]}), more)
}

fn with(mut map: Value, more: Value) -> Value {
    map.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    map
}

fn names(dimension: usize) -> Vec<String> {
    (0..dimension).map(|axis| format!("x{axis}")).collect()
}

#[track_caller]
fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// The numbers of a setting or a list, in order.
fn numbers(all: &Value) -> Vec<f64> {
    match all {
        Value::Object(map) => map.values().map(number).collect(),
        list => list.as_array().unwrap().iter().map(number).collect(),
    }
}

/// The squared distance from `centre`, which repeats as often as need be, as the outcome `y`.
fn bowl(centre: &[f64]) -> impl Fn(&Value) -> Value {
    move |params| {
        let squares =
            numbers(params).into_iter().zip(centre.iter().cycle()).map(|(x, c)| (x - c).powi(2));
        json!({"y": squares.sum::<f64>()})
    }
}

#[track_caller]
fn assert_refused<T>(result: Result<T, impl ToString>, words: &[&str]) {
    let message = result.err().unwrap_or_else(|| panic!("no refusal with {words:?}")).to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} are not in: {message}");
}
