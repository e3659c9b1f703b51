//! KDIGO stages from timed measurements, and the label that follows from them.

use std::collections::BTreeMap;

use riskglass_core::input::level_key;
use riskglass_core::text::{counted, unit_key};
use riskglass_stats::kdigo::{CreatinineUnit, Record, Stages, hour_of};
use riskglass_table::Table;

use super::error::TimelineError;
use super::layout::with_usual_names;
use super::records::{Measurement, Records};
use super::units::{check_plausible, creatinine_unit, creatinine_unit_named};
use crate::recipe::{Aki, Timeline};

pub(super) const ALREADY: &str = "with kidney injury already in the window";
pub(super) const NOT_ASSESSED: &str = "with nothing to stage after the window";

/// A row for each hour in which a patient has a measurement or a stage.
pub fn stages(table: &Table, timeline: &Timeline) -> Result<Table, TimelineError> {
    let mut records = Records::read(table, timeline)?;
    let by_patient = stage(&mut records, &timeline.aki.clone().unwrap_or_default())?;
    let mut rows = Vec::new();
    for (patient, mut hours) in records.patients.iter().zip(by_patient) {
        for &time in &patient.times {
            hours.entry(hour_of(time)).or_default();
        }
        rows.extend(hours.into_iter().map(|(hour, it)| {
            let stages = [it.urine, it.absolute, it.relative, it.dialysis, it.overall()]
                .map(|stage| stage.map(|stage| stage.to_string()).unwrap_or_default());
            [patient.name.clone(), hour.to_string()].into_iter().chain(stages).collect()
        }));
    }
    let names = [
        &records.patient_column,
        "hour",
        "urine_stage",
        "absolute_creatinine_stage",
        "relative_creatinine_stage",
        "dialysis_stage",
        "stage",
    ];
    Ok(Table::from_rows(names.map(String::from).into(), rows, records.warnings))
}

/// For each patient, whether they reach any stage after the window and by the horizon, or else why
/// they are left out.
pub(super) fn labels(
    records: &mut Records,
    aki: &Aki,
    window_end: f64,
    is_for_training: bool,
) -> Result<Vec<Result<bool, &'static str>>, TimelineError> {
    let horizon = i64::from(aki.horizon.ok_or(TimelineError::NoHorizon)?);
    let ends: Vec<i64> = records
        .patients
        .iter()
        .filter_map(|patient| patient.times.last())
        .map(|&time| hour_of(time))
        .collect();
    let longest = ends.iter().copied().max().unwrap_or_default();
    if horizon > longest && is_for_training {
        return Err(TimelineError::HorizonBeyondFollowUp { horizon, longest });
    }
    let (window_end, worst) =
        (hour_of(window_end), |hours: &mut dyn Iterator<Item = (&i64, &Stages)>| {
            hours.filter_map(|(_, stages)| stages.overall()).max()
        });
    let label = |hours: BTreeMap<i64, Stages>| match (
        worst(&mut hours.range(..=window_end)),
        worst(&mut hours.range(window_end + 1..=horizon)),
    ) {
        (Some(1..), _) => Err(ALREADY),
        _ if horizon > longest => Err(NOT_ASSESSED),
        (_, stage) => stage.map(|stage| stage > 0).ok_or(NOT_ASSESSED),
    };
    let labels: Vec<_> = stage(records, aki)?.into_iter().map(label).collect();
    let left_early = labels
        .iter()
        .zip(ends)
        .filter(|&(label, end)| *label == Ok(false) && end < window_end.midpoint(horizon))
        .count();
    if left_early > 0 {
        records.warnings.push(format!(
            "{} with no injury had no record after hour {}, and count as having none",
            counted(left_early, "patient"),
            window_end.midpoint(horizon)
        ));
    }
    Ok(labels)
}

fn stage(records: &mut Records, aki: &Aki) -> Result<Vec<BTreeMap<i64, Stages>>, TimelineError> {
    let names: Vec<String> = records.measures.iter().map(|measure| measure.name.clone()).collect();
    let aki = with_usual_names(aki.clone(), &names);
    if aki.creatinine.is_empty() && aki.urine.is_empty() {
        return Err(TimelineError::NothingToStage(names));
    }
    let creatinine = series(records, &aki.creatinine, "creatinine", f64::MIN_POSITIVE)?;
    let urine = series(records, &aki.urine, "urine output", 0.0)?;
    let weight = series(records, &aki.weight, "weight", f64::MIN_POSITIVE)?;
    let dialysis = series(records, &aki.dialysis, "dialysis", 0.0)?;

    let unit_of = |name: &str| {
        records
            .measures
            .iter()
            .find(|it| level_key(&it.name) == level_key(name))
            .map_or("", |it| &it.unit)
    };
    for (name, needed) in [(&aki.urine, "mL"), (&aki.weight, "kg")] {
        if !unit_of(name).is_empty() && unit_key(unit_of(name)) != unit_key(needed) {
            return Err(TimelineError::OtherUnit {
                measure: name.clone(),
                found: unit_of(name).into(),
                needed,
            });
        }
    }
    check_plausible(&urine, &weight, &dialysis)?;
    let stated = aki.unit.or(creatinine_unit_named(unit_of(&aki.creatinine)));
    let unit = creatinine_unit(&creatinine, stated)?;
    if unit == CreatinineUnit::Si && stated.is_none() {
        records.warnings.push("took creatinine to be in µmol/L".into());
    }
    let unweighed = urine
        .iter()
        .zip(&weight)
        .filter(|(urine, weight)| !urine.is_empty() && weight.is_empty())
        .count();
    if unweighed > 0 {
        records.warnings.push(format!(
            "{} had no weight, so their urine output was not staged",
            counted(unweighed, "patient")
        ));
    }

    let stages = |patient: usize| {
        Record {
            creatinine: &creatinine[patient],
            unit,
            urine: &urine[patient],
            is_hourly: records.is_hourly,
            weight: &weight[patient],
            dialysis: &dialysis[patient],
        }
        .stages()
    };
    Ok((0..records.patients.len()).map(stages).collect())
}

/// Each patient's values of a measure. Those under `lowest` are impossible, and are counted blanks.
fn series(
    records: &mut Records,
    name: &str,
    role: &str,
    lowest: f64,
) -> Result<Vec<Vec<(f64, f64)>>, TimelineError> {
    if name.is_empty() {
        records.warnings.push(format!("found no measure of {role}"));
        return Ok(vec![Vec::new(); records.patients.len()]);
    }
    let index =
        records.measures.iter().position(|measure| level_key(&measure.name) == level_key(name));
    let index = index.ok_or_else(|| TimelineError::NoSuchMeasure(name.into()))?;
    let read = |it: &Measurement| match level_key(it.text).as_str() {
        _ if !it.number.is_nan() => Ok((it.time, it.number)),
        "yes" | "y" | "1" if role == "dialysis" => Ok((it.time, 1.0)),
        "no" | "n" | "0" if role == "dialysis" => Ok((it.time, 0.0)),
        _ => Err(records.measures[index].error(it, "is not a number")),
    };
    let mut all: Vec<Vec<(f64, f64)>> = records
        .patients
        .iter()
        .map(|patient| patient.series[index].iter().map(read).collect())
        .collect::<Result<_, _>>()?;
    let impossible = all.iter().flatten().filter(|(_, value)| *value < lowest).count();
    for own in &mut all {
        own.retain(|(_, value)| *value >= lowest);
    }
    if impossible > 0 {
        records.warnings.push(format!(
            "took {} of “{name}” as blank in staging",
            counted(impossible, "impossible value")
        ));
    }
    Ok(all)
}
