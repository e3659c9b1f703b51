//! Trees, linear models, networks and mixtures of them, against their definitions.

use riskglass_core::explain::BlackBox;
use riskglass_core::math::random::{Rng, RngExt, normal, seeded};
use riskglass_core::math::{mean, sigmoid};
use riskglass_core::predictor::ebm::Bins;
use riskglass_core::predictor::feature::{Feature, Transform};
use riskglass_core::predictor::linear::{Linear, Product};
use riskglass_core::predictor::network::{Activation, Layer, Network};
use riskglass_core::predictor::stack::Stack;
use riskglass_core::predictor::trees::{MAX_DEPTH, Node, Trees};
use riskglass_core::{BLANK, Calculator, Combine, Model, Predictor, Scale};

use crate::models::{self, Shape};

pub const SCALES: [Scale; 2] = [Scale::Probability, Scale::LogOdds];

fn grow(inputs: usize, depth: usize, leaf: fn(&mut Rng) -> f64, rng: &mut Rng) -> Vec<Node> {
    let (input, cut) = (rng.random_range(0..inputs), normal(rng));
    let test = match rng.random_range(0..10) {
        _ if depth == 0 => return vec![Node::Leaf(leaf(rng))],
        0 => return vec![Node::Leaf(leaf(rng))],
        1 => Node::Split(
            input,
            Box::new((Bins::Cuts(vec![cut, cut + 1.0]), vec![true, false, true, rng.random()])),
        ),
        _ => Node::Cut(input, cut, rng.random()),
    };
    [vec![test], grow(inputs, depth - 1, leaf, rng), grow(inputs, depth - 1, leaf, rng)].concat()
}

fn boosted(inputs: usize, rng: &mut Rng) -> Predictor {
    let trees = (0..30).map(|_| grow(inputs, 5, |rng| 0.25 * normal(rng), rng)).collect();
    Predictor::Trees(Trees { is_forest: false, scale: Scale::LogOdds, intercept: -1.0, trees })
}

pub fn forest(inputs: usize, rng: &mut Rng) -> Predictor {
    let trees = (0..10).map(|_| grow(inputs, 8, |rng| rng.random::<f64>() / 10.0, rng)).collect();
    Predictor::Trees(Trees { is_forest: true, scale: Scale::Probability, intercept: 0.0, trees })
}

pub fn feature(input: usize, rng: &mut Rng) -> Feature {
    let bend = match rng.random_range(0..3) {
        0 => Transform::AtLeast(0.0),
        1 => Transform::Lookup(Bins::Cuts(vec![0.0]), vec![-1.0, 0.5]),
        _ => Transform::Multiply(0.5),
    };
    Feature { input, transforms: vec![Transform::Impute(0.3), Transform::Add(normal(rng)), bend] }
}

pub fn linear(inputs: usize, rng: &mut Rng) -> Predictor {
    let term = |index: usize| Product {
        factors: (0..=index % 3).map(|_| feature(rng.random_range(0..inputs), rng)).collect(),
        coefficient: 0.4 * normal(rng),
    };
    Predictor::Linear(Linear { intercept: -0.5, terms: (0..2 * inputs).map(term).collect() })
}

pub fn network(inputs: usize, rng: &mut Rng) -> Predictor {
    use Activation::*;
    let features = (0..inputs + 2).map(|index| feature(index % inputs, rng)).collect();
    let mut sources = inputs + 2;
    let layer = |(units, activation)| {
        let weights = (0..units).map(|_| models::row(sources, rng)).collect();
        sources = units;
        Layer { weights, biases: models::row(units, rng), activation }
    };
    let layers = [(7, Relu), (5, Tanh), (3, Logistic), (1, Identity)].map(layer).into();
    Predictor::Network(Network { features, layers })
}

pub fn ebm_of_triples(inputs: usize, rng: &mut Rng) -> Predictor {
    let shape = Shape { inputs, members: 1, combine: Combine::Max, order: 3, disagreement: 0.4 };
    Predictor::Ebm(models::members(shape, rng).remove(0))
}

pub fn stacked(bases: &[Family], combiner: Family, inputs: usize, rng: &mut Rng) -> Predictor {
    let bases: Vec<Predictor> = bases.iter().map(|base| base(inputs, rng)).collect();
    Predictor::Stack(Box::new(Stack { combiner: combiner(bases.len(), rng), bases }))
}

fn stack(inputs: usize, rng: &mut Rng) -> Predictor {
    stacked(&[forest, linear, network, ebm_of_triples], network, inputs, rng)
}

/// A stack within a stack, whose combiner is a step function.
fn calibrated_stack(inputs: usize, rng: &mut Rng) -> Predictor {
    let inner: Family = |inputs, rng| stacked(&[boosted, linear], forest, inputs, rng);
    stacked(&[inner], ebm_of_triples, inputs, rng)
}

pub type Family = fn(usize, &mut Rng) -> Predictor;
const FAMILIES: [Family; 7] =
    [boosted, forest, linear, network, ebm_of_triples, stack, calibrated_stack];

pub fn model(families: &[Family], inputs: usize, combine: Combine, rng: &mut Rng) -> Model {
    let members = families.iter().map(|family| family(inputs, rng)).collect();
    Model { members, ..models::model(inputs, Vec::new(), combine, rng) }
}

pub fn give_usual_ranges(model: &mut Model) {
    for input in &mut model.inputs {
        let riskglass_core::Kind::Number(number) = &mut input.kind else { unreachable!() };
        number.usual = riskglass_core::Range { low: -3.0, high: 3.0 };
        number.seen = number.usual;
    }
}

#[track_caller]
pub fn assert_near(got: &[f64], want: &[f64], tolerance: f64) {
    assert_eq!(got.len(), want.len());
    assert!(got.iter().zip(want).all(|(a, b)| (a - b).abs() < tolerance), "{got:?}\n{want:?}");
}

#[test]
fn every_family_and_mixture_agrees_with_brute_force() {
    let lone = FAMILIES.chunks(1).map(|family| (family, Combine::Max));
    let mixtures = [Combine::Max, Combine::Mean].map(|combine| (&FAMILIES[..], combine));
    for (families, combine) in lone.chain(mixtures) {
        for (seed, inputs) in (0..).zip([1, 2, 5, 7, 9, 10]) {
            let rng = &mut seeded(seed, 0);
            let mut model = model(families, inputs, combine, rng);
            model.calibrator = model.calibrator.filter(|_| seed % 2 == 0);
            let mut patient = models::row(inputs, rng);
            if model.members.iter().all(|member| member.needs_filled().is_empty()) {
                (model.inputs[0].fill, patient[0]) = (None, BLANK);
            }
            let calculator = Calculator::from_bytes(&model.to_bytes().unwrap()).unwrap();
            for scale in SCALES {
                let explanation = calculator.explainer(scale).explain(&patient, None);
                assert_eq!(explanation.standard_errors, None);
                assert_near(
                    &[explanation.output],
                    &[models::output(&model, &patient, scale)],
                    1e-12,
                );
                assert_near(&explanation.values, &models::shapley(&model, &patient, scale), 1e-6);
            }
        }
    }
}

#[test]
fn a_background_of_several_batches_is_averaged() {
    let rng = &mut seeded(0, 0);
    let (mut model, patient) = (model(&[boosted], 6, Combine::Max, rng), models::row(6, rng));
    model.background = (0..129).map(|_| models::row(6, rng)).collect();
    let calculator = Calculator::new(model.clone()).unwrap();
    for (scale, samples, tolerance) in
        [(SCALES[0], None, 1e-6), (SCALES[1], None, 1e-9), (SCALES[0], Some(40), 0.01)]
    {
        let values = calculator.explainer(scale).explain(&patient, samples).values;
        assert_near(&values, &models::shapley(&model, &patient, scale), tolerance);
    }
}

#[test]
fn sixteen_inputs_are_exact_and_more_are_sampled() {
    for (inputs, is_exact) in [(16, true), (40, false)] {
        let rng = &mut seeded(0, 0);
        // A costly combiner lowers the limit, so the stacks are left out.
        let calculator =
            Calculator::new(model(&FAMILIES[..5], inputs, Combine::Mean, rng)).unwrap();
        let explanation = calculator.explainer(SCALES[0]).explain(&models::row(inputs, rng), None);
        assert_eq!(explanation.standard_errors.is_none(), is_exact);
        assert_near(
            &[explanation.base + explanation.values.iter().sum::<f64>()],
            &[explanation.output],
            1e-9,
        );
    }
}

#[test]
fn a_sum_is_exact_on_its_own_scale_at_any_width() {
    let sums: [(Family, Scale); 4] = [
        (boosted, SCALES[1]),
        (linear, SCALES[1]),
        (ebm_of_triples, SCALES[1]),
        (forest, SCALES[0]),
    ];
    for (family, scale) in sums {
        let rng = &mut seeded(0, 0);
        let model = Model { calibrator: None, ..model(&[family], 60, Combine::Max, rng) };
        let patient = models::row(60, rng);
        let explanation =
            Calculator::new(model.clone()).unwrap().explainer(scale).explain(&patient, None);
        assert_eq!(explanation.standard_errors, None);

        // Sampling the definition knows nothing of terms or trees.
        let plan = BlackBox::new(60, (0..60).collect(), 6000);
        let worth = |coalition: usize| {
            let mixed = |row: &Vec<f64>| -> Vec<f64> {
                (0..60)
                    .map(
                        |i| if plan.coalitions().holds(coalition, i) { patient[i] } else { row[i] },
                    )
                    .collect()
            };
            mean(model.background.iter().map(|row| models::output(&model, &mixed(row), scale)))
        };
        let worth: Vec<f64> = (0..plan.coalitions().count()).map(worth).collect();
        let sampled = plan.explain(&worth, explanation.base, explanation.output);
        let errors = sampled.standard_errors.unwrap();
        assert!((0..60).all(|i| (sampled.values[i] - explanation.values[i]).abs() < 4.5 * errors[i] + 1e-9));
    }
}

#[test]
fn standard_errors_cover_the_truth_in_one_round_and_as_rounds_refine_it() {
    for family in [boosted, network] {
        let (mut z_scores, mut sizes) = ([vec![], vec![]], [0.0; 2]);
        for seed in 0..30 {
            let rng = &mut seeded(seed, 0);
            let calculator = Calculator::new(model(&[family], 14, Combine::Max, rng)).unwrap();
            let (explainer, patient) = (calculator.explainer(SCALES[0]), models::row(14, rng));
            let exact = explainer.explain(&patient, None).values;
            let round =
                |round| explainer.explain_round(&patient, Some(512), 8 * seed as usize + round);
            let mut refined = round(0);
            for rounds in 1..8 {
                refined.refine(&round(rounds));
            }
            for (stage, sampled) in [round(0), refined].into_iter().enumerate() {
                // So few inputs may differ that the samples cover them.
                let Some(errors) = sampled.standard_errors else { continue };
                sizes[stage] += errors.iter().sum::<f64>();
                z_scores[stage].extend(
                    (0..14)
                        .filter(|&i| errors[i] > 0.0)
                        .map(|i| (sampled.values[i] - exact[i]) / errors[i]),
                );
            }
        }
        for z_scores in z_scores {
            let covered = mean(z_scores.iter().map(|z| f64::from(z.abs() < 1.96)));
            assert!(z_scores.len() > 250 && (0.9..0.99).contains(&covered), "{covered}");
        }
        assert!(sizes[1] < 0.4 * sizes[0], "{sizes:?}");
    }
}

#[test]
fn the_range_of_blanks_scores_its_draws_as_single_rows() {
    let rng = &mut seeded(0, 0);
    let calculator = Calculator::new(model(&FAMILIES, 5, Combine::Mean, rng)).unwrap();
    let (row, draws) = (models::row(5, rng), [[0.1, -2.0], [1.5, 0.7]]);
    let together = calculator
        .ensemble()
        .score_draws(&row, &models::two_draws([(3, &[0.1, 1.5]), (1, &[-2.0, 0.7])]));
    let alone =
        draws.map(|[fourth, second]| calculator.score(&[row[0], second, row[2], fourth, row[4]]));
    assert_eq!(together, alone);
}

#[test]
fn a_logistic_models_shapes_are_its_lines_and_its_breakdown_adds_up() {
    let term = |(input, coefficient)| Product {
        coefficient,
        factors: vec![Feature { input, transforms: Vec::new() }],
    };
    let linear = Linear { intercept: -1.0, terms: [(0, 2.0), (1, -0.5)].map(term).into() };
    let mut model = Model {
        members: vec![Predictor::Linear(linear)],
        ..model(&[], 3, Combine::Max, &mut seeded(0, 0))
    };
    give_usual_ranges(&mut model);
    let calculator = Calculator::new(model).unwrap();
    let shapes = calculator.effects().shapes;
    let slope = |input: usize| {
        let [first, .., last] = shapes[input].steps[..] else { return 0.0 };
        (last.mean - first.mean) / (last.value - first.value)
    };
    assert_near(&[0, 1, 2].map(slope), &[2.0, -0.5, 0.0], 1e-9);
    // The mean size of a standard normal is 0.8.
    assert_near(&[0, 1, 2].map(|input| shapes[input].importance), &[1.6, 0.4, 0.0], 0.2);

    let breakdown = calculator.breakdown(0, &[1.0, 2.0, 3.0]);
    let total = breakdown.base + breakdown.parts.iter().map(|part| part.1).sum::<f64>();
    assert_near(&[sigmoid(total)], &[0.5], 1e-12);
}

#[test]
fn a_mixture_is_described_by_its_families() {
    let describe =
        |families: &[Family]| model(families, 2, Combine::Mean, &mut seeded(0, 0)).describe();
    assert_eq!(describe(&[boosted]), "one boosted tree ensemble");
    assert_eq!(
        describe(&[forest, network, forest]),
        "the mean of 2 random forests and 1 neural network"
    );
}

#[test]
fn a_tree_that_is_not_whole_or_is_too_deep_is_refused() {
    let (cut, leaf) = (Node::Cut(0, 0.0, true), Node::Leaf(0.5));
    let chain = |depth: usize| [vec![cut.clone(); depth], vec![leaf.clone(); depth + 1]].concat();
    let check = |tree: Vec<Node>| {
        let trees =
            Trees { is_forest: false, scale: Scale::LogOdds, intercept: 0.0, trees: vec![tree] };
        Model {
            members: vec![Predictor::Trees(trees)],
            ..model(&[], 1, Combine::Max, &mut seeded(0, 0))
        }
        .check()
    };
    assert_eq!(check(chain(MAX_DEPTH)), Ok(()));
    let beyond = vec![Node::Cut(1, 0.0, true), leaf.clone(), leaf.clone()];
    for tree in [
        vec![],
        vec![cut.clone(), leaf.clone()],
        vec![leaf.clone(); 2],
        chain(MAX_DEPTH + 1),
        beyond,
    ] {
        assert!(check(tree).unwrap_err().to_string().contains("tree 1 is malformed"));
    }
}

#[test]
fn absurd_values_give_finite_answers() {
    let rng = &mut seeded(0, 0);
    for family in FAMILIES {
        let calculator = Calculator::new(model(&[family], 4, Combine::Max, rng)).unwrap();
        let row = [f64::MAX, f64::MIN, 1e-320, 1e30];
        assert!((0.0..=1.0).contains(&calculator.risk(&row)));
        for scale in SCALES {
            let explainer = calculator.explainer_against(&[vec![0.0; 4]], scale);
            assert!(explainer.explain(&row, None).values.iter().all(|value| value.is_finite()));
        }
    }
}

/// A small model with a member of each new family, for tests that damage its file.
pub fn small() -> Model {
    let rng = &mut seeded(0, 0);
    let mut model = model(&[boosted, linear, network], 3, Combine::Mean, rng);
    if let Predictor::Trees(trees) = &mut model.members[0] {
        trees.trees.truncate(2);
    }
    model
}
