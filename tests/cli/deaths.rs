//! Runs that die, or lose their files.

use std::fs::{self, File};
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use bayesopt::rand::rngs::Xoshiro256PlusPlus;
use bayesopt::rand::{RngExt, SeedableRng};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::folder::{Background, Folder, NO_MODEL, STUDY, wait_until};
use crate::run::WAIT;

const RUN: &str = "run --trials 4 -- sh sim {id} {a} {b}";

/// A run whose third trial has started, and waits for the file `go`.
fn run_at_third_trial() -> (Folder, Background) {
    let folder = Folder::with_script(&format!(
        r#"echo "$1 $2" >> started; [ $1 != 2 ] || {WAIT}; echo $1 >> ended; echo $2"#
    ));
    let run = folder.start(RUN);
    folder.wait_for_lines("started", 3);
    (folder, run)
}

fn assert_each_ran_to_its_end_once(folder: &Folder) {
    assert_eq!(folder.read("ended"), "0\n1\n2\n3\n");
    assert_eq!(folder.column("status"), ["complete"; 4]);
    assert_eq!(folder.column("y"), folder.column("a"));
}

/// Returns once no keeper has the trial.
fn wait_for_keeper(claim: &File) {
    claim.lock().unwrap();
    claim.unlock().unwrap();
}

fn claim(folder: &Folder, id: u64) -> File {
    File::open(folder.path(&format!("study.work/running/{id}"))).unwrap()
}

fn signal(pid: &str, signal: Signal) {
    kill(Pid::from_raw(pid.trim().parse().unwrap()), signal).unwrap();
}

#[test]
fn an_interrupted_run_ends_its_programs_and_the_next_runs_them_again() {
    for signal in [Signal::SIGINT, Signal::SIGTERM] {
        let (folder, mut run) = run_at_third_trial();
        run.signal(signal);
        assert_eq!(run.code(), Some(130));
        assert_eq!(folder.saved().len(), 3);
        folder.write("go", "");
        folder.ok(RUN);
        assert_each_ran_to_its_end_once(&folder);
        let started = folder.read("started");
        let started: Vec<_> = started.lines().collect();
        assert_eq!((started.len(), started[2]), (5, started[3]));
    }
}

#[test]
fn the_next_run_collects_a_result_that_came_after_its_run_died() {
    for signal in [Signal::SIGKILL, Signal::SIGHUP] {
        let (folder, run) = run_at_third_trial();
        run.signal(signal);
        drop(run);
        folder.write("go", "");
        wait_for_keeper(&claim(&folder, 2));
        folder.ok(RUN);
        assert_each_ran_to_its_end_once(&folder);
    }
}

#[test]
fn the_next_run_waits_for_a_program_that_is_still_running() {
    let (folder, run) = run_at_third_trial();
    drop(run);
    let mut run = folder.start(RUN);
    folder.wait_for_message("trial 2 is still running");
    folder.write("go", "");
    assert_eq!(run.code(), Some(0));
    assert_each_ran_to_its_end_once(&folder);
    assert_eq!(folder.read("started").lines().count(), 4);
}

#[test]
fn interrupting_the_next_run_ends_a_program_that_it_took_over() {
    let (folder, run) = run_at_third_trial();
    drop(run);
    let mut run = folder.start(RUN);
    folder.wait_for_message("trial 2 is still running");
    run.signal(Signal::SIGINT);
    assert_eq!(run.code(), Some(130));
    claim(&folder, 2).try_lock().unwrap();
    assert_eq!(folder.column("status")[2], "pending");
}

#[test]
fn after_a_crash_any_command_brings_the_state_file_up_to_date() {
    let (folder, run) = run_at_third_trial();
    drop(run);
    folder.ok("best");
    assert_eq!(folder.saved().len(), 3);
    assert!(!folder.path("study.journal").exists());
}

#[test]
fn a_study_that_starts_afresh_reads_nothing_of_the_old_one() {
    for is_replaced in [false, true] {
        let (folder, run) = run_at_third_trial();
        drop(run);
        folder.write("go", "");
        wait_for_keeper(&claim(&folder, 2));
        // Either way, the new study has a trial 2 that waits at the same point.
        if is_replaced {
            let other = Folder::with(STUDY);
            other.ok("ask --count 3");
            folder.ok("best");
            folder.write("study.state.json", &other.read("study.state.json"));
        } else {
            fs::remove_file(folder.path("study.state.json")).unwrap();
            folder.ok("ask --count 3");
        }
        folder.ok("run --trials 1 -- echo 7");
        assert_eq!(folder.column("y"), ["", "", "", "7"]);
    }
}

#[test]
fn a_run_stops_when_its_state_is_deleted() {
    let (folder, mut run) = run_at_third_trial();
    let lock = File::open(folder.path("study.work/lock")).unwrap();
    lock.lock().unwrap();
    fs::remove_file(folder.path("study.state.json")).unwrap();
    drop(lock);
    folder.wait_for_message("deleted or replaced");
    folder.write("go", "");
    assert_eq!(run.code(), Some(1));
    assert!(folder.trials().is_empty());
}

#[test]
fn what_a_program_prints_after_a_signal_to_the_whole_job_is_no_result() {
    let folder = Folder::with_script(&format!(
        "trap 'printf 0.1; exit 0' TERM; echo $$ > pid; {WAIT}; echo 0.125"
    ));
    let mut run = folder.start("run --trials 1 -- sh sim {input}");
    folder.wait_for_lines("pid", 1);
    run.signal(Signal::SIGTERM);
    // The run may have been quicker to end it.
    kill(Pid::from_raw(folder.read("pid").trim().parse().unwrap()), Signal::SIGTERM).ok();
    assert_eq!(run.code(), Some(130));
    folder.write("go", "");
    folder.ok("run --trials 1 -- sh sim {input}");
    assert_eq!(folder.column("y"), ["0.125"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_program_ends_with_its_keeper_and_its_trial_waits() {
    let folder = Folder::with_script(&format!(
        "trap 'echo > ended; exit' TERM; echo $PPID > keeper; {WAIT}; echo 1"
    ));
    let mut run = folder.start("run --trials 1 -- sh sim {input}");
    folder.wait_for_lines("keeper", 1);
    signal(&folder.read("keeper"), Signal::SIGKILL);
    folder.wait_for_lines("ended", 1);
    assert_eq!(run.code(), Some(1));
    assert_eq!(folder.column("status"), ["pending"]);
}

#[test]
fn a_deleted_folder_stops_the_run_and_blames_no_point() {
    for doomed in ["study.work/trials", "study.work"] {
        let folder = Folder::with_script(&format!("[ -e go ] || rm -r {doomed}; echo 1 > $1"));
        folder.refuses("run --trials 1 -- sh sim {output} {input}", &["trial 0 waits"]);
        assert_eq!(folder.column("status"), ["pending"]);
        folder.write("go", "");
        folder.ok("run --trials 1 -- sh sim {output} {input}");
        assert_eq!(folder.column("y"), ["1"]);
    }
}

#[test]
fn a_full_disk_stops_the_run_and_loses_nothing() {
    let folder = Folder::with(&format!("{STUDY}{NO_MODEL}"));
    folder.write("sim", "echo $1 >> ended; echo $1");
    // Under this limit, a write past 2 kB or so fails as it does on a full disk.
    let limited =
        r#"trap '' XFSZ; ulimit -f 4; exec "$0" run study.toml -n 40 -- sh sim {id} {input}"#;
    let mut shell = Command::new("sh");
    shell.args(["-c", limited, env!("CARGO_BIN_EXE_bayesopt")]).current_dir(folder.path(""));
    let output = shell.output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("too large"), "{output:?}");
    folder.ok("run -n 40 -- sh sim {id} {input}");
    assert_eq!(folder.column("y"), folder.column("id"));
    assert_eq!(folder.read("ended").lines().count(), 40);
}

#[test]
fn two_hundred_kills_of_a_parallel_run_lose_and_double_nothing() {
    let folder = Folder::with(&format!("{STUDY}{NO_MODEL}"));
    folder.write("sim", r#"echo "$1 $2" >> started; sleep 0.01; echo $2"#);
    let run = |trials: usize| format!("run -n {trials} --workers 4 -- sh sim {{id}} {{a}} {{b}}");
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    for kills in 0..200 {
        let (before, _run) = (folder.read("started").len(), folder.start(&run(99999)));
        // On a busy machine, a kill at a fixed time would always come before any work.
        if kills % 4 == 0 {
            wait_until("a trial starts", || folder.read("started").len() > before);
        }
        sleep(Duration::from_micros(random.random_range(0..30_000)));
    }
    let count = folder.trials().len();
    folder.ok(&run(count));

    let trials = folder.trials();
    assert!(trials.len() == count && trials.iter().all(|trial| trial["y"] == trial["a"]));
    let mut told = Vec::from_iter(trials.iter().map(|it| format!("{} {}", it["id"], it["a"])));
    let mut started = Vec::from_iter(folder.read("started").lines().map(String::from));
    told.sort();
    started.sort();
    assert_eq!(started, told);

    let names = |name| {
        let entries = folder.path(name).read_dir().unwrap();
        let mut names = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name()));
        names.sort();
        names
    };
    let kept = ["sim", "started", "study.state.json", "study.toml", "study.work"];
    assert_eq!(names(""), kept);
    assert_eq!(names("study.work/running"), ["study"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_keeper_sleeps_while_its_program_works() {
    let folder = Folder::with_script(&format!("echo $PPID > keeper; {WAIT}; echo 1"));
    let _run = folder.start("run --trials 1 -- sh sim {input}");
    folder.wait_for_lines("keeper", 1);
    let status = format!("/proc/{}/status", folder.read("keeper").trim());
    wait_until("the keeper stays asleep", || {
        let before = fs::read_to_string(&status).unwrap();
        sleep(Duration::from_millis(500));
        // It counts each time that the keeper has run.
        before.contains("ctxt_switches") && fs::read_to_string(&status).unwrap() == before
    });
}
