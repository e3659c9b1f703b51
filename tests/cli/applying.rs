//! A model on a table that is not laid out as its own was.

use riskglass_core::Model;

use crate::support::{Folder, Record, assert_close, number, records};

const RECIPE: &str = "ensemble.members = 3
[inputs]
age = { unit = 'years', missing = [-99] }
lactate = { unit = 'mmol/L', conventional = { unit = 'mg/dL', factor = 9 } }
died.missing = ['unknown']";

fn trained() -> Folder {
    let folder = Folder::with(&["tests/fixtures/interpret/train.csv"]);
    folder.write("r.toml", RECIPE);
    folder.succeed("train train.csv --outcome died --recipe r.toml -o m.rgm");
    folder
}

/// The training table, with each row changed.
fn rewrite(folder: &Folder, name: &str, change: impl Fn(usize, &mut Record)) {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for (index, mut record) in records(&folder.text("train.csv")).into_iter().enumerate() {
        change(index, &mut record);
        let mut cells: Vec<(String, String)> = record.into_iter().collect();
        cells.sort();
        if index == 0 {
            writer.write_record(cells.iter().map(|(name, _)| name)).unwrap();
        }
        writer.write_record(cells.iter().map(|(_, cell)| cell)).unwrap();
    }
    folder.write(name, writer.into_inner().unwrap());
}

fn set(record: &mut Record, column: &str, cell: impl ToString) {
    record.insert(column.into(), cell.to_string());
}

fn risks(folder: &Folder, arguments: &str) -> Vec<f64> {
    let run = folder.succeed(&format!("predict --risk-only {arguments}"));
    run.records().iter().map(|record| number(record, "risk")).collect()
}

#[test]
fn mapped_names_units_and_levels_give_the_same_risks() {
    let folder = trained();
    rewrite(&folder, "theirs.csv", |_, record| {
        let months = record
            .remove("age")
            .unwrap()
            .parse()
            .map_or(String::new(), |years: f64| (12.0 * years).to_string());
        set(record, "months", months);
        if let Ok(value) = record["lactate"].parse::<f64>() {
            set(record, "lactate", 9.0 * value);
        }
        set(record, "ward", record["ward"].replace("medical", "MED"));
    });
    let mut line = "m.rgm theirs.csv".to_owned();
    for (message, answer) in [
        ("may be in mg/dL", "--unit lactate=MG/DL"),
        ("lacks: age", "--column age=months"),
        ("most values of “months” lie outside", "--convert age=0.0833333333333333"),
        ("“MED” is not a known level", "--level ward=MED=medical"),
    ] {
        folder.refuse(&format!("predict --risk-only {line}"), message);
        line = format!("{line} {answer}");
    }
    assert_eq!(risks(&folder, &line), risks(&folder, "m.rgm train.csv"));
    for (flag, message) in [
        ("--column agee=age", "the inputs are"),
        ("--column age=years", "no column “years”"),
        ("--unit age=months", "use --convert age=FACTOR"),
        ("--convert age=0", "other than 0"),
        ("--convert ward=2", "it is a category"),
        ("--level ward=a=b", "“b” is not a known level"),
    ] {
        folder.refuse(&format!("predict m.rgm train.csv {flag}"), message);
    }
}

#[test]
fn codes_for_missing_are_blanks_in_training_and_afterwards() {
    let folder = trained();
    for (name, [age, died]) in [("coded", ["-99.0", "Unknown"]), ("blank", ["", ""])] {
        rewrite(&folder, &format!("{name}.csv"), |index, record| match index % 10 {
            3 => set(record, "age", age),
            4 => set(record, "died", died),
            _ => {}
        });
        folder.succeed(&format!("train {name}.csv --outcome died --recipe r.toml -o {name}.rgm"));
    }
    assert!(folder.bytes("coded.rgm") == folder.bytes("blank.rgm"));
    assert_eq!(risks(&folder, "m.rgm coded.csv"), risks(&folder, "m.rgm blank.csv"));
    let [coded, blank] = ["coded", "blank"]
        .map(|name| folder.succeed(&format!("validate m.rgm {name}.csv --outcome died")).stdout);
    assert_eq!(coded, blank);

    folder.write("plain.toml", "ensemble.members = 1\ninputs.died.missing = ['unknown']");
    let run = folder.succeed("train coded.csv --outcome died --recipe plain.toml -o plain.rgm");
    assert!(run.stderr.contains("“age” is -99 in"), "{}", run.stderr);
}

#[test]
fn recalibration_matches_the_new_cohort_and_keeps_the_order_of_patients() {
    let folder = trained();
    rewrite(&folder, "sicker.csv", |index, record| {
        if index % 3 == 0 {
            set(record, "died", 1);
        }
    });
    let validate = |model: &str| {
        folder
            .succeed(&format!("validate {model} sicker.csv --outcome died --json"))
            .json()
            .remove(0)
    };
    folder.succeed("recalibrate m.rgm sicker.csv --outcome died --source Elsewhere -o new.rgm");
    let (before, after) = (validate("m.rgm"), validate("new.rgm"));
    assert!(before["calibration_intercept"]["low"].as_f64().unwrap() > 0.5);
    assert_close(&after["mean_risk"]["estimate"], &after["observed_risk"]["estimate"], 0.002);
    assert_close(&after["calibration_slope"]["estimate"], &1.into(), 0.02);
    assert_close(&after["threshold"], &after["observed_risk"]["estimate"], 0.001);
    assert_close(&after["auc"]["estimate"], &before["auc"]["estimate"], 1e-12);

    let card = Model::from_bytes(&folder.bytes("new.rgm")).unwrap().card;
    assert_eq!(card.recalibrations[0].source, "Elsewhere");
    assert_close(
        &card.recalibrations[0].before.brier.estimate.into(),
        &before["brier"]["estimate"],
        0.0,
    );
    // What the card reports is cross-fitted, so it is worse than the fit to all the patients.
    assert!(
        card.performance.unwrap().measures.brier.estimate
            > after["brier"]["estimate"].as_f64().unwrap()
    );
    folder
        .write("few.csv", folder.text("train.csv").lines().take(19).collect::<Vec<_>>().join("\n"));
    folder.refuse("recalibrate m.rgm few.csv --outcome died -o few.rgm", "at least 10 of each");
}

#[test]
fn a_workbook_of_scores_keeps_text_as_text_and_its_contributions_add_up() {
    use calamine::{Data, Reader};

    let folder = trained();
    rewrite(&folder, "t.csv", |index, record| {
        set(record, "=id", format!("{index:05}"));
        set(record, "remark", "=HYPERLINK(\"x\")");
        if index == 1 {
            set(record, "age", "old");
        }
    });
    for output in ["out.xlsx", "out.csv"] {
        let run = folder.run(&format!("predict m.rgm t.csv --explain -o {output}"));
        assert!(
            run.code == Some(1) && run.stderr.contains("row 3, column “age”"),
            "{}",
            run.stderr
        );
    }
    let mut workbook = calamine::Xlsx::new(std::io::Cursor::new(folder.bytes("out.xlsx"))).unwrap();
    assert!(workbook.worksheet_formula("Risks").unwrap().is_empty());
    let sheet = workbook.worksheet_range("Risks").unwrap();
    let header = sheet.headers().unwrap();
    let cell = |row: usize, name: &str| {
        &sheet[(row, header.iter().position(|other| other == name).unwrap())]
    };
    assert_eq!(
        [cell(1, "=id"), cell(1, "remark")],
        ["00000", "=HYPERLINK(\"x\")"].map(|text| Data::String(text.into())).each_ref()
    );
    assert!(matches!([cell(1, "age"), cell(2, "risk")], [Data::Float(_), Data::Empty]));

    let first = &records(&folder.text("out.csv"))[0];
    assert_eq!((&*first["'=id"], &*first["remark"]), ("00000", "'=HYPERLINK(\"x\")"));
    assert_eq!(cell(1, "risk"), &Data::Float(number(first, "risk")));
    let explained = &folder.run("explain m.rgm t.csv").json()[0];
    assert_close(&number(first, "shap_age").into(), &explained["values"]["age"], 0.0);
    let parts = first.keys().filter(|name| *name == "base" || name.starts_with("shap_"));
    assert!(
        (parts.map(|name| number(first, name)).sum::<f64>() - number(first, "risk")).abs() < 1e-9
    );
}

#[test]
fn the_report_has_every_item_and_the_runs_own_figures() {
    let folder = trained();
    folder.write("r.toml", "ensemble.members = 2\nabout.title = '<script>x</script>'\ninputs.ward.label = '<b>Ward'\ncolumns.exclude = ['smoker']");
    let summary = folder.succeed("train train.csv --outcome died --recipe r.toml -o m.rgm").stdout;
    folder.succeed("report m.rgm -o report.html");
    let report = folder.text("report.html");
    assert!((1..=27).all(|item| report.contains(&format!("<span class=\"number\">{item}</span>"))));
    let auc =
        summary.split("cross-validation\n").nth(1).unwrap().split_whitespace().nth(1).unwrap();
    for text in [
        &format!("its AUC was {auc}, 95%"),
        "Excluded by the author: smoker",
        "[Author to supply: the committee",
        "&lt;b&gt;Ward",
    ] {
        assert!(report.contains(text), "{text}");
    }
    assert!(!report.contains("<script") && !report.contains("<b>"));
}
