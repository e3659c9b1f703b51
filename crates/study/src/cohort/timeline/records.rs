//! Reads timed measurements, in any order, from a table with a row for each or a column for each.

use riskglass_core::input::{MAX_INPUTS, level_key};
use riskglass_core::text::counted;
use riskglass_table::{Levels, Table, blank_in};

use super::clock;
use super::error::TimelineError;
use super::layout::{Layout, layout};
use crate::recipe::Timeline;

pub(super) struct Records<'a> {
    pub patient_column: String,
    pub measures: Vec<Measure>,
    /// In the order of their first rows.
    pub patients: Vec<Patient<'a>>,
    /// Whether the table has a column for each measure, and most of its rows are an hour apart.
    pub is_hourly: bool,
    /// In a table with a row for each measurement, the columns that have no part in that.
    pub other_columns: Vec<usize>,
    pub warnings: Vec<String>,
}

pub(super) struct Measure {
    pub name: String,
    pub is_number: bool,
    /// May be empty.
    pub unit: String,
}

pub(super) struct Patient<'a> {
    pub name: String,
    /// In the file, with the hour and the line of each.
    pub rows: Vec<usize>,
    lines: Vec<(f64, u64)>,
    /// The hours of their rows, ascending.
    pub times: Vec<f64>,
    /// By measure, and then by ascending time.
    pub series: Vec<Vec<Measurement<'a>>>,
}

#[derive(Clone, Copy)]
pub(super) struct Measurement<'a> {
    pub time: f64,
    pub text: &'a str,
    /// May be empty.
    pub unit: &'a str,
    /// NaN for words.
    pub number: f64,
    /// Where it is in the file, for a message.
    pub line: u64,
}

impl<'a> Records<'a> {
    pub fn read(file: &'a Table, timeline: &Timeline) -> Result<Self, TimelineError> {
        let Layout { timeline, measures } = layout(file, timeline);
        if measures.len() > MAX_INPUTS {
            return Err(TimelineError::TooManyMeasures {
                count: measures.len(),
                limit: MAX_INPUTS,
            });
        }
        let find = |name: &str, role: &'static str| match name {
            "" => Err(TimelineError::UnnamedColumn(role)),
            name => Ok(file.find(name)?),
        };
        let (patient, time) = (find(&timeline.patient, "patient")?, find(&timeline.time, "time")?);
        let is_long = !(timeline.measure.is_empty() && timeline.value.is_empty());
        let kinds = is_long
            .then(|| find(&timeline.measure, "measure"))
            .transpose()?
            .map(|column| file.names_in(column).codes);
        let values: Vec<usize> = if is_long {
            vec![find(&timeline.value, "value")?]
        } else {
            measures.iter().map(|name| file.find(name)).collect::<Result<_, _>>()?
        };

        let mut table = file.clone();
        for &column in &values {
            table.set_missing(column, &timeline.missing);
        }
        let (Levels { names, codes }, hours) =
            (table.ids(patient), clock::hours(&table, time, &timeline)?);
        let optional = |name: &str| {
            Some(name).filter(|name| !name.is_empty()).map(|name| file.find(name)).transpose()
        };
        let (unit, start) = (optional(&timeline.unit)?, optional(&timeline.start).ok().flatten());
        let starts = start.map(|column| clock::hours(&table, column, &timeline)).transpose()?;
        if starts.as_ref().is_some_and(|starts| starts.are_dates != hours.are_dates) {
            return Err(TimelineError::DatesAndHours {
                start: timeline.start,
                time: timeline.time,
            });
        }
        let used = [Some(patient), Some(time), unit, start, optional(&timeline.measure)?];
        let is_other = |column: &usize| !values.contains(column) && !used.contains(&Some(*column));
        let mut patients: Vec<Patient> = names
            .into_iter()
            .map(|name| Patient {
                name,
                rows: Vec::new(),
                lines: Vec::new(),
                times: Vec::new(),
                series: vec![Vec::new(); measures.len()],
            })
            .collect();

        let numbers: Vec<_> = values.iter().map(|&column| table.mixed_numbers(column)).collect();
        for row in 0..table.row_count() {
            let owner = codes[row]
                .ok_or_else(|| table.error_at(row, patient, "every row must name its patient"))?;
            let Some(time) = hours.by_row[row] else { continue };
            patients[owner].rows.push(row);
            patients[owner].lines.push((time, table.line(row)));
            patients[owner].times.push(time);
            for (place, (&column, numbers)) in values.iter().zip(&numbers).enumerate() {
                if let (Some(measure), Some(number)) =
                    (kinds.as_ref().map_or(Some(place), |kinds| kinds[row]), &numbers[row])
                {
                    let number = number.clone().unwrap_or(f64::NAN);
                    patients[owner].series[measure].push(Measurement {
                        time,
                        text: file.cell(row, column),
                        unit: unit.and_then(|unit| file.text(row, unit)).unwrap_or_default(),
                        number,
                        line: table.line(row),
                    });
                }
            }
        }
        patients.retain(|patient| !patient.times.is_empty());

        // These rows were passed over above, and are counted here.
        table.set_aside(&blank_in(&timeline.measure), |row| {
            kinds.as_ref().is_some_and(|kinds| kinds[row].is_none())
        });
        table.set_aside_blanks(&timeline.time)?;
        let mut records = Self {
            patient_column: file.names()[patient].clone(),
            measures: measures
                .into_iter()
                .map(|name| Measure { name, is_number: true, unit: String::new() })
                .collect(),
            patients,
            other_columns: (0..file.names().len()).filter(is_other).collect(),
            is_hourly: false,
            warnings: table.flow().remarks(&[]),
        };
        for Patient { times, .. } in &mut records.patients {
            times.sort_by(f64::total_cmp);
            times.dedup();
        }
        records.settle_units()?;
        records.put_in_order(&records.starts(&timeline, hours.are_dates, starts.as_ref())?);
        if hours.are_dates && timeline.start.is_empty() {
            records.warnings.push("hours count from each patient’s first row".into());
        }
        records.settle_kinds()?;
        let gaps = || records.patients.iter().flat_map(|patient| patient.times.windows(2));
        records.is_hourly = !is_long
            && 2 * gaps().filter(|pair| (pair[1] - pair[0] - 1.0).abs() < 1e-6).count()
                > gaps().count();
        Ok(records)
    }

    /// Counts hours from each patient's start, sorts by time, and counts an exact repeat once.
    fn put_in_order(&mut self, starts: &[f64]) {
        let mut repeats = 0;
        for (Patient { times, series, .. }, start) in self.patients.iter_mut().zip(starts) {
            // To the second, which removes the noise of subtracting dates.
            let since_start = |time: &mut f64| *time = ((*time - start) * 3600.0).round() / 3600.0;
            times.iter_mut().for_each(since_start);
            for own in series {
                for it in own.iter_mut() {
                    since_start(&mut it.time);
                }
                own.sort_by(|a, b| {
                    a.time
                        .total_cmp(&b.time)
                        .then(a.number.total_cmp(&b.number))
                        .then(a.text.cmp(b.text))
                });
                repeats += own.len();
                own.dedup_by(|a, b| {
                    a.time == b.time
                        && (a.number == b.number || level_key(a.text) == level_key(b.text))
                });
                repeats -= own.len();
            }
        }
        if repeats > 0 {
            self.warnings.push(format!(
                "counted once {} with the same patient, time and value as another",
                counted(repeats, "measurement")
            ));
        }
    }

    /// A measure that is mostly numbers must be all numbers.
    fn settle_kinds(&mut self) -> Result<(), TimelineError> {
        for (index, measure) in self.measures.iter_mut().enumerate() {
            let all = || self.patients.iter().flat_map(|patient| &patient.series[index]);
            let words = || all().filter(|it| it.number.is_nan());
            measure.is_number = 2 * words().count() < all().count().max(1);
            if let Some(word) = words().min_by_key(|it| it.line).filter(|_| measure.is_number) {
                return Err(measure.error(word, "is not a number, or could be read in two ways"));
            }
        }
        Ok(())
    }
}

impl Patient<'_> {
    /// The line of a row at this time, on the table's own clock.
    pub fn line_at(&self, time: f64) -> u64 {
        self.lines.iter().find(|&&(own, _)| own == time).map_or(0, |&(_, line)| line)
    }
}

impl Measure {
    pub fn error(&self, measurement: &Measurement, problem: &str) -> TimelineError {
        TimelineError::Measurement {
            line: measurement.line,
            measure: self.name.clone(),
            text: measurement.text.into(),
            problem: problem.into(),
        }
    }
}
