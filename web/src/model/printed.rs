//! A regression as a paper prints it: its ratios, its nomogram and its equation.

use leptos::prelude::*;
use riskglass_charts::{Drawing, tables};
use riskglass_core::printed::{Nomogram, Printed};
use riskglass_worker::Print;

use crate::session::{Session, session};
use crate::settings::settings;
use crate::ui::controls::button;
use crate::ui::figure::{fixed, table};
use crate::ui::picture::{save_svg, with_frame};
use crate::ui::{dynamic, group, host, paragraph};

const DOWNLOAD_WIDTH: f64 = 720.0;

pub fn printed() -> AnyView {
    let session = session();
    let printed = session.engine.watch(|| Some(Print));
    dynamic(move || {
        printed
            .with(|_, printed| printed.clone().map(|printed| untrack(|| cards(session, printed))))?
    })
}

fn cards(Session { model, .. }: Session, printed: Printed) -> AnyView {
    let mut cards = Vec::new();
    if !printed.ratios.is_empty() {
        let title = if printed.are_hazard_ratios { "Hazard ratios" } else { "Odds ratios" };
        let ratios = table(title, tables::ratios(&printed, &model.inputs));
        cards.push(group(
            "card stack ratios",
            vec![
                view! { <h3>{title}</h3> }.into_any(),
                ratios,
                paragraph("quiet", tables::RATIOS_NOTE),
            ],
        ));
    }
    cards.push(match printed.nomogram {
        Some(nomogram) => with_download(nomogram, model.card.heading()),
        None => paragraph("quiet", tables::NO_NOMOGRAM),
    });
    let (text, file) = (printed.equation.clone(), printed.equation);
    let download = button("link", "Download the formula file", move || {
        host::save("equation.txt", file.as_bytes(), "text/plain");
    });
    let equation = view! { <h3>"Equation"</h3><pre tabindex="0" role="group" aria-label="Equation">{text}</pre> };
    cards.push(group("card stack", vec![equation.into_any(), group("buttons", vec![download])]));
    group("stack", cards)
}

fn with_download(nomogram: Nomogram, title: String) -> AnyView {
    let (figure, settings) =
        (fixed("Nomogram", tables::NOMOGRAM_NOTE, nomogram.clone()), settings());
    let download = button("link", "Download SVG", move || {
        let scene = with_frame(DOWNLOAD_WIDTH, &|frame| {
            nomogram.scene(frame).framed(frame, &title, tables::NOMOGRAM_NOTE)
        });
        scene.and_then(|scene| save_svg("nomogram", &scene, settings.light_palette()));
    });
    group("card stack", vec![figure, group("buttons", vec![download])])
}
