//! Measures that depend only on the order of the risks.

use riskglass_core::card::{Estimate, OperatingPoint};

use crate::interval::{bounded, mean_and_variance};
use crate::{Confusion, Prediction};

/// Each distinct risk, ascending, with the counts when it is the threshold. The last entry has an
/// infinite threshold and flags no one.
pub fn sweep(predictions: &[Prediction]) -> Vec<(f64, Confusion)> {
    let mut ascending = predictions.to_vec();
    ascending.sort_by(|a, b| a.risk.total_cmp(&b.risk));
    let mut below = vec![(f64::INFINITY, [0.0; 2])];
    for tied in ascending.chunk_by(|a, b| a.risk == b.risk) {
        let last = below.len() - 1;
        let mut counts = below[last].1;
        tied.iter()
            .for_each(|prediction| counts[usize::from(prediction.event)] += prediction.weight);
        below[last].0 = tied[0].risk;
        below.push((f64::INFINITY, counts));
    }
    let [non_events, events] = below[below.len() - 1].1;
    let confusion = |[true_negatives, false_negatives]: [f64; 2]| Confusion {
        true_positives: events - false_negatives,
        false_positives: non_events - true_negatives,
        false_negatives,
        true_negatives,
    };
    below.into_iter().map(|(threshold, counts)| (threshold, confusion(counts))).collect()
}

/// The area under the ROC curve, ties counting half, with DeLong's interval (Biometrics 1988).
pub fn auc(predictions: &[Prediction]) -> Estimate {
    let sweep = sweep(predictions);
    let ties = sweep.windows(2).map(|pair| (pair[0].1, pair[1].1));
    // A patient's placement is the share of the other class that it is correctly ranked against.
    let (area, of_events) = mean_and_variance(ties.clone().map(|(at, after)| {
        ((at.specificity() + after.specificity()) / 2.0, after.false_negatives - at.false_negatives)
    }));
    let (_, of_non_events) = mean_and_variance(ties.map(|(at, after)| {
        ((at.sensitivity() + after.sensitivity()) / 2.0, after.true_negatives - at.true_negatives)
    }));
    bounded(area, of_events + of_non_events)
}

/// Sensitivity and specificity at `chosen`, at every percent, and at every tenth of one up to 5%.
pub fn operating_points(predictions: &[Prediction], chosen: f64) -> Vec<OperatingPoint> {
    let sweep = sweep(predictions);
    let per_mille = (0..50).chain((50..=1000).step_by(10));
    let mut thresholds: Vec<f64> =
        per_mille.map(|step| f64::from(step) / 1000.0).chain([chosen]).collect();
    thresholds.sort_by(f64::total_cmp);
    thresholds.dedup();
    let point = |threshold: f64| {
        let (_, counts) = sweep[sweep.partition_point(|&(risk, _)| risk < threshold)];
        OperatingPoint {
            threshold,
            sensitivity: counts.sensitivity(),
            specificity: counts.specificity(),
        }
    };
    thresholds.into_iter().map(point).collect()
}
