//! The box in which a formula is typed. It is checked at each key, and a mistake is shown with its line.

use leptos::prelude::*;
use riskglass_core::text::sentence;
use riskglass_study::{ImportError, check_formula};

const EXAMPLE: &str = "e.g.
lp = 0.045 * (age - 60) + 0.8 * ln(crea) + 0.6 * (sex = F)
risk = 1 - 0.91 ^ exp(lp)
typical age = 62 (30 to 88)
typical crea = 1.1 (0.5 to 4)
typical sex = F (45%), M (55%)";
const LINES: [usize; 2] = [8, 30];

pub fn editor(formula: RwSignal<Option<String>>) -> AnyView {
    let text = move || formula.get().unwrap_or_default();
    let mistake = Memo::new(move |_| {
        let text = Some(text()).filter(|text| !text.trim().is_empty())?;
        let error = check_formula(&text).err()?;
        let line = match error {
            ImportError::Formula { line, .. } => text.lines().nth(line - 1).map(String::from),
            _ => None,
        };
        Some((sentence(&error.to_string()), line))
    });
    let message = move || {
        mistake
            .get()
            .map(|(problem, line)| (problem, line.map(|line| view! { <code>{line}</code> })))
    };
    view! {
        <div class="entry wide">
            <label>
                <span>"Formula"</span>
                <textarea rows=move || (text().lines().count() + 1).clamp(LINES[0], LINES[1]) spellcheck="false" placeholder=EXAMPLE
                    aria-invalid=move || mistake.read().is_some().to_string() aria-describedby="formula-mistake"
                    prop:value=text on:input=move |event| formula.set(Some(event_target_value(&event)))></textarea>
            </label>
            <p id="formula-mistake" class="message refused" aria-live="polite">{message}</p>
        </div>
    }
    .into_any()
}
