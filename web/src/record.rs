//! One patient's values, across all of the calculators. They live in memory only.

use riskglass_core::Input;
use riskglass_core::input::units::Entry;
use riskglass_worker::Summary;

#[derive(Clone, Default)]
pub struct PatientRecord {
    /// What each calculator's form last held.
    forms: Vec<(&'static Summary, Vec<Entry>)>,
    /// The latest edit of each thing that an input measures. It may be a blank.
    measured: Vec<Measured>,
    /// Whether it is an invented patient whom the reader has not edited.
    is_example: bool,
}

#[derive(Clone)]
struct Measured {
    model: &'static Summary,
    input: &'static Input,
    entry: Entry,
}

/// A value that was entered in another calculator.
#[derive(Clone)]
pub struct Carried {
    /// That calculator's title.
    pub from: &'static str,
    pub entry: Entry,
}

impl PatientRecord {
    pub fn of(model: &'static Summary, entries: &[Entry]) -> Self {
        let mut record = Self::default();
        record.enter(model, entries);
        Self {
            is_example: model.card.examples.iter().any(|it| it.entries(&model.inputs) == entries),
            ..record
        }
    }

    /// Whether the reader would lose something of their own with it.
    pub fn is_worth_keeping(&self) -> bool {
        let mut entries = self.forms.iter().flat_map(|(_, entries)| entries);
        !self.is_example && entries.any(|entry| !entry.text.is_empty())
    }

    /// Takes what a calculator's form now holds.
    pub fn enter(&mut self, model: &'static Summary, entries: &[Entry]) {
        let before = std::mem::replace(self.form(model), entries.into());
        for ((input, entry), before) in model.inputs.iter().zip(entries).zip(before) {
            if *entry != before {
                self.is_example = false;
                self.measured.retain(|other| !other.input.agrees_with(input));
                if input.measures.is_some() {
                    self.measured.push(Measured { model, input, entry: entry.clone() });
                }
            }
        }
    }

    /// What a calculator's form is to hold, and by input, any value that came from another.
    pub fn open(&mut self, model: &'static Summary) -> (Vec<Entry>, Vec<Option<Carried>>) {
        let carry = |input: &Input| {
            let source = self.measured.iter().rfind(|other| other.input.agrees_with(input))?;
            (source.model.fingerprint != model.fingerprint).then(|| Carried {
                from: &source.model.card.about.title,
                entry: input.carried(source.input, &source.entry),
            })
        };
        let carried: Vec<Option<Carried>> = model.inputs.iter().map(carry).collect();
        let form = self.form(model);
        for (entry, carried) in form.iter_mut().zip(&carried) {
            if let Some(carried) = carried {
                entry.clone_from(&carried.entry);
            }
        }
        (form.clone(), carried)
    }

    fn form(&mut self, model: &'static Summary) -> &mut Vec<Entry> {
        let known = self.forms.iter().position(|(other, _)| other.fingerprint == model.fingerprint);
        let index = known.unwrap_or_else(|| {
            self.forms.push((model, vec![Entry::default(); model.inputs.len()]));
            self.forms.len() - 1
        });
        &mut self.forms[index].1
    }
}
