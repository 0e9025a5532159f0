use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::folder::{Folder, STUDY, number, rows, wait_until};

/// Trial 2 waits for the file `go`, or for its folder to be removed.
const SLOW_THIRD: &str = r#"echo "$1 $2" >> started
while [ "$1" = 2 ] && [ -e sim ] && [ ! -e go ]; do sleep 0.05; done
echo "$2""#;
const RUN_SLOW_THIRD: &str = "run --trials 4 -- sh sim {id} {a} {b}";

fn wait_for_starts(folder: &Folder, count: usize) {
    wait_until("the trials start", || folder.read("started").lines().count() == count);
}

#[test]
fn it_finds_the_minimum_and_a_larger_budget_continues() {
    let folder = Folder::with_script(
        r#"echo warming up; awk -v a="$1" -v b="$2" 'BEGIN { print (a - 0.3)^2 + (b - 4)^2 / 20 }'; echo"#,
    );
    folder.ok("run --trials 9 --workers 3 -- sh sim {a} {b}");
    let first = folder.trials();
    assert_eq!(first.len(), 9);
    let best = rows(&folder.ok("run --trials 24 -- sh sim {a} {b}"));
    assert!(number(&best[0], "y") < 0.01, "{best:?}");
    assert_eq!(folder.trials()[..9], first);
    assert_eq!(folder.column("status"), ["complete"; 24]);
}

#[test]
fn each_trial_has_its_own_input_and_output_files() {
    let folder = Folder::with_script(r#"head -n 1 "$1" > "$2"; sleep 0.05; echo not the result"#);
    folder.ok("run --trials 4 --workers 4 -- sh sim {input} {output}");
    for trial in folder.trials() {
        assert_eq!(trial["y"], trial["a"]);
        let input = folder.read(&format!("study.work/trials/{}/input", trial["id"]));
        assert_eq!(input, format!("{}\n{}\n", trial["a"], trial["b"]));
    }
}

#[test]
fn an_object_gives_several_outcomes_and_their_noise() {
    let folder = Folder::with(&format!("{STUDY}constraints = [{{ name = 'heat', max = 80 }}]"));
    folder.write("sim", r#"echo "{\"y\": $1, \"y_sd\": 0.5, \"heat\": $2, \"host\": \"n1\"}""#);
    folder.ok("run --trials 2 -- sh sim {a} {b}");
    assert_eq!(folder.column("y"), folder.column("a"));
    assert_eq!(folder.column("heat"), folder.column("b"));
    assert_eq!(folder.column("y_sd"), ["0.5"; 2]);
}

#[test]
fn values_reach_the_program_untouched_by_any_shell() {
    let folder = Folder::with(
        "parameters = [{ name = 'text', type = 'categorical', values = ['a b; $(echo c) {id}'] }]
         objectives = [{ name = 'y', goal = 'minimize' }]",
    );
    folder.write("sim", r#"printf %s "$1" > seen; echo 1"#);
    folder.ok("run --trials 5 -- sh sim --text={text}{print}");
    assert_eq!(folder.read("seen"), "--text=a b; $(echo c) {id}{print}");
    assert_eq!(folder.trials().len(), 1, "it stops when every point is tried");
}

#[test]
fn each_kind_of_failure_is_recorded_with_its_reason() {
    let folder = Folder::with_script(
        "case $1 in 0) echo 1; echo diverged >&2; exit 3;; 1) echo done;; 2) echo nan;; 3) ;;
         4) kill -SEGV $$;; 5) echo '{\"z\": 1}';; 6) exit 75;; *) echo 1;; esac",
    );
    folder.ok("run --trials 7 --lost 75 -- sh sim {id} {input}");
    let reasons = ["3: diverged", "not a number", "was nan", "is empty", "SIGSEGV", "outcome `y`"];
    for (trial, reason) in folder.trials().iter().zip(reasons) {
        assert!(trial["status"] == "failed" && trial["reason"].contains(reason), "{trial:?}");
    }
    assert_eq!(folder.column("status")[6..], ["cancelled", "complete"]);
}

#[test]
fn a_time_out_ends_the_program_and_its_children() {
    let folder = Folder::with_script("mkfifo held; sleep 600 > held & wait");
    folder.tell("a,b,y\n0,0,1");
    let mut run = folder.start("run --trials 2 --timeout 2 -- sh sim {input}");
    wait_until("the program starts", || folder.path("held").exists());
    // This returns only when the grandchild that holds the other end is gone.
    assert_eq!(folder.read("held"), "");
    assert!(run.0.wait().unwrap().success());
    assert_eq!(folder.column("reason")[1], "timed out after 2s");
}

#[test]
fn a_command_that_never_works_stops_the_run_and_spoils_nothing() {
    let folder = Folder::with_script("echo no licence >&2; exit 1");
    folder.refuses("run --trials 3 -- ./missing {input}", &["`./missing` cannot be started"]);
    folder.refuses("run --trials 3 -- sh sim {a} {bb}", &["{bb}", "{b}"]);
    folder.refuses(
        "run --trials 50 --max-failures 3 -- sh sim {input}",
        &["3 in a row", "no licence"],
    );
    folder.refuses("run --trials 1 -- sh sim {input}", &["no licence"]);
    folder.ok("run --trials 1 -- echo {a}");
    let statuses = ["retracted", "retracted", "retracted", "retracted", "complete"];
    assert_eq!(folder.column("status"), statuses);
}

#[test]
fn after_a_signal_the_same_command_runs_again_what_was_in_flight() {
    for signal in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGKILL] {
        let folder = Folder::with_script(SLOW_THIRD);
        let mut run = folder.start(RUN_SLOW_THIRD);
        wait_for_starts(&folder, 3);
        kill(Pid::from_raw(run.0.id().cast_signed()), signal).unwrap();
        assert_eq!(run.0.wait().unwrap().code(), (signal != Signal::SIGKILL).then_some(130));
        assert_eq!(folder.column("status"), ["complete", "complete", "pending"]);
        folder.write("go", "");
        folder.ok(RUN_SLOW_THIRD);
        assert_eq!(folder.column("status"), ["complete"; 4]);
        let started = folder.read("started");
        let started: Vec<_> = started.lines().collect();
        assert_eq!((started.len(), started[2]), (5, started[3]));
    }
}

#[test]
fn a_result_that_came_while_the_study_was_locked_survives_a_kill() {
    let folder = Folder::with_script(SLOW_THIRD);
    let run = folder.start(RUN_SLOW_THIRD);
    wait_for_starts(&folder, 3);
    let lock = std::fs::File::open(folder.path("study.work/lock")).unwrap();
    lock.lock().unwrap();
    folder.write("go", "");
    wait_until("the trial ends", || !folder.read("study.work/running/2").is_empty());
    drop(run);
    lock.unlock().unwrap();
    folder.ok(RUN_SLOW_THIRD);
    assert_eq!(folder.read("started").lines().count(), 4);
    assert_eq!(folder.column("y"), folder.column("a"));
}

#[test]
fn two_runs_share_one_budget_and_leave_a_persons_trial_alone() {
    let folder = Folder::with_script("echo $1 >> started; sleep 0.1; echo $1");
    folder.ok("ask");
    let runs = [(); 2].map(|()| folder.start("run --trials 8 --workers 2 -- sh sim {id} {input}"));
    for mut run in runs {
        assert!(run.0.wait().unwrap().success());
    }
    assert_eq!(folder.read("started").lines().count(), 8);
    assert_eq!(folder.column("y"), ["", "1", "2", "3", "4", "5", "6", "7", "8"]);
}

#[test]
fn a_run_goes_on_when_nobody_reads_its_messages() {
    let folder = Folder::with(STUDY);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = folder.command("run --trials 6 -- echo {a}").stderr(writer).output().unwrap();
    assert!(output.status.success());
    assert_eq!(folder.column("status"), ["complete"; 6]);
}
