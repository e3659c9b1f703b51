//! The target for `cargo xtask fuzz`, which names a reader and a folder for its corpus.
#![no_main]

use std::path::PathBuf;
use std::sync::LazyLock;

use riskglass_fuzz::{READERS, Reader};

static READER: LazyLock<&Reader> = LazyLock::new(|| {
    let name = std::env::var("READER").unwrap_or_default();
    READERS.iter().find(|reader| reader.name == name).expect("READER names no reader")
});

fn prepare() {
    // libFuzzer's hook would abort on a library's panic that a reader catches. Any other still aborts.
    drop(std::panic::take_hook());
    let folder = PathBuf::from(std::env::var_os("CORPUS").expect("CORPUS is not set"));
    for (index, sample) in (READER.samples)().iter().enumerate() {
        std::fs::write(folder.join(format!("sample{index}")), sample).expect("CORPUS is a folder");
    }
}

libfuzzer_sys::fuzz_target!(init: prepare(), |bytes: &[u8]| {
    (READER.read)(bytes);
});
