//! A finding as a card, with its chart and its table to download.

use leptos::prelude::*;
use riskglass_report::{Figure, FigureWidth, Finding};
use riskglass_studio_worker::exploring::{Contents, WriteTable};
use riskglass_ui::chart::chart;
use riskglass_ui::controls::{button, copy_button};
use riskglass_ui::fields::choice;
use riskglass_ui::figure::table;
use riskglass_ui::{disclosure, group, paragraph, picture};

use crate::publish::save;
use crate::state::studio;

/// A longer table is cut short on the page. Its download is whole.
const MAX_SHOWN_ROWS: usize = 600;

pub fn cards(findings: Vec<Finding>) -> AnyView {
    let menu = findings.iter().any(|finding| finding.chart.is_some()).then(width_menu);
    (findings.into_iter().map(card).collect::<Vec<_>>(), menu).into_any()
}

fn width_menu() -> AnyView {
    let width = studio().figure_width;
    let option = |name: &str, width: FigureWidth| {
        (Some(width), format!("{name}, {} mm", width.millimetres()))
    };
    let options = vec![
        (None, "As suits each".into()),
        option("One column", FigureWidth::OneColumn),
        option("Two columns", FigureWidth::TwoColumns),
    ];
    group(
        "full figure-width",
        vec![choice(
            "Width of saved figures",
            options,
            move || width.get(),
            move |chosen| width.set(chosen),
        )],
    )
}

fn picture_downloads(finding: StoredValue<Finding>) -> AnyView {
    let studio = studio();
    let download = |extension: &'static str, file: fn(&Figure) -> Option<Vec<u8>>| {
        button("link", extension.to_uppercase(), move || {
            studio.work.run("Writing", async move {
                let finding = finding.get_value();
                let bytes = Figure::of(&finding, studio.figure_width.get_untracked())
                    .as_ref()
                    .and_then(file);
                save(
                    &format!("{}.{extension}", finding.file_stem()),
                    &bytes.ok_or("the figure could not be drawn")?,
                )
            })
        })
    };
    let png =
        |figure: &Figure| figure.png(&picture::pixels(&figure.scene, Figure::PIXEL_RATIO)?).ok();
    [download("svg", |figure| Some(figure.svg().into())), download("png", png)].into_any()
}

/// As a table for a word processor, and with tabs for anything else.
fn clipboard_forms(finding: &Finding) -> Vec<(&'static str, String)> {
    let rows = [finding.table.headings.clone()].into_iter().chain(finding.table.flat_rows());
    vec![("text/html", finding.pasteable()), ("text/plain", riskglass_table::tab_separated(rows))]
}

fn card(finding: Finding) -> AnyView {
    let (title, stem, is_for_reading) =
        (finding.title, finding.file_stem(), finding.is_for_reading);
    let (note, drawing, finding) =
        (finding.note.clone(), finding.chart.clone(), StoredValue::new(finding));
    let as_table = move || {
        let mut shown = finding.read_value().table.clone();
        let cut = (shown.rows.len() > MAX_SHOWN_ROWS).then(|| {
            paragraph(
                "quiet",
                format!("These are the first {MAX_SHOWN_ROWS} rows. The download has them all."),
            )
        });
        shown.rows.truncate(MAX_SHOWN_ROWS);
        (table(title, shown), cut).into_any()
    };
    let contents = move || {
        finding.with_value(|it| {
            Contents::Given(it.table.headings.clone(), it.table.flat_rows(), it.note.clone())
        })
    };
    let picture = drawing.is_some().then(|| picture_downloads(finding));
    let copy = is_for_reading
        .then(|| copy_button("link", "Copy", move || finding.with_value(clipboard_forms)));
    let is_full = drawing.is_none() || ["Kaplan-Meier", "Aalen-Johansen"].contains(&title);
    view! {
        <section class="card stack" class:full=is_full aria-label=title>
            <div class="card-head"><h2>{title}</h2><div class="buttons">{picture}{downloads(&stem, contents)}{copy}</div></div>
            {drawing.map(|drawing| chart(title.to_owned().into(), move |frame| drawing.scene(frame)))}
            {if is_for_reading { as_table() } else { disclosure("Table", format!("Table of {title}"), as_table) }}
            {(!note.is_empty()).then(|| paragraph("quiet", note))}
        </section>
    }
    .into_any()
}

fn downloads(
    stem: &str,
    contents: impl Fn() -> Contents + Clone + Send + Sync + 'static,
) -> AnyView {
    let studio = studio();
    let download = |extension: &'static str| {
        let (name, contents) = (format!("{stem}.{extension}"), contents.clone());
        button("link", extension.to_uppercase(), move || {
            let (name, task) = (
                name.clone(),
                WriteTable { contents: contents(), as_workbook: extension == "xlsx" },
            );
            studio.work.run("Writing", async move {
                save(&name, &studio.session_worker().ask(task).await?)
            })
        })
    };
    ["csv", "xlsx"].map(download).into_any()
}

/// For a table that is not shown.
pub fn table_downloads(
    label: &'static str,
    stem: &str,
    contents: impl Fn() -> Contents + Clone + Send + Sync + 'static,
) -> AnyView {
    view! { <div class="labelled" role="group" aria-label=label><span class="quiet">{label}</span>{downloads(stem, contents)}</div> }.into_any()
}
