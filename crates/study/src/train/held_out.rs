//! Scores the patients whom one split held out.

use riskglass_core::math::random::{Rng, SliceRandom};
use riskglass_core::math::sigmoid;
use riskglass_core::{BLANK, Combine, Ensemble, Predictor};
use riskglass_stats::Prediction;
use serde::{Deserialize, Serialize};

use super::context::JobContext;
use super::job::Job;
use super::prepared_inputs::PreparedInputs;
use super::prepared_set::{FitSpec, PreparedSet};
use crate::cohort::Cohort;
use crate::error::StudyError;
use crate::evaluate::held_out::{HeldOutScores, auc_and_mcc};

/// Numbers of inputs at which performance is reported, where the model has more.
const ENTERED: [usize; 9] = [1, 2, 3, 5, 8, 12, 20, 40, 80];

/// Members reported by themselves.
const LONE_MEMBERS: usize = 3;

impl HeldOutScores {
    pub(crate) fn new(
        cohort: &Cohort,
        chosen: &PreparedInputs,
        members: &[Predictor],
        rows: Vec<usize>,
        combine: Combine,
        mut rng: Rng,
    ) -> Self {
        let (ensemble, inputs) = (Ensemble::new(members, combine), &chosen.inputs);
        let patients: Vec<Vec<f64>> =
            chosen.rows(cohort, &rows).rows().into_iter().map(|row| row.to_vec()).collect();
        let by_row: Vec<Vec<f64>> =
            patients.iter().map(|row| ensemble.member_scores(&chosen.filled(row))).collect();
        let combined =
            |how: Combine| by_row.iter().map(|scores| how.apply(scores)).collect::<Vec<_>>();
        let alone = |member: usize| by_row.iter().map(|scores| scores[member]).collect::<Vec<_>>();

        let mut combinations = vec![
            ("Raw maximum".into(), combined(Combine::Max)),
            ("Mean".into(), combined(Combine::Mean)),
        ];
        combinations.extend(
            (0..members.len().min(LONE_MEMBERS))
                .map(|member| (format!("Member {} alone", member + 1), alone(member))),
        );

        let mut keeping = |count: usize, at_random: bool| {
            let mut order: Vec<usize> = (0..inputs.len()).collect();
            let partly = |patient: &Vec<f64>| {
                if at_random {
                    order.shuffle(&mut rng);
                }
                let mut row = patient.clone();
                for &input in &order[count..] {
                    row[input] = BLANK;
                }
                chosen.filled(&row)
            };
            ensemble.scores_of(patients.iter().map(partly))
        };
        let counts = ENTERED.into_iter().filter(|&count| count < inputs.len());
        let partial =
            counts.map(|count| (count, [keeping(count, false), keeping(count, true)])).collect();

        // A lone member needs no calibration, so it is judged at the prevalence.
        let threshold = cohort.prevalence();
        let measure = |member: usize| {
            let predict = |(score, &row): (f64, &usize)| Prediction {
                risk: sigmoid(score),
                threshold,
                event: cohort.events[row],
                weight: cohort.weights[row],
            };
            auc_and_mcc(&alone(member).into_iter().zip(&rows).map(predict).collect::<Vec<_>>())
        };
        let members = (0..members.len()).map(measure).collect();
        Self {
            scores: combined(combine),
            combinations,
            partial,
            members,
            rows,
            with_and_without_cap: None,
        }
    }
}

/// Scores the rows that a split held out.
#[derive(Serialize, Deserialize)]
pub struct ScoreHeldOut {
    pub split: usize,
    pub fit: FitSpec,
    pub members: Vec<Predictor>,
}

impl Job for ScoreHeldOut {
    type Output = HeldOutScores;

    fn run(self, context: &JobContext) -> Result<HeldOutScores, StudyError> {
        let (rows, rng) = (context.held_out(self.fit.part), context.test_stream(self.split));
        let test = |set: &PreparedSet| {
            HeldOutScores::new(
                &context.cohort,
                &set.chosen,
                &self.members,
                rows,
                context.recipe.combine(),
                rng,
            )
        };
        Ok(context.with_prepared(&self.fit, test))
    }
}
