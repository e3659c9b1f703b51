//! What the Learn page's lessons compute. They use invented patients, so they suit any model.

use riskglass_core::math::{ascending, by_magnitude, mean, sigmoid};
use riskglass_core::model::background::ROWS;
use riskglass_core::model::card::Example;
use riskglass_core::{Assessment, BLANK, Calculator, Explanation, Scale};
use serde::{Deserialize, Serialize};

use crate::Question;

const COHORT: usize = 2000;
/// A synthetic patient for the lessons has a higher risk than this share of the cohort.
const PATIENT_RANK: f64 = 0.88;

/// Synthetic patients, by ascending risk.
fn cohort(calculator: &Calculator) -> Vec<Vec<f64>> {
    let rows = calculator.synthetic_patients(COHORT);
    let risks: Vec<f64> = rows.iter().map(|row| calculator.risk(row)).collect();
    ascending(&risks).into_iter().map(|index| rows[index].clone()).collect()
}

/// The first of the model's examples that is complete and above the threshold, since it was
/// written to make clinical sense. Failing that, a synthetic patient.
fn patient(calculator: &Calculator) -> Vec<f64> {
    let model = calculator.model();
    let complete = |example: &Example| -> Option<Vec<f64>> {
        model
            .inputs
            .iter()
            .map(|input| {
                input.read(example.values.get(&input.name)?).ok().filter(|value| !value.is_nan())
            })
            .collect()
    };
    let example = model
        .card
        .examples
        .iter()
        .filter_map(complete)
        .find(|row| calculator.risk(row) >= model.threshold);
    example
        .unwrap_or_else(|| cohort(calculator).swap_remove((PATIENT_RANK * COHORT as f64) as usize))
}

/// A game between a few inputs, with all others fixed at the patient's values.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Coalitions {
    pub players: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Game {
    pub patient: Vec<f64>,
    /// The inputs that matter most for this patient.
    pub players: Vec<usize>,
    /// By bit mask over `players`.
    pub values: Vec<f64>,
    /// The explainer's answer for each player, which does not come from `values`.
    pub shapley: Vec<f64>,
}

impl Question for Coalitions {
    type Answer = Game;

    fn answer(&self, calculator: &Calculator) -> Game {
        let patient = patient(calculator);
        let overall = calculator.explainer(Scale::Probability).explain(&patient, None).values;
        let mut players = by_magnitude(&overall);
        players.truncate(self.players);
        let rows_for = |mask: usize| -> Vec<Vec<f64>> {
            let mixed = |reference: &Vec<f64>| {
                let mut row = patient.clone();
                let absent = players.iter().enumerate().filter(|(bit, _)| mask >> bit & 1 == 0);
                for (_, &input) in absent {
                    row[input] = reference[input];
                }
                row
            };
            calculator.model().background.iter().map(mixed).collect()
        };
        let values = (0..1 << players.len())
            .map(|mask| mean(rows_for(mask).iter().map(|row| calculator.risk(row))))
            .collect();
        let explanation =
            calculator.explainer_against(&rows_for(0), Scale::Probability).explain(&patient, None);
        Game {
            shapley: players.iter().map(|&input| explanation.values[input]).collect(),
            patient,
            players,
            values,
        }
    }
}

/// The lessons' patient, explained in a chosen way.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ExplainPatient {
    pub background: Background,
    pub samples: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Background {
    Cohort,
    LowestRisk,
    HighestRisk,
    TypicalValues,
}

impl Question for ExplainPatient {
    type Answer = (Vec<f64>, Explanation);

    fn answer(&self, calculator: &Calculator) -> Self::Answer {
        let patient = patient(calculator);
        // Evenly spaced through the quarter of the cohort at one end.
        let quarter = |rows: &mut dyn Iterator<Item = Vec<f64>>| {
            rows.step_by(COHORT / 4 / ROWS).take(ROWS).collect()
        };
        let background = match self.background {
            Background::Cohort => calculator.model().background.clone(),
            Background::LowestRisk => quarter(&mut cohort(calculator).into_iter()),
            Background::HighestRisk => quarter(&mut cohort(calculator).into_iter().rev()),
            Background::TypicalValues => vec![vec![BLANK; patient.len()]],
        };
        let explanation = calculator
            .explainer_against(&background, Scale::Probability)
            .explain(&patient, self.samples);
        (patient, explanation)
    }
}

/// The lessons' patient as their inputs are entered, those that tell least first.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Filling;

#[derive(Clone, Serialize, Deserialize)]
pub struct Progression {
    pub patient: Vec<f64>,
    pub order: Vec<usize>,
    /// With none entered, with one, and so on.
    pub assessments: Vec<Assessment>,
}

impl Question for Filling {
    type Answer = Progression;

    fn answer(&self, calculator: &Calculator) -> Progression {
        let patient = patient(calculator);
        let values = calculator.explainer(Scale::Probability).explain(&patient, None).values;
        let order = ascending(&values.iter().map(|value| value.abs()).collect::<Vec<_>>());
        let mut row = vec![BLANK; patient.len()];
        let mut assessments = vec![calculator.assess(&row)];
        for &input in &order {
            row[input] = patient[input];
            assessments.push(calculator.assess(&row));
        }
        Progression { patient, order, assessments }
    }
}

/// The cohort's mean risk as members are added.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Maximum;

#[derive(Clone, Serialize, Deserialize)]
pub struct Inflation {
    /// By the maximum and by the mean of the first member, the first two, and so on.
    pub by_count: Vec<[f64; 2]>,
    /// By the whole model.
    pub calibrated: f64,
}

impl Question for Maximum {
    type Answer = Inflation;

    fn answer(&self, calculator: &Calculator) -> Inflation {
        let cohort = calculator.synthetic_patients(COHORT);
        let mut by_count = vec![[0.0; 2]; calculator.model().members.len()];
        for row in &cohort {
            let (mut highest, mut total) = (0.0, 0.0);
            for ((count, means), risk) in (1..).zip(&mut by_count).zip(calculator.member_risks(row))
            {
                (highest, total) = (risk.max(highest), total + risk);
                *means = [
                    means[0] + highest / COHORT as f64,
                    means[1] + total / f64::from(count) / COHORT as f64,
                ];
            }
        }
        Inflation { by_count, calibrated: mean(cohort.iter().map(|row| calculator.risk(row))) }
    }
}

/// The cohort's risks, all shifted by the same log-odds so that their mean is `prevalence`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Rarer {
    pub prevalence: f64,
}

impl Question for Rarer {
    type Answer = Vec<f64>;

    fn answer(&self, calculator: &Calculator) -> Vec<f64> {
        const HALVINGS: usize = 40;
        let calibration = calculator.model().calibration();
        let log_odds: Vec<f64> = calculator
            .synthetic_patients(COHORT)
            .iter()
            .map(|row| calibration.log_odds(calculator.score(row)))
            .collect();
        let risks = |shift: f64| log_odds.iter().map(move |own| sigmoid(own + shift));
        let (mut shift, mut step) = (0.0, 32.0);
        for _ in 0..HALVINGS {
            shift += if mean(risks(shift)) < self.prevalence { step } else { -step };
            step /= 2.0;
        }
        risks(shift).collect()
    }
}
