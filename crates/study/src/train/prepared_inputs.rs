//! Inputs with what one training set has taught of them: their ranges, levels and fill values.

use ndarray::{Array2, aview1};
use riskglass_core::Input;
use riskglass_core::math::mean;
use riskglass_core::model::imputer::{self, Imputer};
use riskglass_learn::missing::blanks::Blanks;
use riskglass_learn::missing::mice::Chain;
use riskglass_learn::{Constraint, smooth};
use serde::{Deserialize, Serialize};

use super::training_set::TrainingSet;
use crate::cohort::Cohort;
use crate::cohort::prepared_input::PreparedInput;
use crate::recipe::Recipe;

/// Inputs as one set of training rows has taught them.
pub(crate) struct PreparedInputs {
    /// Where each is in the cohort.
    pub columns: Vec<usize>,
    prepared: Vec<PreparedInput>,
    pub inputs: Vec<Input>,
    /// By input.
    pub constraints: Vec<Option<Constraint>>,
    pub imputer: Option<Imputer>,
}

impl PreparedInputs {
    /// The cohort's `rows` as these inputs, with their blanks.
    pub fn rows(&self, cohort: &Cohort, rows: &[usize]) -> Array2<f64> {
        self.recoded(&cohort.rows, rows)
    }

    /// The same from any `source` that has the cohort's columns.
    pub fn recoded(&self, source: &Array2<f64>, rows: &[usize]) -> Array2<f64> {
        Array2::from_shape_fn((rows.len(), self.columns.len()), |(row, input)| {
            self.prepared[input].recode(source[[rows[row], self.columns[input]]])
        })
    }

    /// As the calculator will fill it.
    pub fn filled(&self, row: &[f64]) -> Vec<f64> {
        imputer::filled(&self.inputs, self.imputer.as_ref(), row)
    }

    pub fn filled_rows(&self, cohort: &Cohort, rows: &[usize]) -> Array2<f64> {
        let mut values = self.rows(cohort, rows);
        for mut row in values.rows_mut() {
            let filled = self.filled(&row.to_vec());
            row.assign(&aview1(&filled));
        }
        values
    }

    /// Only the inputs at `places`, with no imputer.
    pub fn only(&self, places: &[usize]) -> Self {
        fn pick<T: Clone>(all: &[T], places: &[usize]) -> Vec<T> {
            places.iter().map(|&place| all[place].clone()).collect()
        }
        Self {
            columns: pick(&self.columns, places),
            prepared: pick(&self.prepared, places),
            inputs: pick(&self.inputs, places),
            constraints: pick(&self.constraints, places),
            imputer: None,
        }
    }

    /// With the imputer that the recipe asks for, if any.
    pub fn with_imputer(
        mut self,
        cohort: &Cohort,
        recipe: &Recipe,
        training: &TrainingSet,
    ) -> Self {
        self.imputer = recipe.missing.chained().map(|settings| {
            let rows = self.rows(cohort, &training.rows);
            Chain::run(&self.inputs, rows.view(), settings, training.selection_seed).imputer()
        });
        self
    }

    /// `rows` are these inputs' own.
    pub fn for_smooth<'a>(
        &'a self,
        rows: &'a Array2<f64>,
        blanks: Option<&'a Blanks>,
    ) -> smooth::Inputs<'a> {
        smooth::Inputs {
            inputs: &self.inputs,
            rows: rows.view(),
            patients: rows.nrows(),
            blanks,
            constraints: &self.constraints,
        }
    }
}

impl TrainingSet {
    /// Those of the cohort's `columns` that vary in these rows, and are not too often blank.
    pub fn prepare(
        &self,
        cohort: &Cohort,
        recipe: &Recipe,
        columns: impl Iterator<Item = usize>,
        typical: FillValue,
    ) -> PreparedInputs {
        let prepare = |column: usize| {
            let values: Vec<f64> =
                self.rows.iter().map(|&row| cohort.rows[[row, column]]).collect();
            let blank_share = mean(values.iter().map(|value| f64::from(value.is_nan())));
            let mut prepared = PreparedInput::fit(&cohort.inputs[column], &values)
                .filter(|_| blank_share <= recipe.missing.max_column_share)?;
            if typical == FillValue::Median {
                prepared.fill_with_median(&values);
            }
            Some((column, prepared))
        };
        let (columns, prepared): (Vec<usize>, Vec<PreparedInput>) =
            columns.filter_map(prepare).unzip();
        let inputs = prepared.iter().map(|prepared| prepared.input.clone()).collect();
        let constraint = |(&column, prepared): (&usize, &PreparedInput)| {
            cohort.constraints[column].as_ref().map(|stated| prepared.constraint(stated))
        };
        let constraints = columns.iter().zip(&prepared).map(constraint).collect();
        PreparedInputs { columns, prepared, inputs, constraints, imputer: None }
    }
}

/// What a blank number becomes: the mean in the ensemble of EBMs, and the median in a compared model.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum FillValue {
    Mean,
    Median,
}
