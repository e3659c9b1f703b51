//! How often a validation's 95% intervals hold the truth, in simulated cohorts.
#![cfg(test)]

use riskglass_core::math::random::{Rng, RngExt, normal, seeded};
use riskglass_core::math::{logit, mean, sigmoid};
use riskglass_core::model::card::Estimate;
use riskglass_stats::calibration_curve::CalibrationCurve;
use riskglass_stats::survival::{Ending, FollowUp};
use riskglass_stats::validation_size::PatientsNeeded;
use riskglass_stats::{Observed, Prediction, group, meta_analysis};

const THRESHOLD: f64 = 0.25;
const TRIALS: u64 = 600;

/// The model is somewhat too extreme, and its rival is noisier.
fn cohort(patients: usize, is_censored: bool, rng: &mut Rng) -> (Observed, [Vec<f64>; 2]) {
    let (mut follow_up, mut risks) = (Vec::new(), [Vec::new(), Vec::new()]);
    for _ in 0..patients {
        let log_odds = -1.2 + 1.1 * normal(rng);
        risks[0].push(sigmoid(log_odds));
        risks[1].push(sigmoid(0.7 * log_odds + 0.6 * normal(rng)));
        let (time, ending) = if rng.random_bool(sigmoid(0.8 * log_odds)) {
            (rng.random::<f64>(), Ending::Event)
        } else {
            (4.0 * rng.random::<f64>(), Ending::Competing)
        };
        let leaving = if is_censored { 1.8 * rng.random::<f64>() } else { f64::MAX };
        follow_up.push(if leaving < time {
            FollowUp { time: leaving, ending: Ending::Censored }
        } else {
            FollowUp { time, ending }
        });
    }
    (Observed::in_time(&follow_up, 1.0), risks)
}

fn estimates((observed, [own, rival]): (Observed, [Vec<f64>; 2])) -> Vec<(&'static str, Estimate)> {
    let (measures, both) = (observed.measures(&own, THRESHOLD), [&own[..], &rival]);
    let curve = CalibrationCurve::fit(&observed, &own).unwrap();
    vec![
        ("AUC", measures.auc),
        ("Brier score", measures.brier),
        ("slope", measures.calibration_slope),
        ("intercept", measures.calibration_intercept),
        ("observed over expected", measures.observed_expected.unwrap()),
        ("observed risk", measures.observed_risk),
        ("sensitivity", measures.sensitivity),
        ("specificity", measures.specificity),
        ("net benefit", observed.net_benefit(&own, THRESHOLD)),
        (
            "curve at 30%",
            curve.points.iter().find(|point| point.predicted > 0.299).unwrap().observed,
        ),
        ("difference in AUC", observed.auc_difference(both).difference),
        ("difference in Brier score", observed.brier_difference(both).difference),
        ("difference in net benefit", observed.net_benefit_difference(both, THRESHOLD).difference),
    ]
}

fn assert_covers(name: &str, hits: impl Iterator<Item = bool>) {
    let coverage = mean(hits.map(f64::from));
    println!("{name}: {:.1}%", 100.0 * coverage);
    assert!((0.92..=0.98).contains(&coverage), "{name}: {coverage}");
}

#[test]
fn intervals_cover_with_and_without_censoring() {
    let truths = estimates(cohort(400_000, false, &mut seeded(0, 1)));
    for is_censored in [false, true] {
        let trials: Vec<_> = (0..TRIALS)
            .map(|seed| estimates(cohort(1000, is_censored, &mut seeded(seed, 0))))
            .collect();
        for (index, (name, truth)) in truths.iter().enumerate() {
            let holds = |trial: &Vec<(&str, Estimate)>| {
                (trial[index].1.low..trial[index].1.high).contains(&truth.estimate)
            };
            assert_covers(&format!("{name}, censored {is_censored}"), trials.iter().map(holds));
        }
    }
}

#[test]
fn the_summary_and_the_interval_for_a_new_centre_cover() {
    let slope = |rng: &mut Rng| 1.0 + 0.25 * normal(rng);
    let trial = |seed| {
        let rng = &mut seeded(seed, 0);
        let centre = |_| {
            let slope = slope(rng);
            let patient = |_| {
                let risk = sigmoid(-1.0 + 1.2 * normal(rng));
                Prediction::new(risk, rng.random_bool(sigmoid(slope * logit(risk))), THRESHOLD)
            };
            group("", &(0..800).map(patient).collect::<Vec<_>>())
        };
        let pooled = meta_analysis::pool(&(0..12).map(centre).collect::<Vec<_>>())
            .unwrap()
            .calibration_slope
            .unwrap();
        [(pooled.mean.low..pooled.mean.high).contains(&1.0), pooled.new_centre.contains(slope(rng))]
    };
    let trials: Vec<[bool; 2]> = (0..TRIALS).map(trial).collect();
    assert_covers("summary", trials.iter().map(|trial| trial[0]));
    assert_covers("new centre", trials.iter().map(|trial| trial[1]));
}

/// The first figure is the worked example of Riley et al., BMJ 2024;384:e074821.
#[test]
fn the_patients_needed_give_the_widths_that_are_aimed_at() {
    assert_eq!(PatientsNeeded::new(0.43, 0.77, &[0.43]).auc, 347);
    let rng = &mut seeded(0, 0);
    let risks: Vec<f64> = (0..100_000).map(|_| sigmoid(-1.5 + normal(rng))).collect();
    let needed =
        PatientsNeeded::new(mean(risks.iter().copied()), 0.74, &risks).calibration_slope.unwrap();
    let width = |own: &[f64]| {
        let observed = Observed::new(
            own.iter().map(|&risk| rng.random_bool(risk)).collect(),
            vec![1.0; needed],
        );
        let slope = observed.measures(own, THRESHOLD).calibration_slope;
        slope.high - slope.low
    };
    assert!((mean(risks.chunks_exact(needed).map(width)) - 0.3).abs() < 0.01);
}
