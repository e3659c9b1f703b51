//! Finds inputs that predict censoring. The weights assume that none does, and a model given one,
//! such as the year of entry, takes short follow-up for a high risk. Models of the hazard need no weights.

use std::collections::BTreeMap;

use ndarray::ArrayView1;
use riskglass_core::Input;
use riskglass_core::math::binning::quantile_cuts;
use riskglass_core::math::sorted;
use riskglass_stats::survival::{Ending, FollowUp, KaplanMeier, log_rank};

const GROUPS: usize = 5;
/// A smaller group's curve says too little.
const MIN_GROUP: usize = 20;
const SIGNIFICANCE: f64 = 0.001;
/// How many times as often one group may be followed to the horizon as another. The odds that a
/// model learns for them are off by about as much.
const MAX_RATIO: f64 = 3.0;

/// If the input predicts censoring: the lowest and highest chance, among its groups, of being
/// followed to the horizon.
pub(crate) fn spread(
    input: &Input,
    values: ArrayView1<f64>,
    follow_up: &[FollowUp],
    horizon: f64,
) -> Option<[f64; 2]> {
    let cuts = input.as_number().map(|_| quantile_cuts(&sorted(values.iter().copied()), GROUPS));
    let mut groups = BTreeMap::<Option<usize>, Vec<FollowUp>>::new();
    for (&value, patient) in values.iter().zip(follow_up) {
        let group = (!value.is_nan()).then(|| {
            cuts.as_ref().map_or(value as usize, |cuts| cuts.partition_point(|&cut| cut <= value))
        });
        groups.entry(group).or_default().push(FollowUp {
            time: patient.time.min(horizon),
            ending: Ending::of(patient.by(horizon).is_none(), false),
        });
    }
    let curves: Vec<KaplanMeier> = groups
        .values()
        .filter(|group| group.len() >= MIN_GROUP)
        .map(|group| KaplanMeier::new(group))
        .collect();
    let followed =
        sorted(curves.iter().filter_map(|curve| Some(curve.0.last()?.survival.estimate)));
    let [low, high] = [*followed.first()?, *followed.last()?];
    (high > MAX_RATIO * low && log_rank(&curves)?.p < SIGNIFICANCE).then_some([low, high])
}
