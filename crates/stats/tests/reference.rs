//! Against scikit-learn, scipy and statsmodels. The scripts in `tests/fixtures` make the fixtures.
#![cfg(test)]

use riskglass_stats::resampled::{Anova, corrected_t};
use riskglass_stats::sample_size::{patients_needed, r_squared_of_auc};
use riskglass_stats::{Confusion, Curve, Prediction, measures, performance, proportion};
use serde_json::Value;

fn cases() -> impl Iterator<Item = (Vec<Prediction>, Value)> {
    let cases: Vec<Value> =
        serde_json::from_str(include_str!("../../../tests/fixtures/measures.json")).unwrap();
    cases.into_iter().map(|case| {
        let pairs =
            case["risks"].as_array().unwrap().iter().zip(case["events"].as_array().unwrap());
        let threshold = case["threshold"].as_f64().unwrap();
        (
            pairs
                .map(|(risk, event)| {
                    Prediction::new(risk.as_f64().unwrap(), event == true, threshold)
                })
                .collect(),
            case,
        )
    })
}

fn assert_close(name: &str, got: f64, want: &Value) {
    assert!((got - want.as_f64().unwrap()).abs() < 1e-9, "{name}: {got} against {want}");
}

fn assert_measures(predictions: &[Prediction], case: &Value) {
    for (name, got) in serde_json::to_value(measures(predictions)).unwrap().as_object().unwrap() {
        for (position, part) in ["estimate", "low", "high"].into_iter().enumerate() {
            assert_close(name, got[part].as_f64().unwrap(), &case["measures"][name][position]);
        }
    }
}

#[test]
fn measures_and_their_intervals_match() {
    for (predictions, case) in cases() {
        assert_measures(&predictions, &case);
    }
}

#[test]
fn a_patient_predicted_twice_at_half_weight_counts_once() {
    for (predictions, case) in cases() {
        let halves: Vec<Prediction> =
            predictions.repeat(2).into_iter().map(|p| Prediction { weight: 0.5, ..p }).collect();
        assert_measures(&halves, &case);
    }
}

#[test]
fn measures_at_a_threshold_match_when_read_from_a_stored_curve() {
    for (predictions, case) in cases() {
        let threshold = predictions[0].threshold;
        let counts =
            Curve::stored(&performance("", true, &predictions, 0.123_456).operating_points)
                .at(threshold);
        assert_eq!(counts, Confusion::of(&predictions));
        for (name, got) in [
            ("mcc", counts.mcc()),
            ("f1", counts.f1()),
            ("accuracy", counts.accuracy()),
            ("ppv", counts.positive_predictive_value()),
            ("g_mean", counts.g_mean()),
        ] {
            assert_close(name, got, &case[name]);
        }
        for (name, got) in [
            ("npv", proportion(counts.true_negatives, counts.cleared())),
            ("kappa", counts.estimate(Confusion::kappa)),
            ("net_benefit", counts.estimate(|counts| counts.net_benefit(threshold))),
        ] {
            for (part, &got) in [got.estimate, got.low, got.high].iter().enumerate() {
                assert_close(name, got, &case[name][part]);
            }
        }
    }
}

#[test]
fn the_calibration_curve_matches_where_no_ties_blur_the_tenths() {
    let (predictions, case) = cases().next().unwrap();
    let bins = performance("", true, &predictions, 0.5).calibration;
    assert_eq!(bins.len(), 10);
    for (index, bin) in bins.iter().enumerate() {
        assert_close("predicted", bin.predicted, &case["calibration"]["predicted"][index]);
        assert_close("observed", bin.observed.estimate, &case["calibration"]["observed"][index]);
    }
}

#[test]
fn a_slope_that_the_data_do_not_determine_is_not_given() {
    for risks in [[0.1, 0.2, 0.7, 0.8], [0.3; 4]] {
        let predictions: Vec<Prediction> =
            (0..4).map(|i| Prediction::new(risks[i], i >= 2, 0.5)).collect();
        assert!(measures(&predictions).calibration_slope.estimate.is_nan());
    }
}

#[test]
fn tests_between_models_match() {
    let case: Value =
        serde_json::from_str(include_str!("../../../tests/fixtures/resampled.json")).unwrap();
    let aucs: Vec<Vec<f64>> = serde_json::from_value(case["aucs"].clone()).unwrap();
    let differences: Vec<f64> = aucs[0].iter().zip(&aucs[1]).map(|(a, b)| a - b).collect();
    let paired = corrected_t(&differences, case["held_out_ratio"].as_f64().unwrap()).unwrap();
    let it = paired.difference;
    for part in 0..3 {
        assert_close("difference", [it.estimate, it.low, it.high][part], &case["difference"][part]);
    }
    assert_close("p", paired.p, &case["p"]);

    let anova = Anova::of(&[&aucs[0], &aucs[1], &aucs[2]]).unwrap();
    let got = [anova.f, anova.p, anova.pair([&aucs[0], &aucs[1]]).unwrap()];
    for part in 0..3 {
        assert_close("anova", got[part], &case["anova"][part]);
    }
    assert_eq!(Anova::of(&[&aucs[0]]), None);
    assert_eq!([0.0, 0.25].map(|same| corrected_t(&[same; 5], 0.25).unwrap().p), [1.0, 0.0]);
}

/// The figures are from the examples in the manual of R's pmsampsize, and from Riley et al., BMJ 2020.
#[test]
fn sample_sizes_match_published_examples() {
    // They state Cox and Snell's R², which is Nagelkerke's times its greatest possible value.
    let needed = |parameters: usize, prevalence: f64, cox_snell: f64| {
        let likelihood =
            libm::pow(prevalence, prevalence) * libm::pow(1.0 - prevalence, 1.0 - prevalence);
        patients_needed(parameters, prevalence, cox_snell / (1.0 - likelihood * likelihood))
    };
    assert_eq!(needed(24, 0.174, 0.288), 662);
    assert_eq!(needed(30, 0.05, 0.05), 5249);
    assert_eq!(needed(1, 0.174, 0.288), 221);
    // pmsampsize simulates this one, so it has a little noise.
    assert!((r_squared_of_auc(0.89, 0.174) - 0.481).abs() < 0.005);
}
