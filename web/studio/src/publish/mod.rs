//! The files that carry a model to others.

mod companions;
mod context;

use std::sync::Arc;

use futures::future::try_join_all;
use leptos::prelude::*;
use riskglass_export::{PAGE, media_type, needed_files};
use riskglass_studio_worker::publishing::{Publish, Site};
use riskglass_ui::fields::tick;
use riskglass_ui::{group, host, page_title, paragraph};

use crate::app::Step;
use crate::parts::{action, card, with_model};
use crate::state::{OpenedModel, Studio, studio};
pub use companions::Offer;

#[derive(Clone, Copy, PartialEq)]
enum Product {
    SingleFile,
    Site,
    Report,
    Model,
    Recipe,
}

/// Each with its heading, what it is for, and the end of its file's name.
const PRODUCTS: [(Product, &str, &str, &str); 5] = [
    (
        Product::SingleFile,
        "One HTML file",
        "The whole calculator. Send it to a colleague: it opens from disk, with no network.",
        ".html",
    ),
    (
        Product::Site,
        "A static site",
        "A zip of the same calculator. Unpack it on any web host, with no server code.",
        ".zip",
    ),
    (
        Product::Report,
        "Development report",
        "Laid out by TRIPOD+AI and ready to print, with what only you can supply marked.",
        "-report.html",
    ),
    (
        Product::Model,
        "Model file",
        "Opens in Studio and on the command line, to score, validate or publish again.",
        ".rgm",
    ),
    (
        Product::Recipe,
        "Recipe",
        "Every setting. With the same table, it makes the same model.",
        ".toml",
    ),
];

const BEFORE_RECALIBRATION: &str = "Every setting of the training. With the same table, it makes the model as it was before its recalibration.";

pub fn page() -> AnyView {
    (
        with_model(Step::Publish, body),
        group("stack extras", vec![companions::chooser(), context::editor()]),
    )
        .into_any()
}

fn body(model: Arc<OpenedModel>) -> AnyView {
    let (studio, is_trained) = (studio(), model.summary.card.recipe.is_some());
    let (holds_patients, is_agreed) = (model.summary.holds_patients, RwSignal::new(false));
    let offer =
        |(product, heading, purpose, ending): (Product, &str, &'static str, &'static str)| {
            let (purpose, version) = match product {
                _ if model.summary.card.recalibrations.is_empty() => (purpose, ""),
                Product::Recipe => (BEFORE_RECALIBRATION, ""),
                _ => (purpose, "-recalibrated"),
            };
            let (model, name) =
                (model.clone(), file_stem(&model.summary.card.heading()) + version + ending);
            let save = move || {
                let (model, name, others) =
                    (model.clone(), name.clone(), companions::chosen(studio));
                studio.work.run("Writing", async move {
                    save(&name, &make(studio, &model, product, others).await?)
                })
            };
            let class = if product == Product::SingleFile { "primary" } else { "" };
            card(
                heading,
                vec![
                    paragraph("", purpose),
                    action(
                        class,
                        format!("Download {}", &ending[ending.find('.').unwrap_or(0)..]),
                        move || {
                            let is_allowed = !holds_patients
                                || is_agreed.get()
                                || matches!(product, Product::Report | Product::Recipe);
                            is_allowed && !studio.is_rewording()
                        },
                        save,
                    ),
                ],
            )
        };
    let offers = PRODUCTS
        .into_iter()
        .filter(|(product, ..)| is_trained || *product != Product::Recipe)
        .map(offer);
    let privacy = match is_trained {
        _ if holds_patients => {
            "This model holds the values of patients that it was trained on. So do all of these but the report and the recipe."
        }
        true => "None of these holds a patient’s row, or a value that only one patient has.",
        false => {
            "None of these holds a patient’s row. An imported model keeps its own cuts and levels, which can be single patients’ values."
        }
    };
    (
        page_title(&format!("Publish: {}", model.summary.card.heading()), privacy.into(), ()),
        holds_patients.then(|| group("card note consent", vec![tick("I agree to write those patients’ values to a file, from which anyone who has it can read them.", move || is_agreed.get(), move |is| is_agreed.set(is))])),
        group("gallery offers", offers.collect()),
        corrected_values(studio, &model),
    )
        .into_any()
}

/// A model's own recipe leaves out a value that was typed for a single patient, so it cannot repeat the run.
fn corrected_values(studio: Studio, model: &OpenedModel) -> Option<AnyView> {
    let is_own = studio.trained.with_value(Option::is_some) && model.summary.card.recipe.is_some();
    let has_corrections = studio
        .recipe
        .with_untracked(|recipe| recipe.inputs.values().any(|notes| !notes.corrections.is_empty()));
    let text = "The recipe leaves out values that you corrected for single patients. The settings have them, so keep those to repeat the run, and do not publish them.";
    let download =
        || action("", "Download the settings", || true, move || studio.download_settings());
    (is_own && has_corrections).then(|| group("card stack", vec![paragraph("", text), download()]))
}

async fn make(
    studio: Studio,
    model: &OpenedModel,
    product: Product,
    others: Vec<Offer>,
) -> Result<Vec<u8>, String> {
    let task = match product {
        Product::Model => return Ok(model.file.clone()),
        Product::Recipe => return Ok(model.summary.card.recipe.clone().unwrap_or_default().into()),
        Product::Report => Publish::Report,
        Product::Site => Publish::Zip(site(others).await?),
        Product::SingleFile => Publish::SingleFile(site(others).await?),
    };
    Ok(studio.session_worker().ask(task).await?.into_vec())
}

/// The files of the site that Studio came from, and the models to go beside the open one.
async fn site(others: Vec<Offer>) -> Result<Site, String> {
    let page = host::download("./").await?.to_vec();
    let fetch = |name: String| async {
        host::download(&name).await.map(|bytes| (name, bytes.to_vec().into()))
    };
    let mut files = try_join_all(needed_files(&page).into_iter().map(fetch)).await?;
    files.push((PAGE.into(), page.into()));
    Ok(Site { files, companions: try_join_all(others.into_iter().map(Offer::load)).await? })
}

pub fn save(name: &str, bytes: &[u8]) -> Result<(), String> {
    Ok(host::save(name, bytes, media_type(name)).ok_or("the browser would not save the file")?)
}

/// `Death in hospital` becomes `death-in-hospital`.
pub fn file_stem(title: &str) -> String {
    let words: Vec<&str> = title
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .take(8)
        .collect();
    if words.is_empty() { "model".into() } else { words.join("-").to_lowercase() }
}
