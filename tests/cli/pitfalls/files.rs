//! What `-o` names is written through, and a file keeps what is not its contents.

use super::folder;

#[test]
fn a_stray_cell_in_an_ods_sheet_is_refused() {
    folder().refuse("describe stray2.ods", "look for a stray cell");
}

#[test]
#[cfg(unix)]
fn output_goes_through_a_pipe_or_a_link_and_keeps_a_files_mode() {
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};

    let folder = folder();
    let [pipe, link, private] =
        ["pipe", "link.csv", "private.csv"].map(|name| folder.path().join(name));
    folder.succeed("widen kdigo_daily.csv -o plain.csv");
    let expected = folder.bytes("plain.csv");

    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let reader = std::thread::spawn({
        let pipe = pipe.clone();
        move || std::fs::read(pipe).unwrap()
    });
    folder.succeed("widen kdigo_daily.csv -o pipe");
    assert!(pipe.metadata().unwrap().file_type().is_fifo());
    assert_eq!(reader.join().unwrap(), expected);

    folder.write("private.csv", "old");
    std::fs::set_permissions(&private, PermissionsExt::from_mode(0o600)).unwrap();
    symlink("private.csv", &link).unwrap();
    folder.succeed("widen kdigo_daily.csv -o link.csv");
    assert!(link.is_symlink());
    assert_eq!(
        (folder.bytes("private.csv"), private.metadata().unwrap().permissions().mode() & 0o777),
        (expected, 0o600)
    );
}
