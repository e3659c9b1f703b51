//! What a validation's figures mean, in plain words.

use riskglass_core::model::card::{Breakdown, Estimate, Measures};
use riskglass_core::text::{counted, grouped, precise};
use riskglass_stats::Curve;
use riskglass_study::ExternalValidation;
use riskglass_study::apply::rivals::Contest;

use crate::performance::inline;

pub fn verdict(validation: &ExternalValidation) -> String {
    let ExternalValidation { patients, events, event, horizon, performance, .. } = validation;
    let (measures, horizon) =
        (&performance.measures, horizon.as_ref().map_or_default(|horizon| format!(" {horizon}")));
    let mut sentences = vec![format!(
        "{} of {} patients had the event{horizon}, which is that {event}.",
        grouped(*events),
        grouped(*patients)
    )];
    sentences.extend([ranking(measures), level(measures)]);
    sentences.extend(spread(measures.calibration_slope));
    sentences.extend(validation.calibration.as_ref().map(|curve| {
        format!("A patient’s risk was typically {:.1} percentage points from what happened to patients like them.", 100.0 * curve.ici)
    }));
    sentences.push(usefulness(validation));
    sentences.extend(validation.against.iter().map(contest));
    sentences.extend(validation.by.as_ref().and_then(groups));
    if validation.effective_patients < validation.needed.most() {
        sentences.push(format!("A precise validation needs {} patients with a known outcome, so these figures are uncertain.", grouped(validation.needed.most())));
    }
    sentences.join(" ")
}

fn two_places(value: f64) -> String {
    format!("{value:.2}").replace('-', "−")
}

fn ranking(measures: &Measures) -> String {
    let auc = inline(measures.auc, two_places);
    if measures.auc.high < 0.5 {
        format!(
            "The model ranked them backwards, with an AUC of {auc}, so check which level is the event."
        )
    } else if measures.beats_guessing() {
        let share = 100.0 * measures.auc.estimate;
        format!(
            "Given one patient with the event and one without, the model gave the first the higher risk {share:.0} times in 100: its AUC was {auc}."
        )
    } else {
        format!("The model ranked them no better than guessing: its AUC was {auc}.")
    }
}

fn level(measures: &Measures) -> String {
    let ratio = measures.observed_expected.unwrap_or(Estimate::UNDETERMINED);
    let meaning = if ratio.low > 1.0 {
        "so its risks were too low on average"
    } else if ratio.high < 1.0 {
        "so its risks were too high on average"
    } else {
        "a difference that could be chance"
    };
    format!(
        "The observed risk was {} where it expected {}, {meaning}.",
        precise(measures.observed_risk.estimate),
        precise(measures.mean_risk.estimate)
    )
}

fn spread(slope: Estimate) -> Option<String> {
    let meaning = if slope.low <= 0.0 {
        return None;
    } else if slope.high < 1.0 {
        "too extreme: the high ones were too high beside the low ones"
    } else if slope.low > 1.0 {
        "too close together: the patients differed more than it said"
    } else {
        return None;
    };
    Some(format!("Its risks were {meaning}."))
}

fn usefulness(validation: &ExternalValidation) -> String {
    let ExternalValidation { threshold, net_benefit, performance, .. } = validation;
    let everyone = Curve::stored(&performance.operating_points).at(0.0).net_benefit(*threshold);
    let (policy, gain) = (
        if everyone > 0.0 { "everyone" } else { "no one" },
        net_benefit.estimate - everyone.max(0.0),
    );
    let start = format!("At its threshold of {}, acting on it", precise(*threshold));
    if gain > 0.0 {
        format!(
            "{start} was better than flagging {policy}, by as much as finding {:.1} more events in 100 patients with no more false alarms.",
            100.0 * gain
        )
    } else {
        format!("{start} was no better than flagging {policy}.")
    }
}

fn contest(Contest { name, auc, .. }: &Contest) -> String {
    let meaning = match auc.paired.difference {
        Estimate { low, .. } if low > 0.0 => "clearly better than",
        Estimate { high, .. } if high < 0.0 => "clearly worse than",
        _ => "neither clearly better nor worse than",
    };
    format!(
        "It ranked patients {meaning} “{name}”, whose AUC was {}.",
        two_places(auc.both[1].estimate)
    )
}

fn groups(breakdown: &Breakdown) -> Option<String> {
    let span = |measure: fn(&Measures) -> Option<Estimate>| {
        let values =
            breakdown.measured.iter().filter_map(|group| Some(measure(&group.measures)?.estimate));
        Some(format!(
            "from {:.2} to {:.2}",
            values.clone().reduce(f64::min)?,
            values.reduce(f64::max)?
        ))
    };
    let (auc, ratio) = (span(|it| Some(it.auc))?, span(|it| it.observed_expected)?);
    let count = counted(breakdown.measured.len(), "group");
    (breakdown.measured.len() > 1).then(|| {
        format!(
            "Across {count} of “{}”, the AUC ran {auc}, and observed over expected {ratio}.",
            breakdown.column
        )
    })
}
