use crate::folder::{Folder, Row, STUDY, number, rows};

#[test]
fn a_batch_comes_back_partly_filled_and_corrected() {
    let folder = Folder::with(STUDY);
    let batch = folder.ok("ask --count 4 --context b=7");
    assert!(batch.starts_with("id,a,b,y\n0,"));
    assert_eq!(folder.ok("pending"), batch);
    let asked = rows(&batch);
    folder.tell(&format!("id,a,b,y\n0,{},7,1.5\n1,0.25,,2\n2,,,failed\n3,,,", asked[0]["a"]));
    assert_eq!(folder.column("status"), ["complete", "complete", "failed", "pending"]);
    assert_eq!(folder.column("a")[..2], [&asked[0]["a"], "0.25"]);
    assert_eq!(folder.column("b"), ["7"; 4]);
    folder.tell(&format!("a,b,y\n{},7,9", asked[3]["a"]));
    assert_eq!(folder.column("y"), ["1.5", "2", "", "9"], "the settings identify a pending trial");
}

#[test]
fn a_sheet_told_again_adds_only_its_new_rows() {
    let folder = Folder::with(STUDY);
    let sheet = "a,b,y\n0.5,1,2\n0.5,1,2\n0.1,2,300\n0.2,3,4\n0.9,9,NaN\n";
    folder.tell(sheet);
    folder.ok("amend 2 y=3");
    folder.ok("retract 3");
    folder.tell(&format!("{sheet}0.5,1,2\n"));
    assert_eq!(folder.column("y"), ["2", "2", "3", "4", "", "2"]);
    assert_eq!(folder.column("status")[3], "retracted");
    let export = folder.ok("export");
    folder.tell(&export);
    assert_eq!(folder.ok("export"), export);

    let other = Folder::with(STUDY);
    other.write("old.csv", &export);
    other.refuses("tell old.csv", &["no trial `0`", "--past"]);
    other.ok("tell old.csv --past");
    assert_eq!(other.column("y"), ["2", "2", "3", "", "2"]);
}

#[test]
fn a_sheet_saved_by_a_european_spreadsheet_reads_the_same() {
    let [clean, saved] = [(); 2].map(|()| Folder::with(STUDY));
    clean.tell("a,b,y\n0.5,1,2.25\n-0.1,2,3\n");
    saved.tell("\u{feff}Monday;;;\r\nY; B ;a;notes\r\n2,25;1;0,5;cloudy\r\n;;;\r\n3;2;-0,1;\r\n");
    assert_eq!(saved.trials(), clean.trials());
}

#[test]
fn a_rejected_sheet_changes_nothing() {
    let folder = Folder::with(STUDY);
    folder.tell("a,b,y\n0,0,1");
    let before = folder.read("study.state.json");
    for (last_row, cause) in [
        (",0.3,4,high", "high"),
        (",0.3,4.5,1", "4.5"),
        (",,4,1", "`a`"),
        ("0,0,0,7", "amend"),
        ("99,0,0,7", "99"),
    ] {
        folder.write("bad.csv", &format!("id,a,b,y\n,0.2,3,1\n{last_row}\n"));
        folder.refuses("tell bad.csv", &["bad.csv", "line 3", cause]);
        assert_eq!(folder.read("study.state.json"), before);
    }
    folder.write("bad.csv", "a,b,yield\n0.2,3,1\n");
    folder.refuses("tell bad.csv", &["`y`"]);
    folder.refuses("amend 0 yy=2", &["`yy`"]);
    folder.refuses("retract 0 5", &["trial 5"]);
    assert_eq!(folder.read("study.state.json"), before);

    folder.write("corrected.csv", "id,y\n0,7\n");
    folder.ok("tell corrected.csv --amend");
    assert_eq!(folder.column("y"), ["7"]);
}

#[test]
fn many_processes_tell_at_once() {
    let folder = Folder::with(STUDY);
    let start = |index| {
        folder.write(&format!("{index}.csv"), &format!("a,b,y\n0,{index},{index}"));
        folder.start(&format!("tell {index}.csv"))
    };
    for mut process in Vec::from_iter((0..8).map(start)) {
        assert!(process.0.wait().unwrap().success());
    }
    let mut told = folder.column("y");
    told.sort();
    assert_eq!(told, ["0", "1", "2", "3", "4", "5", "6", "7"]);
}

#[test]
fn results_survive_an_edit_or_the_edit_is_refused_by_name() {
    let folder = Folder::with(STUDY);
    folder.tell("a,b,y\n0.5,1,2\n-0.5,8,3");
    folder.ok("ask");
    let before = folder.trials();
    folder.write("study.toml", &(STUDY.replace("high = 9", "high = 20") + "strategy = 'standard'"));
    folder.ok("ask");
    assert_eq!(folder.trials()[..3], before);

    let state = folder.read("study.state.json");
    for (old, new, cause) in
        [("\"b\"", "\"c\"", "`b`"), ("\"y\"", "\"z\"", "`z`"), ("low", "lo", "`lo`")]
    {
        folder.write("study.toml", &STUDY.replace(old, new));
        folder.refuses("ask", &["study.toml", cause]);
    }
    assert_eq!(folder.read("study.state.json"), state);

    folder.write("study.toml", STUDY);
    folder.write("study.state.json", &state[..50]);
    folder.refuses("ask", &["study.state.json"]);
    assert_eq!(folder.read("study.state.json"), state[..50]);
}

#[test]
fn best_and_predict_answer_in_the_users_units() {
    let folder = Folder::with(STUDY);
    folder.refuses("best", &["no result"]);
    let grid = (0..25).map(|index| (f64::from(index % 5) / 2.0 - 1.0, index / 5 * 2));
    let lines = grid.map(|(a, b)| format!("{a},{b},{}\n", 100.0 + 10.0 * a + f64::from(b)));
    folder.tell(&format!("a,b,y\n{}", lines.collect::<String>()));
    assert_eq!(folder.ok("best"), "id,a,b,y,status,reason\n0,-1,0,90,complete,\n");
    assert!(number(&rows(&folder.ok("best --model"))[0], "y_mean") < 91.0);
    folder.write("points.csv", "b,a\n3,0.25\n");
    let predicted = &rows(&folder.ok("predict points.csv"))[0];
    assert!((number(predicted, "y_mean") - 105.5).abs() < 0.5 && number(predicted, "y_sd") < 1.0);
}

#[test]
fn names_that_look_like_formulas_stay_text_and_come_back() {
    let folder = Folder::with(
        "parameters = [
           { name = '=base', type = 'categorical', values = ['=1+1', '-OMe'] },
           { name = 'id', type = 'integer', low = -3, high = -3 },
         ]
         objectives = [{ name = '@y', goal = 'maximize' }]",
    );
    let batch = folder.ok("ask --count 2");
    assert!(batch.starts_with("trial_id,'=base,id,'@y\n"), "{batch}");
    assert!(batch.contains(",'=1+1,-3,") && batch.contains(",'-OMe,-3,"), "{batch}");
    folder.tell(&batch.replace(",\n", ",-5\n"));
    assert_eq!(folder.column("'@y"), ["-5"; 2]);
}

#[test]
fn a_pool_is_found_beside_the_study_and_runs_out() {
    let folder = Folder::with(
        "pool = { path = 'pool.csv' }\nobjectives = [{ name = 'y', goal = 'maximize' }]",
    );
    folder.write("pool.csv", "heat,base\n20,KOH\n40,KOH\n40,NaOH\n");
    folder.tell("heat,base,y\n40,KOH,1\n40,LiOH,2");
    let mut offered =
        Vec::from_iter(rows(&folder.ok("ask --count 5")).into_iter().map(|it| it["row"].clone()));
    offered.sort();
    assert_eq!(offered, ["0", "2"]);
}

#[test]
fn a_mixture_that_comes_back_rounded_still_counts() {
    let share = |name| format!("{{ name = '{name}', type = 'real', low = 0, high = 1 }}");
    let folder = Folder::with(&format!(
        "parameters = [{}]\nobjectives = [{{ name = 'y', goal = 'maximize' }}]\n\
         linear_constraints = [{{ weights = {{ a = 1, b = 1, c = 1 }}, min = 1, max = 1 }}]",
        ["a", "b", "c"].map(share).join(",")
    ));
    let asked = rows(&folder.ok("ask --count 5"));
    let sheet = |digits: usize, count: usize| {
        let line = |row: &Row| {
            let [a, b, c] = ["a", "b", "c"].map(|name| number(row, name));
            format!("{0},{a:.digits$},{b:.digits$},{c:.digits$},{0}\n", row["id"])
        };
        format!("id,a,b,c,y\n{}", asked[..count].iter().map(line).collect::<String>())
    };
    for count in 1..=5 {
        folder.tell(&sheet(3, count));
        assert_eq!(number(&rows(&folder.ok("best"))[0], "y"), count as f64 - 1.0);
    }
    let export = folder.ok("export");
    folder.tell(&sheet(3, 5));
    assert_eq!(folder.ok("export"), export);
}

#[test]
fn a_parameter_is_not_taken_for_a_deviation() {
    let folder = Folder::with(&STUDY.replace(r#""a""#, r#""y_sd""#));
    folder.tell("y_sd,b,y\n0.4,1,3");
    assert_eq!(folder.ok("export"), "id,y_sd,b,y,status,reason\n0,0.4,1,3,complete,\n");
}

#[test]
fn a_doubtful_sheet_is_refused_rather_than_passed_over() {
    let folder = Folder::with(STUDY);
    folder.write("noted.csv", "a,b,y\n0.5,1,2,cloudy\n");
    folder.refuses("tell noted.csv", &["line 2", "`cloudy`"]);
    folder.write("changed.csv", "a,b,y\n0.5,1,2\n");
    folder.refuses("tell changed.csv --amend", &["`id`"]);
}

#[test]
fn a_row_number_stands_for_its_settings() {
    let folder =
        Folder::with("objectives = [{ name = 'y', goal = 'maximize' }]\npool.path = 'pool.csv'");
    folder.write("pool.csv", "heat,solvent\n20,water\n30,oil\n");
    folder.tell("row,y\n1,5");
    assert_eq!([folder.column("heat"), folder.column("solvent")], [["30"], ["oil"]]);
}

#[test]
fn a_prediction_where_penalties_were_measured_says_that_it_will_fail() {
    let folder = Folder::with(STUDY);
    let line = |step: i32| {
        let a = f64::from(step) / 10.0;
        format!("{a},{},{}\n", step.rem_euclid(10), if step > 5 { 1e6 } else { 1.0 - a })
    };
    folder.tell(&format!("a,b,y\n{}", (-10..=10).map(line).collect::<String>()));
    folder.write("points.csv", "a,b\n-0.5,5\n0.8,8");
    let predicted = rows(&folder.ok("predict points.csv"));
    assert!(number(&predicted[0], "success") > 0.95 && number(&predicted[1], "success") < 0.05);
}
