use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub type Record = HashMap<String, String>;

pub fn project_file(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// A folder to run commands in.
pub struct Folder(TempDir);

pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    /// With copies of these files or folders of the project.
    pub fn with(paths: &[&str]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        for path in paths.iter().map(|path| project_file(path)) {
            let files = path
                .read_dir()
                .map_or(vec![path], |entries| entries.map(|entry| entry.unwrap().path()).collect());
            for file in files {
                std::fs::copy(&file, folder.0.path().join(file.file_name().unwrap())).unwrap();
            }
        }
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.0.path().join(name), contents).unwrap();
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    pub fn run(&self, line: &str) -> Run {
        self.run_with(line, &[])
    }

    /// `more` arguments are not split at spaces.
    pub fn run_with(&self, line: &str, more: &[&str]) -> Run {
        let mut command = Command::new(env!("CARGO_BIN_EXE_riskglass"));
        let output = command
            .args(line.split_whitespace())
            .args(more)
            .current_dir(self.0.path())
            .output()
            .unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { code: output.status.code(), stdout, stderr }
    }

    pub fn succeed(&self, line: &str) -> Run {
        let run = self.run(line);
        assert_eq!(run.code, Some(0), "{line}: {}", run.stderr);
        run
    }

    pub fn json(&self, line: &str) -> Value {
        self.succeed(&format!("{line} --json")).json().remove(0)
    }

    /// Checks that the command fails cleanly, says `message` and leaves no file behind.
    pub fn refuse(&self, line: &str, message: &str) -> Run {
        let files = || self.0.path().read_dir().unwrap().count();
        let (before, run) = (files(), self.run(line));
        assert_eq!(run.code, Some(1), "{line}: {}", run.stderr);
        assert!(run.stderr.contains(message), "{line}: {}", run.stderr);
        assert_eq!(files(), before, "{line}");
        run
    }
}

impl Run {
    pub fn records(&self) -> Vec<Record> {
        records(&self.stdout)
    }

    pub fn json(&self) -> Vec<Value> {
        serde_json::Deserializer::from_str(&self.stdout).into_iter().map(Result::unwrap).collect()
    }
}

pub fn records(csv: &str) -> Vec<Record> {
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
}

pub fn number(record: &Record, column: &str) -> f64 {
    record[column].parse().unwrap()
}

#[track_caller]
pub fn assert_close(got: &Value, want: &Value, tolerance: f64) {
    assert!(
        (got.as_f64().unwrap() - want.as_f64().unwrap()).abs() <= tolerance,
        "{got} against {want}"
    );
}

/// `got` may hold more keys than `want`.
#[track_caller]
pub fn assert_matches(got: &Value, want: &Value, place: &str) {
    assert_within(1e-8, got, want, place);
}

#[track_caller]
pub fn assert_within(tolerance: f64, got: &Value, want: &Value, place: &str) {
    match want {
        Value::Object(parts) => {
            for (key, want) in parts {
                assert_within(tolerance, &got[key], want, &format!("{place}.{key}"));
            }
        }
        Value::Array(items) => {
            assert_eq!(got.as_array().map(Vec::len), Some(items.len()), "{place}");
            for index in 0..items.len() {
                assert_within(tolerance, &got[index], &items[index], &format!("{place}[{index}]"));
            }
        }
        Value::Number(number) => assert!(
            got.as_f64().is_some_and(|got| (got - number.as_f64().unwrap()).abs() < tolerance),
            "{place}: {got} against {want}"
        ),
        _ => assert_eq!(got, want, "{place}"),
    }
}
