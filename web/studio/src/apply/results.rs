//! A validation's results, the choices that add to them, and what can be made of them.

use std::sync::Arc;

use leptos::prelude::*;
use riskglass_core::input::units::tidy;
use riskglass_core::text::sentence;
use riskglass_report::Described;
use riskglass_report::validation::{findings, verdict};
use riskglass_studio_worker::validating::{ChosenRival, Conclude, Conclusion};
use riskglass_study::Update;
use riskglass_study::cohort::grouping::Grouping;
use riskglass_ui::fields::{choice, text};
use riskglass_ui::{dynamic, group, paragraph, while_true};

use crate::app::Step;
use crate::finding::cards;
use crate::parts::{action, afresh, card, codes, named, notes_list, typed_number};
use crate::publish::{file_stem, save};
use crate::state::{OpenedModel, Studio, studio};
use crate::store::Store;

pub fn section(model: Arc<OpenedModel>, columns: &[String]) -> AnyView {
    let (studio, columns) = (studio(), columns.to_vec());
    let applying = studio.applying;
    // The choices stay while one of them causes a problem, so that it can be undone.
    let is_open = move || {
        let has_choices =
            *applying.plan.read() != Default::default() || applying.rival.read().is_some();
        applying.observed.with(|_| ()).is_some()
            || (has_choices && applying.observed.problem().is_some())
    };
    while_true(is_open, move || {
        let meaning = dynamic(move || match applying.observed.problem() {
            Some(problem) => Some(paragraph("card problem", sentence(&problem))),
            None => applying.observed.with(|(it, _)| {
                (paragraph("lead", verdict(it)), notes_list(&it.warnings)).into_any()
            }),
        });
        let shown = model.clone();
        let found = afresh(move || {
            let (card, inputs) = (&shown.summary.card, &shown.summary.inputs);
            let found = applying
                .observed
                .with(|(it, marginals)| findings(it, Described { card, inputs, marginals }))?;
            Some(untrack(|| cards(found)))
        });
        view! {
            <section class="part stack" aria-label="On this cohort">
                <h2>"On this cohort"</h2>
                {meaning}
                {comparisons(studio, &model, &columns)}
                <div class="findings" aria-busy=move || applying.observed.is_awaited().to_string()>{found}</div>
                {group("halves", vec![reporting(studio, &model), recalibration(studio)])}
            </section>
        }
        .into_any()
    })
}

fn comparisons(studio: Studio, model: &OpenedModel, columns: &[String]) -> AnyView {
    let (plan, rival) = (studio.applying.plan, studio.applying.rival);
    let by = choice(
        "Also measure by",
        named(columns, "No groups"),
        move || plan.read().by.column.clone(),
        move |column| plan.write().by = Grouping { column, cuts: Vec::new() },
    );
    let cuts = move || {
        text("Cut it into bands at").example("50; 70").bind(
            move || listed(&plan.read().by.cuts, 1.0),
            move |text| {
                plan.write().by.cuts = numbers(text)?;
                Ok(())
            },
        )
    };
    let missing = move || {
        let stated = move || match &*rival.read() {
            Some(ChosenRival::Column { missing, .. }) => missing.join(", "),
            _ => String::new(),
        };
        text("The rival’s codes that mean missing").example("-1").bind(stated, move |text| {
            if let Some(ChosenRival::Column { missing, .. }) = &mut *rival.write() {
                *missing = codes(text);
            }
            Ok(())
        })
    };
    let thresholds = text("Decision curve from and to, in percent").example("5; 30").bind(
        move || plan.read().thresholds.map_or_default(|ends| listed(&ends, 100.0)),
        move |text| {
            plan.write().thresholds = match numbers(text)?[..] {
                [] => None,
                [from, to] => Some([from, to].map(|percent| tidy(percent / 100.0))),
                _ => return Err("Write two numbers, with a semicolon between them.".into()),
            };
            Ok(())
        },
    );
    let fields = vec![
        rival_menu(studio, model.summary.fingerprint.clone(), columns.to_vec()),
        while_true(move || matches!(*rival.read(), Some(ChosenRival::Column { .. })), missing),
        by,
        while_true(move || plan.read().by.column.is_some(), cuts),
        thresholds,
    ];
    group("card form", fields)
}

/// Offers the table's columns, and every stored model but the one whose fingerprint is `own`.
fn rival_menu(studio: Studio, own: String, columns: Vec<String>) -> AnyView {
    let (rival, stored) = (studio.applying.rival, RwSignal::new(Vec::new()));
    leptos::task::spawn_local(async move {
        let others = Store::Models
            .all()
            .await
            .unwrap_or_default()
            .into_iter()
            .filter(|saved| saved.key != own);
        stored.try_set(
            others.map(|saved| (format!("{} ({})", saved.name, saved.key), saved.file)).collect(),
        );
    });
    afresh(move || {
        let models = stored
            .get()
            .into_iter()
            .map(|(name, file)| (format!("Model: {name}"), ChosenRival::Model { name, file }));
        let of_columns = columns.iter().map(|name| {
            (name.clone(), ChosenRival::Column { name: name.clone(), missing: Vec::new() })
        });
        let options = models.chain(of_columns).map(|(label, rival)| (Some(rival), label));
        let chosen = move || match rival.get()? {
            ChosenRival::Column { name, .. } => {
                Some(ChosenRival::Column { name, missing: Vec::new() })
            }
            model => Some(model),
        };
        Some(choice(
            "Compare with",
            [(None, "No rival".into())].into_iter().chain(options).collect(),
            chosen,
            move |chosen| rival.set(chosen),
        ))
    })
}

fn numbers(text: &str) -> Result<Vec<f64>, String> {
    text.split([';', ' '])
        .filter(|word| !word.is_empty() && *word != "to")
        .map(|word| typed_number(word.trim_end_matches([',', '%'])))
        .collect()
}

fn listed(numbers: &[f64], scale: f64) -> String {
    numbers.iter().map(|number| tidy(scale * number).to_string()).collect::<Vec<_>>().join("; ")
}

async fn conclude(studio: Studio, product: Conclusion) -> Result<Vec<u8>, String> {
    let (validate, source) =
        untrack(|| (studio.applying.validation(), studio.applying.source.get()));
    let task = Conclude { validate: validate.ok_or("choose the outcome first")?, source, product };
    Ok(studio.session_worker().ask(task).await?.into_vec())
}

/// A button that makes a new model, and opens that.
fn new_model(
    studio: Studio,
    label: &'static str,
    product: impl Fn() -> Conclusion + Send + Sync + 'static,
) -> AnyView {
    action(
        "",
        label,
        move || studio.applying.validation().is_some(),
        move || {
            let product = product();
            studio.work.run("Making the model", async move {
                studio.keep_model(&conclude(studio, product).await?).await?;
                studio.applying.stated.write().column.clear();
                Step::Evaluate.go();
                Ok(())
            })
        },
    )
}

fn reporting(studio: Studio, model: &OpenedModel) -> AnyView {
    let (applying, name) =
        (studio.applying, file_stem(&model.summary.card.heading()) + "-validation.html");
    let source = text("This cohort’s short name").example("Registry, 2025").bind(
        move || applying.source.get(),
        move |text| {
            applying.source.set(text.into());
            Ok(())
        },
    );
    let report = action(
        "primary",
        "Download the validation report",
        move || applying.validation().is_some(),
        move || {
            let name = name.clone();
            studio.work.run("Writing", async move {
                save(&name, &conclude(studio, Conclusion::Report).await?)
            })
        },
    );
    let meaning = "Recording changes no risk. It makes a new model whose calculator says where it was tested, and how it did. If the model has seen any of these patients, the figures flatter it.";
    let buttons =
        vec![report, new_model(studio, "Record it on the model", || Conclusion::RecordedModel)];
    card(
        "Report and record",
        vec![paragraph("", meaning), group("form", vec![source]), group("buttons", buttons)],
    )
}

fn recalibration(studio: Studio) -> AnyView {
    let update = RwSignal::new(Update::default());
    let options = vec![
        (Update::SlopeAndIntercept, "The slope and the intercept".into()),
        (Update::Intercept, "The intercept alone".into()),
    ];
    let fitted = choice("Fit", options, move || update.get(), move |chosen| update.set(chosen));
    let meaning = "This fits the calibration and the threshold to these patients, and keeps their order. It makes a new model, and the present one stays.";
    let start = new_model(studio, "Recalibrate on this cohort", move || {
        Conclusion::RecalibratedModel(update.get_untracked())
    });
    card(
        "Recalibrate",
        vec![paragraph("", meaning), group("form", vec![fitted]), group("buttons", vec![start])],
    )
}
