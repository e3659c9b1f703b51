use leptos::prelude::*;
use riskglass_charts::Dimension;
use riskglass_charts::bars::{Bars, Item};
use riskglass_core::math::by_magnitude;
use riskglass_core::text::grouped;
use riskglass_core::{Explanation, Range};
use riskglass_worker::lessons::{Background, ExplainPatient};

use super::Lesson;
use crate::session::{Session, session};
use crate::ui::controls::slider;
use crate::ui::figure::figure;
use crate::ui::{group, live};

pub const LESSON: Lesson = Lesson {
    name: "Sampling",
    title: "Watch Kernel SHAP converge",
    idea: "Each input doubles the number of coalitions. Kernel SHAP estimates the same values from a sample of them, by weighted regression.",
    suits: |model| model.inputs.len() > POWERS[0],
    experiment,
    moral: "Four times the samples roughly halves the error. A sampled explanation should come with its standard errors; where it can, riskglass does not sample at all.",
};

/// Samples, as powers of two.
const POWERS: [usize; 2] = [7, 13];
const SHOWN: usize = 10;

fn experiment() -> AnyView {
    let Session { engine, model, .. } = session();
    let power = RwSignal::new(POWERS[0]);
    let ask = move |samples| Some(ExplainPatient { background: Background::Cohort, samples });
    let (best, sampled) =
        (engine.watch(move || ask(None)), engine.watch(move || ask(Some(1 << power.get()))));
    let both = move || -> Option<[Explanation; 2]> {
        Some([best.with(|_, (_, it)| it.clone())?, sampled.with(|_, (_, it)| it.clone())?])
    };
    // A model with too many inputs has no exact values to compare with.
    let target = |best: &Explanation| {
        if best.standard_errors.is_none() { "exact value" } else { "calculator’s estimate" }
    };

    let chart = move || {
        let [best, sampled] = both()?;
        let item = |input: usize| {
            let (value, error) = (
                100.0 * sampled.values[input],
                100.0 * (sampled.values[input] - best.values[input]),
            );
            let margin = sampled.standard_errors.as_ref().map(|errors| 200.0 * errors[input]);
            Item {
                label: model.inputs[input].label.clone(),
                value: error,
                interval: margin.map(|margin| Range { low: error - margin, high: error + margin }),
                reference: None,
                note: format!("{value:.2} for {:.2}", 100.0 * best.values[input]).replace('-', "−"),
            }
        };
        let order = by_magnitude(&best.values);
        Some(Bars {
            x: Dimension::plain(&format!("Distance from the {}, points", target(&best))),
            as_dots: true,
            items: order.into_iter().take(SHOWN).map(item).collect(),
            item_name: "Input".into(),
            interval_name: "± 2 standard errors".into(),
            note_name: "Estimate".into(),
            ..Bars::default()
        })
    };
    // The axis keeps the width of the roughest estimate, so that the errors are seen to shrink.
    let reach = StoredValue::new(0.01_f64);
    let steady = move || {
        let chart = chart()?;
        let ends = chart
            .items
            .iter()
            .filter_map(|item| item.interval)
            .map(|range| range.high.max(-range.low));
        reach.set_value(ends.fold(reach.get_value(), f64::max));
        Some(Bars { x: chart.x.clone().between(-reach.get_value(), reach.get_value()), ..chart })
    };
    let finding = move || match both() {
        Some([_, sampled]) if sampled.standard_errors.is_none() => {
            "That many samples cover every coalition, so the values are exact.".into()
        }
        Some([best, sampled]) => {
            let worst = best
                .values
                .iter()
                .zip(&sampled.values)
                .map(|(a, b)| (a - b).abs())
                .fold(0.0, f64::max);
            format!("The worst estimate is {:.3} points from the {}.", 100.0 * worst, target(&best))
        }
        None => String::new(),
    };
    let control = slider(
        "Coalitions sampled",
        POWERS,
        power,
        Signal::derive(move || grouped(1 << power.get())),
    );
    group(
        "stack",
        vec![control, live("finding", finding), figure("Error of each estimate", "", steady)],
    )
}
