//! What happened to the table's patients, which a validation needs to be told.

use leptos::prelude::*;
use riskglass_core::text::sentence;
use riskglass_studio_worker::tables::Outline;
use riskglass_ui::fields::{choice, text};
use riskglass_ui::{paragraph, while_true};

use crate::parts::{afresh, card, named, typed_number};
use crate::questions::{Ids, Placing, outcome_levels, patient_id};
use crate::state::{OpenedModel, studio};

pub fn choices(model: &OpenedModel, outline: &Outline) -> AnyView {
    let (applying, columns) = (studio().applying, &outline.columns);
    let stated = applying.stated;
    let choose = move |column: Option<String>| {
        applying.levels.forget();
        applying.coding.set(None);
        stated.update(|it| (it.column, it.missing) = (column.unwrap_or_default(), Vec::new()));
    };
    let placing = Memo::new(move |_| Placing {
        coding: applying.coding(),
        missing: stated.read().missing.clone(),
    });
    let set_placing = Callback::new(move |Placing { coding, missing }| {
        applying.coding.set(Some(coding));
        stated.write().missing = missing;
    });
    let levels = Memo::new(move |_| applying.levels.with(|(levels, _)| levels.clone()));
    let ticks = afresh(move || {
        levels.get().map(|levels| untrack(|| outcome_levels(&levels, placing, set_placing)))
    });
    let ids = Memo::new(move |_| {
        stated.with(|it| Ids { patient: it.patient.clone(), not_patient: it.not_patient.clone() })
    });
    let set_ids = Callback::new(move |ids: Ids| {
        stated.update(|it| (it.patient, it.not_patient) = (ids.patient, ids.not_patient))
    });
    let patient = patient_id(columns, outline.repeating_ids.clone(), ids, set_ids);
    let state = afresh(move || match applying.levels.problem().or(applying.observed.problem()) {
        Some(problem) => Some(paragraph("message refused", sentence(&problem))),
        None => applying.observed.with(|(it, _)| {
            paragraph(
                "",
                format!(
                    "AUC {:.3}. The full results are below.",
                    it.performance.measures.auc.estimate
                ),
            )
        }),
    });
    let column = choice(
        "Outcome column",
        named(columns, "None"),
        move || Some(stated.read().column.clone()).filter(|name| !name.is_empty()),
        choose,
    );
    let about = &model.summary.card;
    let trained = about.outcome.as_ref().and_then(|outcome| outcome.timing.as_ref());
    let own_horizon = about.horizon_time();
    let time = choice(
        &own_horizon.map_or("Follow-up time".into(), |horizon| {
            format!("Follow-up time, in the unit in which the horizon is {horizon}")
        }),
        named(
            columns,
            &trained.map_or("None".into(), |timing| {
                format!("As in training: {}", timing.columns.join(", or "))
            }),
        ),
        move || stated.read().time.first().cloned(),
        move |time| {
            stated.update(|it| {
                (it.horizon, it.time) =
                    (it.horizon.filter(|_| time.is_some()), time.into_iter().collect())
            })
        },
    );
    let horizon = move || {
        text("Horizon, in the same unit").bind(
            move || stated.read().horizon.map_or_default(|horizon| horizon.to_string()),
            move |text| {
                stated.write().horizon =
                    (!text.is_empty()).then(|| typed_number(text)).transpose()?;
                Ok(())
            },
        )
    };
    let timing = (
        time,
        while_true(move || own_horizon.is_none() && !stated.read().time.is_empty(), horizon),
    );
    card(
        "Validate on this cohort",
        vec![
            column,
            ticks,
            timing.into_any(),
            patient,
            view! { <div aria-live="polite">{state}</div> }.into_any(),
        ],
    )
}
