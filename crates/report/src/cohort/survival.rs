//! Survival or cumulative incidence, as curves, a table and tests.

use riskglass_charts::plot::PENS;
use riskglass_charts::survival::Curves;
use riskglass_charts::{Drawing, Table};
use riskglass_core::math::binning::roundest;
use riskglass_core::text::grouped;
use riskglass_stats::survival::{GroupTest, KaplanMeier};
use riskglass_study::explore::survival::Survival;

use super::{Finding, p_value};

/// With no `times`, the table has some round ones across the follow-up.
pub fn survival(survival: &Survival, times: &[f64]) -> Vec<Finding> {
    let Survival { time, event, by, groups, log_rank, competing, gray, .. } = survival;
    let named = |(name, curve): &(String, KaplanMeier)| {
        (by.as_ref().map_or(name.clone(), |by| format!("{by} {name}")), curve.clone())
    };
    let curves = Curves {
        time: time.clone(),
        groups: groups.iter().map(named).collect(),
        shows_incidence: competing.is_some(),
    };
    let tests: Vec<(&str, &str, GroupTest)> =
        [("Gray’s test", "Gray’s", gray), ("Log-rank test", "Log-rank", log_rank)]
            .into_iter()
            .filter_map(|(title, name, test)| Some((title, name, (*test)?)))
            .collect();
    let in_words = |(_, name, test): &(&str, &str, GroupTest)| {
        format!(
            "{name} chi-square {:.5} on {} df, p {}. ",
            test.chi_square,
            test.freedom,
            p_value(Some(test.p))
        )
    };
    let tested: String = tests.iter().map(in_words).collect();

    let (title, measure, bands) = match competing {
        Some(_) => ("Aalen-Johansen", "Incidence", "by the delta method"),
        None => ("Kaplan-Meier", "Survival", "Greenwood’s"),
    };
    let rival = competing.as_ref().map_or_default(|competing| {
        let tests = if gray.is_some() {
            " Gray’s test compares the incidences, and the log-rank test the event’s own hazards."
        } else {
            ""
        };
        format!(" It competes with the event that {competing}.{tests}")
    });
    let note =
        format!("The event is that {event}.{rival} {tested}Low and High bound the 95% interval.");
    let summary = Finding::table(measure, note, at_times(&curves, measure, times));
    let chart = if curves.groups.len() <= PENS.len() {
        Finding::chart(
            title,
            format!(
                "{tested}An upright mark is a censoring. The 95% bands are {bands}, on the log-log scale."
            ),
            curves,
        )
    } else {
        Finding {
            is_for_reading: false,
            ..Finding::table(title, "There are too many groups to draw.", curves.table())
        }
    };
    // The notes say these too, so their tables are only for downloading.
    let tables = tests.into_iter().map(|(title, _, test)| {
        let row = vec![
            format!("{:.5}", test.chi_square),
            test.freedom.to_string(),
            p_value(Some(test.p)),
        ];
        Finding {
            is_for_reading: false,
            ..Finding::table(
                title,
                "",
                Table::new(&["Chi-square", "Degrees of freedom", "p"], vec![row]),
            )
        }
    });
    [chart, summary].into_iter().chain(tables).collect()
}

fn at_times(
    Curves { groups, shows_incidence, .. }: &Curves,
    measure: &str,
    times: &[f64],
) -> Table {
    let end = groups
        .iter()
        .filter_map(|(_, curve)| curve.0.last())
        .map(|moment| moment.time)
        .fold(0.0, f64::max);
    let round =
        [0.1, 0.25, 0.5, 0.75].map(|share| roundest((share - 0.06) * end, (share + 0.06) * end));
    let times = if times.is_empty() { &round } else { times };
    let row = |(name, curve): &(String, KaplanMeier), &time: &f64| {
        let share = if *shows_incidence { curve.incidence(time) } else { curve.survival(time) };
        let shares =
            share.map(|it| [it.estimate, it.low, it.high].map(|share| format!("{share:.6}")));
        let events = curve
            .0
            .iter()
            .take_while(|moment| moment.time <= time)
            .map(|moment| moment.events)
            .sum();
        let start = [name.clone(), time.to_string(), grouped(curve.at_risk(time)), grouped(events)];
        start
            .into_iter()
            .chain(shares.unwrap_or(["past follow-up".into(), String::new(), String::new()]))
            .collect()
    };
    let rows = groups.iter().flat_map(|group| times.iter().map(|time| row(group, time))).collect();
    Table::new(&["Group", "Time", "At risk", "Events so far", measure, "Low", "High"], rows)
}
