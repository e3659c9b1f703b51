use std::io::{Cursor, Write};
use std::net::Ipv4Addr;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use riskglass_export::{Files, PAGE, media_type};
use tiny_http::{Header, Request, Response, Server};

use crate::files::{models, site};
use crate::terminal::tell;

#[derive(clap::Args)]
pub struct Args {
    /// Model files (.rgm) [default: the shipped models]
    #[arg(value_name = "MODEL")]
    models: Vec<PathBuf>,
    /// 0 takes any that is free
    #[arg(long, default_value_t = 8080, value_name = "N")]
    port: u16,
}

pub fn run(Args { models, port }: Args) -> Result<()> {
    let models = models::read(&models)?;
    let mut site = site::files()?;
    if !models.is_empty() {
        riskglass_export::replace_models(&mut site, &models::to_publish(&models))?;
    }
    let server = Server::http((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
        anyhow!("cannot listen on port {port} ({error}); choose another with --port")
    })?;
    writeln!(std::io::stdout(), "http://{}/", server.server_addr())?;
    tell("Serving on this machine only. Ctrl-C stops it.");
    for request in server.incoming_requests() {
        let response = respond(&site, &request);
        // The browser may have gone.
        request.respond(response).ok();
    }
    Ok(())
}

fn respond(site: &Files, request: &Request) -> Response<Cursor<Vec<u8>>> {
    // A web page can point a name of its own at this machine, and would then read the model.
    let is_local = |header: &Header| {
        matches!(header.value.as_str().split(':').next(), Some("127.0.0.1" | "localhost"))
    };
    if !request.headers().iter().filter(|header| header.field.equiv("Host")).all(is_local) {
        return Response::from_string("Open this site at 127.0.0.1.").with_status_code(403);
    }
    let name = match request.url().split('?').next().unwrap_or_default().trim_start_matches('/') {
        "" => PAGE,
        name => name,
    };
    let Some(bytes) = site.get(name) else {
        return Response::from_string("Not found.").with_status_code(404);
    };
    let headers = [("Content-Type", media_type(name)), ("Cache-Control", "no-cache")];
    let headers =
        headers.into_iter().filter_map(|(name, value)| Header::from_bytes(name, value).ok());
    headers.fold(Response::from_data(bytes.clone()), Response::with_header)
}
