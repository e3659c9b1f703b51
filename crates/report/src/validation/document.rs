//! The validation report.

use maud::{Markup, html};
use riskglass_core::Model;
use riskglass_core::text::{counted, sentence};
use riskglass_study::ExternalValidation;

use super::{against, by_group, cohort, own, verdict};
use crate::html::{document, findings, item, or_todo, todo};

/// `source` names the cohort, and may be empty. `fingerprint` is that of the model's file.
pub fn report(
    validation: &ExternalValidation,
    model: &Model,
    source: &str,
    fingerprint: &str,
) -> String {
    let (card, about) = (&model.card, &model.card.about);
    let body = html! {
        p.lead {
            "Validation on " (or_todo(source, "the cohort’s name")) ". Numbers refer to the items of TRIPOD+AI. Text like "
            mark { "this" } " is for the author to supply: click it, and type before printing."
        }
        h2 { "What the figures mean" }
        p { (verdict(validation)) }
        @if !model.gives_risk() { p { strong { "The model gives a score that is not calibrated, so only its ranking of patients is meant to hold." } } }

        h2 { "Performance (23a)" }
        (findings(&own(validation, card)))
        @if !validation.against.is_empty() {
            h2 { "Comparison" }
            (findings(&against(validation)))
        }
        @if validation.by.is_some() {
            h2 { "Groups and centres (23a, 23b)" }
            (findings(&by_group(validation)))
        }
        h2 { "The cohort (10, 20, 21)" }
        @if !validation.warnings.is_empty() { ul { @for warning in &validation.warnings { li { (sentence(warning)) } } } }
        (findings(&cohort(validation, model.into())))

        h2 { "Methods" }
        (item("5, 6", "Data and participants", html! { p { (todo("the source, dates, setting and eligibility of this cohort")) } }))
        (item("16", "Development and evaluation data", html! {
            p {
                "The model is " (model.describe()) ", with " (counted(model.inputs.len(), "input")) ". Population: "
                (or_todo(&about.population, "whom it was developed for")) ". Moment of prediction: " (or_todo(&about.moment, "when it is used")) ". "
                (todo("how this cohort differs in setting, outcome and measurements, and whether the model has seen any of its patients"))
            }
        }))
        (item("11", "Missing data", html! { p { "Patients with no outcome were left out. An impossible value counted as missing, and missing inputs were filled as the calculator fills them." } }))
        (item("12", "Analysis", analysis(validation)))
        h2 { "Discussion" }
        (item("25, 26", "Interpretation and limitations", html! {
            ul { @for limit in card.all_cautions().iter().chain(&about.limits) { li { (limit) } } }
            p { (todo("what the results mean for the use of the model here")) }
        }))
    };
    document(&card.heading(), "validation report", fingerprint, body)
}

fn analysis(validation: &ExternalValidation) -> Markup {
    html! {
        p {
            "The model was applied as it stands. The AUC has DeLong’s interval. The calibration curve is a logistic regression on a restricted "
            "cubic spline of the predicted log-odds, with pointwise intervals. The calibration intercept was fitted with the slope held at 1. "
            @if validation.effective_patients < validation.patients {
                "Patients were weighted by the inverse probability of censoring, from Kaplan-Meier, and the intervals of the measures allow for "
                "estimating those weights. A competing event counted as no event. "
            }
            @if !validation.against.is_empty() { "Differences from a rival are paired, on the patients who have both predictions. " }
            @if validation.by.as_ref().is_some_and(|by| by.pooled.is_some()) {
                "Groups were pooled by random effects, with REML and Hartung-Knapp intervals: the AUC as a logit, and observed over expected as a logarithm."
            }
        }
    }
}
