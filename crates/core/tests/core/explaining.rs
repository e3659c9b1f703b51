use proptest::prelude::{Strategy, any, prop_assert, prop_assert_eq, proptest};
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use riskglass_core::math::mean;
use riskglass_core::math::random::{RngExt, seeded};
use riskglass_core::model::sampler::Sampler;
use riskglass_core::predictor::ebm::Term;
use riskglass_core::{BLANK, Calculator, Combine, Explanation, Model, Scale};

use crate::models::{self, Shape};

const TOLERANCE: f64 = 1e-6;

fn shapes(inputs: std::ops::Range<usize>) -> impl Strategy<Value = Shape> {
    let parts = (
        inputs,
        select(vec![1, 2, 8, 21, 70]),
        select(vec![Combine::Max, Combine::Mean]),
        select(vec![1, 1, 2, 2, 3]),
        select(vec![0.02, 0.4]),
    );
    parts.prop_map(|(inputs, members, combine, order, disagreement)| Shape {
        inputs,
        members,
        combine,
        order,
        disagreement,
    })
}

fn scales() -> impl Strategy<Value = Scale> {
    select(vec![Scale::Probability, Scale::LogOdds])
}

fn explain(model: &Model, row: &[f64], scale: Scale, samples: Option<usize>) -> Explanation {
    Calculator::new(model.clone()).unwrap().explainer(scale).explain(row, samples)
}

fn gap(explanation: &Explanation) -> f64 {
    (explanation.base + explanation.values.iter().sum::<f64>() - explanation.output).abs()
}

proptest! {
    #![proptest_config(Config { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_kernel_agrees_with_brute_force(shape in shapes(1..12), scale in scales(), seed in any::<u64>()) {
        let rng = &mut seeded(seed, 0);
        let (model, patient) = (models::random(shape, rng), models::row(shape.inputs, rng));
        let explanation = explain(&model, &patient, scale, None);
        prop_assert_eq!(&explanation.standard_errors, &None);
        for (got, want) in explanation.values.iter().zip(models::shapley(&model, &patient, scale)) {
            prop_assert!((got - want).abs() < TOLERANCE, "{got} against {want}");
        }
    }

    #[test]
    fn a_block_of_rows_gets_the_scores_that_each_would_alone(shape in shapes(1..9), seed in any::<u64>()) {
        let rng = &mut seeded(seed, 0);
        let model = models::random(shape, rng);
        let mut rows: Vec<Vec<f64>> = (0..250).map(|_| models::row(shape.inputs, rng)).collect();
        // A value on a cut, a blank, and ties.
        let axis = model.members[0].as_ebm().map(|ebm| &ebm.terms[0].axes[0]);
        if let Some(axis) = axis {
rows[0][axis.input] = axis.bins.cuts()[0];
}
        (rows[1][0], rows[2]) = (BLANK, rows[0].clone());
        let ensemble = riskglass_core::Ensemble::new(&model.members, model.combine);
        let alone: Vec<f64> = rows.iter().map(|row| ensemble.score(row)).collect();
        prop_assert_eq!(ensemble.scores_of(rows.into_iter()), alone);
    }

    #[test]
    fn each_draw_of_the_blanks_gets_the_score_of_its_completed_row(shape in shapes(1..9), seed in any::<u64>()) {
        let rng = &mut seeded(seed, 0);
        let (model, mut patient) = (models::random(shape, rng), models::row(shape.inputs, rng));
        for _ in 0..3 {
            patient[rng.random_range(0..shape.inputs)] = BLANK;
        }
        let sampler = Sampler::new(&model.joint, 200).unwrap();
        let draws = sampler.draw(&patient);
        let scores = riskglass_core::Ensemble::new(&model.members, model.combine).score_draws(&patient, &draws);
        prop_assert_eq!(scores.len(), 200);
        for (score, row) in scores.into_iter().zip(draws.completed(&patient, 200).chunks(shape.inputs)) {
            let want = models::output(&model, row, Scale::LogOdds);
            prop_assert!((model.calibration().log_odds(score) - want).abs() < 1e-9);
        }
    }

    #[test]
    fn values_add_up_to_the_output(shape in shapes(1..13), scale in scales(), samples in select(vec![None, Some(1), Some(200)]), seed in any::<u64>()) {
        let rng = &mut seeded(seed, 0);
        let (model, patient) = (models::random(shape, rng), models::row(shape.inputs, rng));
        let explanation = explain(&model, &patient, scale, samples);
        let base = mean(model.background.iter().map(|row| models::output(&model, row, scale)));
        prop_assert!((explanation.output - models::output(&model, &patient, scale)).abs() < 1e-9);
        prop_assert!((explanation.base - base).abs() < 1e-9);
        prop_assert!(gap(&explanation) < 1e-9);
    }

    #[test]
    fn an_input_with_no_effect_is_worth_nothing(shape in shapes(1..11), scale in scales(), seed in any::<u64>()) {
        let rng = &mut seeded(seed, 0);
        let mut members = models::members(shape, rng);
        // The first has a term of zeros, so it is a player. The second is in no term.
        let (flat, absent) = (shape.inputs, shape.inputs + 1);
        members[0].terms.push(models::term(&[flat], 0.0, rng));
        let model = models::model(shape.inputs + 2, members, shape.combine, rng);
        let values = explain(&model, &models::row(shape.inputs + 2, rng), scale, None).values;
        prop_assert!(values[flat].abs() < TOLERANCE);
        prop_assert_eq!(values[absent], 0.0);
    }

    #[test]
    fn interchangeable_inputs_are_worth_the_same(shape in shapes(2..11), scale in scales(), seed in any::<u64>()) {
        let rng = &mut seeded(seed, 0);
        let mirrored = |term: &Term| {
            let mut term = term.clone();
            for axis in term.axes.iter_mut().filter(|axis| axis.input < 2) {
axis.input ^= 1;
}
            term
        };
        let mut members = models::members(shape, rng);
        for member in &mut members {
member.terms.extend(member.terms.iter().map(mirrored).collect::<Vec<_>>());
}
        let (mut model, mut patient) = (models::model(shape.inputs, members, shape.combine, rng), models::row(shape.inputs, rng));
        for row in model.background.iter_mut().chain([&mut patient]) {
row[1] = row[0];
}
        let values = explain(&model, &patient, scale, None).values;
        prop_assert!((values[0] - values[1]).abs() < TOLERANCE);
    }
}

fn wide(inputs: usize, members: usize) -> Shape {
    Shape { inputs, members, combine: Combine::Max, order: 2, disagreement: 0.2 }
}

#[test]
fn standard_errors_describe_how_far_sampled_values_are_from_exact_ones() {
    for samples in [128, 1024] {
        let mut z_scores = Vec::new();
        for seed in 0..40 {
            let rng = &mut seeded(seed, 0);
            let (model, patient) = (models::random(wide(14, 5), rng), models::row(14, rng));
            let [exact, sampled] = [None, Some(samples)]
                .map(|samples| explain(&model, &patient, Scale::Probability, samples));
            let errors = sampled.standard_errors.unwrap();
            z_scores.extend(
                (0..14)
                    .filter(|&i| errors[i] > 0.0)
                    .map(|i| (sampled.values[i] - exact.values[i]) / errors[i]),
            );
        }
        let covered = mean(z_scores.iter().map(|z| f64::from(z.abs() < 1.96)));
        assert!((0.9..0.99).contains(&covered), "{covered} with {samples} samples");
    }
}

#[test]
fn too_many_inputs_are_sampled_and_repeatably() {
    let rng = &mut seeded(0, 0);
    let (model, patient) = (models::random(wide(60, 3), rng), models::row(60, rng));
    let explanation = explain(&model, &patient, Scale::Probability, None);
    assert!(explanation.standard_errors.as_ref().unwrap().iter().all(|&error| error < 0.01));
    assert!(gap(&explanation) < 1e-9);
    assert_eq!(explanation, explain(&model, &patient, Scale::Probability, None));
}

#[test]
fn one_ebm_is_exact_in_log_odds_at_any_width() {
    let rng = &mut seeded(0, 0);
    let (model, patient) = (models::random(wide(60, 1), rng), models::row(60, rng));
    // Paired sampling is exact for a quadratic game too, by another route.
    let [exact, sampled] =
        [None, Some(500)].map(|samples| explain(&model, &patient, Scale::LogOdds, samples));
    assert_eq!(exact.standard_errors, None);
    assert!(exact.values.iter().zip(&sampled.values).all(|(a, b)| (a - b).abs() < 1e-9));
}

#[test]
fn a_blank_is_explained_as_its_fill_value() {
    let model = models::random(wide(3, 4), &mut seeded(0, 0));
    let [blank, typed] =
        [BLANK, 0.0].map(|value| explain(&model, &[1.2, value, -0.7], Scale::Probability, None));
    assert_eq!(blank, typed);
}
