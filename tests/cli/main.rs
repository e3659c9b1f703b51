//! The `riskglass` program, run as a user runs it.
#![cfg(test)]

mod applying;
mod comparing;
mod datasets;
mod describing;
mod exploring;
mod hazards;
mod importing;
mod importing_formulas;
mod importing_libraries;
mod limits;
mod pitfalls;
mod report;
mod scoring;
mod shipped;
mod support;
mod support2;
mod timelines;
mod training;
mod validating;
