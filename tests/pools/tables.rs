//! CSV files as people save them.

use bayesopt::table::Table;
use bayesopt::{Point, Result, Space, Value};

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
        ("a,b\n1,5%\n2,7%\n", "line 2, column `b`"),
        ("a;b\n1;1,234\n2;7\n", "may be 1.234 or 1234"),
        ("a,b\n1,2\n3,4\n5,6,7\n", "line 4"),
        ("a,b\n1,x\n2,\"y\n3,z\n", "line 3"),
        ("a,b\n1,x,old\n2,y,new\n", "line 2: `old` is in column 3"),
        ("a,b\nu,x,old\nu,y,new\n", "line 2: `old` is in column 3"),
        ("a,b\n1,water\n2,Water\n", "line 3, column `b`: `Water` differs from `water`"),
        ("a,a\n1,2\n", "`a` twice"),
        ("1,2\n3,4\n", "no header"),
        ("a,b\n", "at least one row"),
        ("", "no header"),
    ] {
        assert_names(pool(text, &[], &[]), &[place]);
    }
    assert_names(pool(b"a,\xb5\n1,2\n", &[], &[]), &["UTF-8"]);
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

proptest::proptest! {
    #[test]
    fn no_text_causes_a_panic(text in "[ab01,;.\"\t\r\n −é-]{0,60}") {
        if let Ok(points) = pool(text, &[], &[]) {
            assert!(!points.is_empty());
        }
    }
}
