//! New columns that are worked out from two dates: an age, or a follow-up time.

use leptos::prelude::*;
use riskglass_study::recipe::{Interval, IntervalUnit};
use riskglass_table::ColumnKind;
use riskglass_ui::fields::{choice, text};
use riskglass_ui::{group, while_true};

use super::set_listed;
use crate::parts::{action, afresh, card, named};
use crate::state::studio;

pub fn panel(names: &[String]) -> AnyView {
    let (studio, names) = (studio(), names.to_vec());
    let dates = Memo::new(move |_| {
        let is_date = |(index, _): &(usize, &String)| {
            studio.profile(*index).is_some_and(|it| it.kind == ColumnKind::Date)
        };
        names.iter().enumerate().filter(is_date).map(|(_, name)| name.clone()).collect::<Vec<_>>()
    });
    while_true(
        move || dates.read().len() > 1,
        move || card("New column from two dates", vec![made(), form(&dates.get())]),
    )
}

fn made() -> AnyView {
    let studio = studio();
    let derived = Memo::new(move |_| studio.recipe.read().derived.clone());
    let line = move |(name, interval): (String, Interval)| {
        let words = format!("“{name}” is the {interval}. ");
        let remove = move || {
            let name = name.clone();
            studio.work.run(
                "Removing",
                studio.edit_and_reshape(move |recipe| {
                    recipe.derived.remove(&name);
                    recipe.inputs.remove(&name);
                    let columns = &mut recipe.columns;
                    for names in [
                        &mut columns.include,
                        &mut columns.exclude,
                        &mut columns.allow,
                        &mut columns.force,
                        &mut recipe.outcome.time,
                    ] {
                        set_listed(names, &name, false);
                    }
                }),
            );
        };
        view! { <p>{words}{action("link", "Remove", || true, remove)}</p> }
    };
    afresh(move || Some(derived.get().into_iter().map(line).collect_view().into_any()))
}

fn form(dates: &[String]) -> AnyView {
    let (studio, name, unit) =
        (studio(), RwSignal::new(String::new()), RwSignal::new(IntervalUnit::Age));
    let [from, to] = [(); 2].map(|()| RwSignal::new(None::<String>));
    let units = IntervalUnit::ALL.map(|unit| (unit, menu_name(unit).into())).into();
    let interval = move || {
        let interval = Interval { unit: unit.get(), from: from.get()?, to: to.get()? };
        (interval.from != interval.to && !name.read().is_empty()).then_some(interval)
    };
    let add = move || {
        let (Some(interval), name) = (interval(), name.get()) else { return };
        studio.work.run(
            "Adding",
            studio.edit_and_reshape(move |recipe| {
                recipe.notes_mut(&name).unit = interval.unit.unit_name().into();
                recipe.derived.insert(name, interval);
            }),
        );
    };
    let fields = vec![
        text("Name of the new column").example("age").bind(
            move || name.get(),
            move |text| {
                name.set(text.into());
                Ok(())
            },
        ),
        choice("Counted in", units, move || unit.get(), move |chosen| unit.set(chosen)),
        choice("From", named(dates, "Choose…"), move || from.get(), move |date| from.set(date)),
        choice("To", named(dates, "Choose…"), move || to.get(), move |date| to.set(date)),
    ];
    (
        group("form", fields),
        group("buttons", vec![action("", "Add the column", move || interval().is_some(), add)]),
    )
        .into_any()
}

fn menu_name(unit: IntervalUnit) -> &'static str {
    match unit {
        IntervalUnit::Age => "Completed years, as an age",
        IntervalUnit::Days => "Days",
        IntervalUnit::Years => "Years, with their fraction",
    }
}
