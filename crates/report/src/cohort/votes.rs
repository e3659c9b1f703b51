use riskglass_charts::bars::{Bars, Item};
use riskglass_charts::heat_map::HeatMap;
use riskglass_charts::{Dimension, Table};
use riskglass_core::text::significant;
use riskglass_study::evaluate::correlations::Correlations;
use riskglass_study::explore::votes::{Candidate, Verdict, Vote, Votes};
use riskglass_study::recipe::Selector;

use super::{Finding, headings};

pub fn votes(Votes { methods, candidates, splits, closest }: &Votes) -> Vec<Finding> {
    let of_splits = |share: f64| format!("{:.0} of {splits}", share * *splits as f64);
    let cell = |(method, vote): (&Selector, &Option<(Vote, f64)>)| {
        let Some((Vote { verdict, .. }, stability)) = vote else { return String::new() };
        let word = match (verdict, method.is_screen()) {
            (Verdict::Chosen, true) => "passes",
            (_, true) => "fails",
            (Verdict::Chosen, _) => "yes",
            (Verdict::Tentative, _) => "tentative",
            (Verdict::Rejected, _) => "no",
        };
        format!("{word} ({})", of_splits(*stability))
    };
    let row = |it: &Candidate| {
        let start = [
            it.name.clone(),
            if it.is_selected { "yes" } else { "no" }.into(),
            of_splits(it.stability),
        ];
        start.into_iter().chain(methods.iter().zip(&it.votes).map(cell)).collect()
    };
    let names = || methods.iter().map(|method| method.name());
    let table = Table {
        headings: headings(["Candidate", "Selected", "In splits"].into_iter().chain(names())),
        rows: candidates.iter().map(row).collect(),
    };
    let note = "Each cell gives the method’s choice on all patients and, in brackets, the number of splits in which it chose or passed the candidate. An input must pass the screens, and more than half of the other methods must choose it. A tentative result counts as no.";

    let scores =
        |it: &Candidate| {
            [it.name.clone()]
                .into_iter()
                .chain(it.votes.iter().map(|vote| {
                    vote.map(|(vote, _)| significant(vote.score, 3)).unwrap_or_default()
                }))
                .collect()
        };
    let scores = Table {
        headings: headings(["Candidate"].into_iter().chain(names())),
        rows: candidates.iter().map(scores).collect(),
    };
    let meanings: Vec<String> = methods
        .iter()
        .map(|&method| format!("{}: {}.", method.name(), score_meaning(method)))
        .collect();
    let meaning = &meanings.join(" ");

    let item = |it: &Candidate| Item {
        label: it.name.clone(),
        value: it.stability,
        note: if it.is_selected { "selected" } else { "" }.into(),
        ..Item::default()
    };
    let items =
        candidates.iter().filter(|it| it.is_selected || it.stability > 0.0).map(item).collect();
    let stability = Bars {
        x: Dimension::percent("Splits that select it").between(0.0, 1.0),
        items,
        item_name: "Candidate".into(),
        ..Bars::default()
    };
    let mut findings = vec![Finding::chart(
        "Stability",
        "An input that few splits select may owe its place to chance.",
        stability,
    )];
    if closest.names.len() > 1 {
        findings.push(Finding::chart(
            "Correlations",
            "Pearson’s, after filling, among the candidates that are closest to another.",
            heat_map(closest),
        ));
    }
    findings.extend([
        Finding::table("Votes", note, table),
        Finding { is_for_reading: false, ..Finding::table("Scores", meaning, scores) },
    ]);
    findings
}

fn heat_map(Correlations { names, matrix }: &Correlations) -> HeatMap {
    let labels = [
        (1..).zip(names).map(|(number, name)| format!("{name} · {number}")).collect(),
        (1..=names.len()).map(|number| number.to_string()).collect(),
    ];
    HeatMap {
        titles: ["Candidate".into(), "Its number".into()],
        labels,
        scores: matrix.clone(),
        limit: 1.0,
        shows_sizes: false,
    }
}

fn score_meaning(method: Selector) -> &'static str {
    match method {
        Selector::NearZeroVariance => "the share of patients who do not have the commonest value",
        Selector::Correlation => "the largest absolute correlation with another candidate",
        Selector::InformationGain => "the information about the outcome, in bits",
        Selector::Boruta => "the share of forests in which it beat every shuffled column",
        Selector::Elimination => "the number of candidates that were eliminated before it",
        Selector::Ebm => "its mean absolute effect, in log-odds",
        Selector::Forward => {
            "higher for a candidate that was chosen earlier, and 0 if it was not chosen"
        }
    }
}
