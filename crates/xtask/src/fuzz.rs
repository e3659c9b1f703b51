//! Runs cargo-fuzz on the readers in `tests/fuzz`.

use anyhow::Result;

use crate::shell::Shell;
use crate::tools;

const READERS: [&str; 6] = ["dataset", "table", "recipe", "model", "formula", "import"];

/// With no `readers`, all of them. Corpora are kept in `target/fuzz`, and so is any finding.
pub fn run(shell: &mut Shell, seconds: &str, readers: &[&str]) -> Result<()> {
    tools::fuzzer(shell)?;
    // cargo-fuzz asks for a nightly compiler, but needs none of it without a sanitizer.
    shell.set("RUSTC_BOOTSTRAP", "1");
    for &reader in if readers.is_empty() { &READERS } else { readers } {
        let corpus = format!("target/fuzz/{reader}");
        std::fs::create_dir_all(shell.root.join(&corpus))?;
        shell.set("READER", reader);
        shell.set("CORPUS", &corpus);
        let line = format!(
            "cargo fuzz run --fuzz-dir tests/fuzz --target-dir target/fuzz --features fuzzing --sanitizer none \
             --codegen-units 16 fuzz {corpus} -- -max_total_time={seconds} -timeout=20 -artifact_prefix={corpus}-"
        );
        shell.run(&line, &[])?;
    }
    Ok(())
}
