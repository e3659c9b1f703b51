use riskglass_core::math::random::{Rng, RngExt, normal, seeded};
use riskglass_core::math::sigmoid;
use riskglass_core::{BLANK, Calculator, Input, Model};
use riskglass_study::train::JobContext;
use riskglass_study::{Cohort, Recipe, StudyError};
use riskglass_table::Table;

/// A table whose last column, `y`, is the outcome.
pub fn table(
    header: &str,
    rows: usize,
    seed: u64,
    row: impl Fn(usize, &mut Rng) -> (String, f64),
) -> Table {
    let rng = &mut seeded(seed, 0);
    let line = |index| {
        let (cells, log_odds) = row(index, rng);
        format!("{cells},{}\n", u8::from(rng.random_bool(sigmoid(log_odds))))
    };
    Table::read(format!("{header},y\n{}", (0..rows).map(line).collect::<String>()).as_bytes())
        .unwrap()
}

pub fn signal(rows: usize) -> Table {
    table("strong,weak,noise", rows, 0, |_, rng| {
        let [strong, weak, noise] = [(); 3].map(|()| normal(rng));
        (format!("{strong},{weak},{noise}"), 1.5 * strong + 0.7 * weak - 1.0)
    })
}

/// A small ensemble, with `more` at the top of its recipe.
pub fn recipe(more: &str) -> Result<Recipe, StudyError> {
    Ok(Recipe::from_toml(&format!("outcome.column = 'y'\nensemble.members = 6\n{more}"))?)
}

pub fn train(cohort: Cohort, recipe: &Recipe) -> Result<Model, StudyError> {
    let (size, context) = (cohort.size(), JobContext::new(cohort, recipe.clone()));
    futures::executor::block_on(riskglass_study::train(recipe, size, &context))
}

pub fn run(table: &Table, more: &str) -> (Model, Vec<String>) {
    let recipe = recipe(more).unwrap();
    let cohort = Cohort::new(table, &recipe).unwrap();
    let warnings = cohort.warnings();
    (train(cohort, &recipe).unwrap(), warnings)
}

/// The risk of a patient with these values, by input name. Any other input is blank.
pub fn risk_of(calculator: &Calculator, values: &[(&str, f64)]) -> f64 {
    calculator.risk(&row_of(calculator, values))
}

pub fn row_of(calculator: &Calculator, values: &[(&str, f64)]) -> Vec<f64> {
    let value = |input: &Input| {
        values.iter().find(|(name, _)| *name == input.name).map_or(BLANK, |&(_, value)| value)
    };
    calculator.model().inputs.iter().map(value).collect()
}

/// Whether a mean AUC over this many tables of pure noise is as near 0.5 as chance allows.
pub fn is_chance(auc: f64, tables: u64) -> bool {
    (auc - 0.5).abs() <= 0.05 * (20.0 / tables as f64).sqrt()
}
