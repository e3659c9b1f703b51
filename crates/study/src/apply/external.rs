//! Another cohort, as a finished model reads it: its patients, their scores and their outcomes.

use riskglass_core::input::Refusal;
use riskglass_core::model::HorizonError;
use riskglass_core::text::counted;
use riskglass_core::{Calculator, Model};
use riskglass_stats::Observed;
use riskglass_stats::survival::FollowUp;
use riskglass_table::{Coding, Events, Reading, RowReader, Table, TableError, blank_in};
use serde::{Deserialize, Serialize};

use crate::cohort::outcomes::{self, Outcomes};
use crate::cohort::patients::Patients;
use crate::error::StudyError;
use crate::evaluate::breakdown::observed_among;
use crate::recipe::{Columns, Recipe};

/// The fewest of each class that give an interval.
const MIN_FOR_INTERVALS: usize = 2;

/// Each list has an item for each patient who has an outcome, or who was censored.
pub struct ExternalCohort<'a> {
    pub(super) model: &'a Model,
    /// The whole table, and each patient's row in it.
    pub(super) table: Table,
    pub(super) rows: Vec<usize>,
    /// By input.
    pub(super) values: Vec<Vec<f64>>,
    /// In log-odds, uncalibrated.
    pub(super) scores: Vec<f64>,
    pub(super) events: Vec<bool>,
    follow_up: Option<Vec<FollowUp>>,
    pub(super) horizon: Option<f64>,
    /// Which level is the event, in words.
    pub(super) event: String,
    /// How they were weighted, to follow a method.
    pub(super) weighting: String,
    pub(super) warnings: Vec<String>,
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

        let rows: Vec<usize> = timed.into_iter().map(|index| rows[index]).collect();
        let values = read_patients(reader, &rows, &mut warnings)?;
        Ok(Self {
            model: calculator.model(),
            table: reader.table().clone(),
            rows,
            scores: calculator.scores(values.iter().map(Vec::as_slice)),
            values,
            horizon: timing.map(|(_, horizon)| horizon),
            event: outcomes.outcome.event(),
            weighting: outcomes::weighting(&outcomes.outcome, &outcomes.weights),
            events: outcomes.events,
            follow_up: outcomes.follow_up,
            warnings,
        })
    }

    pub(super) fn timing(&self) -> Option<(&[FollowUp], f64)> {
        self.follow_up.as_deref().zip(self.horizon)
    }

    pub(super) fn everyone(&self) -> Observed {
        observed_among(&Vec::from_iter(0..self.events.len()), &self.events, self.timing())
    }

    pub(super) fn risks(&self) -> Vec<f64> {
        self.scores.iter().map(|&score| self.model.calibration().risk(score)).collect()
    }
}

/// Each row's values, where an impossible one is a blank. Any other refusal stops the run.
pub(super) fn read_patients(
    reader: &RowReader,
    rows: &[usize],
    warnings: &mut Vec<String>,
) -> Result<Vec<Vec<f64>>, TableError> {
    let (table, mut patients) = (reader.table(), Vec::with_capacity(rows.len()));
    let mut remarks = [
        "taken as blank for being impossible",
        "scored with a caution, such as for lying outside the training range",
    ]
    .map(|what| (what, 0, None));
    for &index in rows {
        let row = reader.read(index);
        for note in row.notes {
            let (_, count, first) = match note.reading {
                Reading::Refused(Refusal::Impossible { .. }) => &mut remarks[0],
                Reading::Refused(refusal) => {
                    return Err(table.error_at(index, note.column, refusal));
                }
                Reading::Qualified(_) => &mut remarks[1],
            };
            *count += 1;
            // The value is not quoted, since a report may be published.
            first.get_or_insert_with(|| {
                format!("in row {}, column “{}”", table.line(index), table.names()[note.column])
            });
        }
        patients.push(row.values);
    }
    for (what, count, first) in remarks {
        warnings.extend(
            first.map(|first| format!("{} {what}; the first is {first}", counted(count, "value"))),
        );
    }
    Ok(patients)
}
