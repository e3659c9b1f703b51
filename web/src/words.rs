//! Phrases and figures that several pages use.

use riskglass_core::number::{grouped, percent_range};
use riskglass_core::{Assessment, Input};
use riskglass_worker::Summary;

pub const NOT_A_DEVICE: &str = "Not a medical device.";
pub const PURPOSE: &str = "For education and research; it must not decide anyone’s care.";

/// What the model's output may be called.
pub fn output(model: &Summary) -> &'static str {
    if model.gives_risk { "risk" } else { "score" }
}

/// What must be said beside every result.
pub fn cautions(model: &Summary) -> impl Iterator<Item = String> {
    let score = (!model.gives_risk)
        .then(|| "This score is not calibrated, and overstates the risk.".into());
    score.into_iter().chain(model.card.cautions.iter().cloned())
}

/// Completes "patients who …" for those with the event, and for those without.
pub fn outcomes(model: &Summary) -> [&str; 2] {
    let about = &model.card.about;
    [(&about.with_event, "had the event"), (&about.without_event, "avoided the event")]
        .map(|(own, fallback)| if own.is_empty() { fallback } else { own.as_str() })
}

/// Who the model is for, in one line.
pub fn setting(model: &Summary) -> String {
    let about = &model.card.about;
    let patients = format!("{} patients", grouped(model.card.patients));
    let cohort =
        if about.source.is_empty() { patients } else { format!("{}, {patients}", about.source) };
    let parts = [about.population.as_str(), &about.moment, &cohort];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}

/// `41%`, or `22–63%` where blanks leave a range.
pub fn headline(assessment: Assessment, threshold: f64) -> String {
    match percent_range(assessment.range, Some(threshold)) {
        [low, high] if low == high => format!("{low}%"),
        [low, high] => format!("{low}–{high}%"),
    }
}

/// `41.2%`.
pub fn precise(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// A change of risk in percentage points, with its sign.
pub fn points(change: f64) -> String {
    format!("{:+.1}", 100.0 * change).replace('-', "−")
}

/// `Creatinine, mg/dL`.
pub fn with_unit(input: &Input) -> String {
    let unit = input.as_number().map(|number| &number.unit).filter(|unit| !unit.is_empty());
    unit.map_or(input.label.clone(), |unit| format!("{}, {unit}", input.label))
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub fn sentence(text: &str) -> String {
    capitalised(text) + "."
}
