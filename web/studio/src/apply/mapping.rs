//! A row for each of the model's inputs: its column in the table, and what that column is read as.

use leptos::prelude::*;
use riskglass_core::input::units::Unit;
use riskglass_core::text::{counted, sentence};
use riskglass_core::{Input, Level};
use riskglass_study::apply::matching::{Matched, MatchedLevel, Meaning};
use riskglass_table::{Place, Source, StatedUnit};
use riskglass_ui::controls::button;
use riskglass_ui::fields::{choice, text};
use riskglass_ui::{group, paragraph, while_true};

use super::Applying;
use crate::parts::{afresh, card, codes, typed_number};
use crate::state::{OpenedModel, studio};

/// One input's place in the mapping.
#[derive(Clone, Copy)]
struct Row {
    applying: Applying,
    name: StoredValue<String>,
    matched: Memo<Matched>,
}

impl Row {
    fn source(self) -> Source {
        self.applying.mapping.read().source(&self.name.read_value())
    }

    fn edit(self, change: impl FnOnce(&mut Source)) {
        self.applying.mapping.update(|mapping| change(mapping.edit(&self.name.read_value())));
    }
}

pub fn form(model: &OpenedModel, columns: &[String]) -> AnyView {
    let applying = studio().applying;
    let row = |(index, input): (usize, &Input)| {
        let matched = Memo::new(move |_| {
            applying.matched.with(|all| all.get(index).cloned()).flatten().unwrap_or_default()
        });
        row(Row { applying, name: StoredValue::new(input.name.clone()), matched }, input, columns)
    };
    let list = view! { <ul class="mapping">{model.summary.inputs.iter().enumerate().map(row).collect_view()}</ul> };
    card("Match the inputs", vec![list.into_any()])
}

fn row(row: Row, input: &Input, columns: &[String]) -> AnyView {
    let others = [(Place::OwnName, "Choose…".into()), (Place::Absent, "Leave it blank".into())];
    let places = others
        .into_iter()
        .chain(columns.iter().map(|name| (Place::Column(name.clone()), name.clone())));
    let place = move || match row.source().place {
        Place::OwnName => row.matched.read().column.clone().map_or(Place::OwnName, Place::Column),
        place => place,
    };
    let column = choice("Column", places.collect(), place, move |place| {
        row.edit(|source| *source = Source { place, ..Source::default() })
    });
    let input = input.clone();
    let heading = view! { <p><strong>{input.label.clone()}</strong>{(input.label != input.name).then(|| view! { <small>{input.name.clone()}</small> })}</p> };
    let (label, has_column) = (input.label.clone(), move || row.matched.read().column.is_some());
    let details = while_true(has_column, move || {
        let reading = input
            .levels()
            .map_or_else(|| unit(row, &input), |category| levels(row, category.levels));
        (reading, missing_codes(row)).into_any()
    });
    let message = afresh(move || Some(messages(row, row.matched.get())));
    view! { <li aria-label=label>{heading}<div class="form">{column}{details}{message}</div></li> }
        .into_any()
}

fn missing_codes(row: Row) -> AnyView {
    text("Codes that mean missing").example("999").bind(
        move || row.source().missing.join(", "),
        move |text| {
            row.edit(|source| source.missing = codes(text));
            Ok(())
        },
    )
}

/// What the column is read as, what is wrong with it, and a button for each likely remedy.
fn messages(
    row: Row,
    Matched { suggestion, values, suspects, obstacle, remark, .. }: Matched,
) -> AnyView {
    let mut parts: Vec<AnyView> =
        values.map(|values| paragraph("quiet wide", values)).into_iter().collect();
    parts.extend(obstacle.map(|obstacle| paragraph("message refused wide", sentence(&obstacle))));
    parts.extend(remark.map(|remark| paragraph("message wide", sentence(&remark))));
    let take = |name: String| {
        button("", format!("Use “{name}”"), move || {
            row.edit(|source| source.place = Place::Column(name.clone()))
        })
    };
    let blank = |cell: String| {
        button("", format!("“{cell}” means missing"), move || {
            row.edit(|source| source.missing.push(cell.clone()))
        })
    };
    let remedies: Vec<AnyView> =
        suggestion.into_iter().map(take).chain(suspects.into_iter().map(blank)).collect();
    if !remedies.is_empty() {
        parts.push(group("buttons wide", remedies));
    }
    parts.into_any()
}

fn unit(row: Row, input: &Input) -> AnyView {
    const UNCHANGED: StatedUnit = StatedUnit::Converted { factor: 1.0, offset: 0.0 };
    let own = input.as_number().map(|number| number.unit.as_str()).filter(|unit| !unit.is_empty());
    let mut units = vec![
        (None, own.map_or("Not stated".into(), |own| format!("{own}, not stated"))),
        (Some(StatedUnit::Known(Unit::Own)), own.unwrap_or("As in training").into()),
    ];
    units.extend(
        input.conversion().map(|to| (Some(StatedUnit::Known(Unit::Other)), to.unit.clone())),
    );
    units.push((Some(UNCHANGED), "Another…".into()));
    let conversion = move || match row.source().unit {
        Some(StatedUnit::Converted { factor, offset }) => Some([factor, offset]),
        _ => None,
    };
    let part = move |label: &str, index: usize| {
        text(label).bind(
            move || conversion().map(|both| both[index].to_string()).unwrap_or_default(),
            move |text| {
                let mut both = conversion().unwrap_or_default();
                both[index] = typed_number(text)?;
                row.edit(|source| {
                    source.unit = Some(StatedUnit::Converted { factor: both[0], offset: both[1] })
                });
                Ok(())
            },
        )
    };
    let chosen = move || conversion().map(|_| UNCHANGED).or(row.source().unit);
    let factors = while_true(
        move || conversion().is_some(),
        move || (part("Multiply it by", 0), part("Then add", 1)).into_any(),
    );
    (choice("Its unit", units, chosen, move |unit| row.edit(|source| source.unit = unit)), factors)
        .into_any()
}

/// A menu for each of the column's levels, which shows what it is read as.
fn levels(row: Row, known: Vec<Level>) -> AnyView {
    let cells = Memo::new(move |_| {
        row.matched
            .read()
            .levels
            .iter()
            .map(|level| (level.cell.clone(), level.rows))
            .collect::<Vec<_>>()
    });
    let menu = move |(cell, rows): (String, usize)| {
        let options = [(Meaning::Unknown, "Choose…".into())]
            .into_iter()
            .chain(
                known.iter().map(|level| (Meaning::Level(level.name.clone()), level.label.clone())),
            )
            .chain([(Meaning::Missing, "Missing".into())]);
        let (label, read) = (format!("“{cell}” means"), cell.clone());
        let is_own = move |level: &&MatchedLevel| level.cell == read;
        let meaning = move || {
            row.matched
                .read()
                .levels
                .iter()
                .find(&is_own)
                .map_or(Meaning::Unknown, |level| level.meaning.clone())
        };
        let set = move |meaning: Meaning| {
            row.edit(|source| {
                source.levels.remove(&cell);
                source.missing.retain(|code| *code != cell);
                match meaning {
                    Meaning::Level(level) => drop(source.levels.insert(cell.clone(), level)),
                    Meaning::Missing => source.missing.push(cell.clone()),
                    Meaning::Unknown => {}
                }
            })
        };
        group(
            "level",
            vec![
                choice(&label, options.collect(), meaning, set),
                paragraph("quiet", counted(rows, "row")),
            ],
        )
    };
    afresh(move || Some(cells.get().into_iter().map(&menu).collect_view().into_any()))
}
