use std::cell::RefCell;

use futures::executor::block_on;
use riskglass_core::math::mean;
use riskglass_core::math::random::{RngExt, SliceRandom, normal, seeded};
use riskglass_core::{Calculator, Scale};
use riskglass_learn::Learner;
use riskglass_study::compare::stability::stability;
use riskglass_study::compare::{Comparison, ModelResults, compare};
use riskglass_study::recipe::{COMPARISONS, ComparedModel, NO_MODEL};
use riskglass_study::train::JobContext;
use riskglass_study::{Cohort, Recipe};
use riskglass_table::Table;

use crate::support::{is_chance, recipe, run, signal, table};

fn compared(table: &Table, recipe: &Recipe) -> Comparison {
    let cohort = Cohort::new(table, recipe).unwrap();
    let (names, bench) = (cohort.names(), JobContext::new(cohort, recipe.clone()));
    block_on(compare(recipe, &names, &bench, drop)).unwrap()
}

/// `models` are inline tables.
fn of_models(table: &Table, models: &str) -> Comparison {
    compared(table, &recipe(&format!("compare.models = [{models}]")).unwrap())
}

fn named(name: &str) -> Recipe {
    let mut recipe = Recipe::named(name).unwrap();
    recipe.outcome.column = "y".into();
    recipe.check().unwrap();
    recipe
}

fn results_of<'a>(comparison: &'a Comparison, name: &str) -> &'a ModelResults {
    comparison.row(name).unwrap().appraisal.as_ref().unwrap()
}

/// The outcome is likely where exactly one of two inputs is positive.
fn crossed(rows: usize) -> Table {
    table("a,b,noise", rows, 0, |_, rng| {
        let [a, b, noise] = [(); 3].map(|()| normal(rng));
        (format!("{a},{b},{noise}"), if a * b < 0.0 { 1.5 } else { -2.5 })
    })
}

/// 278 patients, 21 events and 54 inputs that say nothing.
fn noise(seed: u64) -> Table {
    let (rng, mut events) = (&mut seeded(seed, 0), [vec![1; 21], vec![0; 257]].concat());
    events.shuffle(rng);
    let header: String = (0..54).map(|input| format!("x{input},")).collect();
    let line = |event| {
        (0..54).map(|_| format!("{:.3},", normal(rng))).collect::<String>() + &format!("{event}\n")
    };
    Table::read(
        format!("{header}y\n{}", events.into_iter().map(line).collect::<String>()).as_bytes(),
    )
    .unwrap()
}

fn finds_nothing_in_noise(name: &str, tables: u64) {
    let mut recipe = named(name);
    // Chance can make a column look like a leak among 21 events.
    recipe.columns.allow = (0..54).map(|input| format!("x{input}")).collect();
    let runs: Vec<Comparison> = (0..tables).map(|seed| compared(&noise(seed), &recipe)).collect();
    let average = |model: &str| mean(runs.iter().map(|run| run.row(model).unwrap().auc().unwrap()));
    let of_all = mean(recipe.compared_models().iter().map(|model| average(&model.name())));
    let own = average(recipe.model.as_ref().unwrap());
    let recommendations = runs.iter().flat_map(|run| &run.recommended).count();
    println!(
        "{name}: its own model {own:.3}, all models {of_all:.3}, {recommendations} recommendations"
    );
    assert!([own, of_all].iter().all(|&auc| is_chance(auc, tables)), "{own} and {of_all}");
}

#[test]
#[ignore = "a long simulation, which `cargo xtask bench` runs"]
fn every_recipe_finds_nothing_in_twenty_tables_of_noise() {
    for recipe in COMPARISONS {
        finds_nothing_in_noise(recipe.name, 20);
    }
}

#[test]
fn quick_finds_nothing_in_noise() {
    finds_nothing_in_noise("quick", 2);
}

#[test]
fn graft_stacking_finds_nothing_in_noise() {
    finds_nothing_in_noise("graft-stacking", 2);
}

#[test]
fn transplant_ensembles_finds_nothing_in_noise() {
    finds_nothing_in_noise("transplant-ensembles", 2);
}

#[test]
fn aki_comparison_finds_nothing_in_noise() {
    finds_nothing_in_noise("aki-comparison", 2);
}

#[test]
fn imbalance_finds_nothing_in_noise() {
    finds_nothing_in_noise("imbalance", 2);
}

#[test]
fn every_named_recipe_reads_back_as_written_and_every_usual_grid_is_sound() {
    for name in COMPARISONS.map(|recipe| recipe.name) {
        assert_eq!(Recipe::from_toml(&named(name).to_toml().unwrap()).unwrap(), named(name));
    }
    for profile in Learner::all().iter().map(Learner::info) {
        let mut model = ComparedModel::of(profile.id);
        model.tune_as_usual();
        assert_eq!(model.tune.is_empty(), profile.usual_grid.is_empty());
        Recipe::default().set_compared_models(vec![model]).unwrap();
    }
}

#[test]
fn the_simplest_model_is_recommended_unless_it_is_clearly_beaten() {
    let models = "{ learner = 'logistic' }, { learner = 'random-forest', settings.trees = 60 }, { learner = 'ebm' }";
    assert_eq!(of_models(&signal(600), models).recommended.unwrap(), "Logistic regression");

    let result = of_models(&crossed(600), models);
    let logistic = result.row("Logistic regression").unwrap();
    let behind = logistic.behind_best.unwrap();
    assert!(behind.is_clear() && behind.holm_p >= behind.paired.p);
    assert!(
        (result.best().unwrap().auc().unwrap()
            - logistic.auc().unwrap()
            - behind.paired.difference.estimate)
            .abs()
            < 1e-12
    );
    assert_ne!(result.recommended.as_ref().unwrap(), "Logistic regression");
    assert_eq!(result.row(NO_MODEL).unwrap().auc(), Some(0.5));
    assert!(
        matches!(results_of(&result, "Random forest").importances[..], [a, b, noise] if a.min(b) > 0.15 && noise.abs() < 0.03)
    );

    assert_eq!(of_models(&crossed(600), "{ learner = 'logistic' }").recommended, None);
}

#[test]
fn a_search_finds_the_settings_that_work_and_calibration_keeps_the_auc() {
    let result = of_models(
        &crossed(600),
        "{ learner = 'gradient-boosting', tune.max_depth = [1, 3] },
         { learner = 'cart', settings.max_depth = 1, tune.max_depth = { from = 1, to = 12 }, random = 5 }",
    );
    assert_eq!(results_of(&result, "Gradient boosting").tuned, [("max_depth = 3".into(), 5)]);
    for name in ["Gradient boosting", "CART"] {
        let stages = &results_of(&result, name).stages;
        let [untuned, tuned, moved, calibrated] =
            [Some(stages.untuned), stages.tuned, stages.threshold_moved, stages.calibrated]
                .map(|it| it.unwrap().measures);
        assert!(tuned.auc.estimate > untuned.auc.estimate + 0.1);
        assert_eq!((moved.brier, calibrated.auc.estimate), (tuned.brier, tuned.auc.estimate));
    }
}

#[test]
fn both_calibrations_mend_a_learner_whose_risks_are_far_off() {
    let result = of_models(
        &signal(2000),
        "{ learner = 'adaboost' }, { name = 'Steps', learner = 'adaboost', calibration = 'isotonic' }",
    );
    for name in ["AdaBoost", "Steps"] {
        let ModelResults { figures, stages, .. } = results_of(&result, name);
        assert!(stages.untuned.measures.calibration_slope.estimate > 2.0);
        assert!((0.85..1.1).contains(&figures.measures.calibration_slope.estimate), "{name}");
    }
}

#[test]
fn a_stack_learns_from_out_of_fold_scores_and_gains_from_unlike_bases() {
    let cohort = table("a,b,c,d,e,f", 2400, 0, |_, rng| {
        let values = [(); 6].map(|()| normal(rng));
        let step = if values[0].abs() > 1.0 { 1.5 } else { -1.0 };
        (
            values.map(|value| value.to_string()).join(","),
            step + 0.6 * values[1..].iter().sum::<f64>(),
        )
    });
    // The last base knows its training rows by heart, so in-sample scores would make the stack copy it.
    let result = of_models(
        &cohort,
        "{ learner = 'ridge' }, { learner = 'cart', settings.max_depth = 2 }, { learner = 'knn', settings.k = 1 },
         { learner = 'logistic', bases = ['ridge', 'CART', 'kNN'] }",
    );
    let behind = result.models[1].behind_best.unwrap();
    assert!(result.models[0].name == "Stack" && behind.is_clear(), "{behind:?}");
    assert!(result.models[0].keeps_patients);
    assert_eq!(result.correlations.names, ["Ridge", "CART", "kNN"]);
}

#[test]
fn rebalancing_inflates_risks_and_the_quantile_rule_leaves_them_alone() {
    let cohort = table("a,b,flag", 1500, 0, |_, rng| {
        let ([a, b], flag) = ([(); 2].map(|()| normal(rng)), rng.random_bool(0.3));
        (format!("{a},{b},{}", u8::from(flag)), 1.2 * a + 0.6 * b + f64::from(flag) - 3.0)
    });
    let result = compared(&cohort, &named("imbalance"));
    let [plain, rfq] = ["Random forest", "Random forest, quantile rule (RFQ)"]
        .map(|name| results_of(&result, name));
    assert_eq!(
        (&plain.reliability, plain.figures.measures.brier),
        (&rfq.reliability, rfq.figures.measures.brier)
    );
    assert!(rfq.figures.g_mean.estimate > plain.figures.g_mean.estimate + 0.2);
    for row in &result.models {
        let measures = results_of(&result, &row.name).figures.measures;
        let inflation = measures.mean_risk.estimate / measures.observed_risk.estimate;
        let is_inflated = row.model.as_ref().is_some_and(ComparedModel::rebalances)
            && !row.name.ends_with("calibrated");
        assert!(
            if is_inflated { inflation > 1.5 } else { (inflation - 1.0).abs() < 0.1 },
            "{}: {inflation}",
            row.name
        );
    }
}

#[test]
fn selected_inputs_are_set_beside_all() {
    let recipe = recipe(
        "selection = { inputs = 1, methods = ['information-gain'] }\ncompare = { inputs = 'both', models = [{ learner = 'ridge' }] }",
    );
    let result = compared(&signal(1500), &recipe.unwrap());
    assert_eq!(results_of(&result, "Ridge").inputs, 1.0);
    assert!(result.models[0].on_all_inputs.unwrap().1.unwrap().difference.low > 0.0);
}

#[test]
fn a_model_that_fails_or_does_not_converge_is_marked_and_the_others_finish() {
    let recipe = recipe(
        "validation.folds = 2\ncompare.models = [{ learner = 'radial-svm' }, { learner = 'mlp', settings.iterations = 2 }, { learner = 'cart' },
         { learner = 'ridge', bases = ['Radial SVM', 'CART'] }]",
    )
    .unwrap();
    let cohort =
        Cohort::new(&signal(2 * riskglass_learn::learners::svm::MAX_KERNEL_ROWS + 10), &recipe)
            .unwrap();
    let (names, bench, pending) =
        (cohort.names(), JobContext::new(cohort, recipe.clone()), RefCell::new(Vec::new()));
    let result = block_on(compare(&recipe, &names, &bench, |so_far| {
        pending.borrow_mut().push(so_far.pending.len())
    }))
    .unwrap();
    assert_eq!(pending.into_inner(), [3, 2, 1, 0]);
    let failure = |name| result.row(name).unwrap().failure.clone().unwrap();
    assert!(
        failure("Radial SVM").contains("at most")
            && failure("Stack").contains("“Radial SVM” failed")
    );
    assert!(
        matches!(&results_of(&result, "MLP").doubts[..], [(doubt, 2)] if doubt.contains("converge"))
    );
    assert_eq!(result.recommended.unwrap(), "CART");
}

#[test]
fn one_patients_rows_stay_together_inside_a_split_too() {
    // Each patient has four near copies, and an outcome that nothing predicts.
    let cohort = table("who,a,b", 1200, 0, |row, rng| {
        let own = &mut seeded(1, row / 4);
        let [a, b] = [(); 2].map(|()| normal(own) + 1e-3 * normal(rng));
        (format!("p{},{a},{b}", row / 4), if own.random_bool(0.4) { 40.0 } else { -40.0 })
    });
    let more = "columns.patient = 'who'\nmodel = 'Stack'\ncompare.models = [{ learner = 'knn', settings.k = 1 }, { learner = 'logistic', bases = ['kNN'] }]";
    let riskglass_core::Predictor::Stack(stack) = run(&cohort, more).0.members.remove(0) else {
        panic!("not a stack")
    };
    assert!((stack.combiner.log_odds(&[7.0]) - stack.combiner.log_odds(&[-7.0])).abs() < 1.5);
}

#[test]
fn a_calculator_reports_the_figures_of_its_row() {
    let models = "compare.models = [{ learner = 'lasso', tune.c = [0.01, 1] }, { learner = 'cart', imbalance = 'smote' },
        { learner = 'cart', bases = ['Lasso', 'CART, SMOTE'], calibration = 'isotonic', threshold = 'youden' }]";
    let (cohort, result) = (signal(500), compared(&signal(500), &recipe(models).unwrap()));
    for name in ["Lasso", "CART, SMOTE", "Stack"] {
        let (model, figures) = (
            run(&cohort, &format!("model = '{name}'\n{models}")).0,
            results_of(&result, name).figures,
        );
        let measures = model.card.performance.as_ref().unwrap().measures;
        assert!((measures.brier.estimate - figures.measures.brier.estimate).abs() < 1e-9, "{name}");
        assert_eq!(measures.sensitivity, figures.recall);
        // The recipe that it records makes it again.
        let recorded = Recipe::from_toml(model.card.recipe.as_ref().unwrap()).unwrap();
        assert_eq!(
            crate::support::train(Cohort::new(&cohort, &recorded).unwrap(), &recorded).unwrap(),
            model
        );
        let calculator = Calculator::new(model).unwrap();
        let explanation = calculator.explainer(Scale::Probability).explain(&[1.0, 0.5, 0.0], None);
        assert!(
            (explanation.base + explanation.values.iter().sum::<f64>()
                - calculator.risk(&[1.0, 0.5, 0.0]))
            .abs()
                < 1e-6
        );
    }
}

#[test]
fn a_contender_cannot_tell_who_was_not_measured() {
    // Pressures are written in tens, but for one at their mean. Most who die have none.
    let cohort = table("pressure,noise", 3000, 0, |row, rng| {
        let pressure = [100, 120, 120, 120, 120, 120, 120, 120, 160, 200][rng.random_range(0..10)];
        match row {
            0 => ("130,0".into(), -2.0),
            _ if row % 20 == 1 => (format!(",{}", normal(rng)), 3.0),
            _ => (format!("{pressure},{}", normal(rng)), -3.0),
        }
    });
    let more = "columns.allow = ['pressure']\nmodel = 'gradient-boosting'";
    let model = run(&cohort, more).0;
    assert_eq!(model.inputs.iter().find(|it| it.name == "pressure").unwrap().fill, Some(120.0));
    assert!(model.card.performance.unwrap().measures.auc.estimate < 0.65);
}

#[test]
fn the_base_ebm_can_be_tuned() {
    let model =
        run(&crossed(600), "ebm.pairs = 0\nensemble.tune.pairs = [0, 3]\nsearch.folds = 3").0;
    assert_eq!(model.card.development.unwrap().tuned, ["Base EBM: pairs = 3"]);
    assert!(model.card.performance.unwrap().measures.auc.estimate > 0.75);
}

#[test]
fn a_model_that_cannot_keep_to_a_stated_direction_is_not_made() {
    let recipe = recipe("model = 'cart'\ninputs.weak.monotone = 'increasing'").unwrap();
    let error =
        crate::support::train(Cohort::new(&signal(200), &recipe).unwrap(), &recipe).unwrap_err();
    assert!(error.to_string().contains("only an EBM can keep to the constraint on “weak”"));
}

#[test]
fn instability_falls_with_the_root_of_the_cohorts_size_and_is_worse_for_a_deep_tree() {
    let error = |rows, more: &str| {
        let recipe = recipe(more).unwrap();
        let bench = JobContext::new(Cohort::new(&signal(rows), &recipe).unwrap(), recipe.clone());
        let found = block_on(stability(&recipe, 3, 40, &bench)).unwrap();
        assert!(
            found.patients.len() <= 1000 && found.patients.iter().all(|it| it.refits.len() == 40)
        );
        found.mean_absolute_error
    };
    let [small, large] = [200, 3200].map(|rows| error(rows, "model = 'logistic'"));
    assert!((2.5..6.0).contains(&(small / large)), "{small} and {large}");
    assert!(error(3200, "model = 'cart'") > 3.0 * large);
    assert!(error(200, "selection.outer_bags = 1") > small);
}

#[test]
fn a_faulty_model_is_refused_with_its_place_and_cause() {
    for (models, message) in [
        (
            "{ learner = 'xgboost' }",
            "in model 1, “xgboost”: “xgboost” is not a learner; choose one of logistic,",
        ),
        (
            "{ learner = 'ridge' }, { learner = 'cart', settings.depth = 3 }",
            "in model 2, “CART”: unknown field `depth`",
        ),
        ("{ learner = 'ridge', tune.c = [1, -1] }", "tuning c to -1: c is -1; it must be from"),
        ("{ learner = 'ridge', tune.c = 1 }", "tune.c must be a list"),
        ("{ learner = 'ridge', tune.c = { from = 0.1, to = 1 } }", "`random` must say how many"),
        (
            "{ learner = 'ridge', tune.c = [1, 2], random = 0 }",
            "set `random` to between 1 and 1000",
        ),
        ("{ learner = 'ridge' }, { learner = 'ridge' }", "another has the same name"),
        ("{ learner = 'ridge', name = 'no model' }", "another has the same name"),
        ("{ learner = 'ridge', bases = ['Forest'] }", "its base “Forest” is not one of the models"),
        ("{ learner = 'ridge', bases = ['Stack'] }", "is itself a stack"),
    ] {
        let error = recipe(&format!("compare.models = [{models}]")).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_stack_follows_its_bases_through_edits() {
    let mut recipe = named("quick");
    let mut edit = |change: &dyn Fn(&mut Vec<ComparedModel>)| {
        let mut models = recipe.compared_models();
        change(&mut models);
        recipe.set_compared_models(models).unwrap();
        recipe.compared_models().into_iter().find(ComparedModel::is_stack).map(|stack| stack.bases)
    };
    edit(&|models| models.last_mut().unwrap().bases = vec!["Lasso".into(), "CART".into()]);
    assert_eq!(edit(&|models| models[0] = ComparedModel::of("cart")).unwrap(), ["CART 2", "CART"]);
    assert_eq!(edit(&|models| models.retain(|model| model.name() != "CART")).unwrap(), ["CART 2"]);
    assert_eq!(edit(&|models| drop(models.remove(0))), None);
}
