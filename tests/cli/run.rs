use bayesopt::Status;

use crate::folder::{Folder, NO_MODEL, STUDY, number, rows, wait_until};

/// Shell code that waits for the file `go`, or for its folder to be removed.
pub const WAIT: &str = "while [ -e sim ] && [ ! -e go ]; do sleep 0.02; done";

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

#[test]
fn json_as_python_prints_it_is_read() {
    let folder = Folder::with(&format!("{STUDY}constraints = [{{ name = 'NaN', max = 80 }}]"));
    folder.write(
        "sim",
        r#"case $1 in 0) echo '{"y": 3, "NaN": 7, "spread": NaN, "ends": [-Infinity, Infinity]}';;
           1) echo '{"y": NaN, "NaN": 7}';; 2) echo '{"NaN": NaN, "unmeasured": ["y"], "y": NaN}';; esac"#,
    );
    folder.ok("run --trials 3 -- sh sim {id} {input}");
    let trials = folder.saved();
    assert_eq!((trials[0].value("y"), trials[0].value("NaN")), (Some(3.0), Some(7.0)));
    assert_eq!(trials[1].status(), Status::Failed);
    assert_eq!(trials[2].status(), Status::Complete);
    assert!(trials[2].result().unmeasured.contains("y"));
}

#[test]
fn a_trials_seconds_are_its_cost_whether_it_succeeds_or_fails() {
    let folder = Folder::with_script("sleep 0.1; echo 1; exit $1");
    folder.ok("run --trials 2 --workers 2 -- sh sim {id} {input}");
    assert_eq!(folder.column("status"), ["complete", "failed"]);
    assert!(folder.saved().iter().all(|trial| trial.result().cost >= Some(0.1)));
}

#[test]
fn quick_failures_do_not_end_a_run_whose_slower_trials_succeed() {
    let folder = Folder::with(&format!("{STUDY}{NO_MODEL}"));
    folder.write("sim", &format!("[ $1 = 0 ] || [ -e go ] || exit 1; {WAIT}; echo 1"));
    let mut run =
        folder.start("run --trials 12 --workers 6 --max-failures 3 -- sh sim {id} {input}");
    wait_until("five fail", || folder.messages().matches("failed").count() >= 5);
    wait_until("only the slow one is left", || rows(&folder.ok("pending")).len() == 1);
    folder.write("go", "");
    assert_eq!(run.code(), Some(0));
    let statuses = folder.column("status");
    assert!(statuses.len() == 12 && !statuses.contains(&"retracted".into()), "{statuses:?}");
}

#[test]
fn a_constraint_added_while_a_trial_runs_is_unmeasured_for_that_trial_only() {
    for result in ["1", r#"{"y": 1}"#] {
        let folder = Folder::with_script(&format!("echo >> started; {WAIT}; echo '{result}'"));
        let mut run = folder.start("run --trials 2 -- sh sim {input}");
        folder.wait_for_lines("started", 1);
        folder.write("study.toml", &format!("{STUDY}constraints = [{{ name = 'heat', max = 8 }}]"));
        folder.write("go", "");
        assert_eq!(run.code(), Some(0));
        let trials = folder.saved();
        assert_eq!((trials[0].status(), trials[0].value("y")), (Status::Complete, Some(1.0)));
        assert!(trials[0].result().unmeasured.contains("heat"));
        assert!(trials[1].reason().unwrap().contains("`heat`"));
    }
}

#[test]
fn a_faulty_study_file_does_not_end_a_run() {
    let folder = Folder::with_script(&format!("echo >> started; {WAIT}; echo $1"));
    let mut run = folder.start("run --trials 3 -- sh sim {a} {b}");
    folder.wait_for_lines("started", 1);
    folder.write("study.toml", &STUDY.replace("low", "lwo"));
    folder.wait_for_message("lwo");
    folder.write("study.toml", STUDY);
    folder.wait_for_message("in order again");
    folder.write("study.toml", &STUDY.replace("\"a\"", "\"renamed\""));
    folder.wait_for_message("does not fit");
    folder.write("go", "");
    assert_eq!(run.code(), Some(0));
    assert!(folder.messages().contains("going on under the last good settings"));
    assert!(folder.saved().iter().map(|trial| trial.status()).eq([Status::Complete; 3]));
}

#[test]
fn the_state_file_catches_up_while_a_run_waits() {
    let folder =
        Folder::with_script(&format!("[ $1 = 0 ] || {{ echo >> started; {WAIT}; }}; echo 1"));
    let _run = folder.start("run --trials 2 -- sh sim {id} {input}");
    folder.wait_for_lines("started", 1);
    wait_until("the state has both", || folder.saved().len() == 2);
    assert_eq!(folder.saved()[0].value("y"), Some(1.0));
}

#[test]
fn death_by_a_signal_has_the_code_that_a_shell_gives_it() {
    let folder = Folder::with_script("[ $1 = 0 ] && kill -TERM $$; echo 1");
    folder.ok("run --trials 1 --lost 143 -- sh sim {id} {input}");
    assert_eq!(folder.column("status"), ["cancelled", "complete"]);
}

#[test]
fn children_do_not_outlive_their_program() {
    let folder = Folder::with_script(
        "mkfifo held; (trap '' TERM; exec > held; touch holding; exec sleep 600) &
         until [ -e holding ]; do sleep 0.02; done; echo 1",
    );
    let mut run = folder.start("run --trials 1 -- sh sim {input}");
    wait_until("the program starts", || folder.path("held").exists());
    // This returns only when the child that holds the other end is gone.
    assert_eq!(folder.read("held"), "");
    assert_eq!(run.code(), Some(0));
    assert_eq!(folder.column("y"), ["1"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_program_that_reads_from_the_terminal_fails_and_says_why() {
    let folder = Folder::with_script("read answer < /dev/tty && echo $answer");
    folder.tell("a,b,y\n0,0,1");
    // `script` gives the run a terminal.
    let mut script = std::process::Command::new("script");
    script.args(["-qec", r#""$BAYESOPT" run study.toml -n 2 -- sh sim {input}"#, "/dev/null"]);
    script.env("BAYESOPT", env!("CARGO_BIN_EXE_bayesopt")).env("SHELL", "/bin/sh");
    let output = script.current_dir(folder.path("")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert!(folder.column("reason")[1].contains("no terminal to read from"));
}

#[test]
fn the_manuals_srun_line_starts_one_task_inside_an_allocation() {
    let manual = include_str!("../../docs/clusters.md");
    let (_, launcher) = manual.lines().find_map(|line| line.split_once(" -- srun ")).unwrap();
    // Like Slurm's, this `srun` starts as many tasks as the allocation has, unless told otherwise.
    let folder = Folder::with_script("echo >> started; echo $1");
    folder.write(
        "srun",
        r#"tasks=4; while [ "$1" != ./sim ]; do case $1 in --ntasks=*) tasks=${1#*=};; esac; shift; done
           for _ in $(seq $tasks); do sh "$@"; done"#,
    );
    folder.ok(&format!("run --trials 2 -- sh srun {launcher}"));
    assert_eq!(folder.read("started").lines().count(), 2);
}

#[test]
fn a_request_too_large_for_memory_is_refused_and_the_pipe_goes_on() {
    use bayesopt::limits::{REQUEST_BYTES, REQUEST_VALUES};

    let folder = Folder::empty();
    let (long, dense) = ("x".repeat(REQUEST_BYTES + 1), "0,".repeat(REQUEST_VALUES));
    folder.write(
        "in",
        &format!("{long}\n{{\"op\": \"scores\", \"params\": [{dense}0]}}\n{{\"op\": \"best\"}}"),
    );
    let mut pipe = std::process::Command::new(env!("CARGO_BIN_EXE_bayesopt"));
    let output = pipe.arg("pipe").stdin(std::fs::File::open(folder.path("in")).unwrap()).output();
    let answers = String::from_utf8(output.unwrap().stdout).unwrap();
    let faults = ["at most 67108864 bytes", "at most 2000000 values", "no study yet"];
    assert_eq!(answers.lines().count(), 3);
    assert!(answers.lines().zip(faults).all(|(answer, fault)| answer.contains(fault)), "{answers}");
}

#[test]
fn an_inactive_parameter_is_empty_and_its_option_is_left_out() {
    let folder = Folder::with(
        "objectives = [{ name = 'y', goal = 'minimize' }]
         parameters = [{ name = 'depth', type = 'ordinal', values = [7], when = { model = ['tree'] } },
                       { name = 'model', type = 'categorical', values = ['tree', 'net'] }]",
    );
    folder
        .write("sim", r#"cp "$1" "input-$2"; to=$2; shift 2; printf '<%s>' "$@" > "$to"; echo 1"#);
    folder.ok("run --trials 2 -- sh sim {input} {model} --depth={depth} {depth} end");
    assert_eq!([folder.read("tree"), folder.read("net")], ["<--depth=7><7><end>", "<><end>"]);
    assert_eq!([folder.read("input-tree"), folder.read("input-net")], ["7\ntree\n", "\nnet\n"]);
}

#[test]
fn trials_that_share_a_setting_run_as_whole_batches() {
    let folder =
        Folder::with(&(STUDY.replace("high = 1 ", "high = 1, per_batch = true ") + NO_MODEL));
    folder.write("sim", "sleep 0.$(($1 % 3)); echo 1");
    folder.ok("run --trials 8 --workers 3 -- sh sim {id} {input}");
    let shared = folder.column("a");
    assert!(shared.chunk_by(|a, b| a == b).map(<[_]>::len).eq([3, 3, 2]), "{shared:?}");
}

const CURVES: &str = "early_stopping = { steps = 20 }\n";

/// Shell code for `curve FLOOR FIRST LAST`, which prints those steps.
const CURVE: &str = r#"curve() {
    for step in $(seq $2 $3); do printf 'epoch %s\r{"step": %s, "y": %s.%s}\r\n' $step $step $1 $((99 - step)); done
}
"#;

#[test]
fn a_trial_that_trails_is_ended_and_the_others_keep_their_curves() {
    let folder = Folder::with(&format!("{STUDY}{CURVES}{NO_MODEL}"));
    // Trial 6 ends only if it is stopped, and trial 7 only once its NaN is read.
    let script = format!(
        r#"case $1 in 6) trap 'touch ended; exit' TERM; curve 90 1 10; {WAIT};;
           7) echo '{{"step": 1, "y": NaN}}'; {WAIT};; *) curve $((9 - $1)) 1 20;; esac"#
    );
    folder.write("sim", &format!("{CURVE}{script}"));
    folder.ok("run --trials 9 -- sh sim {id} {input}");
    assert_eq!(folder.column("status")[5..], ["complete", "stopped", "failed", "complete"]);
    let trials = folder.saved();
    assert_eq!((trials[0].progress().len(), trials[0].value("y")), (20, Some(9.79)));
    assert!(trials[6].result().cost > Some(0.0) && folder.path("ended").exists());
    assert!(trials[7].reason().unwrap().contains("at step 1"));
    assert_eq!(folder.path("study.work/running").read_dir().unwrap().count(), 1);
}

#[test]
fn the_next_run_follows_the_curve_of_a_program_whose_run_died() {
    let folder = Folder::with(&format!("{STUDY}{CURVES}{NO_MODEL}"));
    let script = format!(
        "case $1 in 6) echo >> started; {WAIT}; curve 90 1 10; while [ -e sim ]; do sleep 0.02; done;;
         *) curve $((9 - $1)) 1 20;; esac"
    );
    folder.write("sim", &format!("{CURVE}{script}"));
    let run = folder.start("run --trials 7 -- sh sim {id} {input}");
    folder.wait_for_lines("started", 1);
    drop(run);
    folder.write("go", "");
    folder.ok("run --trials 7 -- sh sim {id} {input}");
    assert_eq!(folder.column("status")[6..], ["stopped"]);
    assert_eq!(folder.read("started"), "\n");
}

#[test]
fn steps_that_are_faulty_or_missing_are_pointed_out_once() {
    for (line, warning) in [
        (r#"{"step": 0, "y": 1}"#, "from 1 to 20, not 0"),
        (r#"{"step": 1.5, "y": 1}"#, "whole number"),
        (r#"{"step": 1, "loss": 1}"#, "`y`"),
        ("step 1", "printed no step"),
    ] {
        let folder = Folder::with(&format!("{STUDY}{CURVES}"));
        folder.write("sim", &format!("echo '{line}'; echo 1"));
        assert_eq!(folder.start("run --trials 2 -- sh sim {input}").code(), Some(0));
        let messages = folder.messages();
        assert!(
            messages.contains(warning) && messages.matches("warning").count() == 1,
            "{messages}"
        );
        assert_eq!(folder.column("status"), ["complete"; 2]);
    }
}

#[test]
fn a_budget_in_seconds_ends_a_run() {
    let folder = Folder::with_script("sleep 0.2; echo $1");
    folder.refuses("run -- sh sim {a} {b}", &["--trials", "cost_budget"]);
    folder.write("study.toml", &format!("{STUDY}cost_budget = 0.5"));
    folder.ok("run -- sh sim {a} {b}");
    let costs = Vec::from_iter(folder.saved().iter().map(|trial| trial.result().cost.unwrap()));
    let (last, others) = costs.split_last().unwrap();
    let before: f64 = others.iter().sum();
    assert!(before < 0.5 && before + last >= 0.5, "{costs:?}");
    folder.ok("run --trials 9 -- sh sim {a} {b}");
    assert_eq!(folder.saved().len(), costs.len());
}

#[test]
fn a_pools_row_and_label_reach_the_program() {
    let objectives = "objectives = [{ name = 'y', goal = 'minimize' }]";
    let folder =
        Folder::with(&format!("{objectives}\npool = {{ path = 'pool.csv', label = 'name' }}"));
    folder.write("pool.csv", "name,size\nfirst one,1\n$(second),2\n");
    folder.write("sim", r#"printf %s "$2" > "seen-$1"; echo 1"#);
    assert_eq!(folder.start("run --trials 2 -- sh sim {row} {label}").code(), Some(0));
    assert_eq!([folder.read("seen-0"), folder.read("seen-1")], ["first one", "$(second)"]);
    assert!(!folder.messages().contains("never given"));

    let folder = Folder::with(&format!("{objectives}\npool = {{ path = 'pool.csv' }}"));
    folder.write("pool.csv", "size\n1\n2\n");
    folder.refuses("run --trials 2 -- echo {label}", &["no column of labels"]);
}
