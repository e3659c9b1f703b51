//! XGBoost, LightGBM and scikit-learn, against what `tests/fixtures/make_imports.py` got from them.

use serde_json::{Value, json};

use crate::support::{Folder, assert_close, number, records};

const INPUTS: [&str; 5] = ["age", "lactate", "base.excess", "stage", "ward"];

fn fixtures() -> Folder {
    Folder::with(&["tests/fixtures/imports"])
}

fn cases(folder: &Folder) -> serde_json::Map<String, Value> {
    serde_json::from_str(&folder.text("expected.json")).unwrap()
}

/// Checks that `m.rgm` gives the risks in a column of `risks.csv`.
#[track_caller]
fn assert_gives(folder: &Folder, risk: impl Fn(&crate::support::Record) -> f64) {
    let scored = folder.succeed("predict m.rgm risks.csv --risk-only").records();
    assert!(scored.len() > 400);
    for record in &scored {
        assert!((number(record, "risk") - risk(record)).abs() < 1e-6, "{record:?}");
    }
}

/// Writes `bad.json`: an XGBoost fixture with one value changed.
fn change(folder: &Folder, pointer: &str, value: Value) {
    let mut model: Value = serde_json::from_str(&folder.text("xgb_categories.json")).unwrap();
    *model.pointer_mut(pointer).unwrap() = value;
    folder.write("bad.json", model.to_string());
}

#[test]
fn risks_match_each_library_even_beside_cuts_and_shapley_values_match_shap() {
    let folder = fixtures();
    assert_eq!(cases(&folder).len(), 17);
    for (file, case) in cases(&folder) {
        let [flags, family] = ["flags", "family"].map(|key| case[key].as_str().unwrap());
        let run = folder.succeed(&format!("import {file} --data train.csv {flags} -o m.rgm"));
        assert!(run.stdout.contains(&format!("one {family}")), "{file}: {}", run.stdout);
        assert_gives(&folder, |record| number(record, &file));
        for scale in ["probability", "log-odds"] {
            let explain =
                format!("explain m.rgm patients.csv --background background.csv --scale {scale}");
            let lines = folder.succeed(&explain).json();
            assert_eq!(lines.len(), 6);
            for (line, values) in lines.iter().zip(case[scale]["values"].as_array().unwrap()) {
                assert_eq!(line["exact"], true);
                assert_close(&line["base"], &case[scale]["base"], 1e-5);
                assert!(
                    line["values"]
                        .as_object()
                        .unwrap()
                        .keys()
                        .all(|name| INPUTS.contains(&&**name))
                );
                for (index, input) in INPUTS.into_iter().enumerate() {
                    assert_close(
                        line["values"].get(input).unwrap_or(&json!(0)),
                        &values[index],
                        1e-5,
                    );
                }
            }
        }
    }
}

#[test]
fn families_combine_by_maximum_or_mean() {
    let (folder, files) =
        (fixtures(), ["xgb_categories.json", "lgbm_zero.txt", "mlp.onnx", "xgb_dummies.json"]);
    let import = format!("import {} --data train.csv -o m.rgm --combine", files.join(" "));
    let run = folder.succeed(&format!("{import} mean"));
    assert!(run.stdout.contains("the mean of 3 boosted tree ensembles and 1 neural network"));
    assert_gives(&folder, |record| {
        files.iter().map(|file| number(record, file)).sum::<f64>() / 4.0
    });
    folder.succeed(&format!("{import} max"));
    assert_gives(&folder, |record| {
        files.iter().map(|file| number(record, file)).fold(0.0, f64::max)
    });
}

#[test]
fn an_import_checks_itself_against_the_librarys_risks() {
    let folder = fixtures();
    let import = |file: &str, more: &str| format!("import {file} --data risks.csv {more} -o m.rgm");
    folder.refuse(&import("mlp.onnx", "--check logistic.onnx"), "and most in row");
    folder.refuse(
        &import("xgb_stopped.json", "--check xgb_stopped.json --all-trees"),
        "does not give",
    );
    folder.refuse(
        &import("xgb_dart.json", "--check xgb_dart.json --columns lactate,age,base.excess,stage"),
        "does not give",
    );
    let with_column = |risk: fn(f64) -> String| {
        let line = |record: &crate::support::Record| {
            format!(
                "{},{},{},{}\n",
                record["age"],
                record["lactate"],
                record["base.excess"],
                risk(number(record, "lgbm_zero.txt"))
            )
        };
        let rows: String = records(&folder.text("risks.csv")).iter().map(line).collect();
        folder.write("own.csv", format!("age,lactate,base.excess,p\n{rows}"));
        "import lgbm_zero.txt --data own.csv --check p -o m.rgm"
    };
    folder.refuse(with_column(|risk| (1.0 - risk).to_string()), "first class");
    folder.refuse(with_column(|risk| format!("{risk:.0}")), "does not give");
    folder.refuse(with_column(|_| String::new()), "it is blank");
    assert!(
        folder.succeed(with_column(|risk| format!("{risk:.4}"))).stderr.contains("within 5e-5")
    );
}

#[test]
fn performance_is_apparent_unless_the_table_is_held_out() {
    let folder = fixtures();
    let import = |more: &str| {
        folder.succeed(&format!(
            "import lgbm_zero.txt --data train.csv --outcome died {more} -o m.rgm"
        ))
    };
    let slope = || {
        folder.succeed("validate m.rgm train.csv --outcome died --json").json()[0]["calibration_slope"]["estimate"].as_f64().unwrap()
    };
    assert!(import("").stdout.contains("apparent"));
    assert!(slope() > 1.3);
    let held_out = import("--held-out").stdout;
    assert!(held_out.contains("held out") && !held_out.contains("apparent"));
    for (flags, method) in
        [("--recalibrate", "apparent"), ("--recalibrate --held-out", "cross-validation")]
    {
        let summary = import(flags).stdout;
        assert!(summary.contains("calibrated") && summary.contains(method), "{summary}");
        assert!((slope() - 1.0).abs() < 0.05);
    }
}

#[test]
fn a_recipe_gives_the_wording_and_changes_no_risk() {
    let folder = fixtures();
    let recipe = r#"
        about.title = "Death"
        inputs.age = { label = "Age", unit = "years", possible = [18, 120] }
        inputs.stage.levels = [["4", "Late"], ["2", "Middle"], ["1", "Early"]]
        inputs.ward.labels.medical = "Medicine"
        examples = [{ name = "A", values = { age = 80, stage = "Late" } }]
    "#;
    folder.write("r.toml", recipe);
    for (file, flags) in [
        ("xgb_categories.json", ""),
        ("xgb_dart.json", "--columns age,lactate,base.excess,stage"),
        ("mlp.onnx", ""),
    ] {
        folder.succeed(&format!("import {file} --data train.csv --recipe r.toml {flags} -o m.rgm"));
        assert_gives(&folder, |record| number(record, file));
        let model = riskglass_core::Model::from_bytes(&folder.bytes("m.rgm")).unwrap();
        let input = |name: &str| model.inputs.iter().find(|input| input.name == name).unwrap();
        assert_eq!(
            [&*model.card.about.title, &input("age").show(70.0), &input("stage").show(0.0)],
            ["Death", "70 years", "Late"]
        );
        assert!(input("age").read("5").is_err() && model.card.examples.len() == 1);
    }
    folder.write("r.toml", recipe.replace("\"4\"", "\"3\""));
    folder.refuse(
        "import xgb_categories.json --data train.csv --recipe r.toml -o n.rgm",
        "“3” is not a known level",
    );
}

#[test]
fn columns_and_codes_that_a_file_leaves_out_are_never_silently_guessed() {
    let folder = fixtures();
    folder.refuse("import xgb_dart.json --data train.csv -o m.rgm", "--columns");
    let with_order = |order: [&str; 4]| {
        let rows = records(&folder.text("train.csv"))
            .into_iter()
            .map(|row| order.map(|name| row[name].clone()).join(","));
        folder.write(
            "own.csv",
            [order.join(",")].into_iter().chain(rows).collect::<Vec<_>>().join("\n"),
        );
        "import xgb_dart.json --data own.csv -o m.rgm"
    };
    folder.refuse(with_order(["lactate", "age", "base.excess", "stage"]), "mostly cuts");

    // As XGBoost wrote it before 3.1.
    change(&folder, "/learner/gradient_booster/model/cats", Value::Null);
    folder.refuse("import bad.json --data train.csv -o m.rgm", "--codes stage=");
    folder.refuse(
        "import bad.json --data risks.csv --check xgb_categories.json -o m.rgm",
        "does not give",
    );
    let codes =
        ["--codes", "stage=1,2,4", "--codes", r#"ward=medical,"ICU, cardiac",surgical,day case"#];
    let run = folder.run_with("import bad.json --data train.csv -o m.rgm", &codes);
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    assert_gives(&folder, |record| number(record, "xgb_categories.json"));

    assert!(
        folder
            .succeed(with_order(["age", "lactate", "base.excess", "stage"]))
            .stderr
            .contains("table's order")
    );
    assert_gives(&folder, |record| number(record, "xgb_dart.json"));
}

#[test]
fn a_code_for_blanks_is_noticed_and_a_recipe_can_state_it() {
    let folder = fixtures();
    folder.write("coded.csv", folder.text("train.csv").replace(",,", ",-999,"));
    let import = "import xgb_categories.json --data coded.csv -o m.rgm";
    assert!(folder.succeed(import).stderr.contains("“lactate” holds -999"));
    folder.write("r.toml", "inputs.lactate.missing = [-999]");
    assert!(!folder.succeed(&format!("{import} --recipe r.toml")).stderr.contains("-999"));
    folder.write("risks.csv", folder.text("risks.csv").replace(",,", ",-999,"));
    assert_gives(&folder, |record| number(record, "xgb_categories.json"));
}

#[test]
fn labels_that_xgboost_cut_short_are_recovered_from_the_table() {
    let folder = fixtures();
    folder.succeed("import xgb_accented.json --data accented.csv -o m.rgm");
    let scored = folder.succeed("predict m.rgm accented.csv --risk-only").records();
    assert_eq!(scored.len(), 80);
    assert!(
        scored.iter().all(|row| (number(row, "risk") - number(row, "risk (input)")).abs() < 1e-6)
    );
}

#[test]
fn a_forest_that_lost_its_routes_for_blanks_says_so() {
    let folder = fixtures();
    let blank_age = folder.text("train.csv").replacen("\n", "\n,1.0,0.0,1,medical,0\n", 1);
    folder.write("own.csv", blank_age);
    assert!(
        !folder.succeed("import forest.onnx --data own.csv -o m.rgm").stderr.contains("no routes")
    );
    let stderr = folder.succeed("import unimputed.onnx --data train.csv -o m.rgm").stderr;
    assert!(stderr.contains("no routes for blanks, so with lactate blank"), "{stderr}");
}

#[test]
fn what_gives_no_risk_is_refused_with_its_cause() {
    let folder = fixtures();
    let order = "--columns age,lactate,base.excess";
    for (file, message) in [
        ("multiclass.json", "multiclass model, with 3 classes"),
        ("multiclass.txt", "multiclass model, with 3 classes"),
        ("multiclass.onnx", "multiclass model, with 3 classes"),
        ("regressor.json", "regression model"),
        ("regressor.txt", "regression model"),
        ("regressor.onnx", "regression model"),
        ("linear_tree.txt", "linear leaves"),
        ("margin.onnx", "gives no probabilities"),
        ("svm.onnx", "operator SVMClassifier"),
    ] {
        folder.refuse(&format!("import refused_{file} --data train.csv {order} -o m.rgm"), message);
    }
    folder.write("other.csv", folder.text("train.csv").replace("surgical", "surgery"));
    for file in ["xgb_binary.ubj", "lgbm_categories.txt", "lgbm_ordered.txt", "mlp.onnx"] {
        folder.refuse(
            &format!("import {file} --data other.csv -o m.rgm"),
            "“surgery” is not a known level",
        );
    }
    folder.write("other.csv", folder.text("train.csv").replace("lactate", "lac"));
    for file in ["xgb_binary.ubj", "lgbm_categories.txt", "mlp.onnx"] {
        folder.refuse(&format!("import {file} --data other.csv -o m.rgm"), "lacks: lactate");
        folder.refuse(&format!("import {file} -o m.rgm"), "--data");
        let bytes = folder.bytes(file);
        for length in [100, bytes.len() / 2, bytes.len() - 40] {
            folder.write("cut", &bytes[..length]);
            folder.refuse("import cut --data train.csv -o m.rgm", "cut: the file is truncated");
        }
    }
}

#[test]
fn trees_with_cycles_or_indexes_out_of_range_are_refused() {
    let folder = fixtures();
    for (key, value, message) in [
        ("left_children/1", json!(0), "tree 2, node 0 is reached twice"),
        ("right_children/0", json!(999), "tree 2, node 999 is out of range"),
        ("right_children/0", json!(-7), "tree 2, node 0 is incomplete"),
        ("split_indices/0", json!(5), "tree 2, node 0 tests a column that is out of range"),
        ("split_conditions", json!([]), "tree 2, node 0 is incomplete"),
    ] {
        change(&folder, &format!("/learner/gradient_booster/model/trees/2/{key}"), value);
        folder.refuse("import bad.json --data train.csv -o m.rgm", message);
    }
    let text = folder.text("lgbm_zero.txt");
    for (key, value, message) in [
        ("left_child", "0", "reached twice"),
        ("right_child", "-99", "out of range"),
        ("split_feature", "3", "out of range"),
    ] {
        let (before, after) = text.split_once(&format!("\n{key}=")).unwrap();
        folder.write(
            "bad.txt",
            format!("{before}\n{key}={value} {}", after.split_once(' ').unwrap().1),
        );
        folder.refuse("import bad.txt --data train.csv -o m.rgm", message);
    }
}
