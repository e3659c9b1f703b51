//! Maps values to positions, and finds round values to label.

#[derive(Clone, Copy)]
pub(crate) struct Axis {
    pub values: [f64; 2],
    pub positions: [f64; 2],
}

impl Axis {
    /// Reaches from the round value below all `values` to the one above them.
    pub fn around(
        values: impl IntoIterator<Item = f64>,
        min_span: f64,
        positions: [f64; 2],
        spacing: f64,
    ) -> Self {
        let widen = |[low, high]: [f64; 2], value: f64| [low.min(value), high.max(value)];
        let [low, high] = values.into_iter().fold([f64::MAX, f64::MIN], widen);
        let high = high.max(low + min_span);
        let step = Self { values: [low, high], positions }.step(spacing);
        Self { values: [(low / step).floor() * step, (high / step).ceil() * step], positions }
    }

    pub fn position(self, value: f64) -> f64 {
        let along = (value - self.values[0]) / (self.values[1] - self.values[0]);
        self.positions[0] + along * (self.positions[1] - self.positions[0])
    }

    pub fn contains(self, value: f64) -> bool {
        (self.values[0]..=self.values[1]).contains(&value)
    }

    /// Round values at least `spacing` pixels apart.
    pub fn ticks(self, spacing: f64) -> impl Iterator<Item = f64> {
        let step = self.step(spacing);
        let [first, last] =
            [(self.values[0] / step - 1e-9).ceil(), (self.values[1] / step + 1e-9).floor()];
        (first as i64..=last as i64).map(move |multiple| multiple as f64 * step)
    }

    fn step(self, spacing: f64) -> f64 {
        let length = (self.positions[1] - self.positions[0]).abs().max(spacing);
        let least = (self.values[1] - self.values[0]) * spacing / length;
        let power = libm::exp10(libm::log10(least).floor());
        [1.0, 2.0, 5.0]
            .map(|digit| digit * power)
            .into_iter()
            .find(|&step| step >= least)
            .unwrap_or(10.0 * power)
    }
}
