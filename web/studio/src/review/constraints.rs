//! What the author knows of the way in which a column moves the risk.

use leptos::prelude::*;
use riskglass_core::input::level_key;
use riskglass_study::recipe::Monotone;
use riskglass_ui::fields::choice;
use riskglass_ui::{paragraph, while_true};

use super::column::Column;
use super::editor::range_field;
use crate::parts::{afresh, named};

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Free,
    Monotone(Monotone),
    UShape,
}

pub fn of_number(column: Column) -> AnyView {
    // A U is not in the recipe until its range is typed.
    let wants_u_shape = RwSignal::new(false);
    let direction = Memo::new(move |_| {
        let notes = column.notes.read();
        match notes.monotone {
            Some(monotone) => Direction::Monotone(monotone),
            None if notes.u_shape.is_some() || wants_u_shape.get() => Direction::UShape,
            None => Direction::Free,
        }
    });
    let set_direction = move |direction| {
        wants_u_shape.set(direction == Direction::UShape);
        column.edit(|notes| {
            notes.u_shape = None;
            notes.monotone = match direction {
                Direction::Monotone(monotone) => Some(monotone),
                Direction::Free | Direction::UShape => None,
            };
        });
    };
    let options = vec![
        (Direction::Free, "Either way".into()),
        (Direction::Monotone(Monotone::Increasing), "Only rises".into()),
        (Direction::Monotone(Monotone::Decreasing), "Only falls".into()),
        (Direction::UShape, "Falls, then rises (a U)".into()),
    ];
    let normal_range = move || {
        let field =
            range_field(column, "Normal range, where the risk is lowest", "60 to 90", |notes| {
                &mut notes.u_shape
            });
        let reminder = while_true(
            move || column.notes.read().u_shape.is_none(),
            || paragraph("caution wide", "The U applies only once it has a normal range."),
        );
        (field, reminder).into_any()
    };
    (
        choice("As the value rises, the risk", options, move || direction.get(), set_direction),
        while_true(move || direction.get() == Direction::UShape, normal_range),
    )
        .into_any()
}

/// A menu for each place in the order of `levels`, and one more to add a place.
pub fn of_category(column: Column, levels: Vec<String>) -> AnyView {
    // One level is no order, so it waits here for a second.
    let order = RwSignal::new(column.notes.get_untracked().order);
    let place_count = Memo::new(move |_| order.read().len() + 1);
    let set_place = move |place: usize, level: Option<String>| {
        order.update(|order| put_at(order, place, level));
        let complete = Some(order.get_untracked()).filter(|order| order.len() > 1);
        column.edit(|notes| notes.order = complete.unwrap_or_default());
    };
    afresh(move || {
        let menu = |place: usize| {
            let label = match place {
                0 => "Level with the lowest risk".into(),
                _ => format!("Level {} in order of risk", place + 1),
            };
            let options = named(&levels, if place == 0 { "No order" } else { "None" });
            let levels = levels.clone();
            let chosen = move || {
                let key = level_key(order.read().get(place)?);
                levels.iter().find(|level| level_key(level) == key).cloned()
            };
            choice(&label, options, chosen, move |level| set_place(place, level))
        };
        Some((0..place_count.get().min(levels.len())).map(menu).collect_view().into_any())
    })
}

/// A level that has a place already changes places. No level ends the order there.
fn put_at(order: &mut Vec<String>, place: usize, level: Option<String>) {
    let Some(level) = level else { return order.truncate(place) };
    match order.iter().position(|other| level_key(other) == level_key(&level)) {
        Some(earlier) => {
            let place = place.min(order.len() - 1);
            order.swap(earlier, place);
        }
        None if place < order.len() => order[place] = level,
        None => order.push(level),
    }
}
