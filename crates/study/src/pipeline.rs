//! One set of training rows, prepared for the learners.

use std::sync::OnceLock;

use ndarray::{Array2, aview1};
use riskglass_core::Input;
use riskglass_core::imputer::{self, Imputer};
use riskglass_core::math::mean;
use riskglass_core::random::{Rng, RngExt, hold_out};
use riskglass_learn::blanks::Blanks;
use riskglass_learn::ebm::{Binned, Settings};
use riskglass_learn::mice::Chain;
use riskglass_learn::{Constraint, Data, Failure, Sample, smooth};

use crate::jobs::Fit;
use crate::prepare::{Prepared, Typical};
use crate::recipe::Contender;
use crate::search::{Attempt, Lesson};
use crate::{Cohort, Recipe};

const TRIAL_SHARE: f64 = 0.25;

/// Inputs as one set of training rows has taught them.
pub(crate) struct Chosen {
    /// Where each is in the cohort.
    pub columns: Vec<usize>,
    prepared: Vec<Prepared>,
    pub inputs: Vec<Input>,
    /// By input.
    pub constraints: Vec<Option<Constraint>>,
    pub imputer: Option<Imputer>,
}

impl Chosen {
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
    pub fn with_imputer(mut self, cohort: &Cohort, recipe: &Recipe, training: &Training) -> Self {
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

/// The rows to learn from, and the random choices made on them. Every job draws them alike.
pub(crate) struct Training {
    pub rows: Vec<usize>,
    pub events: Vec<bool>,
    pub weights: Option<Vec<f64>>,
    /// Where in `rows` those are whose outcome is known.
    pub positions: Vec<usize>,
    pub selection_seed: u64,
    pub learning_seed: u64,
    /// For each of `positions`, whether the variants are tried on the row.
    pub is_tried: Vec<bool>,
    /// By position: how many times a bootstrap sample drew the patient. Otherwise 1.
    pub draws: Vec<u32>,
}

/// What the learners of one training share. Each form of the rows is made when first asked for.
pub(crate) struct Stage {
    pub training: Training,
    pub chosen: Chosen,
    /// With their blanks. No learner sees a fill.
    pub rows: Array2<f64>,
    pub ebm: Settings,
    /// The rows' log-odds from the members' start, and from that of their trials.
    pub start_scores: OnceLock<Vec<f64>>,
    pub trial_scores: OnceLock<Vec<f64>>,
    blanks: OnceLock<Blanks>,
    binned: OnceLock<Binned>,
    /// With each blank drawn, and with its expected value.
    drawn: OnceLock<Result<Data, Failure>>,
    expected: OnceLock<Result<Data, Failure>>,
}

impl Training {
    /// `draws` says how many times each patient is there. Repeats become weight, so that no inner
    /// split can have one patient on both sides.
    pub fn new(cohort: &Cohort, draws: &[u32], mut rng: Rng) -> Self {
        let times = |row: usize| draws[row];
        let rows: Vec<usize> = (0..cohort.events.len()).filter(|&row| times(row) > 0).collect();
        let mut weights = cohort.weights_among(&rows);
        if draws.iter().any(|&times| times > 1) {
            let weights = weights.get_or_insert_with(|| vec![1.0; rows.len()]);
            weights
                .iter_mut()
                .zip(&rows)
                .for_each(|(weight, &row)| *weight *= f64::from(times(row)));
        }
        let events: Vec<bool> = rows.iter().map(|&row| cohort.events[row]).collect();
        let positions: Vec<usize> =
            (0..rows.len()).filter(|&position| cohort.is_known(rows[position])).collect();
        let (selection_seed, learning_seed) = (rng.random(), rng.random());
        let is_tried = hold_out(
            &positions.iter().map(|&position| events[position]).collect::<Vec<_>>(),
            TRIAL_SHARE,
            &mut rng,
        );
        let draws = rows.iter().map(|&row| draws[row]).collect();
        Self { weights, positions, draws, rows, events, selection_seed, learning_seed, is_tried }
    }

    pub fn everyone(&self) -> Sample<'_> {
        Sample { rows: &self.positions, events: &self.events, weights: self.weights.as_deref() }
    }

    /// The rows on which the variants are tried, or else those that they then learn from.
    pub fn trial_side(&self, is_tried: bool) -> Vec<usize> {
        let sides = self.positions.iter().zip(&self.is_tried);
        sides.filter(|(_, side)| **side == is_tried).map(|(&position, _)| position).collect()
    }

    /// For a smooth fit on the rows at `positions`.
    pub fn outcomes(&self, positions: &[usize]) -> smooth::Outcomes {
        let mut weights = vec![0.0; self.rows.len()];
        for &position in positions {
            weights[position] = self.everyone().weight(position);
        }
        smooth::Outcomes::new(&self.events, weights, self.rows.clone())
    }

    /// Those of the cohort's `columns` that vary in these rows, and are not too often blank.
    pub fn prepare(
        &self,
        cohort: &Cohort,
        recipe: &Recipe,
        columns: impl Iterator<Item = usize>,
        typical: Typical,
    ) -> Chosen {
        let prepare = |column: usize| {
            let values: Vec<f64> =
                self.rows.iter().map(|&row| cohort.rows[[row, column]]).collect();
            let blank_share = mean(values.iter().map(|value| f64::from(value.is_nan())));
            let mut prepared = Prepared::fit(&cohort.inputs[column], &values)
                .filter(|_| blank_share <= recipe.missing.max_column_share)?;
            if typical == Typical::Median {
                prepared.fill_with_median(&values);
            }
            Some((column, prepared))
        };
        let (columns, prepared): (Vec<usize>, Vec<Prepared>) = columns.filter_map(prepare).unzip();
        let inputs = prepared.iter().map(|prepared| prepared.input.clone()).collect();
        let constraint = |(&column, prepared): (&usize, &Prepared)| {
            cohort.constraints[column].as_ref().map(|stated| prepared.constraint(stated))
        };
        let constraints = columns.iter().zip(&prepared).map(constraint).collect();
        Chosen { columns, prepared, inputs, constraints, imputer: None }
    }
}

impl Stage {
    pub fn new(cohort: &Cohort, recipe: &Recipe, training: Training, fit: &Fit) -> Self {
        let chosen = training.prepare(cohort, recipe, fit.columns.iter().copied(), fit.typical);
        Self {
            rows: chosen.rows(cohort, &training.rows),
            chosen: chosen.with_imputer(cohort, recipe, &training),
            training,
            ebm: fit.ebm.clone(),
            start_scores: OnceLock::new(),
            trial_scores: OnceLock::new(),
            blanks: OnceLock::new(),
            binned: OnceLock::new(),
            drawn: OnceLock::new(),
            expected: OnceLock::new(),
        }
    }

    pub fn blanks(&self) -> &Blanks {
        self.blanks.get_or_init(|| {
            Blanks::draw(&self.chosen.inputs, self.rows.view(), self.training.learning_seed)
        })
    }

    pub fn for_smooth(&self) -> smooth::Inputs<'_> {
        self.chosen.for_smooth(&self.rows, Some(self.blanks()))
    }

    /// For the ensemble's members, each of which gives the blanks values of its own.
    pub fn binned(&self) -> &Binned {
        self.binned.get_or_init(|| Binned::new(&self.chosen.inputs, self.rows.view(), &self.ebm))
    }

    /// For any other learner.
    pub fn lesson(&self, recipe: &Recipe, model: &Contender) -> Attempt<Lesson<'_>> {
        let is_linear = model.untuned().is_ok_and(|learner| learner.is_linear());
        let kept = if is_linear { &self.expected } else { &self.drawn };
        let prepared = kept.get_or_init(|| {
            let sample = self.training.everyone();
            let completed = if is_linear {
                self.blanks().expected(&self.chosen.inputs, self.rows.view())
            } else {
                self.blanks().completed(self.rows.view())
            };
            let mut data = Data::new(&self.chosen.inputs, completed.view(), sample)?;
            data.constraints.clone_from(&self.chosen.constraints);
            Ok(data)
        });
        let data = prepared.as_ref().map_err(Failure::to_string)?;
        Ok(Lesson { data, search: recipe.search, seed: self.training.learning_seed })
    }
}
