//! Finds inputs whose effect runs against their own shape for many patients, as pairs can make it.
//!
//! Synthetic patients are moved between typical values of one input. Where the shape says that such
//! a move matters, it counts those whose risk clearly goes the other way.

use riskglass_core::math::{mean, quantile, sorted};
use riskglass_core::model::card::Reversal;
use riskglass_core::{Calculator, Predictor};

const PATIENTS: usize = 200;
/// Of the patients' own values, those that they are moved between.
const SHARES: [f64; 5] = [0.05, 0.25, 0.5, 0.75, 0.95];
/// In log-odds: the least change of the shape that matters.
const MIN_SHAPE_CHANGE: f64 = 0.1;
/// The least change of a patient's risk that is clear.
const MIN_RISK_CHANGE: f64 = 0.01;
const MANY: f64 = 0.1;

pub(crate) fn find(calculator: &Calculator) -> Vec<Reversal> {
    let model = calculator.model();
    let terms = || model.members.iter().filter_map(Predictor::as_ebm).flat_map(|ebm| &ebm.terms);
    let patients = calculator.synthetic_patients(PATIENTS);
    let reversal = |input: usize| {
        let own = sorted(patients.iter().map(|row| row[input]));
        let mut values = match model.inputs[input].as_number() {
            Some(_) => SHARES.map(|share| quantile(&own, share)).to_vec(),
            None => own,
        };
        values.dedup();
        let with = |row: &Vec<f64>, value: f64| {
            let mut row = row.clone();
            row[input] = value;
            row
        };
        let shape = |&value: &f64| {
            let row = with(&patients[0], value);
            let mains =
                terms().filter(|term| matches!(&term.axes[..], [only] if only.input == input));
            mean(mains.map(|term| term.score(&row)))
        };
        let shape: Vec<f64> = values.iter().map(shape).collect();
        let is_reversed = |row: &Vec<f64>| {
            let risks: Vec<f64> =
                values.iter().map(|&value| calculator.risk(&with(row, value))).collect();
            let points = || shape.iter().zip(&risks);
            points().any(|(from, before)| {
                points().any(|(to, after)| {
                    to - from > MIN_SHAPE_CHANGE && before - after > MIN_RISK_CHANGE
                })
            })
        };
        let share = mean(patients.iter().map(|row| f64::from(is_reversed(row))));
        (share >= MANY).then(|| Reversal { label: model.inputs[input].label.clone(), share })
    };
    let is_paired = |&input: &usize| {
        terms().any(|term| term.axes.len() > 1 && term.axes.iter().any(|axis| axis.input == input))
    };
    (0..model.inputs.len()).filter(is_paired).filter_map(reversal).collect()
}
