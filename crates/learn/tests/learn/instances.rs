//! Nearest neighbours and support vector machines.

use ndarray::{Array2, Axis, aview1};
use riskglass_core::math::{mean, sigmoid};
use riskglass_core::predictor::instances::{Metric, Weighting};
use riskglass_core::{Combine, Ensemble, Input, Predictor};
use riskglass_learn::learners::neighbours::Neighbours;
use riskglass_learn::learners::svm::{LinearSvm, MAX_KERNEL_ROWS, PolynomialSvm, RadialSvm};
use riskglass_learn::{Failure, Learn, Learnt};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::conformance::{Cohort, check};

pub fn fixture() -> Value {
    serde_json::from_str(include_str!("../../../../tests/fixtures/instances.json")).unwrap()
}

pub fn read<T: DeserializeOwned>(value: &Value) -> T {
    T::deserialize(value).unwrap()
}

fn cohort<const N: usize>(rows: Vec<[f64; N]>, events: Vec<bool>) -> Cohort {
    let inputs = (0..N).map(|input| Input::number(&input.to_string())).collect();
    Cohort { inputs, rows: Array2::from(rows), events }
}

fn fit(learner: &dyn Learn, cohort: &Cohort, weights: Option<&[f64]>) -> Learnt {
    learner.fit(&cohort.data(weights).unwrap(), 0).unwrap()
}

/// The predictor for the fixture's training rows, and its log-odds for the test rows.
fn fit_fixture(
    learner: &dyn Learn,
    fixture: &Value,
    is_weighted: bool,
    seed: u64,
) -> (Predictor, Vec<f64>) {
    let training = cohort::<4>(read(&fixture["training"]), read(&fixture["events"]));
    let weights: Option<Vec<f64>> = is_weighted.then(|| read(&fixture["weights"]));
    let Learnt { predictor, doubt, .. } =
        learner.fit(&training.data(weights.as_deref()).unwrap(), seed).unwrap();
    assert_eq!(doubt, None);
    let tests: Vec<Vec<f64>> = read(&fixture["tests"]);
    let scores = tests.iter().map(|row| predictor.log_odds(row)).collect();
    (predictor, scores)
}

#[test]
fn neighbours_conform() {
    check(&Neighbours::default());
    check(&Neighbours { k: 15, weighting: Weighting::Distance, metric: Metric::Manhattan });
}

#[test]
fn every_machine_conforms() {
    check(&LinearSvm::default());
    check(&PolynomialSvm::default());
    check(&RadialSvm::default());
}

#[test]
fn neighbours_give_scikit_learns_risks() {
    let fixture = fixture();
    for case in fixture["neighbours"].as_array().unwrap() {
        let (_, scores) = fit_fixture(&read::<Neighbours>(&case["settings"]), &fixture, false, 0);
        for (score, risk) in scores.into_iter().zip(read::<Vec<f64>>(&case["risks"])) {
            assert!((sigmoid(score) - risk).abs() < 1e-6, "{}", case["settings"]);
        }
    }
}

#[test]
fn neighbours_that_tie_all_vote_with_their_weights() {
    let training = cohort(vec![[1.0], [3.0], [3.0], [9.0]], vec![true, false, false, true]);
    let risk = |settings: Neighbours, at: f64| {
        sigmoid(fit(&settings, &training, Some(&[3.0, 1.0, 1.0, 5.0])).predictor.log_odds(&[at]))
    };
    let nearest = |k| Neighbours { k, ..Neighbours::default() };
    assert!((risk(nearest(1), 2.0) - 0.6).abs() < 1e-9);
    assert!((risk(nearest(1000), 2.0) - 0.8).abs() < 1e-9);
    assert!(risk(Neighbours { weighting: Weighting::Distance, ..nearest(4) }, 3.0) < 1e-6);
}

#[test]
fn a_machines_log_odds_is_a_line_in_scikit_learns_decision_and_gives_like_risks() {
    let fixture = fixture();
    for case in fixture["machines"].as_array().unwrap() {
        let learner: Box<dyn Learn> = match case["kernel"].as_str().unwrap() {
            "linear" => Box::new(read::<LinearSvm>(&case["settings"])),
            "poly" => Box::new(read::<PolynomialSvm>(&case["settings"])),
            _ => Box::new(read::<RadialSvm>(&case["settings"])),
        };
        let fit = |seed| fit_fixture(&*learner, &fixture, read(&case["is_weighted"]), seed);
        let (predictor, scores) = fit(0);
        let [ours, theirs] = [&scores, &read(&case["decisions"])]
            .map(|values: &Vec<f64>| &aview1(values) - mean(values.iter().copied()));
        let slope = ours.dot(&theirs) / theirs.dot(&theirs);
        let worst = (ours / slope - theirs).fold(0.0, |worst, error| error.abs().max(worst));
        assert!(slope > 0.0 && worst < 0.01, "{worst} for {case}");

        // The line depends on the folds, so its risks are averaged over many.
        let fits: Vec<Vec<f64>> = (0..20).map(|seed| fit(seed).1).collect();
        let gap = |(row, risk): (usize, f64)| mean(fits.iter().map(|fit| sigmoid(fit[row]))) - risk;
        let gap = mean((0..).zip(read::<Vec<f64>>(&case["risks"])).map(gap).map(f64::abs));
        assert!(gap < 0.015, "{gap} for {case}");

        assert_eq!(predictor.holds_patients(), case["kernel"] != "linear");
        if let Predictor::Instances(instances) = predictor {
            assert!(instances.rows.len().abs_diff(read(&case["support_vectors"])) <= 1);
        }
    }
}

#[test]
fn a_machine_that_learns_noise_by_heart_gives_everyone_about_the_prevalence() {
    let mut training = Cohort::new(400, 1);
    training.events = (0..400).map(|row| row % 4 == 0).collect();
    let predictor = fit(&RadialSvm { c: 100.0, gamma: Some(0.5) }, &training, None).predictor;
    let risks = Cohort::new(200, 2).risks(&predictor);
    assert!(mean(risks.iter().map(|risk| (risk - 0.25).abs())) < 0.05);
}

#[test]
fn a_linear_machine_ranks_rare_events_that_no_margin_can_part() {
    let mut training = Cohort::new(3000, 1);
    for (row, event) in training.events.iter_mut().enumerate() {
        *event &= row % 5 == 0;
    }
    let (predictor, test) =
        (fit(&LinearSvm::default(), &training, None).predictor, Cohort::new(1000, 2));
    assert!(test.auc(&predictor) > 0.8, "{}", test.auc(&predictor));
    assert!(
        (mean(test.risks(&predictor)) - training.data(None).unwrap().prevalence()).abs() < 0.02
    );
}

#[test]
fn only_the_linear_machine_takes_more_than_the_row_limit() {
    let count = MAX_KERNEL_ROWS + 1;
    let cohort = Cohort::new(count, 1);
    let refusal = Failure::TooMany { what: "rows", count, limit: MAX_KERNEL_ROWS };
    assert_eq!(RadialSvm::default().fit(&cohort.data(None).unwrap(), 0), Err(refusal));
    assert_eq!(fit(&LinearSvm::default(), &cohort, None).doubt, None);
}

#[test]
fn a_machine_that_runs_out_of_iterations_says_so() {
    let mut cohort = Cohort::new(150, 1);
    (cohort.inputs, cohort.rows) =
        (cohort.inputs[..2].to_vec(), cohort.rows.select(Axis(1), &[0, 1]));
    let hard = PolynomialSvm { c: 1000.0, gamma: Some(10.0), ..PolynomialSvm::default() };
    assert!(fit(&hard, &cohort, None).doubt.unwrap().starts_with("did not converge"));
}

#[test]
fn extreme_settings_and_values_give_a_sound_predictor_or_a_failure() {
    let mut cohort = Cohort::new(40, 1);
    (cohort.rows[[0, 0]], cohort.rows[[1, 1]]) = (1e300, -1e100);
    for (c, gamma) in [(1e-4, Some(1e-6)), (1e3, Some(100.0))] {
        let polynomial = PolynomialSvm { c, gamma, degree: 6, offset: 100.0 };
        for learner in [&LinearSvm { c } as &dyn Learn, &RadialSvm { c, gamma }, &polynomial] {
            learner.check().unwrap();
            match learner.fit(&cohort.data(None).unwrap(), 0) {
                Ok(Learnt { predictor, .. }) => {
                    let members = [predictor];
                    riskglass_core::model::check_predictors(&cohort.inputs, &members).unwrap();
                    let scores = Ensemble::new(&members, Combine::Mean).scores(cohort.rows.view());
                    assert!(scores.iter().all(|score| score.is_finite()));
                }
                Err(failure) => assert_eq!(failure, Failure::Diverged),
            }
        }
    }
}
