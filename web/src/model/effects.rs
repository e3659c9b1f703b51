//! The global explanation: importances, a SHAP summary, each input's shape, and the pairs.

use leptos::prelude::*;
use leptos::task::spawn_local;
use riskglass_charts::bars::{Bars, Item};
use riskglass_charts::heat_map::HeatMap;
use riskglass_charts::plot::{Datum, Plot, Series, Style};
use riskglass_charts::swarm::Swarm;
use riskglass_charts::{Dimension, Ink};
use riskglass_core::Input;
use riskglass_core::effects::{Effect, Effects, Pair, Shape};
use riskglass_core::math::descending;
use riskglass_core::text::significant;
use riskglass_worker::{AllEffects, ExplainSynthetic};

use crate::calculator::Patient;
use crate::session::{Session, session};
use crate::ui::figure::{figure, fixed};
use crate::ui::{dynamic, group, paragraph};

const SYNTHETIC_PATIENTS: usize = 120;
const PATIENTS_PER_QUESTION: usize = 10;
const BAND: &str = "90% range";

pub fn effects() -> AnyView {
    let session = session();
    let effects = session.engine.watch(|| Some(AllEffects));
    dynamic(move || {
        Some(
            effects
                .with(|_, effects| untrack(|| charts(session, effects)))
                .unwrap_or_else(|| paragraph("empty", "Reading the model…")),
        )
    })
}

fn charts(
    Session { model, patient, .. }: Session,
    Effects { are_terms, shapes, pairs }: &Effects,
) -> AnyView {
    let ranking = descending(&shapes.iter().map(|shape| shape.importance).collect::<Vec<_>>());
    let item = |&input: &usize| Item {
        label: model.inputs[input].label.clone(),
        value: shapes[input].importance,
        ..Item::default()
    };
    let importances = Bars {
        x: Dimension::plain("Mean size of effect, log-odds"),
        items: ranking.iter().map(item).collect(),
        item_name: "Input".into(),
        ..Bars::default()
    };
    let stage = crate::words::stage(model);
    let (importance_note, meaning) = if *are_terms {
        (
            "Over synthetic patients. The effect of a pair is shared equally between its two inputs.",
            format!("What an input adds by itself, {stage}, averaged over the members."),
        )
    } else {
        (
            "How far the log-odds of synthetic patients moves when only that input varies.",
            format!(
                "What an input adds to a member {stage}, averaged over synthetic patients and over any other members (its partial dependence). For one patient it can differ."
            ),
        )
    };

    // One scale for all shapes, and one for all pairs, so that a small effect looks small.
    let ends = shapes
        .iter()
        .flat_map(|shape| &shape.steps)
        .flat_map(|step| step.band.map_or([step.mean; 2], |band| [band.low, band.high]));
    let (low, high) =
        ends.fold((0.0, 0.0), |(low, high): (f64, f64), end| (low.min(end), high.max(end)));
    let scale =
        Dimension::plain("Log-odds").between((2.0 * low).floor() / 2.0, (2.0 * high).ceil() / 2.0);
    let limit = pairs
        .iter()
        .flat_map(|pair| pair.scores.iter().flatten())
        .fold(0.01, |limit: f64, score| limit.max(score.abs()));

    let band = if model.has_uncertainty {
        "The band is the 90% range from the size of the cohort. "
    } else {
        ""
    };
    let heading = |text: &'static str| view! { <h3>{text}</h3> }.into_any();
    let mut parts = vec![
        group("gallery wide", vec![fixed("Importance", importance_note, importances), summary()]),
        heading("Each input’s shape"),
        paragraph(
            "lead",
            format!(
                "{meaning} {band}The grey bars show where the patients lay. These are patterns in the data, not causes."
            ),
        ),
        group(
            "gallery",
            ranking
                .iter()
                .map(|&input| shape(patient, input, &shapes[input], &scale, model.imputes))
                .collect(),
        ),
    ];
    if !pairs.is_empty() {
        parts.extend([
            heading("Pairs"),
            paragraph("lead", "What the most important pairs add to their inputs’ own shapes, in log-odds, averaged over the members."),
            group("gallery", pairs.iter().map(|pair| heat_map(patient, pair, limit, model.members)).collect()),
        ]);
    }
    group("stack", parts)
}

/// Fills in as the worker explains more patients.
fn summary() -> AnyView {
    let Session { engine, model, .. } = session();
    let patients = RwSignal::new(Vec::new());
    spawn_local(async move {
        for start in (0..SYNTHETIC_PATIENTS).step_by(PATIENTS_PER_QUESTION) {
            let more = engine.ask(ExplainSynthetic { start, count: PATIENTS_PER_QUESTION }).await;
            // The page has been left.
            if patients.try_update(|all| all.extend(more.unwrap_or_default())).is_none() {
                break;
            }
        }
    });
    let assurance = if model.holds_patients { "" } else { ": no real patient is in the model" };
    let note = format!("A dot for each of {SYNTHETIC_PATIENTS} synthetic patients{assurance}.");
    let chart = figure("SHAP summary", &note, move || {
        (!patients.read().is_empty()).then(|| Swarm::new(&model.inputs, &patients.read()))
    });
    let key = Signal::derive(move || Swarm::key_to_levels(&model.inputs, &patients.read()));
    group("with-key", vec![chart, paragraph("quiet", key)])
}

fn shape(
    patient: Patient,
    index: usize,
    shape: &Shape,
    scale: &Dimension,
    is_imputed: bool,
) -> AnyView {
    let (input, unit) = (&patient.inputs[index], patient.unit(index));
    let input = &Input { fill: input.fill.filter(|_| !is_imputed), ..input.clone() };
    let otherwise = if is_imputed {
        "A blank is estimated from the other inputs."
    } else {
        "The model handles missing values itself."
    };
    let note = input.fill.map_or(otherwise.into(), |fill| {
        let value = patient.show_value(index, fill);
        if input.as_number().is_some() {
            format!("A blank is scored as {value}.")
        } else {
            format!("A blank is scored as the level “{value}”.")
        }
    });
    let Some(number) = input.as_number() else {
        let note = if input.fill.is_some() { format!("▸ {note}") } else { note };
        return fixed(&input.label, &note, level_bars(input, shape, scale));
    };
    let datum = |step: &Effect| Datum {
        x: input.to_unit(step.value, unit),
        y: step.mean,
        interval: step.band,
    };
    let [low, high] = [number.span().low, number.span().high].map(|end| input.to_unit(end, unit));
    let plot = Plot {
        x: Dimension::plain(&input.in_unit(unit).heading()).between(low, high),
        y: scale.clone(),
        series: vec![Series::new(
            "",
            if shape.is_smooth { Style::Line } else { Style::Steps },
            Ink::Accent,
            shape.steps.iter().map(datum).collect(),
        )],
        interval_name: BAND.into(),
        markers: input
            .fill
            .map(|fill| ("if blank".into(), input.to_unit(fill, unit)))
            .into_iter()
            .collect(),
        density: shape.density.clone(),
        height: 130.0,
    };
    fixed(&input.label, &note, plot)
}

fn level_bars(input: &Input, shape: &Shape, scale: &Dimension) -> Bars {
    let item = |(step, share): (&Effect, &f64)| Item {
        label: format!(
            "{}{}",
            if input.fill == Some(step.value) { "▸ " } else { "" },
            input.show(step.value)
        ),
        value: step.mean,
        interval: step.band,
        reference: None,
        note: format!("{:.0}%", 100.0 * share),
    };
    Bars {
        x: scale.clone(),
        items: shape.steps.iter().zip(&shape.density).map(item).collect(),
        item_name: input.label.clone(),
        interval_name: BAND.into(),
        note_name: "Patients".into(),
        ..Bars::default()
    }
}

fn heat_map(patient: Patient, pair: &Pair, limit: f64, members: usize) -> AnyView {
    // Levels have long names, which fit beside rows and not under columns.
    let sides = if patient.inputs[pair.inputs[1]].as_number().is_none() { [1, 0] } else { [0, 1] };
    let inputs =
        sides.map(|side| (&patient.inputs[pair.inputs[side]], patient.unit(pair.inputs[side])));
    let labels = [0, 1].map(|at| {
        let (input, unit) = inputs[at];
        let label = |&value: &f64| {
            if input.as_number().is_some() {
                significant(input.to_unit(value, unit), 3)
            } else {
                input.show(value)
            }
        };
        pair.values[sides[at]].iter().map(label).collect::<Vec<_>>()
    });
    let score = |row: usize, column: usize| {
        if sides[0] == 0 { pair.scores[row][column] } else { pair.scores[column][row] }
    };
    let scores = (0..labels[0].len())
        .map(|row| (0..labels[1].len()).map(|column| score(row, column)).collect())
        .collect();
    let map = HeatMap {
        shows_sizes: false,
        titles: inputs.map(|(input, unit)| input.in_unit(unit).heading()),
        labels,
        scores,
        limit,
    };
    fixed(
        &format!("{} × {}", inputs[0].0.label, inputs[1].0.label),
        &format!(
            "In {} of {members} members. Each cell is the effect at the values beside it.",
            pair.members
        ),
        map,
    )
}
