//! The Why card and its views.

use leptos::prelude::*;
use riskglass_charts::waterfall::Waterfall;
use riskglass_charts::{Drawing, Palette, Scene};
use riskglass_core::Scale;

use super::{Outcome, members, plain, reasons, what_if};
use crate::session::{Session, session};
use crate::settings::settings;
use crate::ui::chart::chart;
use crate::ui::controls::{button, switch};
use crate::ui::figure::table;
use crate::ui::picture::{save_png, save_svg, with_frame};
use crate::ui::{dynamic, group, paragraph};
use crate::words;

pub const SCALES: [(&str, Scale); 2] =
    [("Probability", Scale::Probability), ("Log-odds", Scale::LogOdds)];
const DOWNLOAD_WIDTH: f64 = 720.0;

/// `scale_index` chooses from [`SCALES`].
pub fn why(result: Outcome, scale_index: RwSignal<usize>) -> AnyView {
    let session = session();
    let waterfall = Memo::new(move |_| reasons::waterfall(session, result));
    let is_ready = Memo::new(move |_| session.patient.has_values());
    let view_index = RwSignal::new(0);
    // These outlive their views, which go whenever a value is half typed.
    let (varied, member) = (RwSignal::new(None), RwSignal::new(0));
    let content = move || {
        let view = is_ready.get().then(|| view_index.get());
        Some(untrack(|| match view {
            None => paragraph(
                "empty",
                format!(
                    "Enter valid values to see how each one moves the {}.",
                    words::output(session.model)
                ),
            ),
            Some(2) => what_if::what_if(varied),
            Some(3) => members::members(result, member),
            Some(view) => {
                let label = Signal::derive(move || {
                    format!(
                        "Waterfall: {}",
                        waterfall.read().as_ref().map(Waterfall::describe).unwrap_or_default()
                    )
                });
                let body = match view {
                    0 => chart(label, move |frame| {
                        waterfall.read().as_ref().map(|it| it.scene(frame)).unwrap_or_default()
                    }),
                    _ => dynamic(move || {
                        Some(table("Contributions", waterfall.read().as_ref()?.table()))
                    }),
                };
                let [drivers, method] = [plain::drivers, reasons::method]
                    .map(|text| Signal::derive(move || text(session, result).unwrap_or_default()));
                group(
                    "stack",
                    vec![
                        paragraph("drivers", drivers),
                        body,
                        options(waterfall, scale_index),
                        paragraph("quiet", method),
                    ],
                )
            }
        }))
    };
    view! {
        <section class="card why" aria-labelledby="why" hidden=move || session.patient.is_empty()>
            <div class="card-head">
                <h2 id="why">"Why"</h2>
                {switch("View", &["Chart", "Table", "What if", "Members"], view_index)}
            </div>
            {dynamic(content)}
        </section>
    }
    .into_any()
}

fn options(waterfall: Memo<Option<Waterfall>>, scale_index: RwSignal<usize>) -> AnyView {
    let (session @ Session { model, .. }, settings) = (session(), settings());
    let download = move |label: &'static str, save: fn(&str, &Scene, Palette) -> Option<()>| {
        button("link", label, move || {
            let Some(waterfall) = waterfall.get() else { return };
            let title = format!("{}: what moves the {}", session.heading(), words::output(model));
            let note = format!(
                "riskglass, model {}. Contributions are not causes. {}",
                model.fingerprint,
                words::NOT_A_DEVICE
            );
            let scene = with_frame(DOWNLOAD_WIDTH, &|frame| {
                waterfall.scene(frame).framed(frame, &title, &note)
            });
            scene.and_then(|scene| save("waterfall", &scene, settings.light_palette()));
        })
    };
    view! {
        <div class="options">
            {switch("Scale", &SCALES.map(|(name, _)| name), scale_index)}
            <label class="tick">
                <input
                    type="checkbox"
                    prop:checked=move || settings.swapped.get() == Some(true)
                    on:change=move |event| settings.swapped.set(Some(event_target_checked(&event)))
                />
                "Use blue for higher risk"
            </label>
            {download("Download SVG", save_svg)}
            {download("Download PNG", save_png)}
        </div>
    }
    .into_any()
}
