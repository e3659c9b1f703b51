//! A table for each stage, with how each figure has moved since the model's stage before.

use riskglass_charts::Table;
use riskglass_core::text::three_places;
use riskglass_study::compare::{Comparison, Figures, LeaderboardRow, Stages};

use super::FITTED;
use crate::Finding;

const HEADINGS: [&str; 8] =
    ["Model", "AUC", "Brier", "Slope", "Precision", "Recall", "F1", "G-mean"];
const SLOPE_COLUMN: usize = 3;
const CALIBRATED_STAGE: usize = 3;
const STAGES: [(&str, &str); 4] = [
    (
        "Untuned",
        "Each learner with its default hyperparameters, uncalibrated, at a threshold of 50%.",
    ),
    (
        "Tuned",
        "After the search inside each split, still called at 50%. An arrow marks a change from the stage before.",
    ),
    (
        "Threshold moved",
        "The same risks at each model’s own threshold, so only the calls can change.",
    ),
    (
        "Calibrated",
        "With the threshold chosen again on the new risks. Platt scaling keeps the order of patients, and so the AUC. The slope is fitted to be near 1, so it is left out.",
    ),
];

/// In the order of [`STAGES`].
fn steps(stages: &Stages) -> [Option<Figures>; 4] {
    [Some(stages.untuned), stages.tuned, stages.threshold_moved, stages.calibrated]
}

fn line(name: String, stages: &Stages, stage: usize) -> Option<Vec<String>> {
    let values = |it: Figures| {
        [
            it.measures.auc,
            it.measures.brier,
            it.measures.calibration_slope,
            it.precision,
            it.recall,
            it.f1,
            it.g_mean,
        ]
        .map(|it| it.estimate)
    };
    let now = values(steps(stages)[stage]?);
    let before = steps(stages)[..stage].iter().flatten().last().map_or(now, |&it| values(it));
    let cell = |(now, before): (f64, f64)| match three_places(now) {
        _ if !now.is_finite() => "not defined".into(),
        same if same == three_places(before) || !before.is_finite() => same,
        changed => format!("{} {changed}", if now > before { '↑' } else { '↓' }),
    };
    let mut cells: Vec<String> =
        [name].into_iter().chain(now.into_iter().zip(before).map(cell)).collect();
    if stage == CALIBRATED_STAGE {
        cells[SLOPE_COLUMN] = FITTED.into();
    }
    Some(cells)
}

pub(super) fn all(comparison: &Comparison) -> Vec<Finding> {
    let of_kind = |are_stacks: bool| {
        let is_wanted = move |row: &&LeaderboardRow| {
            row.model.as_ref().is_some_and(|model| model.is_stack() == are_stacks)
        };
        comparison
            .models
            .iter()
            .filter(is_wanted)
            .filter_map(|row| Some((&row.name, row.appraisal.as_deref()?)))
    };
    let stage = |(stage, (title, note)): (usize, (&'static str, &str))| {
        let mut table = Table::new(&HEADINGS, Vec::new());
        for (name, appraisal) in of_kind(false) {
            let chosen = appraisal.tuned.first().filter(|_| title == "Tuned");
            let chosen = chosen
                .map(|(settings, count)| format!("{settings} ({count} of {})", comparison.splits));
            table.rows.extend(
                line(name.clone(), &appraisal.stages, stage)
                    .map(|cells| [cells, chosen.into_iter().collect()].concat()),
            );
        }
        if title == "Tuned" {
            table.headings.push("Most often chosen".into());
        }
        Finding::table(title, note, table)
    };
    let stacked = of_kind(true).flat_map(|(name, appraisal)| {
        let label = move |stage: usize| {
            if stage == 0 {
                name.clone()
            } else {
                format!("{name}, {}", STAGES[stage].0.to_lowercase())
            }
        };
        (0..STAGES.len()).filter_map(move |stage| line(label(stage), &appraisal.stages, stage))
    });
    let note = "The combiner learns from one out-of-fold prediction per patient and base, made inside each split.";
    let stacked = Finding::table("Stacked", note, Table::new(&HEADINGS, stacked.collect()));
    STAGES
        .into_iter()
        .enumerate()
        .map(stage)
        .chain([stacked])
        .filter(|finding| !finding.table.rows.is_empty())
        .collect()
}
