//! The result in plain words: 100 people, and the main drivers.

use leptos::prelude::*;
use riskglass_charts::icons;
use riskglass_core::Range;
use riskglass_core::math::descending;

use super::Outcome;
use super::risk::assessed;
use crate::session::{Session, session};
use crate::ui::chart::chart;
use crate::ui::{group, paragraph};
use crate::words;

const MAX_DRIVERS: usize = 2;
/// A contribution below this share of the largest is not a main one.
const MAIN_SHARE: f64 = 0.15;

/// A score is no frequency, so it gets none of this.
pub fn in_a_hundred(result: Outcome) -> Option<AnyView> {
    let session = session();
    let range = move || frequency(session, result);
    let counts = Signal::derive(move || {
        both_framings(session, result)
            .unwrap_or_else(|| "Enter valid values to see the risk in 100 people.".into())
    });
    let filled = move || match range().map(icons::counts) {
        Some([low, high]) if low < high => format!(
            "Filled: {}. Half filled: could go either way.",
            session.model.card.about.outcomes()[0]
        ),
        Some(_) => format!("Filled: {}.", session.model.card.about.outcomes()[0]),
        None => String::new(),
    };
    let key = Signal::derive(move || {
        filled()
            + competing(session, result).map_or("", |_| " Grey: a competing event comes first.")
    });
    let label = Signal::derive(move || format!("100 people. {}", counts.get()));
    let parts = || {
        vec![
            chart(label, move |frame| {
                icons::scene(frame, range(), competing(session, result).unwrap_or(0))
            }),
            group("", vec![paragraph("", counts), paragraph("quiet", key)]),
        ]
    };
    session.model.gives_risk.then(|| group("hundred", parts()))
}

/// With nothing entered, the range is the whole cohort's and describes no one patient.
fn frequency(session: Session, result: Outcome) -> Option<Range> {
    let (assessment, blanks) = assessed(result)?;
    (session.model.gives_risk && blanks < session.model.inputs.len()).then_some(assessment.estimate)
}

/// Those in 100 who have a competing event first.
fn competing(session: Session, result: Outcome) -> Option<usize> {
    Some(icons::competing_count(frequency(session, result)?, assessed(result)?.0.competing?))
}

pub fn both_framings(session: Session, result: Outcome) -> Option<String> {
    let [low, high] = icons::counts(frequency(session, result)?);
    let count = |low: usize, high: usize| match (low, high) {
        (0, 0) => "fewer than 1".into(),
        (100, 100) => "more than 99".into(),
        _ if low == high => format!("about {low}"),
        _ => format!("{low} to {high}"),
    };
    let [with_event, without_event] = session.model.card.about.outcomes();
    // "Did not have sepsis" and "were readmitted" cannot follow "would have".
    let starts_with_auxiliary = |words: &str| {
        ["did", "didn’t", "didn't", "were", "was", "have", "are", "do"]
            .contains(&words.split(' ').next().unwrap_or_default())
    };
    let would = if [with_event, without_event].into_iter().any(starts_with_auxiliary) {
        ""
    } else {
        "would have "
    };
    if let Some(competing) = competing(session, result) {
        return Some(format!(
            "Of 100 patients like this one, {} {would}{with_event}, {} would have had a competing event first, and the rest neither.",
            count(low, high),
            count(competing, competing)
        ));
    }
    Some(format!(
        "Of 100 patients like this one, {} {would}{with_event} and {} {would}{without_event}.",
        count(low, high),
        count(100 - high, 100 - low)
    ))
}

/// Names the entered inputs that move the result most, in each direction.
pub fn drivers(Session { model, patient, .. }: Session, result: Outcome) -> Option<String> {
    result.with(|asked, (_, explanation)| {
        let row = &asked.row.0;
        let sizes: Vec<f64> = row
            .iter()
            .zip(&explanation.values)
            .map(|(value, size)| if value.is_nan() { 0.0 } else { *size })
            .collect();
        let largest = sizes.iter().fold(0.0, |largest: f64, size| largest.max(size.abs()));
        let clause = |(sign, verb): (f64, &str)| {
            let pulls: Vec<f64> = sizes.iter().map(|size| sign * size).collect();
            let main = descending(&pulls)
                .into_iter()
                .filter(|&input| pulls[input] > MAIN_SHARE * largest)
                .take(MAX_DRIVERS);
            let names: Vec<String> = main
                .map(|input| {
                    format!(
                        "{} ({})",
                        model.inputs[input].label,
                        patient.show_value(input, row[input])
                    )
                })
                .collect();
            (!names.is_empty()).then(|| format!("{verb} most by {}", names.join(" and ")))
        };
        let clauses: Vec<String> =
            [(1.0, "raised"), (-1.0, "lowered")].into_iter().filter_map(clause).collect();
        let scope = if asked.row.blank_count() > 0 {
            "Of what is entered"
        } else {
            "Against the average patient"
        };
        (!clauses.is_empty()).then(|| {
            format!("{scope}, the {} is {}.", words::output(model), clauses.join(", and "))
        })
    })?
}
