use riskglass_core::Predictor;
use riskglass_core::math::sigmoid;
use riskglass_learn::Learn;
use riskglass_learn::learners::logistic::{Boosted, Lasso, Plain, Ridge};
use riskglass_learn::learners::splines;
use serde::Deserialize;

use crate::conformance::{self, Cohort};
use crate::smooth::{assert_scores, fit, fixture, normals, survives_huge_values_and_many_inputs};

const TOLERANCE: f64 = 1e-3;

#[derive(Deserialize)]
struct Case {
    c: f64,
    scores: Vec<f64>,
    terms: usize,
}

fn inputs_used(predictor: &Predictor) -> Vec<usize> {
    predictor.features().iter().map(|feature| feature.input).collect()
}

#[test]
fn logistic_models_conform() {
    fn check(learner: impl Learn) {
        conformance::check(&learner);
        survives_huge_values_and_many_inputs(&learner);
    }
    check(Plain {});
    check(Ridge::default());
    check(Lasso::default());
    check(Boosted::default());
    conformance::check(&splines::Logistic::default());
}

#[test]
fn the_plain_fit_matches_scikit_learn_despite_collinear_indicators() {
    assert_scores(&Plain {}, &fixture::<Vec<f64>>("plain"), TOLERANCE);
}

#[test]
fn the_ridge_matches_scikit_learn() {
    for Case { c, scores, .. } in fixture::<Vec<Case>>("ridge") {
        assert_scores(&Ridge { c }, &scores, TOLERANCE);
    }
}

#[test]
fn the_lasso_matches_scikit_learn_and_keeps_as_few_terms() {
    for Case { c, scores, terms } in fixture::<Vec<Case>>("lasso") {
        let learnt = assert_scores(&Lasso { c }, &scores, TOLERANCE);
        assert_eq!(inputs_used(&learnt.predictor).len(), terms, "c = {c}");
    }
}

#[test]
fn the_plain_fit_names_the_input_that_separates() {
    let complete = normals((300, 3), 1, |row| row[1] > 0.0);
    let doubt = fit(&Plain {}, &complete).doubt.unwrap();
    assert!(doubt.starts_with("separation: “x1”"), "{doubt}");

    // The flag is held by three patients, none of whom has the event.
    let mut partial = Cohort::new(2000, 1);
    assert_eq!(fit(&Plain {}, &partial).doubt, None);
    partial.rows.column_mut(2).fill(0.0);
    for row in (0..2000).filter(|&row| !partial.events[row]).take(3) {
        partial.rows[[row, 2]] = 1.0;
    }
    let doubt = fit(&Plain {}, &partial).doubt.unwrap();
    assert!(doubt.starts_with("separation: “flag”"), "{doubt}");
}

#[test]
fn penalised_fits_converge_at_every_c_with_more_inputs_than_rows() {
    let cohort = normals((60, 150), 1, |row| row[0] + row[1] > 1.0);
    for c in [1e-6, 0.01, 1.0, 100.0, 1e4] {
        assert_eq!(fit(&Ridge { c }, &cohort).doubt, None, "ridge, c = {c}");
        assert_eq!(fit(&Lasso { c }, &cohort).doubt, None, "lasso, c = {c}");
    }
}

#[test]
fn boosting_takes_the_strongest_input_first_and_ends_at_the_plain_fit() {
    let cohort = normals((300, 20), 1, |row| 3.0 * row[7] + row[2] > 1.0);
    assert_eq!(inputs_used(&fit(&Boosted { rounds: 3, rate: 0.1 }, &cohort).predictor), [7]);
    assert_scores(&Boosted { rounds: 10_000, rate: 1.0 }, &fixture::<Vec<f64>>("plain"), 0.02);
}

#[test]
fn a_strong_lasso_gives_everyone_the_prevalence() {
    let data = Cohort::new(200, 1).data(None).unwrap();
    let Predictor::Linear(linear) = Lasso { c: 1e-3 }.fit(&data, 0).unwrap().predictor else {
        panic!()
    };
    assert!(
        linear.terms.is_empty() && (sigmoid(linear.intercept) - data.prevalence()).abs() < 1e-6
    );
}
