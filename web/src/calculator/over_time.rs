//! For an outcome in time: the horizon that the reader moves, and the risk by every horizon.

use leptos::prelude::*;
use riskglass_charts::plot::{Datum, Plot, Series, Style};
use riskglass_charts::{Dimension, Ink};
use riskglass_core::Assessment;
use riskglass_core::model::card::Time;
use riskglass_core::text::capitalised;
use riskglass_worker::{OverTime, Row};

use crate::session::{Session, session};
use crate::ui::figure::figure;

/// With fewer horizons than this, nothing is known between them, and they are not joined.
const MIN_JOINED: usize = 5;

/// Nothing for a model that has no choice of horizon.
pub fn over_time() -> Option<AnyView> {
    let session @ Session { engine, model, patient, .. } = session();
    let time = model.card.time.as_ref().filter(|_| !model.horizons.is_empty())?;
    let chosen = move || patient.horizon.get().unwrap_or(time.horizon);
    let choose = move |event| {
        let horizon = event_target_value(&event)
            .parse()
            .ok()
            .and_then(|index: usize| model.horizons.get(index));
        patient.horizon.set(horizon.copied().filter(|&horizon| horizon != time.horizon));
    };
    let in_words = move || session.horizon_in_words().unwrap_or_default();
    let course = engine.watch(move || Some(OverTime(Row(patient.row()?.0, None))));
    let curve = move || course.with(|_, points| plot(time, points, chosen()));
    let note = if model.has_uncertainty {
        "The band is the 90% range."
    } else {
        "Any band is the 90% range due to missing values."
    };
    let view = view! {
        <section class="card time stack" aria-label="Over time">
            <div class="labelled slider">
                <label for="horizon">"Horizon"</label>
                <input id="horizon" type="range" min="0" max=model.horizons.len() - 1 aria-valuetext=in_words
                    prop:value=move || model.horizons.partition_point(|&horizon| horizon < chosen()).to_string()
                    on:input=choose />
                <strong aria-hidden="true">{move || capitalised(&in_words())}</strong>
            </div>
            {figure("Risk over time", note, curve)}
        </section>
    };
    Some(view.into_any())
}

fn plot(time: &Time, points: &[(f64, Assessment)], chosen: f64) -> Plot {
    let ((unit, length), is_joined) = (time.shown_unit(), points.len() >= MIN_JOINED);
    let data = |datum: &dyn Fn(f64, &Assessment) -> Option<Datum>| {
        let origin = is_joined.then_some(Datum { x: 0.0, y: 0.0, interval: None });
        origin
            .into_iter()
            .chain(points.iter().filter_map(|(time, assessment)| datum(time / length, assessment)))
            .collect()
    };
    let risks = data(&|x, it| Some(Datum { x, y: it.risk, interval: Some(it.estimate) }));
    let has_competing = points.iter().any(|(_, it)| it.competing.is_some());
    let mut series = vec![Series::new(
        if has_competing { "The event" } else { "" },
        if is_joined { Style::Line } else { Style::Dots },
        Ink::Accent,
        risks,
    )];
    if has_competing {
        let competing = data(&|x, it| Some(Datum { x, y: it.competing?, interval: None }));
        series.push(Series::new("A competing event first", Style::Dashes, Ink::Muted, competing));
    }
    let end = points.last().map_or(0.0, |(time, _)| time / length);
    let highest = points
        .iter()
        .map(|(_, it)| it.estimate.high.max(it.risk).max(it.competing.unwrap_or(0.0)))
        .fold(0.02, f64::max);
    let title = [unit, &time.column, "time"]
        .into_iter()
        .find(|title| !title.is_empty())
        .unwrap_or_default();
    Plot {
        x: Dimension::plain(&capitalised(title))
            .between(0.0, if is_joined { end } else { 1.1 * end }),
        y: Dimension::percent("Risk by then").between(0.0, (1.15 * highest).min(1.0)),
        series,
        interval_name: "90% range".into(),
        markers: vec![("horizon".into(), chosen / length)],
        height: 150.0,
        ..Plot::default()
    }
}
