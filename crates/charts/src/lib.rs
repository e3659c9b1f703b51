//! Charts. Each lays itself out as a [`Scene`] in CSS pixels, which plotters then draws on any
//! backend at any pixel ratio.

mod axis;
mod draw;
pub mod gauge;
mod palette;
mod scene;
pub mod waterfall;

pub use draw::{FONT_FAMILY, SUBPIXELS};
pub use palette::{Ink, Palette};
pub use scene::{Font, Frame, Scene};
