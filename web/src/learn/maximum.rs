use leptos::prelude::*;
use riskglass_charts::plot::{Plot, Series, Style};
use riskglass_charts::{Dimension, Ink};
use riskglass_core::text::precise;
use riskglass_worker::Summary;
use riskglass_worker::lessons::{Inflation, Maximum};

use super::Lesson;
use crate::session::{Session, session};
use crate::ui::controls::slider;
use crate::ui::figure::figure;
use crate::ui::{group, live};

pub const LESSON: Lesson = Lesson {
    name: "Maximum",
    title: "Why a maximum needs calibrating",
    idea: "Each member is about right on average, but errs in its own way. Taking the highest always picks the one that errs upwards. The more the members differ, the further it climbs.",
    suits: |model| model.members > 1,
    experiment,
    moral: "A maximum is a score and not a risk. Platt scaling, fitted on held-out patients, matches it to what happened to them without changing anyone’s rank.",
};

/// Invented patients are only roughly like the real ones, so these figures can differ from theirs.
fn real_patients(model: &Summary) -> Option<String> {
    let measures = model.card.performance.as_ref()?.measures;
    Some(format!(
        " Among the real patients, the mean risk was {} and the observed rate {}.",
        precise(measures.mean_risk.estimate),
        precise(measures.observed_risk.estimate)
    ))
}

fn experiment() -> AnyView {
    let Session { engine, model, .. } = session();

    let count = RwSignal::new(model.members.min(5));
    let answer = engine.watch(|| Some(Maximum));
    let finding = move || {
        let describe = |inflation: &Inflation| {
            let [maximum, mean] = inflation.by_count[count.get() - 1].map(precise);
            let calibrated = model.is_calibrated.then(|| {
                format!(
                    " All {}, calibrated, average {}.",
                    model.members,
                    precise(inflation.calibrated)
                )
            });
            format!(
                "Over invented patients, the maximum of {} averages {maximum} and their mean {mean}.{}{}",
                count.get(),
                calibrated.unwrap_or_default(),
                real_patients(model).unwrap_or_default()
            )
        };
        answer.with(|_, inflation| describe(inflation)).unwrap_or_default()
    };
    let chart = move || {
        answer.with(|_, Inflation { by_count, calibrated }| {
            let line = |name, style, ink, which: usize| {
                Series::through(
                    name,
                    style,
                    ink,
                    &(1..)
                        .zip(by_count)
                        .map(|(count, means)| (f64::from(count), means[which]))
                        .collect::<Vec<_>>(),
                )
            };
            let mut series = vec![
                line("Maximum", Style::Line, Ink::Accent, 0),
                line("Mean", Style::Dashes, Ink::Muted, 1),
            ];
            if model.is_calibrated {
                series.push(Series::through(
                    "Calibrated",
                    Style::Dots,
                    Ink::Text,
                    &[(model.members as f64, *calibrated)],
                ));
            }
            Plot {
                x: Dimension::plain("Members").between(1.0, model.members as f64),
                y: Dimension::percent("Average risk"),
                series,
                markers: vec![("now".into(), count.get() as f64)],
                height: 170.0,
                ..Plot::default()
            }
        })
    };
    let control = slider(
        "Members",
        [1, model.members],
        count,
        Signal::derive(move || count.get().to_string()),
    );
    group(
        "stack",
        vec![
            control,
            live("finding", finding),
            figure("The maximum climbs as members are added", "", chart),
        ],
    )
}
