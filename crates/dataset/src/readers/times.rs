//! Numbers that stand for dates or durations, as text.

use std::fmt::Write;

use chrono::{DateTime, NaiveTime};

use crate::{Column, Texts, Values, duration_text};

pub(super) const DAY: f64 = 86_400.0;
/// SAS and Stata count from 1960. In seconds from 1970.
pub(super) const YEAR_1960: f64 = -3653.0 * DAY;

impl Column {
    /// `to_seconds` gives the seconds since 1970 that one of its numbers stands for.
    pub(super) fn make_dates(&mut self, to_seconds: impl Fn(f64) -> f64) {
        self.rewrite(|number, text| {
            let Some(moment) = DateTime::from_timestamp(to_seconds(number).round() as i64, 0)
            else {
                return;
            };
            let moment = moment.naive_utc();
            if moment.time() == NaiveTime::MIN {
                write!(text, "{}", moment.date())
            } else {
                write!(text, "{moment}")
            }
            .ok();
        });
    }

    /// Its numbers count units of this many `seconds`.
    pub(super) fn make_durations(&mut self, seconds: f64) {
        self.rewrite(|number, text| text.push_str(&duration_text(number * seconds)));
    }

    fn rewrite(&mut self, write: impl Fn(f64, &mut String)) {
        let Values::Numbers(numbers) = &self.values else { return };
        let (mut texts, mut text) = (Texts::default(), String::new());
        for &number in numbers {
            text.clear();
            if number.is_finite() {
                write(number, &mut text);
            }
            texts.push(&text);
        }
        self.values = Values::Texts(texts);
    }
}
