//! What exploring a cohort finds, as titled tables and charts. The page and the CLI show the same.

mod baseline;
mod blanks;
mod survival;
mod votes;

use std::sync::Arc;

use riskglass_charts::{Drawing, Palette, Table};
use riskglass_core::card::Flow;

pub use baseline::baseline;
pub use blanks::blanks;
pub use survival::survival;
pub use votes::votes;

const SVG_WIDTH: f64 = 680.0;

#[derive(Clone)]
pub struct Finding {
    /// Short enough to name a sheet of a workbook.
    pub title: &'static str,
    pub note: String,
    pub table: Table,
    pub chart: Option<Arc<dyn Drawing>>,
    /// Whether the table is for reading, and not only the data behind the chart.
    pub is_for_reading: bool,
}

impl Finding {
    fn table(title: &'static str, note: impl Into<String>, table: Table) -> Self {
        Self { title, note: note.into(), table, chart: None, is_for_reading: true }
    }

    fn chart(title: &'static str, note: impl Into<String>, chart: impl Drawing + 'static) -> Self {
        Self { is_for_reading: false, ..Self::table(title, note, chart.table()).with_chart(chart) }
    }

    fn with_chart(self, chart: impl Drawing + 'static) -> Self {
        Self { chart: Some(Arc::new(chart)), ..self }
    }

    pub fn file_stem(&self) -> String {
        self.title.to_lowercase().replace(' ', "-")
    }

    /// The chart as a picture that stands alone.
    pub fn svg(&self) -> Option<String> {
        let frame = crate::html::frame(SVG_WIDTH);
        Some(
            self.chart
                .as_ref()?
                .scene(frame)
                .framed(frame, self.title, "")
                .to_svg(Palette::default()),
        )
    }
}

pub fn flow(flow: &Flow) -> Finding {
    let note = if flow.left_out.is_empty() {
        "No row was left out."
    } else {
        "A row is counted at the first step that leaves it out."
    };
    Finding::chart("Who is included", note, flow.clone())
}

fn p_value(p: Option<f64>) -> String {
    p.map(|p| if p < 0.001 { "<0.001".into() } else { format!("{p:.3}") }).unwrap_or_default()
}

fn headings<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    names.into_iter().map(String::from).collect()
}
