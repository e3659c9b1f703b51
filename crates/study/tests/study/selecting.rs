use riskglass_core::math::mean;
use riskglass_core::math::random::{RngExt, normal};
use riskglass_learn::select::Verdict;
use riskglass_study::Cohort;
use riskglass_study::explore::votes::votes;
use riskglass_study::train::JobContext;

use crate::support::{is_chance, recipe, run, table};

const ALL: &str = "selection.methods = ['near-zero-variance', 'correlation', 'information-gain', 'boruta', 'elimination', 'ebm']";

fn noise_names(count: usize) -> String {
    (0..count).map(|index| format!("noise{index}")).collect::<Vec<_>>().join(",")
}

#[test]
fn the_vote_finds_the_planted_inputs_and_rejects_the_noise() {
    for seed in 0..3 {
        let cohort = table(
            &format!("linear,curved,flag,ward,twin,rare,{}", noise_names(20)),
            1200,
            seed,
            |row, rng| {
                let ([linear, curved], flag, ward) =
                    ([(); 2].map(|()| normal(rng)), rng.random_bool(0.4), rng.random_range(0..4));
                let noise: Vec<String> = (0..20).map(|_| normal(rng).to_string()).collect();
                let cells = format!(
                    "{linear},{curved},{},w{ward},{},{},{}",
                    u8::from(flag),
                    linear + 0.1 * normal(rng),
                    u8::from(row < 12),
                    noise.join(",")
                );
                (
                    cells,
                    linear
                        + 0.7 * curved * curved
                        + 1.3 * f64::from(flag)
                        + 1.3 * f64::from(ward % 2)
                        - 2.5,
                )
            },
        );
        let recipe =
            recipe(&format!("{ALL}\nselection.outer_bags = 2\nvalidation.folds = 3")).unwrap();
        let cohort = Cohort::new(&cohort, &recipe).unwrap();
        let (names, bench) = (cohort.names(), JobContext::new(cohort, recipe.clone()));
        let result = futures::executor::block_on(votes(&recipe, &names, &bench)).unwrap();

        let mut selected: Vec<&str> = result
            .candidates
            .iter()
            .filter(|it| it.is_selected)
            .map(|it| it.name.as_str())
            .collect();
        for name in selected.iter_mut().filter(|name| **name == "twin") {
            *name = "linear";
        }
        selected.sort_unstable();
        // Chance can make one of the twenty look real in a sample, and Boruta then confirms it.
        assert!(selected.len() <= 5, "{selected:?}");
        selected.retain(|name| !name.starts_with("noise"));
        assert_eq!(selected, ["curved", "flag", "linear", "ward"]);
        let find = |name: &str| result.candidates.iter().find(|it| it.name == name).unwrap();
        assert!(["curved", "flag", "ward"].iter().all(|name| find(name).stability == 1.0));
        assert!(
            matches!(find("rare").votes[..], [Some((vote, _)), None, ..] if vote.verdict == Verdict::Rejected)
        );
        assert!(
            mean(
                result
                    .candidates
                    .iter()
                    .filter(|it| it.name.starts_with("noise"))
                    .map(|it| it.stability)
            ) < 0.06
        );
        assert!(result.closest.matrix[0][1] > 0.99);
    }
}

fn assert_selection_from_noise_gives_chance(tables: u64) {
    let auc = |seed| {
        let noise = table(&noise_names(40), 120, seed, |_, rng| {
            let cells = (0..40).map(|_| {
                if rng.random_bool(0.1) { String::new() } else { normal(rng).to_string() }
            });
            (cells.collect::<Vec<_>>().join(","), -0.7)
        });
        let more = format!(
            "{ALL}\nselection.outer_bags = 1\nselection.forest.trees = 15\nselection.inputs = 5\nmissing = {{ method = 'pmm', iterations = 2 }}\nebm.pairs = 0"
        );
        run(&noise, &more).0.card.performance.unwrap().measures.auc.estimate
    };
    let average = mean((0..tables).map(auc));
    assert!(is_chance(average, tables), "{average}");
}

#[test]
fn selection_and_imputation_learn_nothing_from_held_out_rows() {
    assert_selection_from_noise_gives_chance(3);
}

#[test]
#[ignore = "a long simulation, which `cargo xtask bench` runs"]
fn selection_and_imputation_learn_nothing_from_twenty_tables_of_noise() {
    assert_selection_from_noise_gives_chance(20);
}
