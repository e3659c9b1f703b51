//! Performance by group: forest plots, and a table.

use riskglass_core::model::card::{Breakdown, Estimate, Group, Measures, Pooled, PooledMeasure};
use riskglass_core::text::{counted, grouped, precise, three_places};
use riskglass_core::{MIN_PATIENTS, Range};

use crate::bars::{Bars, Item};
use crate::tables::with_interval;
use crate::{Dimension, Table};

const SUMMARY: &str = "Summary";
const NEW_CENTRE: &str = "A new centre";
/// A plot of more groups than this would not fit a page.
const MAX_DRAWN: usize = 40;

pub struct Forest {
    pub title: &'static str,
    pub chart: Bars,
}

/// None where there is no group to draw, or there are too many.
pub fn forests(breakdown: &Breakdown) -> Vec<Forest> {
    if !(1..=MAX_DRAWN).contains(&breakdown.measured.len()) {
        return Vec::new();
    }
    let forest = |title,
                  name,
                  ideal: Option<f64>,
                  measure: fn(&Measures) -> Estimate,
                  pooled: fn(Pooled) -> Option<PooledMeasure>| {
        let mut items: Vec<Item> = breakdown
            .measured
            .iter()
            .map(|group| item(&group.name, measure(&group.measures)))
            .collect();
        items.extend(
            breakdown
                .pooled
                .and_then(pooled)
                .iter()
                .flat_map(|it| [item(SUMMARY, it.mean), item(NEW_CENTRE, prediction(it))]),
        );
        let chart = Bars {
            x: Dimension::plain(name),
            as_dots: true,
            summaries: items.len() - breakdown.measured.len(),
            items,
            item_name: breakdown.column.clone(),
            interval_name: "95% interval".into(),
            marker: ideal.map(|ideal| ("ideal".into(), ideal)),
            ..Bars::default()
        };
        Forest { title, chart }
    };
    vec![
        forest("AUC by group", "AUC", None, |it| it.auc, |it| it.auc),
        forest(
            "Observed over expected by group",
            "Observed over expected",
            Some(1.0),
            ratio,
            |it| it.observed_expected,
        ),
        forest(
            "Calibration slope by group",
            "Calibration slope",
            Some(1.0),
            |it| it.calibration_slope,
            |it| it.calibration_slope,
        ),
    ]
}

fn ratio(measures: &Measures) -> Estimate {
    measures.observed_expected.unwrap_or(Estimate::UNDETERMINED)
}

fn prediction(pooled: &PooledMeasure) -> Estimate {
    Estimate { low: pooled.new_centre.low, high: pooled.new_centre.high, ..pooled.mean }
}

fn item(label: &str, Estimate { estimate, low, high }: Estimate) -> Item {
    if estimate.is_nan() {
        return Item {
            label: label.into(),
            value: estimate,
            note: "not defined".into(),
            ..Item::default()
        };
    }
    let note = format!("{estimate:.2} ({low:.2} to {high:.2})").replace('-', "−");
    Item {
        label: label.into(),
        value: estimate,
        interval: Some(Range { low, high }),
        reference: None,
        note,
    }
}

pub fn table(breakdown: &Breakdown) -> Table {
    let headings = [
        &breakdown.column,
        "Patients",
        "Observed",
        "Expected",
        "Observed over expected",
        "Slope",
        "AUC",
    ];
    let row = |Group { name, patients, measures }: &Group| {
        let counts = [
            name.clone(),
            grouped(*patients),
            precise(measures.observed_risk.estimate),
            precise(measures.mean_risk.estimate),
        ];
        let others = [ratio(measures), measures.calibration_slope, measures.auc];
        counts
            .into_iter()
            .chain(others.map(|estimate| with_interval(estimate, three_places)))
            .collect()
    };
    let mut rows: Vec<Vec<String>> = breakdown.measured.iter().map(row).collect();
    for (name, patients) in &breakdown.too_small {
        rows.push([name, &grouped(*patients), "too few", "", "", "", ""].map(String::from).into());
    }
    if let Some(Pooled { auc, observed_expected, calibration_slope }) = breakdown.pooled {
        let row = |name: &str, part: fn(&PooledMeasure) -> Estimate| {
            let cells = [observed_expected, calibration_slope, auc]
                .map(|it| it.map_or_default(|it| with_interval(part(&it), three_places)));
            [name, "", "", ""].map(String::from).into_iter().chain(cells).collect()
        };
        rows.extend([row(SUMMARY, |it| it.mean), row(NEW_CENTRE, prediction)]);
    }
    Table::new(&headings, rows)
}

pub fn note(breakdown: &Breakdown) -> String {
    let mut note = format!("By “{}”, with 95% intervals.", breakdown.column);
    if breakdown.pooled.is_some() {
        note += " The summary is from a random-effects model. If the groups are centres, a new one is expected within the last interval.";
    }
    if !breakdown.too_small.is_empty() {
        let count = counted(breakdown.too_small.len(), "group");
        note += &format!(
            " For {count}, there are too few patients with one of the outcomes, or with enough follow-up, to measure."
        );
    }
    if breakdown.unnamed > 0 {
        note += &format!(
            " It leaves out {} of under {MIN_PATIENTS} patients.",
            counted(breakdown.unnamed, "group")
        );
    }
    note
}
