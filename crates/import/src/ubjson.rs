//! Universal Binary JSON (draft 12), XGBoost's default format.

use serde_json::Value;

use crate::ImportError;
use crate::json::HUGE;

const MAX_DEPTH: usize = 32;

pub(crate) fn parse(bytes: &[u8]) -> Result<Value, ImportError> {
    Reader(bytes).value(None, 0)
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn take<const N: usize>(&mut self) -> Result<[u8; N], ImportError> {
        let (taken, rest) = self.0.split_first_chunk().ok_or(ImportError::Truncated)?;
        self.0 = rest;
        Ok(*taken)
    }

    fn skip(&mut self, marker: u8) -> bool {
        self.0.strip_prefix(&[marker]).map(|rest| self.0 = rest).is_some()
    }

    /// A container may give the `marker` of all its values.
    fn value(&mut self, marker: Option<u8>, depth: usize) -> Result<Value, ImportError> {
        let float = |x: f64| Value::from(x.clamp(-HUGE, HUGE));
        Ok(match marker.map_or_else(|| self.take().map(u8::from_be_bytes), Ok)? {
            _ if depth > MAX_DEPTH => {
                return Err(ImportError::malformed("it is nested too deeply"));
            }
            b'Z' => Value::Null,
            b'T' => true.into(),
            b'F' => false.into(),
            b'i' => i8::from_be_bytes(self.take()?).into(),
            b'U' | b'C' => u8::from_be_bytes(self.take()?).into(),
            b'I' => i16::from_be_bytes(self.take()?).into(),
            b'l' => i32::from_be_bytes(self.take()?).into(),
            b'L' => i64::from_be_bytes(self.take()?).into(),
            b'd' => float(f32::from_be_bytes(self.take()?).into()),
            b'D' => float(f64::from_be_bytes(self.take()?)),
            b'S' => self.string(depth)?.into(),
            b'[' => {
                self.entries(b']', depth, |reader, marker| reader.value(marker, depth + 1))?.into()
            }
            b'{' => {
                let entry = |reader: &mut Self, marker| {
                    Ok((reader.string(depth)?, reader.value(marker, depth + 1)?))
                };
                self.entries(b'}', depth, entry)?.into_iter().collect()
            }
            other => {
                return Err(ImportError::Malformed(format!(
                    "it has the unknown marker {other:#04x}"
                )));
            }
        })
    }

    /// No more than the bytes that are left, so that a wrong one cannot exhaust memory.
    fn length(&mut self, depth: usize) -> Result<usize, ImportError> {
        match self.value(None, depth + 1)?.as_u64() {
            Some(length) if length <= self.0.len() as u64 => Ok(length as usize),
            Some(_) => Err(ImportError::Truncated),
            None => Err(ImportError::malformed("a length is not a whole number")),
        }
    }

    fn string(&mut self, depth: usize) -> Result<String, ImportError> {
        let length = self.length(depth)?;
        Ok(String::from_utf8_lossy(self.0.split_off(..length).unwrap_or_default()).into())
    }

    fn entries<T>(
        &mut self,
        end: u8,
        depth: usize,
        entry: impl Fn(&mut Self, Option<u8>) -> Result<T, ImportError>,
    ) -> Result<Vec<T>, ImportError> {
        let marker = self.skip(b'$').then(|| self.take().map(u8::from_be_bytes)).transpose()?;
        if matches!(marker, Some(b'Z' | b'T' | b'F')) {
            return Err(ImportError::malformed("a container's values take no bytes"));
        }
        if self.skip(b'#') {
            return (0..self.length(depth)?).map(|_| entry(self, marker)).collect();
        }
        std::iter::from_fn(|| (!self.skip(end)).then(|| entry(self, marker))).collect()
    }
}
