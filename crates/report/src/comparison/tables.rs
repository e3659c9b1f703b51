//! The leaderboard, and the tables that set the models side by side.

use riskglass_charts::Table;
use riskglass_charts::tables::with_interval;
use riskglass_core::text::{capitalised, precise, significant, three_places};
use riskglass_study::compare::{Comparison, Figures, LeaderboardRow, ModelResults, Stages};
use riskglass_study::evaluate::correlations::Correlations;

use super::{FITTED, remarks, two_places};
use crate::Finding;
use crate::finding::{headings, p_value};

/// Above this, two bases tell a stack much the same.
const HIGH_CORRELATION: f64 = 0.75;

/// A row for each model that `cells` has something for, after its name.
fn by_model(
    comparison: &Comparison,
    names: &[&str],
    cells: impl Fn(&LeaderboardRow, &ModelResults) -> Option<Vec<String>>,
) -> Table {
    let row = |row: &LeaderboardRow| {
        Some([vec![row.name.clone()], cells(row, row.appraisal.as_ref()?)?].concat())
    };
    Table {
        headings: headings(["Model"].iter().chain(names).copied()),
        rows: comparison.models.iter().filter_map(row).collect(),
    }
}

/// A calibration slope or intercept is no evidence where it was fitted on these patients.
fn unless_fitted(stages: &Stages, shown: String) -> String {
    if stages.calibrated.is_some() { FITTED.into() } else { shown }
}

pub(super) fn leaderboard(comparison: &Comparison) -> Finding {
    let row = |row: &LeaderboardRow| {
        let figures = row.appraisal.as_ref().map_or_default(|appraisal| {
            let it = appraisal.figures.measures;
            let calibration = [it.calibration_slope, it.calibration_intercept]
                .map(|it| unless_fitted(&appraisal.stages, with_interval(it, two_places)));
            let [auc, brier] = [it.auc, it.brier].map(|it| with_interval(it, three_places));
            let [slope, intercept] = calibration;
            [auc, brier, slope, intercept]
        });
        let is_recommended =
            comparison.pending.is_empty() && comparison.recommended.as_ref() == Some(&row.name);
        let notes = is_recommended
            .then(|| "recommended".into())
            .into_iter()
            .chain(remarks(row, comparison.splits));
        [
            vec![row.name.clone()],
            figures.into(),
            vec![capitalised(&notes.collect::<Vec<_>>().join("; "))],
        ]
        .concat()
    };
    let waiting = comparison
        .pending
        .iter()
        .map(|name| [name, "", "", "", "", "Not finished"].map(String::from).into());
    let note = format!(
        "From {}, with 95% intervals. The AUC is the mean over the splits. A calibration slope of 1 and an intercept of 0 are ideal, and a lower Brier score is better. Where a model was calibrated on this cohort, those two are near the ideal by construction, and are marked “{FITTED}”.",
        comparison.method
    );
    let rows = comparison.models.iter().map(row).chain(waiting).collect();
    Finding::table(
        "Leaderboard",
        note,
        Table::new(&["Model", "AUC", "Brier", "Slope", "Intercept", "Note"], rows),
    )
}

pub(super) fn at_threshold(comparison: &Comparison) -> Finding {
    let names = [
        "Threshold",
        "Precision",
        "Recall",
        "Specificity",
        "F1",
        "Accuracy",
        "Kappa",
        "MCC",
        "G-mean",
    ];
    let table = by_model(comparison, &names, |_, ModelResults { figures: it, .. }| {
        let all = [
            it.precision,
            it.recall,
            it.measures.specificity,
            it.f1,
            it.accuracy,
            it.kappa,
            it.mcc,
            it.g_mean,
        ];
        Some(
            [precise(it.threshold)]
                .into_iter()
                .chain(all.map(|it| with_interval(it, two_places)))
                .collect(),
        )
    });
    let note = "Each model at its own threshold, with 95% intervals. With no model, everyone is given the commoner outcome: an accuracy means little unless it beats that.";
    Finding::table("At the threshold", note, table)
}

pub(super) fn differences(comparison: &Comparison) -> Finding {
    let table = by_model(
        comparison,
        &["AUC behind the best", "Clear", "p", "Holm’s p", "ANOVA’s p"],
        |row, _| {
            let it = row.behind_best?;
            let verdict = [
                with_interval(it.paired.difference, three_places),
                if it.holds_among_all() {
                    "yes"
                } else if it.is_clear() {
                    "not after Holm’s correction"
                } else {
                    "no"
                }
                .into(),
            ];
            Some(
                verdict
                    .into_iter()
                    .chain([Some(it.paired.p), Some(it.holm_p), it.anova_p].map(p_value))
                    .collect(),
            )
        },
    );
    let anova = comparison.anova.map(|anova| {
        let [between, within] = anova.freedom;
        format!(
            " One-way ANOVA of the same AUCs gives F({between}, {within}) = {}, p {}. It takes the splits as independent and the models as unpaired, so it is here only for comparison with papers that use it.",
            significant(anova.f, 3),
            p_value(Some(anova.p)),
        )
    });
    let note = format!(
        "Each model against {}, split by split, by the corrected resampled t-test, which allows for the splits sharing patients. A difference is clear if its 95% interval is above 0.{}",
        comparison.models[0].name,
        anova.unwrap_or_default(),
    );
    Finding::table("Differences", note, table)
}

/// Only where some model is rebalanced.
pub(super) fn imbalance(comparison: &Comparison) -> Option<Finding> {
    comparison.models.iter().flat_map(|row| &row.model).find(|model| model.rebalances())?;
    let names = [
        "AUC",
        "G-mean",
        "Sensitivity",
        "Specificity",
        "Mean risk",
        "Expected / observed",
        "Before calibration",
        "Brier",
        "Slope",
    ];
    let inflation = |it: &Figures| {
        format!("{:.2}×", it.measures.mean_risk.estimate / it.measures.observed_risk.estimate)
    };
    let table = by_model(comparison, &names, |_, ModelResults { figures, stages, .. }| {
        let it = figures.measures;
        let raw = stages.calibrated.map(|_| inflation(&stages.tuned.unwrap_or(stages.untuned)));
        let shares = [it.auc, figures.g_mean, it.sensitivity, it.specificity]
            .map(|it| three_places(it.estimate));
        let risks = [
            precise(it.mean_risk.estimate),
            inflation(figures),
            raw.unwrap_or_default(),
            three_places(it.brier.estimate),
            unless_fitted(stages, two_places(it.calibration_slope.estimate)),
        ];
        Some(shares.into_iter().chain(risks).collect())
    });
    let observed = comparison.models[0].appraisal.as_ref()?.figures.measures.observed_risk.estimate;
    let note = format!(
        "The observed risk is {}. Rebalancing inflates a model’s risks until it is calibrated again. Moving the threshold changes who is flagged, and leaves the risks alone.",
        precise(observed)
    );
    Some(Finding::table("Imbalance", note, table))
}

pub(super) fn inputs(comparison: &Comparison) -> Option<Finding> {
    let names = [
        "AUC, selected",
        "AUC, all",
        "All less selected",
        "p",
        "Accuracy, selected",
        "Accuracy, all",
    ];
    let table = by_model(comparison, &names, |row, ModelResults { figures, .. }| {
        let (all, gain) = row.on_all_inputs?;
        let [aucs, accuracies] =
            [[figures.measures.auc, all.measures.auc], [figures.accuracy, all.accuracy]]
                .map(|pair| pair.map(|it| three_places(it.estimate)));
        let tested = [
            gain.map(|it| with_interval(it.difference, three_places)).unwrap_or_default(),
            p_value(gain.map(|it| it.p)),
        ];
        Some([aucs, tested, accuracies].concat())
    });
    let selected = comparison.models[0].appraisal.as_ref()?.inputs;
    let note = format!(
        "Selection kept {} of the {} candidates in an average split. The test is the corrected resampled t-test.",
        significant(selected, 2),
        comparison.candidates.len()
    );
    (!table.rows.is_empty()).then(|| Finding::table("All inputs against selected", note, table))
}

pub(super) fn correlations(comparison: &Comparison) -> Option<Finding> {
    let Correlations { names, matrix } = &comparison.correlations;
    let pairs = (0..names.len()).flat_map(|a| (0..a).map(move |b| (b, a)));
    let (a, b) = pairs.max_by(|x, y| matrix[x.0][x.1].total_cmp(&matrix[y.0][y.1]))?;
    let row = |(index, name): (usize, &String)| {
        [format!("{} {name}", index + 1)]
            .into_iter()
            .chain(matrix[index].iter().map(|&it| two_places(it)))
            .collect()
    };
    let table = Table {
        headings: ["Model".into()]
            .into_iter()
            .chain((1..=names.len()).map(|number| number.to_string()))
            .collect(),
        rows: names.iter().enumerate().map(row).collect(),
    };
    let note = format!(
        "Pearson’s, between held-out log-odds. The closest are {} and {}, at {}. Above {HIGH_CORRELATION}, a stack gains little from having both.",
        names[a],
        names[b],
        two_places(matrix[a][b]),
    );
    Some(Finding::table("Correlation between models", note, table))
}
