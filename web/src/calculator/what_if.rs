//! This patient's risk across one input's values.

use leptos::prelude::*;
use riskglass_charts::bars::{Bars, Item};
use riskglass_charts::plot::{Datum, Plot, Series, Style};
use riskglass_charts::{Dimension, Ink};
use riskglass_core::Assessment;
use riskglass_worker::{Row, Summary, Vary};

use crate::session::{Session, session};
use crate::ui::controls::menu;
use crate::ui::figure::figure;
use crate::ui::{dynamic, group};
use crate::words;

const NOTE: &str = "Everything else stays as entered. This is how the model responds, not what changing the value would do to the patient.";

/// A patient's assessments across the input's values, and their own value of it.
#[derive(Clone)]
struct Sweep {
    own: f64,
    points: Vec<(f64, Assessment)>,
}

/// `remembered` is the input that was last chosen.
pub fn what_if(remembered: RwSignal<Option<usize>>) -> AnyView {
    let session @ Session { engine, patient, pinned, .. } = session();
    let is_entered_number = |input: &usize| {
        patient.inputs[*input].as_number().is_some()
            && patient.value(*input).is_ok_and(|value| !value.is_nan())
    };
    let chosen = RwSignal::new(
        remembered.get().or_else(|| (0..patient.inputs.len()).find(is_entered_number)).unwrap_or(0),
    );
    Effect::new(move || remembered.set(Some(chosen.get())));

    let chart = move || {
        let input = chosen.get();
        let watch = |row: Signal<Option<Row>>| {
            let watched = engine.watch(move || Some(Vary { row: row.get()?, input }));
            move || {
                watched
                    .with(|asked, points| Sweep { own: asked.row.0[input], points: points.clone() })
            }
        };
        let current = watch(Signal::derive(move || patient.row()));
        let before = watch(Signal::derive(move || patient.row_of(pinned.read().as_ref()?)));
        let title = format!(
            "{} by {}",
            words::capitalised(words::output(session.model)),
            patient.inputs[input].label
        );
        Some(match patient.inputs[input].as_number() {
            Some(_) => {
                figure(&title, NOTE, move || Some(curves(session, input, current()?, before())))
            }
            None => {
                figure(&title, NOTE, move || Some(levels(session, input, current()?, before())))
            }
        })
    };
    group(
        "stack",
        vec![
            menu(
                "Input to vary",
                patient.inputs.iter().map(|input| input.label.clone()).collect(),
                chosen,
            ),
            dynamic(chart),
        ],
    )
}

fn range_name(model: &Summary) -> String {
    if model.has_uncertainty { "90% range" } else { "90% range due to missing values" }.into()
}

fn curves(
    Session { model, patient, threshold, .. }: Session,
    input: usize,
    current: Sweep,
    pinned: Option<Sweep>,
) -> Plot {
    let (about, unit) = (&patient.inputs[input], patient.unit(input));
    let data = |sweep: &Sweep, with_range: bool| -> Vec<Datum> {
        let datum = |&(value, Assessment { risk, estimate, .. }): &(f64, Assessment)| Datum {
            x: about.to_unit(value, unit),
            y: risk,
            interval: with_range.then_some(estimate),
        };
        sweep.points.iter().map(datum).collect()
    };
    let line = data(&current, true);
    let (low, high) = (line[0].x, line[line.len() - 1].x);
    let own_dot = |name: &str, style: Style, sweep: &Sweep| {
        let own: Vec<Datum> = data(sweep, false)
            .into_iter()
            .filter(|datum| datum.x == about.to_unit(sweep.own, unit))
            .collect();
        (!own.is_empty()).then(|| Series::new(name, style, Ink::Text, own))
    };
    let mut series = vec![
        Series::through(
            "Threshold",
            Style::Line,
            Ink::Faint,
            &[(low, threshold.get()), (high, threshold.get())],
        ),
        Series::new("This patient", Style::Line, Ink::Accent, line),
    ];
    if let Some(pinned) = &pinned {
        series.push(Series::new("Pinned patient", Style::Dashes, Ink::Text, data(pinned, false)));
        series.extend(own_dot("As pinned", Style::Rings, pinned));
    }
    series.extend(own_dot("As entered", Style::Dots, &current));
    Plot {
        x: Dimension::plain(&about.in_unit(unit).heading()).between(low, high),
        y: Dimension::percent(&words::capitalised(words::output(model))),
        series,
        interval_name: range_name(model),
        height: 220.0,
        ..Plot::default()
    }
}

fn levels(
    Session { model, patient, threshold, .. }: Session,
    input: usize,
    current: Sweep,
    pinned: Option<Sweep>,
) -> Bars {
    let item =
        |(index, &(level, Assessment { risk, estimate, .. })): (usize, &(f64, Assessment))| Item {
            label: patient.show_value(input, level),
            value: risk,
            interval: (estimate.low < estimate.high).then_some(estimate),
            reference: pinned.as_ref().map(|pinned| pinned.points[index].1.risk),
            note: if level == current.own { "◂".into() } else { String::new() },
        };
    Bars {
        summaries: 0,
        x: Dimension::percent(&words::capitalised(words::output(model))),
        as_dots: true,
        items: current.points.iter().enumerate().map(item).collect(),
        item_name: patient.inputs[input].label.clone(),
        interval_name: range_name(model),
        reference_name: if pinned.is_some() { "Pinned patient" } else { "" }.into(),
        note_name: if current.own.is_nan() { "" } else { "Entered" }.into(),
        marker: Some(("threshold".into(), threshold.get())),
    }
}
