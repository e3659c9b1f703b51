//! The shipped models. The trained ones are read as a clinician would: on their real patients, with
//! their real blanks.

use riskglass_core::math::mean;
use riskglass_core::{Calculator, Input, Model};

use crate::support::{Folder, number, project_file};
use crate::support2::rows;

const SUPPORT: [&str; 2] = ["support2", "data/support2"];
const INTENSIVE_CARE: [&str; 2] = ["icu", "cohorts/physionet_a"];

fn shipped([model, cohort]: [&str; 2]) -> (Calculator, Vec<Vec<f64>>) {
    let read = |path: String| std::fs::read(project_file(&path)).unwrap();
    let calculator = Calculator::from_bytes(&read(format!("assets/models/{model}.rgm"))).unwrap();
    let patients = rows(&calculator, &read(format!("assets/{cohort}.csv")));
    (calculator, patients)
}

/// For each patient, their risk at each of an input's `values`.
fn sweeps(
    calculator: &Calculator,
    patients: &[Vec<f64>],
    input: usize,
    values: &[f64],
) -> Vec<Vec<f64>> {
    let sweep = |patient: &Vec<f64>| {
        let mut rows = vec![patient.clone(); values.len()];
        for (row, &value) in rows.iter_mut().zip(values) {
            row[input] = value;
        }
        let scores = calculator.scores(rows.iter().map(Vec::as_slice));
        scores.into_iter().map(|score| calculator.model().calibration().risk(score)).collect()
    };
    patients.iter().map(sweep).collect()
}

fn evenly(from: f64, to: f64, steps: u32) -> Vec<f64> {
    (0..=steps).map(|step| from + (to - from) * f64::from(step) / f64::from(steps)).collect()
}

#[test]
fn it_ranks_held_out_patients_well() {
    let card = shipped(SUPPORT).0.model().card.clone();
    assert_eq!(card.patients, 4301);
    assert!(card.performance.unwrap().measures.auc.estimate >= 0.865);
}

/// Each input comes with values that get worse in turn.
fn assert_no_risk_falls(model: [&str; 2], worsenings: &[(&str, Vec<f64>)]) {
    let (calculator, patients) = shipped(model);
    for (name, worsening) in worsenings {
        let input = calculator.model().inputs.iter().position(|input| input.name == *name).unwrap();
        let sweeps = sweeps(&calculator, &patients, input, worsening);
        // Equal sums can differ in their last bit.
        assert!(sweeps.iter().all(|risks| risks.is_sorted_by(|a, b| *a <= b + 1e-14)), "{name}");
        // A flat shape would pass that too.
        assert!(
            mean(sweeps.iter().map(|risks| risks[risks.len() - 1] - risks[0])) > 0.02,
            "{name}"
        );
    }
}

#[test]
fn no_patients_risk_falls_as_they_get_worse() {
    let inputs = shipped(SUPPORT).0.model().inputs.clone();
    let cancer = inputs.iter().find(|input| input.name == "ca").unwrap();
    let cancer = ["no", "yes", "metastatic"].map(|level| cancer.read(level).unwrap());
    assert_no_risk_falls(
        SUPPORT,
        &[
            ("pafi", evenly(600.0, 40.0, 28)),
            ("meanbp", evenly(70.0, 10.0, 30)),
            ("alb", evenly(5.0, 1.0, 20)),
            ("bili", evenly(0.2, 30.0, 40)),
            ("crea", evenly(0.4, 12.0, 40)),
            ("age", evenly(18.0, 100.0, 41)),
            ("scoma", evenly(0.0, 100.0, 25)),
            ("hrt", evenly(90.0, 220.0, 26)),
            ("ca", cancer.to_vec()),
        ],
    );
}

#[test]
fn no_intensive_care_patients_risk_falls_as_they_get_worse() {
    assert_no_risk_falls(
        INTENSIVE_CARE,
        &[
            ("GCS_last", evenly(15.0, 3.0, 12)),
            ("Age", evenly(18.0, 100.0, 41)),
            ("BUN_last", evenly(5.0, 150.0, 29)),
            ("Lactate_last", evenly(0.5, 15.0, 29)),
            ("Bilirubin_last", evenly(0.2, 30.0, 40)),
            ("Albumin_last", evenly(5.0, 1.0, 20)),
            ("PaO2_last", evenly(300.0, 30.0, 27)),
            ("NISysABP_last", evenly(110.0, 50.0, 30)),
            ("HR_last", evenly(90.0, 180.0, 18)),
            ("Temp_last", evenly(36.1, 33.0, 31)),
            ("Na_last", evenly(135.0, 115.0, 20)),
            ("WBC_last", evenly(11.0, 60.0, 49)),
            ("pH_last", evenly(7.35, 6.9, 45)),
        ],
    );
}

/// For each number, the largest change in any patient's risk over a hundredth of its usual range.
fn steepest_steps(model: [&str; 2]) -> Vec<(String, f64)> {
    let (calculator, patients) = shipped(model);
    let steepest = |(index, input): (usize, &Input)| {
        let usual = input.as_number()?.usual;
        let sweeps = sweeps(&calculator, &patients, index, &evenly(usual.low, usual.high, 100));
        let steps = sweeps
            .iter()
            .flat_map(|risks| risks.array_windows())
            .map(|[from, to]| (to - from).abs());
        Some((input.name.clone(), steps.fold(0.0, f64::max)))
    };
    calculator.model().inputs.iter().enumerate().filter_map(steepest).collect()
}

#[test]
fn a_small_step_in_an_input_makes_no_cliff() {
    for (name, step) in [SUPPORT, INTENSIVE_CARE].into_iter().flat_map(steepest_steps) {
        // The Glasgow scale has no step smaller than a whole point, which is a twelfth of its range.
        let limit = if name == "GCS_last" { 0.1 } else { 0.05 };
        assert!(step <= limit, "{name}: {step}");
    }
}

#[test]
fn the_needle_stays_by_the_range_that_the_blanks_leave() {
    let (calculator, patients) = shipped(SUPPORT);
    let is_near = |row: &Vec<f64>| {
        let assessment = calculator.assess(row);
        f64::from(
            (assessment.range.low - 0.02..=assessment.range.high + 0.02).contains(&assessment.risk),
        )
    };
    let share = mean(patients.iter().map(is_near));
    println!("the needle is within 2 points of the range for {share:.4}");
    assert!(share >= 0.99);
}

#[test]
fn the_intensive_care_model_holds_on_set_b_and_beats_saps() {
    let folder = Folder::with(&["assets/models/icu.rgm", "assets/cohorts/physionet_b.csv"]);
    let got = folder.json("validate icu.rgm physionet_b.csv --against SAPS-I --missing SAPS-I=-1 --outcome In-hospital_death");
    let figure = |pointer: &str| got.pointer(pointer).unwrap().as_f64().unwrap();
    assert!(figure("/auc/estimate") >= 0.85);
    assert!((0.9..=1.15).contains(&figure("/calibration_slope/estimate")));
    assert!(figure("/against/0/auc_difference/low") > 0.1);
    let model = shipped(INTENSIVE_CARE).0.model().clone();
    assert_eq!(model.card.validations[0].measures.auc.estimate, figure("/auc/estimate"));
}

#[test]
fn each_published_model_matches_another_implementation() {
    let folder = Folder::with(&[
        "assets/models",
        "tests/fixtures/published",
        "tests/fixtures/hazards/kfre.csv",
    ]);
    let of_points: fn(f64) -> f64 =
        |points| [0.015, 0.015, 0.092, 0.22, 0.22, 0.22][points as usize];
    for (name, flags, column, expected) in [
        ("curb-65", "", "expected", of_points),
        ("framingham", "", "expected", |risk| risk),
        ("kfre", "--at 2", "kfre2", |risk| risk),
        ("kfre", "", "kfre5", |risk| risk),
    ] {
        let records =
            folder.succeed(&format!("predict {name}.rgm {name}.csv --risk-only {flags}")).records();
        assert_eq!(records.len(), 1000);
        for record in &records {
            assert!(
                (number(record, "risk") - expected(number(record, column))).abs() < 1e-6,
                "{record:?}"
            );
        }
    }
}

#[test]
fn every_shipped_file_is_what_its_command_makes() {
    let folder = Folder::with(&["assets/models", "assets/cohorts", "assets/data/support2.csv"]);
    let catalogue = folder.text("catalogue.json");
    let commands = folder.text("commands.txt");
    // The folder is flat, and the catalogue is of the shipped bytes.
    let flat = ["assets/models/", "assets/cohorts/", "assets/data/", "target/"]
        .into_iter()
        .fold(commands, |text, path| text.replace(path, ""));
    let commands: Vec<&str> =
        flat.lines().filter_map(|line| line.strip_prefix("riskglass ")).collect();
    let (last, commands) = commands.split_last().unwrap();
    folder.succeed(last);
    assert_eq!(folder.text("catalogue.json"), catalogue);

    let names: Vec<&str> = last.split(' ').filter(|word| word.ends_with(".rgm")).collect();
    let read = |name: &&str| Model::from_bytes(&folder.bytes(name)).unwrap();
    let shipped: Vec<Model> = names.iter().map(read).collect();
    for name in &names {
        assert!(folder.bytes(name).len() <= 500_000);
        std::fs::remove_file(folder.path().join(name)).unwrap();
    }
    for command in commands {
        // Only a last argument is quoted.
        let mut parts = command.split('"');
        let run = folder.run_with(parts.next().unwrap(), &parts.take(1).collect::<Vec<_>>());
        assert_eq!(run.code, Some(0), "{command}: {}", run.stderr);
    }
    for (shipped, remade) in shipped.into_iter().zip(names.iter().map(read)) {
        assert!(shipped.members == remade.members, "run `cargo xtask model`");
        assert_eq!(shipped.inputs, remade.inputs);
        assert_eq!(
            (shipped.card.about, shipped.card.recipe),
            (remade.card.about, remade.card.recipe)
        );
    }
}

#[test]
fn the_background_of_a_trained_model_has_its_cohorts_mean_risk() {
    for (calculator, patients) in [SUPPORT, INTENSIVE_CARE].map(shipped) {
        let model = calculator.model();
        let mean_risk = |rows: &[Vec<f64>]| mean(rows.iter().map(|row| calculator.risk(row)));
        assert!((mean_risk(&model.background) - mean_risk(&patients)).abs() < 0.01);
        assert_eq!((model.inputs.len(), model.members.len()), (15, 100));
    }
}
