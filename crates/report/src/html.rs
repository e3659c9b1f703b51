//! The report's building blocks. maud escapes all text, and charts are images, which run nothing.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use riskglass_charts::{Drawing, Font, Frame, Palette, Table};

use riskglass_core::model::card::{NOT_A_DEVICE, PURPOSE};

use crate::{FigureWidth, Finding};

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

/// Two fit across A4.
const CHART_WIDTH: f64 = 330.0;
const PAGE_WIDTH: f64 = 680.0;

/// For a chart whose fonts cannot be measured.
pub(crate) fn frame(width: f64) -> Frame<'static> {
    Frame {
        width,
        measure: &|text: &str, font: Font| text.chars().map(letter_width).sum::<f64>() * font.size,
    }
}

/// As a share of the font's size, in the widest of the usual fonts.
fn letter_width(letter: char) -> f64 {
    match letter {
        '%' | '−' | 'm' | 'w' | 'M' | 'W' => 0.95,
        '0'..='9' | 'A'..='Z' => 0.66,
        _ => 0.54,
    }
}

/// `kind` names the report, and `fingerprint` is that of its model.
pub(crate) fn document(title: &str, kind: &str, fingerprint: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) ": " (kind) }
                style { (PreEscaped(include_str!("report.css"))) }
            }
            body {
                main {
                    h1 { (title) }
                    (body)
                    p.small.closing {
                        strong { (NOT_A_DEVICE) } " " (PURPOSE) " Made by riskglass " (env!("CARGO_PKG_VERSION"))
                        " from the model with fingerprint " (fingerprint) "."
                    }
                }
            }
        }
    };
    page.into_string()
}

pub(crate) fn item(number: &str, heading: &str, body: Markup) -> Markup {
    html! { section { h3 { span.number { (number) } " " (heading) } (body) } }
}

pub(crate) fn todo(what: &str) -> Markup {
    // The style sheet shows the prompt until something is typed.
    html! { mark contenteditable="plaintext-only" role="textbox" aria-label={ "[Author to supply: " (what) "]" } {} }
}

pub(crate) fn or_todo(text: &str, what: &str) -> Markup {
    html! { @if text.is_empty() { (todo(what)) } @else { (text.trim_end_matches('.')) } }
}

pub(crate) fn table(Table { headings, rows }: Table) -> Markup {
    html! {
        div.scroller tabindex="0" { table {
            thead { tr { @for heading in headings { th scope="col" { (heading) } } } }
            tbody { @for row in rows { tr {
                th scope="row" { (row[0]) }
                @for cell in &row[1..] {
                    @let (main, small) = cell.split_once('\n').unwrap_or((cell, ""));
                    td { (main) @if !small.is_empty() { " " small { (small) } } }
                }
            } } }
        } }
    }
}

/// A word processor keeps only the styles that are written on each element.
pub(crate) fn pasteable(finding: &Finding) -> Markup {
    let (rows, rule) = (finding.table.flat_rows(), "1pt solid black");
    let style = |column: usize, more: &str| {
        format!("padding:2pt 6pt;text-align:{};{more}", if column == 0 { "left" } else { "right" })
    };
    html! {
        p { b { (finding.title) } }
        table style="border-collapse:collapse" {
            tr { @for (column, heading) in finding.table.headings.iter().enumerate() {
                th style=(style(column, &format!("border-top:{rule};border-bottom:{rule}"))) { (heading) }
            } }
            @for (index, row) in rows.iter().enumerate() {
                @let border = if index + 1 == rows.len() { format!("border-bottom:{rule}") } else { String::new() };
                tr { @for (column, cell) in row.iter().enumerate() { td style=(style(column, &border)) { (cell) } } }
            }
        }
        @if !finding.note.is_empty() { p style="font-size:9pt" { (finding.note) } }
    }
}

/// Each with its note. Narrow charts stand side by side.
pub(crate) fn findings(findings: &[Finding]) -> Markup {
    html! {
        @for alike in findings.chunk_by(|a, b| a.width == b.width) {
            @let is_narrow = alike[0].width == FigureWidth::OneColumn;
            div.charts[is_narrow] {
                @for finding in alike {
                    figure.long[finding.is_for_reading] {
                        figcaption { (finding.title) }
                        @if let Some(chart) = &finding.chart { (picture(finding.title, &**chart, if is_narrow { CHART_WIDTH } else { PAGE_WIDTH })) }
                        @if finding.is_for_reading { (table(finding.table.clone())) }
                        @if !finding.note.is_empty() { p.small { (finding.note) } }
                    }
                }
            }
        }
    }
}

fn picture(title: &str, drawing: &dyn Drawing, width: f64) -> Markup {
    let svg = BASE64_STANDARD.encode(drawing.scene(frame(width)).to_svg(Palette::default()));
    html! { img src={ "data:image/svg+xml;base64," (svg) } alt=(title); }
}
