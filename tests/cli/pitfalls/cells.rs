//! Cells mean what they say, and a setting is applied or refused.

use serde_json::{Value, json};

use super::{figure, folder, inputs, json, train};
use crate::support::{Folder, number};

fn column(folder: &Folder, table: &str, name: &str) -> Value {
    let described = json(folder, &format!("describe {table}"));
    described["columns"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap().clone()
}

#[test]
fn a_raised_point_is_a_decimal_point() {
    let folder = folder();
    folder.succeed("import raised_point.txt --data patients.csv -o m.rgm");
    let risks = folder.succeed("predict m.rgm patients.csv --risk-only").records();
    assert!((number(&risks[0], "risk") - 0.1265).abs() < 1e-4);
}

#[test]
fn a_dash_beside_a_plus_is_a_level() {
    let folder = folder();
    assert_eq!(column(&folder, "plus_minus.csv", "er")["levels"], json!({ "+": 96, "-": 104 }));
    assert!(figure(&folder.succeed(&train("dipstick.csv --outcome died")), "AUC") > 0.77);
    folder.succeed("import dipstick_dummies.json --data dipstick_dummies.csv --check p -o m.rgm");
}

#[test]
fn a_number_with_a_unit_is_a_number() {
    let folder = folder();
    let fraction = column(&folder, "percent_text.csv", "ef");
    assert_eq!([&fraction["min"], &fraction["max"]], [20.0, 69.0]);
    assert!((fraction["mean"].as_f64().unwrap() - 43.18).abs() < 0.01);
    assert!(
        ["dose", "weight"]
            .iter()
            .all(|name| column(&folder, "unit_text.csv", name)["kind"] == "number")
    );
    assert!(inputs(&folder.succeed(&train("unit_text.csv --outcome died"))).contains(&"weight"));
    folder.refuse(&train("mostly_not_done.csv --outcome died"), "“not done” is not a number");
}

#[test]
fn spreadsheet_errors_are_blank_in_any_language() {
    let folder = folder();
    assert_eq!(column(&folder, "null_error.csv", "crea")["missing"], 8);
    assert_eq!(
        column(&folder, "null_error_category.csv", "sex")["levels"],
        json!({ "F": 93, "M": 87 })
    );
    folder.write("other.csv", "a,b\n1,1\n#WERT!,2\n#NV,3\n#¡VALOR!,4\n#NOM?,5\n2,6\n");
    assert_eq!(column(&folder, "other.csv", "a")["missing"], 4);
}

#[test]
fn its_own_output_is_read_back() {
    let folder = folder();
    folder.succeed("impute apostrophe.csv --outcome died -o filled.csv");
    assert!(folder.text("filled.csv").contains("'+ve"));
    folder.succeed(&train("filled.csv --outcome died"));
    assert_eq!(folder.succeed("predict m.rgm apostrophe.csv").records().len(), 200);
}

#[test]
fn a_flag_that_no_one_has_is_counted() {
    let table = folder().succeed("describe all_zero.csv --by died").stdout;
    assert_eq!(
        table.lines().find(|line| line.starts_with("hiv")).unwrap().matches("0 (0.0%)").count(),
        3
    );
}

#[test]
fn both_halves_of_a_condition_apply() {
    let folder = folder();
    let run =
        folder.run_with("describe ok.csv --by y", &["--where", "age is present and age >= 65"]);
    let older = crate::support::records(&folder.text("ok.csv"))
        .iter()
        .filter(|row| number(row, "age") >= 65.0)
        .count();
    assert!(run.stdout.contains(&format!("Overall (n = {older})")), "{}", run.stdout);
}

#[test]
fn a_mistyped_value_is_named_and_does_not_move_the_fill() {
    let folder = folder();
    assert!(
        folder
            .succeed(&train("unit_slip.csv --outcome y --exclude t"))
            .stderr
            .contains("“crea” is 884")
    );
    let risks = folder.succeed("predict m.rgm blankcrea.csv").records();
    assert!((number(&risks[0], "risk") - number(&risks[1], "risk")).abs() < 0.05);
}

#[test]
fn common_levels_are_not_scored_as_rare_ones() {
    let folder = folder();
    folder.succeed(&train("pool.csv --outcome died"));
    folder.refuse("predict m.rgm pool2.csv", "--level sex=CELL=LEVEL");
}

#[test]
fn a_flag_reads_yes_and_no_and_asks_about_other_codes() {
    let folder = folder();
    let table = |[no, yes]: [&str; 2]| {
        let row = |row: usize| {
            format!("{},{},{}\n", [no, yes][row % 2], row % 37, u8::from(row % 2 * 3 + row % 5 > 3))
        };
        format!("smoker,age,y\n{}", (0..300).map(row).collect::<String>())
    };
    for (name, codes) in
        [("own.csv", ["0", "1"]), ("letters.csv", ["N", "Y"]), ("shifted.csv", ["1", "2"])]
    {
        folder.write(name, table(codes));
    }
    folder.succeed(&train("own.csv --outcome y"));
    let risks = |line: &str| -> Vec<f64> {
        folder
            .succeed(&format!("predict m.rgm {line} --risk-only"))
            .records()
            .iter()
            .map(|row| number(row, "risk"))
            .collect()
    };
    assert_eq!(risks("letters.csv"), risks("own.csv"));
    folder.refuse("predict m.rgm shifted.csv", "seems to be coded otherwise");
    folder.refuse("predict m.rgm shifted.csv --level smoker=2=1", "each of these is: 1");
    assert_eq!(risks("shifted.csv --level smoker=2=1 --level smoker=1=0"), risks("own.csv"));
}

#[test]
fn an_import_is_exact_or_refused() {
    let folder = folder();
    folder.succeed("import xgboost35.json --data xgboost35.csv --check risk -o m.rgm");
    folder.refuse("import dummies_case.json --data dummies_case.csv -o n.rgm", "both “a” and “A”");
    folder.refuse(
        "import hist_categories.onnx --data hist_categories.csv -o n.rgm",
        "categorical_features",
    );
}

#[test]
fn an_import_applies_its_recipes_filters_and_drops_no_horizon() {
    let (folder, line) =
        (folder(), "import raised_point.txt --data patients.csv --recipe r.toml -o m.rgm");
    folder.write("r.toml", "outcome = { column = 'died', time = 'age', horizon = 60 }");
    folder.refuse(line, "needs an outcome column");
    folder.write("r.toml", "filters = ['sex = F']");
    let women = folder.text("patients.csv").matches(",F,").count();
    assert!(folder.succeed(line).stdout.contains(&format!("\n{women} patients")));
}
