//! Charts. Each lays itself out as a [`Scene`] in CSS pixels, which plotters then draws on any
//! backend at any pixel ratio.

mod axis;
pub mod bars;
pub mod breakdown;
pub mod curves;
mod draw;
pub mod flow;
pub mod gauge;
pub mod heat_map;
pub mod icons;
mod lanes;
mod legend;
pub mod nomogram;
pub mod overlay;
mod palette;
pub mod patterns;
pub mod plot;
mod scene;
pub mod survival;
pub mod swarm;
pub mod tables;
pub mod waterfall;

pub use axis::Dimension;
pub use draw::{FONT_FAMILY, SUBPIXELS};
pub use palette::{Ink, Palette};
pub use scene::{Font, Frame, Region, Scene};

/// A chart, and the same numbers for those who cannot see it.
pub trait Drawing: Send + Sync {
    fn scene(&self, frame: Frame) -> Scene;
    fn table(&self) -> Table;
}

/// The first cell of each row is its heading.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub headings: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(headings: &[&str], rows: Vec<Vec<String>>) -> Self {
        Self { headings: headings.iter().map(|&heading| heading.into()).collect(), rows }
    }

    /// Its rows with each cell on one line, for a spreadsheet: `0.820 (0.801 to 0.839)`.
    pub fn flat_rows(&self) -> Vec<Vec<String>> {
        let flat = |cell: &String| {
            cell.split_once('\n').map_or(cell.clone(), |(main, small)| format!("{main} ({small})"))
        };
        self.rows.iter().map(|row| row.iter().map(flat).collect()).collect()
    }
}
