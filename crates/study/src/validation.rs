//! Splits of a cohort, and what the predictions for their held-out rows show.
//!
//! The calibrator and threshold that judge a split are fitted on the held-out scores of the
//! patients outside it, so that no patient's outcome helps to calibrate their own prediction.

use riskglass_core::card::{Contest, MemberComparison, Performance, Spread};
use riskglass_core::math::{mean, sigmoid};
use riskglass_core::random::{Rng, hold_out, shuffled_classes};
use riskglass_core::{Combine, Ensemble, Platt};
use riskglass_learn::ebm::OutOfRange;
use riskglass_learn::platt::{self, Scored};
use riskglass_stats::{Confusion, Prediction, auc, measures, operating_points};
use serde::{Deserialize, Serialize};

use crate::pipeline::Fitted;
use crate::threshold::ThresholdRule;
use crate::{Cohort, MIN_EVENTS, prevalence};

const RANDOM_SPLIT_SHARE: f64 = 0.25;

/// Both kinds are stratified by outcome.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Validation {
    Folds(usize),
    /// Independent random splits, each holding out a quarter.
    Splits(usize),
}

impl Default for Validation {
    fn default() -> Self {
        Self::Folds(5)
    }
}

impl Validation {
    pub(crate) fn check(self) -> Result<(), OutOfRange> {
        OutOfRange::check(&[match self {
            // More folds than events would leave some with one class.
            Self::Folds(count) => ("validation.folds", count as f64, 2.0, MIN_EVENTS as f64),
            Self::Splits(count) => ("validation.splits", count as f64, 5.0, 200.0),
        }])
    }

    pub(crate) fn count(self) -> usize {
        let (Self::Folds(count) | Self::Splits(count)) = self;
        count
    }

    /// For each split, whether each row is held out.
    pub(crate) fn held_out(self, events: &[bool], rng: &mut Rng) -> Vec<Vec<bool>> {
        let Self::Folds(folds) = self else {
            return (0..self.count()).map(|_| hold_out(events, RANDOM_SPLIT_SHARE, rng)).collect();
        };
        let mut held = vec![vec![false; events.len()]; folds];
        for (turn, row) in shuffled_classes(events, rng).concat().into_iter().enumerate() {
            held[turn % folds][row] = true;
        }
        held
    }

    fn describe(self) -> String {
        match self {
            Self::Folds(count) => format!("{count}-fold cross-validation"),
            Self::Splits(count) => format!("{count} random 75/25 splits"),
        }
    }
}

/// What a pipeline gave for the rows that it did not see.
pub(crate) struct Tested {
    rows: Vec<usize>,
    scores: Vec<f64>,
    /// Each member's AUC and MCC.
    members: Vec<[f64; 2]>,
}

impl Tested {
    pub fn new(cohort: &Cohort, fitted: &Fitted, rows: Vec<usize>, combine: Combine) -> Self {
        let ensemble = Ensemble::new(&fitted.members, combine);
        let filled = fitted.chosen.filled_rows(cohort, &rows);
        let by_row: Vec<Vec<f64>> =
            filled.rows().into_iter().map(|row| ensemble.member_scores(&row.to_vec())).collect();
        // A lone member needs no calibration, so it is judged at the prevalence.
        let threshold = prevalence(&cohort.events);
        let member = |member: usize| {
            let predict = |(scores, &row): (&Vec<f64>, &usize)| {
                Prediction::new(sigmoid(scores[member]), cohort.events[row], threshold)
            };
            auc_and_mcc(&by_row.iter().zip(&rows).map(predict).collect::<Vec<_>>())
        };
        let members = (0..fitted.members.len()).map(member).collect();
        Self { scores: by_row.iter().map(|scores| combine.apply(scores)).collect(), rows, members }
    }
}

/// A calibrator, and a threshold on the risks that it gives.
#[derive(Clone, Copy)]
pub(crate) struct Tuning {
    pub calibrator: Platt,
    pub threshold: f64,
}

impl Tuning {
    fn fit(scored: &[Scored], rule: ThresholdRule) -> Self {
        let untuned = Self { calibrator: platt::fit(scored), threshold: 0.0 };
        Self { threshold: rule.choose(&untuned.predict(scored)), ..untuned }
    }

    fn predict(self, scored: &[Scored]) -> Vec<Prediction> {
        let predict = |&Scored { score, event, weight }: &Scored| Prediction {
            risk: self.calibrator.risk(score),
            threshold: self.threshold,
            event,
            weight,
        };
        scored.iter().map(predict).collect()
    }
}

/// The final model's tuning, from all held-out scores, and the performance to report for it.
pub(crate) fn judge(
    tested: &[Tested],
    events: &[bool],
    plan: Validation,
    rule: ThresholdRule,
) -> (Tuning, Performance) {
    // Each patient counts once, however many splits held them out.
    let mut times_tested = vec![0.0; events.len()];
    tested.iter().flat_map(|split| &split.rows).for_each(|&row| times_tested[row] += 1.0);
    let scored = |splits: &[Tested], except: &[usize]| -> Vec<Scored> {
        let pairs = splits.iter().flat_map(|split| split.rows.iter().zip(&split.scores));
        (pairs.filter(|(row, _)| except.binary_search(row).is_err()))
            .map(|(&row, &score)| Scored {
                score,
                event: events[row],
                weight: 1.0 / times_tested[row],
            })
            .collect()
    };

    let (mut pooled, mut by_split) = (Vec::new(), Vec::new());
    for split in tested {
        let predictions = Tuning::fit(&scored(tested, &split.rows), rule)
            .predict(&scored(std::slice::from_ref(split), &[]));
        by_split.push(auc_and_mcc(
            &predictions.iter().map(|&p| Prediction { weight: 1.0, ..p }).collect::<Vec<_>>(),
        ));
        pooled.extend(predictions);
    }
    let contest = |measure: usize| {
        let rivals = tested.iter().zip(&by_split).flat_map(|(split, own)| {
            split.members.iter().map(move |member| (own[measure], member[measure]))
        });
        Contest {
            ensemble: spread(by_split.iter().map(|own| own[measure])),
            members: spread(rivals.clone().map(|(_, member)| member)),
            beaten: mean(rivals.map(|(own, member)| f64::from(own > member))),
        }
    };
    let tuning = Tuning::fit(&scored(tested, &[]), rule);
    let performance = Performance {
        method: plan.describe(),
        held_out: true,
        measures: measures(&pooled),
        operating_points: operating_points(&pooled, tuning.threshold),
        members: Some(MemberComparison { auc: contest(0), mcc: contest(1) }),
    };
    (tuning, performance)
}

fn auc_and_mcc(predictions: &[Prediction]) -> [f64; 2] {
    [auc(predictions).estimate, Confusion::of(predictions).mcc()]
}

fn spread(values: impl Iterator<Item = f64>) -> Spread {
    let values: ndarray::Array1<f64> = values.collect();
    Spread { mean: mean(values.iter().copied()), sd: values.std(1.0) }
}
