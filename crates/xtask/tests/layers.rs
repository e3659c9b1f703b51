//! Within a crate, each folder imports only those that come before it, so none are in a circle.
#![cfg(test)]

use std::path::Path;

use walkdir::WalkDir;

fn assert_layers(package: &str, layers: &str) {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(package).join("src");
    let layers: Vec<&str> = layers.split(' ').collect();
    for entry in WalkDir::new(&source) {
        let file = entry.unwrap().into_path();
        let top = file.strip_prefix(&source).unwrap().iter().next().unwrap_or_default();
        let layer = top.to_str().unwrap().trim_suffix(".rs");
        if !file.is_file() || ["lib", "main"].contains(&layer) {
            continue;
        }
        let place = layers.iter().position(|name| *name == layer);
        let allowed =
            &layers[..=place.unwrap_or_else(|| panic!("{layer} has no place in the order"))];
        let text = std::fs::read_to_string(&file).unwrap();
        for line in text.lines().filter(|line| !line.trim().starts_with("//")) {
            let own_paths =
                line.match_indices("crate::").filter(|&(at, _)| !line[..at].ends_with('$'));
            for (at, prefix) in own_paths {
                let imported = line[at + prefix.len()..].split([':', ';']).next().unwrap();
                assert!(allowed.contains(&imported), "{}: {line}", file.display());
            }
        }
    }
}

#[test]
fn folders_import_only_those_before_them() {
    assert_layers(
        "core",
        "message math text input predictor model engine explain calculator effects printed",
    );
    assert_layers(
        "learn",
        "error linalg data calibration missing smooth hazards learners resample select",
    );
    assert_layers("study", "recipe error cohort evaluate train compare explore apply import jobs");
    assert_layers("cli", "terminal files output threads args commands");
}
