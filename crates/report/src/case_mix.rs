//! The inputs' values in the development cohort, alone or beside those of another.

use riskglass_charts::Table;
use riskglass_core::model::card::{Card, CaseMix};
use riskglass_core::model::joint::Step;
use riskglass_core::text::{grouped, precise, significant};
use riskglass_core::{Input, MIN_PATIENTS, Model};

pub(crate) const NOTE: &str = "Median (quartiles) or share, among those with a value. Quartiles come from rounded groups, so that none is one patient’s value. A value is outside if it is beyond the training range.";

/// What is known of a model's inputs and cohort, for a host that does not hold the whole model.
#[derive(Clone, Copy)]
pub struct Described<'a> {
    pub card: &'a Card,
    pub inputs: &'a [Input],
    /// By input.
    pub marginals: &'a [Vec<Step>],
}

impl<'a> From<&'a Model> for Described<'a> {
    fn from(model: &'a Model) -> Self {
        Self { card: &model.card, inputs: &model.inputs, marginals: &model.joint.marginals }
    }
}

pub(crate) fn of_development(model: Described) -> Table {
    let rows = |(index, input): (usize, &Input)| {
        let lines = names(input).into_iter().zip(values(input, &model.marginals[index]));
        with_first_line(
            lines.map(|(name, value)| vec![name, value]),
            vec![blank_in_development(model, input)],
        )
    };
    Table::new(
        &["Input", "Median (quartiles), or share", "Blank"],
        model.inputs.iter().enumerate().flat_map(rows).collect(),
    )
}

/// `other` has an item for each input, from a cohort of so many `patients`.
pub(crate) fn side_by_side(model: Described, other: &[CaseMix], patients: usize) -> Table {
    let rows = |((input, own), other): ((&Input, &Vec<Step>), &CaseMix)| {
        // A typed formula has only the typical values that its author stated.
        let development = values(input, if model.card.patients > 0 { own } else { &[] });
        let lines = names(input).into_iter().zip(development).zip(values(input, &other.steps));
        let outside = input.as_number().map_or_default(|_| share(other.outside, patients));
        let counts =
            vec![blank_in_development(model, input), share(other.blank, patients), outside];
        with_first_line(lines.map(|((name, own), other)| vec![name, own, other]), counts)
    };
    let headings = [
        "Input",
        "Development",
        "This cohort",
        "Blank in development",
        "Blank here",
        "Outside here",
    ];
    Table::new(
        &headings,
        model.inputs.iter().zip(model.marginals).zip(other).flat_map(rows).collect(),
    )
}

/// Adds `cells` to the first of an input's lines, and as many empty ones to the rest.
fn with_first_line(
    lines: impl Iterator<Item = Vec<String>>,
    cells: Vec<String>,
) -> Vec<Vec<String>> {
    let added =
        |index: usize| if index == 0 { cells.clone() } else { vec![String::new(); cells.len()] };
    lines.enumerate().map(|(index, line)| [line, added(index)].concat()).collect()
}

/// The levels that get a line each. A yes or no needs only one.
fn levels(input: &Input) -> Option<Vec<f64>> {
    input
        .levels()
        .map(|category| if input.as_number().is_some() { vec![1.0] } else { category.values() })
}

fn names(input: &Input) -> Vec<String> {
    let name = |level: f64| format!("{}: {}", input.label, input.show(level));
    levels(input).map_or(vec![input.heading()], |levels| levels.into_iter().map(name).collect())
}

/// A cell for each of [`names`].
fn values(input: &Input, steps: &[Step]) -> Vec<String> {
    let of_level = |level: f64| match steps.iter().find(|step| step.value == level) {
        Some(step) => precise(step.share),
        None if steps.is_empty() => "not known".into(),
        None => format!("under {MIN_PATIENTS} patients"),
    };
    match levels(input) {
        Some(levels) => levels.into_iter().map(of_level).collect(),
        None if steps.is_empty() => vec!["not known".into()],
        None => {
            let [low, median, high] =
                [0.25, 0.5, 0.75].map(|share| significant(quantile(steps, share), 3));
            vec![format!("{median} ({low} to {high})")]
        }
    }
}

fn quantile(steps: &[Step], share: f64) -> f64 {
    let mut below = 0.0;
    let reaches = |step: &&Step| {
        below += step.share;
        below >= share
    };
    steps.iter().find(reaches).map_or(f64::NAN, |step| step.value)
}

fn blank_in_development(model: Described, input: &Input) -> String {
    let mut candidates =
        model.card.development.iter().flat_map(|development| &development.candidates);
    let own = candidates.find(|candidate| candidate.name == input.name);
    own.map_or("not known".into(), |candidate| share(candidate.blanks, model.card.patients))
}

fn share(count: usize, patients: usize) -> String {
    match count {
        0 => "0".into(),
        _ => format!("{} ({})", grouped(count), precise(count as f64 / patients as f64)),
    }
}
