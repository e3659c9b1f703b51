//! An external validation as tables and figures, in plain words, and as a report.

mod document;
mod verdict;

use riskglass_charts::overlay::{self, Traces};
use riskglass_charts::tables::with_interval;
use riskglass_charts::{Table, curves};
use riskglass_core::model::card::{Card, Estimate};
use riskglass_core::text::{grouped, precise, three_places};
use riskglass_stats::Curve;
use riskglass_stats::validation_size::{AUC_WIDTH, RATIO_WIDTH, SLOPE_WIDTH};
use riskglass_study::ExternalValidation;
use riskglass_study::apply::rivals::{Compared, Contest};

use crate::finding::p_value;
use crate::performance::{self, inline, measure_row, narrow};
use crate::{Described, Finding, case_mix};
pub use document::report;
pub use verdict::verdict;

pub fn findings(validation: &ExternalValidation, model: Described) -> Vec<Finding> {
    [
        own(validation, model.card),
        against(validation),
        by_group(validation),
        cohort(validation, model),
    ]
    .concat()
}

fn own(validation: &ExternalValidation, card: &Card) -> Vec<Finding> {
    let ExternalValidation { performance: measured, calibration, threshold, thresholds, .. } =
        validation;
    let mut table = performance::measures(&measured.measures, false);
    table.rows.push(measure_row(
        "Net benefit at the threshold",
        &with_interval(validation.net_benefit, three_places),
    ));
    let mut note = format!("The threshold is {}.", precise(*threshold));
    let mut figures = format!(
        "Observed over expected is {}, and the slope {}.",
        inline(measured.measures.observed_expected.unwrap_or(Estimate::UNDETERMINED), three_places),
        inline(measured.measures.calibration_slope, three_places)
    );
    if let Some(curve) = calibration {
        table.rows.extend([
            measure_row("ICI", &three_places(curve.ici)),
            measure_row("E90", &three_places(curve.e90)),
        ]);
        note += " ICI and E90 are the mean and the 90th percentile of the distance from a patient’s risk to the smooth calibration curve.";
        figures +=
            &format!(" ICI is {}, and E90 {}.", three_places(curve.ici), three_places(curve.e90));
    }
    let chart = curves::calibration_with(measured, calibration.as_ref());
    let first = [
        Finding::table("Measures", note, table),
        narrow("Calibration", format!("{figures} {}", curves::CALIBRATION_NOTE), chart),
    ];
    first
        .into_iter()
        .chain(performance::other_curves(measured, *threshold, *thresholds, &card.about))
        .collect()
}

fn against(validation: &ExternalValidation) -> Vec<Finding> {
    let ExternalValidation { against: contests, threshold, thresholds, .. } = validation;
    let Some(first) = contests.first() else { return Vec::new() };
    let rows = |contest: &Contest| {
        let row = |(measure, compared): (&str, Option<Compared>)| {
            let Compared { both: [own, other], paired } = compared?;
            let figures = [own, other, paired.difference].map(|it| with_interval(it, four_places));
            let names = [contest.name.clone(), measure.into(), grouped(contest.patients)];
            Some(names.into_iter().chain(figures).chain([p_value(Some(paired.p))]).collect())
        };
        [
            ("AUC", Some(contest.auc)),
            ("Brier score", contest.brier),
            ("Net benefit", contest.net_benefit),
        ]
        .map(row)
    };
    let headings = ["Rival", "Measure", "Patients", "This model", "The rival", "Difference", "p"];
    let mut note = format!(
        "Each difference is this model less the rival, on the same patients, with its 95% interval. A lower Brier score is better. Net benefit is at a threshold of {}.",
        precise(*threshold)
    );
    for score in contests.iter().filter(|contest| contest.brier.is_none()) {
        note += &format!(" “{}” is compared as a score, which has only an AUC.", score.name);
    }
    let mut findings = vec![Finding::table(
        "Against a rival",
        note,
        Table::new(&headings, contests.iter().flat_map(rows).flatten().collect()),
    )];

    // One chart can show only the rivals that were compared on the same patients.
    let traces = |is_shown: fn(&Contest) -> bool| {
        let shown = contests
            .iter()
            .filter(|contest| contest.curves[0] == first.curves[0] && is_shown(contest));
        let all = [("This model", &first.curves[0])]
            .into_iter()
            .chain(shown.map(|contest| (&*contest.name, &contest.curves[1])));
        all.map(|(name, points)| Traces {
            name,
            curve: Curve::stored(points),
            threshold: *threshold,
            reliability: &[],
        })
        .collect::<Vec<_>>()
    };
    let paired = first.auc.paired;
    let test = format!(
        "Against “{}”, the difference in AUC is {}, p {}.",
        first.name,
        inline(paired.difference, three_places),
        p_value(Some(paired.p))
    );
    findings.extend(
        overlay::roc(&traces(|_| true)).map(|plot| narrow("ROC curves with the rival", test, plot)),
    );
    let of_risks = traces(|contest| contest.net_benefit.is_some());
    let ends = thresholds.unwrap_or([0.0, curves::reach(&of_risks[0].curve, *threshold)]);
    let decision = overlay::decision_between(ends, &of_risks).filter(|_| of_risks.len() > 1);
    findings.extend(decision.map(|plot| {
        narrow(
            "Decision curves with the rival",
            "At each threshold, the highest line does the most good.",
            plot,
        )
    }));
    findings
}

fn four_places(value: f64) -> String {
    format!("{value:.4}").replace("-0.0000", "0.0000").replace('-', "−")
}

fn by_group(validation: &ExternalValidation) -> Vec<Finding> {
    validation.by.as_ref().map_or_default(performance::by_group)
}

fn cohort(validation: &ExternalValidation, model: Described) -> Vec<Finding> {
    let ExternalValidation { needed, patients, effective_patients, .. } = *validation;
    let criteria = [
        ("AUC", AUC_WIDTH, Some(needed.auc)),
        ("Observed over expected", RATIO_WIDTH, Some(needed.observed_expected)),
        ("Calibration slope", SLOPE_WIDTH, needed.calibration_slope),
    ];
    let row = |(name, width, needed): (&str, f64, Option<usize>)| {
        let is_met = if effective_patients >= needed? { "yes" } else { "no" };
        Some(vec![name.into(), width.to_string(), grouped(needed?), is_met.into()])
    };
    let table = Table::new(
        &["Measure", "Width of its 95% interval", "Patients needed", "Met"],
        criteria.into_iter().filter_map(row).collect(),
    );
    let worth = if effective_patients < patients {
        format!(", who after censoring are worth {}", grouped(effective_patients))
    } else {
        String::new()
    };
    let note = format!(
        "By the criteria of Riley et al. (BMJ 2024;384:e074821). This cohort has {} patients{worth}.",
        grouped(patients)
    );
    vec![
        Finding::table("Sample size", note, table),
        Finding::table(
            "The two cohorts",
            case_mix::NOTE,
            case_mix::side_by_side(model, &validation.case_mix, patients),
        ),
    ]
}
