//! The `.rgm` file: a signature, the format number (two bytes, little-endian), then the model as
//! MessagePack with named fields, compressed with zlib, whose checksum reveals damage. From format
//! 4, the terms that all members share are taken out of them, and follow the model once.

use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::Model;
use super::decoder::Decoder;
use super::error::ModelError;
use crate::predictor::Predictor;
use crate::predictor::ebm::{Axis, Ebm, Term, shared_terms};

const SIGNATURE: &[u8] = b"\x89RGM";
pub const FORMAT: u16 = 5;
const FIRST_WITH_SHARED_TERMS: u16 = 4;
const MAX_UNPACKED_MB: usize = 512;
const COMPRESSION_LEVEL: u8 = 6;

/// Tells model files apart: the start of the file's SHA-256.
pub fn fingerprint(bytes: &[u8]) -> String {
    Sha256::digest(bytes)[..6].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Whether the bytes begin as a model file does.
pub fn is_model(bytes: &[u8]) -> bool {
    bytes.starts_with(SIGNATURE)
}

impl Model {
    pub fn to_bytes(&self) -> Result<Vec<u8>, ModelError> {
        let mut model = self.clone();
        let shared = take_shared_terms(&mut model.members);
        let unpacked = rmp_serde::to_vec_named(&(model, shared))
            .map_err(|error| ModelError::Invalid(error.to_string()))?;
        if unpacked.len() > MAX_UNPACKED_MB << 20 {
            return Err(ModelError::TooLarge(MAX_UNPACKED_MB));
        }
        Ok([SIGNATURE, &FORMAT.to_le_bytes(), &compress_to_vec_zlib(&unpacked, COMPRESSION_LEVEL)]
            .concat())
    }

    /// Decodes a file. [`crate::calculator::Calculator::new`] checks what it holds.
    // Inlined, so that the decoder is compiled with its caller, which on the web is built for size.
    #[inline]
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ModelError> {
        let cut_short = || ModelError::Damaged("it is cut short".into());
        let rest = bytes.strip_prefix(SIGNATURE).ok_or(ModelError::NotAModel)?;
        let (format, packed) = rest.split_first_chunk().ok_or_else(cut_short)?;
        let format = u16::from_le_bytes(*format);
        match format {
            1..=FORMAT => {}
            0 => return Err(ModelError::NotAModel),
            found => return Err(ModelError::Newer { found, supported: FORMAT }),
        }
        let unpacked =
            decompress_to_vec_zlib_with_limit(packed, MAX_UNPACKED_MB << 20).map_err(|error| {
                match error.status {
                    TINFLStatus::HasMoreOutput => ModelError::TooLarge(MAX_UNPACKED_MB),
                    TINFLStatus::FailedCannotMakeProgress => cut_short(),
                    _ => ModelError::Damaged("its contents fail their check".into()),
                }
            })?;
        let mut decoder = Decoder::new(&unpacked);
        let decoded = if format < FIRST_WITH_SHARED_TERMS {
            Self::deserialize(&mut decoder).map(|model| (model, Vec::new()))
        } else {
            Deserialize::deserialize(&mut decoder)
        };
        let (mut model, shared): (Self, Vec<Term>) =
            decoded.map_err(|error| ModelError::Damaged(error.to_string()))?;
        give_shared_terms(&mut model.members, &shared)?;
        Ok(model)
    }
}

fn take_shared_terms(members: &mut [Predictor]) -> Vec<Term> {
    let ebms: Option<Vec<&Ebm>> = members.iter().map(Predictor::as_ebm).collect();
    let shared = shared_terms(&ebms.unwrap_or_default()).to_vec();
    for member in members {
        if let Predictor::Ebm(ebm) = member {
            ebm.terms.truncate(ebm.terms.len() - shared.len());
        }
    }
    shared
}

fn give_shared_terms(members: &mut [Predictor], shared: &[Term]) -> Result<(), ModelError> {
    // A small file must not be able to ask for any amount of memory or time.
    let axis_size = |axis: &Axis| size_of::<Axis>() + size_of_val(axis.bins.cuts());
    let size = |term: &Term| {
        size_of::<Term>() + term.scores.len() + term.axes.iter().map(axis_size).sum::<usize>()
    };
    if shared.iter().map(size).sum::<usize>().saturating_mul(members.len()) > MAX_UNPACKED_MB << 20
    {
        return Err(ModelError::TooLarge(MAX_UNPACKED_MB));
    }
    for member in members {
        if let Predictor::Ebm(ebm) = member {
            ebm.terms.extend_from_slice(shared);
        }
    }
    Ok(())
}
