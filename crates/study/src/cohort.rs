//! The patients and candidate inputs that a recipe takes from a table.

use ndarray::{Array2, ArrayView1, ShapeBuilder};
use riskglass_core::card::{Candidate, Development, Evidence, LeftOut, Outcome};
use riskglass_core::number::{counted, grouped};
use riskglass_core::{Input, Kind};
use riskglass_learn::ebm::Monotone;
use riskglass_table::{Events, Table};
use serde::{Deserialize, Serialize};

use crate::candidates::{likely_code, read_input, unusable};
use crate::clusters::Clusters;
use crate::roles::Roles;
use crate::{Leak, MIN_EVENTS, Recipe, StudyError, examples, leaks, require_events};

/// A cohort with fewer of its rarer outcome than this, in all or per parameter, is small.
pub(crate) const ENOUGH_EVENTS: usize = 100;
const ENOUGH_PER_PARAMETER: f64 = 10.0;

#[derive(Clone, Serialize, Deserialize)]
pub struct Cohort {
    /// With every level, and with no fill or range seen: those are learnt inside each split.
    pub inputs: Vec<Input>,
    /// A row per patient whose outcome is known, a column per input.
    pub rows: Array2<f64>,
    pub events: Vec<bool>,
    pub outcome: Outcome,
    /// Those with no outcome included.
    table_rows: usize,
    /// The inputs by which performance is broken down.
    pub subgroups: Vec<usize>,
    /// By input.
    pub(crate) monotone: Vec<Option<Monotone>>,
    pub(crate) clusters: Clusters,
    pub left_out: Vec<LeftOut>,
    warnings: Vec<String>,
}

impl Cohort {
    pub fn new(table: &Table, recipe: &Recipe) -> Result<Self, StudyError> {
        let (cohort, leaks) = Self::with_leaks(table, recipe)?;
        if leaks.is_empty() { Ok(cohort) } else { Err(StudyError::Leaks(leaks)) }
    }

    /// The cohort, and the columns that must be excluded or allowed before it is trained on.
    pub(crate) fn with_leaks(
        table: &Table,
        recipe: &Recipe,
    ) -> Result<(Self, Vec<Leak>), StudyError> {
        recipe.check()?;
        let table = &Roles::without_codes(table, recipe)?;
        let (mut warnings, mut left_out) = (Vec::new(), Vec::new());
        let outcomes = table.events(&recipe.outcome.column, &recipe.outcome.positive)?;
        let (known, events, outcome) = known_outcomes(outcomes, &mut warnings);
        require_events(&events, MIN_EVENTS)?;

        let roles = Roles::new(table, recipe, &outcome.column)?;
        let vouched_for = Roles::vouched_for(table, recipe);
        let (mut inputs, mut values, mut monotone) = (Vec::new(), Vec::new(), Vec::new());
        for &column in &roles.candidates {
            let (kind, notes) = (
                table.kind(column),
                roles.notes.get(&column).copied().cloned().unwrap_or_default(),
            );
            let (input, all) = read_input(table, column, kind, &notes, &mut warnings)?;
            let kept: Vec<f64> = known.iter().map(|&row| all[row]).collect();
            match unusable(&input, kind, &kept, vouched_for.contains(&column))? {
                Some(reason) => left_out.push(LeftOut { column: input.name, reason }),
                None => {
                    warnings.extend(likely_code(&input, &kept).map(|(code, count)| format!("“{}” is {code} in {}; if that means missing, list it among the column’s codes", input.name, counted(count, "row"))));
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

        examples::checked(recipe, &inputs, &inputs)?;
        let table_rows = table.row_count();
        let cohort = Self {
            inputs,
            rows,
            events,
            outcome,
            table_rows,
            subgroups,
            monotone,
            clusters,
            left_out,
            warnings,
        };
        let mut leaks = leaks::find(&cohort);
        leaks.retain(|leak| {
            roles.allowed.iter().all(|&column| table.names()[column] != leak.column)
        });
        Ok((cohort, leaks))
    }

    /// What was left out or changed, for the user.
    pub fn warnings(&self) -> Vec<String> {
        let left_out =
            self.left_out.iter().map(|it| format!("left out “{}”: {}", it.column, it.reason));
        left_out.chain(self.warnings.iter().cloned()).collect()
    }

    fn evidence(&self) -> Evidence {
        let events = self.clusters.events.iter().filter(|&&event| event).count();
        let parameters = |input: &Input| match &input.kind {
            Kind::Number(_) => 1,
            Kind::Category(category) => category.levels.len() - 1,
        };
        Evidence {
            rarer: events.min(self.clusters.events.len() - events),
            parameters: self.inputs.iter().map(parameters).sum(),
        }
    }

    pub(crate) fn development(&self) -> Development {
        let candidate = |(input, values): (&Input, ArrayView1<f64>)| Candidate {
            name: input.name.clone(),
            label: input.label.clone(),
            blanks: values.iter().filter(|value| value.is_nan()).count(),
        };
        Development {
            rows: self.table_rows,
            distinct: self.clusters.events.len(),
            evidence: self.evidence(),
            candidates: self.inputs.iter().zip(self.rows.columns()).map(candidate).collect(),
            left_out: self.left_out.clone(),
        }
    }

    pub fn size_summary(&self) -> String {
        let events = self.outcome.events;
        format!(
            "{} of {} rows have the event: 1 to {:.1}. There are {:.1} of the rarer outcome per candidate parameter.",
            grouped(events),
            grouped(self.events.len()),
            (self.events.len() - events) as f64 / events as f64,
            self.evidence().per_parameter(),
        )
    }

    /// What a small cohort's model must say beside its results.
    pub fn caution(&self) -> Option<String> {
        let evidence @ Evidence { rarer, parameters } = self.evidence();
        let is_small = rarer < ENOUGH_EVENTS || evidence.per_parameter() < ENOUGH_PER_PARAMETER;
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
    let Events { column, positive, missing, by_row } = outcomes;
    let (known, events): (Vec<usize>, Vec<bool>) =
        by_row.iter().enumerate().filter_map(|(row, event)| Some((row, (*event)?))).unzip();
    if known.len() < by_row.len() {
        warnings.push(format!(
            "left out {} in which “{column}” is blank",
            counted(by_row.len() - known.len(), "row")
        ));
    }
    let outcome = Outcome {
        column,
        positive,
        missing,
        events: events.iter().filter(|&&event| event).count(),
    };
    (known, events, outcome)
}
