use crate::support::Folder;

fn cohort() -> Folder {
    Folder::with(&["tests/fixtures/interpret/train.csv"])
}

#[test]
fn the_seed_decides_the_model_and_the_thread_count_does_not() {
    let folder = cohort();
    let train = |more: &str| {
        folder.succeed(&format!("train train.csv --outcome died -o m.rgm {more}"));
        folder.bytes("m.rgm")
    };
    let first = train("--threads 1");
    assert!(first == train("--threads 3"));
    assert!(first != train("--seed 1"));
}

#[test]
fn the_event_is_asked_for_unless_evident_and_is_remembered() {
    let folder = cohort();
    folder.write("coded.csv", folder.text("train.csv").replace(",0\n", ",2\n"));
    folder.refuse("train coded.csv --outcome died -o m.rgm", "--positive");
    let summary = folder
        .succeed("train coded.csv --outcome died --positive 2 --exclude smoker -o m.rgm")
        .stdout;
    assert!(
        summary.contains("5-fold cross-validation") && !summary.contains("smoker"),
        "{summary}"
    );
    let measures =
        folder.succeed("validate m.rgm coded.csv --outcome died --json").json().remove(0);
    assert!(measures["auc"]["low"].as_f64().unwrap() > 0.7);
}

#[test]
fn a_run_that_cannot_succeed_says_why_and_writes_nothing() {
    let folder = cohort();
    folder
        .write("few.csv", folder.text("train.csv").lines().take(15).collect::<Vec<_>>().join("\n"));
    folder.write("r.toml", "[ensemble]\nmembers = 'many'");
    for (line, message) in [
        ("train few.csv --outcome died -o m.rgm", "at least 10 of each"),
        ("train train.csv -o m.rgm", "--outcome"),
        ("train train.csv --outcome dead -o m.rgm", "no column “dead”"),
        ("train train.csv --outcome died --recipe best -o m.rgm", "“best” is neither"),
        ("train train.csv --outcome died --recipe r.toml -o m.rgm", "line 2"),
        ("train train.csv --outcome died -o none/m.rgm", "cannot write none/m.rgm"),
        ("train train.csv --outcome died -o ./train.csv", "is being read"),
    ] {
        folder.refuse(line, message);
    }
}

#[test]
fn a_model_of_noise_is_called_no_better_than_guessing_wherever_it_is_used() {
    let folder = Folder::with(&[]);
    let line =
        |row: usize| format!("{},{},{}\n", row % 7, row % 11, u8::from(row.is_multiple_of(3)));
    folder.write("noise.csv", format!("a,b,y\n{}", (0..231).map(line).collect::<String>()));
    let summary = folder.succeed("train noise.csv --outcome y -o m.rgm").stdout;
    assert!(!summary.contains("Calibration slope"), "{summary}");
    let predicted = folder.succeed("predict m.rgm noise.csv");
    assert!(predicted.records().iter().all(|record| record["verdict"] == "undecided"));
    let validated = folder.succeed("validate m.rgm noise.csv --outcome y").stderr;
    folder.succeed("report m.rgm -o report.html");
    for text in [summary, predicted.stderr, validated, folder.text("report.html")] {
        assert!(text.contains("no better than guessing"), "{text}");
    }
}
