//! CSV files as people save them.

use bayesopt::table::{DecimalMark, Doubt, Kind, Role, Table};
use bayesopt::{Optimizer, Point, Result, Space, Value};

use crate::assert_names;

const CLEAN: &str = "heat,solvent,time\n20.5,water,1.125\n-3,oil,1500\n";

fn table(bytes: impl AsRef<[u8]>) -> Result<Table> {
    Table::from_bytes("sheet.csv", bytes.as_ref().into())
}

fn pool(bytes: impl AsRef<[u8]>, categorical: &[&str], ignore: &[&str]) -> Result<Vec<Point>> {
    let owned = |names: &[&str]| names.iter().map(|&name| name.into()).collect::<Vec<String>>();
    let pool = table(bytes)?.pool(&owned(categorical), &owned(ignore))?;
    (0..pool.len()).map(|row| pool.point(row)).collect()
}

#[test]
fn every_way_of_saving_gives_the_same_pool() {
    let row = |heat: f64, solvent: &str, time: f64| {
        Point::from([("heat", heat)]).with("solvent", solvent).with("time", time)
    };
    let expected = [row(20.5, "water", 1.125), row(-3.0, "oil", 1500.0)];
    for text in [
        CLEAN,
        &CLEAN.replace('\n', "\r\n"),
        &CLEAN.replace('\n', "\r"),
        &CLEAN.replace(',', "\t"),
        &CLEAN.replace(',', ";"),
        &CLEAN.replace(',', " , "),
        &CLEAN.replace('\n', ",,\n\n,,,,\n"),
        &format!("\u{feff}{CLEAN}"),
        &format!("Screen 4, plate 2\nBy hand,,\n\n{CLEAN}"),
        "sep=;\nheat;solvent;time\n20,5;water;1,125\n−3;oil;1.500",
        "heat,solvent,time\n\"20,5\",\"water\",\"1,125\"\n-3,oil,1 500\n",
        "heat,solvent,time\n2.05E+01,water,1.125\nheat,solvent,time\n-3.0,oil,\"1,500\"\n",
        ",heat,solvent,time\n0,20.5,water,1.125\n1,-3,oil,1500\n",
        &format!("Project,Screen 4,Date,2027-01-05\n{CLEAN}"),
        &format!("Project:,Screen 4,by Ana\nPlate,4,\n{CLEAN}"),
        &format!("Screen,of solvents,by Ana\n\n{CLEAN}"),
        &CLEAN.replace("time\n", "time\n°C,-,min\nnumeric,text,numeric\n"),
        &CLEAN.replace("time\n", "time\n<dbl>,<chr>,<dbl>\n"),
        &CLEAN.replace("time\n", "time\n-,,-\n"),
        &CLEAN.replace("125\n", "125,old stock\n"),
        &CLEAN.replace("20.5", "20.5 %").replace("-3", "-3%"),
    ] {
        assert_eq!(pool(text, &[], &[]).unwrap(), expected, "{text:?}");
    }
    let utf16: Vec<u8> =
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(pool(utf16, &[], &[]).unwrap(), expected);
    assert_eq!(pool("x\n0,5\n1,5\n", &[], &[]).unwrap()[1].real("x").unwrap(), 1.5);
}

#[test]
fn a_doubtful_cell_is_an_error_that_names_its_place() {
    for ending in ["\n", "\r\n", "\r"] {
        for cell in ["", "n/a", "NaN", "inf", "1O", "5 mM", "<0.1"] {
            let text = format!("a,b\n\n1,2\n\n\n3,{cell}\n5,6\n").replace('\n', ending);
            assert_names(pool(text, &[], &[]), &["sheet.csv", "line 6", "`b`"]);
        }
    }
    for (text, place) in [
        ("a,b\n1,NA\n2,3\n", "line 2, column `b`"),
        ("a,b\n1,none\n2,3", "line 3, column `b`: `3` is a number, but `none` on line 2"),
        ("a;b\n1;1,234\n2;7\n", "may be 1.234 or 1234"),
        ("a,b\n1,2\n3,4\n5,6,7\n", "line 4"),
        ("a,b\n1,x\n2,\"y\n3,z\n", "line 3"),
        ("a,b\n1,5,x\n2,5,y\n", "line 2: `x` is in column 3"),
        ("b,a\nwater,RT\noil,40\ntar,50\n", "`40` is a number, but `RT` on line 2"),
        ("a,b\n1,water\n2,Water\n", "line 3, column `b`: `Water` differs from `water`"),
        ("a,a\n1,2\n", "`a` twice"),
        ("1,2\n3,4\n", "no header"),
        ("a,b\n", "at least one row"),
        ("", "no header"),
    ] {
        assert_names(pool(text, &[], &[]), &[place]);
    }
}

#[test]
fn codes_can_be_categories_and_labels_are_not_inputs() {
    let lines = (0..60).map(|row| format!("well {row},{}.0,00{},{row}\n", row % 3, row % 2));
    let text: String = std::iter::once("label,site,lot,note\n".to_owned()).chain(lines).collect();
    let points = pool(&text, &["SITE", "lot"], &["Note"]).unwrap();
    assert_eq!(points[5], Point::from([("site", 2)]).with("lot", "001"));
    assert!(matches!(points[5].values()[0], Value::Integer(2)));
    assert_names(pool(&text, &["sight"], &[]), &["no column `sight`", "`site`"]);
}

#[test]
fn results_are_read_by_name_in_any_order_and_case() {
    let space = Space::builder().integer("n", 1..=9).categorical("solvent", ["oil", "water"]);
    let space = space.build().unwrap();
    let table = table("Yield;SOLVENT;N\n0,5;Water;3\n;oil;4\n1;tar;5\n").unwrap();
    let rows: Vec<_> = table.rows().unwrap().map(Result::unwrap).collect();
    assert_eq!(rows[0].point(&space).unwrap(), Point::from([("n", 3)]).with("solvent", "water"));
    assert_eq!(
        [rows[0].number("yield").unwrap(), rows[1].number("yield").unwrap()],
        [Some(0.5), None]
    );
    assert_names(rows[2].point(&space), &["line 4", "`solvent`", "`tar`"]);
    assert_names(table.pool_in(&space), &["line 4", "`solvent`", "`tar`"]);
}

#[test]
fn windows_code_pages_are_read() {
    for (bytes, heading) in [
        (&b"dose (\xb5M);y\r\n1;2\r\n"[..], "dose (µM)"),
        (b"T (\xb0C);y\r\n1;2", "T (°C)"),
        (b"L\xf6semittel;y\r\n1;2", "Lösemittel"),
        (b"Temp\xe9rature;y\r\n1;2", "Température"),
    ] {
        assert_eq!(table(bytes).unwrap().columns()[0], heading);
    }
    let late = ["a,b\n1,x\n".repeat(20_000).as_bytes(), b"2,caf\xe9"].concat();
    assert_eq!(pool(late, &[], &[]).unwrap()[20_000].text("b").unwrap(), "café");
}

#[test]
fn only_inputs_decide_a_pools_decimal_mark() {
    let text = "date;mass\n12.03;1,250\n13.03;2,500\n";
    assert_names(pool(text, &[], &["date"]), &["line 2", "`1,250` may be 1.25 or 1250"]);
    assert_names(pool(text, &["date"], &[]), &["line 2", "`1,250` may be 1.25 or 1250"]);
    let stated = table(text).unwrap().with_decimal_mark(DecimalMark::Comma);
    let point = stated.pool(&[], &["date".into()]).unwrap().point(1).unwrap();
    assert_eq!(point, Point::from([("mass", 2.5)]));
}

#[test]
fn a_name_in_two_unicode_forms_is_one_level() {
    let points = pool("n,base\n1,caf\u{e9}\n2,cafe\u{301}\n", &[], &[]).unwrap();
    assert_eq!(points[1].text("base").unwrap(), "caf\u{e9}");
}

#[test]
fn labels_keep_equal_rows_apart() {
    let table = table("name,mass\nn-butanol,74\nisobutanol,74\nethanol,46\n").unwrap();
    let space = Space::from_pool(table.pool(&[], &["name".into()]).unwrap()).unwrap();
    let mut optimizer = Optimizer::maximize(space).build().unwrap();
    optimizer.add_row(0, 1.0).unwrap();
    optimizer.add_row(0, 1.1).unwrap();
    assert_names(optimizer.ask_row(0), &["already tried"]);
    let asked = optimizer.ask_batch(5).unwrap();
    let mut labels = Vec::from_iter(asked.iter().map(|trial| trial.label().unwrap()));
    labels.sort_unstable();
    assert_eq!(labels, ["ethanol", "isobutanol"]);
}

#[test]
fn an_overview_shows_what_was_understood_and_what_is_in_doubt() {
    let text = "Screen 4;by Ana\n\nRun;Date;solvent;dose;purity;yield;SD;Notes\n;;;mg;%;%;%;\n\
                1;12.03;ethanol;1,250;90;41;2;cloudy\n2;12.03;Ethanol;2,500;9O;PENDING;;\n\
                3;13.03;ethanl;2,500;80;50;1;\n";
    let overview = table(text).unwrap().overview().unwrap();
    let passed = Vec::from_iter(overview.passed_over.iter().map(|row| (row.line, row.reason)));
    assert_eq!((overview.header_line, overview.rows), (3, 3));
    assert_eq!(passed, [(1, "title"), (4, "units")]);
    let roles = Vec::from_iter(overview.columns.iter().map(|column| column.role));
    use Role::{Deviation, Input, Label, Note, Outcome};
    assert_eq!(roles, [Label, Note, Input, Input, Outcome, Outcome, Deviation, Note]);
    let [_, _, solvent, dose, purity, result, ..] = &overview.columns[..] else { panic!() };
    assert_eq!(solvent.levels, Some(vec!["ethanol".into(), "ethanl".into()]));
    let (cell, like) = ("ethanl".into(), "ethanol".into());
    assert_eq!(solvent.doubts, [Doubt::Misspelt { line: 7, cell, like }]);
    assert_eq!(dose.doubts[0], Doubt::DecimalMark { line: 5, cell: "1,250".into() });
    assert_eq!(purity.doubts, [Doubt::NotANumber { line: 6, cell: "9O".into() }]);
    assert_eq!((result.kind, result.range, result.blank), (Kind::Integer, Some([41.0, 50.0]), 1));
    assert_eq!(dose.unit.as_deref(), Some("mg"));
}

proptest::proptest! {
    #[test]
    fn no_text_causes_a_panic(text in "[abm01,;.%:(\"\t\r\n −é-]{0,60}") {
        if let Ok(overview) = table(&text).and_then(|table| table.overview()) {
            assert!(!overview.columns.is_empty());
        }
        if let Ok(points) = pool(text, &[], &[]) {
            assert!(!points.is_empty());
        }
    }
}
