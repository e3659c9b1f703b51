//! The flags that say how timed measurements are laid out.

use std::path::PathBuf;

use anyhow::Result;
use riskglass_study::cohort::timeline::TimelineError;
use riskglass_study::recipe::{Summary, TimeUnit, Timeline};
use riskglass_table::Table;

use super::{pair, word};
use crate::files::{self, FileArgs, about};
use crate::output::findings::TableOutput;
use crate::terminal::warn;

/// A column that is not named is looked for among the usual names.
#[derive(clap::Args)]
pub struct TimelineArgs {
    /// Timed measurements: a row for each, or a row for each time with a column for each
    data: PathBuf,
    #[command(flatten)]
    file: FileArgs,
    /// A recipe with a [timeline], which these flags override
    #[arg(long, value_name = "FILE")]
    recipe: Option<PathBuf>,
    /// The column that names the patient
    #[arg(long, value_name = "COL")]
    patient: Option<String>,
    /// Hours, elapsed times such as 26:30, or dates with a time
    #[arg(long, value_name = "COL")]
    time: Option<String>,
    /// The column that says what was measured
    #[arg(long, value_name = "COL")]
    measure: Option<String>,
    /// The column with its value
    #[arg(long, value_name = "COL")]
    value: Option<String>,
    /// The column with each value's unit
    #[arg(long, value_name = "COL")]
    unit_column: Option<String>,
    /// minutes, hours or days, where times are plain numbers [default: as the column's name says]
    #[arg(long, value_name = "UNIT", value_parser = word::<TimeUnit>)]
    time_unit: Option<TimeUnit>,
    /// Where hour 0 is: first-row, latest-stay, or a column or a measure that marks it
    #[arg(long, value_name = "WHERE")]
    start: Option<String>,
    /// Measures that do not change, and so get one column under their own name
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    fixed: Vec<String>,
    /// Codes that mean a blank
    #[arg(long, value_delimiter = ',', value_name = "A,B", allow_hyphen_values = true)]
    missing: Vec<String>,
    /// The hours that the summaries cover [default: 0,24]
    #[arg(long, value_name = "FROM,TO", value_parser = pair, allow_hyphen_values = true)]
    window: Option<[f64; 2]>,
    /// Any of first, last, min and max [default: all]
    #[arg(long, value_delimiter = ',', value_name = "A,B", value_parser = word::<Summary>)]
    summaries: Vec<Summary>,
    #[command(flatten)]
    output: TableOutput,
}

impl TimelineArgs {
    pub fn timeline(&self) -> Result<Timeline> {
        let recipe = self.recipe.as_deref().map(files::recipe).transpose()?;
        let own = recipe.and_then(|recipe| recipe.timeline).unwrap_or_default();
        Ok(Timeline {
            patient: self.patient.clone().unwrap_or(own.patient),
            time: self.time.clone().unwrap_or(own.time),
            measure: self.measure.clone().unwrap_or(own.measure),
            value: self.value.clone().unwrap_or(own.value),
            unit: self.unit_column.clone().unwrap_or(own.unit),
            time_unit: self.time_unit.or(own.time_unit),
            start: self.start.clone().unwrap_or(own.start),
            fixed: [own.fixed, self.fixed.clone()].concat(),
            missing: [own.missing, self.missing.clone()].concat(),
            window: self.window.unwrap_or(own.window),
            summaries: if self.summaries.is_empty() {
                own.summaries
            } else {
                self.summaries.clone()
            },
            aki: own.aki,
        })
    }

    pub fn write(
        &self,
        timeline: &Timeline,
        make: fn(&Table, &Timeline) -> Result<Table, TimelineError>,
    ) -> Result<()> {
        let table = about(&self.data, make(&self.file.of(&self.data)?, timeline))?;
        warn(&table.flow().remarks(table.warnings()));
        self.output.write(
            &table,
            &[&self.data].into_iter().chain(&self.recipe).map(PathBuf::as_path).collect::<Vec<_>>(),
        )
    }
}
