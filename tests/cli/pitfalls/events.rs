//! The event is never guessed.

use super::{figure, folder, json, train};
use crate::support::number;

#[test]
fn a_censoring_flag_is_asked_about() {
    let (folder, line) = (folder(), "survival cnsr.csv --time AVAL --event CNSR --by arm --at 365");
    folder.refuse(line, "--positive");
    let table = folder.succeed(&format!("{line} --positive 0")).stdout;
    // By lifelines.
    assert!(
        ["0.35765", "0.59499", "“CNSR” is 0"].iter().all(|part| table.contains(part)),
        "{table}"
    );
}

#[test]
fn another_table_has_the_models_coding_or_states_its_own() {
    let folder = folder();
    folder.succeed(&train("coded_01.csv --outcome died"));
    folder.refuse("validate m.rgm coded_12.csv --outcome died", "--positive");
    folder.refuse("recalibrate m.rgm coded_12.csv --outcome died -o n.rgm", "--positive");
    let stated = json(&folder, "validate m.rgm coded_12.csv --outcome died --positive 2");
    assert_eq!((&stated["events"], &stated["event"]), (&79.into(), &"“died” is 2".into()));
    assert!(stated["auc"]["estimate"].as_f64().unwrap() > 0.8);

    folder.refuse("validate m.rgm outcome_9.csv --outcome died", "--missing died=LEVEL");
    let known = json(&folder, "validate m.rgm outcome_9.csv --outcome died --missing died=9");
    assert_eq!([&known["events"], &known["patients"]], [66, 240]);
}

#[test]
fn each_level_that_is_left_must_be_placed() {
    let (folder, outcome) = (folder(), "outcome_unknown.csv --outcome died --positive Yes");
    folder.refuse(&train(outcome), "No, Unknown");
    for (placing, patients) in
        [("--missing died=Unknown", "166"), ("--negative No --negative Unknown", "200")]
    {
        let run = folder.succeed(&train(&format!("{outcome} {placing}")));
        assert!(
            run.stdout.contains(&format!("{patients} patients, 42 with the event")),
            "{}",
            run.stdout
        );
    }
}

#[test]
fn a_model_of_survival_is_turned_round() {
    let (folder, line) =
        (folder(), "import survived_model.json --data survived_model.csv --outcome died -o m.rgm");
    folder.refuse(line, "the probability of “survived”");
    let run = folder.succeed(&format!("{line} --positive died"));
    assert!(run.stdout.contains("102 with the event") && figure(&run, "AUC") > 0.6);
    assert!((figure(&run, "Mean risk") - 102.0 / 300.0).abs() < 0.03);
}

#[test]
fn a_model_that_ranks_backwards_is_not_recalibrated() {
    let folder = folder();
    folder.succeed(&train("ok.csv --outcome y --exclude t"));
    let run = folder.refuse("recalibrate m.rgm flip.csv --outcome y -o n.rgm", "backwards");
    assert!(run.stderr.contains("--positive"));
}

#[test]
fn a_recalibration_keeps_the_models_own_rule_for_its_threshold() {
    let folder = folder();
    folder.succeed("train ok.csv --outcome y --exclude t --recipe own_threshold.toml -o m.rgm");
    let run = folder.succeed("recalibrate m.rgm ok.csv --outcome y -o n.rgm");
    assert!((figure(&run, "Sensitivity") - 0.95).abs() < 0.02);
}

#[test]
fn class_weights_make_a_score_until_it_is_recalibrated() {
    let (folder, line) =
        (folder(), "import weighted.json --data weighted.csv --outcome died -o m.rgm");
    folder.succeed(line);
    assert!(
        folder
            .succeed("predict m.rgm weighted.csv --risk-only")
            .stderr
            .contains("a score, and not a risk")
    );
    let run = folder.succeed(&format!("{line} --recalibrate"));
    assert!((figure(&run, "Mean risk") - 215.0 / 800.0).abs() < 0.01);
}

#[test]
fn a_competing_event_is_not_taken_for_censoring() {
    let (folder, outcome) =
        (folder(), "competing2.csv --outcome status --positive dialysis --time years --horizon 5");
    folder.refuse(&train(outcome), "--competing");
    let run = folder.succeed(&train(&format!("{outcome} --competing died")));
    // By Aalen-Johansen, which is the simulation's truth too. Kaplan-Meier gives 0.340.
    assert_eq!(figure(&run, "Observed risk"), 0.245);
    let risks = folder.succeed("predict m.rgm competing2.csv --risk-only").records();
    assert!(
        (risks.iter().map(|row| number(row, "risk")).sum::<f64>() / 3000.0 - 0.245).abs() < 0.01
    );
}

#[test]
fn a_perfect_ranking_has_intervals() {
    let folder = folder();
    folder.succeed(&train("sep.csv --outcome y --exclude t --allow age"));
    let validate = "validate m.rgm sep.csv --outcome y";
    let precision = &folder.json(validate)["average_precision"];
    assert!(precision["estimate"] == 1.0 && precision["low"].is_number());
    assert!(!folder.succeed(validate).stdout.contains("NaN"));
}
