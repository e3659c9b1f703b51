//! However often each patient's rows are repeated, they are the same patients.

use riskglass_core::math::random::{RngExt, normal, seeded};
use riskglass_core::math::{mean, sigmoid};
use riskglass_core::{Calculator, Model};
use riskglass_table::Table;

use crate::support::{risk_of, run};

const PATIENTS: usize = 300;
/// One patient has each of these, and on every one of their rows.
const PLANTED_TEXT: [&str; 3] = ["PlantedName", "PlantedWard", "MRN9"];
const PLANTED_NUMBERS: [f64; 2] = [107.25, 19.875];

fn true_log_odds(age: f64, crea: f64) -> f64 {
    (age - 60.0) / 12.0 + 1.5 * (crea - 1.2) - 0.8
}

/// Each patient has 1 to `most` rows. `drift` is the SD of creatinine between them.
fn visits(seed: u64, most: usize, drift: f64) -> Table {
    let (of_patients, of_visits) = (&mut seeded(seed, 0), &mut seeded(seed, 1));
    let mut text = String::from("mrn,name,age,crea,ward,y\n");
    for patient in 0..PATIENTS {
        let [age, crea] = [
            (60.0 + 12.0 * normal(of_patients)).round(),
            (12.0 + 4.0 * normal(of_patients)).round() / 10.0,
        ];
        let event = u8::from(of_patients.random_bool(sigmoid(true_log_odds(age, crea))));
        let ([age, crea], ward, drift) = match patient {
            0 => (PLANTED_NUMBERS, "PlantedWard", 0.0),
            _ => ([age, crea], ["east", "west"][patient % 2], drift),
        };
        let rows = if patient == 0 { most } else { 1 + of_visits.random_range(0..most) };
        for _ in 0..rows {
            let crea = crea + (10.0 * drift * normal(of_visits)).round() / 10.0;
            text += &format!("MRN9{patient},PlantedName{patient},{age},{crea},{ward},{event}\n");
        }
    }
    Table::read(text.as_bytes()).unwrap()
}

/// The mean distance from the true risk, over a grid of patients.
fn error(model: &Model) -> f64 {
    let calculator = Calculator::new(model.clone()).unwrap();
    let grid = [45.0, 55.0, 65.0, 75.0]
        .into_iter()
        .flat_map(|age| [0.8, 1.2, 1.6].map(|crea| (age, crea)));
    mean(grid.map(|(age, crea)| {
        (risk_of(&calculator, &[("age", age), ("crea", crea)]) - sigmoid(true_log_odds(age, crea)))
            .abs()
    }))
}

/// The model holds all that a report or an export is made from.
fn assert_holds_no_patient(model: &Model) {
    let contents = format!("{model:?}");
    assert!(contents.contains("east"));
    assert!(PLANTED_TEXT.iter().all(|text| !contents.contains(text)));
    let numbers =
        contents.split([' ', ',', '[', ']', '(', ')']).filter_map(|word| word.parse::<f64>().ok());
    assert!(numbers.into_iter().all(|number| !PLANTED_NUMBERS.contains(&number)));
}

#[test]
fn repeated_rows_change_no_count_cost_no_accuracy_and_publish_no_one() {
    let train = |seed, most, drift| run(&visits(seed, most, drift), "columns.patient = 'mrn'").0;
    let mut losses = Vec::new();
    for seed in 0..6 {
        let [once, copied, drifting] =
            [train(seed, 1, 0.0), train(seed, 12, 0.0), train(seed, 12, 0.1)];
        let measures = |model: &Model| model.card.performance.as_ref().unwrap().measures;
        assert_eq!(measures(&copied), measures(&once), "seed {seed}");
        assert_eq!((&copied.members, &copied.inputs), (&once.members, &once.inputs));
        assert_eq!(measures(&drifting).observed_risk, measures(&once).observed_risk);
        for model in [&copied, &drifting] {
            assert_eq!((model.card.patients, &model.card.outcome), (PATIENTS, &once.card.outcome));
            assert_holds_no_patient(model);
        }
        losses.push(error(&drifting) - error(&once));
    }
    assert!(mean(losses.iter().copied()) < 0.005, "{losses:?}");
}

#[test]
fn patients_who_match_by_chance_are_not_taken_for_copies() {
    let cohort = crate::support::table("age,months,risk_band", 400, 0, |_, rng| {
        let age = rng.random_range(30..90);
        (format!("{age},{},{}", 12 * age, age / 2), f64::from(age - 60) / 20.0)
    });
    assert_eq!(run(&cohort, "").0.card.patients, 400);
}
