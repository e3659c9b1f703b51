//! Tests of whether a number differs between groups. Each gives a two-sided p, or `None` where the
//! data do not determine one. No value is blank.

use riskglass_core::math::{ascending, mean, normal_quantile};

use crate::tails::{chi_square_tail, f_tail, normal_tail};

/// Up to this size of the smaller group, and with no ties, Mann-Whitney's p is exact.
const MAX_EXACT_GROUP: usize = 8;

/// With n − 1 below the line.
pub fn variance(values: &[f64]) -> f64 {
    let centre = mean(values.iter().copied());
    values.iter().map(|value| (value - centre) * (value - centre)).sum::<f64>()
        / (values.len() as f64 - 1.0)
}

/// Shapiro-Francia's test of normality, by Royston's approximation (Stat Med 1993;12:181-184).
pub fn shapiro_francia(sorted: &[f64]) -> Option<f64> {
    let count = sorted.len() as f64;
    if sorted.len() < 5 || sorted[0] == sorted[sorted.len() - 1] {
        return None;
    }
    let scores: Vec<f64> = (1..=sorted.len())
        .map(|rank| normal_quantile((rank as f64 - 0.375) / (count + 0.25)))
        .collect();
    let centre = mean(sorted.iter().copied());
    let covariance =
        sorted.iter().zip(&scores).map(|(value, score)| (value - centre) * score).sum::<f64>()
            / (count - 1.0);
    let fit = (covariance * covariance / variance(sorted) / variance(&scores)).min(1.0);
    let (u, v) = (libm::log(count), libm::log(libm::log(count)));
    let (expected, spread) = (-1.2725 + 1.0521 * (v - u), 1.0308 - 0.26758 * (v + 2.0 / u));
    Some(normal_tail((libm::log(1.0 - fit) - expected) / spread))
}

/// Welch's analysis of variance, which for two groups is his t-test.
pub fn welch(groups: &[Vec<f64>]) -> Option<f64> {
    let k = groups.len() as f64;
    let weights: Vec<f64> =
        groups.iter().map(|group| group.len() as f64 / variance(group)).collect();
    let total: f64 = weights.iter().sum();
    let weighted = || {
        groups
            .iter()
            .zip(&weights)
            .map(|(group, weight)| (mean(group.iter().copied()), weight, group.len() as f64))
    };
    let centre = weighted().map(|(mean, weight, _)| mean * weight).sum::<f64>() / total;
    let between: f64 =
        weighted().map(|(mean, weight, _)| weight * (mean - centre) * (mean - centre)).sum();
    let unevenness = weighted()
        .map(|(_, weight, size)| (1.0 - weight / total) * (1.0 - weight / total) / (size - 1.0))
        .sum::<f64>()
        / (k * k - 1.0);
    let (ratio, freedom) =
        (between / (k - 1.0) / (1.0 + 2.0 * (k - 2.0) * unevenness), 1.0 / (3.0 * unevenness));
    f_tail(ratio, [k - 1.0, freedom])
}

/// Each group's sum of ranks, and the share of their variance that ties leave.
fn rank_sums(groups: &[Vec<f64>]) -> (Vec<f64>, f64) {
    let values = groups.concat();
    let owners: Vec<usize> =
        groups.iter().enumerate().flat_map(|(owner, group)| vec![owner; group.len()]).collect();
    let (mut sums, mut below, mut ties) = (vec![0.0; groups.len()], 0.0, 0.0);
    for tied in ascending(&values).chunk_by(|&a, &b| values[a] == values[b]) {
        let count = tied.len() as f64;
        for &index in tied {
            sums[owners[index]] += below + (count + 1.0) / 2.0;
        }
        (below, ties) = (below + count, ties + count * count * count - count);
    }
    (sums, 1.0 - ties / (below * below * below - below))
}

/// Mann-Whitney for two groups, with corrections for ties and continuity. Kruskal-Wallis for more.
pub fn rank_test(groups: &[Vec<f64>]) -> Option<f64> {
    let (sums, untied) = rank_sums(groups);
    if groups.len() < 2 || groups.iter().any(Vec::is_empty) || untied <= 0.0 {
        return None;
    }
    let sizes: Vec<f64> = groups.iter().map(|group| group.len() as f64).collect();
    let all: f64 = sizes.iter().sum();
    let [m, n] = sizes[..] else {
        let spread: f64 = sums.iter().zip(&sizes).map(|(sum, size)| sum * sum / size).sum();
        return Some(chi_square_tail(
            (12.0 * spread / (all * (all + 1.0)) - 3.0 * (all + 1.0)) / untied,
            groups.len() - 1,
        ));
    };
    let distance = (sums[0] - m * (m + 1.0) / 2.0 - m * n / 2.0).abs();
    let tail = if untied == 1.0 && m.min(n) as usize <= MAX_EXACT_GROUP {
        exact_tail(m.min(n) as usize, m.max(n) as usize, (m * n / 2.0 - distance) as usize)
    } else {
        normal_tail((distance - 0.5) / (m * n * (all + 1.0) * untied / 12.0).sqrt())
    };
    Some((2.0 * tail).min(1.0))
}

/// P(U ≤ `limit`), from the coefficients of the Gaussian binomial.
fn exact_tail(small: usize, large: usize, limit: usize) -> f64 {
    let mut chances = vec![0.0; limit + 1];
    chances[0] = 1.0;
    for step in 1..=small {
        for u in (large + step..=limit).rev() {
            chances[u] -= chances[u - large - step];
        }
        for u in step..=limit {
            chances[u] += chances[u - step];
        }
        for chance in &mut chances {
            *chance *= step as f64 / (large + step) as f64;
        }
    }
    chances.iter().sum()
}

/// The second mean less the first, over the root of the mean of their variances.
pub fn standardised_difference(means: [f64; 2], variances: [f64; 2]) -> Option<f64> {
    Some((means[1] - means[0]) / variances[0].midpoint(variances[1]).sqrt())
        .filter(|it| it.is_finite())
}

/// Holm's adjustment for the tests that could be made.
pub fn holm(raw: &[Option<f64>]) -> Vec<Option<f64>> {
    let order = ascending(&raw.iter().map(|p| p.unwrap_or(f64::MAX)).collect::<Vec<_>>());
    let (mut adjusted, mut floor) = (raw.to_vec(), 0.0_f64);
    for (left, index) in (1..=raw.iter().flatten().count()).rev().zip(order) {
        floor = floor.max(left as f64 * raw[index].unwrap_or(1.0)).min(1.0);
        adjusted[index] = Some(floor);
    }
    adjusted
}
