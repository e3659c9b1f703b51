//! Reports as printable HTML documents, and a study's results as tables and figures.
//!
//! The reports follow the numbered items of TRIPOD+AI (Collins et al., BMJ 2024;385:e078378), with
//! headings in our own words. What only the author can know is marked for them to supply.

mod case_mix;
pub mod cohort;
pub mod comparison;
mod development;
mod figure;
mod finding;
mod html;
pub mod performance;
pub mod validation;

pub use case_mix::Described;
pub use development::development;
pub use figure::{Figure, FigureWidth};
pub use finding::{Finding, regression};
