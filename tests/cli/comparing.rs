use riskglass_core::Calculator;
use riskglass_learn::Learner;

use crate::support::{Folder, number, records};

const TRIAL: &str = "indo_rct.csv --outcome outcome --positive 1_yes";

fn folder() -> Folder {
    Folder::with(&["assets/data/indo_rct.csv"])
}

#[test]
fn the_default_comparison_prints_its_tables_and_does_not_depend_on_the_threads() {
    let folder = folder();
    let run = folder.succeed(&format!("compare {TRIAL} --save out"));
    for words in [
        "Leaderboard",
        "No model",
        "Differences",
        "One-way ANOVA",
        "Untuned",
        "Threshold moved",
        "Stacked",
        "Correlation between models",
    ] {
        assert!(run.stdout.contains(words), "{words}");
    }
    assert!(run.stderr.contains("Random forest: AUC 0."));
    assert!(
        ["roc-curves.svg", "importance-by-model.svg"]
            .iter()
            .all(|name| folder.text(&format!("out/{name}")).starts_with("<svg"))
    );

    let json = |threads| {
        folder.succeed(&format!("compare {TRIAL} --json --threads {threads}")).json().remove(0)
    };
    let (one, saved) = (json(1), records(&folder.text("out/leaderboard.csv")));
    assert_eq!(one, json(3));
    for (model, row) in one["models"].as_array().unwrap().iter().zip(saved) {
        assert_eq!(model["name"], *row["Model"]);
        assert!(
            row["AUC"].starts_with(&format!("{:.3} (", model["auc"]["estimate"].as_f64().unwrap()))
        );
        assert!(
            ["brier", "recall", "accuracy", "kappa", "mcc", "g_mean"]
                .iter()
                .all(|key| model[key]["high"].is_number())
        );
    }
}

#[test]
fn flags_build_a_comparison_whose_saved_recipe_makes_any_of_its_models() {
    let folder = folder();
    let line = format!(
        "compare {TRIAL} --learners lasso,cart --tune --imbalance smote --stack logistic --save-recipe r.toml --json"
    );
    let result = folder.succeed(&line).json().remove(0);
    let mut names: Vec<&str> = result["models"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["name"].as_str().unwrap())
        .collect();
    names.sort_unstable();
    assert_eq!(names, ["CART", "CART, SMOTE", "Lasso", "Lasso, SMOTE", "No model", "Stack"]);
    assert!(
        folder
            .succeed("train indo_rct.csv --recipe r.toml --model stack -o m.rgm")
            .stdout
            .contains("Tuned, Lasso: c = ")
    );
    assert_eq!(
        folder
            .run_with("train indo_rct.csv --recipe r.toml -o m.rgm --model", &["Lasso, SMOTE"])
            .code,
        Some(0)
    );
    folder.succeed("report m.rgm -o r.html");
    assert!(folder.text("r.html").contains("Training rows were rebalanced for Lasso, SMOTE"));

    folder.refuse(
        "train indo_rct.csv --recipe r.toml --model forest -o x.rgm",
        "“forest” is neither a learner nor one of the recipe’s models: “Lasso”",
    );
    folder.refuse(&format!("compare {TRIAL} --learners forest"), "is not a learner; choose one of");
    folder.refuse(&format!("compare {TRIAL} --recipe fast"), "quick, graft-stacking");
}

#[test]
fn every_learner_makes_a_model_that_predicts_and_explains() {
    let folder = folder();
    folder.write(
        "few.csv",
        folder.text("indo_rct.csv").lines().take(3).collect::<Vec<_>>().join("\n"),
    );
    for learner in Learner::all().into_iter().filter(|learner| learner.info().id != "cox") {
        let line = format!("train {TRIAL} -o m.rgm --model {}", learner.info().id);
        if learner.keeps_patients() {
            folder.refuse(&line, "agree with --keep-patients");
        }
        folder.succeed(&format!("{line} --keep-patients"));
        let model = Calculator::from_bytes(&folder.bytes("m.rgm")).unwrap().model().clone();
        assert_eq!(model.holds_patients(), learner.keeps_patients());
        if learner.keeps_patients() {
            assert!(
                model
                    .card
                    .cautions
                    .iter()
                    .any(|caution| caution.to_string().contains("holds the values of patients"))
            );
            folder.refuse("export m.rgm -o site.html", "agree with --keep-patients");
        }
        let explanations = folder.succeed("explain m.rgm few.csv").json();
        for (record, explanation) in
            folder.succeed("predict m.rgm few.csv").records().iter().zip(explanations)
        {
            let parts =
                explanation["values"].as_object().unwrap().values().chain([&explanation["base"]]);
            let total: f64 = parts.map(|part| part.as_f64().unwrap()).sum();
            assert!((total - number(record, "risk")).abs() < 1e-6, "{line}");
        }
    }
}

#[test]
fn stability_gives_each_patients_refits_and_their_plot() {
    let folder = folder();
    let found = folder
        .succeed(&format!("stability {TRIAL} --model lasso --bootstraps 12 --json --save out"))
        .json()
        .remove(0);
    assert_eq!(
        (
            found["patients"].as_array().unwrap().len(),
            found["patients"][0]["refits"].as_array().unwrap().len()
        ),
        (602, 12)
    );
    assert!(folder.text("out/prediction-instability.svg").contains("<circle"));
    folder.refuse(&format!("stability {TRIAL} --bootstraps 0"), "it must be from 10 to 1000");
}
