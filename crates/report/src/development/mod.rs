//! A model's development report, made from the model file alone.

mod methods;
mod results;

use maud::{Markup, html};
use riskglass_charts::tables::with_interval;
use riskglass_core::Model;
use riskglass_core::model::file::fingerprint;
use riskglass_core::text::{counted, three_places};
use riskglass_study::{Recipe, StudyError};

use crate::html::{document, item, or_todo, todo};

/// What the sections draw on.
struct Facts<'a> {
    model: &'a Model,
    /// Only a model that was trained here has one.
    recipe: Option<Recipe>,
    fingerprint: String,
}

/// `file` is the model's file.
pub fn development(model: &Model, file: &[u8]) -> Result<String, StudyError> {
    let recipe = model.card.recipe.as_deref().map(Recipe::from_toml).transpose()?;
    let facts = Facts { model, recipe, fingerprint: fingerprint(file) };
    let body = html! {
                p.lead {
        "Development report, laid out by the items of TRIPOD+AI. Text like "
        mark { "this" } " is for the author to supply: click it, and type before printing."
                }
                h2 { "Title and abstract" } (opening(&facts))
                h2 { "Introduction" } (introduction(&facts))
                h2 { "Methods" } (methods::data(&facts)) (methods::analysis(&facts))
                h2 { "Open science and involvement" } (openness(&facts))
                h2 { "Results" } (results::all(&facts))
                h2 { "Discussion" } (discussion(&facts))
                @if let Some(recipe) = &model.card.recipe { h2 { "Recipe" } pre { (recipe) } }
                @for formula in model.card.formulas.iter().filter(|_| model.members.len() > 1) { h2 { "Formula" } pre { (formula) } }
    };
    Ok(document(&model.card.heading(), "development report", &facts.fingerprint, body))
}

impl Facts<'_> {
    fn origin(&self) -> String {
        match (&self.recipe, self.model.card.patients) {
            (Some(_), _) => format!("It was made from {}.", self.cohort()),
            (None, 0) => {
                format!("It is {}, imported with no patients’ data.", self.model.describe())
            }
            (None, _) => format!(
                "It is {}, imported with a table of {}.",
                self.model.describe(),
                self.cohort()
            ),
        }
    }

    /// `1,700 patients, of whom 271 (15.9%) had the outcome`.
    fn cohort(&self) -> String {
        counted(self.model.card.patients, "patient") + &self.model.card.events()
    }
}

fn opening(facts: &Facts) -> Markup {
    let (card, about) = (&facts.model.card, &facts.model.card.about);
    let inline = |estimate| with_interval(estimate, three_places).replace('\n', ", 95% interval ");
    html! {
        (item("1", "Title", html! {
            p { (about.title) ": a multivariable prediction model. Population: " (or_todo(&about.population, "who it is for")) "." }
        }))
        (item("2", "Abstract", html! {
            p {
                "The model has " (counted(facts.model.inputs.len(), "input")) ". " (facts.origin()) " "
                @if let Some(performance) = &card.performance {
                    "From " (performance.method) ", its AUC was " (inline(performance.measures.auc))
                    ", and its Brier score " (inline(performance.measures.brier)) ". "
                }
                @for validation in &card.validations { (validation.describe()) " " }
                @if let Some(failure) = card.guessing_caution() { strong { (failure) } " " }
                (todo("background, setting and conclusion"))
            }
        }))
    }
}

fn introduction(facts: &Facts) -> Markup {
    let about = &facts.model.card.about;
    html! {
        (item("3", "Background", html! {
            p { (todo("the clinical context, and why existing models do not serve (3a)")) }
            p {
                "Target population: " (or_todo(&about.population, "who it is for"))
                ". Moment of prediction: " (or_todo(&about.moment, "when it is used")) ". "
                (todo("who will use it, and for which decision (3b)"))
            }
            p { (todo("known inequalities in health between groups (3c)")) }
        }))
        (item("4", "Objectives", html! {
            p { "To give the risk of: " (about.title) ". " (todo("whether this study develops the model, evaluates it, or both")) }
        }))
    }
}

fn openness(facts: &Facts) -> Markup {
    html! {
        (item("18", "Open science", html! {
            p { (todo("funding (18a), conflicts of interest (18b), protocol (18c), registration (18d) and access to the data (18e)")) }
            p {
                "Code (18f): riskglass is open source. "
                @if facts.recipe.is_some() { "The recipe at the end of this report makes the same model from the same table" @if !facts.model.card.recalibrations.is_empty() { ", as it was before its recalibration" } "." }
                @else { (todo("the code that trained the model")) }
            }
        }))
        (item("19", "Patient and public involvement", html! { p { (todo("how patients or the public took part, or that they did not")) } }))
    }
}

fn discussion(facts: &Facts) -> Markup {
    let card = &facts.model.card;
    html! {
        (item("25", "Interpretation", html! { p { (todo("what the results mean beside earlier work, fairness included")) } }))
        (item("26", "Limitations", html! {
            ul {
                @for limit in facts.model.cautions().iter().chain(&card.about.limits) { li { (limit) } }
                @if card.recalibrations.is_empty() && card.validations.is_empty() { li { "The model file records no evaluation on a second cohort." } }
                li { "The inputs’ contributions describe the model. They are not causes." }
            }
            p { (todo("other limits of the data and the design")) }
        }))
        (item("27", "Use in care", html! {
            p {
                "Poor or absent inputs (27a): the calculator refuses text, and values outside a stated possible range. It cautions on "
                "values outside the training range. It gives the 90% range of risk that the blanks leave open"
                @if facts.model.uncertainty.is_some() { ", together with the size of the cohort" } ", and a verdict "
                "only when all of that range is on one side of the threshold."
            }
            p { (todo("the expertise that users need (27b), and the next steps of research (27c)")) }
        }))
    }
}
