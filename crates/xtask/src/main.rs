//! The project's chores. Each installs the tools that it needs and finds missing.

mod fuzz;
mod npm;
mod release;
mod serve;
mod shell;
mod tools;

use anyhow::{Result, bail};

use shell::Shell;

/// Builds `target/debug/riskglass` as the tests do, so that nothing is compiled twice.
const BUILD_COMMAND_LINE: &str = "cargo test --locked --no-run --test cli";

const USAGE: &str = "usage: cargo xtask COMMAND

  serve [--port N]   serve a quick build of the site, and build it again after each edit
  dist               build the optimised site into dist/
  pack               build the npm package into target/
  release            build the site, the command line and the npm package into target/packages/
  test               run every test, those in the browser included
  browser [ARGS]     run only the browser tests; ARGS go to Playwright
  npm                run only the npm package's tests
  lint               check formatting, and run clippy, oxlint, ruff and mypy
  fuzz SECONDS [R..] fuzz each reader, or those named, for so long
  model              make the shipped models again
  bench [--only JOB] time riskglass beside its Python peers";

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    let mut shell = Shell::new();
    match args[..] {
        ["serve"] => serve::run(&mut shell, "8080"),
        ["serve", "--port", port] => serve::run(&mut shell, port),
        ["dist"] => dist(&mut shell),
        ["pack"] => npm::pack(&mut shell),
        ["release"] => dist(&mut shell).and_then(|()| release::build(&mut shell)),
        ["fuzz", seconds, ref readers @ ..] => fuzz::run(&mut shell, seconds, readers),
        ["npm"] => npm::test(&mut shell),
        ["test"] => {
            tools::for_browser_tests(&shell)?;
            shell.run("cargo test --locked", &[])?;
            npm::test(&mut shell)?;
            browser(&mut shell, &[])
        }
        ["browser", ref rest @ ..] => browser(&mut shell, rest),
        ["lint"] => lint(&mut shell),
        ["model"] => models(&shell),
        ["bench", ref rest @ ..] => {
            tools::for_browser_tests(&shell)?;
            tools::python(&mut shell, "tests/requirements-peers.txt")?;
            dist(&mut shell)?;
            npm::pack(&mut shell)?;
            release::command_line(&mut shell, "--bins --benches")?;
            shell.run("python tests/bench/run.py", rest)
        }
        _ => bail!(USAGE),
    }
}

fn dist(shell: &mut Shell) -> Result<()> {
    tools::for_site(shell)?;
    shell.run("trunk build", &[])
}

fn models(shell: &Shell) -> Result<()> {
    let script = std::fs::read_to_string(shell.root.join("assets/models/commands.txt"))?;
    for command in script.lines().filter_map(|line| line.strip_prefix("riskglass ")) {
        // Every second part is quoted, and so is one argument.
        let mut args = Vec::new();
        for (index, part) in command.split('"').enumerate() {
            if index % 2 == 0 { args.extend(part.split_whitespace()) } else { args.push(part) }
        }
        shell.run("cargo run --package riskglass --locked --", &args)?;
    }
    Ok(())
}

fn browser(shell: &mut Shell, args: &[&str]) -> Result<()> {
    tools::for_browser_tests(shell)?;
    dist(shell)?;
    // The tests compare the page with the command line.
    shell.run(BUILD_COMMAND_LINE, &[])?;
    shell.run("npm --prefix tests/browser test --", args)
}

fn lint(shell: &mut Shell) -> Result<()> {
    tools::wasm_target(shell)?;
    tools::python(shell, "tests/requirements-lint.txt")?;
    npm::lint(shell)?;
    [
        "cargo fmt --all --check",
        "cargo clippy --workspace --all-targets --all-features --locked -- -D warnings",
        // The site's crates bring in the libraries that run in a browser, and clippy checks those too.
        "cargo clippy --package riskglass-web --package riskglass-worker --package riskglass-js \
         --package riskglass-studio --package riskglass-studio-worker --package riskglass-converter \
         --all-targets --locked --target wasm32-unknown-unknown -- -D warnings",
        "ruff check tests",
        "ruff format --check tests",
        "mypy --config-file tests/pyproject.toml tests",
    ]
    .into_iter()
    .try_for_each(|command| shell.run(command, &[]))
}
