use riskglass_charts::survival::{Curves, INKS};
use riskglass_charts::{Drawing, Table};
use riskglass_core::math::binning::roundest;
use riskglass_core::text::grouped;
use riskglass_stats::survival::KaplanMeier;
use riskglass_study::explore::survival::Survival;

use super::{Finding, p_value};

/// With no `times`, the table has some round ones across the follow-up.
pub fn survival(
    Survival { time, event, by, groups, log_rank, .. }: &Survival,
    times: &[f64],
) -> Vec<Finding> {
    let named = |(name, curve): &(String, KaplanMeier)| {
        (by.as_ref().map_or(name.clone(), |by| format!("{by} {name}")), curve.clone())
    };
    let groups: &Vec<_> = &groups.iter().map(named).collect();
    let test = log_rank.map(|it| {
        format!(
            "Log-rank chi-square {:.5} on {} df, p {}. ",
            it.chi_square,
            it.freedom,
            p_value(Some(it.p))
        )
    });
    let end = groups
        .iter()
        .filter_map(|(_, curve)| curve.0.last())
        .map(|moment| moment.time)
        .fold(0.0, f64::max);
    let times = if times.is_empty() {
        [0.1, 0.25, 0.5, 0.75]
            .map(|share| roundest((share - 0.06) * end, (share + 0.06) * end))
            .into()
    } else {
        times.to_vec()
    };
    let row = |(name, curve): &(String, KaplanMeier), &time: &f64| {
        let shares = curve
            .survival(time)
            .map(|it| [it.estimate, it.low, it.high].map(|share| format!("{share:.6}")));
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
    let table =
        Table::new(&["Group", "Time", "At risk", "Events so far", "Survival", "Low", "High"], rows);

    let curves = Curves { time: time.clone(), groups: groups.clone() };
    let chart = if groups.len() <= INKS.len() {
        Finding::chart(
            "Kaplan-Meier",
            "An upright mark is a censoring. The bands are Greenwood’s, on the log-log scale.",
            curves,
        )
    } else {
        Finding {
            is_for_reading: false,
            ..Finding::table("Kaplan-Meier", "There are too many groups to draw.", curves.table())
        }
    };
    let test_table = log_rank.map(|it| {
        let row =
            vec![format!("{:.5}", it.chi_square), it.freedom.to_string(), p_value(Some(it.p))];
        // The note under the curves' table says it too, so this one is only for downloading.
        Finding {
            is_for_reading: false,
            ..Finding::table(
                "Log-rank test",
                "",
                Table::new(&["Chi-square", "Degrees of freedom", "p"], vec![row]),
            )
        }
    });
    let findings = [
        chart,
        Finding::table(
            "Survival",
            format!(
                "The event is that {event}. {}Low and High bound the 95% interval.",
                test.unwrap_or_default()
            ),
            table,
        ),
    ];
    findings.into_iter().chain(test_table).collect()
}
