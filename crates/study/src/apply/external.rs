//! A finished model on another cohort: measured there, and recalibrated there.

use riskglass_core::input::Refusal;
use riskglass_core::math::random::seeded;
use riskglass_core::model::HorizonError;
use riskglass_core::model::card::{Caution, Performance, Recalibration};
use riskglass_core::text::{counted, grouped};
use riskglass_core::{Calculator, Input, Model};
use riskglass_learn::calibration::platt::Scored;
use riskglass_stats::{Prediction, performance};
use riskglass_table::{Coding, Events, Reading, RowReader, Table, TableError, blank_in};
use serde::{Deserialize, Serialize};

use crate::cohort::outcomes::{self, Outcomes, require_events};
use crate::cohort::patients::Patients;
use crate::error::StudyError;
use crate::evaluate::calibration::FittedCalibration;
use crate::recipe::{CalibrationRule, Columns, MIN_EVENTS, Recipe, Validation};

/// The fewest of each class that give an interval.
const MIN_FOR_INTERVALS: usize = 2;
/// A recalibration on fewer of the rarer outcome is small (Vergouwe et al., J Clin Epidemiol 2005).
const ENOUGH_EVENTS: usize = 100;

/// A model's uncalibrated scores for the rows whose outcome is known.
pub struct ExternalCohort<'a> {
    model: &'a Model,
    scored: Vec<Scored>,
    /// Those who were censored included.
    patients: usize,
    event: String,
    /// The labels of the inputs that no patient has.
    empty_inputs: Vec<String>,
    /// How they were weighted, to follow a method.
    weighting: String,
    warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExternalValidation {
    pub patients: usize,
    pub events: usize,
    /// Which level is the event, in words.
    pub event: String,
    pub performance: Performance,
    pub warnings: Vec<String>,
}

/// What the user says of another cohort. What is left empty is as in training.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StatedOutcome {
    /// The outcome's.
    pub column: String,
    pub coding: Coding,
    /// The outcome's codes for a blank, besides those of training.
    pub missing: Vec<String>,
    pub time: Vec<String>,
    /// For a model that has no horizon of its own.
    pub horizon: Option<f64>,
    pub patient: Option<String>,
    pub not_patient: Vec<String>,
}

/// The events in a table. Unless its coding is stated, it must be the model's.
pub fn outcomes_for(
    model: &Model,
    table: &Table,
    stated: &StatedOutcome,
) -> Result<Events, TableError> {
    let (mut table, StatedOutcome { column, coding, .. }) = (table.clone(), stated);
    table.set_missing(table.find(column)?, &stated.missing);
    let Some(trained) = model.card.outcome.clone() else { return table.events(column, coding) };
    table.set_missing(table.find(column)?, &trained.missing);
    if !coding.positive.is_empty() {
        return table.events(column, coding);
    }
    let trained = Coding {
        positive: trained.positive,
        negative: [trained.negative, coding.negative.clone()].concat(),
        competing: [trained.competing, coding.competing.clone()].concat(),
    };
    table.events_like(column, &trained)
}

impl<'a> ExternalCohort<'a> {
    /// As in training, an impossible value counts as a blank. Any other refusal stops the run.
    /// A model with a horizon needs follow-up times: in the `time` columns, or else in its own.
    pub fn new(
        calculator: &'a Calculator,
        reader: &RowReader,
        stated: &StatedOutcome,
    ) -> Result<Self, StudyError> {
        let (table, time) = (reader.table(), &stated.time[..]);
        let mut outcomes = outcomes_for(calculator.model(), table, stated)?;
        let trained_id = Recipe::of_model(calculator.model())?
            .columns
            .patient
            .filter(|name| table.find(name).is_ok());
        let ids = Columns {
            patient: stated
                .patient
                .clone()
                .or(trained_id.filter(|name| !stated.not_patient.contains(name))),
            not_patient: stated.not_patient.clone(),
            ..Columns::default()
        };
        let mut known = table.clone();
        known.set_aside(&blank_in(&outcomes.column), |row| outcomes.by_row[row].is_none());
        let patients = Patients::of(&known, &ids)?;
        let of_known: Vec<usize> =
            (0..table.row_count()).filter(|&row| outcomes.by_row[row].is_some()).collect();
        let rows: Vec<usize> = patients.own_rows().into_iter().map(|row| of_known[row]).collect();
        let table = &patients.table(&known);
        outcomes.by_row = rows.iter().map(|&row| outcomes.by_row[row]).collect();
        outcomes.is_competing = rows.iter().map(|&row| outcomes.is_competing[row]).collect();

        let card = &calculator.model().card;
        let trained = card.outcome.as_ref().and_then(|outcome| outcome.timing.as_ref());
        let columns = trained.filter(|_| time.is_empty()).map_or(time, |trained| &trained.columns);
        let timing = match (columns, card.horizon_time(), stated.horizon) {
            (_, Some(own), Some(time)) if time != own => {
                return Err(HorizonError::NotStated { time, known: vec![own] }.into());
            }
            ([], None, Some(_)) => return Err(StudyError::NoTimeColumn),
            ([], ..) => None,
            (_, own, stated) => {
                Some((columns, own.or(stated).ok_or(StudyError::TimeWithoutHorizon)?))
            }
        };
        let (timed, outcomes, warnings) = Outcomes::where_known(table, outcomes, timing)?;
        let mut warnings = table.flow().remarks(&warnings);
        outcomes.require(MIN_FOR_INTERVALS)?;

        let (mut known, mut impossible, mut qualified) = (Vec::new(), Vec::new(), Vec::new());
        let patients = timed.iter().zip(&outcomes.events).zip(&outcomes.weights);
        for ((&index, &event), &weight) in patients.filter(|(_, weight)| **weight > 0.0) {
            let row = reader.read(rows[index]);
            for note in row.notes {
                let placed = table.error_at(index, note.column, note.reading.to_string());
                match note.reading {
                    Reading::Refused(Refusal::Impossible { .. }) => impossible.push(placed),
                    Reading::Refused(refusal) => {
                        return Err(table.error_at(index, note.column, refusal).into());
                    }
                    Reading::Qualified(_) => qualified.push(placed),
                }
            }
            known.push((row.values, event, weight));
        }
        let is_empty =
            |&(input, _): &(usize, &Input)| known.iter().all(|(values, ..)| values[input].is_nan());
        let empty_inputs = calculator
            .model()
            .inputs
            .iter()
            .enumerate()
            .filter(is_empty)
            .map(|(_, input)| input.label.clone())
            .collect();
        let scores = calculator.scores(known.iter().map(|(values, ..)| &values[..]));
        let scored = known
            .iter()
            .zip(scores)
            .map(|(&(_, event, weight), score)| Scored { score, event, weight })
            .collect();
        for (cells, what) in [(impossible, "taken as blank"), (qualified, "scored with a caution")]
        {
            warnings.extend(cells.first().map(|first| {
                format!("{} {what}; the first is {first}", counted(cells.len(), "value"))
            }));
        }
        let weighting = outcomes::weighting(&outcomes.outcome, &outcomes.weights);
        Ok(Self {
            model: calculator.model(),
            scored,
            patients: timed.len(),
            event: outcomes.outcome.event(),
            empty_inputs,
            weighting,
            warnings,
        })
    }

    pub fn observe(&self) -> ExternalValidation {
        let calibration = FittedCalibration::platt(self.model.calibration(), self.model.threshold);
        let predictions: Vec<Prediction> =
            self.scored.iter().map(|&scored| calibration.predict(scored)).collect();
        ExternalValidation {
            patients: self.patients,
            event: self.event.clone(),
            events: self.scored.iter().filter(|it| it.event).count(),
            performance: performance(
                &format!("another cohort{}", self.weighting),
                true,
                &predictions,
                calibration.threshold,
            ),
            warnings: self.warnings.clone(),
        }
    }

    /// The model with a calibrator and a threshold fitted to this cohort, which `source` names.
    /// Its performance is that of each patient under those fitted without them.
    pub fn recalibrate(&self, source: &str) -> Result<Model, StudyError> {
        let outcomes: Vec<bool> = self.scored.iter().map(|it| it.event).collect();
        require_events(&outcomes, MIN_EVENTS)?;
        let ExternalValidation { patients, events, event, performance: before, .. } =
            self.observe();
        if before.measures.auc.estimate < 0.5 {
            return Err(StudyError::RanksBackwards { auc: before.measures.auc.estimate, event });
        }
        let recipe = &Recipe::of_model(self.model)?;
        let rule = CalibrationRule::of_recalibration(recipe);
        let FittedCalibration { calibrator, threshold, .. } = rule.fit(&self.scored);
        let (validation, mut predictions) = (Validation::default(), Vec::new());
        for held in validation.held_out(&outcomes, &mut seeded(0, 0)) {
            let side = |is_held: bool| {
                self.scored
                    .iter()
                    .zip(&held)
                    .filter(move |(_, held)| **held == is_held)
                    .map(|(&scored, _)| scored)
            };
            let calibration =
                rule.with_prevalence(|| threshold).fit(&side(false).collect::<Vec<_>>());
            predictions.extend(side(true).map(|scored| calibration.predict(scored)));
        }

        let mut model = Model { calibrator: Some(calibrator), threshold, ..self.model.clone() };
        if let Some(uncertainty) = &mut model.uncertainty {
            // The new slope and intercept each add, on average, one over the cohort's information.
            let information = |it: &Scored| {
                it.weight * calibrator.risk(it.score) * (1.0 - calibrator.risk(it.score))
            };
            uncertainty.extra_variance += 2.0 / self.scored.iter().map(information).sum::<f64>();
        }
        let card = &mut model.card;
        let method = format!(
            "{} of its recalibration on {} other patients{}",
            validation.describe(),
            grouped(patients),
            self.weighting
        );
        let replaced =
            card.performance.replace(performance(&method, true, &predictions, threshold));
        card.recalibrations.push(Recalibration {
            source: source.into(),
            patients,
            events,
            event,
            before: before.measures,
            replaced: replaced.map(|old| (old.method, old.measures)),
        });
        let rarer = events.min(outcomes.len() - events);
        card.cautions.retain(|caution| !matches!(caution, Caution::Recalibration(_)));
        if !self.empty_inputs.is_empty() {
            card.cautions.push(Caution::recalibrated_without(&self.empty_inputs));
        }
        if rarer < ENOUGH_EVENTS {
            card.cautions.push(Caution::small_recalibration(rarer));
        }
        model.check()?;
        Ok(model)
    }
}
