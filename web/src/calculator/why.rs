//! The Why card: the waterfall, as a chart or a table.

use leptos::prelude::*;
use riskglass_charts::waterfall::{Row, RowKind, Waterfall};
use riskglass_worker::Assess;

use crate::chart::Chart;
use crate::engine::{Engine, Watched};
use crate::words;

#[component]
pub fn Why(result: Watched<Assess>, threshold: RwSignal<f64>) -> impl IntoView {
    let model = expect_context::<Engine>().model;
    let output = words::output(model);
    let waterfall = Memo::new(move |_| {
        let has_values = result.with(|asked, _| asked.row.0.iter().any(|value| !value.is_nan()))?;
        result
            .with(|asked, (_, explanation)| {
                Waterfall::new(&model.inputs, &asked.row.0, explanation, asked.scale)
            })
            .filter(|_| has_values)
    });
    let as_table = RwSignal::new(false);
    let view_button = move |label: &'static str, table: bool| {
        view! { <button aria-pressed=move || (as_table.get() == table).to_string() on:click=move |_| as_table.set(table)>{label}</button> }
    };
    let label = Signal::derive(move || waterfall.read().as_ref().map(describe).unwrap_or_default());
    let method =
        move || match result.with(|_, (_, explanation)| explanation.standard_errors.is_some()) {
            Some(true) => "Sampled Shapley values, ± one standard error",
            _ => "Exact Shapley values",
        };
    view! {
        <section class="card why" aria-labelledby="why">
            <div class="card-head">
                <h2 id="why">"Why"</h2>
                <div class="segments" role="group" aria-label="View">{view_button("Chart", false)}{view_button("Table", true)}</div>
            </div>
            <Show
                when=move || waterfall.read().is_some()
                fallback=move || view! { <p class="empty">{format!("Enter valid values to see how each one moves the {output}.")}</p> }
            >
                <Show when=move || !as_table.get() fallback=move || move || waterfall.read().as_ref().map(table)>
                    <Chart label scene=move |frame| waterfall.read().as_ref().map(|it| it.scene(frame, threshold.get())).unwrap_or_default() />
                </Show>
                <p class="quiet">
                    {method}
                    {format!(", in percentage points: + raises the {output} and − lowers it. They show what moves this model’s estimate, not causes, and not what treatment would change.")}
                </p>
            </Show>
        </section>
    }
}

fn describe(waterfall: &Waterfall) -> String {
    let row = |row: &Row| match row.kind {
        RowKind::Total => format!("{} {}", row.label, waterfall.level(row.to)),
        _ => format!("{} {}", row.label, waterfall.change(row)),
    };
    format!("Waterfall: {}", waterfall.rows.iter().map(row).collect::<Vec<_>>().join("; "))
}

fn table(waterfall: &Waterfall) -> AnyView {
    let row = |row: &Row| {
        view! {
            <tr class:total={row.kind == RowKind::Total}>
                <th scope="row">{row.label.clone()}</th>
                <td class="words">{row.detail.clone()}</td>
                <td>{(row.kind != RowKind::Total).then(|| waterfall.change(row))}</td>
                <td>{waterfall.level(row.to)}</td>
            </tr>
        }
    };
    view! {
        <table aria-label="Contributions">
            <thead>
                <tr>
                    <th scope="col">"Input"</th>
                    <th scope="col" class="words">"Value"</th>
                    <th scope="col">"Change"</th>
                    <th scope="col">"Total"</th>
                </tr>
            </thead>
            <tbody>{waterfall.rows.iter().map(row).collect_view()}</tbody>
        </table>
    }
    .into_any()
}
