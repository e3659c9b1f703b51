//! The author's named bands of risk, and where the patient lies among them.

use leptos::prelude::*;
use riskglass_core::model::card::Band;
use riskglass_core::text::percent_point;

use super::Outcome;
use super::risk::assessed;
use crate::session::{Session, session};
use crate::ui::{dynamic, paragraph};

/// Those that the patient's range touches. Bands hold only at the model's own horizon, and a model
/// that gives no verdict gives no band either.
fn touched(Session { model, patient, .. }: Session, result: Outcome) -> &'static [Band] {
    let applies =
        patient.has_values() && patient.horizon.read().is_none() && model.card.beats_guessing();
    let assessed = assessed(result).filter(|_| applies);
    assessed.map_or(&[], |(assessment, _)| model.card.about.bands_of(assessment.estimate))
}

/// Advice is given only when the whole range is in one band.
pub fn in_words(session: Session, result: Outcome) -> Option<String> {
    Some(match touched(session, result) {
        [] => return None,
        [only] => format!("Band: {}. {}", only.name, only.advice).trim_end().into(),
        [first, .., last] => format!(
            "The band is not settled: the range runs from “{}” to “{}”.",
            first.name, last.name
        ),
    })
}

pub fn bands(result: Outcome) -> Option<AnyView> {
    let session @ Session { model, patient, .. } = session();
    let (about, horizon) = (&model.card.about, model.card.horizon.as_deref().unwrap_or_default());
    // A points score's bands are of points, which their names give.
    let is_score = model.formulas.iter().any(|formula| formula.points.is_some());
    let item = move |(index, band): (usize, &'static Band)| {
        let span = match (
            percent_point(band.from),
            about.bands.get(index + 1).map(|next| percent_point(next.from)),
        ) {
            _ if is_score => String::new(),
            (0.0, Some(to)) => format!("under {to}%"),
            (from, Some(to)) => format!("{from} to under {to}%"),
            (from, None) => format!("{from}% or more"),
        };
        let class = move || match touched(session, result) {
            [only] if only == band => "settled",
            several if several.contains(band) => "possible",
            _ => "",
        };
        view! { <li class=class><strong>{band.name.as_str()}</strong>" "<span>{span}</span></li> }
    };
    let status = move || {
        let moved = patient
            .horizon
            .read()
            .is_some()
            .then(|| format!("These bands are for the risk {horizon}."));
        moved.or_else(|| in_words(session, result)).map(|text| paragraph("", text))
    };
    (!about.bands.is_empty()).then(|| {
        view! {
            <section class="bands" aria-label="Risk bands">
                <ol>{about.bands.iter().enumerate().map(item).collect_view()}</ol>
                {dynamic(status)}
                {paragraph("quiet", about.bands_source.clone())}
            </section>
        }
        .into_any()
    })
}
