//! What a model's author says of it.

use serde::{Deserialize, Serialize};

use crate::math::Range;

/// The author's own words. Any of them may be empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct About {
    /// What is predicted: "Death in hospital".
    pub title: String,
    pub population: String,
    /// When the inputs are known: "Study day 3".
    pub moment: String,
    /// The data's short name: "SUPPORT".
    pub source: String,
    pub credit: String,
    pub limits: Vec<String>,
    /// Completes "patients who …" and "would have …" for those with the event: "died".
    pub with_event: String,
    /// The same for the others: "survived".
    pub without_event: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub use_when: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub avoid_when: String,
    /// What others have published of its performance, each with its citation.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<String>,
    /// Where the bands come from.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub bands_source: String,
    /// By ascending risk, at the model's own horizon. The first is from zero.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bands: Vec<Band>,
}

/// A named stretch of risk, which ends where the next begins.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Band {
    pub from: f64,
    pub name: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub advice: String,
}

impl About {
    pub fn has_sound_bands(&self) -> bool {
        self.bands.first().is_none_or(|first| first.from == 0.0)
            && self.bands.is_sorted_by(|lower, higher| lower.from < higher.from)
            && self.bands.iter().all(|band| band.from < 1.0 && !band.name.trim().is_empty())
    }

    /// The bands that a range of risk touches.
    pub fn bands_of(&self, range: Range) -> &[Band] {
        let [first, last] = [range.low, range.high]
            .map(|risk| self.bands.partition_point(|band| band.from <= risk));
        self.bands.get(first.saturating_sub(1)..last).unwrap_or_default()
    }

    /// Completes "patients who …" for those with the event, and for those without.
    pub fn outcomes(&self) -> [&str; 2] {
        [(&self.with_event, "had the event"), (&self.without_event, "avoided the event")]
            .map(|(own, fallback)| if own.is_empty() { fallback } else { own.as_str() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_risk_on_a_boundary_is_in_the_higher_band_and_a_range_can_touch_several() {
        let band = |from: f64| Band { from, name: from.to_string(), advice: String::new() };
        let about = About { bands: [0.0, 0.06, 0.2].map(band).into(), ..About::default() };
        let touched = |low, high| about.bands_of(Range { low, high });
        assert_eq!(touched(0.06, 0.06), [band(0.06)]);
        assert_eq!(touched(0.01, 0.1), [band(0.0), band(0.06)]);
        assert_eq!(touched(0.5, 1.0), [band(0.2)]);
        assert!(About::default().bands_of(Range { low: 0.1, high: 0.2 }).is_empty());
    }
}
