//! `cargo xtask serve`: serves a quick build of the site, and builds it again after each edit.

mod site;

use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::{Result, anyhow};
use tiny_http::{Header, Request, Response, Server};
use walkdir::{DirEntry, WalkDir};

use crate::shell::Shell;
use crate::tools;

/// The page is served as soon as the first is built. Only a statistical package's file needs the second.
const PACKAGES: [&str; 2] = ["riskglass-web", "riskglass-converter"];
const WATCHED: [&str; 4] = ["assets", "crates", "web", "index.html"];
const WATCH_INTERVAL: Duration = Duration::from_millis(300);

pub fn run(shell: &mut Shell, port: &str) -> Result<()> {
    tools::wasm_bindgen(shell)?;
    site::compile(shell, PACKAGES[0])?;
    let mut files = site::assemble(shell)?;
    let server = Server::http(format!("127.0.0.1:{port}")).map_err(|error| {
        anyhow!("cannot listen on port {port} ({error}); choose another with --port")
    })?;
    eprintln!("Serving at http://{}/", server.server_addr());

    let (sender, builds) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        for request in server.incoming_requests() {
            if let Some(newer) = builds.try_iter().last() {
                files = newer;
            }
            respond(&files, request);
        }
    });
    let mut last_edit = None;
    loop {
        std::thread::sleep(WATCH_INTERVAL);
        let edit = latest_edit(&shell.root);
        if edit == last_edit {
            continue;
        }
        last_edit = edit;
        let compiled = PACKAGES.iter().try_for_each(|package| site::compile(shell, package));
        match compiled.and_then(|()| site::assemble(shell)) {
            Ok(files) => {
                sender.send(files)?;
                eprintln!("The site is up to date. Reload the page after an edit.");
            }
            Err(error) => eprintln!("{error:#}. The last good build is still served."),
        }
    }
}

fn latest_edit(root: &Path) -> Option<SystemTime> {
    let is_source = |entry: &DirEntry| entry.file_name() != "node_modules";
    WATCHED
        .iter()
        .flat_map(|path| WalkDir::new(root.join(path)).into_iter().filter_entry(is_source))
        .filter_map(|entry| entry.ok()?.metadata().ok()?.modified().ok())
        .max()
}

fn respond(files: &site::Files, request: Request) {
    let name = match request.url().split('?').next().unwrap_or_default().trim_start_matches('/') {
        "" => site::PAGE,
        name => name,
    };
    let mut response = match files.get(name) {
        Some(bytes) => Response::from_data(bytes.clone()),
        None => Response::from_string("Not found.").with_status_code(404),
    };
    let media_type = mime_guess::from_path(name).first_raw().unwrap_or("application/octet-stream");
    if let Ok(header) = Header::from_bytes("Content-Type", media_type) {
        response.add_header(header);
    }
    // The browser may have gone.
    request.respond(response).ok();
}
