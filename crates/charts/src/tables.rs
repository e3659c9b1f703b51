//! A model's figures as tables. A line break in a cell comes before an interval.

use riskglass_core::model::card::{Estimate, Group, Measures, Ratio};
use riskglass_core::printed::Printed;
use riskglass_core::text::{grouped, precise, significant, three_places};
use riskglass_core::{Input, Kind};
use riskglass_stats::normal;

use crate::Table;

/// `0.820`, then its interval on a line of its own.
pub fn with_interval(estimate: Estimate, show: fn(f64) -> String) -> String {
    match [estimate.estimate, estimate.low + estimate.high].map(f64::is_finite) {
        [false, _] => "not defined".into(),
        [true, false] => show(estimate.estimate),
        [true, true] => format!(
            "{}\n{} to {}",
            show(estimate.estimate),
            show(estimate.low),
            show(estimate.high)
        ),
    }
}

/// The measures that need no threshold, by name. A model that was calibrated on these same patients
/// has no slope or intercept worth giving.
pub fn headline(measures: &Measures, is_calibrated_here: bool) -> Vec<(&'static str, String)> {
    let mut all = vec![
        ("AUC", measures.auc),
        ("Average precision", measures.average_precision),
        ("Brier score", measures.brier),
        ("Brier with no model", measures.no_model_brier),
    ];
    if !is_calibrated_here {
        all.extend(measures.observed_expected.map(|ratio| ("Observed over expected", ratio)));
        all.push(("Calibration slope", measures.calibration_slope));
        all.push(("Calibration intercept", measures.calibration_intercept));
    }
    all.into_iter().map(|(name, estimate)| (name, with_interval(estimate, three_places))).collect()
}

/// `heading` says what the groups are.
pub fn groups(heading: &str, groups: &[Group]) -> Table {
    let row = |Group { name, patients, measures }: &Group| {
        let risks =
            [measures.observed_risk, measures.mean_risk].map(|risk| with_interval(risk, precise));
        let others = [
            measures.auc,
            measures.brier,
            measures.calibration_slope,
            measures.calibration_intercept,
        ];
        [name.clone(), grouped(*patients)]
            .into_iter()
            .chain(risks)
            .chain(others.map(|estimate| with_interval(estimate, three_places)))
            .collect()
    };
    let headings =
        [heading, "Patients", "Observed", "Predicted", "AUC", "Brier", "Slope", "Intercept"];
    Table::new(&headings, groups.iter().map(row).collect())
}

/// As [`groups`], without the slopes and intercepts that calibration on these patients has fixed.
pub fn groups_calibrated_here(heading: &str, all: &[Group]) -> Table {
    let mut table = groups(heading, all);
    let kept = table.headings.len() - 2;
    table.headings.truncate(kept);
    for row in &mut table.rows {
        row.truncate(kept);
    }
    table
}

pub fn inputs(inputs: &[Input], are_imputed: bool) -> Table {
    let row = |input: &Input| {
        let (seen, possible) = match &input.kind {
            Kind::Number(number) => (
                number.show_range(number.seen),
                number.possible.map(|range| number.show_range(range)),
            ),
            Kind::Category(category) => (
                category
                    .levels
                    .iter()
                    .map(|level| level.label.as_str())
                    .collect::<Vec<_>>()
                    .join("; "),
                None,
            ),
        };
        let fill = input.fill.map_or("the model’s own route".into(), |fill| input.show(fill));
        vec![input.label.clone(), input.name.clone(), seen, possible.unwrap_or_default(), fill]
    };
    Table::new(
        &[
            "Input",
            "Column",
            "In training, less the few most extreme",
            "Possible",
            if are_imputed { "Imputing starts at" } else { "A blank takes" },
        ],
        inputs.iter().map(row).collect(),
    )
}

/// Each of a regression's ratios, with its 95% interval where that is known.
pub fn ratios(printed: &Printed, inputs: &[Input]) -> Table {
    let contrast = |ratio: &Ratio| {
        let input = &inputs[ratio.input];
        match (ratio.is_per_step, input.as_number().filter(|number| !number.is_flag)) {
            (true, _) => format!("{}, per {}", input.label, input.show(ratio.to - ratio.from)),
            (_, Some(_)) => format!(
                "{}: {} against {}",
                input.label,
                significant(ratio.to, 4),
                input.show(ratio.from)
            ),
            (_, None) => format!(
                "{}: {} against {}",
                input.label,
                input.show(ratio.to),
                input.show(ratio.from)
            ),
        }
    };
    let size = |ratio: &Ratio| {
        let Estimate { estimate, low, high } =
            normal(ratio.log, ratio.error.map_or(f64::NAN, |error| error * error));
        let [estimate, low, high] = [estimate, low, high].map(libm::exp);
        with_interval(Estimate { estimate, low, high }, |ratio| format!("{ratio:.2}"))
    };
    let has_competing = printed.ratios.iter().any(|ratio| ratio.is_competing);
    let row = |ratio: &Ratio| {
        let cause = has_competing
            .then(|| if ratio.is_competing { "Competing event" } else { "Event" }.into());
        [contrast(ratio)].into_iter().chain(cause).chain([size(ratio)]).collect()
    };
    let name = if printed.are_hazard_ratios { "Hazard ratio" } else { "Odds ratio" };
    let headings = if has_competing { &["Input", "Hazard of", name][..] } else { &["Input", name] };
    Table::new(headings, printed.ratios.iter().map(row).collect())
}

pub const RATIOS_NOTE: &str = "With the other inputs at their typical values. Any intervals are 95%, and a penalty draws both the ratios and their intervals towards 1.";
pub const NOMOGRAM_NOTE: &str =
    "Read each input’s points from the top ruler, add them up, and read the risk under that total.";
pub const NO_NOMOGRAM: &str = "It has no nomogram, which needs one total of points: no interactions, no competing event, and at most 20 inputs.";
