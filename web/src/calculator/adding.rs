//! The searchable list of inputs to add.

use leptos::prelude::*;

use super::patient::Patient;
use crate::picker::{Found, Picker};

pub fn input_picker(patient: Patient, add: Callback<usize>) -> AnyView {
    let found = move |index: usize| Found {
        index,
        label: patient.inputs[index].label.clone(),
        detail: String::new(),
    };
    let picker = Picker {
        id: "add",
        label: "Add an input",
        list_label: "Inputs",
        no_match: "No other input matches.".into(),
        search: Callback::new(move |query: String| {
            search(patient, &query).into_iter().map(found).collect()
        }),
        prepare: Callback::new(|()| {}),
        pick: add,
    };
    picker.view()
}

/// The inputs not yet shown that mention `query`. First come those called so, or whose label starts so.
fn search(patient: Patient, query: &str) -> Vec<usize> {
    let plain = |text: &str| text.to_lowercase().replace('₂', "2");
    let query = plain(query.trim());
    let mentions = |&index: &usize| {
        let input = &patient.inputs[index];
        !patient.shown.read().contains(&index)
            && [&input.label, &input.name, &input.help]
                .into_iter()
                .chain(&input.other_names)
                .any(|text| plain(text).contains(&query))
    };
    let mut found: Vec<usize> = (0..patient.inputs.len()).filter(mentions).collect();
    found.sort_by_key(|&index| {
        let input = &patient.inputs[index];
        let is_called_so = input.other_names.iter().any(|name| plain(name) == query);
        (!is_called_so, plain(&input.label).find(&query).map_or(2, |at| at.min(1)))
    });
    found
}
