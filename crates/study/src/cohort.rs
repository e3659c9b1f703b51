//! The patients and candidate inputs that a recipe takes from a table.

use ndarray::{Array2, ArrayView1, Axis, ShapeBuilder};
use riskglass_core::card::{Candidate, Development, Evidence, Flow, LeftOut, Outcome, SampleSize};
use riskglass_core::math::{distinct, mean, sorted};
use riskglass_core::number::{grouped, precise};
use riskglass_core::{Input, Kind, MIN_PATIENTS};
use riskglass_learn::Constraint;
use riskglass_stats::sample_size::{MODEST_R_SQUARED, patients_needed, r_squared_of_auc};
use riskglass_stats::survival::{FollowUp, censoring_weights};
use riskglass_table::Table;
use serde::{Deserialize, Serialize};

use crate::candidates::{odd_values, read_input, unusable};
use crate::outcomes::{self, Outcomes};
use crate::patients::{FurtherRows, Patients, first_copies};
use crate::roles::Roles;
use crate::{Leak, MIN_EVENTS, Recipe, StudyError, examples, filters, leaks, privacy};

#[derive(Clone, Serialize, Deserialize)]
pub struct Cohort {
    /// With every level, and with no fill or range seen: those are learnt inside each split.
    pub inputs: Vec<Input>,
    /// A row per patient whose outcome is known, a column per input.
    pub rows: Array2<f64>,
    pub events: Vec<bool>,
    pub outcome: Outcome,
    pub flow: Flow,
    /// For an outcome in time.
    pub(crate) follow_up: Option<Vec<FollowUp>>,
    /// What each row counts for when a model is measured: 0 if it was censored before the horizon.
    pub(crate) weights: Vec<f64>,
    /// The inputs by which performance is broken down.
    pub subgroups: Vec<usize>,
    /// By input.
    pub(crate) constraints: Vec<Option<Constraint>>,
    /// The inputs that every selection keeps.
    pub(crate) forced: Vec<usize>,
    expected_auc: Option<f64>,
    pub(crate) further: FurtherRows,
    /// Levels of the outcome that too few patients have for a model to name them.
    pub(crate) rare_outcomes: Vec<String>,
    /// Columns of which that is true, as it can be of timed measures.
    rare_columns: Vec<String>,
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
        file: &Table,
        recipe: &Recipe,
    ) -> Result<(Self, Vec<Leak>), StudyError> {
        let (table, mut warnings) = (&filters::rows_with_outcome(file, recipe)?, Vec::new());
        let (mut patients, of_rows) =
            (Patients::of(table, &recipe.columns)?, Outcomes::new(table, &recipe.outcome)?);
        of_rows.require(MIN_EVENTS)?;
        privacy::check(file, recipe)?;
        let (own_rows, mut rare_columns) = (patients.own_rows(), Vec::new());

        let (roles, vouched_for) = (Roles::new(table, recipe)?, Roles::vouched_for(table, recipe));
        let (mut inputs, mut constraints, mut left_out) = (Vec::new(), Vec::new(), Vec::new());
        let mut values = Vec::with_capacity(table.row_count() * roles.candidates.len());
        for &column in &roles.candidates {
            let (kind, notes) = (table.kind(column), roles.notes_on(column));
            let (mut input, kept) = read_input(table, column, kind, &notes, &mut warnings)?;
            input.label = recipe.label_of(&input.name);
            let own: Vec<f64> = own_rows.iter().map(|&row| kept[row]).collect();
            let present = sorted(own.iter().copied());
            match unusable(&input, kind, &own, &present, vouched_for.contains(&column))? {
                Some(reason) => {
                    if patients.count(|row| !kept[row].is_nan()) < MIN_PATIENTS {
                        rare_columns.push(input.name.clone());
                    }
                    left_out.push(LeftOut { column: input.name, reason });
                }
                None => {
                    warnings.extend(odd_values(&input, &present));
                    constraints.push(notes.constraint(&input)?);
                    inputs.push(input);
                    values.extend(kept);
                }
            }
        }
        let all = Array2::from_shape_vec((table.row_count(), inputs.len()).f(), values).ok();
        let all = all.filter(|_| !inputs.is_empty()).ok_or(StudyError::NoInputs)?;
        let mut own_table = patients.table(table);
        if roles.patient.is_none() && recipe.timeline.is_none() {
            let kept = first_copies(&all, &of_rows.events);
            own_table.keep(&kept, "that are copies of another");
            patients.rows = kept.into_iter().map(|row| vec![row]).collect();
        }
        let further = FurtherRows::new(&patients, &all, &of_rows);
        let rows = if patients.rows.len() == all.nrows() {
            all
        } else {
            all.select(Axis(0), &patients.own_rows())
        };
        let outcomes = Outcomes::new(&own_table, &recipe.outcome)?;
        outcomes.require(MIN_EVENTS)?;
        let Outcomes { events, follow_up, outcome, weights } = outcomes;
        let subgroups = subgroups(&inputs, recipe.columns.subgroups.as_deref())?;
        let forced = forced(table, recipe, &inputs, &rows)?;
        let rare_outcomes =
            privacy::rare_levels(file, &recipe.columns, file.find(&outcome.column)?);

        examples::checked(recipe, &inputs, &inputs)?;
        let flow = own_table.flow();
        let cohort = Self {
            inputs,
            rows,
            events,
            outcome,
            flow,
            follow_up,
            weights,
            subgroups,
            constraints,
            forced,
            expected_auc: recipe.expected_auc,
            further,
            rare_outcomes,
            rare_columns,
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
        self.flow.remarks(&left_out.chain(self.warnings.iter().cloned()).collect::<Vec<_>>())
    }

    pub fn names(&self) -> Vec<String> {
        self.inputs.iter().map(|input| input.name.clone()).collect()
    }

    /// Whether it is known if the row had the event.
    pub(crate) fn is_known(&self, row: usize) -> bool {
        self.weights[row] > 0.0
    }

    /// Weights for censoring that are learnt from `rows` alone, for an outcome in time.
    pub(crate) fn weights_among(&self, rows: &[usize]) -> Option<Vec<f64>> {
        let (all, timing) = self.follow_up.as_ref().zip(self.outcome.timing.as_ref())?;
        Some(censoring_weights(
            &rows.iter().map(|&row| all[row]).collect::<Vec<_>>(),
            timing.horizon,
        ))
    }

    pub(crate) fn prevalence(&self) -> f64 {
        crate::weighted_prevalence(&self.events, Some(&self.weights))
    }

    /// How the recipe validates on this cohort, in words.
    pub(crate) fn method(&self, recipe: &Recipe) -> String {
        recipe.validation.describe() + &outcomes::weighting(&self.outcome, &self.weights)
    }

    pub fn evidence(&self) -> Evidence {
        let known = self.known_events();
        let events = known.iter().filter(|&&event| event).count();
        let parameters = |input: &Input| match &input.kind {
            Kind::Number(_) => 1,
            Kind::Category(category) => category.levels.len() - 1,
        };
        let (parameters, prevalence) =
            (self.inputs.iter().map(parameters).sum(), self.prevalence());
        let r_squared =
            self.expected_auc.map_or(MODEST_R_SQUARED, |auc| r_squared_of_auc(auc, prevalence));
        let size = SampleSize {
            had: known.len(),
            needed: patients_needed(parameters, prevalence, r_squared),
            expected_auc: self.expected_auc,
        };
        Evidence { rarer: events.min(known.len() - events), parameters, size: Some(size) }
    }

    pub(crate) fn development(&self) -> Development {
        let candidate = |(input, values): (&Input, ArrayView1<f64>)| Candidate {
            name: input.name.clone(),
            label: input.label.clone(),
            blanks: values.iter().filter(|value| value.is_nan()).count(),
        };
        Development {
            flow: self.flow.clone(),
            distinct: self.events.len(),
            evidence: self.evidence(),
            candidates: self.inputs.iter().zip(self.rows.columns()).map(candidate).collect(),
            left_out: self
                .left_out
                .iter()
                .filter(|it| !self.rare_columns.contains(&it.column))
                .cloned()
                .collect(),
            tuned: Vec::new(),
            cap: None,
            reversals: Vec::new(),
        }
    }

    pub fn size_summary(&self) -> String {
        let (events, risk) = (self.outcome.events, self.prevalence());
        let rate = match &self.outcome.timing {
            Some(timing) => format!(
                " by the horizon, and {} were censored before it, so the risk is {}",
                grouped(timing.censored),
                precise(risk)
            ),
            None => format!(" ({})", precise(risk)),
        };
        format!(
            "The event is that {}. {} of {} patients had it{rate}.",
            self.outcome.event(),
            grouped(events),
            grouped(self.events.len())
        )
    }

    /// What a small cohort's model must say beside its results.
    pub fn caution(&self) -> Option<String> {
        let SampleSize { had, needed, .. } = self.evidence().size?;
        (had < needed).then(|| format!("Small cohort: {} patients, where a model of this kind needs {}. Its risks may be far off.", grouped(had), grouped(needed)))
    }
}

/// Where the recipe's forced columns are among `inputs`.
fn forced(
    table: &Table,
    recipe: &Recipe,
    inputs: &[Input],
    rows: &Array2<f64>,
) -> Result<Vec<usize>, StudyError> {
    let find = |name: &String| {
        let column = &table.names()[table.find(name)?];
        let is_filled = |&input: &usize| {
            mean(rows.column(input).iter().map(|value| f64::from(value.is_nan())))
                <= recipe.missing.max_column_share
        };
        inputs.iter().position(|input| input.name == *column).filter(is_filled).ok_or_else(|| {
            StudyError::Recipe(format!(
                "“{name}” is forced in, but is no candidate: it is excluded, too often blank or the same for nearly everyone"
            ))
        })
    };
    let forced = distinct(recipe.columns.force.iter().map(find).collect::<Result<Vec<_>, _>>()?);
    if forced.len() > recipe.selection.inputs {
        let what = "forced inputs".into();
        return Err(StudyError::TooMany {
            what,
            count: forced.len(),
            limit: recipe.selection.inputs,
        });
    }
    Ok(forced)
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
