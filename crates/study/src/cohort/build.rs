//! Makes a cohort from a table, and runs each guard on the way.

use ndarray::{Array2, Axis, ShapeBuilder};
use riskglass_core::math::{distinct, mean};
use riskglass_core::model::card::LeftOut;
use riskglass_core::text::counted;
use riskglass_core::{Input, MIN_PATIENTS};
use riskglass_table::Table;

use super::candidates::{name_levels_by_code, read_input};
use super::guards::duplicate_rows::first_copies;
use super::guards::leaks::{self, Leak};
use super::guards::{odd_values, privacy, unusable};
use super::outcomes::Outcomes;
use super::patients::{FurtherRows, Patients};
use super::roles::Roles;
use super::{Cohort, centres, examples, filters};
use crate::error::StudyError;
use crate::recipe::{MIN_EVENTS, Recipe};

impl Cohort {
    pub fn new(table: &Table, recipe: &Recipe) -> Result<Self, StudyError> {
        let (cohort, leaks) = Self::new_with_leaks_listed(table, recipe)?;
        if leaks.is_empty() { Ok(cohort) } else { Err(leaks::error(&leaks)) }
    }

    /// The cohort, and the columns that must be excluded or allowed before it is trained on.
    pub(crate) fn new_with_leaks_listed(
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
            name_levels_by_code(&mut input, &table.info(column).codes);
            if notes.unreadable_as_missing {
                let is_blanked = |row: &usize| table.cell(*row, column).is_empty();
                warnings.push(format!(
                    "took the unreadable cells of “{}” as blank, which leaves {} empty",
                    input.name,
                    counted((0..table.row_count()).filter(is_blanked).count(), "cell")
                ));
            }
            let own: Vec<f64> = own_rows.iter().map(|&row| kept[row]).collect();
            match unusable(&input, kind, &own, vouched_for.contains(&column))? {
                Some(reason) => {
                    if patients.count(|row| !kept[row].is_nan()) < MIN_PATIENTS {
                        rare_columns.push(input.name.clone());
                    }
                    left_out.push(LeftOut { column: input.name, reason });
                }
                None => {
                    warnings.extend(odd_values::describe(&input, &own));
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
        let centres = centres::find(&own_table, recipe, &outcomes)?;
        let Outcomes { events, follow_up, outcome, weights } = outcomes;
        let subgroups = subgroups(&inputs, recipe.columns.subgroups.as_deref())?;
        let forced = forced(table, recipe, &inputs, &rows)?;
        let rare_outcomes =
            privacy::rare_levels(file, &recipe.columns, file.find(&outcome.column)?);

        examples::checked(recipe, &inputs, &inputs)?;
        let flow = own_table.flow();
        let mut cohort = Self {
            models_hazards: recipe.models_hazards(),
            censoring_predictors: Vec::new(),
            inputs,
            rows,
            events,
            outcome,
            flow,
            follow_up,
            weights,
            subgroups,
            centres,
            constraints,
            forced,
            expected_auc: recipe.expected_auc,
            further,
            rare_outcomes,
            rare_corrections: privacy::rare_corrections(table, recipe),
            rare_columns,
            left_out,
            warnings,
        };
        let is_barred =
            |leak: &Leak| roles.allowed.iter().all(|&column| table.names()[column] != leak.column);
        let mut leaks: Vec<Leak> =
            leaks::censoring_predictors(&cohort).into_iter().filter(is_barred).collect();
        if cohort.models_hazards {
            cohort.censoring_predictors = leaks.drain(..).map(|leak| leak.column).collect();
        }
        for leak in leaks::find(&cohort).into_iter().filter(is_barred) {
            if leaks.iter().all(|earlier| earlier.column != leak.column) {
                leaks.push(leak);
            }
        }
        Ok((cohort, leaks))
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
        inputs
            .iter()
            .position(|input| input.name == *column)
            .filter(is_filled)
            .ok_or_else(|| StudyError::ForcedNonCandidate(name.clone()))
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
    let missing = |name| StudyError::UnknownSubgroup(String::clone(name));
    named.iter().map(|name| find(name).ok_or_else(|| missing(name))).collect()
}
