//! Tells what kind of file some bytes are, and has the right reader read it.

use std::io::Read;

use flate2::read::MultiGzDecoder;
use riskglass_dataset::limits::MAX_FILE_MB;
use serde::{Deserialize, Serialize};

use crate::workbook::{self, is_workbook};
use crate::{Table, TableError, delimited};

/// This many of a file's first bytes tell its kind.
pub const TELLING_BYTES: usize = 256;
const GZIP: &[u8] = b"\x1f\x8b";
const UNPACK: &str = "unpack it, and open the table that is in it";

/// What the user has said of a file's layout, where that is not evident.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub sheet: Option<String>,
    pub second_row: Option<SecondRow>,
}

/// What the row under the header holds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SecondRow {
    /// The columns' own names, under headings that group them.
    Names,
    Units,
    Labels,
    Data,
}

impl Table {
    /// Reads text, gzipped or not, or a workbook. A statistical package's file is read by the
    /// `riskglass-dataset` crate, and then [`Self::from_dataset`].
    pub fn read(bytes: &[u8]) -> Result<Self, TableError> {
        Self::read_with(bytes, &Layout::default())
    }

    pub fn read_with(bytes: &[u8], layout: &Layout) -> Result<Self, TableError> {
        let unpacked;
        let bytes = if bytes.starts_with(GZIP) {
            unpacked = gunzip(bytes)?;
            &unpacked
        } else {
            bytes
        };
        if bytes.len() > MAX_FILE_MB << 20 {
            Err(TableError::TooLarge)
        } else if is_workbook(bytes) {
            workbook::read(bytes, layout)
        } else {
            other_format(bytes).map_or_else(|| delimited::read(bytes, layout.second_row), Err)
        }
    }
}

/// Whether a file that starts so can be read in parts.
pub fn is_plain_text(start: &[u8]) -> bool {
    !start.starts_with(GZIP) && !is_workbook(start) && other_format(start).is_none()
}

/// Stops one byte past the limit.
fn gunzip(bytes: &[u8]) -> Result<Vec<u8>, TableError> {
    let unpacked = || MultiGzDecoder::new(bytes).take((MAX_FILE_MB << 20) as u64 + 1);
    let damaged = |error: std::io::Error| TableError::Gzip(error.to_string());
    // It is measured first, so that a file that is too large takes no memory.
    let size = std::io::copy(&mut unpacked(), &mut std::io::sink()).map_err(damaged)? as usize;
    if size > MAX_FILE_MB << 20 {
        return Err(TableError::TooLarge);
    }
    let mut contents = Vec::with_capacity(size);
    unpacked().read_to_end(&mut contents).map_err(damaged)?;
    Ok(contents)
}

pub(crate) fn zip_archive() -> TableError {
    TableError::OtherFormat { name: "a zip archive", remedy: UNPACK }
}

/// Names a known format that holds tables, with the line that converts it.
fn other_format(bytes: &[u8]) -> Option<TableError> {
    let start = &bytes[..bytes.len().min(TELLING_BYTES)];
    let is = |signatures: &[&[u8]]| signatures.iter().any(|signature| start.starts_with(signature));
    let text = String::from_utf8_lossy(start)
        .to_lowercase()
        .replace(['\u{feff}', ' ', '\t', '\r', '\n'], "");
    let opens_with = |openings: &[&str]| openings.iter().any(|opening| text.starts_with(opening));
    let (name, remedy) = if is(&[b"X\n\0\0\0"]) {
        (
            "an R data file (.rds)",
            r#"in R, run write.csv(readRDS("in.rds"), "out.csv", row.names = FALSE)"#,
        )
    } else if is(&[b"RDX2\n", b"RDX3\n", b"RDA2\n", b"RDA3\n"]) {
        (
            "an R workspace (.RData)",
            r#"in R, run write.csv(get(load("in.RData")[1]), "out.csv", row.names = FALSE)"#,
        )
    } else if is(&[b"ARROW1\0", b"FEA1\0"]) {
        (
            "an Arrow or Feather file",
            r#"in Python, run pandas.read_feather("in.feather").to_parquet("out.parquet")"#,
        )
    } else if is(&[b"\x80\x04\x95", b"\x80\x05\x95"]) {
        (
            "a Python pickle",
            r#"in Python, run pandas.read_pickle("in.pkl").to_csv("out.csv", index=False)"#,
        )
    } else if is(&[b"SQLite format 3\0"]) {
        ("an SQLite database", r#"run sqlite3 -header -csv in.db "select * from TABLE" > out.csv"#)
    } else if is(&[b"\xfd7zXZ\0", b"BZh91AY", b"7z\xbc\xaf", b"\x28\xb5\x2f\xfd", b"Rar!\x1a"]) {
        (
            "a compressed file (xz, bzip2, 7z, zstd or rar)",
            r#"unpack it or, if R saved it, run write.csv(readRDS("in.rds"), "out.csv", row.names = FALSE)"#,
        )
    } else if is(&[b"%PDF-"]) {
        ("a PDF", "ask for the spreadsheet that it was made from")
    } else if opens_with(&["[{\"", "{\"", "[["]) {
        ("JSON", r#"in Python, run pandas.read_json("in.json").to_csv("out.csv", index=False)"#)
    } else if opens_with(&["<!doctypehtml", "<html", "<table", "<meta", "<head", "<style", "<div"])
    {
        (
            "an HTML page",
            r#"save it from Excel as .xlsx or, in Python, run pandas.read_html("in.xls")[0].to_csv("out.csv", index=False)"#,
        )
    } else if opens_with(&["<?xml"]) {
        ("XML", "open it in Excel, and save it as .xlsx")
    } else if riskglass_dataset::Format::of(start).is_some() {
        ("a statistical package's file inside a gzip file", UNPACK)
    } else {
        return None;
    };
    Some(TableError::OtherFormat { name, remedy })
}
