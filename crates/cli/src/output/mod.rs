//! Results as text and as saved files, and the hints that follow an error.

pub mod findings;
pub mod hints;
mod png;
pub mod summary;
