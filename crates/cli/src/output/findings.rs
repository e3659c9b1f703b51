//! Prints tables, and saves them with their charts.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;
use riskglass_report::{Figure, FigureWidth, Finding};
use riskglass_table::{Sheet, Table, csv_file, workbook};

use super::png;
use crate::files::{Destination, has_extension};

#[derive(clap::Args)]
pub struct SaveArgs {
    /// A folder for each table as CSV and each chart as SVG and PNG, or a workbook for the tables
    #[arg(long, value_name = "DIR|FILE.xlsx")]
    save: Option<PathBuf>,
    /// The width of saved charts, in a journal's columns [default: as suits each]
    #[arg(long, value_name = "1|2", requires = "save", value_parser = width)]
    figure_columns: Option<FigureWidth>,
}

fn width(text: &str) -> Result<FigureWidth, &'static str> {
    match text {
        "1" => Ok(FigureWidth::OneColumn),
        "2" => Ok(FigureWidth::TwoColumns),
        _ => Err("expected 1 or 2"),
    }
}

impl SaveArgs {
    pub fn save(&self, findings: &[Finding], sources: &[&Path]) -> Result<()> {
        let Some(path) = &self.save else { return Ok(()) };
        let write = |path: &Path, bytes: &[u8]| Destination::new(path, sources)?.write_bytes(bytes);
        if has_extension(path, "xlsx") {
            let rows: Vec<_> = findings.iter().map(|it| it.table.flat_rows()).collect();
            let sheets = findings.iter().zip(&rows).map(|(it, rows)| Sheet {
                note: &it.note,
                ..Sheet::of_text(it.title, &it.table.headings, rows)
            });
            return write(path, &workbook(sheets)?);
        }
        std::fs::create_dir_all(path)
            .with_context(|| format!("cannot write {}", path.display()))?;
        findings.par_iter().try_for_each(|finding| {
            let name = |extension: &str| path.join(format!("{}.{extension}", finding.file_stem()));
            if let Some(figure) = Figure::of(finding, self.figure_columns) {
                write(&name("svg"), figure.svg().as_bytes())?;
                write(&name("png"), &png::paint(&figure)?)?;
            }
            write(&name("csv"), &csv_file(&finding.table.headings, &finding.table.flat_rows()))
        })
    }

    pub fn folder(&self) -> Option<&Path> {
        self.save.as_deref().filter(|path| !has_extension(path, "xlsx"))
    }
}

/// The tables that are for reading, in columns.
pub fn text<'a>(findings: &'a [Finding]) -> String {
    let one = |Finding { title, note, table, .. }: &'a Finding| {
        // What follows a line break in a cell, such as an interval, goes on a line below.
        let lines = |row: &'a Vec<String>| {
            let parts = row.iter().map(|cell| cell.split_once('\n').unwrap_or((cell, "")));
            let (main, below): (Vec<&str>, Vec<&str>) = parts.unzip();
            [main].into_iter().chain(below.iter().any(|part| !part.is_empty()).then_some(below))
        };
        let rows = || [&table.headings].into_iter().chain(&table.rows).flat_map(lines);
        let widths: Vec<usize> = (0..table.headings.len())
            .map(|column| rows().map(|row| row[column].chars().count()).max().unwrap_or(0))
            .collect();
        let line = |row: Vec<&str>| {
            let cell = |(column, (cell, &width)): (usize, (&&str, &usize))| match column {
                0 => format!("{cell:<width$}"),
                _ if table.headings[column] == "Note" => format!("  {cell}"),
                _ => format!("  {cell:>width$}"),
            };
            row.iter().zip(&widths).enumerate().map(cell).collect::<String>().trim_end().to_owned()
                + "\n"
        };
        format!("{title}\n{}{note}", rows().map(line).collect::<String>()).trim_end().to_owned()
    };
    findings
        .iter()
        .filter(|finding| finding.is_for_reading)
        .map(one)
        .collect::<Vec<_>>()
        .join("\n\n")
}

/// Prints `json` if there is any, and otherwise the tables.
pub fn print(findings: &[Finding], json: Option<serde_json::Value>) -> Result<()> {
    Ok(writeln!(
        std::io::stdout(),
        "{}",
        json.map_or_else(|| text(findings), |json| format!("{json:#}"))
    )?)
}

#[derive(clap::Args)]
pub struct TableOutput {
    /// Write a file instead: a workbook if its name ends in .xlsx, and otherwise CSV
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl TableOutput {
    pub fn write(&self, table: &Table, sources: &[&Path]) -> Result<()> {
        let rows = table.to_rows();
        let Some(path) = &self.output else {
            let lines = [table.names()].into_iter().chain(rows.iter().map(Vec::as_slice));
            return Ok(std::io::stdout().write_all(&riskglass_table::csv_lines(lines))?);
        };
        let bytes = if has_extension(path, "xlsx") {
            workbook([Sheet::of_text("Table", table.names(), &rows)])?
        } else {
            csv_file(table.names(), &rows)
        };
        Destination::new(path, sources)?.write_bytes(&bytes)
    }
}
