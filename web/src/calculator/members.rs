//! How far the members agree, and any one member's own explanation.

use leptos::prelude::*;
use riskglass_charts::plot::{Plot, Series, Style};
use riskglass_charts::waterfall::{MAX_BARS, Part, RowKind, Waterfall};
use riskglass_charts::{Dimension, Ink};
use riskglass_core::effects::Breakdown;
use riskglass_core::math::{quantile, sorted};
use riskglass_core::text::precise;
use riskglass_core::{Combine, Scale};
use riskglass_worker::{Members, Opinions, Summary};

use super::risk::assessed;
use super::{Outcome, Patient};
use crate::session::{Session, session};
use crate::ui::controls::menu;
use crate::ui::figure::figure;
use crate::ui::{dynamic, group, paragraph};
use crate::words;

const BINS: usize = 16;

/// `choice` is 0 for the highest member, or else a member's number.
pub fn members(result: Outcome, choice: RwSignal<usize>) -> AnyView {
    let Session { engine, model, patient, .. } = session();
    let opinions = engine
        .watch(move || Some(Members { row: patient.row()?, member: choice.get().checked_sub(1) }));
    let summary = Signal::derive(move || {
        let risk = assessed(result).map(|(assessment, _)| assessment.risk);
        opinions
            .with(|asked, opinions| Some(summary(model, opinions, risk?, asked.row.blank_count())))
            .flatten()
            .unwrap_or_default()
    });
    let mut parts = vec![paragraph("", summary)];
    if model.members > 1 {
        let note = "The members’ spread shows only how far they disagree. It says nothing of how sure the estimate is.";
        let names = ["The highest".into()]
            .into_iter()
            .chain((1..=model.members).map(|number| format!("Member {number}")));
        parts.push(figure("The members’ risks", note, move || {
            opinions.with(|_, opinions| histogram(&opinions.risks))
        }));
        parts.push(menu("Member to explain", names.collect(), choice));
    }
    let are_terms = Memo::new(move |_| opinions.with(|_, it| it.breakdown.are_terms));
    parts.push(dynamic(move || {
        let (title, note) = if are_terms.get()? {
("The member’s own terms", "A member’s log-odds is the plain sum of its terms, so these are read from its tables and not estimated.".into())
} else {
("The member’s own Shapley values", format!("In log-odds, {}, against the same average patient.", words::stage(model)))
};
        Some(figure(title, &note, move || {
            opinions.with(|asked, opinions| parts_of(patient, &asked.row.0, opinions))
        }))
    }));
    group("stack", parts)
}

fn summary(model: &Summary, opinions: &Opinions, risk: f64, blanks: usize) -> String {
    let risks = sorted(opinions.risks.iter().copied());
    let [lowest, median, highest] = [0.0, 0.5, 1.0].map(|share| precise(quantile(&risks, share)));
    let given = if blanks > 0 { "with typical values for the blanks, " } else { "" };
    let spread = match model.members {
        1 => format!("{given}this model’s one member gives {highest}"),
        count => format!(
            "{given}the {count} members give {lowest} to {highest}, with a median of {median}. Member {} gives the maximum",
            opinions.highest + 1
        ),
    };
    // One member has no mean to speak of.
    let combine = if model.members == 1 { Combine::Max } else { model.combine };
    let result = match (model.is_calibrated, combine) {
        (true, Combine::Max) => format!(" Calibrated, that becomes {}.", precise(risk)),
        (true, Combine::Mean) => format!(" Their mean, calibrated, is {}.", precise(risk)),
        (false, Combine::Mean) => format!(" Their mean is {}.", precise(risk)),
        (false, Combine::Max) => String::new(),
    };
    words::sentence(&spread) + &result
}

fn histogram(risks: &[f64]) -> Plot {
    let risks = sorted(risks.iter().copied());
    let (low, highest) = (risks[0], risks[risks.len() - 1]);
    let width = (highest - low).max(0.001) / (BINS as f64 - 0.5);
    let mut counts: Vec<(f64, f64)> =
        (0..BINS).map(|bin| (low + bin as f64 * width, 0.0)).collect();
    for risk in &risks {
        counts[((risk - low) / width) as usize].1 += 1.0;
    }
    counts.push((low + BINS as f64 * width, 0.0));
    Plot {
        x: Dimension::percent("Risk before calibration"),
        y: Dimension::plain("Members"),
        series: vec![Series::through("", Style::Histogram, Ink::Accent, &counts)],
        markers: vec![("maximum".into(), highest)],
        height: 80.0,
        ..Plot::default()
    }
}

fn parts_of(patient: Patient, row: &[f64], opinions: &Opinions) -> Waterfall {
    let Breakdown { are_terms, base, parts, standard_errors } = &opinions.breakdown;
    let part = |(index, (inputs, size)): (usize, &(Vec<usize>, f64))| Part {
        label: inputs
            .iter()
            .map(|&input| &*patient.inputs[input].label)
            .collect::<Vec<_>>()
            .join(" × "),
        detail: if let [only] = inputs[..] {
            patient.show_value(only, row[only])
        } else {
            String::new()
        },
        size: *size,
        standard_error: standard_errors.as_ref().map(|errors| errors[index]),
        is_blank: inputs.iter().all(|&input| row[input].is_nan()),
    };
    let total =
        format!("Member {} ({})", opinions.member + 1, precise(opinions.risks[opinions.member]));
    let mut waterfall = Waterfall::new(
        Scale::LogOdds,
        [if *are_terms { "Intercept" } else { "Average patient" }, &total],
        *base,
        &parts.iter().enumerate().map(part).collect::<Vec<_>>(),
        MAX_BARS,
    );
    // The bar of blanks counts terms here, not inputs.
    for row in waterfall.rows.iter_mut().filter(|row| *are_terms && row.kind == RowKind::Blanks) {
        row.label = "Terms of missing inputs".into();
    }
    waterfall
}
