#![cfg(test)]

use std::path::Path;

use riskglass_core::random::{RngExt, seeded};
use riskglass_core::{Combine, Ensemble};
use riskglass_import::{Context, looks_like_model, read};
use riskglass_table::Table;

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures").join(name))
        .unwrap()
}

const FILES: [&str; 8] = [
    "xgb_categories.json",
    "xgb_binary.ubj",
    "xgb_linear.json",
    "lgbm_ordered.txt",
    "logistic.onnx",
    "projected.onnx",
    "mlp.onnx",
    "forest.onnx",
];
const FORMULA: &[u8] = b"log-odds = -3 + 0.1 * ln(age - 2)^2 / 3 + (ward = medical) * (lactate >= 2)\ntypical age = 62 (20 to 90)";

#[test]
fn models_are_told_from_tables() {
    assert!(FILES.iter().all(|name| looks_like_model(&fixture(&format!("imports/{name}")))));
    assert!(
        [&fixture("interpret/model0.json"), FORMULA, b"\x80\x04\x95"]
            .into_iter()
            .all(looks_like_model)
    );
    let files =
        ["imports/train.csv", "workbooks/cohort.xlsx", "workbooks/cohort.ods", "format1.rgm"]
            .map(fixture);
    let texts = [
        "",
        "tree,age\n1,2",
        "tree\noak",
        "logit,age\n1,2",
        "binf,x\n1,2",
        "x^2,y\n1,2",
        "{id},age\n1,2",
    ];
    assert!(!files.iter().map(Vec::as_slice).chain(texts.map(str::as_bytes)).any(looks_like_model));
}

#[test]
fn a_damaged_file_is_refused_or_can_be_scored() {
    let rows = String::from_utf8(fixture("imports/train.csv")).unwrap();
    let table =
        Table::read(rows.lines().take(30).collect::<Vec<_>>().join("\n").as_bytes()).unwrap();
    let (reserved, categories, codes) = Default::default();
    let context = Context {
        table: &table,
        reserved,
        order: &[],
        categories,
        codes,
        is_checked: false,
        all_trees: false,
    };
    let rng = &mut seeded(0, 0);
    for original in
        FILES.map(|name| fixture(&format!("imports/{name}"))).into_iter().chain([FORMULA.into()])
    {
        let mut accepted = 0;
        for _ in 0..400 {
            let mut bytes = original.clone();
            let [at, from] = [(); 2].map(|()| rng.random_range(0..bytes.len()));
            // Another of its own bytes is likelier than a random one to get past the syntax.
            bytes[at] =
                if rng.random() { bytes[from] } else { bytes[at] ^ (1 << rng.random_range(0..8)) };
            if let Ok(imported) = read(&[("damaged", &bytes)], &context) {
                let ensemble = Ensemble::new(&imported.members, Combine::Max);
                assert!(ensemble.score(&vec![0.0; imported.inputs.len()]).is_finite());
                accepted += 1;
            }
        }
        assert!((1..400).contains(&accepted), "{accepted}");
    }
}
