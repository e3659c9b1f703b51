//! The units of timed measures: those that a table states, and those that its values allow.

use std::ops::RangeInclusive;

use riskglass_core::input::units::tidy;
use riskglass_core::math::{quantile, sorted};
use riskglass_core::text::unit_key;
use riskglass_stats::kdigo::CreatinineUnit;

use super::error::TimelineError;
use super::records::Records;

/// In mg/dL: a cohort's median creatinine that leaves no doubt of its unit, and any that it can have.
const EVIDENT_MEDIAN: RangeInclusive<f64> = 0.3..=5.0;
const POSSIBLE_MEDIAN: RangeInclusive<f64> = 0.2..=20.0;
/// Of adults, in kg.
const MEDIAN_WEIGHT: RangeInclusive<f64> = 25.0..=150.0;
/// No cohort's largest volume of urine is this small in mL.
const MIN_LARGEST_VOLUME: f64 = 10.0;

pub(super) fn creatinine_unit_named(name: &str) -> Option<CreatinineUnit> {
    CreatinineUnit::ALL.into_iter().find(|unit| unit_key(unit.name()) == unit_key(name))
}

impl Records<'_> {
    /// Puts each measure in the unit of its first row. Only creatinine can be converted.
    pub(super) fn settle_units(&mut self) -> Result<(), TimelineError> {
        for (index, measure) in self.measures.iter_mut().enumerate() {
            let all = self.patients.iter().flat_map(|patient| &patient.series[index]);
            let Some(first) = all.filter(|it| !it.unit.is_empty()).min_by_key(|it| it.line) else {
                continue;
            };
            measure.unit = first.unit.into();
            let is_creatinine = measure.name.to_lowercase().starts_with("crea");
            let all = self.patients.iter_mut().flat_map(|patient| &mut patient.series[index]);
            for it in all.filter(|it| {
                !it.unit.is_empty()
                    && it.unit != measure.unit
                    && unit_key(it.unit) != unit_key(&measure.unit)
            }) {
                let units =
                    creatinine_unit_named(it.unit).zip(creatinine_unit_named(&measure.unit));
                let (from, to) = units.filter(|_| is_creatinine).ok_or_else(|| {
                    measure.error(
                        it,
                        &format!(
                            "is in {}, and earlier rows are in {}; convert them to one unit",
                            it.unit, measure.unit
                        ),
                    )
                })?;
                it.number = tidy(it.number / from.factor() * to.factor());
            }
        }
        Ok(())
    }
}

/// Each patient's hours and values.
type Series = [Vec<(f64, f64)>];

fn values(series: &Series) -> Vec<f64> {
    sorted(series.iter().flatten().map(|&(_, value)| value))
}

/// The `stated` unit if the values can be in it, or else the one that they evidently are in.
pub(super) fn creatinine_unit(
    series: &Series,
    stated: Option<CreatinineUnit>,
) -> Result<CreatinineUnit, TimelineError> {
    let values = values(series);
    if values.is_empty() {
        return Ok(CreatinineUnit::Conventional);
    }
    let median = quantile(&values, 0.5);
    match stated {
        Some(unit) if POSSIBLE_MEDIAN.contains(&(median / unit.factor())) => Ok(unit),
        Some(_) => Err(TimelineError::CreatinineNotInUnit(median)),
        None => [CreatinineUnit::Conventional, CreatinineUnit::Si]
            .into_iter()
            .find(|unit| EVIDENT_MEDIAN.contains(&(median / unit.factor())))
            .ok_or(TimelineError::UnclearCreatinineUnit(median)),
    }
}

/// Refuses values that cannot be in mL, in kg, or a dialysis status.
pub(super) fn check_plausible(
    urine: &Series,
    weight: &Series,
    dialysis: &Series,
) -> Result<(), TimelineError> {
    let [urine, weight, dialysis] = [urine, weight, dialysis].map(values);
    if urine.last() < Some(&MIN_LARGEST_VOLUME) && urine.iter().any(|volume| volume.fract() != 0.0)
    {
        Err(TimelineError::UrineNotInMillilitres)
    } else if !weight.is_empty() && !MEDIAN_WEIGHT.contains(&quantile(&weight, 0.5)) {
        Err(TimelineError::WeightNotInKilograms(quantile(&weight, 0.5)))
    } else if dialysis.first() > Some(&0.0) && dialysis.contains(&2.0) {
        Err(TimelineError::DialysisCodes)
    } else {
        Ok(())
    }
}
