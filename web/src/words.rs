//! Phrases and figures that several pages use.

use riskglass_core::model::BLANKS_ONLY;
use riskglass_core::model::card::Caution;
pub use riskglass_core::model::card::{NOT_A_DEVICE, PURPOSE};
pub use riskglass_core::text::{capitalised, sentence};
use riskglass_core::text::{grouped, percent_range};
use riskglass_core::{Assessment, Range};
use riskglass_worker::Summary;

/// What the model's output may be called.
pub fn output(model: &Summary) -> &'static str {
    if model.gives_risk { "risk" } else { "score" }
}

/// What must be said beside a result. A formula that came without patients has a range, and so
/// a caution about it, only where there are blanks.
pub fn cautions(model: &Summary, has_blanks: bool) -> impl Iterator<Item = String> {
    let score = (!model.gives_risk)
        .then(|| "This score is not calibrated, and overstates the risk.".into());
    let (card, is_about_range) =
        (&model.card, |it: &Caution| matches!(it, Caution::WithoutPatients(_)));
    let own = card.cautions.iter().filter(move |it| has_blanks || !is_about_range(it));
    let blanks_only = (!model.has_uncertainty && !card.cautions.iter().any(is_about_range))
        .then(|| BLANKS_ONLY.into());
    score
        .into_iter()
        .chain(card.guessing_caution())
        .chain(own.map(Caution::to_string))
        .chain(blanks_only)
}

/// Who the model is for, in one line.
pub fn setting(model: &Summary) -> String {
    let about = &model.card.about;
    let cohort = cohort(&about.source, model.card.patients);
    let update =
        recalibration(model).map(|cohort| format!("recalibrated on {cohort}")).unwrap_or_default();
    let sources: Vec<&str> = model.card.validations.iter().map(|it| &*it.source).collect();
    let tested = if sources.is_empty() {
        String::new()
    } else {
        format!("tested on {}", sources.join("; "))
    };
    dotted(&[&about.population, &about.moment, &cohort, &update, &tested])
}

/// Those that say something, in one line.
pub fn dotted(parts: &[&str]) -> String {
    parts.iter().copied().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}

/// Where a member's log-odds stands in the making of the risk.
pub fn stage(model: &Summary) -> &'static str {
    if model.calibrates_within { "after its own calibration curve" } else { "before calibration" }
}

/// The cohort that the model was last recalibrated on.
pub fn recalibration(model: &Summary) -> Option<String> {
    let last = model.card.recalibrations.last()?;
    Some(cohort(&last.source, last.patients))
}

fn cohort(source: &str, patients: usize) -> String {
    // A typed formula may come with no patients.
    if patients == 0 {
        return source.into();
    }
    format!("{source}{}{} patients", if source.is_empty() { "" } else { ", " }, grouped(patients))
}

/// The range from every doubt that the model records.
pub fn headline(assessment: Assessment, threshold: f64) -> String {
    range(assessment.estimate, threshold)
}

/// `22–63%`, or `41%` where the ends are the same.
pub fn range(range: Range, threshold: f64) -> String {
    match percent_range(range, Some(threshold)) {
        [low, high] if low == high => format!("{low}%"),
        [low, high] => format!("{low}–{high}%"),
    }
}

/// The date and the time on this device, as `2027-01-31 09:30:00`.
pub fn now() -> String {
    js_sys::Date::new_0().to_locale_string("sv", &wasm_bindgen::JsValue::UNDEFINED).into()
}

/// A change of risk in percentage points, with its sign.
pub fn points(change: f64) -> String {
    format!("{:+.1}", 100.0 * change).replace('-', "−")
}
