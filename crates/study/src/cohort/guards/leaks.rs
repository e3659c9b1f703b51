//! Finds columns that nearly give the outcome away, and so were probably recorded after it, or that
//! predict its censoring.
//!
//! A column, or a pair, is binned with blanks as a bin of their own. Each half of the rows is
//! ranked by its bins' event rates in the other half, so chance alone gives an AUC near 0.5.

use std::fmt;

use ndarray::{ArrayView1, Axis};
use riskglass_core::Input;
use riskglass_core::math::binning::quantile_cuts;
use riskglass_core::math::random::{seeded, shuffled_classes};
use riskglass_core::math::{ascending, sorted};
use riskglass_stats::proportion;
use serde::{Deserialize, Serialize};

use super::censoring;
use crate::cohort::Cohort;
use crate::error::StudyError;

const ALONE_AUC: f64 = 0.97;
const PAIR_AUC: f64 = 0.985;
/// A column is blamed beside a leaking one only if it leaves at most this share of its error.
const REMAINING_ERROR: f64 = 0.4;
/// How far blankness must surely take the rarer outcome from its prevalence towards certainty.
const BLANK_SHIFT: f64 = 0.7;
/// The share of the rarer outcome that such blankness must account for.
const BLANK_REACH: f64 = 0.1;
/// Rows of each outcome that are looked at.
const MAX_PER_CLASS: usize = 2000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Leak {
    pub column: String,
    evidence: Finding,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Finding {
    Alone {
        auc: f64,
    },
    With {
        other: String,
        auc: f64,
    },
    Blankness {
        is_blank: bool,
        patients: usize,
        event_share: f64,
    },
    /// The lowest and highest share followed to the horizon, among its groups.
    Censoring([f64; 2]),
}

impl fmt::Display for Leak {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "“{}”: ", self.column)?;
        match &self.evidence {
            Finding::Alone { auc } => write!(formatter, "alone it gives an AUC of {auc:.3}"),
            Finding::Censoring([low, high]) => write!(
                formatter,
                "it predicts censoring: the share of patients followed to the horizon ranges from {:.0}% to {:.0}% across its groups",
                100.0 * low,
                100.0 * high
            ),
            Finding::With { other, auc } => {
                write!(formatter, "with “{other}” it gives an AUC of {auc:.3}")
            }
            Finding::Blankness { is_blank, patients, event_share } => {
                let state = if *is_blank { "a blank" } else { "a value" };
                write!(
                    formatter,
                    "{:.0}% of the {patients} patients with {state} there had the event",
                    100.0 * event_share
                )
            }
        }
    }
}

/// What such columns give away.
pub fn given_away(leaks: &[Leak]) -> &'static str {
    if leaks.iter().any(|leak| matches!(leak.evidence, Finding::Censoring(_))) {
        "the outcome or its censoring"
    } else {
        "the outcome"
    }
}

pub(crate) fn censoring_predictors(cohort: &Cohort) -> Vec<Leak> {
    let Some((follow_up, timing)) = cohort.follow_up.as_ref().zip(cohort.outcome.timing.as_ref())
    else {
        return Vec::new();
    };
    let leak = |(input, values): (&Input, ArrayView1<f64>)| {
        let spread = censoring::spread(input, values, follow_up, timing.horizon)?;
        Some(Leak { column: input.name.clone(), evidence: Finding::Censoring(spread) })
    };
    cohort.inputs.iter().zip(cohort.rows.columns()).filter_map(leak).collect()
}

/// At most one finding for each column.
pub(crate) fn find(cohort: &Cohort) -> Vec<Leak> {
    let mut classes = shuffled_classes(&cohort.events, &mut seeded(0, 0));
    for rows in &mut classes {
        rows.retain(|&row| cohort.is_known(row));
    }
    let known = classes.concat();
    let known_events: Vec<bool> = known.iter().map(|&row| cohort.events[row]).collect();
    let rows: Vec<usize> =
        classes.iter().flat_map(|rows| rows.iter().copied().take(MAX_PER_CLASS)).collect();
    let events: Vec<bool> = rows.iter().map(|&row| cohort.events[row]).collect();
    // About as many cells in a pair as there are rows to fill them, within reason.
    let bin_count = ((rows.len() as f64 / 6.0).sqrt() as usize).clamp(3, 20);
    let binned = |count: usize| -> Vec<Binned> {
        let bin = |input: usize| {
            Binned::new(rows.iter().map(|&row| cohort.rows[[row, input]]).collect(), count)
        };
        (0..cohort.inputs.len()).map(bin).collect()
    };
    let (fine, coarse) = (binned(2 * bin_count), binned(bin_count));
    let alone: Vec<f64> = fine
        .iter()
        .map(|column| held_out_auc(column.bins.iter().copied(), column.count, &events))
        .collect();

    let mut best_pair = vec![(0.0, 0); alone.len()];
    for (a, first) in coarse.iter().enumerate() {
        for (b, second) in coarse.iter().enumerate().skip(a + 1) {
            let cells = first
                .bins
                .iter()
                .zip(&second.bins)
                .map(|(row, column)| row * second.count + column);
            let mut auc = held_out_auc(cells, first.count * second.count, &events);
            // A grid misses a leak along the diagonal, such as surviving no longer than the stay.
            for column in [first, second].into_iter().filter(|_| first.overlaps(second)) {
                let sides = first
                    .values
                    .iter()
                    .zip(&second.values)
                    .map(|(a, b)| usize::from(a < b) + usize::from(a <= b));
                let cells = column.bins.iter().zip(sides).map(|(bin, side)| 3 * bin + side);
                auc = auc.max(held_out_auc(cells, 3 * column.count, &events));
            }
            for (own, other) in [(a, b), (b, a)] {
                if auc > best_pair[own].0
                    && 1.0 - auc < REMAINING_ERROR * (1.0 - alone[other]) - 1e-4
                {
                    best_pair[own] = (auc, other);
                }
            }
        }
    }
    let leak = |input: usize| {
        let (auc, other) = best_pair[input];
        let evidence =
            blankness(cohort.rows.column(input).select(Axis(0), &known).view(), &known_events)
                .or((alone[input] >= ALONE_AUC).then_some(Finding::Alone { auc: alone[input] }))
                .or((auc >= PAIR_AUC)
                    .then(|| Finding::With { other: cohort.inputs[other].name.clone(), auc }))?;
        Some(Leak { column: cohort.inputs[input].name.clone(), evidence })
    };
    (0..alone.len()).filter_map(leak).collect()
}

struct Binned {
    values: Vec<f64>,
    cuts: Vec<f64>,
    bins: Vec<usize>,
    count: usize,
}

impl Binned {
    fn new(values: Vec<f64>, max_bins: usize) -> Self {
        let cuts = quantile_cuts(&sorted(values.iter().copied()), max_bins);
        let bin = |value: &f64| {
            if value.is_nan() { 0 } else { 1 + cuts.partition_point(|cut| cut <= value) }
        };
        Self { bins: values.iter().map(bin).collect(), count: cuts.len() + 2, values, cuts }
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.cuts.first() <= other.cuts.last() && other.cuts.first() <= self.cuts.last()
    }
}

/// Alternate rows make the halves.
fn held_out_auc(cells: impl Iterator<Item = usize>, cell_count: usize, events: &[bool]) -> f64 {
    // By cell, half and outcome.
    let mut counts = vec![[[0.0; 2]; 2]; cell_count];
    for (row, (cell, &event)) in cells.zip(events).enumerate() {
        counts[cell][row % 2][usize::from(event)] += 1.0;
    }
    counts.retain(|cell| *cell != [[0.0; 2]; 2]);
    let auc = |half: usize| {
        let rates: Vec<f64> = counts
            .iter()
            .map(|cell| cell[1 - half])
            .map(|[no, yes]| (yes + 0.5) / (no + yes + 1.0))
            .collect();
        let (mut below, mut total_events, mut wins) = (0.0, 0.0, 0.0);
        for [no, yes] in ascending(&rates).into_iter().map(|cell| counts[cell][half]) {
            wins += yes * (below + no / 2.0);
            (below, total_events) = (below + no, total_events + yes);
        }
        wins / (below * total_events)
    };
    auc(0).midpoint(auc(1))
}

fn blankness(values: ArrayView1<f64>, events: &[bool]) -> Option<Finding> {
    let rarer = crate::cohort::outcomes::prevalence(events) <= 0.5;
    let count = |test: &dyn Fn(f64, bool) -> bool| {
        values.iter().zip(events).filter(|(value, event)| test(**value, **event)).count() as f64
    };
    let all_rarer = count(&|_, event| event == rarer);
    let prevalence = all_rarer / events.len() as f64;
    [true, false].into_iter().find_map(|is_blank| {
        let (patients, hits) = (
            count(&|value, _| value.is_nan() == is_blank),
            count(&|value, event| value.is_nan() == is_blank && event == rarer),
        );
        let is_telling = hits >= BLANK_REACH * all_rarer
            && proportion(hits, patients).low >= prevalence + BLANK_SHIFT * (1.0 - prevalence);
        let event_share = if rarer { hits / patients } else { 1.0 - hits / patients };
        is_telling.then_some(Finding::Blankness {
            is_blank,
            patients: patients as usize,
            event_share,
        })
    })
}

pub(crate) fn error(leaks: &[Leak]) -> StudyError {
    StudyError::Leaks {
        given_away: given_away(leaks),
        columns: leaks.iter().map(|leak| leak.column.clone()).collect(),
        findings: leaks.iter().map(Leak::to_string).collect(),
    }
}
