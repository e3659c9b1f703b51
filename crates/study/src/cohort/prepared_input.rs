//! What is learnt about one input from training rows: its fill, its range and its named levels.

use riskglass_core::input::Category;
use riskglass_core::math::binning::{cut_between, inner_range};
use riskglass_core::math::{descending, mean, sorted};
use riskglass_core::{BLANK, Input, Kind, Level, MIN_PATIENTS, Range};
use riskglass_learn::Constraint;

#[derive(Clone)]
pub(crate) struct PreparedInput {
    pub input: Input,
    /// For a category, what each of the cohort's levels becomes.
    recoded: Option<Vec<f64>>,
}

impl PreparedInput {
    /// `None` unless it [`varies`].
    pub fn fit(input: &Input, values: &[f64]) -> Option<Self> {
        if !varies(input, values) {
            return None;
        }
        let mut input = input.clone();
        let mut recoded = None;
        let mut present = sorted(values.iter().copied());
        if let Kind::Category(category) = &mut input.kind {
            let codes = pool(category, &level_counts(category, &present));
            present = sorted(present.iter().map(|&level| codes[level as usize]));
            recoded = Some(codes);
        }
        let typical = describe(&mut input, &present);
        input.fill = Some(nearest_whole(&present, typical).unwrap_or(typical));
        Some(Self { input, recoded })
    }

    pub fn fill_with_median(&mut self, values: &[f64]) {
        let (Some(_), present) = (self.input.as_number(), sorted(values.iter().copied())) else {
            return;
        };
        let middle = present.len() / 2;
        let [below, median, above] = [middle - 1, middle, middle + 1].map(|at| present[at]);
        // A value that only one patient has is not given away.
        let is_shared = below == median || median == above;
        self.input.fill = Some(if is_shared { median } else { cut_between(below, median) });
    }

    /// A constraint on the cohort's input as one on `input`. Pooled levels drop out of an order.
    pub fn constraint(&self, stated: &Constraint) -> Constraint {
        let (Constraint::Order(levels), Kind::Category(category)) = (stated, &self.input.kind)
        else {
            return stated.clone();
        };
        let recoded =
            levels.iter().map(|&level| self.recode(level as f64)).filter(|level| !level.is_nan());
        Constraint::Order(
            recoded
                .map(|level| level as usize)
                .filter(|&level| category.pooled != Some(level))
                .collect(),
        )
    }

    /// A value of the cohort's as a value of `input`. Blanks stay blank.
    pub fn recode(&self, value: f64) -> f64 {
        self.recoded
            .as_ref()
            .filter(|_| !value.is_nan())
            .map_or(value, |codes| codes[value as usize])
    }
}

/// Whether the values can tell one group of patients from another: whether [`MIN_PATIENTS`] differ
/// from the commonest, with a category's rare levels pooled.
pub(crate) fn varies(input: &Input, values: &[f64]) -> bool {
    let known = || values.iter().copied().filter(|value| !value.is_nan());
    if let Kind::Category(category) = &input.kind {
        let counts = level_counts(category, values);
        let pooled = counts.iter().filter(|&&count| count < MIN_PATIENTS).sum();
        let most_common = counts.into_iter().fold(pooled, usize::max);
        return known().count() - most_common >= MIN_PATIENTS;
    }
    // A value from which too few differ must be among the first ones.
    let differ_enough =
        |value| known().filter(|&other| other != value).nth(MIN_PATIENTS - 1).is_some();
    known().next().is_some() && known().take(MIN_PATIENTS).all(differ_enough)
}

/// A value further outside the range seen than that range is wide is probably mistyped.
pub(crate) fn credible_range(present: &[f64]) -> Range {
    let Range { low, high } = inner_range(present, 0.0);
    Range { low: low - (high - low), high: high + (high - low) }
}

/// Records the range of sorted values (not empty). Returns their mean, or most frequent level.
pub(crate) fn describe(input: &mut Input, present: &[f64]) -> f64 {
    match &mut input.kind {
        Kind::Number(number) => {
            (number.seen, number.usual) = (inner_range(present, 0.0), inner_range(present, 0.01));
            number.is_flag = present.first() == Some(&0.0)
                && present.last() == Some(&1.0)
                && present.iter().all(|value| value.fract() == 0.0);
            let credible = credible_range(present);
            mean(present.iter().copied().filter(|&value| credible.contains(value)))
        }
        Kind::Category(category) => {
            let counts: Vec<f64> =
                level_counts(category, present).into_iter().map(|count| count as f64).collect();
            descending(&counts)[0] as f64
        }
    }
}

/// Among whole numbers, the fill is one too. A value that only one patient has is not given away.
pub(crate) fn nearest_whole(present: &[f64], mean: f64) -> Option<f64> {
    let runs = present.chunk_by(|a, b| a == b);
    let nearest = runs.min_by(|a, b| (a[0] - mean).abs().total_cmp(&(b[0] - mean).abs()))?;
    present
        .iter()
        .all(|value| value.fract() == 0.0)
        .then(|| if nearest.len() > 1 { nearest[0] } else { mean.round() })
}

pub(crate) fn level_counts(category: &Category, values: &[f64]) -> Vec<usize> {
    let mut counts = vec![0; category.levels.len()];
    for &level in values.iter().filter(|level| !level.is_nan()) {
        counts[level as usize] += 1;
    }
    counts
}

/// Replaces the levels of fewer than [`MIN_PATIENTS`] by one. Returns each old level's new value.
fn pool(category: &mut Category, counts: &[usize]) -> Vec<f64> {
    let old = std::mem::take(&mut category.levels);
    let named = counts.iter().filter(|&&count| count >= MIN_PATIENTS).count();
    category.pooled = counts.iter().any(|count| (1..MIN_PATIENTS).contains(count)).then_some(named);
    let recode = |(level, &count): (Level, &usize)| {
        if count < MIN_PATIENTS {
            return category.pooled.map_or(BLANK, |pooled| pooled as f64);
        }
        category.levels.push(level);
        (category.levels.len() - 1) as f64
    };
    let codes = old.into_iter().zip(counts).map(recode).collect();
    category.levels.extend(
        category.pooled.map(|_| Level { name: "(other)".into(), label: "Other (rare)".into() }),
    );
    codes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_varies_if_five_values_differ_from_the_commonest() {
        // Every list of up to nine values from 0, 1, 2 and a blank.
        for length in 0..=9 {
            for code in 0..4_usize.pow(length) {
                let value = |at| [0.0, 1.0, 2.0, BLANK][code >> (2 * at) & 3];
                let values: Vec<f64> = (0..length).map(value).collect();
                let mut counts =
                    [0.0, 1.0, 2.0].map(|x| values.iter().filter(|&&it| it == x).count());
                counts.sort_unstable();
                assert_eq!(
                    varies(&Input::number("x"), &values),
                    counts[0] + counts[1] >= 5,
                    "{values:?}"
                );
            }
        }
    }

    #[test]
    fn rare_levels_count_as_one_in_judging_whether_a_category_varies() {
        let category = Category::named(["a", "b", "c", "d"].map(String::from).to_vec());
        let input = Input::new("ward", Kind::Category(category));
        let varies_with = |counts: [usize; 4]| {
            let levels = (0..4).flat_map(|level| vec![level as f64; counts[level]]);
            varies(&input, &levels.chain([BLANK; 9]).collect::<Vec<_>>())
        };
        assert!(!varies_with([4, 4, 4, 4]));
        assert!(!varies_with([30, 2, 2, 0]));
        assert!(varies_with([30, 2, 2, 1]));
    }
}
