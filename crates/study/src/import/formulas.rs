//! What a formula file says of itself, and the checks that only a formula needs.

use ndarray::Array2;
use riskglass_core::math::random::{RngExt, seeded};
use riskglass_core::math::sigmoid;
use riskglass_core::model::card::{Example, Time};
use riskglass_core::text::significant;
use riskglass_core::{BLANK, Input, Kind, Predictor};
use riskglass_import::{FileError, FormulaNotes, ImportError, InputNote, WorkedExample};

use crate::error::StudyError;
use crate::recipe::Recipe;

/// Invented patients who are tried beside the table's.
const TRIALS: usize = 4000;

/// Gives the recipe what the formulas say, where it is silent.
pub(super) fn take_notes(recipe: &mut Recipe, all: &[FormulaNotes]) {
    for notes in all {
        if recipe.about.title.is_empty() {
            recipe.about.title.clone_from(&notes.title);
        }
        for (name, note) in &notes.inputs {
            let own = recipe.notes_mut(name);
            match note {
                InputNote::Label(label) => own.label = own.label.take().or(Some(label.clone())),
                InputNote::LevelLabel(level, label) => {
                    own.labels.entry(level.clone()).or_insert(label.clone());
                }
                InputNote::Unit(unit) if own.unit.is_empty() => own.unit.clone_from(unit),
                InputNote::Unit(_) => {}
                InputNote::Possible(range) => own.possible = own.possible.or(Some(*range)),
                InputNote::Missing(codes) => own.missing.extend_from_slice(codes),
            }
        }
    }
}

/// The horizon that is stated for the import, or else the formulas' own. Each member is set to it.
pub(super) fn settle_time(
    recipe: &Recipe,
    all: &[FormulaNotes],
    members: &mut [Predictor],
) -> Result<Option<Time>, StudyError> {
    let (own, stated) = (all.iter().find_map(|notes| notes.horizon.clone()), &recipe.outcome);
    let Some(horizon) = stated.horizon.or(own.as_ref().map(|(time, _)| *time)) else {
        return Ok(None);
    };
    for (member, notes) in members.iter_mut().zip(all) {
        if let Some((own, _)) = notes.horizon {
            member.set_horizon(horizon, Some(own))?;
        }
    }
    let unit = own
        .map(|(_, unit)| unit)
        .filter(|unit| !unit.is_empty())
        .unwrap_or(stated.time_unit.clone());
    Ok(Some(Time { horizon, unit, column: stated.time.first().cloned().unwrap_or_default() }))
}

/// Checks a file's worked examples against its `member`, and gives them as the calculator's examples.
pub(super) fn worked_examples(
    file: &str,
    notes: &FormulaNotes,
    member: &Predictor,
    inputs: &[Input],
) -> Result<Vec<Example>, FileError> {
    let own_horizon = notes.horizon.as_ref().map(|(time, _)| *time);
    let mut examples: Vec<Example> = Vec::new();
    for example in &notes.examples {
        let refuse = |problem| FileError {
            file: file.into(),
            problem: ImportError::Formula { line: example.line, problem },
        };
        let values = check_example(example, member.clone(), own_horizon, inputs)
            .map_err(refuse)?
            .into_iter()
            .collect();
        if examples.iter().all(|earlier| earlier.values != values) {
            examples
                .push(Example { name: format!("Worked example {}", examples.len() + 1), values });
        }
    }
    Ok(examples)
}

/// Returns its values, by the inputs' own names.
fn check_example(
    example: &WorkedExample,
    mut member: Predictor,
    own_horizon: Option<f64>,
    inputs: &[Input],
) -> Result<Vec<(String, String)>, String> {
    let (mut row, mut values) = (vec![BLANK; inputs.len()], Vec::new());
    for (name, text) in &example.values {
        let index = inputs.iter().position(|input| input.name.eq_ignore_ascii_case(name));
        let index = index.ok_or(format!("the formula has no input “{name}”"))?;
        // A formula's numbers always have a decimal point.
        row[index] = match (inputs[index].as_number(), text.parse()) {
            (Some(number), Ok(value)) => number.check(value),
            _ => inputs[index].read(text),
        }
        .map_err(|refusal| format!("in “{name}”, {refusal}"))?;
        values.push((inputs[index].name.clone(), text.clone()));
    }
    if let Some(feature) = member.features().into_iter().find(|feature| row[feature.input].is_nan())
    {
        return Err(format!("the example gives no “{}”", inputs[feature.input].name));
    }
    if let Some(time) = example.at.or(own_horizon) {
        member.set_horizon(time, own_horizon).map_err(|error| error.to_string())?;
    }
    let risk = sigmoid(member.log_odds(&row));
    if (risk - example.risk).abs() > example.tolerance {
        let [theirs, ours] = [example.risk, risk].map(|risk| significant(100.0 * risk, 5));
        return Err(format!("the example should give {theirs}%, and the formula gives {ours}%"));
    }
    Ok(values)
}

/// Refuses a formula that has no risk for one of the table's `rows`, or within the inputs' ranges.
pub(super) fn check_defined(
    members: &[Predictor],
    inputs: &[Input],
    rows: &Array2<f64>,
) -> Result<(), StudyError> {
    let rng = &mut seeded(0, 0);
    let mut any_value = |input: &Input| match &input.kind {
        Kind::Category(category) => rng.random_range(0..category.levels.len() as u32).into(),
        Kind::Number(number) => {
            // A range that only keeps a logarithm defined reaches further than any patient does.
            let stated = number.possible.filter(|range| range.high - range.low < 1e8);
            let range = stated.unwrap_or(number.seen);
            let share = if number.is_flag {
                rng.random::<f64>().round()
            } else {
                (3.0 * rng.random::<f64>() - 1.0).clamp(0.0, 1.0)
            };
            range.low + share * (range.high - range.low)
        }
    };
    for formula in members.iter().filter_map(Predictor::as_formula) {
        let real =
            rows.rows().into_iter().map(|row| riskglass_core::input::filled(inputs, &row.to_vec()));
        let invented = (0..TRIALS).map(|_| inputs.iter().map(&mut any_value).collect());
        if let Some((result, row)) =
            real.chain(invented).find_map(|row: Vec<f64>| Some((formula.fault(&row)?, row)))
        {
            let problem = if result.is_finite() {
                format!("gives a risk of {}, which is outside 0 to 1", significant(result, 4))
            } else {
                "is undefined".into()
            };
            let values: Vec<String> = inputs
                .iter()
                .zip(row)
                .map(|(input, value)| format!("{} = {}", input.name, input.show(value)))
                .collect();
            return Err(StudyError::FormulaUndefined { problem, patient: values.join(", ") });
        }
    }
    Ok(())
}
