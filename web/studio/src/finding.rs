//! A finding as a card, with its chart and its table to download.

use leptos::prelude::*;
use riskglass_report::Finding;
use riskglass_studio_worker::exploring::{Contents, WriteTable};
use riskglass_ui::chart::chart;
use riskglass_ui::controls::button;
use riskglass_ui::figure::table;
use riskglass_ui::{disclosure, host, paragraph};

use crate::publish::save;
use crate::state::studio;

/// A longer table is cut short on the page. Its download is whole.
const MAX_SHOWN_ROWS: usize = 600;

pub fn cards(findings: Vec<Finding>) -> AnyView {
    findings.into_iter().map(card).collect::<Vec<_>>().into_any()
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
    let name = format!("{stem}.svg");
    let picture = drawing.is_some().then(|| {
        button("link", "SVG", move || {
            finding
                .read_value()
                .svg()
                .and_then(|svg| host::save(&name, svg.as_bytes(), "image/svg+xml"));
        })
    });
    let is_full = drawing.is_none() || ["Kaplan-Meier", "Aalen-Johansen"].contains(&title);
    view! {
        <section class="card stack" class:full=is_full aria-label=title>
            <div class="card-head"><h2>{title}</h2><div class="buttons">{picture}{downloads(&stem, contents)}</div></div>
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
