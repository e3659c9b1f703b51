use serde_json::{Value, json};

use crate::support::{Folder, assert_close, number};

fn fixtures() -> Folder {
    Folder::with(&["tests/fixtures/interpret"])
}

#[test]
fn risks_match_interpret_and_shapley_values_match_shap() {
    let folder = fixtures();
    let cases: Value = serde_json::from_str(&folder.text("expected.json")).unwrap();
    for (name, case) in cases.as_object().unwrap() {
        let files: Vec<&str> =
            case["files"].as_array().unwrap().iter().map(|file| file.as_str().unwrap()).collect();
        let combine = if files.len() > 1 { format!("--combine {name}") } else { String::new() };
        folder.succeed(&format!("import {} --data train.csv {combine} -o m.rgm", files.join(" ")));
        let records = folder.succeed("predict m.rgm patients.csv").records();
        assert_eq!(records.len(), 8);
        for (patient, record) in records.iter().enumerate() {
            assert_close(&number(record, "risk").into(), &case["risks"][patient], 1e-12);
        }
        for scale in ["probability", "log-odds"] {
            let lines = folder
                .succeed(&format!(
                    "explain m.rgm patients.csv --background background.csv --scale {scale}"
                ))
                .json();
            assert_eq!(lines.len(), 8);
            for (patient, line) in lines.iter().enumerate() {
                assert_eq!(line["exact"], true);
                assert_close(&line["base"], &case[scale]["base"], 1e-9);
                for (index, input) in ["age", "lactate", "smoker", "ward"].into_iter().enumerate() {
                    assert_close(
                        &line["values"][input],
                        &case[scale]["values"][patient][index],
                        1e-6,
                    );
                }
            }
        }
    }
}

#[test]
fn a_maximum_is_a_score_until_outcomes_calibrate_it() {
    let folder = fixtures();
    let import =
        "import model0.json model1.json model2.json --combine max --data train.csv -o m.rgm";
    folder.succeed(import);
    assert!(folder.succeed("predict m.rgm patients.csv").stderr.contains("a score"));

    assert!(folder.succeed(&format!("{import} --outcome died")).stdout.contains("apparent"));
    let run = folder.succeed("validate m.rgm train.csv --outcome died --json");
    assert!(!run.stderr.contains("a score"));
    assert_close(
        &run.json()[0]["mean_risk"]["estimate"],
        &run.json()[0]["observed_risk"]["estimate"],
        0.002,
    );
}

#[test]
fn what_cannot_be_imported_faithfully_is_refused() {
    let folder = fixtures();
    let original: Value = serde_json::from_str(&folder.text("model1.json")).unwrap();
    for (pointer, value, message) in [
        ("/ebm/outputs/0/classes", json!([0, 1, 2]), "multiclass"),
        ("/ebm/outputs/0/task", json!("regression"), "regression"),
        ("/ebm/outputs/0/link", json!("probit"), "probit"),
        ("/version", json!("2.0"), "version 2.0"),
        ("/ebm/terms/0/scores", json!([0.0, 1.0]), "term “age”"),
        ("/ebm/terms/0/scores/1", json!("nan"), "term “age”"),
        ("/ebm/terms/0/term_features/0", json!("height"), "term “height”"),
        ("/ebm/features/0/cuts/0/0", json!(1e9), "malformed"),
    ] {
        let mut model = original.clone();
        *model.pointer_mut(pointer).unwrap() = value;
        folder.write("bad.json", model.to_string());
        folder.refuse("import bad.json --data train.csv -o m.rgm", message);
    }
    for (contents, message) in [
        (&folder.bytes("model1.json")[..500], "truncated"),
        (b"\x80\x04\x95", "pickle"),
        (b"tree\n", "interpret"),
    ] {
        folder.write("bad.json", contents);
        folder.refuse("import bad.json --data train.csv -o m.rgm", message);
    }
    folder.refuse("import model0.json model1.json --data train.csv -o m.rgm", "--combine");
    for (from, to, message) in [
        ("lactate", "lac", "lacks: lactate"),
        ("surgical", "surgery", "“surgery” is not a known level"),
    ] {
        folder.write("other.csv", folder.text("train.csv").replace(from, to));
        folder.refuse("import model0.json --data other.csv -o m.rgm", message);
    }
}
