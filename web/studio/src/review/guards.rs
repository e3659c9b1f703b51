//! What the guards found, and the way on once they have passed.

use leptos::prelude::*;
use riskglass_core::text::{counted, grouped, sentence};
use riskglass_study::cohort::review::Checked;
use riskglass_study::{Leak, given_away};
use riskglass_ui::controls::button;
use riskglass_ui::{group, paragraph};

use super::set_listed;
use crate::app::Step;
use crate::parts::{action, afresh, link, notes_list};
use crate::state::{Studio, studio};

pub fn guards() -> AnyView {
    let studio = studio();
    if untrack(|| studio.importing.is_under_way()) {
        return link("button primary", "Back to the import", &Step::Train.href());
    }
    let checked = Memo::new(move |_| studio.checked());
    let findings = afresh(move || {
        Some(match checked.get() {
            None => {
                paragraph("quiet", "Choose the outcome, and tick the levels that are the event.")
            }
            Some(Err(problem)) => paragraph("message refused", sentence(&problem)),
            Some(Ok(checked)) => findings(studio, checked),
        })
    });
    let label = Signal::derive(move || {
        match studio.checked().and_then(Result::ok).map(|checked| checked.tally) {
            Some([events, rows]) => {
                format!("Confirm {} of {}, and go on", grouped(events), grouped(rows))
            }
            None => "Confirm, and go on".into(),
        }
    });
    let confirm = move || {
        studio.confirmed.set(Some(studio.recipe.read().outcome.clone()));
        studio.work.clear_messages();
        Step::Train.go();
    };
    view! {
        <section class="card stack guards" aria-label="Checks before training" aria-busy=move || studio.review.is_awaited().to_string()>
            <h2>"Checks before training"</h2>
            <div aria-live="polite">{findings}</div>
            {link("quiet", "Explore the cohort first: filters, baseline table, blanks, selection and survival", &Step::Cohort.href())}
            {action("primary", label, move || studio.passes_guards(), confirm)}
        </section>
    }
    .into_any()
}

fn findings(
    studio: Studio,
    Checked { candidates, size, evidence, caution, warnings, leaks, .. }: Checked,
) -> AnyView {
    let mut parts = vec![paragraph("", size), paragraph("", evidence.describe())];
    parts.extend(
        caution
            .map(|caution| paragraph("caution", format!("{caution} The calculator will say so."))),
    );
    parts.push(if leaks.is_empty() {
        paragraph(
            "",
            format!("None of the {} gives the outcome away.", counted(candidates, "candidate")),
        )
    } else {
        leak_list(studio, leaks)
    });
    parts.extend(notes_list(&warnings));
    group("stack", parts)
}

fn leak_list(studio: Studio, leaks: Vec<Leak>) -> AnyView {
    let exclude = move |label: &'static str, columns: Vec<String>| {
        button("", label, move || {
            studio.edit(|recipe| {
                for name in &columns {
                    set_listed(&mut recipe.columns.exclude, name, true);
                }
            })
        })
    };
    let item = |leak: &Leak| {
        let column = leak.column.clone();
        view! {
            <li aria-label=leak.column.clone()>
                <p>{leak.to_string()}"."</p>
                {exclude("Exclude", vec![column.clone()])}
                {button("", "Allow", move || studio.edit(|recipe| set_listed(&mut recipe.columns.allow, &column, true)))}
            </li>
        }
    };
    view! {
        <div class="leaks stack">
            <p><strong>{format!("These nearly give {} away.", given_away(&leaks))}</strong>" Exclude each, unless you are sure that it is known at the moment of prediction and says nothing of follow-up."</p>
            <ul aria-label="Columns that give the outcome away">{leaks.iter().map(item).collect_view()}</ul>
            {(leaks.len() > 1).then(|| exclude("Exclude them all", leaks.iter().map(|leak| leak.column.clone()).collect()))}
        </div>
    }
    .into_any()
}
