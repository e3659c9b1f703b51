//! Turns the splits' held-out scores into the final tuning and the performance to report.
//!
//! The calibrator and threshold that judge a split are fitted on the held-out scores of the
//! patients outside it, so that no patient's outcome helps to calibrate their own prediction.

use riskglass_core::card::{Contest, Group, MemberComparison, Partial, Performance, Spread};
use riskglass_core::math::mean;
use riskglass_core::{Combine, Platt};
use riskglass_learn::platt::{self, Scored};
use riskglass_stats::{Curve, Prediction, group, performance};

use crate::held_out::{Tested, auc_and_mcc};
use crate::{Cohort, Recipe, outcomes, subgroups};

/// A calibrator, and a threshold on the risks that it gives.
#[derive(Clone, Copy)]
pub(crate) struct Tuning {
    pub calibrator: Platt,
    pub threshold: f64,
}

impl Tuning {
    pub fn fit(scored: &[Scored], recipe: &Recipe) -> Self {
        // Censoring leaves few patients' worth of evidence, and a mean needs no new slope by its nature.
        let is_sparing = recipe.outcome.horizon.is_some() && recipe.combine() == Combine::Mean;
        let calibrator = if is_sparing { platt::fit_sparingly(scored) } else { platt::fit(scored) };
        let untuned = Self { calibrator, threshold: 0.0 };
        let predictions: Vec<Prediction> =
            scored.iter().map(|&scored| untuned.predict(scored)).collect();
        // The stored steps keep a searched threshold round, and off any one patient's risk.
        Self {
            threshold: Curve::stored(&Curve::exact(&predictions).to_stored(0.0))
                .choose(recipe.threshold),
            ..untuned
        }
    }

    pub fn predict(self, Scored { score, event, weight }: Scored) -> Prediction {
        Prediction { risk: self.calibrator.risk(score), threshold: self.threshold, event, weight }
    }
}

struct Judge<'a> {
    tested: &'a [Tested],
    cohort: &'a Cohort,
    /// Each patient counts once, however many splits held them out.
    times_tested: Vec<f64>,
    /// One per split.
    tunings: Vec<Tuning>,
}

pub(crate) fn judge(tested: &[Tested], cohort: &Cohort, recipe: &Recipe) -> (Tuning, Performance) {
    let mut times_tested = vec![0.0; cohort.events.len()];
    tested.iter().flat_map(|split| &split.rows).for_each(|&row| times_tested[row] += 1.0);
    let mut judge = Judge { tested, cohort, times_tested, tunings: Vec::new() };
    judge.tunings =
        tested.iter().map(|split| Tuning::fit(&judge.scored_except(&split.rows), recipe)).collect();
    let tuning = Tuning::fit(&judge.scored_except(&[]), recipe);

    let pooled = judge.pool(true, |split| &split.scores);
    let rows: Vec<usize> = tested.iter().flat_map(|split| split.rows.iter().copied()).collect();
    let method =
        recipe.validation.describe() + &outcomes::weighting(&cohort.outcome, &cohort.weights);
    let mut report = performance(&method, true, &pooled, tuning.threshold);
    report.subgroups = subgroups::measure(cohort, &rows, &pooled);
    report.partial = judge.partial();
    if tested[0].members.len() > 1 {
        report.members = Some(judge.members());
        let own =
            if recipe.combine() == Combine::Max { "Calibrated maximum" } else { "Calibrated mean" };
        report.combinations =
            [group(own, &pooled)].into_iter().chain(judge.combinations()).collect();
    }
    (tuning, report)
}

impl Judge<'_> {
    fn scored(&self, row: usize, score: f64) -> Scored {
        Scored {
            score,
            event: self.cohort.events[row],
            weight: self.cohort.weights[row] / self.times_tested[row],
        }
    }

    /// `rows` is ascending.
    fn scored_except(&self, rows: &[usize]) -> Vec<Scored> {
        let all = self.tested.iter().flat_map(|split| split.rows.iter().zip(&split.scores));
        all.filter(|(row, _)| rows.binary_search(row).is_err())
            .map(|(&row, &score)| self.scored(row, score))
            .collect()
    }

    /// Every split's predictions from one of its lists of scores.
    fn pool(&self, calibrated: bool, scores: impl Fn(&Tested) -> &Vec<f64>) -> Vec<Prediction> {
        let mut predictions = Vec::new();
        for (split, &tuning) in self.tested.iter().zip(&self.tunings) {
            let tuning =
                if calibrated { tuning } else { Tuning { calibrator: Platt::IDENTITY, ..tuning } };
            predictions.extend(
                split
                    .rows
                    .iter()
                    .zip(scores(split))
                    .map(|(&row, &score)| tuning.predict(self.scored(row, score))),
            );
        }
        predictions
    }

    fn combinations(&self) -> impl Iterator<Item = Group> {
        let names = self.tested[0].combinations.iter().enumerate();
        names.map(|(index, (name, _))| {
            group(name, &self.pool(false, |split| &split.combinations[index].1))
        })
    }

    fn partial(&self) -> Vec<Partial> {
        // Splits can differ in how many inputs they could use.
        let shared = self.tested.iter().map(|split| split.partial.len()).min().unwrap_or(0);
        let at = |index: usize| {
            let [most_important, at_random] = [0, 1].map(|order| {
                riskglass_stats::measures(&self.pool(true, |split| &split.partial[index].1[order]))
            });
            Partial { entered: self.tested[0].partial[index].0, most_important, at_random }
        };
        (0..shared).map(at).collect()
    }

    fn members(&self) -> MemberComparison {
        let ensemble = |(split, tuning): (&Tested, &Tuning)| {
            let predict = |(&row, &score): (&usize, &f64)| {
                tuning
                    .predict(Scored { weight: self.cohort.weights[row], ..self.scored(row, score) })
            };
            auc_and_mcc(&split.rows.iter().zip(&split.scores).map(predict).collect::<Vec<_>>())
        };
        let by_split: Vec<[f64; 2]> = self.tested.iter().zip(&self.tunings).map(ensemble).collect();
        let [auc, mcc] = [0, 1].map(|measure| {
            let rivals = (self.tested.iter().zip(&by_split)).flat_map(|(split, own)| {
                split.members.iter().map(move |member| (own[measure], member[measure]))
            });
            Contest {
                ensemble: spread(by_split.iter().map(|own| own[measure])),
                members: spread(rivals.clone().map(|(_, member)| member)),
                beaten: mean(rivals.map(|(own, member)| f64::from(own > member))),
            }
        });
        MemberComparison { auc, mcc }
    }
}

fn spread(values: impl Iterator<Item = f64>) -> Spread {
    let values: ndarray::Array1<f64> = values.collect();
    Spread { mean: mean(values.iter().copied()), sd: values.std(1.0) }
}
