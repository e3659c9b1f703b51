//! What a model says of its own uncertainty.

use riskglass_core::math::random::{Rng, normal, seeded};
use riskglass_core::math::{mean, sigmoid};
use riskglass_core::model::BLANKS_ONLY;
use riskglass_core::{Calculator, Reason};

use crate::support::{row_of, run, signal, table};

const NAMES: [&str; 8] = ["line", "bend", "u", "skewed", "flag", "weak", "noise", "more_noise"];

/// A patient's values, and their true log-odds.
fn patient(rng: &mut Rng) -> ([f64; 8], f64) {
    let common = normal(rng);
    let [line, bend, u, skewed, flag, weak, noise, more_noise] =
        [(); 8].map(|()| 0.5 * common + 0.85 * normal(rng));
    let flag = f64::from(flag > 0.5);
    let log_odds =
        0.7 * line + 0.8 * bend.max(0.0) + 0.3 * u * u + 0.4 * skewed + 0.6 * flag + 0.2 * weak
            - 2.0;
    ([line, bend, u, libm::exp(skewed), flag, weak, noise, more_noise], log_odds)
}

/// How often the 90% range holds the true risk, and its mean width, over several cohorts.
fn coverage_and_width(size: usize, cohorts: u64, more: &str) -> [f64; 2] {
    let mut results = Vec::new();
    for seed in 0..cohorts {
        let cohort = table(&NAMES.join(","), size, seed, |_, rng| {
            let (values, log_odds) = patient(rng);
            (values.map(|value| format!("{value:.3}")).join(","), log_odds)
        });
        let (calculator, rng) =
            (Calculator::new(run(&cohort, more).0).unwrap(), &mut seeded(seed, 1));
        for _ in 0..500 {
            let (values, log_odds) = patient(rng);
            let named: Vec<(&str, f64)> = NAMES.into_iter().zip(values).collect();
            let range = calculator.assess(&row_of(&calculator, &named)).estimate;
            results.push([f64::from(range.contains(sigmoid(log_odds))), range.high - range.low]);
        }
    }
    [0, 1].map(|part| mean(results.iter().map(|result| result[part])))
}

fn assert_covers_and_narrows(cohorts: u64, more: &str) {
    let [small, large] = [400, 4000].map(|size| coverage_and_width(size, cohorts, more));
    println!("{more:?}: coverage and width of {small:.3?} at 400, and {large:.3?} at 4,000");
    assert!([small, large].iter().all(|[coverage, _]| (0.80..=0.98).contains(coverage)));
    assert!(large[1] <= 0.6 * small[1]);
}

#[test]
fn the_range_holds_the_true_risk_and_narrows_as_the_cohort_grows() {
    assert_covers_and_narrows(2, "");
}

#[test]
#[ignore = "a long simulation, which `cargo xtask bench` runs"]
fn the_range_holds_the_true_risk_in_eight_cohorts_of_each_size() {
    assert_covers_and_narrows(8, "");
    assert_covers_and_narrows(8, "model = 'ebm'");
}

#[test]
fn a_regressions_range_is_the_textbook_one() {
    // With one yes-or-no input, a group's log-odds has the variance 1 / events + 1 / others.
    let cohort = table("flag", 2000, 0, |index, _| {
        let is_event = if index < 1000 { index % 10 == 0 } else { index % 2 == 0 };
        (u8::from(index >= 1000).to_string(), if is_event { 50.0 } else { -50.0 })
    });
    let (model, _) = run(&cohort, "model = 'logistic'");
    let variance = model.uncertainty.unwrap().given(&[0.0]).variance(&[0.0]);
    assert!((variance / (1.0 / 100.0 + 1.0 / 900.0) - 1.0).abs() < 0.15, "{variance}");
}

#[test]
fn any_other_model_says_that_its_range_covers_the_blanks_only() {
    let says_so = |more: &str| run(&signal(500), more).0.cautions().contains(&BLANKS_ONLY.into());
    assert_eq!(
        ["", "model = 'ridge'", "model = 'random-forest'"].map(says_so),
        [false, false, true]
    );
}

#[test]
fn a_model_of_noise_says_so_and_gives_no_verdict() {
    let noise = table("a,b,c", 400, 0, |_, rng| {
        ([(); 3].map(|()| normal(rng).to_string()).join(","), -1.0)
    });
    let calculator = Calculator::new(run(&noise, "").0).unwrap();
    assert!(calculator.model().cautions()[0].contains("no better than guessing"));
    let assessment = calculator.assess(&[0.0; 3]);
    for threshold in [0.001, 0.999] {
        assert_eq!(assessment.verdict(threshold).reason(), Some(Reason::NoBetterThanGuessing));
    }
    assert!(run(&signal(400), "").0.card.beats_guessing());
}
