use leptos::prelude::*;
use riskglass_charts::plot::{Datum, Plot, Series, Style};
use riskglass_charts::{Dimension, Ink};
use riskglass_core::Assessment;
use riskglass_core::text::precise;
use riskglass_worker::lessons::{Filling, Progression};

use super::Lesson;
use crate::session::{Session, session};
use crate::ui::controls::slider;
use crate::ui::figure::figure;
use crate::ui::{group, live};
use crate::words::headline;

pub const LESSON: Lesson = Lesson {
    name: "Blanks",
    title: "What mean filling hides",
    idea: "Many calculators put the average in every blank. Here a high-risk patient’s values arrive one by one, the most telling last.",
    suits: |model| model.inputs.len() > 1,
    experiment,
    moral: "Filling with averages invents an ordinary patient and sounds sure of it. So riskglass leads with a range that allows for the blanks, and gives a verdict only when all of it is on one side.",
};

fn experiment() -> AnyView {
    let Session { engine, model, patient, threshold, .. } = session();
    let total = model.inputs.len();
    let entered = RwSignal::new(total / 4);
    let answer = engine.watch(|| Some(Filling));
    let finding = move || {
        let describe = |Progression { patient: row, order, assessments }: &Progression| {
            let now = assessments[entered.get()];
            let last = entered.get().checked_sub(1).map(|last| order[last]);
            let last = last.map(|input| {
                format!(
                    "Just entered: {}, {}. ",
                    model.inputs[input].label,
                    patient.show_value(input, row[input])
                )
            });
            let side = if now.risk < threshold.get() { "below" } else { "above" };
            let verdict = if now.verdict(threshold.get()).reason().is_some() {
                "gives no verdict"
            } else {
                "is on one side of it"
            };
            let (filled, range, full) = (
                precise(now.risk),
                headline(now, threshold.get()),
                precise(assessments[total].risk),
            );
            format!(
                "{}Mean filling says {filled}, {side} the threshold of {}. The range, {range}, {verdict}. With every input, the risk is {full}.",
                last.unwrap_or_default(),
                precise(threshold.get())
            )
        };
        answer.with(|_, progression| describe(progression)).unwrap_or_default()
    };
    let chart = move || {
        answer.with(|_, Progression { assessments, .. }| {
            let datum = |(count, it): (usize, &Assessment)| Datum {
                x: count as f64,
                y: it.risk,
                interval: Some(it.estimate),
            };
            let level = |name, ink, style, y| {
                Series::through(name, style, ink, &[(0.0, y), (total as f64, y)])
            };
            Plot {
                x: Dimension::plain("Inputs entered").between(0.0, total as f64),
                y: Dimension::percent("Risk"),
                series: vec![
                    level("Threshold", Ink::Muted, Style::Dashes, threshold.get()),
                    Series::new(
                        "Mean-filled risk",
                        Style::Line,
                        Ink::Accent,
                        assessments.iter().enumerate().map(datum).collect(),
                    ),
                    Series::through(
                        "With every input",
                        Style::Dots,
                        Ink::Text,
                        &[(total as f64, assessments[total].risk)],
                    ),
                ],
                interval_name: "90% range".into(),
                markers: vec![("now".into(), entered.get() as f64)],
                height: 170.0,
                ..Plot::default()
            }
        })
    };
    let control = slider(
        "Inputs entered",
        [0, total],
        entered,
        Signal::derive(move || format!("{} of {total}", entered.get())),
    );
    group(
        "stack",
        vec![
            control,
            live("finding", finding),
            figure("Risk as the blanks are entered", "", chart),
        ],
    )
}
