//! A file for each command, with its own flags. To add one, give it a variant of [`Command`].

mod catalogue;
mod compare;
mod describe;
mod equation;
mod explain;
mod export;
mod import;
mod impute;
mod kdigo;
mod predict;
mod recalibrate;
mod report;
mod select;
mod serve;
mod stability;
mod survival;
mod train;
mod validate;
mod widen;

use anyhow::Result;
use clap::Subcommand;

use crate::args::timeline::TimelineArgs;

#[derive(Subcommand)]
pub enum Command {
    /// Show how each column of a table is read, or compare groups in a baseline table
    Describe(describe::Args),
    /// Fill a table's blanks by chained equations
    Impute(impute::Args),
    /// Choose inputs by a vote of methods, and show how stable the choice is
    Select(select::Args),
    /// Kaplan-Meier or Aalen-Johansen curves, and tests between groups
    Survival(survival::Args),
    /// Summarise timed measurements in one row per patient
    Widen(TimelineArgs),
    /// Stage acute kidney injury from timed measurements
    Kdigo(kdigo::Args),
    /// Run several models on the same splits, and test their differences
    Compare(compare::Args),
    /// Refit a recipe on bootstrap samples, to show how far its risks depend on the sample
    Stability(stability::Args),
    /// Train and validate a model on a table
    Train(train::Args),
    /// Add each row's risk to a table, as CSV or XLSX
    Predict(predict::Args),
    /// Give each row's Shapley values, as JSON Lines
    Explain(explain::Args),
    /// Measure a model on a table with outcomes
    Validate(validate::Args),
    /// Fit a model's calibration and threshold to another cohort
    Recalibrate(recalibrate::Args),
    /// Write a regression as a formula file, with its odds or hazard ratios and a nomogram
    Equation(equation::Args),
    /// Write a model's development report, laid out by TRIPOD+AI
    Report(report::Args),
    /// Write one or more models' calculators as a static site, or as one HTML file
    Export(export::Args),
    /// Write the list of a site's models, which `export` does by itself
    Catalogue(catalogue::Args),
    /// Serve the site, with Studio, on this machine
    Serve(serve::Args),
    /// Make a model from XGBoost, LightGBM, interpret, scikit-learn or a formula
    Import(import::Args),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Describe(args) => describe::run(args),
            Self::Impute(args) => impute::run(args),
            Self::Select(args) => select::run(args),
            Self::Survival(args) => survival::run(args),
            Self::Widen(args) => widen::run(args),
            Self::Kdigo(args) => kdigo::run(args),
            Self::Compare(args) => compare::run(args),
            Self::Stability(args) => stability::run(args),
            Self::Train(args) => train::run(args),
            Self::Predict(args) => predict::run(args),
            Self::Explain(args) => explain::run(args),
            Self::Validate(args) => validate::run(args),
            Self::Recalibrate(args) => recalibrate::run(args),
            Self::Equation(args) => equation::run(args),
            Self::Report(args) => report::run(args),
            Self::Export(args) => export::run(args),
            Self::Catalogue(args) => catalogue::run(args),
            Self::Serve(args) => serve::run(args),
            Self::Import(args) => import::run(args),
        }
    }
}
