//! What each release wrote, with that release's `export.csv` of each folder. Never write these again.

use std::process::Command;

use bayesopt::{SavedStudy, State};
use serde_json::{Value as Json, json};

use crate::folder::{Folder, Row, rows};

fn copy(release: &str, name: &str) -> Folder {
    let folder = Folder::empty();
    let source = format!("{}/tests/cli/release-{release}/{name}/.", env!("CARGO_MANIFEST_DIR"));
    assert!(
        Command::new("cp").args(["-R", &source]).arg(folder.path("")).status().unwrap().success()
    );
    folder
}

/// A copy of a folder of 0.1, once it is seen to open whole.
fn open(name: &str) -> (Folder, Vec<Row>) {
    let folder = copy("0.1", name);
    let (old, state) = (rows(&folder.read("export.csv")), folder.read("study.state.json"));
    assert_eq!(folder.trials().len(), old.len());
    assert_starts_with(&folder, &old);
    assert_eq!(folder.read("study.state.json"), state, "reading it leaves it fit for 0.1");
    (folder, old)
}

fn assert_starts_with(folder: &Folder, old: &[Row]) {
    for (now, then) in folder.trials().iter().zip(old) {
        assert!(then.iter().all(|(name, cell)| now[name] == *cell), "{now:?} was {then:?}");
    }
}

#[test]
fn a_campaign_by_hand_goes_on_and_remembers_its_corrections() {
    let (folder, old) = open("by-hand");
    assert_eq!(rows(&folder.ok("ask"))[0]["id"], old.len().to_string());
    folder.ok("tell sheet.csv");
    assert_eq!(folder.trials().len(), old.len() + 1);
    assert_starts_with(&folder, &old);
    folder.tell("id,y,pressure\n8,99,1");
    assert_eq!(rows(&folder.ok("best"))[0]["id"], "8");
}

#[test]
fn a_killed_run_goes_on_with_the_result_that_it_had_not_saved() {
    let (folder, old) = open("killed-run");
    folder.write("sim", "echo $1 >> started; echo $2");
    folder.ok("run --trials 7 -- sh sim {id} {a}");
    assert_eq!(folder.read("started"), "5\n6\n");
    assert_starts_with(&folder, &old[..4]);
    assert_eq!(folder.column("y"), folder.column("a"));
}

#[test]
fn a_pool_goes_on_in_another_place() {
    let (folder, old) = open("pool");
    folder.ok("run --trials 9 -- echo {mass}");
    assert_starts_with(&folder, &old);
    let mut masses = folder.column("mass");
    masses.sort();
    assert_eq!(masses, ["1", "2", "3", "4", "5", "6", "7", "8"]);
}

/// Whether everything that was `written` is still there. A later release may add fields.
fn has_all(opened: &Json, written: &Json) -> bool {
    match (opened, written) {
        (_, Json::Object(fields)) => fields.iter().all(|(name, it)| has_all(&opened[name], it)),
        (Json::Array(a), Json::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| has_all(a, b))
        }
        _ => opened == written,
    }
}

#[test]
fn a_saved_study_and_a_state_of_format_2_open_whole() {
    let folder = copy("0.2", "library");
    for name in ["described", "curves"] {
        let file = format!("{name}.json");
        let written: Json = serde_json::from_str(&folder.read(&file)).unwrap();
        let saved = SavedStudy::load(folder.path(&file)).unwrap();
        assert!(has_all(&json!(saved), &written), "{file}");

        let state = State::load(folder.path(&format!("{name}.state.json"))).unwrap();
        assert_eq!(state, saved.state);
        let mut optimizer = saved.study.builder().unwrap().resume(state).unwrap();
        let trials = &written["optimizer"]["trials"];
        assert!(has_all(&json!(optimizer.trials()), trials), "{file}");
        assert_eq!(optimizer.ask().unwrap().id() as usize, trials.as_array().unwrap().len());
    }
}

#[test]
fn a_journal_is_replayed_and_remembers_its_corrections() {
    let folder = copy("0.2", "journal");
    let old = rows(&folder.read("export.csv"));
    assert!(folder.saved().len() < old.len(), "the state alone lacks some trials");
    assert_eq!(folder.trials().len(), old.len());
    folder.ok("tell sheet.csv");
    assert_eq!(rows(&folder.ok("ask"))[0]["id"], old.len().to_string());
    assert_eq!(folder.saved().len(), old.len() + 1);
    assert_starts_with(&folder, &old);
}

#[test]
fn a_killed_run_goes_on_with_the_steps_and_the_report_that_its_keeper_left() {
    let folder = copy("0.2", "killed-run");
    let old = rows(&folder.read("export.csv"));
    folder.write("sim", "echo $1 >> started; echo $2");
    folder.ok("run --trials 4 -- sh sim {id} {a}");
    assert_eq!(folder.read("started"), "3\n");
    assert_starts_with(&folder, &old[..2]);
    assert_eq!(folder.column("y"), folder.column("a"));
    assert_eq!(folder.saved()[2].progress()[0].values["y"], 9.0);
}
