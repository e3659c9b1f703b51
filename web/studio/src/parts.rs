//! Parts that several steps use.

use std::sync::Arc;

use leptos::prelude::*;
use riskglass_core::input::read_setting;
use riskglass_core::text::{counted, sentence};
use riskglass_studio_worker::tables::{LayoutQuestion, OpenTable, Outline, Purpose};
use riskglass_table::{Layout, SecondRow, TableError};
use riskglass_ui::fields::{choice, has_refused_text};
use riskglass_ui::{bullets, group, page_title, paragraph};

use crate::app::Step;
use crate::state::{OpenedModel, Sheet, studio};

pub const TABLE_KINDS: &str =
    "CSV, Excel, ODS, SPSS, Stata, SAS or Parquet, or a REDCap export with its dictionary.";

/// Like `dynamic`, but with new elements each time, so that no box keeps what was typed in another.
pub fn afresh(content: impl Fn() -> Option<AnyView> + Send + Sync + 'static) -> AnyView {
    let turn = StoredValue::new(false);
    riskglass_ui::dynamic(move || {
        turn.update_value(|turn| *turn = !*turn);
        let content = content()?;
        // A view of another type cannot reuse the last one's elements.
        Some(if turn.get_value() { (content,).into_any() } else { vec![content].into_any() })
    })
}

pub fn card(title: &str, children: Vec<AnyView>) -> AnyView {
    view! { <section class="card stack" aria-label=title.to_owned()><h2>{title.to_owned()}</h2>{children}</section> }.into_any()
}

/// A button that waits while `is_ready` is false, Studio is busy, or a box holds text that it refused.
pub fn action(
    class: &'static str,
    label: impl Into<Signal<String>>,
    is_ready: impl Fn() -> bool + Send + Sync + 'static,
    act: impl Fn() + Send + Sync + 'static,
) -> AnyView {
    let (work, label) = (studio().work, label.into());
    let is_waiting = Signal::derive(move || work.is_busy() || has_refused_text() || !is_ready());
    // Unlike `disabled`, this leaves the keyboard's focus where it is.
    view! {
        <button class=class aria-disabled=move || is_waiting.get().to_string() on:click=move |_| if !is_waiting.get() { act() }>{label}</button>
    }
    .into_any()
}

pub fn link(class: &'static str, label: &str, href: &str) -> AnyView {
    view! { <a class=class href=href.to_owned()>{label.to_owned()}</a> }.into_any()
}

/// What a step shows until an earlier one has been done.
pub fn not_yet(step: Step, need: &str, earlier: Step) -> AnyView {
    let way_back = link("button", &format!("Go to {}", earlier.name()), &earlier.href());
    (
        page_title(step.name(), String::new(), ()),
        group("card empty stack", vec![paragraph("", need.to_owned()), way_back]),
    )
        .into_any()
}

/// A step about the open model.
pub fn with_model(step: Step, page: fn(Arc<OpenedModel>) -> AnyView) -> AnyView {
    let model = studio().model;
    afresh(move || {
        let model = model.get();
        Some(untrack(|| {
            model.map_or_else(|| not_yet(step, "Train a model, or open one.", Step::Open), page)
        }))
    })
}

pub fn drop_zone(prompt: &str, kinds: &str, purpose: Purpose) -> AnyView {
    let (studio, is_over) = (studio(), RwSignal::new(false));
    let pick = move |event| {
        let input: web_sys::HtmlInputElement = event_target(&event);
        studio.open_files(input.files(), purpose);
        // So that the same file can be picked again, once it has been mended.
        input.set_value("");
    };
    view! {
        <div class="drop" class:over=is_over on:dragover=move |_| is_over.set(true) on:dragleave=move |_| is_over.set(false) on:drop=move |_| is_over.set(false)>
            <strong>{prompt.to_owned()}</strong>
            <label class="button primary">"Choose a file"<input type="file" multiple disabled=move || studio.work.is_busy() on:change=pick /></label>
            <p class="quiet">{kinds.to_owned()}</p>
        </div>
    }
    .into_any()
}

pub fn describe(sheet: &Sheet) -> String {
    let size = sheet.outline.as_ref().map(|it| {
        format!(" · {}, {}", counted(it.rows, "row"), counted(it.columns.len(), "column"))
    });
    sheet.file.name.clone() + &size.unwrap_or_default()
}

/// The menus for a file's layout, and what was set aside in reading it.
pub fn reading(sheet: &Arc<Sheet>) -> AnyView {
    let (studio, layout) = (studio(), sheet.opening.layout.clone());
    let (names, chosen, notes) = match sheet.outline.clone() {
        Ok(Outline { sheets, warnings, .. }) => {
            let (names, chosen) = sheets.unzip();
            (names.unwrap_or_default(), chosen, warnings)
        }
        Err(LayoutQuestion::Sheet(names)) => {
            (names, None, vec!["more than one sheet could be the data; choose one".into()])
        }
        Err(LayoutQuestion::SecondRow(row)) => {
            (Vec::new(), None, vec![TableError::UnclearSecondRow(row).to_string()])
        }
    };
    let asks_second_row =
        layout.second_row.is_some() || matches!(sheet.outline, Err(LayoutQuestion::SecondRow(_)));
    let sheet = StoredValue::new_local(sheet.clone());
    let open = move |layout: Layout| {
        let Sheet { file, opening, .. } = &*sheet.get_value();
        studio.work.run(
            "Reading",
            studio.open_table(file.clone(), OpenTable { layout, ..opening.clone() }),
        );
    };
    let mut parts = Vec::new();
    if names.len() > 1 {
        parts.push(choice(
            "Sheet",
            named(&names, "Choose…"),
            move || chosen.clone(),
            move |sheet| open(Layout { sheet, second_row: None }),
        ));
    }
    if asks_second_row {
        let options = [
            (None, "Choose…"),
            (Some(SecondRow::Names), "The columns’ names"),
            (Some(SecondRow::Units), "Their units"),
            (Some(SecondRow::Labels), "Their labels"),
            (Some(SecondRow::Data), "The first patient"),
        ];
        let Layout { sheet, second_row } = layout;
        let choose = move |second_row| open(Layout { sheet: sheet.clone(), second_row });
        parts.push(choice(
            "The row under the header holds",
            options.map(|(row, name)| (row, name.into())).into(),
            move || second_row,
            choose,
        ));
    }
    parts.extend(notes_list(&notes));
    if parts.is_empty() { ().into_any() } else { group("card reading", parts) }
}

pub fn notes_list(notes: &[String]) -> Option<AnyView> {
    let sentences: Vec<String> = notes.iter().map(|note| sentence(note)).collect();
    (!notes.is_empty()).then(|| group("quiet", vec![bullets(&sentences)]))
}

/// Options for a menu: `none`, and then each name.
pub fn named(names: &[String], none: &str) -> Vec<(Option<String>, String)> {
    [(None, none.into())]
        .into_iter()
        .chain(names.iter().map(|name| (Some(name.clone()), name.clone())))
        .collect()
}

/// Codes with commas or semicolons between them.
pub fn codes(text: &str) -> Vec<String> {
    text.split([',', ';'])
        .map(str::trim)
        .filter(|code| !code.is_empty())
        .map(String::from)
        .collect()
}

/// The number in a field, or what to say beside it.
pub fn typed_number(text: &str) -> Result<f64, String> {
    match text {
        "" => Err("Enter a number.".into()),
        _ => read_setting(text).map_err(|refusal| sentence(&refusal.to_string())),
    }
}
