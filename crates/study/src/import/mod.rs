//! From other libraries' files, or a typed formula, to a finished model. The `riskglass-import` crate
//! reads the formats; the steps that need the cohort's table belong here.

mod checks;
mod formulas;
mod options;

use ndarray::{Array2, Axis};
use riskglass_core::input::Category;
use riskglass_core::math::{mean, sigmoid, sorted};
use riskglass_core::model::card::Caution;
use riskglass_core::{Calculator, Card, Combine, Input, Kind, MIN_PATIENTS, Model, Platt, Range};
use riskglass_import::{File, FileError, ImportError, Imported};
use riskglass_learn::calibration::platt::{self, Scored};
use riskglass_stats::{Prediction, move_threshold, performance};
use riskglass_table::{ColumnKind, Events, RowReader, Table, TableError};

use crate::apply::external::{ExternalCohort, StatedOutcome};
use crate::apply::recalibration::Update;
use crate::cohort::candidates::{annotate, blank_impossible};
use crate::cohort::guards::odd_values::likely_code;
use crate::cohort::outcomes::{Outcomes, weighted_prevalence, weighting};
use crate::cohort::patients::Patients;
use crate::cohort::prepared_input::describe;
use crate::cohort::{examples, filters};
use crate::error::StudyError;
use crate::recipe::{Columns, MIN_EVENTS, ThresholdRule, UNTITLED};
use crate::train::assemble::UnfinishedModel;
pub use checks::Agreement;
pub use options::ImportOptions;

pub struct ImportedModel {
    pub model: Model,
    pub warnings: Vec<String>,
    /// With the library's own predictions, if a column of them was named.
    pub agreement: Option<Agreement>,
}

/// Each of `files` is a name and its contents, and becomes a member with the same risks as in its
/// library. Only formulas that state typical values need no `table`.
pub fn import(
    files: &[File],
    table: Option<&Table>,
    options: &ImportOptions,
) -> Result<ImportedModel, StudyError> {
    options.check(files.len(), table.is_some())?;
    let (notes, mut options) = (riskglass_import::formula_notes(files)?, options.clone());
    formulas::take_notes(&mut options.recipe, &notes);
    let (options, recipe, is_real) = (&options, &options.recipe, table.is_some());
    let table = &match table {
        Some(table) => filters::included(table, recipe)?,
        None => riskglass_import::typical_table(files)?,
    };
    let Imported {
        inputs,
        mut members,
        takes_blanks,
        event,
        is_class_weighted,
        assumed_order,
        mut warnings,
        cautions,
    } = riskglass_import::read(files, &options.context(table)?)?;
    let time = formulas::settle_time(recipe, &notes, &mut members)?;
    let reverses = options.reverses(table, event.as_ref())?;
    let patients = Patients::of(table, &recipe.columns)?;
    let (own_rows, own_table) = (patients.own_rows(), &patients.table(table));
    warnings.extend(own_table.flow().remarks(&[]));
    let outcomes = options.outcomes(own_table, event.clone())?;
    let combine = options.combine.unwrap_or_default();
    let mut unfinished =
        UnfinishedModel { inputs, imputer: None, members, combine, calibrator: None };

    let as_given = read_rows(table, &unfinished.inputs).map_err(|error| match error {
        TableError::AbsentInputs(names) if !is_real => {
            FileError { file: files[0].0.into(), problem: ImportError::NeedsTypicalValues(names) }
                .into()
        }
        other => StudyError::from(other),
    })?;
    // The library saw the table as it is, so impossible values stay until it has been compared.
    let mut rows = as_given.select(Axis(0), &own_rows);
    for (index, takes_blanks) in takes_blanks.into_iter().enumerate() {
        let mut values = rows.column(index).to_vec();
        complete(
            &mut unfinished.inputs[index],
            &mut values,
            takes_blanks,
            (own_table, options),
            &mut warnings,
        )?;
        rows.column_mut(index).assign(&ndarray::aview1(&values));
    }
    formulas::check_defined(&unfinished.members, &unfinished.inputs, &rows)?;
    let mut worked = Vec::new();
    for (((file, _), notes), member) in files.iter().zip(&notes).zip(&unfinished.members) {
        worked.extend(formulas::worked_examples(file, notes, member, &unfinished.inputs)?);
    }
    let agreement = (options.check.as_ref())
        .map(|column| checks::agreement(table, column, &scores(&unfinished, &as_given)?))
        .transpose()?;
    if agreement.is_none() {
        warnings.extend(checks::columns(&unfinished, &as_given, assumed_order)?);
    }

    if reverses {
        unfinished.members.iter_mut().for_each(riskglass_import::reverse);
        warnings.push(format!(
            "the file gives the probability of “{}”, so the model was turned round",
            event.as_deref().unwrap_or_default()
        ));
    }
    let mut card = Card {
        about: recipe.about.clone(),
        cautions: cautions.into_iter().map(Caution::Other).collect(),
        is_class_weighted,
        formulas: riskglass_import::formulas(files),
        ..Card::default()
    };
    card.examples =
        examples::checked(recipe, &known_inputs(&unfinished.inputs, table), &unfinished.inputs)?;
    if card.examples.is_empty() {
        card.examples = worked;
    }
    if let Some(time) = time {
        card.set_time(time);
    }
    card.patients = if is_real { rows.nrows() } else { 0 };
    if !is_real {
        card.cautions.push(Caution::made_without_patients());
    }
    if card.about.title.is_empty() {
        let class = options
            .positive
            .first()
            .or(event.as_ref())
            .filter(|class| class.parse::<f64>().is_err());
        card.about.title = match (&outcomes, class) {
            (Some(outcomes), _) => outcomes.column.clone(),
            (None, Some(class)) => format!("Imported model of “{class}”"),
            (None, None) => UNTITLED.into(),
        };
    }
    let mut model = finish(unfinished, &rows, card, outcomes, (own_table, options), &mut warnings)?;
    match recipe.threshold {
        ThresholdRule::Prevalence => {}
        ThresholdRule::Fixed(threshold) => move_threshold(&mut model, threshold),
        _ => warnings.push("an import cannot search for a threshold, so it takes the mean risk; state a fixed one for any other".into()),
    }
    warnings.extend(final_warnings(&model));
    Ok(ImportedModel { model, warnings, agreement })
}

/// Reads a value outside a formula's domain too, to be counted among the impossible ones.
fn read_rows(table: &Table, inputs: &[Input]) -> Result<Array2<f64>, TableError> {
    let unlimited =
        |input: &Input| input.as_number().map_or(input.clone(), |_| Input::number(&input.name));
    let inputs: Vec<Input> = inputs.iter().map(unlimited).collect();
    let rows = RowReader::new(table, &inputs, &[])?.read_all()?;
    Ok(Array2::from_shape_fn((rows.len(), inputs.len()), |(row, input)| rows[row][input]))
}

/// Gives an input its wording, ranges and fill. Impossible `values` become blank.
fn complete(
    input: &mut Input,
    values: &mut [f64],
    takes_blanks: bool,
    (table, options): (&Table, &ImportOptions),
    warnings: &mut Vec<String>,
) -> Result<(), StudyError> {
    let has_blanks = values.iter().any(|value| value.is_nan());
    let column = table.find(&input.name)?;
    if let Some((_, notes)) =
        options.recipe.inputs.iter().find(|(name, _)| table.find(name) == Ok(column))
    {
        let domain = input.as_number().and_then(|number| number.possible);
        annotate(input, notes);
        if let (Kind::Number(number), Some(domain)) = (&mut input.kind, domain) {
            let stated = number.possible.unwrap_or(domain);
            number.possible =
                Some(Range { low: stated.low.max(domain.low), high: stated.high.min(domain.high) });
        }
    }
    blank_impossible(input, values, table, warnings);
    let present = sorted(values.iter().copied());
    // XGBoost's `missing` is not saved with the model.
    if let Some((code, _)) =
        likely_code(&present).filter(|_| input.as_number().is_some() && options.check.is_none())
    {
        warnings.push(format!("“{}” holds {code}, which is scored as a number; if the model took it for a blank, state it as that input's code for a missing value", input.name));
    }
    if present.len() < MIN_PATIENTS {
        return Err(StudyError::TooFewValues(input.name.clone()));
    }
    let typical = describe(input, &present);
    // Where the model was trained on blanks, it has its own route for them.
    input.fill = input.fill.or((!(has_blanks && takes_blanks)).then_some(typical));
    if let (true, Some(fill)) = (has_blanks, input.fill) {
        let (name, fill) = (&input.name, input.show(fill));
        warnings.push(format!(
            "the model has no route for a blank “{name}”, so one is scored as {fill}"
        ));
    }
    Ok(())
}

/// An example may give a value for a column that the model turns out not to use.
fn known_inputs(inputs: &[Input], table: &Table) -> Vec<Input> {
    let of_column = |(column, name): (usize, &String)| match table.kind(column) {
        ColumnKind::Number => Input::number(name),
        _ => Input::new(name, Kind::Category(Category::named(table.levels(column).names))),
    };
    let others = table
        .names()
        .iter()
        .enumerate()
        .filter(|(_, name)| inputs.iter().all(|input| input.name != **name));
    inputs.iter().cloned().chain(others.map(of_column)).collect()
}

fn scores(unfinished: &UnfinishedModel, rows: &Array2<f64>) -> Result<Vec<f64>, StudyError> {
    Ok(unfinished.scorer()?(rows.view()))
}

/// Measures and calibrates the model, as far as there are outcomes, and assembles it.
fn finish(
    mut unfinished: UnfinishedModel,
    rows: &Array2<f64>,
    mut card: Card,
    outcomes: Option<Events>,
    (table, options): (&Table, &ImportOptions),
    warnings: &mut Vec<String>,
) -> Result<Model, StudyError> {
    let scores = scores(&unfinished, rows)?;
    let Some(outcomes) = outcomes else {
        return unfinished.assemble(rows.view(), mean(scores.into_iter().map(sigmoid)), card);
    };
    let Columns { patient, not_patient, allow, .. } = options.recipe.columns.clone();
    let stated = StatedOutcome {
        column: outcomes.column.clone(),
        coding: outcomes.coding.clone(),
        time: options.recipe.outcome.time.clone(),
        patient,
        not_patient: [not_patient, allow].concat(),
        ..StatedOutcome::default()
    };
    let timing = match (&stated.time[..], card.horizon_time()) {
        ([], _) => None,
        (columns, horizon) => Some((columns, horizon.ok_or(StudyError::NoHorizon)?)),
    };
    let (known, outcomes, remarks) = Outcomes::where_known(table, outcomes, timing)?;
    warnings.extend(remarks);
    outcomes.require(MIN_EVENTS)?;
    let Outcomes { events, weights, outcome, .. } = outcomes;
    let scored = |(at, &row): (usize, &usize)| Scored {
        score: scores[row],
        event: events[at],
        weight: weights[at],
    };
    let scored: Vec<Scored> =
        known.iter().enumerate().map(scored).filter(|it| it.weight > 0.0).collect();
    let calibrates =
        options.recalibrate || (unfinished.combine == Combine::Max && unfinished.members.len() > 1);
    if calibrates && !options.held_out {
        unfinished.calibrator = Some(platt::fit(&scored));
        warnings.push("it was calibrated on the rows that it was trained on, which makes an overfitted model look surer; held-out rows are better".into());
    }

    let (threshold, calibration) = (
        weighted_prevalence(&events, Some(&weights)),
        unfinished.calibrator.unwrap_or(Platt::IDENTITY),
    );
    let predict = |it: &Scored| Prediction {
        risk: calibration.risk(it.score),
        threshold,
        event: it.event,
        weight: it.weight,
    };
    let method = if options.held_out {
        "a table that its author states was held out from training"
    } else {
        "the training table itself (apparent performance)"
    };
    let measured = performance(
        &format!("{method}{}", weighting(&outcome, &weights)),
        options.held_out,
        &scored.iter().map(predict).collect::<Vec<_>>(),
        threshold,
    );
    if measured.measures.auc.high < 0.5 {
        return Err(StudyError::RanksBackwards {
            auc: measured.measures.auc.estimate,
            event: outcome.event(),
        });
    }

    // A recalibration records for itself how the model did before it.
    let cross_validates = calibrates && options.held_out;
    (card.patients, card.outcome) = (known.len(), Some(outcome));
    card.performance = (!cross_validates).then_some(measured);
    let model = unfinished.assemble(rows.view(), threshold, card)?;
    if !cross_validates {
        return Ok(model);
    }
    let calculator = Calculator::new(model)?;
    let reader = RowReader::new(table, &calculator.model().inputs, &[])?;
    ExternalCohort::new(&calculator, &reader, &stated)?.recalibrate("", Update::default())
}

fn final_warnings(model: &Model) -> Vec<String> {
    let has_cuts = model.members.iter().any(|member| member.features().is_empty());
    let has_levels = model.inputs.iter().any(|input| input.as_number().is_none());
    let remarks = [
        (
            has_cuts || (has_levels && model.card.patients > 0),
            "an imported model keeps its own cuts and levels, which can be single patients' values",
        ),
        (
            !model.gives_risk(),
            if model.card.is_class_weighted {
                "it was fitted with class weights, which distort its risks, so it is labelled a score until it is recalibrated"
            } else {
                "a maximum overstates risk, so it is labelled a score until outcomes calibrate it"
            },
        ),
    ];
    remarks.into_iter().filter(|(applies, _)| *applies).map(|(_, remark)| remark.into()).collect()
}
