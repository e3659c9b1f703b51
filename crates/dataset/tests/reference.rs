//! Each reader against pyreadstat or pandas, on the files of `tests/fixtures/make_datasets.py`.
#![cfg(test)]

use std::collections::BTreeMap;
use std::path::Path;

use riskglass_dataset::{Column, Dataset, DatasetError, Format, Values, read};
use serde_json::{Value, json};

fn fixture(name: &str) -> Vec<u8> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/datasets");
    std::fs::read(folder.join(name)).unwrap()
}

/// By file, each column's name and cells.
fn expected() -> BTreeMap<String, Vec<(String, Vec<Value>)>> {
    serde_json::from_slice(&fixture("cells.json")).unwrap()
}

fn open(bytes: &[u8]) -> Result<Dataset, DatasetError> {
    read(Format::of(bytes).unwrap(), bytes)
}

fn cells(column: &Column) -> Vec<Value> {
    match &column.values {
        Values::Numbers(numbers) => numbers.iter().map(|number| json!(number)).collect(),
        Values::Texts(texts) => (0..texts.count())
            .map(|row| json!(Some(texts.get(row)).filter(|text| !text.is_empty())))
            .collect(),
    }
}

#[test]
fn every_cell_is_what_the_python_library_reads() {
    let files = expected();
    assert_eq!(files.len(), 9);
    for (file, columns) in files {
        let dataset = open(&fixture(&file)).unwrap();
        assert_eq!(dataset.columns.len(), columns.len(), "{file}");
        for (column, (name, expected)) in dataset.columns.iter().zip(columns) {
            assert_eq!((&column.name, cells(column)), (&name, expected), "{file}");
        }
    }
}

#[test]
fn labels_and_missing_codes_are_kept() {
    for file in ["cohort.sav", "cohort.dta"] {
        let columns = open(&fixture(file)).unwrap().columns;
        assert_eq!(columns[2].label, "Creatinine, µmol/L", "{file}");
        assert_eq!(columns[1].value_labels, [["1", "Male"], ["2", "Female"]], "{file}");
    }
    assert_eq!(open(&fixture("cohort.sav")).unwrap().columns[2].missing, ["9999"]);
    for file in ["cohort.xpt", "cohort.sas7bdat"] {
        assert_eq!(open(&fixture(file)).unwrap().columns[0].label, "Age at admission", "{file}");
    }
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    for file in expected().keys() {
        let bytes = fixture(file);
        for length in (1..10).map(|tenths| (bytes.len() * tenths / 10) | 1) {
            let result = open(&bytes[..length]);
            assert!(matches!(result, Err(DatasetError::Damaged { .. })), "{file} at {length}");
        }
    }
}

/// The fuzzer made this file from `cohort.sav`.
#[test]
fn a_file_that_makes_its_library_panic_is_refused() {
    assert!(matches!(open(&fixture("damaged.sav")), Err(DatasetError::Damaged { .. })));
}
