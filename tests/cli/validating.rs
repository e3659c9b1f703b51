//! External validation, against pROC, metafor, riskRegression, statsmodels and dcurves.

use riskglass_core::Model;
use serde_json::Value;

use crate::support::{Folder, assert_close, assert_within, records};

const VALIDATE: &str = "validate m.rgm cohort.csv --outcome died";

fn cohort() -> (Folder, Value) {
    let folder = Folder::with(&["tests/fixtures/validation"]);
    folder.write("f.txt", "log-odds = -1.2 + 1.1 * x\ntypical x = 0 (-2 to 2)");
    folder.succeed("import f.txt -o m.rgm");
    folder.write("m.rgm", Model { threshold: 0.25, ..model(&folder, "m.rgm") }.to_bytes().unwrap());
    let expected = serde_json::from_str(&folder.text("expected.json")).unwrap();
    (folder, expected)
}

fn model(folder: &Folder, name: &str) -> Model {
    Model::from_bytes(&folder.bytes(name)).unwrap()
}

/// The cohort with one more column.
fn add_column(folder: &Folder, name: &str, cell: impl Fn(usize) -> String) {
    let text = folder.text("cohort.csv");
    let line = |(index, line): (usize, &str)| {
        format!("{line},{}\n", index.checked_sub(1).map_or(name.into(), &cell))
    };
    folder.write("cohort.csv", text.lines().enumerate().map(line).collect::<String>());
}

#[test]
fn the_curve_the_rivals_and_the_summary_over_centres_match() {
    let (folder, expected) = cohort();
    let got = folder.json(&format!("{VALIDATE} --against older --against score --by hospital"));
    for key in ["ici", "e90", "net_benefit", "against", "pooled"] {
        assert_within(1e-6, &got[key], &expected[key], key);
    }
    for (index, risk) in [0.1, 0.3, 0.6].into_iter().enumerate() {
        let mut points = got["calibration_curve"].as_array().unwrap().iter();
        let point = points
            .find(|point| (point["predicted"].as_f64().unwrap() - risk).abs() < 1e-9)
            .unwrap();
        assert_within(1e-6, &point["observed"], &expected["curve"][index], "curve");
    }
    assert_eq!(
        (&got["by"][5]["name"], &got["against"][1]["brier_difference"]),
        (&"F".into(), &Value::Null)
    );
}

/// riskRegression's standard errors differ from ours in terms of the order of 1/n.
#[test]
fn measures_in_time_match_with_censoring_and_a_competing_event() {
    let (folder, expected) = cohort();
    let got = folder.json("validate m.rgm cohort.csv --outcome status --positive dialysis --competing died --time months --horizon 24 --against older");
    assert_within(1e-4, &got, &expected["in_time"], "in time");
    for key in ["auc", "brier"] {
        assert_close(&got[key]["estimate"], &expected["in_time"][key]["estimate"], 1e-6);
    }
}

#[test]
fn a_rival_model_and_a_column_of_its_risks_or_percentages_give_the_same() {
    let (folder, _) = cohort();
    folder
        .write("g.txt", "risk = older\npossible older = 0 to 1\ntypical older = 0.3 (0.05 to 0.7)");
    folder.succeed("import g.txt -o rival.rgm");
    let rows = records(&folder.text("cohort.csv"));
    add_column(&folder, "percent", |row| {
        format!("{:.1}%", 100.0 * rows[row]["older"].parse::<f64>().unwrap())
    });
    let got =
        folder.json(&format!("{VALIDATE} --against older --against rival.rgm --against percent"));
    for (rival, key) in [(1, "auc_difference"), (1, "brier_difference"), (2, "brier_difference")] {
        assert_within(1e-9, &got["against"][rival][key], &got["against"][0][key], key);
    }
    folder.refuse(&format!("{VALIDATE} --against hospital"), "column “hospital”");
    folder.refuse(&format!("{VALIDATE} --against gone.rgm"), "cannot read gone.rgm");
    folder.refuse(&format!("{VALIDATE} --thresholds 5,30"), "range of thresholds");
}

#[test]
fn small_groups_are_said_to_be_so_and_the_smallest_are_never_named() {
    let (folder, _) = cohort();
    let ward = |row| match row {
        0..3 => "SecretWard",
        3..15 => "small",
        15..20 => "",
        _ => ["east", "west"][row % 2],
    };
    add_column(&folder, "ward", |row| ward(row).into());
    let run = folder.succeed(&format!("{VALIDATE} --by ward --save out"));
    assert!(
        run.stdout.contains("too few") && run.stdout.contains("1 group of under 5 patients"),
        "{}",
        run.stdout
    );
    assert!(run.stderr.contains("blank for 5 patients"));
    let json = folder.json(&format!("{VALIDATE} --by ward")).to_string();
    for text in [run.stdout, json, folder.text("out/report.html"), folder.text("out/by-group.csv")]
    {
        assert!(text.contains("small") && !text.contains("SecretWard"));
    }
    let by_thirds = folder.json(&format!("{VALIDATE} --by x"));
    assert_eq!(
        (by_thirds["by"].as_array().unwrap().len(), &by_thirds["pooled"]),
        (3, &Value::Null)
    );
}

#[test]
fn figures_are_saved_at_a_journals_widths_with_their_notes() {
    let (folder, _) = cohort();
    for (flag, millimetres, dots) in [("", "85.0mm", 1004), ("--figure-columns 2", "175.0mm", 2067)]
    {
        folder.succeed(&format!("{VALIDATE} --against older --save out {flag}"));
        let (svg, png) = (folder.text("out/calibration.svg"), folder.bytes("out/calibration.png"));
        assert!(svg.contains(&format!("width=\"{millimetres}\"")) && svg.contains("E90"));
        assert_eq!(png[16..20], u32::to_be_bytes(dots));
        assert!(png.windows(8).any(|bytes| bytes == [*b"pHYs", 11_811_u32.to_be_bytes()].concat()));
    }
}

#[test]
fn a_recorded_validation_changes_no_risk_and_outlasts_a_recalibration_of_the_intercept() {
    let (folder, _) = cohort();
    folder.succeed(&format!("{VALIDATE} --record tested.rgm --source Elsewhere"));
    let (before, mut tested) = (model(&folder, "m.rgm"), model(&folder, "tested.rgm"));
    assert!(
        tested.card.validations[0].describe().starts_with("Tested on Elsewhere, 1,200 patients")
    );
    tested.card.validations.clear();
    assert_eq!(tested, before);

    folder.succeed("recalibrate tested.rgm cohort.csv --outcome died --intercept-only -o new.rgm");
    let [old, new] = ["m", "new"]
        .map(|name| folder.json(&format!("validate {name}.rgm cohort.csv --outcome died")));
    assert_within(1e-9, &new["calibration_slope"], &old["calibration_slope"], "slope");
    assert!(old["observed_expected"]["low"].as_f64().unwrap() > 1.0);
    assert_close(&new["observed_expected"]["estimate"], &1.0.into(), 0.005);
    folder.succeed("report new.rgm -o report.html");
    let report = folder.text("report.html");
    for words in ["Evaluation on Elsewhere", "It has been recalibrated since"] {
        assert!(report.contains(words), "{words}");
    }
}

#[test]
fn a_training_leaves_out_each_centre_in_turn() {
    let (folder, _) = cohort();
    let train =
        "train cohort.csv --outcome died --exclude risk,older,score,months,status --model logistic";
    let run = folder.succeed(&format!("{train} --centre hospital -o all.rgm"));
    assert!(
        run.stdout.contains("leaving out each of 6 centres") && run.stdout.contains("A new centre")
    );
    let all = model(&folder, "all.rgm");
    assert_eq!(all.inputs.len(), 1);

    folder.succeed(&format!(
        "{} --where hospital!=A -o others.rgm",
        train.replace("status", "status,hospital")
    ));
    let outside = folder.json("validate others.rgm cohort.csv --outcome died --by hospital");
    let left_out = all.card.performance.unwrap().centres.unwrap().measured[0].measures;
    assert_close(&left_out.auc.estimate.into(), &outside["by"][0]["auc"]["estimate"], 1e-9);
    assert_close(
        &left_out.mean_risk.estimate.into(),
        &outside["by"][0]["mean_risk"]["estimate"],
        0.01,
    );

    folder.refuse(
        "validate all.rgm cohort.csv --outcome died --source Own --record x.rgm",
        "no external validation",
    );
    add_column(&folder, "site", |row| if row < 8 { "annex" } else { "main" }.into());
    folder.refuse(&format!("{train} --centre site -o x.rgm"), "without the centre “main”");
    folder.refuse(&format!("{train} --centre score -o x.rgm"), "the centre is blank");
}
