use leptos::prelude::*;
use riskglass_charts::plot::{Plot, Series, Style};
use riskglass_charts::{Dimension, Ink, Table};
use riskglass_core::text::precise;
use riskglass_stats::{Confusion, Curve, Prediction};
use riskglass_worker::lessons::Rarer;

use super::Lesson;
use crate::session::session;
use crate::ui::controls::slider;
use crate::ui::figure::{figure, table};
use crate::ui::{dynamic, group, live};

pub const LESSON: Lesson = Lesson {
    name: "Rare outcomes",
    title: "Why 50% fails on a rare outcome",
    idea: "Make the outcome rarer, keeping the patients in the same order. Honest risks shrink with it, until hardly anyone reaches 50%.",
    suits: |_| true,
    experiment,
    moral: "Accuracy rewards flagging no one. Choose the threshold from what a miss and a false alarm cost; the prevalence is a fair place to start. The risks themselves need no rebalancing.",
};

fn experiment() -> AnyView {
    let percent = RwSignal::new(3);
    let answer =
        session().engine.watch(move || Some(Rarer { prevalence: percent.get() as f64 / 100.0 }));
    // Each patient counts towards both outcomes, in proportion to their risk.
    let expected = Memo::new(move |_| {
        answer.with(|asked, risks| {
            let both = |&risk: &f64| {
                [(true, risk), (false, 1.0 - risk)].map(|(event, weight)| Prediction {
                    weight,
                    ..Prediction::new(risk, event, 0.0)
                })
            };
            (asked.prevalence, Curve::exact(&risks.iter().flat_map(both).collect::<Vec<_>>()))
        })
    });
    let finding = move || {
        let at_half = expected.read().as_ref().map(|(_, curve)| curve.at(0.5));
        at_half
            .map(|it| {
                format!(
                    "A 50% threshold is {} accurate, and finds {} of the events.",
                    precise(it.accuracy()),
                    precise(it.sensitivity())
                )
            })
            .unwrap_or_default()
    };
    let comparison = move || {
        let (prevalence, curve) = expected.get()?;
        let row = |(name, counts): (&str, Confusion)| {
            [name.into()]
                .into_iter()
                .chain([counts.sensitivity(), counts.specificity(), counts.accuracy()].map(precise))
                .collect()
        };
        let rows = [
            ("Flag no one", curve.at(f64::INFINITY)),
            ("Threshold of 50%", curve.at(0.5)),
            ("Threshold at the prevalence", curve.at(prevalence)),
        ];
        Some(table(
            "Three policies",
            Table::new(&["Policy", "Sensitivity", "Specificity", "Accuracy"], rows.map(row).into()),
        ))
    };
    let chart = move || {
        let (prevalence, curve) = expected.get()?;
        let line = |name, style, ink, measure: fn(Confusion) -> f64| {
            let points: Vec<(f64, f64)> = (0..=200)
                .map(|step| f64::from(step) / 200.0)
                .map(|at| (at, measure(curve.at(at))))
                .collect();
            Series::through(name, style, ink, &points)
        };
        Some(Plot {
            x: Dimension::percent("Threshold").between(0.0, 1.0),
            y: Dimension::percent("Share").between(0.0, 1.0),
            series: vec![
                line("Sensitivity", Style::Line, Ink::Accent, Confusion::sensitivity),
                line("Accuracy", Style::Dashes, Ink::Muted, Confusion::accuracy),
                Series::through(
                    "At the prevalence",
                    Style::Dots,
                    Ink::Text,
                    &[(prevalence, curve.at(prevalence).sensitivity())],
                ),
            ],
            markers: vec![("50%".into(), 0.5)],
            height: 130.0,
            ..Plot::default()
        })
    };
    let control = slider(
        "Prevalence",
        [1, 50],
        percent,
        Signal::derive(move || format!("{}%", percent.get())),
    );
    group(
        "stack",
        vec![
            control,
            live("finding", finding),
            figure("Sensitivity and accuracy by threshold", "", chart),
            dynamic(comparison),
        ],
    )
}
