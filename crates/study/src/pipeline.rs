//! The steps of the `calculator` pipeline on one set of training rows: prepare, select, vary.

use ndarray::Array2;
use riskglass_core::card::Trial;
use riskglass_core::ebm::Ebm;
use riskglass_core::file::SCORE_STEP;
use riskglass_core::math::{descending, sigmoid};
use riskglass_core::random::{Rng, RngExt, hold_out, normal, seeded};
use riskglass_core::{Input, Predictor};
use riskglass_learn::ebm::{self, Binned, Sample, Settings};
use riskglass_stats::{Confusion, Prediction, auc};

use crate::prepare::Prepared;
use crate::{Cohort, Recipe, StudyError, prevalence};

const TRIAL_SHARE: f64 = 0.25;

/// Inputs, each with the cohort's column that it comes from.
pub(crate) struct Chosen(Vec<(usize, Prepared)>);

impl Chosen {
    pub fn inputs(&self) -> Vec<Input> {
        self.0.iter().map(|(_, prepared)| prepared.input.clone()).collect()
    }

    /// The cohort's `rows` as these inputs, with their blanks.
    pub fn rows(&self, cohort: &Cohort, rows: &[usize]) -> Array2<f64> {
        Array2::from_shape_fn((rows.len(), self.0.len()), |(row, input)| {
            let (column, prepared) = &self.0[input];
            prepared.recode(cohort.rows[[rows[row], *column]])
        })
    }

    fn bin(&self, cohort: &Cohort, filled: &Array2<f64>, settings: &Settings) -> Binned {
        let directions = self.0.iter().map(|(column, _)| cohort.monotone[*column]);
        Binned::new(&self.inputs(), filled.view(), settings).constrained(directions)
    }

    fn filled_rows(&self, cohort: &Cohort, rows: &[usize]) -> Array2<f64> {
        let mut values = self.rows(cohort, rows);
        for (mut column, (_, prepared)) in values.columns_mut().into_iter().zip(&self.0) {
            column.mapv_inplace(|value| prepared.input.filled(value));
        }
        values
    }
}

/// The rows to learn from, and the random choices made on them. Every job draws them alike.
pub(crate) struct Training {
    rows: Vec<usize>,
    events: Vec<bool>,
    /// `0..rows.len()`.
    positions: Vec<usize>,
    selection_seed: u64,
    variants_seed: u64,
    /// By position, whether the variants are tried on the row.
    is_tried: Vec<bool>,
}

/// What the variants of one training share.
pub(crate) struct Stage {
    training: Training,
    filled: Array2<f64>,
    binned: Binned,
}

impl Training {
    pub fn new(cohort: &Cohort, rows: Vec<usize>, mut rng: Rng) -> Self {
        let events: Vec<bool> = rows.iter().map(|&row| cohort.events[row]).collect();
        let (selection_seed, variants_seed) = (rng.random(), rng.random());
        let is_tried = hold_out(&events, TRIAL_SHARE, &mut rng);
        Self {
            positions: (0..rows.len()).collect(),
            rows,
            events,
            selection_seed,
            variants_seed,
            is_tried,
        }
    }

    fn everyone(&self) -> Sample<'_> {
        Sample { rows: &self.positions, events: &self.events, weights: None }
    }

    /// Those of the cohort's `columns` that vary in these rows.
    pub fn prepare(&self, cohort: &Cohort, columns: impl Iterator<Item = usize>) -> Chosen {
        let prepare = |column: usize| {
            let values: Vec<f64> =
                self.rows.iter().map(|&row| cohort.rows[[row, column]]).collect();
            Some((column, Prepared::fit(&cohort.inputs[column], &values)?))
        };
        Chosen(columns.filter_map(prepare).collect())
    }

    /// The most important columns by a base EBM, most important first.
    pub fn select(&self, cohort: &Cohort, recipe: &Recipe) -> Result<Vec<usize>, StudyError> {
        let all = self.prepare(cohort, 0..cohort.inputs.len());
        if all.0.is_empty() {
            return Err(StudyError::NoInputs);
        }
        let settings = Settings { outer_bags: recipe.selection.outer_bags, ..recipe.ebm.clone() };
        let binned = all.bin(cohort, &all.filled_rows(cohort, &self.rows), &settings);
        let fitted = ebm::fit(&binned, self.everyone(), &settings, self.selection_seed);
        let ranking = descending(&fitted.input_importances());
        Ok(ranking.into_iter().take(recipe.selection.inputs).map(|input| all.0[input].0).collect())
    }
}

impl Stage {
    pub fn new(cohort: &Cohort, recipe: &Recipe, training: Training, columns: &[usize]) -> Self {
        let chosen = training.prepare(cohort, columns.iter().copied());
        let filled = chosen.filled_rows(cohort, &training.rows);
        Self { binned: chosen.bin(cohort, &filled, &recipe.ebm), training, filled }
    }

    pub fn member(&self, recipe: &Recipe, variant: usize) -> Predictor {
        Predictor::Ebm(self.fit(recipe, variant, self.training.everyone()))
    }

    /// Fits a variant on three quarters of the rows, and measures it on the rest.
    pub fn trial(&self, recipe: &Recipe, variant: usize) -> Trial {
        let Training { events, positions, is_tried, .. } = &self.training;
        let (tried, fitted): (Vec<usize>, Vec<usize>) =
            positions.iter().partition(|&&row| is_tried[row]);
        let ebm = self.fit(recipe, variant, Sample { rows: &fitted, ..self.training.everyone() });
        let threshold = prevalence(events);
        let predict = |&row: &usize| {
            Prediction::new(
                sigmoid(ebm.log_odds(&self.filled.row(row).to_vec())),
                events[row],
                threshold,
            )
        };
        trial(&tried.iter().map(predict).collect::<Vec<_>>())
    }

    fn fit(&self, recipe: &Recipe, variant: usize, sample: Sample) -> Ebm {
        let mut rng = seeded(self.training.variants_seed, variant);
        let settings = jittered(&recipe.ebm, recipe.ensemble.jitter, &mut rng);
        rounded(ebm::fit(&self.binned, sample, &settings, rng.random()).ebm)
    }
}

/// The bins are not varied: members that share them are much smaller to store and faster to score.
fn jittered(base: &Settings, jitter: f64, rng: &mut Rng) -> Settings {
    let mut vary = |value: f64| value * libm::exp(jitter * normal(rng));
    let learning_rate = vary(base.learning_rate).min(1.0);
    let greedy_ratio = vary(base.greedy_ratio);
    let [pairs, smoothing_rounds, pair_smoothing_rounds, min_leaf] =
        [base.pairs, base.smoothing_rounds, base.pair_smoothing_rounds, base.min_leaf]
            .map(|count| vary(count as f64).round() as usize);
    let min_leaf = min_leaf.max(1);
    Settings {
        learning_rate,
        greedy_ratio,
        pairs,
        smoothing_rounds,
        pair_smoothing_rounds,
        min_leaf,
        ..base.clone()
    }
}

fn rounded(mut ebm: Ebm) -> Ebm {
    for score in ebm.terms.iter_mut().flat_map(|term| &mut term.scores) {
        *score = (*score / SCORE_STEP).round() * SCORE_STEP;
    }
    ebm
}

fn trial(predictions: &[Prediction]) -> Trial {
    let counts = Confusion::of(predictions);
    let (auc, mcc) = (auc(predictions), counts.mcc());
    Trial {
        auc,
        mcc,
        false_positives: counts.false_positives as usize,
        score: 0.25 * (1.0 + mcc) + 0.5 * auc,
        kept: false,
    }
}
