//! In the place of training: another library's model, or a typed formula.

mod formula;
mod lists;

use std::collections::BTreeMap;

use leptos::prelude::*;
use riskglass_core::Combine;
use riskglass_core::text::grouped;
use riskglass_studio_worker::importing::Import;
use riskglass_studio_worker::tables::Purpose;
use riskglass_study::ImportOptions;
use riskglass_study::recipe::InputNotes;
use riskglass_ui::controls::button;
use riskglass_ui::fields::{choice, tick};
use riskglass_ui::{disclosure, group, host, page_title, paragraph, while_true};
use serde_bytes::ByteBuf;

use crate::app::Step;
use crate::files::File;
use crate::parts::{action, afresh, card, describe, drop_zone, link, named};
use crate::review;
use crate::state::{Studio, studio};
use crate::train::wording;

const KEPT_FORMULA: &str = "formula";

#[derive(Clone, Copy)]
pub struct Importing {
    files: RwSignal<Vec<File>>,
    /// `None` until the user asks to type one.
    formula: RwSignal<Option<String>>,
    /// A formula's labels and units by input, for when no table is there to review.
    notes: RwSignal<BTreeMap<String, InputNotes>>,
    /// Whether the model has been imported. The next table is then not taken to be its own.
    is_done: StoredValue<bool>,
    uses_table: RwSignal<bool>,
    /// Its outcome and wording are the recipe's.
    options: RwSignal<ImportOptions>,
}

impl Importing {
    pub fn new() -> Self {
        let formula = RwSignal::new(host::kept_for_tab(KEPT_FORMULA));
        Effect::new(move || {
            host::keep_for_tab(
                KEPT_FORMULA,
                formula.read().as_deref().filter(|text| !text.is_empty()),
            )
        });
        Self {
            files: RwSignal::default(),
            formula,
            notes: RwSignal::default(),
            is_done: StoredValue::new(false),
            uses_table: RwSignal::new(true),
            options: RwSignal::default(),
        }
    }

    pub fn is_under_way(self) -> bool {
        !self.files.read().is_empty() || self.formula.read().is_some()
    }

    /// A file of the same name is replaced.
    pub fn add(self, file: File) {
        self.is_done.set_value(false);
        self.files.update(|files| {
            files.retain(|other| other.name != file.name);
            files.push(file);
        });
    }

    pub fn leave(self) {
        self.files.set(Vec::new());
        self.formula.set(None);
        self.notes.set(BTreeMap::new());
        self.is_done.set_value(false);
    }

    pub fn leave_if_done(self) {
        if self.is_done.get_value() {
            self.leave();
        }
    }

    /// Drops what was said of the last table.
    pub fn forget_table(self) {
        self.uses_table.set(true);
        self.options.update(|options| {
            *options = ImportOptions { combine: options.combine, ..ImportOptions::default() }
        });
    }

    fn models(self) -> Vec<(String, ByteBuf)> {
        let formula = self
            .formula
            .get()
            .filter(|text| !text.is_empty())
            .map(|text| ("The formula".into(), ByteBuf::from(text)));
        self.files
            .read()
            .iter()
            .map(|file| (file.name.clone(), ByteBuf::from(file.bytes.to_vec())))
            .chain(formula)
            .collect()
    }
}

/// For the first step.
pub fn invitation() -> AnyView {
    let formula = studio().importing.formula;
    let start = move || {
        formula.write().get_or_insert_default();
        Step::Train.go();
    };
    let words = "Drop a model from XGBoost, LightGBM, interpret or scikit-learn (as ONNX) above, with its training table.";
    card(
        "Or bring a model",
        vec![
            paragraph("", words),
            group("buttons", vec![button("", "Type a published formula", start)]),
        ],
    )
}

pub fn page() -> AnyView {
    let (studio, importing) = (studio(), studio().importing);
    importing.is_done.set_value(false);
    let stop = move || {
        importing.leave();
        Step::Open.go();
    };
    let start =
        action("primary", "Import", || true, move || studio.work.run("Importing", import(studio)));
    let left = group(
        "stack",
        vec![card("Model", models(importing)), card("Wording", vec![wording::form()])],
    );
    let right = card("Its table", vec![afresh(move || Some(table(studio))), start]);
    let title = page_title(
        "Import a model",
        "It keeps its own risks, and gains a calculator and explanations.".into(),
        button("link", "Leave the import", stop),
    );
    (title, group("halves importing", vec![left, right])).into_any()
}

fn models(Importing { files, formula, notes, options, .. }: Importing) -> Vec<AnyView> {
    let entry = move |File { name, bytes }: File| {
        let (label, size) =
            (name.clone(), format!("{} KB", grouped(bytes.length().div_ceil(1000) as usize)));
        view! {
            <li aria-label=label.clone()>
                <div><strong>{label.clone()}</strong><p class="quiet">{size}</p></div>
                {button("", "Remove", move || files.write().retain(|file| file.name != name))}
            </li>
        }
    };
    let list = afresh(move || {
        (!files.read().is_empty()).then(|| view! { <ul class="entries">{files.get().into_iter().map(entry).collect_view()}</ul> }.into_any())
    });
    let typed = move || {
        let note = paragraph("quiet", "With a table, the typical values are optional.");
        group("stack formula", vec![formula::editor(formula), note, lists::labels(notes)])
    };
    let ways = [
        (None, "Choose…"),
        (Some(Combine::Mean), "Their mean"),
        (Some(Combine::Max), "Their maximum"),
    ]
    .map(|(way, name)| (way, name.into()));
    let combine = move || {
        choice(
            "Combine them by",
            ways.to_vec(),
            move || options.read().combine,
            move |way| options.write().combine = way,
        )
    };
    let are_several = move || files.read().len() + usize::from(formula.read().is_some()) > 1;
    vec![
        list,
        while_true(move || formula.read().is_some(), typed),
        while_true(are_several, combine),
    ]
}

fn table(studio: Studio) -> AnyView {
    let (Some(sheet), Some(outline)) = (studio.cohort.get(), studio.outline()) else {
        return drop_zone(
            "Drop the training table here",
            "It supplies typical values, ranges and correlations.",
            Purpose::Learn,
        );
    };
    let Importing { uses_table, options, .. } = studio.importing;
    let flag = move |label: &'static str, part: fn(&mut ImportOptions) -> &mut bool| {
        tick(label, move || *part(&mut options.get()), move |is| *part(&mut options.write()) = is)
    };
    let details = move || {
        let measuring = move || {
            (
                flag("The model was fitted without these patients", |it| &mut it.held_out),
                flag("Recalibrate it on them", |it| &mut it.recalibrate),
            )
                .into_any()
        };
        let check = choice(
            "Column of the library’s own risks, to check against",
            named(&outline.columns, "None"),
            move || options.read().check.clone(),
            move |check| options.write().check = check,
        );
        let more = move || {
            group(
                "stack",
                vec![
                    lists::order(options),
                    lists::codes(options),
                    flag("Keep XGBoost’s trees past its best iteration", |it| &mut it.all_trees),
                ],
            )
        };
        let parts = vec![
            review::event(&outline.columns, "Outcome, to measure the model on", "None"),
            while_true(move || !studio.recipe.read().outcome.column.is_empty(), measuring),
            review::patient(&outline),
            check,
            disclosure(
                "If the file lacks names or levels",
                "If the file lacks names or levels".into(),
                more,
            ),
            group(
                "buttons",
                vec![link(
                    "button",
                    "Set labels, units and any follow-up time",
                    &Step::Review.href(),
                )],
            ),
        ];
        group("stack", parts)
    };
    untrack(|| {
        (
            tick(
                format!("Use {}", describe(&sheet)),
                move || uses_table.get(),
                move |is| uses_table.set(is),
            ),
            while_true(move || uses_table.get(), details),
        )
            .into_any()
    })
}

async fn import(studio: Studio) -> Result<(), String> {
    let task = untrack(|| {
        let (importing, recipe) = (studio.importing, studio.recipe.get());
        let uses_table = importing.uses_table.get() && studio.outline().is_some();
        let mut options = if uses_table {
            importing.options.get()
        } else {
            ImportOptions { combine: importing.options.read().combine, ..ImportOptions::default() }
        };

        if uses_table && !recipe.outcome.column.is_empty() {
            (options.outcome, options.positive) =
                (Some(recipe.outcome.column.clone()), recipe.outcome.positive.clone());
            options.negative.clone_from(&recipe.outcome.negative);
        } else {
            (options.held_out, options.recalibrate) = (false, false);
        }
        options.recipe = if uses_table {
            recipe
        } else {
            riskglass_study::Recipe { about: recipe.about, ..Default::default() }
        };
        if importing.formula.read().is_some() {
            for (name, InputNotes { label, unit, .. }) in importing.notes.get() {
                let own = options.recipe.inputs.entry(name).or_default();
                (own.label, own.unit) = (label, unit);
            }
        }
        Import { files: importing.models(), uses_table, options }
    });
    let (file, notes) = studio.session_worker().ask(task).await?;
    studio.keep_model(&file).await?;
    studio.importing.is_done.set_value(true);
    for note in notes {
        studio.work.note(note);
    }
    Step::Evaluate.go();
    Ok(())
}
