//! Warnings, notes and progress, which all go to stderr.

pub mod progress;

use std::io::Write;

pub fn warn(warnings: &[impl std::fmt::Display]) {
    for warning in warnings {
        tell(&format!("warning: {warning}"));
    }
}

/// Unlike `eprintln!`, does not panic if stderr is closed.
pub fn tell(line: &str) {
    writeln!(std::io::stderr(), "{line}").ok();
}
