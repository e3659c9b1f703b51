//! A progress bar, when stderr is a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(action: &'static str, count: usize, unit: &str) -> Self {
        let template =
            format!("{{msg}} {{wide_bar}} {{human_pos}}/{{human_len}} {unit}, {{eta}} left");
        let style = ProgressStyle::with_template(&template)
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        Self(
            ProgressBar::new(count as u64)
                .with_style(style)
                .with_message(action)
                .with_finish(ProgressFinish::AndClear),
        )
    }

    pub fn advance(&self, count: usize) {
        self.0.inc(count as u64);
    }

    /// Lets `print` write while the bar is out of the way.
    pub fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        self.0.suspend(print)
    }
}
