//! The patients and candidate inputs that a recipe takes from a table.

use ndarray::{Array2, ShapeBuilder};
use riskglass_core::card::Outcome;
use riskglass_core::number::grouped;
use riskglass_core::{Input, Kind};
use riskglass_learn::ebm::Monotone;
use riskglass_table::{Events, Table};

use crate::candidates::{read_input, unusable};
use crate::clusters::Clusters;
use crate::roles::Roles;
use crate::{MIN_EVENTS, Recipe, StudyError, leaks, require_events};

/// A cohort with fewer of its rarer outcome than this, in all or per parameter, is small.
const ENOUGH_EVENTS: usize = 100;
const ENOUGH_PER_PARAMETER: f64 = 10.0;

pub struct Cohort {
    /// With every level, and with no fill or range seen: those are learnt inside each split.
    pub inputs: Vec<Input>,
    /// A row per patient whose outcome is known, a column per input.
    pub rows: Array2<f64>,
    pub events: Vec<bool>,
    pub outcome: Outcome,
    /// The inputs by which performance is broken down.
    pub subgroups: Vec<usize>,
    /// By input.
    pub(crate) monotone: Vec<Option<Monotone>>,
    pub(crate) clusters: Clusters,
    /// What was left out or changed, for the user.
    pub warnings: Vec<String>,
}

impl Cohort {
    pub fn new(table: &Table, recipe: &Recipe) -> Result<Self, StudyError> {
        recipe.check()?;
        let mut warnings = Vec::new();
        let outcomes = table.events(&recipe.outcome.column, &recipe.outcome.positive)?;
        let (known, events, outcome) = known_outcomes(outcomes, &mut warnings);
        require_events(&events, MIN_EVENTS)?;

        let roles = Roles::new(table, recipe, &outcome.column)?;
        let (mut inputs, mut values, mut monotone) = (Vec::new(), Vec::new(), Vec::new());
        for &column in &roles.candidates {
            let (kind, notes) = (
                table.kind(column),
                roles.notes.get(&column).copied().cloned().unwrap_or_default(),
            );
            let (input, all) = read_input(table, column, kind, &notes, &mut warnings)?;
            let kept: Vec<f64> = known.iter().map(|&row| all[row]).collect();
            match unusable(&input, kind, &kept, roles.is_vouched_for(column))? {
                Some(reason) => warnings.push(format!("left out “{}”: {reason}", input.name)),
                None => {
                    inputs.push(input);
                    values.extend(kept);
                    monotone.push(notes.monotone);
                }
            }
        }
        let rows = Array2::from_shape_vec((known.len(), inputs.len()).f(), values).ok();
        let rows = rows.filter(|_| !inputs.is_empty()).ok_or(StudyError::NoInputs)?;
        let subgroups = subgroups(&inputs, recipe.columns.subgroups.as_deref())?;
        let patients =
            roles.patient.map(|column| patient_codes(table, column, &known)).transpose()?;
        let clusters = Clusters::new(&rows, &events, patients);
        require_events(&clusters.events, MIN_EVENTS)?;
        if roles.patient.is_none() && clusters.events.len() < events.len() {
            let repeats = counted(events.len() - clusters.events.len(), "row");
            warnings.push(format!("found {repeats} with another's inputs and outcome; twins stay together in every split"));
        }

        let cohort =
            Self { inputs, rows, events, outcome, subgroups, monotone, clusters, warnings };
        let mut leaks = leaks::find(&cohort);
        leaks.retain(|leak| {
            roles.allowed.iter().all(|&column| table.names()[column] != leak.column)
        });
        if leaks.is_empty() { Ok(cohort) } else { Err(StudyError::Leaks(leaks)) }
    }

    /// Patients with the rarer outcome, and the candidates' parameters: one for a number, and one
    /// less than its levels for a category.
    fn evidence(&self) -> (usize, usize) {
        let events = self.clusters.events.iter().filter(|&&event| event).count();
        let parameters = |input: &Input| match &input.kind {
            Kind::Number(_) => 1,
            Kind::Category(category) => category.levels.len() - 1,
        };
        (events.min(self.clusters.events.len() - events), self.inputs.iter().map(parameters).sum())
    }

    pub fn size_summary(&self) -> String {
        let ((rarer, parameters), events) = (self.evidence(), self.outcome.events);
        format!(
            "{} of {} rows have the event: 1 to {:.1}. There are {:.1} of the rarer outcome per candidate parameter.",
            grouped(events),
            grouped(self.events.len()),
            (self.events.len() - events) as f64 / events as f64,
            rarer as f64 / parameters as f64,
        )
    }

    /// What a small cohort's model must say beside its results.
    pub fn caution(&self) -> Option<String> {
        let (rarer, parameters) = self.evidence();
        let is_small =
            rarer < ENOUGH_EVENTS || (rarer as f64) < ENOUGH_PER_PARAMETER * parameters as f64;
        is_small.then(|| format!("Small cohort: {rarer} patients with the rarer outcome, for {}. Its risks may be far off.", counted(parameters, "candidate parameter")))
    }
}

fn patient_codes(table: &Table, column: usize, rows: &[usize]) -> Result<Vec<usize>, StudyError> {
    let codes = table.levels(column).codes;
    let code = |&row: &usize| {
        codes[row]
            .ok_or_else(|| table.error_at(row, column, "every row must name its patient").into())
    };
    rows.iter().map(code).collect()
}

fn subgroups(inputs: &[Input], named: Option<&[String]>) -> Result<Vec<usize>, StudyError> {
    let find = |name: &str| inputs.iter().position(|input| input.name.eq_ignore_ascii_case(name));
    let Some(named) = named else {
        return Ok(["sex", "gender", "age"].into_iter().filter_map(find).collect());
    };
    let missing =
        |name| StudyError::Recipe(format!("subgroup “{name}” is not one of the candidate inputs"));
    named.iter().map(|name| find(name).ok_or_else(|| missing(name))).collect()
}

/// The rows whose outcome is known, and those outcomes.
pub(crate) fn known_outcomes(
    outcomes: Events,
    warnings: &mut Vec<String>,
) -> (Vec<usize>, Vec<bool>, Outcome) {
    let Events { column, positive, by_row } = outcomes;
    let (known, events): (Vec<usize>, Vec<bool>) =
        by_row.iter().enumerate().filter_map(|(row, event)| Some((row, (*event)?))).unzip();
    if known.len() < by_row.len() {
        warnings.push(format!(
            "left out {} in which “{column}” is blank",
            counted(by_row.len() - known.len(), "row")
        ));
    }
    let outcome =
        Outcome { column, positive, events: events.iter().filter(|&&event| event).count() };
    (known, events, outcome)
}

pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
