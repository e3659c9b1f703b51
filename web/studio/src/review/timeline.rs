//! A table of timed measurements: how it becomes one row per patient, and any label of kidney injury.

use leptos::prelude::*;
use riskglass_core::text::{capitalised, counted};
use riskglass_studio_worker::exploring::Contents;
use riskglass_studio_worker::tables::FindLayout;
use riskglass_study::Recipe;
use riskglass_study::recipe::{Aki, CreatinineUnit, Summary, TimeUnit, Timeline};
use riskglass_ui::fields::{choice, text, tick};
use riskglass_ui::{group, paragraph, while_true};

use crate::answered::Answered;
use crate::finding::table_downloads;
use crate::parts::{action, afresh, codes, notes_list, typed_number};
use crate::state::{Studio, studio};

const DEFAULT_HORIZON: u32 = 72;

/// A timeline that is being edited.
#[derive(Clone, Copy)]
struct Draft {
    stated: RwSignal<Timeline>,
    layout: Answered<riskglass_study::cohort::timeline::Layout>,
}

impl Draft {
    /// With the usual names filled in.
    fn found(self) -> Timeline {
        self.layout.with(|layout| layout.timeline.clone()).unwrap_or_else(|| self.stated.get())
    }

    fn name(
        self,
        label: &str,
        names: &[String],
        part: fn(&mut Timeline) -> &mut String,
    ) -> AnyView {
        let options = [(Timeline::NONE.into(), "None".into())]
            .into_iter()
            .chain(names.iter().map(|name| (name.clone(), name.clone())));
        choice(
            label,
            options.collect(),
            move || {
                Some(part(&mut self.found()).clone())
                    .filter(|name| !name.is_empty())
                    .unwrap_or(Timeline::NONE.into())
            },
            move |name| *part(&mut self.stated.write()) = name,
        )
    }

    fn number(
        self,
        label: &str,
        get: fn(&Timeline) -> f64,
        set: fn(&mut Timeline, f64),
    ) -> AnyView {
        text(label).bind(
            move || get(&self.stated.read()).to_string(),
            move |text| {
                let number = typed_number(text)?;
                set(&mut self.stated.write(), number);
                Ok(())
            },
        )
    }
}

pub fn panel(columns: &[String]) -> AnyView {
    let (studio, columns) = (studio(), columns.to_vec());
    let applied = studio.recipe.read().timeline.clone();
    let draft = Draft {
        stated: RwSignal::new(applied.clone().unwrap_or_default()),
        layout: Answered::new(),
    };
    draft.layout.follow(studio, move || Some(FindLayout(draft.stated.get())));
    let chosen = RwSignal::new(None::<bool>);
    let is_evident = move || {
        draft.layout.with(|it| {
            [&it.timeline.patient, &it.timeline.time, &it.timeline.measure]
                .iter()
                .all(|name| !name.is_empty())
        })
    };
    let is_applied = applied.is_some();
    let is_open = move || chosen.get().unwrap_or_else(|| !is_applied && is_evident() == Some(true));
    let result = studio.shaped.get().zip(applied).map(|(outline, timeline)| {
        let summary = format!(
            "Timed measurements, made into {} and {}.",
            counted(outline.rows, "row"),
            counted(outline.columns.len(), "column")
        );
        let mut downloads =
            vec![table_downloads("One row per patient", "patients", || Contents::Widened)];
        if timeline.aki.is_some() {
            downloads.push(table_downloads("Stages by hour", "stages", move || {
                Contents::Stages(timeline.clone().into())
            }));
        }
        (paragraph("", summary), notes_list(&outline.warnings), group("ticks", downloads))
    });
    let label = if is_applied {
        "Change how they are summarised"
    } else {
        "This table has timed measurements, with many rows for each patient"
    };
    view! {
        <section class="card timeline" aria-label="Timed measurements">
            {result}
            {tick(label, is_open, move |is| chosen.set(Some(is)))}
            {while_true(is_open, move || form(studio, draft, &columns))}
        </section>
    }
    .into_any()
}

fn form(studio: Studio, draft: Draft, columns: &[String]) -> AnyView {
    let stated = draft.stated;
    let missing = text("Codes that mean missing").example("-1").bind(
        move || stated.read().missing.join(", "),
        move |text| {
            stated.write().missing = codes(text);
            Ok(())
        },
    );
    let fields = vec![
        draft.name("Patient", columns, |it| &mut it.patient),
        draft.name("Time", columns, |it| &mut it.time),
        draft.name("What was measured", columns, |it| &mut it.measure),
        draft.name("Its value", columns, |it| &mut it.value),
        draft.name("Its unit", columns, |it| &mut it.unit),
        missing,
        time_unit(stated),
        start(draft, columns),
        fixed(stated),
        draft.number("Inputs from hour", |it| it.window[0], |it, hour| it.window[0] = hour),
        draft.number("Up to hour", |it| it.window[1], |it, hour| it.window[1] = hour),
    ];
    let summary = |summary: Summary| {
        let set = move |is_wanted: bool| {
            stated.update(|it| {
                it.summaries = Summary::ALL
                    .into_iter()
                    .filter(|&other| {
                        if other == summary { is_wanted } else { it.summaries.contains(&other) }
                    })
                    .collect()
            })
        };
        tick(
            capitalised(summary.in_words()),
            move || stated.read().summaries.contains(&summary),
            set,
        )
    };
    let has_aki = move || stated.read().aki.is_some();
    let set_aki = move |is: bool| {
        stated.write().aki = is.then(|| Aki { horizon: Some(DEFAULT_HORIZON), ..Aki::default() })
    };
    let summarise = move || studio.work.run("Summarising", apply(studio, stated.get_untracked()));
    let parts = vec![
        group("form", fields),
        group("ticks", Summary::ALL.map(summary).into()),
        tick("Label acute kidney injury after that, by the KDIGO criteria", has_aki, set_aki),
        while_true(has_aki, move || kidney(draft)),
        group("buttons", vec![action("primary", "Make one row per patient", || true, summarise)]),
    ];
    group("stack", parts)
}

fn time_unit(stated: RwSignal<Timeline>) -> AnyView {
    let units = [
        (None, "Dates, or as its name says"),
        (Some(TimeUnit::Minutes), "Minutes"),
        (Some(TimeUnit::Hours), "Hours"),
        (Some(TimeUnit::Days), "Days"),
    ];
    choice(
        "The time is in",
        units.map(|(unit, name)| (unit, name.into())).into(),
        move || stated.read().time_unit,
        move |unit| stated.write().time_unit = unit,
    )
}

fn start(draft: Draft, columns: &[String]) -> AnyView {
    let (stated, columns) = (draft.stated, columns.to_vec());
    let measures =
        Memo::new(move |_| draft.layout.with(|layout| layout.measures.clone()).unwrap_or_default());
    afresh(move || {
        let usual = [
            ("", "Not stated"),
            (Timeline::FIRST_ROW, "The patient’s first row"),
            (Timeline::LATEST_STAY, "The start of their latest stay"),
        ];
        let mut marks = columns.clone();
        marks.extend(measures.get().into_iter().filter(|measure| !columns.contains(measure)));
        let options = usual
            .map(|(start, name)| (start.to_owned(), name.into()))
            .into_iter()
            .chain(marks.into_iter().map(|name| (name.clone(), name)));
        Some(choice(
            "Hour 0",
            options.collect(),
            move || stated.read().start.clone(),
            move |start| stated.write().start = start,
        ))
    })
}

fn fixed(stated: RwSignal<Timeline>) -> AnyView {
    text("Measures that never change").example("died, blood group").bind(
        move || stated.read().fixed.join(", "),
        move |text| {
            stated.write().fixed = codes(text);
            Ok(())
        },
    )
}

fn kidney(draft: Draft) -> AnyView {
    fn aki(timeline: &mut Timeline) -> &mut Aki {
        timeline.aki.get_or_insert_default()
    }
    let measures = Memo::new(move |_| draft.layout.with(|layout| layout.measures.clone()));
    let menus = afresh(move || {
        let names = measures.get()?;
        let menus = [
            draft.name("Creatinine", &names, |it| &mut aki(it).creatinine),
            draft.name("Urine output, mL", &names, |it| &mut aki(it).urine),
            draft.name("Weight, kg", &names, |it| &mut aki(it).weight),
            draft.name("Dialysis", &names, |it| &mut aki(it).dialysis),
        ];
        Some(menus.into_any())
    });
    let horizon = draft.number(
        "Injury by hour",
        |it| it.aki.as_ref().and_then(|aki| aki.horizon).unwrap_or_default().into(),
        |it, hour| aki(it).horizon = Some(hour as u32),
    );
    let units = [(None, "As its values show".into())]
        .into_iter()
        .chain(CreatinineUnit::ALL.map(|unit| (Some(unit), unit.name().into())));
    let unit = choice(
        "Creatinine is in",
        units.collect(),
        move || draft.stated.read().aki.as_ref()?.unit,
        move |unit| aki(&mut draft.stated.write()).unit = unit,
    );
    group("form", vec![menus, unit, horizon])
}

/// What was said of each column is kept, if it is still there.
async fn apply(studio: Studio, timeline: Timeline) -> Result<(), String> {
    let own = Recipe { timeline: Some(timeline), ..studio.recipe.get_untracked() };
    let toml = own.to_toml().map_err(|error| error.to_string())?;
    studio.set_recipe(studio.fit_recipe(toml.as_bytes()).await?).await.map(|()| studio.remember())
}
