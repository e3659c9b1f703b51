//! What happened to each patient: an event or none, which may be by a horizon.

use riskglass_core::model::card::{Flow, Outcome, Timing, event_in_words};
use riskglass_core::text::grouped;
use riskglass_stats::survival::{Ending, FollowUp, censoring_weights};
use riskglass_table::{Coding, Events, Table, TableError, blank_in};

use crate::error::StudyError;
use crate::recipe;

pub(crate) const NO_TIME: &str = "with no follow-up time";

/// For rows that all have an outcome.
pub(crate) struct Outcomes {
    /// False for someone who was censored before the horizon.
    pub events: Vec<bool>,
    /// 0 for them. All 1 with no horizon.
    pub weights: Vec<f64>,
    pub follow_up: Option<Vec<FollowUp>>,
    pub outcome: Outcome,
}

/// The events that a recipe states.
pub(crate) fn events(table: &Table, stated: &recipe::Outcome) -> Result<Events, TableError> {
    let events = table.events(&stated.column, &stated.coding())?;
    // Beside a follow-up time, a column named for being alive marks those who were censored.
    let marks_survivors =
        ["alive", "surviv"].iter().any(|mark| events.column.to_lowercase().contains(mark));
    let is_yes_or_no = events
        .coding
        .positive
        .iter()
        .all(|level| !["dead", "died"].contains(&&*level.to_lowercase()));
    if stated.positive.is_empty() && !stated.time.is_empty() && marks_survivors && is_yes_or_no {
        let levels = [events.coding.negative, events.coding.positive].concat().join(", ");
        return Err(TableError::UnclearEvent { column: events.column, levels });
    }
    Ok(events)
}

/// Each row's time, from the first of `columns` in which it has one.
pub(crate) fn times(table: &Table, columns: &[String]) -> Result<Vec<f64>, StudyError> {
    let mut times = vec![f64::NAN; table.row_count()];
    for name in columns {
        let column = table.find(name)?;
        for (row, time) in table.numbers(column)?.into_iter().enumerate() {
            if times[row].is_nan() && time < 0.0 {
                return Err(table
                    .error_at(
                        row,
                        column,
                        format!("{time} is not possible; a follow-up time cannot be negative"),
                    )
                    .into());
            }
            times[row] = if times[row].is_nan() { time } else { times[row] };
        }
    }
    Ok(times)
}

/// The rows whose outcome is known, and those outcomes.
fn known_outcomes(
    outcomes: Events,
    warnings: &mut Vec<String>,
) -> (Vec<usize>, Vec<bool>, Outcome) {
    let Events {
        column, coding: Coding { positive, negative, competing }, missing, by_row, ..
    } = outcomes;
    let (known, events): (Vec<usize>, Vec<bool>) =
        by_row.iter().enumerate().filter_map(|(row, event)| Some((row, (*event)?))).unzip();
    warnings.extend(remark(blank_in(&column), by_row.len() - known.len()));
    let outcome = Outcome {
        column,
        positive,
        negative,
        competing,
        missing,
        events: events.iter().filter(|&&event| event).count(),
        timing: None,
    };
    (known, events, outcome)
}

fn remark(reason: String, rows: usize) -> Option<String> {
    Flow { rows, left_out: vec![(reason, rows)] }.remarks(&[]).pop().filter(|_| rows > 0)
}

/// To follow the name of a way of measuring.
pub(crate) fn weighting(outcome: &Outcome, weights: &[f64]) -> String {
    let worth = grouped(weights.iter().sum::<f64>().round() as usize);
    outcome
        .timing
        .iter()
        .map(|_| format!(", weighted for censoring (worth {worth} patients)"))
        .collect()
}

impl Outcomes {
    /// Every row of `table` has an outcome, and a time if there is one.
    pub fn new(table: &Table, stated: &recipe::Outcome) -> Result<Self, StudyError> {
        let timing = match stated.horizon {
            None if !stated.time.is_empty() => {
                return Err(StudyError::NoHorizon);
            }
            horizon => horizon.map(|horizon| (&stated.time[..], horizon)),
        };
        let events = events(table, stated)?;
        if !stated.competing.is_empty() && !events.is_competing.contains(&true) {
            return Err(StudyError::NoCompetingEvent(event_in_words(
                &events.column,
                &stated.competing,
            )));
        }
        Ok(Self::where_known(table, events, timing)?.1)
    }

    /// `timing` is the time's columns and the horizon. Returns the rows too, and any warnings.
    pub fn where_known(
        table: &Table,
        events: Events,
        timing: Option<(&[String], f64)>,
    ) -> Result<(Vec<usize>, Self, Vec<String>), StudyError> {
        let mut warnings = Vec::new();
        let is_competing = events.is_competing.clone();
        let (rows, events, mut outcome) = known_outcomes(events, &mut warnings);
        let Some((columns, horizon)) = timing else {
            return Ok((
                rows,
                Self { weights: vec![1.0; events.len()], events, follow_up: None, outcome },
                warnings,
            ));
        };
        let (times, count) = (times(table, columns)?, rows.len());
        let timed = rows.into_iter().zip(events).filter(|&(row, _)| !times[row].is_nan());
        let (rows, follow_up): (Vec<usize>, Vec<FollowUp>) = timed
            .map(|(row, event)| {
                (row, FollowUp { time: times[row], ending: Ending::of(event, is_competing[row]) })
            })
            .unzip();
        warnings.extend(remark(NO_TIME.into(), count - rows.len()));
        let longest = follow_up.iter().map(|patient| patient.time).fold(0.0, f64::max);
        if horizon > longest {
            return Err(StudyError::HorizonBeyondFollowUp { horizon, longest });
        }
        // A competing event ends follow-up without censoring it: the event is then known never to come.
        let events: Vec<bool> =
            follow_up.iter().map(|patient| patient.by(horizon) == Some(true)).collect();
        let censored = follow_up.iter().filter(|patient| patient.by(horizon).is_none()).count();
        outcome.events = events.iter().filter(|&&event| event).count();
        outcome.timing = Some(Timing { columns: columns.into(), horizon, censored });
        Ok((
            rows,
            Self {
                events,
                weights: censoring_weights(&follow_up, horizon),
                follow_up: Some(follow_up),
                outcome,
            },
            warnings,
        ))
    }

    /// Refuses fewer than `needed` who are known to have had the event, or known not to.
    pub fn require(&self, needed: usize) -> Result<(), StudyError> {
        let known = self.events.iter().zip(&self.weights).filter(|(_, weight)| **weight > 0.0);
        require_events(&known.map(|(&event, _)| event).collect::<Vec<_>>(), needed)
    }
}

/// Refuses outcomes with fewer than `needed` of either class.
pub(crate) fn require_events(events: &[bool], needed: usize) -> Result<(), StudyError> {
    let count = events.iter().filter(|&&event| event).count();
    match (count, events.len() - count) {
        (events, non_events) if events.min(non_events) < needed => {
            Err(StudyError::TooFewEvents { events, non_events, needed })
        }
        _ => Ok(()),
    }
}

pub(crate) fn prevalence(events: &[bool]) -> f64 {
    weighted_prevalence(events, None)
}

pub(crate) fn weighted_prevalence(events: &[bool], weights: Option<&[f64]>) -> f64 {
    let weight = |row: usize| weights.map_or(1.0, |weights| weights[row]);
    (0..events.len()).filter(|&row| events[row]).map(weight).sum::<f64>()
        / (0..events.len()).map(weight).sum::<f64>()
}
