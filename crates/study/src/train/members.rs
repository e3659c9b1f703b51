//! The members of the `calculator` ensemble: EBMs that are boosted from one smooth start, each with
//! its own settings, bag and draw of the blanks.

use std::sync::OnceLock;

use riskglass_core::Predictor;
use riskglass_core::math::random::{Rng, RngExt, normal, seeded};
use riskglass_core::math::sigmoid;
use riskglass_core::model::card::Trial;
use riskglass_core::predictor::ebm::Ebm;
use riskglass_learn::Sample;
use riskglass_learn::learners::ebm::{self, Settings};
use riskglass_learn::missing::blanks::Blanks;
use riskglass_learn::smooth::{self, Start, Started};
use riskglass_stats::survival::Ending;
use riskglass_stats::{Confusion, Prediction, auc};
use serde::{Deserialize, Serialize};

use super::context::JobContext;
use super::every_row::EveryRow;
use super::job::Job;
use super::prepared_inputs::FillValue;
use super::prepared_set::{FitSpec, PreparedSet};
use super::training_set::TrainingSet;
use crate::cohort::Cohort;
use crate::cohort::outcomes::weighted_prevalence;
use crate::error::StudyError;
use crate::recipe::Recipe;

/// A start, and what it shows of the cost of leaving candidates out.
#[derive(Serialize, Deserialize)]
pub struct FittedStart {
    pub start: Start,
    /// The held-out rows' log-odds from the start, and from a fit that also has the other
    /// candidates. `None` if there are no others.
    pub with_and_without_cap: Option<[Vec<f64>; 2]>,
}

impl PreparedSet {
    /// Learns from all but the patients at `left_out`. `held_out` are rows of the cohort.
    pub fn start(
        &self,
        cohort: &Cohort,
        recipe: &Recipe,
        left_out: &[usize],
        held_out: &[usize],
        cause: Option<Ending>,
    ) -> FittedStart {
        let unchosen =
            (0..cohort.inputs.len()).filter(|column| !self.chosen.columns.contains(column));
        let others = self.training.prepare(cohort, recipe, unchosen, FillValue::Mean);
        let (every_row, patients) =
            (EveryRow::new(cohort, &self.training, left_out, cause), self.training.rows.len());
        let [rows, other_rows] =
            [&self.chosen, &others].map(|inputs| every_row.rows(cohort, &self.training, inputs));
        let drawn = every_row
            .has_further_rows()
            .then(|| Blanks::draw(&self.chosen.inputs, rows.view(), self.training.learning_seed));
        let blanks = drawn.as_ref().unwrap_or_else(|| self.blanks());
        let Started { start, additive, with_others } = smooth::start(
            smooth::Inputs { patients, ..self.chosen.for_smooth(&rows, Some(blanks)) },
            smooth::Inputs { patients, ..others.for_smooth(&other_rows, None) },
            &every_row.outcomes,
            self.ebm.pairs,
        );
        let with_and_without_cap = with_others.map(|(uncapped, listed)| {
            let [own, more] =
                [&self.chosen, &others.only(&listed)].map(|it| it.filled_rows(cohort, held_out));
            [&additive, &uncapped].map(|smooth| {
                let rows = own.rows().into_iter().zip(more.rows());
                rows.map(|(own, more)| smooth.log_odds(own.iter().chain(more).copied())).collect()
            })
        });
        FittedStart { start, with_and_without_cap }
    }

    pub fn member(&self, recipe: &Recipe, start: &Start, variant: usize) -> Predictor {
        Predictor::Ebm(self.fit(
            recipe,
            start,
            &self.start_scores,
            variant,
            self.training.everyone(),
        ))
    }

    /// Fits a variant on three quarters of the rows, as `start` was, and measures it on the rest.
    pub fn trial(&self, recipe: &Recipe, start: &Start, variant: usize) -> Trial {
        let TrainingSet { events, weights, .. } = &self.training;
        let everyone = self.training.everyone();
        let ebm = self.fit(
            recipe,
            start,
            &self.trial_scores,
            variant,
            Sample { rows: &self.training.trial_side(false), ..everyone },
        );
        let threshold = weighted_prevalence(events, weights.as_deref());
        let predict = |row: usize| {
            let risk = sigmoid(ebm.log_odds(&self.chosen.filled(&self.rows.row(row).to_vec())));
            Prediction { risk, threshold, event: events[row], weight: everyone.weight(row) }
        };
        trial(&self.training.trial_side(true).into_iter().map(predict).collect::<Vec<_>>())
    }

    /// `scores` keeps those of `start`.
    fn fit(
        &self,
        recipe: &Recipe,
        start: &Start,
        scores: &OnceLock<Vec<f64>>,
        variant: usize,
        sample: Sample,
    ) -> Ebm {
        let mut rng = seeded(self.training.learning_seed, variant);
        let settings = jittered(&self.ebm, recipe.ensemble.jitter, &mut rng);
        let binned =
            self.binned().clone().with_values(self.blanks().pick(self.rows.nrows(), &mut rng));
        let scores = scores.get_or_init(|| start.scores(self.for_smooth()));
        ebm::member(binned, start, scores, sample, &settings, rng.random())
    }
}

/// The bins are not varied: members that share them are much smaller to store and faster to score.
pub(super) fn jittered(base: &Settings, jitter: f64, rng: &mut Rng) -> Settings {
    let mut vary = |value: f64| value * libm::exp(jitter * normal(rng));
    let learning_rate = vary(base.learning_rate).min(1.0);
    let greedy_ratio = vary(base.greedy_ratio);
    let [smoothing_rounds, pair_smoothing_rounds, min_leaf] =
        [base.smoothing_rounds, base.pair_smoothing_rounds, base.min_leaf]
            .map(|count| vary(count as f64).round() as usize);
    let min_leaf = min_leaf.max(1);
    Settings {
        learning_rate,
        greedy_ratio,
        smoothing_rounds,
        pair_smoothing_rounds,
        min_leaf,
        ..base.clone()
    }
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

#[derive(Serialize, Deserialize)]
pub struct FitStart {
    pub fit: FitSpec,
    /// Whether to leave out the rows on which the variants are tried.
    pub is_for_trials: bool,
}

impl Job for FitStart {
    type Output = FittedStart;

    fn run(self, context: &JobContext) -> Result<FittedStart, StudyError> {
        Ok(context.with_prepared(&self.fit, |set| {
            let left_out =
                if self.is_for_trials { set.training.trial_side(true) } else { Vec::new() };
            set.start(
                &context.cohort,
                &context.recipe,
                &left_out,
                &context.held_out(self.fit.part),
                None,
            )
        }))
    }
}

#[derive(Serialize, Deserialize)]
pub struct TryVariant(pub FitSpec, pub Start, pub usize);

impl Job for TryVariant {
    type Output = Trial;

    fn run(self, context: &JobContext) -> Result<Trial, StudyError> {
        Ok(context.with_prepared(&self.0, |set| set.trial(&context.recipe, &self.1, self.2)))
    }
}

#[derive(Serialize, Deserialize)]
pub struct FitVariant(pub FitSpec, pub Start, pub usize);

impl Job for FitVariant {
    type Output = Predictor;

    fn run(self, context: &JobContext) -> Result<Predictor, StudyError> {
        Ok(context.with_prepared(&self.0, |set| set.member(&context.recipe, &self.1, self.2)))
    }
}
