//! The shipped model, read as a clinician would: on its real patients, with their real blanks.

use riskglass_core::math::mean;
use riskglass_core::{Calculator, Input};

use crate::support::project_file;
use crate::support2::rows;

fn shipped() -> (Calculator, Vec<Vec<f64>>) {
    let read = |path| std::fs::read(project_file(path)).unwrap();
    let calculator = Calculator::from_bytes(&read("assets/models/support2.rgm")).unwrap();
    let patients = rows(&calculator, &read("assets/data/support2.csv"));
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
    let card = shipped().0.model().card.clone();
    assert_eq!(card.patients, 4301);
    assert!(card.performance.unwrap().measures.auc.estimate >= 0.865);
}

#[test]
fn no_patients_risk_falls_as_they_get_worse() {
    let (calculator, patients) = shipped();
    let inputs = &calculator.model().inputs;
    let find = |name: &str| inputs.iter().position(|input| input.name == name).unwrap();
    let cancer = ["no", "yes", "metastatic"].map(|level| inputs[find("ca")].read(level).unwrap());
    for (name, worsening) in [
        ("pafi", evenly(600.0, 40.0, 28)),
        ("meanbp", evenly(70.0, 10.0, 30)),
        ("alb", evenly(5.0, 1.0, 20)),
        ("bili", evenly(0.2, 30.0, 40)),
        ("crea", evenly(0.4, 12.0, 40)),
        ("age", evenly(18.0, 100.0, 41)),
        ("scoma", evenly(0.0, 100.0, 25)),
        ("hrt", evenly(90.0, 220.0, 26)),
        ("ca", cancer.to_vec()),
    ] {
        let sweeps = sweeps(&calculator, &patients, find(name), &worsening);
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
fn a_small_step_in_an_input_makes_no_cliff() {
    let (calculator, patients) = shipped();
    let steepest = |(index, input): (usize, &Input)| {
        let usual = input.as_number()?.usual;
        let sweeps = sweeps(&calculator, &patients, index, &evenly(usual.low, usual.high, 100));
        let steps = sweeps
            .iter()
            .flat_map(|risks| risks.array_windows())
            .map(|[from, to]| (to - from).abs());
        Some((input.name.clone(), steps.fold(0.0, f64::max)))
    };
    let steepest: Vec<_> =
        calculator.model().inputs.iter().enumerate().filter_map(steepest).collect();
    println!("{steepest:.3?}");
    assert!(steepest.iter().all(|(_, step)| *step <= 0.05));
}

#[test]
fn the_needle_stays_by_the_range_that_the_blanks_leave() {
    let (calculator, patients) = shipped();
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
