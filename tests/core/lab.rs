//! What the tests share: the list of strategies, and a study to play.

use std::collections::BTreeSet;
use std::fmt::{Debug, Display};
use std::panic::{AssertUnwindSafe, catch_unwind};

use bayesopt::{Design, Measurement, Optimizer, Point, SavedStudy, Study, Trial};
use serde_json::{Value as Json, json};

pub const STRATEGIES: &[&str] =
    &["auto", "standard", "trust_region", "dsa", "line", "knowledge_gradient", "explore", "safe"];
pub const ACQUISITIONS: &[&str] =
    &["ei", "pi", "ucb", "thompson", "variance", "mes", "pes", "noisy_ei", "kg"];

#[test]
fn every_strategy_is_listed() {
    let unknown = json!({"objectives": [], "strategy": "?"});
    let message = refusal(serde_json::from_value::<Study>(unknown));
    let offered: BTreeSet<_> = message.split('`').skip(3).step_by(2).collect();
    assert_eq!(offered, STRATEGIES.iter().copied().collect());
}

/// Every strategy but those whose purpose contradicts the promise being tested.
pub fn all_but(exempt: &[&str]) -> Vec<&'static str> {
    STRATEGIES.iter().copied().filter(|strategy| !exempt.contains(strategy)).collect()
}

/// Runs `test` on every case, and then names all that failed.
#[track_caller]
pub fn each<T: Debug + Copy>(cases: &[T], test: impl Fn(T)) {
    let fails = |case: &&T| {
        eprintln!("-- {case:?}");
        catch_unwind(AssertUnwindSafe(|| test(**case))).is_err()
    };
    let failed: Vec<_> = cases.iter().filter(fails).collect();
    assert!(failed.is_empty(), "failed for {failed:?}");
}

#[track_caller]
pub fn refusal<T>(result: Result<T, impl Display>) -> String {
    result.err().expect("it should have been refused").to_string()
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T, impl Display>, cause: &str) {
    let message = refusal(result);
    assert!(message.contains(cause), "`{message}` does not name `{cause}`");
}

pub fn real(name: &str, low: f64, high: f64) -> Json {
    json!({"name": name, "type": "real", "low": low, "high": high})
}

pub fn integer(name: &str, low: i64, high: i64) -> Json {
    json!({"name": name, "type": "integer", "low": low, "high": high})
}

pub fn square() -> [Json; 2] {
    [real("a", 0.0, 1.0), real("b", 0.0, 1.0)]
}

/// Least, at 0, where every number is 0.3.
pub fn bowl(point: &Point) -> f64 {
    point.values().iter().map(|value| (value.as_number().unwrap_or(0.0) - 0.3).powi(2)).sum()
}

pub fn distinct<'a>(trials: impl IntoIterator<Item = &'a Trial>) -> usize {
    trials.into_iter().map(|trial| trial.point().to_string()).collect::<BTreeSet<_>>().len()
}

/// A study that minimises `y`. Under `safe` it has a constraint that is met everywhere.
pub fn study(strategy: &str, parameters: impl IntoIterator<Item = Json>) -> Json {
    let mut study = json!({
        "parameters": parameters.into_iter().collect::<Vec<_>>(),
        "objectives": [{"name": "y", "goal": "minimize"}],
        "strategy": strategy,
    });
    if strategy == "safe" {
        study["constraints"] = json!([{"name": "heat", "max": 80}]);
        study["strategy"] = json!({"kind": "safe", "length": 4});
    }
    study
}

/// `study` with the fields of `changes`.
pub fn with(mut study: Json, changes: Json) -> Json {
    study.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    study
}

#[derive(Clone)]
pub struct Lab {
    pub study: Study,
    pub optimizer: Optimizer,
}

impl Lab {
    pub fn new(study: Json) -> Self {
        let study: Study = serde_json::from_value(study).unwrap();
        Self { optimizer: study.builder().unwrap().build().unwrap(), study }
    }

    pub fn measure(&self, y: f64) -> Measurement {
        self.optimizer.setup().outcomes().into_iter().zip([y, 20.0]).collect()
    }

    pub fn add(&mut self, point: impl Into<Point>, y: f64) -> u64 {
        self.optimizer.add(point, self.measure(y)).unwrap()
    }

    pub fn tell(&mut self, trial: &Trial, y: f64) {
        self.optimizer.tell(trial.id(), self.measure(y)).unwrap();
    }

    /// Adds `count` results at distinct points all over the space.
    pub fn fill(mut self, count: usize, function: impl Fn(&Point) -> f64) -> Self {
        let (space, seed) = (self.optimizer.space().clone(), self.study.seed + 100);
        let (region, wanted) =
            (bayesopt::search::Region::new(&space), self.optimizer.trials().len() + count);
        for index in 0..100 * count {
            let shares = Design::Sobol.point(index, count, space.dimension(), seed);
            let (point, trials) = (space.decode(&region.place(&shares)), self.optimizer.trials());
            if trials.len() < wanted && trials.iter().all(|trial| *trial.point() != point) {
                self.add(&point, function(&point));
            }
        }
        self
    }

    /// Asks and tells until there are `total` trials, or none is left. `safe` gets its first result.
    pub fn play(mut self, total: usize, mut function: impl FnMut(&Point) -> f64) -> Self {
        if self.optimizer.trials().is_empty() && !self.study.constraints.is_empty() {
            let centre = self.optimizer.space().decode(&vec![0.45; self.study.parameters.len()]);
            self.add(&centre, function(&centre));
        }
        while self.optimizer.trials().len() < total {
            let Some(trial) = self.optimizer.ask_batch(1).unwrap().pop() else { break };
            self.tell(&trial, function(trial.point()));
        }
        self
    }

    pub fn best(&self) -> f64 {
        self.optimizer.best().unwrap().values()["y"]
    }

    pub fn saved(&self) -> SavedStudy {
        SavedStudy { study: self.study.clone(), state: self.optimizer.state() }
    }

    /// The study after a trip through JSON.
    pub fn resumed(&self) -> Self {
        let saved: SavedStudy =
            serde_json::from_str(&serde_json::to_string(&self.saved()).unwrap()).unwrap();
        Self { study: saved.study.clone(), optimizer: saved.resume().unwrap() }
    }

    /// The study's trials under other settings.
    pub fn changed(&self, study: Json) -> bayesopt::Result<Self> {
        let study: Study = serde_json::from_value(study).unwrap();
        Ok(Self { optimizer: study.builder()?.resume(self.optimizer.state())?, study })
    }
}
