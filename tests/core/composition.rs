//! Every strategy in every kind of space, under every pair of circumstances.

use std::path::Path;

use bayesopt::acquisition::{Pointwise, ScoreKind};
use bayesopt::{Error, Measurement, Optimizer, OptimizerBuilder, Point, Status, Study, Trial};
use serde_json::{Value as Json, json};

use crate::lab::*;
use crate::parts::{Bare, cauchy};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Real,
    Mixed,
    Lattice,
    Pool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Twist {
    Batches,
    Pending,
    Failures,
    OutcomeConstraint,
    LinearConstraint,
    MaxStep,
    TwoObjectives,
    CustomModel,
    CustomAcquisition,
    Replicates,
}

use Twist::*;

/// In which of six runs each twist is present. Any two meet in all four ways.
const RUNS: [(Twist, u8); 10] = [
    (Batches, 0b111000),
    (Pending, 0b110100),
    (Failures, 0b110010),
    (OutcomeConstraint, 0b110001),
    (LinearConstraint, 0b101100),
    (MaxStep, 0b101010),
    (TwoObjectives, 0b101001),
    (CustomModel, 0b100110),
    (CustomAcquisition, 0b100101),
    (Replicates, 0b100011),
];
const STEP: f64 = 0.3;

#[derive(Clone, Copy, Debug)]
struct Case<'a> {
    strategy: &'a str,
    kind: Kind,
    twists: &'a [Twist],
    seed: u64,
}

fn numbers(point: &Point) -> [f64; 2] {
    ["a", "b"].map(|name| point.real(name).unwrap())
}

/// Every setting of `a` and `b` on the lattice, which are also the pool's rows but for a few.
fn grid() -> impl Iterator<Item = [f64; 2]> {
    (0..25).map(|index| [index / 5, index % 5].map(|level| f64::from(level) / 4.0))
}

impl Case<'_> {
    fn has(&self, twist: Twist) -> bool {
        self.twists.contains(&twist)
    }

    fn study(&self, pool: &Path) -> Json {
        let stepped = |name| with(real(name, 0.0, 1.0), json!({"step": 0.25}));
        let parameters = match self.kind {
            Kind::Real => ["a", "b", "c", "d"].map(|name| real(name, 0.0, 1.0)).to_vec(),
            Kind::Lattice => vec![stepped("a"), stepped("b")],
            Kind::Pool => square().to_vec(),
            Kind::Mixed => vec![
                real("a", 0.0, 1.0),
                stepped("b"),
                with(real("rate", 0.01, 1.0), json!({"log": true})),
                json!({"name": "solvent", "type": "categorical", "values": ["oil", "water"]}),
            ],
        };
        let mut study = with(study(self.strategy, parameters), json!({"seed": self.seed}));
        if self.kind == Kind::Pool {
            study["pool"] = json!({"path": pool});
        }
        for twist in self.twists {
            let (field, value) = match twist {
                OutcomeConstraint => ("constraints", json!([{"name": "heat", "max": 80}])),
                LinearConstraint => {
                    ("linear_constraints", json!([{"weights": {"a": 1, "b": 1}, "max": 1.3}]))
                }
                MaxStep => ("max_step", json!({"a": STEP, "b": STEP})),
                Replicates => ("replicates", json!(true)),
                TwoObjectives => (
                    "objectives",
                    json!([study["objectives"][0], {"name": "z", "goal": "maximize"}]),
                ),
                _ => continue,
            };
            study[field] = value;
        }
        if self.strategy == "safe" && self.has(OutcomeConstraint) {
            study["strategy"] = json!("safe");
        }
        study
    }

    fn builder(&self, pool: &Path) -> bayesopt::Result<OptimizerBuilder> {
        let mut builder = serde_json::from_value::<Study>(self.study(pool)).unwrap().builder()?;
        if self.has(CustomModel) && self.seed.is_multiple_of(2) {
            builder = builder.kernel(cauchy());
        } else if self.has(CustomModel) {
            builder = builder.surrogate(Bare);
        }
        if self.has(CustomAcquisition) {
            let hopeful = Pointwise::new("hopeful", ScoreKind::Signed, |at| at.mean + at.sd);
            builder = builder.acquisition(hopeful);
        }
        Ok(builder)
    }

    fn measure(&self, optimizer: &Optimizer, point: &Point) -> Measurement {
        let [a, b] = numbers(point);
        let value = |outcome| match outcome {
            "y" if self.has(Failures) && b > 0.7 => f64::NAN,
            "y" => bowl(point),
            "heat" if self.has(OutcomeConstraint) => 100.0 * a * a,
            "heat" => 20.0,
            _ => a - b,
        };
        optimizer.setup().outcomes().into_iter().map(|name| (name, value(name))).collect()
    }

    fn allows(&self, [a, b]: [f64; 2]) -> bool {
        let is_listed = match self.kind {
            Kind::Real | Kind::Mixed => [a, b].iter().all(|x| (0.0..=1.0).contains(x)),
            Kind::Lattice => grid().any(|setting| setting == [a, b]),
            Kind::Pool => grid().skip(2).any(|setting| setting == [a, b]),
        };
        is_listed && (!self.has(LinearConstraint) || a + b <= 1.3 + 1e-9)
    }

    fn assert_valid(&self, optimizer: &Optimizer, point: &Point) {
        let x = optimizer.space().encode(point).unwrap();
        let is_setting = |(axis, &x): (&std::sync::Arc<bayesopt::Axis>, &f64)| axis.snap(x) == x;
        assert!(optimizer.space().axes().iter().zip(&x).all(is_setting), "{point}");
        assert!(self.allows(numbers(point)), "{point}");
    }

    /// Asks, and checks the answer. Only a limit on safety or on steps may leave it with no move.
    fn ask(&self, optimizer: &mut Optimizer, position: &mut [f64; 2]) -> Vec<Trial> {
        let count = if self.has(Batches) { 3 } else { 1 };
        let trials = match optimizer.ask_batch(count) {
            Err(Error::Stuck(_)) if self.strategy == "safe" || self.has(MaxStep) => return vec![],
            trials => trials.unwrap(),
        };
        for trial in &trials {
            self.assert_valid(optimizer, trial.point());
            let mut twins = optimizer.trials()[..trial.id() as usize].iter();
            let is_barred = |twin: &Trial| !self.has(Replicates) || twin.status() == Status::Failed;
            assert!(!twins.any(|twin| twin.point() == trial.point() && is_barred(twin)));
            let (to, from) = (numbers(trial.point()), *position);
            let is_short = (0..2).all(|axis| (to[axis] - from[axis]).abs() <= STEP);
            assert!(is_short || !self.has(MaxStep), "from {from:?} to {to:?}");
            let heat = 100.0 * to[0] * to[0];
            assert!(self.strategy != "safe" || !self.has(OutcomeConstraint) || heat <= 80.0);
            *position = to;
        }
        if trials.len() < count && self.strategy != "safe" && !self.has(MaxStep) {
            let is_tried = |x| optimizer.trials().iter().any(|trial| numbers(trial.point()) == x);
            assert!(grid().filter(|&x| self.allows(x)).all(is_tried), "it stopped early");
        }
        trials
    }

    fn play(&self, builder: &OptimizerBuilder, mut optimizer: Optimizer) {
        let mut position = [0.5, 0.25];
        let middle = optimizer.space().decode(&vec![0.5; optimizer.space().dimension()]);
        let start = middle.with("a", position[0]).with("b", position[1]);
        optimizer.add(&start, self.measure(&optimizer, &start)).unwrap();
        for round in 0..if self.has(Batches) { 8 } else { 16 } {
            let saved = json!(optimizer.state());
            let trials = self.ask(&mut optimizer, &mut position.clone());
            if round % 4 == 3 {
                let state = serde_json::from_value(saved).unwrap();
                let mut resumed = builder.clone().resume(state).unwrap();
                assert_eq!(self.ask(&mut resumed, &mut position.clone()), trials);
            }
            let held_back = if self.has(Pending) && !trials.is_empty() { 2 } else { 0 };
            let pending: Vec<Trial> = optimizer.pending().cloned().collect();
            let told = &pending[..pending.len().saturating_sub(held_back)];
            for trial in told {
                optimizer.tell(trial.id(), self.measure(&optimizer, trial.point())).unwrap();
            }
            position = told.last().or(trials.last()).map_or(position, |last| numbers(last.point()));
        }
        // To `safe`, a coarse lattice may have no neighbour that is near enough to trust.
        let is_coarse = matches!(self.kind, Kind::Lattice | Kind::Pool);
        let may_stall = self.strategy == "safe" && self.has(OutcomeConstraint) && is_coarse;
        assert!(may_stall || optimizer.trials().len() > 3, "it hardly moved");
        let best = optimizer.best().unwrap();
        assert!(best.status() == Status::Complete && best.value("heat") <= Some(80.0));
        self.assert_valid(&optimizer, &optimizer.recommend().unwrap());
        assert!(optimizer.predict([best.point()]).unwrap().mean[0].is_finite());
    }
}

/// Plays a case with the twists given or, if they are refused, with as many of them as are accepted.
fn play_what_builds(case: Case, pool: &Path) {
    if let Err(refusal) = (Case { twists: &[], ..case }).builder(pool).and_then(|b| b.build()) {
        eprintln!("refused: {} {:?}: {refusal}", case.strategy, case.kind);
        assert!(case.kind == Kind::Pool && refusal.to_string().contains("pool"), "{refusal}");
        return;
    }
    let mut accepted = Vec::new();
    for &twist in case.twists {
        accepted.push(twist);
        let built = Case { twists: &accepted, ..case }.builder(pool).and_then(|b| b.build());
        if let Err(refusal) = built {
            eprintln!("refused: {} {:?} {twist:?}: {refusal}", case.strategy, case.kind);
            assert!(matches!(refusal, Error::Component { .. } | Error::Invalid(_)));
            assert!(!matches!(twist, Replicates | OutcomeConstraint), "every strategy takes it");
            accepted.pop();
        }
    }
    let case = Case { twists: &accepted, ..case };
    let builder = case.builder(pool).unwrap();
    case.play(&builder, builder.clone().build().unwrap());
}

fn cross(kind: Kind, seeds: std::ops::Range<u64>) {
    let folder = tempfile::tempdir().unwrap();
    let rows: Vec<_> = grid().skip(2).map(|[a, b]| format!("{a},{b}\n")).collect();
    let pool = folder.path().join("pool.csv");
    std::fs::write(&pool, format!("a,b\n{}", rows.concat())).unwrap();
    // Each seed deals the twists out differently.
    let deal = |seed: u64| {
        let runs = RUNS.iter().cycle().skip((seed / 6 + 3 * kind as u64) as usize);
        let present = RUNS.iter().zip(runs).filter(|(_, (_, runs))| runs >> (seed % 6) & 1 == 1);
        (seed, present.map(|((twist, _), _)| *twist).collect::<Vec<_>>())
    };
    let deals: Vec<_> = seeds.map(deal).collect();
    let cases = STRATEGIES.iter().flat_map(|strategy| {
        deals.iter().map(move |(seed, twists)| Case { strategy, kind, twists, seed: *seed })
    });
    each(&cases.collect::<Vec<_>>(), |case| play_what_builds(case, &pool));
}

#[test]
fn in_a_real_space() {
    cross(Kind::Real, 0..6);
}

#[test]
fn in_a_mixed_space() {
    cross(Kind::Mixed, 0..6);
}

#[test]
fn on_a_lattice() {
    cross(Kind::Lattice, 0..6);
}

#[test]
#[cfg(feature = "csv")]
fn in_a_pool() {
    cross(Kind::Pool, 0..6);
}

#[test]
#[cfg(feature = "csv")]
#[ignore = "takes a minute"]
fn under_every_deal() {
    each(&[Kind::Real, Kind::Mixed, Kind::Lattice, Kind::Pool], |kind| cross(kind, 6..60));
}
