//! Sheets as people lay them out, and files that only look like tables.

use serde_json::json;

use super::{column, folder, inputs, json, names, train};
use crate::support::assert_close;

#[test]
fn what_is_not_a_patient_is_set_aside_and_said() {
    let folder = folder();
    for (file, said) in [
        ("merged_header", "passed over 1 row above the header"),
        ("mean_sd_rows", "left out row 124, “SD”"),
        ("unlabelled_total", "left out row 123 as a summary"),
        ("units_row", "read row 2 as the columns’ units"),
        ("two_header_mid", "read row 2 as the columns’ names"),
        ("footnote", "left out 1 note under the table"),
    ] {
        let run = folder.succeed(&format!("describe {file}.xlsx --json"));
        let described = run.json().remove(0);
        let (age, mut names) = (column(&described, "age"), names(&described));
        names.sort();
        assert_eq!(names, ["age", "crea", "dbp", "died", "id", "sbp", "sex"], "{file}");
        assert_eq!(
            [&described["rows"], &age["min"], &age["max"]],
            [&json!(120), &json!(35.0), &json!(88.0)],
            "{file}"
        );
        assert!(run.stderr.contains(said), "{file}: {}", run.stderr);
    }
}

#[test]
fn cells_are_read_as_the_sheet_shows_them() {
    let folder = folder();
    let wards = json!({ "ICU": 40, "medical": 40, "surgical": 40 });
    assert_eq!(column(&json(&folder, "describe merged_down.xlsx"), "ward")["levels"], wards);
    assert_close(
        &column(&json(&folder, "describe percent_cells.xlsx"), "ef")["mean"],
        &json!(43.18),
        0.005,
    );
    assert_eq!(json(&folder, "describe hidden_sheet.xlsx")["rows"], 20);
    assert_eq!(column(&json(&folder, "describe times.ods"), "time")["min"], 30.0);
    for (file, said) in [
        ("hidden_rows", "included 20 hidden rows"),
        ("uncached_formula", "120 formulas with no saved value"),
    ] {
        assert!(folder.succeed(&format!("describe {file}.xlsx")).stderr.contains(said), "{file}");
    }
}

#[test]
fn an_unclear_second_row_is_asked_about() {
    let folder = folder();
    folder.write("t.csv", "a,b\nFirst reading,Second reading\n1,2\n3,4\n5,6\n");
    folder.refuse("describe t.csv", "add --second-row");
    assert_eq!(
        names(&json(&folder, "describe t.csv --second-row names")),
        ["First reading", "Second reading"]
    );
    assert_eq!(json(&folder, "describe t.csv --second-row labels")["rows"], 3);
    assert_eq!(json(&folder, "describe t.csv --second-row data")["rows"], 4);
}

#[test]
fn text_from_r_or_gzip_or_windows_is_read() {
    let folder = folder();
    for file in ["write_table_tab.txt", "write_table_space.txt", "cohort.csv.gz"] {
        let described = json(&folder, &format!("describe {file}"));
        assert!(names(&described).ends_with(&["age", "sex", "crea", "died"]), "{file}");
        assert_eq!(described["rows"], 200);
    }
    assert_eq!(names(&json(&folder, "describe enc0.csv"))[0], "Creatinine (µmol/L)");
    assert_eq!(names(&json(&folder, "describe enc8.csv"))[0], "año");
}

#[test]
fn another_format_is_named_with_the_line_that_converts_it() {
    let folder = folder();
    folder.refuse("describe cohort.rds", "write.csv(readRDS(");
    folder.refuse("describe web_table.xls", "this is an HTML page");
    folder.write("t.json", r#"[{"age": 61}]"#);
    folder.refuse("describe t.json", "pandas.read_json");
}

#[test]
fn a_header_and_empty_rows_hold_no_patients() {
    let folder = folder();
    folder.write("t.csv", "age,died\n,\n,\n,\n");
    folder.refuse("describe t.csv", "holds no patients");
    folder.refuse(&train("t.csv --outcome died"), "holds no patients");
}

#[test]
fn clinical_notation_gives_numbers() {
    let folder = folder();
    assert_eq!(column(&json(&folder, "describe age_90_plus.csv"), "age")["max"], 90.0);
    assert!(inputs(&folder.succeed(&train("duration.xlsx --outcome died"))).contains(&"op_time"));
    let run = folder.succeed(&train("blood_pressure.csv --outcome died"));
    assert_eq!(inputs(&run), ["age", "bp_diastolic", "bp_systolic", "crea", "sex"]);

    folder.write("whole.csv", "age,sex,crea,bp\n70,M,1.1,177/56\n");
    folder.write("parts.csv", "age,sex,crea,bp_systolic,bp_diastolic\n70,M,1.1,177,56\n");
    let risk =
        |file| folder.succeed(&format!("predict m.rgm {file}.csv")).records()[0]["risk"].clone();
    assert_eq!(risk("whole"), risk("parts"));
}

#[test]
fn a_failed_import_names_its_likely_cause() {
    let folder = folder();
    folder.refuse(
        "import add_indicator.onnx --data add_indicator.csv -o m.rgm",
        "add_indicator=True",
    );
    let line = "import pandas_none.json --data pandas_none.csv -o m.rgm";
    folder.refuse(line, "--missing c=None");
    folder.succeed(&format!("{line} --missing c=None"));
}

#[test]
fn a_column_of_hundreds_of_names_is_left_out() {
    let folder = folder();
    folder.refuse(&train("many_names.csv --outcome died"), "--exclude name");
    let run = folder.succeed(&train("many_names.csv --outcome died --not-patient name"));
    assert_eq!(inputs(&run), ["age", "crea", "sex"]);
}
