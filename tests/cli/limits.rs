//! Files past a limit, large files, and runs that are cut short. Each runs under caps on its memory
//! and processor time, which end it with a signal.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader, Cursor, Write};
use std::process::{Command, Stdio};

use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::support::{Folder, records};

const FORMULA: &str = "log-odds = 0.01 * a - b\ntypical a = 50 (0 to 900)\ntypical b = 1 (0 to 3)";

fn folder() -> Folder {
    let folder = Folder::with(&["tests/fixtures/workbooks/cohort.xlsx"]);
    folder.write("f.txt", FORMULA);
    folder.succeed("import f.txt -o m.rgm");
    folder
}

/// `riskglass` is `$0` in the script.
fn shell(folder: &Folder, megabytes: usize, script: &str) -> Command {
    let mut command = Command::new("sh");
    let script = format!("ulimit -d {}; ulimit -t 60; {script}", megabytes << 10);
    command.args(["-c", &script, env!("CARGO_BIN_EXE_riskglass")]).current_dir(folder.path());
    command
}

fn refused(folder: &Folder, megabytes: usize, line: &str, message: &str) {
    let output = shell(folder, megabytes, &format!("exec $0 --threads 1 {line}")).output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && stderr.contains(message), "{line}: {stderr}");
}

/// The fixture's workbook, with other `rows` in its sheet, and with `padding` added `times` over.
fn workbook(folder: &Folder, rows: &str, padding: &[u8], times: usize) -> Vec<u8> {
    let mut old = ZipArchive::new(Cursor::new(folder.bytes("cohort.xlsx"))).unwrap();
    let mut new = ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..old.len() {
        let file = old.by_index(index).unwrap();
        let name = file.name().unwrap().to_string();
        if name.contains("worksheets/sheet") {
            new.start_file(name, SimpleFileOptions::default()).unwrap();
            write!(new, "<worksheet><sheetData>{rows}</sheetData></worksheet>").unwrap();
        } else {
            new.raw_copy_file(file).unwrap();
        }
    }
    new.start_file("padding", SimpleFileOptions::default()).unwrap();
    new.write_all(padding).unwrap();
    for copy in 0..times {
        new.deep_copy_file("padding", &copy.to_string()).unwrap();
    }
    new.finish().unwrap().into_inner()
}

/// An ODS file with two values, a million rows and a thousand columns apart.
fn sparse_ods() -> Vec<u8> {
    let value = "<table:table-cell office:value-type='float' office:value='1'/>";
    let content = format!(
        "<table:table table:name='Data'><table:table-row>{value}</table:table-row>\
         <table:table-row table:number-rows-repeated='1000000'><table:table-cell/></table:table-row>\
         <table:table-row><table:table-cell table:number-columns-repeated='1000'/>{value}</table:table-row>\
         </table:table>"
    );
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", ""),
        ("content.xml", &content),
    ] {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_table_past_a_limit_is_refused() {
    let folder = folder();
    let stray = "<row><c r='A1' t='str'><v>a</v></c></row><row><c r='XFD900000'><v>1</v></c></row>";
    for (contents, message) in [
        ("a,".repeat(20_000).into_bytes(), "limit of 16,384 columns"),
        (",".repeat(30 << 20).into(), "row 1 is longer than the limit of 1 MB"),
        (format!("a,b\n1,\"x\n{}", "2,y\n".repeat(1 << 20)).into(), "row 2 is longer"),
        (workbook(&folder, stray, &[], 0), "it reaches row 900,000 and column 16,384"),
        (sparse_ods(), "limit of 20,000,000 cells"),
        (workbook(&folder, "", &vec![0; 8 << 20], 130), "limit of 1,000 MB, packed or unpacked"),
    ] {
        folder.write("t", contents);
        refused(&folder, 150, "describe t --sheet Data", message);
    }
    std::fs::File::create(folder.path().join("t")).unwrap().set_len(3 << 30).unwrap();
    refused(&folder, 150, "describe t", "limit of 1,000 MB");
}

#[test]
fn a_model_or_a_recipe_past_a_limit_is_refused() {
    let folder = folder();
    folder.write("t.csv", "a,b\n1,2\n");
    let header = &folder.bytes("m.rgm")[..6];
    let nested = [&b"\x92\x81\xa1x"[..], &[0x91; 100_000]].concat();
    for (unpacked, message) in [(nested, "depth"), (vec![0; 513 << 20], "limit of 512 MB")] {
        let packed = miniz_oxide::deflate::compress_to_vec_zlib(&unpacked, 1);
        folder.write("x.rgm", [header, &packed].concat());
        refused(&folder, 1100, "predict x.rgm t.csv", message);
    }
    for (recipe, message) in [
        (format!("a = {}", "[".repeat(100_000)), "recurs"),
        ("#".repeat(5 << 20), "limit of 4 MB"),
        ("ensemble.members = 1000000".into(), "from 1 to 1000"),
        ("compare.models = [{ learner = 'cart', settings.max_depth = 999 }]".into(), "1 to 256"),
        (
            "compare.models = [{ learner = 'adaboost', settings.trees = 999999 }]".into(),
            "1 to 5000",
        ),
    ] {
        folder.write("r.toml", recipe);
        refused(&folder, 150, "train t.csv --outcome b --recipe r.toml -o x.rgm", message);
    }
    for (file, message) in [
        (format!("log-odds = {}a", "(".repeat(100_000)), "nest"),
        (format!("{{\"learner\": {}", "[".repeat(100_000)), "x.txt"),
    ] {
        folder.write("x.txt", file);
        refused(&folder, 150, "import x.txt --data t.csv -o x.rgm", message);
    }
}

/// About 200 bytes a row. Only the last shows that its commas are decimal marks.
fn long_table(rows: usize) -> String {
    let row = format!("7;1,250;{}\n", "x".repeat(190));
    format!("a;b;note\n{}8;0,5;y\n", row.repeat(rows - 1))
}

#[test]
fn a_table_larger_than_its_memory_is_scored_as_a_small_one_is() {
    let folder = folder();
    folder.write("large.csv", long_table(600_000));
    folder.write("small.csv", long_table(2));
    let script = "$0 predict m.rgm large.csv --risk-only --threads 2 -o out.csv";
    assert!(shell(&folder, 110, script).status().unwrap().success());
    let (scored, small) =
        (folder.text("out.csv"), folder.succeed("predict m.rgm small.csv --risk-only").stdout);
    let mut lines: Vec<&str> = scored.lines().collect();
    assert_eq!(lines.len(), 600_001);
    lines.dedup();
    assert_eq!(records(&lines.join("\n")), records(&small));
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let folder = folder();
    folder.write("t.csv", long_table(5000));
    for line in ["predict m.rgm t.csv", "explain m.rgm t.csv"] {
        let mut command = shell(&folder, 500, &format!("exec $0 {line}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
        let output = child.wait_with_output().unwrap();
        let warnings = folder.succeed(line).stderr.into_bytes();
        assert_eq!((output.status.code(), output.stderr), (Some(0), warnings), "{line}");
    }
}

#[test]
fn ctrl_c_leaves_the_old_file_and_no_other() {
    let folder = folder();
    // Its column `risk` draws a warning just before the scoring starts.
    folder.write("t.csv", format!("a,b,risk\n{}", "7,,1\n".repeat(1_000_000)));
    folder.write("out.csv", "old");
    let files = || folder.path().read_dir().unwrap().count();
    let (before, mut command) =
        (files(), shell(&folder, 900, "exec $0 predict m.rgm t.csv --explain -o out.csv"));
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stderr.take().unwrap()).read_line(&mut String::new()).unwrap();
    assert!(
        shell(&folder, 100, &format!("sleep 0.3; kill -INT {}", child.id()))
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!((folder.text("out.csv"), files()), ("old".into(), before));
}

#[test]
fn a_statistical_packages_file_that_declares_too_many_rows_is_refused_at_once() {
    let folder = Folder::with(&["tests/fixtures/datasets"]);
    // Where each format's header has its number of rows.
    for (file, at) in [("cohort.sav", 80), ("release114.dta", 6)] {
        let mut bytes = folder.bytes(file);
        assert_eq!(bytes[at..at + 4], 200_u32.to_le_bytes());
        bytes[at..at + 4].copy_from_slice(&2_000_000_000_u32.to_le_bytes());
        folder.write("large", bytes);
        refused(&folder, 100, "describe large", "more than the limit of 10000000 rows");
    }
}

#[test]
fn a_gzip_file_that_unpacks_past_the_limit_is_refused_without_being_held() {
    let folder = folder();
    let script = "head -c 10000000 /dev/zero | gzip > part; for i in $(seq 110); do cat part; done > t.csv.gz";
    assert!(shell(&folder, 100, script).status().unwrap().success());
    refused(&folder, 100, "describe t.csv.gz", "limit of 1,000 MB");
}

#[test]
fn more_rows_than_a_sheet_holds_are_refused_before_they_are_scored() {
    let folder = Folder::with(&[]);
    folder.write("f.txt", "log-odds = x\ntypical x = 0 (-2 to 2)");
    folder.succeed("import f.txt -o m.rgm");
    folder.write("t.csv", format!("x\n{}", "1\n".repeat(1 << 20)));
    folder.refuse("predict m.rgm t.csv -o risks.xlsx", "at most 1,048,575 rows");
}
