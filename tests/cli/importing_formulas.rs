//! Typed logistic formulas, against the same arithmetic in Rust.

use riskglass_core::math::sigmoid;

use crate::support::{Folder, number};

const FORMULA: &str = "# As a paper prints it
Log-odds = −3.1 + 0.045 × (age - 60) / 10 + 0.8 ln(lactate) - 0.02 * base.excess^2
    + 0.6 (ward = \"ICU, cardiac\") + 0.3 * [age ≥ 75] * (stage != 1) + 1e-3 * max(age - 50, 0)^1.5
";
const TYPICAL: &str = "typical age = 62 (20 to 90)
typical lactate = 1.5 (0.4 to 6)
typical base.excess = -1 (-6 to 5)
typical stage = 1 (20%), 2 (50%), 4 (30%)
typical ward = medical (40%), \"ICU, cardiac\" (10%), surgical (30%), 'day case' (20%)
";

fn assert_risks(folder: &Folder, typical_lactate: f64) {
    let scored = folder.succeed("predict m.rgm train.csv").records();
    assert_eq!(scored.len(), 300);
    for row in &scored {
        let [age, excess, stage] = ["age", "base.excess", "stage"].map(|name| number(row, name));
        let log_odds = -3.1
            + 0.0045 * (age - 60.0)
            + 0.8 * libm::log(row["lactate"].parse().unwrap_or(typical_lactate))
            - 0.02 * excess * excess
            + 0.6 * f64::from(row["ward"] == "ICU, cardiac")
            + 0.3 * f64::from(age >= 75.0 && stage != 1.0)
            + 0.001 * libm::pow((age - 50.0).max(0.0), 1.5);
        assert!((number(row, "risk") - sigmoid(log_odds)).abs() < 1e-12, "{row:?}");
        assert_eq!(number(row, "risk_low") < number(row, "risk_high"), row["lactate"].is_empty());
    }
}

#[test]
fn a_formula_takes_its_typical_values_from_a_table_or_its_own_lines() {
    let folder = Folder::with(&["tests/fixtures/imports/train.csv"]);
    folder.write("f.txt", FORMULA);
    assert!(
        folder
            .succeed("import f.txt --data train.csv -o m.rgm")
            .stdout
            .contains("one logistic model")
    );
    let rows = crate::support::records(&folder.text("train.csv"));
    assert_risks(
        &folder,
        riskglass_core::math::mean(rows.iter().filter_map(|row| row["lactate"].parse().ok())),
    );

    folder.write("f.txt", format!("\u{feff}{FORMULA}{TYPICAL}").replace('\n', "\r\n"));
    assert!(folder.succeed("import f.txt -o m.rgm").stderr.contains("without patients’ data"));
    assert_risks(&folder, 1.5);
    // Its logarithm does not exist.
    folder.write("zero.csv", "age,lactate,base.excess,stage,ward\n50,0,1,1,medical\n");
    folder.refuse("predict m.rgm zero.csv", "0 is not possible");
}

#[test]
fn one_yes_or_no_input_is_enough_for_a_formula() {
    let folder = Folder::with(&[]);
    folder.write("f.txt", "logit = -1 + 0.5 * smoker\ntypical smoker = 0 (30%), 1 (70%)");
    folder.write("p.csv", "id,smoker\na,0\nb,\n");
    folder.succeed("import f.txt -o m.rgm");
    let rows = folder.succeed("predict m.rgm p.csv").records();
    let risks =
        [(0, "risk"), (1, "risk"), (1, "risk_low")].map(|(row, name)| number(&rows[row], name));
    assert_eq!(risks, [-1.0, -0.5, -1.0].map(sigmoid));
}

#[test]
fn a_faulty_formula_is_refused_at_its_line() {
    let folder = Folder::with(&["tests/fixtures/imports/train.csv"]);
    for (text, message) in [
        (
            "1 +\n0,5 * age",
            "line 2: expected +, - or *, and found “,” (write decimals with a point)",
        ),
        ("1 + 2 * age\n0.3 * lactate", "line 2: expected +, - or *"),
        ("-6.2\nage * 0.04", "line 2: expected +, - or *"),
        ("2 * log(age)", "either of ln and log10"),
        ("2 * age²", "powers are written x^2"),
        ("2 * (age", "expected “)”"),
        ("1.2.3 * age", "“1.2.3” is not a number"),
        ("age / 0", "no finite value"),
        ("1 / 2 age", "write *"),
        ("2 * (ward = day case)", "quotation marks"),
        ("2 * (ward = ICU)", "“ICU” is not a known level"),
        ("2 * ward", "column “ward”"),
        ("2 * height", "lacks: height"),
        ("-2", "uses none of its columns"),
        ("age\ntypical age = 62", "line 2: expected a value and the range"),
        ("age\ntypical age = 62 (70 to 90)", "within its range"),
        ("age\ntypical ward = a (10%), b (20%)", "add up to 100%"),
        (&"(".repeat(9999), "nested too deeply"),
    ] {
        folder.write("f.txt", format!("logit(p) = {text}"));
        folder.refuse("import f.txt --data train.csv -o m.rgm", message);
    }
    folder.write("f.txt", "log-odds = age + 2 * (sex = F)\ntypical age = 62 (20 to 90)");
    folder.refuse("import f.txt -o m.rgm", "“sex” has none");
}

#[test]
fn a_recipe_gives_a_formula_its_threshold_and_context_and_unsound_ones_are_refused() {
    let folder = Folder::with(&["assets/models/kfre.txt"]);
    let import = "import kfre.txt --recipe r.toml -o m.rgm";
    folder.write(
        "r.toml",
        "threshold.fixed = 0.6\ninputs.age.measures = { code = '30525-0', when = 'now' }",
    );
    folder.succeed(import);
    folder.write(
        "p.csv",
        "age,sex,egfr,acr,region\n58,male,24,620,elsewhere\n58,male,12,620,elsewhere\n",
    );
    let records = folder.succeed("predict m.rgm p.csv").records();
    assert_eq!([&records[0]["verdict"], &records[1]["verdict"]], ["below", "above"]);
    for (recipe, problem) in [
        ("inputs.age.measures = { code = '30525-0', when = '' }", "both what it measures and when"),
        (
            "about.bands = [{ from = 0, name = 'Low' }, { from = 20, name = 'High' }]",
            "rise from 0 to below 1",
        ),
        ("about.bands = [{ from = 0.2, name = 'High' }]", "rise from 0 to below 1"),
    ] {
        folder.write("r.toml", recipe);
        folder.refuse(import, problem);
    }
    folder.refuse("catalogue m.rgm m.rgm -o c.json", "are the same model");
}
