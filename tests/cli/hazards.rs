//! Regressions and outcomes in time, against lifelines, statsmodels, cmprsk and PyPI's kfre.

use riskglass_core::math::mean;
use riskglass_core::{Model, Predictor};
use riskglass_table::{RowReader, Table};
use serde_json::Value;

use crate::support::{Folder, assert_close, assert_matches, number};

const IN_TIME: &str =
    "--outcome status --positive dialysis --competing died --time months --horizon 36";
const BINARY: &str =
    "--outcome status --positive dialysis --negative died --negative censored --exclude months";
const STRAIGHT: &str = "knots = 0, penalty = 0";
const CURVED: &str =
    "penalty = 0, terms = ['spline(age, 45, 60, 70, 82)', 'ln(crea)', 'age * diabetes']";

fn cohort() -> (Folder, Value) {
    let folder = Folder::with(&["tests/fixtures/hazards"]);
    let expected = serde_json::from_str(&folder.text("expected.json")).unwrap();
    (folder, expected)
}

fn command(folder: &Folder, learner: &str, settings: &str) -> String {
    folder.write("r.toml", format!("model = 'M'\n[[compare.models]]\nname = 'M'\nlearner = '{learner}'\nsettings = {{ {settings} }}"));
    let outcome = if learner == "cox" { IN_TIME } else { BINARY };
    format!("train cohort.csv {outcome} --recipe r.toml -o m.rgm")
}

fn trained(folder: &Folder, learner: &str, settings: &str) -> Model {
    folder.succeed(&command(folder, learner, settings));
    Model::from_bytes(&folder.bytes("m.rgm")).unwrap()
}

fn risks(folder: &Folder, line: &str) -> Vec<f64> {
    folder
        .succeed(&format!("predict {line} --risk-only"))
        .records()
        .iter()
        .map(|row| number(row, "risk"))
        .collect()
}

fn largest_gap(first: &[f64], second: &[f64]) -> f64 {
    assert_eq!(first.len(), second.len());
    first.iter().zip(second).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

#[test]
fn unpenalised_slopes_and_their_errors_match() {
    let (folder, expected) = cohort();
    for (learner, fits) in [("spline-logistic", &["logistic"][..]), ("cox", &["dialysis", "died"])]
    {
        let model = trained(&folder, learner, STRAIGHT);
        assert_eq!(model.card.ratios.len(), 5 * fits.len());
        for ratio in &model.card.ratios {
            let (input, want) = (
                &model.inputs[ratio.input],
                &expected["straight"][fits[usize::from(ratio.is_competing)]],
            );
            let (name, step) = match input.as_number() {
                Some(_) => (input.name.clone(), ratio.to - ratio.from),
                None => (input.show(ratio.to), 1.0),
            };
            assert_close(&(ratio.log / step).into(), &want["slopes"][&name], 1e-6);
            assert_close(&(ratio.error.unwrap() / step).into(), &want["errors"][&name], 1e-6);
        }
    }
}

#[test]
fn splines_logarithms_and_interactions_match() {
    let (folder, expected) = cohort();
    let table = Table::read(&folder.bytes("cohort.csv")).unwrap();
    let compare = |model: &Model, predictor: &Predictor, fit: &str| {
        let Predictor::Linear(linear) = predictor else { panic!("{fit} is no regression") };
        let rows = RowReader::new(&table, &model.inputs, &[]).unwrap().read_all().unwrap();
        let want: Vec<f64> =
            serde_json::from_value(expected["curved"][fit]["scores"].clone()).unwrap();
        // A Cox regression has no intercept of its own.
        let shift = if fit == "logistic" { 0.0 } else { want[0] - linear.log_odds(&rows[0]) };
        let got: Vec<f64> =
            rows[..want.len()].iter().map(|row| linear.log_odds(row) + shift).collect();
        assert!(largest_gap(&got, &want) < 1e-6, "{fit}");
    };
    let logistic = trained(&folder, "spline-logistic", CURVED);
    compare(&logistic, &logistic.members[0], "logistic");
    let cox = trained(&folder, "cox", CURVED);
    let hazards = cox.hazards().unwrap();
    compare(&cox, &hazards.event.predictor, "dialysis");
    compare(&cox, &hazards.competing.as_ref().unwrap().predictor, "died");
}

#[test]
fn aalen_johansen_curves_and_grays_test_match() {
    let (folder, expected) = cohort();
    let got = folder.json("survival cohort.csv --time months --event status --positive dialysis --competing died --by centre");
    assert_matches(&got["gray"], &expected["gray"], "gray");
    for (index, group) in got["groups"].as_array().unwrap().iter().enumerate() {
        for (column, time) in [12.0, 36.0].into_iter().enumerate() {
            let passed = group["times"]
                .as_array()
                .unwrap()
                .partition_point(|at| at.as_f64().unwrap() <= time);
            assert_close(
                &group["incidence"][passed - 1],
                &expected["incidence"][index][column],
                1e-9,
            );
        }
    }
}

#[test]
fn an_equation_gives_its_models_risks_when_it_is_imported() {
    let (folder, _) = cohort();
    folder.write("p.csv", folder.text("cohort.csv") + ",2.5,,,1,died\n");
    for (learner, settings) in [
        ("spline-logistic", CURVED),
        ("spline-logistic", ""),
        ("cox", CURVED),
        ("cox", ""),
        ("lasso", ""),
    ] {
        trained(&folder, learner, settings);
        folder.succeed("equation m.rgm -o equation.txt --save figures");
        folder.succeed("import equation.txt -o again.rgm");
        let [own, again] =
            ["m.rgm", "again.rgm"].map(|model| risks(&folder, &format!("{model} p.csv")));
        assert!(largest_gap(&own, &again) < 1e-4, "{learner} with {settings}");
    }
    assert!(folder.text("figures/nomogram.svg").contains("Points"));
    folder.succeed(&format!("train cohort.csv {IN_TIME} -o m.rgm"));
    folder.refuse("equation m.rgm", "only a logistic or Cox regression has an equation");
}

#[test]
fn the_risk_rises_with_time_and_is_explained_at_each() {
    let (folder, _) = cohort();
    folder.succeed(&format!("train cohort.csv {IN_TIME} -o m.rgm"));
    let by_time =
        [6, 12, 36, 50].map(|time| risks(&folder, &format!("m.rgm cohort.csv --at {time}")));
    assert!(
        by_time
            .array_windows()
            .all(|[earlier, later]| earlier.iter().zip(later).all(|(a, b)| a < b))
    );
    assert_eq!(by_time[2], risks(&folder, "m.rgm cohort.csv"));
    for (risk, line) in
        by_time[1].iter().zip(folder.succeed("explain m.rgm cohort.csv --at 12").json())
    {
        let parts = line["values"].as_object().unwrap().values().chain([&line["base"]]);
        assert!((parts.map(|part| part.as_f64().unwrap()).sum::<f64>() - risk).abs() < 1e-6);
    }
    let validated = folder.json("validate m.rgm cohort.csv --outcome status --at 12");
    assert_close(
        &validated["observed_risk"]["estimate"],
        &mean(by_time[1].iter().copied()).into(),
        0.02,
    );
    folder.refuse("predict m.rgm cohort.csv --at 500", "past the follow-up");
    folder.refuse("predict m.rgm cohort.csv --at=-1", "above zero");
}

#[test]
fn the_kidney_failure_risk_equation_matches_at_both_horizons() {
    let (folder, _) = cohort();
    folder.succeed("import kfre.txt -o m.rgm");
    for years in [2, 5] {
        for row in folder.succeed(&format!("predict m.rgm kfre.csv --at {years}")).records() {
            assert!(
                (number(&row, "risk") - number(&row, &format!("kfre{years}"))).abs() < 1e-6,
                "{row:?}"
            );
        }
    }
    let explained = &folder.succeed("explain m.rgm kfre.csv").json()[0];
    assert_eq!(
        (explained["values"].as_object().unwrap().len(), &explained["exact"]),
        (5, &true.into())
    );
    folder.refuse("predict m.rgm kfre.csv --at 3", "2");
}

#[test]
fn a_score_gives_its_points_and_its_worked_example_is_checked() {
    let (folder, _) = cohort();
    folder.succeed("import points.txt -o m.rgm");
    folder.write("p.csv", "age,pulse,sbp,confused\n70,80,120,no\n75,80,120,yes\n");
    let rows = folder.succeed("predict m.rgm p.csv").records();
    assert_eq!([0, 1].map(|row| number(&rows[row], "points")), [1.0, 5.0]);
    assert!(largest_gap(&risks(&folder, "m.rgm p.csv"), &[0.02, 0.35]) < 1e-12);
    folder.write("wrong.txt", folder.text("points.txt").replace("gives 35%", "gives 20%"));
    folder.refuse("import wrong.txt -o wrong.rgm", "line 7");
}

#[test]
fn a_formula_that_is_no_risk_for_some_patient_is_refused() {
    let folder = Folder::with(&[]);
    for (formula, message) in [
        ("risk = age / 50", "0 to 1"),
        ("risk = 0.01 * sqrt(age - lowest)\ntypical lowest = 40 (20 to 70)", "undefined"),
    ] {
        folder.write("f.txt", format!("{formula}\ntypical age = 60 (30 to 90)"));
        folder.refuse("import f.txt -o m.rgm", message);
    }
}

#[test]
fn an_imported_model_is_measured_with_censoring_and_competing_events() {
    let (folder, expected) = cohort();
    folder.write("f.txt", "risk = 1 - 0.85 ^ (crea ^ 1.3)");
    folder.succeed(&format!("import f.txt --data cohort.csv {IN_TIME} -o m.rgm"));
    let lines: Vec<String> = folder
        .text("cohort.csv")
        .lines()
        .filter(|line| !line.contains("north") && !line.contains("west"))
        .map(String::from)
        .collect();
    folder.write("east.csv", lines.join("\n"));
    let validated = folder.json("validate m.rgm east.csv --outcome status");
    assert_close(&validated["observed_risk"]["estimate"], &expected["incidence"][0][1], 1e-9);
}

#[test]
fn follow_up_that_cannot_be_fitted_is_refused_with_its_cause() {
    let (folder, _) = cohort();
    let (line, text) = (command(&folder, "cox", STRAIGHT), folder.text("cohort.csv"));
    folder.refuse(&line.replace("36", "200"), "beyond the longest follow-up");
    folder.refuse(&format!("train cohort.csv {BINARY} --model cox -o m.rgm"), "follow-up");
    folder.write("cohort.csv", format!("{text}60,2,0,east,-3,died\n"));
    folder.refuse(&line, "row 602, column “months”");
    folder.write("cohort.csv", text.replace("died", "censored"));
    folder.refuse(&line, "no patient had the competing event, which is that “status” is died");

    let protected: String =
        (0..20).map(|row| format!("{},2,0,south,{},censored\n", 50 + row, 40 + row)).collect();
    folder.write("cohort.csv", text + &protected);
    for learner in ["cox", "spline-logistic"] {
        folder.refuse(&command(&folder, learner, STRAIGHT), "separat");
    }
}
