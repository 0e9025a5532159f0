//! Telling, correcting and reading.

use bayesopt::{Measurement, Optimizer, Status};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::lab::*;
use crate::mathematics::cases;

#[test]
fn a_bad_tell_names_its_cause_and_changes_nothing() {
    let mut optimizer = Lab::new(study("auto", square())).optimizer;
    optimizer.ask_batch(2).unwrap();
    optimizer.tell(0, 1.0).unwrap();
    let (before, one) = (optimizer.state(), || Measurement::from(1.0));
    assert_refused(optimizer.tell(7, 1.0), "trial 7");
    assert_refused(optimizer.tell(u64::MAX, 1.0), "no trial");
    assert_refused(optimizer.tell(0, 2.0), "different result");
    assert_refused(optimizer.tell(1, [("yy", 1.0)]), "`yy`");
    assert_refused(optimizer.tell(1, Measurement::default()), "`y`");
    assert_refused(optimizer.tell(1, [("y", 1.0), ("y", 2.0)]), "twice");
    assert_refused(optimizer.tell(1, one().sd("y", -1.0)), "sd");
    assert_refused(optimizer.tell(1, one().at([("c", 0.5)])), "`c`");
    assert_refused(optimizer.tell(1, one().at([("a", f64::NAN)])), "`a`");
    assert_refused(optimizer.add([("a", 0.5)], 1.0), "`b`");
    assert_refused(optimizer.add([("a", "left"), ("b", "up")], 1.0), "`a`");
    assert_refused(optimizer.add([0.5], 1.0), "2 parameters");
    optimizer.tell(0, 1.0).unwrap();
    assert_eq!(optimizer.state(), before);
}

#[test]
fn a_result_is_kept_at_the_settings_really_used() {
    let mut optimizer = Lab::new(study("auto", square())).optimizer;
    let asked = optimizer.ask().unwrap();
    for _retry in 0..2 {
        optimizer.tell(0, Measurement::from(1.0).at([("b", 0.25)])).unwrap();
    }
    assert_eq!(*optimizer.trials()[0].point(), asked.point().clone().with("b", 0.25));
}

#[test]
fn a_corrected_result_leaves_no_trace() {
    each(STRATEGIES, |strategy| {
        let mut mistyped = Lab::new(study(strategy, square())).fill(8, bowl);
        let id = mistyped.add([0.8, 0.7], -41.0);
        let mistyped = mistyped.play(19, bowl);
        type Correction = fn(&mut Lab, u64);
        let corrections: [Correction; 2] = [
            |lab, id| lab.optimizer.amend(id, lab.measure(0.41)).unwrap(),
            |lab, id| lab.optimizer.retract(id).unwrap(),
        ];
        for correct in corrections {
            let (mut corrected, mut clean) =
                (mistyped.clone(), Lab::new(study(strategy, square())));
            for trial in mistyped.optimizer.trials() {
                clean.add(trial.point(), bowl(trial.point()));
            }
            let sequel = |lab: &mut Lab| {
                correct(lab, id);
                let at = lab.optimizer.predict([[0.8, 0.7]]).unwrap();
                (lab.best(), at, lab.optimizer.ask().unwrap())
            };
            assert_eq!(sequel(&mut corrected), sequel(&mut clean));
        }
    });
}

#[test]
fn reading_changes_no_later_ask() {
    each(STRATEGIES, |strategy| {
        let mut read = Lab::new(study(strategy, square())).fill(10, bowl).play(12, bowl).optimizer;
        let mut unread = read.clone();
        read.recommend().unwrap();
        read.recommend_tried().unwrap();
        read.predict([[0.5, 0.5]]).unwrap();
        assert_eq!(read.ask().unwrap(), unread.ask().unwrap());
    });
}

#[test]
fn an_optimizer_can_be_shared_between_threads() {
    let optimizer: Optimizer = Lab::new(study("auto", square())).fill(10, bowl).optimizer;
    let elsewhere = std::thread::scope(|scope| scope.spawn(|| optimizer.recommend()).join());
    assert_eq!(elsewhere.unwrap().unwrap(), optimizer.recommend().unwrap());
}

#[derive(Clone, Debug)]
enum Call {
    Ask(usize),
    /// A value of `None` is NaN.
    Tell(Index, Option<i8>),
    Amend(Index, Option<i8>),
    Add(u8, Option<i8>),
    Fail(Index),
    Cancel(Index),
    Retract(Index),
    Resume,
}

fn call() -> impl Strategy<Value = Call> {
    let (id, value) = (any::<Index>, || proptest::option::weighted(0.85, -2..3_i8));
    prop_oneof![
        3 => (0..4_usize).prop_map(Call::Ask),
        6 => (id(), value()).prop_map(|(id, value)| Call::Tell(id, value)),
        2 => (id(), value()).prop_map(|(id, value)| Call::Amend(id, value)),
        2 => (0..LEVELS, value()).prop_map(|(level, value)| Call::Add(level, value)),
        1 => id().prop_map(Call::Fail),
        2 => id().prop_map(Call::Cancel),
        1 => id().prop_map(Call::Retract),
        1 => Just(Call::Resume),
    ]
}

const LEVELS: u8 = 14;

/// What the optimizer should hold of a trial.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Entry {
    level: i64,
    status: Status,
    value: Option<i8>,
}

impl Entry {
    fn told(self, value: Option<i8>) -> Self {
        Self { status: value.map_or(Status::Failed, |_| Status::Complete), value, ..self }
    }

    /// The entry after a call on it, unless the call should be refused.
    fn after(self, call: &Call) -> Option<Self> {
        let is_open = matches!(self.status, Status::Pending | Status::Cancelled);
        match *call {
            Call::Tell(_, value) => Some(self.told(value)).filter(|new| is_open || *new == self),
            Call::Fail(_) => Some(self.told(None)).filter(|new| is_open || *new == self),
            Call::Cancel(_) => is_open.then_some(Self { status: Status::Cancelled, ..self }),
            Call::Amend(_, value) => (!is_open).then(|| self.told(value)),
            _ => (!is_open).then_some(Self { status: Status::Retracted, ..self }),
        }
    }
}

fn untried(ledger: &[Entry]) -> Vec<i64> {
    let counts = |entry: &&Entry| !matches!(entry.status, Status::Cancelled | Status::Retracted);
    let is_untried = |level: &i64| ledger.iter().filter(counts).all(|entry| entry.level != *level);
    (0..LEVELS.into()).filter(is_untried).collect()
}

fn make(call: &Call, lab: &mut Lab, ledger: &mut Vec<Entry>) {
    let pending = |level| Entry { level, status: Status::Pending, value: None };
    let number = |value: Option<i8>| value.map_or(f64::NAN, f64::from);
    let (optimizer, before) = (&mut lab.optimizer, ledger.len());
    match *call {
        Call::Resume => *lab = lab.resumed(),
        Call::Ask(count) => {
            let (wanted, trials) = (count.min(untried(ledger).len()), optimizer.ask_batch(count));
            for trial in trials.unwrap() {
                assert!(untried(ledger).contains(&trial.integer("n").unwrap()));
                ledger.push(pending(trial.integer("n").unwrap()));
            }
            assert_eq!(ledger.len() - before, wanted);
        }
        Call::Add(level, value) => {
            assert_eq!(optimizer.add([f64::from(level)], number(value)).unwrap(), before as u64);
            ledger.push(pending(level.into()).told(value));
        }
        Call::Tell(at, _)
        | Call::Amend(at, _)
        | Call::Fail(at)
        | Call::Cancel(at)
        | Call::Retract(at) => {
            // One id too many, so that some are unknown.
            let (index, state) = (at.index(before + 1), optimizer.state());
            let answer = match (call, index as u64) {
                (Call::Tell(_, value), id) => optimizer.tell(id, number(*value)),
                (Call::Amend(_, value), id) => optimizer.amend(id, number(*value)),
                (Call::Fail(_), id) => optimizer.fail(id, "it broke"),
                (Call::Cancel(_), id) => optimizer.cancel(id),
                (_, id) => optimizer.retract(id),
            };
            let expected = ledger.get(index).and_then(|entry| entry.after(call));
            assert_eq!(answer.is_ok(), expected.is_some(), "{answer:?}");
            match expected.filter(|entry| *entry != ledger[index]) {
                Some(changed) => ledger[index] = changed,
                None => assert_eq!(optimizer.state(), state),
            }
        }
    }
}

proptest! {
    #![proptest_config(cases(48))]

    #[test]
    fn any_sequence_of_calls_agrees_with_a_ledger(
        strategy in proptest::sample::select(all_but(&["safe"])),
        calls in proptest::collection::vec(call(), 1..60),
    ) {
        let mut lab = Lab::new(study(strategy, [integer("n", 0, i64::from(LEVELS) - 1)]));
        let mut ledger = Vec::new();
        for call in &calls {
            make(call, &mut lab, &mut ledger);
            let held = lab.optimizer.trials().iter().map(|trial| Entry {
                level: trial.integer("n").unwrap(),
                status: trial.status(),
                value: trial.value("y").map(|value| value as i8),
            });
            assert_eq!(held.collect::<Vec<_>>(), ledger);
            let complete = (0..ledger.len()).filter(|&id| ledger[id].status == Status::Complete);
            let best = complete.min_by_key(|&id| ledger[id].value);
            assert_eq!(lab.optimizer.best().map(|trial| trial.id() as usize), best);
        }
    }
}
