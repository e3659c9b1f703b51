//! The options of an import that are typed as lists.

use std::collections::BTreeMap;

use leptos::prelude::*;
use riskglass_study::ImportOptions;
use riskglass_study::recipe::InputNotes;
use riskglass_ui::fields::text;

fn list(text: &str) -> Vec<String> {
    let separator = if text.contains(';') { ';' } else { ',' };
    text.split(separator).map(str::trim).filter(|item| !item.is_empty()).map(String::from).collect()
}

pub fn labels(notes: RwSignal<BTreeMap<String, InputNotes>>) -> AnyView {
    let written = |(name, notes): (&String, &InputNotes)| {
        let unit = if notes.unit.is_empty() { String::new() } else { format!("; {}", notes.unit) };
        format!("{name} = {}{unit}", notes.label.as_deref().unwrap_or(name))
    };
    let read = |line: &str| {
        let (name, words) = line.split_once('=')?;
        let (label, unit) = words.split_once(';').unwrap_or((words, ""));
        Some((
            name.trim().into(),
            InputNotes {
                label: Some(label.trim().into()),
                unit: unit.trim().into(),
                ..InputNotes::default()
            },
        ))
    };
    text("Labels and units, an input to a line").example("crea = Creatinine; mg/dL").lines(2).bind(
        move || notes.read().iter().map(written).collect::<Vec<_>>().join("\n"),
        move |text| {
            notes.set(
                text.lines()
                    .map(read)
                    .collect::<Option<_>>()
                    .ok_or("Write each line as input = label; unit.")?,
            );
            Ok(())
        },
    )
}

pub fn order(options: RwSignal<ImportOptions>) -> AnyView {
    text("The columns, in the order of fitting").example("age; sex; crea").bind(
        move || options.read().columns.join("; "),
        move |text| {
            options.write().columns = list(text);
            Ok(())
        },
    )
}

pub fn codes(options: RwSignal<ImportOptions>) -> AnyView {
    text("Levels in the order of their codes, a column to a line")
        .example("ward = ICU; medical; surgical")
        .lines(2)
        .bind(
            move || {
                options
                    .read()
                    .codes
                    .iter()
                    .map(|(column, levels)| format!("{column} = {}", levels.join("; ")))
                    .collect::<Vec<_>>()
                    .join("\n")
            },
            move |text| {
                let line = |line: &str| {
                    line.split_once('=')
                        .map(|(column, levels)| (column.trim().into(), list(levels)))
                };
                options.write().codes = text
                    .lines()
                    .map(line)
                    .collect::<Option<_>>()
                    .ok_or("Write each line as column = level; level.")?;
                Ok(())
            },
        )
}
