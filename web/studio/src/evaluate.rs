//! How well the model does, and the way to the pages that show all of it.

use std::sync::Arc;

use leptos::prelude::*;
use riskglass_charts::tables;
use riskglass_core::model::card::{CALIBRATED_HERE, Reversal};
use riskglass_core::text::counted;
use riskglass_report::performance;
use riskglass_ui::{catalogue, facts, group, page_title, paragraph};

use crate::app::Step;
use crate::finding::cards;
use crate::parts::{card, link, with_model};
use crate::state::{OpenedModel, studio};

pub fn page() -> AnyView {
    with_model(Step::Evaluate, body)
}

fn body(model: Arc<OpenedModel>) -> AnyView {
    let (summary, measured) = (&model.summary, &model.summary.card.performance);
    let source = match measured {
        Some(performance) => format!("From {}, with 95% intervals", performance.method),
        None => "It was imported without outcomes, so its performance is not known. Measure it under Use.".into(),
    };
    let labels: Vec<&str> = summary.inputs.iter().map(|input| input.label.as_str()).collect();
    let listed =
        studio().listings.get().into_iter().find(|it| it.fingerprint == summary.fingerprint);
    let address = |page| catalogue::address(listed.as_ref().map(|it| &*it.id), page);
    let ways_on = vec![
        link("button", "See the Model page", &address("model")),
        link("button", "Try it on the Calculator", &address("")),
        link("button primary", "Go on to publish", &Step::Publish.href()),
    ];
    let advice = "Before you publish, read each input’s shape on the Model page. One that runs against clinical sense can be given a constraint under Review.";
    let development = summary.card.development.as_ref();
    let reversals = development.iter().flat_map(|it| &it.reversals).map(Reversal::describe);
    let cautions = summary.card.all_cautions().into_iter().chain(reversals);
    let mut parts: Vec<AnyView> = cautions.map(|caution| paragraph("card note", caution)).collect();
    parts.extend(summary.card.tests_elsewhere().into_iter().map(|test| paragraph("card", test)));
    if let Some(measured) = measured {
        let mut tiles = vec![facts(tables::headline(&measured.measures, summary.is_calibrated))];
        if summary.is_calibrated {
            tiles.push(paragraph("quiet", CALIBRATED_HERE));
        }
        let mut findings = performance::of_stored(measured, summary.threshold, &summary.card.about);
        findings.extend(measured.centres.iter().flat_map(performance::by_group));
        parts.extend([group("card tiles stack", tiles), group("findings", vec![cards(findings)])]);
    }
    let mut inputs = vec![
        paragraph("", labels.join(" · ")),
        paragraph("", format!("The model is {}.", summary.description)),
    ];
    inputs.extend(
        summary
            .card
            .outcome
            .iter()
            .map(|outcome| paragraph("", format!("The event is that {}.", outcome.event()))),
    );
    inputs.extend(development.and_then(|it| it.cap).map(|cap| paragraph("", cap.describe())));
    inputs.push(paragraph("quiet", advice));
    parts.push(card(&counted(labels.len(), "input"), inputs));
    (page_title(&summary.card.heading(), source, group("buttons", ways_on)), group("stack", parts))
        .into_any()
}
