use ndarray::Array2;
use riskglass_core::math::sigmoid;
use riskglass_core::predictor::feature::Transform;
use riskglass_learn::Learn;
use riskglass_learn::learners::bayes::{Gaussian, Kernel};
use serde::Deserialize;

use crate::conformance;
use crate::smooth::{
    assert_scores, fit, fixture, normals, numbers, survives_huge_values_and_many_inputs,
};

#[test]
fn naive_bayes_conforms_with_and_without_laplace_smoothing() {
    fn check(learner: impl Learn) {
        conformance::check(&learner);
        survives_huge_values_and_many_inputs(&learner);
    }
    for laplace in [0.0, 1.0] {
        check(Gaussian { laplace, ..Gaussian::default() });
        check(Kernel { laplace, ..Kernel::default() });
    }
}

#[test]
fn gaussian_bayes_matches_scikit_learn() {
    #[derive(Deserialize)]
    struct Case {
        smoothing: f64,
        laplace: f64,
        scores: Vec<f64>,
    }
    for Case { smoothing, laplace, scores } in fixture::<Vec<Case>>("gaussian") {
        assert_scores(&Gaussian { smoothing, laplace }, &scores, 1e-9);
    }
}

#[test]
fn a_number_of_two_values_is_counted() {
    // Of 20 events none has a 7, and of 80 others 10 have.
    let rows = Array2::from_shape_fn((100, 1), |(row, _)| if row < 90 { 3.0 } else { 7.0 });
    let cohort = numbers(rows, (0..100).map(|row| row < 20).collect());
    let odds = |laplace| {
        libm::exp(fit(&Kernel { laplace, ..Kernel::default() }, &cohort).predictor.log_odds(&[7.0]))
    };
    assert!((odds(1.0) - 0.25 * (1.0 / 22.0) / (11.0 / 82.0)).abs() < 1e-12);
    assert!((1e-3..odds(1.0)).contains(&odds(0.0)));
}

#[test]
fn kernel_bayes_recovers_the_ratio_of_two_normal_densities() {
    let mut cohort = normals((40_000, 1), 1, |_| false);
    for row in 0..10_000 {
        (cohort.rows[[row, 0]], cohort.events[row]) = (cohort.rows[[row, 0]] + 1.0, true);
    }
    let predictor = fit(&Kernel::default(), &cohort).predictor;
    for x in [-1.0, -0.3, 0.5, 1.1, 2.0] {
        let truth = sigmoid(x - 0.5 - libm::log(3.0));
        assert!((sigmoid(predictor.log_odds(&[x])) - truth).abs() < 0.02, "at {x}");
    }
}

#[test]
fn kernel_bayes_follows_a_narrow_bump_unless_widened_and_cuts_at_no_patient() {
    let bumps = |row: &[f64]| (0.5..1.0).contains(&row[0].abs());
    let (training, test) = (normals((1000, 1), 1, bumps), normals((1000, 1), 2, bumps));
    let [narrow, wide] =
        [1.0, 20.0].map(|bandwidth| fit(&Kernel { bandwidth, laplace: 1.0 }, &training).predictor);
    assert!(test.auc(&narrow) > 0.98 && test.auc(&wide) < 0.8);
    let [Transform::Lookup(bins, _)] = &narrow.features()[0].transforms[..] else { panic!() };
    assert!(bins.count() > 50 && training.rows.iter().all(|x| !bins.cuts().contains(x)));
}

#[test]
fn a_number_that_never_varies_among_the_events_does_not_drown_the_others() {
    let mut cohort = normals((400, 2), 1, |row| row[0] > 1.0);
    cohort.rows.column_mut(1).fill(0.0);
    let others = (0..400).filter(|&row| !cohort.events[row]);
    for (row, score) in others.zip([1.0, 2.0]) {
        cohort.rows[[row, 1]] = score;
    }
    let predictor = fit(&Gaussian { smoothing: 0.0, laplace: 1.0 }, &cohort).predictor;
    assert!(predictor.log_odds(&[0.5, 0.0]) < 0.0 && predictor.log_odds(&[1.8, 0.0]) > 0.0);
}
