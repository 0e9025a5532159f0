//! Folders that release 0.1 wrote, each with that release's `export.csv`.

use std::process::Command;

use crate::folder::{Folder, Row, rows};

/// A copy of the folder, once it is seen to open whole.
fn open(name: &str) -> (Folder, Vec<Row>) {
    let folder = Folder::empty();
    let source = format!("{}/tests/cli/release-0.1/{name}/.", env!("CARGO_MANIFEST_DIR"));
    assert!(
        Command::new("cp").args(["-R", &source]).arg(folder.path("")).status().unwrap().success()
    );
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
