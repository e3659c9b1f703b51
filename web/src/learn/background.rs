use leptos::prelude::*;
use riskglass_charts::waterfall::Waterfall;
use riskglass_core::Scale;
use riskglass_core::text::precise;
use riskglass_worker::lessons::{Background, ExplainPatient};

use super::Lesson;
use crate::calculator::shapley_parts;
use crate::session::{Session, session};
use crate::ui::controls::switch;
use crate::ui::figure::figure;
use crate::ui::{group, live};

pub const LESSON: Lesson = Lesson {
    name: "Background",
    title: "Compared with whom?",
    idea: "A waterfall starts from the mean risk of the background patients. Change them and the same patient, with the same risk, gets another explanation.",
    suits: |_| true,
    experiment,
    moral: "An explanation answers “why this risk, and not theirs?”. The calculator’s background stands for the whole cohort. Its base value is not the threshold, however near the two may be.",
};

/// Few enough for a slide.
const BARS: usize = 6;
const BACKGROUNDS: [(&str, Background); 4] = [
    ("Whole cohort", Background::Cohort),
    ("Lowest quarter", Background::LowestRisk),
    ("Highest quarter", Background::HighestRisk),
    ("One typical patient", Background::TypicalValues),
];

fn experiment() -> AnyView {
    let Session { engine, patient, .. } = session();
    let choice = RwSignal::new(0);
    let answer = engine.watch(move || {
        Some(ExplainPatient { background: BACKGROUNDS[choice.get()].1, samples: None })
    });
    let finding = move || {
        let text = answer.with(|_, (_, it)| {
            format!(
                "The base value is {}. The patient’s risk stays {}.",
                precise(it.base),
                precise(it.output)
            )
        });
        text.unwrap_or_default()
    };
    let waterfall = move || {
        answer.with(|_, (row, explanation)| {
            Waterfall::new(
                Scale::Probability,
                ["Base value", "This patient"],
                explanation.base,
                &shapley_parts(patient, row, explanation),
                BARS,
            )
        })
    };
    let control = switch("Background", &BACKGROUNDS.map(|(name, _)| name), choice);
    group(
        "stack",
        vec![
            control,
            live("finding", finding),
            figure("The same patient’s waterfall", "", waterfall),
        ],
    )
}
