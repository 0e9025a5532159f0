//! Workbooks and Windows files. LibreOffice 7.4 wrote those in `libreoffice/`, from one workbook with
//! a cover sheet, a hidden draft, a merged title, units, dates, percentages, a formula and a comment.

use std::io::Write;
use std::process::Command;

use crate::folder::{Folder, rows};

const STUDY: &str = "parameters = [
  { name = 'dose (µM)', type = 'real', low = 0, high = 5 },
  { name = 'base', type = 'categorical', values = ['=1+1', '007', 'Hünig & co'] },
]
objectives = [{ name = 'yield', goal = 'maximize' }]";

#[test]
fn every_format_that_libreoffice_saves_gives_the_same_results() {
    let all = Folder::with(STUDY);
    for name in ["results.xlsx", "results.ods", "results.csv"] {
        let fixture = format!("{}/tests/cli/libreoffice/{name}", env!("CARGO_MANIFEST_DIR"));
        for folder in [&Folder::with(STUDY), &all] {
            std::fs::copy(&fixture, folder.path(name)).unwrap();
            folder.ok(&format!("tell {name}"));
            assert_eq!(folder.column("dose (µM)"), ["1.125", "2.5", "2.5", "4"], "{name}");
            assert_eq!(folder.column("base"), ["Hünig & co", "007", "007", "'=1+1"], "{name}");
            assert_eq!(folder.column("yield"), ["85", "7", "7", ""], "{name}");
            assert_eq!(folder.column("date"), ["2027-01-05"; 4], "{name}");
            assert_eq!(folder.column("column 5")[0], "cloudy,\nthen clear", "{name}");
        }
    }
}

#[test]
fn a_workbook_that_we_wrote_is_read_back_and_never_overwritten() {
    let folder = Folder::with(STUDY);
    folder.tell("dose (µM),base,yield,who\n1.125,=1+1,1.234,@Ana\n2,007,failed,");
    folder.ok("export --output all.xlsx");
    assert!(!folder.command("ask --output all.xlsx").output().unwrap().status.success());
    assert!(rows(&folder.ok("pending")).is_empty());
    let other = Folder::with(STUDY);
    std::fs::copy(folder.path("all.xlsx"), other.path("all.xlsx")).unwrap();
    other.ok("tell all.xlsx --past");
    for name in ["dose (µM)", "base", "yield", "status", "who"] {
        assert_eq!(other.column(name), folder.column(name));
    }
}

#[test]
fn of_two_worksheets_with_results_one_must_be_named() {
    let (folder, mut workbook) = (Folder::with(STUDY), rust_xlsxwriter::Workbook::new());
    for (name, result) in [("Monday", "1"), ("Tuesday", "2")] {
        let cells = [["dose (µM)", "base", "yield"], ["1", "007", result]];
        workbook.add_worksheet().set_name(name).unwrap().write_row_matrix(0, 0, cells).unwrap();
    }
    workbook.save(folder.path("week.xlsx")).unwrap();
    folder.refuses("tell week.xlsx", &["`Monday` and `Tuesday`", "`worksheet`"]);
    folder.ok("tell week.xlsx --worksheet tuesday");
    assert_eq!(folder.column("yield"), ["2"]);
}

#[test]
fn a_workbook_that_is_too_large_or_damaged_is_refused() {
    let folder = Folder::with(STUDY);
    let mut archive = zip::ZipWriter::new(std::fs::File::create(folder.path("huge.ods")).unwrap());
    archive.start_file("content.xml", zip::write::SimpleFileOptions::default()).unwrap();
    let content = r#"<table:table><table:table-row table:number-rows-repeated="1048576">
        <table:table-cell table:number-columns-repeated="16383"/>
        <table:table-cell office:value-type="float" office:value="1"/>
        </table:table-row></table:table>"#;
    archive.write_all(content.as_bytes()).unwrap();
    archive.finish().unwrap();
    folder.refuses("tell huge.ods", &["huge.ods", "more than 256 MB"]);
    folder.write("cut.xlsx", "PK\u{3}\u{4} and no more");
    folder.refuses("tell cut.xlsx", &["cut.xlsx", "workbook"]);
    std::fs::write(folder.path("old.xls"), b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1").unwrap();
    folder.refuses("tell old.xls", &["old.xls", ".xlsx"]);
}

/// Has LibreOffice open a file and save it under `saved/`.
fn convert(folder: &Folder, name: &str, format: &str) {
    let output = Command::new("soffice")
        .arg(format!("-env:UserInstallation=file://{}", folder.path("profile").display()))
        .args(
            ["--headless", "--infilter=CSV:44,34,76"]
                .iter()
                .take(1 + usize::from(name.ends_with("csv"))),
        )
        .args(["--convert-to", format, "--outdir", "saved", name])
        .current_dir(folder.path(""))
        .output();
    assert!(output.expect("LibreOffice should be installed").status.success());
}

#[test]
#[ignore = "needs LibreOffice"]
fn sheets_go_through_libreoffice_and_back() {
    let folder = Folder::with(STUDY);
    folder.ok("ask --count 6 --output batch.xlsx");
    let asked = folder.trials();
    convert(&folder, "batch.xlsx", "csv:Text - txt - csv (StarCalc):44,34,76");
    let batch = folder.read("saved/batch.csv");
    assert!(batch.contains("=1+1") && batch.contains("007"), "{batch}");
    folder.write(
        "filled.csv",
        &batch.replace("=1+1", "'=1+1").replace(",\n", ",0.12345678901234568\n"),
    );
    convert(&folder, "filled.csv", "ods");
    folder.ok("tell saved/filled.ods");
    for (before, after) in asked.iter().zip(folder.trials()) {
        assert_eq!([&before["dose (µM)"], &before["base"]], [&after["dose (µM)"], &after["base"]]);
        assert!(after["yield"].starts_with("0.123456789"), "{after:?}");
    }
    let export = folder.ok("export");
    folder.ok("export --output all.xlsx");
    for format in ["xlsx", "ods"] {
        convert(&folder, "all.xlsx", format);
        folder.ok(&format!("tell saved/all.{format}"));
        assert_eq!(folder.ok("export"), export);
    }
}
