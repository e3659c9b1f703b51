//! A model against a rival, on the patients for whom both have a prediction.

use riskglass_core::Calculator;
use riskglass_core::math::sorted;
use riskglass_core::model::card::{Estimate, OperatingPoint};
use riskglass_core::text::counted;
use riskglass_stats::Curve;
use riskglass_stats::resampled::Paired;
use riskglass_table::{Mapping, RowReader};
use serde::{Deserialize, Serialize};

use super::external::{ExternalCohort, read_patients};
use crate::cohort::guards::odd_values::likely_code;
use crate::cohort::shape;
use crate::error::StudyError;
use crate::evaluate::breakdown::observed_among;
use crate::recipe::Recipe;

pub enum Rival<'a> {
    /// It holds a risk if it is in percent, or if all of its values lie between 0 and 1, and otherwise a score.
    Column { name: &'a str, missing: &'a [String] },
    /// `mapping` is that of the model which is being validated.
    Model { name: &'a str, calculator: &'a Calculator, mapping: &'a Mapping },
}

/// Each pair is the model's figure and then the rival's, and each difference is the first less the second.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contest {
    pub name: String,
    pub patients: usize,
    pub auc: Compared,
    /// A score has neither of these.
    pub brier: Option<Compared>,
    pub net_benefit: Option<Compared>,
    /// A score's thresholds are its quantiles.
    pub curves: [Vec<OperatingPoint>; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compared {
    pub both: [Estimate; 2],
    pub paired: Paired,
}

/// By patient, with NaN for one who has none.
struct Predictions {
    values: Vec<f64>,
    are_risks: bool,
}

impl ExternalCohort<'_> {
    pub(super) fn contest(
        &self,
        own: &[f64],
        rival: &Rival,
        warnings: &mut Vec<String>,
    ) -> Result<Contest, StudyError> {
        let (name, Predictions { values, are_risks }) = match *rival {
            Rival::Column { name, missing } => (name, self.of_column(name, missing, warnings)?),
            Rival::Model { name, calculator, mapping } => {
                let unusable = |error: StudyError| StudyError::Rival {
                    name: name.into(),
                    problem: format!("cannot be used: {error}"),
                };
                (name, self.of_model(calculator, mapping).map_err(unusable)?)
            }
        };
        let rows: Vec<usize> = (0..values.len()).filter(|&row| !values[row].is_nan()).collect();
        let observed = observed_among(&rows, &self.events, self.timing());
        if observed.count(true).min(observed.count(false)) < 2 {
            return Err(StudyError::Rival {
                name: name.into(),
                problem: "has a value for too few patients with one of the outcomes".into(),
            });
        }
        if let blank @ 1.. = values.len() - rows.len() {
            warnings.push(format!(
                "“{name}” is blank for {}, who are left out of that comparison",
                counted(blank, "patient")
            ));
        }
        let [own, mut other] =
            [own, &values].map(|all| rows.iter().map(|&row| all[row]).collect::<Vec<_>>());
        if !are_risks {
            other = as_quantiles(&other);
        }
        let (both, threshold) = ([&own[..], &other], self.model.threshold);
        let auc = Compared {
            both: both.map(|risks| observed.auc(risks)),
            paired: observed.auc_difference(both),
        };
        if auc.both[1].high < 0.5 {
            warnings.push(format!("higher values of “{name}” go with fewer events, so its AUC is below 0.5; reverse it for a fair comparison"));
        }
        let are_both_risks = are_risks && self.model.gives_risk();
        Ok(Contest {
            name: name.into(),
            patients: rows.len(),
            auc,
            brier: are_both_risks.then(|| Compared {
                both: both.map(|risks| observed.brier(risks)),
                paired: observed.brier_difference(both),
            }),
            net_benefit: are_both_risks.then(|| Compared {
                both: both.map(|risks| observed.net_benefit(risks, threshold)),
                paired: observed.net_benefit_difference(both, threshold),
            }),
            curves: both.map(|risks| {
                Curve::exact(&observed.predictions(risks, threshold)).to_stored(threshold)
            }),
        })
    }

    fn of_column(
        &self,
        name: &str,
        missing: &[String],
        warnings: &mut Vec<String>,
    ) -> Result<Predictions, StudyError> {
        let (mut table, column) = (self.table.clone(), self.table.find(name)?);
        table.set_missing(column, missing);
        let (all, scale) =
            (table.numbers(column)?, if table.unit(column) == Some("%") { 100.0 } else { 1.0 });
        let values: Vec<f64> = self.rows.iter().map(|&row| all[row] / scale).collect();
        let present = sorted(values.iter().copied());
        let negative = &present[..present.partition_point(|&value| value < 0.0)];
        let lone_negative = (negative.len() > 1 && negative.first() == negative.last())
            .then(|| (negative[0], negative.len()));
        if let Some((code, count)) = likely_code(&present).or(lone_negative) {
            warnings.push(format!("“{name}” is {code} for {}, which is taken as a value; if it means missing, state it as a code", counted(count, "patient")));
        }
        // A yes or no is the result of a test, and no risk.
        let are_risks = present.iter().all(|value| (0.0..=1.0).contains(value))
            && present.iter().any(|value| value.fract() != 0.0);
        Ok(Predictions { values, are_risks })
    }

    fn of_model(
        &self,
        calculator: &Calculator,
        mapping: &Mapping,
    ) -> Result<Predictions, StudyError> {
        let rival = calculator.model();
        if let Some((own, other)) = self.model.card.time.as_ref().zip(rival.card.time.as_ref())
            && !own.unit.is_empty()
            && !other.unit.is_empty()
            && own.unit != other.unit
        {
            return Err(StudyError::OtherTimeUnit([own.unit.clone(), other.unit.clone()]));
        }
        let moved = match (self.horizon, rival.card.horizon_time()) {
            (Some(horizon), Some(own)) if horizon != own => Some(calculator.at(horizon)?),
            _ => None,
        };
        // What was said of a column's unit holds only for an input in the same one.
        for (own, other) in self.model.inputs.iter().filter_map(|own| {
            Some((own, rival.inputs.iter().find(|other| other.name == own.name)?))
        }) {
            let [own_units, other_units] =
                [own, other].map(|input| input.as_number().map(|it| (&it.unit, &it.conversion)));
            if own_units != other_units && mapping.source(&own.name).unit.is_some() {
                return Err(StudyError::OtherInputUnit(own.name.clone()));
            }
        }
        let mut table = self.table.clone();
        shape::add_model_columns(&mut table, rival, &Recipe::of_model(rival)?)
            .map_err(|error| StudyError::Shaping(error.to_string()))?;
        let reader = RowReader::mapped(&table, &rival.inputs, mapping)?.defined_for(rival);
        let patients = read_patients(&reader, &self.rows, &mut Vec::new())?;
        let scores =
            moved.as_ref().unwrap_or(calculator).scores(patients.iter().map(Vec::as_slice));
        Ok(Predictions {
            values: scores.into_iter().map(|score| rival.calibration().risk(score)).collect(),
            are_risks: rival.gives_risk(),
        })
    }
}

/// The share of the scores that are below each.
fn as_quantiles(scores: &[f64]) -> Vec<f64> {
    let ascending = sorted(scores.iter().copied());
    scores
        .iter()
        .map(|&score| {
            ascending.partition_point(|&other| other < score) as f64 / scores.len() as f64
        })
        .collect()
}
