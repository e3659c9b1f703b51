//! From the splits' held-out scores to the final calibration and the performance to report.

use std::collections::HashMap;

use riskglass_core::math::{mean, sigmoid};
use riskglass_core::model::card::{
    Breakdown, CapCost, EnsembleAndMembers, Group, MemberComparison, Partial, Performance, Spread,
};
use riskglass_core::{Combine, Platt};
use riskglass_stats::{Prediction, auc, group, performance};

use super::breakdown::{breakdown, measurable};
use super::calibration::{Crossfit, FittedCalibration};
use super::held_out::{HeldOutScores, auc_and_mcc};
use super::subgroups;
use crate::cohort::Cohort;
use crate::recipe::{CalibrationRule, Recipe};

struct Evaluation<'a> {
    tested: &'a [HeldOutScores],
    crossfit: Crossfit<'a>,
    /// One per split.
    calibrations: Vec<FittedCalibration>,
}

/// The calibration comes from the validation `splits`. The performance is that in the `centres`
/// that were left out, if there are any.
pub(crate) fn evaluate(
    splits: &[HeldOutScores],
    centres: &[HeldOutScores],
    cohort: &Cohort,
    recipe: &Recipe,
) -> (FittedCalibration, Performance) {
    let rule = CalibrationRule::of_calculator(recipe);
    let crossfit = |tested| crossfit(cohort, tested);
    let scores: Vec<&[f64]> = splits.iter().map(|split| &*split.scores).collect();
    let calibration = crossfit(splits).calibration(&scores, rule, &[]);
    let (tested, calibrations) = if centres.is_empty() {
        (splits, crossfit(splits).calibrations(&scores, rule))
    } else {
        // The other centres' scores come from models that learnt from this one, so a calibrator
        // fitted on those would exaggerate how far it differs.
        (centres, vec![calibration.clone(); centres.len()])
    };
    let evaluation = Evaluation { tested, calibrations, crossfit: crossfit(tested) };

    let pooled = evaluation.pool(&evaluation.calibrations, |split| &split.scores);
    let (rows, method) = (evaluation.crossfit.rows.concat(), cohort.training_method(recipe));
    let mut report = performance(&method, true, &pooled, calibration.threshold);
    report.subgroups = subgroups::measure(cohort, &rows, &pooled);
    report.centres = by_centre(cohort, &rows, &pooled);
    report.partial = evaluation.partial();
    if tested[0].members.len() > 1 {
        // A centre can be too small to give an AUC of its own.
        report.members = cohort.centres.is_none().then(|| evaluation.members());
        let own =
            if recipe.combine() == Combine::Max { "Calibrated maximum" } else { "Calibrated mean" };
        report.combinations =
            [group(own, &pooled)].into_iter().chain(evaluation.combinations()).collect();
    }
    (calibration, report)
}

fn crossfit<'a>(cohort: &'a Cohort, tested: &'a [HeldOutScores]) -> Crossfit<'a> {
    Crossfit::new(cohort, tested.iter().map(|split| &*split.rows).collect())
}

/// `rows` says whom each prediction is for. The censored have none.
fn by_centre(cohort: &Cohort, rows: &[usize], predictions: &[Prediction]) -> Option<Breakdown> {
    let centres = cohort.centres.as_ref()?;
    let by_row: HashMap<usize, Prediction> =
        rows.iter().copied().zip(predictions.iter().copied()).collect();
    let timing =
        cohort.follow_up.as_deref().zip(cohort.outcome.timing.as_ref().map(|it| it.horizon));
    Some(breakdown(centres, |rows| {
        let weights = measurable(rows, &cohort.events, timing)?.weights;
        let weighted = rows
            .iter()
            .zip(weights)
            .filter_map(|(row, weight)| Some(Prediction { weight, ..*by_row.get(row)? }));
        Some(riskglass_stats::measures(&weighted.collect::<Vec<_>>()))
    }))
}

/// `None` unless the model has as many `inputs` as its recipe allows, and others were left out.
pub(crate) fn cap_cost(
    tested: &[HeldOutScores],
    cohort: &Cohort,
    recipe: &Recipe,
    inputs: usize,
) -> Option<CapCost> {
    let scored =
        tested.iter().filter_map(|split| Some((&split.rows, split.with_and_without_cap.as_ref()?)));
    let sides = [0, 1].map(|side| {
        let rows = scored.clone().flat_map(|(rows, scores)| rows.iter().zip(&scores[side]));
        let predict = |(&row, &score): (&usize, &f64)| Prediction {
            weight: cohort.weights[row],
            ..Prediction::new(sigmoid(score), cohort.events[row], 0.0)
        };
        rows.map(predict).collect::<Vec<_>>()
    });
    (inputs >= recipe.selection.inputs && inputs < cohort.inputs.len() && !sides[0].is_empty())
        .then(|| CapCost {
            inputs,
            candidates: cohort.inputs.len(),
            auc: sides.each_ref().map(|side| auc(side)),
            log_loss: sides.each_ref().map(|side| log_loss(side)),
        })
}

fn log_loss(predictions: &[Prediction]) -> f64 {
    let loss = |it: &Prediction| {
        -it.weight * libm::log(if it.event { it.risk } else { 1.0 - it.risk }.max(1e-15))
    };
    predictions.iter().map(loss).sum::<f64>() / predictions.iter().map(|it| it.weight).sum::<f64>()
}

impl Evaluation<'_> {
    /// Every split's predictions from one of its lists of scores.
    fn pool(
        &self,
        calibrations: &[FittedCalibration],
        scores: impl Fn(&HeldOutScores) -> &[f64],
    ) -> Vec<Prediction> {
        self.crossfit.predictions(&self.tested.iter().map(scores).collect::<Vec<_>>(), calibrations)
    }

    fn combinations(&self) -> impl Iterator<Item = Group> {
        let raw: Vec<FittedCalibration> = self
            .calibrations
            .iter()
            .map(|it| FittedCalibration::platt(Platt::IDENTITY, it.threshold))
            .collect();
        let names = self.tested[0].combinations.iter().enumerate();
        names.map(move |(index, (name, _))| {
            group(name, &self.pool(&raw, |split| &split.combinations[index].1))
        })
    }

    fn partial(&self) -> Vec<Partial> {
        // Splits can differ in how many inputs they could use.
        let shared = self.tested.iter().map(|split| split.partial.len()).min().unwrap_or(0);
        let at = |index: usize| {
            let [most_important, at_random] = [0, 1].map(|order| {
                riskglass_stats::measures(
                    &self.pool(&self.calibrations, |split| &split.partial[index].1[order]),
                )
            });
            Partial { entered: self.tested[0].partial[index].0, most_important, at_random }
        };
        (0..shared).map(at).collect()
    }

    fn members(&self) -> MemberComparison {
        let ensemble = |split: usize| {
            auc_and_mcc(&self.crossfit.within(
                split,
                &self.tested[split].scores,
                &self.calibrations[split],
            ))
        };
        let by_split: Vec<[f64; 2]> = (0..self.tested.len()).map(ensemble).collect();
        let [auc, mcc] = [0, 1].map(|measure| {
            let rivals = (self.tested.iter().zip(&by_split)).flat_map(|(split, own)| {
                split.members.iter().map(move |member| (own[measure], member[measure]))
            });
            EnsembleAndMembers {
                ensemble: spread(by_split.iter().map(|own| own[measure])),
                members: spread(rivals.clone().map(|(_, member)| member)),
                beaten: mean(rivals.map(|(own, member)| f64::from(own > member))),
            }
        });
        MemberComparison { auc, mcc }
    }
}

fn spread(values: impl Iterator<Item = f64>) -> Spread {
    let values: ndarray::Array1<f64> = values.collect();
    Spread { mean: mean(values.iter().copied()), sd: values.std(1.0) }
}
