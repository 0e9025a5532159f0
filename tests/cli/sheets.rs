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
    for name in ["a", "b", "y"] {
        assert_eq!(saved.column(name), clean.column(name));
    }
    assert_eq!(saved.column("notes"), ["cloudy", ""]);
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
    for (sheet, cause) in [
        ("a,b,y\n0.5,1,2,5\n", "line 2: `5` is in column 4"),
        ("a,b,y,note\n0.5,1,2,5,cloudy\n", "line 2: `cloudy` is in column 5"),
        ("a,b,y,note\n0.5,1,2,\"cloudy\n0.6,1,3,\n", "line 2: a quote is opened"),
        ("a,b,y,y\n0.5,1,2,3\n", "`y` twice"),
        ("a,b,y\n0.5,1,<0.1\n", "line 2, column `y`"),
        ("a,b,y\n0.5,1,#DIV/0!\n", "line 2, column `y`"),
    ] {
        folder.write("doubtful.csv", sheet);
        folder.refuses("tell doubtful.csv", &[cause]);
    }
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

const ASSAY: &str = "parameters = [{ name = 'heat', type = 'real', low = 20, high = 90 }]
objectives = [{ name = 'yield', goal = 'maximize' }, { name = 'purity', goal = 'maximize' }]";

#[test]
fn titles_units_and_remarks_do_not_change_a_result() {
    for sheet in [
        "Project,Screen 4,Date,2027-01-05\nOperator,Ana,Objective,y\na,b,y\n0.5,1,85",
        "Inputs,a,b,Output,y\na,b,y\n０．５,1,85",
        "a,b,y\nmL,-,%\n0.5,1,85%",
        "a,b,y\nreal,integer,float64\n0.5,1,85 %",
        "\"a\n(mL)\",b [h],\"y\n%\"\n0.5,1,85",
        "a,b,y\n0.5,1,85,cloudy",
        "a;;b;y;;\n0,5;cloudy;1;85;;17",
        "a,b,y,note,note\n0.5,1,85,cloudy, stirred,by hand",
        "a,b,y\n0.5,1,85\n0.6,1,PENDING\n0.7,1,n/a\n0.8,1,-",
    ] {
        let folder = Folder::with(STUDY);
        folder.tell(sheet);
        let trials = folder.trials();
        let told = Vec::from_iter(trials.iter().map(|it| ["a", "b", "y"].map(|name| &it[name])));
        assert_eq!(told, [["0.5", "1", "85"]], "{sheet}");
        assert_eq!(
            trials[0].values().any(|it| it == "cloudy"),
            sheet.contains("cloudy"),
            "{sheet}"
        );
    }
}

#[test]
fn a_column_that_the_study_does_not_use_never_decides_the_decimal_mark() {
    let folder = Folder::with(STUDY);
    for sheet in
        ["date;a;b;y\n12.03;0;1;1,250", "pH,a,b,y\n7.5,0,1,\"1,250\"", "a;b;y\n0.5;1;1,250"]
    {
        folder.write("open.csv", sheet);
        folder.refuses("tell open.csv", &["line 2, column `y`", "1.25 or 1250", "`decimal`"]);
    }
    folder.ok("tell open.csv --decimal comma");
    folder.tell("date;a;b;y\n12.03;0,5;2;2,500");
    assert_eq!(folder.column("y"), ["1.25", "2.5"]);
}

#[test]
fn a_rounded_sheet_without_ids_closes_its_trials_once() {
    let folder = Folder::with(ASSAY);
    let asked = rows(&folder.ok("ask --count 4"));
    let line = |row: &Row| format!("{:.0},{},1\n", number(row, "heat"), row["id"]);
    let lines: String = asked.iter().rev().chain(&asked[..1]).map(line).collect();
    for _ in 0..2 {
        folder.tell(&format!("heat,yield,purity\n{lines}"));
        assert_eq!(folder.column("yield"), ["0", "1", "2", "3", "0"], "the last is a replicate");
    }
}

#[test]
fn a_later_date_is_a_replicate_and_an_edited_remark_is_not() {
    let folder = Folder::with(STUDY);
    let tell = |lines: &str| folder.tell(&format!("a,b,y,date,remark\n{lines}"));
    tell("0.5,1,2,2027-01-05,cloudy");
    tell("0.5,1,2,2027-01-05,clear");
    tell("0.5,1,2,5.1.27,clear");
    assert_eq!(folder.column("remark"), ["clear"]);
    tell("0.5,1,2,2027-01-06,clear\n0.1,1,7,2027-01-06,");
    assert_eq!(folder.column("date"), ["2027-01-05", "2027-01-06", "2027-01-06"]);
    tell("0.5,1,2,2027-01-06,clear\n0.1,1,7,2027-01-07,");
    assert_eq!(folder.column("date"), ["2027-01-05", "2027-01-06", "2027-01-07"], "a correction");

    let without_notes = Folder::with(STUDY);
    without_notes.tell("a,b,y\n0.5,1,2");
    without_notes.tell("a,b,y,date\n0.5,1,2,2027-01-05");
    assert_eq!(without_notes.column("date"), ["2027-01-05"]);
}

#[test]
fn a_later_sheet_fills_in_what_was_not_measured() {
    let folder = Folder::with(ASSAY);
    let first = "heat,yield,purity\n30,1,PENDING\n40,2,\n50,3,n/a\n60,4,-\n";
    folder.tell(first);
    assert_eq!(folder.column("status"), ["complete"; 4]);
    folder.ok("amend 3 yield=5");
    folder.tell("heat,yield,purity\n30,1,91\n60,4,94");
    folder.tell("id,purity\n1,92");
    folder.tell("heat,purity,date\n50,93,2027-01-09");
    folder.tell(first);
    assert_eq!(folder.column("yield"), ["1", "2", "3", "5"]);
    assert_eq!(folder.column("purity"), ["91", "92", "93", "94"]);
    folder.write("other.csv", "id,purity\n1,80");
    folder.refuses("tell other.csv", &["line 2", "--amend"]);
    folder.ok("tell other.csv --amend");
    folder.ok("amend 0 purity=pending");
    assert_eq!(folder.column("yield"), ["1", "2", "3", "5"]);
    assert_eq!(folder.column("purity"), ["", "80", "93", "94"]);
}

#[test]
fn notes_and_costs_come_back_in_an_export() {
    let folder = Folder::with(STUDY);
    folder.tell("a,b,y,Cost (€),lot,status,who\n0.5,1,2,12.5,007,done,=night shift");
    folder.ok("amend 0 y=3");
    let export = folder.ok("export");
    assert_eq!(
        export,
        "id,a,b,y,cost,status,reason,lot,note_status,who\n\
         0,0.5,1,3,12.5,complete,,007,done,'=night shift\n"
    );
    folder.tell(&export);
    assert_eq!(folder.ok("export"), export);
}

#[test]
fn a_level_may_be_typed_in_another_form() {
    let folder = Folder::with(
        "parameters = [{ name = 'µ', type = 'categorical', values = ['caf\u{e9}', '5 \u{b5}M', '007', 1] }]
         objectives = [{ name = 'y', goal = 'maximize' }]",
    );
    folder.tell("\u{3bc},y\ncafe\u{301},1\n5\u{a0}\u{3bc}M,2\n7,3\n1.0,4");
    folder.ok("amend 3 µ=cafe\u{301}");
    assert_eq!(folder.column("µ"), ["caf\u{e9}", "5 \u{b5}M", "007", "caf\u{e9}"]);
}

#[test]
fn a_batch_has_digits_that_a_person_can_set() {
    let folder = Folder::with(
        "parameters = [
           { name = 'gap', type = 'real', low = 0.07, high = 0.14 },
           { name = 'rate', type = 'real', low = 1e-3, high = 1, log = true },
           { name = 'a', type = 'real', low = 0, high = 1 },
           { name = 'b', type = 'real', low = 0, high = 1 },
           { name = 'c', type = 'real', low = 0, high = 1 },
         ]
         linear_constraints = [{ weights = { a = 1, b = 1, c = 1 }, min = 1, max = 1 }]
         objectives = [{ name = 'y', goal = 'maximize' }]",
    );
    let asked = rows(&folder.ok("ask --count 8"));
    let saved = bayesopt::SavedStudy::load(folder.path("study.state.json")).unwrap();
    let optimizer = bayesopt::operation::Campaign::resume(saved).unwrap().optimizer;
    assert_eq!(asked.len(), 8);
    for (row, trial) in asked.iter().zip(optimizer.trials()) {
        for name in ["gap", "rate", "a", "b", "c"] {
            assert!(row[name].trim_start_matches(['0', '.']).len() <= 4, "{row:?}");
            assert_eq!(number(row, name), trial.real(name).unwrap());
        }
        let total: f64 = ["a", "b", "c"].map(|name| number(row, name)).iter().sum();
        assert!((total - 1.0).abs() < 1e-12, "{row:?}");
    }
}

#[test]
fn a_pools_names_label_its_rows_in_every_sheet() {
    let folder = Folder::with(
        "objectives = [{ name = 'y', goal = 'maximize' }]\npool = { path = 'pool.csv', label = 'isomer' }",
    );
    folder.write("pool.csv", "isomer,mass\northo,108\nmeta,108\npara,108\nphenol,94\n");
    assert_eq!(rows(&folder.ok("ask --count 9")).len(), 4);
    for _ in 0..2 {
        folder.tell("isomer,y\nPara,7\nphenol,1");
        folder.tell("isomer,mass,y\nmeta,108,7\nxylenol,122,2");
    }
    assert_eq!(folder.trials().len(), 5);
    assert_eq!(rows(&folder.ok("pending"))[0]["isomer"], "ortho");
    assert_eq!(folder.trials()[4]["isomer"], "xylenol");
    assert_eq!(rows(&folder.ok("best"))[0]["mass"], "108");
    folder.write("names.csv", "isomer\npara\n");
    assert_eq!(rows(&folder.ok("predict names.csv"))[0]["isomer"], "para");
    let id = &rows(&folder.ok("pending"))[0]["id"];
    folder.write("sorted.csv", &format!("id,isomer,y\n{id},phenol,3"));
    folder.refuses("tell sorted.csv", &["line 2", "`ortho`"]);
}

#[test]
fn inactive_parameters_are_empty_and_formulas_are_never_told() {
    let folder = Folder::with(
        "parameters = [
           { name = 'model', type = 'categorical', values = ['tree', 'net'] },
           { name = 'depth', type = 'real', low = 0, high = 9, when = { model = ['tree'] } },
         ]
         objectives = [
           { name = 'y', goal = 'maximize' },
           { name = 'cost', goal = 'minimize', formula = '1 + 2 * depth' },
         ]",
    );
    let batch = folder.ok("ask --count 4");
    assert!(batch.starts_with("id,model,depth,y\n") && batch.contains(",net,,\n"), "{batch}");
    folder.tell(&batch.replace(",\n", ",1\n"));
    for _ in 0..2 {
        folder.tell("model,depth,y,cost\nnet,n/a,2,99\nnet,4,3,\ntree,4,3,#REF!");
        folder.tell(&folder.ok("export"));
    }
    assert_eq!(folder.column("depth")[4..], ["", "", "4"]);
    assert_eq!(folder.column("cost")[4..], ["1", "1", "9"]);
    folder.write("lacking.csv", "model,depth,y\ntree,,1");
    folder.refuses("tell lacking.csv", &["line 2", "no value for `depth`"]);
}

#[test]
fn a_sheet_outlives_the_parameters_that_it_was_made_for() {
    let folder = Folder::with(STUDY);
    folder.tell("a,b,y\n0.5,1,2");
    folder.write(
        "study.toml",
        &(STUDY.replace(r#""b","#, r#""c", earlier = 7,"#) + "dropped = ['b']"),
    );
    folder.tell("a,b,y\n0.5,1,2\n0.6,3,4");
    assert_eq!([folder.column("b"), folder.column("c")], [["1", "3"], ["7", "7"]]);
}

#[test]
fn a_result_told_without_its_name_gains_it_and_is_not_doubled() {
    let folder = Folder::with(
        "objectives = [{ name = 'y', goal = 'maximize' }]\npool = { path = 'pool.csv', ignore = ['name'] }",
    );
    folder.write("pool.csv", "name,mass\northo,108\npara,108\nphenol,94\n");
    folder.tell("mass,y\n108,7");
    assert_eq!(folder.column("name"), [""]);
    folder.tell("name,mass,y\npara,108,7");
    assert_eq!([folder.column("name"), folder.column("row")], [["para"], ["1"]]);
}

#[test]
fn rounded_steps_keep_to_the_step_limit() {
    let folder = Folder::with(&format!(
        "{}\nmax_step = 0.05",
        ASSAY.replace(", { name = 'purity', goal = 'maximize' }", "")
    ));
    folder.tell("heat,yield\n20,1\n25,2\n30,3\n35,4\n40,5\n45,6");
    let mut last = 45.0;
    for row in rows(&folder.ok("ask --count 4")) {
        assert!(row["heat"].len() <= 5 && (number(&row, "heat") - last).abs() <= 3.5, "{row:?}");
        last = number(&row, "heat");
    }
}
