//! The arguments of every command that applies a model to a table.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use riskglass_core::input::read_setting;
use riskglass_core::input::units::Unit;
use riskglass_core::text::unit_key;
use riskglass_core::{Calculator, Input};
use riskglass_study::cohort::shape;
use riskglass_study::{ExternalCohort, Recipe, StatedOutcome};
use riskglass_table::{Coding, Mapping, Place, RowReader, StatedUnit, Table, TableError};

use super::columns::{IdArgs, MissingArgs};
use super::outcome::LevelArgs;
use crate::files::{self, FileArgs, Tables, about, warn_of_shaping};
use crate::terminal::warn;
use crate::threads::rows::Rows;

#[derive(clap::Args)]
pub struct ScoringArgs {
    /// A model file (.rgm)
    pub model: PathBuf,
    /// A table with a column for each of the model's inputs
    pub data: PathBuf,
    #[command(flatten)]
    file: FileArgs,
    /// Give the risk by this time, in the model's own unit [default: the model's horizon]
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    at: Option<f64>,
    /// Inputs that the table may lack; they are then blank for every row
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    absent: Vec<String>,
    /// The column that holds an input, where their names differ; may be repeated
    #[arg(long, value_name = "INPUT=COLUMN")]
    column: Vec<String>,
    /// Which of an input's two units its column is in; may be repeated
    #[arg(long, value_name = "INPUT=UNIT")]
    unit: Vec<String>,
    /// For any other unit: the input is the column × FACTOR + OFFSET; may be repeated
    #[arg(long, value_name = "INPUT=FACTOR[:OFFSET]")]
    convert: Vec<String>,
    /// The input's level for one that the table spells otherwise; may be repeated
    #[arg(long, value_name = "INPUT=CELL=LEVEL")]
    level: Vec<String>,
    #[command(flatten)]
    codes: MissingArgs,
}

/// What happened to the patients in the table.
#[derive(clap::Args)]
pub struct ValidationArgs {
    /// The column that says what happened
    #[arg(long, value_name = "COL")]
    outcome: String,
    #[command(flatten)]
    levels: LevelArgs,
    #[command(flatten)]
    ids: IdArgs,
    /// The follow-up time, in the unit of the horizon [default: as in training]
    #[arg(long, value_delimiter = ',', value_name = "COL")]
    time: Vec<String>,
    /// For a model with no horizon of its own: the time by which the event must come
    #[arg(long, value_name = "T")]
    horizon: Option<f64>,
}

impl ScoringArgs {
    /// With `in_parts`, a large text table is never held whole.
    pub fn open(&self, in_parts: bool) -> Result<(Calculator, Tables<'_>)> {
        let read = || {
            if in_parts { self.file.in_parts(&self.data) } else { self.file.whole(&self.data) }
        };
        let (model, tables) = rayon::join(|| files::model(&self.model), read);
        let mut calculator = model?.0;
        if let Some(time) =
            self.at.filter(|&time| calculator.model().card.horizon_time() != Some(time))
        {
            let own = calculator.model().card.horizon.clone().unwrap_or_default();
            calculator = about(&self.model, calculator.at(time))?;
            warn(&[format!("the model’s threshold was chosen for the risk {own}")]);
        }
        if !calculator.model().gives_risk() {
            warn(&["this model is not calibrated: it gives a score, and not a risk"]);
        }
        let (tables, model) = (tables?, calculator.model());
        let recipe = Recipe::of_model(model)?;
        // A pipe can be read only once, and is never read in parts.
        let file = match &tables.whole {
            None if recipe.timeline.is_some() => Some(self.file.of(&self.data)?),
            whole => whole.clone(),
        };
        if let Some(file) = file
            && let Some(table) = about(&self.data, shape::rows_for_model(&file, model))?
        {
            warn(&table.flow().remarks(&[]));
            warn_of_shaping(&file, &table);
            return Ok((calculator, Tables::of(table)));
        }
        Ok((calculator, tables))
    }

    pub fn rows<'a>(
        &self,
        calculator: &'a Calculator,
        Tables { count, parts, .. }: Tables<'a>,
    ) -> Result<Rows<'a>> {
        let (model, path) = (calculator.model(), self.data.clone());
        let recipe = Recipe::of_model(model)?;
        let mut parts = parts.map(move |part| {
            let mut part = part?;
            about(&path, shape::add_model_columns(&mut part, model, &recipe)).map(|()| part)
        });
        let (inputs, mut first) = (&model.inputs, parts.next().ok_or(TableError::NoRows)??);
        for (column, code) in &self.codes.missing {
            first.set_missing(about(&self.data, first.find(column))?, std::slice::from_ref(code));
        }
        let mapping = self.mapping(inputs, &first)?;
        let for_parts = mapping.clone();
        let with_blank_patients = move |mut table: Table| {
            table.keep_blank_patients(inputs, &for_parts);
            table
        };
        let reader = RowReader::mapped(&with_blank_patients(first), inputs, &mapping).map_err(|error| match &error {
            TableError::AbsentInputs(names) => anyhow!(
                "{error}; name their columns with --column INPUT=COLUMN or, to leave them blank, add --absent {}",
                names.join(",")
            ),
            _ => error.into(),
        });
        let later_parts = Box::new(parts.map(move |part| part.map(&with_blank_patients)));
        Ok(Rows { reader: about(&self.data, reader)?.defined_for(model), later_parts, count })
    }

    pub fn external<'a>(
        &self,
        calculator: &'a Calculator,
        reader: &RowReader,
        outcomes: &ValidationArgs,
    ) -> Result<ExternalCohort<'a>> {
        let stated = StatedOutcome {
            column: outcomes.outcome.clone(),
            coding: outcomes.levels.over(Coding::default()),
            missing: Vec::new(),
            time: outcomes.time.clone(),
            horizon: outcomes.horizon,
            patient: outcomes.ids.patient.clone(),
            not_patient: outcomes.ids.not_patient.clone(),
        };
        about(&self.data, ExternalCohort::new(calculator, reader, &stated))
    }

    pub fn mapping(&self, inputs: &[Input], table: &Table) -> Result<Mapping> {
        let mut mapping = Mapping::allowing_absent(table, &self.absent);
        for (input, column) in by_input("--column", &self.column, inputs)? {
            mapping.edit(&input.name).place = Place::Column(column.into());
        }
        for (input, name) in by_input("--unit", &self.unit, inputs)? {
            mapping.edit(&input.name).unit = Some(StatedUnit::Known(unit(input, name)?));
        }
        for (input, text) in by_input("--convert", &self.convert, inputs)? {
            let (factor, offset) = text.split_once(':').unwrap_or((text, "0"));
            let number = |text| read_setting(text).context("--convert");
            mapping.edit(&input.name).unit =
                Some(StatedUnit::Converted { factor: number(factor)?, offset: number(offset)? });
        }
        for (input, text) in by_input("--level", &self.level, inputs)? {
            let (cell, level) = text.split_once('=').context("--level takes INPUT=CELL=LEVEL")?;
            mapping.edit(&input.name).levels.insert(cell.into(), level.into());
        }
        Ok(mapping)
    }
}

/// Splits each `INPUT=TEXT`.
fn by_input<'a>(
    flag: &str,
    values: &'a [String],
    inputs: &'a [Input],
) -> Result<Vec<(&'a Input, &'a str)>> {
    let split = |value: &'a String| {
        let found = inputs
            .iter()
            .find_map(|input| Some((input, value.strip_prefix(&input.name)?.strip_prefix('=')?)));
        found.with_context(|| {
            let names: Vec<&str> = inputs.iter().map(|input| input.name.as_str()).collect();
            format!(
                "{flag} {value} does not start with an input and “=”; the inputs are: {}",
                names.join(", ")
            )
        })
    };
    values.iter().map(split).collect()
}

fn unit(input: &Input, name: &str) -> Result<Unit> {
    let key = |unit: &str| unit_key(unit).replace('°', "");
    let own = input
        .as_number()
        .map(|number| (Unit::Own, &number.unit))
        .filter(|(_, unit)| !unit.is_empty());
    let units: Vec<(Unit, &String)> =
        own.into_iter().chain(input.conversion().map(|to| (Unit::Other, &to.unit))).collect();
    units.iter().find(|(_, unit)| key(unit) == key(name)).map(|&(unit, _)| unit).with_context(
        || {
            let known: Vec<&str> = units.iter().map(|(_, unit)| unit.as_str()).collect();
            let known = if known.is_empty() { "no unit".into() } else { known.join(" and ") };
            format!(
                "the model knows {known} for “{0}”; for {name}, use --convert {0}=FACTOR",
                input.name
            )
        },
    )
}
