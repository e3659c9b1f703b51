//! What has been typed about the patient.

use leptos::prelude::*;
use riskglass_core::Input;
use riskglass_core::input::units::{Entry, Unit};
use riskglass_core::input::{Refusal, check_maxima};
use riskglass_core::predictor::formula::{Formula, check_defined};
use riskglass_core::text::significant;
use riskglass_worker::{Row, Summary};

use crate::settings::settings;

/// The form opens with the most important inputs, so that there is somewhere to start.
const FIELDS_AT_START: usize = 5;
/// A form of no more inputs than this shows them all.
const SHORT_FORM: usize = 8;

#[derive(Clone, Copy)]
pub struct Patient {
    pub inputs: &'static [Input],
    formulas: &'static [Formula],
    /// The time by which the risk is wanted, if that is not the model's own horizon.
    pub horizon: RwSignal<Option<f64>>,
    /// The inputs that have a field, in order.
    pub shown: RwSignal<Vec<usize>>,
    /// By input, each in the unit that it was typed in. An input with no field has no text.
    pub entries: RwSignal<Vec<Entry>>,
    /// By input: the unit that it is shown in.
    pub units: RwSignal<Vec<Unit>>,
    /// By input: whether its number has been typed since its unit was last chosen.
    just_typed: StoredValue<Vec<bool>>,
    values: Memo<Vec<Result<f64, Refusal>>>,
}

impl Patient {
    pub fn new(Summary { inputs, formulas, .. }: &'static Summary) -> Self {
        let entries = RwSignal::new(vec![Entry::default(); inputs.len()]);
        let values = Memo::new(move |_| read_entries(inputs, formulas, &entries.read()));
        let prefers_si = settings().prefers_si.get_untracked();
        let units = RwSignal::new(
            inputs
                .iter()
                .map(|input| prefers_si.map_or(Unit::Own, |si| unit_in_system(input, si)))
                .collect(),
        );
        let patient = Self {
            inputs,
            formulas,
            horizon: RwSignal::new(None),
            shown: RwSignal::default(),
            entries,
            units,
            just_typed: StoredValue::default(),
            values,
        };
        patient.clear();
        patient
    }

    pub fn clear(self) {
        self.load(vec![Entry::default(); self.inputs.len()]);
    }

    pub fn load(self, entries: Vec<Entry>) {
        let entered: Vec<usize> =
            (0..entries.len()).filter(|&input| !entries[input].text.is_empty()).collect();
        self.shown.set(if entries.len() <= SHORT_FORM {
            (0..entries.len()).collect()
        } else if entered.is_empty() {
            (0..entries.len().min(FIELDS_AT_START)).collect()
        } else {
            entered
        });
        self.just_typed.set_value(vec![false; entries.len()]);
        self.entries.set(entries);
    }

    pub fn show(self, input: usize) {
        self.shown.update(|shown| shown.extend((!shown.contains(&input)).then_some(input)));
    }

    /// Adds the most important inputs to a form that holds only a few.
    pub fn show_enough(self) {
        for input in 0..self.inputs.len() {
            if self.shown.read_untracked().len() < FIELDS_AT_START {
                self.show(input);
            }
        }
    }

    pub fn remove(self, input: usize) {
        self.set_text(input, String::new());
        self.shown.update(|shown| shown.retain(|&other| other != input));
    }

    pub fn unit(self, input: usize) -> Unit {
        self.units.read()[input]
    }

    /// A number that was just typed, or refused, is taken to be in the new unit. Any other is
    /// converted, and so is one that makes sense only in the old unit.
    pub fn set_unit(self, input: usize, unit: Unit) {
        self.change_unit(input, unit, self.may_be_in(input, unit));
    }

    /// The numbers that were just typed are all converted, if they were plainly meant in the old system.
    pub fn set_system(self, si: bool) {
        let units: Vec<Unit> = self.inputs.iter().map(|input| unit_in_system(input, si)).collect();
        let suits = |input: usize| {
            !self.just_typed.read_value()[input] || self.may_be_in(input, units[input])
        };
        let is_questioned =
            self.values.read().iter().any(|value| matches!(value, Err(Refusal::WhichUnit { .. })));
        let keeps_numbers = is_questioned || (0..units.len()).all(suits);
        for (input, &unit) in units.iter().enumerate() {
            self.change_unit(input, unit, keeps_numbers && self.may_be_in(input, unit));
        }
    }

    fn may_be_in(self, input: usize, unit: Unit) -> bool {
        let entry = Entry { unit, ..self.entries.read()[input].clone() };
        self.just_typed.read_value()[input] && self.inputs[input].read_entry(&entry).is_ok()
    }

    fn change_unit(self, input: usize, unit: Unit, keeps_number: bool) {
        if unit == self.unit(input) {
            return;
        }
        let is_refused = self.inputs[input].read_entry(&self.entries.read()[input]).is_err();
        if keeps_number || is_refused {
            self.entries.write()[input].unit = unit;
        }
        self.just_typed.write_value()[input] = false;
        self.units.write()[input] = unit;
    }

    pub fn is_in_system(self, si: bool) -> bool {
        self.inputs
            .iter()
            .enumerate()
            .all(|(index, input)| self.unit(index) == unit_in_system(input, si))
    }

    /// Answers the question of which unit the typed number is in.
    pub fn confirm(self, input: usize, unit: Unit) {
        self.set_unit(input, unit);
        self.just_typed.write_value()[input] = false;
        self.entries.write()[input].confirmed = true;
    }

    /// What the field holds.
    pub fn text(self, input: usize) -> String {
        let (entry, unit) = (self.entries.read()[input].clone(), self.unit(input));
        match self.value(input) {
            Ok(value) if entry.unit != unit && !value.is_nan() => {
                significant(self.inputs[input].to_unit(value, unit), 4)
            }
            _ => entry.text,
        }
    }

    pub fn set_text(self, input: usize, text: String) {
        self.just_typed.write_value()[input] = true;
        self.entries.write()[input] = Entry { text, unit: self.unit(input), confirmed: false };
    }

    pub fn value(self, input: usize) -> Result<f64, Refusal> {
        self.values.read()[input].clone()
    }

    /// Any value of an input, in the unit that the form shows.
    pub fn show_value(self, input: usize, value: f64) -> String {
        self.inputs[input].show_in(value, self.unit(input))
    }

    pub fn caution(self, input: usize) -> Option<String> {
        let (about, unit) = (&self.inputs[input], self.unit(input));
        about.in_unit(unit).caution(about.to_unit(self.value(input).ok()?, unit))
    }

    /// `None` while any field is refused.
    pub fn row(self) -> Option<Row> {
        self.values
            .read()
            .iter()
            .map(|value| value.as_ref().ok().copied())
            .collect::<Option<_>>()
            .map(|values| Row(values, self.horizon.get()))
    }

    pub fn row_of(self, entries: &[Entry]) -> Option<Row> {
        let values =
            read_entries(self.inputs, self.formulas, entries).into_iter().collect::<Result<_, _>>();
        Some(Row(values.ok()?, self.horizon.get()))
    }

    /// The labels of the inputs whose value passes `test`.
    pub fn labels_where(self, test: fn(&Result<f64, Refusal>) -> bool) -> Vec<&'static str> {
        self.inputs
            .iter()
            .zip(self.values.read().iter())
            .filter(|(_, value)| test(value))
            .map(|(input, _)| &*input.label)
            .collect()
    }

    pub fn blank_labels(self) -> Vec<&'static str> {
        self.labels_where(|value| value.as_ref().is_ok_and(|value| value.is_nan()))
    }

    /// Whether nothing at all has been typed.
    pub fn is_empty(self) -> bool {
        self.entries.read().iter().all(|entry| entry.text.trim().is_empty())
    }

    pub fn has_values(self) -> bool {
        self.row().is_some_and(|row| row.blank_count() < row.0.len())
    }
}

fn read_entries(
    inputs: &[Input],
    formulas: &[Formula],
    entries: &[Entry],
) -> Vec<Result<f64, Refusal>> {
    let mut values: Vec<_> =
        inputs.iter().zip(entries).map(|(input, entry)| input.read_entry(entry)).collect();
    check_maxima(inputs, &mut values);
    if let Ok(row) = values.iter().cloned().collect::<Result<Vec<f64>, _>>()
        && let (Err(refusal), Some(last)) =
            (check_defined(formulas, inputs, &row), row.iter().rposition(|value| !value.is_nan()))
    {
        values[last] = Err(refusal);
    }
    values
}

fn unit_in_system(input: &Input, si: bool) -> Unit {
    if input.conversion().is_some_and(|other| other.is_si == si) { Unit::Other } else { Unit::Own }
}
