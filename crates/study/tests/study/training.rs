use riskglass_core::math::random::{RngExt, normal, seeded};
use riskglass_core::math::{mean, sigmoid};
use riskglass_core::{Calculator, Input, Kind, Model};
use riskglass_study::{Cohort, Recipe, StudyError};

use crate::support::{is_chance, recipe, run, signal, table, train};

fn input<'a>(model: &'a Model, name: &str) -> &'a Input {
    model.inputs.iter().find(|input| input.name == name).unwrap()
}

#[test]
fn the_most_important_inputs_and_the_best_members_are_kept() {
    let (model, _) = run(&signal(1500), "selection.inputs = 2\nensemble.keep = 2");
    assert_eq!(
        model.inputs.iter().map(|input| &*input.name).collect::<Vec<_>>(),
        ["strong", "weak"]
    );
    assert_eq!(model.members.len(), 2);
    let (kept, dropped): (Vec<_>, Vec<_>) =
        model.card.trials.into_iter().partition(|trial| trial.kept);
    assert_eq!((kept.len(), dropped.len()), (2, 4));
    assert!(kept.iter().all(|kept| dropped.iter().all(|dropped| kept.score >= dropped.score)));
    assert!(kept.iter().all(|trial| trial.score == 0.25 * (1.0 + trial.mcc) + 0.5 * trial.auc));
}

#[test]
fn a_forced_input_is_kept_and_the_cost_of_the_cap_is_measured() {
    let (model, _) = run(&signal(1500), "selection.inputs = 2\ncolumns.force = ['noise']");
    assert_eq!(model.inputs.iter().map(|it| &*it.name).collect::<Vec<_>>(), ["strong", "noise"]);
    let cap = model.card.development.unwrap().cap.unwrap();
    assert_eq!((cap.inputs, cap.candidates), (2, 3));
    assert!(cap.auc[1] - cap.auc[0] > 0.015 && cap.log_loss[1] < cap.log_loss[0], "{cap:?}");
    assert_eq!(run(&signal(300), "").0.card.development.unwrap().cap, None);
}

#[test]
fn a_copy_of_an_input_does_not_take_the_place_of_a_weaker_one() {
    let cohort = table("strong,copy,weak", 1500, 0, |_, rng| {
        let [strong, error, weak] = [(); 3].map(|()| normal(rng));
        (format!("{strong},{},{weak}", strong + 0.1 * error), 1.5 * strong + 0.4 * weak)
    });
    assert_eq!(run(&cohort, "selection.inputs = 2").0.inputs[1].name, "weak");
}

#[test]
fn pairs_are_kept_only_where_the_data_have_one() {
    let pair_count = |interaction: f64| {
        let cohort = table("a,b,c", 2000, 0, |_, rng| {
            let [a, b, c] = [(); 3].map(|()| normal(rng));
            (format!("{a},{b},{c}"), a + 0.5 * c + interaction * a * b)
        });
        let (model, _) = run(&cohort, "");
        model.members[0].as_ebm().unwrap().terms.iter().filter(|it| it.axes.len() == 2).count()
    };
    assert_eq!(pair_count(0.0), 0);
    assert!(pair_count(1.0) > 0);
}

fn assert_noise_gives_chance(tables: u64) {
    let header: Vec<String> = (0..100).map(|column| format!("x{column}")).collect();
    let auc = |seed| {
        let noise = table(&header.join(","), 120, seed, |_, rng| {
            (header.iter().map(|_| normal(rng).to_string()).collect::<Vec<_>>().join(","), -0.7)
        });
        run(&noise, "selection.outer_bags = 2\nebm.pairs = 0")
            .0
            .card
            .performance
            .unwrap()
            .measures
            .auc
            .estimate
    };
    let average = mean((0..tables).map(auc));
    assert!(is_chance(average, tables), "{average}");
}

#[test]
fn nothing_is_learnt_from_held_out_rows() {
    assert_noise_gives_chance(3);
}

#[test]
#[ignore = "a long simulation, which `cargo xtask bench` runs"]
fn nothing_is_learnt_from_twenty_tables_of_noise() {
    assert_noise_gives_chance(20);
}

#[test]
fn random_splits_agree_with_folds_and_count_each_patient_once() {
    let cohort = signal(600);
    let [folds, splits] =
        ["", "validation.splits = 50"].map(|more| run(&cohort, more).0.card.performance.unwrap());
    assert_eq!(splits.method, "50 random 75/25 splits");
    let [by_folds, by_splits] = [folds.measures.auc, splits.measures.auc];
    assert!((by_folds.estimate - by_splits.estimate).abs() < 0.02);
    assert!(((by_splits.high - by_splits.low) / (by_folds.high - by_folds.low) - 1.0).abs() < 0.15);
    assert!((splits.members.unwrap().auc.members.mean - by_splits.estimate).abs() < 0.03);
}

#[test]
fn blanks_take_the_mean_the_nearest_whole_number_or_the_commonest_level() {
    let cohort = table("lab,score,ward", 400, 0, |index, _| {
        (["1.5,0,a", "2.0,10,b", "4.0,40,b", ",,"][index % 4].into(), 0.0)
    });
    let (model, _) = run(&cohort, "columns.force = ['lab', 'score', 'ward']");
    assert_eq!(
        ["lab", "score", "ward"].map(|name| input(&model, name).fill),
        [Some(2.5), Some(10.0), Some(1.0)]
    );
}

#[test]
fn a_model_holds_no_value_of_a_single_patient() {
    let cohort = table("id,lab,ward", 300, 0, |index, rng| {
        let lab = normal(rng);
        let cells = if index == 7 {
            "987.654321,Dr Marker's ward".into()
        } else {
            format!("{lab},{}", ["east", "west"][index % 2])
        };
        (format!("{},{cells}", 5000 + index), lab)
    });
    let (model, warnings) = run(&cohort, "");
    let everything = format!("{model:?}");
    assert!(!everything.contains("Marker") && !everything.contains("987.6"));
    assert!((0..300).all(|row| !everything.contains(cohort.cell(row, 1))));
    assert!(matches!(&input(&model, "lab").kind, Kind::Number(number) if number.seen.high < 5.0));
    assert!(
        matches!(&input(&model, "ward").kind, Kind::Category(category) if category.pooled == Some(2))
    );
    assert!(warnings[0].starts_with("left out “id”: it looks like an identifier"), "{warnings:?}");
    assert_eq!(run(&cohort, "columns.allow = ['id']").0.inputs.len(), 3);
}

#[test]
fn an_impossible_value_becomes_a_counted_blank() {
    let cohort = table("age", 100, 0, |index, _| {
        (if index < 2 { 900.0 } else { 40.5 + (index % 2) as f64 }.to_string(), 0.0)
    });
    let (model, warnings) = run(&cohort, "inputs.age.possible = [0, 120]");
    assert_eq!(warnings, ["took 2 impossible values of “age” as blank, the first in row 2"]);
    assert_eq!(model.inputs[0].fill, Some(41.0));
}

#[test]
fn the_recorded_recipe_makes_the_same_model() {
    let cohort = signal(200);
    let more = "seed = 4\nthreshold.specificity = 0.9\nexamples = [{ name = 'A', values = { weak = 1.5 } }]";
    let (model, _) = run(&cohort, more);
    let recorded = Recipe::from_toml(model.card.recipe.as_ref().unwrap()).unwrap();
    assert_eq!(train(Cohort::new(&cohort, &recorded).unwrap(), &recorded).unwrap(), model);
}

#[test]
fn the_smallest_cohort_allowed_gives_a_usable_model() {
    let cohort =
        table("x", 20, 0, |index, _| (format!("{index}.5"), if index < 10 { -50.0 } else { 50.0 }));
    for more in ["validation.folds = 2", "validation.folds = 10", "validation.splits = 5"] {
        let calculator =
            Calculator::new(run(&cohort, &format!("{more}\ncolumns.allow = ['x']")).0).unwrap();
        assert!(
            calculator.model().card.cautions[0]
                .to_string()
                .starts_with("Small cohort: 20 patients")
        );
        assert!(calculator.risk(&[0.0]) <= calculator.risk(&[20.0]));
    }
}

#[test]
fn a_faulty_recipe_is_refused_with_the_cause() {
    let cohort = signal(100);
    for (more, message) in [
        ("ebm.max_bins = 1", "max_bins is 1; it must be from 2"),
        ("ebm.learning_rate = nan", "learning_rate is NaN"),
        ("ensemble.keep = 7", "ensemble.keep is 7"),
        ("ensemble.member = 7", "unknown field `member`"),
        ("threshold.fixed = 8.2", "threshold is 8.2"),
        ("inputs.weak.possible = [3, 1]", "lowest first"),
        ("columns.exclude = ['wek']", "no column “wek”"),
        ("columns.force = ['wek']", "“wek”"),
        ("inputs.weak.u_shape = [3, 1]", "lowest first"),
        (
            "inputs.weak = { u_shape = [0, 1], monotone = 'increasing' }",
            "both monotone and U-shaped",
        ),
        ("expected_auc = 80", "expected_auc is 80"),
        ("inputs.weak.levels = [['a', 'A']]", "row 2, column “weak”"),
        ("examples = [{ name = 'A', values = { weak = 'high' } }]", "“high” is not a number"),
    ] {
        let result = recipe(more).and_then(|recipe| train(Cohort::new(&cohort, &recipe)?, &recipe));
        let error = result.unwrap_err().to_string();
        assert!(error.contains(message), "{more}: {error}");
    }
}

#[test]
fn columns_that_give_the_outcome_away_stop_the_run_until_excluded_or_allowed() {
    let cohort = table("honest,alone,blank,left,right", 1500, 0, |_, rng| {
        let [honest, left, noise] = [(); 3].map(|()| normal(rng));
        let died = rng.random_bool(sigmoid(1.5 * honest - 1.5));
        let blank = if died && noise > 0.3 { String::new() } else { normal(rng).to_string() };
        let cells = format!(
            "{honest},{},{blank},{},{}",
            5.0 * f64::from(died) + noise,
            left > 0.0,
            (left > 0.0) != died
        );
        (cells, if died { 50.0 } else { -50.0 })
    });
    let leaks = |more: &str| match Cohort::new(&cohort, &recipe(more).unwrap()) {
        Err(StudyError::Leaks { columns, .. }) => columns,
        other => other.map(|_| Vec::new()).unwrap(),
    };
    assert_eq!(leaks(""), ["alone", "blank", "left", "right"]);
    assert_eq!(leaks("columns.exclude = ['alone', 'left']"), ["blank"]);
    assert!(leaks("columns.exclude = ['alone', 'left']\ncolumns.allow = ['blank']").is_empty());
}

#[test]
fn a_patients_rows_and_exact_repeats_are_never_split() {
    // Pure noise, four rows to a patient. Only recognising the patient could give a high AUC.
    let auc = |drift: f64, more: &str| {
        let cohort = table("who,a,b,c,d,e,f", 400, 0, |index, rng| {
            let own = &mut seeded(1, index / 4);
            let cells: Vec<String> =
                (0..6).map(|_| (normal(own) + drift * normal(rng)).to_string()).collect();
            (
                format!("P{},{}", index / 4, cells.join(",")),
                if own.random_bool(0.4) { 50.0 } else { -50.0 },
            )
        });
        run(&cohort, more).0.card.performance.unwrap().measures.auc.estimate
    };
    assert!(auc(1e-4, "") > 0.8);
    assert!(auc(1e-4, "columns.patient = 'who'") < 0.65);
    assert!(auc(0.0, "") < 0.65);
}

#[test]
fn a_leak_along_a_diagonal_blames_both_columns() {
    let cohort = table("stay,survival", 1500, 0, |_, rng| {
        let [stay, survival] = [(); 2].map(|()| normal(rng));
        (format!("{stay},{survival}"), if survival < stay { 50.0 } else { -50.0 })
    });
    let error = Cohort::new(&cohort, &recipe("").unwrap()).err().unwrap().to_string();
    assert!(
        error.contains("“stay”: with “survival”") && error.contains("“survival”: with “stay”"),
        "{error}"
    );
}

#[test]
fn patients_named_on_their_first_row_only_stop_the_run() {
    let id = |index: usize| {
        if index.is_multiple_of(4) { (index / 4).to_string() } else { String::new() }
    };
    let cohort =
        table("id,lab", 400, 0, |index, rng| (format!("{},{}", id(index), normal(rng)), 0.0));
    let error =
        |more| Cohort::new(&cohort, &recipe(more).unwrap()).err().map(|error| error.to_string());
    assert!(error("").unwrap().contains("first row only"));
    assert!(error("columns.patient = 'id'").unwrap().contains("row 3, column “id”"));
    assert_eq!(error("columns.exclude = ['id']"), None);
}
