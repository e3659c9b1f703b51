//! Summaries of a column that describe groups of patients, never one.

use super::{Range, quantile};

/// Splits sorted values into at most `max_groups` groups of similar size.
///
/// Equal values stay together, a value that fills a group by itself gets its own, and no group is
/// smaller than [`MIN_PATIENTS`] unless it is the only one.
pub fn quantile_groups(sorted: &[f64], max_groups: usize) -> Vec<&[f64]> {
    let runs: Vec<usize> = sorted.chunk_by(|a, b| a == b).map(<[f64]>::len).collect();
    let ends_for = |size: usize| {
        let (mut ends, mut start, mut end) = (Vec::new(), 0, 0);
        for (index, run) in runs.iter().enumerate() {
            end += run;
            let next_is_heavy = runs.get(index + 1).is_some_and(|&next| next >= size);
            let enough = if next_is_heavy { MIN_PATIENTS } else { size };
            if end - start >= enough && sorted.len() - end >= MIN_PATIENTS {
                ends.push(end);
                start = end;
            }
        }
        if end > start {
            ends.push(end);
        }
        ends
    };
    // Ties use up groups, so search for the smallest size that stays within the count.
    let sizes: Vec<usize> = (MIN_PATIENTS..=sorted.len()).collect();
    let too_small = sizes.partition_point(|&size| ends_for(size).len() > max_groups);
    let mut start = 0;
    let group = |end| &sorted[std::mem::replace(&mut start, end)..end];
    ends_for(MIN_PATIENTS + too_small).into_iter().map(group).collect()
}

/// Cuts between the [`quantile_groups`], each at a round number that no patient holds.
pub fn quantile_cuts(sorted: &[f64], max_bins: usize) -> Vec<f64> {
    cuts_between(&quantile_groups(sorted, max_bins))
}

pub fn cuts_between(groups: &[&[f64]]) -> Vec<f64> {
    let cut = |[below, above]: &[&[f64]; 2]| cut_between(below[below.len() - 1], above[0]);
    groups.array_windows().map(cut).collect()
}

/// A round number that stands for a group of sorted values (not empty), and need be none of them.
pub fn typical(group: &[f64]) -> f64 {
    roundest(quantile(group, 0.25), quantile(group, 0.75))
}

/// A round number in the middle half of the gap between two values.
pub fn cut_between(below: f64, above: f64) -> f64 {
    let margin = above / 4.0 - below / 4.0;
    // A value on a cut goes up, so the cut must clear `below` even between adjacent floats.
    roundest(below + margin, above - margin).max(below.next_up())
}

/// The number with the fewest digits from `low` to `high`, as near their middle as that allows.
pub fn roundest(low: f64, high: f64) -> f64 {
    let middle = low / 2.0 + high / 2.0;
    (0..17)
        .filter_map(|decimals| format!("{middle:.decimals$e}").parse().ok())
        .find(|value| (low..=high).contains(value))
        .unwrap_or(middle)
}

/// The range of sorted values (not empty), rounded outwards. It leaves out `tail` of them at each
/// end, and always the few most extreme.
pub fn inner_range(sorted: &[f64], tail: f64) -> Range {
    let last = sorted.len() - 1;
    let skipped = (MIN_PATIENTS - 1).max((tail * last as f64) as usize).min(last / 2);
    let (low, high) = (sorted[skipped], sorted[last - skipped]);
    // Rounding must not carry a small positive end, such as a creatinine's, far towards zero.
    let slack = |end: f64| (high / 50.0 - low / 50.0).min(end.abs() / 5.0);
    // An end that several patients share, such as a score's 0, is no one's own.
    let beyond = |end: f64, extreme: f64, outwards: f64| {
        if end == extreme {
            end
        } else {
            roundest(end.min(end + outwards), end.max(end + outwards))
        }
    };
    Range {
        low: beyond(low, sorted[0], -slack(low)),
        high: beyond(high, sorted[last], slack(high)),
    }
}

/// The fewest patients that a level, a bin or a stored value of a model may describe.
pub const MIN_PATIENTS: usize = 5;

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::math::sorted;

    #[test]
    fn a_score_is_cut_between_its_values() {
        let values = sorted((0..400).map(|i| f64::from(i % 4)));
        assert_eq!(quantile_cuts(&values, 64), [0.5, 1.5, 2.5]);
    }

    #[test]
    fn a_heavy_tie_leaves_the_other_groups_their_share() {
        let values = sorted((0..1000).map(|i| if i < 900 { 0.0 } else { f64::from(i) }));
        let sizes: Vec<usize> = quantile_groups(&values, 5).iter().map(|g| g.len()).collect();
        assert_eq!(sizes, [900, 24, 24, 24, 28]);
    }

    #[test]
    fn the_seen_range_hides_an_extreme_patient() {
        let values = sorted((0..200).map(|i| f64::from(i) * 0.37).chain([987.654]));
        let seen = inner_range(&values, 0.0);
        assert!(seen.low < 2.0 && (72.0..75.0).contains(&seen.high), "{seen:?}");
    }

    proptest! {
            #[test]
            fn cuts_keep_groups_large_few_and_off_the_values(
                values in prop::collection::vec(-300..300, 5..400),
                max_bins in 2..40_usize,
            ) {
                let values = sorted(values.iter().map(|&v| f64::from(v) / 7.0));
                let cuts = quantile_cuts(&values, max_bins);
                prop_assert!(cuts.len() < max_bins);
                prop_assert!(cuts.iter().all(|cut| !values.contains(cut)));
                let mut counts = vec![0; cuts.len() + 1];
                for v in &values {
    counts[cuts.partition_point(|cut| cut <= v)] += 1;
    }
                prop_assert!(counts.iter().all(|&count| count >= MIN_PATIENTS));
            }
        }
}
