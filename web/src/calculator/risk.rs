//! The result: the headline with its verdict, the gauge, and what the threshold does.

use leptos::prelude::*;
use riskglass_core::text::{counted, percent, percent_point};
use riskglass_core::{Assessment, Reason, Verdict};
use riskglass_stats::Confusion;

use super::Outcome;
use crate::session::{Session, session};
use crate::ui::chart::chart;
use crate::ui::{dynamic, paragraph, while_true};
use crate::words;

/// The assessment, and how many blanks it was made with.
pub fn assessed(result: Outcome) -> Option<(Assessment, usize)> {
    result.with(|asked, (assessment, _)| (*assessment, asked.row.blank_count()))
}

/// The verdict's class and words.
pub fn verdict(
    Session { patient, threshold, .. }: Session,
    result: Outcome,
) -> Option<(&'static str, String)> {
    let limit = percent_point(threshold.get());
    let Some((assessment, blanks)) = assessed(result) else {
        return patient.row().is_none().then(|| {
            ("refused", format!("Check {}", patient.labels_where(Result::is_err).join(", ")))
        });
    };
    Some(match assessment.verdict(threshold.get()) {
        _ if blanks == patient.inputs.len() => ("undecided", "Nothing entered yet".into()),
        Verdict::Above => ("above", format!("Above the {limit}% threshold")),
        Verdict::Below => ("below", format!("Below the {limit}% threshold")),
        Verdict::Undecided(Reason::TooFewInputs) => {
            ("undecided", "Too few inputs to classify".into())
        }
        Verdict::Undecided(reason) => ("undecided", words::capitalised(reason.words())),
    })
}

/// What the headline means.
fn caption(Session { model, patient, threshold, .. }: Session, result: Outcome) -> String {
    let output = words::output(model);
    match assessed(result) {
        None if patient.row().is_none() => {
            format!("No {output} is shown while a value needs checking.")
        }
        None => String::new(),
        Some((_, blanks)) if blanks == patient.inputs.len() => {
            "9 in 10 patients lie in this range. Entering values narrows it.".into()
        }
        Some((_, 0)) if !model.has_uncertainty => {
            "Every input is entered. This model does not say how uncertain its result is.".into()
        }
        Some((assessment, 0)) => format!(
            "Every input is entered. The best estimate is {}%, and this is its 90% range.",
            percent(assessment.risk, Some(threshold.get()))
        ),
        Some((_, blanks)) if model.has_uncertainty => format!(
            "This 90% range allows for {} and for the size of the cohort.",
            counted(blanks, "blank input")
        ),
        Some((_, 1)) => format!(
            "Were the last input known, the {output} would lie in this range 9 times in 10."
        ),
        Some((_, blanks)) => format!(
            "Were the other {blanks} inputs known, the {output} would lie in this range 9 times in 10."
        ),
    }
}

pub fn headline(result: Outcome) -> AnyView {
    let session @ Session { model, patient, threshold, .. } = session();
    let figure = move || {
        assessed(result)
            .map_or("–".into(), |(assessment, _)| words::headline(assessment, threshold.get()))
    };
    let verdict = Memo::new(move |_| verdict(session, result));
    let has_blanks = Memo::new(move |_| !patient.blank_labels().is_empty());
    let cautions = move || {
        let cautions = words::cautions(model, has_blanks.get());
        Some(cautions.map(|caution| paragraph("caution", caution)).collect_view().into_any())
    };
    let is_extrapolated =
        move || (0..patient.inputs.len()).any(|input| patient.caution(input).is_some());
    view! {
        <section class="card headline" aria-labelledby="risk">
            <h2 class:timed=!model.horizons.is_empty()>
                <span id="risk">{words::capitalised(words::output(model))}</span>
                {move || session.horizon_in_words().filter(|_| !model.horizons.is_empty()).map(|words| format!(" {words}"))}
            </h2>
            <div class="result" role="status" aria-labelledby="risk" aria-busy=move || result.is_outdated().to_string()>
                <p class="figure">{figure}</p>
                {move || verdict.get().map(|(class, text)| view! { <p class=format!("verdict {class}")>{text}</p> })}
            </div>
            {paragraph("caption", Signal::derive(move || caption(session, result)))}
            {while_true(is_extrapolated, || paragraph("caution", "A value lies outside the training range."))}
            {dynamic(cautions)}
        </section>
    }
    .into_any()
}

/// The risk as the model fills the blanks, if there are any.
pub fn needle(Session { model, threshold, .. }: Session, result: Outcome) -> Option<String> {
    let (Assessment { risk, estimate, .. }, _) =
        assessed(result).filter(|&(_, blanks)| blanks > 0)?;
    let takes_own_route = result.with(|asked, _| {
        model
            .inputs
            .iter()
            .zip(&asked.row.0)
            .any(|(input, value)| value.is_nan() && input.fill.is_none())
    })?;
    let filling = if takes_own_route {
        "using the model’s own handling of missing values"
    } else if estimate.contains(risk) {
        "with typical values for the blanks"
    } else {
        "with typical values for the blanks, which are unlikely for this patient"
    };
    Some(format!("{}% {filling}.", percent(risk, Some(threshold.get()))))
}

pub fn gauge(result: Outcome) -> AnyView {
    let session @ Session { threshold, .. } = session();
    let label = Signal::derive(move || match assessed(result) {
        None => "Gauge: no result".into(),
        Some((assessment, _)) => {
            let band = if assessment.estimate.low == assessment.estimate.high {
                String::new()
            } else {
                format!(", band {}", words::headline(assessment, threshold.get()))
            };
            format!("Gauge: needle at {}%{band}", percent(assessment.risk, Some(threshold.get())))
        }
    });
    view! {
        <figure class="gauge">
            {chart(label, move |frame| riskglass_charts::gauge::scene(frame, assessed(result).map(|(assessment, _)| assessment), threshold.get()))}
            <figcaption>{move || needle(session, result).map(|needle| format!("Needle: {needle}"))}</figcaption>
        </figure>
    }
    .into_any()
}

pub fn consequences() -> AnyView {
    let Session { model, patient, .. } = session();
    let is_moved = Memo::new(move |_| patient.horizon.read().is_some());
    let own = model.card.horizon.as_deref().unwrap_or_default();
    dynamic(move || {
        Some(if is_moved.get() {
            paragraph(
                "caution",
                format!(
                    "The threshold was chosen for the risk {own}, and was not measured at this horizon."
                ),
            )
        } else {
            untrack(at_own_horizon)
        })
    })
}

fn at_own_horizon() -> AnyView {
    let Session { model, curve, threshold, .. } = session();
    let (Some(curve), Some(performance)) = (curve, &model.card.performance) else {
        return paragraph(
            "quiet",
            "This model holds no outcomes, so what a threshold finds and misses is not known.",
        );
    };
    let group = move |who: &str, share: fn(Confusion) -> f64, [hit, other]: [&'static str; 2]| {
        let flagged = Signal::derive(move || (100.0 * share(curve.at(threshold.get()))).round());
        view! {
            <li>
                <span>{format!("Of 100 who {who}: ")}</span>
                <span><strong>{flagged}</strong>{format!(" {hit}, ")}<strong>{move || 100.0 - flagged.get()}</strong>{format!(" {other}")}</span>
                <span class="meter" aria-hidden="true"><span style:width=move || format!("{}%", flagged.get())></span></span>
            </li>
        }
    };
    let [with_event, without_event] = model.card.about.outcomes();
    view! {
        <ul class="consequences" aria-label="What this threshold finds and misses">
            {group(with_event, Confusion::sensitivity, ["found", "missed"])}
            {group(without_event, |counts| 1.0 - counts.specificity(), ["flagged", "cleared"])}
        </ul>
        {paragraph("quiet", format!("From {}.", performance.method))}
    }
    .into_any()
}
