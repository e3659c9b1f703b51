//! Ordinary files that are easy to misread. Each gives its right result, or a stop that says how to go on.

mod cells;
mod events;
mod files;
mod layouts;
mod mending;
mod patients;
mod redcap;
mod timed;

use serde_json::Value;

use crate::support::{Folder, Run};

fn folder() -> Folder {
    Folder::with(&["tests/fixtures/pitfalls"])
}

/// A quick training into `m.rgm`.
fn train(arguments: &str) -> String {
    format!("train {arguments} --recipe small.toml -o m.rgm")
}

fn inputs(run: &Run) -> Vec<&str> {
    let line = run.stdout.lines().find_map(|line| line.strip_prefix("Inputs: ")).unwrap();
    let mut names: Vec<&str> = line.split(", ").collect();
    names.sort();
    names
}

/// The first figure of the last line of a summary that gives `measure`.
fn figure(run: &Run, measure: &str) -> f64 {
    let lines = run.stdout.lines().filter(|line| line.contains("95% CI"));
    let line = lines.filter_map(|line| line.trim().strip_prefix(measure)).next_back().unwrap();
    line.split_whitespace().next().unwrap().parse().unwrap()
}

/// One column of what `describe` printed.
fn column<'a>(described: &'a Value, name: &str) -> &'a Value {
    let columns = described["columns"].as_array().unwrap();
    columns.iter().find(|column| column["name"] == name).unwrap_or_else(|| panic!("no {name}"))
}

fn names(described: &Value) -> Vec<&str> {
    described["columns"]
        .as_array()
        .unwrap()
        .iter()
        .map(|column| column["name"].as_str().unwrap())
        .collect()
}

fn json(folder: &Folder, line: &str) -> Value {
    folder.succeed(&format!("{line} --json")).json().remove(0)
}
