//! Performance within each level of a category, or each third of a number.

use riskglass_core::math::sorted;
use riskglass_core::model::card::Group;
use riskglass_core::text::significant;
use riskglass_core::{Input, Kind, Range};
use riskglass_stats::{Confusion, Prediction, group};

use crate::cohort::Cohort;
use crate::cohort::grouping::thirds;
use crate::recipe::MIN_EVENTS;

/// A number with this few values has a group for each.
const MAX_CODES: usize = 4;

/// `rows` says which of the cohort's rows each prediction is for. Groups with too few patients of
/// either outcome are left out.
pub(crate) fn measure(cohort: &Cohort, rows: &[usize], predictions: &[Prediction]) -> Vec<Group> {
    let mut groups = Vec::new();
    for &column in &cohort.subgroups {
        let (input, values) = (&cohort.inputs[column], cohort.rows.column(column));
        for (name, range) in bands(input, &sorted(values.iter().copied())) {
            let inside: Vec<Prediction> = rows
                .iter()
                .zip(predictions)
                .filter(|(row, _)| range.contains(values[**row]))
                .map(|(_, &p)| p)
                .collect();
            let counts = Confusion::of(&inside);
            if counts.events().min(counts.non_events()).round() >= MIN_EVENTS as f64 {
                groups.push(group(&format!("{}: {name}", input.label), &inside));
            }
        }
    }
    groups
}

fn bands(input: &Input, values: &[f64]) -> Vec<(String, Range)> {
    let mut distinct = values.to_vec();
    distinct.dedup();
    if matches!(input.kind, Kind::Category(_)) || distinct.len() <= MAX_CODES {
        return distinct
            .into_iter()
            .map(|value| (input.show(value), Range { low: value, high: value }))
            .collect();
    }
    let [first, second] = thirds(values);
    vec![
        (format!("under {}", input.show(first)), Range { low: f64::MIN, high: first.next_down() }),
        (
            format!("{} to under {}", significant(first, 4), input.show(second)),
            Range { low: first, high: second.next_down() },
        ),
        (format!("{} and over", input.show(second)), Range { low: second, high: f64::MAX }),
    ]
}
