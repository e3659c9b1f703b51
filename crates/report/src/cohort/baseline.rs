use riskglass_charts::bars::{Bars, Item};
use riskglass_charts::{Dimension, Table};
use riskglass_core::Range;
use riskglass_core::text::{counted, grouped, precise, significant};
use riskglass_study::explore::baseline::{Baseline, Compared, Summary, SummaryRow};
use riskglass_study::explore::ratios::{Ratio, Ratios, Term};

use super::{Finding, headings, p_value};

const MAX_DRAWN_TERMS: usize = 25;

pub fn baseline(baseline: &Baseline) -> Vec<Finding> {
    let groups: Vec<String> = baseline
        .groups
        .iter()
        .map(|(name, size)| format!("{name} (n = {})", grouped(*size)))
        .collect();
    let overall =
        format!("Overall (n = {})", grouped(baseline.groups.iter().map(|(_, size)| size).sum()));
    let headings =
        headings(["Variable"].into_iter().chain(groups.iter().map(String::as_str)).chain([
            &overall,
            "Blank",
            "Std. difference",
            "p",
            "Holm’s p",
            "Test",
        ]));
    let note = "Mean ± SD where Shapiro-Francia finds every group normal, and otherwise median [quartiles]. Shares are of those with a value. Holm’s p allows for all the tests in the table.";
    let table = Finding::table(
        "Baseline table",
        note,
        Table {
            headings,
            rows: baseline.variables.iter().flat_map(|it| rows(it, groups.len())).collect(),
        },
    );
    let odds = baseline.odds_ratios.iter().flat_map(|all| ratios(all, "Odds ratios"));
    let hazards = baseline.hazard_ratios.iter().flat_map(|all| ratios(all, "Hazard ratios"));
    [table].into_iter().chain(odds).chain(hazards).collect()
}

fn with_level(label: &str, level: Option<&String>) -> String {
    level.map_or(label.into(), |level| format!("{label}: {level}"))
}

/// The test stands on a variable's first row.
fn rows(variable: &Compared, groups: usize) -> Vec<Vec<String>> {
    let summary = |summary: &Option<Summary>| match *summary {
        Some(Summary::Mean { mean, sd }) => {
            format!("{} ± {}", significant(mean, 3), significant(sd, 3))
        }
        Some(Summary::Median { median, q1, q3 }) => {
            format!("{} [{}, {}]", significant(median, 3), significant(q1, 3), significant(q3, 3))
        }
        Some(Summary::Count { count, share }) => format!("{} ({})", grouped(count), precise(share)),
        None => "no values".into(),
    };
    let row = |(index, line): (usize, &SummaryRow)| {
        let first = |text: String| if index == 0 { text } else { String::new() };
        let difference =
            line.standardised_difference.map(|it| format!("{it:.2}")).unwrap_or_default();
        let test = [
            p_value(variable.p),
            p_value(variable.p_holm),
            variable.test.clone().unwrap_or("none".into()),
        ];
        let cells = line
            .summaries
            .iter()
            .chain([&line.overall])
            .map(summary)
            .chain([first(grouped(variable.missing)), difference])
            .chain(test.map(first));
        [with_level(&variable.label, line.level.as_ref())].into_iter().chain(cells).collect()
    };
    let empty = [SummaryRow {
        level: None,
        summaries: vec![None; groups],
        overall: None,
        standardised_difference: None,
    }];
    if variable.lines.is_empty() { &empty[..] } else { &variable.lines }
        .iter()
        .enumerate()
        .map(row)
        .collect()
}

fn ratios(Ratios { terms, complete_rows }: &Ratios, title: &'static str) -> [Finding; 2] {
    let name = title.trim_suffix('s');
    let cells = |ratio: Option<Ratio>| {
        let text = ratio.map(|it| {
            format!(
                "{} ({} to {})",
                significant(it.estimate, 4),
                significant(it.low, 4),
                significant(it.high, 4)
            )
        });
        [text.unwrap_or_default(), p_value(ratio.map(|it| it.p))]
    };
    let label = |term: &Term| with_level(&term.label, term.level.as_ref());
    let row = |term: &Term| {
        [label(term)]
            .into_iter()
            .chain(cells(term.univariable))
            .chain(cells(term.multivariable))
            .collect()
    };
    let note = format!(
        "Per unit of a number, with 95% intervals. The multivariable model has {}. A cell is empty where the term is not in the model, or separates the outcomes.",
        counted(*complete_rows, "complete row")
    );
    let table = Table::new(
        &["Term", "Univariable", "p", "Multivariable", "Adjusted p"],
        terms.iter().map(row).collect(),
    );

    let mut strongest: Vec<(&Term, Ratio)> =
        terms.iter().filter_map(|term| Some((term, term.univariable?))).collect();
    strongest.sort_by(|a, b| a.1.p.total_cmp(&b.1.p));
    let item = |&(term, ratio): &(&Term, Ratio)| {
        let scaled = |ratio: f64| term.step * libm::log2(ratio);
        let (interval, reference) = (
            Some(Range { low: scaled(ratio.low), high: scaled(ratio.high) }),
            term.multivariable.map(|it| scaled(it.estimate)),
        );
        Item {
            label: label(term),
            value: scaled(ratio.estimate),
            interval,
            reference,
            note: significant(libm::exp2(scaled(ratio.estimate)), 3),
        }
    };
    let chart = Bars {
        summaries: 0,
        x: Dimension::plain(&format!("{name}, log₂")),
        as_dots: true,
        items: strongest.iter().take(MAX_DRAWN_TERMS).map(item).collect(),
        item_name: "Term".into(),
        interval_name: "Univariable, 95% interval".into(),
        reference_name: "Multivariable".into(),
        note_name: name.into(),
        marker: Some(("no effect".into(), 0.0)),
    };
    let scale = "Per standard deviation of a number, so that they can be compared. These are associations, not causes.";
    [Finding::table(title, note, table), Finding::chart("Strongest associations", scale, chart)]
}
