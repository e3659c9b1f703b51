//! Maps values to positions, and finds round values to label.

use riskglass_core::Range;
use riskglass_core::math::round_step;
use riskglass_core::text::significant;

use crate::scene::Align;
use crate::{Font, Frame, Ink, Scene};

const MAX_TICKS: usize = 100;
const ROUNDING_NOISE: f64 = 1e-12;

/// What an axis measures.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dimension {
    pub title: String,
    /// Values are shares, shown as percentages.
    pub percent: bool,
    /// `None` fits the axis to the data.
    pub range: Option<Range>,
}

impl Dimension {
    pub fn plain(title: &str) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    pub fn percent(title: &str) -> Self {
        Self { percent: true, ..Self::plain(title) }
    }

    /// Ignored unless `low` is below `high`.
    pub fn between(self, low: f64, high: f64) -> Self {
        Self { range: (low < high).then_some(Range { low, high }), ..self }
    }

    /// Empty for NaN.
    pub(crate) fn show(&self, value: f64) -> String {
        self.show_finer(value, 0)
    }

    /// With as many digits as it takes to tell neighbours apart.
    pub(crate) fn show_apart(&self, values: &[f64]) -> Vec<String> {
        const MAX_EXTRA_DIGITS: u8 = 3;
        let are_apart = |&extra: &u8| {
            values
                .array_windows()
                .all(|&[a, b]| a == b || self.show_finer(a, extra) != self.show_finer(b, extra))
        };
        let extra = (0..MAX_EXTRA_DIGITS).find(are_apart).unwrap_or(MAX_EXTRA_DIGITS);
        values.iter().map(|&value| self.show_finer(value, extra)).collect()
    }

    fn show_finer(&self, value: f64, extra_digits: u8) -> String {
        match self.percent {
            _ if value.is_nan() => String::new(),
            true => {
                format!("{:.*}%", usize::from(1 + extra_digits), 100.0 * value).replace('-', "−")
            }
            false if value.abs() < ROUNDING_NOISE => "0".into(),
            false => significant(value, 3 + i32::from(extra_digits)).replace('-', "−"),
        }
    }

    pub(crate) fn show_range(&self, range: Option<Range>) -> String {
        range
            .map(|range| format!("{} to {}", self.show(range.low), self.show(range.high)))
            .unwrap_or_default()
    }

    pub(crate) fn tick(&self, value: f64) -> String {
        let text = if self.percent {
            format!("{}%", significant(100.0 * value, 6))
        } else {
            significant(value, 6)
        };
        text.replace('-', "−")
    }

    pub(crate) fn axis(
        &self,
        values: &mut dyn Iterator<Item = f64>,
        positions: [f64; 2],
        spacing: f64,
    ) -> Axis {
        match self.range {
            Some(Range { low, high }) => Axis { values: [low, high], positions },
            None => Axis::around(values, 0.01, positions, spacing),
        }
    }

    /// Draws the ticks' labels and the title under a level axis. Returns where they end.
    pub(crate) fn draw_labels(
        &self,
        scene: &mut Scene,
        frame: Frame,
        axis: Axis,
        spacing: f64,
        top: f64,
    ) -> f64 {
        for tick in axis.ticks(spacing) {
            scene.text(
                self.tick(tick),
                (axis.position(tick), top + 12.0),
                Font::SMALL,
                Align::Middle,
                Ink::Muted,
            );
        }
        let title = frame.fit(&self.title, Font::SMALL, frame.width);
        let middle = axis.positions[0]
            .midpoint(axis.positions[1])
            .min(frame.width - frame.text_width(&title, Font::SMALL) / 2.0);
        scene.text(title, (middle, top + 30.0), Font::SMALL, Align::Middle, Ink::Text);
        top + 40.0
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Axis {
    pub values: [f64; 2],
    pub positions: [f64; 2],
}

impl Axis {
    /// Reaches from the round value below all `values` to the one above them.
    pub fn around(
        values: &mut dyn Iterator<Item = f64>,
        min_span: f64,
        positions: [f64; 2],
        spacing: f64,
    ) -> Self {
        let widen = |[low, high]: [f64; 2], value: f64| [low.min(value), high.max(value)];
        let [low, high] =
            values.filter(|value| value.is_finite()).fold([f64::MAX, f64::MIN], widen);
        let low = if low > high { 0.0 } else { low };
        let high = high.max(low + min_span.max(low.abs() * 1e-9));
        let step = Self { values: [low, high], positions }.step(spacing);
        Self { values: [(low / step).floor() * step, (high / step).ceil() * step], positions }
    }

    pub fn position(self, value: f64) -> f64 {
        let along = (value - self.values[0]) / (self.values[1] - self.values[0]);
        self.positions[0] + along * (self.positions[1] - self.positions[0])
    }

    /// The position of the nearest value that is on the axis.
    pub fn within(self, value: f64) -> f64 {
        self.position(value.max(self.values[0]).min(self.values[1]))
    }

    pub fn contains(self, value: f64) -> bool {
        (self.values[0]..=self.values[1]).contains(&value)
    }

    /// Round values at least `spacing` pixels apart.
    pub fn ticks(self, spacing: f64) -> impl Iterator<Item = f64> {
        let step = self.step(spacing);
        let [first, last] =
            [(self.values[0] / step - 1e-9).ceil(), (self.values[1] / step + 1e-9).floor()];
        (first as i64..=last as i64).take(MAX_TICKS).map(move |multiple| multiple as f64 * step)
    }

    fn step(self, spacing: f64) -> f64 {
        let length = (self.positions[1] - self.positions[0]).abs().max(spacing);
        round_step((self.values[1] - self.values[0]) * spacing / length)
    }
}
