//! Statistical packages' files, from the command line.

use riskglass_core::Model;

use crate::support::Folder;

const FORMATS: [&str; 8] = ["csv", "xlsx", "sav", "zsav", "dta", "parquet", "xpt", "sas7bdat"];

fn folder() -> Folder {
    Folder::with(&["tests/fixtures/datasets", "tests/fixtures/pitfalls/small.toml"])
}

fn train(folder: &Folder, format: &str) {
    folder.succeed(&format!(
        "train cohort.{format} --outcome died --exclude ward --recipe small.toml -o m.rgm"
    ));
}

fn risks(folder: &Folder, format: &str) -> Vec<String> {
    let rows = folder.succeed(&format!("predict m.rgm cohort.{format} --risk-only")).records();
    rows.iter().map(|row| row["risk"].clone()).collect()
}

#[test]
fn a_cohort_gives_the_same_model_and_risks_in_every_format() {
    let folder = folder();
    train(&folder, "csv");
    let expected = risks(&folder, "csv");
    assert_eq!(expected.len(), 200);
    for format in FORMATS {
        assert_eq!(risks(&folder, format), expected, "scoring {format}");
    }
    for format in FORMATS {
        train(&folder, format);
        assert_eq!(risks(&folder, "csv"), expected, "training on {format}");
    }
}

#[test]
fn a_labelled_file_gives_a_labelled_model_that_reads_labels_and_codes() {
    let folder = folder();
    train(&folder, "sav");
    let model = Model::from_bytes(&folder.bytes("m.rgm")).unwrap();
    let input = |name: &str| model.inputs.iter().find(|input| input.name == name).unwrap();
    assert_eq!(model.card.about.title, "Death in hospital");
    assert_eq!(input("age").label, "Age at admission");
    assert_eq!(input("crea").missing, ["9999"]);

    folder.write("new.csv", "age,sex,crea,diabetes\n70,Male,9999,1\n70,1,,yes\n70,2,,1\n");
    let rows = folder.succeed("predict m.rgm new.csv --risk-only").records();
    assert_eq!(rows[0]["risk"], rows[1]["risk"]);
    assert_ne!(rows[1]["risk"], rows[2]["risk"]);
}

#[test]
fn a_cut_file_is_named_as_such() {
    let folder = folder();
    for (format, name) in
        [("sav", "SPSS"), ("dta", "Stata"), ("parquet", "Parquet"), ("sas7bdat", "SAS")]
    {
        folder.write("cut", &folder.bytes(&format!("cohort.{format}"))[..3001]);
        let run =
            folder.refuse("describe cut", &format!("this {name} file is damaged or cut short"));
        assert!(!run.stderr.contains("panicked"), "{}", run.stderr);
    }
}
