//! Stages of acute kidney injury in adults, hour by hour (KDIGO, Kidney Int Suppl 2012;2:1-138).
//!
//! | Stage | Creatinine | Mean urine output, mL/kg/h |
//! |---|---|---|
//! | 1 | Up 0.3 mg/dL in 48 hours, or 1.5 times in 7 days | Under 0.5 for 6 hours |
//! | 2 | Twice | Under 0.5 for 12 |
//! | 3 | Three times, or 4 mg/dL after a rise of stage 1; or dialysis | Under 0.3 for 24, or under 0.1 for 12 |
//!
//! As in mimic-code, the baseline is the lowest value in the window, both ends of which count.
//! Hour `h` is the time after `h − 1`, up to `h`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// 1.2 − 0.9 must count as 0.3.
const TOLERANCE: f64 = 1e-9;
/// After a longer gap, it is not known how many hours' urine a record holds.
const MAX_URINE_GAP: f64 = 12.0;
/// Hours, the limit in mL/kg/h, and the stage.
const OLIGURIA: [(i64, f64, u8); 4] = [(6, 0.5, 1), (12, 0.5, 2), (24, 0.3, 3), (12, 0.1, 3)];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum CreatinineUnit {
    #[serde(rename = "mg/dL")]
    Conventional,
    #[serde(rename = "µmol/L", alias = "umol/L", alias = "μmol/L")]
    Si,
    #[serde(rename = "mg/L")]
    PerLitre,
    #[serde(rename = "mmol/L")]
    Millimolar,
}

impl CreatinineUnit {
    pub const ALL: [Self; 4] = [Self::Conventional, Self::Si, Self::PerLitre, Self::Millimolar];

    pub fn name(self) -> &'static str {
        match self {
            Self::Conventional => "mg/dL",
            Self::Si => "µmol/L",
            Self::PerLitre => "mg/L",
            Self::Millimolar => "mmol/L",
        }
    }

    /// 1 mg/dL in this unit.
    pub fn factor(self) -> f64 {
        match self {
            Self::Conventional => 1.0,
            Self::Si => 88.4,
            Self::PerLitre => 10.0,
            Self::Millimolar => 0.0884,
        }
    }

    /// 0.3 and 4 mg/dL, as the guideline rounds them.
    fn rise_and_ceiling(self) -> [f64; 2] {
        match self {
            Self::Conventional => [0.3, 4.0],
            Self::Si => [26.5, 353.6],
            Self::PerLitre => [3.0, 40.0],
            Self::Millimolar => [0.0265, 0.3536],
        }
    }
}

/// Hours and a value, by ascending time.
pub type Series = [(f64, f64)];

pub struct Record<'a> {
    pub creatinine: &'a Series,
    pub unit: CreatinineUnit,
    /// In mL.
    pub urine: &'a Series,
    /// Whether the chart is hourly. A volume is then that of its hour alone, and not of the time
    /// since the one before.
    pub is_hourly: bool,
    /// In kg, and positive.
    pub weight: &'a Series,
    /// Above zero while on it.
    pub dialysis: &'a Series,
}

/// By each criterion. `None` where it cannot be judged.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stages {
    pub urine: Option<u8>,
    pub absolute: Option<u8>,
    pub relative: Option<u8>,
    pub dialysis: Option<u8>,
}

impl Stages {
    pub fn overall(self) -> Option<u8> {
        self.urine.max(self.absolute).max(self.relative).max(self.dialysis)
    }
}

pub fn hour_of(time: f64) -> i64 {
    (time - TOLERANCE).ceil() as i64
}

impl Record<'_> {
    /// The hours at which any criterion can be judged.
    pub fn stages(&self) -> BTreeMap<i64, Stages> {
        let mut hours = BTreeMap::<i64, Stages>::new();
        let [rise, ceiling] = self.unit.rise_and_ceiling();
        for (index, &(time, value)) in self.creatinine.iter().enumerate() {
            // Two results at one time are not a rise.
            let lowest = |window: f64| {
                let earlier = self.creatinine[..index]
                    .iter()
                    .rev()
                    .take_while(|(then, _)| time - then <= window + TOLERANCE);
                earlier
                    .filter(|(then, _)| *then < time)
                    .fold(value, |lowest, (_, other)| other.min(lowest))
            };
            let reaches = |amount: f64, limit: f64| amount >= limit - TOLERANCE;
            let (has_risen, ratio) = (reaches(value - lowest(48.0), rise), value / lowest(168.0));
            let is_acute = has_risen || reaches(ratio, 1.5);
            let absolute =
                if is_acute && reaches(value, ceiling) { 3 } else { u8::from(has_risen) };
            let relative =
                [1.5, 2.0, 3.0].into_iter().filter(|&limit| reaches(ratio, limit)).count() as u8;
            let stages = hours.entry(hour_of(time)).or_default();
            (stages.absolute, stages.relative) =
                (stages.absolute.max(Some(absolute)), stages.relative.max(Some(relative)));
        }
        for &(time, status) in self.dialysis {
            let stages = hours.entry(hour_of(time)).or_default();
            stages.dialysis = stages.dialysis.max(Some(if status > 0.0 { 3 } else { 0 }));
        }
        let rates = self.urine_rates();
        for (index, &(hour, _)) in rates.iter().enumerate() {
            // `None` if one of the window's hours is not covered.
            let mean = |window: i64| {
                let latest = &rates[(index + 1).checked_sub(window as usize)?..=index];
                let total: f64 = latest.iter().map(|(_, rate)| rate).sum();
                (latest[0].0 == hour - window + 1).then_some(total / window as f64)
            };
            let stage = |(window, limit, stage)| {
                Some(if mean(window)? < limit - TOLERANCE { stage } else { 0 })
            };
            if let Some(stage) = OLIGURIA.into_iter().filter_map(stage).max() {
                hours.entry(hour).or_default().urine = Some(stage);
            }
        }
        hours
    }

    /// In mL/kg, for each hour that the records wholly cover, in order.
    fn urine_rates(&self) -> Vec<(i64, f64)> {
        // The volume, and the share of the hour that is covered.
        let mut hours = BTreeMap::<i64, [f64; 2]>::new();
        let mut previous = f64::NEG_INFINITY;
        // In an hourly chart, urine may still be measured only every few hours.
        let an_hour_apart =
            self.urine.array_windows().filter(|[a, b]| b.0 - a.0 < 1.0 + TOLERANCE).count();
        let is_hourly = self.is_hourly && 2 * an_hour_apart >= self.urine.len().saturating_sub(1);
        for together in self.urine.chunk_by(|a, b| a.0 == b.0) {
            let (end, volume) =
                (together[0].0, together.iter().map(|(_, volume)| volume).sum::<f64>());
            let since = std::mem::replace(&mut previous, end);
            let start = if is_hourly { since.max(end - 1.0) } else { since };
            if end - start <= MAX_URINE_GAP {
                for hour in start.floor() as i64 + 1..=hour_of(end) {
                    let overlap = end.min(hour as f64) - start.max(hour as f64 - 1.0);
                    let [sum, covered] = hours.entry(hour).or_default();
                    (*sum, *covered) =
                        (*sum + volume * overlap / (end - start), *covered + overlap);
                }
            }
        }
        let weight = |hour: i64| {
            let so_far = self.weight.partition_point(|(time, _)| hour_of(*time) <= hour);
            self.weight.get(so_far.saturating_sub(1))
        };
        let whole = hours.into_iter().filter(|(_, [_, covered])| *covered > 1.0 - 1e-6);
        whole.filter_map(|(hour, [volume, _])| Some((hour, volume / weight(hour)?.1))).collect()
    }
}
