//! The store, through the library.
#![cfg(feature = "store")]

use std::fs;
use std::path::PathBuf;

use bayesopt::operation::{Campaign, Entry, Request};
use bayesopt::store::{Files, Store};
use bayesopt::{Error, Result, SavedStudy, State};
use serde_json::json;

const STUDY: &str = r#"parameters = [{ name = "x", type = "real", low = 0, high = 1 }]
objectives = [{ name = "y", goal = "minimize" }]
"#;

struct Folder {
    path: PathBuf,
    files: Files,
    _folder: tempfile::TempDir,
}

impl Folder {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("study.toml");
        fs::write(&path, STUDY).unwrap();
        Self { files: Files::new(&path), path, _folder: folder }
    }

    /// A store that has written its state, so that later changes go to the journal.
    fn store(&self) -> Store {
        let mut store = Store::new(&self.path);
        store.update(|_| Ok::<_, Error>(())).unwrap();
        store
    }

    fn state(&self) -> Result<State> {
        Ok(Store::new(&self.path).read()?.optimizer.state())
    }

    /// Another folder with what a crash would leave in this one, but for its `journal`.
    fn with_journal(&self, journal: &[u8]) -> Self {
        let copy = Self::new();
        fs::copy(self.files.state(), copy.files.state()).unwrap();
        fs::write(copy.files.journal(), journal).unwrap();
        copy
    }

    fn journal(&self) -> Vec<u8> {
        fs::read(self.files.journal()).unwrap()
    }
}

fn add(store: &mut Store, x: f64) -> u64 {
    store.update(|campaign| campaign.optimizer.add([x], x)).unwrap()
}

/// Makes each kind of change, and returns the journal's length and the state after each.
fn history(folder: &Folder, store: &mut Store) -> Vec<(usize, State)> {
    let mut states = vec![(0, store.read().unwrap().optimizer.state())];
    for request in [
        json!({"op": "ask", "count": 2}),
        json!({"op": "tell", "id": 1, "values": {"y": 0.1}}),
        json!({"op": "amend", "id": 1, "values": {"y": 0.2}}),
        json!({"op": "cancel", "id": 0}),
    ] {
        store.perform(serde_json::from_value(request).unwrap()).unwrap();
        states.push((folder.journal().len(), store.read().unwrap().optimizer.state()));
    }
    states
}

#[test]
fn a_journal_cut_at_any_byte_opens_with_every_acknowledged_change_and_goes_on() {
    let folder = Folder::new();
    let mut store = folder.store();
    let (states, journal) = (history(&folder, &mut store), folder.journal());
    for cut in 0..=journal.len() {
        let copy = folder.with_journal(&journal[..cut]);
        let (_, acknowledged) = states.iter().rfind(|(length, _)| *length <= cut).unwrap();
        let mut store = Store::new(&copy.path);
        assert_eq!(store.read().unwrap().optimizer.state(), *acknowledged, "at byte {cut}");
        if cut % 50 == 0 {
            add(&mut store, 0.5);
            assert_eq!(copy.state().unwrap(), store.read().unwrap().optimizer.state());
        }
    }
}

#[test]
fn a_journal_damaged_at_any_byte_is_refused_with_the_place_and_left_untouched() {
    let folder = Folder::new();
    let mut store = folder.store();
    let (states, journal) = (history(&folder, &mut store), folder.journal());
    for at in 0..journal.len() {
        let mut damaged = journal.clone();
        damaged[at] ^= 1;
        let copy = folder.with_journal(&damaged);
        let line = states.iter().position(|(length, _)| at < *length).unwrap();
        let place = format!("study.journal: line {line}, at byte {}", states[line - 1].0);
        let error = Store::new(&copy.path).update(|it| it.optimizer.ask()).unwrap_err();
        assert!(error.to_string().contains(&place), "at byte {at}: {error}");
        assert_eq!(copy.journal(), damaged);
    }
    let without_second = [&journal[..states[1].0], &journal[states[2].0..]].concat();
    let error = folder.with_journal(&without_second).state().unwrap_err();
    assert!(error.to_string().contains("line 2"), "{error}");
}

#[test]
fn a_journal_that_the_state_already_has_doubles_nothing() {
    let folder = Folder::new();
    let mut store = folder.store();
    let (states, journal) = (history(&folder, &mut store), folder.journal());
    store.checkpoint().unwrap();
    let copy = folder.with_journal(&journal);
    let mut store = Store::new(&copy.path);
    let campaign = store.read().unwrap();
    assert_eq!((campaign.optimizer.state(), campaign.replaced.len()), (states[4].1.clone(), 1));
    assert_eq!(add(&mut store, 0.5), 2);
    assert_eq!(Store::new(&copy.path).read().unwrap().finished(), 2);
}

#[test]
fn the_journal_of_another_study_is_refused() {
    let (folder, other) = (Folder::new(), Folder::new());
    let mut store = other.store();
    add(&mut store, 0.5);
    drop(folder.store());
    let error = folder.with_journal(&other.journal()).state().unwrap_err();
    assert!(error.to_string().contains("does not follow from"), "{error}");
}

#[test]
fn a_tell_appends_as_much_after_many_results_as_after_few() {
    let appended = [100, 900].map(|count| {
        let folder = Folder::new();
        let mut store = Store::new(&folder.path);
        let fill =
            |it: &mut Campaign| (0..count).try_for_each(|_| it.optimizer.add([0.5], 1.0).map(drop));
        store.update(fill).unwrap();
        let state = fs::read(folder.files.state()).unwrap();
        add(&mut store, 0.25);
        assert_eq!(fs::read(folder.files.state()).unwrap(), state);
        let appended = folder.journal().len();
        drop(store);
        let saved = SavedStudy::load(folder.files.state()).unwrap().resume().unwrap();
        assert!(saved.finished() == count + 1 && !folder.files.journal().exists());
        appended
    });
    assert_eq!(appended[0], appended[1]);
}

#[test]
fn stores_that_take_turns_suggest_what_one_optimizer_would() {
    let folder = Folder::new();
    let mut stores = [folder.store(), folder.store()];
    let mut alone = stores[0].read().unwrap().optimizer.clone();
    for turn in 0..9 {
        let trial = stores[turn % 2].update(|it| it.optimizer.ask()).unwrap();
        assert_eq!(trial, alone.ask().unwrap());
        let y = (trial.real("x").unwrap() - 0.3).powi(2);
        stores[turn / 2 % 2].update(|it| it.optimizer.tell(trial.id(), y)).unwrap();
        alone.tell(trial.id(), y).unwrap();
        if turn % 4 == 3 {
            stores[0].checkpoint().unwrap();
        }
    }
    assert_eq!(folder.state().unwrap(), alone.state());
}

#[test]
fn a_reader_misses_nothing_while_others_write_and_make_checkpoints() {
    let folder = Folder::new();
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                let (mut writer, mut reader) = (folder.store(), Store::new(&folder.path));
                for turn in 0..40 {
                    let id = add(&mut writer, 0.5);
                    assert!(reader.read().unwrap().finished() > id as usize);
                    if turn % 3 == 0 {
                        writer.checkpoint().unwrap();
                    }
                }
            });
        }
    });
    assert_eq!(folder.store().read().unwrap().finished(), 120);
}

#[test]
fn a_change_that_fails_or_alters_the_settings_leaves_nothing_behind() {
    let folder = Folder::new();
    let mut store = folder.store();
    let half = store.update(|campaign| {
        campaign.optimizer.ask()?;
        campaign.tell(&Entry::default())
    });
    assert!(half.is_err() && store.read().unwrap().optimizer.trials().is_empty());
    add(&mut store, 0.5);
    let study = Box::new(store.read().unwrap().study.clone());
    assert!(store.perform(Request::New { study }).is_err());
    assert_eq!(store.read().unwrap().finished(), 1);
}

#[test]
fn the_journal_is_taken_up_under_settings_that_were_edited_after_a_crash() {
    let folder = Folder::new();
    let mut store = folder.store();
    add(&mut store, 0.5);
    let copy = folder.with_journal(&folder.journal());
    fs::write(&copy.path, STUDY.replace("high = 1", "high = 4")).unwrap();
    let campaign = Store::new(&copy.path).read().unwrap();
    assert_eq!(campaign.optimizer.best().unwrap().real("x").unwrap(), 0.5);
    assert_eq!(SavedStudy::load(copy.files.state()).unwrap().study, campaign.study);
}

#[cfg(unix)]
#[test]
fn a_linked_state_stays_a_link_and_keeps_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new();
    let kept = folder.path.with_file_name("backed-up");
    symlink("backed-up", folder.files.state()).unwrap();
    let mut store = folder.store();
    fs::set_permissions(&kept, fs::Permissions::from_mode(0o640)).unwrap();
    let mode = |path: &PathBuf| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    add(&mut store, 0.5);
    assert_eq!(mode(&folder.files.journal()), 0o640);
    drop(store);
    assert!(folder.files.state().is_symlink() && mode(&kept) == 0o640);
    assert_eq!(SavedStudy::load(kept).unwrap().resume().unwrap().finished(), 1);
}
