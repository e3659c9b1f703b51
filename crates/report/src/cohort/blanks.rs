use riskglass_charts::bars::{Bars, Item};
use riskglass_charts::patterns::Patterns;
use riskglass_charts::{Dimension, Table};
use riskglass_core::text::{grouped, precise, significant};
use riskglass_study::explore::blanks::{BlankColumn, Blanks};

use super::Finding;

const MAX_BARS: usize = 30;

/// Nothing, for a table with no blanks.
pub fn blanks(Blanks { rows, columns, patterns, .. }: &Blanks) -> Vec<Finding> {
    if columns.is_empty() {
        return Vec::new();
    }
    let share = |column: &BlankColumn| column.blanks as f64 / *rows as f64;
    let change = |column: &BlankColumn| {
        column
            .shift
            .map(|[before, after]| after[1] / before[1] - 1.0)
            .filter(|change| change.is_finite())
    };
    let row = |column: &BlankColumn| {
        let moments = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(when, which)| {
            column.shift.map(|it| significant(it[when][which], 4)).unwrap_or_default()
        });
        let fate = [
            change(column).map(precise).unwrap_or_default(),
            if column.is_dropped { "dropped" } else { "filled" }.into(),
        ];
        [column.name.clone(), grouped(column.blanks), precise(share(column))]
            .into_iter()
            .chain(moments)
            .chain(fate)
            .collect()
    };
    let headings = [
        "Column",
        "Blanks",
        "Share",
        "Mean before",
        "Mean after",
        "SD before",
        "SD after",
        "Change in SD",
        "Fate",
    ];
    let bars = |title: &str, items: Vec<Item>| Bars {
        x: Dimension::percent(title),
        items: items.into_iter().take(MAX_BARS).collect(),
        item_name: "Column".into(),
        ..Bars::default()
    };
    let item = |column: &BlankColumn, value: f64| Item {
        label: column.name.clone(),
        value,
        note: if column.is_dropped { "dropped" } else { "" }.into(),
        ..Item::default()
    };
    let shares = bars("Blank", columns.iter().map(|column| item(column, share(column))).collect());
    let changes = bars(
        "Change in SD",
        columns.iter().filter_map(|column| Some(item(column, change(column)?))).collect(),
    );
    let grid = Patterns {
        names: columns.iter().map(|column| column.name.clone()).collect(),
        patterns: patterns.clone(),
    };
    let mut findings = vec![
        Finding::chart(
            "Share blank",
            format!("Up to {MAX_BARS} of the columns with the most blanks."),
            shares,
        ),
        Finding::chart(
            "Patterns of blanks",
            "The commonest patterns. A coloured cell is blank.",
            grid,
        ),
    ];
    if !changes.items.is_empty() {
        findings.push(Finding::chart(
            "Change in spread",
            "Filling with a prediction narrows a number’s spread. Matching narrows it less.",
            changes,
        ));
    }
    findings.push(Finding::table(
        "Before and after filling",
        "",
        Table::new(&headings, columns.iter().map(row).collect()),
    ));
    findings
}
