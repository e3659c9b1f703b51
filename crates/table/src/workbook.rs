//! XLSX, XLS and ODS.

use std::io::Cursor;

use calamine::{Data, Range, Reader};
use riskglass_core::math::descending;
use riskglass_core::number::Readings;
use unicode_normalization::UnicodeNormalization;

use crate::error::list;
use crate::grid::{self, Line};
use crate::{Table, TableError};

/// How ZIP archives, and so XLSX and ODS, and legacy Excel files begin.
const SIGNATURES: [&[u8]; 2] = [b"PK\x03\x04", b"\xD0\xCF\x11\xE0"];
/// A sheet with this share of the fullest one's numbers could be the data too.
const RIVAL_SHARE: f64 = 0.1;

pub(crate) fn is_workbook(bytes: &[u8]) -> bool {
    SIGNATURES.iter().any(|signature| bytes.starts_with(signature))
}

/// With no sheet named, the one that holds the data must be evident.
pub(crate) fn read(bytes: &[u8], sheet: Option<&str>) -> Result<Table, TableError> {
    let unreadable = |error: calamine::Error| TableError::Workbook(error.to_string());
    let mut workbook =
        calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(unreadable)?;
    let all = workbook.sheet_names();
    let is_wanted =
        |name: &&String| sheet.is_none_or(|sheet| name.trim().eq_ignore_ascii_case(sheet.trim()));
    let names: Vec<&String> = all.iter().filter(is_wanted).collect();
    let sheets: Vec<Range<Data>> = names
        .iter()
        .map(|name| workbook.worksheet_range(name))
        .collect::<Result<_, _>>()
        .map_err(unreadable)?;

    let sizes: Vec<f64> = sheets.iter().map(data_size).collect();
    let chosen = match descending(&sizes)[..] {
        [] => {
            return Err(TableError::NoSheet {
                name: sheet.unwrap_or_default().into(),
                present: list(&all),
            });
        }
        [first, second, ..] if sizes[second] > RIVAL_SHARE * sizes[first] => {
            return Err(TableError::UnclearSheet(all));
        }
        [first, ..] => first,
    };
    let range = &sheets[chosen];
    let line = |(row, cells): (u64, &[Data])| Line {
        number: row + 1,
        record: cells.iter().map(text).collect(),
        unclosed: false,
    };
    let mut table = grid::table(
        || (range.start().map_or(0, |(row, _)| row.into())..).zip(range.rows()).map(line),
        b',',
    )?;
    table.warnings.extend((names.len() > 1).then(|| format!("read the sheet “{}”", names[chosen])));
    table.sheets = Some((all.clone(), names[chosen].clone()));
    Ok(table)
}

/// Instructions and dictionaries are mostly words, so a word counts for little.
fn data_size(sheet: &Range<Data>) -> f64 {
    let weight = |(_, _, cell): (usize, usize, &Data)| match cell {
        Data::String(text) if Readings::of(text).is_none() => 0.01,
        _ => 1.0,
    };
    sheet.used_cells().map(weight).sum()
}

fn text(cell: &Data) -> String {
    match cell {
        // A fourth decimal keeps a stored 1.234 from ever being read as thousands.
        Data::Float(value) => match value.to_string() {
            text if Readings::of(&text).and_then(Readings::unambiguous).is_none() => text + "0",
            text => text,
        },
        Data::DateTime(time) if time.is_datetime() && time.as_f64() >= 1.0 => {
            match time.to_ymd_hms_milli() {
                (year, month, day, 0, 0, 0, _) => format!("{year:04}-{month:02}-{day:02}"),
                (year, month, day, hour, minute, second, _) => {
                    format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
                }
            }
        }
        // A time of day or a duration, which is stored in days.
        Data::DateTime(time) => {
            let seconds = (time.as_f64().abs() * 86_400.0).round() as u64;
            format!(
                "{}{:02}:{:02}:{:02}",
                if time.as_f64() < 0.0 { "-" } else { "" },
                seconds / 3600,
                seconds / 60 % 60,
                seconds % 60
            )
        }
        Data::Error(_) => "#N/A".into(),
        Data::String(text) => text.nfc().collect(),
        other => other.to_string(),
    }
}
