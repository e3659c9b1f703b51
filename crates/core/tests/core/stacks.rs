//! What is peculiar to stacks. [`crate::families`] holds them to brute force with the rest.

use miniz_oxide::deflate::compress_to_vec_zlib;
use riskglass_core::math::random::{Rng, seeded};
use riskglass_core::predictor::ebm::{Axis, Bins, Ebm, Term};
use riskglass_core::predictor::feature::Feature;
use riskglass_core::predictor::instances::{Kernel, Metric, Rule, Weighting};
use riskglass_core::predictor::linear::{Linear, Product};
use riskglass_core::predictor::stack::{MAX_DEPTH, Stack};
use riskglass_core::{BLANK, Calculator, Combine, Model, ModelError, Predictor};

use crate::families::{Family, SCALES, assert_near, forest, linear, model, stacked};
use crate::instances::instances;
use crate::models;

fn machine(inputs: usize, rng: &mut Rng) -> Predictor {
    Predictor::Instances(instances(Rule::Kernel(Kernel::Radial(0.3)), 5, inputs, rng))
}

fn neighbours(inputs: usize, rng: &mut Rng) -> Predictor {
    let rule = Rule::Vote(3, Metric::Euclidean, Weighting::Distance);
    Predictor::Instances(instances(rule, 5, inputs, rng))
}

fn stack(bases: Vec<Predictor>, combiner: Predictor) -> Predictor {
    Predictor::Stack(Box::new(Stack { bases, combiner }))
}

fn alone(member: Predictor, inputs: usize) -> Model {
    Model { members: vec![member], ..model(&[], inputs, Combine::Max, &mut seeded(0, 0)) }
}

fn step_at(cut: f64) -> Predictor {
    let axes = vec![Axis { input: 0, bins: Bins::Cuts(vec![cut]), blank_bin: false }];
    Predictor::Ebm(Ebm { intercept: 0.0, terms: vec![Term { axes, scores: [-1.0, 2.0].into() }] })
}

/// For tests that damage its file.
pub fn small() -> Model {
    let rng = &mut seeded(0, 0);
    alone(stack(vec![stacked(&[machine, neighbours], linear, 3, rng)], step_at(0.0)), 3)
}

#[test]
fn kept_rows_serve_as_bases_and_as_combiners() {
    for combiner in [machine as Family, neighbours, forest] {
        let rng = &mut seeded(0, 0);
        let model = alone(stacked(&[machine, neighbours, forest], combiner, 7, rng), 7);
        let (calculator, patient) = (Calculator::new(model.clone()).unwrap(), models::row(7, rng));
        let values = calculator.explainer(SCALES[0]).explain(&patient, None).values;
        assert_near(&values, &models::shapley(&model, &patient, SCALES[0]), 1e-6);
    }
}

#[test]
fn values_add_up_when_the_patient_is_on_the_very_edge_of_a_step() {
    let rng = &mut seeded(0, 0);
    let (base, patient) = (crate::families::network(6, rng), models::row(6, rng));
    let score = base.log_odds(&patient);
    // An `f32` of the score is on the wrong side of one of these.
    for (cut, output) in [(score, 2.0), (score.next_up(), -1.0)] {
        let model = Model { calibrator: None, ..alone(stack(vec![base.clone()], step_at(cut)), 6) };
        let calculator = Calculator::new(model).unwrap();
        for samples in [None, Some(40)] {
            let explanation = calculator.explainer(SCALES[1]).explain(&patient, samples);
            assert_near(
                &[explanation.base + explanation.values.iter().sum::<f64>()],
                &[output],
                1e-9,
            );
        }
    }
}

#[test]
fn a_stack_has_its_bases_effects_and_needs_their_blanks_filled() {
    let line = |input, coefficient| {
        let factors = vec![Feature { input, transforms: Vec::new() }];
        Predictor::Linear(Linear { intercept: 0.0, terms: vec![Product { coefficient, factors }] })
    };
    let mut model = alone(stack(vec![line(0, 1.0), line(2, 0.5)], line(1, 3.0)), 3);
    crate::families::give_usual_ranges(&mut model);
    let calculator = Calculator::new(model.clone()).unwrap();
    let importances: Vec<f64> =
        calculator.effects().shapes.iter().map(|it| it.importance).collect();
    // The mean size of a standard normal is 0.8.
    assert_near(&importances, &[0.0, 0.0, 1.2], 0.2);
    let breakdown = calculator.breakdown(0, &[1.0, 1.0, 100.0]);
    let total = breakdown.base + breakdown.parts.iter().map(|part| part.1).sum::<f64>();
    assert_near(&[total], &[3.0 * Stack::feature(50.0)], 1e-9);

    model.inputs[1].fill = None;
    assert_eq!(model.check(), Ok(()));
    model.inputs[2].fill = None;
    assert!(model.check().unwrap_err().to_string().contains("a blank “x2” has no value"));
}

#[test]
fn a_stack_is_named_for_its_one_base_and_holds_what_its_parts_hold() {
    let cases: [(&[Family], Family, &str, bool); 4] = [
        (&[forest], linear, "random forest", false),
        (&[neighbours], linear, "nearest-neighbour model", true),
        (&[forest, linear], forest, "stack", false),
        (&[forest, linear], machine, "stack", true),
    ];
    for (bases, combiner, family, holds_patients) in cases {
        let stack = stacked(bases, combiner, 3, &mut seeded(0, 0));
        assert_eq!((stack.family(), stack.holds_patients()), (family, holds_patients));
    }
}

#[test]
fn a_stack_with_no_base_a_stray_combiner_or_too_many_levels_is_refused() {
    let rng = &mut seeded(0, 0);
    let open = |member| Calculator::from_bytes(&alone(member, 3).to_bytes().unwrap()).map(drop);
    let deepest = (0..MAX_DEPTH).fold(linear(3, rng), |base, _| stack(vec![base], step_at(0.0)));
    assert_eq!(open(deepest.clone()), Ok(()));
    for (member, problem) in [
        (stack(vec![deepest], step_at(0.0)), "nested 3 deep"),
        (stack(Vec::new(), step_at(0.0)), "1 to 1000 bases"),
        (stack(vec![linear(3, rng)], forest(3, rng)), "in the combiner"),
    ] {
        assert!(open(member).unwrap_err().to_string().contains(problem));
    }
}

#[test]
fn a_file_nested_without_end_is_refused_on_a_small_call_stack() {
    for level in [&b"\x81\xa5Stack\x81\xa8combiner"[..], b"\x81\xa5Stack\x81\xa5bases\x91"] {
        let unpacked = [&b"\x81\xa7members\x91"[..], &level.repeat(100_000)].concat();
        let file = [&b"\x89RGM\x03\x00"[..], &compress_to_vec_zlib(&unpacked, 1)].concat();
        // Half of what wasm has.
        let thread = std::thread::Builder::new().stack_size(512 << 10);
        let opened = thread.spawn(move || Model::from_bytes(&file)).unwrap().join().unwrap();
        assert_eq!(opened, Err(ModelError::Damaged("depth limit exceeded".into())));
    }
}

#[test]
fn a_file_of_format_3_opens_whole_and_gives_the_same_risks() {
    let file = include_bytes!("../../../../tests/fixtures/format3/stack.rgm");
    let calculator = Calculator::from_bytes(file).unwrap();
    let families = calculator.model().members[0].readers().into_iter().map(Predictor::family);
    assert_eq!(
        families.collect::<Vec<_>>(),
        ["support vector machine", "support vector machine", "nearest-neighbour model"]
    );
    for line in include_str!("../../../../tests/fixtures/format3/stack.csv").lines().skip(1) {
        let cells: Vec<f64> = line.split(',').map(|cell| cell.parse().unwrap_or(BLANK)).collect();
        let (row, then) = cells.split_at(calculator.model().inputs.len());
        let now = calculator.assess(row);
        // Kept rows are measured in `f32`, so the order of a sum shows in the eighth decimal.
        assert_near(&[now.risk, now.range.low, now.range.high], then, 1e-6);
    }
}
