//! The report's building blocks. maud escapes all text, and charts are images, which run nothing.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, html};
use riskglass_charts::{Drawing, Font, Frame, Palette, Table};

use crate::Finding;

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

/// Across the page, with its note.
pub(crate) fn finding(finding: &Finding) -> Markup {
    html! {
        @if let Some(chart) = &finding.chart { (picture(finding.title, &**chart, PAGE_WIDTH)) }
        @if finding.is_for_reading { (table(finding.table.clone())) }
        @if !finding.note.is_empty() { p.small { (finding.note) } }
    }
}

pub(crate) fn figure(title: &str, drawing: &dyn Drawing) -> Markup {
    picture(title, drawing, CHART_WIDTH)
}

fn picture(title: &str, drawing: &dyn Drawing, width: f64) -> Markup {
    let svg = BASE64_STANDARD.encode(drawing.scene(frame(width)).to_svg(Palette::default()));
    html! { figure { figcaption { (title) } img src={ "data:image/svg+xml;base64," (svg) } alt=(title); } }
}
