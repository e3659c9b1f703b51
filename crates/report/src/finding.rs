//! A titled table or chart, which the page shows as a card and the CLI prints or saves.

use std::sync::Arc;

use riskglass_charts::{Drawing, Table, tables};
use riskglass_core::Input;
use riskglass_core::printed::Printed;

use crate::FigureWidth;

#[derive(Clone)]
pub struct Finding {
    /// Short enough to name a sheet of a workbook.
    pub title: &'static str,
    pub note: String,
    pub table: Table,
    pub chart: Option<Arc<dyn Drawing>>,
    /// Whether the table is for reading, and not only the data behind the chart.
    pub is_for_reading: bool,
    /// That which suits its chart.
    pub width: FigureWidth,
}

impl Finding {
    pub(crate) fn table(title: &'static str, note: impl Into<String>, table: Table) -> Self {
        Self {
            title,
            note: note.into(),
            table,
            chart: None,
            is_for_reading: true,
            width: FigureWidth::TwoColumns,
        }
    }

    pub(crate) fn chart(
        title: &'static str,
        note: impl Into<String>,
        chart: impl Drawing + 'static,
    ) -> Self {
        Self { is_for_reading: false, ..Self::table(title, note, chart.table()).with_chart(chart) }
    }

    pub(crate) fn with_chart(self, chart: impl Drawing + 'static) -> Self {
        Self { chart: Some(Arc::new(chart)), ..self }
    }

    pub fn file_stem(&self) -> String {
        self.title.to_lowercase().replace(' ', "-").replace('’', "")
    }

    /// The table with its title and note, as a word processor pastes it.
    pub fn pasteable(&self) -> String {
        crate::html::pasteable(self).into_string()
    }
}

pub(crate) fn p_value(p: Option<f64>) -> String {
    p.map(|p| if p < 0.001 { "<0.001".into() } else { format!("{p:.3}") }).unwrap_or_default()
}

pub(crate) fn headings<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    names.into_iter().map(String::from).collect()
}

/// A regression's ratios and its nomogram, as far as it has them.
pub fn regression(printed: &Printed, inputs: &[Input]) -> Vec<Finding> {
    let title = if printed.are_hazard_ratios { "Hazard ratios" } else { "Odds ratios" };
    let ratios = (!printed.ratios.is_empty())
        .then(|| Finding::table(title, tables::RATIOS_NOTE, tables::ratios(printed, inputs)));
    let nomogram = printed
        .nomogram
        .clone()
        .map(|nomogram| Finding::chart("Nomogram", tables::NOMOGRAM_NOTE, nomogram));
    ratios.into_iter().chain(nomogram).collect()
}
