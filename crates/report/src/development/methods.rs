//! Items 5 to 17.

use maud::{Markup, html};
use riskglass_charts::Table;
use riskglass_core::model::card::{Candidate, Development};
use riskglass_core::text::{counted, grouped, precise};
use riskglass_core::{Combine, MIN_PATIENTS, Model};
use riskglass_study::Recipe;
use riskglass_study::recipe::{
    Calibration, Choice, ComparedModel, Inputs, Monotone, ThresholdRule, in_a_line,
};

use super::Facts;
use crate::html::{item, or_todo, table, todo};

pub(crate) fn data(facts: &Facts) -> Markup {
    let (model, card) = (facts.model, &facts.model.card);
    html! {
        (item("5", "Data", html! {
            p { "Source (5a): " (or_todo(if card.about.credit.is_empty() { &card.about.source } else { &card.about.credit }, "where the data come from, and why they suit")) "." }
            p { (todo("the dates of recruitment and follow-up (5b)")) }
        }))
        (item("6", "Participants", html! { p { (todo("setting and centres (6a), eligibility (6b), and treatments received (6c)")) } }))
        (item("7", "Data preparation", preparation(facts)))
        (item("8", "Outcome", html! {
            p {
                (card.heading())
                @if let Some(outcome) = &card.outcome { ", coded as “" (outcome.column) "” being " (outcome.positive.join(" or ")) }
                ". " (todo("its definition and time horizon (8a), who assessed it (8b), and whether blind to the inputs (8c)"))
            }
        }))
        (item("9", "Predictors", html! {
            @if let Some(development) = &card.development {
                p { "There were " (counted(development.candidates.len(), "candidate")) ", of which the model kept " (model.inputs.len()) " (9a)." }
                (table(candidates(model, development)))
            }
            p { (todo("why these were chosen (9a), how and when each was measured (9b), and by whom (9c)")) }
        }))
        (item("10", "Sample size", html! {
            p {
                (facts.cohort()) ". "
                @if let Some(Development { evidence, .. }) = &card.development {
                    (evidence.describe()) " "
                }
                (todo("how the size was arrived at, and why it is enough"))
            }
        }))
        (item("11", "Missing data", html! {
            @if let Some(recipe @ Recipe { missing, .. }) = &facts.recipe {
                p {
                    "Rows with no outcome were left out. "
                    @if missing.max_column_share < 1.0 { "So were candidates that were over " (precise(missing.max_column_share)) " blank. " }
                    "In training, each blank was drawn at random given the rest of its row, without the outcome. Held-out "
                    "patients’ blanks were filled as the calculator fills them, by " (recipe.filling()) ". Both were learnt "
                    "again in each validation split. Item 9 has the counts."
                }
            } @else {
                p { (todo("how blanks were handled in training")) }
            }
        }))
    }
}

fn preparation(facts: &Facts) -> Markup {
    let Some(recipe) = &facts.recipe else {
        return html! { p { (todo("cleaning and checks of quality")) } };
    };
    let left_out =
        facts.model.card.development.iter().flat_map(|development| &development.left_out);
    html! {
        ul {
            @if let Some(timeline) = &recipe.timeline {
                li { "Timed measurements from hour " (timeline.window[0]) " to " (timeline.window[1]) " were summarised in one row per patient." }
            }
            @if recipe.aki().is_some() { li { "Acute kidney injury was staged by the KDIGO criteria." } }
            li { "Each candidate was checked for giving the outcome away: alone, in a pair, or by being blank." }
            @if !recipe.columns.exclude.is_empty() { li { "Excluded by the author: " (recipe.columns.exclude.join(", ")) "." } }
            @if !recipe.columns.allow.is_empty() {
                li { "Exempted from the guards by the author: " (recipe.columns.allow.join(", ")) ". " (todo("why each is known at the moment of prediction")) }
            }
            @for column in left_out { li { "“" (column.column) "” was left out: " (column.reason) "." } }
            @for (name, notes) in recipe.inputs.iter().filter(|(_, notes)| !notes.missing.is_empty()) {
                li { "In “" (name) "”, " (notes.missing.join(" and ")) " meant missing." }
            }
            @if recipe.inputs.values().any(|notes| notes.possible.is_some()) { li { "A value outside its input’s possible range became a blank." } }
            li { "Levels held by fewer than " (MIN_PATIENTS) " patients were pooled." }
        }
    }
}

fn candidates(model: &Model, development: &Development) -> Table {
    let row = |Candidate { name, label, blanks }: &Candidate| {
        let is_kept = model.inputs.iter().any(|input| &input.name == name);
        let blank = format!(
            "{} ({})",
            grouped(*blanks),
            precise(*blanks as f64 / model.card.patients as f64)
        );
        vec![label.clone(), name.clone(), blank, if is_kept { "yes" } else { "no" }.into()]
    };
    Table::new(
        &["Candidate", "Column", "Blank", "Kept"],
        development.candidates.iter().map(row).collect(),
    )
}

pub(crate) fn analysis(facts: &Facts) -> Markup {
    let (model, card) = (facts.model, &facts.model.card);
    let has_subgroups = card.performance.as_ref().is_some_and(|it| !it.subgroups.is_empty());
    html! {
        (item("12", "Analytical methods", html! {
            @match &facts.recipe {
                Some(recipe) => (training(recipe)),
                None => p { "The model was imported. " (todo("how it was built, tuned and validated (12a to 12c)")) },
            }
            p {
                @if card.performance.as_ref().is_some_and(|it| it.centres.is_some()) {
                    "Centres (12d): performance in each was pooled by random effects, with REML and Hartung-Knapp intervals. The centre was not an input."
                } @else { "Differences between centres were not modelled here (12d)." }
            }
            p {
                "Measures (12e): AUC with DeLong’s interval, average precision, Brier score, calibration slope and intercept, and net "
                "benefit. Intervals treat the fitted models as fixed."
            }
            @if let Some(update) = card.recalibrations.last() {
                p { "Updating (12f): the " @if !update.is_intercept_only { "slope and " } "intercept of the calibration, and the threshold, were fitted again on another cohort." }
            }
            p { "Every figure comes from the code that the calculator runs (12g)." }
        }))
        (item("13", "Class imbalance", html! {
            p { @if let Some(recipe) = &facts.recipe { (imbalance(recipe)) } @else { (todo("any rebalancing, and recalibration after it")) } }
        }))
        (item("14", "Fairness", html! {
            p {
                @if has_subgroups { "Item 23 gives performance by subgroup. " } @else { "Item 23 has no subgroups. " }
                (todo("any other step taken towards fairness"))
            }
        }))
        (item("15", "Model output", html! {
            p {
                @if model.gives_risk() { "A risk" } @else { "A score, which overstates the risk" }
                ", classed as high from " (precise(model.threshold)) ". "
                @if let Some(recipe) = &facts.recipe { "That threshold is " (rule(recipe.threshold_rule())) ". " }
                (todo("why it suits the decision"))
            }
        }))
        (item("16", "Training and evaluation data", html! {
            p {
                @if facts.recipe.is_some() && card.recalibrations.is_empty() { "Both were splits of one cohort." }
                @else { (todo("how they differ in setting, eligibility, outcome and predictors")) }
            }
        }))
        (item("17", "Ethical approval", html! { p { (todo("the committee, and consent or its waiver")) } }))
    }
}

fn imbalance(recipe: &Recipe) -> String {
    let choice = recipe.choice().ok().flatten();
    let names: Vec<String> = choice
        .iter()
        .flat_map(Choice::parts)
        .filter(|part| part.rebalances())
        .map(ComparedModel::name)
        .collect();
    if names.is_empty() {
        "The classes were not rebalanced, since that inflates risks.".into()
    } else {
        format!(
            "Training rows were rebalanced for {} (item 12). Held-out rows were not, and the risks were calibrated on those.",
            names.join("; ")
        )
    }
}

fn training(recipe: &Recipe) -> Markup {
    let choice = recipe.choice().ok().flatten();

    html! {
        p {
            "Use of the data (12a): the model was fitted on every patient, and evaluated by " @match &recipe.columns.centre {
                Some(centre) => { "leaving out each level of “" (centre) "” in turn, with the calibration and threshold taken from " (recipe.validation.describe()) }
                None => { (recipe.validation.describe()) ", stratified by outcome" }
            }
            ". Filling, selection, tuning and fitting were repeated in each split. "
            @if let Some(patient) = &recipe.columns.patient { "Patients were told apart by “" (patient) "”, and each was counted, split and measured once, by a row picked at random. " }
            @if recipe.models_hazards() {
                "The model was fitted to cause-specific hazards over all of the follow-up, with Efron’s method for ties, and proportional hazards were "
                "checked by score tests. Every measure used inverse-probability-of-censoring weights, from Kaplan-Meier."
            } @else if recipe.outcome.horizon.is_some() {
                "Training and every measure used inverse-probability-of-censoring weights, from Kaplan-Meier."
            }
        }
        p {
            "Predictors (12b): "
            @if choice.is_some() && recipe.is_calibrated_by_its_fit() {
                "each number had a restricted cubic spline, unless another term is stated below, and each level had an indicator. "
            } @else if choice.is_some() {
                "trees and EBMs cut numbers between quantile bins; other learners took them standardised, with an indicator for each level. " }
            @else { "each number had a penalised smooth curve, which boosting refined on at most " (recipe.ebm.max_bins) " quantile bins. " }
            @for (name, notes) in &recipe.inputs {
                @if let Some(direction) = notes.monotone {
                    "The risk may only " (if direction == Monotone::Increasing { "rise" } else { "fall" }) " as “" (name) "” grows. "
                }
                @if let Some([low, high]) = notes.u_shape {
                    "The risk is U-shaped in “" (name) "”, and lowest between " (low) " and " (high) ". "
                }
                @if !notes.order.is_empty() {
                    "The risk never falls along these levels of “" (name) "”: " (notes.order.join(", ")) ". "
                }
            }
        }
        p {
            "Model (12c): "
            @if choice.is_some() && recipe.compare.inputs == Inputs::All { "every candidate that varied was kept. " }
            @else {
                "up to " (recipe.selection.inputs) " candidates were kept, by these methods: "
                (recipe.selection.methods.iter().map(|method| method.name()).collect::<Vec<_>>().join("; ")) ". "
            }
            @if !recipe.columns.force.is_empty() { "Forced in by the author: " (recipe.columns.force.join(", ")) ". " }
            @match &choice { Some(choice) => (compared_model(choice, recipe)), None => (ensemble(recipe)) }
            @if choice.as_ref().map_or(!recipe.ensemble.tune.is_empty(), |it| it.model.is_stack() || !it.model.tune.is_empty()) {
                "Tuning by AUC and stacking used " (recipe.search.folds) "-fold cross-validation inside each training set, drawn " (counted(recipe.search.repeats, "time")) " for tuning. "
            }
            "Each split was judged by a calibrator and threshold from the patients outside it. The seed was " (recipe.seed) "."
        }
    }
}

fn ensemble(recipe: &Recipe) -> Markup {
    let ensemble = &recipe.ensemble;
    html! {
        "Then " (counted(ensemble.members, "Explainable Boosting Machine")) " with randomly varied settings were boosted "
        "from one penalised additive fit, with early stopping. Up to " (counted(recipe.ebm.pairs, "pair")) " were added where held-out rows supported them. "
        @if !ensemble.tune.is_empty() { "Their base settings were first tuned over " (in_a_line(&ensemble.tune)) ". " }
        @if let Some(keep) = ensemble.keep { "The best " (keep) " on an inner split were kept. " }
        @if recipe.models_hazards() {
            "Their log hazards were averaged, and each cause was given a baseline hazard. "
        } @else {
            "Their " (if recipe.combine() == Combine::Max { "maximum" } else { "mean" }) " was calibrated by Platt scaling on held-out scores, "
            "with the slope drawn towards 1. "
        }
    }
}

fn compared_model(choice: &Choice, recipe: &Recipe) -> Markup {
    let calibration = if choice.model.calibration == Calibration::Isotonic {
        Calibration::Isotonic
    } else {
        Calibration::Platt
    };
    let stated = |part: &ComparedModel| {
        ComparedModel {
            settings: part.all_settings(),
            calibration: Calibration::Platt,
            threshold: None,
            ..part.clone()
        }
        .describe()
    };
    html! {
        @for part in choice.parts() { (part.name()) " was fitted (" (stated(part)) "). " }
        @if !recipe.is_calibrated_by_its_fit() { "The model was calibrated by " (calibration.describe()) " on held-out scores. " }

        (todo("the other models that were compared with it")) " "
    }
}

fn rule(rule: ThresholdRule) -> String {
    match rule {
        ThresholdRule::Prevalence => "the prevalence".into(),
        ThresholdRule::Youden => "the one with the largest Youden index".into(),
        ThresholdRule::Mcc => "the one with the largest Matthews correlation".into(),
        ThresholdRule::Sensitivity(target) => {
            format!("the highest with a sensitivity of {}", precise(target))
        }
        ThresholdRule::Specificity(target) => {
            format!("the lowest with a specificity of {}", precise(target))
        }
        ThresholdRule::Fixed(_) => "the author’s choice".into(),
    }
}
