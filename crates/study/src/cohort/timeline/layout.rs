//! Finds the columns and measures that a timeline leaves unnamed, among the names that they usually have.

use riskglass_table::{Table, name_key};
use serde::{Deserialize, Serialize};

use crate::recipe::{Aki, Timeline};

const PATIENT: [&str; 8] =
    ["stayid", "icustayid", "recordid", "patientid", "patient", "subjectid", "encounterid", "id"];

const TIME: [&str; 9] =
    ["charttime", "time", "datetime", "timestamp", "hour", "hours", "date", "day", "days"];

const MEASURE: [&str; 5] = ["parameter", "measure", "variable", "item", "test"];

const UNIT: [&str; 4] = ["unit", "units", "valueuom", "uom"];

const VALUE: [&str; 3] = ["value", "valuenum", "result"];

/// A timeline with the names that it left empty filled in, as far as they can be, and the measures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub timeline: Timeline,
    pub measures: Vec<String>,
}

/// `stated`, or else the first of `names` that is a `usual` one, whatever its case and punctuation.
pub(super) fn or_usual(stated: &str, usual: &[&str], names: &[String]) -> String {
    let found = usual.iter().find_map(|usual| names.iter().find(|name| name_key(name) == *usual));
    match stated {
        "" => found.cloned().unwrap_or_default(),
        Timeline::NONE => String::new(),
        stated => stated.into(),
    }
}

pub fn layout(table: &Table, stated: &Timeline) -> Layout {
    let mut timeline = stated.clone();
    let Timeline { patient, time, measure, value, unit, .. } = &mut timeline;
    for (name, usual) in [
        (patient, &PATIENT[..]),
        (time, &TIME),
        (measure, &MEASURE),
        (value, &VALUE),
        (unit, &UNIT),
    ] {
        *name = or_usual(name, usual, table.names());
    }
    let is_unstated = |name: &String| name.is_empty() || name == Timeline::NONE;
    if is_unstated(&stated.measure)
        && is_unstated(&stated.value)
        && (timeline.measure.is_empty() || timeline.value.is_empty())
    {
        (timeline.measure, timeline.value, timeline.unit) = Default::default();
    }
    let is_key = |name: &&String| {
        [&timeline.patient, &timeline.time, &timeline.start]
            .iter()
            .any(|key| key.eq_ignore_ascii_case(name))
    };
    let measures: Vec<String> = match table.find(&timeline.measure) {
        Ok(column) => table.names_in(column).names,
        Err(_) => table.names().iter().filter(|name| !is_key(name)).cloned().collect(),
    };
    timeline.aki = timeline.aki.map(|aki| with_usual_names(aki, &measures));
    Layout { timeline, measures }
}

pub(super) fn with_usual_names(aki: Aki, measures: &[String]) -> Aki {
    Aki {
        creatinine: or_usual(&aki.creatinine, &["creatinine", "creat", "crea", "scr"], measures),
        urine: or_usual(&aki.urine, &["urineoutput", "urine", "uo"], measures),
        weight: or_usual(&aki.weight, &["weight", "weightkg"], measures),
        dialysis: or_usual(&aki.dialysis, &["dialysis", "rrtstatus", "rrt"], measures),
        ..aki
    }
}
