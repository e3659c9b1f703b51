//! The editor for all that a finished model says of itself, and for its threshold.

use leptos::prelude::*;
use riskglass_core::input::Measurement;
use riskglass_core::text::percent_point;
use riskglass_study::recipe::InputNotes;
use riskglass_ui::fields::text;
use riskglass_ui::{disclosure, group, paragraph};

use crate::parts::{afresh, card, codes, typed_number};
use crate::state::studio;
use crate::train::wording;

/// Each edit makes a new model, so this is built again only for one with other inputs.
pub fn editor() -> AnyView {
    let studio = studio();
    let names = Memo::new(move |_| {
        Some(
            studio
                .model
                .get()?
                .summary
                .inputs
                .iter()
                .map(|input| input.name.clone())
                .collect::<Vec<_>>(),
        )
    });
    afresh(move || {
        let names = names.get()?;
        let about = Signal::derive(move || studio.draft.read().recipe.about.clone());
        let set_about = Callback::new(move |about| studio.draft.write().recipe.about = about);
        let of_model = move || {
            group(
                "stack",
                vec![wording::form_for(about, set_about), group("form", vec![threshold()])],
            )
        };
        let of_inputs = move || names.iter().map(|name| input(name)).collect_view().into_any();
        let parts = vec![
            paragraph(
                "quiet",
                "Changes reach the model at once, with no training. They change no risk.",
            ),
            disclosure(
                "Its use, bands and threshold",
                "Its use, bands and threshold".into(),
                move || untrack(of_model),
            ),
            disclosure("Its inputs", "Its inputs".into(), move || untrack(&of_inputs)),
        ];
        Some(group("context", vec![card("What the calculator says", parts)]))
    })
}

fn threshold() -> AnyView {
    let draft = studio().draft;
    text("Threshold, %").bind(
        move || percent_point(draft.read().threshold).to_string(),
        move |text| {
            // A model's counts are known at each tenth of a percent.
            let share = (10.0 * typed_number(text.trim_end_matches('%'))?).round() / 1000.0;
            if !(share > 0.0 && share < 1.0) {
                return Err("Enter a number from 0.1 to 99.9.".into());
            }
            draft.write().threshold = share;
            Ok(())
        },
    )
}

fn input(name: &str) -> AnyView {
    let (draft, key) = (studio().draft, StoredValue::new(name.to_owned()));
    let field = move |label: &str,
                      example: &str,
                      get: fn(InputNotes) -> String,
                      set: fn(&mut InputNotes, &str) -> Result<(), String>| {
        text(label).example(example).bind(
            move || {
                get(draft.read().recipe.notes_on(&key.read_value()).cloned().unwrap_or_default())
            },
            move |text| set(draft.write().recipe.notes_mut(&key.read_value()), text),
        )
    };
    let fields = vec![
        field(
            "Label",
            "Creatinine",
            |notes| notes.label.unwrap_or_default(),
            |notes, text| {
                notes.label = (!text.is_empty()).then(|| text.into());
                Ok(())
            },
        ),
        field(
            "Which value to enter",
            "The latest",
            |notes| notes.help,
            |notes, text| {
                notes.help = text.into();
                Ok(())
            },
        ),
        field(
            "Definition",
            "Measured in serum or plasma.",
            |notes| notes.definition,
            |notes, text| {
                notes.definition = text.into();
                Ok(())
            },
        ),
        field(
            "Other names",
            "Cr, renal",
            |notes| notes.other_names.join(", "),
            |notes, text| {
                notes.other_names = codes(text);
                Ok(())
            },
        ),
        field("LOINC code or name, and timing", "2160-0, now", write_measurement, read_measurement),
    ];
    view! { <section class="stack" aria-label=name.to_owned()><h3>{name.to_owned()}</h3>{group("form", fields)}</section> }.into_any()
}

fn write_measurement(notes: InputNotes) -> String {
    notes.measures.map_or_default(|Measurement { code, when }| format!("{code}, {when}"))
}

fn read_measurement(notes: &mut InputNotes, text: &str) -> Result<(), String> {
    notes.measures = match text.split_once(',').map(|(code, when)| [code.trim(), when.trim()]) {
        _ if text.is_empty() => None,
        Some([code, when]) if !code.is_empty() && !when.is_empty() => {
            Some(Measurement { code: code.into(), when: when.into() })
        }
        _ => return Err("Write what it measures, a comma, and when: 2160-0, now.".into()),
    };
    Ok(())
}
