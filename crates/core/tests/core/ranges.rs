use ndarray::Array2;
use riskglass_core::math::random::{Rng, SliceRandom, normal, seeded};
use riskglass_core::math::{logit, mean};
use riskglass_core::model::background;
use riskglass_core::model::joint::Joint;
use riskglass_core::model::uncertainty::{ShapeError, Uncertainty};
use riskglass_core::predictor::ebm::{Axis, Bins, Ebm, Term};
use riskglass_core::{Assessment, BLANK, Calculator, Combine, Model, Range, Reason, Verdict};

use crate::models;

const INPUTS: usize = 12;

/// Every pair of inputs is correlated at 0.8. `shape` gives each its distribution.
fn correlated(rows: usize, shape: fn(usize, f64) -> f64, rng: &mut Rng) -> Array2<f64> {
    let common: Vec<f64> = models::row(rows, rng);
    Array2::from_shape_fn((rows, INPUTS), |(row, input)| {
        shape(input, 0.8_f64.sqrt() * common[row] + 0.2_f64.sqrt() * normal(rng))
    })
}

/// Risk rises steadily with every input.
fn fitted_to(cohort: &Array2<f64>, rng: &mut Rng) -> Model {
    let cuts: Vec<f64> = (-40..=40).map(|step| f64::from(step) / 10.0 + 0.05).collect();
    let term = |input| Term {
        axes: vec![Axis { input, bins: Bins::Cuts(cuts.clone()), blank_bin: false }],
        scores: (-40..=41).map(|step| f64::from(step) * (0.01 + input as f64 * 0.001)).collect(),
    };
    let ebm = Ebm { intercept: -1.0, terms: (0..INPUTS).map(term).collect() };
    let mut model = models::model(INPUTS, vec![ebm], Combine::Max, rng);
    model.joint = Joint::fit(&model.inputs, cohort.view(), &vec![0.0; cohort.nrows()]);
    model
}

/// How often the range holds the full-input risk, and its mean width.
fn coverage_and_width(model: Model, patients: &Array2<f64>, entered: usize) -> (f64, f64) {
    let (calculator, rng) = (Calculator::new(model).unwrap(), &mut seeded(9, 0));
    let mut inputs: Vec<usize> = (0..INPUTS).collect();
    let mut results = Vec::new();
    for patient in patients.rows() {
        let mut partial = patient.to_vec();
        inputs.shuffle(rng);
        for &input in &inputs[entered..] {
            partial[input] = BLANK;
        }
        let range = calculator.assess(&partial).range;
        results.push((
            f64::from(range.contains(calculator.risk(&patient.to_vec()))),
            range.high - range.low,
        ));
    }
    (mean(results.iter().map(|result| result.0)), mean(results.iter().map(|result| result.1)))
}

#[test]
fn correlated_inputs_narrow_the_range_and_it_still_covers() {
    let normals: fn(usize, f64) -> f64 = |_, z| z;
    let mixed: fn(usize, f64) -> f64 =
        |input, z| [z, f64::from(z > 0.5), libm::exp(z / 2.0)][input % 3];
    for (name, shape) in [("normal", normals), ("mixed", mixed)] {
        let rng = &mut seeded(3, 0);
        let (model, patients) =
            (fitted_to(&correlated(4000, shape, rng), rng), correlated(1000, shape, rng));
        let mut independent = model.clone();
        independent.joint.correlation = Array2::eye(INPUTS).into_iter().collect();
        for entered in [3, 5, 10] {
            let (coverage, width) = coverage_and_width(model.clone(), &patients, entered);
            let (_, independent_width) =
                coverage_and_width(independent.clone(), &patients, entered);
            println!(
                "{name}, {entered} entered: covers {coverage:.3}, width {width:.3} against {independent_width:.3}"
            );
            assert!((0.85..=0.95).contains(&coverage));
            assert!(width < 0.85 * independent_width);
        }
    }
}

#[test]
fn a_complete_patient_has_no_range_unless_the_model_records_its_uncertainty() {
    let rng = &mut seeded(0, 0);
    let calculator = Calculator::new(fitted_to(&correlated(200, |_, z| z, rng), rng)).unwrap();
    let Assessment { risk, range, estimate, .. } = calculator.assess(&[0.3; INPUTS]);
    assert_eq!([range, estimate], [Range { low: risk, high: risk }; 2]);
}

/// Every row's log-odds has this standard error.
fn with_error(error: f32) -> Calculator {
    let rng = &mut seeded(0, 0);
    let uncertainty = Uncertainty {
        intercept: vec![error],
        shapes: vec![ShapeError { knots: vec![0.0], errors: vec![vec![0.0]] }; INPUTS],
        extrapolates: false,
        extra_variance: 0.0,
        competing: None,
    };
    let model = fitted_to(&correlated(2000, |_, z| z, rng), rng);
    Calculator::new(Model { uncertainty: Some(uncertainty), ..model }).unwrap()
}

#[test]
fn the_two_doubts_add_as_independent_errors() {
    let mut row = [BLANK; INPUTS];
    row[..3].fill(0.0);
    let assessment = with_error(0.5).assess(&row);
    let width = |range: Range| logit(range.high) - logit(range.low);
    let of_cohort = width(assessment.cohort_range.unwrap());
    assert!((of_cohort - 2.0 * 1.644_854 * 0.5).abs() < 1e-5);
    // The inputs are normal and act in a straight line, so the blanks' doubt is normal too.
    let expected = libm::hypot(width(assessment.range), of_cohort);
    assert!((width(assessment.estimate) / expected - 1.0).abs() < 0.03);
}

#[test]
fn a_verdict_needs_the_whole_range_on_one_side() {
    let assessment = with_error(0.5).assess(&[0.3; INPUTS]);
    let Range { low, high } = assessment.estimate;
    let too_close = Verdict::Undecided(Reason::TooClose);
    assert_eq!(
        [low - 0.01, low, low + 0.01, high, high + 0.01].map(|it| assessment.verdict(it)),
        [Verdict::Above, Verdict::Above, too_close, too_close, Verdict::Below]
    );
}

#[test]
fn too_few_inputs_is_said_only_where_more_could_give_a_verdict() {
    let calculator = with_error(0.5);
    let reason = |blanks: usize| {
        let mut row = [0.3; INPUTS];
        row[..blanks].fill(BLANK);
        let assessment = calculator.assess(&row);
        assessment.verdict(assessment.risk).reason()
    };
    assert_eq!([1, 11].map(reason), [Some(Reason::TooClose), Some(Reason::TooFewInputs)]);
}

#[test]
fn background_rows_match_the_cohorts_risk_and_copy_no_patient() {
    let rng = &mut seeded(0, 0);
    let cohort = correlated(500, |_, z| z, rng);
    let calculator = Calculator::new(fitted_to(&cohort, rng)).unwrap();
    let cohort_risk = mean(cohort.rows().into_iter().map(|row| calculator.risk(&row.to_vec())));
    let rows =
        background::choose(&calculator.model().joint, |row| calculator.risk(row), cohort_risk)
            .unwrap();
    assert_eq!(rows.len(), 25);
    assert!((mean(rows.iter().map(|row| calculator.risk(row))) - cohort_risk).abs() < 0.002);
    assert!(rows.iter().flatten().all(|value| !cohort.iter().any(|real| real == value)));
}
