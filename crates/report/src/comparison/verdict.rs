//! What a comparison comes to, in words that are made from its figures.

use riskglass_core::model::card::Estimate;
use riskglass_core::text::{counted, three_places};
use riskglass_study::compare::{Comparison, LeaderboardRow};
use riskglass_study::recipe::NO_MODEL;

use super::finished;

/// Between sound learners on one table, the AUC seldom differs by more than this.
const OUTLYING_LEAD: f64 = 0.05;

/// The recommendation first.
pub fn verdict(comparison: &Comparison) -> Vec<String> {
    let Some(best) = comparison.best() else {
        return vec!["No model could be fitted. Each row says why.".into()];
    };
    let with_auc = |row: &LeaderboardRow| {
        format!("{} (AUC {})", row.name, three_places(row.auc().unwrap_or(f64::NAN)))
    };
    let gap = |row: &LeaderboardRow| {
        let Estimate { estimate, low, high } = row.behind_best?.paired.difference;
        let [estimate, low, high] = [estimate, low, high].map(three_places);
        Some(format!("{estimate}, with a 95% interval of {low} to {high}"))
    };
    let recommended = comparison.recommended.as_deref().and_then(|name| comparison.row(name));
    let count = finished(comparison).count();
    let mut sentences = match recommended {
        None => vec![
            "No model is recommended: none clearly beats guessing.".into(),
            format!(
                "The best, {}, leads that by {}.",
                with_auc(best),
                comparison.row(NO_MODEL).and_then(gap).unwrap_or_default()
            ),
        ],
        Some(row) if row.name == best.name => vec![
            format!("Recommended: {}.", with_auc(row)),
            match comparison
                .models
                .iter()
                .filter(|row| {
                    row.model.is_some() && row.behind_best.is_some_and(|it| !it.holds_among_all())
                })
                .count()
            {
                0 => "It has the highest AUC, and is clearly ahead of every other choice.".into(),
                close => format!(
                    "It has the highest AUC. Allowing for all the comparisons, {} cannot be told from it.",
                    counted(close, "other model")
                ),
            },
        ],
        Some(row) => vec![
            format!("Recommended: {}.", with_auc(row)),
            format!(
                "It is the simplest model that the best, {}, does not clearly beat: the gap is {}.",
                with_auc(best),
                gap(row).unwrap_or_default()
            ),
        ],
    };
    if count > 1 {
        sentences.push(format!("The best of {} owes some of its lead to luck, so expect a little less of it on new patients.", counted(count, "model")));
    }
    let second = comparison.models.get(1).filter(|_| count > 3).and_then(|row| row.behind_best);
    if second.is_some_and(|it| it.is_clear() && it.paired.difference.estimate > OUTLYING_LEAD) {
        sentences.push(format!("{} is far ahead of every other model. That is rare without a leak: check its most important inputs.", best.name));
    }
    sentences
}

/// What must be said on a model's row.
pub fn remarks(row: &LeaderboardRow, splits: usize) -> Vec<String> {
    let doubts = row.appraisal.iter().flat_map(|it| &it.doubts);
    (row.failure.iter().map(|reason| format!("failed: {reason}")))
        .chain(doubts.map(|(doubt, count)| format!("{doubt} ({count} of {splits} splits)")))
        .chain(
            row.ignores_constraint_on
                .iter()
                .map(|input| format!("does not hold “{input}” to its constraint")),
        )
        .chain(row.keeps_patients.then(|| "keeps patients’ values".into()))
        .collect()
}
