//! A regression as a formula file, which gives the same risks when it is imported.

use thiserror::Error;

use super::expression::{number, sum, word};
use super::sums;
use crate::input::{BLANK, Input};
use crate::math::descending;
use crate::model::card::Time;
use crate::model::joint::Step;
use crate::model::{Model, Platt};
use crate::predictor::feature::Transform;
use crate::predictor::hazards::Hazards;
use crate::predictor::linear::Linear;

#[derive(Debug, Error, PartialEq)]
pub enum NoEquation {
    #[error("only a logistic or Cox regression has an equation, and this model is {0}")]
    NotRegression(String),
    #[error("this model changes an input in a way that a formula cannot state")]
    UnknownStep,
}

pub fn equation(model: &Model) -> Result<String, NoEquation> {
    let card = &model.card;
    if let ([formula], None) = (&card.formulas[..], model.calibrator) {
        return Ok(formula.clone());
    }
    let sums = sums(model).ok_or_else(|| NoEquation::NotRegression(model.describe()))?;
    let written = |linear: &Linear| sum(linear, &model.inputs).ok_or(NoEquation::UnknownStep);

    let mut lines = vec![format!("title = {}", one_line(&card.about.title))];
    lines.extend(card.time.as_ref().map(|time| format!("horizon = {}", when(time, time.horizon))));
    lines.push(String::new());
    match model.hazards() {
        None => {
            let Platt { slope, intercept } = model.calibration();
            let mut calibrated = Linear::constant(intercept);
            calibrated.add_scaled(slope, sums[0]);
            lines.push(format!("log-odds = {}", written(&calibrated)?));
        }
        Some(hazards) => {
            let names = Names::new(&model.inputs);
            for (name, linear) in ["lp", "competing_lp"].into_iter().zip(&sums) {
                lines.push(format!("{} = {}\n", names.of(name), written(linear)?));
            }
            lines.extend(from_hazards(model, hazards, &names));
        }
    }
    lines.push(String::new());
    if model.imputer.is_some() {
        lines.push("# The model imputes a blank from the other inputs. This file gives it the typical value.".into());
    }
    for (index, input) in model.inputs.iter().enumerate() {
        lines.extend(about_input(
            input,
            typical(model, &sums, index),
            &model.joint.marginals[index],
        ));
    }
    Ok(lines.join("\n") + "\n")
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn when(time: &Time, at: f64) -> String {
    format!("{at} {}", time.unit).trim_end().into()
}

/// Names for the values along the way. They get a suffix if an input's name could be one of them.
struct Names(&'static str);

impl Names {
    const STEMS: [&str; 7] =
        ["lp", "competing_lp", "baseline", "incidence", "event_", "either_", "free_"];

    fn new(inputs: &[Input]) -> Self {
        let clashes = |input: &Input| {
            Self::STEMS.iter().any(|stem| input.name.to_lowercase().starts_with(stem))
        };
        Self(if inputs.iter().any(clashes) { ".value" } else { "" })
    }

    fn of(&self, name: &str) -> String {
        format!("{name}{}", self.0)
    }
}

/// The lines that lead from the linear predictors to the risk by each of the baseline's times.
fn from_hazards(model: &Model, hazards: &Hazards, names: &Names) -> Vec<String> {
    let unknown = Time { horizon: hazards.horizon, unit: String::new(), column: String::new() };
    let time = model.card.time.as_ref().unwrap_or(&unknown);
    let result = if model.calibrator.is_some() { names.of("incidence") } else { "risk".into() };
    let mut times = [&hazards.times[1..], &[hazards.horizon]].concat();
    times.sort_by(f64::total_cmp);
    times.dedup();
    let cumulative =
        |values: &[f64], at: f64| Hazards { horizon: at, ..hazards.clone() }.at_horizon(values);

    let (mut lines, lp) = (Vec::new(), names.of("lp"));
    if let Some(competing) = &hazards.competing {
        lines.push("# In each period: the event's hazard, that of either event, and who is free of both after it.".into());
        let (mut start, mut free, mut so_far) = (0.0, String::new(), String::new());
        for (period, &end) in (1..).zip(&times) {
            let [own, other] = [&hazards.event, competing].map(|cause| {
                number(cumulative(&cause.cumulative, end) - cumulative(&cause.cumulative, start))
            });
            let [event, either, left, incidence] = ["event", "either", "free", "incidence"]
                .map(|stem| names.of(&format!("{stem}_{period}")));
            lines.push(format!("{event} = {own} * exp({lp})"));
            lines.push(format!(
                "{either} = max({event} + {other} * exp({}), 1e-300)",
                names.of("competing_lp")
            ));
            if period < times.len() {
                lines.push(format!("{left} = {free}exp(-{either})"));
            }
            lines.push(format!(
                "{incidence} = {so_far}{free}{event} / {either} * (1 - exp(-{either}))"
            ));
            lines.push(format!("{result} at {} = {incidence}\n", when(time, end)));
            (start, free, so_far) = (end, format!("{left} * "), format!("{incidence} + "));
        }
    } else {
        let baseline = names.of("baseline");
        for at in times {
            let survival = libm::exp(-cumulative(&hazards.event.cumulative, at));
            lines.push(format!("{baseline} at {} = {survival:.9}", when(time, at)));
        }
        lines.push(format!("{result} = 1 - {baseline} ^ exp({lp})"));
    }
    if let Some(Platt { slope, intercept }) = model.calibrator {
        let odds = format!("max({result}, 1e-13) / max(1 - {result}, 1e-13)");
        lines.push(format!("log-odds = {} + {} * ln({odds})", number(intercept), number(slope)));
    }
    lines
}

/// What a blank is scored as, which an imported pipeline may say for itself.
fn typical(model: &Model, sums: &[&Linear], input: usize) -> f64 {
    let factors = sums.iter().flat_map(|sum| &sum.terms).flat_map(|term| &term.factors);
    let first_steps =
        factors.filter(|factor| factor.input == input).flat_map(|factor| &factor.transforms);
    let imputed = first_steps
        .filter(|step| matches!(step, Transform::Impute(_)))
        .map(|step| step.apply(BLANK))
        .next();
    model.inputs[input].fill.or(imputed).unwrap_or(model.inputs[input].typical())
}

fn about_input(input: &Input, typical: f64, steps: &[Step]) -> Vec<String> {
    let name = word(&input.name);
    let mut lines = Vec::new();
    if input.label != input.name {
        lines.push(format!("label {name} = {}", one_line(&input.label)));
    }
    if !input.missing.is_empty() {
        lines.push(format!(
            "missing {name} = {}",
            input.missing.iter().map(|code| word(code)).collect::<Vec<_>>().join(", ")
        ));
    }
    if let Some(about) = input.as_number() {
        if !about.unit.is_empty() {
            lines.push(format!("unit {name} = {}", one_line(&about.unit)));
        }
        lines.extend(
            about
                .possible
                .map(|range| format!("possible {name} = {} to {}", range.low, range.high)),
        );
    }
    let spread = match (input.levels(), input.as_number()) {
        (Some(category), about) => {
            for level in
                category.levels.iter().filter(|level| about.is_none() && level.label != level.name)
            {
                lines.push(format!(
                    "label {name} {} = {}",
                    word(&level.name),
                    one_line(&level.label)
                ));
            }
            // The first of the commonest levels is the typical one.
            let shares: Vec<f64> =
                steps.iter().map(|step| step.share + f64::from(step.value == typical)).collect();
            let share = |at: usize| {
                format!(
                    "{} ({:.1}%)",
                    word(&category.levels[steps[at].value as usize].name),
                    100.0 * steps[at].share
                )
            };
            descending(&shares).into_iter().map(share).collect::<Vec<_>>().join(", ")
        }
        (None, about) => {
            let [low, high] = about.map_or([typical; 2], |about| {
                [about.span().low.min(typical), about.span().high.max(typical)]
            });
            format!("{} ({} to {})", number(typical), number(low), number(high))
        }
    };
    lines.push(format!("typical {name} = {spread}"));
    lines
}
