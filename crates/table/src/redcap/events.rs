//! Joins a REDCap export's events and repeating forms into one row for each patient.
//!
//! A field that belongs to one event keeps its name. One that is recorded at several gets a column
//! for each, and one in a repeating form gets its first and its last value.

use std::collections::HashSet;

use riskglass_core::text::{counted, grouped};
use riskglass_dataset::limits::check_shape;

use crate::{ColumnInfo, Levels, Table, TableError};

/// Each column's name in a raw export, and in one with labels.
const EVENT: [&str; 2] = ["redcap_event_name", "Event Name"];
const FORM: [&str; 2] = ["redcap_repeat_instrument", "Repeat Instrument"];
const INSTANCE: [&str; 2] = ["redcap_repeat_instance", "Repeat Instance"];

/// Where each of an export's rows belongs.
struct Visits {
    patients: Levels,
    /// Without their arms, in the order of their first rows.
    event_names: Vec<String>,
    /// By row.
    events: Vec<usize>,
    /// By row. 0 outside a repeating form.
    instances: Vec<u32>,
}

/// One column of the joined table.
struct Joined {
    /// What follows the field's name, if it has several columns.
    parts: Vec<String>,
    /// By patient, the row that gives the value.
    rows: Vec<Option<usize>>,
}

impl Table {
    /// REDCap puts these columns straight after the record's id.
    fn redcap_column(&self, names: [&str; 2]) -> Option<usize> {
        (1..self.names.len().min(5)).find(|&column| names.contains(&self.names[column].as_str()))
    }

    /// Whether a patient's fields are spread over rows. If every event has every field, each row is
    /// a whole visit, as in any table of repeated measures.
    pub fn has_redcap_events(&self) -> bool {
        if self
            .redcap_column(INSTANCE)
            .is_some_and(|column| self.blank_count(column) < self.row_count())
        {
            return true;
        }
        let Some(events) = self.redcap_column(EVENT).map(|column| self.levels(column)) else {
            return false;
        };
        let is_spread = |column: usize| {
            let filled = (0..self.row_count()).filter(|&row| self.text(row, column).is_some());
            let at: HashSet<usize> = filled.filter_map(|row| events.codes[row]).collect();
            (1..events.names.len()).contains(&at.len())
        };
        (1..self.names.len()).any(is_spread)
    }

    pub fn join_redcap_events(&self) -> Result<Self, TableError> {
        let (visits, markers) =
            (Visits::of(self)?, [EVENT, FORM, INSTANCE].map(|names| self.redcap_column(names)));
        let patients = &visits.patients.names;
        let (mut names, mut infos) = (vec![self.names[0].clone()], vec![self.info(0).clone()]);
        let mut rows: Vec<Vec<String>> = patients.iter().map(|id| vec![id.clone()]).collect();
        let mut warnings = self.warnings.clone();
        warnings.push(format!(
            "joined REDCap’s {} rows into one for each of {}",
            grouped(self.row_count()),
            counted(patients.len(), "patient")
        ));
        let mut repeating = 0;
        for column in (1..self.names.len()).filter(|column| !markers.contains(&Some(*column))) {
            let joined = visits.join(self, column)?;
            repeating += usize::from(
                joined.iter().any(|it| it.parts.last().is_some_and(|part| part == "last")),
            );
            check_shape(patients.len(), names.len() + joined.len())?;
            for Joined { parts, rows: sources } in joined {
                let (name, info) = (&self.names[column], self.info(column));
                let label = if parts.is_empty() || info.label.is_empty() {
                    info.label.clone()
                } else {
                    format!("{}, {}", info.label, parts.join(", ").replace('_', " "))
                };
                infos.push(ColumnInfo { label, ..info.clone() });
                names.push([vec![name.clone()], parts].concat().join("_"));
                for (row, source) in rows.iter_mut().zip(sources) {
                    row.push(source.map_or_default(|source| self.cell(source, column).into()));
                }
            }
        }
        if repeating > 0 {
            warnings.push(format!(
                "kept only the first and the last value of {} in repeating forms",
                counted(repeating, "field")
            ));
        }
        let mut table = Self::from_rows(names, rows, warnings);
        table.repeated.clone_from(&self.repeated);
        Ok(Self {
            infos: infos.into(),
            separator: self.separator,
            sheets: self.sheets.clone(),
            ..table
        })
    }
}

impl Visits {
    fn of(table: &Table) -> Result<Self, TableError> {
        let patients = table.ids(0);
        if let Some(row) = patients.codes.iter().position(Option::is_none) {
            return Err(table.error_at(row, 0, "every row must name its patient"));
        }
        let cell = |row: usize, names| {
            table.redcap_column(names).map_or("", |column| table.cell(row, column))
        };
        let mut visits =
            Self { patients, event_names: Vec::new(), events: Vec::new(), instances: Vec::new() };
        for row in 0..table.row_count() {
            let event = cell(row, EVENT);
            let event = event
                .rsplit_once("_arm_")
                .or(event.rsplit_once(" (Arm "))
                .map_or(event, |(name, _)| name);
            let known = visits.event_names.iter().position(|name| name == event);
            visits.events.push(known.unwrap_or(visits.event_names.len()));
            if known.is_none() {
                visits.event_names.push(event.into());
            }
            visits.instances.push(cell(row, INSTANCE).parse().unwrap_or(0));
        }
        Ok(visits)
    }

    fn join(&self, table: &Table, column: usize) -> Result<Vec<Joined>, TableError> {
        let mut filled: Vec<usize> =
            (0..table.row_count()).filter(|&row| table.text(row, column).is_some()).collect();
        filled.sort_by_key(|&row| (self.events[row], self.instances[row]));
        let by_event: Vec<&[usize]> =
            filled.chunk_by(|&a, &b| self.events[a] == self.events[b]).collect();
        let [first, last] = self.ends(&filled);
        // Such as a sex that is asked for again at each visit.
        let is_fixed = first != last
            && filled.iter().all(|&row| {
                first[self.patient(row)]
                    .is_some_and(|first| table.cell(first, column) == table.cell(row, column))
            });
        if filled.is_empty() || is_fixed {
            return Ok(vec![Joined { parts: Vec::new(), rows: first }]);
        }
        let mut joined = Vec::new();
        for rows in &by_event {
            let event = if by_event.len() > 1 {
                vec![self.event_names[self.events[rows[0]]].clone()]
            } else {
                Vec::new()
            };
            let [first, last] = self.ends(rows);
            if rows.iter().any(|&row| self.instances[row] > 0) {
                for (end, rows) in [("first", first), ("last", last)] {
                    joined.push(Joined { parts: [event.clone(), vec![end.into()]].concat(), rows });
                }
            } else if let Some(&row) = rows.iter().find(|&&row| {
                first[self.patient(row)]
                    .is_some_and(|first| table.cell(first, column) != table.cell(row, column))
            }) {
                return Err(table.error_at(
                    row,
                    column,
                    "an earlier row gives another value for this patient at this event",
                ));
            } else {
                joined.push(Joined { parts: event, rows: first });
            }
        }
        Ok(joined)
    }

    fn patient(&self, row: usize) -> usize {
        self.patients.codes[row].unwrap_or_default()
    }

    /// By patient, the first of `rows` that is theirs, and the last.
    fn ends(&self, rows: &[usize]) -> [Vec<Option<usize>>; 2] {
        let [mut first, mut last] = [(); 2].map(|()| vec![None; self.patients.names.len()]);
        for &row in rows {
            first[self.patient(row)].get_or_insert(row);
            last[self.patient(row)] = Some(row);
        }
        [first, last]
    }
}
