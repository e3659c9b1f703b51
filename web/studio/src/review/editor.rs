//! What the author can state about a column.

use leptos::prelude::*;
use riskglass_core::MIN_PATIENTS;
use riskglass_core::input::level_key;
use riskglass_core::text::Readings;
use riskglass_study::recipe::{InputKind, InputNotes};
use riskglass_ui::fields::{choice, text, tick};
use riskglass_ui::{group, paragraph, while_true};

use super::column::Column;
use super::constraints;
use crate::parts::{afresh, codes, typed_number};

pub fn editor(column: Column) -> AnyView {
    let kinds =
        vec![(InputKind::Number, "Number".into()), (InputKind::Category, "Category".into())];
    let kind = move || if column.is_number() { InputKind::Number } else { InputKind::Category };
    let fields = vec![
        words(
            column,
            "Label",
            "Creatinine",
            |notes| notes.label.clone().unwrap_or_default(),
            |notes, text| notes.label = (!text.is_empty()).then(|| text.into()),
        ),
        words(
            column,
            "Help",
            "First value on admission",
            |notes| notes.help.clone(),
            |notes, text| notes.help = text.into(),
        ),
        text("Other names, for the calculator’s search").example("Cr, renal").bind(
            move || column.notes.read().other_names.join(", "),
            move |text| {
                column.edit(|notes| notes.other_names = codes(text));
                Ok(())
            },
        ),
        choice("Kind", kinds, kind, move |kind| column.set_kind(kind)),
        text("Codes that mean missing").example("-99, not done").bind(
            move || column.notes.read().missing.join(", "),
            move |text| {
                column.edit(|notes| notes.missing = codes(text));
                Ok(())
            },
        ),
        while_true(move || column.is_number(), move || of_number(column)),
        while_true(move || !column.is_number(), move || of_category(column)),
        while_true(
            move || column.is_used(),
            move || {
                tick(
                    "Always keep it in the model",
                    move || column.is_forced(),
                    move |is| column.set_forced(is),
                )
            },
        ),
    ];
    group("editor form", fields)
}

fn words(
    column: Column,
    label: &str,
    example: &str,
    get: fn(&InputNotes) -> String,
    set: fn(&mut InputNotes, &str),
) -> AnyView {
    text(label).example(example).bind(
        move || get(&column.notes.read()),
        move |text| {
            column.edit(|notes| set(notes, text));
            Ok(())
        },
    )
}

fn of_number(column: Column) -> AnyView {
    let possible = range_field(column, "Possible range", "0 to 120", |notes| &mut notes.possible);

    (
        words(
            column,
            "Unit",
            "mg/dL",
            |notes| notes.unit.clone(),
            |notes, text| notes.unit = text.into(),
        ),
        possible,
        constraints::of_number(column),
    )
        .into_any()
}

pub fn range_field(
    column: Column,
    label: &str,
    example: &str,
    part: fn(&mut InputNotes) -> &mut Option<[f64; 2]>,
) -> AnyView {
    text(label).example(example).bind(
        move || {
            part(&mut column.notes.get()).map_or_default(|[low, high]| format!("{low} to {high}"))
        },
        move |text| {
            let range = (!text.is_empty()).then(|| read_range(text)).transpose()?;
            column.edit(|notes| *part(notes) = range);
            Ok(())
        },
    )
}

/// `0 to 120`, `-5–5` or `0-120`.
fn read_range(text: &str) -> Result<[f64; 2], String> {
    let places = ["to", "–", "-"].into_iter().flat_map(|mark| text.match_indices(mark));
    let mut splits = places.map(|(at, mark)| [&text[..at], &text[at + mark.len()..]]);
    let ends = splits.find(|ends| ends.iter().all(|end| Readings::of(end).is_some()));
    match ends.map(|ends| ends.map(typed_number)) {
        Some([Err(problem), _] | [_, Err(problem)]) => Err(problem),
        Some([Ok(low), Ok(high)]) if low < high => Ok([low, high]),
        _ => Err("Write two numbers, the lowest first, as 0 to 120.".into()),
    }
}

/// Rare levels get no box, so that no single patient's value is written into the recipe.
fn of_category(column: Column) -> AnyView {
    let levels =
        Memo::new(move |_| column.profile.read().as_ref().map(|profile| profile.levels.clone()));
    afresh(move || {
        let (named, rare): (Vec<_>, Vec<_>) =
            levels.get()?.into_iter().partition(|&(_, rows)| rows >= MIN_PATIENTS);
        let note = (!rare.is_empty()).then(|| paragraph("quiet wide", format!("Levels of fewer than {MIN_PATIENTS} patients are pooled, and the model does not name them.")));
        let named: Vec<String> = named.into_iter().map(|(level, _)| level).collect();
        let names = named.iter().map(|level| level_name(column, level.clone())).collect_view();
        Some((names, note, untrack(|| constraints::of_category(column, named))).into_any())
    })
}

fn level_name(column: Column, level: String) -> AnyView {
    let (field, name) = (text(&format!("Name for “{level}”")), level.clone());
    let stated = move || column.notes.read().label_of(&name).cloned().unwrap_or_default();
    field.bind(stated, move |label| {
        column.edit(|notes| {
            notes.labels.retain(|name, _| level_key(name) != level_key(&level));
            if !label.is_empty() {
                notes.labels.insert(level.clone(), label.into());
            }
        });
        Ok(())
    })
}
