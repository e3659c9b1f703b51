//! The `calculator` pipeline on one set of training rows: prepare, select, vary, keep.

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
use crate::{Cohort, Recipe, Runner, StudyError, prevalence};

const TRIAL_SHARE: f64 = 0.25;

/// Inputs, each with the cohort's column that it comes from.
pub(crate) struct Chosen(Vec<(usize, Prepared)>);

pub(crate) struct Fitted {
    pub chosen: Chosen,
    pub members: Vec<Predictor>,
    pub trials: Vec<Trial>,
}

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

/// Learns from `rows` alone. Members are tried on a split if `with_trials` or only some are kept.
pub(crate) fn fit(
    cohort: &Cohort,
    rows: &[usize],
    recipe: &Recipe,
    with_trials: bool,
    mut rng: Rng,
    runner: &impl Runner,
) -> Result<Fitted, StudyError> {
    let events: Vec<bool> = rows.iter().map(|&row| cohort.events[row]).collect();
    let positions: Vec<usize> = (0..rows.len()).collect();
    let everyone = Sample { rows: &positions, events: &events, weights: None };
    let chosen = select(cohort, rows, everyone, recipe, rng.random())?;
    runner.ebm_done();

    let filled = chosen.filled_rows(cohort, rows);
    let binned = chosen.bin(cohort, &filled, &recipe.ebm);
    let variants_seed: u64 = rng.random();
    let fit_variant = |variant: usize, sample: Sample| {
        let mut rng = seeded(variants_seed, variant);
        let settings = jittered(&recipe.ebm, recipe.ensemble.jitter, &mut rng);
        let ebm = rounded(ebm::fit(&binned, sample, &settings, rng.random()).ebm);
        runner.ebm_done();
        ebm
    };

    let mut kept: Vec<usize> = (0..recipe.ensemble.members).collect();
    let mut trials = Vec::new();
    if with_trials || recipe.ensemble.keep.is_some() {
        let held = hold_out(&events, TRIAL_SHARE, &mut rng);
        let (tested, fitted): (Vec<usize>, Vec<usize>) =
            positions.iter().partition(|&&row| held[row]);
        let threshold = prevalence(&events);
        trials = runner.map(kept.len(), |variant| {
            let ebm = fit_variant(variant, Sample { rows: &fitted, ..everyone });
            let risk = |row: usize| sigmoid(ebm.log_odds(&filled.row(row).to_vec()));
            trial(
                &tested
                    .iter()
                    .map(|&row| Prediction::new(risk(row), events[row], threshold))
                    .collect::<Vec<_>>(),
            )
        });
        kept = descending(&trials.iter().map(|trial| trial.score).collect::<Vec<_>>());
        kept.truncate(recipe.ensemble.keep.unwrap_or(usize::MAX));
        kept.sort_unstable();
        kept.iter().for_each(|&variant| trials[variant].kept = true);
    }
    let members =
        runner.map(kept.len(), |member| Predictor::Ebm(fit_variant(kept[member], everyone)));
    Ok(Fitted { chosen, members, trials })
}

/// The most important inputs by a base EBM, most important first.
fn select(
    cohort: &Cohort,
    rows: &[usize],
    sample: Sample,
    recipe: &Recipe,
    seed: u64,
) -> Result<Chosen, StudyError> {
    let prepare = |(column, input): (usize, &Input)| {
        let values: Vec<f64> = rows.iter().map(|&row| cohort.rows[[row, column]]).collect();
        Some((column, Prepared::fit(input, &values)?))
    };
    let all = Chosen(cohort.inputs.iter().enumerate().filter_map(prepare).collect());
    if all.0.is_empty() {
        return Err(StudyError::NoInputs);
    }
    let settings = Settings { outer_bags: recipe.selection.outer_bags, ..recipe.ebm.clone() };
    let binned = all.bin(cohort, &all.filled_rows(cohort, rows), &settings);
    let ranking = descending(&ebm::fit(&binned, sample, &settings, seed).input_importances());
    Ok(Chosen(
        ranking
            .into_iter()
            .take(recipe.selection.inputs)
            .map(|input| all.0[input].clone())
            .collect(),
    ))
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
