use crate::folder::{Folder, NO_MODEL, STUDY, number, rows};

const LINE: &str = r#"parameters = [{ name = "a", type = "real", low = 0, high = 60 }]
objectives = [{ name = "y", goal = "minimize" }]
"#;

#[test]
fn a_finished_table_shows_whether_experiments_would_have_been_saved() {
    let folder = Folder::with(LINE);
    let sweep = (0..=60).map(|a: i32| format!("{a},{}\n", (a - 50).pow(2)));
    folder.write("old.csv", &format!("a,y\n0,2400\n{}", String::from_iter(sweep)));
    let summary = rows(&folder.ok("compare --table old.csv --seeds 3 --trials 20"));
    let [recorded, ours, random] = &summary[..] else { panic!("{summary:?}") };
    assert_eq!((&*recorded["setting"], &*recorded["median_trials"]), ("as recorded", "51"));
    assert_eq!((number(ours, "target"), number(ours, "reached")), (0.0, 3.0));
    assert!(number(ours, "median_trials") < 15.0, "{ours:?}");
    assert_eq!(random["setting"], "random");
    assert!(folder.read("study.compare.svg").contains("as recorded"));
    assert!(folder.trials().is_empty());
}

#[test]
fn settings_are_swept_on_a_program_and_no_trial_is_played_twice() {
    let folder = Folder::with(&format!("{STUDY}{NO_MODEL}"));
    folder.write("sim", "echo $1 >> started; echo $1");
    let compare = |trials: usize| {
        let sweep = "--vary initial_design.kind=sobol,uniform --vary seed=0,7";
        folder
            .ok(&format!("compare {sweep} --seeds 1 -n {trials} --target -2 -- sh sim {{a}} {{b}}"))
    };
    let first = compare(3);
    let summary = rows(&first);
    assert_eq!(summary[1]["setting"], "initial_design.kind=sobol seed=7");
    let started = Vec::from_iter(folder.read("started").lines().map(|it| it.parse().unwrap()));
    assert_eq!((summary.len(), started.len()), (5, 15));
    for (row, values) in summary.iter().zip(started.chunks(3)) {
        assert_eq!(number(row, "median"), values.iter().copied().fold(f64::INFINITY, f64::min));
        assert_eq!((&*row["reached"], &*row["median_trials"]), ("0", ""));
    }
    compare(4);
    assert_eq!(compare(3), first);
    assert_eq!(folder.read("started").lines().count(), 20);
}

#[test]
fn several_objectives_are_scored_by_hypervolume() {
    let folder = Folder::with(&format!(
        "parameters = [{{ name = 'a', type = 'integer', low = 0, high = 3 }}]
         objectives = [{{ name = 'y', goal = 'minimize', reference = 4 }},
                       {{ name = '<z>', goal = 'maximize', reference = 0 }}]\n{NO_MODEL}"
    ));
    folder.write("old.csv", "a,y,<z>\n0,1,2\n1,failed,failed\n2,3,5\n3,2,1\n");
    folder.write("<b>.toml", &folder.read("study.toml"));
    let summary = rows(&folder.ok("compare <b>.toml --table old.csv --workers 2 --plot it.svg"));
    assert!(summary.iter().all(|row| number(row, "median") == 9.0), "{summary:?}");
    assert_eq!(summary[0]["median_trials"], "3");
    assert!(folder.read("it.svg").contains("&lt;b&gt;.toml"));
}

#[test]
fn a_faulty_comparison_is_refused_before_anything_is_played() {
    let folder = Folder::with_script("echo >> started; echo 1");
    folder.write("other.toml", &STUDY.replace("minimize", "maximize"));
    for (fault, part) in [
        ("--vary strategy=auto,bogus", "strategy=bogus"),
        ("--vary stratgy=auto", "stratgy"),
        ("--vary seed.low=1", "not a setting"),
        ("other.toml", "different objectives"),
    ] {
        folder.refuses(&format!("compare {fault} -n 2 -- sh sim {{input}}"), &[part]);
    }
    assert_eq!(folder.read("started"), "");
}
