//! Tables, and charts that come with one.

use std::sync::Arc;

use leptos::prelude::*;
use riskglass_charts::{Drawing, Table};

use crate::chart::chart;
use crate::{disclosure, paragraph};

type Source = Arc<dyn Fn() -> Option<Box<dyn Drawing>> + Send + Sync>;

/// A titled chart, a note under it, and its table. `drawing` is `None` while it is being computed.
pub fn figure<D: Drawing + 'static>(
    title: &str,
    note: &str,
    drawing: impl Fn() -> Option<D> + Send + Sync + 'static,
) -> AnyView {
    erased(title.into(), note.into(), Arc::new(move || Some(Box::new(drawing()?))))
}

/// A [`figure`] that never changes.
pub fn fixed<D: Drawing + Clone + 'static>(title: &str, note: &str, drawing: D) -> AnyView {
    figure(title, note, move || Some(drawing.clone()))
}

fn erased(title: String, note: String, source: Source) -> AnyView {
    let (for_table, name) = (source.clone(), title.clone());
    let as_table =
        move || table(&name, for_table().map(|drawing| drawing.table()).unwrap_or_default());
    view! {
        <figure class="figure-with-table">
            <figcaption>{title.clone()}</figcaption>
            {chart(title.clone().into(), move |frame| source().map(|drawing| drawing.scene(frame)).unwrap_or_default())}
            {paragraph("quiet", note)}
            {disclosure("Table", format!("Table of {title}"), as_table)}
        </figure>
    }
    .into_any()
}

/// A wide table scrolls by itself, so it can take the keyboard's focus.
pub fn table(label: &str, table: Table) -> AnyView {
    let heading = |text: String| view! { <th scope="col">{text}</th> };
    let row = |mut cells: Vec<String>| {
        let name = cells.remove(0);
        view! { <tr><th scope="row">{name}</th>{cells.into_iter().map(cell).collect_view()}</tr> }
    };
    view! {
        <div class="scroller" tabindex="0" role="group" aria-label=format!("{label}, scrollable")>
            <table aria-label=label.to_owned()>
                <thead><tr>{table.headings.into_iter().map(heading).collect_view()}</tr></thead>
                <tbody>{table.rows.into_iter().map(row).collect_view()}</tbody>
            </table>
        </div>
    }
    .into_any()
}

/// What follows a line break, such as an interval, is set smaller.
fn cell(text: String) -> impl IntoView {
    let (main, small) = text
        .split_once('\n')
        .map_or((&*text, None), |(main, small)| (main, Some(format!(" {small}"))));
    view! { <td>{main.to_owned()}{small.map(|small| view! { <small>{small}</small> })}</td> }
}
