//! Ctrl-C ends the program at once, unless a file is being put in its place.

use std::sync::{Mutex, PoisonError};

/// As a shell reports a program that was interrupted.
const EXIT_CODE: i32 = 130;

static WRITING: Mutex<()> = Mutex::new(());

pub fn listen() -> Result<(), ctrlc::Error> {
    ctrlc::set_handler(|| held_off(|| std::process::exit(EXIT_CODE)))
}

/// For brief work that would leave a draft behind if it were cut short.
pub fn held_off<T>(work: impl FnOnce() -> T) -> T {
    let _writing = WRITING.lock().unwrap_or_else(PoisonError::into_inner);
    work()
}
