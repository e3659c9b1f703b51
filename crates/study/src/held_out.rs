//! What one split's pipeline gives for the rows that it did not see.

use riskglass_core::math::sigmoid;
use riskglass_core::random::{Rng, SliceRandom};
use riskglass_core::{BLANK, Combine, Ensemble, Predictor};
use riskglass_stats::{Confusion, Prediction, auc};
use serde::{Deserialize, Serialize};

use crate::Cohort;
use crate::pipeline::Chosen;

/// Numbers of inputs at which performance is reported, where the model has more.
const ENTERED: [usize; 9] = [1, 2, 3, 5, 8, 12, 20, 40, 80];
/// Members reported by themselves.
const LONE_MEMBERS: usize = 3;

/// Each list of scores is in log-odds, uncalibrated, with one for each of `rows`.
#[derive(Serialize, Deserialize)]
pub struct Tested {
    pub rows: Vec<usize>,
    pub scores: Vec<f64>,
    /// Other ways to combine the members, by name.
    pub combinations: Vec<(String, Vec<f64>)>,
    /// With only so many inputs entered: the most important ones, and ones picked at random.
    pub partial: Vec<(usize, [Vec<f64>; 2])>,
    /// Each member's AUC and MCC.
    pub members: Vec<[f64; 2]>,
    /// From the smooth start, and from a fit on every candidate, where those differ.
    pub with_and_without_cap: Option<[Vec<f64>; 2]>,
}

impl Tested {
    pub(crate) fn new(
        cohort: &Cohort,
        chosen: &Chosen,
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
                order[count..].iter().for_each(|&input| row[input] = BLANK);
                chosen.filled(&row)
            };
            ensemble.scores_of(patients.iter().map(partly))
        };
        let counts = ENTERED.into_iter().filter(|&count| count < inputs.len());
        let partial =
            counts.map(|count| (count, [keeping(count, false), keeping(count, true)])).collect();

        // A lone member needs no calibration, so it is judged at the prevalence.
        let threshold = cohort.prevalence();
        let judge = |member: usize| {
            let predict = |(score, &row): (f64, &usize)| Prediction {
                risk: sigmoid(score),
                threshold,
                event: cohort.events[row],
                weight: cohort.weights[row],
            };
            auc_and_mcc(&alone(member).into_iter().zip(&rows).map(predict).collect::<Vec<_>>())
        };
        let members = (0..members.len()).map(judge).collect();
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

pub(crate) fn auc_and_mcc(predictions: &[Prediction]) -> [f64; 2] {
    [auc(predictions), Confusion::of(predictions).mcc()]
}
