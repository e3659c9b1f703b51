//! All that is measured of a model on another cohort, and the record of it on the model's card.

use ndarray::Array1;
use riskglass_core::math::{distinct, sorted};
use riskglass_core::model::card::{Breakdown, CaseMix, Estimate, Performance, RecordedValidation};
use riskglass_core::model::joint::{Step, marginal};
use riskglass_core::text::counted;
use riskglass_core::{Input, MIN_PATIENTS, Model};
use riskglass_stats::calibration_curve::CalibrationCurve;
use riskglass_stats::performance;
use riskglass_stats::validation_size::PatientsNeeded;
use riskglass_table::ColumnKind;
use serde::{Deserialize, Serialize};

use super::external::ExternalCohort;
use super::rivals::{Contest, Rival};
use crate::cohort::grouping::{Grouping, thirds};
use crate::error::StudyError;
use crate::evaluate::breakdown::{breakdown, measurable};
use crate::recipe::{MIN_EVENTS, Recipe};

const MAX_GROUPS: usize = 250;
/// A measurement with more values than this is divided into thirds, unless cuts are given.
const MAX_VALUES: usize = 20;

/// What is asked of a validation, beyond its usual measures.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ValidationPlan {
    pub by: Grouping,
    /// The ends of the decision curve. By default, it covers nearly every patient's risk.
    pub thresholds: Option<[f64; 2]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExternalValidation {
    pub patients: usize,
    /// Fewer, where some were censored.
    pub effective_patients: usize,
    pub events: usize,
    /// Which level is the event, in words.
    pub event: String,
    /// Completes "the risk …", for an outcome in time.
    pub horizon: Option<String>,
    pub performance: Performance,
    pub calibration: Option<CalibrationCurve>,
    pub threshold: f64,
    /// At that threshold.
    pub net_benefit: Estimate,
    pub thresholds: Option<[f64; 2]>,
    pub needed: PatientsNeeded,
    /// By input.
    pub case_mix: Vec<CaseMix>,
    pub by: Option<Breakdown>,
    pub against: Vec<Contest>,
    pub warnings: Vec<String>,
}

impl ExternalCohort<'_> {
    pub fn validate(
        &self,
        plan: &ValidationPlan,
        rivals: &[Rival],
    ) -> Result<ExternalValidation, StudyError> {
        if plan.thresholds.is_some_and(|[from, to]| !(0.0 <= from && from < to && to < 1.0)) {
            return Err(StudyError::ThresholdRange);
        }
        let (observed, risks, threshold) = (self.everyone(), self.risks(), self.model.threshold);
        let mut warnings = self.warnings.clone();
        let (measures, method) =
            (observed.measures(&risks, threshold), format!("another cohort{}", self.weighting));
        let contests = rivals.iter().map(|rival| self.contest(&risks, rival, &mut warnings));
        let against = contests.collect::<Result<_, _>>()?;
        let horizon =
            |time: f64| self.model.card.horizon.clone().unwrap_or(format!("by time {time}"));
        Ok(ExternalValidation {
            patients: risks.len(),
            effective_patients: observed.total().round() as usize,
            events: observed.count(true),
            event: self.event.clone(),
            horizon: self.horizon.map(horizon),
            performance: Performance {
                measures,
                ..performance(&method, true, &observed.predictions(&risks, threshold), threshold)
            },
            calibration: CalibrationCurve::fit(&observed, &risks),
            threshold,
            net_benefit: observed.net_benefit(&risks, threshold),
            thresholds: plan.thresholds,
            needed: PatientsNeeded::new(
                measures.observed_risk.estimate,
                measures.auc.estimate,
                &risks,
            ),
            case_mix: self
                .model
                .inputs
                .iter()
                .enumerate()
                .map(|(index, input)| self.case_mix(index, input))
                .collect(),
            by: self.by_group(&plan.by, &risks, &mut warnings)?,
            against,
            warnings,
        })
    }

    fn by_group(
        &self,
        grouping: &Grouping,
        risks: &[f64],
        warnings: &mut Vec<String>,
    ) -> Result<Option<Breakdown>, StudyError> {
        let Some(name) = &grouping.column else { return Ok(None) };
        let (mut table, mut grouping) = (self.table.clone(), grouping.clone());
        let in_table = distinct(self.rows.iter().copied());
        table.keep(&in_table, "");
        let column = table.find(name)?;
        let input = self.model.inputs.iter().find(|input| table.find(&input.name) == Ok(column));
        table.set_missing(column, input.map_or(&[], |input| &input.missing));
        if grouping.cuts.is_empty() && table.kind(column) == ColumnKind::Number {
            let values = sorted(table.numbers(column)?);
            // Whole numbers that are no input may be codes, such as those of hospitals.
            let is_measurement = input.is_some_and(|input| input.as_number().is_some())
                || values.iter().any(|value| value.fract() != 0.0);
            if is_measurement && values.chunk_by(|a, b| a == b).count() > MAX_VALUES {
                grouping.cuts = thirds(&values).into();
            }
        }
        let mut groups = grouping.of(&table, &Recipe::of_model(self.model)?, MAX_GROUPS)?;
        groups.of_row = self
            .rows
            .iter()
            .map(|row| groups.of_row[in_table.partition_point(|other| other < row)])
            .collect();
        if let blank @ 1.. = groups.of_row.iter().filter(|group| group.is_none()).count() {
            warnings.push(format!(
                "“{name}” is blank for {}, who are in no group",
                counted(blank, "patient")
            ));
        }
        Ok(Some(breakdown(&groups, |rows| {
            let own: Vec<f64> = rows.iter().map(|&row| risks[row]).collect();
            Some(
                measurable(rows, &self.events, self.timing())?.measures(&own, self.model.threshold),
            )
        })))
    }

    fn case_mix(&self, index: usize, input: &Input) -> CaseMix {
        let present: Array1<f64> =
            self.values.iter().map(|row| row[index]).filter(|value| !value.is_nan()).collect();
        let step = |value: f64| {
            let count = present.iter().filter(|&&own| own == value).count();
            (count >= MIN_PATIENTS)
                .then(|| Step { value, share: count as f64 / present.len() as f64 })
        };
        let steps = match input.levels() {
            Some(category) => category.values().into_iter().filter_map(step).collect(),
            None if present.len() < MIN_PATIENTS => Vec::new(),
            None => marginal(input, present.view(), &[]),
        };
        let outside = input.as_number().map_or(0, |number| {
            present.iter().filter(|&&value| !number.seen.contains(value)).count()
        });
        CaseMix { steps, blank: self.values.len() - present.len(), outside }
    }
}

impl ExternalValidation {
    /// `model` with this validation on its card, in place of any earlier one of that `source` and horizon.
    pub fn recorded_on(&self, model: &Model, source: &str) -> Result<Model, StudyError> {
        let Self { patients, events, .. } = *self;
        let (source, mut model) = (source.trim(), model.clone());
        let card = &mut model.card;
        if source.is_empty() {
            return Err(StudyError::NoSource);
        }
        if events.min(patients - events) < MIN_EVENTS {
            return Err(StudyError::TooFewEvents {
                events,
                non_events: patients - events,
                needed: MIN_EVENTS,
            });
        }
        let is_own_cohort = card.recipe.is_some()
            && card.patients == patients
            && card.outcome.as_ref().is_some_and(|it| it.events == events);
        if is_own_cohort {
            return Err(StudyError::SameCohort);
        }
        let measures = self.performance.measures;
        if measures.auc.high < 0.5 {
            return Err(StudyError::RanksBackwards {
                auc: measures.auc.estimate,
                event: self.event.clone(),
            });
        }
        card.validations
            .retain(|earlier| earlier.source != source || earlier.horizon != self.horizon);
        card.validations.push(RecordedValidation {
            source: source.into(),
            patients,
            events,
            horizon: self.horizon.clone(),
            measures,
            case_mix: self.case_mix.clone(),
            is_before_recalibration: false,
        });
        Ok(model)
    }
}
