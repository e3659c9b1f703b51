//! What a table cannot settle by itself: what the outcome's levels mean, and which rows are one patient's.

use leptos::prelude::*;
use riskglass_core::input::is_listed;
use riskglass_core::text::grouped;
use riskglass_table::Coding;
use riskglass_ui::controls::button;
use riskglass_ui::fields::{choice, text, tick};
use riskglass_ui::{group, paragraph};

use crate::parts::{afresh, codes, named};

/// What has been said of an outcome's levels.
#[derive(Clone, Default, PartialEq)]
pub struct Placing {
    pub coding: Coding,
    /// Codes for an outcome that is not known.
    pub missing: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Open,
    Event,
    NoEvent,
    Competing,
    NotKnown,
}

impl Placing {
    fn place_of(&self, level: &str) -> Place {
        let Coding { positive, negative, competing } = &self.coding;
        [(positive, Place::Event), (negative, Place::NoEvent), (competing, Place::Competing)]
            .into_iter()
            .find(|(levels, _)| is_listed(level, levels))
            .map_or(Place::Open, |(_, place)| place)
    }

    /// Only the `present` levels keep their places, since one may have become a code for a blank.
    fn with(&self, level: &str, place: Place, present: &[(String, usize)]) -> Self {
        let place_of = |name: &String| if name == level { place } else { self.place_of(name) };
        let at = |place: Place| {
            present
                .iter()
                .map(|(name, _)| name.clone())
                .filter(move |name| place_of(name) == place)
                .collect::<Vec<_>>()
        };
        Self {
            coding: Coding {
                positive: at(Place::Event),
                negative: at(Place::NoEvent),
                competing: at(Place::Competing),
            },
            missing: [self.missing.clone(), at(Place::NotKnown)].concat(),
        }
    }
}

/// A box for each of an outcome's `levels`. Where more than one is left unticked, each gets a menu.
pub fn outcome_levels(
    levels: &[(String, usize)],
    placing: Memo<Placing>,
    set: Callback<Placing>,
) -> AnyView {
    let all = StoredValue::new(levels.to_vec());
    let put = move |level: &str, place| {
        set.run(placing.get_untracked().with(level, place, &all.get_value()))
    };
    let event_box = |(name, rows): &(String, usize)| {
        let label = view! { <span>{name.clone()}</span>" "<small>{grouped(*rows)}</small> };
        let [read, written] = [name.clone(), name.clone()];
        tick(
            label,
            move || placing.read().place_of(&read) == Place::Event,
            move |is| put(&written, if is { Place::Event } else { Place::Open }),
        )
    };
    let others = Memo::new(move |_| {
        let placing = placing.read();
        let mut others: Vec<String> = all.get_value().into_iter().map(|(level, _)| level).collect();
        others.retain(|level| placing.place_of(level) != Place::Event);
        let needs_placing = others.len() > 1 || !placing.coding.competing.is_empty();
        if placing.coding.positive.is_empty() || !needs_placing { Vec::new() } else { others }
    });
    let menu = move |level: String| {
        let places = [
            (Place::Open, "Choose…"),
            (Place::NoEvent, "No event"),
            (Place::NotKnown, "The outcome is not known"),
            (Place::Competing, "A competing event"),
        ];
        let (label, read) = (format!("“{level}” means"), level.clone());
        choice(
            &label,
            places.map(|(place, name)| (place, name.into())).into(),
            move || placing.read().place_of(&read),
            move |place| put(&level, place),
        )
    };
    let missing = text("Codes for an outcome that is not known").example("9, unknown").bind(
        move || placing.read().missing.join(", "),
        move |text| {
            set.run(Placing { missing: codes(text), ..placing.get_untracked() });
            Ok(())
        },
    );
    view! {
        <fieldset class="levels"><legend>"Which levels are the event?"</legend>{levels.iter().map(event_box).collect_view()}</fieldset>
        {afresh(move || Some(others.get().into_iter().map(menu).collect_view().into_any()))}
        {missing}
    }
    .into_any()
}

/// What has been said of the columns that could name patients.
#[derive(Clone, PartialEq)]
pub struct Ids {
    pub patient: Option<String>,
    pub not_patient: Vec<String>,
}

/// A menu for the patient's id, and a question about the first of `suspected` that is still open.
pub fn patient_id(
    columns: &[String],
    suspected: Vec<String>,
    ids: Memo<Ids>,
    set: Callback<Ids>,
) -> AnyView {
    let name_it = move |patient: Option<String>| {
        let mut not_patient = ids.get_untracked().not_patient;
        not_patient.retain(|name| Some(name) != patient.as_ref());
        set.run(Ids { patient, not_patient });
    };
    let menu = choice(
        "Patient id, if a patient can have several rows",
        named(columns, "None"),
        move || ids.get().patient,
        name_it,
    );
    let open = Memo::new(move |_| {
        let Ids { patient, not_patient } = ids.get();
        suspected.iter().find(|name| patient.is_none() && !not_patient.contains(name)).cloned()
    });
    let question = afresh(move || {
        let name = open.get()?;
        let words = paragraph(
            "message refused",
            format!("“{name}” seems to name patients, and some have several rows. Does it?"),
        );
        let [named, dismissed] = [name.clone(), name];
        let dismiss = move || {
            let mut ids = ids.get_untracked();
            ids.not_patient.push(dismissed.clone());
            set.run(ids);
        };
        let answers = vec![
            button("", "Yes, it is the patient’s id", move || name_it(Some(named.clone()))),
            button("", "No, it is not", dismiss),
        ];
        Some(group("stack", vec![words, group("buttons", answers)]))
    });
    (menu, question).into_any()
}
