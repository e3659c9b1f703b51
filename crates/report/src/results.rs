//! Items 20 to 24.

use maud::{Markup, html};
use riskglass_charts::tables::{self, with_interval};
use riskglass_charts::{Table, curves};
use riskglass_core::model::card::{CALIBRATED_HERE, Group, Performance, Recalibration};
use riskglass_core::model::joint::Step;
use riskglass_core::printed::Printed;
use riskglass_core::text::{counted, grouped, precise, significant};
use riskglass_core::{Input, Model};
use riskglass_stats::Curve;

use crate::html::{figure, finding, item, table, todo};
use crate::{Facts, regression};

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
                (table(characteristics(model)))
            }
        }))
        (item("21", "Model development", html! { p { (facts.origin()) }
            @if let Some(development) = &card.development {
                @if let Some(cap) = development.cap { p { (cap.describe()) } }
                @for reversal in &development.reversals { p { (reversal.describe()) } }
            }
            @for tuned in card.development.iter().flat_map(|it| &it.tuned) { p { "The search on every patient chose, for " (tuned) "." } } }))
        (item("22", "Model specification", html! {
            p { "The model file with fingerprint " (facts.fingerprint) " is the whole model. " (todo("where it and its calculator can be had")) }
            (table(tables::inputs(&model.inputs, model.imputer.is_some())))
            @if let Some(printed) = Printed::of(model) {
                @for own in regression(&printed, &model.inputs) { (finding(&own)) }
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
        }))
        (item("24", "Model updating", html! {
            @if card.recalibrations.is_empty() { p { "The model has not been updated." } }
            @for update in &card.recalibrations { (recalibration(model, update)) }
        }))
    }
}

fn characteristics(model: &Model) -> Table {
    let rows = |(input, steps): (&Input, &Vec<Step>)| -> Vec<Vec<String>> {
        // Quartiles say little of a yes or no.
        if input.as_number().is_none() || steps.len() <= 2 {
            let level = |step: &Step| {
                vec![format!("{}: {}", input.label, input.show(step.value)), precise(step.share)]
            };
            return steps.iter().map(level).collect();
        }
        let [low, median, high] = [0.25, 0.5, 0.75].map(|share| {
            let mut below = 0.0;
            let reaches = |step: &&Step| {
                below += step.share;
                below >= share
            };
            steps.iter().find(reaches).map_or(f64::NAN, |step| step.value)
        });
        vec![vec![
            input.label.clone(),
            format!("{} ({} to {})", input.show(median), significant(low, 3), significant(high, 3)),
        ]]
    };
    Table::new(
        &["Input", "Median (quartiles), or share"],
        model.inputs.iter().zip(&model.joint.marginals).flat_map(rows).collect(),
    )
}

fn performance(model: &Model, performance: &Performance) -> Markup {
    let (curve, measures, threshold) =
        (Curve::stored(&performance.operating_points), &performance.measures, model.threshold);
    let shares = [
        ("Mean risk", measures.mean_risk),
        ("Observed risk", measures.observed_risk),
        ("Sensitivity at the threshold", measures.sensitivity),
        ("Specificity at the threshold", measures.specificity),
    ];
    let all = tables::headline(measures, model.calibrator.is_some())
        .into_iter()
        .chain(shares.map(|(name, share)| (name, with_interval(share, precise))));
    let row = |(name, text): (&str, String)| {
        let (estimate, interval) = text.split_once('\n').unwrap_or((&text, ""));
        [name, estimate, interval].map(String::from).into()
    };
    html! {
        p {
            "From " (performance.method) " (23a). "
            @if let Some(failure) = model.card.guessing_caution() { strong { (failure) } " " }
            @if !performance.held_out { "The model may have seen these patients, so expect it to do worse on others." }
        }
        (table(Table::new(&["Measure", "Estimate", "95% interval"], all.map(row).collect())))
        @if model.calibrator.is_some() { p { (CALIBRATED_HERE) } }
        div.charts {
            (figure("ROC curve", &curves::roc(&curve, threshold)))
            (figure("Calibration", &curves::calibration(&performance.calibration)))
            (figure("Decision curve", &curves::decision(&curve, threshold)))
            (figure("Risk by outcome", &curves::distribution(&curve, threshold, model.card.about.outcomes())))
        }
        @if !performance.subgroups.is_empty() { (table(tables::groups("Subgroup", &performance.subgroups))) }
        p { (todo("differences between centres, if they were examined (23b)")) }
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
