//! Resuming, changed settings, and files that are old, new or damaged.

use std::fs;
use std::path::{Path, PathBuf};

use bayesopt::{Point, SavedStudy, State, Status};
use serde_json::{Value as Json, json};

use crate::lab::*;

fn mixed(solvents: &[&str], high: f64) -> [Json; 3] {
    let solvent = json!({"name": "solvent", "type": "categorical", "values": solvents});
    let rate = json!({"name": "rate", "type": "real", "low": 1e-3, "high": high, "log": true});
    [solvent, rate, real("x", -0.7, 1.1)]
}

/// A study with a trial of every status.
pub fn campaign(strategy: &str) -> Lab {
    let lab = Lab::new(study(strategy, mixed(&["water", "oil"], 1.0)));
    let mut lab = lab.fill(11, bowl);
    lab.optimizer.retract(3).unwrap();
    let mut lab = lab.play(13, bowl);
    let trials = lab.optimizer.ask_batch(4).unwrap();
    lab.optimizer.fail(trials[0].id(), "it boiled over").unwrap();
    lab.optimizer.cancel(trials[1].id()).unwrap();
    lab.optimizer.tell(trials[2].id(), lab.measure(0.5).sd("y", 0.1)).unwrap();
    lab
}

#[test]
fn resuming_after_every_step_changes_no_bit() {
    each(STRATEGIES, |strategy| {
        let run = |pause: fn(Lab) -> Lab| {
            let mut lab = Lab::new(study(strategy, mixed(&["water", "oil"], 1.0))).play(1, bowl);
            for step in 0..30 {
                lab.optimizer.ask().unwrap();
                lab = pause(lab);
                let pending: Vec<_> = lab.optimizer.pending().cloned().collect();
                if let [_, trial, _] | [trial, _, _, _] = &pending[..] {
                    lab.tell(trial, if step == 17 { f64::NAN } else { bowl(trial.point()) });
                }
                lab = pause(lab);
            }
            lab.optimizer.state()
        };
        assert_eq!(run(|lab| lab), run(|lab| lab.resumed()));
    });
}

#[test]
fn a_study_goes_on_under_changed_settings() {
    each(STRATEGIES, |strategy| {
        let lab = campaign(strategy);
        let others = all_but(&["safe", strategy]).into_iter();
        let switched = others.map(|other| study(other, mixed(&["water", "oil"], 1.0)));
        let widened = study(strategy, mixed(&["ethanol", "oil", "water"], 10.0));
        for study in switched.chain([widened]) {
            let mut changed = lab.changed(study).unwrap();
            assert_eq!(json!(changed.optimizer.trials()), json!(lab.optimizer.trials()));
            assert_eq!(changed.best(), lab.best());
            assert_eq!(changed.optimizer.ask().unwrap().id(), 17);
            changed.optimizer.tell(16, changed.measure(1.0)).unwrap();
        }
    });
}

#[test]
fn a_change_that_the_trials_cannot_survive_is_named() {
    let lab = campaign("auto");
    let parameters = mixed(&["water", "oil"], 1.0);
    assert_refused(lab.changed(study("auto", mixed(&["water"], 1.0))), "`oil`");
    assert_refused(lab.changed(study("auto", parameters[..2].to_vec())), "`x`");
    let more = parameters.iter().cloned().chain([real("z", 0.0, 1.0)]);
    assert_refused(lab.changed(study("auto", more)), "`z`");
    let renamed = json!({"objectives": [{"name": "cost", "goal": "minimize"}]});
    assert_refused(lab.changed(with(study("auto", parameters), renamed)), "`cost`");
}

#[test]
fn a_file_is_read_back_whole_even_after_an_editor_saved_it() {
    let (folder, saved) = (tempfile::tempdir().unwrap(), campaign("auto").resumed().saved());
    let file = folder.path().join("study.json");
    saved.save(&file).unwrap();
    assert_eq!(json!(SavedStudy::load(&file).unwrap()), json!(saved));
    let pretty = serde_json::to_string_pretty(&saved).unwrap().replace('\n', "\r\n");
    fs::write(&file, format!("\u{feff}{pretty}")).unwrap();
    assert_eq!(json!(SavedStudy::load(&file).unwrap()), json!(saved));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    assert_refused(saved.save(folder.path().join("absent/study.json")), "absent");
}

#[test]
fn a_state_equals_itself_after_a_trip_through_json() {
    let state = campaign("auto").optimizer.state();
    assert_eq!(serde_json::from_value::<State>(json!(state)).unwrap(), state);
}

#[test]
fn a_damaged_file_is_refused_by_name() {
    let (folder, lab) = (tempfile::tempdir().unwrap(), campaign("auto"));
    let (file, text) = (folder.path().join("state.json"), json!(lab.optimizer.state()).to_string());
    assert_refused(State::load(&file), "state.json");
    let cut = (0..text.len()).step_by(97).map(|end| text.as_bytes()[..end].to_vec());
    for bytes in cut.chain([vec![0; 512], vec![0xff; 9], vec![b'['; 100_000], b"{}".to_vec()]) {
        fs::write(&file, bytes).unwrap();
        assert_refused(State::load(&file), "state.json");
    }
}

#[test]
fn a_damaged_trial_is_refused_by_name() {
    let saved = json!(campaign("auto").saved());
    for (field, value, cause) in [
        ("id", json!(9), "out of order"),
        ("values", json!({}), "`y`"),
        ("sd", json!({"y": -1}), "negative"),
        ("params", json!({}), "`solvent`"),
        ("params", json!({"solvent": "oil", "rate": 0, "x": 0}), "`rate`"),
    ] {
        let mut damaged = saved.clone();
        damaged["optimizer"]["trials"][2][field] = value;
        let message = refusal(serde_json::from_value::<SavedStudy>(damaged).unwrap().resume());
        assert!(message.contains("trial 2") && message.contains(cause), "{message}");
    }
}

#[test]
fn a_newer_format_is_refused_by_name() {
    let newer = json!({"optimizer": {"format": 3, "trials": "anything"}, "study": {"novelty": 1}});
    assert_refused(serde_json::from_value::<SavedStudy>(newer), "format 3");
}

fn stored(strategy: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/core/format1/{strategy}.json"))
}

#[test]
fn a_stored_study_of_format_1_opens_whole() {
    each(STRATEGIES, |strategy| {
        let written: Json = serde_json::from_slice(&fs::read(stored(strategy)).unwrap()).unwrap();
        let mut optimizer = SavedStudy::load(stored(strategy)).unwrap().resume().unwrap();
        let (opened, written) = (json!(optimizer.state()), &written["optimizer"]);
        assert_eq!([&opened["seed"], &opened["trials"]], [&written["seed"], &written["trials"]]);
        // Where a default model has changed since, its fits are rightly made again.
        if opened["settings"] == written["settings"] {
            assert_eq!(opened["memory"], written["memory"]);
            assert!(!optimizer.report().models.is_empty());
        }
        assert_eq!(optimizer.trial(16).unwrap().status(), Status::Pending);
        let next: Point = optimizer.ask().unwrap().point().clone();
        assert!(optimizer.trials()[..13].iter().all(|trial| *trial.point() != next));
    });
}

/// `cargo test --features cli --test core -- --ignored store_missing` writes the file of each strategy
/// that has none. A file that a release has written must never be replaced.
#[test]
#[ignore = "writes files"]
fn store_missing_studies() {
    for strategy in STRATEGIES.iter().filter(|strategy| !stored(strategy).exists()) {
        fs::create_dir_all(stored(strategy).parent().unwrap()).unwrap();
        campaign(strategy).saved().save(stored(strategy)).unwrap();
    }
}
