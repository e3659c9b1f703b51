//! Performance in each group of a cohort, and over the groups.

use riskglass_core::MIN_PATIENTS;
use riskglass_core::model::card::{Breakdown, Group, Measures};
use riskglass_stats::survival::FollowUp;
use riskglass_stats::{Observed, meta_analysis};

use crate::cohort::grouping::Groups;
use crate::recipe::MIN_EVENTS;

/// `measure` takes a group's rows, and gives nothing if they are too few.
pub(crate) fn breakdown(
    groups: &Groups,
    measure: impl Fn(&[usize]) -> Option<Measures>,
) -> Breakdown {
    let (mut measured, mut too_small, mut unnamed) = (Vec::new(), Vec::new(), 0);
    for (name, rows) in groups.names.iter().cloned().zip(groups.rows()) {
        if rows.len() < MIN_PATIENTS {
            unnamed += usize::from(!rows.is_empty());
        } else if let Some(measures) = measure(&rows) {
            measured.push(Group { name, patients: rows.len(), measures });
        } else {
            too_small.push((name, rows.len()));
        }
    }
    let pooled = meta_analysis::pool(&measured).filter(|_| !groups.are_bands);
    Breakdown { column: groups.column.clone(), measured, too_small, unnamed, pooled }
}

/// What happened in `rows`, with weights for censoring from them alone. `timing` is everyone's
/// follow-up, and the horizon.
pub(crate) fn observed_among(
    rows: &[usize],
    events: &[bool],
    timing: Option<(&[FollowUp], f64)>,
) -> Observed {
    match timing {
        Some((all, horizon)) => {
            Observed::in_time(&rows.iter().map(|&row| all[row]).collect::<Vec<_>>(), horizon)
        }
        None => Observed::new(rows.iter().map(|&row| events[row]).collect(), vec![1.0; rows.len()]),
    }
}

/// As [`observed_among`], unless too few had one of the outcomes, or no one was followed for long enough.
pub(crate) fn measurable(
    rows: &[usize],
    events: &[bool],
    timing: Option<(&[FollowUp], f64)>,
) -> Option<Observed> {
    let observed = observed_among(rows, events, timing);
    let reaches_horizon =
        timing.is_none_or(|(all, horizon)| rows.iter().any(|&row| all[row].time >= horizon));
    (reaches_horizon && observed.count(true).min(observed.count(false)) >= MIN_EVENTS)
        .then_some(observed)
}
