//! The second step: what each column is, what is to be predicted, and what the guards found.

mod column;
mod constraints;
mod derived;
mod editor;
mod guards;
mod odd_cells;
mod outcome;
mod timeline;

use leptos::prelude::*;
use riskglass_study::cohort::column_review::ColumnReview;
use riskglass_study::cohort::review::Checked;
use riskglass_ui::controls::button;
use riskglass_ui::{group, page_title, paragraph, while_true};

use crate::app::Step;
use crate::parts::{afresh, card, describe, not_yet, notes_list, reading};
use crate::state::{Studio, studio};
pub use outcome::{event, patient};

pub fn page() -> AnyView {
    let studio = studio();
    afresh(move || {
        let Some(sheet) = studio.cohort.get() else {
            return Some(not_yet(
                Step::Review,
                "Open a table first. Its rows are never stored, so a reload closes it.",
                Step::Open,
            ));
        };
        let body = studio.outline().map(|outline| {
            let body = move || {
                let side = group("stack", vec![outcome::outcome(&outline), guards::guards()]);
                let advice = paragraph(
                    "quiet",
                    "Untick any that is known only after the moment of prediction.",
                );
                group(
                    "review",
                    vec![
                        side,
                        group(
                            "stack",
                            vec![
                                odd_cells::list(&outline.columns),
                                card("Columns", vec![advice, column::list(&outline.columns)]),
                                derived::panel(&outline.columns),
                            ],
                        ),
                    ],
                )
            };
            let is_read = move || studio.review.with(|_| ()).is_some();
            let waiting = move || {
                paragraph(
                    "card empty",
                    Signal::derive(move || {
                        studio.review.problem().unwrap_or("Reading the columns…".into())
                    }),
                )
            };
            (while_true(is_read, body), while_true(move || !is_read(), waiting))
        });
        let reset = move || {
            if window().confirm_with_message("Clear every setting for this table?") == Ok(true) {
                studio.work.run("Clearing", async move {
                    studio
                        .set_recipe(studio.fresh_recipe().await?)
                        .await
                        .map(|()| studio.remember())
                });
            }
        };
        let title = page_title(
            "Review the columns",
            describe(&sheet),
            (
                button("link", "Download the settings", move || studio.download_settings()),
                button("link", "Clear the settings", reset),
            ),
        );
        Some(
            (
                title,
                untrack(|| reading(&sheet)),
                shaping_notes(studio),
                sheet.outline.clone().ok().map(|file| untrack(|| timeline::panel(&file.columns))),
                body,
            )
                .into_any(),
        )
    })
}

/// A timeline's own panel says what it did.
fn shaping_notes(studio: Studio) -> Option<AnyView> {
    let shaped =
        studio.shaped.get().filter(|_| studio.recipe.read_untracked().timeline.is_none())?;
    Some(group("card reading", vec![notes_list(&shaped.warnings)?]))
}

impl Studio {
    fn profile(self, column: usize) -> Option<ColumnReview> {
        self.review.with(|reviewed| reviewed.profiles.get(column).cloned()).flatten()
    }

    pub fn checked(self) -> Option<Result<Checked, String>> {
        self.review.with(|reviewed| reviewed.checked.clone()).flatten()
    }

    /// Whether the guards have passed the recipe as it now stands.
    pub fn passes_guards(self) -> bool {
        !self.review.is_awaited()
            && self.checked().is_some_and(|checked| checked.is_ok_and(|it| it.leaks.is_empty()))
    }

    pub fn is_confirmed(self) -> bool {
        self.confirmed.read().as_ref() == Some(&self.recipe.read().outcome)
    }
}

pub fn set_listed(names: &mut Vec<String>, name: &str, is_listed: bool) {
    names.retain(|other| other != name);
    if is_listed {
        names.push(name.into());
    }
}
