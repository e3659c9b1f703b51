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
    // About as many cells in a pair as there are rows to fill them, within reason.
    let bin_count = ((rows.len() as f64 / 6.0).sqrt() as usize).clamp(3, 20);
    let binned = |count: usize| -> Vec<Binned> {
        let bin = |input: usize| {
            Binned::new(rows.iter().map(|&row| cohort.rows[[row, input]]).collect(), count)
        };
        (0..cohort.inputs.len()).map(bin).collect()
    };
    let (fine, coarse) = (binned(2 * bin_count), binned(bin_count));
    // Alternate rows make the halves.
    let groups: Vec<u8> = (0..rows.len())
        .map(|row| 2 * (row % 2) as u8 + u8::from(cohort.events[rows[row]]))
        .collect();
    let alone = |column: &Binned| Tally::new(column.bins(), column.count, &groups).held_out_auc();
    let alone: Vec<f64> = fine.iter().map(alone).collect();

    let mut best_pair = vec![(0.0, 0); alone.len()];
    for (a, first) in coarse.iter().enumerate() {
        for (b, second) in coarse.iter().enumerate().skip(a + 1) {
            let auc = leaking_auc(first, second, &groups);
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

/// A pair's AUC where that could reach [`PAIR_AUC`], and otherwise 0.
fn leaking_auc(first: &Binned, second: &Binned, groups: &[u8]) -> f64 {
    let cells = first.bins().zip(second.bins()).map(|(row, column)| row * second.count + column);
    let mut tallies = vec![Tally::new(cells, first.count * second.count, groups)];
    // A grid misses a leak along the diagonal, such as surviving no longer than the stay.
    if first.overlaps(second) {
        let side = |(a, b): (&f64, &f64)| u8::from(a < b) + u8::from(a <= b);
        let sides: Vec<u8> = first.values.iter().zip(&second.values).map(side).collect();
        for column in [first, second] {
            let cells = column.bins().zip(&sides).map(|(bin, &side)| 3 * bin + u16::from(side));
            tallies.push(Tally::new(cells, 3 * column.count, groups));
        }
    }
    let close = tallies.iter().filter(|tally| tally.could_reach(PAIR_AUC));
    close.map(Tally::held_out_auc).fold(0.0, f64::max)
}

struct Binned {
    values: Vec<f64>,
    cuts: Vec<f64>,
    bins: Vec<u8>,
    count: u16,
}

impl Binned {
    fn new(values: Vec<f64>, max_bins: usize) -> Self {
        let cuts = quantile_cuts(&sorted(values.iter().copied()), max_bins);
        let bin = |value: &f64| {
            if value.is_nan() { 0 } else { 1 + cuts.partition_point(|cut| cut <= value) as u8 }
        };
        Self { bins: values.iter().map(bin).collect(), count: cuts.len() as u16 + 2, values, cuts }
    }

    fn bins(&self) -> impl Iterator<Item = u16> {
        self.bins.iter().map(|&bin| bin.into())
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.cuts.first() <= other.cuts.last() && other.cuts.first() <= self.cuts.last()
    }
}

/// Rows by cell, half and outcome.
struct Tally(Vec<[[u16; 2]; 2]>);

impl Tally {
    /// A row's group is twice its half, plus 1 if it had the event.
    fn new(cells: impl Iterator<Item = u16>, cell_count: u16, groups: &[u8]) -> Self {
        let places: Vec<u16> =
            cells.zip(groups).map(|(cell, &group)| 4 * cell + u16::from(group)).collect();
        let mut counts = vec![[[0; 2]; 2]; cell_count.into()];
        let flat = counts.as_flattened_mut().as_flattened_mut();
        // Several places are read at once, so that no read waits for the count before it.
        let (chunks, rest) = places.as_chunks::<8>();
        for &chunk in chunks {
            for place in chunk {
                flat[usize::from(place)] += 1;
            }
        }
        for &place in rest {
            flat[usize::from(place)] += 1;
        }
        Self(counts)
    }

    fn held_out_auc(&self) -> f64 {
        let cells: Vec<_> = self.0.iter().filter(|cell| **cell != [[0; 2]; 2]).collect();
        let auc = |half: usize| {
            let rate = |[no, yes]: [f64; 2]| (yes + 0.5) / (no + yes + 1.0);
            let rates: Vec<f64> =
                cells.iter().map(|cell| rate(cell[1 - half].map(f64::from))).collect();
            let (mut below, mut total_events, mut wins) = (0.0, 0.0, 0.0);
            for [no, yes] in
                ascending(&rates).into_iter().map(|cell| cells[cell][half].map(f64::from))
            {
                wins += yes * (below + no / 2.0);
                (below, total_events) = (below + no, total_events + yes);
            }
            wins / (below * total_events)
        };
        auc(0).midpoint(auc(1))
    }

    /// Rules out nearly every pair with no sort. In the first half, each event in a cell of under
    /// the average rate is ranked below each non-event in the other cells.
    fn could_reach(&self, auc: f64) -> bool {
        let (mut all, mut low) = ([0; 2], [0; 2]);
        for [[no, yes], _] in self.0.iter().map(|cell| cell.map(|half| half.map(u32::from))) {
            all = [all[0] + no, all[1] + yes];
        }
        for [own, [no, yes]] in self.0.iter().map(|cell| cell.map(|half| half.map(u32::from))) {
            let is_low = u32::from((2 * yes + 1) * (all[0] + all[1]) < 2 * (no + yes + 1) * all[1]);
            low = [low[0] + is_low * own[0], low[1] + is_low * own[1]];
        }
        f64::from(low[1] * (all[0] - low[0])) <= 2.0 * (1.0 - auc) * f64::from(all[0] * all[1])
    }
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

#[cfg(test)]
mod tests {
    use riskglass_core::math::random::RngExt;

    use super::*;

    #[test]
    fn the_quick_bound_rules_out_noise_and_never_an_auc_that_is_reached() {
        let rng = &mut seeded(0, 0);
        for case in 0..400 {
            let (noise, cut) = (f64::from(case % 20) / 19.0, rng.random_range(2..30));
            let cells: Vec<u16> = (0..1000).map(|_| rng.random_range(0..60)).collect();
            let group = |(row, &cell): (usize, &u16)| {
                let event = if rng.random_bool(noise) { rng.random_bool(0.2) } else { cell < cut };
                2 * (row % 2) as u8 + u8::from(event)
            };
            let groups: Vec<u8> = cells.iter().enumerate().map(group).collect();
            let tally = Tally::new(cells.into_iter(), 60, &groups);
            assert!(tally.could_reach(tally.held_out_auc()), "{case}");
            assert!(noise < 1.0 || !tally.could_reach(PAIR_AUC), "{case}");
        }
    }
}
