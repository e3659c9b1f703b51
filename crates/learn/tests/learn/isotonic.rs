use riskglass_core::math::random::{RngExt, normal, seeded};
use riskglass_core::math::sigmoid;
use riskglass_core::model::check_predictors;
use riskglass_core::predictor::stack::Stack;
use riskglass_core::{MIN_PATIENTS, Predictor};
use riskglass_learn::calibration::isotonic;
use riskglass_learn::calibration::platt::Scored;

use crate::instances::{fixture, read};

/// The curve, and the risk that it gives each row.
fn fit(scored: &[Scored]) -> (Predictor, Vec<f64>) {
    let curve = isotonic::fit(scored);
    check_predictors(&Stack::inputs(1), std::slice::from_ref(&curve)).unwrap();
    let risk = |row: &Scored| sigmoid(curve.log_odds(&[Stack::feature(row.score)]));
    let risks = scored.iter().map(risk).collect();
    (curve, risks)
}

#[test]
fn the_pools_are_scikit_learns() {
    let rows: Vec<(f64, bool, f64, f64)> = read(&fixture()["isotonic"]["rows"]);
    let scored = rows.iter().map(|&(score, event, weight, _)| Scored { score, event, weight });
    let (_, risks) = fit(&scored.collect::<Vec<_>>());
    assert!(risks.iter().zip(&rows).all(|(risk, row)| (risk - row.3).abs() < 1e-8));
}

#[test]
fn steps_rise_describe_several_rows_and_are_never_certain() {
    for seed in 0..200 {
        let rng = &mut seeded(seed, 0);
        let row = |_| {
            let score = 4.0 * normal(rng);
            Scored { score, event: rng.random_bool(sigmoid(score)), weight: rng.random() }
        };
        let mut scored: Vec<Scored> = (0..5 + seed).map(row).collect();
        scored.sort_by(|a, b| a.score.total_cmp(&b.score));
        let (curve, risks) = fit(&scored);
        assert!(risks.is_sorted() && risks[0] > 1e-4 && risks[risks.len() - 1] < 1.0 - 1e-4);
        assert!(risks.chunk_by(|a, b| a == b).all(|step| step.len() >= MIN_PATIENTS));
        curve.for_each_cut(|_, cut| assert!(scored.iter().all(|row| row.score != cut)));
    }
}

#[test]
fn parted_outcomes_give_two_steps_with_a_round_cut() {
    let row = |at: i32| Scored { score: f64::from(at) * 0.37, event: at >= 8, weight: 1.0 };
    let (curve, risks) = fit(&(0..16).map(row).collect::<Vec<_>>());
    assert!((risks[0] - 0.5 / 8.5).abs() < 1e-12 && (risks[15] - 8.0 / 8.5).abs() < 1e-12);
    curve.for_each_cut(|_, cut| assert_eq!(cut, 2.8));
}

#[test]
fn no_rows_give_even_odds() {
    assert_eq!(fit(&[]).0.log_odds(&[2.0]), 0.0);
}
