use riskglass_core::Calculator;
use riskglass_core::math::mean;
use riskglass_core::math::random::{Rng, RngExt, seeded};
use riskglass_stats::survival::{Ending, FollowUp, KaplanMeier, censoring_weights};
use riskglass_stats::{Prediction, measures};
use riskglass_study::{Cohort, ExternalCohort, StatedOutcome, StudyError};
use riskglass_table::{RowReader, Table};

use crate::support::{recipe, run, table};

const TIMED: &str = "outcome.time = 'time'\noutcome.horizon = 10\noutcome.time_unit = 'years'";
/// Of the event by year 10, without and with the exposure.
const RISKS: [f64; 2] = [0.2, 0.45];

/// With the year of entry: the study ends in year 13, so few are followed for ten.
fn patient(is_exposed: bool, rng: &mut Rng) -> (FollowUp, f64) {
    let onset = 10.0 * libm::log(rng.random()) / libm::log(1.0 - RISKS[usize::from(is_exposed)]);
    let entry = 13.0 * rng.random::<f64>();
    (
        FollowUp {
            time: onset.min(13.0 - entry),
            ending: Ending::of(onset <= 13.0 - entry, false),
        },
        entry,
    )
}

fn registry(seed: u64) -> Table {
    table("exposed,entry,time", 6000, seed, |row, rng| {
        let (FollowUp { time, ending }, entry) = patient(row % 2 == 1, rng);
        let event = ending == Ending::Event;
        (format!("{},{entry},{time}", row % 2), if event { 50.0 } else { -50.0 })
    })
}

#[test]
fn a_model_gives_the_risk_by_its_horizon_here_and_on_another_cohort() {
    let (model, _) = run(
        &registry(0),
        &format!("{TIMED}\ncolumns.exclude = ['entry']\ncolumns.allow = ['time']"),
    );
    assert_eq!((model.inputs.len(), model.card.heading().as_str()), (1, "y within 10 years"));
    let calculator = Calculator::new(model).unwrap();
    assert!(
        [0, 1]
            .iter()
            .all(|&exposed| (calculator.risk(&[exposed as f64]) - RISKS[exposed]).abs() < 0.03)
    );

    let (model, other) = (calculator.model(), registry(1));
    let reader = RowReader::new(&other, &model.inputs, &[]).unwrap();
    let stated = StatedOutcome { column: "y".into(), ..StatedOutcome::default() };
    let elsewhere = ExternalCohort::new(&calculator, &reader, &stated)
        .unwrap()
        .validate(&Default::default(), &[])
        .unwrap()
        .performance;
    for performance in [model.card.performance.as_ref().unwrap(), &elsewhere] {
        assert!((performance.measures.observed_risk.estimate - mean(RISKS)).abs() < 0.025);
        assert!(performance.method.contains("weighted for censoring"));
    }
}

#[test]
fn an_input_that_predicts_censoring_stops_a_weighted_model_and_a_late_horizon_stops_any() {
    let error = |more: &str| Cohort::new(&registry(0), &recipe(more).unwrap()).err().unwrap();
    assert!(
        matches!(error(&format!("model = 'lasso'\n{TIMED}")), StudyError::Leaks { findings, .. } if findings.len() == 1 && findings[0].contains("“entry”: it predicts censoring"))
    );
    assert!(error(&TIMED.replace("10", "14")).to_string().contains("beyond the longest follow-up"));
    assert!(error("outcome.time = 'time'").to_string().contains("needs a horizon"));
}

#[test]
fn the_weights_reproduce_kaplan_meier_despite_ties_and_give_honest_intervals() {
    // Both classes are half exposed at the outset, so the true AUC follows from the two risks.
    let [with, without] =
        [RISKS[1] / (RISKS[0] + RISKS[1]), (1.0 - RISKS[1]) / (2.0 - RISKS[0] - RISKS[1])];
    let truths = [mean(RISKS), 0.5 + (with - without) / 2.0];
    let covered = |seed| {
        let rng = &mut seeded(seed, 0);
        let patients: Vec<FollowUp> = (0..1500).map(|row| patient(row % 2 == 1, rng).0).collect();
        let measure = |patients: &[FollowUp]| {
            let predict = |(row, weight): (usize, f64)| Prediction {
                risk: RISKS[row % 2],
                threshold: 0.3,
                event: patients[row].by(10.0) == Some(true),
                weight,
            };
            measures(
                &censoring_weights(patients, 10.0)
                    .into_iter()
                    .enumerate()
                    .filter(|(_, weight)| *weight > 0.0)
                    .map(predict)
                    .collect::<Vec<_>>(),
            )
        };
        let tied: Vec<FollowUp> =
            patients.iter().map(|it| FollowUp { time: it.time.ceil(), ..*it }).collect();
        assert!(
            (measure(&tied).observed_risk.estimate
                + KaplanMeier::new(&tied).survival(10.0).unwrap().estimate
                - 1.0)
                .abs()
                < 1e-12
        );
        let measured = measure(&patients);
        [(measured.observed_risk, truths[0]), (measured.auc, truths[1])]
            .map(|(it, truth)| f64::from((it.low..it.high).contains(&truth)))
    };
    let trials: Vec<[f64; 2]> = (0..300).map(covered).collect();
    let coverage = [0, 1].map(|measure| mean(trials.iter().map(|trial| trial[measure])));
    println!("coverage {coverage:?}");
    assert!(coverage.iter().all(|&share| share >= 0.93), "{coverage:?}");
}
