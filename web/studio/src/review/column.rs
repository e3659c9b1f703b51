//! A row for each column: whether it is used, what it holds, and what is wrong with it.

use leptos::prelude::*;
use riskglass_core::model::card::Unusable;
use riskglass_core::text::{capitalised, counted, sentence};
use riskglass_study::cohort::column_review::ColumnReview;
use riskglass_study::recipe::{InputKind, InputNotes};
use riskglass_table::ColumnKind;
use riskglass_ui::while_true;

use super::{editor, set_listed};
use crate::parts::afresh;
use crate::state::{Studio, studio};

/// One column of the table under review.
#[derive(Clone, Copy)]
pub struct Column {
    studio: Studio,
    index: usize,
    name: StoredValue<String>,
    pub profile: Memo<Option<ColumnReview>>,
    pub notes: Memo<InputNotes>,
    /// What was stated while it was of the other kind.
    set_aside: StoredValue<InputNotes>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Outcome,
    Time,
    Patient,
    Excluded,
    LeftOut(Unusable),
    Leaking,
    Allowed,
    Candidate,
}

impl Column {
    pub fn new(studio: Studio, index: usize, name: &str) -> Self {
        let name = StoredValue::new(name.to_owned());
        let notes = Memo::new(move |_| {
            studio.recipe.read().inputs.get(&*name.read_value()).cloned().unwrap_or_default()
        });
        Self {
            studio,
            index,
            name,
            profile: Memo::new(move |_| studio.profile(index)),
            notes,
            set_aside: StoredValue::default(),
        }
    }

    /// Notes that say nothing are dropped.
    pub fn edit(self, change: impl FnOnce(&mut InputNotes)) {
        let mut notes = self.notes.get_untracked();
        change(&mut notes);
        self.studio.edit(|recipe| {
            if notes == InputNotes::default() {
                drop(recipe.inputs.remove(&*self.name.read_value()))
            } else {
                drop(recipe.inputs.insert(self.name.get_value(), notes))
            }
        });
    }

    /// What was stated of the other kind would contradict this one, so it waits for that kind's return.
    pub fn set_kind(self, kind: InputKind) {
        let current = self.notes.get_untracked().kind.unwrap_or(if untrack(|| self.is_number()) {
            InputKind::Number
        } else {
            InputKind::Category
        });
        if kind == current {
            return;
        }
        self.edit(|notes| {
            let own = std::mem::take(notes);
            let earlier = std::mem::replace(&mut *self.set_aside.write_value(), own.clone());
            let InputNotes { missing, replace, corrections, .. } = own.clone();
            *notes = InputNotes { missing, replace, corrections, kind: Some(kind), ..earlier };
            notes.take_wording(&own);
        });
    }

    pub fn is_number(self) -> bool {
        self.profile.read().as_ref().is_some_and(|profile| profile.kind == ColumnKind::Number)
    }

    fn role(self) -> Role {
        let (recipe, name) = (self.studio.recipe.read(), &*self.name.read_value());
        let columns = &recipe.columns;
        let leaks = self.studio.review.with(|reviewed| {
            reviewed
                .checked
                .iter()
                .flatten()
                .flat_map(|it| &it.leaks)
                .any(|leak| leak.column == *name)
        });
        match self.profile.read().as_ref().and_then(|profile| profile.unusable) {
            _ if recipe.outcome.column == *name => Role::Outcome,
            _ if recipe.outcome.time.contains(name) => Role::Time,
            _ if columns.patient.as_ref() == Some(name)
                || self.index == 0 && recipe.timeline.is_some() =>
            {
                Role::Patient
            }
            _ if columns.exclude.contains(name)
                || !(columns.include.is_empty() || columns.include.contains(name)) =>
            {
                Role::Excluded
            }
            Some(reason) => Role::LeftOut(reason),
            None if columns.allow.contains(name) => Role::Allowed,
            None if leaks == Some(true) => Role::Leaking,
            None => Role::Candidate,
        }
    }

    /// Whether every selection must keep it.
    pub fn is_forced(self) -> bool {
        self.studio.recipe.read().columns.force.contains(&self.name.read_value())
    }

    pub fn set_forced(self, is_forced: bool) {
        self.studio.edit(|recipe| {
            set_listed(&mut recipe.columns.force, &self.name.read_value(), is_forced)
        });
    }

    pub fn is_used(self) -> bool {
        matches!(self.role(), Role::Leaking | Role::Allowed | Role::Candidate)
    }

    /// Whether anything reads its cells: as an input, as the outcome, or as a date to count from.
    pub fn is_read(self) -> bool {
        let name = self.name.get_value();
        self.is_used()
            || matches!(self.role(), Role::Outcome | Role::Time)
            || self.studio.recipe.read().derived.values().any(|it| it.from == name || it.to == name)
    }

    pub fn set_used(self, is_used: bool) {
        let name = self.name.get_value();
        // Stating its kind vouches for the column, and leaves the guard against leaks in force.
        if is_used && self.role() == Role::LeftOut(Unusable::Identifier) {
            self.edit(|notes| {
                notes.kind =
                    Some(if self.is_number() { InputKind::Number } else { InputKind::Category })
            });
        }
        self.studio.edit(|recipe| {
            let columns = &mut recipe.columns;
            set_listed(&mut columns.exclude, &name, !is_used);
            set_listed(&mut columns.allow, &name, false);
            set_listed(&mut columns.force, &name, false);
            if is_used && !columns.include.is_empty() {
                set_listed(&mut columns.include, &name, true);
            }
        });
    }
}

pub fn list(names: &[String]) -> AnyView {
    let (studio, rows) = (studio(), studio().outline().map_or(1, |outline| outline.rows.max(1)));
    let row = |(index, name): (usize, &String)| row(Column::new(studio, index, name), rows);
    view! { <ul class="column-list">{names.iter().enumerate().map(row).collect_view()}</ul> }
        .into_any()
}

fn row(column: Column, rows: usize) -> AnyView {
    let (role, is_open, name) =
        (Memo::new(move |_| column.role()), RwSignal::new(false), column.name.get_value());
    let is_used = Memo::new(move |_| column.is_used());
    let is_fixed = move || {
        matches!(
            role.get(),
            Role::Outcome | Role::Time | Role::Patient | Role::LeftOut(Unusable::Constant)
        )
    };
    let shown = move |text: fn(&ColumnReview, usize) -> String| {
        move || column.profile.read().as_ref().map(|profile| text(profile, rows))
    };
    let label = move || {
        column.notes.with(|notes| {
            notes
                .label
                .iter()
                .chain([&notes.unit])
                .filter(|text| !text.is_empty())
                .cloned()
                .collect::<Vec<_>>()
                .join(", ")
        })
    };
    view! {
        <li aria-label=name.clone() class:unused=move || !is_used.get() && role.get() != Role::Outcome>
            <label class="tick">
                <input type="checkbox" aria-label=format!("Use {name}") prop:checked=is_used disabled=is_fixed on:change=move |event| column.set_used(event_target_checked(&event)) />
                <span><strong>{name.clone()}</strong><small>{label}</small></span>
            </label>
            <svg viewBox="0 0 100 28" preserveAspectRatio="none" aria-hidden="true"><path d=shown(|profile, _| bars(&profile.bars)) /></svg>
            <p class="holds">{shown(|profile, _| profile.summary.clone())}<small>{shown(kind_and_blanks)}</small></p>
            <button class="link" aria-label=format!("Edit {name}") aria-expanded=move || is_open.get().to_string() on:click=move |_| is_open.update(|open| *open = !*open)>
                "Edit"
            </button>
            {afresh(move || status(column, role.get()))}
            {while_true(move || is_open.get(), move || editor::editor(column))}
        </li>
    }
    .into_any()
}

fn kind_and_blanks(profile: &ColumnReview, rows: usize) -> String {
    let kind = capitalised(profile.kind.word());
    match 100.0 * profile.blanks as f64 / rows as f64 {
        0.0 => format!("{kind}, no blanks"),
        ..1.0 => format!("{kind}, under 1% blank"),
        percent => format!("{kind}, {percent:.0}% blank"),
    }
}

/// An SVG path of at most 100 by 28. A bar with any rows is always visible.
fn bars(counts: &[usize]) -> String {
    let (tallest, width) = (
        counts.iter().max().map_or(1.0, |&count| count as f64),
        (100.0 / counts.len() as f64).min(16.0),
    );
    let bar = |(index, &count): (usize, &usize)| {
        let height = if count == 0 { 0.0 } else { (28.0 * count as f64 / tallest).max(1.0) };
        format!("M{:.1} 28v-{height:.1}h{:.1}V28z", index as f64 * width, width - 1.0)
    };
    counts.iter().enumerate().map(bar).collect()
}

fn status(column: Column, role: Role) -> Option<AnyView> {
    let ColumnReview { problem, unreadable, .. } = column.profile.get()?;
    let (class, text) = match (role, problem) {
        (Role::Outcome, _) => ("role", "the outcome".into()),
        (Role::Time, _) => ("role", "the follow-up time, which is never an input".into()),
        (Role::Patient, _) => ("role", "names the patient".into()),
        (Role::Excluded, _) => return None,
        (_, Some(problem)) => ("message refused", problem),
        (Role::LeftOut(reason), _) => ("quiet", format!("left out: {reason}")),
        _ if unreadable > 0 => (
            "message refused",
            format!("{} cannot be read; see “Cells to check”", counted(unreadable, "cell")),
        ),
        (Role::Leaking, _) => {
            ("message refused", "it would mislead the model; see “Checks before training”".into())
        }
        (Role::Allowed, _) => ("message", "you allowed it past the guards".into()),
        (Role::Candidate, _) => return None,
    };
    Some(view! { <p class=format!("status {class}")>{sentence(&text)}</p> }.into_any())
}
