//! Tells a statistical package's file by its first bytes.

/// What follows twelve zero bytes at the start of a `.sas7bdat` file.
const SAS_SIGNATURE: &[u8] = b"\xc2\xea\x81\x60\xb3\x14\x11\xcf";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Spss,
    Stata,
    Sas,
    SasTransport,
    Parquet,
}

impl Format {
    pub fn of(start: &[u8]) -> Option<Self> {
        let is_sas = start.get(12..).is_some_and(|rest| rest.starts_with(SAS_SIGNATURE));
        match start {
            [b'$', b'F', b'L', b'2' | b'3', ..] => Some(Self::Spss),
            // Before Stata 13: the release, the byte order, a 1 and a 0.
            [102..=115, 0..=2, 1, 0, ..] => Some(Self::Stata),
            _ if start.starts_with(b"<stata_dta>") => Some(Self::Stata),
            _ if is_sas => Some(Self::Sas),
            _ if start.starts_with(b"HEADER RECORD*******LIB") => Some(Self::SasTransport),
            // A text table's first column may be named PAR1 too, but a Thrift field follows here.
            [b'P', b'A', b'R', b'1', 0x15 | 0x19, ..] => Some(Self::Parquet),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Spss => "SPSS",
            Self::Stata => "Stata",
            Self::Sas => "SAS",
            Self::SasTransport => "SAS transport",
            Self::Parquet => "Parquet",
        }
    }
}
