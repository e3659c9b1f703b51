//! Members that keep rows, against their formulas and against brute force.

use ndarray::Array2;
use riskglass_core::engine::points::Points;
use riskglass_core::math::random::{Rng, RngExt, normal, seeded};
use riskglass_core::math::{ascending, mean};
use riskglass_core::predictor::feature::{Feature, Transform};
use riskglass_core::predictor::instances::{Instances, Kernel, Metric, Rule, Weighting};
use riskglass_core::{Calculator, Combine, Ensemble, Model, Predictor};

use crate::families::{self, SCALES, assert_near};
use crate::models;

const RULES: [Rule; 6] = [
    Rule::Kernel(Kernel::Radial(0.2)),
    Rule::Kernel(Kernel::Polynomial(0.1, 1.0, 3)),
    Rule::Vote(9, Metric::Euclidean, Weighting::Uniform),
    Rule::Vote(9, Metric::Euclidean, Weighting::Distance),
    Rule::Vote(9, Metric::Manhattan, Weighting::Distance),
    Rule::Vote(9, Metric::Chebyshev, Weighting::Uniform),
];

/// The first two inputs have two features each.
pub fn instances(rule: Rule, rows: usize, inputs: usize, rng: &mut Rng) -> Instances {
    Instances {
        features: (0..inputs + 2).map(|index| families::feature(index % inputs, rng)).collect(),
        rows: (0..rows).map(|_| models::row(inputs + 2, rng)).collect(),
        weights: (0..rows).map(|_| 0.3 * normal(rng)).collect(),
        intercept: 0.2,
        rule,
    }
}

fn model(instances: Instances, inputs: usize, rng: &mut Rng) -> Model {
    let members = vec![Predictor::Instances(instances)];
    Model { members, ..families::model(&[], inputs, Combine::Max, rng) }
}

fn distance(metric: Metric, a: &[f64], b: &[f64]) -> f64 {
    let gaps = a.iter().zip(b).map(|(a, b)| (a - b).abs());
    match metric {
        Metric::Euclidean => gaps.map(|gap| gap * gap).sum::<f64>().sqrt(),
        Metric::Manhattan => gaps.sum(),
        Metric::Chebyshev => gaps.fold(0.0, f64::max),
    }
}

#[test]
fn the_nearest_points_are_those_that_sorting_finds() {
    let rng = &mut seeded(0, 0);
    let [rows, queries]: [Vec<_>; 2] =
        [150, 40].map(|count| (0..count).map(|_| models::row(6, rng)).collect());
    for metric in [Metric::Euclidean, Metric::Manhattan, Metric::Chebyshev] {
        for k in [0, 1, 7] {
            let sorted = |query: &Vec<f64>| {
                let distances = rows.iter().map(|row| distance(metric, row, query));
                ascending(&distances.collect::<Vec<_>>())[..k].to_vec()
            };
            let expected: Vec<_> = queries.iter().map(sorted).collect();
            assert_eq!(Points::new(&rows).nearest(&queries, k, metric), expected);
        }
    }
    let few = Points::new(&[vec![3.0], vec![1.0], vec![-1.0]]);
    assert_eq!(few.nearest(&[vec![0.0]], 5, Metric::Euclidean), [[1, 2, 0]]);
}

#[test]
fn a_machine_is_its_weighted_sum_of_kernels() {
    type Formula = fn(&[f64], &[f64]) -> f64;
    let formulas: [Formula; 2] = [
        |a, b| libm::exp(-0.2 * distance(Metric::Euclidean, a, b).powi(2)),
        |a, b| (0.1 * a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>() + 1.0).powi(3),
    ];
    let rng = &mut seeded(0, 0);
    for (rule, kernel) in RULES.into_iter().zip(formulas) {
        let (machine, row) = (instances(rule, 77, 5, rng), models::row(5, rng));
        let values: Vec<f64> = machine.features.iter().map(|feature| feature.value(&row)).collect();
        let terms = machine.rows.iter().zip(&machine.weights);
        let sum: f64 = terms.map(|(kept, weight)| weight * kernel(kept, &values)).sum();
        assert_near(&[machine.log_odds(&row)], &[0.2 + sum], 1e-5);
    }
}

#[test]
fn many_rows_get_the_scores_that_each_gets_alone() {
    let rng = &mut seeded(0, 0);
    let mut members = RULES.map(|rule| Predictor::Instances(instances(rule, 70, 4, rng))).to_vec();
    members.push(families::stacked(&[families::linear], families::forest, 4, rng));
    let ensemble = Ensemble::new(&members, Combine::Mean);
    let columns = Array2::from_shape_fn((4, 600), |_| normal(rng));
    let alone = columns.columns().into_iter().map(|row| ensemble.score(&row.to_vec()));
    assert_eq!(ensemble.scores(columns.t()), alone.collect::<Vec<_>>());
}

#[test]
fn the_draws_of_a_row_get_the_scores_that_each_gets_alone() {
    let rng = &mut seeded(0, 0);
    for rule in RULES {
        let member = Predictor::Instances(instances(rule, 70, 4, rng));
        let (row, draws) = (models::row(4, rng), [[0.1, -2.0], [1.5, 0.7]]);
        let alone = draws.map(|[last, first]| member.log_odds(&[first, row[1], row[2], last]));
        let draws = models::two_draws([(3, &[0.1, 1.5]), (0, &[-2.0, 0.7])]);
        assert_near(
            &Ensemble::new(&[member], Combine::Max).score_draws(&row, &draws),
            &alone,
            1e-5,
        );
    }
}

#[test]
fn every_rule_agrees_with_brute_force() {
    for rule in RULES {
        for (seed, inputs) in (0..).zip([1, 3, 4, 10]) {
            let rng = &mut seeded(seed, 0);
            let model = model(instances(rule, 70, inputs, rng), inputs, rng);
            let (calculator, patient) =
                (Calculator::new(model.clone()).unwrap(), models::row(inputs, rng));
            let explanation = calculator.explainer(SCALES[0]).explain(&patient, None);
            assert_eq!(explanation.standard_errors, None);
            assert_near(&explanation.values, &models::shapley(&model, &patient, SCALES[0]), 1e-6);
        }
    }
}

#[test]
fn neighbours_that_tie_are_explained_as_they_are_scored() {
    let (rng, inputs) = (&mut seeded(0, 0), 9);
    let flags =
        |rng: &mut Rng| (0..inputs).map(|_| f64::from(rng.random::<bool>())).collect::<Vec<_>>();
    // Equal distances are then sums of the same unround terms, in different orders.
    let scale = |input: usize| [0.37, 1.13, 2.9][input % 3];
    let feature = |input| Feature { input, transforms: vec![Transform::Multiply(scale(input))] };
    let scaled = |row: Vec<f64>| (0..inputs).map(|input| row[input] * scale(input)).collect();
    let neighbours = Instances {
        features: (0..inputs).map(feature).collect(),
        rows: (0..40).map(|_| scaled(flags(rng))).collect(),
        ..instances(RULES[2], 40, inputs, rng)
    };
    let model = Model { background: vec![vec![0.0; inputs]], ..model(neighbours, inputs, rng) };
    let calculator = Calculator::new(model.clone()).unwrap();
    let values = calculator.explainer(SCALES[0]).explain(&[1.0; 9], None).values;
    assert_near(&values, &models::shapley(&model, &[1.0; 9], SCALES[0]), 1e-6);
}

#[test]
fn many_kept_rows_are_sampled_sooner_unless_every_coalition_is_asked_for() {
    let rng = &mut seeded(0, 0);
    let mut model = model(instances(RULES[0], 3000, 13, rng), 13, rng);
    for member in &mut model.members {
        let Predictor::Instances(machine) = member else { unreachable!() };
        for feature in &mut machine.features {
            feature.transforms.clear();
        }
    }
    let (calculator, patient) = (Calculator::new(model).unwrap(), models::row(13, rng));
    let explainer = calculator.explainer(SCALES[0]);
    let [sampled, exact] =
        [None, Some(1 << 13)].map(|samples| explainer.explain(&patient, samples));
    assert_eq!(exact.standard_errors, None);
    let errors = sampled.standard_errors.unwrap();
    assert!((0..13).all(|i| (sampled.values[i] - exact.values[i]).abs() < 4.0 * errors[i]));
}

#[test]
fn a_unanimous_vote_does_not_swamp_the_effects() {
    let rng = &mut seeded(0, 0);
    let neighbours = Instances {
        features: vec![Feature { input: 0, transforms: Vec::new() }],
        rows: vec![vec![-1.0], vec![1.0]],
        weights: vec![-1.0, 1.0],
        intercept: 0.0,
        rule: Rule::Vote(1, Metric::Euclidean, Weighting::Uniform),
    };
    let mut model = model(neighbours, 2, rng);
    families::give_usual_ranges(&mut model);
    let shapes = Calculator::new(model).unwrap().effects().shapes;
    let [first, .., last] = shapes[0].steps[..] else { panic!("no steps") };
    assert_near(&[last.mean - first.mean, shapes[1].importance], &[13.8, 0.0], 1e-9);
}

#[test]
fn absurd_values_give_finite_answers() {
    let rng = &mut seeded(0, 0);
    for rule in RULES.into_iter().chain([Rule::Kernel(Kernel::Polynomial(1e9, -1e9, 6))]) {
        let calculator = Calculator::new(model(instances(rule, 20, 4, rng), 4, rng)).unwrap();
        let row = [f64::MAX, f64::MIN, 1e-320, 1e30];
        assert!((0.0..=1.0).contains(&calculator.risk(&row)));
        let explanation =
            calculator.explainer_against(&[vec![0.0; 4]], SCALES[1]).explain(&row, None);
        assert!(mean(explanation.values).is_finite());
    }
}

#[test]
fn kept_rows_that_do_not_fit_are_refused() {
    let damages: [fn(&mut Instances); 7] = [
        |it| it.rows[3].push(0.0),
        |it| it.rows[3][0] = f64::NAN,
        |it| it.weights.push(1.0),
        |it| it.weights[0] = 0.0,
        |it| it.features[0].input = 2,
        |it| it.rows.truncate(8),
        |it| it.rule = Rule::Kernel(Kernel::Polynomial(1.0, 0.0, 7)),
    ];
    for damage in damages {
        let rng = &mut seeded(0, 0);
        let mut neighbours = instances(RULES[2], 9, 2, rng);
        damage(&mut neighbours);
        assert!(model(neighbours, 2, rng).check().unwrap_err().to_string().contains("kept rows"));
    }
}
