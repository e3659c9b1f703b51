//! Items 20 to 24.

use maud::{Markup, html};
use riskglass_charts::{Table, tables};
use riskglass_core::Model;
use riskglass_core::model::card::{
    CALIBRATED_HERE, Card, Group, Performance, Recalibration, RecordedValidation,
};
use riskglass_core::printed::Printed;
use riskglass_core::text::{counted, grouped};
use riskglass_study::Recipe;

use super::Facts;
use crate::html::{findings, item, table, todo};
use crate::{case_mix, performance as measured, regression};

pub(crate) fn all(facts: &Facts) -> Markup {
    let (model, card) = (facts.model, &facts.model.card);
    html! {
        (item("20", "Participants", html! {
            p {
                @if let Some(development) = &card.development {
                    "The table had " (counted(development.flow.rows, "row")) ". "
                    @for remark in development.flow.remarks(&[]) { "We " (remark) ". " }
                    @if development.distinct < card.patients {
                        "Counting once the rows of one patient, and exact repeats, there were " (grouped(development.distinct)) ". "
                    }
                }
                "The analysis had " (facts.cohort()) " (20a). " (todo("who was left out before the table was made"))
            }
            @if card.patients > 0 {
                p { "Among those with a value (20b). Quartiles come from rounded groups, so that none is one patient’s value." }
                (table(case_mix::of_development(model.into())))
            }
            @for validation in &card.validations {
                p { "Beside " (validation.source) ", on which it was evaluated (20c). " (case_mix::NOTE) }
                (table(case_mix::side_by_side(model.into(), &validation.case_mix, validation.patients)))
            }
        }))
        (item("21", "Model development", html! { p { (facts.origin()) }
            @if card.outcome.is_some() || !card.validations.is_empty() { (table(analyses(card, facts.recipe.as_ref()))) }
            @if let Some(development) = &card.development {
                @if let Some(cap) = development.cap { p { (cap.describe()) } }
                @for reversal in &development.reversals { p { (reversal.describe()) } }
            }
            @for tuned in card.development.iter().flat_map(|it| &it.tuned) { p { "The search on every patient chose, for " (tuned) "." } } }))
        (item("22", "Model specification", html! {
            p { "The model file with fingerprint " (facts.fingerprint) " is the whole model. " (todo("where it and its calculator can be had")) }
            (table(tables::inputs(&model.inputs, model.imputer.is_some())))
            @if let Some(printed) = Printed::of(model) {
                (findings(&regression(&printed, &model.inputs)))
                p { "This formula file gives the model’s risks." }
                pre { (printed.equation) }
            } @else if let [formula] = &card.formulas[..] {
                p { "Before its recalibration, it was this formula." }
                pre { (formula) }
            }
        }))
        (item("23", "Model performance", html! {
            @match &card.performance {
                Some(measured) => (performance(model, measured)),
                None => p { "It was not measured here. " (todo("performance, with intervals")) },
            }
            @if !card.validations.is_empty() { (table(tables::groups("Tested elsewhere", &card.validations.iter().map(elsewhere).collect::<Vec<_>>()))) }
        }))
        (item("24", "Model updating", html! {
            @if card.recalibrations.is_empty() { p { "The model has not been updated." } }
            @for update in &card.recalibrations { (recalibration(model, update)) }
        }))
    }
}

/// How many patients and events each analysis had.
fn analyses(card: &Card, recipe: Option<&Recipe>) -> Table {
    let row = |name: String, patients: usize, events: usize| {
        vec![name, grouped(patients), grouped(events)]
    };
    let (patients, events) =
        (card.patients, card.outcome.as_ref().map_or(0, |outcome| outcome.events));
    let own: &[&str] = match recipe {
        Some(_) => &[
            "Development, with any selection and tuning",
            "Internal validation, over all of its splits",
        ],
        None if card.outcome.is_some() => &["Measuring the imported model"],
        None => &[],
    };
    let mut rows: Vec<_> = own.iter().map(|&name| row(name.into(), patients, events)).collect();
    rows.extend(
        card.recalibrations
            .iter()
            .map(|it| row(format!("Recalibration {}", it.source), it.patients, it.events)),
    );
    rows.extend(
        card.validations
            .iter()
            .map(|it| row(format!("Evaluation on {}", it.source), it.patients, it.events)),
    );
    Table::new(&["Analysis", "Patients", "Events"], rows)
}

fn elsewhere(validation: &RecordedValidation) -> Group {
    let when = if validation.is_before_recalibration { ", before recalibration" } else { "" };
    let horizon = validation.horizon.as_ref().map_or_default(|horizon| format!(", {horizon}"));
    Group {
        name: format!("{}{horizon}{when}", validation.source),
        patients: validation.patients,
        measures: validation.measures,
    }
}

fn performance(model: &Model, performance: &Performance) -> Markup {
    let (about, is_calibrated_here) = (&model.card.about, model.calibrator.is_some());
    html! {
        p {
            "From " (performance.method) " (23a). "
            @if let Some(failure) = model.card.guessing_caution() { strong { (failure) } " " }
            @if !performance.held_out { "The model may have seen these patients, so expect it to do worse on others." }
        }
        (table(measured::measures(&performance.measures, is_calibrated_here)))
        @if is_calibrated_here { p { (CALIBRATED_HERE) } }
        (findings(&measured::of_stored(performance, model.threshold, about)))
        @if !performance.subgroups.is_empty() { (table(tables::groups("Subgroup", &performance.subgroups))) }
        @match &performance.centres {
            Some(centres) => { p { "Differences between centres (23b):" } (findings(&measured::by_group(centres))) }
            None => p { (todo("differences between centres, if they were examined (23b)")) },
        }
    }
}

fn recalibration(model: &Model, update: &Recalibration) -> Markup {
    let before =
        Group { name: "On that cohort".into(), patients: update.patients, measures: update.before };
    let replaced = update.replaced.as_ref().map(|(method, measures)| Group {
        name: format!("From {method}"),
        patients: model.card.patients,
        measures: *measures,
    });
    html! {
        p {
            "It was recalibrated on " (counted(update.patients, "patient"))
            @if !update.source.is_empty() { " of " (update.source) }
            ", of whom " (grouped(update.events)) " had the outcome. Item 23 has its present performance."
        }
        (table(tables::groups("Before that", &[before])))
        @if let Some(replaced) = replaced { (table(tables::groups_calibrated_here("As first measured", &[replaced]))) }
    }
}
