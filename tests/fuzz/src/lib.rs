//! What must hold of each reader, whatever bytes it is given: it refuses them or gives something
//! that can be used, it does not panic, and what it accepts can be written and read back the same.

use std::io::Cursor;
use std::path::Path;
use std::sync::LazyLock;

use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::decompress_to_vec_zlib;
use riskglass_core::{BLANK, Calculator, Combine, Ensemble, Model, Scale};
use riskglass_dataset::Format;
use riskglass_import::{Context, Imported};
use riskglass_study::{Cohort, ImportOptions, Recipe, import};
use riskglass_table::{ColumnKind, Table, TableParts, decode};

pub struct Reader {
    pub name: &'static str,
    /// Returns whether it accepted the bytes.
    pub read: fn(&[u8]) -> bool,
    /// Files that it accepts.
    pub samples: fn() -> Vec<Vec<u8>>,
}

pub const READERS: [Reader; 6] = [
    Reader {
        name: "dataset",
        read: dataset,
        samples: || DATASETS.map(|name| fixture(&format!("datasets/{name}"))).into(),
    },
    Reader { name: "table", read: table, samples: tables },
    Reader { name: "recipe", read: recipe, samples: recipes },
    Reader {
        name: "model",
        read: model,
        samples: || {
            [FORMULA.into(), fixture("imports/lgbm_zero.txt"), fixture("imports/mlp.onnx")]
                .iter()
                .map(|file| small_model(file))
                .chain(stored_models())
                .collect()
        },
    },
    Reader { name: "formula", read: foreign, samples: || vec![FORMULA.into()] },
    Reader { name: "import", read: members, samples: || FOREIGN.map(fixture).into() },
];

const FORMULA: &str = "log-odds = -3 + 0.1 * ln(age - 2)^2 / 3 + (ward = medical) * (lactate >= 2)\ntypical age = 62 (20 to 90)";
const DATASETS: [&str; 7] = [
    "cohort.sav",
    "cohort.zsav",
    "cohort.dta",
    "strings.dta",
    "cohort.sas7bdat",
    "cohort.xpt",
    "cohort.parquet",
];
const FOREIGN: [&str; 9] = [
    "interpret/model0.json",
    "imports/xgb_categories.json",
    "imports/xgb_binary.ubj",
    "imports/xgb_linear.json",
    "imports/lgbm_ordered.txt",
    "imports/logistic.onnx",
    "imports/projected.onnx",
    "imports/mlp.onnx",
    "imports/forest.onnx",
];
const RECIPE: &str = "filters = ['age >= 18', 'ward != surgical | medical']\nthreshold.specificity = 0.9
outcome = { column = 'died', positive = ['1'], time = 'lactate', horizon = 2 }\nmissing.max_row_share = 0.5
inputs.age = { unit = 'years', possible = [0, 120], missing = [-99], si = { unit = 'months', factor = 12 } }
inputs.smoker.levels = [['0', 'No'], ['1', 'Yes']]\nexamples = [{ name = 'A', values = { age = '70' } }]
compare.models = [{ learner = 'cart', tune.max_depth = { from = 1, to = 9 }, random = 2 }, { learner = 'ridge', bases = ['CART'] }]";
/// A model file's signature and format.
const HEADER: usize = 6;

/// The tables that the fixtures were trained on.
static COHORTS: LazyLock<[Table; 2]> = LazyLock::new(|| {
    ["imports/train.csv", "interpret/train.csv"]
        .map(|name| Table::read(&fixture(name)).expect("it is a table"))
});

fn fixture(name: &str) -> Vec<u8> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures").join(name);
    std::fs::read(path).expect("the fixture is there")
}

fn tables() -> Vec<Vec<u8>> {
    let texts = [
        "Title\r\nâge;crea;day;note\r\n61;1,250;14/03/2024;\"a\r\nb\"\r\n;;;\r\n70;<0,5;1 Feb 2024 08:30;NA\r\nTotal;1;;\r\n",
        "record_id,redcap_event_name,bp,age\n,,mmHg,years\n1,a_arm_1,120/80,90+\n1,b_arm_1,1:07,61\n* a note here\n",
        "a,b\n1.5,x\n-2e3,\"y,z\"\n",
    ];
    let workbooks = ["workbooks/cohort.xlsx", "workbooks/cohort.ods"].map(fixture);
    // Only a file of some length takes the quick way through its rows.
    let long = format!("a,b,c\n{}", "1.5,\"x y\",-20\n,é, 1.250\n".repeat(8)).into_bytes();
    texts.map(Vec::from).into_iter().chain(workbooks).chain([long]).collect()
}

fn table(bytes: &[u8]) -> bool {
    TableParts::new(Cursor::new(bytes), 64, None).into_iter().flatten().for_each(drop);
    Table::read(bytes).map(|table| use_table(&table)).is_ok()
}

fn dataset(bytes: &[u8]) -> bool {
    let dataset = Format::of(bytes).and_then(|format| riskglass_dataset::read(format, bytes).ok());
    dataset
        .and_then(|dataset| Table::from_dataset(dataset).ok())
        .map(|table| use_table(&table))
        .is_some()
}

fn use_table(table: &Table) {
    for column in 0..table.names().len() {
        let rows = match table.kind(column) {
            ColumnKind::Number => table.numbers(column).map(|numbers| numbers.len()),
            ColumnKind::Date => table.dates(column).map(|dates| dates.len()),
            ColumnKind::Category | ColumnKind::Text => Ok(table.levels(column).codes.len()),
        };
        assert!(rows.is_err() || rows == Ok(table.row_count()));
    }
}

fn recipes() -> Vec<Vec<u8>> {
    let named = riskglass_study::recipe::COMPARISONS.map(|recipe| recipe.toml);
    let timeline =
        "timeline = { window = [0, 24], summaries = ['min'], aki = { creatinine = 'C' } }";
    named.into_iter().chain([RECIPE, timeline]).map(Vec::from).collect()
}

fn recipe(bytes: &[u8]) -> bool {
    let Ok(recipe) = Recipe::from_toml(&decode(bytes)) else { return false };
    let written = recipe.to_toml().expect("what was read can be written");
    assert_eq!(Recipe::from_toml(&written).and_then(|again| again.to_toml()).ok(), Some(written));
    if let Ok(cohort) = Cohort::new(&COHORTS[1], &recipe) {
        assert!(riskglass_study::effort(&recipe, cohort.size()) > 0);
    }
    true
}

/// Unpacked, since a checksum would stop any damage to the file itself.
fn stored_models() -> impl Iterator<Item = Vec<u8>> {
    [
        "format1.rgm",
        "format2/trained.rgm",
        "format3/stack.rgm",
        "format4/trained.rgm",
        "format5/competing.rgm",
        "format5/formula.rgm",
    ]
    .into_iter()
    .map(|name| unpacked(&fixture(name)))
}

fn small_model(file: &[u8]) -> Vec<u8> {
    let model = imported(file).and_then(|model| model.to_bytes().ok());
    unpacked(&model.expect("the sample imports"))
}

/// It keeps its header, which says how the rest is laid out.
fn unpacked(file: &[u8]) -> Vec<u8> {
    [&file[..HEADER], &decompress_to_vec_zlib(&file[HEADER..]).expect("it is a model file")]
        .concat()
}

fn model(unpacked: &[u8]) -> bool {
    let (header, contents) = unpacked.split_at(HEADER.min(unpacked.len()));
    let file = [header, &compress_to_vec_zlib(contents, 0)].concat();
    Calculator::from_bytes(&file).map(|calculator| use_model(&calculator)).is_ok()
}

fn imported(bytes: &[u8]) -> Option<Model> {
    let with = |table| import(&[("file", bytes)], Some(table), &ImportOptions::default()).ok();
    Some(COHORTS.iter().find_map(with)?.model)
}

fn foreign(bytes: &[u8]) -> bool {
    let check = |model| use_model(&Calculator::new(model).expect("an import is a sound model"));
    imported(bytes).map(check).is_some()
}

/// Stops before the slow last steps of an import, which are the same for every format.
fn members(bytes: &[u8]) -> bool {
    let with = |table| {
        let (reserved, categories, codes) = Default::default();
        let context = Context {
            table,
            reserved,
            order: &[],
            categories,
            codes,
            is_checked: false,
            all_trees: false,
        };
        riskglass_import::read(&[("file", bytes)], &context).ok()
    };
    let check = |Imported { inputs, members, .. }| {
        assert!(Ensemble::new(&members, Combine::Max).score(&vec![0.0; inputs.len()]).is_finite());
    };
    COHORTS.iter().find_map(with).map(check).is_some()
}

fn use_model(calculator: &Calculator) {
    let model = calculator.model();
    let mut row = model.background[0].clone();
    row[0] = BLANK;
    assert!((0.0..=1.0).contains(&calculator.assess(&row).range.high));
    let explanation = calculator.explainer(Scale::Probability).explain(&row, None);
    assert!(explanation.values.iter().all(|value| value.is_finite()));

    let file = model.to_bytes().expect("what was read can be written");
    assert!(Model::from_bytes(&file).and_then(|again| again.to_bytes()) == Ok(file));
}

#[cfg(test)]
mod tests {
    use riskglass_core::math::random::{Rng, RngExt, seeded};

    use super::*;

    /// Another of its own bytes is likelier than a random one to get past the syntax.
    fn damaged(mut bytes: Vec<u8>, rng: &mut Rng) -> Vec<u8> {
        let [at, from] = [(); 2].map(|()| rng.random_range(0..bytes.len()));
        let end = |start: usize, length: usize| bytes.len().min(start + length);
        let (cut, copied) =
            (at..end(at, rng.random_range(0..9)), from..end(from, rng.random_range(0..9)));
        match rng.random_range(0..4) {
            0 => bytes[at] = bytes[from],
            1 => bytes[at] ^= 1 << rng.random_range(0..8),
            2 => bytes[at] = rng.random(),
            _ => drop(bytes.splice(cut, bytes[copied].to_vec())),
        }
        bytes
    }

    #[test]
    fn damaged_files_are_refused_or_can_be_used() {
        for Reader { name, read, samples } in READERS {
            let (samples, rng) = (samples(), &mut seeded(0, 0));
            assert_eq!(samples.iter().position(|sample| !read(sample)), None, "{name}");
            // A whole import is slow.
            let count = samples.len() * if name == "import" { 400 } else { 60 };
            let cases = samples.iter().cycle().take(count);
            let accepted = cases.filter(|&sample| read(&damaged(sample.clone(), rng))).count();
            assert!((1..count).contains(&accepted), "{name}: {accepted}");
        }
    }
}
