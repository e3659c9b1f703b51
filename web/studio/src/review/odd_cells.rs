//! Every cell that cannot be read or may be a mistake, with the ways to mend it, and what was mended.

use leptos::prelude::*;
use riskglass_core::text::{counted, sentence};
use riskglass_studio_worker::tables::Mend;
use riskglass_study::cohort::odd_cells::{OddCell, Oddity};
use riskglass_study::recipe::InputNotes;
use riskglass_ui::{paragraph, while_true};

use super::column::Column;
use crate::parts::{action, afresh, card};
use crate::state::studio;

/// What there is to show of one column.
#[derive(Clone, Default, PartialEq)]
struct Entry {
    odd_cells: Vec<OddCell>,
    unreadable: usize,
    /// Its decisions, in words.
    mended: Vec<String>,
}

pub fn list(names: &[String]) -> AnyView {
    let watch = |(index, name): (usize, &String)| {
        let column = Column::new(studio(), index, name);
        (StoredValue::new(name.clone()), column, Memo::new(move |_| entry(column)))
    };
    let columns: Vec<_> = names.iter().enumerate().map(watch).collect();
    let entries: Vec<Memo<Entry>> = columns.iter().map(|&(.., entry)| entry).collect();
    let has_any = move || entries.iter().any(|entry| *entry.read() != Entry::default());
    while_true(has_any, move || {
        let item = |&(name, column, entry): &(StoredValue<String>, Column, Memo<Entry>)| {
            afresh(move || {
                Some(entry.get())
                    .filter(|it| *it != Entry::default())
                    .map(|it| untrack(|| item(name, column, it)))
            })
        };
        let advice = "A cell that cannot be read must be settled before training. The others may be right as they are. Your file is not changed: each decision goes into the settings.";
        let items = view! { <ul class="odd-cells">{columns.iter().map(item).collect_view()}</ul> };
        card("Cells to check", vec![paragraph("quiet", advice), items.into_any()])
    })
}

fn entry(column: Column) -> Entry {
    let Some(review) = column.profile.get().filter(|_| column.is_read()) else {
        return Entry::default();
    };
    Entry {
        odd_cells: review.odd_cells,
        unreadable: review.unreadable,
        mended: decisions(&column.notes.read()),
    }
}

fn decisions(notes: &InputNotes) -> Vec<String> {
    let mut all: Vec<String> =
        notes.replace.iter().map(|(cell, to)| format!("“{cell}” is read as “{to}”")).collect();
    for correction in &notes.corrections {
        all.push(match correction.to.as_deref() {
            None | Some("") => format!("row {} is missing", correction.row),
            Some(to) => format!("row {} is read as “{to}”", correction.row),
        });
    }
    if notes.unreadable_as_missing {
        all.push("every unreadable cell is missing".into());
    }
    all
}

fn item(
    name: StoredValue<String>,
    column: Column,
    Entry { odd_cells, unreadable, mended }: Entry,
) -> AnyView {
    let studio = studio();
    let edit = move |change: fn(&mut InputNotes)| {
        let name = name.get_value();
        studio
            .work
            .run("Mending", studio.edit_and_reshape(move |recipe| change(recipe.notes_mut(&name))));
    };
    let mut actions = Vec::new();
    if odd_cells.iter().filter(|odd| odd.is_unreadable()).count() > 1 {
        let label = format!("Treat all {} as missing", counted(unreadable, "unreadable cell"));
        actions.push(action(
            "link",
            label,
            || true,
            move || edit(|notes| notes.unreadable_as_missing = true),
        ));
    }
    if !odd_cells.is_empty() && column.is_used() {
        actions.push(action(
            "link",
            "Leave the column out",
            || true,
            move || column.set_used(false),
        ));
    }
    let undo = move || {
        edit(|notes| {
            (notes.unreadable_as_missing, notes.replace, notes.corrections) = Default::default()
        })
    };
    let mended = (!mended.is_empty()).then(|| view! { <p class="quiet">{sentence(&mended.join("; "))}" "{action("link", "Undo", || true, undo)}</p> });
    let cells = odd_cells.into_iter().map(|odd| cell(name, odd)).collect_view();
    view! {
        <li aria-label=format!("Cells of {}", name.get_value())>
            <div class="odd-column"><strong>{name.get_value()}</strong>{actions}</div>
            {cells}
            {mended}
        </li>
    }
    .into_any()
}

fn cell(name: StoredValue<String>, odd: OddCell) -> AnyView {
    let (studio, cell) = (studio(), StoredValue::new(odd.cell.clone()));
    let typed = RwSignal::new(if let Oddity::Typo(level) = &odd.oddity {
        level.clone()
    } else {
        String::new()
    });
    let mend = move |to: String| {
        let (column, recipe) = (name.get_value(), studio.recipe.get_untracked());
        let task = Mend { recipe, column: column.clone(), cell: cell.get_value(), to };
        studio.work.run("Mending", async move {
            let notes = studio.session_worker().ask(task).await?;
            studio.edit_and_reshape(|recipe| *recipe.notes_mut(&column) = notes).await
        });
    };
    let replacement = move || typed.read().trim().to_owned();
    view! {
        <div class="odd-cell" role="group" aria-label=odd.cell.clone()>
            <p class:refused=odd.is_unreadable()>{odd.problem()}<small>{sentence(&odd.place())}</small></p>
            {action("", "Treat as missing", || true, move || mend(String::new()))}
            <span>
                <input type="text" autocomplete="off" spellcheck="false" aria-label="Replacement" placeholder="Replace with…"
                    prop:value=typed on:input=move |event| typed.set(event_target_value(&event)) />
                {action("", "Replace", move || !replacement().is_empty(), move || mend(replacement()))}
            </span>
        </div>
    }
    .into_any()
}
